//! Keeping a newcomer from breaking the rule, by saying so before they take a piece that only seems to hang.
//!
//! People's first forbidden capture is nearly always an inviting one, so a few warnings cover most of them.

use super::decision::{Decision, Line, Note, Topic};
use super::view::View;
use crate::bot::phrases;
use crate::rules::{BitBoard, Move, Piece, Position, Rules, Square};

/// The most warnings in a game for somebody who has not asked for them.
const MOST_WARNINGS: u32 = 4;

pub struct Coach {
    /// The opponent did not know the rule when the game began.
    newcomer: bool,
    /// The key of the position last looked at.
    looked_at: Option<u64>,
    /// Where the pieces stand that have been the subject of a warning.
    warned: BitBoard,
    /// What was said of that position, with the square of the piece if it was a warning.
    tips: Vec<(String, Option<Square>)>,
}

impl Coach {
    pub fn new(view: &View) -> Self {
        Self { newcomer: needs_teaching(view), looked_at: None, warned: BitBoard::EMPTY, tips: Vec::new() }
    }

    /// Looks once at each position in which the opponent is to move.
    pub fn look(&mut self, view: &View) -> Vec<Decision> {
        let (position, notes) = (view.board.position(), &view.record.notes);
        let is_new_position = self.looked_at != Some(position.key());
        let has_say = view.memory.coach.unwrap_or(self.newcomer);
        if !has_say || !is_new_position || view.our_turn() || view.is_rule_off() || notes.owes_greeting {
            return Vec::new();
        }
        self.looked_at = Some(position.key());
        self.tips.clear();
        // The ending explains a mate or a stalemate.
        if position.move_set().is_empty() {
            return Vec::new();
        }
        let mut decisions = if is_on(view) { self.warn(view) } else { Vec::new() };
        if !notes.shown_capture
            && let Some(line) = fair_game(position)
        {
            decisions.extend([Note::ShownCapture(true).into(), self.tell(line, None)]);
        }
        decisions
    }

    /// A tip that never went out does not count, and is given again if it holds in a later position.
    pub fn unsaid(&mut self, line: &Line) -> Option<Decision> {
        let (_, warned_of) = self.tips.extract_if(.., |(text, _)| *text == line.text).next()?;
        let Some(square) = warned_of else { return Some(Note::ShownCapture(false).into()) };
        self.warned &= !square.bitboard();
        Some(Note::Warned(false).into())
    }

    fn tell(&mut self, line: String, warned_of: Option<Square>) -> Decision {
        self.tips.push((line.clone(), warned_of));
        Topic::Position.tell(line)
    }

    fn warn(&mut self, view: &View) -> Vec<Decision> {
        let (position, mut given) = (view.board.position(), view.record.notes.warnings);
        let was_asked = view.memory.coach.is_some();
        self.warned &= position.side(!position.side_to_move());
        let mut captures = position.forbidden_captures();
        captures.retain(|(mv, capture)| is_inviting(position, *mv, capture.victim.piece));
        captures.sort_by_key(|(_, capture)| std::cmp::Reverse(worth(capture.victim.piece)));
        let mut decisions = Vec::new();
        for (_, capture) in captures {
            if self.warned.has(capture.victim.square) || !was_asked && given >= MOST_WARNINGS {
                continue;
            }
            let mut line = phrases::warning(&capture);
            if given == 0 && !was_asked && view.hears_opponent() {
                line = format!("{line} {}", phrases::STOP_TIPS);
            }
            decisions.extend([Note::Warned(true).into(), self.tell(line, Some(capture.victim.square))]);
            (self.warned, given) = (self.warned | capture.victim.square.bitboard(), given + 1);
        }
        decisions
    }
}

/// Whether the opponent is warned: as they have chosen, or else until they show that they know the rule.
pub fn is_on(view: &View) -> bool {
    view.memory.coach.unwrap_or_else(|| needs_teaching(view))
}

/// A server that keeps the rule explains a forbidden capture when it is tried, at no cost.
fn needs_teaching(view: &View) -> bool {
    !view.enforced && !view.record.opponent.is_bot() && !view.memory.knows_rule && !view.memory.refused
}

/// Points out the best piece that may really be taken.
fn fair_game(position: &Position) -> Option<String> {
    let moves = position.move_set();
    let victim = moves
        .iter()
        .filter_map(|mv| position.placed(position.victim(mv)?))
        .max_by_key(|victim| worth(victim.piece))?;
    Some(phrases::fair_game(victim, position.trapped().has(victim.square)))
}

/// Whether a chess player would want to make this capture: the victim is undefended, or worth the capturer.
fn is_inviting(position: &Position, mv: Move, victim: Piece) -> bool {
    let is_defended = || {
        let replies = position.with_rules(Rules::Orthodox).after(mv).move_set();
        replies.iter().any(|reply| reply.to == mv.to)
    };
    position.piece_on(mv.from).is_some_and(|capturer| worth(victim) >= worth(capturer)) || !is_defended()
}

fn worth(piece: Piece) -> u8 {
    match piece {
        Piece::Pawn => 1,
        Piece::Knight | Piece::Bishop => 3,
        Piece::Rook => 5,
        Piece::Queen => 9,
        Piece::King => u8::MAX,
    }
}

#[cfg(test)]
mod tests;
