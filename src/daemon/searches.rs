//! The bot's searches, as jobs in the [pool](crate::pool).

use std::future::poll_fn;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use futures::FutureExt;
use tracing::{Span, info_span};

use super::reviews::Reviews;
use super::settings::Settings;
use crate::bot::{Difficulty, Event, Record, RequestId, SearchKind};
use crate::engine::{Level, Report, Request};
use crate::pool::{JobHandle, JobKind, Pool, PoolStats};

/// The bot's running searches. Dropping this stops them.
pub struct Searches {
    pool: Pool,
    jobs: Vec<(RequestId, JobHandle<Report>)>,
    reviews: Reviews,
}

impl Searches {
    pub fn new(pool: Pool, settings: &Settings) -> Self {
        let searches = Self { pool, jobs: Vec::new(), reviews: Reviews::default() };
        searches.configure(settings);
        searches
    }

    pub fn configure(&self, settings: &Settings) {
        self.pool.resize(settings.engine.pool_size());
        if settings.bot.difficulty == Difficulty::Fixed(Level::MAX) {
            self.pool.prepare();
        }
    }

    /// Starts a search. The pool shares its threads fairly between opponents, so it needs the `opponent`'s
    /// name.
    pub fn start(
        &mut self,
        request_id: RequestId,
        request: Request,
        kind: SearchKind,
        opponent: &str,
        time_left: Duration,
    ) {
        let kind = match kind {
            SearchKind::Move => JobKind::Move { within: time_left },
            SearchKind::Hint => JobKind::Hint,
            SearchKind::SkillEstimate => JobKind::Review,
            SearchKind::Ponder => JobKind::Ponder,
        };
        let _span = request_id.game.map_or_else(Span::none, |id| info_span!("game", %id)).entered();
        self.jobs.push((request_id, self.pool.search(kind, opponent, request)));
    }

    pub fn review(&mut self, request_id: RequestId, record: Arc<Record>) {
        self.reviews.start(request_id, record, self.pool.clone());
    }

    pub fn cancel(&mut self, request_id: RequestId) {
        self.reviews.cancel(request_id);
        self.jobs.retain(|&(started, _)| started != request_id);
    }

    pub fn totals(&self) -> PoolStats {
        self.pool.totals()
    }

    /// Waits for a search or a review to end. Cancel-safe.
    pub async fn next(&mut self) -> Event {
        let search = poll_fn(|context| {
            let mut polls = self
                .jobs
                .iter_mut()
                .map(|(request_id, job)| job.poll_unpin(context).map(|end| (*request_id, end)));
            polls.find(Poll::is_ready).unwrap_or(Poll::Pending)
        });
        let (request_id, report) = tokio::select! {
            biased;
            ended = search => ended,
            reviewed = self.reviews.next() => return reviewed,
        };
        self.cancel(request_id);
        report.map_or(Event::SearchFailed(request_id), |report| Event::Searched(request_id, Box::new(report)))
    }
}
