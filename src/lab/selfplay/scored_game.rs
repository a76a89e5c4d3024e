//! A self-play game with its scores, and its binary encoding.
//!
//! The bytes are the rules, the result, the length of the starting FEN (0 for the usual start) and that FEN.
//! Then come the move and the score of each ply, as little-endian 16-bit numbers.

use super::sample::TrainingSample;
use crate::engine::eval::Bitboards;
use crate::rules::{Color, Game, Move, Piece, Ply, Position, Rules, Square};

/// Stored for a ply that has no score.
const UNSCORED: i16 = i16::MIN;

/// A self-play game with the search's score for each move.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ScoredGame {
    pub game: Game,
    /// For each ply, the score of the position before it in centipawns, for the side to move. `None` for a
    /// random opening move.
    pub scores: Vec<Option<i16>>,
    pub winner: Option<Color>,
}

impl ScoredGame {
    /// The moves that the engine chose, each with its ply index and score.
    pub fn chosen(&self) -> impl Iterator<Item = (usize, Ply<'_>, i16)> {
        let plies = self.game.plies().zip(&self.scores).enumerate();
        plies.filter_map(|(index, (ply, score))| Some((index, ply, (*score)?)))
    }

    /// The game's training samples: only quiet positions, since the search evaluates no others.
    pub fn samples(&self, number: u32) -> impl Iterator<Item = TrainingSample> {
        let is_calm = |Ply { before, mv }: Ply<'_>| !before.is_check() && !before.is_noisy(mv);
        self.chosen().filter(move |&(_, ply, _)| is_calm(ply)).map(move |(_, ply, score)| TrainingSample {
            bitboards: Bitboards::of(ply.before),
            score,
            result: self.winner.map_or(1, |winner| 2 * u8::from(winner == ply.before.side_to_move())),
            game: number,
        })
    }

    pub fn encode(&self) -> Vec<u8> {
        let start = self.game.start();
        let fen = if start.is_start() { String::new() } else { start.fen() };
        let result = self.winner.map_or(2, |winner| winner as u8);
        let mut bytes = [&[start.rules() as u8, result, fen.len() as u8], fen.as_bytes()].concat();
        for (mv, score) in self.game.moves().iter().zip(&self.scores) {
            let promotion = mv.promotion.map_or(0, |piece| piece as u16);
            bytes.extend((mv.from as u16 | (mv.to as u16) << 6 | promotion << 12).to_le_bytes());
            bytes.extend(score.unwrap_or(UNSCORED).to_le_bytes());
        }
        bytes
    }

    /// `None` unless the bytes are a legal game.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let (&[rules, result @ ..=2, fen_length], rest) = bytes.split_first_chunk()? else { return None };
        let rules = *Rules::ALL.get(usize::from(rules))?;
        let (fen, plies) = rest.split_at_checked(fen_length.into())?;
        let mut game = Game::new(match fen {
            [] => Position::start(rules),
            _ => Position::from_fen(str::from_utf8(fen).ok()?, rules).ok()?,
        });
        let (plies, []) = plies.as_chunks() else { return None };
        let mut scores = Vec::with_capacity(plies.len());
        for &[low, high, score @ ..] in plies as &[[u8; 4]] {
            let bits = usize::from(u16::from_le_bytes([low, high]));
            let promotion = Piece::try_index(bits >> 12).filter(|&piece| piece != Piece::Pawn);
            game.push(Move { from: Square::index(bits & 63), to: Square::index(bits >> 6 & 63), promotion })
                .ok()?;
            scores.push(Some(i16::from_le_bytes(score)).filter(|&score| score != UNSCORED));
        }
        let winner = Color::try_index(result.into());
        (game.position().rules() == rules).then_some(Self { game, scores, winner })
    }
}
