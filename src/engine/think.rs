//! The [`Engine`]: runs one request by picking the transposition table, starting the threads and collecting the
//! report.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::Instant;

use super::eval::{EvalCache, EvalSource};
use super::plan::RootPlan;
use super::search::tuning::SearchParams;
use super::search::{Search, SharedSearchState, ThreadData};
use super::tablebase::{self, Prober, Tablebases};
use super::{Control, HelperDataPool, Level, Report, Request, Table, levels};
use crate::rules::{Game, Move};

const MAX_THREADS: usize = 256;
/// The stack size of a helper thread. The search is recursive, with a move list in every frame.
const STACK_BYTES: usize = 4 << 20;
/// The maximum size in bytes of the temporary transposition table of levels 1 to 19, and of an analysis
/// engine's own table.
const MAX_LEVEL_TABLE_BYTES: usize = 1 << 20;
const MAX_OWN_TABLE_BYTES: usize = 8 << 20;

/// A chess engine. It serves one request at a time, for any game, level or rule set.
pub struct Engine {
    table: Arc<Table>,
    /// If set, replaces the evaluation of every level. Used by experiments in `lab`.
    evaluation: Option<EvalSource>,
    /// If set, replaces the search parameters of every level. Used by experiments in `lab`.
    tuning: Option<SearchParams>,
    /// The data of level 20's main thread, allocated at its first search.
    thread_data: Option<ThreadData>,
    helpers: HelperDataPool,
    /// The evaluation cache that level 20's threads share. The lower levels search too little to benefit from
    /// one.
    cache: EvalCache,
    /// The thread data of levels 1 to 19, allocated at their first search.
    level_thread_data: Option<ThreadData>,
    /// The tablebases, which only level 20 uses.
    tablebases: Tablebases,
}

impl Engine {
    /// An engine whose level 20 uses the transposition table `table`. It allocates nothing until its first
    /// search.
    pub fn new(table: Arc<Table>) -> Self {
        Self {
            table,
            evaluation: None,
            tuning: None,
            thread_data: None,
            helpers: HelperDataPool::default(),
            cache: EvalCache::default(),
            level_thread_data: None,
            tablebases: Tablebases::default(),
        }
    }

    pub(crate) fn with_helpers(table: Arc<Table>, helpers: HelperDataPool) -> Self {
        Self { helpers, ..Self::new(table) }
    }

    /// An engine for analysis. Call [`Engine::restart`] before each search, to give it a transposition table.
    pub(crate) fn for_analysis() -> Self {
        Self::new(Arc::new(Table::for_nodes(0, MAX_OWN_TABLE_BYTES)))
    }

    pub(crate) fn with_evaluation(table: Arc<Table>, evaluation: EvalSource) -> Self {
        Self { evaluation: Some(evaluation), ..Self::new(table) }
    }

    pub(crate) fn use_tablebases(&mut self, tablebases: &Tablebases) {
        self.tablebases = tablebases.clone();
    }

    pub(crate) fn set_tuning(&mut self, tuning: SearchParams) {
        self.tuning = Some(tuning);
        self.cache = EvalCache::default();
    }

    /// Clears the histories and the transposition table, even if that is shared, so that the next search is
    /// repeatable.
    pub fn reset(&mut self) {
        self.table.clear();
        self.thread_data.iter_mut().for_each(ThreadData::clear);
        self.helpers.clear();
    }

    /// Like [`Engine::reset`], but switches to a new private transposition table sized for a search of `nodes`.
    /// Clearing a large table would take longer than a short search.
    pub(crate) fn restart(&mut self, nodes: u64) {
        self.table = Arc::new(Table::for_nodes(nodes, MAX_OWN_TABLE_BYTES));
        self.reset();
    }

    /// Thinks on the calling thread until a limit is reached or `control` ends it, and calls
    /// `progress` after each iteration. The report names a move whenever there is a legal one.
    pub fn think(
        &mut self,
        request: &Request,
        control: &Control,
        mut progress: impl FnMut(&Report),
    ) -> Report {
        let started = Instant::now();
        if let Some(budget) = request.budget {
            control.set_budget(budget);
        }
        let plan = RootPlan::new(request);
        if plan.moves.is_empty() {
            return Report::default();
        }

        let full_strength = request.level == Level::MAX;
        let mut prober = full_strength.then(|| Prober::new(&self.tablebases, control));
        if let Some(mut report) = prober.as_mut().and_then(|prober| tablebase::answer(prober, request, &plan))
        {
            report.elapsed = started.elapsed();
            progress(&report);
            return report;
        }
        let mut played_out = |mut report: Report| {
            if let Some(prober) = &mut prober {
                tablebase::play_out(prober, request.game.position(), &mut report);
            }
            report
        };

        let threads = if full_strength { request.threads.clamp(1, MAX_THREADS) } else { 1 };
        let new_thread_data =
            || ThreadData::new(&self.evaluation.clone().unwrap_or_else(|| levels::evaluation(request.level)));
        let thread_data = if full_strength { &mut self.thread_data } else { &mut self.level_thread_data };
        let thread_data = thread_data.get_or_insert_with(new_thread_data);
        // Levels 1 to 19 start each move with empty tables, so that their play depends only on the request.
        let scratch = (!full_strength).then(|| {
            thread_data.clear();
            Table::for_nodes(plan.nodes, MAX_LEVEL_TABLE_BYTES)
        });
        let no_cache = EvalCache::default();
        if full_strength {
            self.cache.make_room(threads);
        }
        let shared = SharedSearchState {
            request,
            plan: &plan,
            tuning: self
                .tuning
                .as_ref()
                .unwrap_or(SearchParams::of(request.level, request.game.position().rules())),
            control,
            table: scratch.as_ref().unwrap_or(&self.table).begin_search(),
            cache: if full_strength { &self.cache } else { &no_cache },
            tablebases: full_strength.then_some(&self.tablebases),
            started,
            finished: AtomicBool::new(false),
            nodes: AtomicU64::new(0),
        };

        let help =
            |thread_data: &mut ThreadData| drop(Search::new(&shared, thread_data, false).run(&mut |_| {}));
        let mut report = thread::scope(|scope| {
            let _release_helpers = StopHelpersOnDrop(&shared.finished);
            for _ in 1..threads {
                let helper = thread::Builder::new().name("search helper".into()).stack_size(STACK_BYTES);
                // If the system refuses a thread, the search goes on with fewer.
                let _ = helper.spawn_scoped(scope, || self.helpers.lend(new_thread_data, help));
            }
            Search::new(&shared, thread_data, true).run(&mut |report| progress(&played_out(report.clone())))
        });
        report.nodes = shared.nodes.load(Relaxed);
        shared.table.end_search(report.nodes);
        played_out(report)
    }
}

/// Tells the helper threads to stop when the main search ends, even if it panics.
struct StopHelpersOnDrop<'a>(&'a AtomicBool);

impl Drop for StopHelpersOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Engine").field("table", &self.table).finish_non_exhaustive()
    }
}

/// A reasonable legal move, found instantly and without the search. Use it when the search has failed or run
/// out of time.
pub fn fallback(game: &Game) -> Option<Move> {
    let position = game.position();
    position.move_set().iter().max_by_key(|&mv| {
        let next = position.after(mv);
        let replies = next.move_set();
        let loss = |reply: Move| match next.after(reply) {
            end if end.is_checkmate() => 10_000,
            _ => super::see::gain(&next, reply),
        };
        let mates = replies.is_empty() && next.is_check();
        (mates, super::see::gain(position, mv) - replies.iter().map(loss).max().unwrap_or(0))
    })
}
