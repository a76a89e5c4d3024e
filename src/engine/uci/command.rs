//! Parses UCI commands. Moves and option values stay text, since they need a position to be interpreted.
//!
//! Keywords are read in any letter case, and unknown words before a command are skipped, as the protocol
//! requires.

use std::iter::Peekable;
use std::str::SplitWhitespace;
use std::time::Duration;

/// Times in `go` are clamped to a year, so that their sums cannot overflow.
const MAX_TIME_MS: u64 = 365 * 24 * 3600 * 1000;

/// The move time for a `go` whose only limits could not be parsed, which would otherwise search for ever.
const TIME_WITHOUT_LIMITS: Duration = Duration::from_secs(1);

const GO_KEYWORDS: [&str; 13] = [
    "searchmoves",
    "ponder",
    "wtime",
    "btime",
    "winc",
    "binc",
    "movestogo",
    "depth",
    "nodes",
    "mate",
    "movetime",
    "infinite",
    "perft",
];

type Words<'a> = Peekable<SplitWhitespace<'a>>;

#[derive(Debug, PartialEq, Eq)]
pub enum GuiCommand<'a> {
    Uci,
    IsReady,
    SetOption {
        name: String,
        value: String,
    },
    NewGame,
    Position {
        fen: Option<String>,
        moves: Vec<&'a str>,
    },
    Go(Box<GoLimits<'a>>),
    Stop,
    PonderHit,
    Quit,
    /// A blank line, or a command that this engine ignores, such as `debug`.
    Nothing,
}

/// The limits of a search. Clocks and increments are White's, then Black's.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct GoLimits<'a> {
    pub search_moves: Vec<&'a str>,
    pub ponder: bool,
    pub infinite: bool,
    pub clocks: [Option<Duration>; 2],
    pub increments: [Duration; 2],
    pub moves_to_go: Option<u64>,
    pub move_time: Option<Duration>,
    pub depth: Option<u64>,
    pub nodes: Option<u64>,
    pub mate: Option<u64>,
    pub perft: Option<u64>,
    /// Errors for the limits that could not be parsed. The search runs without them, because a GUI waits for an
    /// answer to every `go`.
    pub skipped: Vec<CommandError>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum CommandError {
    #[error(
        "unknown command `{0}`; use uci, isready, setoption, ucinewgame, position, go, stop, ponderhit or quit"
    )]
    Unknown(String),
    #[error("write `setoption name NAME value VALUE`")]
    SetOption,
    #[error("write `position startpos` or `position fen FEN`, and then `moves` and the moves, if any")]
    Position,
    #[error("`go {0}` needs a number after it")]
    Number(&'static str),
    #[error("`go` has no limit `{0}`; use {keywords}", keywords = GO_KEYWORDS.join(", "))]
    Limit(String),
}

impl<'a> GuiCommand<'a> {
    pub fn parse(line: &'a str) -> Result<Self, CommandError> {
        let mut words = line.trim_start_matches('\u{feff}').split_whitespace().peekable();
        let Some(&first) = words.peek() else { return Ok(Self::Nothing) };
        while let Some(word) = words.next() {
            return Ok(match word.to_ascii_lowercase().as_str() {
                "uci" => Self::Uci,
                "isready" => Self::IsReady,
                "setoption" => set_option(words)?,
                "ucinewgame" => Self::NewGame,
                "position" => position(words)?,
                "go" => Self::Go(Box::new(go(words)?)),
                "stop" => Self::Stop,
                "ponderhit" => Self::PonderHit,
                "quit" => Self::Quit,
                "debug" | "register" => Self::Nothing,
                _ => continue,
            });
        }
        Err(CommandError::Unknown(first.to_owned()))
    }
}

fn set_option(mut words: Words<'_>) -> Result<GuiCommand<'_>, CommandError> {
    take(&mut words, "name").ok_or(CommandError::SetOption)?;
    let name = text_before(&mut words, "value");
    words.next();
    Ok(GuiCommand::SetOption { name, value: words.collect::<Vec<_>>().join(" ") })
}

fn position(mut words: Words<'_>) -> Result<GuiCommand<'_>, CommandError> {
    let fen = match take(&mut words, "startpos") {
        Some(_) => None,
        None => {
            take(&mut words, "fen").ok_or(CommandError::Position)?;
            Some(fen(&mut words).ok_or(CommandError::Position)?)
        }
    };
    if words.peek().is_some() {
        take(&mut words, "moves").ok_or(CommandError::Position)?;
    }
    Ok(GuiCommand::Position { fen, moves: words.collect() })
}

/// The text up to the keyword `moves`, which does not count inside one of EPD's quoted strings. `None` if such a
/// string is never closed, and so hides the keyword.
fn fen(words: &mut Words<'_>) -> Option<String> {
    let is_keyword = |word: &str| word.eq_ignore_ascii_case("moves");
    let (mut fen, mut is_quoted) = (Vec::new(), false);
    while let Some(word) = words.next_if(|word| is_quoted || !is_keyword(word)) {
        let has_odd_quotes = word.replace("\\\"", "").matches('"').count() % 2 == 1;
        is_quoted ^= has_odd_quotes;
        fen.push(word);
    }
    let hides_moves = is_quoted && fen.iter().any(|word| is_keyword(word));
    (!hides_moves).then(|| fen.join(" "))
}

fn go(mut words: Words<'_>) -> Result<GoLimits<'_>, CommandError> {
    let mut go = GoLimits::default();
    while let Some(word) = words.next() {
        match go_keyword(word) {
            Some("ponder") => go.ponder = true,
            Some("infinite") => go.infinite = true,
            Some("searchmoves") => go.search_moves.extend(std::iter::from_fn(|| argument(&mut words))),
            Some(keyword) => match argument(&mut words).and_then(whole_number) {
                Some(number) => go.set(keyword, number),
                None if keyword == "perft" => return Err(CommandError::Number(keyword)),
                None => go.skipped.push(CommandError::Number(keyword)),
            },
            None => go.skipped.push(CommandError::Limit(word.to_owned())),
        }
    }
    if !go.skipped.is_empty() && !go.is_bounded() && go.mate.is_none() {
        go.move_time = Some(TIME_WITHOUT_LIMITS);
    }
    Ok(go)
}

/// Parses a number leniently: scripts send fractional times, and an expired clock is negative. The cast
/// saturates.
fn whole_number(text: &str) -> Option<u64> {
    text.parse::<f64>().ok().filter(|number| number.is_finite()).map(|number| number as u64)
}

impl GoLimits<'_> {
    /// Whether the search has a time, node or depth limit, and so is certain to end.
    pub fn is_bounded(&self) -> bool {
        self.move_time.or(self.clocks[0]).or(self.clocks[1]).is_some() || self.nodes.or(self.depth).is_some()
    }

    fn set(&mut self, keyword: &str, number: u64) {
        let time = Duration::from_millis(number.min(MAX_TIME_MS));
        match keyword {
            "wtime" => self.clocks[0] = Some(time),
            "btime" => self.clocks[1] = Some(time),
            "winc" => self.increments[0] = time,
            "binc" => self.increments[1] = time,
            "movestogo" => self.moves_to_go = Some(number),
            "movetime" => self.move_time = Some(time),
            "depth" => self.depth = Some(number),
            "nodes" => self.nodes = Some(number),
            "mate" => self.mate = Some(number),
            _ => self.perft = Some(number),
        }
    }
}

fn go_keyword(word: &str) -> Option<&'static str> {
    GO_KEYWORDS.into_iter().find(|keyword| word.eq_ignore_ascii_case(keyword))
}

fn argument<'a>(words: &mut Words<'a>) -> Option<&'a str> {
    words.next_if(|word| go_keyword(word).is_none())
}

fn take<'a>(words: &mut Words<'a>, keyword: &str) -> Option<&'a str> {
    words.next_if(|word| word.eq_ignore_ascii_case(keyword))
}

fn text_before(words: &mut Words<'_>, keyword: &str) -> String {
    std::iter::from_fn(|| words.next_if(|word| !word.eq_ignore_ascii_case(keyword)))
        .collect::<Vec<_>>()
        .join(" ")
}
