//! A fixed search whose node count is the engine's signature: any change to play changes it.

use std::sync::Arc;
use std::time::Duration;

use super::{Control, Engine, Request, Table};
use crate::rules::{FenError, Game, Position, Rules};

const POSITIONS: [(Rules, &str); 8] = [
    (Rules::Final, "startpos"),
    (Rules::Final, "r1bq1rk1/pp2bppp/2n1pn2/2pp4/3P4/2NBPN2/PPP2PPP/R1BQ1RK1 w - - 0 8"),
    (Rules::Final, "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"),
    (Rules::Final, "2r2rk1/1p1b1pp1/p2p1n1p/4p3/2P1P3/1PN1BP2/P5PP/2RR2K1 b - - 0 21"),
    (Rules::Final, "8/5pk1/1r4p1/3N3p/7P/5PP1/4RK2/2b5 w - - 4 40"),
    (Rules::Final, "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1"),
    (Rules::Original, "r1b1kb1r/ppp2ppp/2np1n2/4p3/4P3/2NP1N2/PPP2PPP/R1B1KB1R w KQkq - 0 6"),
    (Rules::Orthodox, "r1bqk2r/pppp1ppp/2n2n2/2b1p3/2B1P3/2PP1N2/PP3PPP/RNBQK2R b KQkq - 0 5"),
];

/// The total nodes and time of one benchmark run.
#[derive(Debug, Clone, Copy, Default)]
pub struct BenchResult {
    pub nodes: u64,
    pub elapsed: Duration,
}

/// Searches every position to `depth` from a clean table. With one thread the node count is the same
/// on every machine.
pub fn run(depth: u32, threads: usize) -> Result<BenchResult, FenError> {
    let table = Arc::new(Table::new(16));
    table.allocate();
    let mut engine = Engine::new(table);
    let mut total = BenchResult::default();
    for (rules, fen) in POSITIONS {
        let mut request = Request::new(Game::new(Position::from_fen(fen, rules)?));
        request.depth = Some(depth);
        request.threads = threads;
        engine.reset();
        let report = engine.think(&request, &Control::new(), |_| {});
        total.nodes += report.nodes;
        total.elapsed += report.elapsed;
    }
    Ok(total)
}
