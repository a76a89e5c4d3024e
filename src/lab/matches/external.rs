//! An external engine, run as a child process and driven through UCI.
//!
//! An engine with a `Rules` option is told the rules. Any other is assumed to know only ordinary chess:
//! whenever the trap rule forbids a capture, `searchmoves` lists the moves that it may play.

use std::io;
use std::time::{Duration, Instant};

use super::MoveLimits;
use super::answer::{ChosenMove, ForfeitReason};
use super::process::{Process, ReceiveError};
use crate::engine::{Clock, Score};
use crate::rules::{Color, Game, Position, Rules};

/// The minimum timeout for an engine to start up. Loading a network on a busy machine takes longer than any
/// move.
const MIN_STARTUP_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub struct ExternalEngine {
    process: Process,
    knows_the_rules: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("cannot run {program:?}: {cause}; name a UCI engine by its path, or use level:N or random")]
    Spawn { program: String, cause: io::Error },
    #[error("{program:?} {fault} before it was ready; is it a UCI engine? Ours is `trapchess uci`")]
    Handshake { program: String, fault: ForfeitReason },
    #[error("{program:?} has no option {name:?}; it has {}", if known.is_empty() { "none" } else { known })]
    Option { program: String, name: String, known: String },
}

impl ExternalEngine {
    pub fn start(
        command: &[String],
        options: &[(String, String)],
        rules: Rules,
        timeout: Duration,
    ) -> Result<Self, StartError> {
        let (program, arguments) = command.split_first().map_or(("", &[][..]), |(first, rest)| (first, rest));
        let process = Process::spawn(program, arguments)
            .map_err(|cause| StartError::Spawn { program: program.to_owned(), cause })?;
        let mut engine = Self { process, knows_the_rules: false };
        let unready = |fault| StartError::Handshake { program: program.to_owned(), fault };

        let mut known = Vec::new();
        engine.process.send("uci");
        let note_option = |line: &str| {
            let declared = line.strip_prefix("option name ").and_then(|rest| rest.split_once(" type "));
            known.extend(declared.map(|(name, _)| name.to_owned()));
        };
        engine.wait_for("uciok", timeout.max(MIN_STARTUP_TIMEOUT), note_option).map_err(unready)?;
        let is_known = |name: &str| known.iter().any(|option| option.eq_ignore_ascii_case(name));

        if is_known("Rules") && !options.iter().any(|(name, _)| name.eq_ignore_ascii_case("Rules")) {
            engine.process.send(&format!("setoption name Rules value {rules}"));
            engine.knows_the_rules = true;
        }
        for (name, value) in options {
            if !is_known(name) {
                let (program, name) = (program.to_owned(), name.clone());
                return Err(StartError::Option { program, name, known: known.join(", ") });
            }
            engine.process.send(&format!("setoption name {name} value {value}"));
        }
        engine.new_game(timeout).map_err(unready)?;
        Ok(engine)
    }

    pub fn new_game(&self, timeout: Duration) -> Result<(), ForfeitReason> {
        self.process.send("ucinewgame\nisready");
        self.wait_for("readyok", timeout.max(MIN_STARTUP_TIMEOUT), |_| {}).map(drop)
    }

    pub fn choose(
        &self,
        game: &Game,
        limits: &MoveLimits,
        clocks: [Option<Clock>; 2],
    ) -> Result<ChosenMove, ForfeitReason> {
        let position = game.position();
        let start = if game.start().is_start() {
            "startpos".to_owned()
        } else {
            format!("fen {}", game.start().fen())
        };
        let moves = if game.is_empty() { String::new() } else { format!(" moves {}", game.uci()) };
        let clock = clocks[position.side_to_move() as usize];
        self.process.send(&format!("position {start}{moves}\n{}", self.go(position, limits, clock, clocks)));

        let allowed = limits.move_time.or(clock.map(|clock| clock.remaining)).unwrap_or_default();
        let (mut score, mut nodes) = (None, 0);
        let answer = self.wait_for("bestmove", allowed + limits.timeout, |line| {
            let words: Vec<&str> = line.split_whitespace().take_while(|&word| word != "string").collect();
            let after = |key| words.windows(2).find(|pair| pair[0] == key)?[1].parse::<i64>().ok();
            let small = |number: i64| number.clamp(-20_000, 20_000) as i32;
            if after("multipv").is_none_or(|rank| rank == 1) {
                let mate = after("mate").map(small).map(Score::Mate);
                score = mate.or(after("cp").map(small).map(Score::Centipawns)).or(score);
            }
            nodes = after("nodes").map_or(nodes, i64::unsigned_abs);
        })?;
        let text = answer.split_whitespace().nth(1).unwrap_or_default();
        let mv = position.parse_uci(text).map_err(|error| ForfeitReason::Illegal(error.to_string()))?;
        Ok(ChosenMove { mv, score, nodes })
    }

    fn go(
        &self,
        position: &Position,
        limits: &MoveLimits,
        own: Option<Clock>,
        clocks: [Option<Clock>; 2],
    ) -> String {
        let mut words = vec!["go".to_owned()];
        for (color, clock) in Color::ALL.into_iter().zip(clocks) {
            // Engines expect both clocks, so if the opponent has no clock, send the engine's own in its place.
            words.extend(own.map(|own| clock.unwrap_or(own)).map(
                |Clock { remaining, increment, .. }| {
                    format!("{color}time {} {color}inc {}", remaining.as_millis(), increment.as_millis())
                },
            ));
        }
        words.extend(limits.move_time.map(|time| format!("movetime {}", time.as_millis())));
        words.extend(limits.nodes.map(|nodes| format!("nodes {nodes}")));
        words.extend(limits.depth.map(|depth| format!("depth {depth}")));
        let legal = position.move_set();
        if !self.knows_the_rules && legal.len() < position.with_rules(Rules::Orthodox).move_set().len() {
            words.push("searchmoves".to_owned());
            words.extend(legal.iter().map(|mv| position.uci(mv)));
        }
        words.join(" ")
    }

    /// Waits for a line that starts with `keyword` and returns it. Earlier lines are passed to `others`.
    fn wait_for(
        &self,
        keyword: &str,
        time: Duration,
        mut others: impl FnMut(&str),
    ) -> Result<String, ForfeitReason> {
        let deadline = Instant::now() + time;
        loop {
            match self.process.receive(deadline) {
                Ok(line) if line.split_whitespace().next() == Some(keyword) => return Ok(line),
                Ok(line) => others(&line),
                Err(ReceiveError::TimedOut) => return Err(ForfeitReason::Hung),
                Err(ReceiveError::Exited) => return Err(ForfeitReason::Exited),
            }
        }
    }
}

impl Drop for ExternalEngine {
    fn drop(&mut self) {
        self.process.send("stop\nquit");
    }
}
