//! The account's event stream.
//!
//! An open stream may still miss a line. Its every opening begins with the running games and the pending
//! challenges, and needs no scope beyond playing, so it is replaced every few minutes where the server
//! allows that.

use std::time::Duration;

use tracing::warn;

use super::context::Context;
use super::link::Link;
use super::time::{next_after, seconds};
use super::traffic::{Need, Sender};
use super::{Failure, RequestId, StreamEvent, Time};
use crate::wire;

const RENEWAL: Duration = seconds(240);
/// By this age a stream has repeated everything that is pending.
const REPLAY: Duration = seconds(5);
/// This many clean ends in a row look like another daemon evicting ours.
const EVICTIONS: u32 = 3;
/// A rival that backs off as we do has returned within this time.
const UNCONTESTED: Duration = seconds(150);

#[expect(clippy::large_enum_variant, reason = "it is a line nearly every time")]
pub(super) enum News {
    Line(wire::Event),
    /// A line that could not be read, and may have been anything.
    Garbled,
}

pub(super) struct Feed {
    link: Link,
    /// Stays true through a renewal that goes well.
    connected: bool,
    connected_since: Time,
    evictions: u32,
    /// When the last stream whose replay has been reported went live.
    replayed: Option<Time>,
}

impl Feed {
    pub fn new(context: &mut Context) -> Self {
        let link = Link::new(None, context);
        Self { link, connected: false, connected_since: context.now, evictions: 0, replayed: None }
    }

    pub fn is_connected(&self) -> bool {
        self.connected
    }

    /// When it last connected or disconnected.
    pub fn since(&self) -> Time {
        self.connected_since
    }

    pub fn problem(&self) -> Option<&str> {
        self.link.problem()
    }

    pub fn suspects_rival(&self) -> bool {
        self.evictions >= EVICTIONS
    }

    /// When the present stream went live.
    pub fn opened(&self) -> Option<Time> {
        self.link.live_since()
    }

    pub fn hear(&mut self, request_id: RequestId, news: StreamEvent, context: &mut Context) -> Option<News> {
        if !self.link.hears(request_id, context.now) {
            return None;
        }
        match news {
            StreamEvent::Opened | StreamEvent::KeepAlive => self.link.go_live(context),
            StreamEvent::Account(line) => {
                self.link.go_live(context);
                return Some(News::Line(line));
            }
            StreamEvent::Unreadable | StreamEvent::Game(_) => return Some(News::Garbled),
            StreamEvent::Ended => {
                self.evictions += 1;
                context.may_have_rival = context.server.replaces_streams;
                if self.evictions == EVICTIONS {
                    warn!(
                        "the server keeps closing the event stream, as it does when a second daemon uses the same \
                         token; stop the other one, or give each its own account"
                    );
                }
                self.link.lose(&Failure::Unknown("the server closed it".to_owned()), context);
            }
            StreamEvent::Failed(failure) => self.link.lose(&failure, context),
        }
        None
    }

    /// Once for each stream, when its replay is over: whatever it has not mentioned since the returned
    /// moment is no longer pending.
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
            && context.traffic.request_turn(Sender::Stream(None), Need::Patient, now)
        {
            self.link.refresh(context);
        }
        self.link.advance(Need::Prompt, context);
        let connected = self.link.is_live() || self.connected && self.link.problem().is_none();
        if self.connected != connected {
            (self.connected, self.connected_since) = (connected, now);
        }
    }

    pub fn deadline(&self, context: &Context) -> Option<Time> {
        let replay = self.opened().map(|opened| opened + REPLAY);
        next_after(context.now, [self.link.deadline(), self.renewal(context), replay])
    }

    /// A working stream is not given up while the server would refuse the next.
    fn renewal(&self, context: &Context) -> Option<Time> {
        let opened =
            self.opened().filter(|_| context.server.replaces_streams && !context.traffic.has_outage())?;
        Some((opened + RENEWAL).max(context.outbox.paused_until()))
    }
}
