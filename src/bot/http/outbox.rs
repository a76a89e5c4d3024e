//! The queue of every request that does not change a game.
//!
//! One request is in flight at a time: the referee's chat lines first, then requests such as answers to
//! challenges, then other chat. The queues are bounded, any 429 pauses them for a minute, and whoever queued a
//! request gets its result.

use std::collections::VecDeque;
use std::time::Duration;

use tracing::{debug, warn};

use super::too_many_requests;
use crate::bot::time::{millis, seconds};
use crate::bot::{Backoff, Disclosure, Reply, Request, RequestId, Time};
use crate::wire::{GameId, RequestError, Room};

pub const TIMEOUT: Duration = seconds(5);
const ATTEMPTS: u32 = 4;
/// A chat line that has waited this long is dropped, since it is about a position long gone.
const CHAT_LIFETIME: Duration = seconds(90);
/// How long after its 200 a chat line may take to be echoed on the stream.
pub const LONGEST_ECHO: Duration = seconds(5);
const MOST_LINES: usize = 2048;
/// With this many requests queued, further declines are dropped, and those challenges expire by themselves.
const MOST_REQUESTS: usize = 256;

/// The id of a chat line, used to withdraw it and to report its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineId(u64);

/// The queues, in the order in which they are served.
#[derive(Clone, Copy, PartialEq, Eq)]
enum OutboxQueue {
    UrgentChat,
    Requests,
    Chat,
}

/// A request in the outbox, with its retry state.
struct QueuedRequest {
    request: Request,
    queue: OutboxQueue,
    line: Option<LineId>,
    queued: Time,
    attempts: u32,
    /// An earlier attempt may have reached the server.
    in_doubt: bool,
    /// While in flight, the request was withdrawn or the stream echoed it, so it is not retried.
    settled: bool,
}

/// A request that the outbox has finished with.
pub struct FinishedRequest {
    pub request: Request,
    pub line: Option<LineId>,
    pub result: Result<Reply, RequestError>,
    /// The request may have taken effect, whatever the result says.
    pub in_doubt: bool,
}

/// Queues, sends and retries the requests that are not moves or other game commands.
pub struct Outbox {
    queues: [VecDeque<QueuedRequest>; 3],
    in_flight: Option<(RequestId, QueuedRequest)>,
    finished: VecDeque<FinishedRequest>,
    not_before: Time,
    backoff: Backoff,
    lines_said: u64,
    has_heard_echo: bool,
}

impl QueuedRequest {
    fn new(request: Request, queue: OutboxQueue, line: Option<LineId>, now: Time) -> Self {
        Self { request, queue, line, queued: now, attempts: 0, in_doubt: false, settled: false }
    }

    fn finish(self, result: Result<Reply, RequestError>) -> FinishedRequest {
        FinishedRequest { request: self.request, line: self.line, result, in_doubt: self.in_doubt }
    }

    /// Whether to retry after a failure. A duplicate chat line is worse than a lost one, unless it explains a
    /// takeback request.
    fn is_worth_repeating(&self) -> bool {
        !self.settled
            && match self.queue {
                OutboxQueue::UrgentChat => true,
                OutboxQueue::Requests => self.attempts < ATTEMPTS,
                OutboxQueue::Chat => self.attempts < ATTEMPTS && !self.in_doubt,
            }
    }
}

impl Outbox {
    pub fn new(seed: u64) -> Self {
        Self {
            queues: Default::default(),
            in_flight: None,
            finished: VecDeque::new(),
            not_before: Time::default(),
            backoff: Backoff::new(millis(500), seconds(4), seed),
            lines_said: 0,
            has_heard_echo: false,
        }
    }

    /// Queues a request other than chat, unless it is already waiting.
    pub fn push(&mut self, request: Request, now: Time) {
        let requests = &mut self.queues[OutboxQueue::Requests as usize];
        let overflows = matches!(request, Request::Decline(..)) && requests.len() >= MOST_REQUESTS;
        if !overflows && !requests.iter().any(|entry| entry.request == request) {
            requests.push_back(QueuedRequest::new(request, OutboxQueue::Requests, None, now));
        }
    }

    /// Takes back a request that has not been sent, and says whether there was one.
    pub fn withdraw(&mut self, request: &Request) -> bool {
        let requests = &mut self.queues[OutboxQueue::Requests as usize];
        let index = requests.iter().position(|entry| entry.request == *request);
        index.and_then(|index| requests.remove(index)).is_some()
    }

    /// Queues a chat line. An `urgent` line goes before everything else, and is retried until it is stale.
    pub fn say(&mut self, game: GameId, room: Room, text: String, urgent: bool, now: Time) -> LineId {
        let queue = if urgent { OutboxQueue::UrgentChat } else { OutboxQueue::Chat };
        self.lines_said += 1;
        let line = LineId(self.lines_said);
        let lines = &mut self.queues[queue as usize];
        if lines.len() >= MOST_LINES {
            self.finished.extend(lines.pop_front().map(stale));
        }
        lines.push_back(QueuedRequest::new(Request::Chat { game, room, text }, queue, Some(line), now));
        line
    }

    /// Drops a chat line that is no longer true, and returns whether it could. A line in flight cannot be
    /// stopped, but is not retried.
    pub fn withdraw_line(&mut self, line: LineId) -> bool {
        self.settle(|entry| entry.line == Some(line)).is_some()
    }

    /// Call when a game's stream has echoed a line of ours, which proves its delivery whatever the reply says.
    pub fn echoed(&mut self, game: GameId, room: Room, text: &str) {
        // In kid mode, the stream echoes the spectators' room but not the players'.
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

    /// Stops retrying the first request for which `picks` is true. Removes and returns it unless it is in
    /// flight.
    fn settle(&mut self, picks: impl Fn(&QueuedRequest) -> bool) -> Option<QueuedRequest> {
        if let Some((_, entry)) = self.in_flight.as_mut().filter(|(_, entry)| picks(entry)) {
            entry.settled = true;
            return None;
        }
        self.queues.iter_mut().find_map(|queue| queue.remove(queue.iter().position(&picks)?))
    }

    /// Sends nothing for `duration`.
    pub fn pause(&mut self, duration: Duration, now: Time) {
        self.not_before = self.not_before.max(now + duration);
    }

    pub fn is_idle(&self) -> bool {
        self.in_flight.is_none() && self.queues.iter().all(VecDeque::is_empty)
    }

    pub fn paused_until(&self) -> Time {
        self.not_before
    }

    /// The request to send now, and whether it is urgent.
    pub fn next(&self, now: Time) -> Option<(&Request, bool)> {
        let entry = self.queues.iter().find_map(VecDeque::front)?;
        let is_ready = self.in_flight.is_none() && now >= self.not_before;
        is_ready.then_some((&entry.request, entry.queue == OutboxQueue::UrgentChat))
    }

    /// Marks the [next](Outbox::next) request as in flight.
    pub fn sent(&mut self, request_id: RequestId) {
        let entry = self.queues.iter_mut().find_map(VecDeque::pop_front);
        self.in_flight =
            entry.map(|entry| (request_id, QueuedRequest { attempts: entry.attempts + 1, ..entry }));
    }

    pub fn answered(&mut self, request_id: RequestId, result: Result<Reply, RequestError>, now: Time) {
        let Some((_, mut entry)) = self.in_flight.take_if(|(sent, _)| *sent == request_id) else { return };
        match &result {
            Ok(_) => self.backoff.reset(),
            Err(failure) => {
                report(&entry.request, failure);
                entry.in_doubt |= failure.may_have_acted();
                // The lobby handles a 429 on an accept itself, and a challenge is never retried.
                let is_the_lobbys = match entry.request {
                    Request::Accept(_) => failure.is_rate_limit(),
                    Request::Challenge { .. } => true,
                    _ => false,
                };
                if failure.is_rate_limit() && !is_the_lobbys {
                    self.pause(too_many_requests::outbox_pause(failure), now);
                }
                if !failure.is_final() && !is_the_lobbys && entry.is_worth_repeating() {
                    self.not_before = self.not_before.max(now + self.backoff.next_wait());
                    return self.queues[entry.queue as usize].push_front(entry);
                }
            }
        }
        self.finished.push_back(entry.finish(result));
    }

    /// The next request that has a final result or has gone stale.
    pub fn next_finished(&mut self, now: Time) -> Option<FinishedRequest> {
        let is_stale =
            |entry: &mut QueuedRequest| entry.line.is_some() && now >= entry.queued + CHAT_LIFETIME;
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

/// Whether `heard` is the echo of `sent`. The server may have changed capitals, spaces and punctuation.
pub fn is_echo(sent: &str, heard: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase)
    }
    letters(sent).eq(letters(heard))
}

/// Reports an expired chat line as not delivered, even if an earlier attempt may have reached the server.
fn stale(entry: QueuedRequest) -> FinishedRequest {
    QueuedRequest { in_doubt: false, ..entry }
        .finish(Err(RequestError::NotSent("the request expired before it could be sent".to_owned())))
}

fn report(request: &Request, failure: &RequestError) {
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
        // The part that sent the request logs the failure.
        Request::Preferences | Request::Challenge { .. } => {}
    }
}
