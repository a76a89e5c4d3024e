//! A policy network in floating point, with its loss and gradient. The levels' intuition and the search's prior
//! both have this shape.

use std::f32::consts::LN_2;

use fastrand::Rng;

use crate::engine::{levels, prior};

pub const WIDTH: usize = prior::WIDTH;
const _: () = assert!(WIDTH == levels::policy::WIDTH);

type Row = [f32; WIDTH];

/// One number for each weight of a policy network: a row for each feature, then the output rows. It holds the
/// weights, a gradient, or an Adam moment.
#[derive(Clone)]
pub struct Weights(pub Vec<Row>);

/// One training example: the features of a position and of its moves, with the played move first.
#[derive(Default)]
pub struct PolicyExample {
    pub position: Vec<u16>,
    /// The features of all moves, one move after another.
    features: Vec<u16>,
    moves: Vec<ExampleMove>,
}

struct ExampleMove {
    features: std::ops::Range<usize>,
    output_row: usize,
    /// The hidden layer and the logit, which the forward pass fills in.
    hidden: Row,
    logit: f32,
}

impl PolicyExample {
    pub fn clear(&mut self) {
        self.position.clear();
        self.features.clear();
        self.moves.clear();
    }

    #[inline(always)]
    pub fn push_move(&mut self, features: &[&[u16]], output_row: usize) {
        let start = self.features.len();
        features.iter().for_each(|part| self.features.extend_from_slice(part));
        let features = start..self.features.len();
        self.moves.push(ExampleMove { features, output_row, hidden: [0.0; WIDTH], logit: 0.0 });
    }
}

impl Weights {
    pub fn zero(rows: usize) -> Self {
        Self(vec![[0.0; WIDTH]; rows])
    }

    pub fn random(features: usize, outputs: usize, random: &mut Rng) -> Self {
        let mut weights = Self::zero(features + outputs);
        weights.0.as_flattened_mut().iter_mut().for_each(|weight| *weight = (random.f32() - 0.5) * 0.1);
        weights.0[features..].fill(std::array::from_fn(|n| if n % 2 == 0 { 0.5 } else { -0.5 }));
        weights
    }

    #[inline(always)]
    fn sum(&self, mut sums: Row, features: &[u16]) -> Row {
        for &feature in features {
            add(&mut sums, &self.0[usize::from(feature)]);
        }
        sums
    }

    /// The cross-entropy loss of the played move, in nats. If `gradient` is given, the loss's gradient is added
    /// to it.
    #[inline(always)]
    pub fn cross_entropy(&self, example: &mut PolicyExample, gradient: Option<&mut Self>) -> f32 {
        let position = self.sum([0.0; WIDTH], &example.position);
        let mut top = f32::MIN;
        for mv in &mut example.moves {
            let (sums, output) =
                (self.sum(position, &example.features[mv.features.clone()]), &self.0[mv.output_row]);
            // Keep eight running sums so that the loop vectorises.
            let mut lanes = [0.0; 8];
            for n in 0..WIDTH {
                mv.hidden[n] = if sums[n] > 0.0 { sums[n] } else { 0.0 };
                lanes[n % 8] += mv.hidden[n] * output[n];
            }
            mv.logit = LN_2 * lanes.iter().sum::<f32>();
            top = top.max(mv.logit);
        }
        let odds: Vec<f32> = example.moves.iter().map(|mv| (mv.logit - top).max(-40.0).exp()).collect();
        let total: f32 = odds.iter().sum();
        if let Some(gradient) = gradient {
            let mut shared = [0.0; WIDTH];
            for (index, mv) in example.moves.iter().enumerate() {
                let grad = LN_2 * (odds[index] / total - f32::from(index == 0));
                let (output, mut inner, mut outer) = (&self.0[mv.output_row], [0.0; WIDTH], [0.0; WIDTH]);
                for n in 0..WIDTH {
                    inner[n] = if mv.hidden[n] > 0.0 { grad * output[n] } else { 0.0 };
                    outer[n] = grad * mv.hidden[n];
                }
                add(&mut gradient.0[mv.output_row], &outer);
                add(&mut shared, &inner);
                for &feature in &example.features[mv.features.clone()] {
                    add(&mut gradient.0[usize::from(feature)], &inner);
                }
            }
            for &feature in &example.position {
                add(&mut gradient.0[usize::from(feature)], &shared);
            }
        }
        (total / odds[0]).ln()
    }

    /// The weights multiplied by `unit` and rounded, as the bytes of a file that starts with `magic`.
    pub fn quantise(&self, magic: &[u8], unit: i32) -> Vec<u8> {
        let rounded = self.0.as_flattened().iter().map(|weight| (weight * unit as f32).round() as i16);
        magic.iter().copied().chain(rounded.flat_map(i16::to_le_bytes)).collect()
    }
}

#[inline(always)]
fn add(sums: &mut Row, row: &Row) {
    for n in 0..WIDTH {
        sums[n] += row[n];
    }
}
