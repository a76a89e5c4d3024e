//! The scripted server's state: the Lichess model on the real clock, the open streams, the requests received,
//! and the faults to inject.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::{Deref, DerefMut};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde_json::json;

use super::chunk::Chunk;
use super::game::{LockedGame, Setup};
use super::json;
use crate::lichess::{BOT_NAME, News, Refused, Server};
use crate::support::WAIT_TIMEOUT;
use crate::wire::{Event, GameId};

pub const TOKEN: &str = "lip_s3cretOfTheTests";

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// Refused with this status and a body that repeats the token.
    Status(u16),
    /// Answered with this status, content type and body.
    Raw(u16, &'static str, &'static str),
    /// 429 with this `Retry-After`.
    RetryAfter(u64),
    /// The connection is reset and the request has no effect.
    ResetBefore,
    /// The request takes effect and then the connection is reset.
    ResetAfter,
    /// Never answered.
    Hang,
    /// The headers of a stream, and then nothing, as from a proxy that buffers it.
    Silence,
    /// 200 with an empty body, and no effect.
    Ignore,
}

/// A round trip takes 100 to 300 ms, and one move in fifty is held up for 1.5 s more.
pub struct Lag(pub fastrand::Rng);

pub(super) enum Response {
    Json(u16, String),
    Stream(Receiver<Chunk>),
}

pub struct ServerState {
    server: Server,
    /// Every connection is reset.
    pub down: bool,
    pub lag: Option<Lag>,
    pub(super) faults: Vec<(String, usize, Fault)>,
    began: Instant,
    /// The setups of the games that have not started yet.
    setups: BTreeMap<GameId, Setup>,
    /// The games whose opponent answers at once.
    instant: BTreeSet<GameId>,
    streams: BTreeMap<Option<GameId>, Sender<Chunk>>,
    requests: Vec<(Instant, String)>,
}

impl Default for ServerState {
    fn default() -> Self {
        let mut server = Server::default();
        // The bot has no rate limit on loopback, and these tests play faster than people do, so the server's
        // limit is off too.
        server.limits.address.most = usize::MAX;
        Self {
            server,
            down: false,
            lag: None,
            faults: Vec::new(),
            began: Instant::now(),
            setups: BTreeMap::new(),
            instant: BTreeSet::new(),
            streams: BTreeMap::new(),
            requests: Vec::new(),
        }
    }
}

impl Deref for ServerState {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}

impl DerefMut for ServerState {
    fn deref_mut(&mut self) -> &mut Server {
        &mut self.server
    }
}

impl ServerState {
    /// The time, as the model counts it.
    pub fn now(&self) -> Duration {
        self.began.elapsed()
    }

    /// When the requests came that have `text` in their path or body.
    pub fn times(&self, text: &str) -> Vec<Instant> {
        self.requests.iter().filter(|(_, request)| request.contains(text)).map(|&(time, _)| time).collect()
    }

    pub fn history(&self) -> String {
        self.requests.iter().map(|(_, request)| format!("{request}\n")).collect()
    }

    /// Sends a raw chunk on the event stream, bypassing the model of Lichess.
    pub fn send(&self, chunk: Chunk) {
        chunk.send_to(self.streams.get(&None));
    }

    /// Sends these challenges in one write.
    pub fn challenge(&mut self, challenges: &[(&str, Setup)]) {
        for (id, setup) in challenges {
            self.setups.insert(id.parse().unwrap(), setup.clone());
            self.server.challenge(setup.challenge(id));
        }
    }

    pub fn cancel(&mut self, id: &str) {
        self.server.cancel(id.parse().unwrap());
    }

    pub fn start(&mut self, id: &str, setup: Setup) {
        self.server.start(setup.challenge(id), self.began.elapsed());
        self.setups.insert(id.parse().unwrap(), setup);
    }

    /// From now on the opponent in this game answers every move at once.
    pub fn hurry(&mut self, id: &str) {
        self.instant.insert(id.parse().unwrap());
    }

    /// Sends a game's `gameStart` event again.
    pub fn announce(&mut self, id: &str) {
        let game = self.server.tables[&id.parse().unwrap()].info();
        self.server.lines.push(Event::GameStart { game });
    }

    /// Resets every stream, and from now on every connection.
    pub fn go_down(&mut self) {
        self.down = true;
        self.drop_streams();
    }

    pub fn drop_streams(&mut self) {
        std::mem::take(&mut self.streams).values().for_each(|stream| Chunk::Reset.send_to(Some(stream)));
    }

    pub(super) fn game(&mut self, id: GameId) -> Option<LockedGame<'_>> {
        Some(LockedGame { table: self.server.table(id).ok()?, stream: self.streams.get(&Some(id)) })
    }

    /// Advances the clocks, runs `change`, and sends the resulting events to the streams.
    pub(super) fn step<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> T {
        self.server.advance(self.began.elapsed());
        let result = change(self);
        for (id, setup) in
            self.setups.extract_if(.., |id, _| self.server.tables.contains_key(id)).collect::<Vec<_>>()
        {
            setup.prepare(self.server.table(id).unwrap());
            self.instant.extend(setup.instant.then_some(id));
        }
        for id in self.instant.clone() {
            let mut game = self.game(id).unwrap();
            if !(game.board.is_empty() || game.is_bots_turn() || game.is_over()) {
                game.play_quietly();
            }
        }
        let news = self.server.news();
        self.send_to_streams(news);
        result
    }

    fn send_to_streams(&self, news: Vec<(Option<GameId>, News)>) {
        let mut events = String::new();
        for (game, news) in news {
            let stream = self.streams.get(&game);
            match news {
                News::Account(line) => events += &format!("{}\n", json::event(&line)),
                News::Game(line) => Chunk::text(format!("{}\n", json::game_event(&line))).send_to(stream),
                News::End => Chunk::End.send_to(stream),
            }
        }
        if !events.is_empty() {
            self.send(Chunk::text(events));
        }
    }

    /// Records a request, and returns the fault to inject into it, if any.
    pub(super) fn record_request(&mut self, path: &str, body: &str) -> Option<Fault> {
        self.requests.push((Instant::now(), format!("{path} {body}")));
        if self.down {
            return Some(Fault::ResetBefore);
        }
        let (_, times, fault) =
            self.faults.iter_mut().find(|(text, times, _)| *times > 0 && path.contains(text))?;
        *times -= 1;
        Some(*fault)
    }

    pub(super) fn respond(&mut self, target: &str, authorization: &str, body: &str) -> Response {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let segments: Vec<&str> = path.split('/').skip(2).collect();
        let response = match segments[..] {
            ["token", "test"] => {
                let (account, id) = (&self.server.account, BOT_NAME.to_lowercase());
                let info = json!({"userId": id, "scopes": account.scopes, "expires": account.expires});
                Ok(Response::Json(
                    200,
                    json!({body: (body == TOKEN && !account.revoked).then_some(info)}).to_string(),
                ))
            }
            _ if authorization != format!("Bearer {TOKEN}") => Err(Refused::new(401, "No such token")),
            ["stream", "event"] => self.open(None),
            ["bot", "game", "stream", id] => {
                id.parse().map_or(Err(Refused::NOT_FOUND), |id| self.open(Some(id)))
            }
            _ => {
                let fields: HashMap<_, _> = serde_urlencoded::from_str(&format!("{query}&{body}")).unwrap();
                let (call, now) = (json::call(&segments, &fields).ok_or(Refused::NOT_FOUND), self.now());
                let answer = call.and_then(|call| self.server.answer(call, now));
                answer.map(|answer| Response::Json(200, json::answer(&answer)))
            }
        };
        response.unwrap_or_else(|refused| Response::Json(refused.status, json::refusal(&refused)))
    }

    /// A new stream takes the place of the old one.
    fn open(&mut self, game: Option<GameId>) -> Result<Response, Refused> {
        let first = self.server.open(game, self.began.elapsed())?;
        let (sender, chunks) = mpsc::channel();
        Chunk::End.send_to(self.streams.insert(game, sender).as_ref());
        self.send_to_streams(first.into_iter().map(|news| (game, news)).collect());
        Ok(Response::Stream(chunks))
    }
}

/// The server's state, shared between the test and the connections' threads.
#[derive(Default)]
pub(super) struct SharedState {
    world: Mutex<ServerState>,
    changed: Condvar,
}

impl SharedState {
    pub fn with<T>(&self, change: impl FnOnce(&mut ServerState) -> T) -> T {
        let result = self.world.lock().unwrap_or_else(PoisonError::into_inner).step(change);
        self.changed.notify_all();
        result
    }

    #[track_caller]
    pub fn wait(&self, what: &str, holds: impl Fn(&mut ServerState) -> bool) {
        let world = self.world.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.changed.wait_timeout_while(world, WAIT_TIMEOUT, |world| !holds(world));
        let (world, result) = waited.unwrap_or_else(PoisonError::into_inner);
        assert!(!result.timed_out(), "gave up waiting for {what}, after:\n{}", world.history());
    }
}
