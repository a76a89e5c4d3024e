//! Steers the game to a forbidden capture as soon as possible, with the bot's moves and hints for the operator.

use crate::rules::{Color, Move, Position, Square};

/// The bot's move. If possible it offers a piece that may not be captured, and otherwise advances one.
pub fn bait(position: &Position) -> Option<Move> {
    let side = position.side_to_move();
    position.legal_moves().into_iter().max_by_key(|&mv| {
        let next = position.after(mv);
        let is_quiet = next.outcome().is_none() && !next.is_check() && position.victim(mv).is_none();
        let reach = mv.to.rank().relative_to(side) as i32;
        let is_developed = mv.from.rank().relative_to(side) as i32 > 1;
        let off_centre = (2 * mv.to.file() as i32 - 7).abs();
        (is_quiet, !next.forbidden_captures().is_empty(), is_developed, reach, -off_centre)
    })
}

/// Tells the operator what to play. It never suggests the capture `just_undone`, since repeating that drops the
/// rule.
pub fn hint(position: &Position, just_undone: Option<&str>) -> String {
    let mut captures = position.forbidden_captures().into_iter();
    let is_first = position.move_number() == 1 && position.side_to_move() == Color::White;
    match captures.find(|&(mv, _)| just_undone != Some(&position.uci(mv))) {
        Some((Move { from, to, .. }, _)) => format!(
            "Now break the rule, whatever the chat says: capture from {from} to {to}. Leave it to the bot to \
             ask for the takeback."
        ),
        None if is_first => format!("Your move: play the pawn from {} to {}.", Square::E2, Square::E4),
        None => {
            "Your move: play any piece towards the centre, and the bot will offer you a capture.".to_owned()
        }
    }
}
