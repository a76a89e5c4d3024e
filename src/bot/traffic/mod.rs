//! Who may make a request now. Every request and every opening of a stream asks here first.
//!
//! Nothing is queued but the senders themselves: one that is refused waits in line, is woken when its
//! turn comes, and decides afresh what to send. So no request goes stale by waiting.

mod allowance;
mod outage;

use std::time::Duration;

use self::allowance::Allowance;
pub(super) use self::allowance::{capacity, load_of};
use self::outage::Outage;
use super::time::{next_after, seconds};
use super::{Failure, Time};
use crate::wire::GameId;

/// No wait for the budget takes the bot's clock below this.
const TIME_TROUBLE: Duration = seconds(15);
/// After this a request that can wait stops giving way to moves.
const PATIENCE: Duration = seconds(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sender {
    /// A game's stream, or the event stream.
    Stream(Option<GameId>),
    Commands(GameId),
    Outbox,
}

/// How badly a request is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Need {
    /// The bot's clock may be running, and has this much left.
    Clock(Duration),
    Prompt,
    /// It leaves a part of the budget to the others.
    Patient,
}

#[derive(Clone, Copy)]
struct Waiter {
    sender: Sender,
    need: Need,
    /// When it joined the line, and when it last stated its need.
    since: Time,
    asked: Time,
}

#[derive(Default)]
pub(super) struct Traffic {
    allowance: Allowance,
    outage: Outage,
    line: Vec<Waiter>,
    /// The sender that has just been woken.
    turn: Option<Waiter>,
}

impl Traffic {
    pub fn set_limit(&mut self, requests_per_minute: Option<u32>) {
        self.allowance.set_limit(requests_per_minute);
    }

    /// Grants `sender` a request now, or else puts it in line.
    pub fn request_turn(&mut self, sender: Sender, need: Need, now: Time) -> bool {
        let turn = self.turn.take_if(|waiter| waiter.sender == sender);
        let place = self.line.iter().position(|waiter| waiter.sender == sender);
        let since = turn.or(place.map(|place| self.line[place])).map_or(now, |waiter| waiter.since);
        let waiter = Waiter { sender, need, since, asked: now };
        let hurried = has_clock(&waiter) || self.is_hurried();
        let is_due = |waiter: &Waiter| self.moment(waiter, hurried, now) <= now;
        let ahead = &self.line[..place.unwrap_or(self.line.len())];
        let granted = is_due(&waiter) && (turn.is_some() || !ahead.iter().any(is_due));
        match (granted, place) {
            (true, Some(place)) => drop(self.line.remove(place)),
            (true, None) => {}
            (false, Some(place)) => self.line[place] = waiter,
            (false, None) => self.line.push(waiter),
        }
        granted
    }

    /// Takes the first sender whose moment has come out of the line. It must be advanced at once.
    pub fn next_turn(&mut self, now: Time) -> Option<Sender> {
        let hurried = self.is_hurried();
        let place = self.line.iter().position(|waiter| self.moment(waiter, hurried, now) <= now);
        self.turn = place.map(|place| self.line.remove(place));
        self.turn.map(|waiter| waiter.sender)
    }

    pub fn deadline(&self, now: Time) -> Option<Time> {
        let hurried = self.is_hurried();
        next_after(now, self.line.iter().map(|waiter| Some(self.moment(waiter, hurried, now))))
    }

    pub fn sent(&mut self, now: Time) {
        self.allowance.spend(now);
        self.outage.sent(now);
    }

    /// Takes the outcome of a request or a stream of `game`. Even a plain no shows that the server works.
    pub fn heard(&mut self, game: Option<GameId>, outcome: Result<(), &Failure>) {
        match outcome {
            Err(failure) if !failure.is_final() => self.outage.failed(game),
            _ => self.outage.end(),
        }
    }

    pub fn has_outage(&self) -> bool {
        self.outage.is_on()
    }

    /// Any probe that succeeds lets everybody go, so all are hurried by one running clock.
    fn is_hurried(&self) -> bool {
        self.line.iter().any(has_clock)
    }

    fn moment(&self, waiter: &Waiter, hurried: bool, now: Time) -> Time {
        let probe = match waiter.sender {
            // The trouble may be elsewhere, and must not delay a move in a game that has had none.
            Sender::Commands(game) if has_clock(waiter) && !self.outage.has_struck(game) => now,
            _ => self.outage.next_probe(hurried),
        };
        probe.max(self.affordable(waiter, now))
    }

    fn affordable(&self, waiter: &Waiter, now: Time) -> Time {
        let (paced, room) = (self.allowance.paced(), self.allowance.room());
        match waiter.need {
            Need::Prompt => paced.max(room),
            Need::Patient => paced.max(room).max(self.allowance.spare().min(waiter.since + PATIENCE)),
            Need::Clock(clock) => {
                let spare_at = |moment: Time| (waiter.asked + clock - moment).saturating_sub(TIME_TROUBLE);
                // The one way past the limit: waiting for room would cost half of what the clock can spare.
                if (room - now) * 2 > spare_at(now) {
                    return now;
                }
                room.max(paced.min(waiter.since + spare_at(waiter.since) / 4))
            }
        }
    }
}

fn has_clock(waiter: &Waiter) -> bool {
    matches!(waiter.need, Need::Clock(_))
}
