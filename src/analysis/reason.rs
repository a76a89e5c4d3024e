//! Puts the cause of a bad move into English.

use serde::Serialize;

use super::cause::{BadMove, Cause};
use super::gain::MaterialGain;
use super::material::capture_of;
use super::motif::Motif;
use super::purpose::{achieves, first_uncapturable_check, for_price, mate};
use super::view::{numbered, walk};
use crate::engine::{Control, Score};
use crate::rules::{Forbidden, Move, Outcome, Piece, Position, Rules, Square, color_name, piece_name};

const WEAK_QUEEN: &str =
    "A queen is weak in Trap Chess, because she can be taken even when she isn't trapped.";

/// The category of a move's explanation, as the API names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum ReasonKind {
    AllowsMate,
    MissesMate,
    UncapturableCheck,
    LastEscape,
    LosesPiece,
    AllowsTrap,
    MissesCapture,
    MissesTrap,
    FreesPiece,
    LosesMaterial,
    BadTrade,
    AllowsPromotion,
    MissesPromotion,
    AllowsThreat,
    AllowsOutpost,
    PassedPawn,
    CornersPiece,
    ExposesKing,
    /// The best move achieves something other than material.
    MissesChance,
    LosesTime,
    YieldsSquare,
    Stalemate,
    Draw,
    Forbidden,
    Other,
}

/// An explanation of why a move is bad or forbidden.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Reason {
    pub kind: ReasonKind,
    /// The explanation, in whole sentences.
    pub text: String,
    /// The squares that the text mentions, for highlighting.
    pub squares: Vec<String>,
    /// A sentence on what the best move does, unless `text` says that already. It starts with that move.
    pub better: Option<String>,
}

impl Reason {
    pub(super) fn new(kind: ReasonKind, text: String, squares: impl IntoIterator<Item = Square>) -> Self {
        Self {
            kind,
            text,
            squares: squares.into_iter().map(|square| square.to_string()).collect(),
            better: None,
        }
    }

    pub(super) fn forbidden(capture: &Forbidden) -> Self {
        let text = format!(
            "This capture was forbidden: {}. The rest is judged as ordinary chess.",
            capture.in_hindsight()
        );
        Self::new(ReasonKind::Forbidden, text, [capture.victim.square])
    }
}

impl BadMove<'_> {
    /// Why the move is bad, and what the best move does.
    pub fn reason(&self, cause: &Cause, control: &Control) -> Reason {
        let better =
            self.remedy(cause, control).map(|does| format!("{} {does}.", self.position.san(self.best[0])));
        let mut reason = Reason { better, ..self.explain(cause) };
        if let Some(sentence) = self.piece_count(cause) {
            reason.text = format!("{} {sentence}", reason.text);
        }
        reason
    }

    /// A sentence on the pieces that each line wins and loses, unless `cause` says it all or they do not matter.
    fn piece_count(&self, cause: &Cause) -> Option<String> {
        let [played, best] = self.tallies();
        let named = match cause {
            Cause::Draws(_) | Cause::MissesMate(_) | Cause::AllowsMate(_) => return None,
            Cause::Allows(_, Motif::Repetition) => return None,
            Cause::Loses(gain)
            | Cause::MissesGain(gain)
            | Cause::TradesForQueen(gain)
            | Cause::MissesQueenTrade(gain) => {
                usize::from(gain.main.value > 1) + usize::from(gain.piece_price().is_some())
            }
            _ if best.worth(self.position.rules()) >= played.worth(self.position.rules()) => 0,
            _ => return None,
        };
        (played != best && played.len() + best.len() > named).then(|| {
            let us = color_name(self.position.side_to_move());
            format!(
                "In pieces, {us} {} after this move, and {} in the best line.",
                played.describe(),
                best.describe()
            )
        })
    }

    /// The obvious harm that the move does, if any, such as allowing mate or losing a piece. The text does not
    /// reveal the better move.
    pub fn harm(&self, control: &Control) -> Option<Reason> {
        let cause = self.cause(control);
        let is_obvious = match cause {
            Cause::Draws(_) | Cause::AllowsMate(_) | Cause::Allows(1, Motif::UncapturableCheck(_)) => true,
            Cause::Loses(gain) => gain.net > 1 && !gain.is_late_pawn(),
            _ => false,
        };
        is_obvious.then(|| self.explain(&cause))
    }

    fn explain(&self, cause: &Cause) -> Reason {
        match cause {
            Cause::Draws(outcome) => self.draw(*outcome),
            Cause::MissesMate(length) => self.missed_mate(*length),
            Cause::AllowsMate(length) => self.allowed_mate(*length),
            Cause::Loses(gain) => self.loss(*gain),
            Cause::MissesGain(gain) => self.missed_gain(*gain),
            Cause::LosesMaterial => {
                Reason::new(ReasonKind::LosesMaterial, "This costs material.".to_owned(), [])
            }
            Cause::Allows(index, motif) => self.allowed_motif(*index, motif),
            Cause::Misses(index, motif) => {
                let line = numbered(self.position, &self.best[..=*index]);
                let then = after_check(self.position, self.best, *index, motif);
                let text = format!("This misses {line}, which {}.{then}", achieves(motif));
                Reason::new(ReasonKind::MissesChance, text, [self.best[*index].to])
            }
            Cause::Delays(index) => {
                let (best, reply) = (self.position.san(self.best[0]), self.refutation_up_to(index - 1));
                let text = format!("This delays {best}, which gives {} time for {reply}.", self.them());
                Reason::new(ReasonKind::LosesTime, text, [self.best[0].to])
            }
            Cause::TradesDifferently => {
                Reason::new(ReasonKind::BadTrade, "This leads to other trades.".to_owned(), [])
            }
            Cause::YieldsSquare => {
                let (square, line) = (self.played[1].to, self.refutation_up_to(1));
                Reason::new(
                    ReasonKind::YieldsSquare,
                    format!("This lets {} have the square {square}: {line}.", self.them()),
                    [square],
                )
            }
            Cause::Returns => {
                let (from, line) = (self.played[0].from, self.refutation_up_to(2));
                let name = self.position.piece_on(from).map_or("piece", piece_name);
                let text =
                    format!("This loses time, because the {name} goes straight back to {from}: {line}.");
                Reason::new(ReasonKind::LosesTime, text, [from])
            }
            Cause::TradesForQueen(gain) => {
                let (queen, price) = (gain.main.piece, for_price(*gain));
                let line = numbered(self.position, &self.played[..=gain.main.index]);
                let text = format!(
                    "This wins {queen}{price}, by {line}, but the engine prefers a line without that trade. {WEAK_QUEEN}"
                );
                Reason::new(ReasonKind::BadTrade, text, [queen.square])
            }
            Cause::MissesQueenTrade(gain) => {
                let (line, price) =
                    (numbered(self.position, &self.best[..=gain.main.index]), for_price(*gain));
                let text = format!("This misses {line}, which gives up the queen{price}. {WEAK_QUEEN}");
                Reason::new(ReasonKind::MissesChance, text, [gain.main.piece.square])
            }
            Cause::Unknown => {
                let line = self.refutation_up_to(3.min(self.played.len() - 1));
                let text = format!(
                    "The engine's lines show no single cause, but {} does better after {line} than in the best line.",
                    self.them()
                );
                Reason::new(ReasonKind::Other, text, [self.played[1].to])
            }
        }
    }

    fn them(&self) -> &'static str {
        color_name(!self.position.side_to_move())
    }

    /// The moves after the bad one, up to this index of the played line.
    fn refutation_up_to(&self, index: usize) -> String {
        numbered(&self.after(), &self.played[1..=index])
    }

    fn draw(&self, outcome: Option<Outcome>) -> Reason {
        let (kind, how) = match outcome {
            Some(Outcome::Stalemate) if self.after().forbidden_captures().is_empty() => {
                (ReasonKind::Stalemate, "stalemate")
            }
            Some(Outcome::Stalemate) => {
                (ReasonKind::Stalemate, "stalemate, since the only moves left are forbidden captures")
            }
            Some(Outcome::FiftyMoves) => (ReasonKind::Draw, "the fifty-move rule"),
            Some(Outcome::DeadMaterial) => (ReasonKind::Draw, "lack of material"),
            _ => (ReasonKind::Draw, "repetition"),
        };
        Reason::new(kind, format!("This draws by {how}."), [])
    }

    fn missed_mate(&self, length: i32) -> Reason {
        let then = match self.score {
            Score::Mate(own) if own > 0 => " It still mates, but later.".to_owned(),
            Score::Mate(theirs) => format!(" It allows mate in {} instead.", -theirs),
            Score::Centipawns(_) => String::new(),
        };
        let text = format!("This misses {}.{then}", mate(self.position, self.best, length));
        Reason::new(ReasonKind::MissesMate, text, self.best.first().map(|best| best.to))
    }

    fn allowed_mate(&self, length: i32) -> Reason {
        let (after, refutation) = (self.after(), &self.played[1..]);
        let text = format!("This allows {}.", mate(&after, refutation, length));
        match first_uncapturable_check(&after, refutation) {
            Some((san, why)) => {
                let text =
                    format!("{text} After {san} the checking piece cannot be captured, because {why}.");
                Reason::new(ReasonKind::UncapturableCheck, text, [why.victim.square])
            }
            None => Reason::new(ReasonKind::AllowsMate, text, [refutation[0].to]),
        }
    }

    fn loss(&self, gain: MaterialGain) -> Reason {
        let (after, them, line) = (self.after(), self.them(), self.refutation_up_to(gain.main.index));
        let (mut victim, price) = (gain.main.piece, for_price(gain));
        if gain.main.promotion.is_some() {
            let text = format!("Now {victim} cannot be stopped from promoting: {line}.");
            return Reason::new(ReasonKind::AllowsPromotion, text, [victim.square]);
        }
        let escape =
            self.position.verdict(victim.square).and_then(|verdict| verdict.escapes.first().copied());
        let has_moved = victim.square == self.played[0].from;
        if has_moved {
            victim = after.placed(self.played[0].to).unwrap_or(victim);
        }
        if let Some((check, why)) = self.winning_check(gain) {
            let text = format!(
                "This allows {check}, which wins {victim}{price}: {line}. The checking piece cannot be captured, because {why}."
            );
            return Reason::new(ReasonKind::UncapturableCheck, text, [why.victim.square, victim.square]);
        }
        let (name, square) = (piece_name(victim.piece), victim.square);
        let exception = exception(self.position, self.played, gain);
        let stays_trapped = after.trapped().has(square) && gain.main.square == square;
        let (kind, text) = match (exception, escape) {
            (Some(why), _) => (ReasonKind::LosesPiece, format!("This loses {victim}{price} to {line}{why}.")),
            _ if !stays_trapped && victim.piece == Piece::Pawn => {
                (ReasonKind::AllowsTrap, format!("This loses {victim} to {line}."))
            }
            _ if !stays_trapped => {
                (ReasonKind::AllowsTrap, format!("This lets {them} trap {victim} and win it{price}: {line}."))
            }
            _ if has_moved => (
                ReasonKind::LosesPiece,
                format!("The {name} has no escape from {square}, and is lost{price} to {line}."),
            ),
            (_, Some(escape)) => {
                let text =
                    format!("This takes away the {name}'s last escape: from {square} it could {escape}.");
                (ReasonKind::LastEscape, format!("{text} Now it is trapped, and lost{price} to {line}."))
            }
            _ => (
                ReasonKind::LosesPiece,
                format!("This leaves {victim} trapped, and it is lost{price} to {line}."),
            ),
        };
        Reason::new(kind, text, [square])
    }

    /// The uncapturable check that leads to the loss, unless the piece could be taken without it.
    fn winning_check(&self, gain: MaterialGain) -> Option<(String, Forbidden)> {
        let plies = walk(self.position, &self.played[..gain.main.index]).skip(1).step_by(2);
        let mut before_victim_hangs = plies.take_while(|(before, _)| {
            before.piece_on(gain.main.square) != Some(gain.main.piece.piece)
                || capture_of(before, gain.main.square).is_none()
        });
        before_victim_hangs.find_map(|(before, mv)| first_uncapturable_check(&before, &[mv]))
    }

    fn missed_gain(&self, gain: MaterialGain) -> Reason {
        let (victim, price) = (gain.main.piece, for_price(gain));
        let line = numbered(self.position, &self.best[..=gain.main.index]);
        let escape = self.after().verdict(victim.square).and_then(|verdict| verdict.escapes.first().copied());
        let is_trapped = self.position.trapped().has(victim.square) && gain.main.square == victim.square;
        let (kind, text) = match (exception(self.position, self.best, gain), escape) {
            _ if gain.main.promotion.is_some() => {
                (ReasonKind::MissesPromotion, format!("This misses a chance to promote {victim}: {line}."))
            }
            (Some(why), _) => {
                (ReasonKind::MissesCapture, format!("This misses {line}, which wins {victim}{price}{why}."))
            }
            _ if !is_trapped && victim.piece == Piece::Pawn => {
                (ReasonKind::MissesTrap, format!("This misses {line}, which wins {victim}."))
            }
            _ if !is_trapped => (
                ReasonKind::MissesTrap,
                format!("This misses a chance to trap {victim} and win it{price}: {line}."),
            ),
            (_, Some(escape)) => (
                ReasonKind::FreesPiece,
                format!(
                    "This frees {victim}, which can now {escape}. It was trapped, and {line} won it{price}."
                ),
            ),
            (_, None) => (
                ReasonKind::MissesCapture,
                format!("This misses {line}, which wins {victim}{price}: it is trapped."),
            ),
        };
        Reason::new(kind, text, [victim.square])
    }

    fn allowed_motif(&self, index: usize, motif: &Motif) -> Reason {
        let (kind, square) = match motif {
            Motif::MateThreat { .. } => (ReasonKind::AllowsThreat, self.played[index].to),
            Motif::Threat(piece) => (ReasonKind::AllowsThreat, piece.square),
            Motif::UncapturableCheck(why) => (ReasonKind::UncapturableCheck, why.victim.square),
            Motif::KingChase(square) | Motif::ConfinedKing(square, _) => (ReasonKind::ExposesKing, *square),
            Motif::Outpost(square) => (ReasonKind::AllowsOutpost, *square),
            Motif::Promotion(square) => (ReasonKind::AllowsPromotion, *square),
            Motif::CentralKnight => (ReasonKind::AllowsOutpost, self.played[index].to),
            Motif::PassedPawn(square) => (ReasonKind::PassedPawn, *square),
            Motif::Cornered(piece, _) => (ReasonKind::CornersPiece, piece.square),
            Motif::Repetition => (ReasonKind::Draw, self.played[index].to),
        };
        let then = after_check(self.position, self.played, index, motif);
        let text = match index {
            0 => format!("This {}.", achieves(motif)),
            _ => format!("This allows {}, which {}.{then}", self.refutation_up_to(index), achieves(motif)),
        };
        Reason::new(kind, text, [square])
    }
}

/// If the motif at this index of the line is an uncapturable check that makes the king move, a space and a sentence
/// that says so. Otherwise nothing.
fn after_check(position: &Position, line: &[Move], index: usize, motif: &Motif) -> String {
    match (motif, walk(position, line).nth(index + 1)) {
        (Motif::UncapturableCheck(_), Some((before, reply)))
            if before.piece_on(reply.from) == Some(Piece::King) =>
        {
            let loses_castling = !before.castling_pieces(before.side_to_move()).is_empty();
            let castling = if loses_castling { " and cannot castle" } else { "" };
            format!(" The king is driven to {}{castling}.", reply.to)
        }
        _ => String::new(),
    }
}

/// If the capture is allowed without the victim being trapped, the clause that says why. The clause is empty in
/// ordinary chess.
fn exception(position: &Position, line: &[Move], gain: MaterialGain) -> Option<&'static str> {
    let (before, capture) = walk(position, line).nth(gain.main.index)?;
    let victim = before.placed(before.victim(capture)?)?;
    match position.rules() {
        Rules::Orthodox => Some(""),
        Rules::Final if victim.piece == Piece::Queen => {
            Some(": a queen can be taken even when she isn't trapped")
        }
        Rules::Final if !before.trapped().has(victim.square) => {
            Some(": a king may take any undefended piece")
        }
        _ => None,
    }
}
