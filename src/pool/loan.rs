//! Lending a thread of the long moves to a hint or to live analysis, which would otherwise get none
//! for as long as games go on.
//!
//! The time comes out of the move's thinking, so the move is no later for it.

use std::time::{Duration, Instant};

/// The longest loan, and an analysis's turn when one other is waiting.
pub const SLICE: Duration = Duration::from_millis(600);

/// A move that is due sooner than this lends nothing.
pub const SLACK: Duration = Duration::from_secs(5);

/// A loan is followed by a pause this many times as long, so loans take a quarter of a thread at most.
const PAUSE: u32 = 3;

/// The loans to one kind of work, one at a time.
#[derive(Debug)]
pub struct Lender<K> {
    loan: Option<Loan<K>>,
    paused_until: Option<Instant>,
}

#[derive(Clone, Copy, Debug)]
struct Loan<K> {
    borrower: K,
    since: Instant,
}

impl<K: Copy + Eq> Lender<K> {
    pub fn new() -> Self {
        Self { loan: None, paused_until: None }
    }

    pub fn can_lend(&self, now: Instant) -> bool {
        self.loan.is_none() && self.paused_until.is_none_or(|until| until <= now)
    }

    pub fn lend(&mut self, borrower: K, now: Instant) {
        self.loan = Some(Loan { borrower, since: now });
    }

    /// If `key` is the borrower: it ranks like a move that is due then.
    pub fn ranks_as(&self, key: K) -> Option<Instant> {
        self.loan.filter(|loan| loan.borrower == key).map(|loan| loan.since + SLACK)
    }

    /// The borrower, if its time is up.
    pub fn overdue(&self, now: Instant) -> Option<K> {
        self.loan.filter(|loan| loan.since + SLICE <= now).map(|loan| loan.borrower)
    }

    /// Ends the loan, if it is to `key`.
    pub fn recall(&mut self, key: K, now: Instant) {
        if let Some(loan) = self.loan.take_if(|loan| loan.borrower == key) {
            self.paused_until = Some(now + (now - loan.since).min(SLICE) * PAUSE);
        }
    }

    /// When the loan or the pause ends.
    pub fn next_change(&self) -> Option<Instant> {
        self.loan.map(|loan| loan.since + SLICE).or(self.paused_until)
    }
}
