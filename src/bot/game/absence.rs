//! Handles opponents who never make a first move, who disconnect, or who stop moving.

use std::time::Duration;

use tracing::info;

use super::decision::{Decision, DecisionsAndCommand, tell};
use super::view::GameView;
use crate::bot::time::seconds;
use crate::bot::{GameCommand, Time};
use crate::wire::{OpponentGone, Status};

/// The wait for a first move in a correspondence game, whose challenger may have been offline when it was
/// accepted.
const FIRST_CORRESPONDENCE_MOVE: Duration = seconds(24 * 3600);
const MOST_CLAIMS: u32 = 4;
const BETWEEN_CLAIMS: Duration = seconds(5);
/// The opponent must be silent for at least this long before the bot suspects that the stream lost their move.
const MIN_SILENCE: Duration = seconds(15);

/// Aborts, claims or resigns a game whose opponent is absent.
#[derive(Default)]
pub struct AbsenceHandler {
    gone_since: Option<Time>,
    claim_at: Option<Time>,
    claims: u32,
    /// The bot has decided to stop waiting, and to abort or resign.
    giving_up: bool,
    /// The game is to be closed, because the bot has more than it can follow.
    is_evicted: bool,
    checked_at: Time,
}

/// What the bot does if the opponent has not moved by a deadline.
enum AbsenceAction {
    Leave(GameCommand),
    Claim,
}

impl AbsenceHandler {
    pub fn receive(&mut self, news: OpponentGone, now: Time) {
        if !news.gone {
            self.gone_since = None;
            self.claim_at = None;
            self.claims = 0;
            return;
        }
        self.gone_since.get_or_insert(now);
        if self.claims == 0 {
            self.claim_at = news.claim_win_in_seconds.map(|wait| now + seconds(wait.into()));
        }
    }

    /// Resets the absence, since a move shows that the opponent is there even if the news of their return was
    /// lost.
    pub fn opponent_moved(&mut self) {
        *self = Self { checked_at: self.checked_at, ..Self::default() };
    }

    /// Forgets that the opponent is gone, since they may have returned while the stream was down; if not, the
    /// server soon says so again. A scheduled victory claim is kept, since a mistaken one costs nothing.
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

    /// Ends the game if the opponent's time to show up has run out. `may_leave` allows an abort or a
    /// resignation.
    pub fn act(&mut self, may_leave: bool, view: &GameView) -> DecisionsAndCommand {
        match self.next_action(view).filter(|&(moment, _)| view.has_reached(moment)) {
            Some((_, AbsenceAction::Claim)) => {
                info!("the opponent has left; claiming the win");
                self.claim_at = Some(view.now + BETWEEN_CLAIMS);
                self.claims += 1;
                DecisionsAndCommand::send(GameCommand::ClaimVictory)
            }
            Some((_, AbsenceAction::Leave(command))) if may_leave && self.giving_up => {
                DecisionsAndCommand::send(command)
            }
            Some((_, AbsenceAction::Leave(command))) if may_leave => {
                self.giving_up = true;
                let waited = seconds((view.now - view.turn_began + view.earlier_wait).as_secs());
                info!("the opponent has not moved for {}", humantime::format_duration(waited));
                let parting = view.phrases().say(if self.is_evicted { "too-many-games" } else { "idle" });
                // A resignation always succeeds, so it is announced now. An abort may fail, so it is explained
                // afterwards.
                let parting = (command == GameCommand::Resign).then(|| tell(parting));
                DecisionsAndCommand::send_after(parting.into_iter().collect(), command)
            }
            _ => DecisionsAndCommand::default(),
        }
    }

    /// Once the game has been aborted, tells an opponent who never moved why.
    pub fn explain_abort(&self, view: &GameView) -> Option<Decision> {
        (self.giving_up && view.state.status == Status::Aborted).then(|| tell(view.phrases().say("no-show")))
    }

    /// Whether to reopen the stream now, in case it lost the opponent's move. True once for each silence that
    /// lasts half of our remaining clock.
    pub fn check_stream(&mut self, view: &GameView) -> bool {
        let due = self.check_at(view).is_some_and(|moment| view.has_reached(moment));
        if due {
            self.checked_at = view.now;
        }
        due
    }

    pub fn deadlines(&self, view: &GameView) -> [Option<Time>; 2] {
        [self.next_action(view).map(|(moment, _)| moment), self.check_at(view)]
    }

    fn check_at(&self, view: &GameView) -> Option<Time> {
        let is_waiting = !view.our_turn() && view.board.len() >= 2;
        let clock = view.clock().filter(|_| is_waiting && view.server.replaces_streams)?;
        Some(view.state_at.max(self.checked_at) + MIN_SILENCE.max(clock / 2))
    }

    fn next_action(&self, view: &GameView) -> Option<(Time, AbsenceAction)> {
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
            Some((moment, AbsenceAction::Leave(GameCommand::Abort)))
        } else if view.record.clock.is_some() {
            let moment = self.claim_at.filter(|_| settings.claim_victory && self.claims < MOST_CLAIMS)?;
            Some((moment, AbsenceAction::Claim))
        } else if view.record.days_per_turn.is_none() && view.may_resign() {
            let moment = if self.is_evicted { began } else { view.after_waiting(settings.max_idle) };
            Some((moment, AbsenceAction::Leave(GameCommand::Resign)))
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bot::game::fixture::{Fixture, PartOutput};

    #[test]
    fn a_no_show_is_aborted_at_the_deadline_and_told_once_that_is_done() {
        let (mut absence, mut fixture) = (AbsenceHandler::default(), Fixture::new());
        assert_eq!(fixture.ask(|view| absence.act(true, view)), PartOutput::default());
        fixture.now = absence.deadlines(&fixture.view())[0].unwrap();
        assert_eq!(fixture.now, Time(seconds(50)));
        assert_eq!(fixture.ask(|view| absence.act(false, view)), PartOutput::default());
        for _ in 0..2 {
            let done = fixture.ask(|view| absence.act(true, view));
            assert_eq!((done.sent, done.said.len()), (Some(GameCommand::Abort), 0));
        }
        assert_eq!(fixture.ask(|view| absence.explain_abort(view)), PartOutput::default());
        fixture.state.status = Status::Aborted;
        fixture.publish();
        assert_eq!(
            fixture.ask(|view| absence.explain_abort(view)).said,
            [fixture.view().phrases().say("no-show")]
        );
    }

    #[test]
    fn a_move_cancels_a_claim() {
        let (mut absence, mut fixture) = (AbsenceHandler::default(), Fixture::new());
        fixture.show("e4 e5");
        absence.receive(OpponentGone { gone: true, claim_win_in_seconds: Some(10) }, fixture.now);
        assert_eq!(absence.deadlines(&fixture.view())[0], Some(Time(seconds(10))));
        absence.opponent_moved();
        assert_eq!(absence.deadlines(&fixture.view())[0], None);
    }
}
