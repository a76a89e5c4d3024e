//! Integer logits, in which the policy and prior networks say how likely a move is.

/// The unit of logits: a move that is twice as likely has a logit that is higher by this much.
pub const DOUBLING: i32 = 256;

/// The logarithm of the sum of the exponentials of `logits`, which is the softmax's denominator: a move's logit
/// minus this is the logarithm of its probability. It is linear between powers of two, and so within a tenth of a
/// doubling.
#[inline(always)]
pub fn log_sum_exp(logits: &[i32]) -> i32 {
    const ONE: i32 = 1 << 20;
    let top = logits.iter().fold(i32::MIN, |top, &logit| top.max(logit));
    let mut sum = 0;
    for &logit in logits {
        let below = (top - logit).min(20 * DOUBLING) as u32;
        sum += (ONE - (below % DOUBLING as u32) as i32 * (ONE / 2 / DOUBLING)) >> (below / DOUBLING as u32);
    }
    let doublings = sum.max(ONE).ilog2() - ONE.ilog2();
    top + doublings as i32 * DOUBLING + ((sum >> doublings) - ONE) / (ONE / DOUBLING)
}
