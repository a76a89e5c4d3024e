//! Executes UCI commands, and holds the position, options and pending searches.

use std::error::Error;
use std::ops::ControlFlow;
use std::sync::mpsc::{self, SyncSender, TrySendError};
use std::sync::{Arc, Weak};
use std::time::Duration;

use super::command::{CommandError, GoLimits, GuiCommand};
use super::options::UciOptions;
use super::output::UciOutput;
use super::searcher::{QueuedSearch, SearcherJob};
use crate::engine::{Budget, Clock, Control, Level, Request, Table};
use crate::rules::{Game, Position, perft_by_move};

/// The maximum depth of `go perft`. It cannot be interrupted, and a deeper one would never finish.
const MAX_PERFT_DEPTH: u64 = 12;

/// `go mate N` with no other limit stops at depth `N` times this. Pruning can hide a mate until well past its
/// length.
const DEPTH_PER_MOVE_OF_MATE: u64 = 8;

pub struct UciSession<'a, 'b> {
    output: &'a UciOutput<'b>,
    jobs: SyncSender<SearcherJob>,
    options: UciOptions,
    game: Game,
    /// Whether the last `position` command was invalid, so that `game` is not the position that the GUI means.
    has_no_position: bool,
    /// The transposition table of the current game, created when it is first needed.
    table: Option<Arc<Table>>,
    /// The seed of the current game, unless the `Seed` option gives one.
    seed: u64,
    /// The searches that have not been answered, oldest first.
    pending: Vec<PendingSearch>,
}

/// The UCI session's handle on a search that has not answered yet.
struct PendingSearch {
    running: Weak<()>,
    control: Control,
    /// `bestmove` is held back until this sender is dropped.
    hold: Option<SyncSender<()>>,
    /// Whether the search has no limit, so that only `stop` ends it.
    endless: bool,
    /// For a ponder search: the budget and the value of `endless` that apply after `ponderhit`.
    after_hit: Option<(Option<Budget>, bool)>,
}

impl<'a, 'b> UciSession<'a, 'b> {
    pub fn new(jobs: SyncSender<SearcherJob>, output: &'a UciOutput<'b>) -> Self {
        let options = UciOptions::default();
        let game = Game::new(Position::start(options.rules));
        Self {
            output,
            jobs,
            options,
            game,
            has_no_position: false,
            table: None,
            seed: fastrand::u64(..),
            pending: Vec::new(),
        }
    }

    /// Executes one line of input, and returns `Break` for `quit`.
    pub fn execute_line(&mut self, line: &str) -> ControlFlow<()> {
        self.pending.retain(|search| search.running.strong_count() > 0);
        let result = match GuiCommand::parse(line) {
            Ok(GuiCommand::Quit) => {
                self.stop(|_| true);
                return ControlFlow::Break(());
            }
            Ok(command) => self.execute(command),
            Err(error) => {
                self.has_no_position |= error == CommandError::Position;
                Err(error.into())
            }
        };
        if let Err(error) = result {
            self.output.notice(format_args!("error: {error}"));
        }
        ControlFlow::Continue(())
    }

    /// Handles a line that was too long to execute. If it began a `position` command, the position becomes
    /// invalid.
    pub fn ignore(&mut self, start: &str) {
        self.has_no_position |=
            matches!(GuiCommand::parse(start), Ok(GuiCommand::Position { .. }) | Err(CommandError::Position));
    }

    fn execute(&mut self, command: GuiCommand<'_>) -> Result<(), Box<dyn Error>> {
        match command {
            GuiCommand::Uci => self.introduce(),
            GuiCommand::IsReady => {
                // Allocate the transposition table now, while no clock is running.
                if self.pending.is_empty() && self.options.level == Level::MAX {
                    self.table().allocate();
                }
                self.output.line("readyok");
            }
            GuiCommand::SetOption { name, value } => self.set_option(&name, &value)?,
            GuiCommand::NewGame => {
                self.seed = fastrand::u64(..);
                // Many programs send `go` next, without waiting for `readyok`.
                if self.table.take().is_some() {
                    self.prepare_table();
                }
            }
            GuiCommand::Position { fen, moves } => {
                self.has_no_position = true;
                let (start, notes) =
                    Position::read_fen(fen.as_deref().unwrap_or("startpos"), self.options.rules)?;
                notes.iter().for_each(|note| self.output.notice(note));
                self.set_game(start, &moves)?;
                self.has_no_position = false;
            }
            GuiCommand::Go(go) => {
                go.skipped.iter().for_each(|error| self.output.notice(format_args!("error: {error}")));
                if self.has_no_position {
                    self.output.notice("error: there is no board, since the last `position` was refused");
                }
                match go.perft {
                    Some(_) if self.has_no_position => {}
                    Some(depth) => self.count(depth)?,
                    None => self.search(&go),
                }
            }
            GuiCommand::Stop => self.stop(|_| true),
            GuiCommand::PonderHit => self.pending.iter_mut().for_each(PendingSearch::hit),
            GuiCommand::Quit | GuiCommand::Nothing => {}
        }
        Ok(())
    }

    fn introduce(&self) {
        self.output.line(concat!("id name trapchess ", env!("CARGO_PKG_VERSION")));
        self.output.line("id author the trapchess contributors");
        self.output.line(UciOptions::declarations().join("\n"));
        self.output.line("uciok");
    }

    fn set_option(&mut self, name: &str, value: &str) -> Result<(), Box<dyn Error>> {
        let before = self.options.clone();
        self.options.set(name, value)?;
        if self.options.hash_mb != before.hash_mb {
            self.table = None;
        }
        if self.options.rules != before.rules {
            self.set_game(self.game.start().with_rules(self.options.rules), &[&self.game.uci()])?;
        }
        Ok(())
    }

    /// Sets the position. A forbidden capture is accepted, since a GUI that knows only ordinary chess has
    /// allowed it.
    fn set_game(&mut self, start: Position, moves: &[&str]) -> Result<(), Box<dyn Error>> {
        let mut game = Game::new(start);
        game.push_line(&moves.join(" "))?;
        if let Some((index, reason)) = game.forbidden_capture() {
            let (ply, reason) = (index + 1, reason.in_hindsight());
            self.output
                .notice(format_args!("ply {ply} is forbidden ({reason}), so this is now ordinary chess"));
        }
        self.game = game;
        Ok(())
    }

    fn count(&self, depth: u64) -> Result<(), String> {
        if depth > MAX_PERFT_DEPTH {
            return Err(format!("`go perft` takes a depth of at most {MAX_PERFT_DEPTH}"));
        }
        let position = self.game.position();
        let show = |(mv, nodes)| {
            self.output.line(format_args!("{}: {nodes}", position.uci(mv)));
            nodes
        };
        let nodes: u64 = if depth == 0 { 1 } else { perft_by_move(position, depth as u32).map(show).sum() };
        self.output.line(format_args!("\nNodes searched: {nodes}"));
        Ok(())
    }

    fn search(&mut self, go: &GoLimits<'_>) {
        // Stop any search without a limit, or the new search would never start.
        self.stop(|search| search.endless);
        let mut request = self.request(go);
        let limited = go.is_bounded() || go.mate.is_some();
        let endless = go.infinite || !(limited || request.level < Level::MAX);
        let budget = request.budget.take_if(|_| go.ponder || go.infinite).filter(|_| !go.infinite);
        let (control, running) = (Control::new(), Arc::new(()));
        let (held, hold) = mpsc::sync_channel(0);
        let pending = PendingSearch {
            running: Arc::downgrade(&running),
            control: control.clone(),
            hold: (go.infinite || go.ponder).then_some(held),
            endless: endless || go.ponder,
            after_hit: go.ponder.then_some((budget, endless)),
        };
        self.prepare_table();
        // A timed search uses a small temporary table until the real one is allocated. Any other search waits,
        // so that it is repeatable.
        let is_timed = request.budget.is_some() || go.ponder;
        let awaited = Some(self.table()).filter(|_| request.level == Level::MAX && !is_timed);
        let request = if self.has_no_position { None } else { self.restricted(request, &go.search_moves) };
        self.submit(SearcherJob::Search(Box::new(QueuedSearch {
            request,
            control,
            awaited,
            hold,
            _running: running,
        })));
        self.pending.push(pending);
    }

    fn request(&self, go: &GoLimits<'_>) -> Request {
        let at_least_one = |number: u64| u32::try_from(number.max(1)).unwrap_or(u32::MAX);
        let mut request = Request::new(self.game.clone());
        request.level = self.options.level;
        request.threads = self.options.threads as usize;
        request.lines = self.options.lines as usize;
        request.nodes = go.nodes;
        let lone_mate = go.mate.filter(|_| !go.is_bounded() && !go.infinite);
        let mate_depth = lone_mate.map(|moves| moves.saturating_mul(DEPTH_PER_MOVE_OF_MATE));
        request.depth = go.depth.or(mate_depth).map(at_least_one);
        request.mate = go.mate.map(at_least_one);
        request.budget = self.budget(go, go.moves_to_go.filter(|&moves| moves > 0).map(at_least_one));
        // Analysis at full strength stays repeatable; play varies from game to game.
        let is_playing = request.level < Level::MAX || (request.budget.is_some() && request.lines == 1);
        request.seed = match self.options.seed {
            0 => is_playing.then_some(self.seed),
            seed => Some(seed.into()),
        };
        request
    }

    /// Restricts a request to the legal moves among `search_moves`, and says why each other one is skipped.
    /// `None` if all are skipped, since the search would then answer with a move that was not asked for.
    fn restricted(&self, mut request: Request, search_moves: &[&str]) -> Option<Request> {
        let position = self.game.position();
        for text in search_moves {
            match position.parse_move(text).map(|mv| (mv, position.forbidden(mv))) {
                Ok((mv, None)) => request.search_moves.push(mv),
                Ok((_, Some(reason))) => self.output.notice(format_args!("skipping {text}: {reason}")),
                Err(error) => self.output.notice(format_args!("error: searchmoves: {error}")),
            }
        }
        if request.search_moves.is_empty() && !search_moves.is_empty() {
            self.output.notice("error: there is nothing to search, since none of the `searchmoves` is legal");
            return None;
        }
        Some(request)
    }

    fn budget(&self, go: &GoLimits<'_>, moves_to_go: Option<u32>) -> Option<Budget> {
        let position = self.game.position();
        let side = position.side_to_move() as usize;
        // If the GUI sent only the opponent's clock, use that rather than search for ever.
        let on_clock = go.clocks[side].or(go.clocks[1 - side]).map(|remaining| {
            let clock = Clock { remaining, increment: go.increments[side], moves_to_go };
            let ply = 2 * (usize::from(position.move_number()) - 1) + side;
            Budget::for_move(clock, ply, Duration::from_millis(self.options.move_overhead_ms.into()))
        });
        Budget::combined(go.move_time, on_clock)
    }

    fn prepare_table(&mut self) {
        if self.options.level == Level::MAX {
            self.table().allocate_in_background();
        }
    }

    fn table(&mut self) -> Arc<Table> {
        self.table.clone().unwrap_or_else(|| {
            let table = Arc::new(Table::deferred(self.options.hash_mb as usize));
            self.submit(SearcherJob::Restart(Arc::clone(&table)));
            Arc::clone(self.table.insert(table))
        })
    }

    /// Queues a job. If the queue is full, all pending searches are stopped to make room.
    fn submit(&mut self, job: SearcherJob) {
        if let Err(TrySendError::Full(job)) = self.jobs.try_send(job) {
            self.stop(|_| true);
            self.jobs.send(job).ok();
        }
    }

    fn stop(&mut self, which: impl Fn(&PendingSearch) -> bool) {
        self.pending.extract_if(.., |search| which(search)).for_each(|search| search.control.stop());
    }
}

impl Drop for UciSession<'_, '_> {
    /// Stops the searches without a limit, since no `stop` command can arrive any more.
    fn drop(&mut self) {
        self.stop(|search| search.endless);
    }
}

impl PendingSearch {
    fn hit(&mut self) {
        if let Some((budget, endless)) = self.after_hit.take() {
            budget.into_iter().for_each(|budget| self.control.set_budget(budget));
            self.endless = endless;
            self.hold.take_if(|_| !endless);
        }
    }
}
