//! Keeping track of whether the account's own preference allows takebacks.
//!
//! Only the website can change it, and no stream says when that happens.

use std::mem;
use std::time::Duration;

use tracing::{debug, info, warn};

use super::context::Context;
use super::time::seconds;
use super::{Reply, Request, Time};
use crate::wire::RequestError;

/// What the operator is told while takebacks are off.
pub const TAKEBACKS_OFF: &str = "the account has takebacks off, so a forbidden capture cannot be undone; \
     allow them on the website, under Preferences, Game behavior";

/// How often the preference is read while takebacks are allowed.
const WHILE_ALLOWED: Duration = seconds(3600);
const WHILE_IN_DOUBT: Duration = seconds(300);
/// The least time between two reads of the preference, however often one is asked for.
const MIN_INTERVAL: Duration = seconds(30);

/// Polls the account's setting that allows takebacks.
pub(super) struct TakebackPreference {
    /// When to read the preference next. `None` while a request is in flight, and on a server without this
    /// preference.
    next_read: Option<Time>,
    not_before: Time,
    lacks_scope: bool,
}

impl TakebackPreference {
    pub fn new(now: Time) -> Self {
        Self { next_read: Some(now), not_before: now, lacks_scope: false }
    }

    /// Schedules the next read as soon as allowed.
    pub fn recheck_soon(&mut self) {
        self.next_read = self.next_read.map(|moment| moment.min(self.not_before));
    }

    pub fn advance(&mut self, connected: bool, context: &mut Context) {
        if !context.server.takeback_offers {
            self.next_read = None;
        }
        if mem::take(&mut context.takeback_blocked) {
            self.recheck_soon();
        }
        if self.next_read.take_if(|moment| connected && context.now >= *moment).is_some() {
            context.outbox.push(Request::Preferences, context.now);
        }
    }

    pub fn answered(&mut self, result: &Result<Reply, RequestError>, context: &mut Context) {
        let wait = match result {
            Ok(Reply::Preferences(preferences)) => {
                context.rated_takebacks_off = preferences.allows_takebacks_only_if_casual();
                let off = preferences.forbids_takebacks();
                match (mem::replace(&mut context.takebacks_off, off), off) {
                    (false, true) => warn!("{TAKEBACKS_OFF}"),
                    (true, false) => info!("the account allows takebacks again"),
                    _ => {}
                }
                if off { WHILE_IN_DOUBT } else { WHILE_ALLOWED }
            }
            Err(failure) if failure.is_final() => {
                if failure.status() == Some(403) && !mem::replace(&mut self.lacks_scope, true) {
                    info!("cannot see whether the account allows takebacks: the token lacks preference:read");
                }
                WHILE_ALLOWED
            }
            _ => {
                debug!("cannot read the account's preferences");
                WHILE_IN_DOUBT
            }
        };
        self.next_read = Some(context.now + wait);
        self.not_before = context.now + MIN_INTERVAL;
    }

    pub fn deadline(&self) -> Option<Time> {
        self.next_read
    }
}
