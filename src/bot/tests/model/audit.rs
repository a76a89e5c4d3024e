//! The invariants that hold in every test, checked only from the bot's events and actions.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::time::Duration;

use super::lichess::Server;
use super::spending::RequestCounter;
use crate::bot::time::seconds;
use crate::bot::{
    Action, Event, GameCommand, Metric, Record, Request, RequestId, Settings, StreamEvent, Time, phrases,
};
use crate::rules::{Game, Move, Position, Rules};
use crate::wire::{CHAT_LIMIT, GameEvent, GameId, GameState, TimeControl};

/// A game as its stream last showed it to the bot.
struct ShownGame {
    start: Position,
    state: GameState,
    at: Time,
}

/// Checks the invariants on everything that goes into the bot and comes out of it.
#[derive(Default)]
pub struct InvariantChecker {
    open: BTreeSet<RequestId>,
    seen: BTreeMap<GameId, ShownGame>,
    saved: BTreeMap<GameId, Record>,
    /// Each move that a search chose, with the hash of its position.
    chosen: HashSet<(u64, Move)>,
    fell_back: bool,
    /// The move list for which each move in flight was chosen.
    meant_for: BTreeMap<RequestId, String>,
    shared_lane: Option<RequestId>,
    openings: VecDeque<Time>,
    pub spending: RequestCounter,
    /// A rehearsal hides its searches and records, and sends requests of its own, so some checks are skipped.
    pub is_rehearsal: bool,
}

impl InvariantChecker {
    pub fn restarted(&mut self, settings: &Settings) {
        self.spending.restarted(settings.requests_per_minute);
        self.open.clear();
        self.meant_for.clear();
        self.shared_lane = None;
    }

    pub fn chosen(&mut self, game: &Game, mv: Move) {
        self.chosen.insert((game.position().key(), mv));
    }

    pub fn event(&mut self, event: &Event, now: Time) {
        match event {
            Event::Stream(request_id @ RequestId { game: Some(id), .. }, StreamEvent::Game(line))
                if self.open.contains(request_id) =>
            {
                self.line(*id, line, now);
            }
            Event::Reload(settings) => self.spending.budget = settings.requests_per_minute,
            Event::Answered(request_id, _) => drop(self.shared_lane.take_if(|sent| sent == request_id)),
            _ => {}
        }
    }

    fn line(&mut self, id: GameId, line: &GameEvent, now: Time) {
        match (line, self.seen.get_mut(&id)) {
            (GameEvent::GameFull(full), _) => {
                let start =
                    full.fen().and_then(|fen| Some(Position::from_server_fen(fen, Rules::Final).ok()?.0));
                let start = start.unwrap_or_else(|| Position::start(Rules::Final));
                self.seen.insert(id, ShownGame { start, state: full.state.clone(), at: now });
            }
            (GameEvent::GameState(state), Some(seen)) => (seen.state, seen.at) = (state.clone(), now),
            _ => {}
        }
    }

    pub fn action(&mut self, action: &Action, server: &Server, now: Time) {
        if let Action::Open(request_id) | Action::Send { request_id, .. } = action {
            self.spending.spend(request_id.game.and_then(|id| self.least_clock(id, server, now)), now);
        }
        match action {
            Action::Open(request_id) => {
                assert!(
                    !self.open.iter().any(|open| open.game == request_id.game),
                    "a second stream at {now:?}"
                );
                self.open.insert(*request_id);
            }
            Action::Close(request_id) => drop(self.open.remove(request_id)),
            Action::Save(record) => drop(self.saved.insert(record.id, (**record).clone())),
            Action::Measure(Metric::FallbackMove) => self.fell_back = true,
            Action::Send {
                request_id, request: Request::Play(id, GameCommand::Move { uci, .. }), ..
            } => {
                if !self.is_rehearsal {
                    self.check_move(*id, uci);
                }
                self.meant_for.insert(*request_id, self.seen[id].state.moves.clone());
            }
            Action::Send { request: Request::Play(..), .. } => {}
            Action::Send { request_id, request, .. } => {
                let is_alone = self.shared_lane.replace(*request_id).is_none();
                assert!(is_alone || self.is_rehearsal, "two requests in the shared lane");
                if let Request::Chat { text, .. } = request {
                    // A line of exactly the limit is taken to have been cut off.
                    assert!((1..CHAT_LIMIT).contains(&text.chars().count()), "too long: {text}");
                    assert!(!phrases::template::has_link(text), "has a link: {text}");
                }
            }
            _ => {}
        }
    }

    /// The least time that the bot can have left in a game with a clock, going by the states that it has
    /// received.
    fn least_clock(&self, id: GameId, server: &Server, now: Time) -> Option<Duration> {
        let table = server.tables.get(&id)?;
        let (state, since) =
            self.seen.get(&id).map_or((&table.state, Time(table.started_at)), |seen| (&seen.state, seen.at));
        let has_clock = matches!(table.challenge.time_control, TimeControl::Clock { .. });
        has_clock.then(|| state.time(table.bot).saturating_sub(now - since))
    }

    fn check_move(&mut self, id: GameId, uci: &str) {
        let (seen, record) = (&self.seen[&id], &self.saved[&id]);
        let mut game = Game::from_uci(seen.start.with_rules(record.rules), &seen.state.moves).unwrap();
        if record.notes.refusal.is_some() {
            game.turn_orthodox_at(game.len());
        } else if let Some((index, _)) = game.forbidden_capture() {
            assert!(record.notes.orthodox_from.is_some(), "{id}: moved on after the forbidden ply {index}");
        }
        let position = game.position();
        let mv = position
            .parse_uci(uci)
            .unwrap_or_else(|_| panic!("{id}: {uci} is for a position that has passed"));
        assert!(position.is_legal(mv), "{id}: {uci} is a forbidden capture");
        if self.fell_back || position.move_set().len() == 1 {
            self.chosen.insert((position.key(), mv));
        }
        let is_current =
            self.chosen.contains(&(position.key(), mv)) || self.is_orthodox_twin(&game, record, mv);
        assert!(is_current, "{id}: {uci} was chosen for a position that has passed");
    }

    /// Whether a search chose `mv` in this position under the other rules. The hash depends on whether en
    /// passant is allowed, which a change of rules can alter.
    fn is_orthodox_twin(&self, game: &Game, record: &Record, mv: Move) -> bool {
        self.chosen.contains(&(game.position().with_rules(record.rules).key(), mv))
    }

    /// A request has reached the server.
    pub fn arrived(&mut self, request_id: RequestId, server: &Server) {
        if let (Some(meant_for), Some(id)) = (self.meant_for.remove(&request_id), request_id.game) {
            let table = &server.tables[&id];
            let is_refused = table.is_over() || table.to_move() != table.bot;
            assert!(is_refused || table.state.moves == meant_for, "{id}: a move landed on another position");
        }
    }

    pub fn event_stream_opened(&mut self, now: Time) {
        self.openings.retain(|&opened| now - opened < seconds(600));
        self.openings.push_back(now);
        assert!(self.openings.len() <= 30, "over the limit on opening the event stream");
    }
}
