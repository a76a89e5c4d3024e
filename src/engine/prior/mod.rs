//! The prior network: how likely each quiet move is to be the best one, before any search.
//!
//! Trap Chess has no exchange evaluation to sort quiet moves by, so level 20 orders, reduces and prunes them by
//! this policy. It is trained on the moves of self-play.
//!
//! The [features] of the position and of the move feed one hidden ReLU layer. The move's logit is the dot
//! product of that layer with an output row, which the piece type and the destination choose. A file is `MAGIC`,
//! a row of weights for each feature, and the output rows, as little-endian `i16`.

pub mod features;

use std::sync::LazyLock;

use self::features::{FEATURE_COUNT, OUTPUT_COUNT, PriorFeatures, SquareFeatures};
use super::eval::kernel::dot;
use super::logit::DOUBLING;
use crate::rules::{Move, Piece, Rules, Square};

pub const WIDTH: usize = 32;
/// The quantisation factor: weights are stored multiplied by this.
pub const UNIT: i32 = 512;
pub const MAGIC: &[u8; 8] = b"TRAPPRI1";
const ROWS: usize = FEATURE_COUNT + OUTPUT_COUNT;

/// One value for each hidden neuron.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Row([i16; WIDTH]);

/// The prior network's weights: a row for each feature, then the output rows.
pub struct PriorNetwork(Box<[Row; ROWS]>);

impl PriorNetwork {
    /// The built-in network for `rules`. It is parsed when it is first needed.
    pub fn shipped(rules: Rules) -> &'static Self {
        fn embedded(bytes: &[u8]) -> PriorNetwork {
            PriorNetwork::from_bytes(bytes).expect("a built-in prior network fits its features")
        }
        static TRAP: LazyLock<PriorNetwork> = LazyLock::new(|| embedded(include_bytes!("trapchess.prior")));
        static ORTHODOX: LazyLock<PriorNetwork> =
            LazyLock::new(|| embedded(include_bytes!("orthodox.prior")));
        if rules == Rules::Orthodox { &ORTHODOX } else { &TRAP }
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let body = bytes.strip_prefix(MAGIC).filter(|body| body.len() == ROWS * size_of::<Row>())?;
        let row = |pairs: &[[u8; 2]; WIDTH]| Row(pairs.map(i16::from_le_bytes));
        let rows: Box<[Row]> = body.as_chunks().0.as_chunks().0.iter().map(row).collect();
        rows.try_into().ok().map(Self)
    }

    /// The hidden layer's sums for the position.
    #[inline(always)]
    pub fn position_sums(&self, features: &PriorFeatures<'_>) -> Row {
        let mut sums = Row([0; WIDTH]);
        features.of_position(
            #[inline(always)]
            |feature| sums.add(&self.0[feature]),
        );
        sums
    }

    /// The `position` sums, plus the features of the piece on `from`. A pawn's destination says enough about its
    /// origin, so it has none.
    #[inline(always)]
    pub fn origin_sums(
        &self,
        features: &PriorFeatures<'_>,
        position: Row,
        piece: Piece,
        from: Square,
    ) -> Row {
        if piece == Piece::Pawn { position } else { self.with(position, features.of_origin(piece, from)) }
    }

    /// A quiet move's logit, given the sums of its `origin`. Only differences between the moves of one position
    /// are meaningful.
    #[inline(always)]
    pub fn logit(&self, features: &PriorFeatures<'_>, origin: Row, piece: Piece, mv: Move) -> i32 {
        let mut sums = self.with(origin, features.of_destination(piece, mv));
        for sum in &mut sums.0 {
            *sum = (*sum).max(0);
        }
        let output = &self.0[FEATURE_COUNT + features.output(piece, mv)];
        let total = dot(&sums.0, &output.0);
        total / (UNIT * UNIT / DOUBLING)
    }

    #[inline(always)]
    fn with(&self, mut sums: Row, features: SquareFeatures) -> Row {
        for feature in features {
            sums.add(&self.0[feature]);
        }
        sums
    }
}

impl Row {
    #[inline(always)]
    fn add(&mut self, other: &Self) {
        for neuron in 0..WIDTH {
            self.0[neuron] = self.0[neuron].wrapping_add(other.0[neuron]);
        }
    }
}
