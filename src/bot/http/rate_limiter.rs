//! Decides who may send a request now. Every request and every opening of a stream asks here first.
//!
//! The queue holds requesters, not requests. A requester that has to wait is woken when its turn comes, and only
//! then decides what to send. So no request goes stale by waiting.

use std::time::Duration;

use super::outage::OutageDetector;
use super::request_limit::RequestLimit;
use crate::bot::Time;
use crate::bot::time::{next_after, seconds};
use crate::wire::{GameId, RequestError};

/// The rate limit never delays a move when the bot has less than this on its clock.
const TIME_TROUBLE: Duration = seconds(15);
/// After waiting this long, a low-priority request stops giving way to moves.
const LOW_PRIORITY_WAIT: Duration = seconds(5);

/// A part of the bot that sends requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requester {
    /// A game's stream, or the event stream.
    Stream(Option<GameId>),
    Commands(GameId),
    Outbox,
}

/// How urgent a request is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    /// The bot's clock may be running, and has this much left.
    Clock(Duration),
    High,
    /// The request leaves part of the burst for more urgent ones.
    Low,
}

/// A requester that is waiting for its turn.
#[derive(Clone, Copy)]
struct Waiter {
    requester: Requester,
    priority: Priority,
    /// When the requester joined the queue. `asked` is when it last stated its priority.
    since: Time,
    asked: Time,
}

/// Holds requests back to stay under the request limit, and to send only probes during an outage.
#[derive(Default)]
pub struct RateLimiter {
    bucket: RequestLimit,
    outage: OutageDetector,
    queue: Vec<Waiter>,
    /// The sender that has just been woken.
    turn: Option<Waiter>,
}

impl RateLimiter {
    pub fn set_limit(&mut self, requests_per_minute: Option<u32>) {
        self.bucket.set_limit(requests_per_minute);
    }

    /// Returns whether `requester` may send a request now. If not, it joins the queue.
    pub fn request_turn(&mut self, requester: Requester, priority: Priority, now: Time) -> bool {
        let turn = self.turn.take_if(|waiter| waiter.requester == requester);
        let place = self.queue.iter().position(|waiter| waiter.requester == requester);
        let since = turn.or(place.map(|place| self.queue[place])).map_or(now, |waiter| waiter.since);
        let waiter = Waiter { requester, priority, since, asked: now };
        let hurried = has_clock(&waiter) || self.is_hurried();
        let is_due = |waiter: &Waiter| self.allowed_at(waiter, hurried, now) <= now;
        let ahead = &self.queue[..place.unwrap_or(self.queue.len())];
        let granted = is_due(&waiter) && (turn.is_some() || !ahead.iter().any(is_due));
        match (granted, place) {
            (true, Some(place)) => drop(self.queue.remove(place)),
            (true, None) => {}
            (false, Some(place)) => self.queue[place] = waiter,
            (false, None) => self.queue.push(waiter),
        }
        granted
    }

    /// Removes and returns the first requester whose turn has come. The caller must advance it at once.
    pub fn next_turn(&mut self, now: Time) -> Option<Requester> {
        let hurried = self.is_hurried();
        let place = self.queue.iter().position(|waiter| self.allowed_at(waiter, hurried, now) <= now);
        self.turn = place.map(|place| self.queue.remove(place));
        self.turn.map(|waiter| waiter.requester)
    }

    pub fn deadline(&self, now: Time) -> Option<Time> {
        let hurried = self.is_hurried();
        next_after(now, self.queue.iter().map(|waiter| Some(self.allowed_at(waiter, hurried, now))))
    }

    pub fn sent(&mut self, now: Time) {
        self.bucket.spend(now);
        self.outage.sent(now);
    }

    /// Records the outcome of a request or a stream of `game`. Even a final rejection shows that the server
    /// works.
    pub fn record_outcome(&mut self, game: Option<GameId>, outcome: Result<(), &RequestError>) {
        match outcome {
            Err(failure) if !failure.is_final() => self.outage.failed(game),
            _ => self.outage.end(),
        }
    }

    pub fn has_outage(&self) -> bool {
        self.outage.is_on()
    }

    /// Whether any waiting requester has a running clock. Probes are then frequent, since one success releases
    /// everybody.
    fn is_hurried(&self) -> bool {
        self.queue.iter().any(has_clock)
    }

    fn allowed_at(&self, waiter: &Waiter, hurried: bool, now: Time) -> Time {
        let probe = match waiter.requester {
            // An outage does not delay a move in a game that has had no failure itself, since the trouble may be
            // elsewhere.
            Requester::Commands(game) if has_clock(waiter) && !self.outage.has_failed_in(game) => now,
            _ => self.outage.next_probe(hurried),
        };
        probe.max(self.affordable(waiter, now))
    }

    fn affordable(&self, waiter: &Waiter, now: Time) -> Time {
        let (paced, room) = (self.bucket.paced(), self.bucket.room());
        match waiter.priority {
            Priority::High => paced.max(room),
            Priority::Low => paced.max(room).max(self.bucket.spare().min(waiter.since + LOW_PRIORITY_WAIT)),
            Priority::Clock(clock) => {
                let spare_at = |moment: Time| (waiter.asked + clock - moment).saturating_sub(TIME_TROUBLE);
                // The only case that exceeds the limit: waiting would take longer than (clock − 15 s) / 2.
                if (room - now) * 2 > spare_at(now) {
                    return now;
                }
                room.max(paced.min(waiter.since + spare_at(waiter.since) / 4))
            }
        }
    }
}

fn has_clock(waiter: &Waiter) -> bool {
    matches!(waiter.priority, Priority::Clock(_))
}
