//! The moves that occur to a player on one turn, and how much each appeals.

use std::cmp::Reverse;

use fastrand::Rng;

use super::cues::{Attention, Scene, distance};
use super::intuition::{DOUBLING, Intuition};
use super::style::Habits;
use crate::engine::exchange::lead;
use crate::rules::{Game, Move, Rules};

/// People bring their habits from chess. So in Trap Chess this percentage of a move's appeal is what it
/// would have there.
const CHESS_HABIT: i32 = 75;
/// A lead makes a player complacent up to this many pawns.
const LARGEST_LEAD: i32 = 10;
/// An overlooked capture looks this much less natural.
const OVERLOOKED: i32 = 12 * DOUBLING;
/// And so does a move that brings back an earlier position, to a player who is not behind.
const TEDIOUS: i32 = 4 * DOUBLING;
/// For so many plies a level has at least this variety, less its impulses, which no calculation checks.
const OPENING_PLIES: usize = 4;
const OPENING_VARIETY: i32 = 205;

/// What one turn is like for a player.
pub struct Turn {
    /// Whether it plays its first idea without calculating.
    pub is_impulsive: bool,
    /// Every move with its appeal, the most appealing first.
    pub ideas: Vec<(Move, i32)>,
    /// From 0, when one move is obvious, to 1, when many look alike.
    pub doubt: f32,
}

impl Turn {
    /// A player who `is_wary` overlooks only captures, and no danger.
    pub fn new(game: &Game, moves: &[Move], habits: Habits, is_wary: bool, random: &mut Rng) -> Self {
        let position = game.position();
        let lead = lead(position) / 100;
        let complacency = habits.complacency * lead.clamp(0, LARGEST_LEAD) as u32;
        let is_impulsive = random.u32(..100) < habits.impulses + complacency;
        let oversights = if is_impulsive { habits.oversights + complacency } else { 0 };
        let mut notices = || random.u32(..100) >= oversights || is_wary;
        let attention = Attention { to_threats: notices(), to_safety: notices() };

        let (intuition, scene) = (Intuition::shipped(), Scene::new(game, game.len(), attention));
        let [as_chess, as_played] =
            [Rules::Orthodox, position.rules()].map(|rules| intuition.sums(&scene.of_turn(rules)));
        let appeal = |&mv: &Move| {
            let own = intuition.sums(&scene.of_move(mv));
            let appeal = CHESS_HABIT * intuition.appeal(&as_chess, &own)
                + (100 - CHESS_HABIT) * intuition.appeal(&as_played, &own);
            let is_overlooked = random.u32(..400) < oversights * obscurity(game, mv);
            let is_tedious = lead >= 0 && repeats(game, mv);
            (mv, appeal / 100 - OVERLOOKED * i32::from(is_overlooked) - TEDIOUS * i32::from(is_tedious))
        };
        let mut ideas: Vec<(Move, i32)> = moves.iter().map(appeal).collect();
        let doubt = doubt(&ideas);
        let variety = if game.len() < OPENING_PLIES {
            habits.variety.max(OPENING_VARIETY - habits.impulses as i32)
        } else {
            habits.variety
        };
        for (_, appeal) in &mut ideas {
            *appeal += gumbel(random) * variety / 100;
        }
        ideas.sort_by_key(|&(_, appeal)| Reverse(appeal));
        Self { is_impulsive, ideas, doubt }
    }
}

/// How easily a capture is overlooked, in quarters: hardly if it takes back, most if it goes far or backward.
fn obscurity(game: &Game, mv: Move) -> u32 {
    let (position, last) = (game.position(), game.plies().next_back());
    let Some(victim) = position.victim(mv) else { return 0 };
    let us = position.side_to_move();
    let is_backward = mv.to.rank().relative_to(us) < mv.from.rank().relative_to(us);
    let is_hidden = u32::from(is_backward) + u32::from(distance(mv.from, mv.to) > 2);
    match last.filter(|last| last.mv.to == victim) {
        Some(last) if last.before.victim(last.mv).is_some() => 0,
        Some(_) => 2 + is_hidden,
        None => 4 + is_hidden,
    }
}

fn repeats(game: &Game, mv: Move) -> bool {
    let next = game.position().after(mv);
    game.positions()
        .iter()
        .rev()
        .take(next.halfmove_clock().into())
        .any(|earlier| earlier.key() == next.key())
}

/// The chance that the player would not pick the most natural move.
fn doubt(ideas: &[(Move, i32)]) -> f32 {
    let best = ideas.iter().map(|&(_, appeal)| appeal).max().unwrap_or(0);
    let odds: f32 = ideas.iter().map(|&(_, appeal)| ((appeal - best) as f32 / DOUBLING as f32).exp2()).sum();
    1.0 - 1.0 / odds.max(1.0)
}

/// Noise that, added to each appeal, makes every move the best as often as its odds say.
fn gumbel(random: &mut Rng) -> i32 {
    let exponential = 16 * DOUBLING - log2(random.u32(1..1 << 16));
    8 * DOUBLING - log2(exponential.max(1) as u32)
}

/// In `DOUBLING`ths, and straight between the powers of two: a float's would differ between machines.
fn log2(number: u32) -> i32 {
    let whole = number.ilog2();
    (whole as i32 - 1) * DOUBLING + ((number * DOUBLING as u32) >> whole) as i32
}
