//! The network's inputs.
//!
//! Each side has a stack of 64-bit planes, and every set bit is one input. A move can change whether
//! any piece is stuck, so inputs are not tracked move by move: two stacks are compared instead.

use super::{Threats, counts, kings};
use crate::rules::{BitBoard, Color, File, Piece};

/// The planes of each side that every network has. All but the last are sets of squares.
const BASIC: usize = 24;
const FACTS: usize = BASIC - 1;
/// The planes of each side that networks of the first format lack: passed pawns, and then counts.
const EXTRA: usize = 4;
/// Those that the network of ordinary chess lacks too: men as the kings see them, and more counts.
const RELATIVE: usize = 4;
const FIRST_RELATIVE: usize = 2 * (BASIC + EXTRA);
const PLANES: usize = FIRST_RELATIVE + 2 * RELATIVE;
pub const BASIC_INPUTS: usize = 2 * BASIC * 64;
pub const ABSOLUTE_INPUTS: usize = FIRST_RELATIVE * 64;
pub const INPUTS: usize = PLANES * 64;

/// White's basic planes and Black's, then the extra and the relative ones likewise.
pub type Planes = [u64; PLANES];

/// For each plane, the other side's plane of that kind, and the bits of an index that a view may flip.
const TWINS: [(u8, u8); PLANES] = {
    let (mut twins, mut plane) = ([(0, 0); PLANES], 0);
    while plane < PLANES {
        let (start, count) = match plane {
            FIRST_RELATIVE.. => (FIRST_RELATIVE, RELATIVE),
            _ if plane >= 2 * BASIC => (2 * BASIC, EXTRA),
            _ => (0, BASIC),
        };
        let kind = (plane - start) % count;
        let is_squares = if start == 0 { kind != FACTS } else { kind == 0 && start < FIRST_RELATIVE };
        twins[plane] =
            ((start + (plane - start + count) % (2 * count)) as u8, if is_squares { 63 } else { 0 });
        plane += 1;
    }
    twins
};

/// Every input of a position.
#[inline(always)]
pub fn planes(threats: &Threats) -> Planes {
    let mut planes = [0; PLANES];
    describe(threats, INPUTS, &mut planes);
    planes
}

/// The same in place, which leaves the planes beyond the first `inputs` bits as they are.
#[inline(always)]
pub fn describe(threats: &Threats, inputs: usize, planes: &mut Planes) {
    let doomed = threats.doomed();
    for (color, stack) in Color::ALL.into_iter().zip(planes.chunks_exact_mut(BASIC)) {
        let diagram = &threats.diagram;
        for (kind, piece) in Piece::ALL.into_iter().enumerate() {
            let men = diagram.men(color, piece);
            stack[kind] = men.0;
            if piece != Piece::King {
                stack[6 + kind] = (men & threats.stuck).0;
                stack[11 + kind] = (men & doomed).0;
            }
        }
        let ours = diagram.sides[color as usize];
        let ring = threats.hits[color as usize][Piece::King as usize];
        let officers = ours & !diagram.pieces[Piece::Pawn as usize] & !diagram.pieces[Piece::King as usize];
        stack[16] = (ours & threats.cramped).0;
        stack[17] = threats.flights(color).0;
        stack[18] = (ring & threats.attacked_by(!color)).0;
        stack[19] = threats.checks_available(color, Piece::Knight).0;
        stack[20] = (officers & threats.attacked() & !doomed).0;
        stack[21] =
            (threats.checks_available(color, Piece::Bishop) | threats.checks_available(color, Piece::Rook)).0;
        stack[22] = (diagram.men(color, Piece::Pawn) & threats.attacked() & !doomed).0;
        stack[FACTS] = facts(threats, color);
    }
    if inputs > BASIC_INPUTS {
        planes[2 * BASIC..][..EXTRA].copy_from_slice(&extra(threats, Color::White));
        planes[2 * BASIC + EXTRA..][..EXTRA].copy_from_slice(&extra(threats, Color::Black));
    }
    if inputs > ABSOLUTE_INPUTS {
        planes[FIRST_RELATIVE..][..RELATIVE].copy_from_slice(&relative(threats, Color::White));
        planes[FIRST_RELATIVE + RELATIVE..].copy_from_slice(&relative(threats, Color::Black));
    }
}

#[inline(always)]
fn extra(threats: &Threats, color: Color) -> [u64; EXTRA] {
    [
        counts::passed_pawns(&threats.diagram, color).0,
        counts::mobility(threats, color),
        counts::structure(threats, color),
        counts::prospects(threats, color),
    ]
}

#[inline(always)]
fn relative(threats: &Threats, color: Color) -> [u64; RELATIVE] {
    let diagram = &threats.diagram;
    [
        kings::knights(diagram, color),
        kings::line_pieces(diagram, color),
        kings::pawns(diagram, color),
        counts::forces(threats, color),
    ]
}

/// How near `color` is to mating: the other king's flights, and the checks in hand given those.
#[inline(always)]
fn facts(threats: &Threats, color: Color) -> u64 {
    let flights = threats.flights(!color).len();
    let side = color as usize;
    let in_hand =
        |piece: Piece| u64::from(!threats.checks_available(color, piece).is_empty()) << piece as u32;
    let hits_but_queens =
        [0, 1, 2, 3, 5].iter().fold(BitBoard::EMPTY, |all, &kind| all | threats.hits[side][kind]);
    let defended = threats.hits[1 - side][..5].iter().fold(BitBoard::EMPTY, |all, &some| all | some);
    let beside_king = threats.hits[1 - side][Piece::King as usize] & !threats.diagram.sides[side];
    let contact = beside_king & threats.hits[side][Piece::Queen as usize] & hits_but_queens & !defended;
    let checks = in_hand(Piece::Pawn)
        | in_hand(Piece::Knight)
        | in_hand(Piece::Bishop)
        | in_hand(Piece::Rook)
        | in_hand(Piece::Queen)
        | u64::from(!contact.is_empty()) << 5;
    1 << flights | checks << (16 + 6 * flights.min(3))
}

/// How one side sees the board: its own men first, from its own end, with its king on the left.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct View {
    color: Color,
    /// Turns a square into the one seen, by exclusive or.
    flip: usize,
}

impl View {
    #[inline(always)]
    pub fn of(color: Color, planes: &Planes) -> Self {
        let king = planes[color as usize * BASIC + Piece::King as usize].trailing_zeros() as usize;
        let mirror = if king % 8 >= File::E as usize { 7 } else { 0 };
        Self { color, flip: mirror | (color as usize * 56) }
    }

    /// The input for one bit of one plane.
    #[inline(always)]
    pub fn input(self, plane: usize, bit: usize) -> usize {
        let (twin, flippable) = TWINS[plane];
        let seen = if self.color == Color::White { plane } else { twin.into() };
        seen * 64 + (bit ^ (self.flip & usize::from(flippable)))
    }
}

/// More inputs than any board of 32 men sets, and than any two differ by.
pub const MAX_CHANGES: usize = 512;

/// The inputs by which two stacks differ.
pub struct Changes {
    inputs: [u16; MAX_CHANGES + 4],
    count: usize,
}

impl Changes {
    #[inline(always)]
    pub fn new() -> Self {
        Self { inputs: [0; _], count: 0 }
    }

    /// Most planes do not differ, and most others by a bit or two. A branch for each would be mispredicted.
    #[inline(always)]
    pub fn find(&mut self, before: &Planes, after: &Planes) {
        let mut differing = 0u64;
        for plane in 0..PLANES {
            differing |= u64::from(before[plane] != after[plane]) << plane;
        }
        let mut count = 0;
        while differing != 0 {
            let plane = differing.trailing_zeros() as usize;
            differing &= differing - 1;
            let mut bits = before[plane] ^ after[plane];
            while bits != 0 {
                let slots = &mut self.inputs[count % MAX_CHANGES..][..4];
                count += bits.count_ones().min(4) as usize;
                for slot in slots {
                    *slot = plane as u16 * 64 + bits.trailing_zeros() as u16;
                    bits &= bits.wrapping_sub(1);
                }
            }
        }
        self.count = count.min(MAX_CHANGES);
    }

    /// The plane and the bit of each.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (usize, usize)> {
        self.inputs[..self.count].iter().map(|&input| (usize::from(input / 64), usize::from(input % 64)))
    }
}
