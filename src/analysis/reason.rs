//! Explains in English why a move is bad, and what a good move achieves.
//!
//! Every sentence is derived from the board and the engine's lines, so a reader can check it by playing them.

use serde::Serialize;

use super::motif::{MaterialGain, threatened, uncapturable_checker};
use super::position_eval::PositionEval;
use super::view::{numbered, walk};
use crate::engine::{Control, Score, lines};
use crate::rules::{
    Forbidden, Game, Move, Outcome, Piece, PlacedPiece, Position, Rules, Square, color_name, piece_name,
};

/// A mating line of more plies than this is not quoted in full: only its length and first move are given.
const MAX_QUOTED_PLIES: usize = 7;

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
    Stalemate,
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
}

impl Reason {
    pub(super) fn new(kind: ReasonKind, text: String, squares: impl IntoIterator<Item = Square>) -> Self {
        Self { kind, text, squares: squares.into_iter().map(|square| square.to_string()).collect() }
    }

    pub(super) fn forbidden(capture: &Forbidden) -> Self {
        let text = format!(
            "This capture was forbidden: {}. The rest is judged as ordinary chess.",
            capture.in_hindsight()
        );
        Self::new(ReasonKind::Forbidden, text, [capture.victim.square])
    }
}

/// A move that is worse than the best, with the engine's lines that are needed to explain why.
pub(super) struct BadMove<'a> {
    pub position: &'a Position,
    pub mv: Move,
    pub before: &'a PositionEval,
    /// The opponent's best play after the move.
    pub refutation: &'a [Move],
    /// The score after the move, for the side that made it.
    pub score: Score,
}

impl BadMove<'_> {
    /// Why the move is bad. The possible causes are tried in order, the most obvious first.
    pub fn reason(&self, control: &Control) -> Reason {
        let after = self.position.after(self.mv);
        let loss = MaterialGain::lasting(&after, self.refutation, after.side_to_move())
            .filter(|loss| self.was_avoidable(loss));
        let is_piece = |gain: &&MaterialGain| gain.victim.piece != Piece::Pawn;
        let missed = MaterialGain::lasting(self.position, &self.before.line, self.position.side_to_move());
        let missed = missed.filter(|gain| self.position.victim(self.mv) != Some(gain.victim.square));
        (self.ending(&after))
            .or_else(|| self.missed_mate())
            .or_else(|| self.harm())
            .or_else(|| missed.as_ref().filter(is_piece).map(|gain| self.missed_gain(&after, gain)))
            .or_else(|| self.check(&after, 2))
            .or_else(|| loss.as_ref().map(|loss| self.loss(&after, loss)))
            .or_else(|| missed.as_ref().map(|gain| self.missed_gain(&after, gain)))
            .unwrap_or_else(|| self.other(&after, control))
    }

    /// The obvious harm that the move does, if any, such as allowing mate or losing a piece. The text does not
    /// reveal the better move.
    pub fn harm(&self) -> Option<Reason> {
        let after = self.position.after(self.mv);
        let loss = MaterialGain::lasting(&after, self.refutation, after.side_to_move())
            .filter(|loss| self.was_avoidable(loss));
        (self.ending(&after)).or_else(|| self.allowed_mate(&after)).or_else(|| self.check(&after, 0)).or_else(
            || loss.filter(|loss| loss.victim.piece != Piece::Pawn).map(|loss| self.loss(&after, &loss)),
        )
    }

    /// Whether the material lost, net of what the move captured, is more than the best move would have lost.
    fn was_avoidable(&self, loss: &MaterialGain) -> bool {
        let (them, played) = (!self.position.side_to_move(), [&[self.mv], self.refutation].concat());
        let net = |line: &[Move]| MaterialGain::lasting(self.position, line, them).map_or(0, |gain| gain.net);
        let cost = if self.position.victim(self.mv).is_some() { net(&played) } else { loss.net };
        cost > net(&self.before.line)
    }

    fn better(&self) -> String {
        self.before.line.first().map_or_else(String::new, |&best| self.position.san(best))
    }

    fn ending(&self, after: &Position) -> Option<Reason> {
        let (kind, how) = match after.outcome().filter(|_| self.refutation.is_empty()) {
            Some(Outcome::Stalemate) if after.forbidden_captures().is_empty() => {
                (ReasonKind::Stalemate, "stalemate")
            }
            Some(Outcome::Stalemate) => {
                (ReasonKind::Stalemate, "stalemate, since the only moves left are forbidden captures")
            }
            Some(Outcome::FiftyMoves) => (ReasonKind::Other, "the fifty-move rule"),
            Some(Outcome::DeadMaterial) => (ReasonKind::Other, "lack of material"),
            None if self.refutation.is_empty() => (ReasonKind::Other, "repetition"),
            _ => return None,
        };
        Some(Reason::new(kind, format!("This draws by {how}."), []))
    }

    fn missed_mate(&self) -> Option<Reason> {
        let Score::Mate(length @ 1..) = self.before.score else { return None };
        let then = match self.score {
            Score::Mate(own) if own > 0 => " It still mates, but later.".to_owned(),
            Score::Mate(theirs) => format!(" It allows mate in {} instead.", -theirs),
            Score::Centipawns(_) => String::new(),
        };
        let text = format!("This misses {}.{then}", mate(self.position, &self.before.line, length));
        Some(Reason::new(ReasonKind::MissesMate, text, self.before.line.first().map(|best| best.to)))
    }

    fn allowed_mate(&self, after: &Position) -> Option<Reason> {
        let Score::Mate(length @ ..0) = self.score else { return None };
        let text = format!("This allows {}.", mate(after, self.refutation, -length));
        Some(match first_uncapturable_check(after, self.refutation) {
            Some((san, why)) => {
                let text = format!("{text} The check {san} cannot be captured, because {why}.");
                Reason::new(ReasonKind::UncapturableCheck, text, [why.victim.square])
            }
            None => Reason::new(ReasonKind::AllowsMate, text, self.refutation.first().map(|reply| reply.to)),
        })
    }

    /// A reason, if the opponent's move at `index` of the refutation is a check by a piece that only the trap
    /// rule protects from capture.
    fn check(&self, after: &Position, index: usize) -> Option<Reason> {
        let (before, mv) = walk(after, self.refutation).nth(index)?;
        let why = uncapturable_checker(&before.after(mv))?;
        let line = numbered(after, &self.refutation[..=index]);
        let cost = MaterialGain::lasting(after, self.refutation, after.side_to_move())
            .filter(|loss| loss.index > index);
        let cost = cost.map_or_else(String::new, |loss| format!(" It costs {}.", loss.victim));
        let text = format!("This allows a check that cannot be captured. After {line}, {why}.{cost}");
        Some(Reason::new(ReasonKind::UncapturableCheck, text, [why.victim.square]))
    }

    fn loss(&self, after: &Position, loss: &MaterialGain) -> Reason {
        let (victim, name) = (loss.victim, piece_name(loss.victim.piece));
        let (them, line) =
            (color_name(after.side_to_move()), numbered(after, &self.refutation[..=loss.index]));
        let has_moved = victim.square == self.mv.to;
        let escape =
            self.position.verdict(victim.square).and_then(|verdict| verdict.escapes.first().copied());
        let (kind, text) = match (royal_exception(after, loss), after.trapped().has(victim.square), escape) {
            (Some(why), ..) => (ReasonKind::LosesPiece, format!("This loses {victim} to {line}{why}.")),
            (_, false, _) => {
                (ReasonKind::AllowsTrap, format!("This lets {them} trap {victim} and take it: {line}."))
            }
            _ if has_moved => (
                ReasonKind::LosesPiece,
                format!("The {name} has no escape from {}, and is lost to {line}.", victim.square),
            ),
            (_, _, Some(escape)) => {
                let text = format!(
                    "This takes away the {name}'s last escape: from {} it could {escape}.",
                    victim.square
                );
                (ReasonKind::LastEscape, format!("{text} Now it is trapped, and lost to {line}."))
            }
            _ => (ReasonKind::LosesPiece, format!("This leaves {victim} trapped, and it is lost to {line}.")),
        };
        Reason::new(kind, text, [victim.square])
    }

    fn missed_gain(&self, after: &Position, gain: &MaterialGain) -> Reason {
        let (victim, line) = (gain.victim, numbered(self.position, &self.before.line[..=gain.index]));
        let escape = after.verdict(victim.square).and_then(|verdict| verdict.escapes.first().copied());
        let is_trapped = self.position.trapped().has(victim.square);
        let (kind, text) = match (royal_exception(self.position, gain), is_trapped, escape) {
            (Some(why), ..) => {
                (ReasonKind::MissesCapture, format!("This misses {line}, which wins {victim}{why}."))
            }
            (_, true, Some(escape)) => (
                ReasonKind::FreesPiece,
                format!("This frees {victim}, which can now {escape}. It was trapped, and {line} won it."),
            ),
            (_, true, None) => (
                ReasonKind::MissesCapture,
                format!("This misses {line}, which wins {victim}: it is trapped."),
            ),
            _ => (
                ReasonKind::MissesTrap,
                format!("This misses a chance to trap {victim} and take it: {line}."),
            ),
        };
        Reason::new(kind, text, [victim.square])
    }

    fn other(&self, after: &Position, control: &Control) -> Reason {
        let them = color_name(after.side_to_move());
        let reply = aim(after, self.refutation, control).zip(self.refutation.first());
        let text = match (reply, aim(self.position, &self.before.line, control)) {
            (Some((aim, &reply)), _) => format!("This lets {them} play {}, which {aim}.", after.san(reply)),
            (None, Some(aim)) => format!("This misses {}, which {aim}.", self.better()),
            (None, None) => {
                let line = numbered(after, &self.refutation[..self.refutation.len().min(3)]);
                format!("Nothing is lost at once, but {them} gains ground after {line}.")
            }
        };
        Reason::new(ReasonKind::Other, text, self.refutation.first().map(|reply| reply.to))
    }
}

/// If the capture is allowed without the victim being trapped, the clause that says why. The clause is empty in
/// ordinary chess.
fn royal_exception(position: &Position, gain: &MaterialGain) -> Option<&'static str> {
    match position.rules() {
        Rules::Orthodox => Some(""),
        Rules::Final if gain.victim.piece == Piece::Queen => {
            Some(": a queen can be taken even when she is free")
        }
        Rules::Final if gain.by_king => Some(": a king may take any undefended piece"),
        _ => None,
    }
}

fn mate(position: &Position, line: &[Move], length: i32) -> String {
    match line.len() {
        ..=MAX_QUOTED_PLIES if line.len() as i32 == 2 * length - 1 => {
            format!("mate in {length}: {}", numbered(position, line))
        }
        _ => format!("mate in {length}, starting with {}", numbered(position, &line[..line.len().min(1)])),
    }
}

/// The first check in `line` by the side to move whose checking piece only the trap rule protects: its SAN, and
/// the reason.
fn first_uncapturable_check(position: &Position, line: &[Move]) -> Option<(String, Forbidden)> {
    let mut own_moves = walk(position, line).step_by(2);
    own_moves.find_map(|(before, mv)| Some((before.san(mv), uncapturable_checker(&before.after(mv))?)))
}

/// What the first move of a line achieves, as a phrase to follow the move in a sentence, such as
/// `saves the knight on c3`.
fn aim(position: &Position, line: &[Move], control: &Control) -> Option<String> {
    let (_, mv) = walk(position, line).next()?;
    let (after, us) = (position.after(mv), position.side_to_move());
    let is_lost = |piece: &PlacedPiece| {
        MaterialGain::lasting(position, line, !us).is_some_and(|loss| loss.victim == *piece)
    };
    let is_safe = |piece: &PlacedPiece| {
        let square = if mv.from == piece.square { mv.to } else { piece.square };
        !after.is_check() && after.move_set().iter().all(|reply| after.victim(reply) != Some(square))
    };
    let saved = threatened(position).into_iter().find(|piece| is_safe(piece) && !is_lost(piece));
    let threat = |position: &Position| {
        let passed = position.after_pass()?;
        lines::solver(&Game::new(passed.clone()), control)
            .quickest(&passed, 2)
            .map(|(_, threat)| passed.san(threat))
    };
    if let Some(gain) = MaterialGain::lasting(position, line, us) {
        let is_free =
            !position.trapped().has(gain.victim.square) && royal_exception(position, &gain).is_none();
        let is_trapped_now = after.trapped().has(gain.victim.square);
        let verb = match gain.index {
            _ if is_free && is_trapped_now => "traps and wins",
            0 => "wins",
            _ => "goes on to win",
        };
        Some(format!("{verb} {}", gain.victim))
    } else if let Some(why) = uncapturable_checker(&after) {
        Some(format!("gives a check that cannot be captured: {why}"))
    } else if let Some(san) = threat(position) {
        Some(format!("meets the threat of {san}{}", if san.ends_with('#') { "" } else { " and mate" }))
    } else if let Some(piece) = saved {
        Some(format!("saves {piece}"))
    } else {
        threat(&after)
            .map(|san| format!("threatens {san}{}", if san.ends_with('#') { "" } else { " and mate" }))
    }
}

/// Explains the best line of a position in a sentence or two. If `control` is stopped, mate threats are not
/// found.
pub fn purpose(position: &Position, score: Score, line: &[Move], control: &Control) -> String {
    let Some(&first) = line.first() else { return "The game is over.".to_owned() };
    let san = position.san(first);
    match score {
        Score::Mate(length @ 1..) => {
            let text = if length == 1 {
                format!("{san} is mate.")
            } else {
                format!("It is {}.", mate(position, line, length))
            };
            let why = first_uncapturable_check(position, line);
            why.map_or(text.clone(), |(check, why)| {
                format!("{text} The check {check} cannot be captured, because {why}.")
            })
        }
        _ if position.move_set().len() == 1 => format!("{san} is the only legal move."),
        Score::Mate(_) => format!("{san} holds out longest."),
        Score::Centipawns(_) => match aim(position, line, control) {
            Some(aim) => format!("{san} {aim}."),
            None => format!("{san} is the best move that the engine finds."),
        },
    }
}
