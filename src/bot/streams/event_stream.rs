//! The account's event stream.
//!
//! An open stream may still miss a line. Each new stream begins by replaying the running games and the pending
//! challenges, and needs no extra OAuth scope. So the stream is reopened every few minutes where the server
//! allows that.

use std::time::Duration;

use tracing::warn;

use super::reconnector::Reconnector;
use crate::bot::context::Context;
use crate::bot::http::rate_limiter::{Priority, Requester};
use crate::bot::time::{next_after, seconds};
use crate::bot::{RequestId, StreamEvent, Time};
use crate::wire;
use crate::wire::RequestError;

/// How often a working stream is reopened.
const RENEWAL: Duration = seconds(240);
/// A new stream has replayed all running games and pending challenges within this time.
const REPLAY: Duration = seconds(5);
/// If the server closes the stream this many times in a row, another instance is probably using the same token.
const EVICTIONS: u32 = 3;
/// Once a stream has lasted this long, there is no other instance: with our backoff it would have reconnected.
const UNCONTESTED: Duration = seconds(150);

/// A line received on the event stream.
#[expect(clippy::large_enum_variant, reason = "it is a line nearly every time")]
pub enum EventStreamLine {
    Line(wire::Event),
    /// A line that could not be read, and may have been anything.
    Unreadable,
}

/// Keeps the account's event stream open, and notices when another instance competes for it.
pub struct EventStream {
    reconnector: Reconnector,
    /// Stays true while a routine reopening succeeds.
    connected: bool,
    connected_since: Time,
    evictions: u32,
    /// When the stream last reported by `take_replay` went live.
    replayed: Option<Time>,
}

impl EventStream {
    pub fn new(context: &mut Context) -> Self {
        let reconnector = Reconnector::new(None, context);
        Self { reconnector, connected: false, connected_since: context.now, evictions: 0, replayed: None }
    }

    pub fn is_connected(&self) -> bool {
        self.connected
    }

    /// When the stream last connected or disconnected.
    pub fn since(&self) -> Time {
        self.connected_since
    }

    pub fn problem(&self) -> Option<&str> {
        self.reconnector.problem()
    }

    pub fn suspects_rival(&self) -> bool {
        self.evictions >= EVICTIONS
    }

    /// When the present stream went live.
    pub fn opened(&self) -> Option<Time> {
        self.reconnector.live_since()
    }

    pub fn receive(
        &mut self,
        request_id: RequestId,
        news: StreamEvent,
        context: &mut Context,
    ) -> Option<EventStreamLine> {
        if !self.reconnector.is_current(request_id, context.now) {
            return None;
        }
        match news {
            StreamEvent::Opened | StreamEvent::KeepAlive => self.reconnector.go_live(context),
            StreamEvent::Account(line) => {
                self.reconnector.go_live(context);
                return Some(EventStreamLine::Line(line));
            }
            StreamEvent::Unreadable | StreamEvent::Game(_) => return Some(EventStreamLine::Unreadable),
            StreamEvent::Ended => {
                self.evictions += 1;
                context.may_have_rival = context.server.replaces_streams;
                if self.evictions == EVICTIONS {
                    warn!(
                        "the server keeps closing the event stream, as it does when a second daemon uses the same \
                         token; stop the other one, or give each its own account"
                    );
                }
                self.reconnector.lose(&RequestError::Interrupted("the server closed it".to_owned()), context);
            }
            StreamEvent::Failed(failure) => self.reconnector.lose(&failure, context),
        }
        None
    }

    /// Returns when the stream went live, once per stream, after its initial replay is over. A challenge that
    /// the stream has not mentioned since then is no longer pending.
    pub fn take_replay(&mut self, now: Time) -> Option<Time> {
        let opened =
            self.opened().filter(|&opened| now >= opened + REPLAY && self.replayed != Some(opened))?;
        self.replayed = Some(opened);
        self.replayed
    }

    pub fn advance(&mut self, context: &mut Context) {
        let now = context.now;
        if self.opened().is_some_and(|opened| now >= opened + UNCONTESTED) {
            self.evictions = 0;
            context.may_have_rival = false;
        }
        if self.renewal(context).is_some_and(|due| now >= due)
            && context.rate_limiter.request_turn(Requester::Stream(None), Priority::Low, now)
        {
            self.reconnector.refresh(context);
        }
        self.reconnector.advance(Priority::High, context);
        let connected = self.reconnector.is_live() || self.connected && self.reconnector.problem().is_none();
        if self.connected != connected {
            self.connected = connected;
            self.connected_since = now;
        }
    }

    pub fn deadline(&self, context: &Context) -> Option<Time> {
        let replay = self.opened().map(|opened| opened + REPLAY);
        next_after(context.now, [self.reconnector.deadline(), self.renewal(context), replay])
    }

    /// When to reopen the stream routinely. A working stream is kept while the server would refuse a new one.
    fn renewal(&self, context: &Context) -> Option<Time> {
        let opened = self
            .opened()
            .filter(|_| context.server.replaces_streams && !context.rate_limiter.has_outage())?;
        Some((opened + RENEWAL).max(context.outbox.paused_until()))
    }
}
