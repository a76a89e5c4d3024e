//! One puzzle: what it asks, and whether an answer is right.

use super::theme::Theme;
use crate::analysis::chances::one_ply_earlier;
use crate::analysis::look::Look;
use crate::analysis::motif::{Gain, tempting_capture, threatened};
use crate::analysis::reason::{Kind, Reason, Slip, purpose};
use crate::analysis::view::numbered;
use crate::engine::{Control, Score, lines};
use crate::rules::{Forbidden, Game, Move, Position, color_name};

const ID_LETTERS: &[u8; 62] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Puzzle {
    /// The game up to the position to solve. It starts from the usual position, under the final rules.
    pub game: Game,
    pub theme: Theme,
    /// The engine's estimate.
    pub rating: u16,
    /// The solver's moves and the replies. It starts and ends with the solver's.
    pub solution: Vec<Move>,
    /// Moves that are as good as the last of the solution.
    pub alternatives: Vec<Move>,
}

/// What becomes of a solver's move.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Attempt {
    /// The opponent answers so, and the puzzle goes on.
    Right(Move),
    Solved,
    Wrong,
    Forbidden(Forbidden),
}

impl Puzzle {
    /// Five letters or digits that follow from the position, so that they outlast a new collection.
    pub fn id(&self) -> String {
        let fen = self.position().fen();
        let placing = fen.split(' ').take(2).flat_map(str::bytes);
        // FNV-1a, whose upper bits are the better mixed.
        let hash = placing.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        });
        (0..5).map(|place| char::from(ID_LETTERS[((hash >> 16) / 62_u64.pow(place) % 62) as usize])).collect()
    }

    pub fn position(&self) -> &Position {
        self.game.position()
    }

    /// What the solver is asked.
    pub fn goal(&self) -> String {
        let side = color_name(self.position().side_to_move());
        match self.theme {
            Theme::Mate(moves) => format!("{side} mates in {moves}."),
            Theme::TrapPiece => format!("{side} traps a piece and wins it."),
            Theme::SavePiece => format!("{side} is about to lose a piece. Save it."),
            Theme::ForbiddenCapture => format!("Find {side}'s best move. Not every capture is allowed."),
        }
    }

    /// Why the solution works.
    pub fn explanation(&self) -> String {
        let (position, line) = (self.position(), numbered(self.position(), &self.solution));
        let told = match self.theme {
            Theme::Mate(moves) => {
                Some(purpose(position, Score::Mate(moves as i32), &self.solution, &Control::new()))
            }
            Theme::TrapPiece => Gain::of(position, &self.solution, position.side_to_move()).map(|gain| {
                let checks = self.solution.first().is_some_and(|&first| position.after(first).is_check());
                let how = if checks { " The check leaves no time to give it an escape." } else { "" };
                format!("{line} traps {} and takes it.{how}", gain.victim)
            }),
            Theme::SavePiece => threatened(position)
                .first()
                .map(|piece| format!("{line} saves {piece}, which could otherwise be taken.")),
            Theme::ForbiddenCapture => tempting_capture(position).map(|(capture, why)| {
                format!(
                    "{} is forbidden, because {why}. {line} is the only good move.",
                    position.san(capture)
                )
            }),
        };
        told.unwrap_or_else(|| format!("{line} is the only good move."))
    }

    /// Judges the last of `moves`, which are both sides' from the puzzle's position. `None` unless those
    /// before it follow the solution and it is the solver's turn.
    pub fn judge(&self, moves: &[Move]) -> Option<Attempt> {
        let (&tried, earlier) = moves.split_last()?;
        let &expected = self
            .solution
            .get(earlier.len())
            .filter(|_| earlier.len() % 2 == 0 && self.solution.starts_with(earlier))?;
        let position = earlier.iter().fold(self.position().clone(), |position, &mv| position.after(mv));
        Some(match (position.forbidden(tried), self.solution.get(moves.len())) {
            (Some(reason), _) => Attempt::Forbidden(reason),
            (_, Some(&reply)) if tried == expected => Attempt::Right(reply),
            (_, None) if tried == expected || self.alternatives.contains(&tried) => Attempt::Solved,
            _ => Attempt::Wrong,
        })
    }

    /// The answer to a wrong try, and why the try fails, without giving the solution away. `tried` runs from
    /// the puzzle's position to the try, and `look` is at its end.
    pub fn refute(&self, tried: &Game, look: &Look, control: &Control) -> (Option<Move>, Reason) {
        let (after, best) = (tried.position(), look.line.first().copied());
        let them = color_name(after.side_to_move());
        let harm = tried.plies().next_back().and_then(|ply| {
            let score = one_ply_earlier(look.score);
            Slip { position: ply.before, mv: ply.mv, before: &Look::blank(), refutation: &look.line, score }
                .harm()
        });
        let (reply, text) = match (self.theme, harm, best) {
            (Theme::Mate(_), Some(harm), _)
                if !matches!(look.score, Score::Centipawns(_)) || best.is_none() =>
            {
                return (best, harm);
            }
            (Theme::Mate(moves), ..) => {
                let (left, mut solver) =
                    (moves - tried.len().div_ceil(2), lines::solver(&Game::new(after.clone()), control));
                let holds = |&reply: &Move| solver.quickest(&after.after(reply), left).is_none();
                let reply = best.into_iter().chain(after.legal_moves()).find(holds);
                let san = reply.map_or_else(String::new, |reply| after.san(reply));
                let text = match (left, look.score) {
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
        (reply, Reason::new(Kind::Other, text, reply.map(|reply| reply.to)))
    }
}
