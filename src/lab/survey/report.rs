//! Formats the surveys of several rule sets side by side, as Markdown tables.

use std::fmt;

use super::Statistics;
use super::games::GameStats;
use super::values::PIECES;
use crate::engine::Score;
use crate::lab::matches::{CONFIDENCE_95, Elo, GameResult};
use crate::rules::{Rules, piece_name};

const FIRST_MOVES_SHOWN: usize = 6;
const NO_FIGURE: &str = "-";

/// One column for each rule set surveyed.
#[derive(Debug, Default)]
pub struct SurveyReport(pub Vec<RuleSetColumn>);

#[derive(Debug)]
pub struct RuleSetColumn {
    pub rules: Rules,
    pub statistics: Statistics,
    pub first_moves: Vec<(String, Score)>,
    pub piece_values: Option<[Elo; 5]>,
}

type StatisticFn = fn(&Statistics) -> Option<String>;

const FIGURES: [(&str, StatisticFn); 13] = [
    ("Games", |all| Some(all.games.len().to_string())),
    ("Different openings", |all| Some(all.openings.len().to_string())),
    ("White's score", |all| score(all.games.iter().map(|game| game.white))),
    ("White wins", |all| share_of_games(all, |game| game.white == GameResult::Win)),
    ("Draws", |all| share_of_games(all, |game| game.white == GameResult::Draw)),
    ("Median length, moves", |all| median_moves(all.games.iter().map(|game| game.plies))),
    ("Captures a game", |all| {
        mean(all.games.iter().map(|game| game.captures as f64)).map(|mean| format!("{mean:.1}"))
    }),
    ("Mated by move 30", |all| {
        share_of_games(all, |game| game.white != GameResult::Draw && game.plies <= 60)
    }),
    ("Mated within 5 moves of a level position", |all| mated_from_level_within(all, 5)),
    ("Mated within 10 moves of a level position", |all| mated_from_level_within(all, 10)),
    ("Median moves from level to mate", |all| {
        median_moves(all.games.iter().filter_map(|game| game.plies_from_level_to_mate))
    }),
    ("Level positions with a move that allows mate in two", |all| {
        percent(all.fatal_shares.iter().map(|&share| f64::from(share > 0.0)))
    }),
    ("Share of their moves that do, over all level positions", |all| {
        percent(all.fatal_shares.iter().copied())
    }),
];

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

fn percent(shares: impl Iterator<Item = f64>) -> Option<String> {
    mean(shares).map(|share| format!("{:.1}%", 100.0 * share))
}

fn share_of_games(all: &Statistics, test: impl Fn(&GameStats) -> bool) -> Option<String> {
    percent(all.games.iter().map(|game| f64::from(test(game))))
}

fn mated_from_level_within(all: &Statistics, moves: usize) -> Option<String> {
    share_of_games(all, |game| game.plies_from_level_to_mate.is_some_and(|plies| plies <= 2 * moves))
}

/// The mean result with its 95% interval.
fn score(results: impl ExactSizeIterator<Item = GameResult> + Clone) -> Option<String> {
    let (games, shares) = (results.len() as f64, results.map(GameResult::share));
    let score = mean(shares.clone())?;
    let variance = mean(shares.map(|share| (share - score).powi(2)))?;
    Some(format!("{:.1}% ± {:.1}", 100.0 * score, 100.0 * CONFIDENCE_95 * (variance / games).sqrt()))
}

fn median_moves(plies: impl Iterator<Item = usize>) -> Option<String> {
    let mut plies: Vec<usize> = plies.collect();
    plies.sort_unstable();
    plies.get(plies.len() / 2).map(|plies| plies.div_ceil(2).to_string())
}

impl RuleSetColumn {
    fn first_move(&self, rank: usize) -> Option<String> {
        let (san, opinion) = self.first_moves.get(rank)?;
        let results = self.statistics.by_first_move.get(san).map_or(&[][..], Vec::as_slice);
        let practice = percent(results.iter().map(|points| points.share()));
        let practice = practice.map(|score| format!(", scored {score} in {} games", results.len()));
        Some(format!("{san} {opinion}{}", practice.unwrap_or_default()))
    }

    /// A piece's value in Elo, and on a scale where a knight is 3. The pawn's value is too uncertain to be the
    /// unit.
    fn piece_value(&self, index: usize) -> Option<String> {
        let values = self.piece_values?;
        let (value, knight) = (values[index], values[1].difference);
        let relative = (knight > 0.0).then(|| format!(" ({:.1})", 3.0 * value.difference / knight));
        Some(format!("{value}{}", relative.unwrap_or_default()))
    }
}

impl SurveyReport {
    fn heading(&self, f: &mut fmt::Formatter<'_>, title: &str) -> fmt::Result {
        self.row(f, title, |column| Some(format!("`{}`", column.rules)))?;
        writeln!(f, "|---|{}", "--:|".repeat(self.0.len()))
    }

    fn row(
        &self,
        f: &mut fmt::Formatter<'_>,
        title: &str,
        cell: impl Fn(&RuleSetColumn) -> Option<String>,
    ) -> fmt::Result {
        let cells: Vec<String> =
            self.0.iter().map(|column| cell(column).unwrap_or(NO_FIGURE.to_owned())).collect();
        writeln!(f, "| {title} | {} |", cells.join(" | "))
    }
}

impl fmt::Display for SurveyReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.heading(f, "Self-play")?;
        for (title, figure) in FIGURES {
            self.row(f, title, |column| figure(&column.statistics))?;
        }
        writeln!(f)?;
        self.heading(f, "First move")?;
        for rank in 0..FIRST_MOVES_SHOWN {
            self.row(f, &(rank + 1).to_string(), |column| column.first_move(rank))?;
        }
        writeln!(f)?;
        self.heading(f, "Worth in Elo (knight = 3)")?;
        for (index, piece) in PIECES.into_iter().enumerate() {
            self.row(f, piece_name(piece), |column| column.piece_value(index))?;
        }
        Ok(())
    }
}
