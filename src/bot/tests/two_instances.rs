//! Two instances of the bot on one account, as in a rolling deploy. Each new stream closes the other's.

use std::collections::{BTreeMap, BTreeSet};

use super::model::lichess::{BOT_NAME, Server, Verb};
use super::model::serve;
use super::prelude::*;
use crate::bot::{Bot, OpponentProfile, RequestId};
use crate::engine::Report;
use crate::wire::{Account, Capabilities, GameId};

/// The one-way network delay.
const LAG: Duration = millis(200);

/// Something that the simulated network will do at a given time.
enum ScheduledItem {
    Deliver(Event),
    Open(RequestId),
    Request(RequestId, Request),
}

/// A simulated server with several instances of the bot on one account.
struct Deployment {
    now: Time,
    server: Server,
    bots: Vec<Bot>,
    pending_items: BTreeMap<(Time, usize), (usize, ScheduledItem)>,
    scheduled: usize,
    /// Which instance holds each stream.
    streams: BTreeMap<Option<GameId>, (usize, RequestId)>,
    /// Everything that each instance has done, with the length of the game at the time.
    log: Vec<(usize, usize, Action)>,
    /// The opponent does not move before this.
    opponent_thinks_until: Time,
    random: fastrand::Rng,
}

impl Deployment {
    /// One instance, in a game that is under way.
    fn new(seed: u64) -> Self {
        let mut deployment = Self {
            now: Time::default(),
            server: Server::default(),
            bots: Vec::new(),
            pending_items: BTreeMap::new(),
            scheduled: 0,
            streams: BTreeMap::new(),
            log: Vec::new(),
            opponent_thinks_until: Time::default(),
            random: fastrand::Rng::with_seed(seed),
        };
        deployment.server.limits.address.most = usize::MAX;
        deployment.start_instance();
        deployment.server.challenge(challenge(GAME, "Alice"));
        let warm_up = millis(deployment.random.u64(8000..12_000));
        deployment.run(warm_up);
        deployment
    }

    fn start_instance(&mut self) {
        let account =
            Account { id: BOT_NAME.parse().unwrap(), username: BOT_NAME.into(), title: None, profile: None };
        let seed = self.random.u64(..);
        self.bots.push(Bot::new(&account, Capabilities::FULL, settings(|_| {}), seed, Vec::new(), self.now));
    }

    fn plies(&self) -> usize {
        self.server.tables.get(&id(GAME)).map_or(0, |table| table.board.len())
    }

    fn count(&self, instance: usize, test: impl Fn(&Action) -> bool) -> usize {
        self.log.iter().filter(|(by, _, action)| *by == instance && test(action)).count()
    }

    fn run(&mut self, duration: Duration) {
        let end = self.now + duration;
        while self.now < end {
            self.now = self.now + millis(10);
            while let Some(entry) = self.pending_items.first_entry().filter(|entry| entry.key().0 <= self.now)
            {
                let (instance, item) = entry.remove();
                self.happen(instance, item);
            }
            for instance in 0..self.bots.len() {
                if self.bots[instance].next_deadline().is_some_and(|deadline| deadline <= self.now) {
                    self.tell(instance, Event::Tick);
                }
            }
            self.move_for_opponent();
            for (game, news) in self.server.news() {
                self.carry(game, news.into());
            }
            if self.now.0.as_millis().is_multiple_of(5000) {
                [None, Some(id(GAME))].into_iter().for_each(|game| self.carry(game, StreamEvent::KeepAlive));
            }
        }
    }

    /// Answers within a fraction of a second, with a move that takes nothing.
    fn move_for_opponent(&mut self) {
        let Some(table) = self.server.tables.get_mut(&id(GAME)) else { return };
        table.plays_for_ever = true;
        let is_ready = self.now >= self.opponent_thinks_until;
        if is_ready && table.to_move() != table.bot && !table.is_over() && self.random.u8(..20) == 0 {
            let position = table.board.position();
            let quiet: Vec<_> =
                position.legal_moves().into_iter().filter(|&mv| position.victim(mv).is_none()).collect();
            let verb = self.random.choice(quiet).map_or(Verb::Resign, |mv| Verb::play(position.uci(mv)));
            table.command(!table.bot, verb, self.now).unwrap();
        }
    }

    fn happen(&mut self, instance: usize, item: ScheduledItem) {
        match item {
            ScheduledItem::Deliver(event) => self.tell(instance, event),
            ScheduledItem::Open(request_id) => {
                self.carry(request_id.game, StreamEvent::Ended);
                self.streams.insert(request_id.game, (instance, request_id));
                self.carry(request_id.game, StreamEvent::Opened);
                for news in self.server.open(request_id.game, self.now).unwrap() {
                    self.carry(request_id.game, news.into());
                }
            }
            ScheduledItem::Request(request_id, request) => {
                let result = serve(&mut self.server, &request, self.now);
                self.schedule(LAG, instance, ScheduledItem::Deliver(Event::Answered(request_id, result)));
            }
        }
    }

    fn carry(&mut self, game: Option<GameId>, news: StreamEvent) {
        if let Some(&(instance, request_id)) = self.streams.get(&game) {
            self.schedule(LAG, instance, ScheduledItem::Deliver(Event::Stream(request_id, news)));
        }
    }

    fn tell(&mut self, instance: usize, event: Event) {
        for action in self.bots[instance].handle(event, self.now) {
            match &action {
                Action::Open(request_id) => self.schedule(LAG, instance, ScheduledItem::Open(*request_id)),
                Action::Send { request_id, request, .. } => {
                    self.schedule(LAG, instance, ScheduledItem::Request(*request_id, request.clone()))
                }
                Action::Think { request_id, request, .. } => {
                    let position = request.game.position();
                    let mut moves = position.legal_moves();
                    self.random.shuffle(&mut moves);
                    let mv = moves.into_iter().min_by_key(|&mv| position.after(mv).is_check()).unwrap();
                    let report = Box::new(Report::of_move(mv, engine::Score::Centipawns(60)));
                    let thought = millis(self.random.u64(..400));
                    self.schedule(
                        thought,
                        instance,
                        ScheduledItem::Deliver(Event::Searched(*request_id, report)),
                    );
                }
                Action::LoadOpponent { request_id, .. } => {
                    self.schedule(
                        Duration::ZERO,
                        instance,
                        ScheduledItem::Deliver(Event::OpponentLoaded(
                            *request_id,
                            OpponentProfile::default(),
                        )),
                    );
                }
                _ => {}
            }
            self.log.push((instance, self.plies(), action));
        }
    }

    fn schedule(&mut self, delay: Duration, instance: usize, item: ScheduledItem) {
        self.scheduled += 1;
        self.pending_items.insert((self.now + delay, self.scheduled), (instance, item));
    }

    /// Checks that every move was sent while it was the bot's turn on the server, and that no turn had two.
    #[track_caller]
    fn assert_one_move_a_turn(&self, seed: u64) {
        let mut turns = BTreeSet::new();
        for (_, ply, action) in &self.log {
            if matches!(action, Action::Send { request, .. } if is_move(request)) {
                assert!(ply % 2 == 1 && turns.insert(ply), "seed {seed}: a second move at ply {ply}");
            }
        }
    }
}

fn opens_game(action: &Action) -> bool {
    matches!(action, Action::Open(request_id) if request_id.game.is_some())
}

#[test]
fn two_instances_never_both_move_in_one_turn_and_do_not_fight_over_the_stream() {
    let mut plies = 0;
    for seed in 0..20 {
        let mut deployment = Deployment::new(seed);
        let before = deployment.plies();
        deployment.start_instance();
        deployment.run(seconds(60));
        deployment.assert_one_move_a_turn(seed);
        let openings = deployment.count(0, opens_game) + deployment.count(1, opens_game);
        assert!(openings <= 20, "seed {seed}: {openings} openings in a minute");
        plies += deployment.plies() - before;
    }
    assert!(plies >= 20 * 50, "the games hardly went on: {plies} plies");
}

#[test]
fn the_lock_holds_however_long_the_opponent_thinks() {
    for seed in 0..20 {
        let mut deployment = Deployment::new(seed);
        deployment.opponent_thinks_until = deployment.now + seconds(100);
        deployment.run(seconds(2));
        deployment.start_instance();
        deployment.run(seconds(110));
        deployment.assert_one_move_a_turn(seed);
        let openings = deployment.count(0, opens_game) + deployment.count(1, opens_game);
        assert!(openings <= 30, "seed {seed}: {openings} openings in two minutes");
    }
}

#[test]
fn a_draining_instance_plays_on_when_a_proxy_closes_its_streams() {
    let mut deployment = Deployment::new(0);
    deployment.tell(0, Event::Shutdown);
    for _ in 0..2 {
        for game in [None, Some(id(GAME))] {
            deployment.carry(game, StreamEvent::Ended);
        }
        let before = deployment.plies();
        deployment.run(seconds(8));
        assert!(deployment.plies() >= before + 4);
    }
    assert_eq!(deployment.count(0, |action| matches!(action, Action::Exit)), 0);
}

#[test]
fn a_draining_instance_leaves_as_soon_as_its_streams_are_taken() {
    for seed in 0..20 {
        let mut deployment = Deployment::new(seed);
        // The signal comes before, or a little after, the second instance has connected.
        deployment.start_instance();
        deployment.run(millis(seed * 50));
        deployment.tell(0, Event::Shutdown);
        // Three handovers of the game's stream, at this lag.
        deployment.run(millis(2500));
        assert_eq!(deployment.count(0, |action| matches!(action, Action::Exit)), 1, "seed {seed}");
        let before = deployment.plies();
        deployment.run(seconds(20));
        deployment.assert_one_move_a_turn(seed);
        assert!(deployment.plies() >= before + 10 || deployment.server.running().count() == 0, "seed {seed}");
        let says_offline = |action: &Action| matches!(action, Action::Send { request: Request::Chat { text, .. }, .. } if text.contains("go offline"));
        assert_eq!(deployment.count(0, says_offline), 0);
    }
}

#[test]
fn a_server_that_closes_every_stream_at_once_is_not_taken_for_another_instance_for_long() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.play("e4 e5");
    let command = scenario.move_of("a3");
    scenario.opponent_instantly(&command);
    scenario.wait_until(seconds(60), |scenario| {
        scenario.emit(None, &StreamEvent::Ended);
        scenario.emit(Some(id(GAME)), &StreamEvent::Ended);
        scenario.table().board.len() == 4
    });
}
