//! Everything that the bot says, in each of its languages. The words are in the Fluent files in `locales`, and
//! `en.ftl` explains their format. This module chooses a message and its variables.
//!
//! Lichess refuses a line of more than 140 characters and silently drops one with a link, so every line fits
//! and has none, whatever is filled in.

mod language;
pub(super) mod template;
#[cfg(test)]
mod tests;

use std::time::Duration;

use fluent_bundle::{FluentArgs, FluentValue};
use tracing::error;

pub use self::language::Language;
use super::{Eval, History, Refusal, ResignReason};
use crate::analysis::{Lesson, Moment, MomentCause};
use crate::engine::{Level, Score};
use crate::rules::{DeadEnd, Escape, Forbidden, Obstacle, Piece, PlacedPiece, Rules, Verdict, piece_name};
use crate::wire::{CHAT_LIMIT, Capabilities};

/// A suggested biography for the account, which takes 400 characters.
pub fn profile(server: Capabilities) -> String {
    format!(
        "I play Trap Chess: chess in which you may capture a piece only if it is trapped, with no safe square to \
         move to. A queen can always be taken, and a king may take any undefended piece. Casual games only. {} \
         doesn't know this rule, so if you capture a piece that could escape, I ask for a takeback: please \
         accept it and play another move. Type !help in the chat for more.",
        if server.is_lichess { "Lichess" } else { "This site" }
    )
}

/// Joins neighbouring lines wherever they fit in one, since every line costs a request and the player's attention.
pub(super) fn packed(lines: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut packed: Vec<String> = Vec::new();
    for line in lines.into_iter().filter(|line| !line.is_empty()) {
        match packed.last_mut().filter(|last| last.chars().count() + 1 + line.chars().count() < CHAT_LIMIT) {
            Some(last) => *last = format!("{last} {line}"),
            None => packed.push(line),
        }
    }
    packed
}

/// Words the bot's lines in one language.
#[derive(Clone, Copy)]
pub(super) struct Phrases {
    language: Language,
    is_lichess: bool,
}

/// A message and its variables.
pub(super) struct Message {
    language: Language,
    id: &'static str,
    variables: FluentArgs<'static>,
}

impl Message {
    pub fn with(mut self, name: &'static str, value: impl Into<FluentValue<'static>>) -> Self {
        self.variables.set(name, value);
        self
    }

    pub fn flag(self, name: &'static str, is_set: bool) -> Self {
        self.with(name, if is_set { "yes" } else { "no" })
    }

    pub fn level(self, level: Level) -> Self {
        self.with("level", level.number())
    }

    pub fn piece(self, placed: PlacedPiece) -> Self {
        self.with("piece", piece_name(placed.piece)).with("square", placed.square.to_string())
    }

    /// Sets the piece that may not be taken, and its first escape.
    pub fn capture(self, forbidden: &Forbidden) -> Self {
        self.piece(forbidden.victim).escape(&forbidden.escapes)
    }

    fn other(self, placed: PlacedPiece) -> Self {
        self.with("other", piece_name(placed.piece)).with("other-square", placed.square.to_string())
    }

    fn escape(self, escapes: &[Escape]) -> Self {
        let Some(escape) = escapes.first() else { return self };
        let message = self.with("to", escape.to.to_string()).flag("takes", escape.takes.is_some());
        escape.takes.into_iter().fold(message, Self::other)
    }

    /// The line, with a capital letter at its start.
    pub fn text(&self) -> String {
        let text = self.fragment();
        let mut letters = text.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
    }

    /// The message as it is written, for use within another line.
    pub fn fragment(&self) -> String {
        let (bundle, mut errors) = (self.language.bundle(), Vec::new());
        let pattern = bundle.get_message(self.id).and_then(|message| message.value());
        let text = pattern.map(|pattern| bundle.format_pattern(pattern, Some(&self.variables), &mut errors));
        if text.is_none() || !errors.is_empty() {
            debug_assert!(false, "message {} in {}: {errors:?}", self.id, self.language);
            error!("cannot word the message {} in {}: {errors:?}", self.id, self.language);
        }
        text.unwrap_or_default().into_owned()
    }
}

impl Phrases {
    pub fn new(language: Language, is_lichess: bool) -> Self {
        Self { language, is_lichess }
    }

    pub fn message(self, id: &'static str) -> Message {
        Message { language: self.language, id, variables: FluentArgs::new() }.flag("lichess", self.is_lichess)
    }

    /// A message that has no variables of its own.
    pub fn say(self, id: &'static str) -> String {
        self.message(id).text()
    }

    /// A greeting or goodbye with its placeholders left in, as an operator would write it.
    pub fn template(self, id: &'static str) -> String {
        self.message(id).with("opponent", "{opponent}").with("level", "{level}").text()
    }

    /// The rule in full, a line at a time.
    pub fn rule(self, rules: Rules) -> Vec<String> {
        let ids: &[&str] = match rules {
            Rules::Final => &["rule", "exceptions"],
            Rules::Original => &["rule"],
            Rules::Orthodox => &["already-orthodox"],
        };
        ids.iter().map(|id| self.say(id)).collect()
    }

    /// Offers the other languages, each by its own name, in a line that needs no translation.
    pub fn other_languages(self) -> String {
        let mut line = String::new();
        for language in Language::all().filter(|&language| language != self.language) {
            let longer = format!(
                "{line}{}{}: !lang {language}",
                if line.is_empty() { "" } else { ", " },
                language.name()
            );
            if longer.chars().count() < CHAT_LIMIT {
                line = longer;
            }
        }
        line
    }

    /// Why the game cannot go on as Trap Chess, and what follows.
    pub fn refusal(self, refusal: Refusal, resigning: bool, server: Capabilities) -> String {
        let id = match refusal {
            Refusal::Requested => "refusal-requested",
            Refusal::Declined => "refusal-declined",
            Refusal::Ignored => "refusal-ignored",
            Refusal::NotAsked => "refusal-not-asked",
            Refusal::Blocked => "refusal-blocked",
            Refusal::Repeated => "refusal-repeated",
            Refusal::TooMany => "refusal-too-many",
            Refusal::LeftMate => "refusal-left-mate",
            Refusal::LeftStalemate if !server.draw_offers => "refusal-no-draw-offers",
            Refusal::LeftStalemate => "refusal-no-draw",
            Refusal::TakebacksOff => "refusal-takebacks-off",
            Refusal::Unexplained => "refusal-unexplained",
            Refusal::EarlyMate => "refusal-early-mate",
        };
        self.message(id).flag("resigning", resigning).text()
    }

    /// Why `victim` may be captured. If it is not `trapped`, it is a queen or the king can take it.
    pub fn may_take(self, victim: PlacedPiece, trapped: bool) -> String {
        let id = match victim.piece {
            _ if trapped => "may-take-trapped",
            Piece::Queen => "may-take-queen",
            _ => "may-take-undefended",
        };
        self.message(id).piece(victim).text()
    }

    /// Why a piece is free or trapped.
    pub fn verdict(self, verdict: &Verdict) -> String {
        let all = |test: fn(&Obstacle) -> bool| verdict.dead_ends.iter().all(|end| test(&end.obstacle));
        let message = match verdict.dead_ends[..] {
            _ if !verdict.is_trapped() => {
                self.message("verdict-free").escape(&verdict.escapes).flag("stand-off", verdict.stand_off)
            }
            [] => self.message("verdict-no-move"),
            _ if verdict.stand_off => self.message("verdict-stand-off"),
            [DeadEnd { to, obstacle: Obstacle::AttackedBy(attacker) }] => {
                self.message("verdict-attacked").with("to", to.to_string()).other(attacker)
            }
            [DeadEnd { obstacle: Obstacle::VictimIsFree(victim), .. }] => {
                self.message("verdict-victim-is-free").other(victim)
            }
            _ if all(|obstacle| matches!(obstacle, Obstacle::KingInCheck)) => self.message("verdict-pinned"),
            _ if all(|obstacle| matches!(obstacle, Obstacle::AttackedBy(_))) => {
                self.message("verdict-all-attacked")
            }
            _ => self.message("verdict-no-safe-move"),
        };
        message.piece(verdict.subject).text()
    }

    /// Pieces as in `Nd6 e5`, which is short enough for all thirty to fit in a line.
    pub fn pieces<'a>(self, pieces: impl Iterator<Item = &'a PlacedPiece>) -> String {
        let name = |placed: &PlacedPiece| match placed.piece {
            Piece::Pawn => placed.square.to_string(),
            piece => format!("{}{}", char::from(piece).to_ascii_uppercase(), placed.square),
        };
        let names: Vec<String> = pieces.map(name).collect();
        if names.is_empty() { self.message("no-pieces").fragment() } else { names.join(" ") }
    }

    pub fn resignation(self, reason: ResignReason) -> String {
        self.say(match reason {
            ResignReason::Operator => "ended-by-operator",
            ResignReason::Idle => "idle",
            ResignReason::Declined => "cannot-play",
            ResignReason::MovesRefused => "moves-refused",
        })
    }

    /// Announces that the bot will play on for `left` before it shuts down.
    pub fn shutting_down(self, left: Duration) -> String {
        match left.as_secs() {
            seconds @ ..120 => self.message("shutting-down-seconds").with("count", seconds.max(1)).text(),
            seconds => self.message("shutting-down-minutes").with("count", seconds / 60).text(),
        }
    }

    pub fn eval(self, eval: Eval, to_opponent: bool) -> String {
        let message = match eval {
            Eval::Mate(moves @ 1..) => self.message("eval-my-mate").with("count", moves),
            Eval::Mate(moves) => self.message("eval-their-mate").with("count", moves.unsigned_abs()),
            Eval::Centipawns(-24..=24) => self.message("eval-even"),
            Eval::Centipawns(score) if Score::Centipawns(score).is_decided() => {
                self.message(if score > 0 { "eval-my-win" } else { "eval-their-win" })
            }
            Eval::Centipawns(score) => {
                let tenths = (score.unsigned_abs() + 5) / 10;
                let message = self.message(if score > 0 { "eval-my-lead" } else { "eval-their-lead" });
                message.with("pawns", tenths / 10).with("tenths", tenths % 10)
            }
        };
        message.flag("to-opponent", to_opponent).text()
    }

    /// The opponent's results against the bot, in the message with this id.
    pub fn history(self, id: &'static str, history: &History) -> String {
        let message = self.message(id).with("level", history.best_level.map_or(0, Level::number));
        message.with("wins", history.wins).with("draws", history.draws).with("losses", history.losses).text()
    }

    /// The line that follows a game.
    pub fn lesson(self, lesson: &Lesson) -> String {
        match lesson {
            Lesson::Mistake(moment) => self.moment(moment),
            Lesson::WinningMove { played, after: Some(mistake) } => self
                .message("winning-move")
                .with("move", played.clone())
                .with("reply", mistake.clone())
                .text(),
            Lesson::WinningMove { played, after: None } => {
                self.message("mating-move").with("move", played.clone()).text()
            }
        }
    }

    pub fn moment(self, moment: &Moment) -> String {
        let message = match &moment.cause {
            MomentCause::AllowsMate(moves) => self.message("moment-allows-mate").with("count", *moves),
            MomentCause::MissesMate(moves) => self.message("moment-misses-mate").with("count", *moves),
            MomentCause::Draws => self.message("moment-draws"),
            MomentCause::NoEscape(piece) => self.message("moment-no-escape").piece(*piece),
            MomentCause::Loses(piece) => self.message("moment-loses").piece(*piece),
            MomentCause::BadTrade(piece) => self.message("moment-bad-trade").piece(*piece),
            MomentCause::MissesCapture(piece) => self.message("moment-misses-capture").piece(*piece),
            MomentCause::AllowsPromotion(pawn) => self.message("moment-allows-promotion").piece(*pawn),
            MomentCause::MissesPromotion(pawn) => self.message("moment-misses-promotion").piece(*pawn),
            MomentCause::AllowsCheck(reply) => {
                self.message("moment-allows-check").with("reply", reply.clone())
            }
            MomentCause::AllowsMateThreat(reply) => {
                self.message("moment-allows-threat").with("reply", reply.clone())
            }
            MomentCause::AllowsOutpost(square) => {
                self.message("moment-allows-outpost").with("square", square.to_string())
            }
        };
        let message = message.with("move", moment.played.clone()).with("better", moment.better.clone());
        message.flag("turned", moment.is_turning_point).text()
    }
}
