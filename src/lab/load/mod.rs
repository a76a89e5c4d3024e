//! Measures what games cost: reply time, CPU per move and memory.
//!
//! The process under test is the real binary, started afresh for each run with a config and data folder
//! of its own, at level 1 and unpaced. Its opponents live here, make seeded random moves through the
//! Board API, and check that every move arrives. Games at level 20 may go on beside the measured ones.

mod crowd;
mod player;
mod report;
mod stage;
mod usage;

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use indicatif::ProgressBar;
use tokio::sync::{Barrier, mpsc, watch};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use self::crowd::Crowd;
use self::player::Player;
pub use self::report::Report;
use self::stage::Stage;
pub use self::stage::Subject;
use crate::lichess;
use crate::wire::GameId;

/// One run.
#[derive(Debug, Clone, Copy)]
pub struct Plan<'a> {
    pub subject: Subject,
    /// The build to measure, unless it is this one.
    pub binary: Option<&'a Path>,
    /// How many games at level 20 go on meanwhile.
    pub beside: u32,
    /// How many people sit in the lobby meanwhile.
    pub connected: u32,
    /// How many watch the games of the first opponent.
    pub spectators: u32,
    /// How many games run at once.
    pub simultaneous: u32,
    /// How many are played in all, rounded up to give each opponent as many.
    pub total: u32,
    pub seed: u64,
}

impl Plan<'_> {
    fn games_each(self) -> u32 {
        self.total.div_ceil(self.simultaneous)
    }
}

/// Why a run could not be finished.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot set up the run")]
    Setup(#[from] io::Error),
    #[error("cannot measure the process ({0}); `lab load` needs Linux's /proc")]
    Measure(io::Error),
    #[error("a request failed")]
    Request(#[from] lichess::Error),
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
pub async fn measure(plan: Plan<'_>, progress: &ProgressBar) -> Result<Report, Error> {
    let playing = plan.simultaneous + plan.beside;
    let stage =
        Stage::set(plan.subject, plan.binary, playing + plan.connected + u32::from(plan.spectators > 0))
            .await?;
    let idle = stage.usage()?;
    let (opponents, others) = stage.opponents.split_at(playing as usize);
    let (featured, watched) = watch::channel(None);
    let watcher = others.last().unwrap_or(&opponents[0]);
    let mut crowd =
        Crowd::gather(&others[..plan.connected as usize], watcher, plan.spectators, &watched).await?;
    let games = plan.games_each() * plan.simultaneous;
    progress.set_length(games.into());

    let all_seated = Arc::new(Barrier::new(opponents.len()));
    let (sender, mut finished) = mpsc::channel(opponents.len());
    let (mut players, mut rivals, measured) = (JoinSet::new(), JoinSet::new(), CancellationToken::new());
    for (client, number) in opponents.iter().zip(0..) {
        let player = Player::new(
            client.clone(),
            plan.seed.wrapping_add(number.into()),
            (number == 0).then(|| featured.clone()),
        );
        if number < plan.simultaneous {
            players.spawn(player.play(plan.games_each(), all_seated.clone(), sender.clone()));
        } else {
            rivals.spawn(player.play_level_20(all_seated.clone(), measured.clone()));
        }
    }
    drop(sender);

    // Tables and caches fill during the first games, so growth counts from after a tenth of them.
    let (mut replies, mut warm) = (Vec::<Duration>::new(), idle);
    loop {
        let game = tokio::select! {
            game = finished.recv() => game,
            // Until now only a failure ends one, and the others may be waiting for it to be seated.
            Some(Ok(Err(error))) = rivals.join_next() => return Err(error),
            error = crowd.failure() => return Err(error),
        };
        let Some(game) = game else { break };
        replies.extend(game?);
        progress.inc(1);
        if progress.position() == u64::from(games.div_ceil(10)) {
            warm = stage.usage()?;
        }
    }
    players.shutdown().await;
    let end = stage.usage()?;
    let report = Report::new(plan.simultaneous, games, replies, [idle, warm, end], stage.stored_bytes()?);
    let report = report.watched(crowd.positions_seen());
    measured.cancel();
    Ok(report.beside(rivals.join_all().await.into_iter().sum::<Result<_, _>>()?))
}
