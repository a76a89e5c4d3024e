//! Gets the game started: makes sure that no daemon has the account, and challenges the operator.

use std::time::Duration;

use super::checklist::{Checklist, Fault};
use super::venue::Venue;
use crate::bot::time::seconds;
use crate::bot::{Failure, Reply, Request, Time};
use crate::wire::{self, ColorChoice, GameId, GameInfo, TimeControl, UserId};

/// The server lists a bot as online for up to 30 seconds after it has stopped.
const LOOKS: u32 = 9;
const BETWEEN_LOOKS: Duration = seconds(5);
const CONNECTING: Duration = seconds(30);
/// After 20 seconds a challenge leaves the list of challenges, so it is made again. Each costs 5 of the day's 200 credits.
const CHALLENGES: usize = 6;
const RENEWAL: Duration = seconds(22);
/// Long enough for nobody to watch the clock.
const CLOCK: TimeControl = TimeControl::Clock { limit: seconds(30 * 60), increment: Duration::ZERO };

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    /// The bot has opened no stream, since that would close a daemon's.
    Looking {
        looks: u32,
    },
    Connecting,
    Challenging {
        sent: usize,
    },
    Started(GameId),
}

pub struct Invitation {
    bot: UserId,
    step: Step,
    /// When to take the next step. There is none while a request is under way.
    due: Option<Time>,
    challenges: Vec<GameId>,
    /// The latest game to have started, whose challenge may not be known yet.
    latest: Option<GameInfo>,
}

impl Invitation {
    pub fn new(bot: UserId, now: Time) -> Self {
        Self { bot, step: Step::Looking { looks: 0 }, due: Some(now), challenges: Vec::new(), latest: None }
    }

    pub fn may_connect(&self) -> bool {
        !matches!(self.step, Step::Looking { .. })
    }

    pub fn game(&self) -> Option<GameId> {
        if let Step::Started(game) = self.step { Some(game) } else { None }
    }

    pub fn deadline(&self) -> Option<Time> {
        self.due
    }

    /// The challenge to withdraw if the rehearsal ends before its game has begun.
    pub fn open_challenge(&self) -> Option<GameId> {
        self.challenges.last().copied().filter(|_| self.game().is_none())
    }

    /// The event stream is open.
    pub fn connected(&mut self, now: Time) {
        if self.step == Step::Connecting {
            (self.step, self.due) = (Step::Challenging { sent: 0 }, Some(now));
        }
    }

    /// Takes a line of the event stream, which may come before the reply to the challenge.
    pub fn hear(&mut self, line: &wire::Event, venue: &Venue, checklist: &mut Checklist) {
        let Step::Challenging { .. } = self.step else { return };
        match line {
            wire::Event::Challenge { challenge, .. } => {
                let id = |player: &Option<wire::Player>| player.as_ref()?.id;
                if (id(&challenge.challenger), id(&challenge.dest_user))
                    == (Some(self.bot), Some(venue.operator))
                {
                    self.challenges.push(challenge.id);
                }
            }
            wire::Event::GameStart { game } if self.challenges.contains(&game.game_id) => {
                (self.step, self.due) = (Step::Started(game.game_id), None);
            }
            wire::Event::GameStart { game } => self.latest = Some(game.clone()),
            wire::Event::ChallengeDeclined { challenge } if self.challenges.contains(&challenge.id) => {
                self.challenges.clear();
                let what = format!("{} declined the challenge", venue.operator);
                checklist.stop(Fault::new(what, "Rehearse again, and accept it."));
            }
            _ => {}
        }
    }

    /// Takes the reply to its request. Returns the game, if that started before the reply came.
    pub fn answered(
        &mut self,
        result: Result<Reply, Failure>,
        venue: &Venue,
        checklist: &mut Checklist,
        now: Time,
    ) -> Option<GameInfo> {
        match (self.step, result) {
            (Step::Looking { looks }, Ok(Reply::Bots(online))) if online.contains(&self.bot) => {
                if looks == 1 {
                    checklist.tell(format!(
                        "The server lists {} as connected. Waiting for that to end.",
                        self.bot
                    ));
                }
                self.due = Some(now + BETWEEN_LOOKS);
            }
            (Step::Looking { .. }, Err(failure)) if !failure.is_final() => checklist.stop(Fault::new(
                format!("the server did not say whether {} is connected already: {failure}", self.bot),
                "Rehearse again in a minute.",
            )),
            // A server without that list has nothing to say against it.
            (Step::Looking { .. }, _) => (self.step, self.due) = (Step::Connecting, Some(now + CONNECTING)),
            (Step::Challenging { sent }, Ok(Reply::Challenge(challenge))) => {
                if let Some(game) = self.latest.take_if(|game| game.game_id == challenge.id) {
                    self.step = Step::Started(game.game_id);
                    return Some(game);
                }
                let (name, address) = (venue.operator, format!("{}/{}", venue.site, challenge.id));
                checklist.tell(match sent {
                    1 => format!("Signed in as {name}, accept the bot's challenge: {address}"),
                    _ => format!("A new challenge has replaced that one. Accept this one: {address}"),
                });
                self.challenges.push(challenge.id);
                self.due = Some(now + RENEWAL);
            }
            (Step::Challenging { .. }, Err(failure)) => {
                let remedy = match failure.status() {
                    Some(400 | 404) => format!(
                        "Check the name. Signed in to that account, let registered players challenge it{}",
                        venue.link("preferences/privacy")
                    ),
                    Some(429) => {
                        "The bot may challenge five people a minute, and forty a day. Try later.".to_owned()
                    }
                    _ => "Run `trapchess check`, and rehearse again.".to_owned(),
                };
                checklist.stop(Fault::new(
                    format!("{} could not be challenged: {failure}", venue.operator),
                    remedy,
                ));
            }
            _ => {}
        }
        None
    }

    /// Takes the next step if it is due, and returns the request that it needs.
    pub fn advance(&mut self, venue: &Venue, checklist: &mut Checklist, now: Time) -> Option<Request> {
        self.due.take_if(|due| *due <= now)?;
        let obstacle = match self.step {
            Step::Looking { looks: LOOKS } => rival(&format!("the server lists {} as connected", self.bot)),
            Step::Looking { looks } => {
                self.step = Step::Looking { looks: looks + 1 };
                return Some(Request::OnlineBots(vec![self.bot]));
            }
            Step::Connecting => {
                Fault::new("the event stream did not open", "Run `trapchess check`. The log has the cause.")
            }
            Step::Challenging { sent: CHALLENGES } => Fault::new(
                format!("{} did not accept the challenge", venue.operator),
                format!("Sign in to {} as {} first, and rehearse again.", venue.site, venue.operator),
            ),
            Step::Challenging { sent } => {
                self.step = Step::Challenging { sent: sent + 1 };
                let (opponent, color) = (venue.operator, ColorChoice::Black);
                return Some(Request::Challenge { opponent, time_control: CLOCK, color });
            }
            Step::Started(_) => return None,
        };
        checklist.stop(obstacle);
        None
    }
}

/// Another program has the account, as `sign` shows.
pub fn rival(sign: &str) -> Fault {
    let remedy = "An account has one event stream. Stop the daemon, wherever it runs, and rehearse again.";
    Fault::new(format!("a daemon seems to be running for this account: {sign}"), remedy)
}
