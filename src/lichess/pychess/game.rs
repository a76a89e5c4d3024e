//! Makes a pychess game stream behave like one of Lichess's.
//!
//! pychess keeps one queue of lines for each game, and a stream only empties that queue. This has three
//! effects. Lines from before the stream opened come before its `gameFull`. The server notices that a stream
//! has closed only when it takes the next line, which is lost, and until then it refuses another stream.
//! And `gameFull` says "started" even if the lost line was the end of the game.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use futures::{FutureExt, StreamExt};
use reqwest::Method;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, sleep_until};
use tracing::{debug, warn};

use super::lines::{GameLine, parse_game_line};
use super::page;
use crate::lichess::transport::Transport;
use crate::lichess::{Line, Lines, Stream};
use crate::wire::{Color, GameEvent, GameFull, GameId, GameState, RequestError, Status, UserId};

/// The timeout for fetching the game's page when a stream opens. It is short because the bot may have to
/// move.
const PAGE_TIMEOUT: Duration = Duration::from_millis(1500);
/// The timeout for reading or saving a finished game's result, which is not urgent.
const RESULT_TIMEOUT: Duration = Duration::from_secs(5);
/// The pause before each attempt to read or save a result.
const RESULT_PAUSES: [Duration; 3] = [Duration::ZERO, Duration::from_secs(1), Duration::from_secs(4)];
/// The least interval between page requests for refused streams. pychess allows an address 45 pages in 30 s,
/// and the bot retries a stream faster than that.
const PAGE_INTERVAL: Duration = Duration::from_secs(2);
/// How long past both clocks running out to wait for the game's end. pychess declares a loss on time 20 s
/// late.
const FLAG_GRACE: Duration = Duration::from_secs(60);
/// The most chat lines that are kept from before the `gameFull`.
const MAX_EARLY_CHAT_LINES: usize = 32;

/// Tracks the account's open game streams on a pychess server.
pub struct GameStreams {
    account: UserId,
    open: Mutex<HashMap<GameId, Weak<StreamFlags>>>,
    /// The earliest time for the next page request on behalf of a refused stream.
    next_page: Mutex<Instant>,
}

/// What a game's stream shares with the requests that end that game.
#[derive(Default)]
struct StreamFlags {
    both_have_moved: AtomicBool,
    /// The bot has asked for an abort, which the server always grants.
    is_aborting: AtomicBool,
    resigned: Notify,
}

impl GameStreams {
    pub fn new(account: UserId) -> Self {
        Self { account, open: Mutex::default(), next_page: Mutex::new(Instant::now()) }
    }

    /// Whether the game's stream is open and shows fewer than two moves.
    pub fn is_abortable(&self, id: GameId) -> bool {
        self.flags(id).is_some_and(|flags| !flags.both_have_moved.load(Ordering::Relaxed))
    }

    /// Call this before asking for an abort, since the end of the game may come before the reply, and again
    /// with `false` if the request fails.
    pub fn set_aborting(&self, id: GameId, is_aborting: bool) {
        if let Some(flags) = self.flags(id) {
            flags.is_aborting.store(is_aborting, Ordering::Relaxed);
        }
    }

    /// The server has accepted the bot's resignation. It tells nobody, so the stream must be ended from here.
    pub fn resigned(&self, id: GameId) {
        if let Some(flags) = self.flags(id) {
            flags.resigned.notify_one();
        }
    }

    /// Waits for the `gameFull` on a stream that has just opened, and returns the translated stream.
    pub async fn follow(
        &self,
        id: GameId,
        mut lines: Stream<GameEvent>,
        transport: Arc<Transport>,
    ) -> Result<Lines<GameEvent>, RequestError> {
        let mut prelude = StreamPrelude::default();
        let mut full = loop {
            // A refusal comes after the status 200, as a broken body or a line of plain text.
            let Ok(Some(bytes)) = lines.next_bytes().await else { return self.refused(id, &transport).await };
            if let Some(full) = prelude.read(&bytes, &transport) {
                break full;
            }
        };
        let page = fetch_page(id, &transport, PAGE_TIMEOUT).await;
        // The first `gameFull` may have been left in the queue by an earlier stream.
        while let Some(Ok(Some(bytes))) = lines.next_bytes().now_or_never() {
            full = prelude.read(&bytes, &transport).unwrap_or(full);
        }
        full.state = prelude.state;
        if let Some(page) = page {
            full.clock = page.clock;
            // The stream gives the clocks as of the last move, and the page as of now.
            if page.state.status.is_over() || page.state.moves == full.state.moves {
                full.state = page.state;
            }
        }

        let flags = Arc::new(StreamFlags::default());
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        open.retain(|_, flags| flags.strong_count() > 0);
        open.insert(id, Arc::downgrade(&flags));
        let mut game = GameStream {
            id,
            color: if full.white.is(self.account) { Color::White } else { Color::Black },
            transport,
            lines,
            flags,
            state: GameState::default(),
            overdue: Instant::now(),
            has_ended: prelude.has_ended,
            pending: prelude.chat,
        };
        game.update_state(full.state.clone());
        game.pending.push_front(GameEvent::GameFull(full));
        Ok(futures::stream::try_unfold(game, GameStream::next).boxed())
    }

    /// Handles a refused stream. In two cases the state is read from the game's page instead: the game is
    /// over, so its stream will always be refused; or the bot has just closed the stream itself, and needs
    /// the state before the server allows a new one. Otherwise this fails, since a second instance of the bot
    /// may be playing the game.
    async fn refused(&self, id: GameId, transport: &Transport) -> Result<Lines<GameEvent>, RequestError> {
        let was_ours = self.open.lock().unwrap_or_else(PoisonError::into_inner).remove(&id).is_some();
        if !was_ours && !self.try_reserve_page_request() {
            return Err(RequestError::StreamBusy);
        }
        let page = fetch_page(id, transport, PAGE_TIMEOUT).await;
        let page =
            page.filter(|page| was_ours || page.state.status.is_over()).ok_or(RequestError::StreamBusy)?;
        let end = (!page.state.status.is_over()).then_some(Err(RequestError::StreamBusy));
        let line = Ok(Line::Message(GameEvent::GameFull(Box::new(page))));
        Ok(futures::stream::iter([line].into_iter().chain(end)).boxed())
    }

    fn try_reserve_page_request(&self) -> bool {
        let mut next_page = self.next_page.lock().unwrap_or_else(PoisonError::into_inner);
        let is_due = Instant::now() >= *next_page;
        if is_due {
            *next_page = Instant::now() + PAGE_INTERVAL;
        }
        is_due
    }

    fn flags(&self, id: GameId) -> Option<Arc<StreamFlags>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner).get(&id)?.upgrade()
    }
}

/// The state collected from the lines at the start of a stream, up to its `gameFull`.
#[derive(Default)]
struct StreamPrelude {
    state: GameState,
    chat: VecDeque<GameEvent>,
    has_ended: bool,
}

impl StreamPrelude {
    /// Takes one line, and returns it if it is a `gameFull`.
    fn read(&mut self, bytes: &[u8], transport: &Transport) -> Option<Box<GameFull>> {
        match parse_game_line(bytes) {
            GameLine::End => self.has_ended = true,
            GameLine::Other(Line::Message(GameEvent::GameFull(full))) => {
                self.state = full.state.clone();
                return Some(full);
            }
            GameLine::Other(Line::Message(GameEvent::GameState(state))) => self.state = state,
            GameLine::Other(Line::Message(line @ GameEvent::ChatLine(_))) => {
                self.chat.truncate(MAX_EARLY_CHAT_LINES - 1);
                self.chat.push_back(line);
            }
            GameLine::Other(Line::Message(GameEvent::Unknown)) => transport.log_unknown_event(bytes),
            GameLine::Other(_) => {}
        }
        None
    }
}

/// An open pychess game stream, which yields events as Lichess would send them.
struct GameStream {
    id: GameId,
    /// The bot's side.
    color: Color,
    transport: Arc<Transport>,
    lines: Stream<GameEvent>,
    flags: Arc<StreamFlags>,
    /// The latest state that was passed on.
    state: GameState,
    /// When the game must be over unless another move is made: after the sum of both clocks and [`FLAG_GRACE`].
    overdue: Instant,
    /// The server has said that the game is over.
    has_ended: bool,
    pending: VecDeque<GameEvent>,
}

impl GameStream {
    async fn next(mut self) -> Result<Option<(Line<GameEvent>, Self)>, RequestError> {
        loop {
            if let Some(event) = self.pending.pop_front() {
                return Ok(Some((Line::Message(event), self)));
            }
            if self.state.status.is_over() {
                return Ok(None);
            }
            if self.has_ended {
                let was_aborted = self.flags.is_aborting.load(Ordering::Relaxed);
                self.finish(if was_aborted { Status::Aborted } else { Status::UnknownFinish }, None).await;
                continue;
            }
            tokio::select! {
                biased;
                () = self.flags.resigned.notified() => self.finish(Status::Resign, Some(!self.color)).await,
                bytes = self.lines.next_bytes() => {
                    let Some(bytes) = bytes? else { return Ok(None) };
                    if let Some(line) = self.read(&bytes) {
                        return Ok(Some((line, self)));
                    }
                }
                () = sleep_until(self.overdue) => self.check_overdue().await,
            }
        }
    }

    /// Returns the line to pass on, if there is one.
    fn read(&mut self, bytes: &[u8]) -> Option<Line<GameEvent>> {
        let GameLine::Other(line) = parse_game_line(bytes) else {
            self.has_ended = true;
            return None;
        };
        match &line {
            Line::Message(GameEvent::GameFull(full)) => self.update_state(full.state.clone()),
            Line::Message(GameEvent::GameState(state)) => self.update_state(state.clone()),
            Line::Message(GameEvent::Unknown) => self.transport.log_unknown_event(bytes),
            _ => {}
        }
        Some(line)
    }

    fn update_state(&mut self, state: GameState) {
        let plies = state.moves.split_whitespace().count();
        self.flags.both_have_moved.store(plies >= 2, Ordering::Relaxed);
        self.overdue = Instant::now() + state.wtime + state.btime + FLAG_GRACE;
        self.state = state;
    }

    fn publish(&mut self, state: GameState) {
        self.update_state(state.clone());
        self.pending.push_back(GameEvent::GameState(state));
    }

    /// Passes on the final state from the page, or else the last known moves with this status and winner.
    async fn finish(&mut self, status: Status, winner: Option<Color>) {
        let is_unknown = status == Status::UnknownFinish;
        let attempts = if is_unknown { RESULT_PAUSES.len() } else { 1 };
        for &pause in &RESULT_PAUSES[..attempts] {
            sleep(pause).await;
            let page = fetch_page(self.id, &self.transport, RESULT_TIMEOUT).await;
            if let Some(page) = page.filter(|page| page.state.status.is_over()) {
                return self.publish(page.state);
            }
        }
        if is_unknown {
            warn!(game = %self.id, "cannot read the result from the game's page, so it is recorded as unknown");
        }
        self.publish(GameState { status, winner, ..self.state.clone() });
    }

    /// Both clocks have had time to run out, and the server has reported nothing.
    async fn check_overdue(&mut self) {
        match fetch_page(self.id, &self.transport, RESULT_TIMEOUT).await {
            Some(page) if page.state.status.is_over() => self.publish(page.state),
            // A takeback has put the clocks back.
            Some(_) => self.update_state(self.state.clone()),
            None => {
                warn!(game = %self.id, "both clocks have run out and the server has not reported the end");
                self.has_ended = true;
            }
        }
    }
}

async fn fetch_page(id: GameId, transport: &Transport, timeout: Duration) -> Option<GameFull> {
    let request = transport.request(Method::GET, &format!("/embed/{id}")).timeout(timeout);
    let html = transport.page(request).await;
    let html = html.inspect_err(|error| debug!(game = %id, "cannot fetch the game's page: {error}")).ok()?;
    page::parse(&html, id)
}

/// Makes pychess save the bot's resignation and tell the opponent, by aborting the finished game, which keeps
/// its result. Otherwise pychess would later restore the game as running, and let the opponent start no
/// other.
pub async fn save_resignation(id: GameId, transport: Arc<Transport>) {
    let mut outcome = Ok(());
    for pause in RESULT_PAUSES {
        sleep(pause).await;
        let request = transport.request(Method::POST, &format!("/api/bot/game/{id}/abort"));
        outcome = transport.submit(request.timeout(RESULT_TIMEOUT)).await;
        if outcome.is_ok() {
            break;
        }
    }
    if let Err(error) = outcome {
        warn!(game = %id, "the server may not have saved the resignation: {error}");
    }
}
