//! Moves as text: UCI and SAN. The parsers accept every move of ordinary chess, forbidden or not.

use super::text::{excerpt, is_null_move};
use super::{File, Move, Outcome, Piece, Position, Rank, Rules, Square, color_name};

/// The maximum length of a written move in bytes. No notation comes near it.
const MAX_LENGTH: usize = 24;

/// Why a text is not a move in a position.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MoveError {
    /// The text is no move in any position.
    #[error("{0:?} is not a move: write it like e2e4, Nf3, O-O or e8=Q")]
    Syntax(String),
    /// No piece can make the move, even in ordinary chess.
    #[error("{text:?} is not possible here: {reason}")]
    Impossible {
        /// The move as written.
        text: String,
        /// Why the move cannot be played.
        reason: String,
    },
    /// More than one move fits.
    #[error("{text:?} is ambiguous: write {}", .choices.join(" or "))]
    Ambiguous {
        /// The move as written.
        text: String,
        /// The moves that fit, in SAN.
        choices: Vec<String>,
    },
}

impl MoveError {
    /// This error with its quoted move replaced by `written`, the text before translation.
    pub(super) fn about(self, written: &str) -> Self {
        let text = excerpt(written);
        match self {
            Self::Syntax(_) => Self::Syntax(text),
            Self::Impossible { reason, .. } => Self::Impossible { text, reason },
            Self::Ambiguous { choices, .. } => Self::Ambiguous { text, choices },
        }
    }
}

/// Converts a figurine such as ♘ to its piece letter. Colour is ignored, since books print the same figurines
/// for both sides.
fn as_letter(symbol: char) -> char {
    let figurine = "♔♕♖♗♘♙♚♛♜♝♞♟".chars().zip("KQRBNP".chars().cycle()).find(|pair| pair.0 == symbol);
    figurine.map_or(symbol, |(_, letter)| letter)
}

/// A parsed move, before it is matched against the legal moves of a position.
#[derive(Clone, Copy)]
enum MovePattern {
    Castle {
        short: bool,
    },
    /// A pawn capture written with only its two files, such as `ed`.
    Files {
        from: File,
        to: File,
        promotion: Option<Piece>,
    },
    Step {
        /// Whether the move is written as a capture. This is enforced only for pawn moves.
        takes: bool,
        piece: Option<Piece>,
        file: Option<File>,
        rank: Option<Rank>,
        to: Square,
        promotion: Option<Piece>,
    },
}

impl MovePattern {
    /// Parses a move from lower-case text with no punctuation. `piece` is the piece that its leading letter
    /// named, if any.
    fn step(piece: Option<Piece>, text: &str, takes: bool) -> Option<Self> {
        let mut rest: Vec<char> = text.chars().collect();
        let promotion = match rest.last()? {
            'q' | 'r' | 'b' | 'n' => Piece::try_from(rest.pop()?).ok(),
            _ => None,
        };
        let to_rank = Rank::try_from(rest.pop()?).ok()?;
        let to = Square::new(File::try_from(rest.pop()?).ok()?, to_rank);
        let rank = rest.pop_if(|c| c.is_ascii_digit()).map(Rank::try_from).transpose().ok()?;
        let mut file = rest.pop().map(File::try_from).transpose().ok()?;
        // A move with no piece letter is a pawn move, unless its origin square is given in full, as in UCI.
        let piece = piece.or((file.is_none() || rank.is_none()).then_some(Piece::Pawn));
        if piece == Some(Piece::Pawn) && !takes {
            file = file.or(Some(to.file()));
        }
        rest.is_empty().then_some(Self::Step { takes, piece, file, rank, to, promotion })
    }

    fn files(text: &str) -> Option<Self> {
        let mut letters = text.chars();
        let (from, to) = (File::try_from(letters.next()?).ok()?, File::try_from(letters.next()?).ok()?);
        let promotion = match letters.as_str() {
            "" => None,
            piece @ ("Q" | "R" | "B" | "N") => piece.to_ascii_lowercase().parse().ok(),
            _ => return None,
        };
        ((from as u8).abs_diff(to as u8) == 1).then_some(Self::Files { from, to, promotion })
    }

    /// The possible readings of a written move, likeliest first. There can be two, since `b` may name a file or
    /// a bishop.
    fn readings(text: &str) -> Vec<Self> {
        let text = text.trim().trim_end_matches(['+', '#', '!', '?']);
        let text = text.strip_suffix("e.p.").unwrap_or(text);
        let bare: String = text.chars().filter(|c| !"xX:-–=()/ ×".contains(*c)).map(as_letter).collect();
        let lower = bare.to_ascii_lowercase();
        if let castle @ ("oo" | "ooo") = lower.replace('0', "o").as_str() {
            return vec![Self::Castle { short: castle == "oo" }];
        }
        // Reject `Bx6`, which lacks a file and would otherwise be read as `b6`.
        let taken = text.split_once(['x', 'X', ':', '×']).map(|(_, square)| square);
        if taken.is_some_and(|square| square.starts_with(|c: char| c.is_ascii_digit())) {
            return Vec::new();
        }
        let piece = lower.chars().next().and_then(|letter| Piece::try_from(letter).ok());
        let lettered = piece.and_then(|piece| Self::step(Some(piece), &lower[1..], taken.is_some()));
        let unlettered = Self::step(None, &lower, taken.is_some()).or_else(|| Self::files(&bare));
        let readings = match bare.chars().next() {
            // `Bxc3` is never a pawn's move, but `B2B4` is.
            Some('B') if bare.chars().any(|c| c.is_ascii_lowercase()) => [lettered, None],
            Some('B') => [lettered, unlettered],
            _ => [unlettered, lettered],
        };
        readings.into_iter().flatten().collect()
    }

    fn fits(self, position: &Position, mv: Move) -> bool {
        let castles = position.is_castling(mv);
        match self {
            Self::Castle { short } => castles && short == (mv.to.file() > mv.from.file()),
            Self::Files { from, to, promotion } => {
                position.piece_on(mv.from) == Some(Piece::Pawn)
                    && (from, to) == (mv.from.file(), mv.to.file())
                    && (promotion.is_none() || promotion == mv.promotion)
            }
            Self::Step { takes, piece, file, rank, to, promotion } => {
                let lands = if castles {
                    piece.is_none() && (to == mv.to || to == position.landing(mv))
                } else {
                    to == mv.to
                };
                lands
                    && !(takes && piece == Some(Piece::Pawn) && mv.from.file() == to.file())
                    && piece.is_none_or(|piece| position.piece_on(mv.from) == Some(piece))
                    && file.is_none_or(|file| file == mv.from.file())
                    && rank.is_none_or(|rank| rank == mv.from.rank())
                    && (promotion.is_none() || promotion == mv.promotion)
            }
        }
    }
}

impl Position {
    /// Reads a move in SAN, UCI or long algebraic form, as people write them: `Nf3`, `g1f3`,
    /// `Ng1-f3`, `0-0`, `e8=Q`, `e7e8Q`, `h6:g5`.
    ///
    /// # Errors
    /// Unless the text names exactly one move of ordinary chess.
    pub fn parse_move(&self, text: &str) -> Result<Move, MoveError> {
        if is_null_move(text) {
            let reason = "it is a null move, and a player cannot pass".to_owned();
            return Err(MoveError::Impossible { text: text.to_owned(), reason });
        }
        let readings = if text.len() > MAX_LENGTH { Vec::new() } else { MovePattern::readings(text) };
        let likeliest = *readings.first().ok_or_else(|| MoveError::Syntax(excerpt(text)))?;
        let moves = self.with_rules(Rules::Orthodox).move_set();
        for pattern in readings {
            match moves.iter().filter(|&mv| pattern.fits(self, mv)).collect::<Vec<_>>().as_slice() {
                [] => {}
                [only] => return Ok(*only),
                several => {
                    let choices = several.iter().rev().map(|&mv| self.san(mv)).collect();
                    return Err(MoveError::Ambiguous { text: text.to_owned(), choices });
                }
            }
        }
        Err(MoveError::Impossible { text: text.to_owned(), reason: self.why_impossible(likeliest) })
    }

    /// Reads a move in UCI only. Castling may be `e1g1` or `e1h1`.
    ///
    /// # Errors
    /// Unless the text names exactly one move of ordinary chess. A promotion with no piece is ambiguous.
    pub fn parse_uci(&self, text: &str) -> Result<Move, MoveError> {
        let lower = text
            .get(..)
            .filter(|_| text.is_ascii() && matches!(text.len(), 4 | 5))
            .map(str::to_ascii_lowercase);
        match lower.as_deref().map(|lower| (lower, lower.parse::<Move>())) {
            Some((lower, Ok(mv))) if self.is_orthodox(mv) && (lower.len() == 5) == mv.promotion.is_some() => {
                Ok(mv)
            }
            Some((lower, Ok(_))) => self.parse_move(lower),
            _ => Err(MoveError::Syntax(excerpt(text))),
        }
    }

    fn why_impossible(&self, pattern: MovePattern) -> String {
        let us = self.side_to_move();
        let name = color_name(us);
        if let Some(outcome @ (Outcome::Checkmate { .. } | Outcome::Stalemate)) = self.outcome() {
            return format!("the game is over ({outcome})");
        }
        if let MovePattern::Step { file: Some(file), rank: Some(rank), .. } = pattern
            && self.color_on(Square::new(file, rank)) != Some(us)
        {
            return format!("it is {name}'s turn, and {name} has no piece on {}", Square::new(file, rank));
        }
        let examples: Vec<String> = self.move_set().iter().take(3).map(|mv| self.san(mv)).collect();
        let state = if self.is_check() { "is in check" } else { "has no such move" };
        format!("{name} {state}; try {}", examples.join(" or "))
    }

    /// The move's destination in UCI. For standard castling that is the king's target square, not the rook's
    /// square.
    pub(super) fn landing(&self, mv: Move) -> Square {
        match (self.is_castling(mv), mv.from.file(), mv.to.file()) {
            (true, File::E, File::H) => Square::new(File::G, mv.to.rank()),
            (true, File::E, File::A) => Square::new(File::C, mv.to.rank()),
            _ => mv.to,
        }
    }

    /// A move in UCI. Castling is `e1g1`, or king-to-rook if the two do not start on their usual files.
    pub fn uci(&self, mv: Move) -> String {
        Move { to: self.landing(mv), ..mv }.to_string()
    }

    /// A move in SAN, with `#` where it mates under the rules in force after it.
    ///
    /// A move that is impossible even in ordinary chess comes out in UCI.
    pub fn san(&self, mv: Move) -> String {
        let Some(piece) = self.piece_on(mv.from).filter(|_| self.is_orthodox(mv)) else {
            return mv.to_string();
        };
        let letter = |piece: Piece| char::from(piece).to_ascii_uppercase();
        let takes = if self.victim(mv).is_some() { "x" } else { "" };
        let mut san = if self.is_castling(mv) {
            (if mv.to.file() > mv.from.file() { "O-O" } else { "O-O-O" }).to_owned()
        } else if piece != Piece::Pawn {
            format!("{}{}{takes}{}", letter(piece), self.disambiguation(piece, mv), mv.to)
        } else if takes.is_empty() {
            mv.to.to_string()
        } else {
            format!("{}x{}", mv.from.file(), mv.to)
        };
        if let Some(promotion) = mv.promotion {
            san.extend(['=', letter(promotion)]);
        }
        let next = self.after_any(mv);
        if next.is_check() {
            san.push(if next.move_set().is_empty() { '#' } else { '+' });
        }
        san
    }

    /// The file, rank or square that SAN needs to tell this move from those of other pieces of the same type.
    /// Ordinary legality is enough here, since the trap rule depends on the victim and so treats all those
    /// pieces alike.
    fn disambiguation(&self, piece: Piece, mv: Move) -> String {
        let alike = self.pieces(piece) & self.side(self.side_to_move()) & !mv.from.bitboard();
        let rivals: Vec<Square> =
            alike.into_iter().filter(|&from| self.is_orthodox(Move { from, ..mv })).collect();
        if rivals.is_empty() {
            String::new()
        } else if rivals.iter().all(|rival| rival.file() != mv.from.file()) {
            mv.from.file().to_string()
        } else if rivals.iter().all(|rival| rival.rank() != mv.from.rank()) {
            mv.from.rank().to_string()
        } else {
            mv.from.to_string()
        }
    }

    /// The position after a move, or an error if the move is not legal in ordinary chess.
    pub(super) fn checked_after(&self, mv: Move) -> Result<Self, MoveError> {
        if !self.is_orthodox(mv) {
            let reason = "it is not a move of ordinary chess".to_owned();
            return Err(MoveError::Impossible { text: mv.to_string(), reason });
        }
        Ok(self.after_any(mv))
    }

    /// The position after an ordinary move. A forbidden capture leaves it under orthodox rules.
    pub(crate) fn after_any(&self, mv: Move) -> Self {
        let rules = if self.breaks_trap_rule(mv) { Rules::Orthodox } else { self.rules };
        Self { rules, ..self.after(mv) }
    }
}
