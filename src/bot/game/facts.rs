//! What is known of a game: the board and the record, kept equal to the server's move list, and the
//! opponent's memory. Only the stream and a [`Note`] change them.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use super::decision::{Line, Note};
use super::proposals::Proposals;
use super::view::{Change, Update, View};
use crate::bot::adaptive::Quality;
use crate::bot::lag::Lag;
use crate::bot::{Eval, Hint, OpponentProfile, Ply, Record, Said, Score, Settings, Time};
use crate::convert::wire_color;
use crate::rules::{FenNote, Game, LineError, Move, Outcome, Position, Rules};
use crate::wire::{Account, CHAT_LIMIT, Capabilities, Color, GameState, Room};

/// The most lines of chat that a record keeps, and the most of those from the spectators' room.
const MOST_LINES: usize = 200;
const MOST_SPECTATORS_LINES: usize = 50;

/// What stays the same for as long as this run plays the game.
pub struct Terms {
    pub account: Arc<Account>,
    pub server: Capabilities,
    pub settings: Arc<Settings>,
    pub enforced: bool,
    pub repairs: Vec<FenNote>,
    /// The level that the server believes to be in force.
    pub named_level: Option<u8>,
}

/// The move that the bot has decided on, after `ply` plies, and its opinion of it.
#[derive(Clone, Copy)]
pub struct Choice {
    pub ply: usize,
    pub mv: Move,
    pub eval: Option<Eval>,
}

pub struct Facts {
    terms: Terms,
    record: Record,
    memory: OpponentProfile,
    remembered: bool,
    quality: Quality,
    takebacks_off: bool,
    transcript: Vec<Said>,
    loaded_at: Time,
    board: Game,
    state: GameState,
    state_at: Time,
    in_step: bool,
    turn_began: Time,
    earlier_wait: Duration,
    lag: Lag,
    proposals: Proposals,
}

impl Facts {
    /// The game as its record left it. Moves that do not fit are dropped from the record.
    pub fn new(
        terms: Terms,
        start: Position,
        mut record: Record,
        memory: Option<OpponentProfile>,
        lag: Lag,
        now: Time,
    ) -> Self {
        let mut board = Game::new(start);
        for ply in &record.plies {
            if board.position().parse_uci(&ply.uci).and_then(|mv| board.push(mv)).is_err() {
                break;
            }
        }
        record.plies.truncate(board.len());
        if let Some(plies) = record.notes.orthodox_from {
            board.turn_orthodox_at(plies);
        }
        Self {
            terms,
            transcript: mem::take(&mut record.notes.chat),
            quality: Quality::default(),
            takebacks_off: false,
            loaded_at: now,
            record,
            remembered: memory.is_some(),
            memory: memory.unwrap_or_default(),
            board,
            state: GameState::default(),
            state_at: now,
            in_step: false,
            turn_began: now,
            earlier_wait: Duration::ZERO,
            lag,
            proposals: Proposals::default(),
        }
    }

    pub fn view(&self, now: Time) -> View<'_> {
        View {
            now,
            account: &self.terms.account,
            server: self.terms.server,
            settings: &self.terms.settings,
            record: &self.record,
            memory: &self.memory,
            remembered: self.remembered,
            enforced: self.terms.enforced,
            takebacks_off: self.takebacks_off,
            transcript: &self.transcript,
            loaded_at: self.loaded_at,
            repairs: &self.terms.repairs,
            board: &self.board,
            state: &self.state,
            state_at: self.state_at,
            turn_began: self.turn_began,
            earlier_wait: self.earlier_wait,
            lag: self.lag,
            cool_until: self.proposals.cool_until(),
            may_withdraw: self.state.offers_takeback(self.record.color) && self.proposals.may_withdraw(),
        }
    }

    pub fn named_level(&self) -> Option<u8> {
        self.terms.named_level
    }

    pub fn record(&self) -> &Record {
        &self.record
    }

    /// Whether the board shows the latest state's moves. Nothing is decided while it does not.
    pub fn is_in_step(&self) -> bool {
        self.in_step
    }

    pub fn is_over(&self) -> bool {
        self.in_step && self.state.status.is_over()
    }

    /// The first state came at `moment`, and the clock has run since.
    pub fn backdate(&mut self, moment: Time) {
        (self.state_at, self.turn_began) = (moment, moment);
    }

    /// Counts the time that the opponent's turn had lasted before this run. `unix_time` is the time since 1970.
    pub fn restore_wait(&mut self, unix_time: Duration) {
        if let Some(since) = self.record.notes.waiting_since {
            self.earlier_wait = unix_time.saturating_sub(Duration::from_secs(since));
        }
    }

    pub fn learn_lag(&mut self, lag: Duration) {
        self.lag.learn(lag);
    }

    pub fn learn_preference(&mut self, takebacks_off: bool) {
        self.takebacks_off = takebacks_off;
    }

    /// Keeps a line of chat, while there is room.
    pub fn transcribe(&mut self, room: Room, by: &str, text: &str) {
        let in_room = self.transcript.iter().filter(|said| said.room == room).count();
        if self.transcript.len() < MOST_LINES && (room == Room::Player || in_room < MOST_SPECTATORS_LINES) {
            let (by, text) = (by.to_owned(), text.chars().take(CHAT_LIMIT).collect());
            self.transcript.push(Said { ply: self.board.len(), room, by, text });
        }
    }

    pub fn transcribe_ours(&mut self, line: &Line) {
        self.transcribe(line.room, &Arc::clone(&self.terms.account).username, &line.text);
    }

    /// The server has given the opponent a hint. One for a position that has passed was not followed.
    pub fn hinted(&mut self, ply: usize, uci: &str) {
        let position = self.board.position();
        let mv = position.parse_uci(uci).ok().filter(|&mv| ply == self.board.len() && position.is_legal(mv));
        if let Some(uci) = mv.map(|mv| position.uci(mv)) {
            self.note(Note::Hinted(Hint { ply, uci }));
        }
    }

    pub fn withdrawal_failed(&mut self) {
        self.proposals.withdrawal_failed();
    }

    pub fn note(&mut self, note: Note) {
        let (notes, memory) = (&mut self.record.notes, &mut self.memory);
        match note {
            Note::Violation(offence) => {
                (notes.offences, notes.last_offence) = (notes.offences + 1, Some(offence))
            }
            Note::Explained => notes.last_offence.iter_mut().for_each(|offence| offence.explained = true),
            Note::Shown => {
                notes.last_offence.iter_mut().for_each(|offence| offence.shown = true);
                notes.requests += 1;
            }
            Note::Withdrawn => notes.last_offence.iter_mut().for_each(|offence| offence.withdrawn = true),
            Note::Asked => notes.last_offence.iter_mut().for_each(|offence| offence.asked = true),
            Note::TakenBack => notes.last_offence.iter_mut().for_each(|offence| offence.taken_back = true),
            Note::Takeback => notes.takebacks += 1,
            Note::Refusal(refusal) => {
                notes.refusal = Some(refusal);
                if refusal.is_deliberate() {
                    memory.refuse(self.record.created_at);
                }
            }
            Note::Orthodox(plies) => self.turn_orthodox(plies),
            Note::Level(level) => (self.record.level, notes.adaptive) = (level, false),
            Note::TrapResult(score) => self.record.trap_result = self.record.trap_result.or(Some(score)),
            Note::Left(reason) => notes.left = Some(reason),
            Note::ResultWithheld => notes.result_withheld = true,
            Note::WaitingSince(unix_time) => notes.waiting_since = Some(unix_time.as_secs()),
            Note::Greeted => notes.owes_greeting = false,
            Note::Warned(true) => notes.warnings += 1,
            Note::Warned(false) => notes.warnings = notes.warnings.saturating_sub(1),
            Note::ShownCapture(shown) => notes.shown_capture = shown,
            Note::Hinted(hint) if notes.hints.contains(&hint) => {}
            Note::Hinted(hint) => notes.hints.push(hint),
            Note::Coach(on) => memory.coach = Some(on),
            Note::Started => memory.start_game(self.record.created_at),
            Note::KnowsRule => memory.knows_rule = true,
            Note::WantsRule => memory.forgive(),
            Note::Judged(error) => self.quality.add(error),
            Note::Played(score) => {
                memory.add_result(self.record.level, self.record.color, score, self.quality)
            }
        }
    }

    /// Takes a state from the stream. The whole list is compared every time, so a missed or repeated
    /// state does no harm. After an error the board is out of step until a state fits again.
    pub fn follow(
        &mut self,
        mut state: GameState,
        choice: Option<Choice>,
        now: Time,
    ) -> Result<Update, LineError> {
        let words: Vec<&str> = state.moves.split_whitespace().collect();
        let kept = self.plies_in_common(&words);
        self.in_step = false;
        let added = Game::from_uci(self.board.positions()[kept].clone(), &words[kept..].join(" "))
            .map_err(|error| LineError { ply: kept + error.ply, ..error })?;
        self.in_step = true;

        let undone = self.take_back_to(kept);
        for (&mv, &uci) in added.moves().iter().zip(&words[kept..]) {
            let chosen = choice.filter(|choice| (choice.ply, choice.mv) == (self.board.len(), mv));
            self.push(mv, uci, chosen.and_then(|choice| choice.eval));
        }
        self.note_clocks(&state, kept);
        self.drop_declined_draw(&mut state, kept);
        let us = self.record.color;
        let change = Change {
            moved: !undone.is_empty() || !added.is_empty(),
            taken_back: !undone.is_empty(),
            we_moved: self.has_moved_since(us, kept),
            we_propose: state.offers_takeback(us),
            they_propose: state.offers_takeback(!us),
        };
        if state.status.is_over() {
            (self.record.status, self.record.winner) = (state.status, state.winner);
        }
        let previous = mem::replace(&mut self.state, state);
        self.state_at = now;
        if change.moved {
            self.turn_began = now;
            self.earlier_wait = Duration::ZERO;
        }
        self.proposals.follow(&previous, change, us, now);
        Ok(Update { change, previous, kept, undone })
    }

    /// Falls out of step, and says so, if `state` takes moves back although nobody had asked. It may be
    /// an old line that came late.
    pub fn doubt(&mut self, state: &GameState) -> bool {
        let unasked = !self.state.wtakeback && !self.state.btakeback && !state.status.is_over();
        let is_shorter = state.moves.split_whitespace().count() < self.board.len();
        let doubted = self.in_step && self.terms.server.takeback_offers && unasked && is_shorter;
        self.in_step &= !doubted;
        doubted
    }

    /// Whether `color` has made a move after the first `plies` plies.
    fn has_moved_since(&self, color: Color, plies: usize) -> bool {
        let positions = &self.board.positions()[plies..self.board.len()];
        positions.iter().any(|position| wire_color(position.side_to_move()) == color)
    }

    /// A move declines the other side's draw offer. Lichess may still show the offer with that move, and
    /// never corrects it.
    fn drop_declined_draw(&self, state: &mut GameState, kept: usize) {
        if self.terms.enforced {
            return;
        }
        if self.state.wdraw && self.has_moved_since(Color::Black, kept) {
            state.wdraw = false;
        }
        if self.state.bdraw && self.has_moved_since(Color::White, kept) {
            state.bdraw = false;
        }
    }

    fn plies_in_common(&self, words: &[&str]) -> usize {
        let known = self.record.plies.iter().zip(self.board.plies());
        // Castling has two spellings, and a server need not keep to one.
        known
            .zip(words)
            .take_while(|((recorded, ply), word)| {
                recorded.uci == **word || ply.before.parse_uci(word) == Ok(ply.mv)
            })
            .count()
    }

    fn turn_orthodox(&mut self, plies: usize) {
        self.record.notes.orthodox_from = Some(plies);
        self.board.turn_orthodox_at(plies);
    }

    fn take_back_to(&mut self, plies: usize) -> Vec<Ply> {
        self.board.truncate(plies);
        // An agreement to play ordinary chess outlives the move that led to it.
        if self.record.notes.orthodox_from.is_some_and(|from| from > plies) {
            self.turn_orthodox(plies);
        }
        self.record.plies.split_off(plies)
    }

    fn push(&mut self, mv: Move, uci: &str, eval: Option<Eval>) {
        if self.board.push(mv).is_err() {
            return;
        }
        self.record.plies.push(Ply { uci: uci.to_owned(), clock_ms: None, eval });
        if self.record.trap_result.is_none() && self.board.position().rules() != Rules::Orthodox {
            self.record.trap_result = self.board.outcome().map(|outcome| self.score_of(outcome));
        }
    }

    /// A state that brings a move tells the mover's clock after it.
    fn note_clocks(&mut self, state: &GameState, kept: usize) {
        let length = self.board.len();
        if self.record.clock.is_some() && length > kept {
            let clock = state.time(!wire_color(self.board.position().side_to_move()));
            self.record.plies[length - 1].clock_ms = u64::try_from(clock.as_millis()).ok();
        }
    }

    fn score_of(&self, outcome: Outcome) -> Score {
        match outcome.winner().map(wire_color) {
            None => Score::Draw,
            Some(winner) if winner == self.record.color => Score::Win,
            Some(_) => Score::Loss,
        }
    }
}
