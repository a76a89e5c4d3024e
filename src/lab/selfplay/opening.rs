//! The openings of self-play games.

use std::ops::RangeInclusive;

use fastrand::Rng;

use crate::lab::matches::push_random_move;
use crate::rules::{Game, Position, Rules};

const RANDOM_PLIES: RangeInclusive<usize> = 4..=11;
/// The number of random plies before the sampled ones. The engine has so few good opening moves that half of
/// the games would otherwise be duplicates.
const RANDOM_BEFORE_SAMPLED: RangeInclusive<usize> = 2..=3;
const SAMPLED_PLIES: RangeInclusive<usize> = 10..=18;
/// A random opening is kept only if neither side leads by more than this many centipawns after it.
const FAIR_OPENING: i32 = 500;
/// The same for a set-up endgame.
const FAIR_ENDING: i32 = 600;
/// In a set-up endgame each side has a king, up to `ENDING_PAWNS` pawns, and `ENDING_PIECES` other pieces.
const ENDING_PAWNS: usize = 4;
const ENDING_PIECES: RangeInclusive<usize> = 0..=2;

pub struct SelfplayOpening {
    /// The starting position and any random moves.
    pub game: Game,
    /// Up to this ply, the engine picks at random among its good moves instead of playing the best.
    pub sampled_plies: usize,
    /// The game is discarded if its first score is further from 0 than this many centipawns.
    pub fair_within: i32,
}

impl SelfplayOpening {
    /// Draws one of three kinds of opening. Random moves give varied positions, sampled moves give natural
    /// play, and set-up endgames make up for how few games last that long.
    pub fn draw(rules: Rules, random: &mut Rng) -> Self {
        let (random_plies, sampled_plies) = match random.u32(..100) {
            ..46 => (random.usize(RANDOM_BEFORE_SAMPLED), random.usize(SAMPLED_PLIES)),
            46..92 => (random.usize(RANDOM_PLIES), 0),
            _ => {
                return Self {
                    game: Game::new(ending(rules, random)),
                    sampled_plies: 0,
                    fair_within: FAIR_ENDING,
                };
            }
        };
        let mut game = Game::new(Position::start(rules));
        while game.len() < random_plies && push_random_move(&mut game, random) {}
        Self { game, sampled_plies, fair_within: FAIR_OPENING }
    }
}

fn ending(rules: Rules, random: &mut Rng) -> Position {
    loop {
        let mut board = ['1'; 64];
        for [king, pawn, pieces @ ..] in [*b"KPNNBBRRQ", *b"kpnnbbrrq"] {
            let mut army = vec![king; 1];
            army.extend(std::iter::repeat_n(pawn, random.usize(..=ENDING_PAWNS)));
            for _ in 0..random.usize(ENDING_PIECES) {
                army.extend(random.choice(pieces));
            }
            for letter in army {
                board[if letter == pawn { random.usize(8..56) } else { random.usize(..64) }] = letter.into();
            }
        }
        let ranks: Vec<String> = board.chunks(8).map(String::from_iter).collect();
        let side = if random.bool() { 'w' } else { 'b' };
        match Position::from_fen(&format!("{} {side}", ranks.join("/")), rules) {
            Ok(position) if position.outcome().is_none() => return position,
            _ => {}
        }
    }
}
