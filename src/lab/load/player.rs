//! The load test's opponent, which plays random moves instantly and checks that no move goes missing.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use tokio::sync::{Barrier, mpsc, watch};
use tokio_util::sync::CancellationToken;

use super::Error;
use crate::lichess::{Client, Line, Stream};
use crate::rules::{Game, Position, Rules};
use crate::server::BOT_NAME;
use crate::wire::{Event, GameEvent, GameId, GameState, Status};

/// How long the load test waits for any response before it fails.
pub const TIMEOUT: Duration = Duration::from_secs(60);

/// The opponent resigns after this many plies, the length of a typical game.
const PLIES: usize = 80;

const CHALLENGE: [(&str, &str); 3] = [("color", "white"), ("clock.limit", "600"), ("clock.increment", "5")];

/// A challenge with the shortest clock that the bot accepts, where it is most likely to lose on time.
const LEVEL_20_CHALLENGE: [(&str, &str); 4] =
    [("color", "white"), ("clock.limit", "60"), ("clock.increment", "0"), ("trapLevel", "20")];

/// How long each of the bot's replies took in one game.
type ReplyTimes = Vec<Duration>;

pub struct RandomOpponent {
    client: Client,
    random: fastrand::Rng,
    /// If set, each new game's id is sent here for the spectators to follow.
    featured: Option<watch::Sender<Option<GameId>>>,
}

impl RandomOpponent {
    pub fn new(client: Client, seed: u64, featured: Option<watch::Sender<Option<GameId>>>) -> Self {
        Self { client, random: fastrand::Rng::with_seed(seed), featured }
    }

    /// Plays `games` games in a row. In the first game it waits at `all_seated` for every other opponent, so
    /// that the games really overlap.
    pub async fn play(
        mut self,
        games: u32,
        all_seated: Arc<Barrier>,
        results: mpsc::Sender<Result<ReplyTimes, Error>>,
    ) {
        let series = async {
            let mut events = self.client.stream("/api/stream/event").await?;
            for number in 0..games {
                let (id, stream) = self.challenge(&CHALLENGE, &mut events).await?;
                if let Some(featured) = &self.featured {
                    featured.send_replace(Some(id));
                }
                if number == 0 {
                    all_seated.wait().await;
                }
                let _ = results.send(Ok(self.game(id, stream).await?)).await;
            }
            Ok(())
        };
        if let Err(error) = series.await {
            let _ = results.send(Err(error)).await;
        }
    }

    /// Plays games against level 20 until `enough` is cancelled, finishes the current game, and returns the
    /// number played.
    pub async fn play_level_20(
        mut self,
        all_seated: Arc<Barrier>,
        enough: CancellationToken,
    ) -> Result<u32, Error> {
        let (mut events, mut games) = (self.client.stream("/api/stream/event").await?, 0);
        while !enough.is_cancelled() {
            let (id, stream) = self.challenge(&LEVEL_20_CHALLENGE, &mut events).await?;
            if games == 0 {
                all_seated.wait().await;
            }
            self.game(id, stream).await?;
            games += 1;
        }
        Ok(games)
    }

    async fn challenge(
        &self,
        terms: &[(&str, &str)],
        events: &mut Stream<Event>,
    ) -> Result<(GameId, Stream<GameEvent>), Error> {
        self.client.post(&format!("/api/challenge/{BOT_NAME}"), terms, TIMEOUT).await?;
        let answer = first(events, |event| match event {
            Event::GameStart { game } => Some(Some(game.game_id)),
            Event::ChallengeDeclined { .. } | Event::ChallengeCanceled { .. } => Some(None),
            _ => None,
        });
        let id = answer.await?.flatten().ok_or(Error::Stalled("the bot did not accept a challenge"))?;
        Ok((id, self.client.stream(&format!("/api/board/game/stream/{id}")).await?))
    }

    async fn game(&mut self, id: GameId, mut stream: Stream<GameEvent>) -> Result<ReplyTimes, Error> {
        let mut game = Game::new(Position::start(Rules::Final));
        let mut replies = Vec::new();
        while game.outcome().is_none() && game.len() < PLIES {
            let Some(mv) = self.random.choice(game.position().legal_moves()) else { break };
            let (uci, sent) = (game.position().uci(mv), Instant::now());
            self.client.post(&format!("/api/board/game/{id}/move/{uci}"), &[], TIMEOUT).await?;
            if follow(id, &mut stream, &mut game).await? != uci {
                return Err(Error::Lost(format!("game {id} shows another move instead of {uci}")));
            }
            if game.outcome().is_none() {
                follow(id, &mut stream, &mut game).await?;
                replies.push(sent.elapsed());
            }
        }
        if game.outcome().is_none() {
            self.client.post(&format!("/api/board/game/{id}/resign"), &[], TIMEOUT).await?;
        }
        Ok(replies)
    }
}

/// Waits for the stream to show exactly one move more than `game`, adds that move to `game`, and returns it in
/// UCI.
async fn follow(id: GameId, stream: &mut Stream<GameEvent>, game: &mut Game) -> Result<String, Error> {
    let known = game.uci();
    let lost = |what: &str| Error::Lost(format!("game {id} {what} after \"{known}\""));
    let changed = first(stream, |event| match event {
        GameEvent::GameState(state) if state.moves != known || state.status != Status::Started => Some(state),
        _ => None,
    });
    let GameState { moves, status, .. } = changed.await?.ok_or_else(|| lost("stood still"))?;
    if status == Status::OutOfTime {
        return Err(Error::Flagged(id));
    }
    let uci = moves.strip_prefix(&known).map(str::trim).ok_or_else(|| lost("went back"))?;
    let mv = game.position().parse_uci(uci).ok().filter(|&mv| game.position().is_legal(mv));
    mv.and_then(|mv| game.push(mv).ok())
        .ok_or_else(|| lost(&format!("shows \"{uci}\" and status {status}")))?;
    Ok(uci.to_owned())
}

/// The first message for which `pick` returns a value. `None` if the stream ends or `TIMEOUT` passes first.
async fn first<T: DeserializeOwned, U>(
    stream: &mut Stream<T>,
    pick: impl Fn(T) -> Option<U>,
) -> Result<Option<U>, Error> {
    let search = async {
        while let Some(line) = stream.next().await? {
            if let Line::Message(message) = line
                && let Some(picked) = pick(message)
            {
                return Ok(Some(picked));
            }
        }
        Ok(None)
    };
    tokio::time::timeout(TIMEOUT, search).await.unwrap_or(Ok(None))
}
