//! `trapchess lab match`.

use std::fmt::Display;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{anyhow, ensure};

use super::common::{PgnArchive, Progress, RunOptions, until_error};
use super::standings::Standings;
use crate::cli::exit;
use crate::cli::position::StartPositionArgs;
use crate::lab::matches::{
    Adjudication, Contestant, Match, MoveLimits, OpeningSettings, Sprt, SprtDecision, TimeControl,
};

const DEFAULT_MOVE_TIME: Duration = Duration::from_millis(100);
const DEFAULT_GAMES: u32 = 100;
const DEFAULT_SPRT_GAMES: u32 = 20_000;

const EXAMPLES: &str = "\
A limit is one value for both players, or FIRST:SECOND with either left out. A player that needs a limit
and has none gets 100 ms a move.

Examples:
  trapchess lab match level:8 level:7 --games 200
  trapchess lab match level:20 stockfish --movetime 10:1000 --games 60
  trapchess lab match './new uci' './old uci' --nodes 5000 --sprt 0,10 -j 4";

/// Play two engines against each other, refereed by our rules
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The first player: level:N for our engine, random, or the command line of a UCI engine. The score is
    /// reported from this player's side
    first: Contestant,
    /// The second player, in the same form
    second: Contestant,
    /// How many games, rounded up to whole pairs [default: 100, or at most 20000 with --sprt]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    games: Option<u32>,
    /// Milliseconds for each move
    #[arg(long, value_name = "MS", default_value = ":", hide_default_value = true)]
    movetime: PerPlayer<u32>,
    /// Nodes for each move
    #[arg(long, value_name = "N", default_value = ":", hide_default_value = true)]
    nodes: PerPlayer<u64>,
    /// Plies for each move
    #[arg(long, value_name = "N", default_value = ":", hide_default_value = true)]
    depth: PerPlayer<u32>,
    /// The clock, as seconds for the game + seconds of increment, such as 10+0.1
    #[arg(long, value_name = "S+S", default_value = ":", hide_default_value = true)]
    clock: PerPlayer<TimeControl>,
    /// A UCI option for both players; may be repeated. A level takes Threads, Hash, Network (a file,
    /// shipped or handwritten) and the numbers that `lab tune` prints
    #[arg(long, value_name = "NAME=VALUE", value_parser = option)]
    option: Vec<(String, String)>,
    /// An option for the first player alone
    #[arg(long, value_name = "NAME=VALUE", value_parser = option)]
    first_option: Vec<(String, String)>,
    /// An option for the second player alone
    #[arg(long, value_name = "NAME=VALUE", value_parser = option)]
    second_option: Vec<(String, String)>,
    #[command(flatten)]
    start: StartPositionArgs,
    /// Random moves to open each pair with
    #[arg(long, value_name = "N", default_value_t = OpeningSettings::default().plies as u8)]
    opening_plies: u8,
    /// Keep only openings that our engine scores within this many centipawns of equal
    #[arg(long, value_name = "CP")]
    level_openings: Option<u32>,
    /// End a game when both engines agree on a lead of this many centipawns, or on a dead draw
    #[arg(long, value_name = "CP", value_parser = clap::value_parser!(i32).range(1..))]
    adjudicate: Option<i32>,
    /// Run an SPRT: play until it decides whether the first player is LOW or HIGH Elo stronger. Fail unless
    /// the answer is HIGH
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true)]
    sprt: Option<Sprt>,
    /// Fail unless the first player scores at least this percentage, with no forfeit by the second
    #[arg(long, value_name = "PERCENT")]
    require: Option<f64>,
    /// An engine that has not answered this many seconds after its time is up forfeits the game
    #[arg(long, value_name = "S", default_value_t = MoveLimits::default().timeout.as_secs() as u32)]
    timeout: u32,
    /// Add the games to this file
    #[arg(long, value_name = "FILE")]
    pgn: Option<PathBuf>,
    #[command(flatten)]
    options: RunOptions,
}

/// A limit for each player: `10`, `10:100`, `10:` or `:100`.
#[derive(Debug, Clone, Copy)]
struct PerPlayer<T>([Option<T>; 2]);

impl<T: FromStr<Err: Display>> FromStr for PerPlayer<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let side = |text: &str| {
            let given = Some(text.trim()).filter(|text| !text.is_empty());
            given
                .map(str::parse)
                .transpose()
                .map_err(|error| format!("{error}; give one limit, or FIRST:SECOND"))
        };
        let (first, second) = text.split_once(':').unwrap_or((text, text));
        Ok(Self([side(first)?, side(second)?]))
    }
}

fn option(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|_| !text.contains(char::is_control));
    parts
        .map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()))
        .ok_or("write it like Threads=2")
}

impl Args {
    fn contest(&self) -> anyhow::Result<Match> {
        let mut contestants = [self.first.clone(), self.second.clone()];
        for (side, own_options) in [&self.first_option, &self.second_option].into_iter().enumerate() {
            let contestant = &mut contestants[side];
            contestant.limits = MoveLimits {
                move_time: self.movetime.0[side].map(|ms| Duration::from_millis(ms.into())),
                nodes: self.nodes.0[side],
                depth: self.depth.0[side],
                clock: self.clock.0[side],
                timeout: Duration::from_secs(self.timeout.into()),
            };
            if contestant.lacks_a_limit() {
                contestant.limits.move_time = Some(DEFAULT_MOVE_TIME);
            }
            for (name, value) in self.option.iter().chain(own_options) {
                contestant.set_option(name, value).map_err(exit::usage)?;
            }
        }
        if contestants[0].name == contestants[1].name {
            contestants[0].name += " (first)";
            contestants[1].name += " (second)";
        }
        let start = self.start.position()?;
        if let Some(outcome) = start.outcome() {
            return Err(exit::usage(anyhow!("--fen: there is nothing left to play ({outcome})")));
        }
        Ok(Match {
            contestants,
            start,
            openings: OpeningSettings { plies: self.opening_plies.into(), level_within: self.level_openings },
            adjudication: self.adjudicate.map(|winning_lead| Adjudication { winning_lead }),
            seed: self.options.seed,
        })
    }
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let contest = args.contest()?;
    let pairs = args
        .games
        .unwrap_or(if args.sprt.is_some() { DEFAULT_SPRT_GAMES } else { DEFAULT_GAMES })
        .div_ceil(2);
    let mut archive = PgnArchive::open(args.pgn.as_deref(), "trapchess lab match")?;
    let mut progress = Progress::new(2 * pairs);
    let (mut standings, mut archived, mut decision) = (Standings::default(), Ok(()), None);
    let played = contest.run(0..pairs, args.options.concurrency(), |pair| {
        standings.add(&pair, &progress);
        decision = args.sprt.and_then(|sprt| sprt.decision(&standings.tally));
        let likelihood = args.sprt.map(|sprt| format!(", {}", standings.likelihood(&sprt)));
        progress.advance(2, format_args!("{}{}", standings.tally, likelihood.unwrap_or_default()));
        until_error(pair.0.iter().try_for_each(|record| archive.add(record)), &mut archived)?;
        decision.map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(()))
    });
    drop(progress);
    if standings.tally.games() > 0 {
        standings.print(&contest);
    }
    played?;
    archived?;

    if let Some(sprt) = args.sprt {
        let verdict = match decision {
            Some(SprtDecision::Passed) => "passed",
            Some(SprtDecision::Failed) => "failed",
            None => "undecided",
        };
        println!("{sprt}: {verdict}, {}", standings.likelihood(&sprt));
        ensure!(decision == Some(SprtDecision::Passed), "the SPRT did not pass");
    }
    if let Some(percent) = args.require {
        ensure!(
            !standings.second_has_forfeited(),
            "the second player forfeited games, so the score proves nothing"
        );
        ensure!(
            100.0 * standings.tally.score() + 1e-9 >= percent,
            "the score is below the required {percent}%"
        );
    }
    Ok(())
}
