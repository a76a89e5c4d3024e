//! The verdict on one move, and on each player's whole game.

use serde::Serialize;

use super::chances::{chance, one_ply_earlier};
use super::look::{Look, ShortMate};
use super::reason::{Reason, Slip};
use super::view::{Eval, Step};
use crate::engine::{Control, Score};
use crate::rules::{Color, Move, Ply};

/// The chances that a move must lose, in points out of 100, to earn each judgement. A piece
/// dropped from a level position loses about 30.
pub(super) const INACCURACY: f64 = 8.0;
const MISTAKE: f64 = 16.0;
const BLUNDER: f64 = 25.0;
/// A short mate that is allowed or missed is a blunder, unless the game was this near to decided anyway.
const ALL_BUT_DECIDED: f64 = 5.0;
/// The plies of a line that are worth showing, unless it is a mate.
const SHOWN_PLIES: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Judgement {
    Inaccuracy,
    Mistake,
    Blunder,
}

/// What a move did about a mate in three or less.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MateFlag {
    Allowed,
    Missed,
}

/// All that a review says of one move.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Assessment {
    /// From 1.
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
    /// None only if there was no legal move.
    pub best: Option<String>,
    pub best_san: Option<String>,
    /// The better move and what follows it, if the move is judged.
    pub line: Vec<Step>,
    /// What follows the move played, if it is judged.
    pub refutation: Vec<Step>,
    pub reason: Option<Reason>,
    #[serde(skip)]
    loss: f64,
}

/// A move, and the looks at the positions on either side of it.
pub(super) struct Evidence<'a> {
    pub ply: Ply<'a>,
    pub before: &'a Look,
    pub after: &'a Look,
    /// The opponent's score after the move and best play from there, which the game's next move may improve.
    pub reply: (Score, Vec<Move>),
}

impl Evidence<'_> {
    /// What the move is worth to the side that made it.
    fn score(&self) -> Score {
        one_ply_earlier(self.reply.0)
    }

    /// How many points of chances lie between the best move and this one, as the two looks see it.
    pub fn fall(&self) -> f64 {
        chance(self.before.score) - chance(self.score())
    }

    fn is_best(&self) -> bool {
        self.before.line.first().is_none_or(|&best| best == self.ply.mv)
    }

    fn mate_flag(&self) -> Option<MateFlag> {
        match self.before.short_mate {
            ShortMate::Missed => Some(MateFlag::Missed),
            ShortMate::None if self.after.mates_in().is_some() && !self.is_best() => Some(MateFlag::Allowed),
            _ => None,
        }
    }

    /// The loss from which the move is a blunder.
    pub fn blunder_line(&self) -> f64 {
        if self.mate_flag().is_some() { ALL_BUT_DECIDED } else { BLUNDER }
    }

    pub fn assess(&self, index: usize, control: &Control) -> Assessment {
        let Ply { before: position, mv } = self.ply;
        let (side, forbidden) = (position.side_to_move(), position.forbidden(mv));
        let loss = if self.is_best() || forbidden.is_some() { 0.0 } else { self.fall().max(0.0) };
        let mate = self.mate_flag().filter(|_| forbidden.is_none());
        let judgement = match loss {
            _ if loss >= self.blunder_line() => Some(Judgement::Blunder),
            MISTAKE.. => Some(Judgement::Mistake),
            _ => (loss >= INACCURACY || mate.is_some()).then_some(Judgement::Inaccuracy),
        };
        let slip = Slip { position, mv, before: self.before, refutation: &self.reply.1, score: self.score() };
        let shown = |position, score, line: &[Move]| {
            let plies =
                if matches!(score, Score::Mate(_)) { line.len() } else { line.len().min(SHOWN_PLIES) };
            if judgement.is_some() { Step::line(position, &line[..plies]) } else { Vec::new() }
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
                .or_else(|| judgement.map(|_| slip.reason(control))),
            loss,
        }
    }
}

/// How one side played.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Summary {
    pub inaccuracies: usize,
    pub mistakes: usize,
    pub blunders: usize,
    /// From 0 to 100: the mean over its moves of a mark that halves with each inaccuracy's worth of chances lost.
    pub accuracy: Option<u8>,
}

impl Summary {
    /// White's and Black's.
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
