//! The inputs of the [policy network](super::policy): what a person notices about a move without looking ahead.
//!
//! A feature is one value of one [`FeatureGroup`]. Squares are relative to the side to move. No feature says
//! whether a move mates, or what the reply would be.

use arrayvec::ArrayVec;

use crate::engine::eval::Threats;
use crate::engine::see::{material_lead, orthodox_see, piece_value};
use crate::rules::{BitBoard, Color, Game, Move, Piece, Position, Rank, Rules, Square, attacks};

/// Which dangers the simulated player notices on one turn.
#[derive(Debug, Clone, Copy)]
pub struct DangerAwareness {
    /// Whether the player notices which of their own pieces are attacked.
    pub to_threats: bool,
    /// Whether the player checks that the destination square is safe.
    pub to_safety: bool,
}

/// A group of related policy features. Each group has `SIZES[group]` possible values.
#[derive(Clone, Copy)]
enum FeatureGroup {
    // Features of the position, shared by all of its moves.
    Awareness,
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
    Recapture,
    Special,
    Check,
    SamePieceAgain,
    NearTheirMove,
    NearOurMove,
    NearTheirKing,
    Mobility,
    Line,
    Attack,
    Traps,
    KingFlightsChange,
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
pub const FEATURE_COUNT: usize = STARTS[SIZES.len()];

/// The indexes of the active features of a position or a move.
#[derive(Debug, Default, Clone)]
pub struct PolicyFeatures(pub ArrayVec<u16, 48>);

impl PolicyFeatures {
    fn add(&mut self, kind: FeatureGroup, value: usize) {
        debug_assert!(value < SIZES[kind as usize]);
        self.0.push((STARTS[kind as usize] + value) as u16);
    }

    /// Adds a feature that has separate weights for each piece type.
    fn add_for(&mut self, kind: FeatureGroup, piece: Piece, value: usize) {
        self.add(kind, value * 6 + piece as usize);
    }
}

/// Computes the policy features of one position and its moves.
pub struct FeatureExtractor<'a> {
    position: &'a Position,
    threats: Threats,
    us: Color,
    awareness: DangerAwareness,
    /// The opponent's last move, and whether it captured.
    theirs: Option<(Move, bool)>,
    ours: Option<Move>,
    /// Our pieces that would hang in ordinary chess.
    hanging: BitBoard,
}

impl<'a> FeatureExtractor<'a> {
    /// An extractor for the position of `game` after `plies` plies.
    pub fn new(game: &'a Game, plies: usize, awareness: DangerAwareness) -> Self {
        let position = &game.positions()[plies];
        let (threats, us) = (Threats::of(position), position.side_to_move());
        let earlier = |back: usize| plies.checked_sub(back).and_then(|index| game.ply(index));
        let theirs = earlier(1).map(|ply| (ply.mv, ply.before.victim(ply.mv).is_some()));
        let hanging = hanging(&threats, us);
        Self { position, threats, us, awareness, theirs, ours: earlier(2).map(|ply| ply.mv), hanging }
    }

    /// The features that all moves of the position share, for a player who is used to `rules`.
    pub fn of_turn(&self, rules: Rules) -> PolicyFeatures {
        let (position, us, DangerAwareness { to_threats, to_safety }) =
            (self.position, self.us, self.awareness);
        let pieces = |color, piece| self.threats.bitboards.colored_pieces(color, piece);
        let non_pawn_material: i32 = Piece::ALL[1..5]
            .iter()
            .map(|&piece| piece_value(piece) * position.pieces(piece).len() as i32)
            .sum();
        let minors = pieces(us, Piece::Knight) | pieces(us, Piece::Bishop);
        let mut features = PolicyFeatures::default();
        let mind = [rules == Rules::Orthodox, to_threats, to_safety];
        features
            .add(FeatureGroup::Awareness, mind.into_iter().fold(0, |bits, bit| 2 * bits + usize::from(bit)));
        features.add(FeatureGroup::Phase, (non_pawn_material as usize / 1_000).min(6));
        features.add(
            FeatureGroup::Lead,
            bucket(material_lead(position), [-800, -450, -200, -50, 50, 200, 450, 800]),
        );
        features.add(
            FeatureGroup::Undeveloped,
            (minors & Rank::First.relative_to(us).bitboard()).len().min(4) as usize,
        );
        features.add(FeatureGroup::InCheck, position.is_check().into());
        if to_threats {
            features.add(FeatureGroup::Flights, self.threats.flights(us).len().min(3) as usize);
            let fears = [Piece::Knight, Piece::Bishop, Piece::Rook]
                .map(|piece| usize::from(!self.threats.checks_available(!us, piece).is_empty()));
            features.add(FeatureGroup::ChecksFeared, fears[0] + 2 * fears[1] + 4 * fears[2]);
            features.add(
                FeatureGroup::WorstThreat,
                self.most_valuable(self.hanging).map_or(5, |piece| piece as usize),
            );
        }
        features
    }

    pub fn of_move(&self, mv: Move) -> PolicyFeatures {
        let piece = self.position.piece_on(mv.from).unwrap_or(Piece::Pawn);
        let next = self.position.after(mv);
        let landed = if piece == Piece::King { next.king(self.us) } else { mv.to };
        let played_move =
            PlayedMove { mv, piece, landed, after: Threats::of(&next), gives_check: next.is_check() };
        let mut features = PolicyFeatures::default();
        self.add_geometry(&played_move, &mut features);
        self.add_attacks(&played_move, &mut features);
        if self.awareness.to_threats {
            self.add_defence(&played_move, &mut features);
        }
        if self.awareness.to_safety {
            self.add_safety(&played_move, &mut features);
        }
        features
    }

    /// Adds the features for where the move goes, and how it relates to the last two moves.
    fn add_geometry(
        &self,
        &PlayedMove { mv, piece, landed, .. }: &PlayedMove,
        features: &mut PolicyFeatures,
    ) {
        let (from, to) = (mv.from.relative_to(self.us), landed.relative_to(self.us));
        features.add_for(FeatureGroup::From, piece, from as usize);
        features.add_for(FeatureGroup::To, piece, to as usize);
        features.add_for(
            FeatureGroup::Advance,
            piece,
            bucket(to.rank() as i32 - from.rank() as i32, [-1, 0, 1, 2]),
        );
        if self.position.is_castling(mv) {
            features.add(FeatureGroup::Special, usize::from(landed.file() < mv.from.file()));
        } else if let Some(promotion) = mv.promotion {
            features.add(FeatureGroup::Special, 1 + promotion as usize);
        } else if self.position.castling_pieces(self.us).has(mv.from) {
            features.add(FeatureGroup::Special, 6 + usize::from(piece == Piece::King));
        }
        if let Some(ours) = self.ours {
            features.add(FeatureGroup::NearOurMove, distance(ours.to, landed));
            if ours.to == mv.from {
                features.add_for(FeatureGroup::SamePieceAgain, piece, usize::from(ours.from == mv.to));
            }
        }
        if let Some((theirs, _)) = self.theirs {
            features.add(FeatureGroup::NearTheirMove, distance(theirs.to, landed));
        }
        let pawns = |color| self.threats.bitboards.colored_pieces(color, Piece::Pawn);
        if piece == Piece::Pawn {
            let files = landed.file().bitboard() | landed.file().adjacent();
            let is_passed =
                (pawns(!self.us) & files).into_iter().all(|p| p.relative_to(self.us).rank() <= to.rank());
            let is_supported = attacks::of_pawns(pawns(self.us), self.us).has(landed);
            let shelters = distance(mv.from, self.position.king(self.us)) == 1;
            features.add(
                FeatureGroup::Line,
                4 * usize::from(is_passed) + 2 * usize::from(is_supported) + usize::from(shelters),
            );
        } else if matches!(piece, Piece::Rook | Piece::Queen) {
            let is_open = |color| usize::from(pawns(color).is_disjoint(landed.file().bitboard()));
            let changes = usize::from(landed.file() != mv.from.file());
            features.add(
                FeatureGroup::Line,
                8 * (piece as usize - 2) + 4 * changes + 2 * is_open(self.us) + is_open(!self.us),
            );
        }
    }

    /// Adds the features for what the move captures, attacks or traps.
    fn add_attacks(
        &self,
        &PlayedMove { mv, piece, landed, ref after, gives_check }: &PlayedMove,
        features: &mut PolicyFeatures,
    ) {
        let (us, before) = (self.us, &self.threats);
        if let Some(square) = self.position.victim(mv) {
            features.add_for(
                FeatureGroup::Capture,
                piece,
                self.position.piece_on(square).map_or(0, |it| it as usize),
            );
            let just_moved = self.theirs.filter(|(theirs, _)| theirs.to == square);
            features.add(
                FeatureGroup::Recapture,
                just_moved.map_or(0, |(_, captured)| 1 + usize::from(captured)),
            );
        }
        if gives_check {
            features.add_for(FeatureGroup::Check, piece, usize::from(after.flights(!us).len() > 1));
        }
        let king = self.position.king(!us);
        features.add_for(FeatureGroup::NearTheirKing, piece, distance(landed, king));
        let reach = |threats: &Threats, square| attacks::of(piece, us, square, threats.bitboards.occupied());
        let (old, new) = (reach(before, mv.from), reach(after, landed));
        let freedom = |reach: BitBoard| (reach & !after.bitboards.sides[us as usize]).len() as i32;
        features.add_for(
            FeatureGroup::Mobility,
            piece,
            bucket(freedom(new) - freedom(old), [-4, -1, 0, 1, 3, 6]),
        );
        for (kind, &prey) in Piece::ALL[..5].iter().enumerate() {
            let pieces = after.bitboards.colored_pieces(!us, prey);
            let targets = pieces & new & !old;
            if !targets.is_empty() {
                let is_loose = !(targets & !after.attacked_by(!us)).is_empty();
                features.add_for(FeatureGroup::Attack, piece, 2 * kind + usize::from(is_loose));
            }
            let newly = [
                after.capturable() & !before.capturable(),
                after.no_escape & !before.no_escape,
                after.one_escape & !before.one_escape,
            ];
            if let Some(how) = newly.iter().position(|squares| !squares.is_disjoint(pieces)) {
                features.add(FeatureGroup::Traps, 3 * kind + how);
            }
        }
        let flights = |threats: &Threats| threats.flights(us).len() as i32;
        features
            .add(FeatureGroup::KingFlightsChange, bucket(flights(after) - flights(before), [-1, 0, 1, 2]));
    }

    /// Adds the features for how the move answers existing threats.
    fn add_defence(
        &self,
        &PlayedMove { mv, piece, ref after, .. }: &PlayedMove,
        features: &mut PolicyFeatures,
    ) {
        features.add_for(
            FeatureGroup::Flees,
            piece,
            danger_code(&self.threats, self.us, mv.from, self.hanging),
        );
        let saved = self.hanging & !mv.from.bitboard() & !hanging(after, self.us);
        if let Some(saved) = self.most_valuable(saved) {
            features.add(FeatureGroup::Guards, saved as usize);
        }
        let feared = |threats: &Threats| {
            let squares =
                Piece::ALL[..5].iter().map(|&piece| threats.checks_available(!self.us, piece).len());
            squares.sum::<u32>() as i32
        };
        features.add(FeatureGroup::Parries, bucket(feared(after) - feared(&self.threats), [0, 1]));
    }

    /// Adds the features for the new dangers that the move creates for its own side.
    fn add_safety(
        &self,
        &PlayedMove { mv, piece, landed, ref after, .. }: &PlayedMove,
        features: &mut PolicyFeatures,
    ) {
        let now_hanging = hanging(after, self.us);
        features.add_for(FeatureGroup::Lands, piece, danger_code(after, self.us, landed, now_hanging));
        if piece != Piece::King {
            let balance = bucket(orthodox_see(self.position, mv), [-600, -280, -150, -50, 50, 150, 280, 600]);
            features
                .add(FeatureGroup::Exchange, 2 * balance + usize::from(self.position.victim(mv).is_some()));
        }
        if let Some(left) =
            self.most_valuable(now_hanging & !self.hanging & !landed.bitboard() & !mv.to.bitboard())
        {
            features.add(FeatureGroup::Abandons, left as usize);
        }
    }

    /// The most valuable piece type on these squares, not counting kings.
    fn most_valuable(&self, squares: BitBoard) -> Option<Piece> {
        Piece::ALL[..5].iter().copied().rfind(|&piece| !self.position.pieces(piece).is_disjoint(squares))
    }
}

/// A move, with the attack maps of the position after it.
struct PlayedMove {
    mv: Move,
    piece: Piece,
    /// The square where the piece ends up. For castling this is not `mv.to`.
    landed: Square,
    after: Threats,
    gives_check: bool,
}

/// A side's pieces that are attacked by a cheaper one, or attacked and not defended.
fn hanging(threats: &Threats, color: Color) -> BitBoard {
    let [pawns, knights, bishops, rooks, ..] = threats.piece_attacks[!color as usize];
    let pieces = |piece| threats.bitboards.colored_pieces(color, piece);
    let ours = threats.bitboards.sides[color as usize] & !pieces(Piece::King);
    (ours & threats.attacked_by(!color) & !threats.attacked_by(color))
        | (ours & !pieces(Piece::Pawn) & pawns)
        | ((pieces(Piece::Rook) | pieces(Piece::Queen)) & (knights | bishops))
        | (pieces(Piece::Queen) & rooks)
}

/// A code from 0 to 11 that says whether a piece is safe, attacked or hanging, and how many escapes it has.
fn danger_code(threats: &Threats, color: Color, square: Square, hanging: BitBoard) -> usize {
    let danger = usize::from(threats.attacked_by(!color).has(square)) + usize::from(hanging.has(square));
    4 * danger + 2 * usize::from(threats.no_escape.has(square)) + usize::from(threats.one_escape.has(square))
}

/// The bucket of `value`: how many of the ascending `bounds` it reaches.
fn bucket<const N: usize>(value: i32, bounds: [i32; N]) -> usize {
    bounds.into_iter().filter(|&bound| value >= bound).count()
}

/// The distance between two squares in king moves.
pub(super) fn distance(a: Square, b: Square) -> usize {
    (a.file() as usize).abs_diff(b.file() as usize).max((a.rank() as usize).abs_diff(b.rank() as usize))
}
