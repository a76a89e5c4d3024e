//! How a game ends on the board.

use std::fmt;

use super::{BitBoard, Color, Piece, Position, color_name};

/// A game result that follows from the moves alone, unlike a resignation or a loss on time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// The side to move is in check and has no allowed move.
    Checkmate {
        /// The side that gave mate.
        winner: Color,
    },
    /// The side to move is not in check and has no allowed move.
    Stalemate,
    /// The same position stands for the third time.
    Repetition,
    /// Fifty moves by each side have passed without a capture or a pawn move.
    FiftyMoves,
    /// Neither side has the material to mate.
    DeadMaterial,
}

impl Outcome {
    /// Who won; `None` for a draw.
    pub const fn winner(self) -> Option<Color> {
        match self {
            Self::Checkmate { winner } => Some(winner),
            _ => None,
        }
    }

    /// `1-0`, `0-1` or `1/2-1/2`.
    pub const fn result(self) -> &'static str {
        match self.winner() {
            Some(Color::White) => "1-0",
            Some(Color::Black) => "0-1",
            None => "1/2-1/2",
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Checkmate { winner } => write!(f, "{} wins by checkmate", color_name(*winner)),
            Self::Stalemate => f.write_str("draw by stalemate"),
            Self::Repetition => f.write_str("draw by threefold repetition"),
            Self::FiftyMoves => f.write_str("draw by the fifty-move rule"),
            Self::DeadMaterial => f.write_str("draw by insufficient material"),
        }
    }
}

impl Position {
    /// How the game has ended, if it has. Only [`Game::outcome`](super::Game::outcome) sees repetitions.
    pub fn outcome(&self) -> Option<Outcome> {
        if self.move_set().is_empty() {
            let winner = !self.side_to_move();
            Some(if self.is_check() { Outcome::Checkmate { winner } } else { Outcome::Stalemate })
        } else if self.is_dead() {
            Some(Outcome::DeadMaterial)
        } else {
            (self.halfmove_clock() >= 100).then_some(Outcome::FiftyMoves)
        }
    }

    /// Whether the kings are alone, or with one knight, or with bishops all on one colour.
    #[inline]
    pub(crate) fn is_dead(&self) -> bool {
        let others = self.occupied() & !self.pieces(Piece::King);
        let bishops = self.pieces(Piece::Bishop);
        if others == bishops {
            bishops.is_disjoint(BitBoard::DARK_SQUARES) || bishops.is_disjoint(BitBoard::LIGHT_SQUARES)
        } else {
            others == self.pieces(Piece::Knight) && others.len() == 1
        }
    }

    /// Whether `color` wins, rather than draws, when the other side runs out of time.
    ///
    /// Any piece besides the king is enough, since in Trap Chess a lone knight can mate king and queen.
    pub fn wins_on_time(&self, color: Color) -> bool {
        self.side(color).len() > 1 && !self.is_dead()
    }
}
