//! A guided first game with the operator, which shows whether the server does what the bot assumes.
//!
//! The real bot plays the game, so the operator sees what any opponent will see. A [`Rehearsal`] is driven like
//! the bot, with events and actions, but its actions use only the network. Every request comes from the bot's
//! account: the operator makes their moves on the server's page.

mod chat_tracker;
mod checklist;
mod config;
mod guide;
mod observer;
mod sandbox;
mod starter;
mod transcript;

use std::time::Duration;

use self::chat_tracker::ChatTracker;
use self::checklist::Problem;
pub use self::checklist::{Assumption, Checklist};
pub use self::config::RehearsalConfig;
use self::observer::TakebackObserver;
use self::sandbox::{OPERATOR_TIMEOUT, SandboxedBot};
use self::starter::GameStarter;
use self::transcript::Transcript;
use super::time::seconds;
use super::{Action, Event, GameCommand, Reply, Request, RequestId, Settings, StreamEvent, Time};
use crate::wire::{self, Account, GameEvent, GameState, RequestError, Room};

/// The rehearsal ends once the takeback is settled and nothing has been sent for this long.
const QUIET_PERIOD: Duration = seconds(1);
const TIMEOUT: Duration = seconds(10);
/// The rehearsal's own request ids start here, far above any that the bot will use.
const FIRST_REQUEST_ID: u64 = 1_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum RehearsalPhase {
    Running,
    /// The game is being resigned, or the challenge withdrawn.
    Leaving,
    Over,
}

/// Runs the bot through one guided game, and checks how the server behaves.
pub struct Rehearsal {
    name: String,
    config: RehearsalConfig,
    /// The fixed start of the greeting, before its first placeholder.
    greeting: String,
    phase: RehearsalPhase,
    sandbox: SandboxedBot,
    starter: GameStarter,
    observer: TakebackObserver,
    chat_tracker: ChatTracker,
    checklist: Checklist,
    transcript: Transcript,
    /// Lines for the terminal.
    news: Vec<String>,
    /// The id of the latest request that the rehearsal itself sent.
    request_id: RequestId,
    /// The bot's latest event stream, and how often the server has closed one.
    events: (Option<RequestId>, u32),
    requests: usize,
    last_sent: Time,
    last_state: Time,
}

impl Rehearsal {
    pub fn new(account: &Account, settings: Settings, config: RehearsalConfig, now: Time) -> Self {
        Self {
            name: account.username.clone(),
            greeting: settings.chat.greeting.split('{').next().unwrap_or_default().to_owned(),
            phase: RehearsalPhase::Running,
            sandbox: SandboxedBot::new(account, config.server, settings, now),
            config,
            starter: GameStarter::new(account.id, now),
            observer: TakebackObserver::default(),
            chat_tracker: ChatTracker::default(),
            checklist: Checklist::default(),
            transcript: Transcript::default(),
            news: Vec::new(),
            request_id: RequestId { game: None, serial: FIRST_REQUEST_ID },
            events: (None, 0),
            requests: 0,
            last_sent: now,
            last_state: now,
        }
    }

    /// Takes one event, and returns what to do on the network; at the end, [`Action::Exit`].
    pub fn handle(&mut self, event: Event, now: Time) -> Vec<Action> {
        if self.phase == RehearsalPhase::Over {
            return Vec::new();
        }
        self.transcript.event(&event, &self.name, now);
        let is_waiting = self.starter.game().is_none();
        let state = self.observe(&event, now);
        if is_waiting || state.is_some() {
            self.last_state = now;
        }
        let mut actions = Vec::new();
        match event {
            Event::Answered(request_id, _)
                if request_id == self.request_id && self.phase == RehearsalPhase::Leaving =>
            {
                self.phase = RehearsalPhase::Over;
            }
            Event::Shutdown if self.phase == RehearsalPhase::Leaving => self.phase = RehearsalPhase::Over,
            _ if self.phase == RehearsalPhase::Leaving => {}
            Event::Shutdown => self.checklist.stop(Problem::new("the rehearsal was interrupted", "")),
            event => actions = self.perform(event, state.as_ref(), now),
        }
        actions.iter().for_each(|action| self.follow(action, now));
        if self.phase == RehearsalPhase::Running
            && let Some(request) = self.advance(now)
        {
            actions.push(self.send(request, now));
        }
        actions.extend((self.phase == RehearsalPhase::Over).then_some(Action::Exit));
        self.publish(now);
        actions
    }

    /// When to send [`Event::Tick`], unless another event comes first.
    pub fn next_deadline(&self) -> Option<Time> {
        let bot = self.sandbox.deadline().filter(|_| self.starter.may_connect());
        let deadlines = [bot, self.starter.deadline(), self.finishes_at(), self.gives_up_at()];
        deadlines.into_iter().flatten().min().filter(|_| self.phase == RehearsalPhase::Running)
    }

    /// What the operator has yet to be shown: instructions, and assumptions as they are ticked off.
    pub fn take_news(&mut self) -> Vec<String> {
        std::mem::take(&mut self.news)
    }

    /// The greeting to ask the operator about, unless it was never sent or is known to be lost.
    pub fn greeting(&self) -> Option<&str> {
        self.chat_tracker.kept().iter().map(String::as_str).find(|line| line.starts_with(&self.greeting))
    }

    /// Takes the operator's answer, if they gave one, and returns the verdict and the log.
    pub fn conclude(mut self, saw_greeting: Option<bool>) -> (Checklist, String) {
        match saw_greeting {
            Some(true) => self.checklist.note(Assumption::Greeting, Ok("you saw it".to_owned())),
            Some(false) => {
                let what = "the server took the greeting, but your page did not show it";
                let remedy = "Zen mode, kid mode and a chat that is switched off all hide it. If a reload \
                              shows it,\nit came before the page had opened: please report that with the log.";
                self.checklist.note(Assumption::Greeting, Err(Problem::new(what, remedy)));
            }
            None if self.greeting().is_some() => {
                let what = "the question about the greeting was not answered";
                self.checklist.stop(Problem::new(what, "Rehearse again, and type yes or no."));
            }
            None => {}
        }
        let log = format!("{}\n{}\n", self.transcript.text(), self.checklist);
        (self.checklist, log)
    }

    /// Notes what an event shows, and returns the game's state if it has one.
    fn observe(&mut self, event: &Event, now: Time) -> Option<GameState> {
        let checklist = &mut self.checklist;
        match event {
            Event::Answered(request_id, result) if *request_id != self.request_id => {
                self.chat_tracker.answered(*request_id, result.as_ref().err(), checklist, now);
                match result {
                    Ok(Reply::Preferences(preferences))
                        if preferences.allows_takebacks() || preferences.forbids_takebacks() =>
                    {
                        self.observer.preference(
                            preferences.allows_takebacks(),
                            &self.name,
                            &self.config,
                            checklist,
                        );
                    }
                    Err(failure) => note_rate_limit(failure, checklist),
                    Ok(_) => {}
                }
            }
            Event::Stream(request_id @ RequestId { game: None, .. }, news) => match news {
                StreamEvent::Opened => self.starter.connected(now),
                StreamEvent::Account(line) => self.starter.hear(line, &self.config, checklist),
                StreamEvent::Failed(failure) => note_rate_limit(failure, checklist),
                StreamEvent::Ended if self.events.0 == Some(*request_id) => {
                    self.events.1 += 1;
                    if self.events.1 > 1 {
                        checklist.stop(starter::rival("the server keeps closing the event stream"));
                    }
                }
                _ => {}
            },
            Event::Stream(_, news) => return self.observe_game(news, now),
            _ => {}
        }
        None
    }

    fn observe_game(&mut self, news: &StreamEvent, now: Time) -> Option<GameState> {
        let checklist = &mut self.checklist;
        let mut state = None;
        match news {
            StreamEvent::Game(GameEvent::GameFull(full)) => {
                if full.trap_rules.is_some() {
                    let what = "this server enforces the trap rule itself, so the bot referees nothing there";
                    checklist.stop(Problem::new(
                        what,
                        "A rehearsal is needed only on a server that does not know the trap rule.",
                    ));
                } else if self.sandbox.record().is_none() {
                    checklist.tell("The game has begun. Keep its chat in view, and do not reload the page.");
                }
                self.chat_tracker.forget();
                state = Some(full.state.clone());
            }
            StreamEvent::Game(GameEvent::GameState(new)) => state = Some(new.clone()),
            StreamEvent::Game(GameEvent::ChatLine(line))
                if line.room == Room::Player && line.username.eq_ignore_ascii_case(&self.name) =>
            {
                self.chat_tracker.echoed(&line.text, checklist);
            }
            StreamEvent::Failed(failure) => {
                note_rate_limit(failure, checklist);
                self.chat_tracker.forget();
            }
            StreamEvent::Opened | StreamEvent::Ended => self.chat_tracker.forget(),
            _ => {}
        }
        self.chat_tracker.stream_spoke(checklist, now);
        state
    }

    /// Passes an event to the game starter or to the bot, and then inspects the bot's record.
    fn perform(&mut self, event: Event, state: Option<&GameState>, now: Time) -> Vec<Action> {
        let event = match event {
            Event::Answered(request_id, result) if request_id == self.request_id => {
                let started = self.starter.answered(result, &self.config, &mut self.checklist, now);
                started.zip(self.events.0).map_or(Event::Tick, |(game, events)| {
                    Event::Stream(events, StreamEvent::Account(wire::Event::GameStart { game }))
                })
            }
            event => event,
        };
        if !self.starter.may_connect() || self.checklist.is_stopped() {
            return Vec::new();
        }
        let actions = self.sandbox.handle(event, self.starter.game(), now);
        if let Some(record) = self.sandbox.record() {
            state.inspect(|state| self.observer.see(state, record, &mut self.checklist));
            if let Some(refusal) = record.notes.refusal {
                self.observer.refused(refusal, &self.name, &self.config, &mut self.checklist);
            }
        }
        actions
    }

    /// Returns the rehearsal's own next request, if one is due.
    fn advance(&mut self, now: Time) -> Option<Request> {
        let has_come = |moment: Option<Time>| moment.is_some_and(|moment| moment <= now);
        let is_over = self.sandbox.record().is_some_and(|record| record.status.is_over());
        if is_over && !self.observer.is_settled() {
            self.checklist.stop(Problem::new(
                "the game ended before a takeback",
                "Rehearse again, and follow the steps.",
            ));
        } else if has_come(self.gives_up_at()) {
            self.checklist
                .stop(Problem::new("nothing happened in the game for five minutes", "Rehearse again."));
        } else if !self.checklist.is_stopped()
            && let Some(request) = self.starter.advance(&self.config, &mut self.checklist, now)
        {
            return Some(request);
        }
        if !(is_over || self.checklist.is_stopped() || has_come(self.finishes_at())) {
            return None;
        }
        if self.observer.is_settled() {
            let evidence = format!("no 429 in {} requests", self.requests);
            self.checklist.note(Assumption::RateLimits, Ok(evidence));
        }
        let resignation =
            self.starter.game().filter(|_| !is_over).map(|game| Request::Play(game, GameCommand::Resign));
        if resignation.is_some() {
            self.checklist.tell("That is all. The bot gives the game up.");
        }
        let last = resignation.or(self.starter.open_challenge().map(Request::Cancel));
        self.phase = if last.is_some() { RehearsalPhase::Leaving } else { RehearsalPhase::Over };
        last
    }

    fn finishes_at(&self) -> Option<Time> {
        let has_greeted = !self.sandbox.record()?.notes.owes_greeting;
        (has_greeted && self.observer.is_settled() && self.chat_tracker.is_settled())
            .then(|| self.last_sent.max(self.last_state) + QUIET_PERIOD)
    }

    fn gives_up_at(&self) -> Option<Time> {
        self.starter.game().map(|_| self.last_state + OPERATOR_TIMEOUT)
    }

    fn send(&mut self, request: Request, now: Time) -> Action {
        self.request_id.serial += 1;
        let action = Action::Send { request_id: self.request_id, request, timeout: TIMEOUT };
        self.follow(&action, now);
        action
    }

    fn follow(&mut self, action: &Action, now: Time) {
        self.transcript.action(action, now);
        match action {
            Action::Open(request_id @ RequestId { game: None, .. }) => self.events.0 = Some(*request_id),
            Action::Send { request_id, request: Request::Chat { room: Room::Player, text, .. }, .. } => {
                self.chat_tracker.sent(*request_id, text);
            }
            _ => {}
        }
        if matches!(action, Action::Open(_) | Action::Send { .. }) {
            self.requests += 1;
            self.last_sent = now;
        }
    }

    fn publish(&mut self, now: Time) {
        for line in self.checklist.take_news() {
            self.transcript.note(&line, now);
            self.news.push(line);
        }
    }
}

fn note_rate_limit(failure: &RequestError, checklist: &mut Checklist) {
    if failure.is_rate_limit() {
        let remedy =
            "Lower lichess.requests_per_minute. All programs at this IP address share one request limit.";
        checklist.note(
            Assumption::RateLimits,
            Err(Problem::new(format!("the server answered {failure}"), remedy)),
        );
    }
}
