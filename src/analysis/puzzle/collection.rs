//! Reads and writes the puzzle file. Lines are parsed on demand, with no index in memory.
//!
//! A line is `ID RATING THEME GAME SOLUTION ALTERNATIVE...`. `GAME` has one character for each move: its index
//! among the legal moves, sorted by origin, destination and promotion, counted from `!`. `SOLUTION` is UCI
//! moves separated by commas. Lines that start with `#` are comments.

use std::fmt::Write;

use super::exercise::Puzzle;
use super::theme::Theme;
use crate::rules::{Color, Game, Move, Position, Rules};

pub const SHIPPED: &str = include_str!("puzzles.txt");

/// A puzzle is picked at random from about this many that are nearest to the wanted rating.
const NEAREST: usize = 40;

/// A line of the puzzle file, parsed only as far as is needed to choose a puzzle.
#[derive(Debug, Clone, Copy)]
pub struct PuzzleRecord<'a> {
    pub id: &'a str,
    pub rating: u16,
    pub theme: Theme,
    game: &'a str,
    answers: &'a str,
}

/// The puzzles of a file. A line that cannot be parsed is returned as the error.
pub fn entries(file: &str) -> impl Iterator<Item = Result<PuzzleRecord<'_>, &str>> {
    file.lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(|line| PuzzleRecord::read(line).ok_or(line))
}

pub fn find(id: &str) -> Option<PuzzleRecord<'static>> {
    entries(SHIPPED).flatten().find(|entry| entry.id == id)
}

/// The daily puzzle, which is the same for everybody and of medium difficulty. `day` may count from any fixed
/// date.
pub fn daily(day: u64) -> Option<PuzzleRecord<'static>> {
    let middling = || entries(SHIPPED).flatten().filter(|entry| (1100..1700).contains(&entry.rating));
    middling().nth((day % middling().count().max(1) as u64) as usize)
}

/// Picks up to `count` puzzles at random from the candidates whose ratings are nearest to `wanted`.
pub fn pick<'a>(
    mut candidates: Vec<(PuzzleRecord<'a>, f64)>,
    wanted: f64,
    count: usize,
    rng: &mut fastrand::Rng,
) -> Vec<PuzzleRecord<'a>> {
    rng.shuffle(&mut candidates);
    candidates.sort_by(|a, b| (a.1 - wanted).abs().total_cmp(&(b.1 - wanted).abs()));
    candidates.truncate(NEAREST + count);
    rng.shuffle(&mut candidates);
    candidates.into_iter().take(count).map(|(entry, _)| entry).collect()
}

fn ordered_moves(position: &Position) -> Vec<Move> {
    let mut moves = position.legal_moves();
    moves.sort_by_key(|mv| (mv.from, mv.to, mv.promotion));
    moves
}

impl<'a> PuzzleRecord<'a> {
    fn read(line: &'a str) -> Option<Self> {
        let mut fields = line.splitn(5, ' ');
        let (id, rating, theme) =
            (fields.next()?, fields.next()?.parse().ok()?, Theme::from_letter(fields.next()?)?);
        Some(Self { id, rating, theme, game: fields.next()?, answers: fields.next()? })
    }

    /// The solver's side.
    pub fn color(&self) -> Color {
        if self.game.len().is_multiple_of(2) { Color::White } else { Color::Black }
    }

    /// Decodes the whole puzzle. `None` if one of its moves is not legal.
    pub fn puzzle(&self) -> Option<Puzzle> {
        let mut game = Game::new(Position::start(Rules::Final));
        for code in self.game.bytes() {
            game.push(*ordered_moves(game.position()).get(usize::from(code.checked_sub(b'!')?))?).ok()?;
        }
        let legal =
            |position: &Position, uci| position.parse_uci(uci).ok().filter(|&mv| position.is_legal(mv));
        let mut answers = self.answers.split(' ');
        let (mut solution, mut position, mut last) =
            (Vec::new(), game.position().clone(), game.position().clone());
        for uci in answers.next()?.split(',') {
            let mv = legal(&position, uci)?;
            solution.push(mv);
            last = position.clone();
            position = position.after(mv);
        }
        let alternatives = answers.map(|uci| legal(&last, uci)).collect::<Option<_>>()?;
        Some(Puzzle { game, theme: self.theme, rating: self.rating, solution, alternatives })
    }

    /// Encodes a puzzle as a line of the file. `None` if a move's index is too large for one printable
    /// character.
    pub fn write(puzzle: &Puzzle) -> Option<String> {
        let mut line = format!("{} {} {} ", puzzle.id(), puzzle.rating, puzzle.theme.letter());
        for ply in puzzle.game.plies() {
            line.push(
                (b'!'..=b'~').nth(ordered_moves(ply.before).iter().position(|&mv| mv == ply.mv)?)?.into(),
            );
        }
        for (index, mv) in puzzle.solution.iter().enumerate() {
            write!(line, "{}{mv}", if index == 0 { ' ' } else { ',' }).ok()?;
        }
        puzzle.alternatives.iter().try_for_each(|mv| write!(line, " {mv}")).ok()?;
        Some(line)
    }
}
