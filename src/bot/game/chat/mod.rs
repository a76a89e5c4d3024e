//! The game's chat: commands from players and spectators, and the bot's own lines.
//!
//! A command takes effect at once. Its answer is rate-limited, and is worded only when it is about to be sent.
//!
//! | File | Does |
//! |---|---|
//! | `command` | Parses a command |
//! | `answers` | Words the answer to a command |
//! | `greeting` | Greets and says goodbye |
//! | `pending` | Tracks each of the bot's lines until it is delivered, lost or stale |
//! | `missed` | Finds what was said while the game had no stream |
//! | `post_game` | Gives the lesson, and answers commands after the game |

mod answers;
pub(super) mod command;
pub(super) mod greeting;
pub(super) mod missed;
pub(super) mod pending;
pub(super) mod post_game;

use std::collections::VecDeque;
use std::mem;
use std::time::Duration;

use tracing::info;

use self::command::{ChatCommand, ChatCommandKind, Speaker};
use super::coach;
use super::decision::{ChatTopic, Decision, OutgoingLine, RecordChange, SearchSpec};
use super::view::GameView;
use crate::analysis::Lessons;
use crate::bot::phrases::Phrases;
use crate::bot::time::{millis, seconds};
use crate::bot::{Difficulty, Disclosure, Hint, Language, Refusal, SearchKind, Time};
use crate::engine::{Budget, Level, Report};
use crate::token_bucket::{Rate, TokenBucket};
use crate::wire::{ChatLine, Room};

/// How fast each room gets answers.
const REPLY_RATE: Rate = Rate { interval: seconds(3), burst: 5 };
/// The most distinct commands that can wait in a room. Beyond that, the oldest goes unanswered.
const MOST_WAITING: usize = 12;
const HINT_SEARCH_TIME: Duration = millis(500);
const HINT_TIMEOUT: Duration = seconds(10);

/// Carries out chat commands, and answers them at a limited rate.
#[derive(Default)]
pub struct ChatResponder {
    /// One queue for the players' room and one for the spectators'.
    queues: [CommandQueue; 2],
    /// While a hint is being searched for: the room that asked, and when the search times out.
    hint: Option<(Room, Time)>,
    /// The latest answer to each question about the position.
    answered: Vec<(ChatCommand, Vec<String>)>,
    review: ReviewState,
}

/// How far the review of the opponent's last game has got.
#[derive(Default)]
enum ReviewState {
    #[default]
    NotStarted,
    /// The answer is owed to this room.
    Running(Room),
    Done(Lessons),
}

/// The commands in one room that are waiting for an answer.
#[derive(Default)]
struct CommandQueue {
    waiting: VecDeque<ChatCommand>,
    replies: TokenBucket,
}

impl CommandQueue {
    fn push(&mut self, command: ChatCommand) {
        if !self.waiting.contains(&command) {
            self.waiting.drain(..self.waiting.len().saturating_sub(MOST_WAITING - 1));
            self.waiting.push_back(command);
        }
    }

    fn deadline(&self) -> Option<Time> {
        (!self.waiting.is_empty()).then(|| Time(self.replies.ready_at(REPLY_RATE, 1)))
    }

    fn pop(&mut self, now: Time) -> Option<ChatCommand> {
        self.deadline().filter(|&moment| moment <= now)?;
        self.replies.spend(REPLY_RATE, 1, 0, now.0);
        self.waiting.pop_front()
    }
}

impl ChatResponder {
    pub fn receive(&mut self, line: &ChatLine, view: &GameView) -> Vec<Decision> {
        let Some(command) = ChatCommand::read(line, view) else {
            // A bot that greets us with our own statement of the rule is another trapchess bot.
            let is_peer = view.record.opponent.is_bot() && Speaker::of(line, view) == Speaker::Opponent;
            return (is_peer
                && Language::all().any(|language| line.text == Phrases::new(language, false).say("rule")))
            .then_some(RecordChange::KnowsRule.into())
            .into_iter()
            .collect();
        };
        let mut decisions = if command.from_opponent { effect(command.kind, view) } else { Vec::new() };
        // The referee answers `!chess` itself.
        if !decisions.iter().any(|decision| matches!(decision, Decision::Refuse(_))) {
            self.queues[command.room as usize].push(command);
        }
        decisions.extend(
            (command.from_opponent && command.kind.shows_knowledge())
                .then_some(RecordChange::KnowsRule.into()),
        );
        decisions
    }

    /// Gives the answers whose turn has come, and gives up a hint that is overdue.
    pub fn advance(&mut self, view: &GameView) -> Vec<Decision> {
        let mut decisions = Vec::new();
        if self.hint.is_some_and(|(_, until)| view.has_reached(until)) {
            decisions.push(Decision::Stop(SearchKind::Hint));
            decisions.extend(self.searched(None, view));
        }
        while let Some(command) = self.queues.iter_mut().find_map(|queue| queue.pop(view.now)) {
            decisions.extend(self.seek_hint(command, view).into_iter().flatten());
            decisions.extend(self.reply(command, view));
        }
        decisions
    }

    /// Answers all queued commands at once, since the game is over.
    pub fn close(&mut self, view: &GameView) -> Vec<Decision> {
        let waiting = mem::take(&mut self.queues).into_iter().flat_map(|queue| queue.waiting);
        waiting.flat_map(|command| self.reply(command, view)).collect()
    }

    /// Queues a command again if its answer went stale before it was sent, so that it is answered for the new
    /// position.
    pub fn unsent(&mut self, line: &OutgoingLine) {
        let gave_it = |(command, lines): &mut (ChatCommand, Vec<String>)| {
            command.room == line.room && lines.contains(&line.text)
        };
        // A hint is not repeated, since it was requested for one particular move.
        for (command, _) in
            self.answered.extract_if(.., gave_it).filter(|(command, _)| command.kind != ChatCommandKind::Hint)
        {
            self.queues[command.room as usize].push(command);
        }
    }

    /// Takes the review of the opponent's last game, and answers the `!review` that asked for it.
    pub fn reviewed(&mut self, lessons: Option<Lessons>, view: &GameView) -> Vec<Decision> {
        let ReviewState::Running(room) = self.review else { return Vec::new() };
        let lines = answers::review(lessons.as_ref(), view.phrases());
        self.review = lessons.map_or(ReviewState::NotStarted, ReviewState::Done);
        lines.into_iter().map(|line| ChatTopic::Game.say(room, line)).collect()
    }

    fn reply(&mut self, command: ChatCommand, view: &GameView) -> Vec<Decision> {
        let last_game =
            view.profile.history.last_game.as_ref().filter(|_| command.from_opponent && !view.is_over());
        if let (ChatCommandKind::Review, Some(last_game)) = (command.kind, last_game) {
            return match mem::replace(&mut self.review, ReviewState::Running(command.room)) {
                ReviewState::NotStarted => vec![Decision::Review(last_game.clone())],
                ReviewState::Running(_) => Vec::new(),
                ReviewState::Done(lessons) => self.reviewed(Some(lessons), view),
            };
        }
        let (lines, mut topic) = (answers::answer(command, view), ChatTopic::Game);
        if command.kind.is_about_the_position() {
            self.answered.retain(|(earlier, _)| *earlier != command);
            self.answered.push((command, lines.clone()));
            topic = ChatTopic::Answer;
        }
        let help = gives_score(command, view).then_some(Decision::Disclose(Disclosure::Help));
        help.into_iter().chain(lines.into_iter().map(|line| topic.say(command.room, line))).collect()
    }

    fn seek_hint(&mut self, command: ChatCommand, view: &GameView) -> Option<[Decision; 2]> {
        let is_wanted = command.kind == ChatCommandKind::Hint && command.from_opponent && self.hint.is_none();
        (is_wanted && answers::no_hint(view).is_none()).then(|| {
            self.hint = Some((command.room, view.now + HINT_TIMEOUT));
            let budget = Budget { soft: HINT_SEARCH_TIME / 2, hard: HINT_SEARCH_TIME };
            [
                Decision::Stop(SearchKind::Ponder),
                SearchSpec::new(view.board.clone(), Level::MAX, budget, SearchKind::Hint).into(),
            ]
        })
    }

    /// Takes the result of the search for a hint. `report` is `None` if the search failed or timed out.
    pub fn searched(&mut self, report: Option<&Report>, view: &GameView) -> Vec<Decision> {
        let Some((room, _)) = self.hint.take() else { return Vec::new() };
        let position = view.board.position();
        match report.and_then(Report::best_move).filter(|&mv| position.is_legal(mv)) {
            Some(mv) => vec![
                Decision::Disclose(Disclosure::Help),
                RecordChange::Hinted(Hint { ply: view.board.len(), uci: position.uci(mv) }).into(),
                ChatTopic::Position
                    .say(room, view.phrases().message("hint").with("better", position.san(mv)).text()),
            ],
            None => vec![ChatTopic::Position.say(room, view.phrases().say("too-busy"))],
        }
    }

    /// Cancels the search for a hint, because the position or its rules have changed or the game is over.
    pub fn abandon_hint(&mut self) -> Option<Decision> {
        self.hint.take().map(|_| Decision::Stop(SearchKind::Hint))
    }

    pub fn deadline(&self) -> Option<Time> {
        self.queues.iter().filter_map(CommandQueue::deadline).chain(self.hint.map(|(_, until)| until)).min()
    }
}

/// Whether the answer tells the opponent an evaluation during the game. This is decided when answering, since
/// there may be an evaluation by then that did not exist when they asked.
fn gives_score(command: ChatCommand, view: &GameView) -> bool {
    let is_asked = command.kind == ChatCommandKind::Eval && command.from_opponent && !view.is_over();
    is_asked && answers::help_denied(view.settings.chat.eval, view).is_none() && view.evals().next().is_some()
}

/// The changes that the opponent's command makes to the game.
fn effect(kind: ChatCommandKind, view: &GameView) -> Vec<Decision> {
    match kind {
        ChatCommandKind::SetLevel(Some(level)) if answers::is_allowed(level, view) => {
            let is_kept = view.settings.difficulty == Difficulty::Adaptive;
            let choice = is_kept.then_some(RecordChange::ChosenLevel(Some(level)).into());
            choice.into_iter().chain(change_level(level, false, view)).collect()
        }
        ChatCommandKind::AutoLevel if answers::may_choose_level(view) => {
            let (level, adaptive) = match view.settings.difficulty {
                Difficulty::Fixed(level) => (level, false),
                Difficulty::Adaptive => (view.settings.challenges.limit_level(view.profile.level()), true),
            };
            let is_in_force = adaptive && view.record.notes.adaptive;
            let change = if is_in_force { Vec::new() } else { change_level(level, adaptive, view) };
            [RecordChange::ChosenLevel(None).into()].into_iter().chain(change).collect()
        }
        ChatCommandKind::Language(Some(language)) => vec![RecordChange::Language(language).into()],
        ChatCommandKind::Chess if !view.enforced && !view.is_rule_off() => {
            vec![Decision::Refuse(Refusal::Requested)]
        }
        ChatCommandKind::Trap => vec![RecordChange::WantsRule.into()],
        ChatCommandKind::Coach(choice) => {
            vec![RecordChange::Coach(choice.unwrap_or_else(|| !coach::is_on(view))).into()]
        }
        _ => Vec::new(),
    }
}

fn change_level(level: Level, adaptive: bool, view: &GameView) -> Vec<Decision> {
    let mut decisions = vec![RecordChange::Level { level, adaptive }.into()];
    if level != view.record.level {
        info!(level = level.number(), "the opponent changed the level");
        decisions.push(Decision::Stop(SearchKind::Ponder));
    }
    if level != view.record.level || adaptive != view.record.notes.adaptive {
        decisions.push(Decision::Disclose(Disclosure::Level { level, adaptive }));
    }
    decisions
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bot::game::fixture::Fixture;

    #[test]
    fn past_the_burst_each_different_command_waits_its_turn() {
        let (mut chat, mut fixture) = (ChatResponder::default(), Fixture::new());
        let mut answered = 0;
        for text in ["!trapped"; 20].into_iter().chain(["!level"]) {
            let line = ChatLine { room: Room::Player, username: "Alice".to_owned(), text: text.to_owned() };
            fixture.ask(|view| chat.receive(&line, view));
            answered += fixture.ask(|view| chat.advance(view)).said.len();
        }
        assert_eq!(answered, 5);
        for (moment, beginning) in [(3, "Trapped now"), (6, "I'm playing at level 1")] {
            fixture.now = chat.deadline().unwrap();
            assert_eq!(fixture.now, Time(seconds(moment)));
            assert!(fixture.ask(|view| chat.advance(view)).said.concat().starts_with(beginning));
        }
        assert_eq!(chat.deadline(), None);
    }
}
