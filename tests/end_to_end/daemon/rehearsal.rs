//! `trapchess rehearse`. The test acts as the operator, both at the terminal and on the board.

use std::fs;

use super::scripted::{LockedGame, OpponentSeat};
use super::{Daemon, Home, Lichess, TOKEN, White, configure};
use crate::lichess::player;
use crate::support::{Finished, Process, run};

fn command(home: &Home, name: &str) -> std::process::Command {
    let mut command = home.command(["rehearse", name]);
    command.env("LICHESS_BOT_TOKEN", TOKEN);
    command
}

struct Rehearsal {
    process: Process,
    home: Home,
}

impl Rehearsal {
    /// Accepts the challenge, lets `prepare` change the game, and plays up to the forbidden capture.
    fn offend(
        lichess: &Lichess,
        prepare: impl FnOnce(&mut crate::lichess::Table),
    ) -> (Self, OpponentSeat<'_>) {
        let home = Home::new();
        configure(&home, lichess, "");
        lichess.with(|world| world.register(player("Alice")));
        let mut process = Process::spawn(command(&home, "@Alice"));
        let line = process.wait_for_stdout("accept the bot's challenge");
        let id = line.rsplit('/').next().unwrap();
        lichess.with(|world| {
            let (id, now) = (id.parse().unwrap(), world.now());
            assert!(world.accept(id, now));
            prepare(world.table(id).unwrap());
        });
        let table = lichess.table(id);
        process.wait_for_stdout("from e2 to e4");
        table.play("e2e4");
        process.wait_for_stdout("from e4 to d5");
        lichess.wait_for_requests("text=Hi", 1);
        table.play("e4d5");
        (Self { process, home }, table)
    }

    fn accept_takeback(&mut self, table: &OpponentSeat<'_>) {
        self.process.wait_for_stdout("Accept the takeback");
        table.with(|game| game.answer_takeback(White, true));
    }

    /// Answers truthfully whether the greeting is visible in the chat, after first mistyping the answer.
    fn answer(&mut self, table: &OpponentSeat<'_>) {
        let greeting = self.process.wait_for_stdout("  Hi Alice");
        let is_shown = table.with(|game: &mut LockedGame| game.visible_chat().contains(&greeting.trim()));
        self.process.send("yse");
        self.process.send(if is_shown { " Yes\r" } else { "no" });
    }

    /// Waits for the process to exit with `code`, and checks that its log file has the verdict and no secret.
    fn finish(mut self, code: i32) -> Finished {
        let finished = self.process.wait().exits_with(code);
        let name = finished.stdout.trim_end().rsplit(' ').next().unwrap();
        let log = fs::read_to_string(self.home.path().join(name)).unwrap();
        assert!(log.contains("Verdict: ") && log.contains("e2e4 d7d5 e4d5"), "{log}");
        let all = format!("{log}{finished:?}");
        assert!(!all.contains(TOKEN) && !all.contains("Priv"), "{all}");
        println!("{}\n{log}", finished.stdout);
        finished
    }
}

#[test]
fn it_passes_and_plays_only_the_bots_moves() {
    let lichess = Lichess::new();
    // The body of this 503 contains the token, which must not reach the log.
    lichess.fault("/move/", 1, super::Fault::Status(503));
    let (mut rehearsal, table) = Rehearsal::offend(&lichess, |_| {});
    rehearsal.accept_takeback(&table);
    rehearsal.answer(&table);
    assert!(rehearsal.finish(0).stdout.contains("Verdict: passed"));
    assert_eq!((table.wait_for_end(), lichess.count("/move/")), ("resign", lichess.count("/move/d7d5")));
}

#[test]
fn it_names_takebacks_that_are_off() {
    let lichess = Lichess::new();
    lichess.with(|world| world.account.takeback = 1);
    let (mut rehearsal, table) = Rehearsal::offend(&lichess, |_| {});
    rehearsal.answer(&table);
    let stdout = rehearsal.finish(1).stdout;
    assert!(stdout.contains("TrapBot, has takebacks off"), "{stdout}");
    assert!(stdout.contains("Signed in as TrapBot, allow takebacks in casual games."), "{stdout}");
}

#[test]
fn it_names_chat_that_is_dropped() {
    let lichess = Lichess::new();
    let (mut rehearsal, table) = Rehearsal::offend(&lichess, |table| table.drops_chat = true);
    rehearsal.accept_takeback(&table);
    let stdout = rehearsal.finish(1).stdout;
    assert!(stdout.contains("chat is dropped") && stdout.contains("ok    A BOT may propose"), "{stdout}");
}

#[test]
fn it_refuses_to_run_beside_the_accounts_daemon() {
    let lichess = Lichess::new();
    let daemon = Daemon::start(&lichess, "");
    daemon.wait_for_status("health", |status| status["healthy"] == true);
    let stderr = run(command(&daemon.home, "Alice")).exits_with(1).stderr;
    assert!(stderr.contains("the bot TrapBot is running"), "{stderr}");
    assert_eq!((lichess.count("/stream/event"), lichess.count("/api/challenge")), (1, 0));
}

#[test]
fn it_refuses_a_persons_token_and_the_bots_own_name() {
    let (lichess, home) = (Lichess::new(), Home::new());
    configure(&home, &lichess, "");
    assert!(run(command(&home, "trapbot")).exits_with(2).stderr.contains("is the bot itself"));
    lichess.with(|world| world.account.is_bot = false);
    assert!(run(command(&home, "Alice")).exits_with(78).stderr.contains("is not a BOT"));
    assert_eq!(lichess.count("/stream/") + lichess.count("/api/challenge"), 0);
}
