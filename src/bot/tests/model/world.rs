//! A simulated world on a fake clock: the bot, a stand-in for the daemon, a network and the Lichess model.

use std::collections::{BTreeMap, VecDeque};
use std::mem;
use std::time::Duration;

use super::adapter::serve;
use super::audit::InvariantChecker;
use super::lichess::{BOT_NAME, Server};
use crate::bot::rehearsal::{Rehearsal, RehearsalConfig};
use crate::bot::time::{millis, seconds};
use crate::bot::{
    Action, Bot, Event, LobbyState, OpponentProfile, Record, Reply, Request, RequestId, SearchKind, Settings,
    StreamEvent, Time,
};
use crate::engine::{self, Line, Report, Score};
use crate::wire::{Account, Capabilities, GameId, RequestError, UserId};

const KEEP_ALIVE: Duration = seconds(7);

/// What can go wrong with a request.
#[derive(Clone, Debug)]
pub enum RequestFault {
    /// The request is not carried out, and fails with this error.
    Fails(RequestError),
    /// The request is not carried out, but is answered with 200.
    Ignored,
    /// The request is not carried out, and times out.
    Hangs,
    /// The request is carried out, and the connection is then reset.
    ReplyLost,
    /// The request is carried out, and the reply never comes.
    ReplyHangs,
    /// The request takes this much longer to arrive.
    Late(Duration),
}

/// A predicate that selects requests.
pub type RequestFilter = fn(&Request) -> bool;

/// Changes an event on its way into the bot, knowing what the bot has done so far.
pub type EventRewriter = Box<dyn Fn(Event, &[(Time, Action)]) -> Event>;

/// Stands in for the engine.
pub struct FakeEngine {
    /// Moves to choose, in order. After them it chooses at random.
    pub plan: VecDeque<String>,
    pub score: Score,
    pub doubt: f32,
    /// The fraction of its soft time limit that a search takes. 1000 means that it never finishes.
    pub effort: f64,
}

/// Something that the simulated network will do at a given time.
enum ScheduledItem {
    Deliver(Event),
    Connect(RequestId),
    Arrive { request_id: RequestId, request: Request, fault: Option<RequestFault>, gives_up: Time },
}

/// An open stream in the simulated network.
struct Stream {
    silent: bool,
    /// When the last line will have arrived. Lines keep their order, however their delays differ.
    clear_at: Time,
}

/// The bot with its simulated daemon, network and server.
pub struct World {
    pub now: Time,
    pub bot: Bot,
    /// If set, the rehearsal is run instead of the bot.
    pub rehearsal: Option<Rehearsal>,
    pub server: Server,
    /// What the bot is told of the server, from its next restart on.
    pub capabilities: Capabilities,
    pub engine: FakeEngine,
    pub records: BTreeMap<GameId, Record>,
    pub profiles: BTreeMap<UserId, OpponentProfile>,
    pub lobby: LobbyState,
    pub store_works: bool,
    /// What every review finds.
    pub lessons: Option<crate::analysis::Lessons>,
    /// The shortest and the longest one-way network delay.
    pub delay: (Duration, Duration),
    pub offline: bool,
    /// While this is set, every request and every opening of a stream fails with this error.
    pub outage: Option<RequestError>,
    /// Each fault hits the next request that its filter matches.
    pub faults: Vec<(RequestFilter, RequestFault)>,
    /// Events with which the next streams fail as soon as they are opened. `true` selects a game's stream.
    pub openings: Vec<(bool, StreamEvent)>,
    /// Everything that the bot has done.
    pub log: Vec<(Time, Action)>,
    pub audit: InvariantChecker,
    /// Changes events after the invariant checker has seen them, which simulates a bug in the bot.
    pub tamper: Option<EventRewriter>,
    pub random: fastrand::Rng,
    pending_items: BTreeMap<(Time, u64), ScheduledItem>,
    serial: u64,
    streams: BTreeMap<RequestId, Stream>,
    next_keep_alive: Time,
}

const LICHESS: Capabilities = Capabilities { is_lichess: true, ..Capabilities::FULL };

fn account() -> Account {
    Account { id: BOT_NAME.parse().unwrap(), username: BOT_NAME.to_owned(), title: None, profile: None }
}

impl World {
    pub fn new(settings: Settings, seed: u64) -> Self {
        let mut audit = InvariantChecker::default();
        audit.restarted(&settings);
        Self {
            now: Time::default(),
            bot: Bot::new(&account(), LICHESS, settings, seed, Vec::new(), Time::default()),
            rehearsal: None,
            server: Server::default(),
            capabilities: LICHESS,
            engine: FakeEngine {
                plan: VecDeque::new(),
                score: Score::Centipawns(60),
                doubt: 0.5,
                effort: 0.01,
            },
            records: BTreeMap::new(),
            profiles: BTreeMap::new(),
            lobby: LobbyState::default(),
            store_works: true,
            lessons: None,
            delay: (millis(10), millis(10)),
            offline: false,
            outage: None,
            faults: Vec::new(),
            openings: Vec::new(),
            log: Vec::new(),
            audit,
            tamper: None,
            random: fastrand::Rng::with_seed(seed),
            pending_items: BTreeMap::new(),
            serial: 0,
            streams: BTreeMap::new(),
            next_keep_alive: Time(KEEP_ALIVE),
        }
    }

    /// A world in which the bot rehearses against `operator`.
    pub fn rehearsing(settings: Settings, operator: &str) -> Self {
        let config = RehearsalConfig {
            site: "https://lichess.test".to_owned(),
            server: LICHESS,
            operator: operator.parse().unwrap(),
        };
        let mut world = Self::new(settings.clone(), 1);
        world.rehearsal = Some(Rehearsal::new(&account(), settings, config, world.now));
        world.audit.is_rehearsal = true;
        world
    }

    /// Lets `duration` pass, jumping from one thing that happens to the next.
    pub fn wait(&mut self, duration: Duration) {
        let end = self.now + duration;
        loop {
            self.carry_lines();
            let item = self.pending_items.first_key_value().map(|(&(moment, _), _)| moment);
            let deadline = self.next_deadline();
            let next = [item, deadline].into_iter().flatten().fold(self.next_keep_alive, Time::min);
            if next > end {
                self.now = end;
                return;
            }
            self.now = self.now.max(next);
            if item == Some(next) {
                let (_, item) = self.pending_items.pop_first().unwrap();
                self.happen(item);
            } else if deadline == Some(next) {
                self.tell_bot(Event::Tick);
            } else {
                self.keep_alive();
            }
        }
    }

    /// Kills the bot, and starts another on the same store after `downtime`.
    pub fn restart(&mut self, settings: Settings, downtime: Duration) {
        self.streams.clear();
        // Requests already on the wire still arrive.
        for item in mem::take(&mut self.pending_items).into_values() {
            if let ScheduledItem::Arrive { request, fault: None, .. } = item {
                drop(serve(&mut self.server, &request, self.now));
            }
        }
        self.now = self.now + downtime;
        self.carry_lines();
        self.audit.restarted(&settings);
        let unfinished = self.records.values().filter(|record| !record.status.is_over()).cloned().collect();
        self.bot =
            Bot::new(&account(), self.capabilities, settings, self.random.u64(..), unfinished, self.now);
        self.bot.restore(self.lobby.clone(), self.now.0);
    }

    pub fn tell_bot(&mut self, event: Event) {
        self.audit.event(&event, self.now);
        let event = match &self.tamper {
            Some(tamper) => tamper(event, &self.log),
            None => event,
        };
        let actions = match &mut self.rehearsal {
            Some(rehearsal) => rehearsal.handle(event, self.now),
            None => self.bot.handle(event, self.now),
        };
        for action in actions {
            self.audit.action(&action, &self.server, self.now);
            self.execute(&action);
            self.log.push((self.now, action));
        }
        assert!(self.next_deadline().is_none_or(|deadline| deadline > self.now), "the bot would spin");
    }

    /// The stream of `game`, or the event stream, stays open and carries nothing more.
    pub fn silence(&mut self, game: Option<GameId>) {
        self.streams
            .iter_mut()
            .filter(|(request_id, _)| request_id.game == game)
            .for_each(|(_, stream)| stream.silent = true);
    }

    /// Sends `news` down the stream of `game`, or the event stream.
    pub fn emit(&mut self, game: Option<GameId>, news: &StreamEvent) {
        let tickets: Vec<RequestId> =
            self.streams.keys().filter(|request_id| request_id.game == game).copied().collect();
        for request_id in tickets {
            self.carry(request_id, news.clone());
        }
    }

    fn next_deadline(&self) -> Option<Time> {
        self.rehearsal.as_ref().map_or_else(|| self.bot.next_deadline(), Rehearsal::next_deadline)
    }

    fn carry(&mut self, request_id: RequestId, news: StreamEvent) {
        let arrival = self.now + self.one_way();
        let Some(stream) = self.streams.get_mut(&request_id).filter(|stream| !stream.silent) else { return };
        stream.clear_at = stream.clear_at.max(arrival);
        stream.silent = matches!(news, StreamEvent::Ended | StreamEvent::Failed(_));
        let moment = stream.clear_at;
        self.schedule(moment, ScheduledItem::Deliver(Event::Stream(request_id, news)));
    }

    fn carry_lines(&mut self) {
        for (game, news) in self.server.news() {
            self.emit(game, &news.into());
        }
    }

    fn keep_alive(&mut self) {
        self.next_keep_alive = self.now + KEEP_ALIVE;
        self.server.advance(self.now);
        for request_id in self.streams.keys().copied().collect::<Vec<_>>() {
            self.carry(request_id, StreamEvent::KeepAlive);
        }
    }

    fn one_way(&mut self) -> Duration {
        self.delay.0 + (self.delay.1 - self.delay.0).mul_f64(self.random.f64())
    }

    fn schedule(&mut self, moment: Time, item: ScheduledItem) {
        self.serial += 1;
        self.pending_items.insert((moment, self.serial), item);
    }

    fn execute(&mut self, action: &Action) {
        let arrival = self.now + self.one_way();
        let unreachable = self.offline.then(|| RequestError::NotSent("connection refused".to_owned()));
        let outage = unreachable.or_else(|| self.outage.clone());
        let (moment, item) = match action.clone() {
            Action::Open(request_id) if let Some(failure) = outage.clone() => {
                (arrival, ScheduledItem::Deliver(Event::Stream(request_id, StreamEvent::Failed(failure))))
            }
            Action::Open(request_id) => (arrival, ScheduledItem::Connect(request_id)),
            Action::Close(request_id) => {
                self.pending_items.retain(
                    |_, item| !matches!(item, ScheduledItem::Connect(opening) if *opening == request_id),
                );
                self.streams.remove(&request_id);
                return;
            }
            Action::Send { request_id, .. } if let Some(failure) = outage => {
                (arrival, ScheduledItem::Deliver(Event::Answered(request_id, Err(failure))))
            }
            Action::Send { request_id, request, timeout } => {
                let index = self.faults.iter().position(|(filter, _)| filter(&request));
                let fault = index.map(|index| self.faults.remove(index).1);
                let extra = if let Some(RequestFault::Late(extra)) = fault { extra } else { Duration::ZERO };
                (
                    arrival + extra,
                    ScheduledItem::Arrive { request_id, request, fault, gives_up: self.now + timeout },
                )
            }
            Action::Think { kind: SearchKind::Ponder, .. } => return,
            Action::Think { request_id, request, kind: SearchKind::SkillEstimate, .. } => (
                self.now + millis(3),
                ScheduledItem::Deliver(Event::Searched(request_id, Box::new(appraise(&request)))),
            ),
            Action::Think { request_id, request, .. } => {
                let budget = request.budget.unwrap();
                let spent = budget.soft.mul_f64(self.engine.effort);
                let spent =
                    if self.engine.effort < 1000.0 { spent.min(budget.hard) } else { seconds(1 << 30) };
                // A cancelled search still sends its result, as a real one may if it ends at that moment.
                (
                    self.now + spent,
                    ScheduledItem::Deliver(Event::Searched(request_id, Box::new(self.think(&request)))),
                )
            }
            Action::Review { request_id, .. } => (
                self.now + seconds(2),
                ScheduledItem::Deliver(Event::Reviewed(request_id, self.lessons.clone().map(Box::new))),
            ),
            Action::LoadOpponent { request_id, opponent, is_person } if self.store_works => {
                let mut memory = self.profiles.get(&opponent).cloned().unwrap_or_default();
                memory.history = Default::default();
                let theirs =
                    self.records.values().filter(|record| is_person && record.opponent.id == Some(opponent));
                theirs.for_each(|record| memory.history.add(record));
                (self.now + millis(1), ScheduledItem::Deliver(Event::OpponentLoaded(request_id, memory)))
            }
            Action::SaveOpponent { opponent, profile } => {
                return drop(self.profiles.insert(opponent, profile));
            }
            Action::Save(record) if self.store_works => return drop(self.records.insert(record.id, *record)),
            Action::SaveLobby(state) => return self.lobby = *state,
            Action::Save(_)
            | Action::Answer(..)
            | Action::LoadOpponent { .. }
            | Action::Cancel(_)
            | Action::Measure(_)
            | Action::CountDecline { .. }
            | Action::Exit => return,
        };
        self.schedule(moment, item);
    }

    fn think(&mut self, request: &engine::Request) -> Report {
        let position = request.game.position();
        let best = match self.engine.plan.pop_front() {
            Some(planned) => position.parse_move(&planned).unwrap(),
            None => self.random.choice(position.legal_moves()).unwrap(),
        };
        self.audit.chosen(&request.game, best);
        let reply = position.after(best).move_set().iter().next();
        let line = Line { score: self.engine.score, moves: [best].into_iter().chain(reply).collect() };
        Report { lines: vec![line], doubt: self.engine.doubt, ..Report::default() }
    }

    fn happen(&mut self, item: ScheduledItem) {
        match item {
            ScheduledItem::Deliver(event) => self.tell_bot(event),
            ScheduledItem::Connect(request_id) => self.connect(request_id),
            ScheduledItem::Arrive { request_id, request, fault, gives_up } => {
                self.arrive(request_id, &request, fault, gives_up)
            }
        }
    }

    fn connect(&mut self, request_id: RequestId) {
        let index = self.openings.iter().position(|&(of_game, _)| of_game == request_id.game.is_some());
        let opening = match index.map(|index| self.openings.remove(index).1) {
            Some(StreamEvent::Failed(failure)) => Err(failure),
            Some(end) => Ok(vec![end]),
            None => match self.server.open(request_id.game, self.now) {
                Ok(news) => Ok(news.into_iter().map(StreamEvent::from).collect()),
                Err(refused) => Err(refused.into()),
            },
        };
        let news = match opening {
            Ok(news) => [vec![StreamEvent::Opened], news].concat(),
            Err(failure) => vec![StreamEvent::Failed(failure)],
        };
        if request_id.game.is_none() {
            self.audit.event_stream_opened(self.now);
        }
        self.streams.insert(request_id, Stream { silent: false, clear_at: self.now });
        news.into_iter().for_each(|news| self.carry(request_id, news));
    }

    fn arrive(
        &mut self,
        request_id: RequestId,
        request: &Request,
        fault: Option<RequestFault>,
        gives_up: Time,
    ) {
        let result = match &fault {
            Some(RequestFault::Fails(failure)) => Err(failure.clone()),
            Some(RequestFault::Ignored | RequestFault::Hangs) => Ok(Reply::Ok),
            _ => {
                self.audit.arrived(request_id, &self.server);
                serve(&mut self.server, request, self.now)
            }
        };
        let back = self.now + self.one_way();
        let (moment, result) = match fault {
            Some(RequestFault::ReplyLost) => {
                (back, Err(RequestError::Interrupted("connection reset".to_owned())))
            }
            Some(RequestFault::Hangs | RequestFault::ReplyHangs) => {
                (gives_up, Err(RequestError::Interrupted("timed out".to_owned())))
            }
            _ => (back, result),
        };
        self.schedule(moment, ScheduledItem::Deliver(Event::Answered(request_id, result)));
    }
}

/// A search result for the skill estimator, which does not consume the scenario's scripted moves.
fn appraise(request: &crate::engine::Request) -> Report {
    let mv = request.search_moves.first().copied().or(request.game.position().move_set().iter().next());
    Report::of_move(mv.unwrap(), crate::engine::Score::Centipawns(0))
}
