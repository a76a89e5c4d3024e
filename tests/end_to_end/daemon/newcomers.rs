//! Whole games against somebody who knows only chess. With `--nocapture` each prints its transcript.

use trapchess::rules::Rules;

use super::scripted::{LockedGame, OpponentSeat};
use super::{Black, Daemon, Lichess, Setup, White};
use crate::support::Process;

/// The newcomer resigns after this many plies.
const LONGEST_GAME: usize = 80;

/// An opponent who plays White, with moves from a weak engine that plays ordinary chess.
struct Newcomer<'a> {
    table: OpponentSeat<'a>,
    engine: Process,
}

impl<'a> Newcomer<'a> {
    /// Plays up to a forbidden capture. A game that ends before there is one is followed by another.
    fn offending(lichess: &'a Lichess, daemon: &Daemon) -> Self {
        for number in 1..=50 {
            let mut newcomer = Self::sit_down(lichess, daemon, &format!("game{number:04}"));
            if newcomer.offend() {
                return newcomer;
            }
            newcomer.play_to_the_end(Rules::Final);
        }
        panic!("the newcomer never broke the rule");
    }

    fn sit_down(lichess: &'a Lichess, daemon: &Daemon, id: &str) -> Self {
        let mut engine = Process::spawn(daemon.home.command(["uci"]));
        engine.send("setoption name Rules value orthodox");
        engine.send("setoption name Difficulty value 4");
        let table = lichess.challenge(id, Setup::bot_as(Black));
        table.wait_for_chat("Type !help");
        Self { table, engine }
    }

    /// Makes a move, unless the game is or should be over. Returns whether the move broke the rule.
    fn play(&mut self, rules: Rules) -> Option<bool> {
        self.table.wait_for_turn();
        let (over, position, moves) = self.table.with(|game| (game.is_over(), game.position(), game.moves()));
        let allowed: Vec<String> =
            position.with_rules(rules).legal_moves().into_iter().map(|mv| position.uci(mv)).collect();
        if over || allowed.is_empty() || moves.len() >= LONGEST_GAME {
            return None;
        }
        self.engine.send(&format!("position startpos moves {}", moves.join(" ")));
        self.engine.send(&format!("go searchmoves {}", allowed.join(" ")));
        let answer = self.engine.wait_for_stdout("bestmove");
        let uci = answer.split(' ').nth(1).unwrap();
        self.table.with(|game| game.play(White, uci));
        Some(!position.is_legal(position.parse_uci(uci).unwrap()))
    }

    /// Plays ordinary chess up to the first forbidden capture. Returns false if the game ends before or with
    /// that capture.
    fn offend(&mut self) -> bool {
        let is_mated = |game: &mut LockedGame| game.position().move_set().is_empty();
        loop {
            self.table.wait_for_turn();
            match if self.table.with(is_mated) { None } else { self.play(Rules::Orthodox) } {
                Some(false) => {}
                Some(true) => break,
                None => return false,
            }
        }
        !self.table.with(|game| game.is_over())
    }

    fn play_to_the_end(&mut self, rules: Rules) {
        while self.play(rules).is_some() {}
        let (over, position) = self.table.with(|game| (game.is_over(), game.position()));
        if !over && rules == Rules::Final && position.is_check() && position.move_set().is_empty() {
            self.table.wait_for_chat("please resign");
        }
        self.table.with(|game| (!game.is_over()).then(|| game.resign(White)));
        self.table.wait_for_chat("Thanks for the game");
        println!("{}\n", self.table.with(|game| game.transcript()));
    }
}

#[test]
fn a_newcomer_who_reads_the_chat_learns_the_rule() {
    let lichess = Lichess::new();
    let daemon =
        Daemon::start(&lichess, "difficulty = 7\nreferee.wait = '100s'\nreferee.newcomer_wait = '100s'");
    let mut alice = Newcomer::offending(&lichess, &daemon);
    alice.table.wait_for_chat("Please accept my takeback");
    alice.table.wait("a takeback request", |game| game.takeback().is_some());
    alice.table.with(|game| game.answer_takeback(White, true));
    alice.table.wait_for_chat("Type !trapped");
    alice.table.wait_for_turn();
    alice.table.with(|game| game.say("!trapped"));
    alice.table.wait_for_chat("Trapped now");
    alice.play_to_the_end(Rules::Final);
    assert_eq!(lichess.count("takeback/"), 1);
    assert_eq!(alice.table.with(|game| game.said("From here").len()), 0);
}
