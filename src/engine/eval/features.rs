//! The network's input features.
//!
//! Each side has a stack of 64-bit planes, and every set bit is one input. A move can change whether any piece
//! on the board has an escape, so the inputs are not updated from the move. Instead the planes of two positions
//! are compared.

use super::{Threats, counts, kings};
use crate::rules::{BitBoard, Color, File, Piece};

/// The number of planes per side that every network has. All but the last are bitboards.
const BASIC: usize = 24;
const MATE_THREAT_PLANE: usize = BASIC - 1;
/// The number of planes per side that `TRAPNET1` networks lack: one of passed pawns, and three of counts.
const EXTRA: usize = 4;
/// The number of planes per side that some older networks also lack: three of piece positions relative
/// to the kings, and one of counts.
const RELATIVE: usize = 4;
const FIRST_RELATIVE: usize = 2 * (BASIC + EXTRA);
const PLANES: usize = FIRST_RELATIVE + 2 * RELATIVE;
pub const BASIC_INPUTS: usize = 2 * BASIC * 64;
pub const ABSOLUTE_INPUTS: usize = FIRST_RELATIVE * 64;
pub const INPUTS: usize = PLANES * 64;

/// All input planes of a position: White's and Black's basic planes, then both sides' extra planes, then both
/// sides' king-relative planes.
pub type FeaturePlanes = [u64; PLANES];

/// How each group of 64 inputs (a plane) maps to the other side's view of the board: the index of the matching
/// plane, and the bits of a square's index that mirroring may flip. The mask is 0 if the inputs are not squares.
const MIRRORED_PLANES: [(u8, u8); PLANES] = {
    let (mut twins, mut plane) = ([(0, 0); PLANES], 0);
    while plane < PLANES {
        let (start, count) = match plane {
            FIRST_RELATIVE.. => (FIRST_RELATIVE, RELATIVE),
            _ if plane >= 2 * BASIC => (2 * BASIC, EXTRA),
            _ => (0, BASIC),
        };
        let kind = (plane - start) % count;
        let is_squares =
            if start == 0 { kind != MATE_THREAT_PLANE } else { kind == 0 && start < FIRST_RELATIVE };
        twins[plane] =
            ((start + (plane - start + count) % (2 * count)) as u8, if is_squares { 63 } else { 0 });
        plane += 1;
    }
    twins
};

/// The index of the first input of each count. The count's eight inputs follow each other.
pub fn count_inputs(inputs: usize) -> impl Iterator<Item = usize> {
    let extra = (0..2 * EXTRA).filter(|plane| plane % EXTRA > 0).map(|plane| 2 * BASIC + plane);
    let planes = extra.chain([FIRST_RELATIVE + RELATIVE - 1, PLANES - 1]);
    planes.flat_map(|plane| (64 * plane..64 * (plane + 1)).step_by(8)).filter(move |&first| first < inputs)
}

/// Computes all input planes of a position.
#[inline(always)]
pub fn planes(threats: &Threats) -> FeaturePlanes {
    let mut planes = [0; PLANES];
    fill_planes(threats, INPUTS, &mut planes);
    planes
}

/// Computes the input planes into `planes`. Only those that hold the first `inputs` inputs are written.
#[inline(always)]
pub fn fill_planes(threats: &Threats, inputs: usize, planes: &mut FeaturePlanes) {
    let capturable = threats.capturable();
    for (color, stack) in Color::ALL.into_iter().zip(planes.chunks_exact_mut(BASIC)) {
        let bitboards = &threats.bitboards;
        for (kind, piece) in Piece::ALL.into_iter().enumerate() {
            let pieces = bitboards.colored_pieces(color, piece);
            stack[kind] = pieces.0;
            if piece != Piece::King {
                stack[6 + kind] = (pieces & threats.no_escape).0;
                stack[11 + kind] = (pieces & capturable).0;
            }
        }
        let ours = bitboards.sides[color as usize];
        let ring = threats.piece_attacks[color as usize][Piece::King as usize];
        let non_pawns =
            ours & !bitboards.pieces[Piece::Pawn as usize] & !bitboards.pieces[Piece::King as usize];
        stack[16] = (ours & threats.one_escape).0;
        stack[17] = threats.flights(color).0;
        stack[18] = (ring & threats.attacked_by(!color)).0;
        stack[19] = threats.checks_available(color, Piece::Knight).0;
        stack[20] = (non_pawns & threats.attacked() & !capturable).0;
        stack[21] =
            (threats.checks_available(color, Piece::Bishop) | threats.checks_available(color, Piece::Rook)).0;
        stack[22] = (bitboards.colored_pieces(color, Piece::Pawn) & threats.attacked() & !capturable).0;
        stack[MATE_THREAT_PLANE] = mate_threat_plane(threats, color);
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
        counts::passed_pawns(&threats.bitboards, color).0,
        counts::mobility(threats, color),
        counts::structure(threats, color),
        counts::near_threats(threats, color),
    ]
}

#[inline(always)]
fn relative(threats: &Threats, color: Color) -> [u64; RELATIVE] {
    let bitboards = &threats.bitboards;
    [
        kings::knights(bitboards, color),
        kings::line_pieces(bitboards, color),
        kings::pawns(bitboards, color),
        counts::material_and_traps(threats, color),
    ]
}

/// The plane that says how near `color` is to mating: the number of flight squares of the enemy king, and which
/// piece types can give check, given that number.
#[inline(always)]
fn mate_threat_plane(threats: &Threats, color: Color) -> u64 {
    let flights = threats.flights(!color).len();
    let side = color as usize;
    let in_hand =
        |piece: Piece| u64::from(!threats.checks_available(color, piece).is_empty()) << piece as u32;
    let hits_but_queens =
        [0, 1, 2, 3, 5].iter().fold(BitBoard::EMPTY, |all, &kind| all | threats.piece_attacks[side][kind]);
    let defended = threats.piece_attacks[1 - side][..5].iter().fold(BitBoard::EMPTY, |all, &some| all | some);
    let beside_king = threats.piece_attacks[1 - side][Piece::King as usize] & !threats.bitboards.sides[side];
    let contact =
        beside_king & threats.piece_attacks[side][Piece::Queen as usize] & hits_but_queens & !defended;
    let checks = in_hand(Piece::Pawn)
        | in_hand(Piece::Knight)
        | in_hand(Piece::Bishop)
        | in_hand(Piece::Rook)
        | in_hand(Piece::Queen)
        | u64::from(!contact.is_empty()) << 5;
    1 << flights | checks << (16 + 6 * flights.min(3))
}

/// How one side sees the board: its own pieces first, its back rank at the bottom, and mirrored so that its
/// king is on files a to d.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Perspective {
    color: Color,
    /// XOR this with a square's index to get the square as this side sees it.
    flip: usize,
}

/// The number of ways in which the two sides' perspectives can be mirrored.
pub const MIRRORINGS: usize = 4;

impl Perspective {
    #[inline(always)]
    pub fn of(color: Color, planes: &FeaturePlanes) -> Self {
        let king = planes[color as usize * BASIC + Piece::King as usize].trailing_zeros() as usize;
        let mirror = if king % 8 >= File::E as usize { 7 } else { 0 };
        Self { color, flip: mirror | (color as usize * 56) }
    }

    /// A number below `MIRRORINGS` that says which of White's and Black's perspectives are mirrored.
    #[inline(always)]
    pub fn mirroring([white, black]: [Self; 2]) -> usize {
        (white.flip & 1) | (black.flip & 2)
    }

    /// The index of the network input for one bit of one plane.
    #[inline(always)]
    pub fn input(self, plane: usize, bit: usize) -> usize {
        let (twin, flippable) = MIRRORED_PLANES[plane];
        let seen = if self.color == Color::White { plane } else { twin.into() };
        seen * 64 + (bit ^ (self.flip & usize::from(flippable)))
    }
}

/// An upper bound on the active inputs of a legal position, and on the inputs by which two positions differ.
pub const MAX_CHANGES: usize = 1_024;

/// The input features by which two positions differ.
pub struct FeatureDiff {
    inputs: [u16; MAX_CHANGES + 4],
    count: usize,
}

impl FeatureDiff {
    #[inline(always)]
    pub fn new() -> Self {
        Self { inputs: [0; _], count: 0 }
    }

    /// Finds the bits that differ between `before` and `after`. Most planes are equal, and most others differ
    /// by a bit or two, so the loop avoids a branch per plane or bit, which would be mispredicted.
    #[inline(always)]
    pub fn find(&mut self, before: &FeaturePlanes, after: &FeaturePlanes) {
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

    /// The plane and bit index of each changed input.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (usize, usize)> {
        self.inputs[..self.count].iter().map(|&input| (usize::from(input / 64), usize::from(input % 64)))
    }
}
