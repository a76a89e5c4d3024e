//! Splits pasted text into tokens, without reference to any position.

mod epd;
mod excerpt;
mod fen;
mod lexer;
mod result;
mod word;

pub(super) use excerpt::excerpt;
pub(super) use fen::FenText;
pub(super) use lexer::{Lexeme, Lexer};
pub(super) use result::GameResult;
pub(super) use word::{Token, is_move_shaped, is_null_move};
