//! A game with its tags, comments and variations.

use std::fmt;

use super::layout;
use crate::rules::{Color, Game, Move, MoveError, Ply, Position, Rules, Square};

/// The comment that marks where the players agreed to go on with ordinary chess.
pub const ORTHODOX_FROM_HERE: &str = "Ordinary chess from here.";

/// Stands for a null move in the scratch tree that transcribes the moves after one. No other tree holds it.
const NULL_MOVE: Move = Move { from: Square::A1, to: Square::A1, promotion: None };

/// A position in a [`GameTree`], and the move that led to it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Node {
    /// The index of the parent node, and the move from there. `None` for the root.
    pub origin: Option<(usize, Move)>,
    /// The position, under the rules in force there.
    pub position: Position,
    /// The indexes of the child nodes. The first is the main line.
    pub children: Vec<usize>,
    /// The comment after the move. For the root, the comment before the game.
    pub comment: String,
    /// The move's numeric annotation glyphs: 1 is `!`, 2 is `?`, and so on.
    pub glyphs: Vec<u8>,
}

/// A game as PGN holds it. Nodes are known by their index, and the root's is 0. Display it to get PGN.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GameTree {
    tags: Vec<(String, String)>,
    nodes: Vec<Node>,
    /// If the main line stopped at a null move: the words of PGN from that move on. They are written again, but
    /// have no nodes, since no game can go on from there.
    pub(crate) unplayed: Vec<String>,
    /// What the reader repaired or left out, each as a sentence in lower case with no full stop.
    pub notes: Vec<String>,
}

impl Node {
    fn new(origin: Option<(usize, Move)>, position: Position) -> Self {
        Self { origin, position, children: Vec::new(), comment: String::new(), glyphs: Vec::new() }
    }
}

impl GameTree {
    /// A game with no moves or tags yet.
    pub(crate) fn new(start: Position) -> Self {
        Self {
            tags: Vec::new(),
            nodes: vec![Node::new(None, start)],
            unplayed: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// The tags' names and values, in the order in which they were set.
    pub fn tags(&self) -> &[(String, String)] {
        &self.tags
    }

    /// A tag's value, unless it is missing or `?`. Letter case does not matter in the name.
    pub fn tag(&self, name: &str) -> Option<&str> {
        let value = self.tags.iter().find(|tag| tag.0.eq_ignore_ascii_case(name))?.1.trim();
        Some(value).filter(|value| !matches!(*value, "" | "?"))
    }

    /// Sets a tag, replacing any of that name.
    pub(crate) fn set_tag(&mut self, name: &str, value: impl fmt::Display) {
        layout::set_tag(&mut self.tags, name, value.to_string());
    }

    /// Who played, as `Ann - Bob`, if the tags say.
    pub(crate) fn players(&self) -> Option<String> {
        let (white, black) = (self.tag("White"), self.tag("Black"));
        white.or(black).map(|_| format!("{} - {}", white.unwrap_or("?"), black.unwrap_or("?")))
    }

    /// Whether the tags mark this as the record of a played game, rather than moves that somebody is trying
    /// out.
    pub(crate) fn is_record(&self) -> bool {
        self.tags.iter().any(|(name, _)| ["Event", "Site", "White", "TrapRules"].contains(&name.as_str()))
    }

    /// All nodes of the tree. A parent always comes before its children.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Adds a move of ordinary chess after a node, and returns the new node's index. The first move added
    /// there is the main line. A forbidden capture leaves its line under orthodox rules.
    ///
    /// # Errors
    /// If it is not such a move.
    ///
    /// # Panics
    /// If there is no such node, as do the other methods that take one.
    pub(crate) fn add_move(&mut self, node: usize, mv: Move) -> Result<usize, MoveError> {
        let position = self.nodes[node].position.checked_after(mv)?;
        Ok(self.add_node(node, mv, position))
    }

    /// Adds a null move to a scratch tree. `None` if the side to move is in check.
    pub(super) fn add_null_move(&mut self, node: usize) -> Option<usize> {
        let position = self.nodes[node].position.after_pass()?;
        Some(self.add_node(node, NULL_MOVE, position))
    }

    fn add_node(&mut self, parent: usize, mv: Move, position: Position) -> usize {
        let index = self.nodes.len();
        self.nodes.push(Node::new(Some((parent, mv)), position));
        self.nodes[parent].children.push(index);
        index
    }

    /// Puts a comment after the null move at which the main line stopped, unless it is there already. Does
    /// nothing if the main line has no null move.
    pub(crate) fn comment_on_null_move(&mut self, text: &str) {
        if !self.unplayed.is_empty() && !self.unplayed.iter().any(|word| word.contains(text)) {
            let glyphs = self.unplayed[1..].iter().take_while(|word| word.starts_with('$')).count();
            self.unplayed.insert(1 + glyphs, layout::comment(text));
        }
    }

    /// Adds to a node's comment. [`ORTHODOX_FROM_HERE`] changes the rules for the moves added later.
    pub(crate) fn add_comment(&mut self, node: usize, text: &str) {
        let node = &mut self.nodes[node];
        let start = node.comment.len();
        for word in text.split_whitespace() {
            node.comment.extend([if node.comment.is_empty() { "" } else { " " }, word]);
        }
        if node.comment[start..].contains(ORTHODOX_FROM_HERE) {
            node.position = node.position.with_rules(Rules::Orthodox);
        }
    }

    /// Replaces a node's comment and glyphs.
    pub(crate) fn annotate(&mut self, node: usize, comment: String, glyphs: Vec<u8>) {
        self.nodes[node].comment = comment;
        self.nodes[node].glyphs = glyphs;
    }

    /// Adds a glyph to a node's move, unless the move already has that glyph.
    pub(crate) fn add_glyph(&mut self, node: usize, glyph: u8) {
        if !self.nodes[node].glyphs.contains(&glyph) {
            self.nodes[node].glyphs.push(glyph);
        }
    }

    /// The indexes of the main line's nodes, one for each ply.
    pub fn main_line(&self) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(0), |&node| self.nodes[node].children.first().copied()).skip(1)
    }

    /// The main line as a game, each position under the rules in force there.
    pub fn game(&self) -> Game {
        let mut game = Game::new(self.nodes[0].position.clone());
        for node in self.main_line().map(|node| &self.nodes[node]) {
            let is_played = node.origin.is_some_and(|(_, mv)| game.push(mv).is_ok());
            if is_played && game.position().rules() != node.position.rules() {
                game.turn_orthodox_at(game.len());
            }
        }
        game
    }

    /// The move that leads to a node, in SAN. Black's has its number only if `opens_line` is set.
    pub(super) fn numbered_san(&self, node: usize, opens_line: bool) -> Option<String> {
        let (parent, mv) = self.nodes[node].origin?;
        let before = &self.nodes[parent].position;
        Some(if mv == NULL_MOVE {
            numbered(before, "--")
        } else {
            Ply { before, mv }.numbered_san(opens_line)
        })
    }

    /// The move text without the result, split at the points where a line may wrap.
    pub(super) fn words(&self) -> Vec<String> {
        let mut words = Vec::new();
        self.write_node(0, true, &mut words);
        self.write_line(0, true, &mut words);
        words.extend_from_slice(&self.unplayed);
        words
    }

    /// Appends a node's move, glyphs and comment to `words`. Returns whether there was a comment, after which
    /// the next move needs its number again.
    fn write_node(&self, node: usize, opens_line: bool, words: &mut Vec<String>) -> bool {
        let Node { comment, glyphs, .. } = &self.nodes[node];
        if let Some(san) = self.numbered_san(node, opens_line) {
            words.push(san);
            words.extend(glyphs.iter().map(|glyph| format!("${glyph}")));
        }
        words.extend((!comment.is_empty()).then(|| layout::comment(comment)));
        !comment.is_empty()
    }

    /// Appends all moves and variations after a node to `words`.
    fn write_line(&self, mut node: usize, mut interrupted: bool, words: &mut Vec<String>) {
        while let Some((&main, others)) = self.nodes[node].children.split_first() {
            interrupted = self.write_node(main, interrupted, words) || !others.is_empty();
            for &other in others {
                words.push("(".to_owned());
                let has_comment = self.write_node(other, true, words);
                self.write_line(other, has_comment, words);
                words.push(")".to_owned());
            }
            node = main;
        }
    }
}

impl fmt::Display for GameTree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut tags, start) = (layout::seven_tag_roster(), &self.nodes[0].position);
        for (name, value) in &self.tags {
            layout::set_tag(&mut tags, name, value.clone());
        }
        layout::set_tag(&mut tags, "TrapRules", start.rules().to_string());
        if !start.is_start() || self.tag("FEN").is_some() {
            layout::set_tag(&mut tags, "SetUp", "1".to_owned());
            layout::set_tag(&mut tags, "FEN", start.fen());
        }
        layout::write(f, &tags, &self.words())
    }
}

/// A word with the number of the move from `position`, such as `2... --`.
pub(super) fn numbered(position: &Position, word: &str) -> String {
    let dots = if position.side_to_move() == Color::White { "." } else { "..." };
    format!("{}{dots} {word}", position.move_number())
}
