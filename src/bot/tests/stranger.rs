//! The first game of a willing stranger, who acts only on what their page could show.
//!
//! This person is a guess: nobody has timed real ones. Their page opens 0.5 to 2.5 seconds into the game.
//! They make four forbidden captures whatever they are told. They accept the first takeback request after
//! 10 to 50 seconds and later ones after 2 to 10, but only if the page shows why it was made. Without a
//! clock they leave after each move, and come back after up to a day.

use std::ops::Range;
use std::time::Duration;

use fastrand::Rng;

use super::model::lichess::{BOT_NAME, Table, Verb, player};
use super::model::{World, settings_on_lichess};
use crate::bot::time::{millis, seconds};
use crate::rules::{Move, Position, Rules, Square};
use crate::wire::{Challenge, Color, GameId, TimeControl};

const CAPTURES: usize = 4;
/// The first forbidden capture comes at the first chance after a move in this range. Real players' median is
/// move 10.
const FIRST_CAPTURE: Range<u16> = 4..13;
/// The moves from one capture until they are ready for the next, or to resign after the last.
const BETWEEN_CAPTURES: Range<u16> = 1..5;
const GLANCE: Duration = millis(250);
const DAY: Duration = seconds(86_400);
/// The share of first games that must end as Trap Chess, at 10+0 and slower.
const TARGET: f64 = 0.95;

const fn clock(minutes: u64, increment: u64) -> TimeControl {
    TimeControl::Clock { limit: seconds(60 * minutes), increment: seconds(increment) }
}

/// Each time control, with whether `TARGET` applies to it.
const TIME_CONTROLS: [(&str, TimeControl, bool); 8] = [
    ("3+2", clock(3, 2), false),
    ("5+0", clock(5, 0), false),
    ("10+0", clock(10, 0), true),
    ("15+10", clock(15, 10), true),
    ("30+0", clock(30, 0), true),
    ("1 day", TimeControl::Correspondence { days_per_turn: 1 }, true),
    ("3 days", TimeControl::Correspondence { days_per_turn: 3 }, true),
    ("unlimited", TimeControl::Unlimited, true),
];

/// A simulated newcomer who makes forbidden captures and accepts takebacks.
struct Stranger {
    world: World,
    game: GameId,
    random: Rng,
    has_clock: bool,
    /// When each forbidden capture was made, and its victim.
    captures: Vec<(Duration, Square)>,
    /// The move number from which they will make their next forbidden capture.
    tempted_from: u16,
    /// How many of the captures they have been asked to take back.
    requests: usize,
}

impl Stranger {
    fn sit_down(time_control: TimeControl, seed: u64) -> Self {
        let (mut random, game) = (Rng::with_seed(seed), "first".parse().unwrap());
        let mut world = World::new(settings_on_lichess(), random.u64(..));
        world.delay = (millis(20), millis(150));
        world.wait(seconds(5));
        let (challenger, final_color) = (Some(player("Alice")), random.choice([Color::White, Color::Black]));
        world.server.challenge(Challenge { challenger, final_color, ..Challenge::new(game, time_control) });
        while !world.server.tables.contains_key(&game) {
            assert!(world.now.0 < seconds(60), "the challenge was not accepted");
            world.wait(millis(50));
        }
        let loading = millis(random.u64(500..=2500));
        let table = world.server.table(game).unwrap();
        table.page_opens_at = table.started_at + loading;
        world.wait(loading);
        let (has_clock, tempted_from) =
            (matches!(time_control, TimeControl::Clock { .. }), random.u16(FIRST_CAPTURE));
        Self { world, game, random, has_clock, captures: Vec::new(), tempted_from, requests: 0 }
    }

    /// Whether the game ended as Trap Chess. `None` if it ended before the four forbidden captures.
    fn play(mut self) -> Option<bool> {
        while !self.table().is_over() {
            assert!(self.world.now.0 < 400 * DAY, "the game has stalled");
            let asked = self.requests < self.captures.len();
            let table = self.table();
            if table.state.offers_takeback(table.bot) && asked {
                self.consider_request();
            } else if table.state.offers_draw(table.bot) && trap_position(table).legal_moves().is_empty() {
                self.act(Verb::Draw(true));
            } else if table.to_move() != table.bot {
                self.take_turn();
            } else if self.has_clock
                || self.world.now.0 - last_happening(&self.world, self.game) < seconds(30)
            {
                self.world.wait(GLANCE);
            } else {
                self.go_away();
            }
        }
        self.world.wait(seconds(300));
        let is_kept = self.table().forbidden_captures() == 0;
        let is_trap_chess = is_kept && self.world.records[&self.game].trap_result.is_some();
        (!is_trap_chess || self.captures.len() == CAPTURES).then_some(is_trap_chess)
    }

    fn consider_request(&mut self) {
        let reaction = if self.requests == 0 { 10_000..=50_000 } else { 2000..=10_000 };
        self.requests = self.captures.len();
        self.world.wait(millis(self.random.u64(reaction)));
        let (made, victim) = *self.captures.last().unwrap();
        let table = self.table();
        let mut shown = table.players_chat().filter(|(time, _)| *time >= made.max(table.page_opens_at));
        let sees_why = shown.any(|(_, line)| {
            line.username == BOT_NAME
                && line.text.contains("trapped")
                && line.text.contains(&victim.to_string())
        });
        drop(shown);
        if sees_why && table.state.offers_takeback(table.bot) {
            self.act(Verb::Takeback(true));
        }
    }

    fn take_turn(&mut self) {
        let table = self.table();
        let (position, state, side) = (trap_position(table), table.state.clone(), !table.bot);
        // Once a capture stands, the rest of the game can change nothing.
        let is_settled = table.forbidden_captures() > 0;
        let usual = if self.has_clock { state.time(side) / 40 + state.increment(side) } else { seconds(10) };
        let longest = seconds(if position.move_number() == 1 { 5 } else { 60 });
        self.world.wait(usual.mul_f64(2.0 * self.random.f64()).min(longest));

        let is_tempted = position.move_number() >= self.tempted_from;
        let forbidden = position.forbidden_captures().into_iter().map(|(mv, _)| mv).collect::<Vec<Move>>();
        let capture =
            self.random.choice(forbidden).filter(|_| is_tempted && !position.legal_moves().is_empty());
        let mv = capture.or_else(|| self.random.choice(position.legal_moves()));
        let Some(mv) = mv.filter(|_| !(is_settled || is_tempted && self.captures.len() == CAPTURES)) else {
            return self.act(Verb::Resign);
        };
        if let Some(victim) = capture.and_then(|mv| position.victim(mv)) {
            self.captures.push((self.world.now.0, victim));
            self.tempted_from = position.move_number() + self.random.u16(BETWEEN_CAPTURES);
        }
        self.act(Verb::play(position.uci(mv)));
        if !self.has_clock && position.move_number() > 1 {
            self.go_away();
        }
    }

    /// A page that is loaded afresh shows all of the chat.
    fn go_away(&mut self) {
        self.world.wait(DAY.mul_f64(self.random.f64()));
        self.table().page_opens_at = Duration::ZERO;
    }

    fn act(&mut self, verb: Verb) {
        let now = self.world.now.0;
        let table = self.table();
        // The game may have ended meanwhile.
        drop(table.command(!table.bot, verb, now));
    }

    fn table(&mut self) -> &mut Table {
        self.world.server.table(self.game).unwrap()
    }
}

fn trap_position(table: &Table) -> Position {
    table.board.position().with_rules(Rules::Final)
}

fn last_happening(world: &World, game: GameId) -> Duration {
    let table = &world.server.tables[&game];
    table.history.last().map_or(table.started_at, |&(time, _)| time)
}

/// How many of `games` first games end as Trap Chess.
fn kept(time_control: TimeControl, games: usize) -> usize {
    let results = (0..).filter_map(|seed| Stranger::sit_down(time_control, seed).play());
    results.take(games).filter(|&is_trap_chess| is_trap_chess).count()
}

#[test]
#[ignore = "takes a minute; .ci/long stranger runs it"]
fn first_games_end_as_trap_chess() {
    let games = std::env::var("STRANGER_GAMES").map_or(1000, |count| count.parse().unwrap());
    let mut missed = Vec::new();
    for (name, time_control, has_target) in TIME_CONTROLS {
        // Simulating days of keep-alives is slow.
        let games: usize = if matches!(time_control, TimeControl::Clock { .. }) { games } else { games / 10 };
        let share = kept(time_control, games) as f64 / games as f64;
        println!("share: {name:<10}{:5.1}% of {games}", 100.0 * share);
        missed.extend((has_target && share < TARGET).then_some(name));
    }
    assert!(missed.is_empty(), "under {TARGET} at {missed:?}");
}
