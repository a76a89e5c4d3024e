//! The read-only view of a game that the controller passes to each part.

use std::time::Duration;

use crate::bot::phrases::Phrases;
use crate::bot::time::lag::Lag;
use crate::bot::time::move_time::{MoveTime, TimeLeft};
use crate::bot::{Eval, GameStatus, History, OpponentProfile, Ply, Record, Said, Settings, Time, Violation};
use crate::convert::wire_color;
use crate::rules::{self, FenNote, Game, Position, Rules};
use crate::wire::{Account, Capabilities, Color, GameState};

/// Whether resigning after `plies` plies would count as sandbagging: Lichess takes a rated game that is lost
/// within 20 plies for one thrown on purpose. Before the second ply, resigning only aborts the game.
pub fn is_sandbagging(rated: bool, plies: usize) -> bool {
    rated && (2..=20).contains(&plies)
}

/// A read-only snapshot of a game and its settings.
#[derive(Clone, Copy)]
pub struct GameView<'a> {
    pub now: Time,
    pub account: &'a Account,
    pub server: Capabilities,
    pub settings: &'a Settings,
    pub record: &'a Record,
    /// What is known of the opponent.
    pub profile: &'a OpponentProfile,
    /// The profile was read from the database, so changes to it will be saved.
    pub profile_is_stored: bool,
    /// The server enforces the trap rule itself, so there is nothing to referee.
    pub enforced: bool,
    /// The bot's own account is known not to allow takebacks.
    pub takebacks_off: bool,
    /// The game's chat, which is kept apart from the record until that is stored.
    pub transcript: &'a [Said],
    /// When this process loaded the game.
    pub loaded_at: Time,
    /// The corrections made to the starting FEN, such as castling rights that its board rules out.
    pub repairs: &'a [FenNote],
    pub board: &'a Game,
    /// The latest position that was taken back in which the opponent had a forbidden capture.
    pub undone_position: Option<&'a Position>,
    /// The latest state from the stream. It arrived at `state_at`.
    pub state: &'a GameState,
    pub state_at: Time,
    /// When the move list last changed.
    pub turn_began: Time,
    /// How long this turn had already lasted when this process loaded the game.
    pub earlier_wait: Duration,
    pub lag: Lag,
    /// Until when the server ignores new takeback proposals.
    pub cooldown_until: Time,
    /// A takeback proposal of ours is open, and we have attempts left to withdraw it.
    pub may_withdraw: bool,
}

/// How a new state from the stream differs from the previous one.
#[derive(Clone, Copy, Debug)]
pub struct StateDiff {
    /// The move list has changed, by a move or a takeback.
    pub moved: bool,
    /// Moves were removed from the list.
    pub taken_back: bool,
    /// The list has a new move by the bot's side.
    pub we_moved: bool,
    /// Who has a takeback proposal open.
    pub we_propose: bool,
    pub they_propose: bool,
}

/// The result of applying a new state: what changed, and what it replaced.
pub struct StateUpdate {
    pub change: StateDiff,
    pub previous: GameState,
    /// How many plies of the old move list remain. `undone` has the others.
    pub kept: usize,
    pub undone: Vec<Ply>,
}

impl StateUpdate {
    /// The forbidden capture that this update took back, if any.
    pub fn undone_offence<'a>(&self, view: &GameView<'a>) -> Option<&'a Violation> {
        let offence = view.record.notes.last_offence.as_ref().filter(|offence| !offence.taken_back)?;
        (self.change.taken_back && offence.ply == self.kept + self.undone.len()).then_some(offence)
    }
}

impl GameView<'_> {
    pub fn us(&self) -> Color {
        self.record.color
    }

    /// The words for the opponent, in the language that they chose, or else in the operator's.
    pub fn phrases(&self) -> Phrases {
        let chosen = self.profile.language.as_ref().and_then(|code| code.parse().ok());
        Phrases::new(chosen.unwrap_or(self.settings.chat.language), self.server.is_lichess)
    }

    /// The words for spectators, in the operator's language.
    pub fn public_phrases(&self) -> Phrases {
        Phrases::new(self.settings.chat.language, self.server.is_lichess)
    }

    /// The opponent's earlier results, unless they could not be read.
    pub fn history(&self) -> Option<&History> {
        Some(&self.profile.history).filter(|history| self.profile_is_stored && !history.is_unknown)
    }

    pub fn is_ours(&self, color: rules::Color) -> bool {
        wire_color(color) == self.us()
    }

    pub fn our_turn(&self) -> bool {
        self.is_ours(self.board.position().side_to_move())
    }

    pub fn has_reached(&self, moment: Time) -> bool {
        self.now >= moment
    }

    /// Whether both sides now play ordinary chess.
    pub fn is_orthodox(&self) -> bool {
        self.record.is_orthodox()
    }

    /// Whether the rule has been given up in this game, or never held in it.
    pub fn is_rule_off(&self) -> bool {
        self.is_orthodox() || self.record.notes.refusal.is_some()
    }

    /// Whether the last move is a forbidden capture that has been neither taken back nor allowed to stand.
    pub fn is_contested(&self) -> bool {
        !self.is_rule_off() && self.board.position().rules() == Rules::Orthodox
    }

    /// Whether the opponent can give commands. Lichess never passes on an anonymous player's lines.
    pub fn hears_opponent(&self) -> bool {
        self.record.opponent.id.is_some()
    }

    /// Whether takebacks and the engine's help are forbidden because the game is rated. They are allowed on the
    /// built-in server, which makes such a game unrated instead.
    pub fn forbids_help(&self) -> bool {
        self.record.rated && !self.enforced
    }

    /// Whether the bot may resign now.
    pub fn may_resign(&self) -> bool {
        self.enforced || !is_sandbagging(self.record.rated, self.board.len())
    }

    /// Whether the bot would resign if the rule were given up now.
    pub fn resigns_on_refusal(&self) -> bool {
        self.settings.referee.resigns() && self.may_resign()
    }

    /// When this turn will have lasted for `duration`, counting across restarts.
    pub fn after_waiting(&self, duration: Duration) -> Time {
        self.turn_began + duration.saturating_sub(self.earlier_wait)
    }

    pub fn is_over(&self) -> bool {
        self.state.status.is_over()
    }

    /// The plies at which the opponent played the move that a hint had named.
    pub fn hinted_plies(&self) -> impl Iterator<Item = usize> {
        let followed = self.record.notes.hints.iter().filter(|hint| {
            let played = self.board.moves().get(hint.ply);
            played.is_some_and(|&mv| self.board.positions()[hint.ply].uci(mv) == hint.uci)
        });
        followed.map(|hint| hint.ply)
    }

    pub fn status(&self, connected: bool) -> GameStatus {
        let record = self.record;
        GameStatus {
            id: record.id,
            opponent: record.opponent.name.clone().unwrap_or_else(|| "anonymous".to_owned()),
            color: record.color,
            level: record.level,
            ply: self.board.len(),
            our_turn: self.our_turn(),
            clock: self.clock(),
            orthodox: self.is_orthodox(),
            connected,
        }
    }

    /// The record to store, with the chat transcript added.
    pub fn whole_record(&self) -> Record {
        let mut record = self.record.clone();
        record.notes.chat = self.transcript.to_vec();
        record
    }

    /// Whether `!chess` leads to ordinary chess.
    pub fn offers_chess(&self) -> bool {
        !self.enforced && !self.settings.referee.resigns()
    }

    /// The time that the bot has left, in a real-time game. Clocks start after the second ply.
    pub fn clock(&self) -> Option<Duration> {
        let running = self.our_turn() && self.board.len() >= 2;
        let spent = if running { self.now - self.state_at } else { Duration::ZERO };
        self.record.clock.map(|_| self.state.time(self.us()).saturating_sub(spent))
    }

    /// The inputs of time management for the bot's next move.
    pub fn move_time(&self) -> MoveTime<'_> {
        let shown = self.state.time(self.us());
        let rest = shown.saturating_sub(self.now - self.state_at);
        let left = match (self.clock(), self.record.days_per_turn) {
            (Some(clock), _) => TimeLeft::RealTime { clock, increment: self.state.increment(self.us()) },
            (None, Some(_)) => TimeLeft::Correspondence(rest),
            (None, None) if shown.is_zero() => TimeLeft::Unlimited(None),
            (None, None) => TimeLeft::Unlimited(Some(rest)),
        };
        MoveTime { left, ply: self.board.len(), lag: self.lag, settings: &self.settings.clock }
    }

    /// The bot's clock while it may be running. `None` once both clocks would have run out since the last state,
    /// when hurrying can no longer save the game.
    pub fn clock_at_risk(&self) -> Option<Duration> {
        let both = self.state.wtime.saturating_add(self.state.btime);
        self.clock().filter(|clock| !clock.is_zero() && self.now - self.state_at <= both)
    }

    /// The bot's evaluations of its own moves, latest first.
    pub fn evals(&self) -> impl Iterator<Item = Eval> {
        self.record.plies.iter().rev().filter_map(|ply| ply.eval)
    }

    /// Whether the bot has at least `moves` evaluations, and the latest `moves` of them all pass `test`.
    pub fn evals_have_been(&self, moves: usize, test: impl Fn(Eval) -> bool) -> bool {
        self.evals().take(moves).take_while(|&eval| test(eval)).count() == moves
    }
}
