//! Pasted text, cut into tokens before it meets a board.

mod excerpt;
mod fen;
mod lexer;
mod word;

pub(super) use excerpt::excerpt;
pub(super) use fen::FenText;
pub(super) use lexer::{Lexeme, Lexer};
pub(super) use word::{Token, is_move_shaped};
