//! The tablebase result for a position, as text and as JSON.

use std::fmt;

use serde_json::{Value, json};

use crate::cli::global::GlobalArgs;
use crate::engine::Control;
use crate::engine::tablebase::{self, Ending, PieceList, ProbeResult, Prober};
use crate::rules::{Game, Move, Position, color_name};

/// The tablebase result for an unfinished game with at most four pieces.
pub struct TablebaseResult<'a> {
    position: &'a Position,
    ending: Ending,
    /// The result and the best moves. `None` if a table is missing or castling is still allowed.
    solution: Option<(ProbeResult, Vec<Move>)>,
}

impl<'a> TablebaseResult<'a> {
    pub fn of(game: &'a Game, global: &GlobalArgs) -> Option<Self> {
        let position = game.position();
        let (ending, _) = PieceList::of(position).filter(|_| game.outcome().is_none())?.locate()?;
        let solution = tablebase::solution(&mut Prober::new(&global.endings(), &Control::new()), game);
        Some(Self { position, ending, solution })
    }

    /// The best moves, formatted by `notation` and sorted alphabetically.
    pub fn best(&self, notation: fn(&Position, Move) -> String) -> Vec<String> {
        let moves = self.solution.iter().flat_map(|(_, moves)| moves);
        let mut moves: Vec<String> = moves.map(|&mv| notation(self.position, mv)).collect();
        moves.sort();
        moves
    }

    pub fn as_json(&self) -> Value {
        let known = self.solution.as_ref().map(|&(known, _)| known);
        let mate = match known {
            Some(known @ ProbeResult::Mate(plies)) => Some(known.sign() * i32::from(plies.div_ceil(2))),
            _ => None,
        };
        json!({
            "name": self.ending.to_string(),
            "result": known.map(|known| ["loss", "draw", "win"][(known.sign() + 1) as usize]),
            "mate": mate,
            "best": self.best(Position::uci),
            "text": self.to_string(),
        })
    }
}

impl fmt::Display for TablebaseResult<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mover = self.position.side_to_move();
        let rules = self.position.rules();
        let winner = |plies: u8| color_name(if plies % 2 == 1 { mover } else { !mover });
        let moves = |plies: u8| format!("{} move{}", plies.div_ceil(2), if plies > 2 { "s" } else { "" });
        match self.solution.as_ref().map(|&(known, _)| known) {
            Some(ProbeResult::Draw) => write!(f, "With best play it is a draw."),
            Some(ProbeResult::Mate(plies)) => {
                write!(f, "With best play {} mates in {}.", winner(plies), moves(plies))
            }
            Some(ProbeResult::Slow { mate, .. }) => write!(
                f,
                "With best play {} wins, by a capture or pawn move in time for the fifty-move rule. Mate takes \
                 at least {}.",
                winner(mate),
                moves(mate)
            ),
            Some(ProbeResult::Spoiled(plies)) => write!(
                f,
                "With best play it is a draw by the fifty-move rule, without which {} would mate in {}.",
                winner(plies),
                moves(plies)
            ),
            None if self.position.has_castling_rights() => {
                write!(f, "The endgame tables do not cover a position in which castling is still allowed.")
            }
            None => write!(
                f,
                "The exact result needs a table, which `trapchess lab tables --rules {rules} {}` makes.",
                self.ending
            ),
        }
    }
}
