//! One seed: a few games with their faults, and the checks at their end.

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};

use fastrand::Rng;

use super::operator::{Operator, PERSON, TWIN};
use super::opponent::act_for_opponent;
use crate::bot::settings::OnRefusal;
use crate::bot::tests::model::{RequestFilter, Table, World};
use crate::bot::tests::prelude::*;
use crate::wire::GameId;

pub const GAMES_PER_SEED: usize = 3;
const SLOTS: usize = 2;
/// The longest that the bot takes to notice a silent stream or a hanging request.
const SILENCE: Duration = seconds(20);
const HANG: Duration = seconds(10);

/// Counts of what happened in the simulated runs.
#[derive(Debug, Default)]
pub struct RunStats {
    pub games: usize,
    pub moves: usize,
    pub faults: usize,
    pub restarts: usize,
    pub offences: u32,
    pub refusals: usize,
    pub orders: usize,
    /// The bot's own challenges, and the games that came of them.
    pub invitations: usize,
    pub invited_games: usize,
    /// Losses on time in games whose faults alone took over half of the clock.
    pub excused_flags: usize,
    /// Requests sent with over half of the minute's limit used.
    pub pressed_requests: usize,
    pub excused_requests: usize,
}

/// One run of the simulation, from one seed.
pub struct Run {
    pub world: World,
    pub settings: Settings,
    random: Rng,
    operator: Operator,
    challenges: usize,
    online_at: Time,
    /// For each game, the most clock time that its faults can have cost.
    pub fault_costs: BTreeMap<GameId, Duration>,
}

impl Run {
    pub fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let settings = settings(|settings| {
            settings.challenges.max_games = SLOTS;
            settings.challenges.bots = true;
            settings.clock.pace = random.bool();
            settings.ponder = random.bool();
            settings.difficulty = ["adaptive", "max"][random.usize(..2)].parse().unwrap();
            if random.bool() {
                settings.matchmaking.opponents = [TWIN, PERSON].map(|name| name.parse().unwrap()).to_vec();
                settings.matchmaking.idle = seconds(2);
            }
            settings.draws.from_move = 12;
            settings.draws.moves = 3;
            settings.requests_per_minute = random.choice([None, Some(150), Some(40), Some(32)]).unwrap();
            settings.referee.on_refusal =
                if random.u8(..8) == 0 { OnRefusal::Resign } else { OnRefusal::Orthodox };
        });
        let mut world = World::new(settings.clone(), seed);
        world.delay = (millis(1), millis(random.u64(2..250)));
        Operator::register_accounts(&mut world);
        Self {
            world,
            settings,
            random,
            operator: Operator::default(),
            challenges: 0,
            online_at: Time::default(),
            fault_costs: BTreeMap::new(),
        }
    }

    /// Plays and checks the games. The error is the message of the invariant that they break.
    pub fn judge(&mut self, stats: &mut RunStats) -> Result<(), String> {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
            self.play(stats);
            self.check(stats);
        }));
        outcome.map_err(|panic| match panic.downcast::<String>() {
            Ok(message) => *message,
            Err(other) => other.downcast::<&str>().map_or_else(|_| String::new(), |text| text.to_string()),
        })
    }

    fn play(&mut self, stats: &mut RunStats) {
        let fault_rate = [0.0, 0.02, 0.05, 0.1][self.random.usize(..4)];
        while self.world.server.tables.len() < GAMES_PER_SEED || self.world.server.running().next().is_some()
        {
            assert!(self.world.now < Time(seconds(4 * 3600)), "a game or the lobby has stalled");
            self.world.offline = self.world.now < self.online_at;
            self.challenge();
            let running: Vec<GameId> = self.world.server.running().map(|table| table.challenge.id).collect();
            for &id in &running {
                let table = self.world.server.tables.get_mut(&id).unwrap();
                act_for_opponent(table, self.world.now, &mut self.random);
            }
            let wants_games = self.world.server.tables.len() < GAMES_PER_SEED;
            self.operator.act(&mut self.world, &running, wants_games, &mut self.random);
            if self.random.f64() < fault_rate {
                let cost = self.fault(&running, stats);
                running.into_iter().for_each(|id| *self.fault_costs.entry(id).or_default() += cost);
            }
            self.world.engine.effort = self.random.f64() * self.random.f64() * 2.0;
            self.world.engine.score = engine::Score::Centipawns(self.random.i32(-40..40));
            // Short steps make races, and long ones let timers run out.
            let step = if self.random.bool() { 300 } else { 4000 };
            self.world.wait(millis(self.random.u64(..step)));
        }
    }

    fn challenge(&mut self) {
        let (server, random) = (&mut self.world.server, &mut self.random);
        if let Some(pending) = server.challenges.first().filter(|_| random.u8(..40) == 0) {
            server.cancel(pending.id);
        }
        if server.tables.len() + server.challenges.len() >= GAMES_PER_SEED || random.u8(..4) != 0 {
            return;
        }
        self.challenges += 1;
        let challengers = [
            Some(player("Alice")),
            Some(player("Bob")),
            Some(player("Carol")),
            Some(bot_player("Robot")),
            None,
        ];
        let clocks = [clock(60, 0), clock(120, 1), clock(180, 0), clock(300, 3), TimeControl::Unlimited];
        server.challenge(Challenge {
            challenger: random.choice(challengers).unwrap(),
            final_color: random.choice([Color::White, Color::Black]),
            ..Challenge::new(id(&format!("game{}", self.challenges)), random.choice(clocks).unwrap())
        });
    }

    /// Causes one random fault, and returns the most clock time that it should cost a game.
    fn fault(&mut self, running: &[GameId], stats: &mut RunStats) -> Duration {
        let (world, random) = (&mut self.world, &mut self.random);
        let stream =
            random.choice(running.iter().copied().map(Some).chain([None]).collect::<Vec<_>>()).unwrap();
        let filter = random.choice::<[RequestFilter; 4]>([is_move, is_move, is_takeback, |_| true]).unwrap();
        let mut strike = |fault, cost| {
            world.faults.push((filter, fault));
            cost
        };
        stats.faults += 1;
        match random.u8(..15) {
            0 => strike(RequestFault::Fails(reset()), seconds(1)),
            1 => strike(RequestFault::Fails(refused(503)), seconds(1)),
            2 => strike(RequestFault::Fails(rate_limit(random.bool().then_some(1))), seconds(3)),
            3 => strike(RequestFault::ReplyLost, seconds(1)),
            4 => strike(if random.bool() { RequestFault::Hangs } else { RequestFault::ReplyHangs }, HANG),
            5 => strike(RequestFault::Late(millis(1500)), seconds(2)),
            6 => strike(RequestFault::Ignored, seconds(4)),
            7 => {
                world.silence(stream);
                SILENCE
            }
            8 | 9 => {
                world.emit(
                    stream,
                    &if random.bool() { StreamEvent::Ended } else { StreamEvent::Failed(reset()) },
                );
                world
                    .openings
                    .extend(random.bool().then(|| (stream.is_some(), StreamEvent::Failed(refused(502)))));
                seconds(2)
            }
            10 => {
                world.server.tables.values_mut().for_each(Table::publish_stale);
                seconds(2)
            }
            11 => {
                let repeats = world.server.backlog();
                world.server.lines.extend(repeats);
                world.server.tables.values_mut().filter(|table| !table.is_over()).for_each(Table::publish);
                Duration::ZERO
            }
            12 => {
                self.online_at = world.now + seconds(3);
                world.emit(stream, &StreamEvent::Failed(reset()));
                seconds(12)
            }
            // A change of IP address breaks the stream and the request together.
            13 => {
                strike(RequestFault::ReplyHangs, HANG);
                world.silence(stream);
                SILENCE
            }
            _ => {
                stats.restarts += 1;
                self.operator.restarted();
                world.restart(self.settings.clone(), seconds(2));
                seconds(6)
            }
        }
    }

    fn check(&mut self, stats: &mut RunStats) {
        let world = &mut self.world;
        world.offline = false;
        world.faults = Vec::new();
        world.openings = Vec::new();
        world.server.challenges.clear();
        self.operator.allow_challenges(world);
        self.settings.matchmaking.opponents.clear();
        world.tell_bot(Event::Reload(Box::new(self.settings.clone())));
        world.wait(seconds(400));
        let (orders, invitations) = self.operator.check(world);
        stats.orders += orders;
        stats.invitations += invitations;
        assert_eq!(world.bot.status().games, 0, "a game is still followed");
        for (id, table) in &world.server.tables {
            stats.games += 1;
            stats.invited_games += usize::from(table.challenge.dest_user.is_some());
            stats.moves += table.board.len();
            if table.state.status == Status::OutOfTime && table.state.winner != Some(table.bot) {
                let TimeControl::Clock { limit, .. } = table.challenge.time_control else { unreachable!() };
                assert!(
                    self.fault_costs.get(id).is_some_and(|&lost| lost > limit / 2),
                    "{id} was lost on time"
                );
                stats.excused_flags += 1;
            }
            // A game may be aborted before the bot hears of it.
            let Some(record) = world.records.get(id) else { continue };
            let moves: Vec<&str> = record.plies.iter().map(|ply| ply.uci.as_str()).collect();
            assert_eq!(
                (record.status, moves.join(" ")),
                (table.state.status, table.state.moves.clone()),
                "{id}"
            );
            stats.offences += record.notes.offences;
            stats.refusals += usize::from(record.notes.refusal.is_some());
        }
        stats.pressed_requests += world.audit.spending.pressed;
        stats.excused_requests += world.audit.spending.excused;
        for name in ["Alice", "Bob", "Carol"] {
            world.server.challenge(challenge(name, name));
        }
        world.wait(seconds(10));
        assert_eq!(world.server.running().count(), SLOTS, "a slot has leaked");
    }
}
