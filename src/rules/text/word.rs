//! Splits one word of a game's text into tokens: a number, a move, a glyph, a result, or several run together.
//!
//! A word is dropped only if it is known not to be a move. Any other word is passed on, so that the error
//! message can quote it.

use super::excerpt::excerpt;
use super::result::{DASHES, GameResult};

/// The maximum length in bytes of a word that is split into tokens. A longer one is neither a move nor a link
/// to a position.
pub const MAX_WORD_BYTES: usize = 2048;
/// The maximum number of characters of a move, in any notation.
const MAX_MOVE_CHARS: usize = 12;
/// The most digits that a move number without a dot may have. A longer number is more likely a year, or a move
/// in numeric notation.
const LONGEST_BARE_NUMBER: usize = 3;
/// The ways in which programs write a null move, which passes the turn.
const NULL_MOVES: [&str; 6] = ["--", "Z0", "0000", "@@@@", "null", "pass"];

/// Annotation symbols with their NAG numbers. A symbol that is a suffix of another must come after it.
#[rustfmt::skip]
const GLYPHS: [(&str, u8); 36] = [
    ("!!", 3), ("??", 4), ("!?", 5), ("?!", 6), ("‼", 3), ("⁇", 4), ("⁉", 5), ("⁈", 6), ("!", 1), ("?", 2),
    ("□", 7), ("=/∞", 44), ("∞", 13), ("+/=", 14), ("+=", 14), ("⩲", 14), ("=/+", 15), ("=+", 15), ("⩱", 15),
    ("+/-", 16), ("±", 16), ("-/+", 17), ("∓", 17), ("+--", 20), ("--+", 21), ("+-", 18), ("-+", 19), ("=", 10),
    ("⨀", 22), ("⟳", 32), ("↑", 36), ("→", 40), ("⇆", 132), ("∆", 140), ("Δ", 140), ("⌓", 142),
];
/// Words that are skipped: they repeat what the board shows, such as `check`, or introduce the moves.
const REMARKS: [&str; 16] = [
    "e.p.",
    "e.p",
    "ep",
    "ch",
    "ch.",
    "check",
    "dis",
    "dis.",
    "dbl",
    "dbl.",
    "mate",
    "checkmate",
    "moves",
    "pgn",
    "position",
    "startpos",
];
/// Marks for check, mate or en passant that are stripped from the end of a move.
const SUFFIXES: [&str; 8] = ["+", "#", "†", "‡", "≠", "e.p.", "ep", "mate"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Token {
    Tag(String, String),
    /// A FEN that is not inside a tag.
    Fen(String),
    Comment(String),
    /// A comment that is never closed.
    Unclosed(String),
    Open,
    Close,
    /// A move's number, and whether it is marked as Black's.
    Number(u16, bool),
    Glyph(u8),
    Result(GameResult),
    /// Any other word, which is expected to be a move.
    Word(String),
}

/// The tokens that a word is made of.
pub fn tokens(word: &str) -> Vec<Token> {
    if word.len() > MAX_WORD_BYTES {
        return vec![Token::Word(excerpt(word))];
    }
    let word = word.replace(DASHES, "-");
    if let Some(result) = result(word.trim_end_matches('.')) {
        return vec![Token::Result(result)];
    }
    // Stars and underscores are Markdown's emphasis.
    let word = word.trim_matches(['*', '_']);
    if is_measurement(word) {
        return vec![Token::Comment(word.to_owned())];
    }
    let (number, rest) = split_number(word);
    let (text, glyphs) = split_glyphs(rest.trim_start_matches(['.', '…', '*', '_']));
    let is_remark = REMARKS.iter().any(|remark| text.trim_end_matches(':').eq_ignore_ascii_case(remark));
    let says_nothing = is_remark || matches!(text, "" | "-" | "." | "D" | "RR");
    let token = match text {
        "N" | "TN" => Some(Token::Glyph(146)),
        _ if says_nothing => None,
        _ => Some(result(text).map_or_else(|| Token::Word(bare_move(text).to_owned()), Token::Result)),
    };
    number.into_iter().chain(token).chain(glyphs.into_iter().rev().map(Token::Glyph)).collect()
}

fn result(word: &str) -> Option<GameResult> {
    GameResult::of_word(if word == "*" { word } else { word.trim_matches('*') })
}

pub fn is_null_move(word: &str) -> bool {
    NULL_MOVES.iter().any(|spelling| word.eq_ignore_ascii_case(spelling))
}

/// Whether a word is a time or an engine score, such as `0:04:58`, `1.2s` or `+0.35/12`.
fn is_measurement(word: &str) -> bool {
    let body = word.trim_start_matches(['+', '-']);
    let number = body.strip_suffix('s').unwrap_or(body);
    let is_whole = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_digit());
    number.split(['.', ':', '/']).all(is_whole) && (number != word || !is_whole(number))
}

fn split_number(word: &str) -> (Option<Token>, &str) {
    let rest = word.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = &word[..word.len() - rest.len()];
    let is_bare = digits.len() <= LONGEST_BARE_NUMBER && (rest.is_empty() || is_move_shaped(rest));
    match digits.parse() {
        Ok(number @ 1..) if rest.starts_with('-') && is_move_shaped(rest) => {
            (Some(Token::Number(number, false)), &rest[1..])
        }
        Ok(number)
            if rest.starts_with(['.', '…', ':']) || (is_bare && number > 0 && !rest.starts_with('-')) =>
        {
            let is_black = rest.starts_with("..") || rest.contains('…');
            (Some(Token::Number(number, is_black)), rest.trim_start_matches(':'))
        }
        _ => (None, word),
    }
}

/// Strips annotation symbols from a move. Returns the move and the symbols' NAG numbers, in reverse order.
fn split_glyphs(mut text: &str) -> (&str, Vec<u8>) {
    let mut glyphs = Vec::new();
    loop {
        if let Some((rest, glyph)) =
            GLYPHS.iter().find_map(|&(sign, nag)| Some((text.strip_suffix(sign)?, nag)))
        {
            glyphs.push(glyph);
            text = rest;
        } else if let Some(rest) = text.strip_suffix(['+', '#']) {
            text = rest;
        } else if let Some((rest, glyph)) = GLYPHS
            .iter()
            .find_map(|&(sign, nag)| Some((text.strip_prefix(sign).filter(|_| nag >= 140)?, nag)))
        {
            glyphs.push(glyph);
            text = rest;
        } else {
            return (text, glyphs);
        }
    }
}

/// Strips marks for check and novelty, and closing punctuation, from a move.
fn bare_move(text: &str) -> &str {
    let unmarked = SUFFIXES.iter().fold(text, |text, suffix| text.strip_suffix(suffix).unwrap_or(text));
    let unmarked = unmarked.trim_end_matches(['.', '…', ':', '+', '#', '!', '?']);
    // A trailing `N` marks a novelty, except on the first and last ranks, where it is a promotion.
    let is_novelty = |rest: &&str| rest.ends_with(['2', '3', '4', '5', '6', '7']);
    let unmarked = unmarked.strip_suffix('N').filter(is_novelty).unwrap_or(unmarked);
    let unmarked = unmarked.strip_suffix("ch").filter(|rest| !rest.contains('-')).unwrap_or(unmarked);
    if is_move_shaped(unmarked) { unmarked } else { text }
}

/// Whether a word looks like a move in some notation, possibly mistyped, rather than prose.
pub fn is_move_shaped(word: &str) -> bool {
    let letters: Vec<char> = word.chars().take(MAX_MOVE_CHARS + 1).collect();
    if letters.len() > MAX_MOVE_CHARS {
        return false;
    }
    let names_square = letters.windows(2).any(|pair| pair[0].is_alphabetic() && pair[1].is_ascii_digit());
    let is_capture = matches!(word.split_once('x'), Some((a, b))
        if [a, b].iter().all(|side| side.starts_with(['K', 'Q', 'R', 'B', 'N', 'P'])));
    let is_short_capture = matches!(letters[..], ['a'..='h', 'x' | ':', 'a'..='h']);
    let lower = word.to_ascii_lowercase().replace('0', "o").replace('-', "");
    names_square || is_capture || is_short_capture || ["oo", "ooo", "castles"].contains(&lower.as_str())
}
