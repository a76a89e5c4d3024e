//! Draw offers, and the takebacks that an opponent asks for.
//!
//! Each offer is answered once. The bot never moves while a takeback proposal of its own is open.

use std::mem;
use std::time::Duration;

use super::decision::{Decision, Note, tell};
use super::lane::Outcome;
use super::view::{Update, View};
use crate::bot::time::seconds;
use crate::bot::{Eval, GameCommand, Time, phrases};

/// With less on the clock an offer is declined by moving, which saves a round trip.
const HURRY: Duration = seconds(20);
/// Lichess ignores an offer that follows the last within this many plies.
const PLIES_BETWEEN_OFFERS: usize = 20;
/// How long the stream has to show a draw offer of ours.
const OFFER_SHOWS: Duration = seconds(3);
/// From this many centipawns behind, a draw is welcome at any stage.
const WORSE: i32 = 150;

#[derive(Default)]
pub struct Offers {
    draw_answered: bool,
    takeback_answered: bool,
    /// The opponent moved after asking, and servers differ on how much would then be taken back.
    takeback_stale: bool,
    /// The ply of our last draw offer.
    offered_at: Option<usize>,
    /// By when the stream should show the draw offer that was made in a stalemate.
    offer_due: Option<Time>,
    /// A refusal is put into words once a game.
    explained_draw: bool,
    explained_takeback: bool,
}

impl Offers {
    /// Takes a new state, and counts a takeback that was not about a forbidden capture.
    pub fn follow(&mut self, update: &Update, view: &View) -> Vec<Decision> {
        let (us, change, previous) = (view.us(), update.change, &update.previous);
        let moved_on = previous.offers_takeback(!us) && change.moved && view.our_turn();
        self.takeback_stale = change.they_propose && (self.takeback_stale || moved_on);
        self.takeback_answered &= change.they_propose && !change.taken_back;
        self.draw_answered &= view.state.offers_draw(!us) && !change.moved;
        if view.state.offers_draw(us) && !previous.offers_draw(us) {
            self.offered_at = Some(view.board.len());
        }
        // One that came of a stray proposal of ours is not the opponent's doing.
        if !change.taken_back || previous.offers_takeback(us) || update.undone_offence(view).is_some() {
            return Vec::new();
        }
        // Where the opponent needs no consent, there is no quota to tell them of.
        if !view.server.takeback_offers {
            return vec![Note::Takeback.into()];
        }
        let left = takeback_quota(view).checked_sub(view.record.notes.takebacks + 1);
        [Note::Takeback.into()].into_iter().chain(left.map(phrases::takeback_granted).map(tell)).collect()
    }

    pub fn settled(&mut self, command: &GameCommand, outcome: Outcome) {
        match (command, outcome) {
            (GameCommand::Draw(_), Outcome::Lost) => (self.draw_answered, self.offered_at) = (false, None),
            (GameCommand::Takeback(_), Outcome::Lost) => self.takeback_answered = false,
            _ => {}
        }
    }

    /// Answers an offer that is waiting.
    pub fn answer(&mut self, view: &View) -> Vec<Decision> {
        let them = !view.us();
        // An acceptance becomes a proposal if the opponent has just withdrawn theirs.
        if view.may_withdraw {
            return vec![Decision::Send(GameCommand::Takeback(false))];
        }
        let mut decisions = Vec::new();
        if view.state.offers_takeback(them) && !mem::replace(&mut self.takeback_answered, true) {
            let quota = takeback_quota(view);
            let within_quota = view.record.notes.takebacks < quota;
            if !within_quota && !mem::replace(&mut self.explained_takeback, true) {
                decisions.push(tell(phrases::no_takeback(quota)));
            }
            let accept = within_quota && !self.takeback_stale;
            if accept || !is_hurried(view) {
                decisions.push(Decision::Send(GameCommand::Takeback(accept)));
                return decisions;
            }
        }
        decisions.extend(self.answer_draw(is_hurried(view), view));
        decisions
    }

    /// Answers a draw offer that is waiting. With `declines_by_moving`, a refusal needs no request.
    pub fn answer_draw(&mut self, declines_by_moving: bool, view: &View) -> Vec<Decision> {
        let mut decisions = Vec::new();
        if view.state.offers_draw(!view.us()) && !mem::replace(&mut self.draw_answered, true) {
            let accept = wants_draw(view);
            if !accept && !mem::replace(&mut self.explained_draw, true) {
                decisions.push(tell(phrases::NO_DRAW));
            }
            if accept || !declines_by_moving {
                decisions.push(Decision::Send(GameCommand::Draw(accept)));
            }
        }
        decisions
    }

    /// Accepts the opponent's offer of a draw, or makes one if the server would not ignore it.
    pub fn seek_draw(&mut self, view: &View) -> Option<Decision> {
        let (us, ply) = (view.us(), view.board.len());
        if view.state.offers_draw(!us) && !self.draw_answered {
            self.draw_answered = true;
        } else if view.state.offers_draw(us) || !self.may_offer_draw(view) {
            return None;
        }
        self.offered_at = Some(ply);
        self.offer_due = Some(view.now + OFFER_SHOWS);
        Some(Decision::Send(GameCommand::Draw(true)))
    }

    /// Whether [`Offers::seek_draw`] has sent something that the stream may be about to show.
    pub fn is_draw_pending(&self, view: &View) -> bool {
        self.offer_due.is_some_and(|due| !view.has_reached(due))
    }

    pub fn deadline(&self) -> Option<Time> {
        self.offer_due
    }

    fn may_offer_draw(&self, view: &View) -> bool {
        view.server.draw_offers
            && self.offered_at.is_none_or(|at| view.board.len() > at + PLIES_BETWEEN_OFFERS)
    }

    /// Decides whether the next move comes with a draw offer.
    pub fn offer_with_move(&mut self, view: &View) -> bool {
        let ply = view.board.len();
        let is_resent = self.offered_at == Some(ply);
        // Against an open offer it would be an acceptance, which has been decided separately.
        let offers = view.settings.draws.offer
            && (is_resent || self.may_offer_draw(view))
            && !view.state.offers_draw(!view.us())
            && is_level(false, view);
        if offers {
            self.offered_at = Some(ply);
        }
        offers
    }
}

fn takeback_quota(view: &View) -> u32 {
    match (view.is_strict(), view.record.opponent.is_bot()) {
        (true, _) => 0,
        (false, true) => view.settings.referee.bot_takebacks,
        (false, false) => view.settings.referee.takebacks,
    }
}

fn wants_draw(view: &View) -> bool {
    let worse = |eval| match eval {
        Eval::Centipawns(score) => score <= -WORSE,
        Eval::Mate(moves) => moves < 0,
    };
    view.settings.draws.accept && (is_level(true, view) || view.evals_have_been(2, worse))
}

/// Whether the game has been level for long enough, counting a worse position as level if `or_worse`.
fn is_level(or_worse: bool, view: &View) -> bool {
    let settings = &view.settings.draws;
    let margin = i32::from(settings.score);
    let level =
        |eval| matches!(eval, Eval::Centipawns(score) if score <= margin && (or_worse || score >= -margin));
    view.board.len() / 2 + 1 >= settings.from_move && view.evals_have_been(settings.moves, level)
}

fn is_hurried(view: &View) -> bool {
    view.our_turn() && view.clock().is_some_and(|clock| clock < HURRY)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bot::game::bench::{Bench, Done};

    #[test]
    fn an_offer_is_answered_once_unless_the_answer_was_lost() {
        let (mut offers, mut bench) = (Offers::default(), Bench::new());
        bench.state.wdraw = true;
        let update = bench.show("e4 e5");
        bench.ask(|view| offers.follow(&update, view));
        let declined = bench.ask(|view| offers.answer(view));
        assert_eq!((declined.sent, declined.said.len()), (Some(GameCommand::Draw(false)), 1));
        assert_eq!(bench.ask(|view| offers.answer(view)), Done::default());
        offers.settled(&GameCommand::Draw(false), Outcome::Lost);
        let again = bench.ask(|view| offers.answer(view));
        assert_eq!((again.sent, again.said.len()), (Some(GameCommand::Draw(false)), 0));
    }

    #[test]
    fn only_a_takeback_that_the_opponent_asked_for_comes_out_of_their_quota() {
        for (we_proposed, counted) in [(false, 1), (true, 0)] {
            let (mut offers, mut bench) = (Offers::default(), Bench::new());
            (bench.state.btakeback, bench.state.wtakeback) = (we_proposed, !we_proposed);
            bench.show("e4 e5 a3 a6");
            (bench.state.btakeback, bench.state.wtakeback) = (false, false);
            let update = bench.show("e4 e5");
            let said = bench.ask(|view| offers.follow(&update, view)).said;
            assert_eq!((bench.view().record.notes.takebacks as usize, said.len()), (counted, counted));
        }
    }
}
