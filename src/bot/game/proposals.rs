//! What the server will do with a takeback proposal, as far as earlier ones tell.

use super::view::Change;
use crate::bot::Time;
use crate::bot::time::seconds;
use crate::wire::{Color, GameState};

/// A proposal that the server will not let go of must not cost the game.
const MOST_WITHDRAWALS: u32 = 3;

#[derive(Default)]
pub struct Proposals {
    /// Those declined or withdrawn since one was last accepted.
    failures: u32,
    cool_until: Time,
    /// Attempts in vain to withdraw ours.
    withdrawals: u32,
}

impl Proposals {
    pub fn follow(&mut self, previous: &GameState, change: Change, us: Color, now: Time) {
        let theirs_went = previous.offers_takeback(!us) && !change.they_propose;
        let ours_went = previous.offers_takeback(us) && !change.we_propose;
        if change.taken_back {
            self.failures = 0;
        } else if theirs_went || ours_went {
            self.failures = (self.failures + 1).min(10);
            self.cool_until = now + seconds(10) * self.failures.pow(2);
        }
        if !change.we_propose {
            self.withdrawals = 0;
        }
    }

    pub fn withdrawal_failed(&mut self) {
        self.withdrawals += 1;
    }

    /// After the n-th proposal that came to nothing, Lichess ignores others for 10 n² seconds.
    pub fn cool_until(&self) -> Time {
        self.cool_until
    }

    pub fn may_withdraw(&self) -> bool {
        self.withdrawals < MOST_WITHDRAWALS
    }
}
