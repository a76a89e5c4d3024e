//! Formats the ladder's results as Markdown tables and a chart, and checks them against the targets.

use std::fmt;
use std::ops::RangeInclusive;

use super::chart::{self, ChartPoint};
use super::{BehaviourCounts, LadderResults, Rung};
use crate::engine::Level;
use crate::lab::matches::{Elo, MatchScore};

const STEP_PERCENT: RangeInclusive<f64> = 60.0..=85.0;
/// The target score of level 1, which should be barely stronger than a random mover.
const FIRST_STEP_PERCENT: RangeInclusive<f64> = 55.0..=80.0;
/// The target score of level 20. It has no upper bound, since level 20 improves with the engine and level 19
/// does not.
const LAST_STEP_PERCENT: RangeInclusive<f64> = 60.0..=100.0;
/// The target score in ordinary chess, where a level only has to be clearly better than the one below.
const ORTHODOX_STEP_PERCENT: RangeInclusive<f64> = 55.0..=100.0;
const MIN_GAMES: u32 = 200;
const MIN_TRIALS: u32 = 100;
const LAST_BEGINNER: u8 = 3;
const FIRST_QUEEN_MATER: u8 = 3;
const CLUB: u8 = 11;
const QUEEN_MATE_PERCENT: u64 = 95;
const OPENING_PERCENT: u64 = 30;
/// An opening is sound if it changes the score by at most this many centipawns.
const SOUND_OPENING: u32 = 100;

impl LadderResults {
    fn played(&self, rung: Rung) -> Option<&MatchScore> {
        self.steps.get(&rung.to_string()).filter(|tally| tally.games() > 0)
    }

    fn observed(&self, level: Level) -> Option<&BehaviourCounts> {
        self.habits.get(&level.number()).filter(|habits| habits.trials > 0)
    }

    /// Each rung's Elo above a random mover, up to the first rung that has not been played.
    fn elo_above_random(&self) -> Vec<(Rung, Elo)> {
        let climb = |height: &mut Elo, rung| {
            *height = height.plus(self.played(rung)?.elo());
            Some((rung, *height))
        };
        Rung::all().scan(Elo::default(), climb).collect()
    }

    fn title(&self, rung: Rung) -> String {
        match rung {
            Rung::Long => format!("20, {} ms", self.conditions.long_move_time_ms),
            Rung::Level(Level::MAX) => format!("20, {} ms", self.conditions.move_time_ms),
            Rung::Level(level) => level.name().map_or(level.to_string(), |name| format!("{level}, {name}")),
        }
    }

    pub fn chart(&self) -> String {
        let point = |(rung, elo)| {
            let (label, caption) = match rung {
                Rung::Level(level) => (level.to_string(), level.name().unwrap_or_default()),
                Rung::Long => ("20+".to_owned(), ""),
            };
            ChartPoint { label, caption: caption.to_owned(), elo }
        };
        let (short, long) = (self.conditions.move_time_ms, self.conditions.long_move_time_ms);
        let subtitle =
            format!("Bars are 95% intervals. Level 20 has {short} ms a move, and 20+ has {long} ms.");
        chart::draw(&self.elo_above_random().into_iter().map(point).collect::<Vec<_>>(), &subtitle)
    }

    /// A message for each target that a level misses, including having too few games or trials.
    pub fn missed_targets(&self, level: Level) -> Vec<String> {
        let number = level.number();
        let tally = self.played(Rung::Level(level)).cloned().unwrap_or_default();
        let habits = self.observed(level).cloned().unwrap_or_default();
        let reaches = |count: u64, percent: u64| 100 * count >= percent * u64::from(habits.trials);
        let band = match level {
            _ if self.conditions.orthodox => ORTHODOX_STEP_PERCENT,
            Level::MIN => FIRST_STEP_PERCENT,
            Level::MAX => LAST_STEP_PERCENT,
            _ => STEP_PERCENT,
        };
        let percent = (1000.0 * tally.score()).round() / 10.0;
        let slips = [habits.missed_mates, habits.allowed_mates];
        let of_strength = [
            (tally.games() >= MIN_GAMES, format!("has played under {MIN_GAMES} games")),
            (
                band.contains(&percent),
                format!("scores {percent}%, outside {} to {}%", band.start(), band.end()),
            ),
        ];
        let of_habits = [
            (habits.trials >= MIN_TRIALS, format!("has had under {MIN_TRIALS} trials")),
            (
                number > LAST_BEGINNER || !slips.contains(&0),
                "never overlooks a mate, for one side or both".to_owned(),
            ),
            (
                number > LAST_BEGINNER || habits.opening_mates == 0,
                "mates in the first three moves".to_owned(),
            ),
            (number < CLUB || slips == [0, 0], "overlooks a mate in one".to_owned()),
            (
                number < FIRST_QUEEN_MATER || reaches(habits.queen_mates.into(), QUEEN_MATE_PERCENT),
                format!("mates with a queen in under {QUEEN_MATE_PERCENT}% of its games"),
            ),
            (
                reaches(habits.openings.len() as u64, OPENING_PERCENT),
                "varies its openings too little".to_owned(),
            ),
            (
                habits.worst_opening.is_none_or(|swing| swing <= SOUND_OPENING),
                "plays an unsound opening".to_owned(),
            ),
        ];
        of_strength
            .into_iter()
            .chain(of_habits.into_iter().filter(|_| !self.conditions.orthodox))
            .filter(|(is_met, _)| !is_met)
            .map(|(_, fault)| format!("level {level} {fault}"))
            .collect()
    }
}

impl fmt::Display for LadderResults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let elo_above_random = self.elo_above_random();
        writeln!(f, "| Level | Games | Score against the one below | Elo gained | Elo above random |")?;
        writeln!(f, "|---|--:|--:|--:|--:|")?;
        for (index, rung) in Rung::all().enumerate() {
            let Some(tally) = self.played(rung) else { continue };
            let height = elo_above_random.get(index).map_or("?".to_owned(), |(_, height)| height.to_string());
            let (title, percent) = (self.title(rung), 100.0 * tally.score());
            writeln!(f, "| {title} | {} | {percent:.1}% | {} | {height} |", tally.games(), tally.elo())?;
        }
        let mut observed = Level::all().filter_map(|level| Some((level, self.observed(level)?))).peekable();
        if observed.peek().is_some() {
            writeln!(
                f,
                "\n| Level | Trials | Missed mate | Allowed mate | Gave mate by move 3 | Queen mates | Openings |"
            )?;
            writeln!(f, "|---|--:|--:|--:|--:|--:|--:|")?;
        }
        for (
            level,
            BehaviourCounts {
                trials, missed_mates, allowed_mates, opening_mates, queen_mates, openings, ..
            },
        ) in observed
        {
            let counts = format!("{missed_mates} | {allowed_mates} | {opening_mates} | {queen_mates}");
            writeln!(f, "| {level} | {trials} | {counts} | {} |", openings.len())?;
        }
        match self.observed(Level::MAX).and_then(|habits| habits.worst_opening) {
            Some(swing) => {
                writeln!(f, "\nNo opening of level 20 moved the score by more than {swing} centipawns.")
            }
            None => Ok(()),
        }
    }
}
