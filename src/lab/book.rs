//! Builds the opening book.
//!
//! The book grows from the starting position, always by the positions that are cheapest to reach. A line costs
//! `PLY_COST` for each ply, plus the centipawns by which its moves are worse than the best. Scores are then
//! propagated back by minimax. Minimax favours the lines whose scores happen to be too high, so the main lines are
//! finally searched again with more nodes, until they no longer change.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use super::analyst::AnalysisEngine;
use crate::engine::book::BookMove;
use crate::rules::{Game, Position, Rules};
use crate::workers;

/// How many moves are scored in a position, by its ply. The last number serves for all later plies.
const LINES: [usize; 4] = [20, 8, 5, 4];
/// The cost of one ply, in centipawns.
const PLY_COST: i32 = 6;
/// The number of positions searched before the next ones are chosen. It is fixed, so that the book does not
/// depend on the thread count.
const BATCH: usize = 16;
/// The main lines are the best lines after this many of White's best first moves.
const MAIN_LINES: usize = 4;
/// The positions of the main lines get this many times the nodes.
const MAIN_LINE_NODE_FACTOR: u64 = 10;

struct BookEntry {
    game: Game,
    /// The position's scored moves, best first.
    moves: Vec<BookMove>,
}

/// Builds the text of `src/engine/book.txt`. `nodes` is the search effort for each move that is scored.
pub fn make(positions: usize, nodes: u64, concurrency: NonZeroUsize, mut progress: impl FnMut()) -> String {
    let mut entries = Vec::new();
    while entries.len() < positions {
        let mut batch = frontier(&entries);
        batch.truncate(BATCH.min(positions - entries.len()));
        if batch.is_empty() {
            break;
        }
        entries.extend(search_all(&batch, nodes, concurrency, &mut progress));
        propagate_scores(&mut entries);
    }
    deepen_main_lines(&mut entries, nodes.saturating_mul(MAIN_LINE_NODE_FACTOR), concurrency);
    entries.iter().map(line).collect()
}

/// Searches the positions of the main lines again, until every position on them has had this deeper search.
fn deepen_main_lines(entries: &mut Vec<BookEntry>, nodes: u64, concurrency: NonZeroUsize) {
    let mut deepened = HashSet::new();
    loop {
        let mut batch = main_lines(entries);
        batch.retain(|game| deepened.insert(game.position().key()));
        if batch.is_empty() {
            return;
        }
        entries.retain(|entry| batch.iter().all(|game| game.position().key() != entry.game.position().key()));
        entries.extend(search_all(&batch, nodes, concurrency, || {}));
        propagate_scores(entries);
    }
}

fn search_all(
    games: &[Game],
    nodes: u64,
    concurrency: NonZeroUsize,
    mut progress: impl FnMut(),
) -> Vec<BookEntry> {
    let new_worker = || {
        let mut analyst = AnalysisEngine::default();
        move |number| search_entry(games[number as usize].clone(), &mut analyst, nodes)
    };
    let mut entries = Vec::new();
    workers::run(0..games.len() as u32, concurrency, new_worker, |entry| {
        entries.push(entry);
        progress();
        ControlFlow::Continue(())
    });
    entries
}

fn search_entry(game: Game, analyst: &mut AnalysisEngine, nodes: u64) -> BookEntry {
    let count = LINES[game.len().min(LINES.len() - 1)];
    let lines = analyst.lines(&game, count, nodes.saturating_mul(count as u64));
    let moves = lines.iter().map(|line| BookMove { mv: line.moves[0], centipawns: line.score.centipawns() });
    BookEntry { moves: moves.collect(), game }
}

/// Minimax: gives each move that leads to another entry that entry's score. It also sorts the entries by ply.
fn propagate_scores(entries: &mut [BookEntry]) {
    entries.sort_by_key(|entry| entry.game.len());
    let mut scores = HashMap::new();
    for BookEntry { game, moves } in entries.iter_mut().rev() {
        for choice in moves.iter_mut() {
            let reply = scores.get(&game.position().after(choice.mv).key());
            choice.centipawns = reply.map_or(choice.centipawns, |score: &i32| -score);
        }
        moves.sort_by_key(|choice| -choice.centipawns);
        scores.extend(moves.first().map(|best| (game.position().key(), best.centipawns)));
    }
}

/// The games of the entries that lie on a main line. A position where two lines meet is listed twice.
fn main_lines(entries: &[BookEntry]) -> Vec<Game> {
    let by_key: HashMap<u64, &BookEntry> =
        entries.iter().map(|entry| (entry.game.position().key(), entry)).collect();
    let follow = |entry: &BookEntry, choice: &BookMove| {
        let next = by_key.get(&entry.game.position().after(choice.mv).key())?;
        // A line that returns to an earlier position would never end.
        (next.game.len() > entry.game.len()).then_some(*next)
    };
    let Some(start) = entries.first() else { return Vec::new() };
    let best_line =
        |first| std::iter::successors(follow(start, first), |entry| follow(entry, entry.moves.first()?));
    start.moves.iter().take(MAIN_LINES).flat_map(best_line).map(|entry| entry.game.clone()).collect()
}

/// The unfinished games that are one move past the book, cheapest first. White's first moves all cost 0, since
/// an opponent may play any of them.
fn frontier(entries: &[BookEntry]) -> Vec<Game> {
    let start = Position::start(Rules::Final);
    if entries.is_empty() {
        return vec![Game::new(start)];
    }
    let mut costs: HashMap<u64, i32> =
        entries.iter().map(|entry| (entry.game.position().key(), i32::MAX)).collect();
    costs.insert(start.key(), 0);
    let mut beyond = Vec::new();
    for BookEntry { game, moves } in entries {
        let so_far = costs[&game.position().key()];
        for choice in moves {
            let cost = so_far.saturating_add(PLY_COST + moves[0].centipawns - choice.centipawns);
            let key = game.position().after(choice.mv).key();
            match costs.get_mut(&key) {
                Some(known) => *known = cost.min(*known),
                None => beyond.push((if game.is_empty() { 0 } else { cost }, key, game, choice.mv)),
            }
        }
    }
    beyond.sort_by_key(|&(cost, ..)| cost);
    let extend = |(cost, key, game, mv): (i32, u64, &Game, _)| {
        if costs.insert(key, cost).is_some() {
            return None;
        }
        let mut game = game.clone();
        (game.push(mv).is_ok() && game.outcome().is_none()).then_some(game)
    };
    beyond.into_iter().filter_map(extend).collect()
}

fn line(BookEntry { game, moves }: &BookEntry) -> String {
    let mut line = format!("{:016x}", game.position().key());
    for ply in game.plies() {
        let _ = write!(line, " {}", ply.before.san(ply.mv));
    }
    let scored = |choice: &BookMove| format!("{} {}", game.position().san(choice.mv), choice.centipawns);
    format!("{line}: {}\n", moves.iter().map(scored).collect::<Vec<_>>().join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(path: &str, scored: &[(&str, i32)]) -> BookEntry {
        let mut game = Game::new(Position::start(Rules::Final));
        game.push_line(path).unwrap();
        let choice =
            |&(san, centipawns)| BookMove { mv: game.position().parse_move(san).unwrap(), centipawns };
        BookEntry { moves: scored.iter().map(choice).collect(), game }
    }

    #[test]
    fn a_refutation_reorders_the_moves_before_it_and_the_book_grows_along_the_new_best() {
        let mut entries = [
            entry("e4", &[("e5", 70), ("a6", -200)]),
            entry("", &[("e4", 30), ("d4", 20)]),
            entry("d4", &[("d5", -20), ("h6", -50)]),
        ];
        propagate_scores(&mut entries);
        assert!(line(&entries[0]).ends_with(": d4 20, e4 -70\n"));
        let next: Vec<String> = frontier(&entries).iter().map(Game::uci).collect();
        assert_eq!(next, ["d2d4 d7d5", "d2d4 h7h6", "e2e4 e7e5", "e2e4 a7a6"]);
    }

    #[test]
    fn a_main_line_follows_the_best_moves_to_the_end_of_the_book() {
        let entries = [
            entry("", &[("e4", 30), ("d4", 20)]),
            entry("e4", &[("e5", -30), ("a6", -200)]),
            entry("e4 a6", &[("d4", 200)]),
            entry("e4 e5", &[("Nc3", 30)]),
        ];
        assert_eq!(main_lines(&entries).iter().map(Game::uci).collect::<Vec<_>>(), ["e2e4", "e2e4 e7e5"]);
    }
}
