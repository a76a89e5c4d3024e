//! Starts the rehearsal's game: checks that no daemon is using the account, and challenges the operator.

use std::time::Duration;

use super::checklist::{Checklist, Problem};
use super::config::RehearsalConfig;
use crate::bot::time::seconds;
use crate::bot::{Reply, Request, Time};
use crate::wire::{self, ColorChoice, GameId, GameInfo, RequestError, TimeControl, UserId};

/// How often to check that the bot is offline. The server lists a bot as online for up to 30 seconds after it
/// stops.
const LOOKS: u32 = 9;
const BETWEEN_LOOKS: Duration = seconds(5);
const CONNECTING: Duration = seconds(30);
/// How many challenges are sent. The server hides each after 20 seconds, and each costs 5 of the day's 200
/// credits.
const CHALLENGES: usize = 6;
const RENEWAL: Duration = seconds(22);
/// Long enough for nobody to watch the clock.
const CLOCK: TimeControl = TimeControl::Clock { limit: seconds(30 * 60), increment: Duration::ZERO };

/// How far the start of the rehearsal's game has got.
#[derive(Clone, Copy, PartialEq, Eq)]
enum StartStep {
    /// Checking that the bot is offline. No stream is open yet, since that would close a running daemon's
    /// stream.
    Looking {
        looks: u32,
    },
    Connecting,
    Challenging {
        sent: usize,
    },
    Started(GameId),
}

/// Challenges the operator to the rehearsal's game.
pub struct GameStarter {
    bot: UserId,
    step: StartStep,
    /// When to take the next step. `None` while a request is in flight.
    due: Option<Time>,
    challenges: Vec<GameId>,
    /// The latest game to have started, whose challenge may not be known yet.
    latest: Option<GameInfo>,
}

impl GameStarter {
    pub fn new(bot: UserId, now: Time) -> Self {
        Self {
            bot,
            step: StartStep::Looking { looks: 0 },
            due: Some(now),
            challenges: Vec::new(),
            latest: None,
        }
    }

    pub fn may_connect(&self) -> bool {
        !matches!(self.step, StartStep::Looking { .. })
    }

    pub fn game(&self) -> Option<GameId> {
        if let StartStep::Started(game) = self.step { Some(game) } else { None }
    }

    pub fn deadline(&self) -> Option<Time> {
        self.due
    }

    /// The challenge to withdraw if the rehearsal ends before its game has begun.
    pub fn open_challenge(&self) -> Option<GameId> {
        self.challenges.last().copied().filter(|_| self.game().is_none())
    }

    /// Call when the event stream has opened.
    pub fn connected(&mut self, now: Time) {
        if self.step == StartStep::Connecting {
            self.step = StartStep::Challenging { sent: 0 };
            self.due = Some(now);
        }
    }

    /// Takes a line of the event stream, which may come before the reply to the challenge.
    pub fn hear(&mut self, line: &wire::Event, config: &RehearsalConfig, checklist: &mut Checklist) {
        let StartStep::Challenging { .. } = self.step else { return };
        match line {
            wire::Event::Challenge { challenge, .. } => {
                let id = |player: &Option<wire::Player>| player.as_ref()?.id;
                if (id(&challenge.challenger), id(&challenge.dest_user))
                    == (Some(self.bot), Some(config.operator))
                {
                    self.challenges.push(challenge.id);
                }
            }
            wire::Event::GameStart { game } if self.challenges.contains(&game.game_id) => {
                self.step = StartStep::Started(game.game_id);
                self.due = None;
            }
            wire::Event::GameStart { game } => self.latest = Some(game.clone()),
            wire::Event::ChallengeDeclined { challenge } if self.challenges.contains(&challenge.id) => {
                self.challenges.clear();
                let what = format!("{} declined the challenge", config.operator);
                checklist.stop(Problem::new(what, "Rehearse again, and accept it."));
            }
            _ => {}
        }
    }

    /// Takes the reply to the starter's request. Returns the game, if that started before the reply came.
    pub fn answered(
        &mut self,
        result: Result<Reply, RequestError>,
        config: &RehearsalConfig,
        checklist: &mut Checklist,
        now: Time,
    ) -> Option<GameInfo> {
        match (self.step, result) {
            (StartStep::Looking { looks }, Ok(Reply::Bots(online))) if online.contains(&self.bot) => {
                if looks == 1 {
                    checklist.tell(format!(
                        "The server lists {} as connected. Waiting for it to disconnect.",
                        self.bot
                    ));
                }
                self.due = Some(now + BETWEEN_LOOKS);
            }
            (StartStep::Looking { .. }, Err(failure)) if !failure.is_final() => checklist.stop(Problem::new(
                format!("the server did not say whether {} is connected already: {failure}", self.bot),
                "Rehearse again in a minute.",
            )),
            // The bot is offline, or the server cannot list online bots.
            (StartStep::Looking { .. }, _) => {
                (self.step, self.due) = (StartStep::Connecting, Some(now + CONNECTING))
            }
            (StartStep::Challenging { sent }, Ok(Reply::Challenge(challenge))) => {
                if let Some(game) = self.latest.take_if(|game| game.game_id == challenge.id) {
                    self.step = StartStep::Started(game.game_id);
                    return Some(game);
                }
                let (name, address) = (config.operator, format!("{}/{}", config.site, challenge.id));
                checklist.tell(match sent {
                    1 => format!("Signed in as {name}, accept the bot's challenge: {address}"),
                    _ => format!("A new challenge has replaced that one. Accept this one: {address}"),
                });
                self.challenges.push(challenge.id);
                self.due = Some(now + RENEWAL);
            }
            (StartStep::Challenging { .. }, Err(failure)) => {
                let remedy = match failure.status() {
                    Some(400 | 404) => format!(
                        "Check the name. Signed in to that account, let registered players challenge it{}",
                        config.link("preferences/privacy")
                    ),
                    Some(429) => {
                        "The bot may challenge five people a minute, and forty a day. Try later.".to_owned()
                    }
                    _ => "Run `trapchess check`, and rehearse again.".to_owned(),
                };
                checklist.stop(Problem::new(
                    format!("{} could not be challenged: {failure}", config.operator),
                    remedy,
                ));
            }
            _ => {}
        }
        None
    }

    /// Takes the next step if it is due, and returns the request that it needs.
    pub fn advance(
        &mut self,
        config: &RehearsalConfig,
        checklist: &mut Checklist,
        now: Time,
    ) -> Option<Request> {
        self.due.take_if(|due| *due <= now)?;
        let obstacle = match self.step {
            StartStep::Looking { looks: LOOKS } => {
                rival(&format!("the server lists {} as connected", self.bot))
            }
            StartStep::Looking { looks } => {
                self.step = StartStep::Looking { looks: looks + 1 };
                return Some(Request::OnlineBots(vec![self.bot]));
            }
            StartStep::Connecting => {
                Problem::new("the event stream did not open", "Run `trapchess check`. The log has the cause.")
            }
            StartStep::Challenging { sent: CHALLENGES } => Problem::new(
                format!("{} did not accept the challenge", config.operator),
                format!("Sign in to {} as {} first, and rehearse again.", config.site, config.operator),
            ),
            StartStep::Challenging { sent } => {
                self.step = StartStep::Challenging { sent: sent + 1 };
                let (opponent, color) = (config.operator, ColorChoice::Black);
                return Some(Request::Challenge { opponent, time_control: CLOCK, color });
            }
            StartStep::Started(_) => return None,
        };
        checklist.stop(obstacle);
        None
    }
}

/// The problem to report when another program is using the account. `sign` is the evidence.
pub fn rival(sign: &str) -> Problem {
    let remedy = "An account has one event stream. Stop the bot, wherever it runs, and rehearse again.";
    Problem::new(format!("a bot seems to be running for this account: {sign}"), remedy)
}
