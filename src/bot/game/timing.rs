//! How long a move may take, how long it should seem to, and how long the opponent is waited for.

use std::time::Duration;

use super::view::View;
use crate::bot::time::seconds;
use crate::engine::{Budget, Clock, Level};
use crate::rules::Move;

/// The pause before a move of middling difficulty, if the clock allows.
const USUAL_PAUSE: Duration = seconds(3);
/// With less than this on the clock there is no pausing.
const TIME_TROUBLE: Duration = seconds(15);
/// People play their first moves from habit.
const OPENING_PLIES: usize = 8;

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
        }
        (None, days) => {
            let budget = Budget { soft: settings.correspondence / 2, hard: settings.correspondence };
            let left = view.state.time(us).saturating_sub(view.now - view.state_at);
            if days.is_some() { budget.at_most(left / 4) } else { budget }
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

/// How long the opponent is waited for, given the bot's clock when the wait began.
pub fn patience(clock: Option<Duration>, view: &View) -> Duration {
    let settings = &view.settings.referee;
    let wait = if view.record.opponent.is_bot() || view.memory.refused {
        Duration::ZERO
    } else if view.memory.knows_rule {
        settings.wait
    } else {
        settings.newcomer_wait.min(settings.wait)
    };
    clock.map_or(wait, |clock| wait.min(clock / 4))
}
