//! The bot's searches, as jobs in the [pool](crate::pool).

use std::future::poll_fn;
use std::task::Poll;

use futures::FutureExt;
use tracing::{Span, info_span};

use super::settings::Settings;
use crate::bot::{Difficulty, Event, Purpose, Ticket, Time};
use crate::engine::{Level, Report, Request};
use crate::pool::{Job, Kind, Pool, Totals};

/// Dropping it stops the searches.
pub struct Thinking {
    pool: Pool,
    jobs: Vec<(Ticket, Job<Report>)>,
}

impl Thinking {
    pub fn new(pool: Pool, settings: &Settings) -> Self {
        let thinking = Self { pool, jobs: Vec::new() };
        thinking.configure(settings);
        thinking
    }

    pub fn configure(&self, settings: &Settings) {
        self.pool.resize(settings.engine.pool_size());
        if settings.bot.difficulty == Difficulty::Fixed(Level::MAX) {
            self.pool.prepare();
        }
    }

    /// The threads are shared out by `opponent`.
    pub fn start(&mut self, ticket: Ticket, request: Request, purpose: Purpose, opponent: &str, now: Time) {
        let kind = match purpose {
            Purpose::Move { due } => Kind::Move { within: due - now },
            Purpose::Hint => Kind::Hint,
            Purpose::Appraisal => Kind::Review,
            Purpose::Ponder => Kind::Ponder,
        };
        let _span = ticket.game.map_or_else(Span::none, |id| info_span!("game", %id)).entered();
        self.jobs.push((ticket, self.pool.search(kind, opponent, request)));
    }

    pub fn cancel(&mut self, ticket: Ticket) {
        self.jobs.retain(|&(started, _)| started != ticket);
    }

    pub fn totals(&self) -> Totals {
        self.pool.totals()
    }

    /// Waits for a search to end. Cancelling loses nothing.
    pub async fn next(&mut self) -> Event {
        let (ticket, report) = poll_fn(|context| {
            let mut polls =
                self.jobs.iter_mut().map(|(ticket, job)| job.poll_unpin(context).map(|end| (*ticket, end)));
            polls.find(Poll::is_ready).unwrap_or(Poll::Pending)
        })
        .await;
        self.cancel(ticket);
        report.map_or(Event::SearchFailed(ticket), |report| Event::Searched(ticket, Box::new(report)))
    }
}
