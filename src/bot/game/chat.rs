//! The game's chat, and the answers to its commands.
//!
//! A command takes effect even when its reply is withheld by the rate limit. No reply quotes what
//! was typed, so nobody can put words in the bot's mouth.

use std::time::Duration;

use tracing::{debug, info};

use super::board::wire_color;
use super::play::Play;
use crate::bot::context::Context;
use crate::bot::settings::OnRefusal;
use crate::bot::time::{millis, seconds};
use crate::bot::{Action, Purpose, Refusal, Ticket, Time, phrases};
use crate::engine::{Budget, Level, Report};
use crate::rules::{Piece, Position, Rules, Square};
use crate::translate;
use crate::wire::{CHAT_LIMIT, ChatLine, Room, UserId};

/// The name under which the server itself speaks.
const SYSTEM: &str = "lichess";
/// Each room gets a burst of answers, and then one for each interval.
const BURST: u32 = 5;
const REPLY_INTERVAL: Duration = seconds(3);
const HINT_THOUGHT: Duration = millis(500);
const HINT_PATIENCE: Duration = seconds(10);

#[derive(Default)]
pub struct Chat {
    /// For the players' room and the spectators': when its allowance of answers is whole again.
    rested_at: [Time; 2],
    hint: Option<Hint>,
}

struct Hint {
    ticket: Ticket,
    asked: Time,
    room: Room,
}

impl Chat {
    fn may_answer(&self, room: Room, now: Time) -> bool {
        self.rested_at[room as usize] - now <= REPLY_INTERVAL * (BURST - 1)
    }

    fn count_answer(&mut self, room: Room, now: Time) {
        let rested_at = &mut self.rested_at[room as usize];
        *rested_at = now.max(*rested_at) + REPLY_INTERVAL;
    }

    pub fn cancel_hint(&mut self, context: &mut Context) {
        context.actions.extend(self.hint.take().map(|hint| Action::Cancel(hint.ticket)));
    }
}

impl Play {
    pub fn say(&self, room: Room, line: &str, context: &mut Context) {
        if !line.trim().is_empty() {
            debug!(?room, "saying: {line}");
            context.outbox.say(
                self.record.id,
                room,
                line.chars().take(CHAT_LIMIT).collect(),
                false,
                context.now,
            );
        }
    }

    /// Says a line to the opponent.
    pub fn tell(&self, line: &str, context: &mut Context) {
        self.say(Room::Player, line, context);
    }

    /// Points the opponent to a command, unless they are anonymous: Lichess never passes on their lines.
    pub fn suggest(&self, line: &str, context: &mut Context) {
        if self.record.opponent.id.is_some() {
            self.tell(line, context);
        }
    }

    /// Whether `!chess` leads to ordinary chess.
    pub fn offers_chess(&self) -> bool {
        !self.enforced && self.settings.referee.on_refusal == OnRefusal::Orthodox
    }

    pub fn chatted(&mut self, line: &ChatLine, context: &mut Context) {
        let speaker = line.username.parse::<UserId>().ok();
        let is_ours = speaker == Some(self.account.id) || line.username == self.account.username;
        let Some(command) = line.text.trim_start().strip_prefix('!') else { return };
        if is_ours || line.username.eq_ignore_ascii_case(SYSTEM) || !self.in_step {
            return;
        }
        let command: String =
            command.chars().take(CHAT_LIMIT).map(|letter| letter.to_ascii_lowercase()).collect();
        let mut words = command.split(|letter: char| !letter.is_alphanumeric());
        let Some(name) = words.next().filter(|name| !name.is_empty()) else { return };
        let argument = words.find(|word| !word.is_empty());
        let from_opponent =
            line.room == Room::Player || speaker.is_some() && speaker == self.record.opponent.id;
        let may_answer = self.chat.may_answer(line.room, context.now);

        let reply = match name {
            "help" | "commands" => Some(self.help()),
            "rules" | "rule" => Some(self.rules()),
            "why" => Some(vec![self.why(argument)]),
            "trapped" => Some(vec![self.trapped(from_opponent)]),
            "eval" => {
                Some(vec![self.withheld(self.settings.chat.eval).map_or_else(|| self.eval(), str::to_owned)])
            }
            "level" if argument.is_none() => Some(vec![self.level_choices()]),
            "level" | "chess" | "trap" | "hint" if !from_opponent => {
                Some(vec![phrases::PLAYERS_ONLY.to_owned()])
            }
            "level" => Some(vec![self.set_level(argument, context)]),
            "chess" => Some(self.play_chess(context).into_iter().map(str::to_owned).collect()),
            "trap" => Some(vec![self.play_trap_chess(context).to_owned()]),
            "hint" if may_answer => {
                Some(self.ask_hint(line.room, context).into_iter().map(str::to_owned).collect())
            }
            "hint" => Some(Vec::new()),
            _ => None,
        };
        if from_opponent && reply.is_some() {
            self.remember(context, |memory| memory.knows_rule = true);
        }
        if may_answer {
            self.chat.count_answer(line.room, context.now);
            for text in reply.unwrap_or_else(|| vec![phrases::UNKNOWN_COMMAND.to_owned()]) {
                self.say(line.room, &text, context);
            }
        }
    }

    fn help(&self) -> Vec<String> {
        let chat = &self.settings.chat;
        let commands = [
            (true, "!rules"),
            (true, "!trapped (what can be captured)"),
            (true, "!why e4 (is it trapped?)"),
            (!self.record.rated, "!level 5"),
            (self.withheld(chat.hint).is_none(), "!hint"),
            (self.withheld(chat.eval).is_none(), "!eval"),
            (self.offers_chess(), "!chess (switch to ordinary chess)"),
        ];
        let offered: Vec<&str> =
            commands.into_iter().filter_map(|(on, command)| on.then_some(command)).collect();
        vec![format!("Try {}.", offered.join(", "))]
    }

    fn rules(&self) -> Vec<String> {
        let last = if self.is_orthodox() { phrases::ALREADY_ORTHODOX } else { phrases::CHECKS };
        let mut lines: Vec<String> =
            phrases::rule(self.record.rules).iter().map(|&line| line.to_owned()).collect();
        lines.push(last.to_owned());
        lines.dedup();
        lines
    }

    fn why(&self, argument: Option<&str>) -> String {
        let Some(word) = argument else {
            let offence = self.record.notes.last_offence.as_ref();
            return offence
                .map_or(phrases::NOTHING_TO_EXPLAIN.to_owned(), |offence| translate::sentence(&offence.why));
        };
        // People name the piece too, as in "Nd6".
        let square = word.get(word.len().saturating_sub(2)..).and_then(|name| name.parse::<Square>().ok());
        let Some(square) = square else { return phrases::NOT_A_SQUARE.to_owned() };
        let position = self.position_in_question();
        match (position.piece_on(square), position.verdict(square)) {
            (Some(Piece::Queen), Some(verdict))
                if self.record.rules == Rules::Final && !verdict.is_trapped() =>
            {
                phrases::free_queen(square)
            }
            (_, Some(verdict)) => translate::sentence(verdict),
            (Some(_), None) => phrases::KING_IS_NEVER_TAKEN.to_owned(),
            (None, None) => phrases::empty_square(square),
        }
    }

    fn trapped(&self, to_opponent: bool) -> String {
        if self.is_orthodox() {
            return phrases::ALREADY_ORTHODOX.to_owned();
        }
        let position = self.position_in_question();
        let trapped: Vec<_> =
            position.trapped().into_iter().filter_map(|square| position.placed(square)).collect();
        let list = |color| phrases::pieces(trapped.iter().filter(|placed| wire_color(placed.color) == color));
        let us = self.record.color;
        let theirs = if to_opponent { "Yours" } else { "Theirs" };
        format!("Trapped now. Mine: {}. {theirs}: {}.", list(us), list(!us))
    }

    /// While a capture is being refereed, questions are about the position in which it was made.
    fn position_in_question(&self) -> Position {
        let ply = self.board.len() - usize::from(self.is_refereeing());
        self.board.positions()[ply].with_rules(self.record.rules)
    }

    /// Why the engine's help may not be had, if it may not.
    fn withheld(&self, switched_on: bool) -> Option<&'static str> {
        if self.record.rated {
            Some(phrases::CASUAL_ONLY)
        } else {
            (!switched_on).then_some(phrases::SWITCHED_OFF)
        }
    }

    fn eval(&self) -> String {
        self.evals().next().map_or(phrases::NO_OPINION.to_owned(), phrases::eval)
    }

    fn level_choices(&self) -> String {
        let limits = &self.settings.challenges;
        phrases::level_choices(self.record.level, limits.min_level, limits.max_level)
    }

    fn set_level(&mut self, argument: Option<&str>, context: &mut Context) -> String {
        if self.record.rated {
            return phrases::CASUAL_ONLY.to_owned();
        }
        let asked = argument.and_then(|word| word.parse::<Level>().ok());
        let Some(level) = asked.filter(|&level| self.settings.challenges.limit_level(level) == level) else {
            return self.level_choices();
        };
        self.unsaved |= self.record.notes.adaptive;
        self.record.notes.adaptive = false;
        if level != self.record.level {
            info!(level = level.number(), "the opponent chose a level");
            (self.record.level, self.unsaved) = (level, true);
            self.turn.stop_pondering(context);
        }
        phrases::level(level)
    }

    fn play_chess(&mut self, context: &mut Context) -> Option<&'static str> {
        if self.is_orthodox() {
            return Some(phrases::ALREADY_ORTHODOX);
        } else if self.enforced {
            return Some(phrases::ENFORCED);
        }
        if self.record.notes.refusal.is_none() {
            self.refuse(Refusal::Requested, context);
        }
        None
    }

    fn play_trap_chess(&mut self, context: &mut Context) -> &'static str {
        self.remember(context, |memory| memory.refused = false);
        match (self.enforced, self.is_orthodox()) {
            (true, _) => phrases::ENFORCED,
            (false, true) => phrases::WILL_REFEREE_NEXT_TIME,
            (false, false) => phrases::WILL_REFEREE,
        }
    }

    fn ask_hint(&mut self, room: Room, context: &mut Context) -> Option<&'static str> {
        if let Some(reason) = self.withheld(self.settings.chat.hint) {
            return Some(reason);
        } else if self.our_turn() {
            return Some(phrases::NOT_YOUR_MOVE);
        } else if self.board.position().move_set().is_empty() {
            return Some(phrases::NO_MOVE);
        }
        if self.chat.hint.is_none() {
            self.turn.stop_pondering(context);
            let budget = Budget { soft: HINT_THOUGHT / 2, hard: HINT_THOUGHT };
            let ticket = self.search(self.board.clone(), Level::MAX, budget, Purpose::Hint, context);
            self.chat.hint = Some(Hint { ticket, asked: context.now, room });
        }
        None
    }

    pub fn hint_found(&mut self, ticket: Ticket, report: Option<&Report>, context: &mut Context) {
        let Some(hint) = self.chat.hint.take_if(|hint| hint.ticket == ticket) else { return };
        let position = self.board.position();
        let best = report.and_then(Report::best_move).filter(|&mv| position.is_legal(mv));
        let line = best.map_or(phrases::TOO_BUSY.to_owned(), |mv| phrases::hint(&position.san(mv)));
        self.say(hint.room, &line, context);
    }

    pub fn await_hint(&mut self, context: &mut Context) {
        if let Some(&Hint { asked, room, .. }) = self.chat.hint.as_ref()
            && context.reached(asked + HINT_PATIENCE)
        {
            self.chat.cancel_hint(context);
            self.say(room, phrases::TOO_BUSY, context);
        }
    }
}
