//! The assessment of one move, and the summary of each player's whole game.

use serde::Serialize;

use super::cause::{BadMove, Cause};
use super::chances::{chance, one_ply_earlier};
use super::position_eval::{PositionEval, ShortMateStatus};
use super::reason::Reason;
use super::view::{Eval, LineMove, SHOWN_PLIES};
use crate::engine::{Control, Score};
use crate::rules::{Color, Move, Ply};

/// The winning chances that a move must lose, in percentage points, for each judgement. Dropping a piece in a
/// level position loses about 30.
pub(super) const INACCURACY: f64 = 8.0;
const MISTAKE: f64 = 16.0;
const BLUNDER: f64 = 25.0;
/// Allowing or missing a short mate is a blunder if it loses at least this many percentage points. A smaller
/// loss means that the game was already decided.
const MATE_BLUNDER: f64 = 5.0;

/// How bad a move is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Judgement {
    Inaccuracy,
    Mistake,
    Blunder,
}

/// Whether a move allowed or missed a mate in at most three moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MateFlag {
    Allowed,
    Missed,
}

/// Everything that a review says about one move.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Assessment {
    /// The move's ply number, from 1.
    pub ply: usize,
    pub move_number: u16,
    pub color: &'static str,
    pub uci: String,
    pub san: String,
    /// The position before the move, and the rules in force there.
    pub fen: String,
    pub rules: &'static str,
    pub before: Eval,
    pub after: Eval,
    pub judgement: Option<Judgement>,
    pub mate: Option<MateFlag>,
    /// The best move in UCI. `None` only if there was no legal move.
    pub best: Option<String>,
    pub best_san: Option<String>,
    /// The better move and its continuation. Empty unless the move has a judgement.
    pub line: Vec<LineMove>,
    /// The best play after the move that was played. Empty unless the move has a judgement.
    pub refutation: Vec<LineMove>,
    pub reason: Option<Reason>,
    /// What `reason` says, as data. `None` unless the move has a judgement.
    #[serde(skip)]
    pub cause: Option<Cause>,
    /// The winning chances that the move loses, in percentage points.
    #[serde(skip)]
    pub loss: f64,
}

/// A move with the evaluations of the positions before and after it.
pub(super) struct EvaluatedMove<'a> {
    pub ply: Ply<'a>,
    pub before: &'a PositionEval,
    pub after: &'a PositionEval,
    /// The opponent's score and best line after the move. This is `after`'s, unless the reply played in the
    /// game refines it.
    pub reply: (Score, Vec<Move>),
}

impl EvaluatedMove<'_> {
    /// The score after the move, for the side that made it.
    fn score(&self) -> Score {
        one_ply_earlier(self.reply.0)
    }

    /// The winning chances that the move loses against the best move, in percentage points. It is negative if
    /// the evaluations disagree.
    pub fn loss(&self) -> f64 {
        chance(self.before.score) - chance(self.score())
    }

    fn is_best(&self) -> bool {
        self.before.line.first().is_none_or(|&best| best == self.ply.mv)
    }

    fn mate_flag(&self) -> Option<MateFlag> {
        match self.before.short_mate {
            ShortMateStatus::Missed => Some(MateFlag::Missed),
            ShortMateStatus::None if self.after.mates_in().is_some() && !self.is_best() => {
                Some(MateFlag::Allowed)
            }
            _ => None,
        }
    }

    /// The loss, in percentage points, from which this move is a blunder.
    pub fn blunder_threshold(&self) -> f64 {
        if self.mate_flag().is_some() { MATE_BLUNDER } else { BLUNDER }
    }

    pub fn assess(&self, index: usize, control: &Control) -> Assessment {
        let Ply { before: position, mv } = self.ply;
        let (side, forbidden) = (position.side_to_move(), position.forbidden(mv));
        let loss = if self.is_best() || forbidden.is_some() { 0.0 } else { self.loss().max(0.0) };
        let mate = self.mate_flag().filter(|_| forbidden.is_none());
        let judgement = match loss {
            _ if loss >= self.blunder_threshold() => Some(Judgement::Blunder),
            MISTAKE.. => Some(Judgement::Mistake),
            _ => (loss >= INACCURACY || mate.is_some()).then_some(Judgement::Inaccuracy),
        };
        let played = [&[mv], &self.reply.1[..]].concat();
        let (best, best_score) = (&self.before.line, self.before.score);
        let bad_move = BadMove { position, played: &played, score: self.score(), best, best_score };
        let cause = judgement.map(|_| bad_move.cause(control));
        let shown = |position, score, line: &[Move]| {
            let plies =
                if matches!(score, Score::Mate(_)) { line.len() } else { line.len().min(SHOWN_PLIES) };
            if judgement.is_some() { LineMove::line(position, &line[..plies]) } else { Vec::new() }
        };
        let (best, after) = (self.before.line.first(), position.after(mv));
        Assessment {
            ply: index + 1,
            move_number: position.move_number(),
            color: if side == Color::White { "white" } else { "black" },
            uci: position.uci(mv),
            san: position.san(mv),
            fen: position.fen(),
            rules: position.rules().name(),
            before: Eval::new(self.before.score, side),
            after: Eval::new(self.reply.0, !side),
            judgement,
            mate,
            best: best.map(|&best| position.uci(best)),
            best_san: best.map(|&best| position.san(best)),
            line: shown(position, self.before.score, &self.before.line),
            refutation: shown(&after, self.reply.0, &self.reply.1),
            reason: forbidden
                .as_ref()
                .map(Reason::forbidden)
                .or_else(|| Some(bad_move.reason(cause.as_ref()?, control))),
            cause,
            loss,
        }
    }
}

/// One player's error counts and accuracy over a game.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct PlayerSummary {
    pub inaccuracies: usize,
    pub mistakes: usize,
    pub blunders: usize,
    /// From 0 to 100: the mean over the player's moves of `100 * 0.5^(loss / INACCURACY)`.
    pub accuracy: Option<u8>,
}

impl PlayerSummary {
    /// The summaries of White and of Black.
    pub fn of(plies: &[Assessment]) -> [Self; 2] {
        ["white", "black"].map(|color| {
            let own = || plies.iter().filter(|ply| ply.color == color);
            let count = |judgement| own().filter(|ply| ply.judgement == Some(judgement)).count();
            let marks: f64 = own().map(|ply| 100.0 * 0.5_f64.powf(ply.loss / INACCURACY)).sum();
            Self {
                inaccuracies: count(Judgement::Inaccuracy),
                mistakes: count(Judgement::Mistake),
                blunders: count(Judgement::Blunder),
                accuracy: own().next().map(|_| (marks / own().count() as f64).round() as u8),
            }
        })
    }
}
