//! Verifies a mating puzzle by brute force, sharing no code with the search that found it.

use crate::analysis::puzzle::{Puzzle, Theme};
use crate::lab::mates::forced_mate;
use crate::rules::{Move, Position};

/// Returns `true` for a verified mate, `false` for a puzzle of another theme, or an error that says what is
/// wrong.
///
/// At each of the solver's turns, the solution's move must mate in the remaining number of moves, no other move
/// may, and no move may be quicker.
pub fn prove(puzzle: &Puzzle) -> Result<bool, String> {
    let Theme::Mate(length) = puzzle.theme else { return Ok(false) };
    if puzzle.solution.len() != 2 * length - 1 || !puzzle.alternatives.is_empty() {
        return Err(format!("its line is not that of a mate in {length}"));
    }
    let mut position = puzzle.position().clone();
    for (turn, left) in puzzle.solution.chunks(2).zip((1..=length as u32).rev()) {
        let mating: Vec<Move> = position.move_set().iter().filter(|&mv| mates(&position, mv, left)).collect();
        if mating != turn[..1] {
            let sans: Vec<String> = mating.iter().map(|&mv| position.san(mv)).collect();
            return Err(format!(
                "the moves that mate in {left} are [{}], not {} alone",
                sans.join(" "),
                position.san(turn[0])
            ));
        }
        if left > 1 && mates(&position, turn[0], left - 1) {
            return Err(format!("{} mates in less than {left}", position.san(turn[0])));
        }
        position = turn.iter().fold(position, |position, &mv| position.after(mv));
    }
    Ok(true)
}

fn mates(position: &Position, mv: Move, moves: u32) -> bool {
    let next = position.after(mv);
    let loses = |defence| forced_mate(&next.after(defence), moves - 1).is_some();
    next.is_checkmate() || (moves > 1 && next.outcome().is_none() && next.move_set().iter().all(loses))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::{Game, Rules};

    fn mate(fen: &str, length: usize, line: &str) -> Result<bool, String> {
        let start = Position::from_fen(fen, Rules::Final).unwrap();
        let solution = Game::from_uci(start.clone(), line).unwrap().moves().to_vec();
        prove(&Puzzle {
            game: Game::new(start),
            theme: Theme::Mate(length),
            rating: 0,
            solution,
            alternatives: Vec::new(),
        })
    }

    #[test]
    fn a_second_answer_or_a_wrong_one_fails_the_proof() {
        assert_eq!(mate("6k1/5ppp/8/8/8/8/8/3R2K1 w", 1, "d1d8"), Ok(true));
        assert!(mate("6k1/5ppp/8/8/8/8/8/2RR2K1 w", 1, "d1d8").is_err_and(|error| error.contains("Rc8#")));
        assert!(mate("6k1/5ppp/8/8/8/8/8/3R2K1 w", 1, "d1d7").is_err());
    }
}
