//! Decides which jobs run, on how many threads and for how long. The caller supplies the current time.
//!
//! Jobs get threads in order of [`Priority`], and spare threads become helpers for level-20 moves. A
//! preempted job is stopped and run again later; at level 20 it then resumes from the transposition table.
//! The number of busy threads never exceeds the limit, not counting searches that are slow to stop.

use std::time::{Duration, Instant};

use super::fair_share;
use super::spec::{JobKind, JobSpec};
use super::time_slice::{MIN_SLACK, SLICE, TimeSlicer};
use crate::engine::Budget;

/// How long other jobs wait for a search to stop, and how long past its deadline a move's result is still
/// accepted.
pub const GRACE: Duration = Duration::from_millis(250);

/// A move whose deadline is this close gets the highest priority.
const URGENT_WITHIN: Duration = Duration::from_millis(20);

/// The least time that a search gets, even past its deadline, since its move is far better than the fallback
/// move.
const MIN_SEARCH_TIME: Duration = Duration::from_millis(2);

/// The shortest turn for an analysis, which needs this long to produce anything useful.
const MIN_TURN: Duration = Duration::from_millis(60);

/// A job's priority, highest first. A `u64` is the job's position in a queue where accounts take turns, and
/// an `Instant` is its deadline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    /// A move that is due within [`URGENT_WITHIN`].
    Urgent(Instant),
    /// A move at an instant level, or a running move below level 20, which would lose its work if preempted.
    QuickMove(u64),
    /// Any other move below level 20.
    SlowerMove(u64),
    /// A level-20 move. Moves with similar deadlines get a [fair share](fair_share) of the threads. A job
    /// that holds a [time slice](super::time_slice) is ranked here too.
    LongMove(Instant),
    Hint(u64),
    Analysis(u64),
    Review(u64),
    Ponder(u64),
}

/// An instruction from the schedule to the dispatcher.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScheduleStep<K> {
    Start {
        key: K,
        threads: usize,
        budget: Option<Budget>,
    },
    Stop(K),
    /// The job did not stop when told to, so its result is no longer awaited.
    GiveUp(K),
}

/// What to do with a job when its search returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AfterRun {
    Deliver,
    RunAgain,
    Discard,
}

/// One uninterrupted run of a job on a worker.
#[derive(Clone, Copy, Debug)]
struct Run {
    /// The threads charged to this run. Set to 0 if the search has not stopped within [`GRACE`], so that
    /// other jobs can start.
    threads: usize,
    since: Instant,
    /// When the search was told to stop, and what to do when it returns.
    stopping: Option<(Instant, AfterRun)>,
}

/// A job that is waiting or running.
#[derive(Debug)]
struct ScheduledJob<K> {
    key: K,
    spec: JobSpec,
    submitted: Instant,
    due: Option<Instant>,
    /// Time spent in earlier runs, before the job was preempted.
    spent: Duration,
    /// The job's position in its queue. Lower goes first.
    queue_position: u64,
    /// When the job last got a queue position or a thread.
    turn_started: Instant,
    /// How much of the job's turn its earlier runs have used. Being preempted does not end a turn.
    turn_used: Duration,
    run: Option<Run>,
}

impl<K: Copy + Eq> ScheduledJob<K> {
    /// `preemptible` is the one running move below level 20 that an instant move may preempt.
    fn priority(
        &self,
        slicers: &[(JobKind, TimeSlicer<K>)],
        preemptible: Option<K>,
        now: Instant,
    ) -> Priority {
        let slice = slicers.iter().find_map(|(_, slicer)| slicer.virtual_deadline(self.key));
        let keeps_thread = self.run.is_some() && preemptible != Some(self.key);
        match (self.due, slice, self.spec.kind) {
            (Some(due), ..) if due <= now + URGENT_WITHIN => Priority::Urgent(due),
            (Some(due), ..) if self.spec.full_strength => Priority::LongMove(due),
            (_, Some(as_if_due), _) => Priority::LongMove(as_if_due),
            (.., JobKind::Move { .. }) if self.spec.instant || keeps_thread => {
                Priority::QuickMove(self.queue_position)
            }
            (.., JobKind::Move { .. }) => Priority::SlowerMove(self.queue_position),
            (.., JobKind::Hint) => Priority::Hint(self.queue_position),
            (.., JobKind::Analysis) => Priority::Analysis(self.queue_position),
            (.., JobKind::Review) => Priority::Review(self.queue_position),
            (.., JobKind::Ponder) => Priority::Ponder(self.queue_position),
        }
    }

    fn budget(&self) -> Budget {
        self.spec.budget.unwrap_or(Budget::fixed(Duration::MAX))
    }

    fn working(&self) -> Option<Run> {
        self.run.filter(|run| run.stopping.is_none())
    }

    fn wants_a_thread(&self) -> bool {
        self.run.is_none_or(|run| {
            run.threads > 0 && run.stopping.is_none_or(|(_, after_run)| after_run == AfterRun::RunAgain)
        })
    }
}

#[derive(Debug)]
pub struct Schedule<K> {
    pub threads: usize,
    /// Sorted by priority, as of the last step.
    jobs: Vec<ScheduledJob<K>>,
    slicers: [(JobKind, TimeSlicer<K>); 2],
    last_queue_position: u64,
}

impl<K: Copy + Eq> Schedule<K> {
    pub fn new(threads: usize) -> Self {
        let slicers = [JobKind::Hint, JobKind::Analysis].map(|kind| (kind, TimeSlicer::new()));
        Self { threads, jobs: Vec::new(), slicers, last_queue_position: 0 }
    }

    pub fn submit(&mut self, key: K, spec: JobSpec, now: Instant) {
        self.last_queue_position += 1;
        self.jobs.push(ScheduledJob {
            key,
            due: spec.due(now),
            spec,
            submitted: now,
            spent: Duration::ZERO,
            queue_position: self.last_queue_position,
            turn_started: now,
            turn_used: Duration::ZERO,
            run: None,
        });
    }

    /// Cancels a job. If the job is running, the caller must stop it, and it keeps its threads until it
    /// returns.
    pub fn cancel(&mut self, key: K, now: Instant) {
        match self.jobs.iter_mut().find(|job| job.key == key).and_then(|job| job.run.as_mut()) {
            Some(run) => {
                run.stopping =
                    Some((run.stopping.map_or(now, |(stopped_at, _)| stopped_at), AfterRun::Discard))
            }
            None => self.remove(key, now),
        }
    }

    /// Forgets a job that is over or has failed.
    pub fn remove(&mut self, key: K, now: Instant) {
        self.jobs.retain(|job| job.key != key);
        self.slicers.iter_mut().for_each(|(_, slicer)| slicer.end_slice(key, now));
    }

    /// Records that a search has returned. `complete` is false if it returned because it was stopped.
    pub fn returned(&mut self, key: K, complete: bool, now: Instant) -> AfterRun {
        let Some(job) = self.jobs.iter_mut().find(|job| job.key == key) else { return AfterRun::Discard };
        let Some(run) = job.run.take() else { return AfterRun::Discard };
        job.spent += now - run.since;
        job.turn_used += now - job.turn_started;
        let after_run = match run.stopping {
            Some((_, AfterRun::Discard)) => AfterRun::Discard,
            Some((_, AfterRun::RunAgain)) if !complete => AfterRun::RunAgain,
            _ => AfterRun::Deliver,
        };
        if after_run != AfterRun::RunAgain {
            self.remove(key, now);
        }
        after_run
    }

    /// When to call `step` next if nothing else happens. Take all the steps that are due at `now` first.
    pub fn next_deadline(&self, now: Instant) -> Option<Instant> {
        let becomes_urgent =
            |job: &ScheduledJob<K>| job.due.filter(|_| job.run.is_none())?.checked_sub(URGENT_WITHIN);
        let own =
            self.jobs.iter().flat_map(|job| [self.deadline(job), self.turn_ends(job), becomes_urgent(job)]);
        let slices = self.slicers.iter().map(|(_, slicer)| slicer.next_change());
        own.chain(slices).flatten().filter(|&time| time > now).min()
    }

    /// The next step that is due. Call this repeatedly until it returns `None`.
    pub fn step(&mut self, now: Instant) -> Option<ScheduleStep<K>> {
        while let Some(index) =
            self.jobs.iter().position(|job| self.deadline(job).is_some_and(|time| time <= now))
        {
            let key = self.jobs[index].key;
            match &mut self.jobs[index].run {
                Some(Run { stopping: None, .. }) => return Some(self.stop(index, AfterRun::Deliver, now)),
                // Free the search's threads, but still accept a result that comes in time: the machine may
                // only have stalled.
                Some(run) if run.threads > 0 => run.threads = 0,
                _ => {
                    self.remove(key, now);
                    return Some(ScheduleStep::GiveUp(key));
                }
            }
        }
        self.end_turns(now);
        self.sort(now);
        self.grant_slice(now);
        let allocations = self.allocations();
        let threads_of = |run: fn(&ScheduledJob<K>) -> Option<Run>| {
            self.jobs.iter().filter_map(run).map(|run| run.threads).sum()
        };
        let (taken, working): (usize, usize) = (threads_of(|job| job.run), threads_of(ScheduledJob::working));
        let waiting = allocations.iter().find(|&&(index, _)| self.jobs[index].run.is_none());
        if let Some(&(index, threads)) = waiting.filter(|_| taken < self.threads) {
            return Some(self.start(index, threads.min(self.threads - taken), now));
        }
        let unserved = allocations.iter().filter(|&&(index, _)| self.jobs[index].working().is_none()).count();
        if working + unserved <= self.threads {
            return None;
        }
        let granted = |index| {
            allocations.iter().find(|allocation| allocation.0 == index).map_or(0, |allocation| allocation.1)
        };
        let exceeds =
            |&index: &usize| self.jobs[index].working().is_some_and(|run| run.threads > granted(index));
        let index = (0..self.jobs.len()).rfind(exceeds)?;
        Some(self.stop(index, AfterRun::RunAgain, now))
    }

    fn sort(&mut self, now: Instant) {
        // A move below level 20 loses its work when preempted. So an instant move may preempt only the most
        // recently started one, and only if another such move keeps running.
        let is_slower =
            |job: &&ScheduledJob<K>| job.due.is_some() && !job.spec.instant && !job.spec.full_strength;
        let running = self
            .jobs
            .iter()
            .filter(is_slower)
            .filter_map(|job| Some((job.run?.since, job.queue_position, job.key)));
        let are_several = running.clone().count() > 1;
        let latest = running.max_by_key(|&(since, queue_position, _)| (since, queue_position));
        let preemptible = latest.filter(|_| are_several).map(|(.., key)| key);
        self.jobs.sort_by_key(|job| job.priority(&self.slicers, preemptible, now));
    }

    /// When a running analysis must give its thread to a waiting one. Other kinds of job end soon by
    /// themselves. A turn lasts max(`SLICE` / waiting analyses, `MIN_TURN`), so that each analysis shows its
    /// first lines soon.
    fn turn_ends(&self, job: &ScheduledJob<K>) -> Option<Instant> {
        if job.working().is_none() || job.spec.kind != JobKind::Analysis {
            return None;
        }
        let waits = |other: &&ScheduledJob<K>| other.spec.kind == JobKind::Analysis && other.run.is_none();
        let turn = SLICE.checked_div(self.jobs.iter().filter(waits).count() as u32)?.max(MIN_TURN);
        Some(job.turn_started + turn.saturating_sub(job.turn_used))
    }

    fn end_turns(&mut self, now: Instant) {
        for index in 0..self.jobs.len() {
            let job = &self.jobs[index];
            let (key, turn_ends) = (job.key, self.turn_ends(job));
            let slicer = self.slicers.iter_mut().find(|(_, slicer)| slicer.expired(now) == Some(key));
            let slice_ended = slicer.map(|(_, slicer)| slicer.end_slice(key, now)).is_some();
            if slice_ended || turn_ends.is_some_and(|end| end <= now) {
                self.send_to_the_back(index, now);
            }
        }
    }

    fn send_to_the_back(&mut self, index: usize, now: Instant) {
        self.last_queue_position += 1;
        let job = &mut self.jobs[index];
        job.queue_position = self.last_queue_position;
        job.turn_started = now;
        job.turn_used = Duration::ZERO;
    }

    /// Grants a time slice to the first waiting hint or analysis, if a level-20 move with time to spare holds
    /// a thread.
    fn grant_slice(&mut self, now: Instant) {
        let wanting = || self.jobs.iter().filter(|job| job.wants_a_thread());
        let Some(first) = wanting().skip(self.threads).find(|job| job.due.is_none()) else { return };
        let (key, kind) = (first.key, first.spec.kind);
        let served = || wanting().take(self.threads);
        let can_spare = |job: &ScheduledJob<K>| job.spec.full_strength && job.due > Some(now + MIN_SLACK);
        if served().any(can_spare)
            && !served().any(|job| job.spec.kind == kind)
            && let Some((_, slicer)) = self.slicers.iter_mut().find(|(to, _)| *to == kind)
            && slicer.can_grant(now)
        {
            slicer.grant_slice(key, now);
            self.sort(now);
        }
    }

    /// The jobs that should be running, as (index in `jobs`, number of threads).
    fn allocations(&self) -> Vec<(usize, usize)> {
        let wanting = self.jobs.iter().enumerate().filter(|(_, job)| job.wants_a_thread());
        let chosen: Vec<_> = wanting.take(self.threads).collect();
        let mut idle = self.threads - chosen.len();
        let mut long_moves = chosen.iter().filter(|(_, job)| job.spec.is_long_move()).count();
        let mut helpers = || {
            let helpers = idle.div_ceil(long_moves);
            idle -= helpers;
            long_moves -= 1;
            helpers
        };
        chosen
            .into_iter()
            .map(|(index, job)| (index, 1 + if job.spec.is_long_move() { helpers() } else { 0 }))
            .collect()
    }

    /// The remainder of a level-20 move's fair share of thinking time. `None` unless moves with similar
    /// deadlines outnumber the threads.
    fn share(&self, job: &ScheduledJob<K>, due: Instant) -> Option<Duration> {
        let allowed = due - job.submitted;
        let is_rival = |other: &&ScheduledJob<K>| {
            other.spec.is_long_move() && other.wants_a_thread() && other.due <= Some(due + allowed)
        };
        let rivals = || self.jobs.iter().filter(is_rival).map(|other| &*other.spec.account);
        (job.spec.full_strength && rivals().count() > self.threads).then(|| {
            let part = fair_share::per_move(&job.spec.account, rivals(), self.threads);
            job.budget().soft.min(allowed).mul_f64(part).saturating_sub(job.spent)
        })
    }

    /// When a running move must be stopped, or when to stop waiting for a job that was told to stop.
    fn deadline(&self, job: &ScheduledJob<K>) -> Option<Instant> {
        let run = job.run?;
        if let Some((stopped_at, after_run)) = run.stopping {
            let is_awaited = run.threads == 0 && after_run != AfterRun::Discard;
            let wait_until = if is_awaited {
                job.due.unwrap_or(stopped_at + MIN_SLACK).max(stopped_at)
            } else {
                stopped_at
            };
            return Some(wait_until + GRACE);
        }
        let due = job.due?;
        Some(
            self.share(job, due)
                .map_or(due, |share| due.min(run.since + share))
                .max(run.since + MIN_SEARCH_TIME),
        )
    }

    fn start(&mut self, index: usize, threads: usize, now: Instant) -> ScheduleStep<K> {
        let job = &self.jobs[index];
        let Budget { soft, hard } = job.budget();
        let left = match job.due {
            // Waiting has used the game's clock, so it comes out of the thinking time.
            Some(due) => {
                let unused = soft.saturating_sub(now - job.submitted);
                Some((unused.max(self.share(job, due).unwrap_or_default()), hard.min(due - now)))
            }
            None => job.spec.budget.map(|_| (soft.saturating_sub(job.spent), hard.saturating_sub(job.spent))),
        };
        let budget = left
            .map(|(soft, hard)| Budget { soft: soft.max(MIN_SEARCH_TIME), hard: hard.max(MIN_SEARCH_TIME) });
        let (key, spec) = (job.key, job.spec.clone());
        self.jobs[index].run = Some(Run { threads, since: now, stopping: None });
        self.jobs[index].turn_started = now;
        // This account has had its turn, so its other waiting jobs go to the back of the queue.
        for index in 0..self.jobs.len() {
            let other = &self.jobs[index];
            if other.run.is_none()
                && other.spec.shares_queue_with(&spec)
                && other.spec.account == spec.account
            {
                self.send_to_the_back(index, now);
            }
        }
        ScheduleStep::Start { key, threads, budget }
    }

    fn stop(&mut self, index: usize, after_run: AfterRun, now: Instant) -> ScheduleStep<K> {
        let job = &mut self.jobs[index];
        job.run = job.run.map(|run| Run { stopping: Some((now, after_run)), ..run });
        ScheduleStep::Stop(job.key)
    }
}
