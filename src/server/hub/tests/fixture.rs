//! A test fixture: a hub on a temporary database, with helper methods.

use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

use crate::server::auth::{Caller, TokenHash};
use crate::server::domain::tests::{play, seconds, terms};
use crate::server::domain::{
    Account, AccountKind, ApiError, ChallengeTarget, GameTerms, HostedGame, Timestamp,
};
use crate::server::hub::{ChallengeRequest, Hub, Subscription, Viewer, say};
use crate::server::settings::Limits;
use crate::server::storage::tokens::TokenKind;
use crate::server::storage::{FILE, Writer, accounts, games, tokens};
use crate::server::view;
use crate::store::Health;
use crate::wire::{Color, ColorChoice, GameFull, GameId, Room, Status, TimeControl};

pub struct TestHub {
    pub hub: Hub,
    pub health: Health,
    pub folder: TempDir,
}

pub fn challenge_request(open_to: ChallengeTarget, time_control: TimeControl) -> ChallengeRequest {
    let terms = terms(time_control);
    ChallengeRequest {
        open_to,
        terms,
        color_choice: ColorChoice::White,
        rematch_of: None,
        held: false,
        owner_waits: false,
    }
}

pub fn to(caller: &Caller) -> ChallengeTarget {
    ChallengeTarget::Named(caller.account.clone())
}

/// The lines that have arrived on a stream since the last call, without keep-alives.
pub fn received(subscription: &mut Subscription) -> Vec<Value> {
    let lines = subscription
        .initial_lines
        .drain(..)
        .chain(std::iter::from_fn(|| subscription.updates.try_recv().ok()));
    lines.filter(|line| line.len() > 1).map(|line| serde_json::from_slice(&line).unwrap()).collect()
}

pub fn line_types(subscription: &mut Subscription) -> Vec<Value> {
    received(subscription).into_iter().map(|line| line["type"].clone()).collect()
}

impl TestHub {
    pub fn new() -> Self {
        Self::open(tempfile::tempdir().unwrap(), seconds(1_000_000_000))
    }

    fn open(folder: TempDir, now: Timestamp) -> Self {
        let writer = Writer::open(folder.path()).unwrap();
        let health = writer.health().clone();
        Self { hub: Hub::new(writer, Limits::default(), String::new(), now).unwrap(), health, folder }
    }

    /// Restarts the hub after `downtime` without a clean shutdown, as after a crash.
    pub fn restart(self, downtime: Duration) -> Self {
        let now = self.now() + downtime;
        drop(self.hub);
        Self::open(self.folder, now)
    }

    pub fn now(&self) -> Timestamp {
        self.hub.snapshot().now
    }

    /// Runs SQL on a separate connection, without telling the hub.
    pub fn run_sql(&self, sql: &str) {
        rusqlite::Connection::open(self.folder.path().join(FILE)).unwrap().execute_batch(sql).unwrap();
    }

    pub fn add_account(&mut self, name: &str, kind: AccountKind) -> Caller {
        let (account, token, now) =
            (Account::new(&name.parse().unwrap(), kind), TokenHash::of(name), self.now());
        self.hub.write(|db| accounts::add(db, &account, now)).unwrap();
        self.hub.write(|db| tokens::add(db, account.id, token, TokenKind::Program, now)).unwrap();
        Caller { account, token, exempt: false }
    }

    pub fn pair(&mut self, first: AccountKind) -> (Caller, Caller) {
        (self.add_account("Ann", first), self.add_account("Bob", AccountKind::Bot))
    }

    pub fn start(
        &mut self,
        white: &Caller,
        black: &Caller,
        time_control: TimeControl,
        moves: &str,
    ) -> GameId {
        self.start_on(white, black, terms(time_control), moves)
    }

    pub fn start_on(&mut self, white: &Caller, black: &Caller, terms: GameTerms, moves: &str) -> GameId {
        let challenge_request =
            ChallengeRequest { terms, ..challenge_request(to(black), TimeControl::Unlimited) };
        let id = self.hub.challenge(white, challenge_request).unwrap().0.id;
        self.hub.accept(black, id, ColorChoice::Random).unwrap();
        for (uci, mover) in moves.split_whitespace().zip([white, black].into_iter().cycle()) {
            self.hub.apply_action(mover.account.id, id, &play(uci)).unwrap();
        }
        self.hub.flush();
        id
    }

    pub fn say(&mut self, caller: &Caller, id: GameId, room: Room, text: &str) -> Result<(), ApiError> {
        let game = self.game(id);
        say(&mut self.hub, caller, id, &game.players[!game.side_of(caller.account.id).unwrap()], room, text)
    }

    pub fn page(&mut self, caller: &Caller, games: &[GameId]) -> Subscription {
        self.hub.open_page(Viewer::SignedIn(caller.clone()), games, false).unwrap()
    }

    /// Advances time by `count` seconds while reading these streams, and returns the lines from the first
    /// stream.
    pub fn wait(&mut self, count: u64, subscriptions: &mut [&mut Subscription]) -> Vec<Value> {
        let mut first = Vec::new();
        for _ in 0..count {
            self.hub.advance(self.now() + seconds(1));
            self.hub.flush();
            let brought: Vec<_> =
                subscriptions.iter_mut().map(|subscription| received(subscription)).collect();
            first.extend(brought.into_iter().take(1).flatten());
        }
        first
    }

    pub fn game(&self, id: GameId) -> HostedGame {
        let stored = || self.hub.read(|db| games::by_id(db, id, &self.health)).unwrap().unwrap();
        self.hub.snapshot().game(id).cloned().unwrap_or_else(stored)
    }

    pub fn full(&self, id: GameId) -> GameFull {
        view::game::full(&self.game(id), self.now())
    }

    pub fn result(&self, id: GameId) -> (Status, Option<Color>) {
        (self.game(id).status(), self.game(id).winner())
    }
}
