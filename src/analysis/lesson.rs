//! Picks from a review the few moves that are worth a line of chat, with causes that fit in one.

use super::assessment::{Assessment, Judgement};
use super::cause::Cause;
use super::motif::Motif;
use super::review::{DEFAULT_NODES, Review};
use crate::engine::Control;
use crate::rules::{Color, Game, Piece, PlacedPiece, Ply, Rules, Square};

/// The most moments that are listed for a game.
const MOST_MOMENTS: usize = 3;
/// A review for a lesson costs about as much as a default review of this many plies, so that it is ready while
/// the player is still there.
const BUDGET_PLIES: usize = 40;
/// A game can turn at a move only if the player had at least these chances before it, in percent.
const IN_THE_GAME: f64 = 35.0;
/// From these chances, in percent, a player is winning.
const WINNING: f64 = 65.0;

/// Why a move was bad, in few words.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum MomentCause {
    AllowsMate(i32),
    MissesMate(i32),
    Draws,
    /// The piece has moved to a square where it is trapped, and is lost there.
    NoEscape(PlacedPiece),
    Loses(PlacedPiece),
    /// The piece is lost for one that is worth less.
    BadTrade(PlacedPiece),
    MissesCapture(PlacedPiece),
    AllowsPromotion(PlacedPiece),
    MissesPromotion(PlacedPiece),
    /// The reply, in SAN, is a check that cannot be captured.
    AllowsCheck(String),
    /// The reply, in SAN, threatens mate.
    AllowsMateThreat(String),
    AllowsOutpost(Square),
}

/// A mistake or a blunder that can be explained in one line.
#[derive(Debug, Clone, PartialEq)]
pub struct Moment {
    /// The move with its number, as in `11. Nxb5`.
    pub played: String,
    pub better: String,
    pub cause: MomentCause,
    /// The player was in the game before this move, and never got back into it.
    pub is_turning_point: bool,
    /// The move's ply number, from 1.
    pub ply: usize,
    loss: f64,
}

/// The one thing to tell a player after a game.
#[derive(Debug, Clone, PartialEq)]
pub enum Lesson {
    Mistake(Moment),
    /// The move from which the player was winning. It came `after` this mistake by the opponent, or else began a
    /// forced mate.
    WinningMove {
        played: String,
        after: Option<String>,
    },
}

/// What a review has to tell one player.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Lessons {
    /// The player's costliest moves that can be explained, in the order of the game.
    pub moments: Vec<Moment>,
    pub winning_move: Option<Lesson>,
}

impl Lessons {
    /// A review that is quick enough for a lesson, however long the game.
    pub fn review(game: Game) -> Review {
        let nodes = Self::nodes(&game);
        Review::new(game, nodes)
    }

    /// The node limit of that review's first pass.
    pub(super) fn nodes(game: &Game) -> u64 {
        (DEFAULT_NODES * BUDGET_PLIES as u64 / game.len().max(2 * BUDGET_PLIES) as u64).max(1)
    }

    pub fn of(review: &Review, player: Color, control: &Control) -> Self {
        let plies: Vec<(Ply<'_>, Assessment)> =
            review.game().plies().zip(review.assessments(control)).collect();
        let own = |white: f64| if player == Color::White { white } else { 100.0 - white };
        let chances: Vec<f64> = plies.iter().map(|(_, it)| own(it.after.chance)).collect();
        let is_players = |(ply, _): &&(Ply<'_>, Assessment)| ply.before.side_to_move() == player;

        let moment = |(ply, assessment): &(Ply<'_>, Assessment)| {
            let before = own(assessment.before.chance);
            let never_recovers = chances[assessment.ply - 1..].iter().all(|&later| later < before.min(50.0));
            Some(Moment {
                played: ply.numbered_san(true),
                better: assessment.best_san.clone()?,
                cause: short_cause(*ply, assessment)
                    .filter(|_| assessment.judgement >= Some(Judgement::Mistake))?,
                is_turning_point: before >= IN_THE_GAME && never_recovers,
                ply: assessment.ply,
                loss: assessment.loss,
            })
        };
        let mut moments: Vec<Moment> = plies.iter().filter(is_players).filter_map(moment).collect();
        moments.sort_by(|a, b| b.importance().total_cmp(&a.importance()));
        moments.truncate(MOST_MOMENTS);
        // A game turns only once.
        moments.iter_mut().skip(1).for_each(|moment| moment.is_turning_point = false);
        moments.sort_by_key(|moment| moment.ply);

        let won_from = chances.iter().rposition(|&chance| chance < WINNING).map_or(0, |index| index + 1);
        let punished = plies.get(won_from..won_from + 2).and_then(|pair| {
            let [(mistake, assessment), reply] = pair else { return None };
            let is_punished =
                assessment.judgement.is_some() && is_players(&reply) && reply.1.judgement.is_none();
            is_punished.then(|| (reply.0, Some(mistake.numbered_san(true))))
        });
        let is_mating =
            |(_, it): &&(Ply<'_>, Assessment)| it.after.mate.is_some() && own(it.after.chance) > 50.0;
        let mating =
            plies.iter().rev().take_while(is_mating).filter(is_players).last().map(|&(ply, _)| (ply, None));
        let winning_move = punished
            .or(mating)
            .map(|(ply, after)| Lesson::WinningMove { played: ply.numbered_san(true), after });
        Self { moments, winning_move }
    }

    /// The lesson for a player who has won or lost, if there is a clear one.
    pub fn lesson(&self, has_won: bool) -> Option<Lesson> {
        if has_won {
            return self.winning_move.clone();
        }
        self.moments
            .iter()
            .max_by(|a, b| a.importance().total_cmp(&b.importance()))
            .cloned()
            .map(Lesson::Mistake)
    }
}

impl Moment {
    /// A turning point comes before any other mistake, and then the larger loss comes first.
    fn importance(&self) -> f64 {
        self.loss + if self.is_turning_point { 100.0 } else { 0.0 }
    }
}

/// The cause of a bad move, unless it is too subtle or too far down the line for a few words.
fn short_cause(Ply { before, mv }: Ply<'_>, assessment: &Assessment) -> Option<MomentCause> {
    let after = before.after(mv);
    let reply = || Some(assessment.refutation.first()?.san.clone());
    Some(match assessment.cause.as_ref()? {
        Cause::Draws(_) => MomentCause::Draws,
        Cause::AllowsMate(moves) => MomentCause::AllowsMate(*moves),
        Cause::MissesMate(moves) => MomentCause::MissesMate(*moves),
        Cause::Loses(gain) | Cause::MissesGain(gain) if gain.is_late_pawn() => return None,
        Cause::Loses(gain) if gain.main.promotion.is_some() => MomentCause::AllowsPromotion(gain.main.piece),
        Cause::Loses(gain) => {
            let has_moved = gain.main.piece.square == mv.from;
            let piece = after.placed(mv.to).filter(|_| has_moved).unwrap_or(gain.main.piece);
            let is_trapped = before.rules() != Rules::Orthodox && after.trapped().has(piece.square);
            match gain.price {
                Some(price) if price != Piece::Pawn => MomentCause::BadTrade(piece),
                _ if has_moved && is_trapped && piece.piece != Piece::Queen => MomentCause::NoEscape(piece),
                _ => MomentCause::Loses(piece),
            }
        }
        Cause::MissesGain(gain) if gain.main.promotion.is_some() => {
            MomentCause::MissesPromotion(gain.main.piece)
        }
        Cause::MissesGain(gain) => MomentCause::MissesCapture(gain.main.piece),
        Cause::Allows(1, Motif::UncapturableCheck(_)) => MomentCause::AllowsCheck(reply()?),
        Cause::Allows(1, Motif::MateThreat { .. }) => MomentCause::AllowsMateThreat(reply()?),
        Cause::Allows(1, Motif::Outpost(square)) => MomentCause::AllowsOutpost(*square),
        Cause::LosesMaterial
        | Cause::TradesDifferently
        | Cause::YieldsSquare
        | Cause::TradesForQueen(_)
        | Cause::MissesQueenTrade(_)
        | Cause::Allows(..)
        | Cause::Misses(..)
        | Cause::Delays(_)
        | Cause::Returns
        | Cause::Unknown => return None,
    })
}
