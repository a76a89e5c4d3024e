//! The caller's end of a piece of work.

use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};

use futures::FutureExt;
use futures::channel::oneshot;

use super::claim::Claim;
use super::dispatcher::Shared;
use super::worker::Work;
use crate::rules::Position;

/// Where the work leaves its result. What is there when the job ends is its answer.
pub type Slot<T> = Arc<Mutex<Option<T>>>;

pub fn lock<T>(slot: &Slot<T>) -> MutexGuard<'_, Option<T>> {
    slot.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A future of the result, which is `None` if the work panicked or hung before it had one.
#[must_use = "dropping a job stops it"]
pub struct Job<T> {
    pool: Shared,
    /// `None` once it has ended.
    key: Option<u64>,
    /// Nothing is sent: the dispatcher drops its end.
    ended: oneshot::Receiver<()>,
    result: Slot<T>,
}

impl<T> Job<T> {
    pub(super) fn submit(
        pool: &Shared,
        claim: Claim,
        position: Option<Position>,
        work: Work,
        result: Slot<T>,
    ) -> Self {
        let (key, ended) = pool.lock().submit(claim, position, work);
        Self { pool: pool.clone(), key: Some(key), ended, result }
    }

    /// Blocks the thread until the result is in.
    #[cfg(test)]
    pub fn wait(self) -> Option<T> {
        futures::executor::block_on(self)
    }
}

impl<T> Future for Job<T> {
    type Output = Option<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<T>> {
        self.ended.poll_unpin(context).map(|_| {
            self.key = None;
            lock(&self.result).take()
        })
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        if let Some(key) = self.key {
            self.pool.lock().cancel(key);
        }
    }
}
