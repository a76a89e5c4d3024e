//! Forsyth-Edwards Notation, with errors that name the fault.

use cozy_chess::{Board, BoardBuilder, BoardBuilderError};

use super::text::excerpt;
use super::{Color, File, Piece, PlacedPiece, Position, Rank, Rules, Square, attacks, color_name};

/// The maximum length of a FEN in bytes. No real FEN is half as long.
const MAX_LENGTH: usize = 256;

/// Why a text is not a valid FEN.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FenError {
    /// The text is far too long.
    #[error("the text is far too long for a FEN: give one position only")]
    TooLong,
    /// There are too few or too many fields.
    #[error(
        "a FEN has 2 to 6 fields (board, side to move, castling, en passant, two counters) and this has \
         {0}: write it like \"4k3/8/8/8/8/8/8/R3K3 w Q - 0 1\""
    )]
    Fields(usize),
    /// The board does not have eight ranks.
    #[error("the FEN's board has {0} ranks: give 8, separated by /")]
    Ranks(usize),
    /// A rank does not have eight squares.
    #[error("rank {rank} of the FEN covers {squares} squares: make its pieces and digits add up to 8")]
    RankLength {
        /// The rank, from 1 to 8.
        rank: usize,
        /// How many squares it describes.
        squares: usize,
    },
    /// The board has a character that is neither a piece nor a digit.
    #[error("{0:?} in the FEN is no piece: use KQRBNP for White, kqrbnp for Black and 1-8 for gaps")]
    Piece(char),
    /// The side to move is neither `w` nor `b`.
    #[error("the FEN's side to move is {0:?}: use w or b")]
    SideToMove(String),
    /// A castling right is unknown or does not fit the board.
    #[error(
        "castling right {0:?} needs a king and rook on their home rank: use fitting letters of KQkq, or -"
    )]
    Castling(char),
    /// No pawn can just have passed the en passant square.
    #[error("no pawn can just have passed the FEN's en passant square {0:?}: correct it or use -")]
    EnPassant(String),
    /// A counter is not a number.
    #[error("the FEN's counter {0:?} is not a whole number: correct it or leave both counters out")]
    Counter(String),
    /// A side does not have exactly one king.
    #[error("{} has {count} kings in the FEN: give each side exactly one", color_name(*.color))]
    Kings {
        /// The side with the wrong number of kings.
        color: Color,
        /// How many kings the side has.
        count: usize,
    },
    /// A side has more than 16 pieces, or more than 8 pawns.
    #[error(
        "{} has too many pieces in the FEN: give a side at most 16, including at most 8 pawns",
        color_name(*.0)
    )]
    TooManyMen(Color),
    /// A pawn stands on the first or last rank.
    #[error("the FEN has a pawn on {0}: pawns stand on ranks 2 to 7 only")]
    PawnOnEdge(Square),
    /// The checks on the board cannot have arisen.
    #[error(
        "the FEN shows an impossible check (on the side that has just moved, or by three pieces): \
         change the side to move or move a piece"
    )]
    ImpossibleCheck,
    /// Nothing in the text resembles a board.
    #[error("{0:?} is not a FEN: write one like \"4k3/8/8/8/8/8/8/R3K3 w Q - 0 1\"")]
    NoBoard(String),
    /// A field after the side to move is not a castling right, en passant square or counter.
    #[error("{0:?} in the FEN is no castling right, en passant square or counter: correct it or use -")]
    Field(String),
}

impl Position {
    /// Reads a FEN, or the word `startpos`. Everything after the side to move may be left out.
    /// Castling rights may be `KQkq` or rook files, as in Chess960. For text that a person gave,
    /// [`Position::read_fen`] is more forgiving.
    ///
    /// # Errors
    /// If the text is no FEN, or shows a position that cannot be played.
    pub fn from_fen(text: &str, rules: Rules) -> Result<Self, FenError> {
        if text.len() > MAX_LENGTH {
            return Err(FenError::TooLong);
        }
        let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '"' | '\''));
        if text.eq_ignore_ascii_case("startpos") {
            return Ok(Self::start(rules));
        }
        let fields: Vec<&str> =
            text.split(|c: char| c.is_whitespace() || c == '_').filter(|f| !f.is_empty()).collect();
        if !(2..=6).contains(&fields.len()) {
            return Err(FenError::Fields(fields.len()));
        }
        let optional = |index: usize| fields.get(index).copied().filter(|&field| !matches!(field, "-" | "–"));

        let mut builder = BoardBuilder::empty();
        read_board(&mut builder, fields[0])?;
        check_piece_counts(&builder)?;
        builder.side_to_move =
            fields[1].to_ascii_lowercase().parse().map_err(|_| FenError::SideToMove(excerpt(fields[1])))?;
        for right in optional(2).unwrap_or_default().chars() {
            add_castling_right(&mut builder, right).ok_or(FenError::Castling(right))?;
        }
        let bad_en_passant = || FenError::EnPassant(excerpt(optional(3).unwrap_or_default()));
        builder.en_passant = optional(3)
            .map(|square| square.to_ascii_lowercase().parse().map_err(|_| bad_en_passant()))
            .transpose()?;
        // A halfmove clock above 100 means the same as 100, and some programs number moves from 0.
        builder.halfmove_clock = counter(optional(4))?.min(100) as u8;
        builder.fullmove_number = counter(optional(5))?.clamp(1, u16::MAX.into()) as u16;

        let board = builder.build().map_err(|error| match error {
            BoardBuilderError::InvalidEnPassant => bad_en_passant(),
            _ => FenError::ImpossibleCheck,
        })?;
        if !has_possible_checks(&board) {
            return Err(FenError::ImpossibleCheck);
        }
        Ok(Self { board, rules })
    }

    /// The position with these pieces and no castling or en passant rights. `None` if it is not legal.
    pub(crate) fn from_pieces(pieces: &[PlacedPiece], mover: Color, rules: Rules) -> Option<Self> {
        let mut builder = BoardBuilder::empty();
        builder.side_to_move = mover;
        for placed in pieces {
            if builder.square_mut(placed.square).replace((placed.piece, placed.color)).is_some() {
                return None;
            }
        }
        builder.build().ok().filter(has_possible_checks).map(|board| Self { board, rules })
    }

    /// The position as a FEN. Castling rights are rook files if `KQkq` would not describe them.
    pub fn fen(&self) -> String {
        let usual = Color::ALL.into_iter().all(|color| {
            let rights = self.board.castle_rights(color);
            let is_placed = self.king(color).file() == File::E || self.has_mirrored_castling();
            rights.short.is_none_or(|file| file == File::H && is_placed)
                && rights.long.is_none_or(|file| file == File::A && is_placed)
        });
        if usual { format!("{}", self.board) } else { format!("{:#}", self.board) }
    }

    /// Whether both sides may castle both ways from the same files, as at the start of Chess960.
    pub(super) fn has_mirrored_castling(&self) -> bool {
        let [white, black] =
            Color::ALL.map(|color| (self.king(color).file(), *self.board.castle_rights(color)));
        white == black && white.1.short.is_some() && white.1.long.is_some()
    }

    /// Whether this is the usual starting position.
    pub(crate) fn is_start(&self) -> bool {
        *self == Self::start(self.rules)
    }
}

/// Rejects two illegal cases that `cozy_chess` accepts: adjacent kings, and a triple check.
fn has_possible_checks(board: &Board) -> bool {
    !attacks::king(board.king(Color::White)).has(board.king(Color::Black)) && board.checkers().len() <= 2
}

fn color_of(letter: char) -> Color {
    if letter.is_ascii_uppercase() { Color::White } else { Color::Black }
}

fn read_board(builder: &mut BoardBuilder, text: &str) -> Result<(), FenError> {
    let rows: Vec<&str> = text.trim_end_matches('/').split('/').collect();
    if rows.len() != Rank::NUM {
        return Err(FenError::Ranks(rows.len()));
    }
    for (row, rank) in rows.into_iter().zip(Rank::ALL.into_iter().rev()) {
        let mut squares = 0;
        for letter in row.chars() {
            if let Some(gap) = letter.to_digit(10) {
                squares += gap as usize;
                continue;
            }
            let piece = Piece::try_from(letter.to_ascii_lowercase()).map_err(|_| FenError::Piece(letter))?;
            if let Some(file) = File::try_index(squares) {
                *builder.square_mut(Square::new(file, rank)) = Some((piece, color_of(letter)));
            }
            squares += 1;
        }
        if squares != File::NUM {
            return Err(FenError::RankLength { rank: rank as usize + 1, squares });
        }
    }
    Ok(())
}

fn check_piece_counts(builder: &BoardBuilder) -> Result<(), FenError> {
    for color in Color::ALL {
        let pieces = || builder.board.iter().flatten().filter(|placed| placed.1 == color);
        let count = |piece: Piece| pieces().filter(|placed| placed.0 == piece).count();
        if count(Piece::King) != 1 {
            return Err(FenError::Kings { color, count: count(Piece::King) });
        }
        if pieces().count() > 16 || count(Piece::Pawn) > 8 {
            return Err(FenError::TooManyMen(color));
        }
    }
    let edges = Rank::First.bitboard() | Rank::Eighth.bitboard();
    let stray = edges.into_iter().find(|&square| matches!(builder.square(square), Some((Piece::Pawn, _))));
    stray.map_or(Ok(()), |square| Err(FenError::PawnOnEdge(square)))
}

fn add_castling_right(builder: &mut BoardBuilder, letter: char) -> Option<()> {
    let color = color_of(letter);
    let home = Rank::First.relative_to(color);
    let files_with = |piece: Piece| -> Vec<File> {
        let holds = |&file: &File| builder.square(Square::new(file, home)) == Some((piece, color));
        File::ALL.into_iter().filter(holds).collect()
    };
    let king = *files_with(Piece::King).first()?;
    let rooks = files_with(Piece::Rook);
    let rook = match letter.to_ascii_lowercase() {
        'k' => rooks.last().copied().filter(|&rook| rook > king)?,
        'q' => rooks.first().copied().filter(|&rook| rook < king)?,
        file => File::try_from(file).ok().filter(|file| rooks.contains(file))?,
    };
    let rights = builder.castle_rights_mut(color);
    *(if rook > king { &mut rights.short } else { &mut rights.long }) = Some(rook);
    Some(())
}

fn counter(field: Option<&str>) -> Result<u32, FenError> {
    field.map_or(Ok(0), |text| text.parse().map_err(|_| FenError::Counter(excerpt(text))))
}
