//! How long the bot searches for a move, how long it pauses before sending it, and how long it waits for the
//! opponent.

use std::time::Duration;

use super::view::GameView;
use crate::bot::Time;
use crate::bot::time::seconds;
use crate::engine::{Budget, Clock, Level};
use crate::rules::Move;

/// The pause before a move of middling difficulty, if the clock allows.
const USUAL_PAUSE: Duration = seconds(3);
/// With less than this on the clock there is no pausing.
const TIME_TROUBLE: Duration = seconds(15);
/// People play their first moves from habit.
const OPENING_PLIES: usize = 8;
/// The wait for a takeback unless the operator has set one. A newcomer gets longer, to notice, read and
/// understand.
const WAIT: Duration = seconds(30);
const NEWCOMER_WAIT: Duration = seconds(60);
const UNLIMITED_WAIT: Duration = seconds(24 * 3600);
/// Nobody can answer faster than this, so if the bot cannot wait this long it asks for no takeback.
pub const SHORTEST_WAIT: Duration = seconds(1);
/// In a correspondence game, the time that the bot keeps in hand to withdraw its request and search.
const RESERVE: Duration = seconds(600);

/// The time for the move that is due now.
pub fn budget(view: &GameView) -> Budget {
    let settings = &view.settings.clock;
    let (us, ply) = (view.us(), view.board.len());
    let budget = match (view.clock(), view.record.days_per_turn) {
        (Some(clock), _) => {
            // The usual lag is paid on every move, and a spike must be affordable on this one.
            let remaining = clock - view.lag.worst().min(clock / 2);
            let clock = Clock { remaining, increment: view.state.increment(us), moves_to_go: None };
            Budget::for_move(clock, ply.max(2), view.lag.usual() + settings.overhead)
                .at_most(settings.max_move)
        }
        (None, days) => {
            let budget = Budget { soft: settings.correspondence / 2, hard: settings.correspondence };
            let left = view.state.time(us).saturating_sub(view.now - view.state_at);
            match days {
                Some(_) => budget.at_most(left / 4),
                None if view.state.time(us).is_zero() => budget,
                // An unlimited game shows weeks. A server that shows less may be running a clock after all.
                None => budget.at_most(left / 20),
            }
        }
    };
    if ply < 2 { budget.at_most(settings.first_move) } else { budget }
}

/// How long after the turn began `mv` should be sent, so that it looks thought about. The pause
/// comes out of the time that the full engine would have spent, so it never risks the clock.
pub fn pause(mv: Move, doubt: f32, view: &GameView) -> Duration {
    let short_of_time = view.clock().is_some_and(|clock| clock < TIME_TROUBLE);
    if !view.settings.clock.pace || view.record.level == Level::MAX || short_of_time {
        return Duration::ZERO;
    }
    let ply = view.board.len();
    let recaptures = view.board.plies().next_back().is_some_and(|last| {
        last.before.victim(last.mv).is_some() && view.board.position().victim(mv) == Some(last.mv.to)
    });
    let doubt = if doubt.is_finite() { f64::from(doubt.clamp(0.0, 1.0)) } else { 0.0 };
    let effort = if recaptures { 0.2 } else { 0.4 + 1.4 * doubt };
    let habit = if ply < OPENING_PLIES { 0.5 } else { 1.0 };
    let jitter = 0.75 + fastrand::Rng::with_seed(view.record.seed ^ ply as u64).f64() / 2.0;
    let affordable = budget(view).soft;
    USUAL_PAUSE.min(affordable / 2).mul_f64(effort * habit * jitter).min(affordable)
}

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
