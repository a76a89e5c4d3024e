//! Games at material odds, for estimating piece values. Pieces are removed at random, so the result measures
//! their effect. In positions from real play, extra material would also reflect who was already winning.

use fastrand::Rng;

use super::regression::RegressionSample;
use crate::lab::matches::GameRecord;
use crate::rules::{Color, Piece, Position, Rules};

pub const PIECES: [Piece; 5] = [Piece::Pawn, Piece::Knight, Piece::Bishop, Piece::Rook, Piece::Queen];
/// The piece values of ordinary chess, used only to reject odds so large that the game would tell us nothing.
const CHESS_VALUES: [f64; 5] = [1.0, 3.0, 3.0, 5.0, 9.0];
const LARGEST_ODDS: f64 = 4.0;
/// Each piece except the king is removed with a probability of one in this many.
const REMOVE_ONE_IN: u8 = 5;

/// The usual starting position with random pieces removed from each side.
pub fn start_at_odds(rules: Rules, rng: &mut Rng) -> Position {
    loop {
        let [black, black_pawns, white_pawns, white] =
            ["rnbqkbnr", "pppppppp", "PPPPPPPP", "RNBQKBNR"].map(|rank| {
                let thin = |letter: char| {
                    if letter.eq_ignore_ascii_case(&'k') || rng.u8(..REMOVE_ONE_IN) > 0 {
                        letter
                    } else {
                        '1'
                    }
                };
                rank.chars().map(thin).collect::<String>()
            });
        let rights = [(white.ends_with('R'), 'K'), (white.starts_with('R'), 'Q')]
            .into_iter()
            .chain([(black.ends_with('r'), 'k'), (black.starts_with('r'), 'q')]);
        let castling: String = rights.filter_map(|(has_rook, right)| has_rook.then_some(right)).collect();
        let fen = format!("{black}/{black_pawns}/8/8/8/8/{white_pawns}/{white} w {castling}");
        let is_close = |position: &Position| {
            surplus(position).iter().zip(CHESS_VALUES).map(|(count, worth)| count * worth).sum::<f64>().abs()
                <= LARGEST_ODDS
        };
        if let Some(position) = Position::from_fen(&fen, rules).ok().filter(is_close) {
            return position;
        }
    }
}

/// A game's regression sample. The inputs are White's surplus of each piece type, and a constant 1 for having
/// White.
pub fn sample(record: &GameRecord) -> RegressionSample<6> {
    let [pawns, knights, bishops, rooks, queens] = surplus(record.game.start());
    ([pawns, knights, bishops, rooks, queens, 1.0], record.points(Color::White).share())
}

fn surplus(position: &Position) -> [f64; 5] {
    PIECES.map(|piece| {
        let [white, black] =
            Color::ALL.map(|color| f64::from((position.pieces(piece) & position.side(color)).len()));
        white - black
    })
}
