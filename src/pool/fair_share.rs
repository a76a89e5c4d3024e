//! Dividing the threads among accounts, so that nobody gains by playing more games at once.

use std::collections::HashMap;

/// The fraction of a thread that each of `account`'s moves gets. `rivals` lists the account of every move
/// that wants a thread. Accounts get equal shares, and any share that an account cannot use goes to the
/// others (max-min fairness).
pub fn per_move<'a>(account: &str, rivals: impl Iterator<Item = &'a str>, threads: usize) -> f64 {
    let mut moves = HashMap::<&str, usize>::new();
    rivals.for_each(|rival| *moves.entry(rival).or_default() += 1);
    let own = moves.get(account).copied().unwrap_or(1) as f64;
    let mut counts: Vec<usize> = moves.into_values().collect();
    counts.sort_unstable();
    let mut left = threads as f64;
    for (served, &count) in counts.iter().enumerate() {
        let even = left / (counts.len() - served) as f64;
        if count as f64 > even {
            return (even / own).min(1.0);
        }
        left -= count as f64;
    }
    1.0
}
