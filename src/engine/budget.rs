//! Time management: how long to search for one move.

use std::time::Duration;

/// The time limit for each side's first move. A long wait there looks like a hang to the opponent.
const FIRST_MOVE: Duration = Duration::from_secs(1);
/// The smallest hard limit: enough to finish the first iteration and play a sensible move.
const MIN_TIME: Duration = Duration::from_millis(1);

/// The clock of the side to move.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Clock {
    /// The time left on the clock.
    pub remaining: Duration,
    /// Time added after each move.
    pub increment: Duration,
    /// The moves until the next time control, if there is one.
    pub moves_to_go: Option<u32>,
}

/// The time allowed for one search.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Budget {
    /// The soft time limit. The search takes less for an obvious move, and more when the best move keeps
    /// changing.
    pub soft: Duration,
    /// The hard time limit: the search stops here even in the middle of an iteration.
    pub hard: Duration,
}

impl Budget {
    /// A budget that uses all of `time`, as UCI's `movetime` does.
    pub const fn fixed(time: Duration) -> Self {
        Self { soft: Duration::MAX, hard: time }
    }

    /// The share of the clock to spend on a move after `ply` plies, when every move also costs `overhead`
    /// (mostly network lag).
    ///
    /// The overhead of up to 60 future moves is reserved first. So in a long game with no increment, the engine
    /// ends up moving instantly but does not lose on time.
    pub fn for_move(clock: Clock, ply: usize, overhead: Duration) -> Self {
        // Games are decided early, so the first moves get the larger shares.
        let expected = 24 + (ply / 8).min(16) as u32;
        let moves = clock.moves_to_go.map_or(expected, |moves| moves.clamp(1, expected));
        let reserved_moves = clock.moves_to_go.map_or(60, |moves| moves.clamp(1, 60));
        let drain = overhead.saturating_sub(clock.increment).saturating_mul(reserved_moves);
        let usable = clock.remaining.saturating_sub(overhead);
        let gain = clock.increment.saturating_sub(overhead);

        let aim = (usable.saturating_sub(drain) / moves).saturating_add(gain / 4 * 3);
        let ceiling = if moves == 1 { usable / 5 * 4 } else { usable / 3 };
        let hard = aim.saturating_mul(4).min(ceiling).max(MIN_TIME);
        let budget = Self { soft: aim.min(hard), hard };
        if ply < 2 { budget.at_most(FIRST_MOVE) } else { budget }
    }

    /// Combines a fixed time per move with a budget from the clock. If both are given, `move_time` caps
    /// `on_clock`.
    pub(crate) fn combined(move_time: Option<Duration>, on_clock: Option<Self>) -> Option<Self> {
        match (move_time, on_clock) {
            (Some(time), Some(budget)) => Some(budget.at_most(time)),
            (Some(time), None) => Some(Self::fixed(time)),
            (None, _) => on_clock,
        }
    }

    /// This budget with both limits capped at `limit`.
    #[must_use]
    pub(crate) fn at_most(self, limit: Duration) -> Self {
        Self { soft: self.soft.min(limit), hard: self.hard.min(limit) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clock(seconds: u64, increment: u64) -> Clock {
        let (remaining, increment) = (Duration::from_secs(seconds), Duration::from_secs(increment));
        Clock { remaining, increment, moves_to_go: None }
    }

    #[test]
    fn the_first_move_is_short_on_any_clock() {
        assert_eq!(Budget::for_move(clock(10_800, 60), 1, Duration::ZERO).hard, FIRST_MOVE);
        assert!(Budget::for_move(clock(10_800, 60), 2, Duration::ZERO).soft > Duration::from_secs(60));
    }

    #[test]
    fn a_large_increment_is_not_spent_before_it_arrives() {
        let budget = Budget::for_move(clock(1, 60), 40, Duration::from_millis(100));
        assert!(budget.soft <= budget.hard && budget.hard <= Duration::from_millis(300));
    }

    #[test]
    fn a_lagging_bullet_game_thinks_early_and_lasts_a_hundred_moves() {
        let (lag, mut clock, mut thought) = (Duration::from_millis(250), clock(60, 0), Duration::ZERO);
        for number in 1..=100 {
            let spent = Budget::for_move(clock, 2 * number, lag).soft;
            clock.remaining = clock.remaining.checked_sub(spent + lag).expect("time left");
            thought += if number <= 40 { spent } else { Duration::ZERO };
        }
        assert!(thought > Duration::from_secs(20), "{thought:?}");
    }

    #[test]
    fn extreme_clocks_do_not_overflow() {
        let endless = Clock { remaining: Duration::MAX, increment: Duration::MAX, moves_to_go: Some(0) };
        assert!(Budget::for_move(endless, 9, Duration::ZERO).hard > Duration::from_secs(3600));
        assert_eq!(Budget::for_move(clock(0, 0), usize::MAX, Duration::MAX).hard, MIN_TIME);
    }
}
