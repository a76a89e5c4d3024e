//! Runs each of the bot's streams and HTTP requests as a task, and turns the results into events for the bot.
//!
//! This module never queues, retries or abandons a stream: the bot decides those things.

use std::collections::HashMap;
use std::time::Duration;

use futures::StreamExt;
use tokio::sync::mpsc;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::timeout;

use crate::bot::{Disclosure, Event, GameCommand, Reply, Request, RequestId, StreamEvent};
use crate::lichess::{Client, Line, Lines};
use crate::wire::RequestError;

/// The most stream events that wait for the bot. Beyond this, the streams are not read, so memory stays
/// bounded.
const EVENT_QUEUE_CAPACITY: usize = 64;

/// Servers send a keep-alive every 7 s. After this much silence on a stream, the pooled connections may all
/// be dead, so they are replaced.
const SUSPICIOUS_SILENCE: Duration = Duration::from_secs(10);

pub struct Network {
    client: Client,
    streams: JoinSet<RequestId>,
    open: HashMap<RequestId, AbortHandle>,
    requests: JoinSet<Event>,
    sender: mpsc::Sender<Event>,
    lines: mpsc::Receiver<Event>,
}

impl Network {
    pub fn new(client: Client) -> Self {
        let (sender, lines) = mpsc::channel(EVENT_QUEUE_CAPACITY);
        Self {
            client,
            streams: JoinSet::new(),
            open: HashMap::new(),
            requests: JoinSet::new(),
            sender,
            lines,
        }
    }

    pub fn open(&mut self, request_id: RequestId) {
        let reader = StreamReader { client: self.client.clone(), request_id, events: self.sender.clone() };
        self.open.insert(request_id, self.streams.spawn(reader.run()));
    }

    pub fn close(&mut self, request_id: RequestId) {
        if let Some(stream) = self.open.remove(&request_id) {
            stream.abort();
        }
    }

    pub fn send(&mut self, request_id: RequestId, request: Request, time_limit: Duration) {
        let client = self.client.clone();
        self.requests.spawn(async move {
            let outcome = timeout(time_limit, call(&client, request)).await.unwrap_or_else(|_| {
                client.renew_connections();
                Err(RequestError::Interrupted(format!("no answer within {time_limit:.1?}")))
            });
            Event::Answered(request_id, outcome)
        });
    }

    /// Waits for the next stream line or response. Cancel-safe.
    pub async fn next(&mut self) -> Event {
        loop {
            tokio::select! {
                Some(event) = self.lines.recv() => return event,
                Some(request) = self.requests.join_next() => match request {
                    Ok(event) => return event,
                    Err(error) => tracing::error!(%error, "the task that was sending a request failed"),
                },
                Some(stream) = self.streams.join_next() => {
                    if let Ok(request_id) = stream {
                        self.open.remove(&request_id);
                    }
                }
            }
        }
    }

    /// Closes the streams, and waits up to `grace` for the requests in flight to finish.
    pub async fn shut_down(mut self, grace: Duration) {
        self.streams.shutdown().await;
        let _ = timeout(grace, async { while self.requests.join_next().await.is_some() {} }).await;
        self.requests.shutdown().await;
    }
}

async fn call(client: &Client, request: Request) -> Result<Reply, RequestError> {
    match request {
        Request::ListGames => return Ok(Reply::Games(client.playing().await?.now_playing)),
        Request::Preferences => return client.preferences().await.map(Reply::Preferences),
        Request::OnlineBots(among) => return client.online_bots(&among).await.map(Reply::Bots),
        Request::ChatHistory(game) => return client.chat_history(game).await.map(Reply::Chat),
        Request::Challenge { opponent, time_control, color } => {
            return Ok(Reply::Challenge(Box::new(client.challenge(opponent, time_control, color).await?)));
        }
        Request::Cancel(challenge) => client.cancel(challenge).await,
        Request::Accept(challenge) => client.accept(challenge).await,
        Request::Decline(challenge, reason) => client.decline(challenge, reason).await,
        Request::Chat { game, room, text } => client.chat(game, room, &text).await,
        Request::Play(game, GameCommand::Move { uci, offering_draw }) => {
            client.play(game, &uci, offering_draw).await
        }
        Request::Play(game, GameCommand::Draw(yes)) => client.draw(game, yes).await,
        Request::Play(game, GameCommand::Takeback(yes)) => client.takeback(game, yes).await,
        Request::Disclose(game, Disclosure::Level { level, adaptive }) => {
            client.level(game, level.number(), adaptive).await
        }
        Request::Disclose(game, Disclosure::Help) => client.hinted(game).await,
        Request::Play(game, GameCommand::Abort) => client.abort(game).await,
        Request::Play(game, GameCommand::Resign) => client.resign(game).await,
        Request::Play(game, GameCommand::ClaimVictory) => client.claim_victory(game).await,
    }
    .map(|()| Reply::Ok)
}

/// The task that reads one stream and forwards its lines to the bot.
struct StreamReader {
    client: Client,
    request_id: RequestId,
    events: mpsc::Sender<Event>,
}

impl StreamReader {
    async fn run(self) -> RequestId {
        let end = match self.request_id.game {
            Some(game) => self.forward(self.client.game(game).await, StreamEvent::Game).await,
            None => self.forward(self.client.events().await, StreamEvent::Account).await,
        };
        self.report(end.map_or_else(StreamEvent::Failed, |()| StreamEvent::Ended)).await;
        self.request_id
    }

    async fn forward<T>(
        &self,
        opened: Result<Lines<T>, RequestError>,
        wrap: fn(T) -> StreamEvent,
    ) -> Result<(), RequestError> {
        let mut stream = opened?;
        self.report(StreamEvent::Opened).await;
        loop {
            let Ok(line) = timeout(SUSPICIOUS_SILENCE, stream.next()).await else {
                self.client.renew_connections();
                continue;
            };
            let event = match line.transpose()? {
                Some(Line::Message(message)) => wrap(message),
                Some(Line::KeepAlive) => StreamEvent::KeepAlive,
                Some(Line::Unreadable) => StreamEvent::Unreadable,
                None => return Ok(()),
            };
            self.report(event).await;
        }
    }

    async fn report(&self, event: StreamEvent) {
        // The receiver outlives every stream.
        let _ = self.events.send(Event::Stream(self.request_id, event)).await;
    }
}
