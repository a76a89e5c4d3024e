//! Mines puzzles from games that the engine plays against itself.
//!
//! The players are middle levels, which make the kind of mistakes that people do. A seed gives the same file
//! with any number of threads.

mod difficulty;
mod mating;
mod proof;
mod tactics;

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::ops::{ControlFlow, RangeInclusive};
use std::sync::{Arc, PoisonError, RwLock};

pub use self::proof::prove;
use super::analyst::AnalysisEngine;
use super::workers::{self, job_rng};
use crate::analysis::puzzle::{Puzzle, PuzzleRecord, Theme};
use crate::engine::{Control, Engine, Level, Request, Table};
use crate::rules::{Game, Position, Rules};

const LEVELS: RangeInclusive<u8> = 8..=13;
/// Games are cut off after this many plies, since later positions are mostly the chase of a bare king.
const MAX_PLIES: usize = 100;

/// A theme's share of the puzzles, in percent.
fn share(theme: Theme) -> usize {
    match theme {
        Theme::Mate(1) => 18,
        Theme::Mate(2) => 22,
        Theme::Mate(3) => 17,
        Theme::Mate(_) => 8,
        Theme::ForbiddenCapture => 15,
        Theme::TrapPiece | Theme::SavePiece => 10,
    }
}

pub struct PuzzleMiner {
    /// How many puzzles to find.
    pub count: usize,
    /// The node limit for confirming a puzzle that is not a mate.
    pub nodes: u64,
    pub seed: u64,
    pub threads: NonZeroUsize,
}

impl PuzzleMiner {
    /// Mines the puzzles. For each, calls `found` with its theme, its line for the puzzle file, and the number
    /// of games played so far.
    pub fn run(&self, mut found: impl FnMut(Theme, String, u32)) {
        let quota = |theme| (theme, (self.count * share(theme)).div_ceil(100));
        let wanted: RwLock<Vec<(Theme, usize)>> = RwLock::new(Theme::all().map(quota).collect());
        let open = || wanted.read().unwrap_or_else(PoisonError::into_inner).clone();
        let new_worker = || {
            let (mut engine, mut analyst) = (Engine::new(Arc::new(Table::new(1))), AnalysisEngine::default());
            move |job| {
                let game = play(&mut engine, self.seed, job);
                let themes = open().into_iter().filter(|&(_, left)| left > 0);
                (
                    job,
                    themes
                        .filter_map(|(theme, _)| self.search(&mut analyst, &game, theme))
                        .collect::<Vec<_>>(),
                )
            }
        };
        let mut ids = HashSet::new();
        workers::run(0..u32::MAX, self.threads, new_worker, |(job, puzzles): (u32, Vec<Puzzle>)| {
            let mut wanted = wanted.write().unwrap_or_else(PoisonError::into_inner);
            // Keep at most one mate per game, since its shorter mates are mostly the tail of its longest.
            let mut has_mate = false;
            for puzzle in puzzles {
                let is_mate = matches!(puzzle.theme, Theme::Mate(_));
                let left = wanted.iter_mut().find(|(theme, left)| *theme == puzzle.theme && *left > 0);
                if let (Some((_, left)), Some(line)) = (left, PuzzleRecord::write(&puzzle))
                    && !(is_mate && has_mate)
                    && ids.insert(puzzle.id())
                {
                    *left -= 1;
                    has_mate = has_mate || is_mate;
                    found(puzzle.theme, line, job + 1);
                }
            }
            if wanted.iter().all(|&(_, left)| left == 0) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
    }

    /// The game's first puzzle of a theme.
    fn search(&self, analyst: &mut AnalysisEngine, game: &Game, theme: Theme) -> Option<Puzzle> {
        let mut puzzle = match theme {
            Theme::Mate(moves) => mating::find(game, moves)?,
            _ => tactics::find(analyst, game, theme, self.nodes)?,
        };
        puzzle.rating = difficulty::estimate(analyst, &puzzle);
        Some(puzzle)
    }
}

fn play(engine: &mut Engine, seed: u64, job: u32) -> Game {
    let mut rng = job_rng(seed, job);
    let levels = [(); 2].map(|()| Level::new(rng.u8(LEVELS)).unwrap_or(Level::MIN));
    let mut request = Request::new(Game::new(Position::start(Rules::Final)));
    request.seed = Some(rng.u64(..));
    while request.game.len() < MAX_PLIES && request.game.outcome().is_none() {
        request.level = levels[request.game.len() % 2];
        let best = engine.think(&request, &Control::new(), |_| {}).best_move();
        if best.is_none_or(|mv| request.game.push(mv).is_err()) {
            break;
        }
    }
    request.game
}
