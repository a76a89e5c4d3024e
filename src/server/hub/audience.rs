//! The open streams, and who hears what.
//!
//! Sending never waits. A reader who falls too far behind is cut off, and gets the whole state again
//! on reconnecting, so nobody is ever left with a stream that has silently lost a line.

use std::collections::HashMap;
use std::net::IpAddr;

use axum::body::Bytes;
use serde::Serialize;
use tokio::sync::mpsc;

use crate::server::auth::{Caller, TokenHash};
use crate::server::domain::{Account, Kind};
use crate::server::share::Ledger;
use crate::server::view::line;
use crate::wire::{GameId, UserId};

/// Once visitors' streams hold this many unread bytes together, those that are behind are cut off.
const MAX_UNREAD_BYTES: usize = 4 << 20;
/// A stream with fewer unread bytes than this is keeping up, and is never cut off to make room.
const SMALL_BACKLOG_BYTES: usize = 16 << 10;

/// What a stream reports on. The page's stream has several.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Topic {
    /// An account's event stream.
    Events(UserId),
    /// A game, for a player's program.
    Board(GameId),
    /// The fate of a challenge that its owner's connection holds open.
    Challenge(GameId),
    /// An account's games and challenges, for the page.
    Page(UserId),
    /// The page of somebody who has not signed in.
    Visitors,
    /// A game, for the page.
    Table(GameId),
    Lobby,
    /// A game, for a spectator's program.
    Gallery(GameId),
    Tv(&'static str),
}

/// Whose allowance a request or a stream draws on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Party {
    Account(UserId),
    Address(IpAddr),
}

/// Whoever reads a stream.
#[derive(Debug, Clone)]
pub enum Viewer {
    Known(Caller),
    Unknown(IpAddr),
}

impl Viewer {
    pub fn party(&self) -> Party {
        match self {
            Self::Known(caller) => Party::Account(caller.account.id),
            Self::Unknown(address) => Party::Address(*address),
        }
    }

    pub fn account(&self) -> Option<&Account> {
        match self {
            Self::Known(caller) => Some(&caller.account),
            Self::Unknown(_) => None,
        }
    }

    pub fn user(&self) -> Option<UserId> {
        self.account().map(|account| account.id)
    }
}

/// The reading end of a stream.
#[derive(Debug)]
pub struct Feed {
    /// The state when the stream was opened.
    pub opening: Vec<Bytes>,
    /// What has happened since. It ends when the stream does.
    pub news: mpsc::Receiver<Bytes>,
}

impl Feed {
    /// A stream with nothing more to come.
    pub fn finished(opening: Vec<Bytes>) -> Self {
        Self { opening, news: mpsc::channel(1).1 }
    }
}

#[derive(Debug)]
struct Stream {
    viewer: Viewer,
    /// A second stream of the same party on the same topic with the same mark replaces this one.
    mark: Option<TokenHash>,
    sender: mpsc::Sender<Bytes>,
}

impl Stream {
    /// Returns false if the reader has gone, or has fallen too far behind. `number` is this stream's.
    fn send(&self, line: &Bytes, number: u64, unread: &Ledger<u64>) -> bool {
        let has_read_all = self.sender.capacity() == self.sender.max_capacity();
        if has_read_all || self.viewer.account().is_some_and(|account| account.kind.is_trusted()) {
            return self.sender.try_send(line.clone()).is_ok();
        }
        let usage = unread.usage(number);
        if usage.total >= MAX_UNREAD_BYTES && usage.own >= SMALL_BACKLOG_BYTES {
            return false;
        }
        self.sender.try_send(unread.hold(number, line.len()).attach_to(line.clone())).is_ok()
    }
}

/// The two indexes may name streams that have ended, until the next keep-alive.
#[derive(Debug, Default)]
pub struct Audience {
    streams: HashMap<u64, Stream>,
    by_topic: HashMap<Topic, Vec<u64>>,
    by_party: HashMap<Party, Vec<u64>>,
    opened: u64,
    /// The bytes that wait in each stream, including those that are cut off but still connected.
    unread: Ledger<u64>,
}

impl Audience {
    pub fn join(&mut self, topics: &[Topic], viewer: Viewer, mark: Option<TokenHash>) -> Feed {
        // Hundreds of challenges can reach a bot within one turn of its connection's task.
        let backlog = if matches!(topics, [Topic::Events(_)]) { 2048 } else { 64 * topics.len().max(1) };
        let (sender, news) = mpsc::channel(backlog);
        self.opened += 1;
        for &topic in topics {
            self.by_topic.entry(topic).or_default().push(self.opened);
        }
        self.by_party.entry(viewer.party()).or_default().push(self.opened);
        self.streams.insert(self.opened, Stream { viewer, mark, sender });
        Feed { opening: Vec::new(), news }
    }

    /// Ends the streams that a new one with this mark replaces.
    pub fn evict(&mut self, topic: Topic, party: Party, mark: TokenHash) {
        for number in self.by_topic.get(&topic).into_iter().flatten() {
            if self.streams.get(number).is_some_and(|it| it.viewer.party() == party && it.mark == Some(mark))
            {
                self.streams.remove(number);
            }
        }
    }

    /// The message is made only if somebody listens.
    pub fn tell<M: Serialize>(&mut self, topic: Topic, message: impl FnOnce() -> M) {
        self.tell_some(topic, message, |_| true);
    }

    pub fn tell_some<M: Serialize>(
        &mut self,
        topic: Topic,
        message: impl FnOnce() -> M,
        hears: impl Fn(Option<UserId>) -> bool,
    ) {
        if !self.listeners(topic).any(|viewer| hears(viewer.user())) {
            return;
        }
        let line = line(&message());
        for number in self.by_topic.get(&topic).into_iter().flatten() {
            let stream = self.streams.get(number).filter(|stream| hears(stream.viewer.user()));
            if stream.is_some_and(|stream| !stream.send(&line, *number, &self.unread)) {
                self.streams.remove(number);
            }
        }
    }

    /// Ends a topic's streams once their readers have had what was sent.
    pub fn close(&mut self, topic: Topic) {
        for number in self.by_topic.remove(&topic).into_iter().flatten() {
            self.streams.remove(&number);
        }
    }

    /// Brings an account's streams up to date with what their tokens stand for, and ends those that stand
    /// for nothing.
    pub fn recheck(&mut self, user: UserId, holder: impl Fn(TokenHash) -> Option<Account>) {
        for number in self.by_party.get(&Party::Account(user)).into_iter().flatten() {
            let Some(Stream { viewer: Viewer::Known(caller), .. }) = self.streams.get_mut(number) else {
                continue;
            };
            match holder(caller.token) {
                Some(account) => caller.account = account,
                None if caller.exempt => {}
                None => drop(self.streams.remove(number)),
            }
        }
    }

    /// Ends the streams of everybody without a name.
    pub fn keep_to_members(&mut self) {
        self.streams.retain(|_, stream| stream.viewer.account().is_some_and(|it| it.kind != Kind::Guest));
    }

    /// Sends every stream a blank line, and forgets those that are closed.
    pub fn keep_alive(&mut self) {
        self.streams.retain(|_, stream| stream.sender.try_send(Bytes::from_static(b"\n")).is_ok());
        let prune = |numbers: &mut Vec<u64>| {
            numbers.retain(|number| self.streams.contains_key(number));
            !numbers.is_empty()
        };
        self.by_topic.retain(|_, numbers| prune(numbers));
        self.by_party.retain(|_, numbers| prune(numbers));
    }

    pub fn listeners(&self, topic: Topic) -> impl Iterator<Item = &Viewer> {
        self.open(self.by_topic.get(&topic))
    }

    pub fn is_listening(&self, topic: Topic, user: UserId) -> bool {
        self.listeners(topic).any(|viewer| viewer.user() == Some(user))
    }

    pub fn is_online(&self, user: UserId) -> bool {
        self.is_listening(Topic::Events(user), user) || self.is_listening(Topic::Page(user), user)
    }

    pub fn streams_of(&self, party: Party) -> usize {
        self.open(self.by_party.get(&party)).count()
    }

    /// The accounts that have their event stream or the page open, each once.
    pub fn online(&self) -> impl Iterator<Item = &Account> {
        let accounts =
            self.by_party.values().filter_map(|numbers| self.open(Some(numbers)).next()?.account());
        accounts.filter(|account| self.is_online(account.id))
    }

    fn open<'a>(&'a self, numbers: Option<&'a Vec<u64>>) -> impl Iterator<Item = &'a Viewer> {
        let streams = numbers.into_iter().flatten().filter_map(|number| self.streams.get(number));
        streams.filter(|stream| !stream.sender.is_closed()).map(|stream| &stream.viewer)
    }
}
