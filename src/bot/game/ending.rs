//! How games end: mates and stalemates that exist only under the trap rule, resignation, and the final result.
//!
//! If the server keeps rejecting an abort or a resignation, it is not sent again until somebody has moved.

use std::mem;
use std::time::Duration;

use tracing::warn;

use super::commands::CommandOutcome;
use super::decision::{ChatTopic, Decision, RecordChange, tell};
use super::opponent_timeout::{self, OpponentTimeout};
use super::view::{GameView, StateUpdate};
use crate::bot::adaptive::MOST_HINTS;
use crate::bot::settings::Resign;
use crate::bot::time::seconds;
use crate::bot::{Eval, GameCommand, Refusal, ResignReason, Score, Time};
use crate::convert::wire_color;
use crate::rules::{self, Rules};
use crate::wire::Status;

/// An opponent's earlier refusal is forgotten once they finish a game of this many plies without refusing.
const PLIES_TO_FORGET_REFUSAL: usize = 20;
/// An opponent who plays this many plies without a forbidden capture almost certainly knows the rule.
const PLIES_TO_KNOW_RULE: usize = 40;
/// How long the bot waits for a draw in a stalemate against an opponent who is not expected to agree. It is
/// enough for another trapchess bot to answer.
const BRIEF_WAIT: Duration = seconds(5);
/// How often a resignation is sent. From the second ply it is always allowed, so one without effect was probably
/// lost.
const MOST_RESIGNATIONS: u32 = 4;

/// Detects the ends of a game that the server cannot see, and decides when to resign.
#[derive(Default)]
pub struct GameEnding {
    unseen: Option<TrapOnlyEnd>,
    resignations: u32,
    /// The ply at which the server would not let the bot abort or resign.
    stuck_at: Option<usize>,
}

/// A mate or stalemate under the trap rule that the server does not see, since ordinary chess still has a move.
#[derive(Clone, Copy)]
enum TrapOnlyEnd {
    Mate,
    Stalemate { until: Time, invited: bool },
}

impl GameEnding {
    /// Checks a new state for a mate, stalemate or time-out that the server cannot see or misjudges.
    pub fn apply_state(&mut self, update: &StateUpdate, view: &GameView) -> Vec<Decision> {
        if view.is_over() {
            return flag_fall(update, view)
                .map(|score| RecordChange::TrapResult(score).into())
                .into_iter()
                .collect();
        }
        self.unseen.take_if(|_| update.change.moved);
        // Such an end always sets `trap_result`, so most positions need no further check.
        if view.enforced || view.is_rule_off() || self.unseen.is_some() || view.record.trap_result.is_none() {
            return Vec::new();
        }
        let position = view.board.position();
        let Some((_, way_out)) = position.forbidden_captures().pop() else { return Vec::new() };
        let mate = || view.phrases().message("mate").capture(&way_out).text();
        let (end, lines) = match position.outcome() {
            Some(rules::Outcome::Checkmate { .. }) if view.our_turn() && !view.may_resign() => {
                return vec![tell(mate()), Decision::Refuse(Refusal::EarlyMate)];
            }
            Some(rules::Outcome::Checkmate { .. }) => {
                let sequel = if view.our_turn() { "well-played" } else { "please-resign" };
                (TrapOnlyEnd::Mate, vec![mate(), view.phrases().say(sequel)])
            }
            Some(rules::Outcome::Stalemate) if !view.server.draw_offers => {
                return vec![tell(view.phrases().say("stalemate")), Decision::Refuse(Refusal::LeftStalemate)];
            }
            Some(rules::Outcome::Stalemate) => {
                let is_brief = view.our_turn() && !opponent_timeout::is_worth_asking(view);
                let until = OpponentTimeout::new(view).after(view.now);
                let until = if is_brief { until.min(view.now + BRIEF_WAIT) } else { until };
                (
                    TrapOnlyEnd::Stalemate { until, invited: !update.change.moved },
                    vec![view.phrases().say("stalemate")],
                )
            }
            _ => return Vec::new(),
        };
        self.unseen = Some(end);
        // A mate is explained even if the game then ends at once, but a stalemate not once play has gone on.
        let topic = if self.is_stalemate() { ChatTopic::Rule } else { ChatTopic::Position };
        // If the moves did not change, the game was resumed in this position and these lines were sent before.
        lines.into_iter().filter(|_| update.change.moved).map(|line| topic.tell(line)).collect()
    }

    pub fn rule_dropped(&mut self) {
        self.unseen = None;
    }

    pub fn is_stalemate(&self) -> bool {
        matches!(self.unseen, Some(TrapOnlyEnd::Stalemate { .. }))
    }

    /// Whether the game is over as Trap Chess or about to be resigned, so that no move is wanted.
    pub fn stops_play(&self, view: &GameView) -> bool {
        self.unseen.is_some() || self.should_resign(view)
    }

    /// In a stalemate, asks the opponent to accept the bot's draw offer once the stream shows it. If the bot has
    /// no offer open or `is_pending`, asks the opponent to offer the draw. Drops the rule when the wait runs
    /// out.
    pub fn await_draw(&mut self, is_pending: bool, view: &GameView) -> Option<Decision> {
        let Some(TrapOnlyEnd::Stalemate { until, invited }) = &mut self.unseen else { return None };
        if view.has_reached(*until) {
            return Some(Decision::Refuse(Refusal::LeftStalemate));
        }
        let is_offered = view.state.offers_draw(view.us());
        if (is_pending && !is_offered) || mem::replace(invited, true) {
            return None;
        }
        let request = if is_offered { "please-accept-draw" } else { "please-offer-draw" };
        Some(ChatTopic::Request.tell(view.phrases().say(request)))
    }

    /// Whether the bot wants to resign now, and may.
    pub fn should_resign(&self, view: &GameView) -> bool {
        let notes = &view.record.notes;
        let mated = matches!(self.unseen, Some(TrapOnlyEnd::Mate)) && view.our_turn();
        let refused = notes.refusal.is_some() && notes.orthodox_from.is_none();
        let has_reason = mated || refused || notes.left.is_some() || is_lost(view);
        has_reason && self.may_leave(view) && view.may_resign()
    }

    /// Takes the outcome of an abort or a resignation.
    pub fn settled(&mut self, command: &GameCommand, outcome: CommandOutcome, view: &GameView) {
        if outcome != CommandOutcome::NoEffect {
            return;
        }
        let started = view.board.len() >= 2;
        self.resignations += u32::from(started && *command == GameCommand::Resign);
        if !started || self.resignations >= MOST_RESIGNATIONS {
            warn!("the server does not allow the bot to {command}; the game stays as it is");
            self.stuck_at = Some(view.board.len());
        }
    }

    pub fn may_leave(&self, view: &GameView) -> bool {
        self.stuck_at != Some(view.board.len())
    }

    /// Whether the game can neither go on nor be ended.
    pub fn is_stuck(&self, view: &GameView) -> bool {
        if view.record.notes.left == Some(ResignReason::MovesRefused) {
            return !self.may_leave(view) || !view.may_resign();
        }
        !self.may_leave(view) && !view.our_turn()
    }

    pub fn deadline(&self) -> Option<Time> {
        if let Some(TrapOnlyEnd::Stalemate { until, .. }) = self.unseen { Some(until) } else { None }
    }
}

/// Records the outcome of a finished game. The server's result is also the Trap Chess result, unless a forbidden
/// capture decided the game, or the bot resigned for an outside reason or `gave_up` waiting.
pub fn conclude(gave_up: bool, view: &GameView) -> Vec<Decision> {
    let (mut decisions, result) = (Vec::new(), view.record.result());
    let walked_away = (gave_up || view.record.notes.left.is_some()) && result == Some(Score::Loss);
    let mut as_trap_chess = !view.is_rule_off() && !walked_away;
    if let Some((index, forbidden)) = view.board.forbidden_capture().filter(|_| as_trap_chess) {
        let (by_capture, is_last) = (view.board.outcome().is_some(), index + 1 == view.board.len());
        as_trap_chess = is_last && !by_capture;
        decisions.extend((!as_trap_chess).then_some(RecordChange::Orthodox(index + 1).into()));
        if by_capture && is_last {
            decisions
                .push(tell(view.phrases().message("ended-by-forbidden-capture").capture(&forbidden).text()));
        }
    }
    let trap_result = view.record.trap_result.or(result.filter(|_| as_trap_chess));
    let unaided = as_trap_chess && !view.enforced && view.record.notes.offences == 0;
    let is_earned = |score| score == Score::Win || view.hinted_plies().count() <= MOST_HINTS;
    let notes = [
        (gave_up && walked_away && view.record.status == Status::Resign)
            .then_some(RecordChange::Left(ResignReason::Idle)),
        view.record.is_result_unknown().then_some(RecordChange::ResultWithheld),
        (unaided && view.board.len() >= PLIES_TO_KNOW_RULE).then_some(RecordChange::KnowsRule),
        trap_result.map(RecordChange::TrapResult),
        trap_result.filter(|&score| view.record.notes.adaptive && is_earned(score)).map(RecordChange::Played),
        (as_trap_chess && view.board.len() >= PLIES_TO_FORGET_REFUSAL).then_some(RecordChange::WantsRule),
    ];
    decisions.extend(notes.into_iter().flatten().map(Decision::Record));
    decisions
}

fn is_lost(view: &GameView) -> bool {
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

/// The Trap Chess result of a time-out that Lichess scored as a draw against a lone knight, which can mate here.
fn flag_fall(update: &StateUpdate, view: &GameView) -> Option<Score> {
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
    use crate::bot::game::fixture::Fixture;

    #[test]
    fn a_mate_that_the_server_cannot_see_is_resigned_until_that_proves_hopeless() {
        let (mut ending, mut fixture) = (GameEnding::default(), Fixture::new());
        let update = fixture.show("Nc3 Nf6 Ne4 a6 Nd6");
        assert_eq!(
            fixture.ask(|view| ending.apply_state(&update, view)).said[1],
            fixture.view().phrases().say("well-played")
        );
        for _ in 0..MOST_RESIGNATIONS {
            assert!(ending.should_resign(&fixture.view()));
            ending.settled(&GameCommand::Resign, CommandOutcome::NoEffect, &fixture.view());
        }
        assert!(!ending.should_resign(&fixture.view()));
        assert!(ending.stops_play(&fixture.view()));
    }

    #[test]
    fn a_game_that_the_bot_walked_away_from_has_no_trap_result() {
        for (gave_up, result) in [(false, Some(Score::Loss)), (true, None)] {
            let mut fixture = Fixture::new();
            fixture.state.status = Status::Resign;
            fixture.state.winner = Some(crate::wire::Color::White);
            fixture.show("e4 e5");
            fixture.ask(|view| conclude(gave_up, view));
            assert_eq!(fixture.view().record.trap_result, result);
        }
    }
}
