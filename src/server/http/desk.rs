//! The way to the engine for those who are not playing it, and how much of it each may have.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crate::pool::Pool;
use crate::server::domain::Refusal;
use crate::server::hub::Party;
use crate::server::rate::{Rate, SharedLimiter};
use crate::server::share::Hold;

/// How many searches may be asked for at once: by a visitor, from an address, and on the site.
const MOST_OWN: usize = 3;
const MOST_PER_ADDRESS: usize = 60;
const MOST_IN_ALL: usize = 200;

const REVIEWS: Rate = Rate { interval: Duration::from_secs(20), burst: 20 };
const LONG_TEXTS: Rate = Rate { interval: Duration::from_secs(3), burst: 10 };

/// Whose allowance a search draws on, and from where it was asked for.
pub type Asker = (Party, IpAddr);

type Taken = Arc<Mutex<Vec<Asker>>>;

pub struct Desk {
    pool: Pool,
    taken: Taken,
    reviews: SharedLimiter<Party>,
    long_texts: SharedLimiter<Party>,
}

/// The right to one search at a time, until it is dropped.
pub struct Seat {
    pub pool: Pool,
    /// The name under which the pool gives the visitor their turns.
    pub account: String,
    /// The memory that the search holds.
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

    /// A seat for a whole review, of which a visitor has only so many.
    pub fn seat_for_review(&self, holder: Asker) -> Result<Seat, Refusal> {
        let seat = self.seat(holder)?;
        self.reviews.take(holder.0, REVIEWS).map_err(too_often("new reviews", REVIEWS))?;
        Ok(seat)
    }

    /// Counts a text that takes long to read.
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
