//! An opponent who acts at random.

use fastrand::Rng;

use crate::bot::tests::model::Table;
use crate::bot::tests::prelude::*;

/// Opponents resign after this many plies, since the simulation tests faults and not endgames.
const LONGEST_GAME: usize = 36;

/// The opponent does one thing, or nothing.
pub fn act_for_opponent(table: &mut Table, now: Time, random: &mut Rng) {
    let side = !table.bot;
    let command = match random.u8(..100) {
        _ if table.board.len() >= LONGEST_GAME => GameCommand::Resign,
        0..25 if table.state.offers_takeback(table.bot) => GameCommand::Takeback(random.u8(..8) != 0),
        25..28 => GameCommand::Takeback(random.u8(..3) != 0),
        28 => GameCommand::Draw(random.bool()),
        29..32 => {
            let text =
                random.choice(["!hint", "!why", "!why e4", "!trapped", "!eval", "!level 9", "!trap", "hi"]);
            return table.chat(
                "Alice",
                Room::Player,
                if random.u8(..20) == 0 { "!chess" } else { text.unwrap() },
            );
        }
        32 if random.u8(..4) == 0 => return table.set_gone(!table.opponent_gone, Some(5)),
        33.. if table.to_move() == side => {
            let position = table.board.position();
            let moves = position.legal_moves();
            let capture =
                moves.iter().copied().find(|&mv| position.victim(mv).is_some()).filter(|_| random.bool());
            GameCommand::Move {
                uci: position.uci(capture.or_else(|| random.choice(moves)).unwrap()),
                offering_draw: false,
            }
        }
        _ => return,
    };
    // A flag may have fallen meanwhile.
    drop(table.command(side, &command, now));
}
