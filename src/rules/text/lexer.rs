//! The PGN lexer. It also handles what forums, mail, books and chat put around moves.
//!
//! It never fails, and runs in linear time.

use std::collections::VecDeque;

use super::excerpt::excerpt;
use super::fen::FenText;
use super::result::GameResult;
use super::word::{self, Token, is_move_shaped, is_null_move};

const QUOTES: [char; 7] = ['"', '“', '”', '„', '\'', '‘', '’'];
const LINE_ENDS: [char; 4] = ['\n', '\r', '\u{85}', '\u{2028}'];
/// Markup that is dropped wherever it stands.
const MARKUP: [&str; 8] = ["[pgn]", "[/pgn]", "[b]", "[/b]", "[code]", "[/code]", "&nbsp;", "\\n"];
/// Results that are written with spaces in them.
const SPACED_RESULTS: [&str; 6] = ["1 - 0", "0 - 1", "1/2 - 1/2", "½ - ½", "+ - -", "- - +"];
/// A double forfeit, or else castling.
const SPACED_ZEROS: &str = "0 - 0";

/// A token and its position in the text.
#[derive(Debug, Clone)]
pub struct Lexeme {
    pub token: Token,
    /// The line number, from 1.
    pub line: usize,
    pub starts_line: bool,
    pub follows_blank_line: bool,
    /// Whether the token's text ended with a full stop. The stop is stripped from a move.
    pub has_stop: bool,
}

#[derive(Debug, Clone)]
pub struct Lexer<'a> {
    rest: &'a str,
    line: usize,
    starts_line: bool,
    follows_blank_line: bool,
    /// Whether the last thing read was whitespace or another separator.
    after_gap: bool,
    /// How many brackets are open. Outside them, `1)` is a move number.
    depth: usize,
    ready: VecDeque<Lexeme>,
}

fn is_gap(c: char) -> bool {
    let is_invisible =
        c.is_control() || matches!(c, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{fe0e}' | '\u{fe0f}');
    c.is_whitespace() || is_invisible || QUOTES.contains(&c) || matches!(c, ',' | '|' | '`' | '>')
}

fn ends_word(c: char) -> bool {
    is_gap(c) || "{()[];<$&\\".contains(c)
}

fn first_line(text: &str) -> &str {
    text.split(LINE_ENDS).next().unwrap_or_default()
}

/// Whether the first word, numbers aside, looks like a move. A null move needs its number unless it is `--`,
/// since it may be a word such as `pass`.
fn opens_with_move(text: &str) -> bool {
    let words = text.split(ends_word).filter(|word| !word.is_empty()).take(4);
    let mut is_numbered = false;
    for token in words.flat_map(word::tokens) {
        match token {
            Token::Number(..) => is_numbered = true,
            Token::Word(word) => {
                return is_move_shaped(&word) || word == "--" || (is_numbered && is_null_move(&word));
            }
            _ => {}
        }
    }
    false
}

/// Undoes the two escapes of a tag's value, for a quote and for a backslash.
fn unescape(value: &str) -> String {
    let mut text = String::with_capacity(value.len());
    let mut chars = value.chars().peekable();
    while let Some(c) = chars.next() {
        let escaped = chars.next_if(|&next| c == '\\' && matches!(next, '\\' | '"'));
        text.push(escaped.unwrap_or(c));
    }
    text
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            rest: text,
            line: 1,
            starts_line: true,
            follows_blank_line: false,
            after_gap: true,
            depth: 0,
            ready: VecDeque::new(),
        }
    }

    /// Consumes `length` bytes of input, and queues `tokens` for them.
    fn take(&mut self, length: usize, tokens: impl IntoIterator<Item = Token>) {
        let (taken, rest) = self.rest.split_at(length);
        for token in tokens {
            let starts_line = std::mem::take(&mut self.starts_line);
            self.ready.push_back(Lexeme {
                token,
                line: self.line,
                starts_line,
                follows_blank_line: std::mem::take(&mut self.follows_blank_line),
                has_stop: taken.trim_end_matches(['*', '_']).ends_with('.'),
            });
        }
        self.line += taken.matches(LINE_ENDS).count() - taken.matches("\r\n").count();
        self.rest = rest;
    }

    fn skip_gap(&mut self) -> bool {
        let gap = &self.rest[..self.rest.len() - self.rest.trim_start_matches(is_gap).len()];
        let is_new_line = gap.contains(LINE_ENDS) || (self.line == 1 && self.starts_line && self.after_gap);
        let is_fence = gap.ends_with("```")
            && self.rest[gap.len()..]
                .chars()
                .find(|c| !c.is_alphabetic())
                .is_none_or(|c| LINE_ENDS.contains(&c));
        self.starts_line |= is_new_line;
        self.after_gap = !gap.is_empty();
        let line_before = self.line;
        self.take(gap.len(), []);
        self.follows_blank_line |= self.line > line_before + 1;
        if is_fence {
            self.take(first_line(self.rest).len(), []);
        }
        is_new_line
    }

    /// Reads what can only appear at the start of a line: a comment line or a FEN. Returns whether there was
    /// one.
    fn whole_line(&mut self) -> bool {
        let line = first_line(self.rest);
        if ["%", "# ", "##", "//"].iter().any(|mark| line.starts_with(mark)) {
            self.take(line.len(), []);
        } else if let Some((mut length, is_epd)) = FenText::length_in(line) {
            // Whatever follows EPD's operations is a remark, unless it is moves.
            if is_epd && !opens_with_move(&line[length..]) {
                length = line.len();
            }
            self.take(length, [Token::Fen(line[..length].to_owned())]);
        } else {
            return false;
        }
        true
    }

    fn step(&mut self, first: char) {
        let rest = self.rest;
        let opens = |mark: &str| rest.get(..mark.len()).is_some_and(|start| start.eq_ignore_ascii_case(mark));
        if let Some(mark) = MARKUP.iter().find(|mark| opens(mark)) {
            return self.take(mark.len(), []);
        }
        if let Some(spaced) = SPACED_RESULTS.iter().find(|spaced| opens(spaced)) {
            return self.take(spaced.len(), GameResult::parse(spaced).map(Token::Result));
        }
        if opens(SPACED_ZEROS) {
            return self.take(SPACED_ZEROS.len(), [Token::Word("0-0".to_owned())]);
        }
        match first {
            '{' => self.comment(),
            // In `e4 e5; 2. Nf3` the semicolon separates moves, and does not start a comment.
            ';' if !self.after_gap && opens_with_move(&rest[1..rest.floor_char_boundary(32)]) => {
                self.take(1, [])
            }
            ';' => {
                let line = first_line(rest);
                self.take(line.len(), [Token::Comment(line[1..].to_owned())]);
            }
            '[' if self.tag() => {}
            '(' | '[' => self.bracket(),
            ')' | ']' => {
                self.depth = self.depth.saturating_sub(1);
                self.take(1, [Token::Close]);
            }
            '<' => match rest[1..].find(['<', '>', '\n']).filter(|&end| rest[1 + end..].starts_with('>')) {
                Some(end) => self.take(end + 2, []),
                None => self.word(first),
            },
            '$' => {
                let end = rest[1..].find(|c: char| !c.is_ascii_digit()).map_or(rest.len(), |end| end + 1);
                match rest[1..end].parse() {
                    Ok(glyph) => self.take(end, [Token::Glyph(glyph)]),
                    Err(_) => self.word(first),
                }
            }
            _ => self.word(first),
        }
    }

    /// Reads a comment in braces. An unclosed comment ends at the next `[Event` tag, so that later games are
    /// not lost.
    fn comment(&mut self) {
        let rest = self.rest;
        let ends =
            |&(at, _): &(usize, &str)| rest[at..].starts_with('}') || rest[at..].starts_with("\n[Event ");
        let mut end = rest.match_indices(['}', '\n']).find(ends).map_or(rest.len(), |(at, _)| at);
        if !rest[end..].starts_with('}') {
            return self.take(end, [Token::Unclosed(excerpt(first_line(rest)))]);
        }
        // PGN has no nested comments, but people write them.
        for _ in rest[1..end].matches('{') {
            match rest[end + 1..].find(['{', '}', '[']).map(|next| end + 1 + next) {
                Some(next) if rest[next..].starts_with('}') => end = next,
                _ => break,
            }
        }
        self.take(end + 1, [Token::Comment(rest[1..end].to_owned())]);
    }

    /// Reads an opening bracket. It starts a variation if a move follows, and otherwise a comment.
    fn bracket(&mut self) {
        let rest = self.rest;
        let end = rest[1..].find(['(', ')', '[', ']', '{']).map(|end| end + 1);
        match end.filter(|&end| rest[end..].starts_with([')', ']']) && !opens_with_move(&rest[1..end])) {
            Some(end) if rest.starts_with("[%") => {
                self.take(end + 1, [Token::Comment(rest[..=end].to_owned())])
            }
            Some(end) => self.take(end + 1, [Token::Comment(rest[1..end].to_owned())]),
            None => {
                self.depth += 1;
                self.take(1, [Token::Open]);
            }
        }
    }

    /// Reads a tag, if one stands here. Its value may lack quotes, or hold quotes that are not escaped.
    fn tag(&mut self) -> bool {
        let rest = self.rest;
        let inside = rest[1..].trim_start_matches([' ', '\t']);
        let value = inside.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let name = &inside[..inside.len() - value.len()];
        let value = value.trim_start_matches([' ', '\t', '\u{a0}', ':', '\\']);
        let is_quoted = value.starts_with(QUOTES);
        let is_named = name.starts_with(char::is_alphabetic);
        let may_lack_quotes = self.starts_line && !is_move_shaped(name) && !value.starts_with(']');
        let is_tag = is_named && (is_quoted || may_lack_quotes);
        if !is_tag {
            return false;
        }
        let closes = |&(at, mark): &(usize, &str)| {
            let before = value[..at].trim_end();
            let is_closing_quote = before.chars().count() > 1 && before.ends_with(QUOTES);
            let is_escaped = before.ends_with("\\\"") && !before.ends_with("\\\\\"");
            mark != "]" || !is_quoted || (is_closing_quote && !is_escaped)
        };
        let ends = value.match_indices(|c| c == ']' || LINE_ENDS.contains(&c));
        let end = ends.take(64).find(closes).map_or_else(|| first_line(value).len(), |(at, _)| at);
        let length = rest.len() - value.len() + end + usize::from(value[end..].starts_with(']'));
        let text = value[..end].trim();
        let text = text.strip_prefix(QUOTES).map_or(text, |text| text.strip_suffix(QUOTES).unwrap_or(text));
        self.depth = 0;
        self.take(length, [Token::Tag(name.to_owned(), unescape(text))]);
        true
    }

    fn word(&mut self, first: char) {
        let rest = self.rest;
        let end_from = |start: usize| rest[start..].find(ends_word).map_or(rest.len(), |end| start + end);
        let mut end = end_from(first.len_utf8());
        let (word, after) = rest.split_at(end);
        let is_number = word.trim_end_matches('.').chars().all(|c| c.is_ascii_digit());
        if is_number && self.depth == 0 && after.starts_with(')') {
            return self.take(end + 1, word::tokens(word));
        }
        let is_promotion =
            word.ends_with(['1', '8']) && ["(Q)", "(R)", "(B)", "(N)"].iter().any(|it| after.starts_with(it));
        // Join words that people split with a space: a piece from its square (`N f3`), and a move number from
        // its dots (`1 ...`).
        let spaced = after.trim_start_matches([' ', '\u{a0}', '\u{fe0e}', '\u{fe0f}']);
        let sign = word.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let is_square = matches!(spaced.trim_start_matches('x').as_bytes(), [b'a'..=b'h', b'1'..=b'8', ..]);
        let is_letter = matches!(sign, "K" | "Q" | "R" | "B" | "N") && is_square;
        let goes_on =
            is_letter || (sign.chars().count() == 1 && sign.starts_with(|c| ('♔'..='♟').contains(&c)));
        if is_promotion {
            end = end_from(end + 3);
        } else if goes_on || (is_number && spaced.starts_with(['.', '…'])) {
            end = end_from(rest.len() - spaced.len());
        }
        self.take(end, word::tokens(&rest[..end].replace(is_gap, "")));
    }
}

impl Iterator for Lexer<'_> {
    type Item = Lexeme;

    fn next(&mut self) -> Option<Lexeme> {
        while self.ready.is_empty() {
            let is_new_line = self.skip_gap();
            let first = self.rest.chars().next()?;
            if !(is_new_line && self.whole_line()) {
                self.step(first);
            }
            self.after_gap = false;
        }
        self.ready.pop_front()
    }
}
