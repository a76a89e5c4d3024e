//! Measures how a level behaves apart from its strength: missed mates, opening variety and endgame technique.
//!
//! One trial runs each test once, in positions that are the same for every level.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::ops::{ControlFlow, Range};

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::{LadderSettings, Rung};
use crate::engine::Level;
use crate::lab::analyst::AnalysisEngine;
use crate::lab::matches::{Contestant, MoveLimits, Player, StartError, play, push_random_move};
use crate::lab::mates::{blunders, forced_mate};
use crate::rules::{Color, File, Game, Move, Piece, Position, Rules};
use crate::workers;

/// Mate-in-one tests use positions from this ply on, since the lowest levels deliberately skip earlier mates.
const FIRST_PUZZLE_PLY: usize = 20;
const OPENING_PLIES: usize = 4;
/// The node limit of the search that scores level 20's openings.
const JUDGING_NODES: u64 = 300_000;
/// The node limit of the engine that defends with a bare king.
const DEFENDING_NODES: u64 = 1_000;

/// A level's results in the behaviour tests. Each number except `worst_opening` is a count of trials.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct BehaviourCounts {
    pub trials: u32,
    /// Trials in which the level had a mate in one and played something else.
    pub missed_mates: u32,
    /// Trials in which the level allowed a mate in one that another move would have prevented.
    pub allowed_mates: u32,
    /// Trials in which the level, within its first three moves, mated an opponent who only pushed rook pawns.
    pub opening_mates: u32,
    /// Trials in which the level mated a bare king with a queen within the fifty-move rule.
    pub queen_mates: u32,
    /// The distinct first four plies of the level's games against itself.
    pub openings: BTreeSet<String>,
    /// For level 20: the largest difference, in centipawns, between the score of one of `openings` and that of
    /// the starting position.
    pub worst_opening: Option<u32>,
}

impl BehaviourCounts {
    pub fn add(&mut self, other: Self) {
        self.trials += other.trials;
        self.missed_mates += other.missed_mates;
        self.allowed_mates += other.allowed_mates;
        self.opening_mates += other.opening_mates;
        self.queen_mates += other.queen_mates;
        self.openings.extend(other.openings);
        self.worst_opening = self.worst_opening.max(other.worst_opening);
    }
}

/// Runs the trials with these numbers, and passes each result to `collect` until that returns `Break`.
pub fn observe(
    level: Level,
    conditions: &LadderSettings,
    trials: Range<u32>,
    concurrency: NonZeroUsize,
    collect: impl FnMut(BehaviourCounts) -> ControlFlow<()>,
) -> Result<(), StartError> {
    let subject = conditions.contestant(Rung::Level(level));
    let defender = Contestant::level(Level::MAX, MoveLimits::nodes(DEFENDING_NODES));
    let new_worker = || {
        let (mut subject, mut defender) = (Player::new(&subject), Player::new(&defender));
        let mut judge = (level == Level::MAX).then(OpeningScorer::new);
        move |number| {
            let rng = &mut workers::job_rng(conditions.seed, number);
            let opening = open_against_itself(&mut subject, rng)?;
            Ok(BehaviourCounts {
                trials: 1,
                missed_mates: misses_a_mate(&mut subject, rng)?.into(),
                allowed_mates: allows_a_mate(&mut subject, rng)?.into(),
                opening_mates: mates_in_the_opening(&mut subject, rng)?.into(),
                queen_mates: mates_with_a_queen([&mut subject, &mut defender], rng)?.into(),
                openings: BTreeSet::from([opening.uci()]),
                worst_opening: judge.as_mut().map(|judge| judge.swing(&opening)),
            })
        }
    };
    workers::try_run(trials, concurrency, new_worker, collect)
}

/// Measures how far an opening moves the score from that of the starting position.
struct OpeningScorer {
    analyst: AnalysisEngine,
    at_the_start: i32,
}

impl OpeningScorer {
    fn new() -> Self {
        let mut analyst = AnalysisEngine::default();
        Self { at_the_start: analyst.centipawns(&new_game(), JUDGING_NODES), analyst }
    }

    fn swing(&mut self, opening: &Game) -> u32 {
        self.analyst.centipawns(opening, JUDGING_NODES).abs_diff(self.at_the_start)
    }
}

fn new_game() -> Game {
    Game::new(Position::start(Rules::Final))
}

/// Lets the player move, and returns whether it did.
fn advance(game: &mut Game, player: &mut Player<'_>) -> bool {
    game.outcome().is_none()
        && player.choose(game, [None; 2]).is_ok_and(|choice| game.push(choice.mv).is_ok())
}

fn open_against_itself(player: &mut Player<'_>, rng: &mut Rng) -> Result<Game, StartError> {
    let mut game = new_game();
    while game.len() < OPENING_PLIES {
        // Use a new seed for each move, since two independent bots would not share one.
        player.new_game(Rules::Final, rng.u64(..))?;
        if !advance(&mut game, player) {
            break;
        }
    }
    Ok(game)
}

/// Plays random moves until a position satisfies `fits`, lets the player move there, and returns the resulting
/// position.
fn pose(player: &mut Player<'_>, rng: &mut Rng, fits: fn(&Position) -> bool) -> Result<Position, StartError> {
    let mut game = new_game();
    while game.len() < FIRST_PUZZLE_PLY || game.outcome().is_some() || !fits(game.position()) {
        if !push_random_move(&mut game, rng) {
            game = new_game();
        }
    }
    player.new_game(Rules::Final, rng.u64(..))?;
    advance(&mut game, player);
    Ok(game.position().clone())
}

fn misses_a_mate(player: &mut Player<'_>, rng: &mut Rng) -> Result<bool, StartError> {
    Ok(!pose(player, rng, |position| forced_mate(position, 1).is_some())?.is_checkmate())
}

fn allows_a_mate(player: &mut Player<'_>, rng: &mut Rng) -> Result<bool, StartError> {
    let is_in_danger = |position: &Position| {
        let (fatal, legal) = (blunders(position, 1).len(), position.move_set().len());
        2 * fatal >= legal && fatal < legal && forced_mate(position, 1).is_none()
    };
    Ok(forced_mate(&pose(player, rng, is_in_danger)?, 1).is_some())
}

fn mates_in_the_opening(player: &mut Player<'_>, rng: &mut Rng) -> Result<bool, StartError> {
    player.new_game(Rules::Final, rng.u64(..))?;
    let (mut game, color) = (new_game(), if rng.bool() { Color::White } else { Color::Black });
    for _ in 0..6 {
        let position = game.position();
        let is_idle = |mv: &Move| {
            position.piece_on(mv.from) == Some(Piece::Pawn) && matches!(mv.from.file(), File::A | File::H)
        };
        let idle: Vec<Move> = position.move_set().iter().filter(is_idle).collect();
        let moved = if position.side_to_move() == color {
            advance(&mut game, player)
        } else {
            rng.choice(idle).is_some_and(|mv| game.push(mv).is_ok()) || push_random_move(&mut game, rng)
        };
        if !moved {
            break;
        }
    }
    Ok(game.outcome().is_some_and(|outcome| outcome.winner() == Some(color)))
}

fn mates_with_a_queen(players: [&mut Player<'_>; 2], rng: &mut Rng) -> Result<bool, StartError> {
    let start = loop {
        let mut board = ['1'; 64];
        board[..3].copy_from_slice(&['K', 'Q', 'k']);
        rng.shuffle(&mut board);
        let ranks: Vec<String> = board.chunks(8).map(String::from_iter).collect();
        match Position::from_fen(&format!("{} w", ranks.join("/")), Rules::Final) {
            Ok(position) if position.outcome().is_none() => break position,
            _ => {}
        }
    };
    Ok(play(Game::new(start), players, None, rng)?.ending.winner() == Some(Color::White))
}
