//! The commands that people type in the game's chat.
//!
//! A command takes effect even when its reply is withheld by the rate limit. No reply quotes what
//! was typed, so nobody can put words in the bot's mouth.

use std::time::Duration;

use tracing::info;

use super::answers;
use super::decision::{Decision, Job, Note, Search};
use super::view::View;
use crate::bot::time::{millis, seconds};
use crate::bot::{Purpose, Refusal, Time, phrases};
use crate::engine::{Budget, Level, Report};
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
    /// Where a hint has been asked for, and when it is given up.
    hint: Option<(Room, Time)>,
}

impl Chat {
    pub fn hear(&mut self, line: &ChatLine, view: &View) -> Vec<Decision> {
        let speaker = line.username.parse::<UserId>().ok();
        let is_ours = speaker == Some(view.account.id) || line.username == view.account.username;
        let Some(command) = line.text.trim_start().strip_prefix('!') else { return Vec::new() };
        if is_ours || line.username.eq_ignore_ascii_case(SYSTEM) {
            return Vec::new();
        }
        let command: String =
            command.chars().take(CHAT_LIMIT).map(|letter| letter.to_ascii_lowercase()).collect();
        let mut words = command.split(|letter: char| !letter.is_alphanumeric());
        let Some(name) = words.next().filter(|name| !name.is_empty()) else { return Vec::new() };
        let argument = words.find(|word| !word.is_empty());
        let from_opponent =
            line.room == Room::Player || speaker.is_some() && speaker == view.record.opponent.id;
        let may_answer = self.rested_at[line.room as usize] - view.now <= REPLY_INTERVAL * (BURST - 1);

        let mut decisions = Vec::new();
        let reply = match name {
            "help" | "commands" => Some(vec![answers::help(view)]),
            "rules" | "rule" => Some(answers::rules(view)),
            "why" => Some(vec![answers::why(argument, view)]),
            "trapped" => Some(vec![answers::trapped(from_opponent, view)]),
            "eval" => Some(vec![answers::eval(view)]),
            "level" if argument.is_none() => Some(vec![answers::level(view)]),
            "level" | "chess" | "trap" | "hint" if !from_opponent => {
                Some(vec![phrases::PLAYERS_ONLY.to_owned()])
            }
            "level" => Some(vec![set_level(argument, &mut decisions, view)]),
            "chess" => Some(play_chess(&mut decisions, view).into_iter().map(str::to_owned).collect()),
            "trap" => Some(vec![play_trap_chess(&mut decisions, view).to_owned()]),
            "hint" if may_answer => {
                Some(self.ask_hint(line.room, &mut decisions, view).into_iter().map(str::to_owned).collect())
            }
            "hint" => Some(Vec::new()),
            _ => None,
        };
        decisions.extend((from_opponent && reply.is_some()).then_some(Note::KnowsRule.into()));
        if may_answer {
            let rested_at = &mut self.rested_at[line.room as usize];
            *rested_at = view.now.max(*rested_at) + REPLY_INTERVAL;
            let reply = reply.unwrap_or_else(|| vec![phrases::UNKNOWN_COMMAND.to_owned()]);
            decisions.extend(reply.into_iter().map(|text| Decision::Say(line.room, text)));
        }
        decisions
    }

    fn ask_hint(&mut self, room: Room, decisions: &mut Vec<Decision>, view: &View) -> Option<&'static str> {
        if let Some(reason) = answers::withheld(view.settings.chat.hint, view) {
            return Some(reason);
        } else if view.our_turn() {
            return Some(phrases::NOT_YOUR_MOVE);
        } else if view.board.position().move_set().is_empty() {
            return Some(phrases::NO_MOVE);
        }
        if self.hint.is_none() {
            self.hint = Some((room, view.now + HINT_PATIENCE));
            let budget = Budget { soft: HINT_THOUGHT / 2, hard: HINT_THOUGHT };
            let search =
                Search { board: view.board.clone(), level: Level::MAX, budget, purpose: Purpose::Hint };
            decisions.extend([Decision::Stop(Job::Ponder), search.into()]);
        }
        None
    }

    /// Takes the report of the search for a hint, or the news that there will be none.
    pub fn searched(&mut self, report: Option<&Report>, view: &View) -> Option<Decision> {
        let (room, _) = self.hint.take()?;
        let position = view.board.position();
        let best = report.and_then(Report::best_move).filter(|&mv| position.is_legal(mv));
        Some(Decision::Say(
            room,
            best.map_or(phrases::TOO_BUSY.to_owned(), |mv| phrases::hint(&position.san(mv))),
        ))
    }

    /// The position or its rules have changed, or the game is over.
    pub fn abandon_hint(&mut self) -> Option<Decision> {
        self.hint.take().map(|_| Decision::Stop(Job::Hint))
    }

    pub fn advance(&mut self, view: &View) -> Vec<Decision> {
        if !self.deadline().is_some_and(|moment| view.has_reached(moment)) {
            return Vec::new();
        }
        [Decision::Stop(Job::Hint)].into_iter().chain(self.searched(None, view)).collect()
    }

    pub fn deadline(&self) -> Option<Time> {
        self.hint.map(|(_, until)| until)
    }
}

fn set_level(argument: Option<&str>, decisions: &mut Vec<Decision>, view: &View) -> String {
    if view.record.rated {
        return phrases::CASUAL_ONLY.to_owned();
    }
    let asked = argument.and_then(|word| word.parse::<Level>().ok());
    let Some(level) = asked.filter(|&level| view.settings.challenges.limit_level(level) == level) else {
        return answers::level(view);
    };
    if level != view.record.level {
        info!(level = level.number(), "the opponent chose a level");
        decisions.push(Decision::Stop(Job::Ponder));
    }
    decisions.push(Note::Level(level).into());
    phrases::level(level)
}

fn play_chess(decisions: &mut Vec<Decision>, view: &View) -> Option<&'static str> {
    if view.is_orthodox() {
        return Some(phrases::ALREADY_ORTHODOX);
    } else if view.enforced {
        return Some(phrases::ENFORCED);
    }
    decisions.extend((!view.is_rule_off()).then_some(Decision::Refuse(Refusal::Requested)));
    None
}

fn play_trap_chess(decisions: &mut Vec<Decision>, view: &View) -> &'static str {
    decisions.push(Note::WantsRule.into());
    match (view.enforced, view.is_orthodox()) {
        (true, _) => phrases::ENFORCED,
        (false, true) => phrases::WILL_REFEREE_NEXT_TIME,
        (false, false) => phrases::WILL_REFEREE,
    }
}
