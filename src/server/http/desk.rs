//! Limits on visitors' use of the engine for analysis, hints and reviews.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crate::pool::Pool;
use crate::server::domain::Refusal;
use crate::server::hub::Party;
use crate::server::rate::{Rate, SharedLimiter};
use crate::server::share::Hold;

/// The maximum numbers of simultaneous searches: for one client, for one address, and for the whole site.
const MOST_OWN: usize = 3;
const MOST_PER_ADDRESS: usize = 60;
const MOST_IN_ALL: usize = 200;

const REVIEWS: Rate = Rate { interval: Duration::from_secs(20), burst: 20 };
const LONG_TEXTS: Rate = Rate { interval: Duration::from_secs(3), burst: 10 };

/// The client that a search is charged to, and the address that the request came from.
pub type Asker = (Party, IpAddr);

type Taken = Arc<Mutex<Vec<Asker>>>;

pub struct Desk {
    pool: Pool,
    taken: Taken,
    reviews: SharedLimiter<Party>,
    long_texts: SharedLimiter<Party>,
}

/// Permission to run one search at a time. It counts against the limits until it is dropped.
pub struct Seat {
    pub pool: Pool,
    /// The key by which the pool shares its threads fairly among visitors.
    pub account: String,
    /// The memory reserved for the search.
    pub memory: Option<Hold>,
    holder: Asker,
    taken: Taken,
}

impl Desk {
    pub fn new(pool: Pool) -> Self {
        Self {
            pool,
            taken: Taken::default(),
            reviews: SharedLimiter::default(),
            long_texts: SharedLimiter::default(),
        }
    }

    pub fn seat(&self, holder: Asker) -> Result<Seat, Refusal> {
        let mut taken = self.taken.lock().unwrap_or_else(PoisonError::into_inner);
        let (own, near) =
            (taken.iter().filter(|it| it.0 == holder.0), taken.iter().filter(|it| it.1 == holder.1));
        for (count, most, what, remedy) in [
            (own.count(), MOST_OWN, "searches of yours at once", "Wait for one, or close its tab."),
            (near.count(), MOST_PER_ADDRESS, "searches from your address at once", "Try again shortly."),
            (taken.len(), MOST_IN_ALL, "searches on this site at once", "Try again shortly."),
        ] {
            if count >= most {
                return Err(Refusal::too_many(what, most, remedy));
            }
        }
        taken.push(holder);
        let account = format!("{:?}", holder.0);
        Ok(Seat { pool: self.pool.clone(), account, memory: None, holder, taken: Arc::clone(&self.taken) })
    }

    /// A permit for reviewing a whole game, which also counts against the client's rate limit on reviews.
    pub fn seat_for_review(&self, holder: Asker) -> Result<Seat, Refusal> {
        let seat = self.seat(holder)?;
        self.reviews.take(holder.0, REVIEWS).map_err(too_often("new reviews", REVIEWS))?;
        Ok(seat)
    }

    /// Counts a long pasted text, which is slow to parse, against the client's rate limit.
    pub fn admit_long_text(&self, holder: Asker) -> Result<(), Refusal> {
        self.long_texts.take(holder.0, LONG_TEXTS).map_err(too_often("long texts", LONG_TEXTS))
    }
}

fn too_often(things: &str, Rate { interval, burst }: Rate) -> impl FnOnce(Duration) -> Refusal {
    let seconds = interval.as_secs();
    Refusal::too_often(format!(
        "Too many {things}: the limit is {burst}, and then one every {seconds} seconds."
    ))
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut taken = self.taken.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(index) = taken.iter().position(|holder| *holder == self.holder) {
            taken.swap_remove(index);
        }
    }
}
