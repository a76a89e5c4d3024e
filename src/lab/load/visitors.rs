//! Simulated visitors who are connected but do not play: they sit in the lobby or watch one game, as the web
//! page does.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::Deserialize;
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::Error;
use crate::lichess::{Client, Line, Stream};
use crate::wire::GameId;

/// The part of a line of the page's stream that is needed to detect a missing position.
#[derive(Deserialize)]
struct SpectatorLine {
    trap: Option<PositionBatch>,
}

#[derive(Deserialize)]
struct PositionBatch {
    from: usize,
    plies: Vec<serde::de::IgnoredAny>,
}

/// The lobby visitors and spectators of a load test. Dropping this disconnects them all.
pub struct IdleVisitors {
    /// One task for each visitor. A task ends only when its stream fails.
    people: JoinSet<Result<(), Error>>,
    positions: Arc<AtomicU64>,
}

impl IdleVisitors {
    /// Connects each of `connected` to the lobby, and opens `spectators` streams of the `featured` game as
    /// `watcher`.
    pub async fn connect(
        connected: &[Client],
        watcher: &Client,
        spectators: u32,
        featured: &watch::Receiver<Option<GameId>>,
    ) -> Result<Self, Error> {
        let mut visitors = Self { people: JoinSet::new(), positions: Arc::default() };
        for client in connected {
            visitors.people.spawn(drain_stream(client.stream("/api/trap/stream?lobby=1").await?));
        }
        for _ in 0..spectators {
            visitors.people.spawn(watch(watcher.clone(), featured.clone(), visitors.positions.clone()));
        }
        Ok(visitors)
    }

    /// Waits until a visitor is disconnected or a spectator misses a move, and returns the error.
    pub async fn failure(&mut self) -> Error {
        match self.people.join_next().await {
            Some(Ok(Err(error))) => error,
            Some(_) => Error::Stalled("somebody in the crowd was cut off"),
            None => std::future::pending().await,
        }
    }

    /// How many new positions have reached spectators.
    pub fn positions_seen(&self) -> u64 {
        self.positions.load(Ordering::Relaxed)
    }
}

async fn drain_stream(mut stream: Stream<serde::de::IgnoredAny>) -> Result<(), Error> {
    while stream.next().await?.is_some() {}
    Ok(())
}

async fn watch(
    client: Client,
    mut featured: watch::Receiver<Option<GameId>>,
    count: Arc<AtomicU64>,
) -> Result<(), Error> {
    loop {
        let id = *featured.borrow_and_update();
        let follow = async {
            let Some(id) = id else { return std::future::pending().await };
            let (mut stream, mut known) =
                (client.stream::<SpectatorLine>(&format!("/api/trap/stream?games={id}")).await?, 0);
            while let Some(line) = stream.next().await? {
                let Line::Message(SpectatorLine { trap: Some(PositionBatch { from, plies }) }) = line else {
                    continue;
                };
                if from != known {
                    return Err(Error::Lost(format!(
                        "a spectator of game {id} had {known} positions, and got number {from}"
                    )));
                }
                known += plies.len();
                count.fetch_add(plies.len() as u64, Ordering::Relaxed);
            }
            Ok(())
        };
        tokio::select! {
            ended = follow => return ended,
            Ok(()) = featured.changed() => {}
        }
    }
}
