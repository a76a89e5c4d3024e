//! The thread that runs UCI searches and writes their `info` and `bestmove` lines.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use super::output::UciOutput;
use crate::engine::tablebase::Tablebases;
use crate::engine::{Control, Engine, Level, Line, Report, Request, Score, Table, lines};
use crate::rules::{Move, Position};

/// A job for the search thread.
pub enum SearcherJob {
    /// Start a new engine with this empty transposition table. This job is always sent before the first search.
    Restart(Arc<Table>),
    Search(Box<QueuedSearch>),
}

/// One `go` command, as it is sent to the search thread.
pub struct QueuedSearch {
    /// `None` if there is no valid position, or none of the `searchmoves` is legal. The answer is then `bestmove 0000`.
    pub request: Option<Request>,
    pub control: Control,
    /// A transposition table to allocate, or wait for, before the search begins.
    pub awaited: Option<Arc<Table>>,
    /// `bestmove` is held back until this channel's sender is dropped, as `go infinite` and `go ponder`
    /// require.
    pub hold: Receiver<()>,
    /// Dropped when the search ends. The UCI session watches it through a `Weak`.
    pub _running: Arc<()>,
}

/// Runs the queued jobs in order, until the sender is dropped.
pub fn serve(jobs: Receiver<SearcherJob>, output: &UciOutput<'_>, tablebases: Option<PathBuf>) {
    let (error_sender, table_errors) = mpsc::channel();
    let tablebases = tablebases.map_or_else(Tablebases::default, |folder| {
        Tablebases::in_folder(folder, move |refusal| drop(error_sender.send(refusal.to_string())))
    });
    let mut engine = None;
    for job in jobs {
        match job {
            SearcherJob::Restart(table) => engine.insert(Engine::new(table)).use_tablebases(&tablebases),
            SearcherJob::Search(search) => {
                engine.iter_mut().for_each(|engine| answer(engine, &search, output, &table_errors))
            }
        }
    }
}

fn answer(
    engine: &mut Engine,
    search: &QueuedSearch,
    output: &UciOutput<'_>,
    table_errors: &Receiver<String>,
) {
    let QueuedSearch { request, control, awaited, hold, .. } = search;
    awaited.iter().for_each(|table| table.allocate());
    let chosen = request.as_ref().map(|request| think(engine, request, control, output));
    table_errors.try_iter().for_each(|table_error| output.notice(format_args!("error: {table_error}")));
    hold.recv().ok();
    match chosen.as_deref() {
        Some([best, reply, ..]) => output.line(format_args!("bestmove {best} ponder {reply}")),
        Some([best]) => output.line(format_args!("bestmove {best}")),
        _ => output.line("bestmove 0000"),
    };
}

/// Runs a search, writing `info` lines as it goes, and returns the chosen line in UCI notation.
fn think(engine: &mut Engine, request: &Request, control: &Control, output: &UciOutput<'_>) -> Vec<String> {
    let (game, position) = (&request.game, request.game.position());
    let show = |report: &Report, lines: &[Line]| {
        if !info_lines(position, report, lines).iter().all(|line| output.line(line)) {
            control.stop();
        }
    };
    // Use a separate control, so that mating lines are completed even after `stop`.
    let (mut shown, unhurried) = (None, Control::new());
    let report = engine.think(request, control, |report| {
        let lines = lines::ranked(game, &report.lines, &unhurried);
        // The transposition table can reveal a mate before the search is deep enough to give its line. Such
        // iterations are not shown.
        let is_early = |line: &Line| {
            lines::missing_plies(line) > 0
                && (report.depth as usize) < line.moves.len() + lines::missing_plies(line)
        };
        if !lines.iter().any(is_early) {
            show(report, &lines);
            shown = Some((report.nodes, lines));
        }
    });
    let is_strongest = request.level == Level::MAX;
    let lines = if is_strongest {
        lines::completed(engine, game, &report.lines, &unhurried)
    } else {
        lines::ranked(game, &report.lines, &unhurried)
    };
    if shown.is_none_or(|(nodes, shown)| nodes != report.nodes || shown != lines) {
        show(&report, &lines);
    }
    // A lower level plays its biased choice, which need not be the line with the best score.
    let chosen = lines.iter().find(|line| is_strongest || line.moves.first().copied() == report.best_move());
    chosen.map_or(Vec::new(), |line| in_uci(position, &line.moves))
}

fn info_lines(position: &Position, report: &Report, lines: &[Line]) -> Vec<String> {
    if lines.is_empty() {
        return vec![format!("info depth 0 score {} 0", if position.is_check() { "mate" } else { "cp" })];
    }
    let Report { depth, selective_depth, nodes, elapsed, .. } = report;
    let speed = u128::from(*nodes) * 1_000_000 / elapsed.as_micros().max(1);
    let lines = lines.iter().zip(1..).map(|(line, rank)| {
        let score = match line.score {
            Score::Centipawns(value) => format!("cp {value}"),
            Score::Mate(moves) => format!("mate {moves}"),
        };
        format!(
            "info depth {depth} seldepth {selective_depth} multipv {rank} score {score} nodes {nodes} \
             nps {speed} time {} pv {}",
            elapsed.as_millis(),
            in_uci(position, &line.moves).join(" ")
        )
    });
    lines.collect()
}

fn in_uci(position: &Position, moves: &[Move]) -> Vec<String> {
    let walk = moves.iter().scan(position.clone(), |position, &mv| {
        if !position.is_legal(mv) {
            return None;
        }
        let text = position.uci(mv);
        *position = position.after(mv);
        Some(text)
    });
    walk.collect()
}
