//! Predicts whether the server will take a takeback proposal, from what happened to earlier ones.

use super::view::StateDiff;
use crate::bot::Time;
use crate::bot::time::seconds;
use crate::wire::{Color, GameState};

/// The most attempts to withdraw our proposal. The bot then plays on rather than lose on time.
const MOST_WITHDRAWALS: u32 = 3;

/// Tracks the period in which Lichess ignores takeback proposals after a failed one.
#[derive(Default)]
pub struct TakebackCooldown {
    /// The number of proposals declined or withdrawn since one was last accepted.
    failures: u32,
    cooldown_until: Time,
    /// The number of failed attempts to withdraw our open proposal.
    withdrawals: u32,
}

impl TakebackCooldown {
    pub fn apply_state(&mut self, previous: &GameState, change: StateDiff, us: Color, now: Time) {
        let theirs_went = previous.offers_takeback(!us) && !change.they_propose;
        let ours_went = previous.offers_takeback(us) && !change.we_propose;
        if change.taken_back {
            self.failures = 0;
        } else if theirs_went || ours_went {
            self.failures = (self.failures + 1).min(10);
            self.cooldown_until = now + seconds(10) * self.failures.pow(2);
        }
        if !change.we_propose {
            self.withdrawals = 0;
        }
    }

    pub fn withdrawal_failed(&mut self) {
        self.withdrawals += 1;
    }

    /// When the cooldown ends. After the n-th failed proposal, Lichess ignores new ones for 10 n² seconds.
    pub fn cooldown_until(&self) -> Time {
        self.cooldown_until
    }

    pub fn may_withdraw(&self) -> bool {
        self.withdrawals < MOST_WITHDRAWALS
    }
}
