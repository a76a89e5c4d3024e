//! A small model of pychess-variants' Bot API, with the differences that `docs/pychess.md` lists.
//!
//! As on pychess, each stream empties a queue. When the bot closes a stream, the server notices only on
//! taking the next line from the queue, and that line is lost.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::io::{self, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread::spawn;
use std::time::Duration;

use serde_json::{Value, json};
use trapchess::rules::{Color, Game, Outcome, Position, Rules};

use crate::daemon::scripted::{TOKEN, read_request};
use crate::support::WAIT_TIMEOUT;

const PING: Duration = Duration::from_millis(500);
/// The key of the event stream's queue.
const EVENTS: &str = "";
const RUNNING: i32 = -1;

pub struct ModelGame {
    pub board: Game,
    pub bot: Color,
    opponent: String,
    /// pychess's status number, and the PGN result.
    pub outcome: (i32, &'static str),
    /// The server has saved a result that came from the bot's request, and told the opponent.
    pub is_saved: bool,
    pub chat: Vec<String>,
}

#[derive(Default)]
pub struct PychessState {
    /// The bot's name.
    pub name: &'static str,
    pub is_revoked: bool,
    /// A game's page answers 404.
    pub hides_pages: bool,
    /// Every new game stream is refused, as if the last one were still open.
    pub refuses_streams: bool,
    /// How many of the next requests for a page or an abort are answered with 503.
    pub failures: u32,
    pub games: BTreeMap<String, ModelGame>,
    /// The path of every request so far.
    pub requests: Vec<String>,
    pub open_streams: BTreeSet<String>,
    challenges: BTreeMap<String, ModelGame>,
    queues: HashMap<String, VecDeque<Value>>,
}

#[derive(Clone)]
pub struct Pychess {
    pub url: String,
    shared: Arc<(Mutex<PychessState>, Condvar)>,
}

impl ModelGame {
    /// A game of 5+3.
    fn new(opponent: &str, bot: Color) -> Self {
        let board = Game::new(Position::start(Rules::Orthodox));
        Self {
            board,
            bot,
            opponent: opponent.to_owned(),
            outcome: (RUNNING, "*"),
            is_saved: false,
            chat: Vec::new(),
        }
    }

    pub fn is_bots_turn(&self) -> bool {
        self.board.position().side_to_move() == self.bot
    }

    fn lose(&mut self, status: i32, loser: Color) {
        self.outcome = (status, if loser == Color::White { "0-1" } else { "1-0" });
    }

    fn state(&self) -> Value {
        json!({
            "type": "gameState", "moves": self.board.uci(), "wtime": 300_000.0, "btime": 300_000.0, "winc": 3,
            "binc": 3, "wdraw": false, "bdraw": false, "wtakeback": false, "btakeback": false, "status": "started",
        })
    }

    fn names<'a>(&'a self, bot: &'a str) -> [&'a str; 2] {
        if self.bot == Color::White { [bot, &self.opponent] } else { [&self.opponent, bot] }
    }
}

/// The actions of the bot's opponents.
impl PychessState {
    pub fn challenge(&mut self, id: &str, from: &str, bot: Color) {
        self.challenges.insert(id.to_owned(), ModelGame::new(from, bot));
        let challenge = json!({
            "id": id, "challenger": {"name": from, "rating": 1500, "title": ""}, "variant": {"key": "standard"},
            "rated": false, "timeControl": {"type": "clock", "limit": 300, "increment": 3}, "speed": "blitz",
        });
        self.push(EVENTS, json!({"type": "challenge", "challenge": challenge}));
    }

    /// Starts a game without a challenge, as a rematch does.
    pub fn start(&mut self, id: &str, against: &str, bot: Color) {
        self.games.insert(id.to_owned(), ModelGame::new(against, bot));
        self.announce(id);
    }

    /// Plays a move for whichever side is to move. A move that ends the game is not shown to the bot.
    pub fn play(&mut self, id: &str, uci: &str) {
        let game = self.games.get_mut(id).unwrap();
        game.board.push(game.board.position().parse_uci(uci).unwrap()).unwrap();
        if let Some(Outcome::Checkmate { .. }) = game.board.outcome() {
            game.lose(1, game.board.position().side_to_move());
            return self.announce_end(id);
        }
        let state = game.state();
        self.push(id, state);
    }

    /// Takes back the opponent's last move. The bot is not told.
    pub fn take_back(&mut self, id: &str) {
        let board = &mut self.games.get_mut(id).unwrap().board;
        board.truncate(board.len() - 1);
    }

    pub fn resign(&mut self, id: &str) {
        let game = self.games.get_mut(id).unwrap();
        game.lose(2, !game.bot);
        self.announce_end(id);
    }

    /// Puts a line on the stream of the game `id`, or on the event stream if that is empty.
    pub fn push(&mut self, id: &str, line: Value) {
        self.queues.entry(id.to_owned()).or_default().push_back(line);
    }

    fn announce(&mut self, id: &str) {
        self.push(EVENTS, json!({"type": "gameStart", "game": {"id": id, "skill_level": "6"}}));
    }

    fn announce_end(&mut self, id: &str) {
        self.push(id, json!({"type": "gameEnd", "game": {"id": id}}));
    }
}

/// The model's response to a request.
enum Response {
    Json(Value),
    Text(u16, &'static str),
    Html(u16, String),
    /// The stream with this key.
    Stream(String),
    /// How pychess refuses a stream: a 200 whose body starts with a second status line, 409.
    Conflict,
}

impl PychessState {
    fn answer(&mut self, target: &str, head: &[String], body: &str) -> Response {
        let has_header = |start: &str| head.iter().any(|line| line.starts_with(start));
        let path = target.split('?').next().unwrap();
        let segments: Vec<&str> = path.split('/').skip(1).collect();
        match segments[..] {
            ["embed", _] | ["api", "bot", "game", _, "abort"] if self.failures > 0 => {
                self.failures -= 1;
                Response::Text(503, "Service Unavailable")
            }
            ["api", "token", "test"] => {
                let info =
                    json!({"scopes": "bot:play", "userId": self.name, "expires": 1_358_000_000_000_u64});
                Response::Json(json!({body: (body == TOKEN && !self.is_revoked).then_some(info)}))
            }
            ["api", "users", "status"] => {
                let online = target.ends_with(self.name) && self.open_streams.contains(EVENTS);
                Response::Json(json!([{"id": self.name, "online": online}]))
            }
            ["embed", id] if !self.hides_pages && self.games.contains_key(id) => {
                Response::Html(200, self.page(id))
            }
            ["api", ..] if self.is_revoked || !has_header(&format!("authorization: Bearer {TOKEN}")) => {
                Response::Text(403, "403: Forbidden")
            }
            ["api", "account"] => {
                Response::Json(json!({"id": self.name, "username": self.name, "title": "BOT"}))
            }
            ["api", "stream", "event"] if !has_header(r#"x-pychess-bot-capabilities: {"version":1,"#) => {
                Response::Text(400, "Missing required X-PyChess-Bot-Capabilities header.")
            }
            ["api", "stream", "event"] => {
                let running = self.games.iter().filter(|(_, game)| game.outcome.0 == RUNNING);
                let ids = running.map(|(id, _)| id.clone()).filter(|id| !self.open_streams.contains(id));
                Vec::from_iter(ids).iter().for_each(|id| self.announce(id));
                Response::Stream(EVENTS.to_owned())
            }
            ["api", "challenge", id, "accept"] if self.challenges.contains_key(id) => {
                self.games.extend(self.challenges.remove_entry(id));
                self.announce(id);
                Response::Json(json!({"ok": true}))
            }
            ["api", "challenge", _, "decline"] => Response::Json(json!({"ok": true})),
            ["api", "bot", "game", "stream", id]
                if self.refuses_streams || self.open_streams.contains(id) =>
            {
                Response::Conflict
            }
            ["api", "bot", "game", "stream", id] => {
                let game = &self.games[id];
                let [white, black] = game.names(self.name);
                let full = json!({
                    "type": "gameFull", "id": id, "variant": {"name": "chess"}, "white": {"name": white},
                    "black": {"name": black}, "initialFen": "", "createdAt": 1_798_792_230, "state": game.state(),
                });
                self.push(id, full);
                Response::Stream(id.to_owned())
            }
            ["api", "bot", "game", id, ref command @ ..] if self.command(id, command, body) => {
                Response::Json(json!({"ok": true}))
            }
            _ => Response::Html(404, "<!DOCTYPE html>\n<html>Page not found</html>".to_owned()),
        }
    }

    /// Performs a game command. Returns false if pychess has no such route.
    fn command(&mut self, id: &str, command: &[&str], body: &str) -> bool {
        let game = self.games.get_mut(id).unwrap();
        match *command {
            ["move", uci] if game.is_bots_turn() && game.outcome.0 == RUNNING => self.play(id, uci),
            ["move", _] => {}
            ["chat"] if !body.is_empty() => {
                let mut form: HashMap<String, String> = serde_urlencoded::from_str(body).unwrap();
                game.chat.extend(form.remove("text"));
            }
            // pychess neither announces nor saves a bot's resignation.
            ["resign"] => game.lose(2, game.bot),
            ["abort"] => {
                if game.outcome.0 == RUNNING {
                    game.outcome = (0, "*");
                }
                game.is_saved = true;
                self.announce_end(id);
            }
            _ => return false,
        }
        true
    }

    fn page(&self, id: &str) -> String {
        let game = &self.games[id];
        let moves = game.board.uci();
        let steps: Value =
            [json!({})].into_iter().chain(moves.split_whitespace().map(|uci| json!({"move": uci}))).collect();
        let (status, result) = game.outcome;
        let board = json!({"gameId": id, "status": status, "result": result, "steps": steps, "clocks": [300_000, 300_000]});
        let board = board.to_string().replace('"', "&#34;");
        let [white, black] = game.names(self.name);
        format!(
            "<!DOCTYPE html>\n<div data-initialfen=\"\"\n data-board=\"{board}\"\n \
             data-date=\"2027-01-01T08:30:30.754780+00:00\" data-wplayer=\"{white}\" data-bplayer=\"{black}\" \
             data-base=\"5\" data-inc=\"3\"></div>"
        )
    }
}

impl Pychess {
    pub fn new(name: &'static str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let state = Mutex::new(PychessState { name, ..PychessState::default() });
        let url = format!("http://{}", listener.local_addr().unwrap());
        let pychess = Self { url, shared: Arc::new((state, Condvar::new())) };
        let server = pychess.clone();
        spawn(move || {
            for socket in listener.incoming().flatten() {
                let server = server.clone();
                spawn(move || server.serve(socket));
            }
        });
        pychess
    }

    pub fn with<T>(&self, change: impl FnOnce(&mut PychessState) -> T) -> T {
        let result = change(&mut self.lock());
        self.shared.1.notify_all();
        result
    }

    #[track_caller]
    pub fn wait(&self, what: &str, holds: impl Fn(&PychessState) -> bool) {
        let (state, waited) =
            self.shared.1.wait_timeout_while(self.lock(), WAIT_TIMEOUT, |state| !holds(state)).unwrap();
        assert!(!waited.timed_out(), "gave up waiting for {what}, after:\n{}", state.requests.join("\n"));
    }

    fn lock(&self) -> MutexGuard<'_, PychessState> {
        self.shared.0.lock().unwrap()
    }

    /// Answers one request, and closes the connection.
    fn serve(&self, mut socket: TcpStream) -> io::Result<()> {
        let (target, head, body) = read_request(&mut BufReader::new(socket.try_clone()?))?;
        let answer = self.with(|state| {
            state.requests.push(target.clone());
            let answer = state.answer(&target, &head, &body);
            if let Response::Stream(key) = &answer {
                state.open_streams.insert(key.clone());
            }
            answer
        });
        let chunked =
            "HTTP/1.1 200 OK\r\nContent-Type: application/x-ndjson\r\nTransfer-Encoding: chunked\r\n\r\n";
        let (status, kind, body) = match answer {
            Response::Json(value) => (200, "application/json", value.to_string()),
            Response::Text(status, text) => (status, "text/plain", text.to_owned()),
            Response::Html(status, html) => (status, "text/html; charset=utf-8", html),
            Response::Conflict => return write!(socket, "{chunked}HTTP/1.1 409 Conflict\r\n\r\n"),
            Response::Stream(key) => {
                let result = socket.write_all(chunked.as_bytes()).and_then(|()| self.stream(&key, socket));
                self.with(|state| state.open_streams.remove(&key));
                return result;
            }
        };
        let head = format!("Content-Type: {kind}\r\nContent-Length: {}\r\nConnection: close", body.len());
        write!(socket, "HTTP/1.1 {status} Reply\r\n{head}\r\n\r\n{body}")
    }

    fn stream(&self, key: &str, mut socket: TcpStream) -> io::Result<()> {
        socket.set_nonblocking(true)?;
        loop {
            let is_empty = |state: &mut PychessState| state.queues.get(key).is_none_or(VecDeque::is_empty);
            let (mut state, _) = self.shared.1.wait_timeout_while(self.lock(), PING, is_empty).unwrap();
            let line =
                state.queues.get_mut(key).and_then(VecDeque::pop_front).unwrap_or(json!({"type": "ping"}));
            drop(state);
            if !socket.peek(&mut [0]).is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock) {
                return Ok(());
            }
            let line = format!("{line}\n");
            socket.write_all(format!("{:x}\r\n{line}\r\n", line.len()).as_bytes())?;
        }
    }
}
