//! Bounds the work that one address has in flight.
//!
//! Each address has its own queues. However many requests it sends, only a few are ever ahead of another
//! address's request on the hub, on the database readers, or on the threads of [`run_blocking`]. Cheap
//! requests pass through quickly. A queue forms only when an address asks for more than the server can do,
//! and a request that waits too long in a queue gets a 429.

use std::collections::HashMap;
use std::net::IpAddr;
use std::pin::pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::server::domain::Refusal;

/// Requests never time out in a queue of at most this length, so a single slow request does not get the next
/// ones refused.
const SHORT_QUEUE: usize = 8;

/// When a client disconnects, its job may still be queued on the hub or a reader. Its permit is held for this
/// much longer, so that a client cannot queue more jobs by disconnecting.
const HANG_UP_PENALTY: Duration = Duration::from_millis(100);

/// Limits the threads that [`run_blocking`] uses. One address occupies at most one of them.
static WORKERS: Semaphore = Semaphore::const_new(2);

/// An address has a separate queue for each class of request, so that its moves never wait for its own
/// imports.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Lane {
    /// Moves, offers, chat and challenges.
    Play,
    /// Requests that hash a password.
    Password,
    /// Everything else.
    General,
}

impl Lane {
    /// How many requests of one address are served at once.
    fn width(self) -> usize {
        match self {
            Self::Play => 2,
            Self::Password | Self::General => 1,
        }
    }

    /// How long a request waits in a long queue before it is refused.
    fn patience(self) -> Duration {
        match self {
            Self::General => Duration::from_secs(2),
            Self::Play | Self::Password => Duration::from_secs(5),
        }
    }
}

/// The request queues of all addresses. Each request in a queue holds a clone of the `Arc` of the queue's
/// semaphore.
#[derive(Debug, Default)]
pub struct Turns(Mutex<HashMap<(IpAddr, Lane), Arc<Semaphore>>>);

/// A request's permission to run, taken from its address's queue. It is held until
/// [`RequestPermit::release`], or else until the last clone is dropped.
#[derive(Debug, Clone, Default)]
pub struct Turn(Option<Arc<Permit>>);

#[derive(Debug)]
struct Permit(Mutex<Option<OwnedSemaphorePermit>>);

impl Turns {
    /// Waits for a permit from the address's queue. Refuses the request if the wait times out while the queue
    /// is long.
    pub async fn take(&self, address: IpAddr, lane: Lane) -> Result<Turn, Refusal> {
        let queue = self.queue(address, lane);
        let watched = Arc::downgrade(&queue);
        let mut permit = pin!(queue.acquire_owned());
        loop {
            if let Ok(permit) = tokio::time::timeout(lane.patience(), &mut permit).await {
                return Ok(Turn::new(permit.ok()));
            }
            // Subtract the clone that the map itself holds.
            if watched.strong_count() - 1 > SHORT_QUEUE {
                let text = "Too many requests from your address are waiting. Try again in a moment.";
                return Err(Refusal::too_often(text)(lane.patience()));
            }
        }
    }

    /// Waits for a permit with no time-out, for a response that has already started and can no longer be
    /// refused.
    pub async fn wait(&self, address: IpAddr, lane: Lane) -> Turn {
        Turn::new(self.queue(address, lane).acquire_owned().await.ok())
    }

    fn queue(&self, address: IpAddr, lane: Lane) -> Arc<Semaphore> {
        let mut queues = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if queues.len() == queues.capacity() {
            queues.retain(|_, queue| Arc::strong_count(queue) > 1);
            let in_use = queues.len();
            queues.reserve(in_use);
        }
        queues.entry((address, lane)).or_insert_with(|| Arc::new(Semaphore::new(lane.width()))).clone()
    }
}

impl Turn {
    fn new(permit: Option<OwnedSemaphorePermit>) -> Self {
        Self(Some(Arc::new(Permit(Mutex::new(permit)))))
    }

    /// Lets the address's next request start. A route calls this before it waits for the engine or the bot.
    pub fn end(&self) {
        if let Some(permit) = &self.0 {
            permit.take();
        }
    }

    /// Like [`run_blocking`], for work that can take long. The permit is held until the work ends, even if
    /// the client disconnects.
    pub async fn aside<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        let turn = self.clone();
        aside(move || {
            let _turn = turn;
            work()
        })
        .await
    }
}

impl Permit {
    fn take(&self) -> Option<OwnedSemaphorePermit> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        if let Some(permit) = self.take()
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            runtime.spawn(async move {
                tokio::time::sleep(HANG_UP_PENALTY).await;
                drop(permit);
            });
        }
    }
}

/// Runs CPU-heavy work on a blocking thread, so that it does not delay the async threads that handle moves.
pub async fn aside<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Refusal> {
    let worker = WORKERS.acquire().await;
    let job = tokio::task::spawn_blocking(move || {
        let _worker = worker;
        work()
    });
    job.await.map_err(|_panic| Refusal::Failed)
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use futures::future::join_all;
    use futures::stream::{FuturesUnordered, StreamExt};

    use super::{IpAddr, Lane, Refusal, SHORT_QUEUE, Turns};

    const BUSY: IpAddr = IpAddr::V4(std::net::Ipv4Addr::new(192, 0, 2, 1));
    const OTHER: IpAddr = IpAddr::V4(std::net::Ipv4Addr::new(192, 0, 2, 2));

    #[tokio::test]
    async fn a_long_queue_is_refused_and_delays_neither_moves_nor_other_addresses() {
        let turns = Turns::default();
        let slow = turns.take(BUSY, Lane::General).await.unwrap();
        let mut queue: FuturesUnordered<_> = (0..50).map(|_| turns.take(BUSY, Lane::General)).collect();
        assert!(queue.next().now_or_never().is_none());
        assert!(turns.take(BUSY, Lane::Play).now_or_never().unwrap().is_ok());
        assert!(turns.take(OTHER, Lane::General).now_or_never().unwrap().is_ok());

        while queue.len() >= SHORT_QUEUE {
            assert!(matches!(queue.next().await.unwrap(), Err(Refusal::Limit { .. })));
        }
        slow.end();
        while let Some(turn) = queue.next().await {
            turn.unwrap().end();
        }
    }

    #[tokio::test]
    async fn many_cheap_requests_at_once_are_all_served() {
        let turns = Turns::default();
        let request = async || {
            let turn = turns.take(BUSY, Lane::General).await?;
            tokio::task::yield_now().await;
            turn.end();
            Ok::<_, Refusal>(())
        };
        assert!(join_all((0..200).map(|_| request())).await.iter().all(Result::is_ok));
    }

    #[tokio::test]
    async fn hanging_up_does_not_free_a_turn_whose_work_is_still_running() {
        let turns = Turns::default();
        let turn = turns.take(BUSY, Lane::General).await.unwrap();
        let (started, has_started) = tokio::sync::oneshot::channel();
        let (finish, may_finish) = std::sync::mpsc::channel::<()>();
        tokio::select! {
            _ = turn.aside(move || started.send(()).map(|()| may_finish.recv())) => unreachable!(),
            _ = has_started => {}
        }
        let permit = std::sync::Arc::downgrade(turn.0.as_ref().unwrap());
        drop(turn);
        assert_eq!(permit.strong_count(), 1, "the work holds the turn");
        drop(finish);
        turns.take(BUSY, Lane::General).await.unwrap();
    }
}
