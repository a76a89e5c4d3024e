//! The hub's thread, and the handle through which requests run work on that thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::coordinator::Hub;
use crate::server::domain::ApiError;
use crate::server::wall_time;

type HubJob = Box<dyn FnOnce(&mut Hub) + Send>;

/// Sends work to the hub's thread.
#[derive(Clone)]
pub struct HubHandle(mpsc::Sender<HubJob>);

impl HubHandle {
    /// Runs the hub on a blocking thread until `stop` is cancelled. All streams end when the hub does.
    pub fn spawn(mut hub: Hub, tasks: &TaskTracker, stop: CancellationToken) -> Self {
        let (sender, mut jobs) = mpsc::channel::<HubJob>(1024);
        let runtime = tokio::runtime::Handle::current();
        tasks.spawn_blocking(move || {
            // The hub's time is its start time plus monotonic time, so changing the system clock makes nobody
            // lose on time.
            let (began, origin) = (Instant::now(), hub.snapshot().now);
            loop {
                let tick = began + hub.next_tick().saturating_sub(origin);
                let next = tokio::time::timeout_at(tick.into(), stop.run_until_cancelled(jobs.recv()));
                let job = runtime.block_on(next).map(Option::flatten);
                let now = origin + began.elapsed();
                hub.read_wall_clock(now, wall_time());
                catch_panic(|| hub.advance(now));
                match job {
                    Ok(Some(job)) => catch_panic(|| job(&mut hub)),
                    Ok(None) => return hub.heartbeat(),
                    Err(_tick_is_due) => {}
                }
                catch_panic(|| hub.flush());
            }
        });
        Self(sender)
    }

    /// Queues `work` to run on the hub's thread, and waits for its result.
    pub async fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Hub) -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        let (reply, answer) = oneshot::channel();
        let job = Box::new(move |hub: &mut Hub| drop(reply.send(work(hub))));
        self.0.send(job).await.map_err(|_| ApiError::Unavailable)?;
        answer
            .await
            .map_err(|_| if self.0.is_closed() { ApiError::Unavailable } else { ApiError::Internal })?
    }
}

/// Catches a panic, so that a bug in one request does not stop every game. The panic is logged, and the
/// caller gets a 500.
fn catch_panic(work: impl FnOnce()) {
    let _ = catch_unwind(AssertUnwindSafe(work));
}
