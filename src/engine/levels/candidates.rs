//! Ranks the moves of one turn as a human-like level sees them: by policy logit, with noise and oversights.

use std::cmp::Reverse;

use fastrand::Rng;

use super::policy::PolicyNetwork;
use super::policy_features::{DangerAwareness, FeatureExtractor, distance};
use super::style::PolicyParams;
use crate::engine::logit::DOUBLING;
use crate::engine::see::material_lead;
use crate::rules::{Game, Move, Rules};

/// People bring habits from ordinary chess. So in Trap Chess, this percentage of a move's logit is the one that
/// it would have in ordinary chess.
const CHESS_HABIT: i32 = 75;
/// A material lead makes a level more careless. Pawns of lead beyond this many add nothing.
const MAX_LEAD: i32 = 10;
/// The logit penalty for a capture that the player overlooks.
const OVERLOOKED_PENALTY: i32 = 12 * DOUBLING;
/// The logit penalty for a move that repeats a position, when the player is not behind in material.
const REPETITION_PENALTY: i32 = 4 * DOUBLING;
/// In the first `OPENING_PLIES` plies, a level's `variety` is at least `OPENING_VARIETY - impulses`. Levels
/// that often skip the search get less, since nothing checks their choice.
const OPENING_PLIES: usize = 4;
const OPENING_VARIETY: i32 = 205;

/// The moves of one turn, ranked as a human-like level sees them.
pub struct RankedMoves {
    /// Whether the level plays its top-ranked move without searching.
    pub skips_search: bool,
    /// Every move with its logit, highest first.
    pub ranked: Vec<(Move, i32)>,
    /// How hard the choice is: from 0, when one move is obvious, to 1, when many look alike.
    pub doubt: f32,
}

impl RankedMoves {
    /// Ranks `moves`. With `is_wary`, the player may still overlook captures, but always notices dangers.
    pub fn new(
        game: &Game,
        moves: &[Move],
        policy_params: PolicyParams,
        is_wary: bool,
        random: &mut Rng,
    ) -> Self {
        let position = game.position();
        let lead = material_lead(position) / 100;
        let complacency = policy_params.complacency * lead.clamp(0, MAX_LEAD) as u32;
        let skips_search = random.u32(..100) < policy_params.impulses + complacency;
        let oversights = if skips_search { policy_params.oversights + complacency } else { 0 };
        let mut notices = || random.u32(..100) >= oversights || is_wary;
        let awareness = DangerAwareness { to_threats: notices(), to_safety: notices() };

        let (policy, extractor) =
            (PolicyNetwork::shipped(), FeatureExtractor::new(game, game.len(), awareness));
        let [as_chess, as_played] =
            [Rules::Orthodox, position.rules()].map(|rules| policy.sums(&extractor.of_turn(rules)));
        let logit = |&mv: &Move| {
            let own = policy.sums(&extractor.of_move(mv));
            let logit = CHESS_HABIT * policy.logit(&as_chess, &own)
                + (100 - CHESS_HABIT) * policy.logit(&as_played, &own);
            let is_overlooked = random.u32(..400) < oversights * overlook_weight(game, mv);
            let is_repetition = lead >= 0 && repeats(game, mv);
            (
                mv,
                logit / 100
                    - OVERLOOKED_PENALTY * i32::from(is_overlooked)
                    - REPETITION_PENALTY * i32::from(is_repetition),
            )
        };
        let mut ranked: Vec<(Move, i32)> = moves.iter().map(logit).collect();
        let doubt = doubt(&ranked);
        let variety = if game.len() < OPENING_PLIES {
            policy_params.variety.max(OPENING_VARIETY - policy_params.impulses as i32)
        } else {
            policy_params.variety
        };
        for (_, logit) in &mut ranked {
            *logit += gumbel(random) * variety / 100;
        }
        ranked.sort_by_key(|&(_, logit)| Reverse(logit));
        Self { skips_search, ranked, doubt }
    }
}

/// How easily a capture is overlooked, in quarters of the usual chance: 0 for a recapture, and highest for a
/// long or backward move.
fn overlook_weight(game: &Game, mv: Move) -> u32 {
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

/// One minus the softmax probability of the move with the highest logit.
fn doubt(ranked: &[(Move, i32)]) -> f32 {
    let best = ranked.iter().map(|&(_, logit)| logit).max().unwrap_or(0);
    let odds: f32 = ranked.iter().map(|&(_, logit)| ((logit - best) as f32 / DOUBLING as f32).exp2()).sum();
    1.0 - 1.0 / odds.max(1.0)
}

/// Gumbel noise. Adding it to each logit and taking the maximum samples a move from the softmax distribution.
fn gumbel(random: &mut Rng) -> i32 {
    let exponential = 16 * DOUBLING - log2(random.u32(1..1 << 16));
    8 * DOUBLING - log2(exponential.max(1) as u32)
}

/// `log2(number) * DOUBLING`, interpolated linearly between powers of two. Floating point could differ between
/// machines.
fn log2(number: u32) -> i32 {
    let whole = number.ilog2();
    (whole as i32 - 1) * DOUBLING + ((number * DOUBLING as u32) >> whole) as i32
}
