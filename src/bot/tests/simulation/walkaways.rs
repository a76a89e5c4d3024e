//! Weeks of default settings on Lichess, where ten people a day start a game without a clock and walk away.

use fastrand::Rng;

use crate::bot::tests::model::lichess::Verb;
use crate::bot::tests::model::{World, settings_on_lichess};
use crate::bot::tests::prelude::*;
use crate::wire::GameId;

const DAY: Duration = seconds(24 * 3600);
const GAMES_A_DAY: u32 = 10;

#[derive(Debug, Default)]
struct RunStats {
    visitors: usize,
    resumed: usize,
    /// Games that the bot closed, and the most that it had open.
    closed: usize,
    most_open: usize,
    requests: usize,
    busiest_minute: usize,
}

/// The opponent makes a move that takes nothing. The bot must answer within the two minutes that the manual
/// promises.
fn exchange_moves(world: &mut World, game: GameId, random: &mut Rng) {
    let (now, table) = (world.now, world.server.table(game).unwrap());
    let position = table.board.position();
    let quiet: Vec<_> =
        position.legal_moves().into_iter().filter(|&mv| position.victim(mv).is_none()).collect();
    let Some(mv) = random.choice(quiet).filter(|_| !table.is_over()) else { return };
    table.command(!table.bot, Verb::play(position.uci(mv)), now).unwrap();
    let is_answered = (0..24).any(|_| {
        world.wait(seconds(5));
        let table = world.server.table(game).unwrap();
        table.is_over() || table.to_move() != table.bot
    });
    assert!(is_answered, "a move in {game} went unanswered at {now:?}");
}

fn simulate(days: u32, settings: &Settings, seed: u64) -> RunStats {
    let (mut world, mut random) = (World::new(settings.clone(), seed), Rng::with_seed(seed));
    let mut stats = RunStats::default();
    for number in 0..days * GAMES_A_DAY {
        world.wait(DAY / GAMES_A_DAY * (number + 1) - world.now.0);
        // A third are anonymous, and some of the others have left a game before.
        let name = format!("player{}", if random.u8(..4) == 0 { number - number % 3 } else { number });
        let challenger = (random.u8(..3) != 0).then(|| player(&name));
        let days_a_move = TimeControl::Correspondence { days_per_turn: 14 };
        let time_control = if random.u8(..5) == 0 { days_a_move } else { TimeControl::Unlimited };
        let game = id(&format!("game{number}"));
        world.server.challenge(Challenge { challenger, ..Challenge::new(game, time_control) });
        world.wait(seconds(10));
        assert!(world.server.tables.contains_key(&game), "an idle bot refused {game}");
        stats.visitors += 1;
        for _ in 0..random.u8(..4) {
            exchange_moves(&mut world, game, &mut random);
        }

        let left: Vec<GameId> = world.server.running().map(|table| table.challenge.id).collect();
        stats.most_open = stats.most_open.max(left.len());
        if let Some(game) = random.choice(left).filter(|_| random.u8(..5) == 0) {
            exchange_moves(&mut world, game, &mut random);
            stats.resumed += 1;
        }
        if number % (7 * GAMES_A_DAY) == 25 {
            world.restart(settings.clone(), seconds(5));
        }
        world.wait(seconds(30));
        forget_finished(&mut world, &mut stats);
    }
    stats.busiest_minute = world.server.limits.address.peak;
    assert!(stats.busiest_minute <= 150 && world.audit.spending.excused == 0, "{stats:?}");
    println!("{stats:?}");
    stats
}

/// Checks the games that have ended, and drops them and the log to keep the simulation quick.
fn forget_finished(world: &mut World, stats: &mut RunStats) {
    let is_request = |action: &Action| matches!(action, Action::Open(_) | Action::Send { .. });
    stats.requests += world.log.drain(..).filter(|(_, action)| is_request(action)).count();
    let is_recorded = |game: &GameId| world.records.get(game).is_some_and(|record| record.status.is_over());
    for (game, table) in world.server.tables.extract_if(.., |game, _| is_recorded(game)) {
        if table.state.status == Status::Resign && world.records[&game].trap_result.is_none() {
            assert_eq!(world.records[&game].result(), None, "{game} is recorded as somebody's win");
            stats.closed += 1;
        }
    }
}

#[test]
fn for_some_days_an_idle_bot_refuses_nobody() {
    let stats = simulate(4, &settings_on_lichess(), 1);
    assert!(stats.most_open > 20 && stats.resumed > 0, "{stats:?}");
}

#[test]
#[ignore = "takes a minute; .ci/long simulation runs it"]
fn for_a_month_an_idle_bot_refuses_nobody() {
    let stats = simulate(30, &settings_on_lichess(), 2);
    assert!(stats.most_open > 50 && stats.closed > 50, "{stats:?}");

    // With a year's `max_idle` there are more games than the bot can track, and the oldest are closed.
    let mut patient = settings_on_lichess();
    patient.clock.max_idle = 365 * DAY;
    let stats = simulate(30, &patient, 3);
    assert!((112..=113).contains(&stats.most_open) && stats.closed > 50, "{stats:?}");
}
