//! Elo ratings for solvers and puzzles, on one scale. A rating changes quickly at first, and more slowly with
//! each attempt.

/// A solver's rating is provisional until they have tried this many puzzles.
const PROVISIONAL_PLAYS: u32 = 15;
const MIN_RATING: f64 = 100.0;

/// The rating of a solver or a puzzle, and the number of attempts that it is based on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PuzzleRating {
    pub rating: f64,
    pub plays: u32,
}

impl PuzzleRating {
    /// Everybody is new to this game, so a solver starts among the easier puzzles.
    pub const NEWCOMER: Self = Self { rating: 900.0, plays: 0 };

    /// The rating of a puzzle that nobody has tried yet.
    pub fn estimated(rating: u16) -> Self {
        Self { rating: rating.into(), plays: 0 }
    }

    pub fn points(self) -> i32 {
        self.rating.round() as i32
    }

    pub fn is_provisional(self) -> bool {
        self.plays < PROVISIONAL_PLAYS
    }

    /// The new ratings of this solver and of the puzzle after an attempt. A provisional solver changes the
    /// puzzle's rating only a quarter as much.
    pub fn after(self, puzzle: Self, won: bool) -> (Self, Self) {
        let surprise = f64::from(won) - 1.0 / (1.0 + 10_f64.powf((puzzle.rating - self.rating) / 400.0));
        let moved = |old: Self, first: f64, least: f64, surprise: f64| {
            let step = (first / (1.0 + f64::from(old.plays) / 5.0)).max(least);
            Self {
                rating: (old.rating + step * surprise).max(MIN_RATING),
                plays: old.plays.saturating_add(1),
            }
        };
        let trust = if self.is_provisional() { 0.25 } else { 1.0 };
        (moved(self, 160.0, 24.0, surprise), moved(puzzle, 60.0, 8.0, -surprise * trust))
    }
}
