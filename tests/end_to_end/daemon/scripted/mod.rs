//! The model of Lichess, served on a loopback socket. A test plays the bot's opponent, and injects faults.

mod chunk;
mod game;
mod http;
mod json;
mod state;

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use tokio::net::TcpSocket;

pub use self::chunk::Chunk;
pub use self::game::{LockedGame, Setup};
pub use self::http::read_request;
use self::state::SharedState;
pub use self::state::{Fault, Lag, ServerState, TOKEN};
use crate::lichess::Verb;
use crate::wire::GameId;

pub struct Lichess {
    shared: Arc<SharedState>,
    address: SocketAddr,
    /// Bound and not yet listening, so that connections are refused.
    closed_port: Option<TcpSocket>,
}

impl Lichess {
    pub fn new() -> Self {
        let mut lichess = Self::refusing_connections();
        lichess.listen();
        lichess
    }

    pub fn refusing_connections() -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
        Self { shared: Arc::default(), address: socket.local_addr().unwrap(), closed_port: Some(socket) }
    }

    pub fn listen(&mut self) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build().unwrap();
        let _context = runtime.enter();
        let listener = self.closed_port.take().unwrap().listen(128).unwrap().into_std().unwrap();
        listener.set_nonblocking(false).unwrap();
        let shared = Arc::downgrade(&self.shared);
        std::thread::spawn(move || http::accept(&listener, &shared));
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Reads or changes the server's state.
    pub fn with<T>(&self, change: impl FnOnce(&mut ServerState) -> T) -> T {
        self.shared.with(change)
    }

    /// Waits until `holds` is true of the server's state.
    #[track_caller]
    pub fn wait(&self, what: &str, holds: impl Fn(&ServerState) -> bool) {
        self.shared.wait(what, |world| holds(world));
    }

    /// Waits until `count` requests have had `text` in their path or body.
    #[track_caller]
    pub fn wait_for_requests(&self, text: &str, count: usize) {
        self.wait(&format!("{count} of {text}"), |world| world.times(text).len() >= count);
    }

    /// How many requests have had `text` in their path or body.
    pub fn count(&self, text: &str) -> usize {
        self.with(|world| world.times(text).len())
    }

    /// Injects `fault` into the next `times` requests whose path contains `text`.
    pub fn fault(&self, text: &str, times: usize, fault: Fault) {
        self.with(|world| world.faults.push((text.to_owned(), times, fault)));
    }

    /// Sends a challenge, which becomes this game if it is accepted.
    pub fn challenge(&self, id: &str, setup: Setup) -> OpponentSeat<'_> {
        self.with(|world| world.challenge(&[(id, setup)]));
        self.table(id)
    }

    /// Starts a game without a challenge.
    pub fn start(&self, id: &str, setup: Setup) -> OpponentSeat<'_> {
        self.with(|world| world.start(id, setup));
        self.table(id)
    }

    pub fn table(&self, id: &str) -> OpponentSeat<'_> {
        OpponentSeat { lichess: self, id: id.parse().unwrap() }
    }
}

impl Drop for Lichess {
    fn drop(&mut self) {
        self.with(ServerState::go_down);
        // Wakes the accepting thread, which then ends.
        self.shared = Arc::default();
        let _ = std::net::TcpStream::connect(self.address);
    }
}

/// The opponent's seat at one game.
pub struct OpponentSeat<'a> {
    lichess: &'a Lichess,
    id: GameId,
}

impl OpponentSeat<'_> {
    pub fn with<T>(&self, change: impl FnOnce(&mut LockedGame) -> T) -> T {
        self.lichess.with(|world| change(&mut world.game(self.id).unwrap()))
    }

    #[track_caller]
    pub fn wait(&self, what: &str, holds: impl Fn(&LockedGame) -> bool) {
        self.lichess.shared.wait(what, |world| world.game(self.id).is_some_and(|game| holds(&game)));
    }

    /// Waits until the bot has the game's stream open and it is the opponent's turn, or the game is over.
    #[track_caller]
    pub fn wait_for_turn(&self) {
        self.wait("the opponent's turn", |game| {
            game.is_over() || game.stream.is_some() && !game.is_bots_turn()
        });
    }

    #[track_caller]
    pub fn wait_for_plies(&self, plies: usize) {
        self.wait(&format!("{plies} plies"), |game| game.board.len() == plies);
    }

    /// Waits for a line in the players' room, and returns it.
    #[track_caller]
    pub fn wait_for_chat(&self, text: &str) -> String {
        self.wait(&format!("chat with {text:?}"), |game| !game.said(text).is_empty());
        self.with(|game| game.said(text).remove(0))
    }

    /// Waits for the game's end, and returns its status.
    #[track_caller]
    pub fn wait_for_end(&self) -> &'static str {
        self.wait("the end of the game", |game| game.is_over());
        self.with(|game| game.status())
    }

    /// Plays a move for the opponent as soon as it is their turn.
    #[track_caller]
    pub fn play(&self, uci: &str) {
        self.wait_for_turn();
        assert!(self.with(|game| game.act(!game.bot, Verb::play(uci))), "{uci} cannot be played");
    }

    /// Plays some quiet move for the opponent, and waits for the bot's reply.
    #[track_caller]
    pub fn exchange_moves(&self) {
        self.wait_for_turn();
        let plies = self.with(|game| {
            game.play_quietly();
            game.board.len()
        });
        self.wait_for_plies(plies + 1);
    }
}
