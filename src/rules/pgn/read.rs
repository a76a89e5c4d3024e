//! Finds the games in a text, and the position and rules that each starts from.

use std::cmp::Reverse;
use std::iter::Peekable;

use super::build::TreeBuilder;
use super::error::{MAX_MOVES, MAX_TAGS, PgnError, PgnFault};
use super::notation::Notation;
use super::prose::tokens_to_text;
use super::tree::GameTree;
use crate::rules::text::{GameResult, Lexeme, Lexer, Token, excerpt, is_move_shaped, is_null_move};
use crate::rules::{Color, FenNote, Position, Rules};

/// The maximum number of tokens in one game: enough for a number, a glyph and comments with every move.
const MAX_TOKENS: usize = 10 * MAX_MOVES;
/// The maximum number of words in a remark without braces after the result, such as `Black lost on time`.
const MAX_CLOSING_WORDS: usize = 32;
/// The `Variant` tags that are accepted, reduced to lower-case letters.
const VARIANTS: [&str; 12] = [
    "",
    "standard",
    "normal",
    "chess",
    "fromposition",
    "setup",
    "trap",
    "trapchess",
    "fischerandom",
    "fischerrandom",
    "freestyle",
    "orthodox",
];

/// The games in a text: PGN, bare moves, or positions, with whatever sites, books and tools write around
/// them. A game that cannot be read is an error of its own, and the next is read all the same.
///
/// ```
/// use trapchess::rules::{PgnReader, Position, Rules};
///
/// let text = "[White \"Ann\"]\n1. d4 d5 ( 1... Nf6 ) 2. c4! *\n\n1. e4 e4";
/// let games: Vec<_> = PgnReader::new(text, Position::start(Rules::Final)).collect();
/// assert_eq!(games[0].as_ref().map(|tree| tree.game().uci()), Ok("d2d4 d7d5 c2c4".to_owned()));
/// assert!(games[1].as_ref().is_err_and(|error| error.to_string().starts_with("game 2, line 4: move 1...")));
/// ```
#[derive(Debug, Clone)]
pub struct PgnReader<'a> {
    tokens: Peekable<Lexer<'a>>,
    start: Position,
    heeds_rules_tag: bool,
    games: usize,
    /// A game that was rejected as too long, and whose remaining tokens have yet to be skipped.
    unfinished: Option<GameTokens>,
}

/// The tokens of one game.
#[derive(Debug, Clone, Default)]
struct GameTokens {
    tags: Vec<(String, String)>,
    moves: Vec<Lexeme>,
    /// The line number for errors about the whole game: that of its FEN, or else its first line.
    line: usize,
    is_too_long: bool,
    /// How many variations are open after the last token.
    depth: usize,
    has_words: bool,
    has_first_move: bool,
    /// The result that closes the moves.
    result: Option<GameResult>,
}

impl<'a> PgnReader<'a> {
    /// A game starts from `start` unless it has a FEN, and under its rules unless it has a `TrapRules` tag.
    pub fn new(text: &'a str, start: Position) -> Self {
        Self { tokens: Lexer::new(text).peekable(), start, heeds_rules_tag: true, games: 0, unfinished: None }
    }

    /// Reads every game under the rules of `start`, whatever its tags say.
    #[must_use]
    pub fn ignoring_rules_tags(self) -> Self {
        Self { heeds_rules_tag: false, ..self }
    }

    /// Reads the tokens of the next game. A game that is too long is returned as soon as that is known, and its
    /// remainder is skipped only if another game is requested.
    fn next_game(&mut self) -> Option<GameTokens> {
        if let Some(mut unfinished) = self.unfinished.take() {
            while self.read_token(&mut unfinished) {}
        }
        let mut game = GameTokens { line: self.tokens.peek()?.line, ..GameTokens::default() };
        while self.read_token(&mut game) {
            if game.is_too_long {
                game.moves = Vec::new();
                self.unfinished = Some(game.clone());
                break;
            }
        }
        game.unwrap_list();
        if game.result.is_some() && !game.is_prose() {
            self.read_closing_remarks(&mut game);
        }
        game.take_ambiguous_result();
        Some(game)
    }

    /// Adds the remarks after a game's result to that game, as in `1-0 {Black lost on time}`.
    fn read_closing_remarks(&mut self, game: &mut GameTokens) {
        let same_line = self.tokens.clone().take_while(|next| !next.starts_line);
        let words: Vec<Lexeme> = same_line.take(MAX_CLOSING_WORDS + 1).collect();
        if let Some(first) = words.first()
            && words.len() <= MAX_CLOSING_WORDS
            && words.iter().all(|lexeme| word(lexeme).is_some_and(|word| !is_move_shaped(word)))
        {
            game.add(Lexeme { token: Token::Comment(tokens_to_text(&words)), ..first.clone() });
            self.tokens.nth(words.len() - 1);
        }
        while self.is_at_closing_comment() {
            self.tokens.next().into_iter().for_each(|comment| game.add(comment));
        }
    }

    /// Whether the next token is a comment on the game that has just ended. It belongs to the next game if a
    /// blank line comes before it, or if it opens the line on which that game's moves start.
    fn is_at_closing_comment(&self) -> bool {
        let mut ahead = self.tokens.clone();
        let Some(comment) = ahead.next().filter(|next| matches!(next.token, Token::Comment(_))) else {
            return false;
        };
        !comment.starts_line
            || ahead.next().is_none_or(|next| {
                let leads_moves =
                    !next.starts_line && matches!(next.token, Token::Number(..) | Token::Word(_));
                !comment.follows_blank_line && !leads_moves
            })
    }

    /// Adds the next token to the game, and returns whether the game goes on. A game ends with its result, or
    /// where the next one's tags, position or first move begin.
    fn read_token(&mut self, game: &mut GameTokens) -> bool {
        let opens_game = |next: &Lexeme| match &next.token {
            Token::Tag(name, _) => {
                // A game may have no moves, and then only a repeated tag shows where the next one begins.
                let is_repeated = || game.tags.iter().any(|tag| tag.0 == *name);
                game.has_words
                    || (["Event", "FEN"].contains(&&**name) && game.tag(name).is_some())
                    || ((next.follows_blank_line || !game.moves.is_empty()) && is_repeated())
            }
            Token::Fen(_) => game.has_words || game.tag("FEN").is_some(),
            Token::Number(1, false) => game.has_first_move && game.depth == 0 && next.starts_line,
            _ => false,
        };
        let Some(lexeme) = self.tokens.next_if(|next| !opens_game(next)) else { return false };
        match lexeme.token {
            Token::Result(result) if game.depth == 0 => {
                game.result = Some(result);
                return false;
            }
            Token::Open => game.depth += 1,
            Token::Close => game.depth = game.depth.saturating_sub(1),
            Token::Word(_) | Token::Unclosed(_) => game.has_words = true,
            Token::Number(number, _) => game.has_first_move |= number == 1,
            _ => {}
        }
        game.add(lexeme);
        true
    }

    fn start_of(&self, game: &GameTokens) -> Result<(Position, Vec<FenNote>), PgnFault> {
        let variant = game.tag("Variant").unwrap_or_default();
        if !VARIANTS
            .contains(&variant.to_ascii_lowercase().replace(|c: char| !c.is_alphabetic(), "").as_str())
        {
            return Err(PgnFault::Variant(excerpt(variant)));
        }
        let tagged = game.tag("TrapRules").filter(|_| self.heeds_rules_tag);
        let rules = tagged.map_or(Ok(self.start.rules()), str::parse::<Rules>)?;
        let is_shuffled = variant.contains("960") || variant.to_ascii_lowercase().starts_with("fischer");
        Ok(match game.tag("FEN") {
            Some(fen) if is_shuffled => Position::from_server_fen(fen, rules)?,
            Some(fen) => Position::read_fen(fen, rules)?,
            None => (self.start.with_rules(rules), Vec::new()),
        })
    }

    fn finish(&mut self, game: &GameTokens) -> Result<GameTree, PgnError> {
        self.games += 1;
        self.read(game).map_err(|(line, fault)| {
            let name = |color| game.tag(color).map(|name| excerpt(&name.replace(char::is_control, " ")));
            let players = name("White").zip(name("Black")).map(|(white, black)| format!("{white} - {black}"));
            PgnError { game: self.games, players, line, fault: Box::new(fault) }
        })
    }

    fn read(&self, game: &GameTokens) -> Result<GameTree, (usize, PgnFault)> {
        if game.is_too_long {
            return Err((game.line, PgnFault::TooLong));
        }
        let (start, notes) = self.start_of(game).map_err(|fault| (game.line, fault))?;
        let (heading, moves) = game.moves.split_at(game.heading(&start).unwrap_or(0));
        let mut tree = GameTree::new(start);
        tree.notes.extend(notes.iter().map(FenNote::to_string));
        if !heading.is_empty() {
            tree.notes
                .push(format!("{:?} before the moves was passed over", excerpt(&tokens_to_text(heading))));
        }
        game.tags.iter().for_each(|(name, value)| tree.set_tag(name, value));
        game.set_result(&mut tree);

        let mut faults = Vec::new();
        for notation in Notation::candidates(moves) {
            match TreeBuilder::build(tree.clone(), moves, notation) {
                Ok(tree) => return Ok(tree),
                Err(fault) => faults.push(fault),
            }
        }
        // The notation that got furthest is the game's, so its error names the move that is really wrong.
        let furthest = faults.into_iter().min_by_key(|(_, fault)| match fault {
            PgnFault::Move { ply, .. } => Reverse(*ply),
            _ => Reverse(usize::MAX),
        });
        furthest.map_or(Ok(tree), Err)
    }
}

impl Iterator for PgnReader<'_> {
    type Item = Result<GameTree, PgnError>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut game = self.next_game()?;
        // Skip prose between games. It is reported as an error only if the text holds no game at all.
        let mut prose = None;
        while game.is_prose() {
            prose = prose.or(Some(game));
            game = match self.next_game() {
                Some(game) => game,
                None if self.games > 0 => return None,
                None => return prose.map(|game| self.finish(&game)),
            };
        }
        Some(self.finish(&game))
    }
}

fn word(lexeme: &Lexeme) -> Option<&str> {
    if let Token::Word(word) = &lexeme.token { Some(word) } else { None }
}

fn is_move(lexeme: &Lexeme) -> bool {
    word(lexeme).is_some_and(is_move_shaped)
}

/// Whether a token that follows a move number is a move or a null move.
fn fills_turn(lexeme: &Lexeme) -> bool {
    is_move(lexeme) || word(lexeme).is_some_and(is_null_move)
}

impl GameTokens {
    fn add(&mut self, lexeme: Lexeme) {
        self.is_too_long |= self.moves.len() >= MAX_TOKENS || self.tags.len() > MAX_TAGS;
        let (name, value) = match lexeme.token {
            _ if self.is_too_long => return,
            Token::Tag(name, value) => (name, value),
            Token::Fen(text) => ("FEN".to_owned(), text),
            _ => return self.moves.push(lexeme),
        };
        if name.eq_ignore_ascii_case("FEN") {
            self.line = lexeme.line;
        }
        self.tags.push((name, value));
    }

    /// Removes brackets that enclose all of the moves. They come from a program printing a list, and are not a
    /// variation.
    fn unwrap_list(&mut self) {
        let is_bracket = |lexeme: &Lexeme| matches!(lexeme.token, Token::Open | Token::Close);
        if let [first, inner @ .., last] = &self.moves[..]
            && (&first.token, &last.token) == (&Token::Open, &Token::Close)
            && !inner.iter().any(is_bracket)
        {
            self.moves = inner.to_vec();
        }
    }

    /// Takes a last token such as `+/-` or `0-0` for the result of a forfeit, and not for an evaluation or for
    /// castling, if the `Result` tag agrees or the game has no position or moves that it could be about. A
    /// word that repeats the tag is dropped even if its meaning is unknown.
    fn take_ambiguous_result(&mut self) {
        let is_comment = |lexeme: &Lexeme| matches!(lexeme.token, Token::Comment(_));
        let Some(last) = self.moves.iter().rposition(|lexeme| !is_comment(lexeme)) else { return };
        let result = match &self.moves[last].token {
            _ if self.result.is_some() => None,
            Token::Glyph(glyph) => GameResult::like_glyph(*glyph),
            Token::Word(word) => GameResult::parse(word),
            _ => None,
        };
        let is_unplayed =
            !self.tags.is_empty() && self.tag("FEN").is_none() && self.moves[..last].iter().all(is_comment);
        let tag = self.tag("Result");
        let is_known = result.is_some() && (is_unplayed || result == tag.and_then(GameResult::parse));
        let repeats_tag = self.result.is_none()
            && word(&self.moves[last]).is_some_and(|word| Some(word) == tag && !is_move_shaped(word));
        if is_known || repeats_tag {
            self.result = result;
            self.moves.remove(last);
        }
    }

    /// Gives the tree its `Result` tag in the standard spelling, and records a forfeit in `Termination`. The tag
    /// of the text counts for more than the result after its moves.
    fn set_result(&self, tree: &mut GameTree) {
        let result = match self.tag("Result").filter(|&tag| tag != "*") {
            Some(tag) => GameResult::parse(tag),
            None => self.result,
        };
        let Some(result) = result else { return };
        tree.set_tag("Result", result.score);
        let is_forfeit = result.is_forfeit || self.result == Some(GameResult { is_forfeit: true, ..result });
        if is_forfeit && tree.tag("Termination").is_none() {
            tree.set_tag("Termination", "forfeit");
        }
    }

    fn tag(&self, name: &str) -> Option<&str> {
        let (_, value) = self.tags.iter().rev().find(|tag| tag.0.eq_ignore_ascii_case(name))?;
        Some(value.trim()).filter(|value| !matches!(*value, "" | "?") || name == "Event")
    }

    /// The number of tokens in a title before the first move from `position`, if there is a title.
    fn heading(&self, position: &Position) -> Option<usize> {
        let first = position.move_number();
        let is_first = |pair: &[Lexeme]| matches!(pair[0].token, Token::Number(number, _) if number == first);
        let start = self.moves.windows(2).position(|pair| is_first(pair) && fills_turn(&pair[1]))?;
        let title = self.moves[..start].iter().find(|lexeme| word(lexeme).is_some())?;
        let is_unclosed = |lexeme: &Lexeme| matches!(lexeme.token, Token::Unclosed(_));
        // In `e4 1... e5`, the word before Black's number is White's unnumbered first move, not a title.
        let is_played = matches!(self.moves[start].token, Token::Number(_, true))
            && position.side_to_move() == Color::White
            && word(title).is_some_and(|word| position.parse_move(word).is_ok());
        // An ECO code such as B20 looks like a move, so it counts as a title only if the moves start on a new
        // line.
        let is_title = !is_played && (!is_move(title) || self.moves[start].starts_line);
        (is_title && !self.moves[..start].iter().any(is_unclosed)).then_some(start)
    }

    /// Whether these tokens are only prose: they have no tags, and nothing that looks like a list of moves.
    fn is_prose(&self) -> bool {
        let is_numbered = |lexeme: &Lexeme| matches!(lexeme.token, Token::Number(..));
        let has_moves = self.moves.windows(2).any(|pair| {
            (is_move(&pair[0]) && is_move(&pair[1])) || (is_numbered(&pair[0]) && fills_turn(&pair[1]))
        });
        let is_listed = self.moves.iter().all(|lexeme| word(lexeme).is_none_or(is_move_shaped));
        let has_any = self.moves.iter().any(is_move);
        let is_game = !self.tags.is_empty() || self.is_too_long || has_moves || (is_listed && has_any);
        !is_game
    }
}
