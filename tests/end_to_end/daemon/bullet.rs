//! The clock under load: real games at 1+0, eight at a time at `max`, over a lagging connection.
//!
//! No cheap opponent lasts sixty moves against level 20 on equal terms, so the bot gives odds. Its
//! opponent is the same engine on a few nodes, which replies at once, keeps to its own half of the
//! board, and never captures or mates while it has another move. It resigns at move 80.

use std::env;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use trapchess::rules::{Color, Position, Rank};

use super::scripted::{Lag, OpponentSeat};
use super::{Black, Daemon, Home, Lichess, Setup, TOKEN, White, configure, launch};
use crate::support::Process;

const CONCURRENT_GAMES: usize = 8;
const LAST_MOVE: usize = 80;
const OPPONENT_NODES: u32 = 8000;

/// Subtracted from every move's time, so that lag is never counted as thinking.
const LONGEST_ORDINARY_LAG: Duration = Duration::from_millis(300);

struct GameSummary {
    flagged: bool,
    moves: usize,
    /// The bot's thinking time in the first forty moves.
    thinking: Duration,
    left: Duration,
}

fn odds(bot: Color) -> &'static str {
    match bot {
        White => "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/1NB1KBN1 w kq - 0 1",
        Black => "1nb1kbn1/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQ - 0 1",
    }
}

/// The moves that the opponent may choose from.
fn harmless_moves(position: &Position) -> String {
    let harm = |&mv: &_| {
        let next = position.after(mv);
        let invades = mv.to.rank().relative_to(position.side_to_move()) > Rank::Fourth;
        (next.outcome().is_some(), position.victim(mv).is_some() || invades)
    };
    let moves = position.legal_moves();
    let least = moves.iter().map(harm).min();
    moves
        .iter()
        .filter(|mv| Some(harm(mv)) == least)
        .map(|&mv| position.uci(mv))
        .collect::<Vec<_>>()
        .join(" ")
}

fn play(table: &OpponentSeat<'_>, bot: Color, opponent: &mut Process) -> GameSummary {
    loop {
        table.wait_for_turn();
        let (over, position, moves) = table.with(|game| (game.is_over(), game.position(), game.moves()));
        let choices = harmless_moves(&position);
        if over {
            break;
        } else if choices.is_empty() || moves.len() >= 2 * LAST_MOVE {
            table.with(|game| game.resign(!bot));
            break;
        }
        opponent.send(&format!("position fen {} moves {}", odds(bot), moves.join(" ")));
        opponent.send(&format!("go nodes {OPPONENT_NODES} searchmoves {choices}"));
        let best = opponent.wait_for_stdout("bestmove");
        table.with(|game| game.play(!bot, best.split(' ').nth(1).unwrap()));
    }
    table.with(|game| GameSummary {
        flagged: game.time_left(bot).is_zero(),
        moves: game.moves().len().div_ceil(2),
        thinking: game
            .charged(bot)
            .iter()
            .take(40)
            .map(|time| time.saturating_sub(LONGEST_ORDINARY_LAG))
            .sum(),
        left: game.time_left(bot),
    })
}

#[test]
#[ignore = "takes two cores for minutes; .ci/slow/bullet runs it"]
fn no_loss_on_time_at_bullet_with_lag() {
    let binary = env::var("TRAPCHESS_BIN").expect("TRAPCHESS_BIN names a release build");
    let total = env::var("BULLET_GAMES").map_or(48, |count| count.parse().unwrap());
    let (lichess, home) = (Lichess::new(), Home::new());
    lichess.with(|world| world.lag = Some(Lag(fastrand::Rng::with_seed(1))));
    configure(
        &home,
        &lichess,
        "difficulty = 'max'\nengine.threads = 2\nchallenges.max_games = 8\ndraws.offer = false",
    );
    let mut command = Command::new(&binary);
    command.arg("run").current_dir(home.path()).env_clear().env("HOME", home.path());
    command.env("LICHESS_BOT_TOKEN", TOKEN).env("TRAPCHESS_ENGINE__HASH_MB", "64");
    let (process, status) = launch(command);
    let daemon = Daemon { process, home, status };

    let next = AtomicUsize::new(0);
    let seat = || {
        let mut opponent = Process::spawn(Command::new(&binary).arg("uci"));
        let numbers =
            std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&number| number < total);
        let games = numbers.map(|number| {
            let (id, bot) = (format!("game{number:04}"), [White, Black][number % 2]);
            let setup = Setup {
                clock: Some(Duration::from_secs(60)),
                fen: Some(odds(bot)),
                ..Setup::bot_as(bot).against(&id)
            };
            let table = lichess.challenge(&id, setup);
            let played = play(&table, bot, &mut opponent);
            let (GameSummary { moves, thinking, left, .. }, status) = (&played, table.wait_for_end());
            println!("{id}: {status} at move {moves}, {thinking:.1?} of thought by move 40, {left:.1?} left");
            played
        });
        games.collect::<Vec<_>>()
    };
    let mut games: Vec<GameSummary> = std::thread::scope(|scope| {
        let seats: Vec<_> = (0..CONCURRENT_GAMES).map(|_| scope.spawn(seat)).collect();
        seats.into_iter().flat_map(|seat| seat.join().unwrap()).collect()
    });

    games.sort_by_key(|game| game.thinking);
    let flagged = games.iter().filter(|game| game.flagged).count();
    let long = games.iter().filter(|game| game.moves >= 60).count();
    let median = games[(total - 1) / 2].thinking;
    let least_left = games.iter().map(|game| game.left).min().unwrap();
    println!(
        "{total} games: {flagged} lost on time, {long} reached move 60, least time left {least_left:.1?}"
    );
    println!("median thinking in the first 40 moves, waiting for a thread included: {median:.1?}");
    let shown =
        ["trapchess_search_seconds", "trapchess_fallback", "trapchess_moves", "trapchess_preemptions"];
    let metrics = daemon.get("/metrics").1;
    metrics
        .lines()
        .filter(|line| shown.iter().any(|name| line.starts_with(name)))
        .for_each(|line| println!("{line}"));
    assert!(flagged == 0 && 2 * long >= total && median >= Duration::from_secs(20));
}
