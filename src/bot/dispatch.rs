//! The bot as a whole: routes each event to the part that it concerns, and keeps the deadlines.
//!
//! An event touches one game, so its cost does not depend on how many are running.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use tracing::{debug, info, warn};

use super::context::Context;
use super::game::LiveGame;
use super::link::Link;
use super::lobby::{Lobby, Seat};
use super::outbox::{self, Finished};
use super::time::seconds;
use super::{
    Action, Event, Failure, GameStatus, Observation, Record, Reply, Request, Settings, Status, StreamEvent,
    Ticket, Time,
};
use crate::engine::Report;
use crate::wire::{self, Account, GameId, GameInfo};

/// How often the games are compared with the server's list.
const RECONCILE: Duration = seconds(300);
/// A list this long may have been cut short.
const LIST_CAP: usize = 50;
/// Games followed beyond the operator's limits, which resumed games may pass.
const SPARE_GAMES: usize = 1000;
/// How many finished games are remembered, so that a stale listing does not start one again.
const RECENT_GAMES: usize = 256;
/// Time for the resumed games to load, so that the most urgent of them thinks first.
const ROLL_CALL: Duration = seconds(1);
/// Time for last words and declines once draining is over.
const FAREWELL: Duration = seconds(2);
/// This many clean ends in a row look like another daemon evicting ours.
const EVICTIONS: u32 = 3;
/// A rival that backs off as we do has returned within this time.
const UNCONTESTED: Duration = seconds(150);

enum Phase {
    Running,
    Draining { until: Time },
    Leaving { until: Time },
    Gone,
}

pub struct Bot {
    account: Arc<Account>,
    settings: Arc<Settings>,
    context: Context,
    link: Link,
    lobby: Lobby,
    games: HashMap<GameId, LiveGame>,
    recent: VecDeque<GameId>,
    /// When each game next wants to be advanced, and when the bot itself does.
    alarms: BTreeSet<(Time, GameId)>,
    alarm: Option<Time>,
    phase: Phase,
    connected: bool,
    connected_since: Time,
    evictions: u32,
    reconcile_at: Time,
    roll_call_ends: Time,
}

impl Bot {
    /// A bot that starts at its first event, and resumes the `unfinished` games of an earlier run.
    pub fn new(
        account: &Account,
        settings: Settings,
        seed: u64,
        mut unfinished: Vec<Record>,
        now: Time,
    ) -> Self {
        let mut context = Context::new(seed, now);
        let mut bot = Self {
            account: Arc::new(account.clone()),
            settings: Arc::new(settings),
            link: Link::new(None, &mut context),
            context,
            lobby: Lobby::default(),
            games: HashMap::new(),
            recent: VecDeque::new(),
            alarms: BTreeSet::new(),
            alarm: Some(now),
            phase: Phase::Running,
            connected: false,
            connected_since: now,
            evictions: 0,
            reconcile_at: now + RECONCILE,
            roll_call_ends: now + if unfinished.is_empty() { Duration::ZERO } else { ROLL_CALL },
        };
        unfinished.sort_by_key(|record| record.last_clock().unwrap_or(Duration::MAX));
        for record in unfinished {
            let clock = record.clock.map(|clock| record.last_clock().unwrap_or(clock.initial));
            bot.follow(record.id, Seat::of_record(&record), clock, Some(record));
        }
        bot
    }

    /// Takes one event and returns what to do about it. `now` must not run backwards.
    pub fn handle(&mut self, event: Event, now: Time) -> Vec<Action> {
        if matches!(self.phase, Phase::Gone) {
            return Vec::new();
        }
        self.context.now = self.context.now.max(now);
        match event {
            Event::Tick => {}
            Event::Stream(ticket, news) => match ticket.game {
                Some(id) => self.visit(id, |game, context| game.hear(ticket, news, context)),
                None => self.hear(ticket, news),
            },
            Event::Answered(ticket, result) => match ticket.game {
                Some(id) => self.visit(id, |game, context| game.answered(ticket, result, context)),
                None => self.answered(ticket, result),
            },
            Event::Searched(ticket, report) => self.searched(ticket, Some(&report)),
            Event::SearchFailed(ticket) => self.searched(ticket, None),
            Event::Recalled(ticket, memory) => {
                if let Some(id) = ticket.game {
                    self.visit(id, |game, context| game.recalled(ticket, memory, context));
                }
            }
            Event::Reload(settings) => self.settings = Arc::from(settings),
            Event::Shutdown => self.shut_down(),
        }
        self.advance();
        mem::take(&mut self.context.actions)
    }

    /// When to send [`Event::Tick`], unless another event comes first.
    pub fn next_deadline(&self) -> Option<Time> {
        let game = self.alarms.first().map(|&(moment, _)| moment);
        game.into_iter().chain(self.alarm).min().filter(|_| !matches!(self.phase, Phase::Gone))
    }

    pub fn status(&self) -> Status {
        Status {
            connected: self.connected,
            since: self.connected_since,
            problem: self.link.problem().map(str::to_owned),
            rival_suspected: self.evictions >= EVICTIONS,
            draining: !matches!(self.phase, Phase::Running),
            games: self.games.len(),
            queued: self.lobby.queued(),
            lag: self.context.lag.usual(),
        }
    }

    /// The name of the opponent in a game that has been loaded, in lower case.
    pub fn opponent(&self, id: GameId) -> Option<String> {
        Some(self.games.get(&id)?.status(self.context.now)?.opponent.to_lowercase())
    }

    /// The games that have been loaded, by id.
    pub fn games(&self, now: Time) -> Vec<GameStatus> {
        let mut games: Vec<GameStatus> = self.games.values().filter_map(|game| game.status(now)).collect();
        games.sort_by_key(|game| game.id);
        games
    }

    fn hear(&mut self, ticket: Ticket, news: StreamEvent) {
        if !self.link.hears(ticket, self.context.now) {
            return;
        }
        match news {
            StreamEvent::Opened | StreamEvent::KeepAlive => self.link.go_live(self.context.now),
            StreamEvent::Account(line) => {
                self.link.go_live(self.context.now);
                self.read(line);
            }
            // It may have been a game's start, which the list will show.
            StreamEvent::Unreadable | StreamEvent::Game(_) => {
                self.reconcile_at = self.reconcile_at.min(self.context.now + seconds(5));
            }
            StreamEvent::Ended => {
                self.evictions += 1;
                if self.evictions == EVICTIONS {
                    warn!(
                        "the server keeps closing the event stream, as it does when a second daemon uses the same \
                         token; stop the other one, or give each its own account"
                    );
                }
                self.link.lose(&Failure::Unknown("the server closed it".to_owned()), &mut self.context);
            }
            StreamEvent::Failed(failure) => self.link.lose(&failure, &mut self.context),
        }
    }

    fn read(&mut self, line: wire::Event) {
        match line {
            wire::Event::GameStart { game } => self.listed(&game),
            wire::Event::GameFinish { game } => {
                self.lobby.withdrawn(game.game_id, &mut self.context);
                self.visit(game.game_id, |game, context| game.reported_over(context.now));
            }
            wire::Event::Challenge { challenge, .. } => {
                let outgoing =
                    challenge.challenger.as_ref().is_some_and(|from| from.id == Some(self.account.id));
                if !outgoing && !self.games.contains_key(&challenge.id) {
                    self.lobby.challenged(&challenge, &self.settings, &mut self.context);
                }
            }
            wire::Event::ChallengeCanceled { challenge } | wire::Event::ChallengeDeclined { challenge } => {
                self.lobby.withdrawn(challenge.id, &mut self.context);
            }
            wire::Event::Unknown => {}
        }
    }

    fn answered(&mut self, ticket: Ticket, result: Result<Reply, Failure>) {
        if result.as_ref().is_err_and(Failure::is_rate_limit) {
            self.context.observe(Observation::RateLimited);
        }
        self.context.outbox.answered(ticket, result, self.context.now);
    }

    /// Tells whoever queued a request what became of it.
    fn deliver(&mut self, finished: &Finished) {
        match (&finished.request, &finished.result, finished.line) {
            (Request::Accept(id), ..) => self.lobby.accept_answered(*id, finished, &mut self.context),
            (Request::Chat { game, .. }, result, Some(line)) => {
                let delivered = result.is_ok() || finished.in_doubt;
                self.visit(*game, |game, context| game.spoken(line, delivered, context));
            }
            (_, Ok(Reply::Games(listing)), _) => self.reconcile(listing),
            _ => {}
        }
    }

    fn searched(&mut self, ticket: Ticket, report: Option<&Report>) {
        if let Some(id) = ticket.game {
            self.visit(id, |game, context| game.searched(ticket, report, context));
        }
    }

    /// Starts the games that we had missed. Absence from the list only prompts a look at a game's stream.
    fn reconcile(&mut self, listing: &[GameInfo]) {
        if listing.len() < LIST_CAP {
            let listed: HashSet<GameId> = listing.iter().map(|game| game.game_id).collect();
            let absent: BTreeSet<GameId> =
                self.games.keys().filter(|id| !listed.contains(id)).copied().collect();
            for id in absent {
                self.visit(id, LiveGame::check);
            }
        }
        listing.iter().for_each(|game| self.listed(game));
    }

    /// The server says that a game is running, which it repeats at every reconnection.
    fn listed(&mut self, game: &GameInfo) {
        let id = game.game_id;
        if self.games.contains_key(&id) || self.recent.contains(&id) {
            return;
        }
        let limits = &self.settings.challenges;
        if self.games.len() >= limits.max_games + limits.max_correspondence + SPARE_GAMES {
            return debug!(game = %id, "too many games to follow another");
        }
        // Those that come in a batch with the event stream's opening are resumed games.
        if !self.lobby.slots.holds(id) && self.link.age(self.context.now).is_some_and(|age| age < ROLL_CALL) {
            self.roll_call_ends = self.context.now + ROLL_CALL;
        }
        let seat = Seat::of_listing(game);
        let clock = game.seconds_left.filter(|_| seat.real_time).map(|left| seconds(left.into()));
        self.follow(id, seat, clock, None);
    }

    fn follow(&mut self, id: GameId, seat: Seat, clock: Option<Duration>, record: Option<Record>) {
        self.lobby.started(id);
        let (account, settings) = (Arc::clone(&self.account), Arc::clone(&self.settings));
        self.games.insert(id, LiveGame::new(id, seat, record, account, settings, &mut self.context));
        self.visit(id, |game, context| game.expect_clock(clock, context.now));
    }

    /// Lets `change` tell a game something, advances the game, and books what it needs next.
    fn visit(&mut self, id: GameId, change: impl FnOnce(&mut LiveGame, &mut Context)) {
        let Some(game) = self.games.get_mut(&id) else { return };
        let _span = game.span().entered();
        if let Some(moment) = game.alarm {
            self.alarms.remove(&(moment, id));
        }
        change(game, &mut self.context);
        game.advance(self.lobby.slots.is_thinking(id), &mut self.context);
        self.lobby.slots.set(id, game.seat());
        self.lobby.slots.set_need(id, game.slot_needed_by());
        if !game.is_done() {
            self.alarms.extend(game.alarm.map(|moment| (moment, id)));
        } else if self.games.remove(&id).is_some_and(|game| game.proved_over()) {
            self.recent.truncate(RECENT_GAMES - 1);
            self.recent.push_front(id);
        }
    }

    fn shut_down(&mut self) {
        let now = self.context.now;
        if matches!(self.phase, Phase::Running) {
            let (games, drain) = (self.lobby.slots.real_time(), self.settings.shutdown.drain);
            if games > 0 && !drain.is_zero() {
                let drain = humantime::format_duration(drain);
                info!(games, "playing on for up to {drain}; a second signal stops at once");
            }
            self.lobby.close(&mut self.context);
            self.phase = Phase::Draining { until: now + drain };
        } else {
            self.phase = Phase::Leaving { until: now };
        }
    }

    fn advance(&mut self) {
        while let Some(finished) = self.context.outbox.next_finished(self.context.now) {
            self.deliver(&finished);
        }
        while let Some(&(_, id)) = self.alarms.first().filter(|(moment, _)| *moment <= self.context.now) {
            self.visit(id, |_, _| {});
        }
        while self.context.now >= self.roll_call_ends
            && let Some(id) = self.lobby.slots.grant(&self.settings.challenges)
        {
            self.visit(id, |_, _| {});
        }
        self.context.take_alarm();
        if self.lobby.slots.anyone_waits() {
            self.context.reached(self.roll_call_ends);
        }
        self.advance_link();
        self.lobby.advance(&self.settings.challenges, self.connected, &mut self.context);
        self.advance_outbox();
        self.advance_shutdown();
        let outbox = self.context.outbox.deadline(self.context.now);
        self.alarm = self.context.take_alarm().into_iter().chain(outbox).min();
    }

    fn advance_outbox(&mut self) {
        if self.context.outbox.is_ready(self.context.now) {
            let ticket = self.context.ticket(None);
            let send = |request| Action::Send { ticket, request, timeout: outbox::TIMEOUT };
            self.context.actions.extend(self.context.outbox.send(ticket).map(send));
        }
    }

    fn advance_link(&mut self) {
        let now = self.context.now;
        self.link.advance(&mut self.context);
        if self.connected != self.link.is_live() {
            (self.connected, self.connected_since) = (self.link.is_live(), now);
        }
        if self.link.age(now).is_some_and(|age| age >= UNCONTESTED) {
            self.evictions = 0;
        }
        while self.connected && self.context.reached(self.reconcile_at) {
            self.reconcile_at = now + RECONCILE;
            self.context.outbox.push(Request::ListGames, now);
        }
    }

    fn advance_shutdown(&mut self) {
        if let Phase::Draining { until } = self.phase
            && (self.lobby.slots.real_time() == 0 || self.context.reached(until))
        {
            self.phase = Phase::Leaving { until: self.context.now + FAREWELL };
        }
        // A game that the event stream has reported over may still be waiting for its final state.
        if let Phase::Leaving { until } = self.phase
            && (self.context.reached(until)
                || self.context.outbox.is_idle() && !self.games.values().any(LiveGame::is_ending))
        {
            self.phase = Phase::Gone;
            self.context.actions.push(Action::Exit);
        }
    }
}
