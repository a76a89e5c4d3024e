//! One labelled training position in 32 bytes. The trainer holds these in memory, and `TRAPDAT1` files consist
//! of them.
//!
//! A sample stores the position rather than network inputs, so that the data stays valid when the inputs
//! change.

use crate::engine::eval::Bitboards;
use crate::rules::{BitBoard, Color, Piece};

pub const SAMPLE_BYTES: usize = 32;

/// One position with its labels, both for the side to move.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TrainingSample {
    pub bitboards: Bitboards,
    /// The search's score in centipawns.
    pub score: i16,
    /// The game's result in half points: 0, 1 or 2.
    pub result: u8,
    /// The game's number within its file.
    pub game: u32,
}

impl TrainingSample {
    /// Encodes the sample as: the occupancy bitboard, four bits for each piece, the score, the result, the side
    /// to move, and the game number.
    pub fn encode(&self) -> [u8; SAMPLE_BYTES] {
        let occupied = self.bitboards.occupied();
        let mut nibbles = 0u128;
        for (index, square) in occupied.into_iter().enumerate() {
            let kind = self.bitboards.pieces.iter().position(|squares| squares.has(square)).unwrap_or(0);
            nibbles |= (kind as u128 | u128::from(self.bitboards.sides[1].has(square)) << 3) << (4 * index);
        }
        let mut bytes = [0; SAMPLE_BYTES];
        bytes[..8].copy_from_slice(&occupied.0.to_le_bytes());
        bytes[8..24].copy_from_slice(&nibbles.to_le_bytes());
        bytes[24..26].copy_from_slice(&self.score.to_le_bytes());
        bytes[26..28].copy_from_slice(&[self.result, self.bitboards.side_to_move as u8]);
        bytes[28..].copy_from_slice(&self.game.to_le_bytes());
        bytes
    }

    /// `None` if the bytes are not a valid position.
    #[inline]
    pub fn decode(bytes: &[u8; SAMPLE_BYTES]) -> Option<Self> {
        let occupied = BitBoard(u64::from_le_bytes(field(bytes, 0)));
        let mut nibbles = u128::from_le_bytes(field(bytes, 8));
        let side_to_move = Color::try_index(bytes[27].into())?;
        let mut bitboards =
            Bitboards { pieces: [BitBoard::EMPTY; 6], sides: [BitBoard::EMPTY; 2], side_to_move };
        for square in occupied {
            *bitboards.pieces.get_mut(nibbles as usize & 7)? |= square.bitboard();
            bitboards.sides[nibbles as usize >> 3 & 1] |= square.bitboard();
            nibbles >>= 4;
        }
        let is_army = |color: Color| {
            bitboards.colored_pieces(color, Piece::King).0.is_power_of_two()
                && bitboards.sides[color as usize].len() <= 16
        };
        let (score, game) = (i16::from_le_bytes(field(bytes, 24)), u32::from_le_bytes(field(bytes, 28)));
        (bytes[26] <= 2 && Color::ALL.into_iter().all(is_army)).then_some(Self {
            bitboards,
            score,
            result: bytes[26],
            game,
        })
    }
}

#[inline]
fn field<const N: usize>(bytes: &[u8; SAMPLE_BYTES], at: usize) -> [u8; N] {
    std::array::from_fn(|index| bytes[at + index])
}
