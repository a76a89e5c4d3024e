//! The load test: measures reply time, CPU per move and memory.
//!
//! The process under test is the real binary, started afresh for each run with its own config and data folder,
//! at level 1 and with no pacing. Its opponents run in this process, make seeded random moves through the Board
//! API, and check that every move arrives. Games at level 20 can run alongside the measured ones.

mod player;
mod report;
mod sandbox;
mod usage;
mod visitors;

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use indicatif::ProgressBar;
use tokio::sync::{Barrier, mpsc, watch};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use self::player::RandomOpponent;
pub use self::report::LoadReport;
pub use self::sandbox::MeasuredProcess;
use self::sandbox::Sandbox;
use self::visitors::IdleVisitors;
use crate::wire::{GameId, RequestError};

/// The settings of one load test.
#[derive(Debug, Clone, Copy)]
pub struct LoadTestSettings<'a> {
    pub subject: MeasuredProcess,
    /// The binary to measure. `None` means the running one.
    pub binary: Option<&'a Path>,
    /// How many games at level 20 run alongside the measured games.
    pub beside: u32,
    /// Whether the bot reviews each game for its lesson, which costs far more than the game's moves.
    pub lessons: bool,
    /// How many idle visitors are connected to the lobby.
    pub connected: u32,
    /// How many spectators watch the games of the first opponent.
    pub spectators: u32,
    /// How many games run at once.
    pub simultaneous: u32,
    /// How many games are played in all. It is rounded up, so that every opponent plays the same number.
    pub total: u32,
    pub seed: u64,
}

impl LoadTestSettings<'_> {
    fn games_each(self) -> u32 {
        self.total.div_ceil(self.simultaneous)
    }
}

/// Why a load test could not be finished.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot set up the run")]
    Setup(#[from] io::Error),
    #[error("cannot measure the process ({0}); `lab load` needs Linux's /proc")]
    Measure(io::Error),
    #[error("a request failed")]
    Request(#[from] RequestError),
    #[error("a move was lost: {0}")]
    Lost(String),
    #[error("game {0} was lost on time")]
    Flagged(GameId),
    #[error("the bot ended before it came online ({0})")]
    Ended(std::process::ExitStatus),
    #[error("{0}")]
    Stalled(&'static str),
}

/// Plays the plan's games. Any move that goes missing, or game lost on time, ends the run with an error.
pub async fn measure(plan: LoadTestSettings<'_>, progress: &ProgressBar) -> Result<LoadReport, Error> {
    let playing = plan.simultaneous + plan.beside;
    let sandbox = Sandbox::start(
        plan.subject,
        plan.binary,
        plan.lessons,
        playing + plan.connected + u32::from(plan.spectators > 0),
    )
    .await?;
    let idle = sandbox.usage()?;
    let (opponents, others) = sandbox.opponents.split_at(playing as usize);
    let (featured, watched) = watch::channel(None);
    let watcher = others.last().unwrap_or(&opponents[0]);
    let mut visitors =
        IdleVisitors::connect(&others[..plan.connected as usize], watcher, plan.spectators, &watched).await?;
    let games = plan.games_each() * plan.simultaneous;
    progress.set_length(games.into());

    let all_seated = Arc::new(Barrier::new(opponents.len()));
    let (sender, mut finished) = mpsc::channel(opponents.len());
    let (mut players, mut level_20_players, measured) =
        (JoinSet::new(), JoinSet::new(), CancellationToken::new());
    for (client, number) in opponents.iter().zip(0..) {
        let player = RandomOpponent::new(
            client.clone(),
            plan.seed.wrapping_add(number.into()),
            (number == 0).then(|| featured.clone()),
        );
        if number < plan.simultaneous {
            players.spawn(player.play(plan.games_each(), all_seated.clone(), sender.clone()));
        } else {
            level_20_players.spawn(player.play_level_20(all_seated.clone(), measured.clone()));
        }
    }
    drop(sender);

    // Tables and caches fill during the first games, so memory growth is measured from when a tenth of the
    // games are done.
    let (mut replies, mut warm) = (Vec::<Duration>::new(), idle);
    loop {
        let game = tokio::select! {
            game = finished.recv() => game,
            // During the measurement a level 20 opponent ends only on an error. Return at once, since the other
            // players may be waiting for it at the barrier.
            Some(Ok(Err(error))) = level_20_players.join_next() => return Err(error),
            error = visitors.failure() => return Err(error),
        };
        let Some(game) = game else { break };
        replies.extend(game?);
        progress.inc(1);
        if progress.position() == u64::from(games.div_ceil(10)) {
            warm = sandbox.usage()?;
        }
    }
    players.shutdown().await;
    let end = sandbox.usage()?;
    let report =
        LoadReport::new(plan.simultaneous, games, replies, [idle, warm, end], sandbox.stored_bytes()?);
    let report = report.watched(visitors.positions_seen());
    measured.cancel();
    Ok(report.beside(level_20_players.join_all().await.into_iter().sum::<Result<_, _>>()?))
}
