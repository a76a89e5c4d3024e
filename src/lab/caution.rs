//! Measures whether caution keeps the bot's pieces safe from an opponent who knows only ordinary chess.
//!
//! Such an opponent soon makes a forbidden capture and will not take it back, so the game goes on as ordinary
//! chess. Each game here is played up to that capture, and then the material is counted.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use fastrand::Rng;

use super::matches::{Contestant, ForfeitReason, Player, StartError};
use crate::rules::{Game, Piece, Position, Rules, Square};
use crate::workers;

/// The material balance, in pawns, that counts as a piece down. It includes losing a piece for a pawn.
const PIECE_DOWN: i32 = -2;
const LONGEST_EXCHANGE: u32 = 8;

/// The outcomes of the games of one caution measurement.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct CautionCounts {
    /// Games that reached a Trap Chess result before any forbidden capture.
    pub finished: u32,
    pub turned_orthodox: u32,
    /// Games that turned orthodox with the bot a piece down.
    pub piece_down: u32,
}

#[derive(Debug, thiserror::Error)]
pub enum CautionError {
    #[error(transparent)]
    Start(#[from] StartError),
    #[error("a player {0}")]
    Forfeit(#[from] ForfeitReason),
}

/// Plays `games` games, with the bot taking White and Black in turn.
pub fn measure(
    contestants: [&Contestant; 2],
    games: u32,
    seed: u64,
    concurrency: NonZeroUsize,
    mut progress: impl FnMut(),
) -> Result<CautionCounts, CautionError> {
    let new_worker = || {
        let mut players = contestants.map(Player::new);
        move |number| {
            balance_on_turning(&mut players, number as usize % 2, &mut workers::job_rng(seed, number))
        }
    };
    let mut count = CautionCounts::default();
    workers::try_run(0..games, concurrency, new_worker, |balance| {
        count.finished += u32::from(balance.is_none());
        count.turned_orthodox += u32::from(balance.is_some());
        count.piece_down += u32::from(balance.is_some_and(|balance| balance <= PIECE_DOWN));
        progress();
        ControlFlow::Continue(())
    })?;
    Ok(count)
}

/// Plays one game, and returns the bot's material lead in pawns after the first forbidden capture. `None` if
/// the game ends without one.
fn balance_on_turning(
    [bot, stranger]: &mut [Player<'_>; 2],
    bots_first_ply: usize,
    rng: &mut Rng,
) -> Result<Option<i32>, CautionError> {
    bot.new_game(Rules::Final, rng.u64(..))?;
    stranger.new_game(Rules::Orthodox, rng.u64(..))?;
    let mut games = [Rules::Final, Rules::Orthodox].map(|rules| Game::new(Position::start(rules)));
    loop {
        let [game, as_chess] = &games;
        if game.position().rules() == Rules::Orthodox {
            return Ok(Some(balance_after_exchanges(game.position(), -i32::MAX, i32::MAX, LONGEST_EXCHANGE)));
        }
        if game.outcome().is_some() {
            return Ok(None);
        }
        let is_bots_turn = game.len() % 2 == bots_first_ply;
        let choice =
            if is_bots_turn { bot.choose(game, [None; 2]) } else { stranger.choose(as_chess, [None; 2]) }?;
        for game in &mut games {
            game.push(choice.mv).map_err(|error| ForfeitReason::Illegal(error.to_string()))?;
        }
    }
}

/// The material lead of the side to move in pawns, after a quiescence search of captures.
fn balance_after_exchanges(position: &Position, mut alpha: i32, beta: i32, plies: u32) -> i32 {
    let worth = |square: Square| match position.piece_on(square) {
        Some(Piece::Pawn) => 1,
        Some(Piece::Knight | Piece::Bishop) => 3,
        Some(Piece::Rook) => 5,
        Some(Piece::Queen) => 9,
        Some(Piece::King) | None => 0,
    };
    let material = |color| position.side(color).into_iter().map(worth).sum::<i32>();
    alpha = alpha.max(material(position.side_to_move()) - material(!position.side_to_move()));
    for capture in position.move_set().iter().filter(|&mv| position.victim(mv).is_some()) {
        if alpha >= beta || plies == 0 {
            break;
        }
        alpha = alpha.max(-balance_after_exchanges(&position.after(capture), -beta, -alpha, plies - 1));
    }
    alpha
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_capture_costs_a_piece_only_if_it_cannot_be_answered() {
        for (line, balance) in
            [("Nc3 Nf6 Ne4 Nxe4", -3), ("Nc3 Nf6 d3 a6 Ne4 Nxe4", 0), ("Nf3 f6 d4 a6 Ne5 fxe5", -2)]
        {
            let mut game = Game::new(Position::start(Rules::Final));
            game.push_line(line).unwrap();
            assert_eq!(
                balance_after_exchanges(game.position(), -i32::MAX, i32::MAX, LONGEST_EXCHANGE),
                balance
            );
        }
    }
}
