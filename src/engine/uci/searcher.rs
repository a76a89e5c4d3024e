//! The thread that searches, and words what it finds.

use std::sync::Arc;
use std::sync::mpsc::Receiver;

use super::Output;
use crate::engine::{Control, Engine, Report, Request, Score, Table};
use crate::rules::{Move, Position};

pub enum Job {
    /// Forget everything, and use this empty table from now on. One comes before the first search.
    Restart(Arc<Table>),
    Search(Box<Search>),
}

pub struct Search {
    pub request: Request,
    pub control: Control,
    /// A table to allocate, or wait for, before the search begins.
    pub awaited: Option<Arc<Table>>,
    /// The answer waits until the sender is dropped, as it must under `infinite` and `ponder`.
    pub hold: Receiver<()>,
    /// Dropped with the search, which tells the session that it is over.
    pub _running: Arc<()>,
}

/// Does the jobs in order, until the session ends.
pub fn serve(jobs: Receiver<Job>, output: &Output<'_>) {
    let mut engine = None;
    for job in jobs {
        match job {
            Job::Restart(table) => engine = Some(Engine::new(table)),
            Job::Search(search) => engine.iter_mut().for_each(|engine| answer(engine, &search, output)),
        }
    }
}

fn answer(engine: &mut Engine, Search { request, control, awaited, hold, .. }: &Search, output: &Output<'_>) {
    awaited.iter().for_each(|table| table.allocate());
    let position = request.game.position();
    let show = |report: &Report| {
        if !info_lines(position, report).iter().all(|line| output.line(line)) {
            control.stop();
        }
    };
    let mut shown = None;
    let report = engine.think(request, control, |report| {
        shown = Some(report.nodes);
        show(report);
    });
    if shown != Some(report.nodes) {
        show(&report);
    }
    hold.recv().ok();
    match report.lines.first().map(|line| in_uci(position, &line.moves)).as_deref() {
        Some([best, reply, ..]) => output.line(format_args!("bestmove {best} ponder {reply}")),
        Some([best]) => output.line(format_args!("bestmove {best}")),
        _ => output.line("bestmove 0000"),
    };
}

fn info_lines(position: &Position, report: &Report) -> Vec<String> {
    if report.lines.is_empty() {
        return vec![format!("info depth 0 score {} 0", if position.is_check() { "mate" } else { "cp" })];
    }
    let Report { depth, selective_depth, nodes, elapsed, .. } = report;
    let speed = u128::from(*nodes) * 1_000_000 / elapsed.as_micros().max(1);
    let lines = report.lines.iter().zip(1..).map(|(line, rank)| {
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
        let text = position.is_legal(mv).then(|| position.uci(mv))?;
        *position = position.after(mv);
        Some(text)
    });
    walk.collect()
}
