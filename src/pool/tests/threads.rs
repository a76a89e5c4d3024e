//! The pool on real threads. Each test waits for what it expects, and times nothing.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::engine::{Control, Level, Report, Request};
use crate::pool::{JobHandle, JobKind, Pool, PoolSize};
use crate::rules::{Game, Position, Rules};

const MOVE: JobKind = JobKind::Move { within: Duration::from_secs(600) };

fn one_thread() -> Pool {
    Pool::new(PoolSize { threads: 1, hash_mb: 1 })
}

fn endless() -> Request {
    Request::new(Game::new(Position::start(Rules::Final)))
}

fn quick_move(pool: &Pool) -> JobHandle<Report> {
    let mut request = endless();
    request.level = Level::MIN;
    pool.search(MOVE, "ann", request)
}

fn has_a_move(job: JobHandle<Report>) -> bool {
    job.wait().and_then(|report| report.best_move()).is_some()
}

fn until_stopped(control: &Control) {
    while !control.is_stopped() {
        thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn a_panic_costs_only_its_own_job() {
    let pool = one_thread();
    assert_eq!(pool.run(JobKind::Review, "bob", |_, _| -> u8 { panic!("a planted fault") }).wait(), None);
    assert!(has_a_move(quick_move(&pool)));
}

#[test]
fn work_that_will_not_stop_holds_up_no_move() {
    let (pool, (release, released)) = (one_thread(), mpsc::channel::<()>());
    let stuck = pool.run(JobKind::Review, "bob", move |_, _| released.recv().is_err());
    assert!(has_a_move(quick_move(&pool)));
    drop((stuck, release));
    assert!(has_a_move(quick_move(&pool)));
}

#[test]
fn a_level_1_move_and_a_hint_are_answered_while_level_20_thinks() {
    let pool = one_thread();
    let _long = pool.search(MOVE, "bob", endless());
    assert!(has_a_move(quick_move(&pool)));
    let mut hint = endless();
    hint.depth = Some(1);
    assert!(has_a_move(pool.search(JobKind::Hint, "ann", hint)));
}

#[test]
fn a_move_without_a_budget_is_answered_at_its_deadline() {
    let pool = one_thread();
    // A stalled machine may cost the answer, but the job always ends.
    let ask = || pool.search(JobKind::Move { within: Duration::from_millis(30) }, "ann", endless());
    assert!((0..20).any(|_| has_a_move(ask())));
}

#[test]
fn a_step_that_made_way_is_run_again_and_its_first_result_thrown_away() {
    let (pool, mut runs) = (one_thread(), 0);
    let step = pool.run(JobKind::Review, "bob", move |_, control| {
        runs += 1;
        if runs == 1 {
            until_stopped(control);
        }
        runs
    });
    assert!(has_a_move(quick_move(&pool)));
    assert_eq!((step.wait(), pool.totals().preemptions), (Some(2), 1));
}

#[test]
fn dropping_a_job_stops_it() {
    let (pool, (tell, stopped_at)) = (one_thread(), mpsc::channel());
    drop(pool.run(JobKind::Review, "bob", move |_, control| {
        until_stopped(control);
        tell.send("stopped")
    }));
    assert_eq!(stopped_at.iter().collect::<Vec<_>>(), ["stopped"]);
}

#[test]
fn live_analysis_reports_each_depth_once_though_it_makes_way() {
    let (pool, (tell, stopped_at)) = (one_thread(), mpsc::channel());
    let analysis = pool.analyse("bob", endless(), move |report| tell.send(report.depth).unwrap_or_default());
    assert_eq!(stopped_at.iter().take(2).collect::<Vec<_>>(), [1, 2]);
    assert!(has_a_move(quick_move(&pool)));
    assert_eq!(stopped_at.iter().take(3).collect::<Vec<_>>(), [3, 4, 5]);
    drop(analysis);
    assert!(stopped_at.iter().all(|depth| depth > 5));
}
