//! Mines puzzles from games that the engine plays against itself.
//!
//! The players are middle levels, which make the kind of mistakes that people do. A seed gives the same file
//! with any number of threads.

mod difficulty;
mod mating;
mod proof;
mod tactics;
mod verify;

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::ops::{ControlFlow, RangeInclusive};
use std::sync::{Arc, PoisonError, RwLock};

pub use self::proof::prove;
use self::verify::verify;
use super::analyst::AnalysisEngine;
use crate::analysis::puzzle::{Puzzle, PuzzleRecord, Theme};
use crate::engine::{Control, Engine, Level, Request, Table};
use crate::rules::{Game, Position, Rules};
use crate::workers::{self, job_rng};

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
    /// Earlier puzzles, which are kept if they pass verification, and count toward their themes' shares.
    pub earlier: Vec<Puzzle>,
    /// The nodes for verifying each of the solver's moves in a puzzle that is not a mate.
    pub nodes: u64,
    pub seed: u64,
    pub threads: NonZeroUsize,
}

impl PuzzleMiner {
    /// Mines the puzzles. For each, calls `found` with its theme, its line for the puzzle file, and the number
    /// of games played so far.
    pub fn run(&self, mut found: impl FnMut(Theme, String, u32)) {
        let kept = self.keep_earlier(&mut found);
        let quota = |theme| {
            let have = kept.iter().filter(|&&kept| kept == theme).count();
            (theme, (self.count * share(theme)).div_ceil(100).saturating_sub(have))
        };
        let wanted: RwLock<Vec<(Theme, usize)>> = RwLock::new(Theme::all().map(quota).collect());
        let open = || wanted.read().unwrap_or_else(PoisonError::into_inner).clone();
        let new_worker = || {
            let (mut engine, mut analyst) = (Engine::new(Arc::new(Table::new(1))), AnalysisEngine::default());
            let mut verifier = Engine::for_analysis();
            move |job| {
                let game = play(&mut engine, self.seed, job);
                let themes = open().into_iter().filter(|&(_, left)| left > 0);
                (
                    job,
                    themes
                        .filter_map(|(theme, _)| self.search(&mut analyst, &mut verifier, &game, theme))
                        .collect::<Vec<_>>(),
                )
            }
        };
        let mut ids: HashSet<String> = self.earlier.iter().map(Puzzle::id).collect();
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

    /// Passes on the earlier puzzles that hold, and returns their themes.
    fn keep_earlier(&self, found: &mut impl FnMut(Theme, String, u32)) -> Vec<Theme> {
        let new_worker = || {
            let mut verifier = Engine::for_analysis();
            move |job| match &self.earlier[job as usize] {
                puzzle @ Puzzle { theme: Theme::Mate(_), .. } => Some(puzzle.clone()),
                puzzle => verify(&mut verifier, puzzle, self.nodes),
            }
        };
        let mut themes = Vec::new();
        workers::run(0..self.earlier.len() as u32, self.threads, new_worker, |puzzle: Option<Puzzle>| {
            if let Some((line, puzzle)) = puzzle.as_ref().and_then(PuzzleRecord::write).zip(puzzle) {
                themes.push(puzzle.theme);
                found(puzzle.theme, line, 0);
            }
            ControlFlow::Continue(())
        });
        themes
    }

    /// The game's first puzzle of a theme.
    fn search(
        &self,
        analyst: &mut AnalysisEngine,
        verifier: &mut Engine,
        game: &Game,
        theme: Theme,
    ) -> Option<Puzzle> {
        let mut puzzle = match theme {
            Theme::Mate(moves) => mating::find(game, moves)?,
            _ => verify(verifier, &tactics::find(analyst, game, theme)?, self.nodes)?,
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
