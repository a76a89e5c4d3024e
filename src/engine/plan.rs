//! Turns a request's level, seed and caution into the list of root moves and their biases.
//!
//! The policy, random variety and caution all work the same way: each root move gets a bias in centipawns, and
//! the search picks the highest sum of score and bias. So the chosen move never scores below the best searched
//! move by more than the spread of the biases. Only caution can give up more, and only when the engine is
//! ahead.

use std::cmp::Reverse;

use fastrand::Rng;

use super::caution::{MAX_RISK, orthodox_risk};
use super::levels::candidates::RankedMoves;
use super::levels::style::{self, LevelParams, PolicyParams};
use super::logit::DOUBLING;
use super::{Level, Request, book};
use crate::rules::{Move, Position, Rules};

/// For each of the first plies, the minimum noise in centipawns of levels that do not use the policy. It
/// shrinks as the game gets sharper.
const OPENING_NOISE: [i32; 6] = [60, 25, 15, 10, 10, 10];
/// Levels up to this one do not give mate within the first `MERCY_MOVES` moves.
const LAST_MERCIFUL_LEVEL: u8 = 6;
const MERCY_MOVES: u16 = 8;
/// From this level up, the engine never allows a mate in one if it can be prevented. In Trap Chess it also
/// searches every check, however unnatural the policy finds it.
const FIRST_WATCHFUL_LEVEL: u8 = 11;
/// From this level up, play against a bare king uses at least `BARE_KING_NODES` and no deliberate errors, so
/// that a won game ends.
const FIRST_BARE_KING_LEVEL: u8 = 3;
const BARE_KING_NODES: u64 = 3_000;
/// The largest penalty, in centipawns, for hanging a piece to an ordinary-chess capture. Half of it is the
/// penalty for allowing a fork. Even that half must outweigh the attack that a knight gets on a square where
/// ordinary chess would lose it, which is often worth three pawns.
const CAUTION: i32 = 900;
/// For levels that use the policy, the caution penalty also outweighs this many doublings of a move's policy
/// probability.
const CAUTION_DOUBLINGS: i32 = 30;
/// With caution, a move that hangs a piece is ranked no higher than this score in centipawns. Even a forced
/// mate is worthless if the opponent just takes the piece.
const SAFE_LEAD: i32 = 200;

/// The root moves and limits for one search.
pub(super) struct RootPlan {
    /// The moves to choose from.
    pub moves: Vec<(Move, RootBias)>,
    /// The level's node limit.
    pub nodes: u64,
    /// Whether the first of `moves` is played without a search.
    pub skips_search: bool,
    /// Whether `moves` is a selection from more legal moves. If so, a single move is not treated as forced, and
    /// is still searched for its score.
    pub is_selection: bool,
    /// How hard the choice is according to the policy, from 0 to 1. `None` for levels that do not use the
    /// policy.
    pub doubt: Option<f32>,
}

/// How a root move's score is adjusted, in centipawns, before it is compared with the others.
#[derive(Clone, Copy)]
pub(super) struct RootBias {
    pub bonus: i32,
    /// An upper limit on the adjusted score.
    pub ceiling: Option<i32>,
}

impl RootPlan {
    pub fn new(request: &Request) -> Self {
        let (game, position) = (&request.game, request.game.position());
        let style = style(request.level, position);
        let mut random = Rng::with_seed(
            request.seed.unwrap_or(0).wrapping_mul(0x9e37_79b9_7f4a_7c15)
                ^ position.key().wrapping_add(game.len() as u64),
        );
        let mut book = if consults_book(request) { book::sound_moves(game) } else { Vec::new() };
        book.retain(|&mv| !is_cautious(request) || orthodox_risk(position, mv) == 0);
        // Pick a book move at random, or the search would choose the same opening in nearly every game.
        if request.seed.is_some() {
            book = random.choice(book).into_iter().collect();
        }
        let is_selection = !book.is_empty();
        let moves = if is_selection { book } else { candidates(request) };
        if let Some(policy_params) = style.policy_params {
            return Self::by_policy(request, &moves, style.nodes, policy_params, &mut random);
        }

        let varies = request.seed.is_some() && position.occupied().len() > 28;
        let variety = OPENING_NOISE.get(game.len()).filter(|_| varies);
        let noise = variety.map_or(style.noise, |&least| style.noise.max(least));
        // The result is unused, but without this draw the seeds that users have recorded would play different
        // games.
        random.u32(0..100);
        let noisy = moves.into_iter().map(|mv| (mv, random.i32(0..=noise)));
        // The caution penalty must also outweigh the level's noise.
        let moves = with_caution(request, noisy.collect(), CAUTION + 2 * noise);
        Self { moves, nodes: style.nodes, skips_search: false, is_selection, doubt: None }
    }

    fn by_policy(
        request: &Request,
        moves: &[Move],
        nodes: u64,
        policy_params: PolicyParams,
        random: &mut Rng,
    ) -> Self {
        let RankedMoves { skips_search, ranked, doubt } =
            RankedMoves::new(&request.game, moves, policy_params, is_cautious(request), random);
        let best = ranked.first().map_or(0, |&(_, logit)| logit);
        let bonus = |(mv, logit): (Move, i32)| (mv, (logit - best) * policy_params.policy_weight / DOUBLING);
        let price = CAUTION + CAUTION_DOUBLINGS * policy_params.policy_weight;
        let mut moves = with_caution(request, ranked.into_iter().map(bonus).collect(), price);
        // A level that searches at all always considers a mate in one.
        let is_seen_mate = |mv| !skips_search && mates(request.game.position(), mv);
        moves.sort_by_cached_key(|&(mv, bias)| Reverse((is_seen_mate(mv), bias.bonus)));
        let is_selection = moves.len() > 1;
        let others = moves.split_off(
            moves.len().min(if skips_search { 1 } else { policy_params.candidates }.max(request.lines)),
        );
        let position = request.game.position();
        if request.level.number() >= FIRST_WATCHFUL_LEVEL && position.rules() != Rules::Orthodox {
            moves.extend(others.into_iter().filter(|&(mv, _)| position.after(mv).is_check()));
        }
        Self { moves, nodes, skips_search, is_selection, doubt: Some(doubt) }
    }
}

fn is_cautious(request: &Request) -> bool {
    request.cautious && request.game.position().rules() != Rules::Orthodox
}

/// If the request is cautious, subtracts up to `price` from the bonus of each move that would lose material in
/// ordinary chess.
fn with_caution(request: &Request, moves: Vec<(Move, i32)>, price: i32) -> Vec<(Move, RootBias)> {
    let position = request.game.position();
    let cautious = is_cautious(request);
    let risks: Vec<i32> =
        moves.iter().map(|&(mv, _)| if cautious { orthodox_risk(position, mv) } else { 0 }).collect();
    let can_keep_pieces = risks.iter().any(|&risk| risk < MAX_RISK);
    let bias = |((mv, bonus), risk): ((Move, i32), i32)| {
        let is_reckless = risk == MAX_RISK && can_keep_pieces && !mates(position, mv);
        (mv, RootBias { bonus: bonus - risk * price / MAX_RISK, ceiling: is_reckless.then_some(SAFE_LEAD) })
    };
    moves.into_iter().zip(risks).map(bias).collect()
}

fn style(level: Level, position: &Position) -> LevelParams {
    let usual = style::of(level, position.rules());
    let hunting =
        position.side(!position.side_to_move()).len() == 1 && level.number() >= FIRST_BARE_KING_LEVEL;
    if hunting {
        LevelParams { nodes: usual.nodes.max(BARE_KING_NODES), noise: 0, policy_params: None }
    } else {
        usual
    }
}

/// Whether level 20 should use the opening book. Analysis does not: a request with neither a time limit nor a
/// seed, or with several lines or `search_moves`.
fn consults_book(request: &Request) -> bool {
    let is_playing = request.budget.is_some() || request.seed.is_some();
    request.level == Level::MAX && is_playing && request.lines == 1 && request.search_moves.is_empty()
}

fn candidates(request: &Request) -> Vec<Move> {
    let position = request.game.position();
    let level = request.level.number();
    let mut moves = position.legal_moves();
    keep_if_any(&mut moves, |mv| request.search_moves.contains(&mv));
    if level <= LAST_MERCIFUL_LEVEL
        && position.move_number() <= MERCY_MOVES
        && request.game.start().is_start()
    {
        keep_if_any(&mut moves, |mv| !mates(position, mv));
    }
    // Remove moves that allow a mate in one. Level 20 sees those itself, and analysis wants every move scored.
    if level >= FIRST_WATCHFUL_LEVEL && request.level < Level::MAX && request.lines == 1 {
        keep_if_any(&mut moves, |mv| {
            let next = position.after(mv);
            !next.move_set().iter().any(|reply| mates(&next, reply))
        });
    }
    moves
}

fn mates(position: &Position, mv: Move) -> bool {
    position.after(mv).is_checkmate()
}

fn keep_if_any(moves: &mut Vec<Move>, test: impl Fn(Move) -> bool) {
    let kept: Vec<Move> = moves.iter().copied().filter(|&mv| test(mv)).collect();
    if !kept.is_empty() {
        *moves = kept;
    }
}
