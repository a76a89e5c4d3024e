//! Finds the remarks that books and people write between moves without braces.
//!
//! `expected` is the number of the next move. If a remark ends just before that number, it cannot have
//! swallowed a move of the game.

use crate::rules::text::{Lexeme, Token, is_move_shaped};

/// Words with which books and sites close a game.
const ENDINGS: [&str; 14] = [
    "white",
    "black",
    "resigns",
    "resigned",
    "draw",
    "drawn",
    "stalemate",
    "and",
    "etc",
    "wins",
    "won",
    "time",
    "game",
    "result",
];

fn is_plain(lexeme: &Lexeme) -> bool {
    !matches!(lexeme.token, Token::Open | Token::Close | Token::Result(_))
}

/// The number of `tokens`, starting with `word`, that form a remark, or `None` if they do not. A remark must do
/// one of these:
/// - end with its line or sentence, just before the `expected` move number;
/// - contain no move, and either start with a word that ends games or satisfy `is_apart(length)`.
pub fn remark(
    word: &str,
    tokens: &[Lexeme],
    expected: &Token,
    is_apart: impl Fn(usize) -> bool,
) -> Option<usize> {
    if word.contains(|c: char| c.is_ascii_digit()) || is_move_shaped(word) {
        return None;
    }
    let (mut names_move, mut ends_sentence) = (false, false);
    let mut length = 0;
    for lexeme in tokens.iter().take_while(|lexeme| is_plain(lexeme)) {
        match &lexeme.token {
            token if token == expected && (lexeme.starts_line || ends_sentence) => return Some(length),
            token if token == expected => names_move = true,
            Token::Word(word) => {
                names_move |= is_move_shaped(word);
                ends_sentence = lexeme.has_stop;
            }
            Token::Glyph(_) => ends_sentence = true,
            Token::Unclosed(_) => return None,
            _ => {}
        }
        length += 1;
    }
    let is_ending = ENDINGS.contains(&word.trim_end_matches(['.', ':']).to_lowercase().as_str());
    ((is_ending || is_apart(length)) && !names_move && word != "--").then_some(length)
}

/// Like [`remark`], for a remark whose line starts with a numbered move, such as `2. Nf3 is quieter.` The next
/// line that starts with a number must start with `expected`.
pub fn aside(tokens: &[Lexeme], expected: &Token) -> Option<usize> {
    let (first, rest) = tokens.split_first().filter(|(first, _)| first.starts_line)?;
    let ends =
        |next: &Lexeme| !is_plain(next) || (next.starts_line && matches!(next.token, Token::Number(..)));
    let end = rest.iter().position(ends).filter(|&end| rest[end].token == *expected)?;
    let is_prose = |lexeme: &Lexeme| matches!(&lexeme.token, Token::Word(word) if !is_move_shaped(word));
    let is_unclosed = |lexeme: &Lexeme| matches!(lexeme.token, Token::Unclosed(_));
    let words = &rest[..end];
    (words.iter().any(|it| it.line == first.line && is_prose(it)) && !words.iter().any(is_unclosed))
        .then_some(end + 1)
}

/// Joins the words, comments, brackets and move numbers among `tokens` back into text.
pub fn tokens_to_text(tokens: &[Lexeme]) -> String {
    let words = tokens.iter().filter_map(|lexeme| match &lexeme.token {
        Token::Word(text) | Token::Comment(text) => Some(text.clone()),
        Token::Number(number, is_black) => Some(format!("{number}{}", if *is_black { "..." } else { "." })),
        Token::Open => Some("(".to_owned()),
        Token::Close => Some(")".to_owned()),
        _ => None,
    });
    words.collect::<Vec<_>>().join(" ")
}
