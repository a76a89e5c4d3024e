//! Builds a game tree from the tokens of one game.
//!
//! An error in the main line fails the game. An error in a variation only truncates that variation, and adds a
//! note.
//!
//! No game can go on after a null move. In the main line, the rest is transcribed into standard PGN and kept as
//! text. In a variation, the rest becomes a comment.

use super::error::{MAX_DEPTH, MAX_MOVES, PgnFault};
use super::notation::Notation;
use super::tree::{GameTree, numbered};
use super::{layout, prose};
use crate::rules::text::{Lexeme, Token, excerpt, is_move_shaped, is_null_move};
use crate::rules::{Color, MoveError, Position};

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
    /// Whether a move number has been read.
    has_numbers: bool,
    /// Whether this is the scratch tree for the text after a null move, in which null moves are played.
    plays_null_moves: bool,
}

impl<'a> TreeBuilder<'a> {
    /// Adds the moves in `tokens` to `tree`. An error comes with its line number in the text.
    pub fn build(
        tree: GameTree,
        tokens: &'a [Lexeme],
        notation: Notation,
    ) -> Result<GameTree, (usize, PgnFault)> {
        let mut builder = Self::new(tree, tokens, notation);
        builder.tree.notes.extend(notation.note());
        builder.read_all()?;
        builder.tree.notes.truncate(MAX_NOTES);
        Ok(builder.tree)
    }

    fn new(tree: GameTree, tokens: &'a [Lexeme], notation: Notation) -> Self {
        let branch = OpenLine { node: 0, opening: None, is_cut: false };
        let start = &tree.nodes()[0].position;
        let numbering = (*start == Position::start(start.rules())).then_some(0);
        Self {
            tree,
            notation,
            tokens,
            branch,
            outer: Vec::new(),
            numbering,
            stray: None,
            has_numbers: false,
            plays_null_moves: false,
        }
    }

    fn read_all(&mut self) -> Result<(), (usize, PgnFault)> {
        let mut index = 0;
        while let Some(lexeme) = self.tokens.get(index) {
            index += self.read(index).map_err(|fault| (lexeme.line, fault))?;
        }
        if let Some(main) = self.outer.first() {
            let fault = PgnFault::Unclosed { what: "the variation".to_owned(), place: self.place(main.node) };
            return Err((self.tokens.last().map_or(1, |last| last.line), fault));
        }
        Ok(())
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
            Token::Number(..) => {
                self.has_numbers = true;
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
        if self.is_placeholder(word, index) {
            return Ok(1);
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
        if word == "--"
            && number.is_none()
            && let Some(length) = self.closing_remark(index)
        {
            return Ok(self.remark(index, length));
        }
        if is_null_move(word) && !self.plays_null_moves {
            return self.stop_at_null_move(word, index);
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

    /// Whether a word only fills White's column before a move of Black's, as in `1. -- Kd7`.
    fn is_placeholder(&self, word: &str, index: usize) -> bool {
        let token = |index: Option<usize>| self.tokens.get(index?).map(|lexeme| &lexeme.token);
        word == "--"
            && self.tree.nodes()[self.branch.node].position.side_to_move() == Color::Black
            && matches!(token(index.checked_sub(1)), Some(Token::Number(_, false)))
            && matches!(token(Some(index + 1)), Some(Token::Word(_)))
    }

    /// The length of the remark that the dashes at `index` start, if they stand after the last move where no
    /// null move would: after a blank line, like a mail's signature, or in place of a move number.
    fn closing_remark(&self, index: usize) -> Option<usize> {
        let rest = rest_of_line(&self.tokens[index..]);
        let has_move =
            rest.iter().any(|next| matches!(&next.token, Token::Word(word) if is_move_shaped(word)));
        let lacks_number =
            self.tree.nodes()[self.branch.node].position.side_to_move() == Color::White && self.has_numbers;
        (!has_move && (lacks_number || self.tokens[index].follows_blank_line)).then_some(rest.len())
    }

    /// Reads the null move at `index` and the rest of its line, and returns how many tokens that is.
    fn stop_at_null_move(&mut self, word: &str, index: usize) -> Result<usize, PgnFault> {
        let tokens = rest_of_line(&self.tokens[index..]);
        let position = self.tree.nodes()[self.branch.node].position.clone();
        let Some(main) = self.outer.first() else {
            self.tree.unplayed = self.transcribe(&position, tokens)?;
            let null_move = numbered(&position, word);
            let note =
                format!("the game stops at the null move {null_move}, so the rest is not shown or reviewed");
            self.tree.notes.insert(0, note);
            return Ok(tokens.len());
        };
        let place = self.place(main.node);
        self.tree.notes.push(format!("a variation {place} has a null move, and is a comment from there on"));
        let has_number = matches!(self.tokens[index - 1].token, Token::Number(..));
        let text = prose::tokens_to_text(&self.tokens[index - usize::from(has_number)..index + tokens.len()]);
        let (node, comment) = self.branch.opening.take().unwrap_or((self.branch.node, String::new()));
        self.tree.add_comment(node, &format!("{comment} ({text})"));
        Ok(tokens.len())
    }

    /// Rewrites `tokens`, which start with a null move from `position`, as words of standard PGN. If they cannot
    /// all be played, even with null moves, those after the first become one comment.
    fn transcribe(&self, position: &Position, tokens: &[Lexeme]) -> Result<Vec<String>, PgnFault> {
        let mut scratch = TreeBuilder::new(GameTree::new(position.clone()), tokens, self.notation);
        scratch.numbering = self.numbering;
        scratch.plays_null_moves = true;
        match scratch.read_all() {
            Ok(()) if scratch.tree.notes.is_empty() && scratch.tree.nodes().len() > 1 => {
                Ok(scratch.tree.words())
            }
            Err((_, PgnFault::TooLong)) => Err(PgnFault::TooLong),
            _ => {
                let rest = prose::tokens_to_text(&tokens[1..]);
                let comment = (!rest.is_empty()).then(|| layout::comment(rest.trim()));
                Ok([numbered(position, "--")].into_iter().chain(comment).collect())
            }
        }
    }

    fn play(&mut self, word: &str) -> Result<(), MoveError> {
        self.branch.node = if self.plays_null_moves
            && is_null_move(word)
            && let Some(node) = self.tree.add_null_move(self.branch.node)
        {
            node
        } else {
            self.add_move(word)?
        };
        if let Some((_, comment)) = self.branch.opening.take() {
            self.tree.add_comment(self.branch.node, &comment);
        }
        Ok(())
    }

    /// Adds the move that a word names to the current line, and returns its node.
    fn add_move(&mut self, word: &str) -> Result<usize, MoveError> {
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
        self.tree.add_move(node, parsed?)
    }

    /// Adds the `length` tokens from `index` as a comment. Returns how many tokens were consumed.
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
        match self.tree.numbered_san(node, true) {
            Some(san) => format!("after {san}"),
            None => "before the first move".to_owned(),
        }
    }
}

/// The tokens up to the end of the line that they start in, with its variations. A bracket that is never closed
/// ends them too, so that it is still reported.
fn rest_of_line(tokens: &[Lexeme]) -> &[Lexeme] {
    let (mut length, mut depth) = (0, 0_usize);
    for (index, lexeme) in tokens.iter().enumerate() {
        match lexeme.token {
            Token::Open => depth += 1,
            Token::Close if depth > 0 => depth -= 1,
            Token::Close | Token::Unclosed(_) => break,
            _ => {}
        }
        if depth == 0 {
            length = index + 1;
        }
    }
    &tokens[..length]
}
