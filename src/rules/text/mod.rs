//! Splits pasted text into tokens, without reference to any position.

mod excerpt;
mod fen;
mod lexer;
mod word;

pub(super) use excerpt::excerpt;
pub(super) use fen::FenText;
pub(super) use lexer::{Lexeme, Lexer};
pub(super) use word::{Token, is_move_shaped};
