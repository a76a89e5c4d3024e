//! What one word of a game's text is: a number, a move, a glyph, a result, or several run together.
//!
//! A word is dropped only if it is known to be no move. Any other is passed on, to be refused by name.

use super::excerpt::excerpt;

/// A longer word is neither a move nor a link to a position, so it is not taken apart.
pub const MAX_WORD_BYTES: usize = 2048;
/// No notation needs more characters for a move.
const MAX_MOVE_CHARS: usize = 12;
/// A longer number with no dot after it is more likely a year, or a move in numeric notation.
const LONGEST_BARE_NUMBER: usize = 3;
const DASHES: [char; 5] = ['‐', '‑', '–', '—', '−'];

/// Each glyph with its number in PGN. One that ends another comes after it.
#[rustfmt::skip]
const GLYPHS: [(&str, u8); 36] = [
    ("!!", 3), ("??", 4), ("!?", 5), ("?!", 6), ("‼", 3), ("⁇", 4), ("⁉", 5), ("⁈", 6), ("!", 1), ("?", 2),
    ("□", 7), ("=/∞", 44), ("∞", 13), ("+/=", 14), ("+=", 14), ("⩲", 14), ("=/+", 15), ("=+", 15), ("⩱", 15),
    ("+/-", 16), ("±", 16), ("-/+", 17), ("∓", 17), ("+--", 20), ("--+", 21), ("+-", 18), ("-+", 19), ("=", 10),
    ("⨀", 22), ("⟳", 32), ("↑", 36), ("→", 40), ("⇆", 132), ("∆", 140), ("Δ", 140), ("⌓", 142),
];
/// Words that say of a move what the board shows anyway, or that lead up to the moves.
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
/// The same, written onto the move.
const SUFFIXES: [&str; 8] = ["+", "#", "†", "‡", "≠", "e.p.", "ep", "mate"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Token {
    Tag(String, String),
    /// A position outside a tag.
    Fen(String),
    Comment(String),
    /// A comment that is never closed.
    Unclosed(String),
    Open,
    Close,
    /// A move's number, and whether it is marked as Black's.
    Number(u16, bool),
    Glyph(u8),
    Result(&'static str),
    /// What should be a move.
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

fn result(word: &str) -> Option<&'static str> {
    match word.trim_matches('*').replace(':', "-").as_str() {
        "1-0" => Some("1-0"),
        "0-1" => Some("0-1"),
        "1/2-1/2" | "½-½" | "0.5-0.5" | "1/2" | "½" | "=-=" => Some("1/2-1/2"),
        _ => (word == "*").then_some("*"),
    }
}

/// A time or an engine's score: `0:04:58`, `1.2s`, `+0.35/12`.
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

/// The glyphs come last first.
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

/// The move without marks of check, of a novelty, or of the sentence's end.
fn bare_move(text: &str) -> &str {
    let unmarked = SUFFIXES.iter().fold(text, |text, suffix| text.strip_suffix(suffix).unwrap_or(text));
    let unmarked = unmarked.trim_end_matches(['.', '…', ':', '+', '#', '!', '?']);
    // On the last ranks an N is a promotion.
    let is_novelty = |rest: &&str| rest.ends_with(['2', '3', '4', '5', '6', '7']);
    let unmarked = unmarked.strip_suffix('N').filter(is_novelty).unwrap_or(unmarked);
    let unmarked = unmarked.strip_suffix("ch").filter(|rest| !rest.contains('-')).unwrap_or(unmarked);
    if is_move_shaped(unmarked) { unmarked } else { text }
}

/// Whether a word could be a move in some notation, or a slip for one, rather than prose.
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
