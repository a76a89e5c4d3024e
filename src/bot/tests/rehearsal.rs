//! The guided first game, with an operator who does what the terminal says.

use super::model::World;
use super::model::lichess::{Table, User, Verb};
use super::prelude::*;
use crate::bot::rehearsal::{Assumption, Checklist};

/// The bot's first challenge.
const FIRST: &str = "out00001";

struct Operator {
    world: World,
    terminal: Vec<String>,
    /// How many of the terminal's lines they have acted on.
    read: usize,
}

impl Operator {
    fn new(prepare: impl FnOnce(&mut World)) -> Self {
        let mut world = World::rehearsing(Settings::default(), "alice");
        world.server.register(player("Alice"));
        prepare(&mut world);
        Self { world, terminal: Vec::new(), read: 0 }
    }

    /// An operator who has accepted the challenge, in a game that `prepare` has set up.
    fn seated(before: impl FnOnce(&mut World), prepare: impl FnOnce(&mut Table)) -> Self {
        let mut operator = Self::new(before);
        operator.follow_until("accept the bot's challenge");
        operator.accept_challenge();
        prepare(operator.table());
        operator
    }

    fn table(&mut self) -> &mut Table {
        let id = *self.world.server.tables.keys().next_back().unwrap();
        self.world.server.table(id).unwrap()
    }

    fn accept_challenge(&mut self) {
        let (id, now) = (self.world.server.outgoing[0].1.id, self.world.now);
        assert!(self.world.server.accept(id, now));
    }

    fn act(&mut self, verb: Verb) {
        let now = self.world.now;
        drop(self.table().command(Color::White, verb, now));
    }

    fn wait(&mut self, duration: Duration) {
        self.world.wait(duration);
        self.terminal.extend(self.world.rehearsal.as_mut().unwrap().take_news());
    }

    fn is_over(&self) -> bool {
        self.world.log.iter().any(|(_, action)| matches!(action, Action::Exit))
    }

    /// Follows the terminal's instructions, up to a line that contains `words` or to the end.
    fn follow_until(&mut self, words: &str) {
        while !self.is_over() {
            assert!(self.world.now < Time(seconds(1000)), "{:#?}", self.terminal);
            let Some(line) = self.terminal.get(self.read).cloned() else {
                self.wait(seconds(1));
                continue;
            };
            self.read += 1;
            if line.contains(words) {
                return;
            } else if let Some((_, squares)) = line.split_once(" from ") {
                self.wait(seconds(4));
                self.act(Verb::play(format!("{}{}", &squares[..2], &squares[6..8])));
            } else if line.starts_with("Accept the takeback") {
                self.wait(seconds(20));
                self.act(Verb::Takeback(true));
            }
        }
    }

    /// Follows the terminal to the end, and answers its question from what the page shows.
    fn finish(&mut self) -> (Checklist, String) {
        self.follow_until("nothing has these words");
        let rehearsal = self.world.rehearsal.take().unwrap();
        let saw = rehearsal.greeting().map(|line| self.table().visible_chat().contains(&line));
        rehearsal.conclude(saw)
    }

    /// The verdict of a rehearsal that must not pass.
    #[track_caller]
    fn complaint(&mut self) -> String {
        let (checklist, log) = self.finish();
        assert!(!checklist.has_passed(), "{log}");
        assert_eq!(self.world.server.running().filter(|table| table.bot == Color::Black).count(), 0, "{log}");
        checklist.to_string()
    }

    fn sent(&self, filter: impl Fn(&Request) -> bool) -> usize {
        let picks = |action: &Action| matches!(action, Action::Send { request, .. } if filter(request));
        self.world.log.iter().filter(|(_, action)| picks(action)).count()
    }
}

fn usual() -> Operator {
    Operator::seated(|_| {}, |_| {})
}

#[track_caller]
fn assert_has(text: &str, phrases: &[&str]) {
    phrases.iter().for_each(|phrase| assert!(text.contains(phrase), "{phrase:?} is not in:\n{text}"));
}

#[test]
fn each_assumption_is_ticked_off_as_the_stream_shows_it() {
    let mut operator = usual();
    operator.follow_until("Accept the takeback");
    let ticked = |operator: &Operator, assumption: Assumption| {
        operator.terminal.iter().any(|line| line.starts_with(&format!("ok    {}", assumption.claim())))
    };
    assert_eq!(
        Assumption::ALL.map(|assumption| ticked(&operator, assumption)),
        [true, false, true, false, false]
    );
    operator.act(Verb::Takeback(true));
    let (checklist, log) = operator.finish();
    assert!(checklist.has_passed() && ticked(&operator, Assumption::TwoPlies), "{log}");
    assert_has(&log, &["Hi Alice", "Takeback(true)", "\"btakeback\":true", "Verdict: passed"]);
    let table = operator.table();
    assert_eq!((table.state.moves.as_str(), table.state.status), ("e2e4 d7d5", Status::Resign));
    assert!(operator.world.now < Time(seconds(30)));
}

#[test]
fn the_assumptions_are_those_of_the_manual() {
    let page = include_str!("../../../docs/lichess.md");
    let rows = page.lines().skip_while(|line| !line.starts_with("| Assumed |")).skip(2);
    let claims: Vec<&str> = rows.map_while(|row| row.split('|').nth(1)).map(str::trim).collect();
    assert_eq!(claims, Assumption::ALL.map(Assumption::claim));
}

#[test]
fn whatever_the_operator_plays_a_forbidden_capture_soon_comes_up() {
    for seed in 0..20 {
        let (mut operator, mut random) = (usual(), fastrand::Rng::with_seed(seed));
        operator.wait(seconds(4));
        while !operator.terminal.last().unwrap().starts_with("Now break the rule") {
            let position = operator.table().board.position().clone();
            assert!(position.move_number() < 8, "{seed}: {:#?}", operator.terminal);
            operator.act(Verb::play(position.uci(random.choice(position.legal_moves()).unwrap())));
            operator.wait(seconds(2));
        }
        operator.read = operator.terminal.len() - 1;
        let (checklist, log) = operator.finish();
        assert!(checklist.has_passed(), "{seed}: {log}");
    }
}

#[test]
fn it_names_whoever_has_takebacks_off() {
    let ours = Operator::seated(|world| world.server.account.takeback = 1, |_| {}).complaint();
    assert_has(
        &ours,
        &["TrapBot, has takebacks off", "Signed in as TrapBot", "/game-behavior", "Verdict: failed"],
    );
    assert_has(&ours, &["ok    The bot's chat", "?     Accepting it"]);

    let theirs = Operator::seated(|_| {}, |table| table.allows_takebacks = false).complaint();
    assert_has(&theirs, &["most likely alice has takebacks off", "Signed in as alice"]);

    let blind =
        |world: &mut World| (world.server.account.takeback, world.server.account.scopes) = (1, "bot:play");
    assert_has(&Operator::seated(blind, |_| {}).complaint(), &["TrapBot or alice has takebacks off"]);
}

#[test]
fn it_names_chat_that_is_dropped_or_refused_or_never_shown() {
    let dropped = Operator::seated(|_| {}, |table| table.drops_chat = true).complaint();
    assert_has(
        &dropped,
        &["FAIL  The bot's chat", "chat is dropped", "Hi Alice", "?     The opponent's page"],
    );

    let mut operator = usual();
    operator.follow_until("ok    The bot's chat");
    operator.wait(seconds(1));
    operator.table().drops_chat = true;
    assert_has(&operator.complaint(), &["FAIL  The bot's chat", "ok    The opponent's page"]);

    let refuse = |world: &mut World| world.faults.push((is_chat, RequestFault::Fails(refused(400))));
    assert_has(
        &Operator::seated(refuse, |_| {}).complaint(),
        &["refused the chat line", "the server answered 400"],
    );

    let late = Operator::seated(|_| {}, |table| table.page_opens_at += seconds(3)).complaint();
    assert_has(&late, &["ok    The bot's chat", "FAIL  The opponent's page", "Zen mode"]);
}

#[test]
fn it_names_a_rate_limit_and_a_takeback_of_another_length() {
    let limit = |world: &mut World| world.faults.push((is_move, RequestFault::Fails(rate_limit(Some(1)))));
    assert_has(
        &Operator::seated(limit, |_| {}).complaint(),
        &["FAIL  Moves and chat", "requests_per_minute"],
    );

    let mut operator = usual();
    operator.follow_until("Accept the takeback");
    let table = operator.table();
    table.board.truncate(2);
    (table.state.moves, table.state.btakeback) = ("e2e4 d7d5".to_owned(), false);
    table.publish();
    assert_has(&operator.complaint(), &["FAIL  Accepting it", "removed was 1"]);
}

#[test]
fn a_broken_stream_is_no_fault_of_the_chat() {
    let mut operator = usual();
    operator.wait(seconds(1));
    operator.world.silence(Some(id(FIRST)));
    let (checklist, log) = operator.finish();
    assert!(checklist.has_passed(), "{log}");
}

#[test]
fn what_the_operator_leaves_undone_makes_it_incomplete_and_not_failed() {
    type Act = fn(&mut Operator);
    let cases: [(&str, Act, &str); 6] = [
        (
            "Accept the takeback",
            |operator| operator.act(Verb::Takeback(false)),
            "alice declined the takeback",
        ),
        ("Accept the takeback", |_| {}, "did not answer the takeback request"),
        ("Now break", |_| {}, "nothing happened in the game"),
        ("Now break", |operator| operator.act(Verb::Resign), "the game ended before a takeback"),
        ("Your move", |_| {}, "nothing happened in the game"),
        ("Now break", |operator| operator.world.tell_bot(Event::Shutdown), "interrupted"),
    ];
    for (step, act, cause) in cases {
        let mut operator = usual();
        operator.follow_until(step);
        act(&mut operator);
        assert_has(&operator.complaint(), &[cause, "Verdict: incomplete"]);
    }

    let mut operator = usual();
    operator.follow_until("nothing has these words");
    let (checklist, _) = operator.world.rehearsal.take().unwrap().conclude(None);
    assert_has(&checklist.to_string(), &["was not answered", "Verdict: incomplete"]);
}

#[test]
fn an_unanswered_challenge_is_made_again_but_not_for_ever() {
    let mut operator = Operator::new(|_| {});
    operator.follow_until("has replaced that one");
    operator.accept_challenge();
    assert!(operator.finish().0.has_passed());

    let mut operator = Operator::new(|_| {});
    assert_has(&operator.complaint(), &["alice did not accept"]);
    assert_eq!(operator.world.server.limits.credits_a_day.peak, 30);
}

#[test]
fn a_game_that_starts_before_its_challenge_is_known_is_played() {
    let mut operator = Operator::new(|world| world.delay = (millis(100), millis(100)));
    while operator.world.server.outgoing.is_empty() {
        operator.wait(millis(10));
    }
    // The game's start overtakes the challenge's own line and the reply, and comes only once.
    operator.accept_challenge();
    let start = operator.world.server.lines.pop().unwrap();
    let events = operator.world.log.iter().find_map(|(_, action)| match action {
        Action::Open(request_id) => Some(*request_id),
        _ => None,
    });
    operator.world.tell_bot(Event::Stream(events.unwrap(), StreamEvent::Account(start)));
    assert!(operator.finish().0.has_passed());
}

#[test]
fn a_challenge_that_cannot_be_made_or_is_declined_or_interrupted_ends_it() {
    let closed =
        |world: &mut World| world.server.register(User { takes_challenges: false, ..player("Alice").into() });
    assert_has(&Operator::new(closed).complaint(), &["could not be challenged", "/preferences/privacy"]);
    assert_has(
        &Operator::new(|world| world.offline = true).complaint(),
        &["did not say whether", "connection refused"],
    );

    let mut operator = Operator::new(|_| {});
    operator.follow_until("accept the bot's challenge");
    operator.world.server.decline(id(FIRST), DeclineReason::Generic);
    assert_has(&operator.complaint(), &["alice declined the challenge"]);

    let mut operator = Operator::new(|_| {});
    operator.follow_until("accept the bot's challenge");
    operator.world.tell_bot(Event::Shutdown);
    assert_has(&operator.complaint(), &["interrupted"]);
    assert!(operator.world.server.outgoing.is_empty());
}

#[test]
fn it_takes_no_stream_from_a_daemon_elsewhere() {
    let mut operator = Operator::new(|world| world.server.account.online_until = Duration::MAX);
    assert_has(&operator.complaint(), &["a bot seems to be running", "Stop the bot"]);
    assert!(!operator.world.log.iter().any(|(_, action)| matches!(action, Action::Open(_))));

    let just_stopped = |world: &mut World| world.server.account.online_until = seconds(30);
    assert!(Operator::seated(just_stopped, |_| {}).finish().0.has_passed());

    let mut operator = Operator::new(|world| world.openings = vec![(false, StreamEvent::Ended); 9]);
    assert_has(&operator.complaint(), &["keeps closing the event stream"]);
    assert_eq!(operator.world.openings.len(), 7);
}

#[test]
fn other_games_and_challenges_are_left_alone_and_private_words_out_of_the_log() {
    let mut operator = Operator::seated(
        |world| {
            let theirs = Challenge { final_color: Some(Color::Black), ..challenge("older", "Alice") };
            world.server.start(Challenge { time_control: TimeControl::Unlimited, ..theirs }, Duration::ZERO);
            world.server.challenge(challenge("asking", "Bob"));
        },
        |_| {},
    );
    operator.wait(seconds(1));
    operator.table().chat("Alice", Room::Player, "my password is swordfish");
    let (checklist, log) = operator.finish();
    assert!(checklist.has_passed() && log.contains("from Alice") && !log.contains("swordfish"), "{log}");
    assert_eq!(
        operator.sent(|request| ["older", "asking"].iter().any(|id| format!("{request:?}").contains(id))),
        0
    );
    assert!(operator.world.records.is_empty() && operator.world.profiles.is_empty());
}

#[test]
fn a_server_that_keeps_the_rule_needs_no_rehearsal() {
    let enforcing = |table: &mut Table| table.challenge.trap_rules = Some("final".to_owned());
    assert_has(&Operator::seated(|_| {}, enforcing).complaint(), &["enforces the trap rule itself"]);
}
