//! One puzzle: what it asks, and whether an answer is right.

use super::theme::Theme;
use crate::analysis::cause::BadMove;
use crate::analysis::chances::one_ply_earlier;
use crate::analysis::material::{MaterialCount, capture_of};
use crate::analysis::motif::{tempting_capture, threatened};
use crate::analysis::position_eval::PositionEval;
use crate::analysis::purpose::purpose;
use crate::analysis::reason::{Reason, ReasonKind};
use crate::analysis::view::numbered;
use crate::engine::{Control, Score, lines};
use crate::rules::{Forbidden, Game, Move, Piece, Position, color_name};

const ID_LETTERS: &[u8; 62] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Puzzle {
    /// The game up to the position to solve. It starts from the usual position, under the final rules.
    pub game: Game,
    pub theme: Theme,
    /// The puzzle's initial rating, as the miner estimated it.
    pub rating: u16,
    /// The solver's moves and the replies. It starts and ends with the solver's.
    pub solution: Vec<Move>,
    /// Other moves that are accepted in place of the solution's last move.
    pub alternatives: Vec<Move>,
}

/// The verdict on a solver's move.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum AttemptResult {
    /// The move is right. The opponent replies with this move, and the puzzle goes on.
    Right(Move),
    Solved,
    Wrong,
    Forbidden(Forbidden),
}

impl Puzzle {
    /// The puzzle's id: five letters or digits hashed from its position, so that ids survive regenerating the
    /// collection.
    pub fn id(&self) -> String {
        let fen = self.position().fen();
        let placing = fen.split(' ').take(2).flat_map(str::bytes);
        // The hash is FNV-1a. Its upper bits are used, since they are better mixed.
        let hash = placing.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        });
        (0..5).map(|place| char::from(ID_LETTERS[((hash >> 16) / 62_u64.pow(place) % 62) as usize])).collect()
    }

    pub fn position(&self) -> &Position {
        self.game.position()
    }

    /// The task, as a sentence for the solver.
    pub fn goal(&self) -> String {
        let side = color_name(self.position().side_to_move());
        match self.theme {
            Theme::Mate(moves) => format!("{side} mates in {moves}."),
            Theme::TrapPiece => format!("{side} traps a piece and wins it."),
            Theme::SavePiece => format!("{side} is about to lose a piece. Save it."),
            Theme::ForbiddenCapture => format!("Find {side}'s best move. Not every capture is allowed."),
        }
    }

    /// Whether the solution does what the theme says.
    pub fn fits_theme(&self) -> bool {
        let (position, first) = (self.position(), self.solution[0]);
        let end = self.solution.iter().fold(position.clone(), |position, &mv| position.after(mv));
        match self.theme {
            Theme::Mate(moves) => self.solution.len() == 2 * moves - 1 && end.is_checkmate(),
            Theme::TrapPiece => {
                let gain = MaterialCount::of_moves(position, &self.solution).gain(position.side_to_move());
                gain.is_some_and(|gain| {
                    let is_last = gain.main.index == self.solution.len() - 1 && gain.main.promotion.is_none();
                    is_last && gain.net > 1 && !position.trapped().has(gain.main.piece.square)
                })
            }
            Theme::SavePiece => threatened(position).is_some_and(|piece| {
                let square = if first.from == piece.square { first.to } else { piece.square };
                // A move that wins material is not played to save anything.
                let taken = position.victim(first).and_then(|square| position.piece_on(square));
                let wins_material =
                    first.promotion.is_some() || taken.is_some_and(|piece| piece != Piece::Pawn);
                !wins_material && capture_of(&end, square).is_none()
            }),
            Theme::ForbiddenCapture => tempting_capture(position).is_some(),
        }
    }

    /// Why the solution works.
    pub fn explanation(&self) -> String {
        let (position, line) = (self.position(), numbered(self.position(), &self.solution));
        let best = match &self.alternatives[..] {
            _ if self.solution.len() > 1 => format!("{line} is best."),
            [] => format!("{line} is the only good move."),
            others => {
                let others: Vec<String> = others.iter().map(|&mv| position.san(mv)).collect();
                format!("{line} is good, and so is {}.", others.join(" or "))
            }
        };
        let told = match self.theme {
            Theme::Mate(moves) => {
                Some(purpose(position, Score::Mate(moves as i32), &self.solution, &Control::new()))
            }
            Theme::TrapPiece => {
                MaterialCount::of_moves(position, &self.solution).gain(position.side_to_move()).map(|gain| {
                    let checks = self.solution.first().is_some_and(|&first| position.after(first).is_check());
                    let how = if checks { " The check leaves no time to give it an escape." } else { "" };
                    format!("{line} traps {} and takes it.{how}", gain.main.piece)
                })
            }
            Theme::SavePiece => threatened(position)
                .map(|piece| format!("{line} saves {piece}, which could otherwise be taken.")),
            Theme::ForbiddenCapture => tempting_capture(position).map(|(capture, why)| {
                format!("{} is forbidden, because {why}. {best}", position.san(capture))
            }),
        };
        told.unwrap_or(best)
    }

    /// Judges the last of `moves`, which are both sides' moves from the puzzle's position. `None` unless the
    /// earlier moves follow the solution and the last is the solver's.
    pub fn judge(&self, moves: &[Move]) -> Option<AttemptResult> {
        let (&tried, earlier) = moves.split_last()?;
        let &expected = self
            .solution
            .get(earlier.len())
            .filter(|_| earlier.len() % 2 == 0 && self.solution.starts_with(earlier))?;
        let position = earlier.iter().fold(self.position().clone(), |position, &mv| position.after(mv));
        Some(match (position.forbidden(tried), self.solution.get(moves.len())) {
            (Some(reason), _) => AttemptResult::Forbidden(reason),
            (_, Some(&reply)) if tried == expected => AttemptResult::Right(reply),
            (_, None) if tried == expected || self.alternatives.contains(&tried) => AttemptResult::Solved,
            _ => AttemptResult::Wrong,
        })
    }

    /// The opponent's reply to a wrong move, and why that move fails, without revealing the solution. `tried`
    /// runs from the puzzle's position through the wrong move, and `eval` is the evaluation of its last
    /// position.
    pub fn refute(&self, tried: &Game, eval: &PositionEval, control: &Control) -> (Option<Move>, Reason) {
        let (after, best) = (tried.position(), eval.line.first().copied());
        let them = color_name(after.side_to_move());
        let harm = tried.plies().next_back().and_then(|ply| {
            let (played, score) = ([&[ply.mv], &eval.line[..]].concat(), one_ply_earlier(eval.score));
            BadMove {
                position: ply.before,
                played: &played,
                score,
                best: &[],
                best_score: Score::Centipawns(0),
            }
            .harm(control)
        });
        let (reply, text) = match (self.theme, harm, best) {
            (Theme::Mate(_), Some(harm), _)
                if !matches!(eval.score, Score::Centipawns(_)) || best.is_none() =>
            {
                return (best, harm);
            }
            (Theme::Mate(moves), ..) => {
                let (left, mut solver) =
                    (moves - tried.len().div_ceil(2), lines::solver(&Game::new(after.clone()), control));
                let holds = |&reply: &Move| solver.quickest(&after.after(reply), left).is_none();
                let reply = best.into_iter().chain(after.legal_moves()).find(holds);
                let san = reply.map_or_else(String::new, |reply| after.san(reply));
                let text = match (left, eval.score) {
                    (0, _) => format!("That is not mate: {them} can play {san}."),
                    (_, Score::Mate(..0)) => {
                        format!("That wins too, but after {san} the mate takes longer than {moves} moves.")
                    }
                    _ => format!("{them} answers {san}, and there is no mate in time."),
                };
                (reply, text)
            }
            (_, Some(harm), _) => return (best, harm),
            (_, _, Some(reply)) => {
                (best, format!("{them} answers {}. There is a stronger move.", after.san(reply)))
            }
            _ => (None, "There is a stronger move.".to_owned()),
        };
        (reply, Reason::new(ReasonKind::Other, text, reply.map(|reply| reply.to)))
    }
}
