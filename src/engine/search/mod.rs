//! The search: iterative deepening at the root, alpha-beta below it, quiescence at the leaves.
//!
//! Threads use Lazy SMP: each runs the same search and they share the transposition table. Only the main thread
//! reports progress and manages time. Once `stopped` is set, returned values are meaningless and nothing more
//! is stored.

mod correction;
mod history;
mod mate;
mod moves;
mod node;
mod node_args;
mod picker;
mod pruning;
mod quiescence;
mod root;
pub mod tuning;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use arrayvec::ArrayVec;

use self::correction::{CorrectionHistory, CorrectionKeys};
use self::history::{History, HistoryContext, PieceTo};
use self::picker::{MovePicker, PieceMove};
use self::tuning::SearchParams;
use super::eval::kernel::Simd;
use super::eval::{Bitboards, EvalCache, EvalSource, Evaluator, MAX_EVAL, Threats};
use super::plan::RootPlan;
use super::prior::PriorNetwork;
use super::score::MAX_PLY;
use super::see::PieceValues;
use super::tablebase::{Prober, Tablebases};
use super::transposition::TableHandle;
use super::{Control, Request};
use crate::rules::{BitBoard, Move, Piece, Position, Rules};

/// The number of nodes between checks of the clock and the stop flag.
const POLL_INTERVAL: u64 = 256;
/// The first iteration may exceed the node limit by this many nodes. Only a board full of queens needs more.
const FIRST_ITERATION_GRACE: u64 = 45_000;

/// The state that all threads of one search share.
pub(super) struct SharedSearchState<'a> {
    pub request: &'a Request,
    pub plan: &'a RootPlan,
    pub tuning: &'a SearchParams,
    pub control: &'a Control,
    pub table: TableHandle<'a>,
    pub cache: &'a EvalCache,
    /// The tablebases, which only level 20 uses.
    pub tablebases: Option<&'a Tablebases>,
    pub started: Instant,
    /// Set when the main thread is done.
    pub finished: AtomicBool,
    pub nodes: AtomicU64,
}

/// The histories, evaluator and search stack that one thread keeps between searches.
pub(super) struct ThreadData {
    history: History,
    corrections: CorrectionHistory,
    evaluator: Evaluator,
    frames: Vec<StackFrame>,
}

/// The search stack's entry for one ply.
#[derive(Clone)]
struct StackFrame {
    /// The two moves that led here, latest first.
    recent: [PieceTo; 2],
    /// The move that led to this ply, if it was quiet and the main search (not quiescence) played it.
    previous_quiet_move: Option<(HistoryContext, PieceMove)>,
    /// The late move reduction, in plies, of the move that led to this ply.
    reduction: i32,
    /// The static evaluation, or `None` when in check.
    evaluation: Option<i32>,
    /// The quiet move that last caused a cut-off at this ply.
    killer: Option<Move>,
    /// The principal variation from this ply.
    line: ArrayVec<Move, MAX_PLY>,
}

impl ThreadData {
    pub fn new(evaluation: &EvalSource) -> Self {
        let frame = StackFrame {
            recent: [PieceTo::NONE; 2],
            previous_quiet_move: None,
            reduction: 0,
            evaluation: None,
            killer: None,
            line: ArrayVec::new(),
        };
        let evaluator = Evaluator::new(evaluation, MAX_PLY + 1);
        Self {
            history: History::new(),
            corrections: CorrectionHistory::default(),
            evaluator,
            frames: vec![frame; MAX_PLY + 2],
        }
    }

    pub fn clear(&mut self) {
        self.history.clear();
        self.corrections.clear();
    }
}

/// One thread's search of one request.
pub(super) struct Search<'a> {
    shared: &'a SharedSearchState<'a>,
    tuning: &'a SearchParams,
    piece_values: PieceValues,
    prior: Option<&'static PriorNetwork>,
    simd: Simd,
    table: TableHandle<'a>,
    cache: &'a EvalCache,
    prober: Option<Prober<'a>>,
    history: &'a mut History,
    corrections: &'a mut CorrectionHistory,
    evaluator: &'a mut Evaluator,
    frames: &'a mut [StackFrame],
    is_main: bool,
    /// The hash key of every earlier position, first from the game and then from the search, for detecting
    /// repetitions.
    keys: Vec<u64>,
    /// The length of `keys` at the last null move. No repetition counts across a null move.
    last_null_move: usize,
    /// XORed into hash keys, so that different rule sets can share a transposition table.
    salt: u64,
    nodes: u64,
    node_limit: u64,
    /// The depth of the current iteration.
    depth: i32,
    deepest_ply: usize,
    stopped: bool,
}

impl<'a> Search<'a> {
    pub fn new(shared: &'a SharedSearchState<'a>, thread_data: &'a mut ThreadData, is_main: bool) -> Self {
        let game = &shared.request.game;
        let salt = match game.position().rules() {
            Rules::Final => 0,
            Rules::Original => 0x6a09_e667_f3bc_c908,
            Rules::Orthodox => 0xbb67_ae85_84ca_a73b,
        };
        let reversible = game.len().saturating_sub(game.position().halfmove_clock().into());
        thread_data.evaluator.prepare(game.position().rules());
        if !is_main {
            thread_data.evaluator.copy_network();
        }
        thread_data.frames.iter_mut().for_each(|frame| frame.killer = None);
        Self {
            shared,
            tuning: shared.tuning,
            piece_values: shared.tuning.piece_values(),
            prior: (shared.tuning.prior > 0).then(|| PriorNetwork::shipped(game.position().rules())),
            simd: Simd::best(),
            table: shared.table,
            cache: shared.cache,
            prober: shared.tablebases.map(|tables| Prober::new(tables, shared.control)),
            history: &mut thread_data.history,
            corrections: &mut thread_data.corrections,
            evaluator: &mut thread_data.evaluator,
            frames: &mut thread_data.frames,
            is_main,
            keys: game.positions()[reversible..game.len()]
                .iter()
                .map(|earlier| earlier.key() ^ salt)
                .collect(),
            last_null_move: 0,
            salt,
            nodes: 0,
            node_limit: shared.plan.nodes.min(shared.request.nodes.unwrap_or(u64::MAX)),
            depth: 0,
            deepest_ply: 0,
            stopped: false,
        }
    }

    /// Counts a node and says whether the search must end.
    #[inline]
    fn visit(&mut self, ply: usize) -> bool {
        self.nodes += 1;
        self.deepest_ply = self.deepest_ply.max(ply);
        if self.nodes.is_multiple_of(POLL_INTERVAL) {
            self.shared.nodes.fetch_add(POLL_INTERVAL, Relaxed);
            // Even a stopped search gets a few nodes for its first iteration, so that it has a sensible move.
            let may_stop = self.depth > 1 || self.nodes > 8 * POLL_INTERVAL;
            self.stopped |=
                may_stop && (self.shared.finished.load(Relaxed) || self.shared.control.must_stop());
        }
        self.stopped |= self.nodes >= self.node_limit
            && (self.depth > 1 || self.nodes - self.node_limit >= FIRST_ITERATION_GRACE);
        self.stopped
    }

    #[inline]
    fn key(&self, position: &Position) -> u64 {
        position.key() ^ self.salt
    }

    /// The position's exact value, if a tablebase has it.
    #[inline]
    fn probe_tablebase(&mut self, position: &Position, ply: usize) -> Option<i32> {
        self.prober.as_mut()?.probe(position, ply)
    }

    /// Whether the position is drawn by rule. A single repetition within the search counts, since
    /// whatever was best the first time can be played again.
    #[inline]
    fn is_draw(&self, position: &Position, key: u64, ply: usize) -> bool {
        if position.halfmove_clock() >= 100 {
            return !position.is_checkmate();
        }
        let reach = (self.keys.len() - self.last_null_move).min(position.halfmove_clock().into());
        let mut seen_before = false;
        for distance in (4..=reach).step_by(2) {
            if self.keys[self.keys.len() - distance] == key {
                if distance <= ply || seen_before {
                    return true;
                }
                seen_before = true;
            }
        }
        position.halfmove_clock() == 0 && position.is_dead()
    }

    #[inline]
    fn context(&self, position: &Position, threats: &Threats, ply: usize) -> HistoryContext {
        let color = position.side_to_move();
        let attacked =
            if self.tuning.threat_history > 0 { threats.attacked_by(!color) } else { BitBoard::EMPTY };
        HistoryContext { color, recent: self.frames[ply].recent, attacked }
    }

    #[inline]
    fn threats(&self, position: &Position) -> Threats {
        self.simd.run(
            #[inline(always)]
            || Threats::new(Bitboards::of(position), self.tuning.exact > 0),
        )
    }

    /// The static evaluation, corrected by its past errors.
    #[inline]
    fn evaluate(&mut self, position: &Position, threats: &Threats, ply: usize) -> i32 {
        let value = self.evaluator.evaluate_cached(self.cache, self.key(position), position, threats, ply);
        self.corrected(value, position, ply)
    }

    /// Like [`Self::evaluate`], but only if the cache has the position, which needs no attack maps.
    #[inline]
    fn cached_evaluation(&self, position: &Position, key: u64, ply: usize) -> Option<i32> {
        Evaluator::cached(self.cache, key, position).map(|value| self.corrected(value, position, ply))
    }

    #[inline]
    fn corrected(&self, value: i32, position: &Position, ply: usize) -> i32 {
        let correction = match self.tuning.correction {
            0 => 0,
            weight => {
                self.corrections.get(CorrectionKeys::of(position, self.frames[ply].recent, self.salt), weight)
            }
        };
        (value + correction).clamp(-MAX_EVAL, MAX_EVAL)
    }

    #[inline]
    fn pick(&self, picker: &mut MovePicker<'_>) -> Option<PieceMove> {
        self.simd.run(
            #[inline(always)]
            || picker.next(self.history, self.tuning, &self.piece_values, self.prior),
        )
    }

    /// Plays a move from the node at `ply`, prepares the next stack frame, and returns the child position.
    #[inline]
    fn descend(&mut self, position: &Position, ply: usize, piece: Piece, mv: Move) -> Position {
        let child = position.after(mv);
        let key = self.key(&child);
        self.table.prefetch(key);
        self.cache.prefetch(key);
        self.enter(ply, PieceTo::new(position.side_to_move(), piece, mv));
        child
    }

    #[inline]
    fn enter(&mut self, ply: usize, piece_to: PieceTo) {
        self.frames[ply + 1].recent = [piece_to, self.frames[ply].recent[0]];
        self.frames[ply + 1].previous_quiet_move = None;
        self.frames[ply + 1].line.clear();
        self.evaluator.descend(ply);
    }

    /// Sets the principal variation at `ply` to `mv` followed by that of the next ply.
    fn update_pv(&mut self, ply: usize, mv: Move) {
        let (upper, lower) = self.frames.split_at_mut(ply + 1);
        let line = &mut upper[ply].line;
        line.clear();
        line.push(mv);
        line.extend(lower[0].line.iter().copied().take(MAX_PLY - 1));
    }
}
