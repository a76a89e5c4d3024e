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

use crate::server::domain::ApiError;

/// How long a request waits in a long queue before it is refused.
const MAX_WAIT: Duration = Duration::from_secs(3);

/// Requests never time out in a queue of at most this length, so a single slow request does not get the next
/// ones refused.
const SHORT_QUEUE: usize = 8;

/// When a client disconnects, its job may still be queued on the hub or a reader. Its permit is held for this
/// much longer, so that a client cannot queue more jobs by disconnecting.
const DISCONNECT_PENALTY: Duration = Duration::from_millis(100);

/// Limits the threads that [`run_blocking`] uses. One address occupies at most one of them.
static WORKERS: Semaphore = Semaphore::const_new(2);

/// An address has a separate queue for each class of request, so that its moves never wait for its own
/// imports.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum RequestClass {
    /// Moves, offers, chat and challenges.
    Play,
    /// All other requests.
    General,
    /// Reading and dropping the body of a request that has been refused.
    Discard,
}

impl RequestClass {
    /// How many requests of one address are served at once.
    fn concurrency(self) -> usize {
        match self {
            Self::Play => 2,
            Self::General | Self::Discard => 1,
        }
    }
}

/// The request queues of all addresses. Each request in a queue holds a clone of the `Arc` of the queue's
/// semaphore.
#[derive(Debug, Default)]
pub struct RequestQueues(Mutex<HashMap<(IpAddr, RequestClass), Arc<Semaphore>>>);

/// A request's permission to run, taken from its address's queue. It is held until
/// [`RequestPermit::release`], or else until the last clone is dropped.
#[derive(Debug, Clone, Default)]
pub struct RequestPermit(Option<Arc<SemaphoreSlot>>);

#[derive(Debug)]
struct SemaphoreSlot(Mutex<Option<OwnedSemaphorePermit>>);

impl RequestQueues {
    /// Waits for a permit from the address's queue. Refuses the request if the wait times out while the queue
    /// is long.
    pub async fn take(&self, address: IpAddr, class: RequestClass) -> Result<RequestPermit, ApiError> {
        let queue = self.queue(address, class);
        let watched = Arc::downgrade(&queue);
        let mut slot = pin!(queue.acquire_owned());
        loop {
            if let Ok(slot) = tokio::time::timeout(MAX_WAIT, &mut slot).await {
                return Ok(RequestPermit::new(slot.ok()));
            }
            // Subtract the clone that the map itself holds.
            if watched.strong_count() - 1 > SHORT_QUEUE {
                let text = "Too many requests from your address are waiting. Try again in a moment.";
                return Err(ApiError::rate_limited(text)(MAX_WAIT));
            }
        }
    }

    /// Waits for a permit with no time-out, for work that can no longer be refused. An account with a token has
    /// no address here, and needs no permit.
    pub async fn wait(&self, address: Option<IpAddr>, class: RequestClass) -> RequestPermit {
        let Some(address) = address else { return RequestPermit::default() };
        RequestPermit::new(self.queue(address, class).acquire_owned().await.ok())
    }

    fn queue(&self, address: IpAddr, class: RequestClass) -> Arc<Semaphore> {
        let mut queues = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if queues.len() == queues.capacity() {
            queues.retain(|_, queue| Arc::strong_count(queue) > 1);
            let in_use = queues.len();
            queues.reserve(in_use);
        }
        queues
            .entry((address, class))
            .or_insert_with(|| Arc::new(Semaphore::new(class.concurrency())))
            .clone()
    }
}

impl RequestPermit {
    fn new(slot: Option<OwnedSemaphorePermit>) -> Self {
        Self(Some(Arc::new(SemaphoreSlot(Mutex::new(slot)))))
    }

    /// Lets the address's next request start. A route calls this before it waits for the engine or the bot.
    pub fn release(&self) {
        if let Some(slot) = &self.0 {
            slot.take();
        }
    }

    /// Like [`run_blocking`], for work that can take long. The permit is held until the work ends, even if
    /// the client disconnects.
    pub async fn run_blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, ApiError> {
        let permit = self.clone();
        run_blocking(move || {
            let _permit = permit;
            work()
        })
        .await
    }
}

impl SemaphoreSlot {
    fn take(&self) -> Option<OwnedSemaphorePermit> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

impl Drop for SemaphoreSlot {
    fn drop(&mut self) {
        if let Some(slot) = self.take()
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            runtime.spawn(async move {
                tokio::time::sleep(DISCONNECT_PENALTY).await;
                drop(slot);
            });
        }
    }
}

/// Runs CPU-heavy work on a blocking thread, so that it does not delay the async threads that handle moves.
pub async fn run_blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, ApiError> {
    let worker = WORKERS.acquire().await;
    let job = tokio::task::spawn_blocking(move || {
        let _worker = worker;
        work()
    });
    job.await.map_err(|_panic| ApiError::Internal)
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use futures::future::join_all;
    use futures::stream::{FuturesUnordered, StreamExt};

    use super::{ApiError, IpAddr, RequestClass, RequestQueues, SHORT_QUEUE};

    const BUSY: IpAddr = IpAddr::V4(std::net::Ipv4Addr::new(192, 0, 2, 1));
    const OTHER: IpAddr = IpAddr::V4(std::net::Ipv4Addr::new(192, 0, 2, 2));

    #[tokio::test]
    async fn a_long_queue_is_refused_and_delays_neither_moves_nor_other_addresses() {
        let queues = RequestQueues::default();
        let slow = queues.take(BUSY, RequestClass::General).await.unwrap();
        let mut queue: FuturesUnordered<_> =
            (0..50).map(|_| queues.take(BUSY, RequestClass::General)).collect();
        assert!(queue.next().now_or_never().is_none());
        assert!(queues.take(BUSY, RequestClass::Play).now_or_never().unwrap().is_ok());
        assert!(queues.take(OTHER, RequestClass::General).now_or_never().unwrap().is_ok());

        while queue.len() >= SHORT_QUEUE {
            assert!(matches!(queue.next().await.unwrap(), Err(ApiError::TooManyRequests { .. })));
        }
        slow.release();
        while let Some(permit) = queue.next().await {
            permit.unwrap().release();
        }
    }

    #[tokio::test]
    async fn many_cheap_requests_at_once_are_all_served() {
        let queues = RequestQueues::default();
        let request = async || {
            let permit = queues.take(BUSY, RequestClass::General).await?;
            tokio::task::yield_now().await;
            permit.release();
            Ok::<_, ApiError>(())
        };
        assert!(join_all((0..200).map(|_| request())).await.iter().all(Result::is_ok));
    }

    #[tokio::test]
    async fn hanging_up_does_not_free_a_permit_whose_work_is_still_running() {
        let queues = RequestQueues::default();
        let permit = queues.take(BUSY, RequestClass::General).await.unwrap();
        let (started, has_started) = tokio::sync::oneshot::channel();
        let (finish, may_finish) = std::sync::mpsc::channel::<()>();
        tokio::select! {
            _ = permit.run_blocking(move || started.send(()).map(|()| may_finish.recv())) => unreachable!(),
            _ = has_started => {}
        }
        let slot = std::sync::Arc::downgrade(permit.0.as_ref().unwrap());
        drop(permit);
        assert_eq!(slot.strong_count(), 1, "the work holds the permit");
        drop(finish);
        queues.take(BUSY, RequestClass::General).await.unwrap();
    }
}
