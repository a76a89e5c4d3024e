//! Logistic regression of game results on a few numbers known when each game began.

use std::array;

use crate::lab::matches::{CONFIDENCE_95, Elo};

/// Elo per unit of log-odds.
const ELO_SCALE: f64 = 400.0 / std::f64::consts::LN_10;
/// A small ridge penalty, which keeps a weight finite when its input predicts every result, or is always zero.
const RIDGE: f64 = 0.01;
const NEWTON_STEPS: usize = 30;

/// One game: its inputs, and its result from 0 to 1.
pub type RegressionSample<const N: usize> = ([f64; N], f64);

/// Fits the regression by Newton's method, and returns the Elo value of one unit of each input.
pub fn fit<const N: usize>(samples: &[RegressionSample<N>]) -> [Elo; N] {
    let mut weights = [0.0; N];
    let mut covariance = [[0.0; N]; N];
    let mut dispersion = 1.0;
    for _ in 0..NEWTON_STEPS {
        let mut gradient = weights.map(|weight| -RIDGE * weight);
        let mut curvature = diagonal::<N>(RIDGE);
        // Draws make results vary less than coin tosses, so errors are scaled by the ratio of the two
        // variances. Both start with one imaginary toss, to keep the ratio above zero.
        let (mut observed_variance, mut coin_variance) = (0.25, 0.25);
        for (inputs, result) in samples {
            let expected = 1.0 / (1.0 + (-dot(inputs, &weights)).exp());
            let variance = expected * (1.0 - expected);
            add_scaled(&mut gradient, inputs, result - expected);
            for (row, input) in curvature.iter_mut().zip(inputs) {
                add_scaled(row, inputs, input * variance);
            }
            observed_variance += (result - expected).powi(2);
            coin_variance += variance;
        }
        covariance = inverse(curvature);
        dispersion = observed_variance / coin_variance;
        add_scaled(&mut weights, &covariance.map(|row| dot(&row, &gradient)), 1.0);
    }
    array::from_fn(|input| Elo {
        difference: ELO_SCALE * weights[input],
        error: ELO_SCALE * CONFIDENCE_95 * (dispersion * covariance[input][input]).sqrt(),
    })
}

/// Gauss-Jordan elimination. The matrix is positive definite, so no pivot is zero.
fn inverse<const N: usize>(mut matrix: [[f64; N]; N]) -> [[f64; N]; N] {
    let mut inverse = diagonal(1.0);
    for pivot in 0..N {
        let scale = matrix[pivot][pivot];
        let (left, right) = (matrix[pivot].map(|cell| cell / scale), inverse[pivot].map(|cell| cell / scale));
        for (row, inverse_row) in matrix.iter_mut().zip(&mut inverse) {
            let factor = -row[pivot];
            add_scaled(row, &left, factor);
            add_scaled(inverse_row, &right, factor);
        }
        matrix[pivot] = left;
        inverse[pivot] = right;
    }
    inverse
}

fn diagonal<const N: usize>(value: f64) -> [[f64; N]; N] {
    array::from_fn(|row| array::from_fn(|column| if row == column { value } else { 0.0 }))
}

fn dot<const N: usize>(left: &[f64; N], right: &[f64; N]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

fn add_scaled<const N: usize>(sum: &mut [f64; N], term: &[f64; N], factor: f64) {
    sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += term * factor);
}
