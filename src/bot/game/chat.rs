//! What the commands that people type in the game's chat do, and the pace of their answers.
//!
//! A command takes effect at once. Its answer waits its turn, and is worded when that comes.

use std::collections::VecDeque;
use std::mem;
use std::time::Duration;

use tracing::info;

use super::decision::{Decision, Job, Line, Note, Search, Topic};
use super::order::{Order, Speaker, Wish};
use super::view::View;
use super::{answers, coach};
use crate::bot::time::{millis, seconds};
use crate::bot::{Disclosure, Hint, Purpose, Refusal, Time, phrases};
use crate::engine::{Budget, Level, Report};
use crate::wire::{ChatLine, Room};

/// Each room gets a burst of answers, and then one for each interval.
const BURST: u32 = 5;
const REPLY_INTERVAL: Duration = seconds(3);
/// The most different commands that wait in a room. Beyond that the oldest goes unanswered.
const MOST_WAITING: usize = 12;
const HINT_THOUGHT: Duration = millis(500);
const HINT_PATIENCE: Duration = seconds(10);

#[derive(Default)]
pub struct Chat {
    /// For the players' room and the spectators'.
    queues: [Queue; 2],
    /// Where a hint is being sought for, and when it is given up.
    hint: Option<(Room, Time)>,
    /// The latest answer to each question about the position.
    answered: Vec<(Order, Vec<String>)>,
}

#[derive(Default)]
struct Queue {
    waiting: VecDeque<Order>,
    /// When the allowance of answers is whole again.
    rested_at: Time,
}

impl Queue {
    fn push(&mut self, order: Order) {
        if !self.waiting.contains(&order) {
            self.waiting.drain(..self.waiting.len().saturating_sub(MOST_WAITING - 1));
            self.waiting.push_back(order);
        }
    }

    fn deadline(&self) -> Option<Time> {
        (!self.waiting.is_empty())
            .then(|| Time(self.rested_at.0.saturating_sub(REPLY_INTERVAL * (BURST - 1))))
    }

    fn pop(&mut self, now: Time) -> Option<Order> {
        self.deadline().filter(|&moment| moment <= now)?;
        self.rested_at = now.max(self.rested_at) + REPLY_INTERVAL;
        self.waiting.pop_front()
    }
}

impl Chat {
    pub fn hear(&mut self, line: &ChatLine, view: &View) -> Vec<Decision> {
        let Some(order) = Order::read(line, view) else {
            // Another of our bots greets with the rule.
            let is_peer = view.record.opponent.is_bot() && Speaker::of(line, view) == Speaker::Opponent;
            return (is_peer && line.text == phrases::RULE)
                .then_some(Note::KnowsRule.into())
                .into_iter()
                .collect();
        };
        let mut decisions = if order.from_opponent { effect(order.wish, view) } else { Vec::new() };
        // The referee answers a refusal.
        if !decisions.iter().any(|decision| matches!(decision, Decision::Refuse(_))) {
            self.queues[order.room as usize].push(order);
        }
        // Asking for help, a hint or another level is what a newcomer does.
        let is_at_home = !matches!(
            order.wish,
            Wish::Help
                | Wish::Rules
                | Wish::Hint
                | Wish::Eval
                | Wish::Level
                | Wish::SetLevel(_)
                | Wish::Unknown
        );
        decisions.extend((order.from_opponent && is_at_home).then_some(Note::KnowsRule.into()));
        decisions
    }

    /// Gives the answers whose turn has come, and gives up a hint that is overdue.
    pub fn advance(&mut self, view: &View) -> Vec<Decision> {
        let mut decisions = Vec::new();
        if self.hint.is_some_and(|(_, until)| view.has_reached(until)) {
            decisions.push(Decision::Stop(Job::Hint));
            decisions.extend(self.searched(None, view));
        }
        while let Some(order) = self.queues.iter_mut().find_map(|queue| queue.pop(view.now)) {
            decisions.extend(self.seek_hint(order, view).into_iter().flatten());
            decisions.extend(self.reply(order, view));
        }
        decisions
    }

    /// The game is over, so whatever is waiting is answered now.
    pub fn close(&mut self, view: &View) -> Vec<Decision> {
        let waiting = mem::take(&mut self.queues).into_iter().flat_map(|queue| queue.waiting);
        waiting.flat_map(|order| self.reply(order, view)).collect()
    }

    /// An answer that went stale before it was sent is worded again, for the position as it then is.
    pub fn unsaid(&mut self, line: &Line) {
        let gave_it =
            |(order, lines): &mut (Order, Vec<String>)| order.room == line.room && lines.contains(&line.text);
        // A hint was asked for one move, and not for the next.
        for (order, _) in self.answered.extract_if(.., gave_it).filter(|(order, _)| order.wish != Wish::Hint)
        {
            self.queues[order.room as usize].push(order);
        }
    }

    fn reply(&mut self, order: Order, view: &View) -> Vec<Decision> {
        let (lines, mut topic) = (answers::answer(order, view), Topic::Game);
        if order.wish.is_about_the_position() {
            self.answered.retain(|(earlier, _)| *earlier != order);
            self.answered.push((order, lines.clone()));
            topic = Topic::Answer;
        }
        let help = gives_score(order, view).then_some(Decision::Disclose(Disclosure::Help));
        help.into_iter().chain(lines.into_iter().map(|line| topic.say(order.room, line))).collect()
    }

    fn seek_hint(&mut self, order: Order, view: &View) -> Option<[Decision; 2]> {
        let is_wanted = order.wish == Wish::Hint && order.from_opponent && self.hint.is_none();
        (is_wanted && answers::no_hint(view).is_none()).then(|| {
            self.hint = Some((order.room, view.now + HINT_PATIENCE));
            let budget = Budget { soft: HINT_THOUGHT / 2, hard: HINT_THOUGHT };
            [
                Decision::Stop(Job::Ponder),
                Search::new(view.board.clone(), Level::MAX, budget, Purpose::Hint).into(),
            ]
        })
    }

    /// Takes the report of the search for a hint, or the news that there will be none.
    pub fn searched(&mut self, report: Option<&Report>, view: &View) -> Vec<Decision> {
        let Some((room, _)) = self.hint.take() else { return Vec::new() };
        let position = view.board.position();
        match report.and_then(Report::best_move).filter(|&mv| position.is_legal(mv)) {
            Some(mv) => vec![
                Decision::Disclose(Disclosure::Help),
                Note::Hinted(Hint { ply: view.board.len(), uci: position.uci(mv) }).into(),
                Topic::Position.say(room, phrases::hint(&position.san(mv))),
            ],
            None => vec![Topic::Position.say(room, phrases::TOO_BUSY)],
        }
    }

    /// The position or its rules have changed, or the game is over.
    pub fn abandon_hint(&mut self) -> Option<Decision> {
        self.hint.take().map(|_| Decision::Stop(Job::Hint))
    }

    pub fn deadline(&self) -> Option<Time> {
        self.queues.iter().filter_map(Queue::deadline).chain(self.hint.map(|(_, until)| until)).min()
    }
}

/// Whether the answer tells the opponent a score while they can still use it. There may be one by now,
/// though there was none when they asked.
fn gives_score(order: Order, view: &View) -> bool {
    let is_asked = order.wish == Wish::Eval && order.from_opponent && !view.is_over();
    is_asked && answers::withheld(view.settings.chat.eval, view).is_none() && view.evals().next().is_some()
}

/// What a command of the opponent's changes.
fn effect(wish: Wish, view: &View) -> Vec<Decision> {
    match wish {
        Wish::SetLevel(Some(level)) if answers::is_allowed(level, view) => {
            let mut decisions = vec![Note::Level(level).into()];
            if level != view.record.level {
                info!(level = level.number(), "the opponent chose a level");
                decisions.push(Decision::Stop(Job::Ponder));
            }
            let is_news = level != view.record.level || view.record.notes.adaptive;
            decisions
                .extend(is_news.then_some(Decision::Disclose(Disclosure::Level { level, adaptive: false })));
            decisions
        }
        Wish::Chess if !view.enforced && !view.is_rule_off() => vec![Decision::Refuse(Refusal::Requested)],
        Wish::Trap => vec![Note::WantsRule.into()],
        Wish::Coach(choice) => vec![Note::Coach(choice.unwrap_or_else(|| !coach::is_on(view))).into()],
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bot::game::bench::Bench;

    #[test]
    fn past_the_burst_each_different_command_waits_its_turn() {
        let (mut chat, mut bench) = (Chat::default(), Bench::new());
        let mut answered = 0;
        for text in ["!trapped"; 20].into_iter().chain(["!level"]) {
            let line = ChatLine { room: Room::Player, username: "Alice".to_owned(), text: text.to_owned() };
            bench.ask(|view| chat.hear(&line, view));
            answered += bench.ask(|view| chat.advance(view)).said.len();
        }
        assert_eq!(answered, 5);
        for (moment, beginning) in [(3, "Trapped now"), (6, "I'm playing at level 1")] {
            bench.now = chat.deadline().unwrap();
            assert_eq!(bench.now, Time(seconds(moment)));
            assert!(bench.ask(|view| chat.advance(view)).said.concat().starts_with(beginning));
        }
        assert_eq!(chat.deadline(), None);
    }
}
