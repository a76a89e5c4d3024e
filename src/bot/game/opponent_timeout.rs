//! How long the bot waits for the opponent to accept a takeback or a draw, and whether it asks at all.

use std::time::Duration;

use super::view::GameView;
use crate::bot::Time;
use crate::bot::time::seconds;

/// The wait for a takeback unless the operator has set one. A newcomer gets longer, to notice, read and
/// understand.
const WAIT: Duration = seconds(30);
const NEWCOMER_WAIT: Duration = seconds(60);
const UNLIMITED_WAIT: Duration = seconds(24 * 3600);
/// Nobody can answer faster than this, so if the bot cannot wait this long it asks for no takeback.
pub const SHORTEST_WAIT: Duration = seconds(1);
/// In a correspondence game, the time that the bot keeps in hand to withdraw its request and search.
const RESERVE: Duration = seconds(600);

/// How long the bot waits for the opponent to accept a takeback or a draw.
#[derive(Clone, Copy, Debug)]
pub struct OpponentTimeout {
    /// The length of the wait, from the moment that the opponent has been told what to do.
    pub wait: Duration,
    /// The latest end of the wait that the bot's own clock allows.
    pub limit: Time,
}

impl OpponentTimeout {
    /// The timeout for a wait that begins now. See [`is_worth_asking`] for whether to wait at all.
    pub fn new(view: &GameView) -> Self {
        let settings = &view.settings.referee;
        let is_newcomer = !view.profile.knows_rule && !view.record.opponent.is_bot();
        let configured =
            settings.wait.into_iter().chain(settings.newcomer_wait.filter(|_| is_newcomer)).min();
        let (usual, share) = match (view.clock(), view.record.days_per_turn) {
            (Some(clock), _) => (if is_newcomer { NEWCOMER_WAIT } else { WAIT }, clock / 4),
            (None, Some(_)) => {
                let left = view.state.time(view.us()).saturating_sub(view.now - view.state_at);
                (Duration::MAX, left - RESERVE.min(left / 2))
            }
            (None, None) => (UNLIMITED_WAIT, Duration::MAX),
        };
        // On the opponent's move the wait costs the bot nothing.
        let limit = view.now + if view.our_turn() { share } else { share.max(usual.min(UNLIMITED_WAIT)) };
        Self { wait: configured.unwrap_or(usual), limit }
    }

    /// The end of a wait that begins at `moment`.
    pub fn after(self, moment: Time) -> Time {
        (moment + self.wait).min(self.limit)
    }
}

/// Whether the opponent might agree to a takeback or a draw that only the trap rule calls for.
pub fn is_worth_asking(view: &GameView) -> bool {
    !view.record.opponent.is_bot() && !view.profile.refused
}

/// Whether the operator's wait leaves this opponent no time for a takeback, so that none is asked for.
pub fn is_never_asked(view: &GameView) -> bool {
    OpponentTimeout::new(view).wait < SHORTEST_WAIT
}
