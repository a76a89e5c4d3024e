//! Draw offers, and the takebacks that an opponent asks for.
//!
//! Each offer is answered once. The bot never moves while a takeback proposal of its own is open.

use std::mem;
use std::time::Duration;

use super::commands::CommandOutcome;
use super::decision::{Decision, DecisionsAndCommand, RecordChange, tell};
use super::view::{GameView, StateUpdate};
use crate::bot::time::seconds;
use crate::bot::{Eval, GameCommand, Time};

/// With less than this on the clock, the bot declines an offer by moving, which saves a round trip.
const LOW_CLOCK: Duration = seconds(20);
/// Lichess ignores an offer that follows the last within this many plies.
const PLIES_BETWEEN_OFFERS: usize = 20;
/// How long a draw offer of ours may take to appear on the stream.
const OFFER_TIMEOUT: Duration = seconds(3);
/// When the bot is this many centipawns behind, it accepts a draw at any stage of the game.
const WORSE: i32 = 150;

/// Answers the opponent's draw and takeback offers, and makes the bot's draw offers.
#[derive(Default)]
pub struct OfferHandler {
    draw_answered: bool,
    takeback_answered: bool,
    /// The opponent moved after proposing a takeback, and servers differ on how many plies would then be taken
    /// back.
    takeback_stale: bool,
    /// The ply of our last draw offer.
    offered_at: Option<usize>,
    /// By when the stream should show the draw offer that was made in a stalemate.
    offer_due: Option<Time>,
    /// The bot explains in chat why it declines only once a game.
    explained_draw: bool,
    explained_takeback: bool,
}

impl OfferHandler {
    /// Takes a new state, and counts a takeback that was not about a forbidden capture.
    pub fn apply_state(&mut self, update: &StateUpdate, view: &GameView) -> Vec<Decision> {
        let (us, change, previous) = (view.us(), update.change, &update.previous);
        let moved_on = previous.offers_takeback(!us) && change.moved && view.our_turn();
        self.takeback_stale = change.they_propose && (self.takeback_stale || moved_on);
        self.takeback_answered &= change.they_propose && !change.taken_back;
        self.draw_answered &= view.state.offers_draw(!us) && !change.moved;
        if view.state.offers_draw(us) && !previous.offers_draw(us) {
            self.offered_at = Some(view.board.len());
        }
        // A takeback that came from a leftover proposal of ours does not count against the opponent.
        if !change.taken_back || previous.offers_takeback(us) || update.undone_offence(view).is_some() {
            return Vec::new();
        }
        // Where the opponent needs no consent, there is no quota to tell them of.
        if !view.server.takeback_offers {
            return vec![RecordChange::Takeback.into()];
        }
        let left = takeback_quota(view).checked_sub(view.record.notes.takebacks + 1);
        [RecordChange::Takeback.into()]
            .into_iter()
            .chain(
                left.map(|left| tell(view.phrases().message("takeback-granted").with("count", left).text())),
            )
            .collect()
    }

    pub fn settled(&mut self, command: &GameCommand, outcome: CommandOutcome) {
        match (command, outcome) {
            (GameCommand::Draw(_), CommandOutcome::Lost) => {
                self.draw_answered = false;
                self.offered_at = None;
            }
            (GameCommand::Takeback(_), CommandOutcome::Lost) => self.takeback_answered = false,
            _ => {}
        }
    }

    /// Answers an offer that is waiting.
    pub fn answer(&mut self, view: &GameView) -> DecisionsAndCommand {
        let them = !view.us();
        // Withdraw any proposal of ours. Accepting just after the opponent withdrew theirs creates one by
        // accident.
        if view.may_withdraw {
            return DecisionsAndCommand::send(GameCommand::Takeback(false));
        }
        let mut decisions = Vec::new();
        if view.state.offers_takeback(them) && !mem::replace(&mut self.takeback_answered, true) {
            let quota = takeback_quota(view);
            let within_quota = view.record.notes.takebacks < quota;
            if !within_quota && !mem::replace(&mut self.explained_takeback, true) {
                decisions.push(tell(view.phrases().say(if quota == 0 {
                    "takebacks-not-allowed"
                } else {
                    "takebacks-used"
                })));
            }
            let accept = within_quota && !self.takeback_stale;
            if accept || !is_hurried(view) {
                return DecisionsAndCommand::send_after(decisions, GameCommand::Takeback(accept));
            }
        }
        let draw = self.answer_draw(is_hurried(view), view);
        decisions.extend(draw.decisions);
        DecisionsAndCommand { decisions, command: draw.command }
    }

    /// Answers a pending draw offer. With `declines_by_moving`, no request is sent to decline it.
    pub fn answer_draw(&mut self, declines_by_moving: bool, view: &GameView) -> DecisionsAndCommand {
        let mut decisions = Vec::new();
        if view.state.offers_draw(!view.us()) && !mem::replace(&mut self.draw_answered, true) {
            let accept = wants_draw(view);
            if !accept && !mem::replace(&mut self.explained_draw, true) {
                decisions.push(tell(view.phrases().say("no-draw")));
            }
            if accept || !declines_by_moving {
                return DecisionsAndCommand::send_after(decisions, GameCommand::Draw(accept));
            }
        }
        decisions.into()
    }

    /// Accepts the opponent's offer of a draw, or makes one if the server would not ignore it.
    pub fn seek_draw(&mut self, view: &GameView) -> Option<GameCommand> {
        let (us, ply) = (view.us(), view.board.len());
        if view.state.offers_draw(!us) && !self.draw_answered {
            self.draw_answered = true;
        } else if view.state.offers_draw(us) || !self.may_offer_draw(view) {
            return None;
        }
        self.offered_at = Some(ply);
        self.offer_due = Some(view.now + OFFER_TIMEOUT);
        Some(GameCommand::Draw(true))
    }

    /// Whether [`OfferHandler::seek_draw`] has sent something that the stream may be about to show.
    pub fn is_draw_pending(&self, view: &GameView) -> bool {
        self.offer_due.is_some_and(|due| !view.has_reached(due))
    }

    pub fn deadline(&self) -> Option<Time> {
        self.offer_due
    }

    fn may_offer_draw(&self, view: &GameView) -> bool {
        view.server.draw_offers
            && self.offered_at.is_none_or(|at| view.board.len() > at + PLIES_BETWEEN_OFFERS)
    }

    /// Decides whether the next move comes with a draw offer.
    pub fn offer_with_move(&mut self, view: &GameView) -> bool {
        let ply = view.board.len();
        let is_resent = self.offered_at == Some(ply);
        // While the opponent's offer is open, offering would accept it, and `answer_draw` has decided that
        // already.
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

fn takeback_quota(view: &GameView) -> u32 {
    match (view.forbids_help(), view.record.opponent.is_bot()) {
        (true, _) => 0,
        (false, true) => view.settings.referee.bot_takebacks,
        (false, false) => view.settings.referee.takebacks,
    }
}

fn wants_draw(view: &GameView) -> bool {
    let worse = |eval| match eval {
        Eval::Centipawns(score) => score <= -WORSE,
        Eval::Mate(moves) => moves < 0,
    };
    view.settings.draws.accept && (is_level(true, view) || view.evals_have_been(2, worse))
}

/// Whether the game has been level for long enough, counting a worse position as level if `or_worse`.
fn is_level(or_worse: bool, view: &GameView) -> bool {
    let settings = &view.settings.draws;
    let margin = i32::from(settings.score);
    let level =
        |eval| matches!(eval, Eval::Centipawns(score) if score <= margin && (or_worse || score >= -margin));
    view.board.len() / 2 + 1 >= settings.from_move && view.evals_have_been(settings.moves, level)
}

fn is_hurried(view: &GameView) -> bool {
    view.our_turn() && view.clock().is_some_and(|clock| clock < LOW_CLOCK)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bot::game::fixture::{Fixture, PartOutput};

    #[test]
    fn an_offer_is_answered_once_unless_the_answer_was_lost() {
        let (mut offers, mut fixture) = (OfferHandler::default(), Fixture::new());
        fixture.state.wdraw = true;
        let update = fixture.show("e4 e5");
        fixture.ask(|view| offers.apply_state(&update, view));
        let declined = fixture.ask(|view| offers.answer(view));
        assert_eq!((declined.sent, declined.said.len()), (Some(GameCommand::Draw(false)), 1));
        assert_eq!(fixture.ask(|view| offers.answer(view)), PartOutput::default());
        offers.settled(&GameCommand::Draw(false), CommandOutcome::Lost);
        let again = fixture.ask(|view| offers.answer(view));
        assert_eq!((again.sent, again.said.len()), (Some(GameCommand::Draw(false)), 0));
    }

    #[test]
    fn only_a_takeback_that_the_opponent_asked_for_comes_out_of_their_quota() {
        for (we_proposed, counted) in [(false, 1), (true, 0)] {
            let (mut offers, mut fixture) = (OfferHandler::default(), Fixture::new());
            fixture.state.btakeback = we_proposed;
            fixture.state.wtakeback = !we_proposed;
            fixture.show("e4 e5 a3 a6");
            fixture.state.btakeback = false;
            fixture.state.wtakeback = false;
            let update = fixture.show("e4 e5");
            let said = fixture.ask(|view| offers.apply_state(&update, view)).said;
            assert_eq!((fixture.view().record.notes.takebacks as usize, said.len()), (counted, counted));
        }
    }
}
