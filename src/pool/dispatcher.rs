//! Carries out the schedule.
//!
//! Whoever changes anything takes the steps that follow, under one lock that is never held during a
//! search. So a move passes from its caller to a worker and back with no thread in between, and the
//! timer thread wakes only when a deadline arrives.

use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use futures::channel::oneshot;
use tracing::{Span, debug, error};

use super::claim::{Claim, Kind};
use super::schedule::{Fate, Schedule, Step};
use super::worker::{Finished, Grant, Work, Worker};
use crate::engine::{Budget, Control, Helpers, Table};
use crate::rules::Position;

/// With this many threads stuck in searches that will not stop, no more are started.
const MOST_LOST: usize = 8;

/// The CPU and memory that all jobs share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// The most threads that search at once.
    pub threads: usize,
    /// The size of level 20's table, in MiB.
    pub hash_mb: usize,
}

/// The work done so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    /// Summed over threads.
    pub busy: Duration,
    /// Of searches; the steps of reviews count their own.
    pub nodes: u64,
    pub preemptions: u64,
}

#[derive(Clone)]
pub struct Shared(Arc<Mutex<Dispatcher>>);

impl Shared {
    pub fn new(size: Size) -> Self {
        Self(Arc::new_cyclic(|this| {
            Mutex::new(Dispatcher {
                this: Weak::clone(this),
                schedule: Schedule::new(size.threads.max(1)),
                table: Arc::new(Table::deferred(size.hash_mb)),
                helpers: Helpers::default(),
                hash_mb: size.hash_mb,
                last_key: 0,
                wanted: HashMap::new(),
                running: HashMap::new(),
                idle: Vec::new(),
                lost: HashSet::new(),
                timer: None,
                alarm: None,
                totals: Totals::default(),
            })
        }))
    }

    pub fn lock(&self) -> MutexGuard<'_, Dispatcher> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Dispatcher {
    /// For the threads, which must not keep the pool alive.
    this: Weak<Mutex<Self>>,
    schedule: Schedule<u64>,
    table: Arc<Table>,
    helpers: Helpers,
    hash_mb: usize,
    last_key: u64,
    wanted: HashMap<u64, Wanted>,
    running: HashMap<u64, (Worker, Control)>,
    idle: Vec<Worker>,
    lost: HashSet<u64>,
    timer: Option<Thread>,
    /// When the timer will wake by itself.
    alarm: Option<Instant>,
    totals: Totals,
}

struct Wanted {
    /// `None` while a worker has it.
    work: Option<Work>,
    /// For the log.
    position: Option<Position>,
    span: Span,
    _ended: oneshot::Sender<()>,
}

impl Dispatcher {
    pub fn resize(&mut self, size: Size) {
        self.schedule.threads = size.threads.max(1);
        if self.hash_mb != size.hash_mb {
            (self.table, self.hash_mb) = (Arc::new(Table::deferred(size.hash_mb)), size.hash_mb);
        }
        self.idle.clear();
        self.advance();
    }

    pub fn prepare(&self) {
        self.table.allocate_in_background();
    }

    pub fn totals(&self) -> Totals {
        self.totals
    }

    /// Returns the job's key, and a channel that closes when it ends.
    pub fn submit(
        &mut self,
        claim: Claim,
        position: Option<Position>,
        work: Work,
    ) -> (u64, oneshot::Receiver<()>) {
        // A hint is too short to need the large table, so a bot of a low level stays small.
        if claim.full_strength && claim.kind != Kind::Hint {
            self.prepare();
        }
        self.last_key += 1;
        let (key, (_ended, ended)) = (self.last_key, oneshot::channel());
        self.wanted.insert(key, Wanted { work: Some(work), position, span: Span::current(), _ended });
        self.schedule.submit(key, claim, Instant::now());
        self.advance();
        (key, ended)
    }

    pub fn cancel(&mut self, key: u64) {
        self.schedule.cancel(key, Instant::now());
        self.wanted.remove(&key);
        self.stop(key);
        self.advance();
    }

    /// Starts and stops what is due, and sees that the timer wakes in time for more.
    fn advance(&mut self) {
        let now = Instant::now();
        while let Some(step) = self.schedule.step(now) {
            match step {
                Step::Start { key, threads, budget } => {
                    if let Err(cause) = self.start(key, threads, budget) {
                        self.fail(key, &format!("could not be started: {cause}"));
                    }
                }
                Step::Stop(key) => self.stop(key),
                Step::GiveUp(key) => {
                    self.running.remove(&key);
                    self.lost.insert(key);
                    self.fail(key, "did not stop in time");
                }
            }
        }
        let next = self.schedule.next_deadline(now);
        if next.is_some_and(|next| self.alarm.is_none_or(|alarm| next < alarm)) {
            self.alarm = next;
            self.wake_timer();
        }
    }

    fn wake_timer(&mut self) {
        if let Some(timer) = &self.timer {
            return timer.unpark();
        }
        let this = Weak::clone(&self.this);
        match thread::Builder::new().name("search timer".to_owned()).spawn(move || keep_time(&this)) {
            Ok(timer) => self.timer = Some(timer.thread().clone()),
            // Searches still keep to their own budgets, and the next job tries again.
            Err(cause) => {
                error!("cannot start the thread that times searches: {cause}");
                self.alarm = None;
            }
        }
    }

    fn collect(&mut self, Finished { key, work, outcome, busy }: Finished) {
        self.lost.remove(&key);
        self.totals.busy += busy;
        let Some((worker, _)) = self.running.remove(&key) else { return };
        let Some(outcome) = outcome else { return self.fail(key, "panicked") };
        if Arc::ptr_eq(&worker.table, &self.table) {
            self.idle.push(worker);
        }
        self.totals.nodes += outcome.nodes;
        let fate = self.schedule.returned(key, outcome.complete, Instant::now());
        match self.wanted.get_mut(&key) {
            Some(wanted) if fate == Fate::RunAgain => {
                debug!(parent: &wanted.span, "the search makes way for a more urgent one");
                self.totals.preemptions += 1;
                wanted.work = Some(work);
            }
            _ => drop(self.wanted.remove(&key)),
        }
    }

    fn start(&mut self, key: u64, threads: usize, budget: Option<Budget>) -> io::Result<()> {
        let work = self.wanted.get_mut(&key).and_then(|wanted| wanted.work.take());
        let work = work.ok_or(io::ErrorKind::NotFound)?;
        let worker = match self.idle.pop() {
            Some(worker) => worker,
            None if self.running.len() + self.lost.len() >= self.schedule.threads + MOST_LOST => {
                return Err(io::Error::other("too many threads are stuck"));
            }
            None => {
                let this = Weak::clone(&self.this);
                Worker::spawn(Arc::clone(&self.table), self.helpers.clone(), move |finished| {
                    if let Some(shared) = this.upgrade().map(Shared) {
                        let mut dispatcher = shared.lock();
                        dispatcher.collect(finished);
                        dispatcher.advance();
                    }
                })?
            }
        };
        let control = Control::new();
        worker.start(key, work, Grant { threads, budget, control: control.clone() });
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
        if let Some(Wanted { position, span, .. }) = self.wanted.remove(&key) {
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
fn keep_time(dispatcher: &Weak<Mutex<Dispatcher>>) {
    let ring = |shared: Shared| {
        let mut dispatcher = shared.lock();
        if dispatcher.alarm.take_if(|alarm| *alarm <= Instant::now()).is_some() {
            dispatcher.advance();
        }
        dispatcher.alarm
    };
    while let Some(alarm) = dispatcher.upgrade().map(Shared).map(ring) {
        match alarm {
            Some(alarm) => thread::park_timeout(alarm.saturating_duration_since(Instant::now())),
            None => thread::park(),
        }
    }
}
