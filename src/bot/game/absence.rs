//! Opponents who never start, who leave, or who let a game stand still.

use std::time::Duration;

use tracing::info;

use super::decision::{Decision, tell};
use super::view::View;
use crate::bot::time::seconds;
use crate::bot::{GameCommand, Time, phrases};
use crate::wire::{OpponentGone, Status};

/// In a game of days a move, the challenger need not have been there when it was accepted.
const FIRST_CORRESPONDENCE_MOVE: Duration = seconds(24 * 3600);
const MOST_CLAIMS: u32 = 4;
const BETWEEN_CLAIMS: Duration = seconds(5);
/// The least silence of the opponent after which the stream is suspected of having lost their move.
const QUIET: Duration = seconds(15);

#[derive(Default)]
pub struct Absence {
    gone_since: Option<Time>,
    claim_at: Option<Time>,
    claims: u32,
    /// The bot will wait no longer.
    giving_up: bool,
    /// The game is to be closed, because the bot has more than it can follow.
    is_evicted: bool,
    checked_at: Time,
}

/// What the bot does if the opponent has not moved by a moment.
enum Remedy {
    Leave(GameCommand),
    Claim,
}

impl Absence {
    pub fn hear(&mut self, news: OpponentGone, now: Time) {
        if !news.gone {
            (self.gone_since, self.claim_at, self.claims) = (None, None, 0);
            return;
        }
        self.gone_since.get_or_insert(now);
        if self.claims == 0 {
            self.claim_at = news.claim_win_in_seconds.map(|wait| now + seconds(wait.into()));
        }
    }

    /// A move shows that the opponent is there, even if the news of their return was lost.
    pub fn opponent_moved(&mut self) {
        *self = Self { checked_at: self.checked_at, ..Self::default() };
    }

    /// The opponent may have returned while the stream was down; if not, the server soon says so again.
    /// A claim is kept, since a mistaken one costs nothing.
    pub fn stream_reopened(&mut self) {
        self.gone_since = None;
    }

    /// Closes an unlimited game now, unless the opponent turns out to have moved.
    pub fn evict(&mut self) {
        self.is_evicted = true;
    }

    pub fn is_evicted(&self) -> bool {
        self.is_evicted
    }

    pub fn is_giving_up(&self) -> bool {
        self.giving_up
    }

    /// Ends a game that has been waited for long enough. `may_leave` allows an abort or a resignation.
    pub fn act(&mut self, may_leave: bool, view: &View) -> Vec<Decision> {
        match self.remedy(view).filter(|&(moment, _)| view.has_reached(moment)) {
            Some((_, Remedy::Claim)) => {
                info!("the opponent has left; claiming the win");
                (self.claim_at, self.claims) = (Some(view.now + BETWEEN_CLAIMS), self.claims + 1);
                vec![Decision::Send(GameCommand::ClaimVictory)]
            }
            Some((_, Remedy::Leave(command))) if may_leave && self.giving_up => {
                vec![Decision::Send(command)]
            }
            Some((_, Remedy::Leave(command))) if may_leave => {
                self.giving_up = true;
                let waited = seconds((view.now - view.turn_began + view.earlier_wait).as_secs());
                info!("the opponent has not moved for {}", humantime::format_duration(waited));
                let parting = if self.is_evicted { phrases::TOO_MANY_GAMES } else { phrases::IDLE };
                // A resignation is always allowed. An abort is not, so it is told of afterwards.
                let parting = (command == GameCommand::Resign).then(|| tell(parting));
                parting.into_iter().chain([Decision::Send(command)]).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Tells a no-show why the game is over, once it is.
    pub fn explain_abort(&self, view: &View) -> Option<Decision> {
        (self.giving_up && view.state.status == Status::Aborted).then(|| tell(phrases::NO_SHOW))
    }

    /// Decides whether the stream should be checked for a move that it has lost: once for each stretch
    /// of silence that would have cost half of our clock.
    pub fn check_stream(&mut self, view: &View) -> bool {
        let due = self.check_at(view).is_some_and(|moment| view.has_reached(moment));
        if due {
            self.checked_at = view.now;
        }
        due
    }

    pub fn deadlines(&self, view: &View) -> [Option<Time>; 2] {
        [self.remedy(view).map(|(moment, _)| moment), self.check_at(view)]
    }

    fn check_at(&self, view: &View) -> Option<Time> {
        let is_waiting = !view.our_turn() && view.board.len() >= 2;
        let clock = view.clock().filter(|_| is_waiting && view.server.replaces_streams)?;
        Some(view.state_at.max(self.checked_at) + QUIET.max(clock / 2))
    }

    fn remedy(&self, view: &View) -> Option<(Time, Remedy)> {
        let (settings, began) = (&view.settings.clock, view.turn_began);
        if view.our_turn() {
            None
        } else if view.board.len() < 2 {
            let moment = match self.gone_since {
                _ if view.record.days_per_turn.is_some() => view.after_waiting(FIRST_CORRESPONDENCE_MOVE),
                // Only our own server says whether a player is present before both have moved.
                _ if settings.abort_if_present || !view.enforced => began + settings.abort_after,
                _ if self.is_evicted => began,
                Some(gone) => gone.max(began) + settings.abort_after,
                None => view.after_waiting(settings.max_idle),
            };
            Some((moment, Remedy::Leave(GameCommand::Abort)))
        } else if view.record.clock.is_some() {
            let moment = self.claim_at.filter(|_| settings.claim_victory && self.claims < MOST_CLAIMS)?;
            Some((moment, Remedy::Claim))
        } else if view.record.days_per_turn.is_none() && view.may_resign() {
            let moment = if self.is_evicted { began } else { view.after_waiting(settings.max_idle) };
            Some((moment, Remedy::Leave(GameCommand::Resign)))
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bot::game::bench::{Bench, Done};

    #[test]
    fn a_no_show_is_aborted_at_the_deadline_and_told_once_that_is_done() {
        let (mut absence, mut bench) = (Absence::default(), Bench::new());
        assert_eq!(bench.ask(|view| absence.act(true, view)), Done::default());
        bench.now = absence.deadlines(&bench.view())[0].unwrap();
        assert_eq!(bench.now, Time(seconds(50)));
        assert_eq!(bench.ask(|view| absence.act(false, view)), Done::default());
        for _ in 0..2 {
            let done = bench.ask(|view| absence.act(true, view));
            assert_eq!((done.sent, done.said.len()), (Some(GameCommand::Abort), 0));
        }
        assert_eq!(bench.ask(|view| absence.explain_abort(view)), Done::default());
        bench.state.status = Status::Aborted;
        bench.publish();
        assert_eq!(bench.ask(|view| absence.explain_abort(view)).said, [phrases::NO_SHOW]);
    }

    #[test]
    fn a_move_cancels_a_claim() {
        let (mut absence, mut bench) = (Absence::default(), Bench::new());
        bench.show("e4 e5");
        absence.hear(OpponentGone { gone: true, claim_win_in_seconds: Some(10) }, bench.now);
        assert_eq!(absence.deadlines(&bench.view())[0], Some(Time(seconds(10))));
        absence.opponent_moved();
        assert_eq!(absence.deadlines(&bench.view())[0], None);
    }
}
