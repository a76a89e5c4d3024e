//! Evaluates one position by a search, corrected by an exact test for short mates.

use serde::{Deserialize, Serialize};

use super::estimate::IterationScores;
use crate::engine::{Control, Engine, Request, Score, lines};
use crate::rules::{Game, Move};

/// Mates in up to this many moves are never overlooked.
pub(super) const SHORT_MATE: usize = 3;

/// A position to evaluate, with the node limit.
#[derive(Debug, Clone)]
pub struct SearchRequest {
    game: Game,
    /// The move that was played from this position in the game, if any.
    played: Option<Move>,
    nodes: u64,
    /// Whether the score will be compared with those of other searches. If so, the search tries to end on a
    /// whole iteration, using between 2/3 and twice `nodes`, and its score is the mean of the iterations.
    is_compared: bool,
    /// Whether an earlier evaluation has already shown that the side to move has no short mate.
    is_repeated: bool,
}

/// A position's score and best line, for the side to move.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "StoredEval", try_from = "StoredEval")]
pub struct PositionEval {
    /// The score. It is `Mate(0)` if the side to move is checkmated.
    pub score: Score,
    /// The best line. Empty if the game is over.
    pub line: Vec<Move>,
    pub(super) short_mate: ShortMateStatus,
    /// The node limit that the search was given.
    pub(super) nodes: u64,
    /// The nodes that the search actually used. This is not stored.
    pub(super) cost: u64,
}

/// The result of the exact test for a mate within `SHORT_MATE` moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum ShortMateStatus {
    None,
    /// The side to move has a short mate, and played an equally quick one or has not moved yet.
    Kept,
    /// The side to move has a short mate, but the move played is slower or does not mate.
    Missed,
    /// The side to move gets mated, whatever it plays.
    Doomed,
}

impl SearchRequest {
    /// A request to evaluate the current position of `game`.
    pub fn new(game: Game, played: Option<Move>, nodes: u64) -> Self {
        Self { game, played, nodes, is_compared: false, is_repeated: false }
    }

    pub(super) fn for_review(self, is_repeated: bool) -> Self {
        Self { is_compared: true, is_repeated, ..self }
    }

    /// Evaluates the position. The engine gets a new transposition table, so the result depends only on this
    /// request, unless `control` stops it.
    pub fn answer(&self, engine: &mut Engine, control: &Control) -> PositionEval {
        let position = self.game.position();
        let eval =
            |score, line, short_mate| PositionEval { score, line, short_mate, nodes: self.nodes, cost: 0 };
        // A drawn position counts as final only if no move followed, since a server that knows only ordinary
        // chess may have let the game go on.
        let is_over = self.played.is_none() && self.game.outcome().is_some();
        if is_over || position.is_dead() || position.move_set().is_empty() {
            let score = if position.is_checkmate() { Score::Mate(0) } else { Score::Centipawns(0) };
            return eval(score, Vec::new(), ShortMateStatus::None);
        }
        let mut solver = lines::solver(&self.game, control);
        if !self.is_repeated
            && let Some((length, first)) = solver.quickest(position, SHORT_MATE)
        {
            let played = self.played.filter(|&mv| position.is_legal(mv));
            let kept = played.filter(|&mv| solver.forces(position, mv, length));
            let short_mate = if kept == played { ShortMateStatus::Kept } else { ShortMateStatus::Missed };
            return eval(
                Score::Mate(length as i32),
                solver.line(position, kept.unwrap_or(first), length),
                short_mate,
            );
        }

        let first = self.search(engine, control, Vec::new());
        if first.line.first().is_none_or(|&best| self.allowed_mate(best, control).is_none()) {
            return first;
        }
        // The search's best move allows a short mate. Either the search overlooked it, or every move allows
        // one.
        let safe: Vec<Move> =
            position.move_set().iter().filter(|&mv| self.allowed_mate(mv, control).is_none()).collect();
        if safe.is_empty() {
            let line = solver.defence(position, SHORT_MATE);
            let score = Score::Mate(-(line.len().max(2) as i32) / 2);
            return PositionEval { cost: first.cost, ..eval(score, line, ShortMateStatus::Doomed) };
        }
        let second = self.search(engine, control, safe);
        PositionEval { cost: first.cost + second.cost, ..second }
    }

    /// The length of the short mate that `mv` allows.
    fn allowed_mate(&self, mv: Move, control: &Control) -> Option<usize> {
        let mut game = self.game.clone();
        game.push(mv).ok().filter(|()| game.outcome().is_none())?;
        lines::solver(&game, control).quickest(game.position(), SHORT_MATE).map(|(length, _)| length)
    }

    fn search(&self, engine: &mut Engine, control: &Control, among: Vec<Move>) -> PositionEval {
        let mut request = Request::new(self.game.clone());
        request.nodes = Some(self.nodes);
        request.search_moves = among;
        if self.is_compared {
            request.soft_nodes = Some(self.nodes - self.nodes / 3);
            request.nodes = Some(self.nodes.saturating_mul(2));
        }
        engine.restart(self.nodes);
        let mut iterations = IterationScores::default();
        let report = engine.think(&request, control, |report| iterations.note(report));
        iterations.note(&report);
        let best = lines::completed(engine, &self.game, &report.lines, control).into_iter().next();
        let (last, line) = best.map_or((Score::Centipawns(0), Vec::new()), |line| (line.score, line.moves));
        let score = iterations.mean().filter(|_| self.is_compared).unwrap_or(last);
        PositionEval { score, line, short_mate: ShortMateStatus::None, nodes: self.nodes, cost: report.nodes }
    }
}

impl PositionEval {
    /// Whether the result is exact, so that a deeper search could not change it.
    pub(super) fn is_final(&self) -> bool {
        self.line.is_empty() || self.short_mate != ShortMateStatus::None
    }

    /// The length in moves of the side to move's short mate, if it has one.
    pub(super) fn mates_in(&self) -> Option<usize> {
        matches!(self.short_mate, ShortMateStatus::Kept | ShortMateStatus::Missed)
            .then(|| self.line.len().div_ceil(2))
    }
}

/// A `PositionEval` as it is serialised: whether the score is a mate, the score's number, the line, the
/// short-mate status, and the node limit.
#[derive(Serialize, Deserialize)]
struct StoredEval(bool, i32, String, ShortMateStatus, u64);

impl From<PositionEval> for StoredEval {
    fn from(eval: PositionEval) -> Self {
        let (Score::Centipawns(value) | Score::Mate(value)) = eval.score;
        let line: Vec<String> = eval.line.iter().map(Move::to_string).collect();
        Self(matches!(eval.score, Score::Mate(_)), value, line.join(" "), eval.short_mate, eval.nodes)
    }
}

impl TryFrom<StoredEval> for PositionEval {
    type Error = <Move as std::str::FromStr>::Err;

    fn try_from(
        StoredEval(is_mate, value, line, short_mate, nodes): StoredEval,
    ) -> Result<Self, Self::Error> {
        let score = if is_mate { Score::Mate(value) } else { Score::Centipawns(value) };
        Ok(Self {
            score,
            line: line.split_whitespace().map(str::parse).collect::<Result<_, _>>()?,
            short_mate,
            nodes,
            cost: 0,
        })
    }
}
