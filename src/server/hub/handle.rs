//! The hub's thread, and the handle through which requests run work on that thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::house::Hub;
use crate::server::domain::Refusal;
use crate::server::wall_time;

type Job = Box<dyn FnOnce(&mut Hub) + Send>;

#[derive(Clone)]
pub struct Handle(mpsc::Sender<Job>);

impl Handle {
    /// Runs the hub on a blocking thread until `stop` is cancelled. All streams end when the hub does.
    pub fn spawn(mut hub: Hub, tasks: &TaskTracker, stop: CancellationToken) -> Self {
        let (sender, mut jobs) = mpsc::channel::<Job>(1024);
        let runtime = tokio::runtime::Handle::current();
        tasks.spawn_blocking(move || {
            // The hub's time is its start time plus monotonic time, so changing the system clock makes nobody
            // lose on time.
            let (began, origin) = (Instant::now(), hub.scene().now);
            loop {
                let round = began + hub.next_round().saturating_sub(origin);
                let next = tokio::time::timeout_at(round.into(), stop.run_until_cancelled(jobs.recv()));
                let job = runtime.block_on(next).map(Option::flatten);
                let now = origin + began.elapsed();
                hub.read_wall_clock(now, wall_time());
                shielded(|| hub.advance(now));
                match job {
                    Ok(Some(job)) => shielded(|| job(&mut hub)),
                    Ok(None) => return hub.heartbeat(),
                    Err(_round_is_due) => {}
                }
                shielded(|| hub.flush());
            }
        });
        Self(sender)
    }

    /// Queues `work` to run on the hub's thread, and waits for its result.
    pub async fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Hub) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let (reply, answer) = oneshot::channel();
        let job = Box::new(move |hub: &mut Hub| drop(reply.send(work(hub))));
        self.0.send(job).await.map_err(|_| Refusal::Unavailable)?;
        answer.await.map_err(|_| if self.0.is_closed() { Refusal::Unavailable } else { Refusal::Failed })?
    }
}

/// Catches a panic, so that a bug in one request does not stop every game. The panic is logged, and the
/// caller gets a 500.
fn shielded(work: impl FnOnce()) {
    let _ = catch_unwind(AssertUnwindSafe(work));
}
