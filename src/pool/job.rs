//! The handle through which a caller awaits or cancels a job.

use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};

use futures::FutureExt;
use futures::channel::oneshot;

use super::dispatcher::SharedDispatcher;
use super::spec::JobSpec;
use super::worker::JobFn;
use crate::rules::Position;

/// Where a job stores its result. The caller gets whatever value is there when the job ends.
pub type ResultSlot<T> = Arc<Mutex<Option<T>>>;

pub fn lock<T>(slot: &ResultSlot<T>) -> MutexGuard<'_, Option<T>> {
    slot.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A future of a job's result, which is `None` if the job panicked or hung before producing one.
#[must_use = "dropping a job stops it"]
pub struct JobHandle<T> {
    pool: SharedDispatcher,
    /// `None` once the job has ended.
    key: Option<u64>,
    /// Never receives a value: the dispatcher drops the sender when the job ends.
    ended: oneshot::Receiver<()>,
    result: ResultSlot<T>,
}

impl<T> JobHandle<T> {
    pub(super) fn submit(
        pool: &SharedDispatcher,
        spec: JobSpec,
        position: Option<Position>,
        work: JobFn,
        result: ResultSlot<T>,
    ) -> Self {
        let (key, ended) = pool.lock().submit(spec, position, work);
        Self { pool: pool.clone(), key: Some(key), ended, result }
    }

    /// Blocks the thread until the result is in.
    #[cfg(test)]
    pub fn wait(self) -> Option<T> {
        futures::executor::block_on(self)
    }
}

impl<T> Future for JobHandle<T> {
    type Output = Option<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<T>> {
        self.ended.poll_unpin(context).map(|_| {
            self.key = None;
            lock(&self.result).take()
        })
    }
}

impl<T> Drop for JobHandle<T> {
    fn drop(&mut self) {
        if let Some(key) = self.key {
            self.pool.lock().cancel(key);
        }
    }
}
