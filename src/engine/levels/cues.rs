//! The inputs of the [policy network](super::policy): what a person notices about a move without looking ahead.
//!
//! A feature is one value of one [`FeatureGroup`]. Squares are relative to the side to move. No feature says
//! whether a move mates, or what the reply would be.

use arrayvec::ArrayVec;

use crate::engine::eval::Threats;
use crate::engine::exchange::{lead, orthodox_balance, worth};
use crate::rules::{BitBoard, Color, Game, Move, Piece, Position, Rank, Rules, Square, attacks};

/// Which dangers the simulated player notices on one turn.
#[derive(Debug, Clone, Copy)]
pub struct Attention {
    /// Whether the player notices which of their own pieces are attacked.
    pub to_threats: bool,
    /// Whether the player checks that the destination square is safe.
    pub to_safety: bool,
}

#[derive(Clone, Copy)]
enum Kind {
    // Features of the position, shared by all of its moves.
    Mind,
    Phase,
    Lead,
    Undeveloped,
    InCheck,
    Flights,
    ChecksFeared,
    WorstThreat,
    // Features of one move.
    From,
    To,
    Advance,
    Capture,
    Retake,
    Special,
    Check,
    Again,
    NearTheirMove,
    NearOurMove,
    NearTheirKing,
    Mobility,
    Line,
    Attack,
    Corner,
    Air,
    // Features that are set only if the player notices threats.
    Flees,
    Guards,
    Parries,
    // Features that are set only if the player checks the destination's safety.
    Lands,
    Exchange,
    Abandons,
}

/// The number of values of each `FeatureGroup`, in the order of the enum.
const SIZES: [usize; 30] = [
    8, 7, 9, 5, 2, 4, 8, 6, 384, 384, 30, 30, 3, 8, 12, 12, 8, 8, 48, 42, 24, 60, 15, 5, 72, 5, 3, 72, 18, 5,
];

/// The index of each group's first feature, followed by the total number of features.
const STARTS: [usize; SIZES.len() + 1] = {
    let (mut starts, mut kind) = ([0; SIZES.len() + 1], 0);
    while kind < SIZES.len() {
        starts[kind + 1] = starts[kind] + SIZES[kind];
        kind += 1;
    }
    starts
};
pub const CUES: usize = STARTS[SIZES.len()];

#[derive(Debug, Default, Clone)]
pub struct Cues(pub ArrayVec<u16, 48>);

impl Cues {
    fn add(&mut self, kind: Kind, value: usize) {
        debug_assert!(value < SIZES[kind as usize]);
        self.0.push((STARTS[kind as usize] + value) as u16);
    }

    /// Adds a feature that has separate weights for each piece type.
    fn add_for(&mut self, kind: Kind, piece: Piece, value: usize) {
        self.add(kind, value * 6 + piece as usize);
    }
}

/// Computes the policy features of one position and its moves.
pub struct Scene<'a> {
    position: &'a Position,
    threats: Threats,
    us: Color,
    attention: Attention,
    /// The opponent's last move, and whether it captured.
    theirs: Option<(Move, bool)>,
    ours: Option<Move>,
    /// Our pieces that would hang in ordinary chess.
    hanging: BitBoard,
}

impl<'a> Scene<'a> {
    /// An extractor for the position of `game` after `plies` plies.
    pub fn new(game: &'a Game, plies: usize, attention: Attention) -> Self {
        let position = &game.positions()[plies];
        let (threats, us) = (Threats::of(position), position.side_to_move());
        let earlier = |back: usize| plies.checked_sub(back).and_then(|index| game.plies().nth(index));
        let theirs = earlier(1).map(|ply| (ply.mv, ply.before.victim(ply.mv).is_some()));
        let hanging = hanging(&threats, us);
        Self { position, threats, us, attention, theirs, ours: earlier(2).map(|ply| ply.mv), hanging }
    }

    /// The features that all moves of the position share, for a player who is used to `rules`.
    pub fn of_turn(&self, rules: Rules) -> Cues {
        let (position, us, Attention { to_threats, to_safety }) = (self.position, self.us, self.attention);
        let men = |color, piece| self.threats.diagram.men(color, piece);
        let officers: i32 =
            Piece::ALL[1..5].iter().map(|&piece| worth(piece) * position.pieces(piece).len() as i32).sum();
        let minors = men(us, Piece::Knight) | men(us, Piece::Bishop);
        let mut cues = Cues::default();
        let mind = [rules == Rules::Orthodox, to_threats, to_safety];
        cues.add(Kind::Mind, mind.into_iter().fold(0, |bits, bit| 2 * bits + usize::from(bit)));
        cues.add(Kind::Phase, (officers as usize / 1_000).min(6));
        cues.add(Kind::Lead, step(lead(position), [-800, -450, -200, -50, 50, 200, 450, 800]));
        cues.add(Kind::Undeveloped, (minors & Rank::First.relative_to(us).bitboard()).len().min(4) as usize);
        cues.add(Kind::InCheck, position.is_check().into());
        if to_threats {
            cues.add(Kind::Flights, self.threats.flights(us).len().min(3) as usize);
            let fears = [Piece::Knight, Piece::Bishop, Piece::Rook]
                .map(|piece| usize::from(!self.threats.checks_available(!us, piece).is_empty()));
            cues.add(Kind::ChecksFeared, fears[0] + 2 * fears[1] + 4 * fears[2]);
            cues.add(Kind::WorstThreat, self.dearest(self.hanging).map_or(5, |piece| piece as usize));
        }
        cues
    }

    pub fn of_move(&self, mv: Move) -> Cues {
        let piece = self.position.piece_on(mv.from).unwrap_or(Piece::Pawn);
        let next = self.position.after(mv);
        let landed = if piece == Piece::King { next.king(self.us) } else { mv.to };
        let sight = Sight { mv, piece, landed, after: Threats::of(&next), gives_check: next.is_check() };
        let mut cues = Cues::default();
        self.shape(&sight, &mut cues);
        self.aims(&sight, &mut cues);
        if self.attention.to_threats {
            self.defence(&sight, &mut cues);
        }
        if self.attention.to_safety {
            self.safety(&sight, &mut cues);
        }
        cues
    }

    /// Adds the features for where the move goes, and how it relates to the last two moves.
    fn shape(&self, &Sight { mv, piece, landed, .. }: &Sight, cues: &mut Cues) {
        let (from, to) = (mv.from.relative_to(self.us), landed.relative_to(self.us));
        cues.add_for(Kind::From, piece, from as usize);
        cues.add_for(Kind::To, piece, to as usize);
        cues.add_for(Kind::Advance, piece, step(to.rank() as i32 - from.rank() as i32, [-1, 0, 1, 2]));
        if self.position.is_castling(mv) {
            cues.add(Kind::Special, usize::from(landed.file() < mv.from.file()));
        } else if let Some(promotion) = mv.promotion {
            cues.add(Kind::Special, 1 + promotion as usize);
        } else if self.position.castling_men(self.us).has(mv.from) {
            cues.add(Kind::Special, 6 + usize::from(piece == Piece::King));
        }
        if let Some(ours) = self.ours {
            cues.add(Kind::NearOurMove, distance(ours.to, landed));
            if ours.to == mv.from {
                cues.add_for(Kind::Again, piece, usize::from(ours.from == mv.to));
            }
        }
        if let Some((theirs, _)) = self.theirs {
            cues.add(Kind::NearTheirMove, distance(theirs.to, landed));
        }
        let pawns = |color| self.threats.diagram.men(color, Piece::Pawn);
        if piece == Piece::Pawn {
            let files = landed.file().bitboard() | landed.file().adjacent();
            let is_passed =
                (pawns(!self.us) & files).into_iter().all(|p| p.relative_to(self.us).rank() <= to.rank());
            let is_supported = attacks::of_pawns(pawns(self.us), self.us).has(landed);
            let shelters = distance(mv.from, self.position.king(self.us)) == 1;
            cues.add(
                Kind::Line,
                4 * usize::from(is_passed) + 2 * usize::from(is_supported) + usize::from(shelters),
            );
        } else if matches!(piece, Piece::Rook | Piece::Queen) {
            let is_open = |color| usize::from(pawns(color).is_disjoint(landed.file().bitboard()));
            let changes = usize::from(landed.file() != mv.from.file());
            cues.add(
                Kind::Line,
                8 * (piece as usize - 2) + 4 * changes + 2 * is_open(self.us) + is_open(!self.us),
            );
        }
    }

    /// Adds the features for what the move captures, attacks or traps.
    fn aims(&self, &Sight { mv, piece, landed, ref after, gives_check }: &Sight, cues: &mut Cues) {
        let (us, before) = (self.us, &self.threats);
        if let Some(square) = self.position.victim(mv) {
            cues.add_for(Kind::Capture, piece, self.position.piece_on(square).map_or(0, |it| it as usize));
            let just_moved = self.theirs.filter(|(theirs, _)| theirs.to == square);
            cues.add(Kind::Retake, just_moved.map_or(0, |(_, captured)| 1 + usize::from(captured)));
        }
        if gives_check {
            cues.add_for(Kind::Check, piece, usize::from(after.flights(!us).len() > 1));
        }
        let king = self.position.king(!us);
        cues.add_for(Kind::NearTheirKing, piece, distance(landed, king));
        let reach = |threats: &Threats, square| attacks::of(piece, us, square, threats.diagram.occupied());
        let (old, new) = (reach(before, mv.from), reach(after, landed));
        let freedom = |reach: BitBoard| (reach & !after.diagram.sides[us as usize]).len() as i32;
        cues.add_for(Kind::Mobility, piece, step(freedom(new) - freedom(old), [-4, -1, 0, 1, 3, 6]));
        for (kind, &prey) in Piece::ALL[..5].iter().enumerate() {
            let men = after.diagram.men(!us, prey);
            let targets = men & new & !old;
            if !targets.is_empty() {
                let is_loose = !(targets & !after.attacked_by(!us)).is_empty();
                cues.add_for(Kind::Attack, piece, 2 * kind + usize::from(is_loose));
            }
            let newly = [
                after.doomed() & !before.doomed(),
                after.stuck & !before.stuck,
                after.cramped & !before.cramped,
            ];
            if let Some(how) = newly.iter().position(|squares| !squares.is_disjoint(men)) {
                cues.add(Kind::Corner, 3 * kind + how);
            }
        }
        let flights = |threats: &Threats| threats.flights(us).len() as i32;
        cues.add(Kind::Air, step(flights(after) - flights(before), [-1, 0, 1, 2]));
    }

    /// Adds the features for how the move answers existing threats.
    fn defence(&self, &Sight { mv, piece, ref after, .. }: &Sight, cues: &mut Cues) {
        cues.add_for(Kind::Flees, piece, plight(&self.threats, self.us, mv.from, self.hanging));
        let saved = self.hanging & !mv.from.bitboard() & !hanging(after, self.us);
        if let Some(saved) = self.dearest(saved) {
            cues.add(Kind::Guards, saved as usize);
        }
        let feared = |threats: &Threats| {
            let squares =
                Piece::ALL[..5].iter().map(|&piece| threats.checks_available(!self.us, piece).len());
            squares.sum::<u32>() as i32
        };
        cues.add(Kind::Parries, step(feared(after) - feared(&self.threats), [0, 1]));
    }

    /// Adds the features for the new dangers that the move creates for its own side.
    fn safety(&self, &Sight { mv, piece, landed, ref after, .. }: &Sight, cues: &mut Cues) {
        let now_hanging = hanging(after, self.us);
        cues.add_for(Kind::Lands, piece, plight(after, self.us, landed, now_hanging));
        if piece != Piece::King {
            let balance =
                step(orthodox_balance(self.position, mv), [-600, -280, -150, -50, 50, 150, 280, 600]);
            cues.add(Kind::Exchange, 2 * balance + usize::from(self.position.victim(mv).is_some()));
        }
        if let Some(left) = self.dearest(now_hanging & !self.hanging & !landed.bitboard() & !mv.to.bitboard())
        {
            cues.add(Kind::Abandons, left as usize);
        }
    }

    /// The most valuable piece type on these squares, not counting kings.
    fn dearest(&self, squares: BitBoard) -> Option<Piece> {
        Piece::ALL[..5].iter().copied().rfind(|&piece| !self.position.pieces(piece).is_disjoint(squares))
    }
}

/// A move, with the attack maps of the position after it.
struct Sight {
    mv: Move,
    piece: Piece,
    /// The square where the piece ends up. For castling this is not `mv.to`.
    landed: Square,
    after: Threats,
    gives_check: bool,
}

/// A side's pieces that are attacked by a cheaper one, or attacked and not defended.
fn hanging(threats: &Threats, color: Color) -> BitBoard {
    let [pawns, knights, bishops, rooks, ..] = threats.hits[!color as usize];
    let men = |piece| threats.diagram.men(color, piece);
    let ours = threats.diagram.sides[color as usize] & !men(Piece::King);
    (ours & threats.attacked_by(!color) & !threats.attacked_by(color))
        | (ours & !men(Piece::Pawn) & pawns)
        | ((men(Piece::Rook) | men(Piece::Queen)) & (knights | bishops))
        | (men(Piece::Queen) & rooks)
}

/// A code from 0 to 11 that says whether a piece is safe, attacked or hanging, and how many escapes it has.
fn plight(threats: &Threats, color: Color, square: Square, hanging: BitBoard) -> usize {
    let danger = usize::from(threats.attacked_by(!color).has(square)) + usize::from(hanging.has(square));
    4 * danger + 2 * usize::from(threats.stuck.has(square)) + usize::from(threats.cramped.has(square))
}

/// The bucket of `value`: how many of the ascending `bounds` it reaches.
fn step<const N: usize>(value: i32, bounds: [i32; N]) -> usize {
    bounds.into_iter().filter(|&bound| value >= bound).count()
}

/// The distance between two squares in king moves.
pub(super) fn distance(a: Square, b: Square) -> usize {
    (a.file() as usize).abs_diff(b.file() as usize).max((a.rank() as usize).abs_diff(b.rank() as usize))
}
