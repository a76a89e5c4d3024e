//! Decides which jobs run, on how many threads and for how long. It is told the time.
//!
//! Jobs get threads in the order of [`Rank`]; threads still idle become helpers. A job that loses its
//! place is stopped and later run again, which at level 20 picks up from the table. No more threads
//! than allowed are ever at work, apart from those that are slow to stop.

use std::time::{Duration, Instant};

use super::claim::{Claim, Kind};
use super::loan::{Lender, SLACK, SLICE};
use super::share;
use crate::engine::Budget;

/// How long others wait for a search to stop, and how long past its deadline a move is waited for.
pub const GRACE: Duration = Duration::from_millis(250);

/// This long before it is due, a move goes before everything else.
const LAST_CALL: Duration = Duration::from_millis(20);

/// Even a late search gets this, since its move is far better than the fallback's.
const LEAST: Duration = Duration::from_millis(2);

/// An analysis needs this long to get anywhere.
const SHORTEST_TURN: Duration = Duration::from_millis(60);

/// Most urgent first. A number is a place in a line where accounts take turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    LastCall(Instant),
    /// An instant move, or another below level 20 that keeps its thread because it cannot resume.
    QuickMove(u64),
    /// Any other move below level 20.
    SlowerMove(u64),
    /// By deadline. Those with like deadlines [share] the threads, and a job with a
    /// [loan](super::loan) ranks among them.
    LongMove(Instant),
    Hint(u64),
    Analysis(u64),
    Review(u64),
    Ponder(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step<K> {
    Start {
        key: K,
        threads: usize,
        budget: Option<Budget>,
    },
    Stop(K),
    /// It has not stopped, and is no longer waited for.
    GiveUp(K),
}

/// What becomes of a search when it returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Answer,
    RunAgain,
    Discard,
}

#[derive(Clone, Copy, Debug)]
struct Run {
    /// None count once it has been slow to stop.
    threads: usize,
    since: Instant,
    /// When it was told to stop, and why.
    stopping: Option<(Instant, Fate)>,
}

#[derive(Debug)]
struct Entry<K> {
    key: K,
    claim: Claim,
    asked: Instant,
    due: Option<Instant>,
    /// In earlier runs.
    spent: Duration,
    /// Its place in the line, and when it was last given that or a thread.
    place: u64,
    placed: Instant,
    /// What earlier runs have used of its turn, since making way does not end a turn.
    turn_used: Duration,
    run: Option<Run>,
}

impl<K: Copy + Eq> Entry<K> {
    /// `makes_way` is the running move that an instant one may stop.
    fn rank(&self, lenders: &[(Kind, Lender<K>)], makes_way: Option<K>, now: Instant) -> Rank {
        let loan = lenders.iter().find_map(|(_, lender)| lender.ranks_as(self.key));
        let keeps_thread = self.run.is_some() && makes_way != Some(self.key);
        match (self.due, loan, self.claim.kind) {
            (Some(due), ..) if due <= now + LAST_CALL => Rank::LastCall(due),
            (Some(due), ..) if self.claim.full_strength => Rank::LongMove(due),
            (_, Some(as_if_due), _) => Rank::LongMove(as_if_due),
            (.., Kind::Move { .. }) if self.claim.instant || keeps_thread => Rank::QuickMove(self.place),
            (.., Kind::Move { .. }) => Rank::SlowerMove(self.place),
            (.., Kind::Hint) => Rank::Hint(self.place),
            (.., Kind::Analysis) => Rank::Analysis(self.place),
            (.., Kind::Review) => Rank::Review(self.place),
            (.., Kind::Ponder) => Rank::Ponder(self.place),
        }
    }

    fn budget(&self) -> Budget {
        self.claim.budget.unwrap_or(Budget::fixed(Duration::MAX))
    }

    fn working(&self) -> Option<Run> {
        self.run.filter(|run| run.stopping.is_none())
    }

    fn wants_a_thread(&self) -> bool {
        self.run
            .is_none_or(|run| run.threads > 0 && run.stopping.is_none_or(|(_, fate)| fate == Fate::RunAgain))
    }
}

#[derive(Debug)]
pub struct Schedule<K> {
    pub threads: usize,
    /// By rank, as of the last step.
    jobs: Vec<Entry<K>>,
    lenders: [(Kind, Lender<K>); 2],
    last_place: u64,
}

impl<K: Copy + Eq> Schedule<K> {
    pub fn new(threads: usize) -> Self {
        let lenders = [Kind::Hint, Kind::Analysis].map(|kind| (kind, Lender::new()));
        Self { threads, jobs: Vec::new(), lenders, last_place: 0 }
    }

    pub fn submit(&mut self, key: K, claim: Claim, now: Instant) {
        self.last_place += 1;
        let (due, place, spent) = (claim.due(now), self.last_place, Duration::ZERO);
        let (placed, turn_used) = (now, Duration::ZERO);
        self.jobs.push(Entry { key, claim, asked: now, due, spent, place, placed, turn_used, run: None });
    }

    /// A search that is running, which the caller must stop, keeps its threads until it returns.
    pub fn cancel(&mut self, key: K, now: Instant) {
        match self.jobs.iter_mut().find(|job| job.key == key).and_then(|job| job.run.as_mut()) {
            Some(run) => run.stopping = Some((run.stopping.map_or(now, |(told, _)| told), Fate::Discard)),
            None => self.remove(key, now),
        }
    }

    /// Forgets a job that is over or has failed.
    pub fn remove(&mut self, key: K, now: Instant) {
        self.jobs.retain(|job| job.key != key);
        self.lenders.iter_mut().for_each(|(_, lender)| lender.recall(key, now));
    }

    /// A search has returned: by itself if `complete`, or else because it was stopped.
    pub fn returned(&mut self, key: K, complete: bool, now: Instant) -> Fate {
        let Some(job) = self.jobs.iter_mut().find(|job| job.key == key) else { return Fate::Discard };
        let Some(run) = job.run.take() else { return Fate::Discard };
        job.spent += now - run.since;
        job.turn_used += now - job.placed;
        let fate = match run.stopping {
            Some((_, Fate::Discard)) => Fate::Discard,
            Some((_, Fate::RunAgain)) if !complete => Fate::RunAgain,
            _ => Fate::Answer,
        };
        if fate != Fate::RunAgain {
            self.remove(key, now);
        }
        fate
    }

    /// When a step may be due even if nothing happens, once those due at `now` have been taken.
    pub fn next_deadline(&self, now: Instant) -> Option<Instant> {
        let last_call = |job: &Entry<K>| job.due.filter(|_| job.run.is_none())?.checked_sub(LAST_CALL);
        let own = self.jobs.iter().flat_map(|job| [self.deadline(job), self.turn_ends(job), last_call(job)]);
        let loans = self.lenders.iter().map(|(_, lender)| lender.next_change());
        own.chain(loans).flatten().filter(|&time| time > now).min()
    }

    /// The next thing to do. Call it until there is none.
    pub fn step(&mut self, now: Instant) -> Option<Step<K>> {
        while let Some(index) =
            self.jobs.iter().position(|job| self.deadline(job).is_some_and(|time| time <= now))
        {
            let key = self.jobs[index].key;
            match &mut self.jobs[index].run {
                Some(Run { stopping: None, .. }) => return Some(self.stop(index, Fate::Answer, now)),
                // The machine may only have stalled, so its answer is still taken if it comes in time.
                Some(run) if run.threads > 0 => run.threads = 0,
                _ => {
                    self.remove(key, now);
                    return Some(Step::GiveUp(key));
                }
            }
        }
        self.end_turns(now);
        self.sort(now);
        self.lend(now);
        let grants = self.grants();
        let threads_of =
            |run: fn(&Entry<K>) -> Option<Run>| self.jobs.iter().filter_map(run).map(|run| run.threads).sum();
        let (taken, working): (usize, usize) = (threads_of(|job| job.run), threads_of(Entry::working));
        let waiting = grants.iter().find(|&&(index, _)| self.jobs[index].run.is_none());
        if let Some(&(index, threads)) = waiting.filter(|_| taken < self.threads) {
            return Some(self.start(index, threads.min(self.threads - taken), now));
        }
        let unserved = grants.iter().filter(|&&(index, _)| self.jobs[index].working().is_none()).count();
        if working + unserved <= self.threads {
            return None;
        }
        let granted = |index| grants.iter().find(|grant| grant.0 == index).map_or(0, |grant| grant.1);
        let exceeds =
            |&index: &usize| self.jobs[index].working().is_some_and(|run| run.threads > granted(index));
        let index = (0..self.jobs.len()).rfind(exceeds)?;
        Some(self.stop(index, Fate::RunAgain, now))
    }

    fn sort(&mut self, now: Instant) {
        // A move below level 20 starts afresh when it is stopped. So only the one that started last makes way for
        // an instant move, and only while another such move keeps running.
        let is_slower = |job: &&Entry<K>| job.due.is_some() && !job.claim.instant && !job.claim.full_strength;
        let running =
            self.jobs.iter().filter(is_slower).filter_map(|job| Some((job.run?.since, job.place, job.key)));
        let are_several = running.clone().count() > 1;
        let latest = running.max_by_key(|&(since, place, _)| (since, place));
        let makes_way = latest.filter(|_| are_several).map(|(.., key)| key);
        self.jobs.sort_by_key(|job| job.rank(&self.lenders, makes_way, now));
    }

    /// When a running analysis must let a waiting one have a turn. Other jobs end soon by themselves. The more
    /// that wait, the shorter the turn, so that each shows its first lines soon.
    fn turn_ends(&self, job: &Entry<K>) -> Option<Instant> {
        job.working().filter(|_| job.claim.kind == Kind::Analysis)?;
        let waits = |other: &&Entry<K>| other.claim.kind == Kind::Analysis && other.run.is_none();
        let turn = SLICE.checked_div(self.jobs.iter().filter(waits).count() as u32)?.max(SHORTEST_TURN);
        Some(job.placed + turn.saturating_sub(job.turn_used))
    }

    fn end_turns(&mut self, now: Instant) {
        for index in 0..self.jobs.len() {
            let job = &self.jobs[index];
            let (key, turn_ends) = (job.key, self.turn_ends(job));
            let lender = self.lenders.iter_mut().find(|(_, lender)| lender.overdue(now) == Some(key));
            let loan_ended = lender.map(|(_, lender)| lender.recall(key, now)).is_some();
            if loan_ended || turn_ends.is_some_and(|end| end <= now) {
                self.send_to_the_back(index, now);
            }
        }
    }

    fn send_to_the_back(&mut self, index: usize, now: Instant) {
        self.last_place += 1;
        let job = &mut self.jobs[index];
        (job.place, job.placed, job.turn_used) = (self.last_place, now, Duration::ZERO);
    }

    /// Gets the first hint, or else the first analysis, a thread if a move with time to spare has it.
    fn lend(&mut self, now: Instant) {
        let wanting = || self.jobs.iter().filter(|job| job.wants_a_thread());
        let Some(first) = wanting().skip(self.threads).find(|job| job.due.is_none()) else { return };
        let (key, kind) = (first.key, first.claim.kind);
        let served = || wanting().take(self.threads);
        let can_spare = |job: &Entry<K>| job.claim.full_strength && job.due > Some(now + SLACK);
        if served().any(can_spare)
            && !served().any(|job| job.claim.kind == kind)
            && let Some((_, lender)) = self.lenders.iter_mut().find(|(to, _)| *to == kind)
            && lender.can_lend(now)
        {
            lender.lend(key, now);
            self.sort(now);
        }
    }

    /// The jobs that should be running, by index, each with its number of threads.
    fn grants(&self) -> Vec<(usize, usize)> {
        let wanting = self.jobs.iter().enumerate().filter(|(_, job)| job.wants_a_thread());
        let chosen: Vec<_> = wanting.take(self.threads).collect();
        let mut idle = self.threads - chosen.len();
        let mut takers = chosen.iter().filter(|(_, job)| job.claim.is_long_move()).count();
        let mut helpers = || {
            let helpers = idle.div_ceil(takers);
            (idle, takers) = (idle - helpers, takers - 1);
            helpers
        };
        chosen
            .into_iter()
            .map(|(index, job)| (index, 1 + if job.claim.is_long_move() { helpers() } else { 0 }))
            .collect()
    }

    /// What is left of a long move's fair share, if moves with like deadlines outnumber the threads.
    fn share(&self, job: &Entry<K>, due: Instant) -> Option<Duration> {
        let allowed = due - job.asked;
        let is_rival = |other: &&Entry<K>| {
            other.claim.is_long_move() && other.wants_a_thread() && other.due <= Some(due + allowed)
        };
        let rivals = || self.jobs.iter().filter(is_rival).map(|other| &*other.claim.account);
        (job.claim.full_strength && rivals().count() > self.threads).then(|| {
            let part = share::per_move(&job.claim.account, rivals(), self.threads);
            job.budget().soft.min(allowed).mul_f64(part).saturating_sub(job.spent)
        })
    }

    /// When a running move must be stopped, or a stopping job written off.
    fn deadline(&self, job: &Entry<K>) -> Option<Instant> {
        let run = job.run?;
        if let Some((told, fate)) = run.stopping {
            let is_awaited = run.threads == 0 && fate != Fate::Discard;
            let patience = if is_awaited { job.due.unwrap_or(told + SLACK).max(told) } else { told };
            return Some(patience + GRACE);
        }
        let due = job.due?;
        Some(self.share(job, due).map_or(due, |share| due.min(run.since + share)).max(run.since + LEAST))
    }

    fn start(&mut self, index: usize, threads: usize, now: Instant) -> Step<K> {
        let job = &self.jobs[index];
        let Budget { soft, hard } = job.budget();
        let left = match job.due {
            // Waiting has used the game's clock, so it comes out of the thinking time.
            Some(due) => {
                let unused = soft.saturating_sub(now - job.asked);
                Some((unused.max(self.share(job, due).unwrap_or_default()), hard.min(due - now)))
            }
            None => {
                job.claim.budget.map(|_| (soft.saturating_sub(job.spent), hard.saturating_sub(job.spent)))
            }
        };
        let budget = left.map(|(soft, hard)| Budget { soft: soft.max(LEAST), hard: hard.max(LEAST) });
        let (key, claim) = (job.key, job.claim.clone());
        (self.jobs[index].run, self.jobs[index].placed) =
            (Some(Run { threads, since: now, stopping: None }), now);
        // The account has had its turn.
        for index in 0..self.jobs.len() {
            let other = &self.jobs[index];
            if other.run.is_none() && other.claim.queues_with(&claim) && other.claim.account == claim.account
            {
                self.send_to_the_back(index, now);
            }
        }
        Step::Start { key, threads, budget }
    }

    fn stop(&mut self, index: usize, fate: Fate, now: Instant) -> Step<K> {
        let job = &mut self.jobs[index];
        job.run = job.run.map(|run| Run { stopping: Some((now, fate)), ..run });
        Step::Stop(job.key)
    }
}
