//! The commands against a model of pychess-variants, with nothing configured but the address and the token.

mod model;

use serde_json::{Value, json};
use trapchess::rules::Color::{Black, White};
use trapchess::rules::{Move, Position, Rules};

use self::model::Pychess;
use super::run_command;
use super::scripted::TOKEN;
use crate::support::{Finished, Home, Process, eventually};

const GAME: &str = "Game0001";

struct Fixture {
    server: Pychess,
    home: Home,
}

impl Fixture {
    fn new(name: &'static str, config: &str) -> Self {
        let (server, home) = (Pychess::new(name), Home::new());
        let quick = "difficulty = 1\nclock.pace = false\nstate_dir = 'state'";
        home.write("trapchess.toml", format!("lichess.url = '{}'\n{quick}\n{config}", server.url));
        home.write("token", TOKEN);
        Self { server, home }
    }

    fn start_bot(&self) -> Process {
        let mut process = Process::spawn(run_command(&self.home));
        process.wait_for_log("logged in");
        eventually("the bot to connect", || (self.run(&["status"]).code == 0).then_some(()));
        process
    }

    fn run(&self, args: &[&str]) -> Finished {
        self.home.run(args)
    }

    /// Waits for the opponent's turn, and returns the position as Trap Chess.
    fn wait_for_turn(&self, id: &str) -> Position {
        self.server.wait("the opponent's turn", |state| {
            state.open_streams.contains(id) && !state.games[id].is_bots_turn()
        });
        self.server.with(|state| state.games[id].board.position().with_rules(Rules::Final))
    }

    fn play(&self, id: &str, choose: impl Fn(&Position) -> Move) {
        let position = self.wait_for_turn(id);
        self.server.with(|state| state.play(id, &position.uci(choose(&position))));
    }

    /// Plays a move that keeps the rule, and waits for the reply.
    fn exchange_moves(&self, id: &str) {
        self.play(id, |position| position.legal_moves()[0]);
        self.wait_for_turn(id);
    }

    /// Starts a game in which the opponent, as Black, has just taken a knight that could escape.
    fn start_with_forbidden_capture(&self) {
        self.server.with(|state| {
            state.start(GAME, "Ann", White);
            ["b1c3", "g8f6", "c3e4"].iter().for_each(|uci| state.play(GAME, uci));
        });
        self.play(GAME, |position| position.forbidden_captures()[0].0);
        self.wait_for_chat(GAME, "If you don't take it back");
    }

    fn wait_for_chat(&self, id: &str, words: &str) {
        self.server.wait(words, |state| state.games[id].chat.iter().any(|line| line.contains(words)));
    }

    /// The record of a game, once it is over.
    fn record(&self, id: &str) -> Value {
        eventually("the game's record", || {
            let record: Value = serde_json::from_str(&self.run(&["games", "--json", id]).stdout).ok()?;
            (record["status"] != "started").then_some(record)
        })
    }
}

#[test]
fn a_challenge_and_a_rematch_are_played_and_recorded() {
    // A name without capitals makes the server harder to recognise.
    for name in ["TrapBot", "trapbot"] {
        let fixture = Fixture::new(name, "");
        let bot = fixture.start_bot();
        fixture.server.with(|state| {
            (0..2).for_each(|_| state.push("", json!({"type": "somethingNew"})));
            state.challenge(GAME, "Ann", Black);
            state.challenge("Game0002", "Bob", White);
        });
        for id in [GAME, "Game0002"] {
            fixture.exchange_moves(id);
            fixture.server.with(|state| state.resign(id));
        }
        let record = fixture.record(GAME);
        for (field, value) in [
            ("opponent", json!("Ann")),
            ("result", json!("win")),
            ("status", json!("resign")),
            ("date", json!("2027-01-01T08:30:30Z")),
            ("initial_seconds", json!(300)),
            ("increment_seconds", json!(3)),
        ] {
            assert_eq!(record[field], value, "{field}");
        }
        fixture.server.with(|state| state.start("Game0003", "Ann", White));
        fixture.exchange_moves("Game0003");
        fixture.wait_for_chat("Game0003", "This site doesn't know this rule");
        assert!(fixture.run(&["status"]).success().stdout.contains("left"));
        assert!(fixture.run(&["stats"]).success().stdout.contains("2, of whom 1 came back"));

        let log = bot.log();
        assert_eq!(log.matches("unknown type \"somethingNew\"").count(), 1);
        assert!(!log.contains("WARN") && !log.contains("Lichess"), "{log}");
    }
}

#[test]
fn the_mating_move_and_the_result_come_from_the_page_and_are_unknown_without_it() {
    for hides_pages in [false, true] {
        let fixture = Fixture::new("TrapBot", "");
        let _bot = fixture.start_bot();
        fixture.server.with(|state| {
            state.hides_pages = hides_pages;
            state.start(GAME, "Ann", White);
            ["f2f3", "e7e5", "g2g4"].iter().for_each(|uci| state.play(GAME, uci));
        });
        fixture.wait_for_turn(GAME);
        eventually("the game to load", || {
            fixture.run(&["status"]).stdout.contains("against Ann").then_some(())
        });
        fixture.server.with(|state| {
            state.failures = 1;
            state.play(GAME, "d8h4");
        });
        let record = fixture.record(GAME);
        let seen = json!([
            record["moves"].as_array().unwrap().len(),
            record["status"],
            record["result"],
            record["fault"]
        ]);
        let expected = if hides_pages {
            json!([3, "unknownFinish", null, null])
        } else {
            json!([4, "mate", "loss", null])
        };
        assert_eq!((seen, &record["increment_seconds"]), (expected, &json!(3)));
        for command in ["games", "stats"] {
            assert_eq!(
                fixture.run(&[command]).success().stdout.contains(" unknown"),
                hides_pages,
                "{command}"
            );
        }
    }
}

#[test]
fn a_forbidden_capture_that_is_taken_back_keeps_the_rule() {
    let fixture = Fixture::new("TrapBot", "");
    let _bot = fixture.start_bot();
    fixture.start_with_forbidden_capture();
    fixture.server.with(|state| state.take_back(GAME));
    fixture.exchange_moves(GAME);
    fixture.server.with(|state| state.resign(GAME));
    assert_eq!(fixture.record(GAME)["rule"], "corrected");
}

#[test]
fn a_forbidden_capture_stands_only_after_a_fresh_look_at_the_game() {
    let fixture = Fixture::new("TrapBot", "referee.wait = '2s'");
    let bot = fixture.start_bot();
    fixture.start_with_forbidden_capture();
    fixture.wait_for_chat(GAME, "the capture stands");
    assert!(
        fixture.server.with(|state| state
            .requests
            .iter()
            .filter(|path| path.contains("game/stream"))
            .count())
            > 1
    );
    fixture.wait_for_turn(GAME);
    assert!(!bot.log().contains("WARN"), "{}", bot.log());
}

#[test]
fn the_page_shows_a_takeback_while_the_server_refuses_a_new_stream() {
    let fixture = Fixture::new("TrapBot", "referee.wait = '2s'");
    let mut bot = fixture.start_bot();
    fixture.start_with_forbidden_capture();
    fixture.server.with(|state| {
        state.refuses_streams = true;
        state.take_back(GAME);
    });
    bot.wait_for_log("taken back");
    fixture.server.with(|state| state.refuses_streams = false);
    fixture.exchange_moves(GAME);
    fixture.server.with(|state| state.resign(GAME));
    assert_eq!(fixture.record(GAME)["rule"], "corrected");
}

#[test]
fn after_a_crash_it_resumes_one_game_and_learns_the_result_of_another() {
    let fixture = Fixture::new("TrapBot", "");
    let mut bot = fixture.start_bot();
    for (id, name) in [(GAME, "Ann"), ("Game0002", "Bob")] {
        fixture.server.with(|state| state.challenge(id, name, Black));
        fixture.exchange_moves(id);
    }
    eventually("both records", || {
        (fixture.run(&["games", "--json"]).stdout.lines().count() == 2).then_some(())
    });
    bot.kill();
    // The server has not noticed that the old stream closed, so this game's `gameEnd` line is lost.
    fixture.server.with(|state| state.resign("Game0002"));
    let _bot = fixture.start_bot();
    fixture.exchange_moves(GAME);
    assert_eq!(fixture.record("Game0002")["result"], "win");
}

#[test]
fn the_operator_can_end_a_game_although_the_server_announces_no_resignation() {
    let fixture = Fixture::new("TrapBot", "");
    let _bot = fixture.start_bot();
    fixture.server.with(|state| {
        state.hides_pages = true;
        state.challenge(GAME, "Ann", Black);
        state.challenge("Game0002", "Bob", Black);
    });
    fixture.exchange_moves(GAME);
    // One failure for the page, and one for the abort that saves the resignation.
    fixture.server.with(|state| state.failures = 2);
    assert!(fixture.run(&["control", "end", GAME]).success().stdout.contains("resign"));
    fixture.wait_for_chat(GAME, "I have resigned");
    assert_eq!(fixture.record(GAME)["result"], "loss");
    fixture.server.wait("the result to be saved", |state| state.games[GAME].is_saved);
    assert_eq!(fixture.server.with(|state| state.games[GAME].outcome), (2, "1-0"));

    fixture.wait_for_turn("Game0002");
    assert!(fixture.run(&["control", "end", "Game0002"]).success().stdout.contains("aborted"));
}

#[test]
fn check_passes_and_the_commands_that_cannot_work_say_so() {
    let fixture = Fixture::new("TrapBot", "");
    let stdout = fixture.run(&["check"]).success().stdout;
    assert!(stdout.contains("the event stream opens") && stdout.contains("Ready"), "{stdout}");
    assert!(!["warn", "Lichess", "/account/"].iter().any(|words| stdout.contains(words)), "{stdout}");
    fixture.server.wait("the stream to close", |state| state.open_streams.is_empty());

    let refusal = "does not let bots send challenges";
    assert!(fixture.run(&["rehearse", "ann"]).exits_with(1).stderr.contains(refusal));
    let _bot = fixture.start_bot();
    assert!(fixture.run(&["challenge", "ann"]).exits_with(1).stderr.contains(refusal));
    assert!(fixture.run(&["check"]).success().stdout.contains("not tested: the bot is running"));
    assert!(!fixture.run(&["status"]).success().stdout.contains("expires"));
}

#[test]
fn a_bad_token_ends_the_daemon() {
    let fixture = Fixture::new("TrapBot", "");
    fixture.server.with(|state| state.is_revoked = true);
    for command in [&["run"][..], &["rehearse", "ann"]] {
        assert!(fixture.run(command).exits_with(78).stderr.contains("does not accept the token"));
    }
}
