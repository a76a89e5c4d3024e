//! A position together with the rules that it is played under.

use std::fmt;

use cozy_chess::Board;

use super::{BitBoard, Color, Move, Piece, Rank, Rules, Square, attacks};

/// A valid chess position and its rule set. Cheap to clone.
///
/// Castling is represented as the king moving onto its own rook; [`Position::uci`] gives the usual text.
#[derive(Clone, PartialEq, Eq)]
pub struct Position {
    pub(super) board: Board,
    pub(super) rules: Rules,
}

impl Position {
    /// The usual starting position.
    pub fn start(rules: Rules) -> Self {
        Self { board: Board::startpos(), rules }
    }

    /// The rules in force.
    #[inline]
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// The same position under other rules.
    #[must_use]
    pub fn with_rules(&self, rules: Rules) -> Self {
        Self { board: self.board.clone(), rules }
    }

    /// Whose turn it is.
    #[inline]
    pub fn side_to_move(&self) -> Color {
        self.board.side_to_move()
    }

    /// The kind of piece on a square.
    #[inline]
    pub fn piece_on(&self, square: Square) -> Option<Piece> {
        self.board.piece_on(square)
    }

    /// The owner of the piece on a square.
    #[inline]
    pub fn color_on(&self, square: Square) -> Option<Color> {
        self.board.color_on(square)
    }

    /// Both sides' pieces of one kind.
    #[inline]
    pub(crate) fn pieces(&self, piece: Piece) -> BitBoard {
        self.board.pieces(piece)
    }

    /// All of one side's pieces.
    #[inline]
    pub(crate) fn side(&self, color: Color) -> BitBoard {
        self.board.colors(color)
    }

    /// Every occupied square.
    #[inline]
    pub fn occupied(&self) -> BitBoard {
        self.board.occupied()
    }

    /// Where a side's king stands.
    #[inline]
    pub(crate) fn king(&self, color: Color) -> Square {
        self.board.king(color)
    }

    /// The pieces that give check.
    #[inline]
    pub(crate) fn checkers(&self) -> BitBoard {
        self.board.checkers()
    }

    /// Whether the side to move is in check.
    #[inline]
    pub fn is_check(&self) -> bool {
        !self.checkers().is_empty()
    }

    /// Whether the side to move is in check and has no legal move.
    #[inline]
    pub(crate) fn is_checkmate(&self) -> bool {
        self.is_check() && self.move_set().is_empty()
    }

    /// Plies since the last capture or pawn move. It stops at 100.
    #[inline]
    pub(crate) fn halfmove_clock(&self) -> u8 {
        self.board.halfmove_clock()
    }

    /// The move number as a score sheet shows it, from 1.
    #[inline]
    pub fn move_number(&self) -> u16 {
        self.board.fullmove_number()
    }

    /// The square that a pawn has just passed with a double step.
    #[inline]
    pub(crate) fn en_passant(&self) -> Option<Square> {
        let rank = Rank::Sixth.relative_to(self.side_to_move());
        self.board.en_passant().map(|file| Square::new(file, rank))
    }

    /// The Zobrist hash, which is equal for positions that count as the same in a repetition.
    ///
    /// It includes an en passant right only if the capture is allowed, and does not include the rule set.
    #[inline]
    pub(crate) fn key(&self) -> u64 {
        match self.en_passant() {
            Some(to) if self.may_take_en_passant(to) => self.board.hash(),
            Some(_) => self.board.hash_without_ep(),
            None => self.board.hash(),
        }
    }

    fn may_take_en_passant(&self, to: Square) -> bool {
        let us = self.side_to_move();
        let takers = attacks::pawn(to, !us) & self.board.colored_pieces(us, Piece::Pawn);
        takers.into_iter().any(|from| self.is_legal(Move { from, to, promotion: None }))
    }

    /// The pieces of both sides that attack `square`, with `occupied` as the squares that block sliders.
    #[inline]
    pub(crate) fn attackers(&self, square: Square, occupied: BitBoard) -> BitBoard {
        let pawns = (attacks::pawn(square, Color::White) & self.side(Color::Black))
            | (attacks::pawn(square, Color::Black) & self.side(Color::White));
        let queens = self.pieces(Piece::Queen);
        (pawns & self.pieces(Piece::Pawn))
            | (attacks::knight(square) & self.pieces(Piece::Knight))
            | (attacks::king(square) & self.pieces(Piece::King))
            | (attacks::bishop(square, occupied) & (self.pieces(Piece::Bishop) | queens))
            | (attacks::rook(square, occupied) & (self.pieces(Piece::Rook) | queens))
    }

    /// The squares of a side's king and rooks that still have castling rights.
    pub(crate) fn castling_pieces(&self, color: Color) -> BitBoard {
        let (rights, home) = (self.board.castle_rights(color), Rank::First.relative_to(color));
        let with_king = |file| Square::new(file, home).bitboard() | self.king(color).bitboard();
        [rights.short, rights.long]
            .into_iter()
            .flatten()
            .map(with_king)
            .fold(BitBoard::EMPTY, |all, pieces| all | pieces)
    }

    /// Whether either side may still castle.
    pub(crate) fn has_castling_rights(&self) -> bool {
        Color::ALL.into_iter().any(|color| !self.castling_pieces(color).is_empty())
    }

    /// Whether a move is castling.
    #[inline]
    pub(crate) fn is_castling(&self, mv: Move) -> bool {
        self.side(self.side_to_move()).has(mv.to)
    }

    /// Whether a move captures or promotes. Any other move is called quiet.
    #[inline]
    pub(crate) fn is_noisy(&self, mv: Move) -> bool {
        mv.promotion.is_some() || self.victim(mv).is_some()
    }

    /// The square of the piece that a move captures. For en passant that is not the landing square.
    #[inline]
    pub fn victim(&self, mv: Move) -> Option<Square> {
        if self.side(!self.side_to_move()).has(mv.to) {
            Some(mv.to)
        } else if Some(mv.to) == self.en_passant() && self.pieces(Piece::Pawn).has(mv.from) {
            Some(Square::new(mv.to.file(), mv.from.rank()))
        } else {
            None
        }
    }

    /// The position after a move, which the caller knows to be legal at least in ordinary chess.
    ///
    /// # Panics
    /// Any other move may panic, here or in a later call. Moves from [`Position::legal_moves`] and
    /// from the parsers are always safe, and [`Game::push`](super::Game::push) checks for itself.
    #[inline]
    #[must_use]
    pub fn after(&self, mv: Move) -> Self {
        let mut next = self.clone();
        next.board.play_unchecked(mv);
        next
    }

    /// The position after a null move. `None` if the side to move is in check.
    #[inline]
    pub(crate) fn after_pass(&self) -> Option<Self> {
        self.board.null_move().map(|board| Self { board, rules: self.rules })
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.fen(), self.rules)
    }
}
