//! The queue of every request that does not change a game.
//!
//! One request is under way at a time: the referee's lines first, then errands such as answers to
//! challenges, then other chat. The queues are bounded, a 429 anywhere holds them for a minute, and
//! whoever queued a request is told what became of it.

use std::collections::VecDeque;
use std::time::Duration;

use tracing::{debug, warn};

use super::time::{millis, seconds};
use super::{Backoff, Disclosure, Failure, Reply, Request, RequestId, Time};
use crate::wire::{GameId, Room};

pub(super) const TIMEOUT: Duration = seconds(5);
const ATTEMPTS: u32 = 4;
/// What Lichess asks for after a 429.
pub(super) const RATE_LIMIT_PAUSE: Duration = seconds(60);
/// A line that has waited this long is about a position long gone.
const CHAT_LIFETIME: Duration = seconds(90);
/// How long after its 200 a line may take to show on the stream.
pub(super) const LONGEST_ECHO: Duration = seconds(5);
const MOST_LINES: usize = 2048;
/// Declines beyond this are dropped, and those challenges lapse by themselves.
const MOST_ERRANDS: usize = 256;

/// Names a line of chat, to withdraw it or to report its fate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct LineId(u64);

/// The queues, in the order in which they are served.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Queue {
    UrgentLines,
    Errands,
    Lines,
}

struct Entry {
    request: Request,
    queue: Queue,
    line: Option<LineId>,
    queued: Time,
    attempts: u32,
    /// An earlier attempt may have reached the server.
    in_doubt: bool,
    /// While it was under way, it was withdrawn or the stream echoed it.
    settled: bool,
}

/// A request that the outbox has finished with.
pub(super) struct Finished {
    pub request: Request,
    pub line: Option<LineId>,
    pub result: Result<Reply, Failure>,
    /// It may have taken effect, whatever the result says.
    pub in_doubt: bool,
}

pub(super) struct Outbox {
    queues: [VecDeque<Entry>; 3],
    under_way: Option<(RequestId, Entry)>,
    finished: VecDeque<Finished>,
    not_before: Time,
    backoff: Backoff,
    lines_said: u64,
    has_heard_echo: bool,
}

impl Entry {
    fn new(request: Request, queue: Queue, line: Option<LineId>, now: Time) -> Self {
        Self { request, queue, line, queued: now, attempts: 0, in_doubt: false, settled: false }
    }

    fn finish(self, result: Result<Reply, Failure>) -> Finished {
        Finished { request: self.request, line: self.line, result, in_doubt: self.in_doubt }
    }

    /// A line said twice is worse than a line lost, unless it explains a takeback request.
    fn is_worth_repeating(&self) -> bool {
        !self.settled
            && match self.queue {
                Queue::UrgentLines => true,
                Queue::Errands => self.attempts < ATTEMPTS,
                Queue::Lines => self.attempts < ATTEMPTS && !self.in_doubt,
            }
    }
}

impl Outbox {
    pub fn new(seed: u64) -> Self {
        Self {
            queues: Default::default(),
            under_way: None,
            finished: VecDeque::new(),
            not_before: Time::default(),
            backoff: Backoff::new(millis(500), seconds(4), seed),
            lines_said: 0,
            has_heard_echo: false,
        }
    }

    /// Queues a request other than chat, unless it is already waiting.
    pub fn push(&mut self, request: Request, now: Time) {
        let errands = &mut self.queues[Queue::Errands as usize];
        let overflows = matches!(request, Request::Decline(..)) && errands.len() >= MOST_ERRANDS;
        if !overflows && !errands.iter().any(|entry| entry.request == request) {
            errands.push_back(Entry::new(request, Queue::Errands, None, now));
        }
    }

    /// Takes back a request that has not been sent, and says whether there was one.
    pub fn withdraw(&mut self, request: &Request) -> bool {
        let errands = &mut self.queues[Queue::Errands as usize];
        let index = errands.iter().position(|entry| entry.request == *request);
        index.and_then(|index| errands.remove(index)).is_some()
    }

    /// Queues a line of chat. An `urgent` one goes before everything else, and is tried until it is stale.
    pub fn say(&mut self, game: GameId, room: Room, text: String, urgent: bool, now: Time) -> LineId {
        let queue = if urgent { Queue::UrgentLines } else { Queue::Lines };
        self.lines_said += 1;
        let line = LineId(self.lines_said);
        let lines = &mut self.queues[queue as usize];
        if lines.len() >= MOST_LINES {
            self.finished.extend(lines.pop_front().map(stale));
        }
        lines.push_back(Entry::new(Request::Chat { game, room, text }, queue, Some(line), now));
        line
    }

    /// Drops a line that is no longer true, and says whether it could. One that is under way cannot be
    /// stopped, but is not repeated.
    pub fn withdraw_line(&mut self, line: LineId) -> bool {
        self.settle(|entry| entry.line == Some(line)).is_some()
    }

    /// A game's stream has shown a line of ours, which proves its delivery whatever the reply says.
    pub fn echoed(&mut self, game: GameId, room: Room, text: &str) {
        // Kid mode takes only the players' room from the stream.
        self.has_heard_echo |= room == Room::Player;
        let waiting = self.settle(|entry| match &entry.request {
            Request::Chat { game: to, room: within, text: sent } if entry.attempts > 0 => {
                (*to, *within) == (game, room) && is_echo(sent, text)
            }
            _ => false,
        });
        self.finished.extend(waiting.map(|entry| entry.finish(Ok(Reply::Ok))));
    }

    /// Whether this account's streams are known to show its own lines in the players' room.
    pub fn has_heard_echo(&self) -> bool {
        self.has_heard_echo
    }

    /// Stops all further attempts at the first entry that `picks`, and returns it unless it is under way.
    fn settle(&mut self, picks: impl Fn(&Entry) -> bool) -> Option<Entry> {
        if let Some((_, entry)) = self.under_way.as_mut().filter(|(_, entry)| picks(entry)) {
            entry.settled = true;
            return None;
        }
        self.queues.iter_mut().find_map(|queue| queue.remove(queue.iter().position(&picks)?))
    }

    pub fn hold(&mut self, now: Time, retry_after: Option<Duration>) {
        self.not_before = self.not_before.max(now + retry_after.unwrap_or_default().max(RATE_LIMIT_PAUSE));
    }

    pub fn is_idle(&self) -> bool {
        self.under_way.is_none() && self.queues.iter().all(VecDeque::is_empty)
    }

    pub fn paused_until(&self) -> Time {
        self.not_before
    }

    /// The request to send now, and whether it is urgent.
    pub fn next(&self, now: Time) -> Option<(&Request, bool)> {
        let entry = self.queues.iter().find_map(VecDeque::front)?;
        let is_ready = self.under_way.is_none() && now >= self.not_before;
        is_ready.then_some((&entry.request, entry.queue == Queue::UrgentLines))
    }

    /// The [next](Outbox::next) request has been sent.
    pub fn sent(&mut self, request_id: RequestId) {
        let entry = self.queues.iter_mut().find_map(VecDeque::pop_front);
        self.under_way = entry.map(|entry| (request_id, Entry { attempts: entry.attempts + 1, ..entry }));
    }

    pub fn answered(&mut self, request_id: RequestId, result: Result<Reply, Failure>, now: Time) {
        let Some((_, mut entry)) = self.under_way.take_if(|(sent, _)| *sent == request_id) else { return };
        match &result {
            Ok(_) => self.backoff.reset(),
            Err(failure) => {
                report(&entry.request, failure);
                entry.in_doubt |= failure.may_have_acted();
                // The lobby knows better what a 429 on an accept means, and never repeats a challenge.
                let is_the_lobbys = match entry.request {
                    Request::Accept(_) => failure.is_rate_limit(),
                    Request::Challenge { .. } => true,
                    _ => false,
                };
                if failure.is_rate_limit() && !is_the_lobbys {
                    self.hold(now, failure.retry_after());
                }
                if !failure.is_final() && !is_the_lobbys && entry.is_worth_repeating() {
                    self.not_before = self.not_before.max(now + self.backoff.next_wait());
                    return self.queues[entry.queue as usize].push_front(entry);
                }
            }
        }
        self.finished.push_back(entry.finish(result));
    }

    /// The next request that has been answered for good, or has gone stale.
    pub fn next_finished(&mut self, now: Time) -> Option<Finished> {
        let is_stale = |entry: &mut Entry| entry.line.is_some() && now >= entry.queued + CHAT_LIFETIME;
        let finished = self.finished.pop_front();
        finished.or_else(|| self.queues.iter_mut().find_map(|queue| queue.pop_front_if(is_stale)).map(stale))
    }

    /// When a pause ends or a line goes stale.
    pub fn deadline(&self, now: Time) -> Option<Time> {
        let lines = self.queues.iter().filter_map(VecDeque::front).filter(|entry| entry.line.is_some());
        let pause = Some(self.not_before).filter(|&end| end > now && !self.is_idle());
        lines.map(|entry| entry.queued + CHAT_LIFETIME).chain(pause).min()
    }
}

/// Whether two texts are one line, whose capitals, spaces and punctuation the server may have tidied.
pub(super) fn is_echo(sent: &str, heard: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase)
    }
    letters(sent).eq(letters(heard))
}

/// A doubt does not count in favour of a line that was meant to be repeated.
fn stale(entry: Entry) -> Finished {
    Entry { in_doubt: false, ..entry }.finish(Err(Failure::NotSent("it waited too long".to_owned())))
}

fn report(request: &Request, failure: &Failure) {
    match request {
        // The challenger went away first, which is common.
        Request::Accept(id) | Request::Decline(id, _) | Request::Cancel(id)
            if failure.status() == Some(404) =>
        {
            debug!(challenge = %id, "the challenge is gone");
        }
        Request::Accept(id) | Request::Decline(id, _) => {
            warn!(challenge = %id, "could not answer the challenge: {failure}");
        }
        Request::Chat { game, .. } | Request::Play(game, _) => warn!(%game, "could not chat: {failure}"),
        // An older server has no such routes.
        Request::Disclose(game, Disclosure::Help) => debug!(%game, "could not report a hint: {failure}"),
        Request::Disclose(game, Disclosure::Level { .. }) => {
            debug!(%game, "could not report the level: {failure}");
        }
        Request::ListGames => warn!("could not list the running games: {failure}"),
        Request::Cancel(id) => warn!(challenge = %id, "could not withdraw our challenge: {failure}"),
        Request::OnlineBots(_) => warn!("could not find out which bots are online: {failure}"),
        Request::ChatHistory(game) => debug!(%game, "could not read the chat: {failure}"),
        // Whoever asked says what that means.
        Request::Preferences | Request::Challenge { .. } => {}
    }
}
