//! How the games of self-play begin.

use std::ops::RangeInclusive;

use fastrand::Rng;

use crate::lab::matches::push_random_move;
use crate::rules::{Game, Position, Rules};

const RANDOM_PLIES: RangeInclusive<usize> = 4..=11;
/// The engine has so few good moves that, without random ones first, half of the sampled games would be repeats.
const RANDOM_BEFORE_SAMPLED: RangeInclusive<usize> = 2..=3;
const SAMPLED_PLIES: RangeInclusive<usize> = 10..=18;
/// A random opening is kept if neither side is further ahead than this after it.
const FAIR_OPENING: i32 = 500;
/// An ending has kings, up to so many pawns a side, and so many pieces.
const ENDING_PAWNS: usize = 4;
const ENDING_PIECES: RangeInclusive<usize> = 0..=2;

pub struct Opening {
    /// The start, and any moves drawn at random.
    pub game: Game,
    /// For this many plies the engine picks any of its good moves, and not the best.
    pub sampled_plies: usize,
    /// The largest lead with which the game is worth playing.
    pub fair_within: i32,
}

impl Opening {
    /// Random moves show a network many kinds of position, and sampled ones show natural play. Endings are
    /// set up because few games last that long.
    pub fn draw(rules: Rules, random: &mut Rng) -> Self {
        let (random_plies, sampled_plies) = match random.u32(..100) {
            ..45 => (random.usize(RANDOM_BEFORE_SAMPLED), random.usize(SAMPLED_PLIES)),
            45..85 => (random.usize(RANDOM_PLIES), 0),
            _ => {
                return Self {
                    game: Game::new(ending(rules, random)),
                    sampled_plies: 0,
                    fair_within: i32::MAX,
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
            let mut men = vec![king; 1];
            men.extend(std::iter::repeat_n(pawn, random.usize(..=ENDING_PAWNS)));
            for _ in 0..random.usize(ENDING_PIECES) {
                men.extend(random.choice(pieces));
            }
            for man in men {
                board[if man == pawn { random.usize(8..56) } else { random.usize(..64) }] = man.into();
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
