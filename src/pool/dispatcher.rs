//! Starts and stops jobs on worker threads, as the schedule decides.
//!
//! The dispatcher has no thread of its own. Any thread that submits, cancels or finishes a job also performs
//! the schedule's next steps, under one lock that is never held during a search. So a move goes straight from
//! its caller to a worker and back, and the timer thread wakes only for deadlines.

use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use futures::channel::oneshot;
use tracing::{Span, debug, error};

use super::schedule::{AfterRun, Schedule, ScheduleStep};
use super::spec::{JobKind, JobSpec};
use super::worker::{FinishedRun, JobFn, RunLimits, Worker};
use crate::engine::{Budget, Control, HelperDataPool, Table};
use crate::rules::Position;

/// Once this many threads are stuck in searches that will not stop, no replacement threads are started.
const MAX_STUCK_THREADS: usize = 8;

/// The CPU and memory that all jobs share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PoolSize {
    /// The most threads that search at once.
    pub threads: usize,
    /// The size of level 20's transposition table, in MiB.
    pub hash_mb: usize,
}

/// Counters of all the work that the pool has done.
#[derive(Clone, Copy, Debug, Default)]
pub struct PoolStats {
    /// Time spent on jobs, summed over threads.
    pub busy: Duration,
    /// Nodes searched by `Pool::search` and `Pool::analyse`. Jobs from `Pool::run` are not counted.
    pub nodes: u64,
    pub preemptions: u64,
}

#[derive(Clone)]
pub struct SharedDispatcher(Arc<Mutex<Dispatcher>>);

impl SharedDispatcher {
    pub fn new(size: PoolSize) -> Self {
        Self(Arc::new_cyclic(|this| {
            Mutex::new(Dispatcher {
                this: Weak::clone(this),
                schedule: Schedule::new(size.threads.max(1)),
                table: Arc::new(Table::deferred(size.hash_mb)),
                helpers: HelperDataPool::default(),
                hash_mb: size.hash_mb,
                last_key: 0,
                jobs: HashMap::new(),
                running: HashMap::new(),
                idle: Vec::new(),
                stuck: HashSet::new(),
                timer: None,
                wake_at: None,
                totals: PoolStats::default(),
            })
        }))
    }

    pub fn lock(&self) -> MutexGuard<'_, Dispatcher> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Dispatcher {
    /// A weak reference for the worker and timer threads, which must not keep the pool alive.
    this: Weak<Mutex<Self>>,
    schedule: Schedule<u64>,
    table: Arc<Table>,
    helpers: HelperDataPool,
    hash_mb: usize,
    last_key: u64,
    jobs: HashMap<u64, ActiveJob>,
    running: HashMap<u64, (Worker, Control)>,
    idle: Vec<Worker>,
    stuck: HashSet<u64>,
    timer: Option<Thread>,
    /// When the timer thread will next wake without being unparked.
    wake_at: Option<Instant>,
    totals: PoolStats,
}

/// A job that has been submitted, and has neither ended nor been cancelled.
struct ActiveJob {
    /// `None` while a worker is running the job.
    work: Option<JobFn>,
    /// The position being searched, which is logged if the job fails.
    position: Option<Position>,
    span: Span,
    _ended: oneshot::Sender<()>,
}

impl Dispatcher {
    pub fn resize(&mut self, size: PoolSize) {
        self.schedule.threads = size.threads.max(1);
        if self.hash_mb != size.hash_mb {
            self.table = Arc::new(Table::deferred(size.hash_mb));
            self.hash_mb = size.hash_mb;
        }
        self.idle.clear();
        self.advance();
    }

    pub fn prepare(&self) {
        self.table.allocate_in_background();
    }

    pub fn totals(&self) -> PoolStats {
        self.totals
    }

    /// Returns the job's key, and a channel that closes when it ends.
    pub fn submit(
        &mut self,
        spec: JobSpec,
        position: Option<Position>,
        work: JobFn,
    ) -> (u64, oneshot::Receiver<()>) {
        // A hint is too short to need the large transposition table, so a low-level bot never allocates it.
        if spec.full_strength && spec.kind != JobKind::Hint {
            self.prepare();
        }
        self.last_key += 1;
        let (key, (_ended, ended)) = (self.last_key, oneshot::channel());
        self.jobs.insert(key, ActiveJob { work: Some(work), position, span: Span::current(), _ended });
        self.schedule.submit(key, spec, Instant::now());
        self.advance();
        (key, ended)
    }

    pub fn cancel(&mut self, key: u64) {
        self.schedule.cancel(key, Instant::now());
        self.jobs.remove(&key);
        self.stop(key);
        self.advance();
    }

    /// Performs all the schedule's steps that are due, and sets the timer for the next deadline.
    fn advance(&mut self) {
        let now = Instant::now();
        while let Some(step) = self.schedule.step(now) {
            match step {
                ScheduleStep::Start { key, threads, budget } => {
                    if let Err(cause) = self.start(key, threads, budget) {
                        self.fail(key, &format!("could not be started: {cause}"));
                    }
                }
                ScheduleStep::Stop(key) => self.stop(key),
                ScheduleStep::GiveUp(key) => {
                    self.running.remove(&key);
                    self.stuck.insert(key);
                    self.fail(key, "did not stop in time");
                }
            }
        }
        let next = self.schedule.next_deadline(now);
        if next.is_some_and(|next| self.wake_at.is_none_or(|wake_at| next < wake_at)) {
            self.wake_at = next;
            self.wake_timer();
        }
    }

    fn wake_timer(&mut self) {
        if let Some(timer) = &self.timer {
            return timer.unpark();
        }
        let this = Weak::clone(&self.this);
        match thread::Builder::new().name("search timer".to_owned()).spawn(move || run_timer(&this)) {
            Ok(timer) => self.timer = Some(timer.thread().clone()),
            // Without the timer, searches still obey their own time limits. The next job tries to start the
            // thread again.
            Err(cause) => {
                error!("cannot start the thread that times searches: {cause}");
                self.wake_at = None;
            }
        }
    }

    fn collect(&mut self, FinishedRun { key, work, outcome, busy }: FinishedRun) {
        self.stuck.remove(&key);
        self.totals.busy += busy;
        let Some((worker, _)) = self.running.remove(&key) else { return };
        let Some(outcome) = outcome else { return self.fail(key, "panicked") };
        if Arc::ptr_eq(&worker.table, &self.table) {
            self.idle.push(worker);
        }
        self.totals.nodes += outcome.nodes;
        let after_run = self.schedule.returned(key, outcome.complete, Instant::now());
        match self.jobs.get_mut(&key) {
            Some(job) if after_run == AfterRun::RunAgain => {
                debug!(parent: &job.span, "the search makes way for a more urgent one");
                self.totals.preemptions += 1;
                job.work = Some(work);
            }
            _ => drop(self.jobs.remove(&key)),
        }
    }

    fn start(&mut self, key: u64, threads: usize, budget: Option<Budget>) -> io::Result<()> {
        let work = self.jobs.get_mut(&key).and_then(|job| job.work.take());
        let work = work.ok_or(io::ErrorKind::NotFound)?;
        let worker = match self.idle.pop() {
            Some(worker) => worker,
            None if self.running.len() + self.stuck.len() >= self.schedule.threads + MAX_STUCK_THREADS => {
                return Err(io::Error::other("too many threads are stuck"));
            }
            None => {
                let this = Weak::clone(&self.this);
                Worker::spawn(Arc::clone(&self.table), self.helpers.clone(), move |finished| {
                    if let Some(shared) = this.upgrade().map(SharedDispatcher) {
                        let mut dispatcher = shared.lock();
                        dispatcher.collect(finished);
                        dispatcher.advance();
                    }
                })?
            }
        };
        let control = Control::new();
        worker.start(key, work, RunLimits { threads, budget, control: control.clone() });
        self.running.insert(key, (worker, control));
        Ok(())
    }

    fn stop(&self, key: u64) {
        if let Some((_, control)) = self.running.get(&key) {
            control.stop();
        }
    }

    fn fail(&mut self, key: u64, how: &str) {
        self.schedule.remove(key, Instant::now());
        if let Some(ActiveJob { position, span, .. }) = self.jobs.remove(&key) {
            error!(parent: &span, fen = position.map(|position| position.fen()), "the search {how}");
        }
    }
}

impl Drop for Dispatcher {
    fn drop(&mut self) {
        self.timer.iter().for_each(Thread::unpark);
    }
}

/// The timer thread, which ends with the pool.
fn run_timer(dispatcher: &Weak<Mutex<Dispatcher>>) {
    let fire = |shared: SharedDispatcher| {
        let mut dispatcher = shared.lock();
        if dispatcher.wake_at.take_if(|wake_at| *wake_at <= Instant::now()).is_some() {
            dispatcher.advance();
        }
        dispatcher.wake_at
    };
    while let Some(wake_at) = dispatcher.upgrade().map(SharedDispatcher).map(fire) {
        match wake_at {
            Some(wake_at) => thread::park_timeout(wake_at.saturating_duration_since(Instant::now())),
            None => thread::park(),
        }
    }
}
