//! Plays one game of the engine against itself.

use fastrand::Rng;

use super::opening::SelfplayOpening;
use super::scored_game::ScoredGame;
use crate::engine::eval::Bitboards;
use crate::engine::{Control, Engine, Line, Request};
use crate::rules::Rules;

/// In a sampled opening, the move is picked from this many best lines, after adding up to `SAMPLING_NOISE`
/// centipawns of noise to each.
const SAMPLED_LINES: usize = 4;
const SAMPLING_NOISE: i32 = 60;
/// A search finishes the iteration in which it passes its node limit, unless that takes this many times the limit.
/// An interrupted iteration is mostly wasted, and can leave a score that it has already refuted.
const HARD_LIMIT: u64 = 8;
/// Scores are clamped to this many centipawns, so mates are stored as this value.
const MAX_SCORE: i32 = 3_000;
/// Adjudication: a win once the score stays beyond `WIN_SCORE` for `WIN_PLIES` plies. A draw once, from ply
/// `DRAW_FROM_PLY`, it stays within `DRAW_SCORE` for `DRAW_PLIES` plies.
const WIN_SCORE: i32 = 1_200;
const WIN_PLIES: u32 = 4;
const DRAW_SCORE: i32 = 25;
const DRAW_PLIES: u32 = 16;
const DRAW_FROM_PLY: usize = 80;
const MAX_PLIES: usize = 300;
/// One game in this many is never resigned, so that the data shows how wins are finished. Nor are games from a
/// set-up endgame, where a large score may hide a draw.
const PLAYED_OUT: u32 = 8;

/// Plays one game, which depends only on the arguments and the engine's evaluation.
pub fn play(engine: &mut Engine, rules: Rules, nodes: u64, mut random: Rng) -> ScoredGame {
    engine.reset();
    loop {
        if let Some(played) = play_from(engine, SelfplayOpening::draw(rules, &mut random), nodes, &mut random)
        {
            return played;
        }
    }
}

/// Plays a game from `opening`. `None` if the opening is too unbalanced.
fn play_from(
    engine: &mut Engine,
    opening: SelfplayOpening,
    nodes: u64,
    random: &mut Rng,
) -> Option<ScoredGame> {
    let may_resign = opening.game.start().is_start() && random.u32(..PLAYED_OUT) > 0;
    let first_ply = opening.game.len();
    let mut scores = vec![None; first_ply];
    let mut request = Request::new(opening.game);
    let (mut won_for, mut level_for) = (0, 0);
    let winner = loop {
        let is_sampled = request.game.len() < opening.sampled_plies;
        request.lines = if is_sampled { SAMPLED_LINES } else { 1 };
        request.soft_nodes = Some(if is_sampled { nodes.saturating_mul(2) } else { nodes });
        request.nodes = Some(nodes.saturating_mul(HARD_LIMIT));
        let lines = engine.think(&request, &Control::new(), |_| {}).lines;
        let score = lines.first()?.score.centipawns().clamp(-MAX_SCORE, MAX_SCORE);
        if request.game.len() == first_ply && score.abs() > opening.fair_within {
            return None;
        }
        let favour = |line: &&Line| line.score.centipawns() + random.i32(0..=SAMPLING_NOISE);
        let mover = request.game.position().side_to_move();
        request.game.push(*lines.iter().max_by_key(favour)?.moves.first()?).ok()?;
        scores.push(Some(score as i16));

        won_for = if score.abs() >= WIN_SCORE { won_for + 1 } else { 0 };
        level_for =
            if score.abs() <= DRAW_SCORE && request.game.len() >= DRAW_FROM_PLY { level_for + 1 } else { 0 };
        if let Some(outcome) = request.game.outcome() {
            break outcome.winner();
        } else if won_for > 0 && Bitboards::of(request.game.position()).has_bare_king() {
            // The network is never asked about a bare king, so the rest of the game would teach it nothing.
            break Some(if score > 0 { mover } else { !mover });
        } else if won_for >= WIN_PLIES && may_resign {
            break Some(if score > 0 { mover } else { !mover });
        } else if level_for >= DRAW_PLIES || request.game.len() >= MAX_PLIES {
            break None;
        }
    };
    Some(ScoredGame { game: request.game, scores, winner })
}
