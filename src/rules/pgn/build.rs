//! Plays the tokens of one game onto its tree.
//!
//! A fault in the main line fails the game. One in a variation only cuts the variation short, with a note.

use super::dialect::Dialect;
use super::error::{MAX_DEPTH, MAX_MOVES, PgnFault};
use super::tree::GameTree;
use crate::rules::text::{Lexeme, Token, excerpt, is_move_shaped};
use crate::rules::{Color, MoveError, Ply};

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
/// More notes than this tell the user nothing new.
const MAX_NOTES: usize = 20;

/// A line that is being read.
struct Branch {
    /// Where its next move goes.
    node: usize,
    /// For a variation with no move yet: the move that it follows in the text, and any comment so far.
    opening: Option<(usize, String)>,
    /// Whether a fault has ended it.
    is_cut: bool,
}

pub struct Builder<'a> {
    tree: GameTree,
    dialect: Dialect,
    tokens: &'a [Lexeme],
    branch: Branch,
    /// The lines that the current one interrupts, outermost first.
    outer: Vec<Branch>,
}

impl<'a> Builder<'a> {
    /// A fault comes with its line.
    pub fn build(
        tree: GameTree,
        tokens: &'a [Lexeme],
        dialect: Dialect,
    ) -> Result<GameTree, (usize, PgnFault)> {
        let branch = Branch { node: 0, opening: None, is_cut: false };
        let mut builder = Self { tree, dialect, tokens, branch, outer: Vec::new() };
        builder.tree.notes.extend(dialect.note());
        let mut index = 0;
        while let Some(lexeme) = tokens.get(index) {
            index += builder.read(index).map_err(|fault| (lexeme.line, fault))?;
        }
        if let Some(main) = builder.outer.first() {
            let fault =
                PgnFault::Unclosed { what: "the variation".to_owned(), place: builder.place(main.node) };
            return Err((tokens.last().map_or(1, |last| last.line), fault));
        }
        builder.tree.notes.truncate(MAX_NOTES);
        Ok(builder.tree)
    }

    /// Returns how many tokens it took.
    fn read(&mut self, index: usize) -> Result<usize, PgnFault> {
        let node = self.branch.node;
        match &self.tokens[index].token {
            Token::Open if self.outer.len() == MAX_DEPTH => return Err(PgnFault::TooLong),
            Token::Open => {
                let before = self.tree.nodes()[node].origin.map_or(0, |(parent, _)| parent);
                let is_cut = self.branch.is_cut || node == 0;
                if node == 0 && !self.branch.is_cut {
                    self.tree.notes.push("a variation before the first move was left out".to_owned());
                }
                let variation = Branch { node: before, opening: Some((node, String::new())), is_cut };
                self.outer.push(std::mem::replace(&mut self.branch, variation));
            }
            Token::Close => {
                self.branch = self.outer.pop().ok_or_else(|| PgnFault::StrayBracket(self.place(node)))?
            }
            Token::Unclosed(text) => {
                return Err(PgnFault::Unclosed {
                    what: format!("the comment {text:?}"),
                    place: self.place(node),
                });
            }
            _ if self.branch.is_cut => {}
            Token::Comment(text) => self.comment(text),
            Token::Glyph(glyph) if self.branch.opening.is_none() && node > 0 => {
                self.tree.add_glyph(node, *glyph)
            }
            Token::Result(result)
                if self.outer.is_empty() && self.tree.tag("Result").is_none_or(|it| it == "*") =>
            {
                self.tree.set_tag("Result", result);
            }
            Token::Word(word) => return self.word(word, index),
            _ => {}
        }
        Ok(1)
    }

    fn comment(&mut self, text: &str) {
        match &mut self.branch.opening {
            Some((_, comment)) => comment.extend([" ", text]),
            None => self.tree.add_comment(self.branch.node, text),
        }
    }

    fn word(&mut self, word: &str, index: usize) -> Result<usize, PgnFault> {
        if self.tree.nodes().len() > MAX_MOVES {
            return Err(PgnFault::TooLong);
        }
        let Err(cause) = self.play(word) else { return Ok(1) };
        if let Some(length) = self.prose(word, index) {
            let text = spelled(&self.tokens[index..index + length]);
            self.tree.notes.push(format!("{:?} was read as a comment", excerpt(&text)));
            self.comment(&text);
            return Ok(length);
        }
        let position = &self.tree.nodes()[self.branch.node].position;
        if let Some(main) = self.outer.first() {
            self.tree.notes.push(format!("a variation {} was cut short: {cause}", self.place(main.node)));
            self.branch.is_cut = true;
            return Ok(1);
        }
        let (number, color, ply) =
            (position.move_number(), position.side_to_move(), self.tree.main_line().count() + 1);
        Err(PgnFault::Move { number, color, ply, cause })
    }

    fn play(&mut self, word: &str) -> Result<(), MoveError> {
        let parse = |tree: &GameTree, node: usize| self.dialect.parse(&tree.nodes()[node].position, word);
        let (mut node, mut parsed) = (self.branch.node, parse(&self.tree, self.branch.node));
        // Books also put in brackets what might have followed a move. PGN says so by repeating the move.
        if let (Err(_), Some((last, _))) = (&parsed, &self.branch.opening)
            && let (Ok(next), Some((_, mv))) = (parse(&self.tree, *last), self.tree.nodes()[*last].origin)
        {
            (node, parsed) = (self.tree.add_move(node, mv)?, Ok(next));
        }
        self.branch.node = self.tree.add_move(node, parsed?)?;
        if let Some((_, comment)) = self.branch.opening.take() {
            self.tree.add_comment(self.branch.node, &comment);
        }
        Ok(())
    }

    /// How many tokens from `index` are a remark with no braces. It must end, with its line or sentence,
    /// before the number of the move that is due, which shows that none was missed; or else close the line and name no move.
    fn prose(&self, word: &str, index: usize) -> Option<usize> {
        let follows_number = index > 0 && matches!(self.tokens[index - 1].token, Token::Number(..));
        if follows_number || word.contains(|c: char| c.is_ascii_digit()) || is_move_shaped(word) {
            return None;
        }
        let position = &self.tree.nodes()[self.branch.node].position;
        let due = Token::Number(position.move_number(), position.side_to_move() == Color::Black);
        let is_plain =
            |lexeme: &&Lexeme| !matches!(lexeme.token, Token::Open | Token::Close | Token::Result(_));
        let run = self.tokens[index..].iter().take_while(is_plain);
        let (mut names_move, mut ends_sentence) = (false, false);
        let mut length = 0;
        for lexeme in run {
            match &lexeme.token {
                token if *token == due => {
                    return Some(length).filter(|_| lexeme.starts_line || ends_sentence);
                }
                Token::Word(word) => {
                    names_move |= is_move_shaped(word);
                    ends_sentence = word.ends_with('.');
                }
                Token::Glyph(_) => ends_sentence = true,
                Token::Unclosed(_) => return None,
                _ => {}
            }
            length += 1;
        }
        let is_ending = ENDINGS.contains(&word.trim_end_matches(['.', ':']).to_lowercase().as_str());
        let is_apart = (self.tokens[index].starts_line && index > 0 && length > 1) || !self.outer.is_empty();
        ((is_ending || is_apart) && !names_move && word != "--").then_some(length)
    }

    fn place(&self, node: usize) -> String {
        match self.tree.nodes()[node].origin {
            Some((parent, mv)) => {
                format!(
                    "after {}",
                    Ply { before: &self.tree.nodes()[parent].position, mv }.numbered_san(true)
                )
            }
            None => "before the first move".to_owned(),
        }
    }
}

/// The words among some tokens, as text again.
pub fn spelled(tokens: &[Lexeme]) -> String {
    let words = tokens.iter().filter_map(|lexeme| match &lexeme.token {
        Token::Word(text) | Token::Comment(text) => Some(text.clone()),
        Token::Number(number, is_black) => Some(format!("{number}{}", if *is_black { "..." } else { "." })),
        _ => None,
    });
    words.collect::<Vec<_>>().join(" ")
}
