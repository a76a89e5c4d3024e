//! The schedule on a fake clock.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use crate::engine::Budget;
use crate::pool::schedule::{AfterRun, GRACE, Schedule, ScheduleStep};
use crate::pool::spec::{JobKind, JobSpec};

fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

fn at(count: u64) -> Instant {
    static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    *ORIGIN + ms(count)
}

/// A move at level 20 that aims at `soft` and may take four times as long.
fn a_move(soft: u64) -> JobSpec {
    let budget = Some(Budget { soft: ms(soft), hard: ms(4 * soft) });
    JobSpec { budget, ..untimed(JobKind::Move { within: ms(4 * soft) }) }
}

fn quick_move(soft: u64) -> JobSpec {
    JobSpec { full_strength: false, ..a_move(soft) }
}

fn untimed(kind: JobKind) -> JobSpec {
    JobSpec { kind, account: "ann".into(), budget: None, full_strength: true, instant: false }
}

fn for_account(account: &str, spec: JobSpec) -> JobSpec {
    JobSpec { account: account.into(), ..spec }
}

/// Takes the steps that are due at `now`, and describes each in a few words.
fn steps(schedule: &mut Schedule<&'static str>, now: u64) -> Vec<String> {
    let describe = |step| match step {
        ScheduleStep::Start { key, threads, .. } => format!("start {key} on {threads}"),
        ScheduleStep::Stop(key) => format!("stop {key}"),
        ScheduleStep::GiveUp(key) => format!("give up {key}"),
    };
    std::iter::from_fn(|| schedule.step(at(now))).map(describe).collect()
}

#[test]
fn a_bullet_move_takes_the_thread_of_a_classical_search_which_then_goes_on() {
    let mut schedule = Schedule::new(1);
    schedule.submit("classical", a_move(60_000), at(0));
    assert_eq!(steps(&mut schedule, 0), ["start classical on 1"]);
    schedule.submit("bullet", a_move(1000), at(5000));
    assert_eq!(steps(&mut schedule, 5000), ["stop classical"]);
    assert_eq!(schedule.returned("classical", false, at(5001)), AfterRun::RunAgain);
    assert_eq!(steps(&mut schedule, 5001), ["start bullet on 1"]);
    assert_eq!(schedule.next_deadline(at(5001)), Some(at(9000)), "the bullet move keeps all its time");
    assert_eq!(schedule.returned("bullet", true, at(6000)), AfterRun::Deliver);
    let budget = Some(Budget { soft: ms(54_000), hard: ms(234_000) });
    assert_eq!(schedule.step(at(6000)), Some(ScheduleStep::Start { key: "classical", threads: 1, budget }));
}

#[test]
fn a_classical_search_near_its_deadline_answers_at_once_for_a_bullet_move() {
    let mut schedule = Schedule::new(1);
    schedule.submit("classical", a_move(10_000), at(0));
    steps(&mut schedule, 0);
    schedule.submit("bullet", a_move(1000), at(37_000));
    assert_eq!(steps(&mut schedule, 37_000), ["stop classical"]);
    assert_eq!(schedule.returned("classical", false, at(37_001)), AfterRun::Deliver);
    assert_eq!(steps(&mut schedule, 37_001), ["start bullet on 1"]);
}

#[test]
fn helpers_use_idle_threads_and_give_them_back() {
    let mut schedule = Schedule::new(4);
    schedule.submit("first", a_move(1000), at(0));
    assert_eq!(steps(&mut schedule, 0), ["start first on 4"]);
    schedule.submit("second", a_move(1000), at(10));
    assert_eq!(steps(&mut schedule, 10), ["stop first"]);
    schedule.returned("first", false, at(11));
    assert_eq!(steps(&mut schedule, 11), ["start first on 2", "start second on 2"]);
}

#[test]
fn a_lower_level_takes_one_thread() {
    let mut schedule = Schedule::new(4);
    schedule.submit("weak", quick_move(1000), at(0));
    schedule.submit("strong", a_move(2000), at(0));
    assert_eq!(steps(&mut schedule, 0), ["start weak on 1", "start strong on 3"]);
}

#[test]
fn a_low_level_overtakes_waiting_moves_of_higher_levels_on_a_single_thread() {
    let mut schedule = Schedule::new(1);
    for account in ["first", "second", "third"] {
        schedule.submit(account, for_account(account, quick_move(1000)), at(0));
    }
    assert_eq!(steps(&mut schedule, 0), ["start first on 1"]);
    schedule.submit("level 1", JobSpec { instant: true, ..quick_move(1000) }, at(5));
    assert_eq!(steps(&mut schedule, 5), [""; 0]);
    schedule.returned("first", true, at(30));
    assert_eq!(steps(&mut schedule, 30), ["start level 1 on 1"]);
    schedule.returned("level 1", true, at(31));
    assert_eq!(steps(&mut schedule, 31), ["start second on 1"]);
}

#[test]
fn of_several_higher_levels_only_the_latest_makes_way_for_low_ones() {
    let mut schedule = Schedule::new(2);
    for (account, now) in [("first", 0), ("second", 1), ("third", 2)] {
        schedule.submit(account, for_account(account, quick_move(1000)), at(now));
        steps(&mut schedule, now);
    }
    for key in ["level 1", "level 2"] {
        schedule.submit(key, JobSpec { instant: true, ..quick_move(1000) }, at(5));
    }
    assert_eq!(steps(&mut schedule, 5), ["stop second"]);
    assert_eq!(schedule.returned("second", false, at(6)), AfterRun::RunAgain);
    assert_eq!(steps(&mut schedule, 6), ["start level 1 on 1"]);
    schedule.returned("level 1", true, at(7));
    assert_eq!(steps(&mut schedule, 7), ["start level 2 on 1"]);
    schedule.returned("level 2", true, at(8));
    assert_eq!(steps(&mut schedule, 8), ["start second on 1"]);
}

#[test]
fn pondering_yields_to_a_hint_and_a_hint_to_a_short_move() {
    let mut schedule = Schedule::new(1);
    schedule.submit("ponder", untimed(JobKind::Ponder), at(0));
    assert_eq!(steps(&mut schedule, 0), ["start ponder on 1"]);
    schedule.submit("hint", untimed(JobKind::Hint), at(1));
    assert_eq!(steps(&mut schedule, 1), ["stop ponder"]);
    schedule.returned("ponder", false, at(2));
    assert_eq!(steps(&mut schedule, 2), ["start hint on 1"]);
    schedule.submit("move", a_move(1000), at(3));
    assert_eq!(steps(&mut schedule, 3), ["stop hint"]);
    schedule.returned("hint", false, at(4));
    assert_eq!(steps(&mut schedule, 4), ["start move on 1"]);
}

#[test]
fn eight_like_moves_share_two_threads_and_end_when_one_alone_would() {
    let mut schedule = Schedule::new(2);
    (0..8).for_each(|key| schedule.submit(key, a_move(1000), at(0)));
    let (mut now, mut started, mut thought, mut next_key) = (at(0), vec![None; 200], Vec::new(), 8);
    while thought.len() < 100 {
        while let Some(step) = schedule.step(now) {
            match step {
                ScheduleStep::Start { key, .. } => started[key] = Some(now),
                ScheduleStep::Stop(key) => {
                    assert_eq!(schedule.returned(key, false, now), AfterRun::Deliver);
                    thought.push(now - started[key].unwrap());
                    // The opponent replies at once.
                    schedule.submit(next_key, a_move(1000), now);
                    next_key += 1;
                }
                ScheduleStep::GiveUp(key) => panic!("gave up {key}"),
            }
        }
        now = schedule.next_deadline(now).unwrap();
    }
    assert!(thought.iter().all(|&time| time == ms(250)), "{thought:?}");
}

#[test]
fn a_cancelled_search_holds_its_thread_until_it_returns_or_is_given_up() {
    let mut schedule = Schedule::new(1);
    for key in ["running", "waiting", "next"] {
        schedule.submit(key, a_move(1000), at(0));
    }
    steps(&mut schedule, 0);
    schedule.cancel("running", at(10));
    schedule.cancel("waiting", at(10));
    assert!(steps(&mut schedule, 10).is_empty());
    assert_eq!(schedule.next_deadline(at(10)), Some(at(10) + GRACE));
    assert_eq!(steps(&mut schedule, 1000), ["give up running", "start next on 1"]);
    assert_eq!(schedule.returned("running", false, at(2000)), AfterRun::Discard);
}

#[test]
fn a_search_that_is_slow_to_make_way_delays_others_little_and_keeps_its_move() {
    let mut schedule = Schedule::new(1);
    schedule.submit("classical", a_move(60_000), at(0));
    steps(&mut schedule, 0);
    schedule.submit("bullet", a_move(1000), at(0));
    assert_eq!(steps(&mut schedule, 0), ["stop classical"]);
    assert_eq!(steps(&mut schedule, GRACE.as_millis() as u64), ["start bullet on 1"]);
    schedule.returned("bullet", true, at(1000));
    assert_eq!(schedule.next_deadline(at(1000)), Some(at(240_000) + GRACE));
    assert_eq!(schedule.returned("classical", false, at(2000)), AfterRun::RunAgain);
    assert_eq!(steps(&mut schedule, 2000), ["start classical on 1"]);
}

#[test]
fn random_loads_keep_to_the_threads_and_meet_every_deadline() {
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let threads = random.usize(1..=4);
        let mut schedule = Schedule::new(threads);
        let (mut running, mut due) = (Vec::<(u64, usize)>::new(), HashMap::new());
        for now in (0..6000).step_by(5) {
            if now < 2000 && random.u32(..12) == 0 {
                let soft = random.u64(20..900);
                let spec = match random.u32(..6) {
                    0 => untimed(
                        random
                            .choice([JobKind::Hint, JobKind::Analysis, JobKind::Review, JobKind::Ponder])
                            .unwrap(),
                    ),
                    _ => JobSpec { full_strength: random.bool(), ..a_move(soft) },
                };
                due.extend(spec.budget.map(|budget| (now, at(now) + budget.hard)));
                schedule.submit(now, spec, at(now));
            }
            while let Some(step) = schedule.step(at(now)) {
                match step {
                    ScheduleStep::Start { key, threads, .. } => running.push((key, threads)),
                    ScheduleStep::Stop(key) => {
                        running.retain(|run| run.0 != key);
                        if schedule.returned(key, false, at(now)) == AfterRun::Deliver {
                            assert!(
                                at(now) <= due.remove(&key).unwrap() + ms(20),
                                "seed {seed}: {key} is late"
                            );
                        }
                    }
                    ScheduleStep::GiveUp(key) => panic!("seed {seed}: gave up {key}"),
                }
                assert!(running.iter().map(|run| run.1).sum::<usize>() <= threads, "seed {seed}");
            }
        }
        assert!(due.is_empty(), "seed {seed}: never answered {due:?}");
    }
}

/// A simulated user who submits the same job again as soon as it ends.
struct Client {
    spec: JobSpec,
    /// The thread time that one job needs, unless its time limit ends it first.
    need: Duration,
    /// When the current job was submitted.
    submitted: Instant,
    /// The thread time that the current job has had.
    done: Duration,
    /// The start and the end of the current run.
    run: Option<(Instant, Instant)>,
    longest_wait: Duration,
    answers: u32,
    busy: Duration,
}

const ENDLESS: u64 = 1 << 30;

/// Simulates `seconds` of load. Each client is given as its job, and the milliseconds that the job needs.
fn simulate(threads: usize, seconds: u64, clients: impl IntoIterator<Item = (JobSpec, u64)>) -> Vec<Client> {
    let (mut schedule, mut now, zero) = (Schedule::new(threads), at(0), Duration::ZERO);
    let client = |(spec, need)| {
        let (need, submitted) = (ms(need), now);
        Client { spec, need, submitted, done: zero, run: None, longest_wait: zero, answers: 0, busy: zero }
    };
    let mut clients: Vec<Client> = clients.into_iter().map(client).collect();
    clients.iter().enumerate().for_each(|(key, client)| schedule.submit(key, client.spec.clone(), now));
    while now < at(1000 * seconds) {
        let ended = clients.iter().position(|client| client.run.is_some_and(|(_, end)| end <= now));
        let (key, complete) = match ended.ok_or_else(|| schedule.step(now)) {
            Ok(key) => (key, true),
            Err(Some(ScheduleStep::Stop(key))) => (key, false),
            Err(Some(ScheduleStep::GiveUp(key))) => panic!("gave up {key}"),
            Err(Some(ScheduleStep::Start { key, budget, .. })) => {
                let limit = budget.map_or(Duration::MAX, |budget| budget.soft.min(budget.hard));
                clients[key].run = Some((now, now + (clients[key].need - clients[key].done).min(limit)));
                continue;
            }
            Err(None) => {
                let ends = clients.iter().filter_map(|client| Some(client.run?.1));
                now = ends.chain(schedule.next_deadline(now)).min().unwrap();
                continue;
            }
        };
        let client = &mut clients[key];
        let ran = now - client.run.take().unwrap().0;
        (client.done, client.busy) = (client.done + ran, client.busy + ran);
        if schedule.returned(key, complete, now) == AfterRun::Deliver {
            client.longest_wait = client.longest_wait.max(now - client.submitted);
            (client.answers, client.submitted, client.done) = (client.answers + 1, now, zero);
            schedule.submit(key, client.spec.clone(), now);
        }
    }
    clients
}

/// Level 20 at 10+5, each game against another account.
fn long_games(count: usize) -> impl Iterator<Item = (JobSpec, u64)> {
    (0..count).map(|game| (for_account(&game.to_string(), a_move(28_000)), ENDLESS))
}

#[test]
fn a_level_1_move_never_waits_for_long_games() {
    let clients = simulate(2, 120, long_games(4).chain([(quick_move(90_000), 10)]));
    assert_eq!(clients[4].longest_wait, ms(10));
    assert!(clients[..4].iter().all(|game| game.answers > 0 && game.longest_wait <= ms(4 * 28_000)));
}

#[test]
fn level_20_keeps_its_deadline_though_quick_moves_never_let_up() {
    let quick = (0..8).map(|game| (for_account(&game.to_string(), quick_move(90_000)), 40));
    let clients = simulate(1, 60, quick.chain([(a_move(1000), ENDLESS)]));
    assert!(clients[8].answers >= 14 && clients[8].longest_wait <= ms(4000));
}

#[test]
fn hints_and_analysis_borrow_from_long_games_a_quarter_of_a_thread_at_most() {
    for (kind, need) in [(JobKind::Hint, 250), (JobKind::Analysis, 500), (JobKind::Analysis, ENDLESS)] {
        let clients = simulate(2, 600, long_games(4).chain([(untimed(kind), need)]));
        assert!((ms(140_000)..ms(155_000)).contains(&clients[4].busy), "{kind:?}: {:?}", clients[4].busy);
        assert!(clients[4].longest_wait <= ms(4 * need), "{kind:?}: {:?}", clients[4].longest_wait);
        assert!(clients[..4].iter().all(|game| game.answers >= 17 && game.longest_wait < ms(2 * 28_000)));
    }
}

#[test]
fn each_kind_shuts_out_those_below_it() {
    let kinds = [JobKind::Hint, JobKind::Analysis, JobKind::Review, JobKind::Ponder].map(untimed);
    let specs: Vec<JobSpec> = [quick_move(1000), a_move(500)].into_iter().chain(kinds).collect();
    for (upper, lower) in specs[1..].iter().zip(&specs[2..]).chain([(&specs[0], &specs[2])]) {
        let clients = simulate(1, 10, [(lower.clone(), 100), (upper.clone(), 100)]);
        assert_eq!((clients[0].answers, clients[1].answers), (0, 99), "{upper:?} before {lower:?}");
    }
}

#[test]
fn an_account_gains_nothing_by_asking_for_more_at_once() {
    let kinds = [(JobKind::Hint, 100), (JobKind::Analysis, ENDLESS), (JobKind::Review, 100)];
    let kinds = kinds.map(|(kind, need)| (untimed(kind), need));
    for (spec, need) in kinds.into_iter().chain([(quick_move(90_000), 40), (a_move(1000), ENDLESS)]) {
        let accounts = ["greedy"; 6].into_iter().chain(["modest"]);
        let clients = simulate(1, 600, accounts.map(|account| (for_account(account, spec.clone()), need)));
        let share = clients[6].busy.as_secs_f64() / 600.0;
        assert!((0.45..0.55).contains(&share), "{spec:?}: {share}");
        assert!(clients.iter().all(|client| client.busy > ms(40_000)), "{spec:?}");
    }
}

#[test]
fn an_analysis_that_keeps_making_way_still_comes_to_the_end_of_its_turn() {
    let mut schedule = Schedule::new(1);
    for key in ["first", "second"] {
        schedule.submit(key, for_account(key, untimed(JobKind::Analysis)), at(0));
    }
    for round in 0..3 {
        let now = 250 * round;
        assert_eq!(steps(&mut schedule, now), ["start first on 1"]);
        schedule.submit("move", quick_move(1000), at(now + 240));
        assert_eq!(steps(&mut schedule, now + 240), ["stop first"]);
        schedule.returned("first", false, at(now + 240));
        assert_eq!(steps(&mut schedule, now + 240), ["start move on 1"]);
        schedule.returned("move", true, at(now + 250));
    }
    assert_eq!(steps(&mut schedule, 750), ["start second on 1"]);
}

#[test]
fn ten_analyses_on_one_thread_all_have_a_turn_within_a_second() {
    let specs = (0..10).map(|number| (for_account(&number.to_string(), untimed(JobKind::Analysis)), ENDLESS));
    assert!(simulate(1, 1, specs).iter().all(|client| client.busy >= ms(60)));
}
