//! Limits on visitors' use of the engine for analysis, hints and reviews.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crate::pool::Pool;
use crate::server::domain::ApiError;
use crate::server::hub::ClientKey;
use crate::server::rate::{Rate, SharedRateLimiter};
use crate::server::share::Reservation;

/// The maximum numbers of simultaneous searches: for one client, for one address, and for the whole site.
const MAX_PER_CLIENT: usize = 3;
const MAX_PER_ADDRESS: usize = 60;
const MAX_PER_SITE: usize = 200;

const REVIEWS: Rate = Rate { interval: Duration::from_secs(20), burst: 20 };
const LONG_TEXTS: Rate = Rate { interval: Duration::from_secs(3), burst: 10 };

/// The client that a search is charged to, and the address that the request came from.
pub type Requester = (ClientKey, IpAddr);

type ActiveSearches = Arc<Mutex<Vec<Requester>>>;

/// Limits how many searches and reviews each visitor, each address and the whole site may run.
pub struct AnalysisQuota {
    pool: Pool,
    active: ActiveSearches,
    reviews: SharedRateLimiter<ClientKey>,
    long_texts: SharedRateLimiter<ClientKey>,
}

/// Permission to run one search at a time. It counts against the limits until it is dropped.
pub struct SearchPermit {
    pub pool: Pool,
    /// The key by which the pool shares its threads fairly among visitors.
    pub account: String,
    /// The memory reserved for the search.
    pub memory: Option<Reservation>,
    requester: Requester,
    active: ActiveSearches,
}

impl AnalysisQuota {
    pub fn new(pool: Pool) -> Self {
        Self {
            pool,
            active: ActiveSearches::default(),
            reviews: SharedRateLimiter::default(),
            long_texts: SharedRateLimiter::default(),
        }
    }

    pub fn acquire(&self, requester: Requester) -> Result<SearchPermit, ApiError> {
        let mut active = self.active.lock().unwrap_or_else(PoisonError::into_inner);
        let (own, same_address) =
            (active.iter().filter(|it| it.0 == requester.0), active.iter().filter(|it| it.1 == requester.1));
        for (count, max, what, remedy) in [
            (own.count(), MAX_PER_CLIENT, "searches of yours at once", "Wait for one, or close its tab."),
            (
                same_address.count(),
                MAX_PER_ADDRESS,
                "searches from your address at once",
                "Try again shortly.",
            ),
            (active.len(), MAX_PER_SITE, "searches on this site at once", "Try again shortly."),
        ] {
            if count >= max {
                return Err(ApiError::too_many(what, max, remedy));
            }
        }
        active.push(requester);
        let account = format!("{:?}", requester.0);
        Ok(SearchPermit {
            pool: self.pool.clone(),
            account,
            memory: None,
            requester,
            active: Arc::clone(&self.active),
        })
    }

    /// A permit for reviewing a whole game, which also counts against the client's rate limit on reviews.
    pub fn acquire_for_review(&self, requester: Requester) -> Result<SearchPermit, ApiError> {
        let permit = self.acquire(requester)?;
        self.reviews.take(requester.0, REVIEWS).map_err(rate_limited("new reviews", REVIEWS))?;
        Ok(permit)
    }

    /// Counts a long pasted text, which is slow to parse, against the client's rate limit.
    pub fn admit_long_text(&self, requester: Requester) -> Result<(), ApiError> {
        self.long_texts.take(requester.0, LONG_TEXTS).map_err(rate_limited("long texts", LONG_TEXTS))
    }
}

fn rate_limited(things: &str, Rate { interval, burst }: Rate) -> impl FnOnce(Duration) -> ApiError {
    let seconds = interval.as_secs();
    ApiError::rate_limited(format!(
        "Too many {things}: the limit is {burst}, and then one every {seconds} seconds."
    ))
}

impl Drop for SearchPermit {
    fn drop(&mut self) {
        let mut active = self.active.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(index) = active.iter().position(|requester| *requester == self.requester) {
            active.swap_remove(index);
        }
    }
}
