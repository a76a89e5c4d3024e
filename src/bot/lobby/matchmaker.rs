//! When an idle bot looks for an opponent, and whom it picks.
//!
//! It picks only names on the operator's list that the server shows as bots and online, so a person is never
//! challenged, even one whose name was listed by mistake.

use tracing::debug;

use crate::bot::context::Context;
use crate::bot::lobby_store::{CREDITS_A_DAY, LobbyStore};
use crate::bot::time::seconds;
use crate::bot::{Backoff, Request, Settings, Time};
use crate::wire::UserId;

/// Matchmaking stops at this many of Lichess's hundred daily games between bots. The rest are for bots that
/// challenge us.
const GAMES_A_DAY: usize = 80;
/// The daily challenge credits that matchmaking may spend. The rest are left for the operator's challenges.
const CREDITS: u32 = CREDITS_A_DAY * 3 / 4;
/// How many accounts the server reports on in one request.
const MOST_LOOKUPS: usize = 100;

/// Challenges other bots while the bot is idle.
pub struct Matchmaker {
    /// When the bot will have been idle for long enough.
    due: Option<Time>,
    looking: bool,
    /// The end of the backoff after a search for an opponent that found nobody.
    not_before: Time,
    backoff: Backoff,
}

impl Matchmaker {
    pub fn new(seed: u64) -> Self {
        let backoff = Backoff::new(seconds(10), seconds(900), seed);
        Self { due: None, looking: false, not_before: Time::default(), backoff }
    }

    pub fn advance(&mut self, idle: bool, store: &LobbyStore, settings: &Settings, context: &mut Context) {
        let (now, wanted) = (context.now, &settings.matchmaking);
        if !idle || !context.server.outgoing_challenges || wanted.opponents.is_empty() {
            self.due = None;
            return;
        }
        // Two instances that have just played each other must not challenge at the same moment.
        self.due.get_or_insert_with(|| now + wanted.idle + wanted.idle.mul_f64(context.random.f64() / 4.0));
        if self.deadline().is_none_or(|moment| now < moment) {
            return;
        }
        self.not_before = now + self.backoff.next_wait();
        let is_willing = |&opponent: &UserId| !store.has_declined(opponent, now);
        let willing =
            context.random.choose_multiple(wanted.opponents.iter().copied().filter(is_willing), MOST_LOOKUPS);
        if has_allowance(store, now) && !willing.is_empty() {
            self.looking = true;
            context.outbox.push(Request::OnlineBots(willing), now);
        }
    }

    /// Picks one of the bots that are `online`, if the bot is still idle.
    pub fn choose(
        &mut self,
        online: &[UserId],
        is_eligible: impl Fn(UserId) -> bool,
        store: &LobbyStore,
        settings: &Settings,
        context: &mut Context,
    ) -> Option<UserId> {
        let now = context.now;
        self.looking = false;
        self.due.filter(|&due| now >= due && has_allowance(store, now))?;
        let candidates: Vec<UserId> = (settings.matchmaking.opponents.iter().copied())
            .filter(|&bot| online.contains(&bot) && is_eligible(bot) && !store.has_declined(bot, now))
            .collect();
        let choice = context.random.choice(candidates);
        match choice {
            Some(_) => self.backoff.reset(),
            None => debug!("no bot of matchmaking.opponents can be challenged now"),
        }
        choice
    }

    /// Challenges nobody until `moment`.
    pub fn rest(&mut self, moment: Time) {
        self.not_before = self.not_before.max(moment);
    }

    pub fn deadline(&self) -> Option<Time> {
        self.due.filter(|_| !self.looking).map(|due| due.max(self.not_before))
    }
}

fn has_allowance(store: &LobbyStore, now: Time) -> bool {
    !store.is_capped(now) && store.bot_games_today(now) < GAMES_A_DAY && store.can_afford(1, CREDITS, now)
}
