//! Why a piece is free or trapped, as data and as the English text that chat, page and API share.

use std::fmt;

use super::{BitBoard, Color, Move, Piece, Position, Square};

/// The English name of a piece, in lower case.
pub const fn piece_name(piece: Piece) -> &'static str {
    match piece {
        Piece::Pawn => "pawn",
        Piece::Knight => "knight",
        Piece::Bishop => "bishop",
        Piece::Rook => "rook",
        Piece::Queen => "queen",
        Piece::King => "king",
    }
}

/// `White` or `Black`.
pub const fn color_name(color: Color) -> &'static str {
    match color {
        Color::White => "White",
        Color::Black => "Black",
    }
}

/// A piece and where it stands. Displays as `the knight on d6`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PlacedPiece {
    /// The type of the piece.
    pub piece: Piece,
    /// The side that owns the piece.
    pub color: Color,
    /// The square on which the piece stands.
    pub square: Square,
}

/// A safe move that makes a piece free. Displays as `go to b5` or `take the pawn on e4`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Escape {
    /// The destination square.
    pub to: Square,
    /// The piece that the move captures, if any.
    pub takes: Option<PlacedPiece>,
}

/// Why a move does not count as an escape.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    /// This piece would attack the landing square.
    AttackedBy(PlacedPiece),
    /// The piece's own king would be in check.
    KingInCheck,
    /// The move would capture this piece, which is free.
    VictimIsFree(PlacedPiece),
}

/// A pseudo-legal move that does not count as an escape. Displays as `b5 is attacked by the pawn on a4`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct DeadEnd {
    /// The destination square.
    pub to: Square,
    /// Why the move is not an escape.
    pub obstacle: Obstacle,
}

/// Everything that decides whether one piece is free. Displays as one sentence of at most 120
/// characters, in lower case and with no full stop.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// The piece that the verdict is about.
    pub subject: PlacedPiece,
    /// The piece's escapes, quiet moves first. The piece is trapped if there are none.
    pub escapes: Vec<Escape>,
    /// The piece's moves that are not escapes.
    pub dead_ends: Vec<DeadEnd>,
    /// Whether the verdict depends on a stand-off: a cycle of pieces that can escape only by capturing each
    /// other, which the side to move wins.
    pub stand_off: bool,
}

/// Why a capture is forbidden. Displays as `the knight on d6 isn't trapped: it can go to b5`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Forbidden {
    /// The piece that may not be taken.
    pub victim: PlacedPiece,
    /// The victim's escapes, quiet moves first. Never empty.
    pub escapes: Vec<Escape>,
}

impl Position {
    /// The piece on a square.
    pub(crate) fn placed(&self, square: Square) -> Option<PlacedPiece> {
        Some(PlacedPiece { piece: self.piece_on(square)?, color: self.color_on(square)?, square })
    }

    /// Why the piece on a square is free or trapped; `None` for an empty square or a king.
    pub fn verdict(&self, square: Square) -> Option<Verdict> {
        let subject = self.placed(square).filter(|placed| placed.piece != Piece::King)?;
        let reach = self.reach(square, subject.color);
        let out_of_bounds = !self.trapped() & !self.always_capturable();
        let moves = (reach.quiet.into_iter().map(|to| (to, None)))
            .chain(reach.captures.into_iter().map(|to| (to, Some(to))))
            .chain(reach.en_passant.map(|(to, victim)| (to, Some(victim))));

        let (mut escapes, mut dead_ends) = (Vec::new(), Vec::new());
        for (to, victim) in moves {
            let taken = victim.map_or(BitBoard::EMPTY, Square::bitboard);
            let takes = victim.and_then(|victim| self.placed(victim));
            let attackers = |target| self.attackers_after(target, subject.color, (square, to), taken);
            let attacker = attackers(to).next_square().and_then(|attacker| self.placed(attacker));
            let obstacle = if attackers(self.king(subject.color)).is_empty() {
                let free_victim = takes.filter(|victim| out_of_bounds.has(victim.square));
                attacker.map(Obstacle::AttackedBy).or(free_victim.map(Obstacle::VictimIsFree))
            } else {
                Some(Obstacle::KingInCheck)
            };
            match obstacle {
                Some(obstacle) => dead_ends.push(DeadEnd { to, obstacle }),
                None => escapes.push(Escape { to, takes }),
            }
        }
        let [white_favoured, black_favoured] =
            Color::ALL.map(|side| self.free_among(square.bitboard(), side));
        Some(Verdict { subject, escapes, dead_ends, stand_off: white_favoured != black_favoured })
    }

    /// Why the trap rule forbids a move of ordinary chess; `None` if it does not.
    pub fn forbidden(&self, mv: Move) -> Option<Forbidden> {
        let victim = self.victim(mv).filter(|_| self.is_orthodox(mv) && self.breaks_trap_rule(mv))?;
        self.verdict(victim).map(|verdict| Forbidden { victim: verdict.subject, escapes: verdict.escapes })
    }

    /// Every move of ordinary chess that the trap rule forbids here, with its reason.
    pub fn forbidden_captures(&self) -> Vec<(Move, Forbidden)> {
        let ordinary = self.with_rules(super::Rules::Orthodox).move_set();
        ordinary.iter().filter_map(|mv| Some((mv, self.forbidden(mv)?))).collect()
    }
}

impl Verdict {
    /// Whether the piece has no escape.
    pub fn is_trapped(&self) -> bool {
        self.escapes.is_empty()
    }
}

impl Forbidden {
    /// The sentence for a capture already made: `the knight on d6 wasn't trapped: it could go to b5`.
    pub(crate) fn in_hindsight(&self) -> String {
        format!("{} wasn't trapped: it could {}", self.victim, first(&self.escapes))
    }
}

fn first(escapes: &[Escape]) -> String {
    escapes.first().map_or_else(|| "escape".to_owned(), Escape::to_string)
}

impl fmt::Display for PlacedPiece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} on {}", piece_name(self.piece), self.square)
    }
}

impl fmt::Display for Escape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.takes {
            Some(victim) => write!(f, "take {victim}"),
            None => write!(f, "go to {}", self.to),
        }
    }
}

impl fmt::Display for DeadEnd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.obstacle {
            Obstacle::AttackedBy(attacker) => write!(f, "{} is attacked by {attacker}", self.to),
            Obstacle::KingInCheck => write!(f, "going to {} leaves its king in check", self.to),
            Obstacle::VictimIsFree(victim) => write!(f, "it may not take {victim}, which is free"),
        }
    }
}

impl fmt::Display for Forbidden {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} isn't trapped: it can {}", self.victim, first(&self.escapes))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.is_trapped() {
            let stand_off = if self.stand_off { " (the side to move wins a stand-off)" } else { "" };
            return write!(f, "{} is free: it can {}{stand_off}", self.subject, first(&self.escapes));
        }
        write!(f, "{} is trapped: ", self.subject)?;
        let all = |test: fn(&Obstacle) -> bool| self.dead_ends.iter().all(|end| test(&end.obstacle));
        match self.dead_ends.as_slice() {
            [] => f.write_str("it has no move"),
            _ if self.stand_off => {
                f.write_str("its only way out is a stand-off, which the side to move wins")
            }
            [only] => only.fmt(f),
            _ if all(|obstacle| matches!(obstacle, Obstacle::KingInCheck)) => {
                f.write_str("every move leaves its king in check")
            }
            _ if all(|obstacle| matches!(obstacle, Obstacle::AttackedBy(_))) => {
                f.write_str("every square it can reach is attacked")
            }
            _ => f.write_str("none of its moves is both allowed and safe"),
        }
    }
}
