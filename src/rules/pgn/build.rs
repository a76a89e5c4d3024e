//! Builds a game tree from the tokens of one game.
//!
//! An error in the main line fails the game. An error in a variation only truncates that variation, and adds a
//! note.

use super::error::{MAX_DEPTH, MAX_MOVES, PgnFault};
use super::notation::Notation;
use super::prose;
use super::tree::GameTree;
use crate::rules::text::{Lexeme, Token, excerpt};
use crate::rules::{Color, MoveError, Ply, Position};

/// The maximum number of notes about repairs that are kept for one game.
const MAX_NOTES: usize = 20;

/// The main line or a variation, while it is being read.
struct OpenLine {
    /// The node to which the line's next move is added.
    node: usize,
    /// Set while a variation has no move yet: the node of the move that it follows in the text, and any comment
    /// read so far.
    opening: Option<(usize, String)>,
    /// Whether an error has ended this line, so that the rest of it is skipped.
    is_cut: bool,
}

pub struct TreeBuilder<'a> {
    tree: GameTree,
    notation: Notation,
    tokens: &'a [Lexeme],
    branch: OpenLine,
    /// The enclosing lines of the current variation, outermost first.
    outer: Vec<OpenLine>,
    /// The text's move numbers minus the position's. For a game from a FEN it is `None` until the first number
    /// is read.
    numbering: Option<u16>,
    /// The offset of the last move number that was out of order, so that one gap in the numbers gets only one
    /// note.
    stray: Option<u16>,
}

impl<'a> TreeBuilder<'a> {
    /// Adds the moves in `tokens` to `tree`. An error comes with its line number in the text.
    pub fn build(
        tree: GameTree,
        tokens: &'a [Lexeme],
        notation: Notation,
    ) -> Result<GameTree, (usize, PgnFault)> {
        let branch = OpenLine { node: 0, opening: None, is_cut: false };
        let start = &tree.nodes()[0].position;
        let numbering = (*start == Position::start(start.rules())).then_some(0);
        let mut builder = Self { tree, notation, tokens, branch, outer: Vec::new(), numbering, stray: None };
        builder.tree.notes.extend(notation.note());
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

    /// Reads the token at `index`, and returns how many tokens were consumed.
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
                let variation = OpenLine { node: before, opening: Some((node, String::new())), is_cut };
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
            Token::Number(..) => {
                return Ok(prose::aside(&self.tokens[index..], &self.expected())
                    .map_or(1, |length| self.remark(index, length)));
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
        let node = self.branch.node;
        let number = self.tokens[..index].last().and_then(|before| match before.token {
            Token::Number(number, _) => Some(number),
            _ => None,
        });
        let Err(cause) = self.play(word) else {
            if let Some(number) = number.filter(|_| self.outer.is_empty()) {
                self.count(number, node);
            }
            return Ok(1);
        };
        let is_apart =
            |length| (self.tokens[index].starts_line && index > 0 && length > 1) || !self.outer.is_empty();
        if number.is_none()
            && let Some(length) = prose::remark(word, &self.tokens[index..], &self.expected(), is_apart)
        {
            return Ok(self.remark(index, length));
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
        let parse = |tree: &GameTree, node: usize| self.notation.parse(&tree.nodes()[node].position, word);
        let (mut node, mut parsed) = (self.branch.node, parse(&self.tree, self.branch.node));
        // Books also use brackets for a continuation of the last move, not an alternative to it. In PGN such a
        // variation must start by repeating that move.
        if let (Err(_), Some((last, _))) = (&parsed, &self.branch.opening)
            && let (Ok(next), Some((_, mv))) = (parse(&self.tree, *last), self.tree.nodes()[*last].origin)
        {
            node = self.tree.add_move(node, mv)?;
            parsed = Ok(next);
        }
        self.branch.node = self.tree.add_move(node, parsed?)?;
        if let Some((_, comment)) = self.branch.opening.take() {
            self.tree.add_comment(self.branch.node, &comment);
        }
        Ok(())
    }

    /// Reads `length` tokens as a comment, and returns that number.
    fn remark(&mut self, index: usize, length: usize) -> usize {
        let text = prose::tokens_to_text(&self.tokens[index..index + length]);
        self.tree.notes.push(format!("{:?} was read as a comment", excerpt(&text)));
        self.comment(&text);
        length
    }

    /// The move number token that is expected next, in the text's own numbering.
    fn expected(&self) -> Token {
        let position = &self.tree.nodes()[self.branch.node].position;
        let number = position.move_number().wrapping_add(self.numbering.unwrap_or(0));
        Token::Number(number, position.side_to_move() == Color::Black)
    }

    /// Adds a note if a move number in the main line is not the expected one, since pasted text may have lost
    /// some lines.
    fn count(&mut self, written: u16, node: usize) {
        let offset = written.wrapping_sub(self.tree.nodes()[node].position.move_number());
        if *self.numbering.get_or_insert(offset) != offset && self.stray.replace(offset) != Some(offset) {
            let place = self.place(node);
            self.tree
                .notes
                .push(format!("the number {written} {place} is out of order, so moves may be missing"));
        }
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
