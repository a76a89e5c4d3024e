//! The challenges and games of the bot's account, and what each call does to them.

use std::collections::BTreeMap;
use std::mem;
use std::time::Duration;

use super::account::{Account, User};
use super::call::{Answer, Call, Invitation, News, Refused, Verb};
use super::limits::Limits;
use super::table::Table;
use crate::wire::{
    self, Challenge, ChallengeList, ChallengeStatus, Color, DeclineReason, GameEvent, GameId, PastChatLine,
    Player, TimeControl, UserId,
};

const LONGEST_LIST: usize = 50;
/// The bot's own challenge to a game with a clock can be accepted for this long. No event announces its expiry.
const LAPSE: Duration = Duration::from_secs(3 * 3600);
/// A new event stream begins with at most this many lines; older ones are dropped.
const REPLAY_BUFFER: usize = 32;
const CHAT_HISTORY: usize = 150;
const PLAY: &[&str] = &["bot:play"];

/// The model of Lichess: the bot's account, its challenges and its games.
#[derive(Default)]
pub struct Server {
    pub account: Account,
    pub limits: Limits,
    pub users: BTreeMap<UserId, User>,
    /// The challenges that wait for the bot's answer.
    pub challenges: Vec<Challenge>,
    /// The bot's own challenges, each with the time when it was sent.
    pub outgoing: Vec<(Duration, Challenge)>,
    pub tables: BTreeMap<GameId, Table>,
    /// Lines that the event stream has yet to carry.
    pub lines: Vec<wire::Event>,
    invitations: usize,
}

/// What the other accounts do.
impl Server {
    /// Makes an account known, so that the bot can challenge it.
    pub fn register(&mut self, user: impl Into<User>) {
        let user = user.into();
        self.users.insert(user.player.id.unwrap(), user);
    }

    /// Challenges the bot, which hears nothing of it if its preference keeps the challenger out. An
    /// earlier challenge from the same account is cancelled, with no event.
    pub fn challenge(&mut self, challenge: Challenge) {
        if self.account.admits(challenge.challenger.as_ref()) {
            let sender = |it: &Challenge| it.challenger.as_ref().filter(|_| it.rematch_of.is_none())?.id;
            self.challenges
                .retain(|earlier| sender(earlier).is_none() || sender(earlier) != sender(&challenge));
            self.lines.push(announcement(&challenge));
            self.challenges.push(challenge);
        }
    }

    pub fn cancel(&mut self, id: GameId) {
        if let Ok(challenge) = self.take_challenge(id) {
            self.lines.push(cancellation(challenge));
        }
    }

    /// Accepts a challenge of the bot's, and says whether it still stood.
    pub fn accept(&mut self, id: GameId, now: impl Into<Duration>) -> bool {
        let now = now.into();
        self.lapse(now);
        self.take_outgoing(id).map(|challenge| self.start(challenge, now)).is_ok()
    }

    /// Declines a challenge of the bot's.
    pub fn decline(&mut self, id: GameId, reason: DeclineReason) {
        if let Ok(challenge) = self.take_outgoing(id) {
            self.lines.push(refusal(challenge, reason));
        }
    }

    /// Starts a game without asking.
    pub fn start(&mut self, challenge: Challenge, now: impl Into<Duration>) {
        let table = Table::new(challenge, now.into());
        if table.opponent.is_bot() {
            drop(self.limits.games_against_bots.spend(1, table.started_at));
        }
        self.lines.push(wire::Event::GameStart { game: table.info() });
        self.tables.insert(table.challenge.id, table);
    }

    pub fn running(&self) -> impl Iterator<Item = &Table> {
        self.tables.values().filter(|table| !table.is_over())
    }

    /// The game, with the bot's preference as it now is.
    pub fn table(&mut self, id: GameId) -> Result<&mut Table, Refused> {
        let table = self.tables.get_mut(&id).ok_or(Refused::new(404, "No such game"))?;
        table.bot_allows_takebacks = self.account.allows_takebacks(table.challenge.rated);
        Ok(table)
    }

    /// Ends games whose clock has run out, and expires old challenges.
    pub fn advance(&mut self, now: impl Into<Duration>) {
        let now = now.into();
        self.tables.values_mut().for_each(|table| table.run_clock(now));
        self.lapse(now);
    }
}

/// What the bot does, and what its streams carry.
impl Server {
    /// Opens the stream of `game`, or the event stream, and returns what it begins with.
    pub fn open(&mut self, game: Option<GameId>, now: impl Into<Duration>) -> Result<Vec<News>, Refused> {
        let now = now.into();
        self.admit(now)?;
        let Some(id) = game else {
            self.account.require(&["bot:play", "challenge:read"])?;
            self.limits.event_streams.spend(1, now)?;
            return Ok(self.backlog().into_iter().map(News::Account).collect());
        };
        self.account.require(PLAY)?;
        let table = self.table(id)?;
        table.run_clock(now);
        let full = News::Game(GameEvent::GameFull(Box::new(table.full())));
        Ok([full].into_iter().chain(table.is_over().then_some(News::End)).collect())
    }

    /// What a new event stream begins with. The bot's own challenges and rematch offers are not among it.
    pub fn backlog(&self) -> Vec<wire::Event> {
        let running = self.running().map(|table| wire::Event::GameStart { game: table.info() });
        let stored = self.challenges.iter().filter(|challenge| challenge.rematch_of.is_none());
        let mut lines: Vec<_> = running.chain(stored.map(announcement)).collect();
        lines.split_off(lines.len().saturating_sub(REPLAY_BUFFER))
    }

    /// Takes what the streams have yet to carry: each game's, and then the event stream's.
    pub fn news(&mut self) -> Vec<(Option<GameId>, News)> {
        let mut news = Vec::new();
        for (&id, table) in &mut self.tables {
            for line in mem::take(&mut table.lines) {
                let is_last = matches!(&line, GameEvent::GameState(state) if state.status.is_over());
                news.push((Some(id), News::Game(line)));
                if is_last {
                    news.push((Some(id), News::End));
                    self.lines.push(wire::Event::GameFinish { game: table.info() });
                }
            }
        }
        news.extend(self.lines.drain(..).map(|line| (None, News::Account(line))));
        news
    }

    pub fn answer(&mut self, call: Call, now: impl Into<Duration>) -> Result<Answer, Refused> {
        let now = now.into();
        self.admit(now)?;
        self.lapse(now);
        match call {
            Call::Account => {
                self.limits.account_reads.spend(1, now)?;
                Ok(Answer::Account { is_bot: self.account.is_bot, bio: self.account.bio.clone() })
            }
            Call::Preferences => {
                self.account.require(&["preference:read"])?;
                let Account { takeback, challenge, .. } = self.account;
                Ok(Answer::Preferences { takeback, challenge: challenge as u8 })
            }
            Call::ListGames(most) => Ok(Answer::Games(self.list_games(most, now))),
            Call::ListChallenges => {
                self.account.require(&["challenge:read"])?;
                let outgoing = self.outgoing.iter().map(|(_, challenge)| challenge.clone()).collect();
                Ok(Answer::Challenges(ChallengeList { incoming: self.challenges.clone(), outgoing }))
            }
            Call::OnlineBots => {
                let online = self.users.values().filter(|user| user.is_online && user.player.is_bot());
                let listed = online.filter(|user| user.has_biography).map(|user| user.player.clone());
                let is_listed = now < self.account.online_until && !self.account.bio.is_empty();
                Ok(Answer::Bots(listed.chain(is_listed.then(|| self.account.player())).collect()))
            }
            Call::Statuses(ids) => {
                let others = self.users.values().map(|user| (user.player.clone(), user.is_online));
                let all = others.chain([(self.account.player(), now < self.account.online_until)]);
                Ok(Answer::Statuses(all.filter(|(player, _)| player.is_among(&ids)).collect()))
            }
            _ if self.account.require(PLAY).is_err() => Err(Refused::new(403, "Missing scope: bot:play")),
            Call::Upgrade => self.account.upgrade().map(|()| Answer::Ok),
            Call::Challenge(invitation) => self.invite(&invitation, now).map(Answer::Challenge),
            Call::Cancel(id) => self.withdraw(id, now).map(|()| Answer::Ok),
            Call::Accept(id) => self.accept_for_bot(id, now).map(|()| Answer::Ok),
            Call::Decline(id) => self.take_challenge(id).map(|_| Answer::Ok),
            Call::Chat(id, room, text) => {
                let table = self.table(id)?;
                table.run_clock(now);
                table.chat_of_bot(room, &text).map(|()| Answer::Ok)
            }
            Call::ChatHistory(id) => {
                let lines = self.table(id)?.players_chat().map(|(_, line)| line.clone());
                let mut lines: Vec<_> =
                    lines.map(|line| PastChatLine { user: line.username, text: line.text }).collect();
                Ok(Answer::Chat(lines.split_off(lines.len().saturating_sub(CHAT_HISTORY))))
            }
            Call::Play(id, verb) => {
                let table = self.table(id)?;
                table.command(table.bot, verb, now).map(|()| Answer::Ok)
            }
        }
    }

    /// Checks the rate limit, and then the token.
    fn admit(&mut self, now: Duration) -> Result<(), Refused> {
        self.limits.address.spend(1, now)?;
        (!self.account.revoked).then_some(()).ok_or(Refused::new(401, "No such token"))
    }

    /// The most urgent first, as on Lichess: those where the bot is to move, by the time that it has left.
    fn list_games(&mut self, most: usize, now: Duration) -> Vec<wire::GameInfo> {
        self.advance(now);
        let mut games: Vec<_> = self.running().map(Table::info).collect();
        games.sort_by_key(|game| (!game.is_my_turn, game.seconds_left.unwrap_or(u32::MAX)));
        games.truncate(most.min(LONGEST_LIST));
        games
    }

    fn accept_for_bot(&mut self, id: GameId, now: Duration) -> Result<(), Refused> {
        let challenge = self.challenges.iter().find(|challenge| challenge.id == id);
        if challenge.and_then(|challenge| challenge.challenger.as_ref()).is_some_and(Player::is_bot) {
            self.limits.allow_game_against_bot(now)?;
        }
        self.take_challenge(id).map(|challenge| self.start(challenge, now))
    }

    fn invite(&mut self, invitation: &Invitation, now: Duration) -> Result<Box<Challenge>, Refused> {
        let user = self.users.get(&invitation.to).ok_or(Refused::new(400, "No such user"))?;
        let cost = match user {
            User { follows_bot: true, .. } => 0,
            User { player, .. } if player.is_bot() => 1,
            _ => 5,
        };
        self.limits.credits_a_minute.spend(cost, now)?;
        self.limits.credits_a_day.spend(cost, now)?;
        if user.player.is_bot() {
            self.limits.allow_game_against_bot(now)?;
        }
        if user.is_capped {
            let capped_for = Some(Duration::from_secs(3600));
            return Err(Refused {
                capped_for,
                ..Refused::new(400, "They played 100 games against bots today")
            });
        } else if !user.takes_challenges {
            return Err(Refused::new(400, "They do not accept challenges"));
        }
        self.invitations += 1;
        let id = format!("out{:05}", self.invitations).parse().unwrap();
        let by_turns = [Color::Black, Color::White][self.invitations % 2];
        let challenge = Challenge {
            challenger: Some(self.account.player()),
            dest_user: Some(user.player.clone()),
            rated: invitation.rated,
            final_color: Some(invitation.color.unwrap_or(by_turns)),
            ..Challenge::new(id, invitation.time_control)
        };
        self.lines.push(announcement(&challenge));
        self.outgoing.retain(|(_, earlier)| earlier.dest_user != challenge.dest_user);
        self.outgoing.push((now, challenge.clone()));
        Ok(Box::new(challenge))
    }

    /// Cancels a challenge of the bot's, or aborts the game that it has become.
    fn withdraw(&mut self, id: GameId, now: Duration) -> Result<(), Refused> {
        if let Ok(challenge) = self.take_outgoing(id) {
            self.lines.push(cancellation(challenge));
            return Ok(());
        }
        let table = self.table(id)?;
        table.command(table.bot, Verb::Abort, now)
    }

    fn lapse(&mut self, now: Duration) {
        self.outgoing.retain(|(made, challenge)| {
            now < *made + LAPSE || !matches!(challenge.time_control, TimeControl::Clock { .. })
        });
    }

    fn take_challenge(&mut self, id: GameId) -> Result<Challenge, Refused> {
        self.challenges.extract_if(.., |challenge| challenge.id == id).next().ok_or(Refused::NOT_FOUND)
    }

    fn take_outgoing(&mut self, id: GameId) -> Result<Challenge, Refused> {
        let found = self.outgoing.extract_if(.., |(_, challenge)| challenge.id == id).next();
        found.map(|(_, challenge)| challenge).ok_or(Refused::NOT_FOUND)
    }
}

fn announcement(challenge: &Challenge) -> wire::Event {
    wire::Event::Challenge { challenge: Box::new(challenge.clone()), compat: None }
}

fn cancellation(challenge: Challenge) -> wire::Event {
    let challenge = Box::new(Challenge { status: ChallengeStatus::Canceled, ..challenge });
    wire::Event::ChallengeCanceled { challenge }
}

fn refusal(challenge: Challenge, reason: DeclineReason) -> wire::Event {
    let (status, decline_reason_key) = (ChallengeStatus::Declined, Some(reason.key().to_lowercase()));
    wire::Event::ChallengeDeclined {
        challenge: Box::new(Challenge { status, decline_reason_key, ..challenge }),
    }
}
