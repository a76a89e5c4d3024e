//! The open streams, and the topics that each one subscribes to.
//!
//! Sending never blocks. A client that falls too far behind is disconnected, and gets the full state again
//! when it reconnects. So a stream never silently skips a line.

use std::collections::HashMap;
use std::net::IpAddr;

use axum::body::Bytes;
use serde::Serialize;
use tokio::sync::mpsc;

use crate::server::auth::{Caller, TokenHash};
use crate::server::domain::{Account, AccountKind};
use crate::server::share::UsageCounter;
use crate::server::view::line;
use crate::wire::{GameId, UserId};

/// Once the streams of guests, members and anonymous visitors hold this many unread bytes in total, the
/// streams that are behind are closed.
const MAX_UNREAD_BYTES: usize = 4 << 20;
/// A stream with fewer unread bytes than this is keeping up, and is never closed to free memory.
const SMALL_BACKLOG_BYTES: usize = 16 << 10;

/// What a stream subscribes to. The page's stream subscribes to several topics.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Topic {
    /// An account's event stream.
    Events(UserId),
    /// A game's stream in the Bot or Board API, for one of its players.
    PlayerGame(GameId),
    /// The outcome of a challenge, for the owner's request that is keeping the challenge open.
    Challenge(GameId),
    /// An account's games and challenges, for the page.
    Page(UserId),
    /// The page of a visitor who has not signed in.
    AnonymousPages,
    /// One game's updates, in the page's format.
    PageGame(GameId),
    Lobby,
    /// A game's stream in Lichess's spectator API.
    SpectatedGame(GameId),
    Tv(&'static str),
}

/// The key that a request or a stream is rate-limited by: the account if there is one, and otherwise the
/// address.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ClientKey {
    Account(UserId),
    Address(IpAddr),
}

/// The client that reads a stream.
#[derive(Debug, Clone)]
pub enum Viewer {
    SignedIn(Caller),
    Anonymous(IpAddr),
}

impl Viewer {
    pub fn client_key(&self) -> ClientKey {
        match self {
            Self::SignedIn(caller) => ClientKey::Account(caller.account.id),
            Self::Anonymous(address) => ClientKey::Address(*address),
        }
    }

    pub fn account(&self) -> Option<&Account> {
        match self {
            Self::SignedIn(caller) => Some(&caller.account),
            Self::Anonymous(_) => None,
        }
    }

    pub fn user(&self) -> Option<UserId> {
        self.account().map(|account| account.id)
    }
}

/// The reading end of a stream.
#[derive(Debug)]
pub struct Subscription {
    /// The lines that are sent first, which describe the state when the stream was opened.
    pub initial_lines: Vec<Bytes>,
    /// The later lines. The channel closes when the stream ends.
    pub updates: mpsc::Receiver<Bytes>,
}

impl Subscription {
    /// A stream that ends after its initial lines.
    pub fn finished(initial_lines: Vec<Bytes>) -> Self {
        Self { initial_lines, updates: mpsc::channel(1).1 }
    }
}

#[derive(Debug)]
struct Subscriber {
    viewer: Viewer,
    /// A new stream with the same client, topic and `replace_key` replaces this stream.
    replace_key: Option<TokenHash>,
    sender: mpsc::Sender<Bytes>,
}

impl Subscriber {
    /// Queues a line. Returns false if the client has disconnected or fallen too far behind. `number` is this
    /// stream's key in `unread`.
    fn send(&self, line: &Bytes, number: u64, unread: &UsageCounter<u64>) -> bool {
        let has_read_all = self.sender.capacity() == self.sender.max_capacity();
        if has_read_all || self.viewer.account().is_some_and(|account| account.kind.is_trusted()) {
            return self.sender.try_send(line.clone()).is_ok();
        }
        let usage = unread.usage(number);
        if usage.total >= MAX_UNREAD_BYTES && usage.own >= SMALL_BACKLOG_BYTES {
            return false;
        }
        self.sender.try_send(unread.reserve(number, line.len()).attach_to(line.clone())).is_ok()
    }
}

/// All open streams. The two indexes may still list streams that have ended, until the next keep-alive prunes
/// them.
#[derive(Debug, Default)]
pub struct Subscribers {
    streams: HashMap<u64, Subscriber>,
    by_topic: HashMap<Topic, Vec<u64>>,
    by_client: HashMap<ClientKey, Vec<u64>>,
    opened: u64,
    /// The unread bytes in each stream, including streams that were closed here but whose clients are still
    /// connected.
    unread: UsageCounter<u64>,
}

impl Subscribers {
    pub fn subscribe(
        &mut self,
        topics: &[Topic],
        viewer: Viewer,
        replace_key: Option<TokenHash>,
    ) -> Subscription {
        // An event stream needs a long queue: a bot can get hundreds of challenges before its connection's
        // task next runs.
        let backlog = if matches!(topics, [Topic::Events(_)]) { 2048 } else { 64 * topics.len().max(1) };
        let (sender, updates) = mpsc::channel(backlog);
        self.opened += 1;
        for &topic in topics {
            self.by_topic.entry(topic).or_default().push(self.opened);
        }
        self.by_client.entry(viewer.client_key()).or_default().push(self.opened);
        self.streams.insert(self.opened, Subscriber { viewer, replace_key, sender });
        Subscription { initial_lines: Vec::new(), updates }
    }

    /// Closes the client's streams on `topic` that have this `replace_key`, before a new stream replaces
    /// them.
    pub fn evict(&mut self, topic: Topic, client_key: ClientKey, replace_key: TokenHash) {
        for number in self.by_topic.get(&topic).into_iter().flatten() {
            if self
                .streams
                .get(number)
                .is_some_and(|it| it.viewer.client_key() == client_key && it.replace_key == Some(replace_key))
            {
                self.streams.remove(number);
            }
        }
    }

    /// Sends a line to every stream on `topic`. `message` is called only if the topic has a subscriber.
    pub fn send<M: Serialize>(&mut self, topic: Topic, message: impl FnOnce() -> M) {
        self.send_filtered(topic, message, |_| true);
    }

    pub fn send_filtered<M: Serialize>(
        &mut self,
        topic: Topic,
        message: impl FnOnce() -> M,
        is_recipient: impl Fn(Option<UserId>) -> bool,
    ) {
        if !self.viewers(topic).any(|viewer| is_recipient(viewer.user())) {
            return;
        }
        let line = line(&message());
        for number in self.by_topic.get(&topic).into_iter().flatten() {
            let stream = self.streams.get(number).filter(|stream| is_recipient(stream.viewer.user()));
            if stream.is_some_and(|stream| !stream.send(&line, *number, &self.unread)) {
                self.streams.remove(number);
            }
        }
    }

    /// Closes a topic's streams. Their clients still receive the lines that are already queued.
    pub fn close(&mut self, topic: Topic) {
        for number in self.by_topic.remove(&topic).into_iter().flatten() {
            self.streams.remove(&number);
        }
    }

    /// Updates the account in each of the streams of `user`, and closes the streams whose tokens are no
    /// longer valid.
    pub fn refresh_account(&mut self, user: UserId, holder: impl Fn(TokenHash) -> Option<Account>) {
        for number in self.by_client.get(&ClientKey::Account(user)).into_iter().flatten() {
            let Some(Subscriber { viewer: Viewer::SignedIn(caller), .. }) = self.streams.get_mut(number)
            else {
                continue;
            };
            match holder(caller.token) {
                Some(account) => caller.account = account,
                None if caller.exempt => {}
                None => drop(self.streams.remove(number)),
            }
        }
    }

    /// Closes the streams of guests and anonymous visitors.
    pub fn close_non_member_streams(&mut self) {
        self.streams
            .retain(|_, stream| stream.viewer.account().is_some_and(|it| it.kind != AccountKind::Guest));
    }

    /// Sends every stream a blank line, and forgets the streams that are closed.
    pub fn keep_alive(&mut self) {
        self.streams.retain(|_, stream| stream.sender.try_send(Bytes::from_static(b"\n")).is_ok());
        let prune = |numbers: &mut Vec<u64>| {
            numbers.retain(|number| self.streams.contains_key(number));
            !numbers.is_empty()
        };
        self.by_topic.retain(|_, numbers| prune(numbers));
        self.by_client.retain(|_, numbers| prune(numbers));
    }

    pub fn viewers(&self, topic: Topic) -> impl Iterator<Item = &Viewer> {
        self.open(self.by_topic.get(&topic))
    }

    pub fn is_subscribed(&self, topic: Topic, user: UserId) -> bool {
        self.viewers(topic).any(|viewer| viewer.user() == Some(user))
    }

    pub fn is_online(&self, user: UserId) -> bool {
        self.is_subscribed(Topic::Events(user), user) || self.is_subscribed(Topic::Page(user), user)
    }

    pub fn streams_of(&self, client_key: ClientKey) -> usize {
        self.open(self.by_client.get(&client_key)).count()
    }

    /// The accounts that have their event stream or the page open, each once.
    pub fn online(&self) -> impl Iterator<Item = &Account> {
        let accounts =
            self.by_client.values().filter_map(|numbers| self.open(Some(numbers)).next()?.account());
        accounts.filter(|account| self.is_online(account.id))
    }

    fn open<'a>(&'a self, numbers: Option<&'a Vec<u64>>) -> impl Iterator<Item = &'a Viewer> {
        let streams = numbers.into_iter().flatten().filter_map(|number| self.streams.get(number));
        streams.filter(|stream| !stream.sender.is_closed()).map(|stream| &stream.viewer)
    }
}
