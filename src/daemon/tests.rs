//! Tests the bot together with the daemon's I/O-free parts: corrupt stream lines must still give valid PGN,
//! and failing requests must show in the status.

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use super::StoredGame;
use super::monitor::{DaemonView, HostHealth, Monitor};
use crate::bot::{
    Action, Bot, Event, GameCommand, OpponentProfile, Reply, Request, RequestId, Settings, StreamEvent, Time,
};
use crate::engine::{Report, Score};
use crate::lichess::Line;
use crate::wire::RequestError;
use crate::wire::samples::{EVENT_SAMPLES, SAMPLES, corrupt_line};

/// A bot with a fake network, which answers every request with `outcome`.
struct Harness {
    bot: Bot,
    now: Time,
    streams: BTreeSet<RequestId>,
    outcome: Result<Reply, RequestError>,
    moves: usize,
    exports: usize,
}

impl Harness {
    fn new(seed: u64) -> Self {
        let account = serde_json::from_str(r#"{"id":"trapbot","username":"TrapBot"}"#).unwrap();
        let bot = Bot::new(
            &account,
            crate::wire::Capabilities::FULL,
            Settings::default(),
            seed,
            Vec::new(),
            Time::default(),
        );
        Self {
            bot,
            now: Time::default(),
            streams: BTreeSet::new(),
            outcome: Ok(Reply::Ok),
            moves: 0,
            exports: 0,
        }
    }

    fn handle(&mut self, event: Event) {
        let mut events = VecDeque::from([event]);
        for _ in 0..200 {
            let due = self.bot.next_deadline().is_some_and(|deadline| deadline <= self.now);
            let Some(event) = events.pop_front().or(due.then_some(Event::Tick)) else { return };
            for action in self.bot.handle(event, self.now) {
                events.extend(self.act(action));
            }
        }
        panic!("the bot never comes to rest");
    }

    fn act(&mut self, action: Action) -> Option<Event> {
        match action {
            Action::Open(request_id) => {
                self.streams.insert(request_id);
                return Some(Event::Stream(request_id, StreamEvent::Opened));
            }
            Action::Send { request_id, request, .. } => {
                self.moves += usize::from(matches!(request, Request::Play(_, GameCommand::Move { .. })));
                return Some(Event::Answered(request_id, self.outcome.clone()));
            }
            Action::Think { request_id, request, .. } => {
                let report = Report::of_move(*request.game.position().legal_moves().first()?, Score::Mate(9));
                return Some(Event::Searched(request_id, Box::new(report)));
            }
            Action::LoadOpponent { request_id, .. } => {
                return Some(Event::OpponentLoaded(request_id, OpponentProfile::default()));
            }
            Action::Close(request_id) => self.streams.retain(|&open| open != request_id),
            Action::Save(record) => {
                let pgn = StoredGame { server: String::new(), account: String::new(), record: *record }.pgn();
                assert_eq!(pgn.matches("\n\n").count(), 2, "{pgn}");
                self.exports += 1;
            }
            _ => {}
        }
        None
    }
}

fn event_of<T: serde::de::DeserializeOwned>(bytes: &[u8], wrap: fn(T) -> StreamEvent) -> StreamEvent {
    match Line::parse(bytes) {
        Line::Message(message) => wrap(message),
        Line::KeepAlive | Line::Unreadable => StreamEvent::Unreadable,
    }
}

#[test]
fn no_line_makes_the_bot_panic_or_spin() {
    let samples: Vec<&str> = SAMPLES.lines().collect();
    let (mut moves, mut exports) = (0, 0);
    for seed in 0..200 {
        let (mut harness, mut random) = (Harness::new(seed), fastrand::Rng::with_seed(seed));
        for _ in 0..80 {
            harness.now = harness.now + Duration::from_millis(1 << random.u8(..14));
            harness.handle(Event::Tick);
            let Some(&request_id) = random.choice(&harness.streams) else { continue };
            let lines =
                if request_id.game.is_some() { &samples[EVENT_SAMPLES..] } else { &samples[..EVENT_SAMPLES] };
            let line = random.choice(lines).unwrap();
            let bytes =
                if random.u8(..3) == 0 { line.as_bytes().to_vec() } else { corrupt_line(line, &mut random) };
            let event = match request_id.game {
                Some(_) => event_of(&bytes, StreamEvent::Game),
                None => event_of(&bytes, StreamEvent::Account),
            };
            harness.handle(Event::Stream(request_id, event));
        }
        (moves, exports) = (moves + harness.moves, exports + harness.exports);
    }
    assert!(moves >= 20 && exports >= 20, "too few lines got as far as a game: {moves} and {exports}");
}

#[test]
fn the_status_warns_while_requests_fail_beside_an_open_event_stream() {
    let settings = super::Settings::default();
    let (records, server_db, dropped_lines) = Default::default();
    let monitor = Monitor::new(&settings.lichess.url, HostHealth { records, server_db, dropped_lines });
    let mut harness = Harness::new(0);
    for (outcome, seconds, warnings) in
        [(Err(RequestError::Interrupted("reset".to_owned())), 20, 1), (Ok(Reply::Ok), 300, 0)]
    {
        harness.outcome = outcome;
        for _ in 0..seconds {
            harness.now = harness.now + Duration::from_secs(1);
            let stream =
                harness.streams.first().map(|&request_id| Event::Stream(request_id, StreamEvent::KeepAlive));
            harness.handle(stream.unwrap_or(Event::Tick));
        }
        let snapshot = monitor.snapshot(&DaemonView {
            bot: Some(&harness.bot),
            settings: &settings,
            now: harness.now,
            wall_clock: std::time::UNIX_EPOCH,
            pool_stats: crate::pool::PoolStats::default(),
            records_problem: None,
        });
        assert_eq!((snapshot.connected, snapshot.warnings.len()), (true, warnings), "{snapshot}");
    }
}
