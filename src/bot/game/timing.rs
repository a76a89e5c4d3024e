//! How long a move may take, how long it should seem to, and how long the opponent is waited for.

use std::time::Duration;

use super::view::View;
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
/// The waits for a takeback unless the operator has set one. A newcomer has to notice, read and understand.
const WAIT: Duration = seconds(30);
const NEWCOMER_WAIT: Duration = seconds(60);
const UNLIMITED_WAIT: Duration = seconds(24 * 3600);
/// Nobody can answer faster, so with less to spare the bot does not ask.
pub const SHORTEST_WAIT: Duration = seconds(1);
/// What is kept back of days for a move, to withdraw the request and think.
const RESERVE: Duration = seconds(600);

/// The time for the move that is due now.
pub fn budget(view: &View) -> Budget {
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
pub fn pause(mv: Move, doubt: f32, view: &View) -> Duration {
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
    let whim = 0.75 + fastrand::Rng::with_seed(view.record.seed ^ ply as u64).f64() / 2.0;
    let affordable = budget(view).soft;
    USUAL_PAUSE.min(affordable / 2).mul_f64(effort * habit * whim).min(affordable)
}

/// How long the opponent is waited for.
#[derive(Clone, Copy, Debug)]
pub struct Patience {
    /// From the moment that they have been told what is wanted.
    pub wait: Duration,
    /// When the bot's own time allows no more.
    pub limit: Time,
}

impl Patience {
    /// For a wait that begins now. It is the same for everybody, but see [`is_worth_asking`].
    pub fn new(view: &View) -> Self {
        let settings = &view.settings.referee;
        let is_newcomer = !view.memory.knows_rule && !view.record.opponent.is_bot();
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

/// Whether the opponent might agree to what only the trap rule calls for.
pub fn is_worth_asking(view: &View) -> bool {
    !view.record.opponent.is_bot() && !view.memory.refused
}

/// Whether the operator's wait leaves this opponent no time for a takeback, so that none is asked for.
pub fn is_never_asked(view: &View) -> bool {
    Patience::new(view).wait < SHORTEST_WAIT
}
