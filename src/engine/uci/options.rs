//! The options that `setoption` sets.

use std::ops::RangeInclusive;

use crate::engine::{Level, ParseLevelError};
use crate::rules::{ParseRulesError, Rules};

/// A whole-number option.
struct SpinOption {
    name: &'static str,
    default: u32,
    range: RangeInclusive<u32>,
}

const HASH: SpinOption = SpinOption { name: "Hash", default: 64, range: 1..=65_536 };
const THREADS: SpinOption = SpinOption { name: "Threads", default: 1, range: 1..=256 };
const MULTI_PV: SpinOption = SpinOption { name: "MultiPV", default: 1, range: 1..=256 };
const MOVE_OVERHEAD: SpinOption = SpinOption { name: "Move Overhead", default: 10, range: 0..=10_000 };
const SEED: SpinOption = SpinOption { name: "Seed", default: 0, range: 0..=i32::MAX as u32 };

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UciOptions {
    pub hash_mb: u32,
    pub threads: u32,
    pub lines: u32,
    pub move_overhead_ms: u32,
    /// The random seed. 0 means a new seed for each game.
    pub seed: u32,
    pub rules: Rules,
    pub level: Level,
}

#[derive(Debug, thiserror::Error)]
pub enum OptionError {
    #[error("there is no option {0:?}; `uci` lists them")]
    Unknown(String),
    #[error("{name} takes a whole number from {} to {}", .range.start(), .range.end())]
    Number { name: &'static str, range: RangeInclusive<u32> },
    #[error("Ponder takes true or false")]
    Ponder,
    #[error(transparent)]
    Rules(#[from] ParseRulesError),
    #[error(transparent)]
    Level(#[from] ParseLevelError),
}

impl Default for UciOptions {
    fn default() -> Self {
        Self {
            hash_mb: HASH.default,
            threads: THREADS.default,
            lines: MULTI_PV.default,
            move_overhead_ms: MOVE_OVERHEAD.default,
            seed: SEED.default,
            rules: Rules::default(),
            level: Level::MAX,
        }
    }
}

impl UciOptions {
    /// The `option` lines that answer `uci`.
    pub fn declarations() -> Vec<String> {
        let spin = |SpinOption { name, default, range }| {
            format!(
                "option name {name} type spin default {default} min {} max {}",
                range.start(),
                range.end()
            )
        };
        let (weakest, strongest) = (Level::MIN.number().into(), Level::MAX.number().into());
        let difficulty = SpinOption { name: "Difficulty", default: strongest, range: weakest..=strongest };
        let mut lines = Vec::from([HASH, THREADS, MULTI_PV, MOVE_OVERHEAD, difficulty, SEED].map(spin));
        let rule_sets = Rules::ALL.map(Rules::name).join(" var ");
        lines.push(format!("option name Rules type combo default {} var {rule_sets}", Rules::default()));
        lines.push("option name Ponder type check default false".to_owned());
        lines
    }

    pub fn set(&mut self, name: &str, value: &str) -> Result<(), OptionError> {
        let number = |SpinOption { name, range, .. }| {
            value
                .parse()
                .ok()
                .filter(|number| range.contains(number))
                .ok_or(OptionError::Number { name, range })
        };
        match name.to_ascii_lowercase().replace(' ', "").as_str() {
            "hash" => self.hash_mb = number(HASH)?,
            "threads" => self.threads = number(THREADS)?,
            "multipv" => self.lines = number(MULTI_PV)?,
            "moveoverhead" => self.move_overhead_ms = number(MOVE_OVERHEAD)?,
            "seed" => self.seed = number(SEED)?,
            "rules" => self.rules = value.parse()?,
            "difficulty" => self.level = value.parse()?,
            // The option only tells a GUI that it may send `go ponder`.
            "ponder" if value.to_ascii_lowercase().parse::<bool>().is_ok() => {}
            "ponder" => return Err(OptionError::Ponder),
            _ => return Err(OptionError::Unknown(name.to_owned())),
        }
        Ok(())
    }
}
