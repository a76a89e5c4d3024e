//! Warns a newcomer before they capture a piece that seems to hang but is not trapped.
//!
//! People's first forbidden capture is nearly always a tempting one, so a few warnings cover most of them.

use super::decision::{ChatTopic, Decision, OutgoingLine, RecordChange};
use super::view::GameView;
use crate::analysis::piece_value;
use crate::rules::{BitBoard, Move, Piece, Position, Rules, Square};

/// The most warnings in a game for somebody who has not asked for them.
const MOST_WARNINGS: u32 = 4;

/// Gives newcomers tips about which captures are forbidden and which are allowed.
pub struct Coach {
    /// The opponent did not know the rule when the game began.
    newcomer: bool,
    /// The hash of the position last examined.
    looked_at: Option<u64>,
    /// The squares of the pieces that the opponent has already been warned about.
    warned: BitBoard,
    /// The tips given in the position last examined. A warning comes with the square of its piece.
    tips: Vec<(String, Option<Square>)>,
}

impl Coach {
    pub fn new(view: &GameView) -> Self {
        Self { newcomer: needs_teaching(view), looked_at: None, warned: BitBoard::EMPTY, tips: Vec::new() }
    }

    /// Gives any tips for the current position, once, if the opponent is to move.
    pub fn examine(&mut self, view: &GameView) -> Vec<Decision> {
        let (position, notes) = (view.board.position(), &view.record.notes);
        let is_new_position = self.looked_at != Some(position.key());
        let gives_tips = view.profile.coach.unwrap_or(self.newcomer);
        if !gives_tips || !is_new_position || view.our_turn() || view.is_rule_off() || notes.owes_greeting {
            return Vec::new();
        }
        self.looked_at = Some(position.key());
        self.tips.clear();
        // `GameEnding` explains a mate or a stalemate.
        if position.move_set().is_empty() {
            return Vec::new();
        }
        let mut decisions = if is_on(view) { self.warn(view) } else { Vec::new() };
        if !notes.shown_capture
            && let Some(line) = fair_game(view)
        {
            decisions.extend([RecordChange::ShownCapture(true).into(), self.tell(line, None)]);
        }
        decisions
    }

    /// Forgets a tip that was never sent, so that it is given again if it applies in a later position.
    pub fn unsent(&mut self, line: &OutgoingLine) -> Option<Decision> {
        let (_, warned_of) = self.tips.extract_if(.., |(text, _)| *text == line.text).next()?;
        let Some(square) = warned_of else { return Some(RecordChange::ShownCapture(false).into()) };
        self.warned &= !square.bitboard();
        Some(RecordChange::Warned(false).into())
    }

    fn tell(&mut self, line: String, warned_of: Option<Square>) -> Decision {
        self.tips.push((line.clone(), warned_of));
        ChatTopic::Position.tell(line)
    }

    fn warn(&mut self, view: &GameView) -> Vec<Decision> {
        let (position, mut given) = (view.board.position(), view.record.notes.warnings);
        let was_asked = view.profile.coach.is_some();
        self.warned &= position.side(!position.side_to_move());
        let mut captures = position.forbidden_captures();
        captures.retain(|(mv, capture)| is_tempting(position, *mv, capture.victim.piece));
        captures.sort_by_key(|(_, capture)| std::cmp::Reverse(piece_value(capture.victim.piece)));
        let mut decisions = Vec::new();
        for (_, capture) in captures {
            if self.warned.has(capture.victim.square) || !was_asked && given >= MOST_WARNINGS {
                continue;
            }
            let offers_stop = given == 0 && !was_asked && view.hears_opponent();
            let line = view.phrases().message("warning").capture(&capture).flag("first", offers_stop).text();
            decisions
                .extend([RecordChange::Warned(true).into(), self.tell(line, Some(capture.victim.square))]);
            (self.warned, given) = (self.warned | capture.victim.square.bitboard(), given + 1);
        }
        decisions
    }
}

/// Whether warnings are on: as the opponent chose with `!coach`, or else until they show that they know the
/// rule.
pub fn is_on(view: &GameView) -> bool {
    view.profile.coach.unwrap_or_else(|| needs_teaching(view))
}

/// Whether the opponent needs tips. They do not on a server that enforces the rule, which explains a forbidden
/// capture when it is tried.
fn needs_teaching(view: &GameView) -> bool {
    !view.enforced && !view.record.opponent.is_bot() && !view.profile.knows_rule && !view.profile.refused
}

/// A tip that points out the most valuable piece that may be captured.
fn fair_game(view: &GameView) -> Option<String> {
    let position = view.board.position();
    let moves = position.move_set();
    let victim = moves
        .iter()
        .filter_map(|mv| position.placed(position.victim(mv)?))
        .max_by_key(|victim| piece_value(victim.piece))?;
    Some(view.phrases().may_take(victim, position.trapped().has(victim.square)))
}

/// Whether a chess player would be tempted by this capture: the victim is undefended, or worth at least as much
/// as the capturing piece.
fn is_tempting(position: &Position, mv: Move, victim: Piece) -> bool {
    let is_defended = || {
        let replies = position.with_rules(Rules::Orthodox).after(mv).move_set();
        replies.iter().any(|reply| reply.to == mv.to)
    };
    position.piece_on(mv.from).is_some_and(|capturer| piece_value(victim) >= piece_value(capturer))
        || !is_defended()
}

#[cfg(test)]
mod tests;
