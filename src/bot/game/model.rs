//! The model of a game: the board and the record, kept equal to the server's move list, and the opponent's
//! profile. Only the stream and a [`RecordChange`] change them.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use super::decision::{OutgoingLine, RecordChange};
use super::takeback_cooldown::TakebackCooldown;
use super::view::{GameView, StateDiff, StateUpdate};
use crate::bot::adaptive::MoveQuality;
use crate::bot::history::OPENING_PLIES;
use crate::bot::time::lag::Lag;
use crate::bot::{Eval, Hint, OpponentProfile, Ply, Record, Said, Score, Settings, Time};
use crate::convert::wire_color;
use crate::engine::Level;
use crate::rules::{FenNote, Game, LineError, Move, Outcome, Position, Rules};
use crate::wire::{Account, CHAT_LIMIT, Capabilities, Color, GameState, Room};

/// The most lines of chat that a record keeps, and the most of those from the spectators' room.
const MOST_LINES: usize = 200;
const MOST_SPECTATORS_LINES: usize = 50;

/// The settings and server facts that stay fixed while this process plays the game.
pub struct GameConfig {
    pub account: Arc<Account>,
    pub server: Capabilities,
    pub settings: Arc<Settings>,
    pub enforced: bool,
    pub repairs: Vec<FenNote>,
    /// The level that the server believes to be in force.
    pub named_level: Option<u8>,
}

/// The move that the bot has chosen after `ply` plies, with its evaluation.
#[derive(Clone, Copy)]
pub struct ChosenMove {
    pub ply: usize,
    pub mv: Move,
    pub eval: Option<Eval>,
}

/// Everything that the bot knows about one game. Parts read it through a [`GameView`].
pub struct GameModel {
    config: GameConfig,
    record: Record,
    profile: OpponentProfile,
    profile_is_stored: bool,
    quality: MoveQuality,
    takebacks_off: bool,
    transcript: Vec<Said>,
    loaded_at: Time,
    board: Game,
    /// The latest position that was taken back in which the opponent had a forbidden capture.
    undone_position: Option<Position>,
    state: GameState,
    state_at: Time,
    in_sync: bool,
    turn_began: Time,
    earlier_wait: Duration,
    lag: Lag,
    takeback_cooldown: TakebackCooldown,
}

impl GameModel {
    /// Builds the model from a record. An unplayable move, and all after it, are dropped from the record.
    pub fn new(
        config: GameConfig,
        start: Position,
        mut record: Record,
        profile: Option<OpponentProfile>,
        lag: Lag,
        now: Time,
    ) -> Self {
        let board = record.board_from(start);
        record.plies.truncate(board.len());
        Self {
            config,
            transcript: mem::take(&mut record.notes.chat),
            quality: MoveQuality::default(),
            takebacks_off: false,
            loaded_at: now,
            record,
            profile_is_stored: profile.is_some(),
            profile: profile.unwrap_or_default(),
            board,
            undone_position: None,
            state: GameState::default(),
            state_at: now,
            in_sync: false,
            turn_began: now,
            earlier_wait: Duration::ZERO,
            lag,
            takeback_cooldown: TakebackCooldown::default(),
        }
    }

    pub fn view(&self, now: Time) -> GameView<'_> {
        GameView {
            now,
            account: &self.config.account,
            server: self.config.server,
            settings: &self.config.settings,
            record: &self.record,
            profile: &self.profile,
            profile_is_stored: self.profile_is_stored,
            enforced: self.config.enforced,
            takebacks_off: self.takebacks_off,
            transcript: &self.transcript,
            loaded_at: self.loaded_at,
            repairs: &self.config.repairs,
            board: &self.board,
            undone_position: self.undone_position.as_ref(),
            state: &self.state,
            state_at: self.state_at,
            turn_began: self.turn_began,
            earlier_wait: self.earlier_wait,
            lag: self.lag,
            cooldown_until: self.takeback_cooldown.cooldown_until(),
            may_withdraw: self.state.offers_takeback(self.record.color)
                && self.takeback_cooldown.may_withdraw(),
        }
    }

    pub fn named_level(&self) -> Option<u8> {
        self.config.named_level
    }

    pub fn record(&self) -> &Record {
        &self.record
    }

    /// Whether the board matches the latest state's moves. Nothing is decided while it does not.
    pub fn is_in_sync(&self) -> bool {
        self.in_sync
    }

    /// When the move list last changed, or the game was loaded.
    pub fn last_activity(&self) -> Time {
        self.turn_began
    }

    pub fn is_over(&self) -> bool {
        self.in_sync && self.state.status.is_over()
    }

    /// Sets the arrival time of the first state to `moment`, since the clock ran while the game was loading.
    pub fn backdate(&mut self, moment: Time) {
        self.state_at = moment;
        self.turn_began = moment;
    }

    /// Restores how long the opponent's turn had already lasted before this process started.
    pub fn restore_wait(&mut self, unix_time: Duration) {
        if let Some(since) = self.record.notes.waiting_since {
            self.earlier_wait = unix_time.saturating_sub(Duration::from_secs(since));
        }
    }

    pub fn adopt_profile(&mut self, profile: OpponentProfile) {
        self.profile = profile;
        self.profile_is_stored = true;
    }

    pub fn learn_lag(&mut self, lag: Duration) {
        self.lag.learn(lag);
    }

    pub fn learn_preference(&mut self, takebacks_off: bool) {
        self.takebacks_off = takebacks_off;
    }

    /// Adds a chat line to the transcript, unless the transcript is full.
    pub fn log_chat(&mut self, room: Room, by: &str, text: &str) {
        let in_room = self.transcript.iter().filter(|said| said.room == room).count();
        if self.transcript.len() < MOST_LINES && (room == Room::Player || in_room < MOST_SPECTATORS_LINES) {
            let (by, text) = (by.to_owned(), text.chars().take(CHAT_LIMIT).collect());
            self.transcript.push(Said { ply: self.board.len(), room, by, text });
        }
    }

    pub fn log_own_chat(&mut self, line: &OutgoingLine) {
        self.log_chat(line.room, &Arc::clone(&self.config.account).username, &line.text);
    }

    /// Records a hint that the server gave the opponent. A hint for an earlier position was not followed, and is
    /// ignored.
    pub fn hinted(&mut self, ply: usize, uci: &str) {
        let position = self.board.position();
        let mv = position.parse_uci(uci).ok().filter(|&mv| ply == self.board.len() && position.is_legal(mv));
        if let Some(uci) = mv.map(|mv| position.uci(mv)) {
            self.note(RecordChange::Hinted(Hint { ply, uci }));
        }
    }

    pub fn withdrawal_failed(&mut self) {
        self.takeback_cooldown.withdrawal_failed();
    }

    pub fn note(&mut self, note: RecordChange) {
        let (notes, profile) = (&mut self.record.notes, &mut self.profile);
        match note {
            RecordChange::Violation(offence) => {
                (notes.offences, notes.last_offence) = (notes.offences + 1, Some(offence))
            }
            RecordChange::Explained => {
                notes.last_offence.iter_mut().for_each(|offence| offence.explained = true)
            }
            RecordChange::Shown => {
                notes.last_offence.iter_mut().for_each(|offence| offence.shown = true);
                notes.requests += 1;
            }
            RecordChange::Withdrawn => {
                notes.last_offence.iter_mut().for_each(|offence| offence.withdrawn = true)
            }
            RecordChange::Asked => notes.last_offence.iter_mut().for_each(|offence| offence.asked = true),
            RecordChange::TakenBack => {
                notes.last_offence.iter_mut().for_each(|offence| offence.taken_back = true)
            }
            RecordChange::Takeback => notes.takebacks += 1,
            RecordChange::Refusal(refusal) => {
                notes.refusal = Some(refusal);
                if refusal.is_deliberate() {
                    profile.refuse(self.record.created_at);
                }
            }
            RecordChange::Orthodox(plies) => self.turn_orthodox(plies),
            RecordChange::Level { level, adaptive } => {
                if self.board.len() >= 2 && level != self.record.level {
                    notes.level_changed_at = Some(self.board.len());
                    let played = self.record.level.number();
                    notes.lowest_level = Some(notes.lowest_level.map_or(played, |lowest| lowest.min(played)));
                }
                self.record.level = level;
                // A game that was partly played at another level says little about the opponent.
                notes.adaptive = adaptive && notes.level_changed_at.is_none_or(|ply| ply <= OPENING_PLIES);
            }
            RecordChange::ChosenLevel(level) => profile.chosen_level = level.map(Level::number),
            RecordChange::Language(language) => profile.language = Some(language.to_string()),
            RecordChange::Finished => profile.history.add(&self.record),
            RecordChange::TrapResult(score) => {
                self.record.trap_result = self.record.trap_result.or(Some(score))
            }
            RecordChange::Left(reason) => notes.left = Some(reason),
            RecordChange::ResultWithheld => notes.result_withheld = true,
            RecordChange::WaitingSince(unix_time) => notes.waiting_since = Some(unix_time.as_secs()),
            RecordChange::Greeted => notes.owes_greeting = false,
            RecordChange::Warned(true) => notes.warnings += 1,
            RecordChange::Warned(false) => notes.warnings = notes.warnings.saturating_sub(1),
            RecordChange::ShownCapture(shown) => notes.shown_capture = shown,
            RecordChange::Hinted(hint) if notes.hints.contains(&hint) => {}
            RecordChange::Hinted(hint) => notes.hints.push(hint),
            RecordChange::Coach(on) => profile.coach = Some(on),
            RecordChange::Started => profile.start_game(self.record.created_at),
            RecordChange::KnowsRule => profile.knows_rule = true,
            RecordChange::WantsRule => profile.forgive(),
            RecordChange::Judged(error) => self.quality.add(error),
            RecordChange::Played(score) => {
                profile.add_result(self.record.level, self.record.color, score, self.quality)
            }
        }
    }

    /// Applies a state from the stream. The whole move list is compared every time, so a missed or repeated
    /// state does no harm. After an error the board is out of sync until a valid state arrives.
    pub fn apply_state(
        &mut self,
        mut state: GameState,
        choice: Option<ChosenMove>,
        now: Time,
    ) -> Result<StateUpdate, LineError> {
        let words: Vec<&str> = state.moves.split_whitespace().collect();
        let kept = self.plies_in_common(&words);
        self.in_sync = false;
        let added = Game::from_uci(self.board.positions()[kept].clone(), &words[kept..].join(" "))
            .map_err(|error| LineError { ply: kept + error.ply, ..error })?;
        self.in_sync = true;

        let undone = self.take_back_to(kept);
        for (&mv, &uci) in added.moves().iter().zip(&words[kept..]) {
            let chosen = choice.filter(|choice| (choice.ply, choice.mv) == (self.board.len(), mv));
            self.push(mv, uci, chosen.and_then(|choice| choice.eval));
        }
        self.note_clocks(&state, kept);
        self.drop_declined_draw(&mut state, kept);
        let us = self.record.color;
        let change = StateDiff {
            moved: !undone.is_empty() || !added.is_empty(),
            taken_back: !undone.is_empty(),
            we_moved: self.has_moved_since(us, kept),
            we_propose: state.offers_takeback(us),
            they_propose: state.offers_takeback(!us),
        };
        if state.status.is_over() {
            self.record.status = state.status;
            self.record.winner = state.winner;
        }
        let previous = mem::replace(&mut self.state, state);
        self.state_at = now;
        if change.moved {
            self.turn_began = now;
            self.earlier_wait = Duration::ZERO;
        }
        self.takeback_cooldown.apply_state(&previous, change, us, now);
        Ok(StateUpdate { change, previous, kept, undone })
    }

    /// Returns true, and marks the board out of sync, if `state` takes moves back although nobody proposed a
    /// takeback. Such a state may be an old line that arrived late.
    pub fn is_suspect(&mut self, state: &GameState) -> bool {
        let unasked = !self.state.wtakeback && !self.state.btakeback && !state.status.is_over();
        let is_shorter = state.moves.split_whitespace().count() < self.board.len();
        let doubted = self.in_sync && self.config.server.takeback_offers && unasked && is_shorter;
        self.in_sync &= !doubted;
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
        if self.config.enforced {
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
        // Castling has two UCI spellings, and a server may switch between them.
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
        let had_forbidden_capture = |position: &&Position| {
            wire_color(position.side_to_move()) != self.record.color
                && !position.forbidden_captures().is_empty()
        };
        if let Some(position) = self.board.positions()[plies + 1..].iter().rfind(had_forbidden_capture) {
            self.undone_position = Some(position.clone());
        }
        self.board.truncate(plies);
        // The game stays ordinary chess even if the move that led to the switch is taken back.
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

    /// Records the mover's clock for the last move, if `state` brought a new move.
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
