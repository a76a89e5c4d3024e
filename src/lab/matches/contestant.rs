//! Who plays in a match, and under what limits.

use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use crate::engine::eval::{EvalSource, NetworkLoadError};
use crate::engine::tuning::{PARAMETERS, TunableParam};
use crate::engine::{Level, ParseLevelError, levels};

/// Clocks are limited to a day, so that sums of clock times cannot overflow.
const MAX_CLOCK_SECONDS: f64 = 86_400.0;

/// The largest value accepted for a search parameter: enough to switch any technique off, but too small to
/// overflow.
const MAX_PARAMETER: i32 = 30_000;

/// The description of one side of a match. [`Player`](super::Player) runs it.
#[derive(Debug, Clone)]
pub struct Contestant {
    pub name: String,
    pub kind: ContestantKind,
    pub limits: MoveLimits,
}

#[derive(Debug, Clone)]
pub enum ContestantKind {
    /// Plays any legal move, each as likely as the next.
    Random,
    /// Our own engine, inside this process.
    Ours(EngineSettings),
    Uci {
        /// The program and its arguments.
        command: Vec<String>,
        options: Vec<(String, String)>,
    },
}

/// The settings of our own engine in a match.
#[derive(Debug, Clone)]
pub struct EngineSettings {
    pub evaluation: EvalSource,
    /// Search parameters that override those of the level.
    pub tuning: Vec<(TunableParam, i32)>,
    pub level: Level,
    pub threads: usize,
    pub hash_mb: usize,
    /// Whether the engine is given the game's seed. Level 20 uses a seed only to vary its openings.
    pub seeded: bool,
    pub cautious: bool,
}

/// A player's limits for one move. The first limit reached ends the search.
#[derive(Debug, Clone, Copy)]
pub struct MoveLimits {
    pub move_time: Option<Duration>,
    pub nodes: Option<u64>,
    pub depth: Option<u32>,
    pub clock: Option<TimeControl>,
    /// How long past its time limit an external engine may stay silent before it counts as hung.
    pub timeout: Duration,
}

/// A clock's initial time and increment, written in seconds as `10+0.1`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TimeControl {
    pub initial: Duration,
    pub increment: Duration,
}

#[derive(Debug, thiserror::Error)]
pub enum ContestantError {
    #[error(transparent)]
    Level(#[from] ParseLevelError),
    #[error("name a player: level:N, random, or the command line of a UCI engine with its quotes closed")]
    Command,
    #[error(
        "{player} has no option {name}={value}; a level takes Threads and Hash, from 1, Network, and the numbers that `lab tune` prints"
    )]
    Option { player: String, name: String, value: String },
    #[error(transparent)]
    Network(#[from] NetworkLoadError),
    #[error("write a clock as seconds for the game, up to a day, and for each move, such as 10+0.1")]
    Clock,
}

impl Default for MoveLimits {
    fn default() -> Self {
        Self { move_time: None, nodes: None, depth: None, clock: None, timeout: Duration::from_secs(30) }
    }
}

impl MoveLimits {
    pub fn nodes(nodes: u64) -> Self {
        Self { nodes: Some(nodes), ..Self::default() }
    }

    pub fn move_time(time: Duration) -> Self {
        Self { move_time: Some(time), ..Self::default() }
    }
}

impl Contestant {
    pub fn random() -> Self {
        Self { name: "random".to_owned(), kind: ContestantKind::Random, limits: MoveLimits::default() }
    }

    /// Our engine at `level`. Level 20 gets no seed, so it always plays the move that it thinks best.
    pub fn level(level: Level, limits: MoveLimits) -> Self {
        Self::ours(level, limits, level < Level::MAX, false)
    }

    /// Our engine at `level`, set up as the bot plays it: always seeded, and optionally cautious.
    pub fn bot(level: Level, limits: MoveLimits, cautious: bool) -> Self {
        Self::ours(level, limits, true, cautious)
    }

    fn ours(level: Level, limits: MoveLimits, seeded: bool, cautious: bool) -> Self {
        let evaluation = levels::evaluation(level);
        let settings = EngineSettings {
            evaluation,
            tuning: Vec::new(),
            level,
            threads: 1,
            hash_mb: 16,
            seeded,
            cautious,
        };
        Self { name: format!("level:{level}"), kind: ContestantKind::Ours(settings), limits }
    }

    /// Whether the player needs a limit and has none, so that it would search for ever or choose its own time.
    pub fn lacks_a_limit(&self) -> bool {
        let MoveLimits { move_time, nodes, depth, clock, .. } = self.limits;
        let unlimited = move_time.is_none() && nodes.is_none() && depth.is_none() && clock.is_none();
        match &self.kind {
            ContestantKind::Random => false,
            ContestantKind::Ours(settings) => unlimited && settings.level == Level::MAX,
            ContestantKind::Uci { .. } => unlimited,
        }
    }

    pub fn set_option(&mut self, name: &str, value: &str) -> Result<(), ContestantError> {
        let number = value.parse::<u16>().ok().filter(|&number| number > 0).map(usize::from);
        let parameter = PARAMETERS.iter().find(|parameter| parameter.name == name).copied();
        let tuned =
            parameter.zip(value.parse::<i32>().ok().filter(|number| (0..=MAX_PARAMETER).contains(number)));
        match (&mut self.kind, name.to_ascii_lowercase().as_str(), number) {
            (ContestantKind::Uci { options, .. }, ..) => options.push((name.to_owned(), value.to_owned())),
            (ContestantKind::Ours(settings), "threads", Some(threads)) => settings.threads = threads,
            (ContestantKind::Ours(settings), "hash", Some(megabytes)) => settings.hash_mb = megabytes,
            (ContestantKind::Ours(settings), "network", _) => settings.evaluation = EvalSource::named(value)?,
            (ContestantKind::Ours(settings), ..) if tuned.is_some() => settings.tuning.extend(tuned),
            _ => {
                let (player, name, value) = (self.name.clone(), name.to_owned(), value.to_owned());
                return Err(ContestantError::Option { player, name, value });
            }
        }
        Ok(())
    }
}

impl FromStr for Contestant {
    type Err = ContestantError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let lower = text.to_ascii_lowercase();
        if lower == "random" {
            return Ok(Self::random());
        }
        if let Some(level) = lower.strip_prefix("level:") {
            return Ok(Self::level(level.parse()?, MoveLimits::default()));
        }
        // The path of an existing file is used as it is, even with spaces or backslashes. Other text is split
        // like a shell command.
        let words = if Path::new(text).is_file() { Some(vec![text.to_owned()]) } else { shlex::split(text) };
        let command = words.filter(|words| !words.is_empty()).ok_or(ContestantError::Command)?;
        Ok(Self {
            name: text.to_owned(),
            kind: ContestantKind::Uci { command, options: Vec::new() },
            limits: MoveLimits::default(),
        })
    }
}

impl FromStr for TimeControl {
    type Err = ContestantError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let seconds = |text: &str| {
            let seconds =
                text.trim().parse().ok().filter(|seconds| (0.0..=MAX_CLOCK_SECONDS).contains(seconds));
            seconds.map(Duration::from_secs_f64).ok_or(ContestantError::Clock)
        };
        let (initial, increment) = text.split_once('+').unwrap_or((text, "0"));
        Ok(Self { initial: seconds(initial)?, increment: seconds(increment)? })
    }
}
