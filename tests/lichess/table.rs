//! One game of ordinary chess, with clocks, offers, takebacks and chat as Lichess has them.

use std::time::Duration;

use serde_json::json;

use super::account::{BOT_NAME, player};
use super::call::{Refused, Verb};
use crate::rules::{self, Game, Move, Outcome, Position, Rules};
use crate::wire::{
    self, CHAT_LIMIT, Challenge, ChatLine, Clock, Color, GameEvent, GameFull, GameInfo, GameState,
    OpponentGone, Player, Room, Status, TimeControl,
};

/// The model's time zero, in milliseconds since 1970.
const ORIGIN: u64 = 1_767_323_045_000;
/// The default of [`Table::page_opens_at`].
const PAGE_LOAD: Duration = Duration::from_secs(2);

/// An entry in a game's history.
#[derive(Clone, Debug)]
pub enum Happening {
    Move { before: Position, mv: Move },
    Takeback,
    Chat(ChatLine),
}

/// One game on the Lichess model.
pub struct Table {
    pub challenge: Challenge,
    pub bot: Color,
    /// Has no id when anonymous.
    pub opponent: Player,
    pub board: Game,
    /// The clocks are as of `clock_at`.
    pub state: GameState,
    pub clock_at: Duration,
    pub started_at: Duration,
    /// Whether the opponent's account allows takebacks.
    pub allows_takebacks: bool,
    pub opponent_gone: bool,
    /// The opponent's page never shows what was said before this, until it is reloaded.
    pub page_opens_at: Duration,
    /// The bot's chat is answered with 200 and discarded, as the spam filter does.
    pub drops_chat: bool,
    /// Selects, by their UCI, moves of the bot that are answered with 400.
    pub refuses_moves: fn(&str) -> bool,
    /// Neither repetition nor the fifty-move rule ends the game.
    pub plays_for_ever: bool,
    /// Until then takeback proposals are ignored.
    pub cool_until: Duration,
    pub history: Vec<(Duration, Happening)>,
    /// Lines that the game's stream has yet to carry.
    pub lines: Vec<GameEvent>,
    pub(super) bot_allows_takebacks: bool,
    declines: u32,
    /// The ply at which White and Black last offered a draw.
    draw_offered_at: [Option<usize>; 2],
    /// White's and Black's clocks just after each move on the board.
    readings: Vec<(Duration, Duration)>,
}

impl Table {
    pub(super) fn new(challenge: Challenge, now: Duration) -> Self {
        let fen = challenge
            .initial_fen
            .as_ref()
            .and_then(|fen| Some(Position::from_server_fen(fen, Rules::Orthodox).ok()?.0));
        let (time, increment) = match challenge.time_control {
            TimeControl::Clock { limit, increment } => (limit, increment),
            TimeControl::Correspondence { days_per_turn } => (days(days_per_turn), Duration::ZERO),
            TimeControl::Unlimited | TimeControl::Unknown => (GameState::UNLIMITED, Duration::ZERO),
        };
        let challenger = challenge.final_color.unwrap_or(Color::White);
        let (bot, opponent) = match &challenge.challenger {
            Some(from) if from.id == player(BOT_NAME).id => (challenger, challenge.dest_user.clone()),
            from => (!challenger, from.clone()),
        };
        let (wtime, btime, winc, binc) = (time, time, increment, increment);
        Self {
            challenge,
            bot,
            opponent: opponent.unwrap_or_default(),
            board: Game::new(fen.unwrap_or_else(|| Position::start(Rules::Orthodox))),
            state: GameState { wtime, btime, winc, binc, ..GameState::default() },
            clock_at: now,
            started_at: now,
            allows_takebacks: true,
            opponent_gone: false,
            page_opens_at: now + PAGE_LOAD,
            drops_chat: false,
            refuses_moves: |_| false,
            plays_for_ever: false,
            cool_until: now,
            history: Vec::new(),
            lines: Vec::new(),
            bot_allows_takebacks: true,
            declines: 0,
            draw_offered_at: [None; 2],
            readings: Vec::new(),
        }
    }

    pub fn to_move(&self) -> Color {
        if self.board.position().side_to_move() == rules::Color::White { Color::White } else { Color::Black }
    }

    pub fn is_over(&self) -> bool {
        self.state.status.is_over()
    }

    /// How many moves on the board Trap Chess would not have allowed.
    pub fn forbidden_captures(&self) -> usize {
        self.board.plies().filter(|ply| !ply.before.with_rules(Rules::Final).is_legal(ply.mv)).count()
    }

    /// Whether the bot's account has lost a rated game quickly enough to be reported for it.
    pub fn is_sandbagged(&self) -> bool {
        self.challenge.rated && self.state.winner == Some(!self.bot) && self.board.len() <= 20
    }

    /// Whether the opponent's page shows the bot's takeback request. It shows one prompt, and a draw offer first.
    pub fn shows_takeback_request(&self) -> bool {
        self.state.offers_takeback(self.bot) && !self.state.wdraw && !self.state.bdraw
    }

    /// The opponent closes their page, or opens it again. Lichess reports that only on a real-time clock, and
    /// only after two plies. A server that names its rules is our own, which always does.
    pub fn set_gone(&mut self, gone: bool, claim_win_in_seconds: Option<u32>) {
        let is_real_time = matches!(self.challenge.time_control, TimeControl::Clock { .. });
        if is_real_time && self.board.len() >= 2 || self.challenge.trap_rules.is_some() {
            self.opponent_gone = gone;
            self.lines.push(GameEvent::OpponentGone(OpponentGone { gone, claim_win_in_seconds }));
        }
    }

    /// What has been said in the players' room, and when.
    pub fn players_chat(&self) -> impl DoubleEndedIterator<Item = (Duration, &ChatLine)> {
        self.history.iter().filter_map(|(time, happening)| match happening {
            Happening::Chat(line) if line.room == Room::Player => Some((*time, line)),
            _ => None,
        })
    }

    /// The bot's lines that the opponent's page shows.
    pub fn visible_chat(&self) -> Vec<&str> {
        let shown = self.players_chat().filter(|(time, _)| *time >= self.page_opens_at);
        shown.filter(|(_, line)| line.username == BOT_NAME).map(|(_, line)| line.text.as_str()).collect()
    }

    pub fn full(&self) -> GameFull {
        let challenge = &self.challenge;
        let (us, them) = (player(BOT_NAME), self.opponent.clone());
        let (white, black) = if self.bot == Color::White { (us, them) } else { (them, us) };
        let (clock, days_per_turn) = match challenge.time_control {
            TimeControl::Clock { limit, increment } => (Some(Clock { initial: limit, increment }), None),
            TimeControl::Correspondence { days_per_turn } => (None, Some(days_per_turn)),
            TimeControl::Unlimited | TimeControl::Unknown => (None, None),
        };
        // Fields that Lichess does not send keep their deserialisation defaults.
        let bare = serde_json::from_value(json!({"id": challenge.id, "state": {"moves": ""}})).unwrap();
        GameFull {
            variant: challenge.variant,
            speed: challenge.speed,
            perf: challenge.perf.clone(),
            rated: challenge.rated,
            created_at: ORIGIN + u64::try_from(self.started_at.as_millis()).unwrap(),
            white,
            black,
            initial_fen: challenge.initial_fen.clone().unwrap_or_default(),
            clock,
            days_per_turn,
            trap_rules: challenge.trap_rules.clone(),
            trap_level: challenge.trap_level,
            state: self.state.clone(),
            ..bare
        }
    }

    /// The game as events and the list of games show it: without its moves, chat or offers.
    pub fn info(&self) -> GameInfo {
        let (position, username) = (self.board.position(), self.opponent.name.clone().unwrap_or_default());
        let has_clock = self.challenge.time_control != TimeControl::Unlimited;
        GameInfo {
            color: Some(self.bot),
            fen: position.fen(),
            last_move: self.state.moves.rsplit(' ').next().unwrap_or_default().to_owned(),
            status: self.state.status,
            winner: self.state.winner,
            speed: self.challenge.speed,
            has_moved: self.board.len() > usize::from(self.bot == Color::Black),
            is_my_turn: !self.is_over() && self.to_move() == self.bot,
            opponent: wire::Opponent { id: self.opponent.id, username, ..wire::Opponent::default() },
            seconds_left: u32::try_from(self.state.time(self.bot).as_secs()).ok().filter(|_| has_clock),
            ..GameInfo::new(self.challenge.id)
        }
    }

    pub fn time_mut(&mut self, color: Color) -> &mut Duration {
        if color == Color::White { &mut self.state.wtime } else { &mut self.state.btime }
    }

    pub fn run_clock(&mut self, now: impl Into<Duration>) {
        let now = now.into();
        let (mover, spent) = (self.to_move(), now.saturating_sub(self.clock_at));
        self.clock_at = now;
        if self.is_over() || self.board.len() < 2 || self.challenge.time_control == TimeControl::Unlimited {
            return;
        }
        *self.time_mut(mover) = self.state.time(mover).saturating_sub(spent);
        if self.state.time(mover).is_zero() {
            self.end(Status::OutOfTime, Some(!mover));
        }
    }

    pub fn publish(&mut self) {
        self.lines.push(GameEvent::GameState(self.state.clone()));
    }

    /// Sends the state before the last move again, as if it had been overtaken. While a takeback is
    /// proposed, nobody could tell that from its acceptance.
    pub fn publish_stale(&mut self) {
        if let Some((moves, _)) = self.state.moves.rsplit_once(' ')
            && !(self.is_over() || self.state.wtakeback || self.state.btakeback)
        {
            self.lines
                .push(GameEvent::GameState(GameState { moves: moves.to_owned(), ..self.state.clone() }));
        }
    }

    pub fn end(&mut self, status: Status, winner: Option<Color>) {
        (self.state.status, self.state.winner) = (status, winner);
        self.publish();
    }

    pub fn chat(&mut self, username: &str, room: Room, text: &str) {
        let line = ChatLine { room, username: username.to_owned(), text: text.to_owned() };
        self.history.push((self.clock_at, Happening::Chat(line.clone())));
        self.lines.push(GameEvent::ChatLine(line));
    }

    pub(super) fn chat_of_bot(&mut self, room: Room, text: &str) -> Result<(), Refused> {
        if !(1..=CHAT_LIMIT).contains(&text.chars().count()) {
            return Err(Refused::new(400, "The text must have 1 to 140 characters"));
        }
        if !self.drops_chat && !["://", ".com", ".org", ".edu"].iter().any(|link| text.contains(link)) {
            self.chat(BOT_NAME, room, text);
        }
        Ok(())
    }

    /// Carries out a command from either side.
    pub fn command(
        &mut self,
        side: Color,
        verb: impl Into<Verb>,
        now: impl Into<Duration>,
    ) -> Result<(), Refused> {
        self.run_clock(now);
        let started = self.board.len() >= 2;
        let abortable = !started && self.challenge.rules.is_empty();
        match verb.into() {
            Verb::Draw(_) | Verb::Takeback(_) if self.is_over() || !started => {}
            _ if self.is_over() => return Err(Refused::new(400, "Game already over")),
            Verb::Move { offering_draw: true, .. } | Verb::Draw(true) if self.state.offers_draw(!side) => {
                self.end(Status::Draw, None);
            }
            Verb::Move { uci, offering_draw } => self.play(side, &uci, offering_draw)?,
            Verb::Draw(true) => {
                if self.offer_draw(side) {
                    self.publish();
                }
            }
            // A declined draw is not announced.
            Verb::Draw(false) => *self.draw_mut(!side) = false,
            Verb::Takeback(yes) => self.takeback(side, yes),
            Verb::Abort | Verb::Resign if abortable => self.end(Status::Aborted, None),
            Verb::Resign if started => self.end(Status::Resign, Some(!side)),
            Verb::ClaimVictory if self.opponent_gone => self.end(Status::Timeout, Some(side)),
            Verb::Abort | Verb::Resign | Verb::ClaimVictory => {
                return Err(Refused::new(400, "Not possible now"));
            }
        }
        Ok(())
    }

    fn play(&mut self, side: Color, uci: &str, offering_draw: bool) -> Result<(), Refused> {
        let before = self.board.position().clone();
        let is_allowed = side == self.to_move() && !(side == self.bot && (self.refuses_moves)(uci));
        let mv = before.parse_uci(uci).ok().filter(|&mv| is_allowed && self.board.push(mv).is_ok());
        let mv = mv.ok_or(Refused::new(400, "That move cannot be played"))?;
        self.history.push((self.clock_at, Happening::Move { before, mv }));
        self.state.moves = format!("{} {uci}", self.state.moves).trim_start().to_owned();
        *self.time_mut(side) = match self.challenge.time_control {
            TimeControl::Correspondence { days_per_turn } => days(days_per_turn),
            _ => self.state.time(side) + self.state.increment(side),
        };
        self.readings.push((self.state.wtime, self.state.btime));
        if offering_draw {
            self.offer_draw(side);
        }
        if self.state.offers_takeback(!side) {
            self.drop_proposal();
        }
        match self.board.outcome() {
            Some(Outcome::Checkmate { .. }) => self.end(Status::Mate, Some(side)),
            Some(Outcome::Stalemate) => self.end(Status::Stalemate, None),
            Some(_) if !self.plays_for_ever => self.end(Status::Draw, None),
            _ => self.publish(),
        }
        // The move declines a draw offer only after it has been published, and nothing announces that.
        *self.draw_mut(!side) = false;
        Ok(())
    }

    /// Says whether the offer counts: a player may make one in 20 plies.
    fn offer_draw(&mut self, side: Color) -> bool {
        let (last, ply) = (&mut self.draw_offered_at[side as usize], self.board.len());
        let counts = last.is_none_or(|last| ply > last + 20);
        if counts {
            *last = Some(ply);
            *self.draw_mut(side) = true;
        }
        counts
    }

    fn takeback(&mut self, side: Color, yes: bool) {
        let pending = self.state.wtakeback || self.state.btakeback;
        let allowed = self.allows_takebacks && self.bot_allows_takebacks;
        if yes && self.state.offers_takeback(!side) {
            self.rewind(if self.to_move() == side { 1 } else { 2 });
        } else if yes && !pending && allowed && self.clock_at >= self.cool_until {
            (self.state.wtakeback, self.state.btakeback) = (side == Color::White, side == Color::Black);
        } else if !yes && pending {
            self.drop_proposal();
        } else {
            return;
        }
        self.publish();
    }

    /// The clocks return to where they stood just after the proposer's last move.
    pub fn rewind(&mut self, undone: usize) {
        let plies = self.board.len() - undone;
        (self.state.wtime, self.state.btime) = self.readings[plies];
        self.readings.truncate(plies);
        self.board.truncate(plies);
        self.state.moves = self.state.moves.split(' ').take(plies).collect::<Vec<_>>().join(" ");
        (self.state.wtakeback, self.state.btakeback, self.declines) = (false, false, 0);
        self.history.push((self.clock_at, Happening::Takeback));
    }

    fn drop_proposal(&mut self) {
        (self.state.wtakeback, self.state.btakeback) = (false, false);
        self.declines += 1;
        self.cool_until = self.clock_at + Duration::from_secs(10) * self.declines.min(10).pow(2);
    }

    fn draw_mut(&mut self, color: Color) -> &mut bool {
        if color == Color::White { &mut self.state.wdraw } else { &mut self.state.bdraw }
    }
}

fn days(count: u32) -> Duration {
    Duration::from_secs(86_400) * count
}
