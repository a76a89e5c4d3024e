//! How games end: the mates and stalemates that only the trap rule sees, resigning, and the result.
//!
//! A request to end the game that the server keeps turning down is not repeated until somebody has moved.

use std::mem;
use std::time::Duration;

use tracing::warn;

use super::decision::{Decision, Note, Topic, tell};
use super::lane::Outcome;
use super::timing::{self, Patience};
use super::view::{Update, View};
use crate::bot::adaptive::MOST_HINTS;
use crate::bot::settings::Resign;
use crate::bot::time::seconds;
use crate::bot::{Eval, GameCommand, Refusal, ResignReason, Score, Time, phrases};
use crate::convert::wire_color;
use crate::rules::{self, Rules};
use crate::wire::Status;

/// A whole game of this many plies without a refusal shows that the opponent wants the rule after all.
const CHANGE_OF_HEART: usize = 20;
/// Hardly anybody who does not know the rule gets through this many plies without breaking it.
const PROOF_OF_KNOWING: usize = 40;
/// How long a stalemate is held even against somebody who is not expected to agree: enough for another
/// of our bots to answer.
const BRIEF_WAIT: Duration = seconds(5);
/// From the second ply a resignation is always allowed, so one that came to nothing has gone astray.
const MOST_RESIGNATIONS: u32 = 4;

#[derive(Default)]
pub struct Ending {
    unseen: Option<UnseenEnd>,
    resignations: u32,
    /// The ply at which the server would not let the bot abort or resign.
    stuck_at: Option<usize>,
}

/// An end of the game as Trap Chess, where ordinary chess still has a move.
#[derive(Clone, Copy)]
enum UnseenEnd {
    Mate,
    Stalemate { until: Time, invited: bool },
}

impl Ending {
    /// Looks at a new state for an end that the server cannot see, or misjudges.
    pub fn follow(&mut self, update: &Update, view: &View) -> Vec<Decision> {
        if view.is_over() {
            return flag_fall(update, view).map(|score| Note::TrapResult(score).into()).into_iter().collect();
        }
        self.unseen.take_if(|_| update.change.moved);
        // Every such end is a result, which spares most positions the search for one.
        if view.enforced || view.is_rule_off() || self.unseen.is_some() || view.record.trap_result.is_none() {
            return Vec::new();
        }
        let position = view.board.position();
        let Some((_, way_out)) = position.forbidden_captures().pop() else { return Vec::new() };
        let (end, lines) = match position.outcome() {
            Some(rules::Outcome::Checkmate { .. }) if view.our_turn() && !view.may_resign() => {
                return vec![tell(phrases::mate(&way_out.to_string())), Decision::Refuse(Refusal::EarlyMate)];
            }
            Some(rules::Outcome::Checkmate { .. }) => {
                let sequel = if view.our_turn() { phrases::well_played } else { phrases::please_resign };
                (UnseenEnd::Mate, vec![phrases::mate(&way_out.to_string()), sequel(view.server)])
            }
            Some(rules::Outcome::Stalemate) if !view.server.draw_offers => {
                return vec![tell(phrases::STALEMATE), Decision::Refuse(Refusal::LeftStalemate)];
            }
            Some(rules::Outcome::Stalemate) => {
                let is_brief = view.our_turn() && !timing::is_worth_asking(view);
                let until = Patience::new(view).after(view.now);
                let until = if is_brief { until.min(view.now + BRIEF_WAIT) } else { until };
                (
                    UnseenEnd::Stalemate { until, invited: !update.change.moved },
                    vec![phrases::STALEMATE.to_owned()],
                )
            }
            _ => return Vec::new(),
        };
        self.unseen = Some(end);
        // A mate is explained even if the game then ends at once, but a stalemate not once play has gone on.
        let topic = if self.is_stalemate() { Topic::Rule } else { Topic::Position };
        // If nothing has moved, the game has been resumed here and it has all been said.
        lines.into_iter().filter(|_| update.change.moved).map(|line| topic.tell(line)).collect()
    }

    pub fn rule_dropped(&mut self) {
        self.unseen = None;
    }

    pub fn is_stalemate(&self) -> bool {
        matches!(self.unseen, Some(UnseenEnd::Stalemate { .. }))
    }

    /// Whether the game is over as Trap Chess or about to be resigned, so that no move is wanted.
    pub fn stops_play(&self, view: &View) -> bool {
        self.unseen.is_some() || self.resignation(view).is_some()
    }

    /// In a stalemate, points to the bot's draw offer once the stream shows it. If there is none and none
    /// `is_pending`, asks the opponent to make the offer. Gives the rule up in the end.
    pub fn await_draw(&mut self, is_pending: bool, view: &View) -> Option<Decision> {
        let Some(UnseenEnd::Stalemate { until, invited }) = &mut self.unseen else { return None };
        if view.has_reached(*until) {
            return Some(Decision::Refuse(Refusal::LeftStalemate));
        }
        let is_offered = view.state.offers_draw(view.us());
        if (is_pending && !is_offered) || mem::replace(invited, true) {
            return None;
        }
        let request = if is_offered { phrases::please_accept_draw } else { phrases::please_offer_draw };
        Some(Topic::Request.tell(request(view.server)))
    }

    pub fn resignation(&self, view: &View) -> Option<Decision> {
        let notes = &view.record.notes;
        let mated = matches!(self.unseen, Some(UnseenEnd::Mate)) && view.our_turn();
        let refused = notes.refusal.is_some() && notes.orthodox_from.is_none();
        (self.may_leave(view)
            && view.may_resign()
            && (mated || refused || notes.left.is_some() || is_lost(view)))
        .then_some(Decision::Send(GameCommand::Resign))
    }

    /// Takes the outcome of an abort or a resignation.
    pub fn settled(&mut self, command: &GameCommand, outcome: Outcome, view: &View) {
        if outcome != Outcome::NoEffect {
            return;
        }
        let started = view.board.len() >= 2;
        self.resignations += u32::from(started && *command == GameCommand::Resign);
        if !started || self.resignations >= MOST_RESIGNATIONS {
            warn!("the server does not allow the bot to {command}; the game stays as it is");
            self.stuck_at = Some(view.board.len());
        }
    }

    pub fn may_leave(&self, view: &View) -> bool {
        self.stuck_at != Some(view.board.len())
    }

    /// Whether the game can neither go on nor be ended.
    pub fn is_stuck(&self, view: &View) -> bool {
        if view.record.notes.left == Some(ResignReason::MovesRefused) {
            return !self.may_leave(view) || !view.may_resign();
        }
        !self.may_leave(view) && !view.our_turn()
    }

    pub fn deadline(&self) -> Option<Time> {
        if let Some(UnseenEnd::Stalemate { until, .. }) = self.unseen { Some(until) } else { None }
    }
}

/// What a game that is over counts as. The server's result holds for Trap Chess too, unless a forbidden
/// capture made it or the bot merely left, or `gave_up` waiting.
pub fn conclude(gave_up: bool, view: &View) -> Vec<Decision> {
    let (mut decisions, result) = (Vec::new(), view.record.result());
    let walked_away = (gave_up || view.record.notes.left.is_some()) && result == Some(Score::Loss);
    let mut as_trap_chess = !view.is_rule_off() && !walked_away;
    if let Some((index, forbidden)) = view.board.forbidden_capture().filter(|_| as_trap_chess) {
        let (by_capture, is_last) = (view.board.outcome().is_some(), index + 1 == view.board.len());
        as_trap_chess = is_last && !by_capture;
        decisions.extend((!as_trap_chess).then_some(Note::Orthodox(index + 1).into()));
        if by_capture && is_last {
            decisions.push(tell(phrases::ended_by_offence(&forbidden.in_hindsight())));
        }
    }
    let trap_result = view.record.trap_result.or(result.filter(|_| as_trap_chess));
    let unaided = as_trap_chess && !view.enforced && view.record.notes.offences == 0;
    let is_earned = |score| score == Score::Win || view.hinted_plies().count() <= MOST_HINTS;
    let notes = [
        (gave_up && walked_away && view.record.status == Status::Resign)
            .then_some(Note::Left(ResignReason::Idle)),
        view.record.is_result_unknown().then_some(Note::ResultWithheld),
        (unaided && view.board.len() >= PROOF_OF_KNOWING).then_some(Note::KnowsRule),
        trap_result.map(Note::TrapResult),
        trap_result.filter(|&score| view.record.notes.adaptive && is_earned(score)).map(Note::Played),
        (as_trap_chess && view.board.len() >= CHANGE_OF_HEART).then_some(Note::WantsRule),
    ];
    decisions.extend(notes.into_iter().flatten().map(Decision::Note));
    decisions
}

fn is_lost(view: &View) -> bool {
    let settings = &view.settings.draws;
    let resigns = match settings.resign {
        Resign::Never => false,
        Resign::Bots => view.record.opponent.is_bot(),
        Resign::Always => true,
    };
    let hopeless = |eval| match eval {
        Eval::Centipawns(score) => score <= -i32::from(settings.resign_score),
        Eval::Mate(moves) => moves < 0,
    };
    resigns && view.our_turn() && view.evals_have_been(settings.resign_moves, hopeless)
}

/// Lichess calls a fallen flag a draw against a lone knight, which can mate in Trap Chess.
fn flag_fall(update: &Update, view: &View) -> Option<Score> {
    let position = view.board.position();
    let other = !position.side_to_move();
    let drawn = view.state.status == Status::OutOfTime && view.state.winner.is_none();
    let misjudged = drawn
        && position.rules() != Rules::Orthodox
        && position.wins_on_time(other)
        && !update.previous.offers_draw(wire_color(other));
    misjudged.then(|| if view.our_turn() { Score::Loss } else { Score::Win })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bot::game::bench::Bench;

    #[test]
    fn a_mate_that_the_server_cannot_see_is_resigned_until_that_proves_hopeless() {
        let (mut ending, mut bench) = (Ending::default(), Bench::new());
        let update = bench.show("Nc3 Nf6 Ne4 a6 Nd6");
        assert_eq!(
            bench.ask(|view| ending.follow(&update, view)).said[1],
            phrases::well_played(bench.view().server)
        );
        for _ in 0..MOST_RESIGNATIONS {
            assert_eq!(bench.ask(|view| ending.resignation(view)).sent, Some(GameCommand::Resign));
            ending.settled(&GameCommand::Resign, Outcome::NoEffect, &bench.view());
        }
        assert_eq!(bench.ask(|view| ending.resignation(view)).sent, None);
        assert!(ending.stops_play(&bench.view()));
    }

    #[test]
    fn a_game_that_the_bot_walked_away_from_has_no_trap_result() {
        for (gave_up, result) in [(false, Some(Score::Loss)), (true, None)] {
            let mut bench = Bench::new();
            (bench.state.status, bench.state.winner) = (Status::Resign, Some(crate::wire::Color::White));
            bench.show("e4 e5");
            bench.ask(|view| conclude(gave_up, view));
            assert_eq!(bench.view().record.trap_result, result);
        }
    }
}
