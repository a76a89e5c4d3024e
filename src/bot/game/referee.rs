//! Enforces the trap rule on a server that knows only ordinary chess.
//!
//! A forbidden capture on the last ply starts a [`TakebackFlow`], during which the bot does not move. Each
//! [`TakebackStep`] waits until the previous one is confirmed. So the opponent never sees a request before its
//! explanation, is never told to accept a request that is not there, and loses no time to a chat line that has
//! not arrived.
//!
//! The flow ends when the stream shows the capture gone, or when the rule is dropped. An unanswered request is
//! withdrawn first, so that a late acceptance cannot put our next move on another position.
//!
//! Where the server has no takeback offers, the opponent is asked to take the capture back themselves. That
//! server does not announce a takeback, so the game is fetched afresh before the rule is given up.

use std::time::Duration;

use tracing::info;

use super::commands::CommandOutcome;
use super::decision::{ChatTopic, Decision, DecisionsAndCommand, RecordChange, tell};
use super::opponent_timeout::{self, OpponentTimeout, SHORTEST_WAIT};
use super::view::{GameView, StateUpdate};
use crate::bot::time::{seconds, share_of};
use crate::bot::{GameCommand, Metric, Refusal, Time, Violation};
use crate::rules::{self, Forbidden};

const MOST_OFFENCES: u32 = 10;
/// How long the referee's chat lines may take to be delivered: the minute's pause after a 429, and a little
/// more.
const DELIVERY_TIMEOUT: Duration = seconds(75);
/// The longest wait for a fresh state. The server may take six seconds to allow a new stream.
const VERIFICATION_TIMEOUT: Duration = seconds(10);

/// Detects the opponent's forbidden captures, and asks for them to be taken back.
#[derive(Default)]
pub struct Referee {
    flow: Option<TakebackFlow>,
}

/// The process of getting one forbidden capture taken back.
struct TakebackFlow {
    opened: Time,
    timeout: OpponentTimeout,
    step: TakebackStep,
    /// When the current step times out.
    until: Time,
}

/// How far a [`TakebackFlow`] has got.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TakebackStep {
    /// The chat lines that explain the forbidden capture are being delivered.
    Explaining,
    /// The explanation has been delivered, so the takeback may be proposed.
    ToAsk,
    /// `takeback/yes` has been sent, as our proposal or to accept the opponent's.
    Sent {
        accepting: bool,
    },
    /// The stream shows the request, and the lines on how to accept it are on their way.
    Instructing,
    Waiting,
    Withdrawing(Refusal),
    /// The stream is being reopened, to see whether the capture was taken back unannounced.
    Verifying(Refusal),
}

impl Referee {
    pub fn is_seeking_takeback(&self) -> bool {
        self.flow.is_some()
    }

    /// Whether the takeback flow is waiting for the bot rather than for the opponent.
    pub fn is_busy(&self, view: &GameView) -> bool {
        self.flow
            .as_ref()
            .is_some_and(|flow| flow.step != TakebackStep::Waiting || view.has_reached(flow.until))
    }

    /// Ends the takeback flow if a new state has changed the moves, and thanks the opponent for a takeback.
    pub fn apply_state(&mut self, update: &StateUpdate, view: &GameView) -> Vec<Decision> {
        self.flow.take_if(|_| update.change.moved);
        if self.flow.as_ref().is_some_and(|flow| flow.was_repeated_unannounced(update, view)) {
            return vec![Decision::Refuse(Refusal::Repeated)];
        }
        let Some(offence) = update.undone_offence(view) else { return Vec::new() };
        info!("the forbidden capture was taken back");
        let mut decisions = vec![RecordChange::TakenBack.into()];
        decisions.extend(offence.asked.then_some(RecordChange::KnowsRule.into()));
        // A takeback that we proposed removes our own last move too.
        let is_fresh = view.board.len() == update.kept;
        let replays = is_fresh && view.our_turn();
        if is_fresh && view.record.notes.offences == 1 && !view.is_rule_off() {
            decisions.push(ChatTopic::Position.tell(view.phrases().say(if replays {
                "taken-back-twice"
            } else {
                "taken-back"
            })));
            decisions.extend(view.hears_opponent().then(|| tell(view.phrases().say("see-trapped"))));
        }
        decisions.extend(replays.then(|| Decision::Replay(update.undone[0].clone())));
        decisions
    }

    /// Looks at the board for a forbidden capture.
    pub fn inspect(&mut self, view: &GameView) -> Vec<Decision> {
        let is_settled = view.is_rule_off() || view.record.notes.left.is_some() || self.is_seeking_takeback();
        let Some((index, forbidden)) = view.board.forbidden_capture().filter(|_| !is_settled) else {
            return Vec::new();
        };
        let is_last = index + 1 == view.board.len();
        let is_ours = view.is_ours(view.board.positions()[index].side_to_move());
        if is_last && !is_ours && !view.enforced {
            return self.start_flow(&forbidden, view);
        }
        // Either play has gone on, so an earlier run let the capture stand, or our own resent move landed on
        // another position.
        let apology = (is_last && is_ours).then(|| tell(view.phrases().say("own-forbidden-capture")));
        [RecordChange::Orthodox(index + 1).into()].into_iter().chain(apology).collect()
    }

    fn start_flow(&mut self, forbidden: &Forbidden, view: &GameView) -> Vec<Decision> {
        let (ply, notes) = (view.board.len(), &view.record.notes);
        let (uci, why) = (view.record.plies[ply - 1].uci.clone(), forbidden.in_hindsight());
        let same = notes.last_offence.as_ref().filter(|last| last.ply == ply && last.uci == uci);
        let flow = self.flow.insert(TakebackFlow {
            opened: view.now,
            timeout: OpponentTimeout::new(view),
            step: TakebackStep::Explaining,
            until: view.now,
        });
        if let Some(offence) = same.filter(|offence| !offence.taken_back) {
            return flow.resume(offence, forbidden, view);
        }
        info!("forbidden capture {uci}: {why}");
        let mut decisions = vec![
            Decision::Measure(Metric::ForbiddenCapture),
            RecordChange::Violation(Violation { ply, uci, why, ..Violation::default() }).into(),
        ];
        let (refusal, explains) = match view.board.positions()[ply - 1].outcome() {
            Some(rules::Outcome::Checkmate { .. }) => (Some(Refusal::LeftMate), false),
            Some(rules::Outcome::Stalemate) => (Some(Refusal::LeftStalemate), false),
            _ if same.is_some_and(|offence| offence.explained) => (Some(Refusal::Repeated), false),
            _ if notes.offences + 1 >= MOST_OFFENCES => (Some(Refusal::TooMany), true),
            // The server takes nothing back before the second ply.
            _ if ply < 2 => (Some(Refusal::Blocked), true),
            _ => (None, true),
        };
        if explains {
            let topic = if refusal.or(flow.obstacle(view)).is_some() {
                ChatTopic::Position
            } else {
                ChatTopic::Violation
            };
            decisions.extend(flow.explain(forbidden, notes.offences == 0, topic, view));
        }
        decisions.extend(refusal.map(Decision::Refuse));
        decisions
    }

    /// Decides whether the stream must be reopened, because time is up and a takeback would not have shown.
    pub fn check_stream(&mut self, view: &GameView) -> bool {
        let Some(flow) = &mut self.flow else { return false };
        let refusal = match flow.step {
            _ if view.server.takeback_offers || !view.has_reached(flow.until) => return false,
            TakebackStep::Waiting => Refusal::Ignored,
            TakebackStep::Instructing => Refusal::Unexplained,
            _ => return false,
        };
        flow.step = TakebackStep::Verifying(refusal);
        flow.until = view.now + share_of(view.clock(), 4, Duration::ZERO, VERIFICATION_TIMEOUT);
        true
    }

    /// Call when the stream has been reopened, before its state is applied.
    pub fn stream_reopened(&mut self, now: Time) {
        if let Some(flow) = self.flow.as_mut().filter(|flow| matches!(flow.step, TakebackStep::Verifying(_)))
        {
            flow.until = now;
        }
    }

    /// Takes the next step of the takeback flow. Called only while no command is in flight.
    pub fn rule(&mut self, view: &GameView) -> DecisionsAndCommand {
        let Some(flow) = &mut self.flow else { return DecisionsAndCommand::default() };
        let (we_propose, they_propose) =
            (view.state.offers_takeback(view.us()), view.state.offers_takeback(!view.us()));
        let expired = view.has_reached(flow.until);
        let refusal = match (flow.step, flow.obstacle(view)) {
            (TakebackStep::Explaining | TakebackStep::ToAsk, _) if they_propose => return flow.ask(true),
            // An earlier proposal of ours is still open, so no new one is needed.
            (TakebackStep::ToAsk | TakebackStep::Sent { .. }, _) if we_propose => {
                return flow.instruct(view).into();
            }
            (TakebackStep::Explaining | TakebackStep::ToAsk, Some(obstacle)) => obstacle,
            (TakebackStep::Explaining, None) if expired => Refusal::Unexplained,
            (TakebackStep::ToAsk, None) if !view.server.takeback_offers => {
                return flow.ask_to_take_back(view).into();
            }
            (TakebackStep::Verifying(refusal), _) if expired => refusal,
            _ if !view.server.takeback_offers => return DecisionsAndCommand::default(),
            (TakebackStep::ToAsk, None) if expired => Refusal::Blocked,
            (TakebackStep::ToAsk, None) if view.has_reached(view.cooldown_until) => return flow.ask(false),
            (TakebackStep::Sent { .. } | TakebackStep::Instructing | TakebackStep::Waiting, _)
                if !we_propose =>
            {
                Refusal::Declined
            }
            (TakebackStep::Instructing, _) if expired => Refusal::Unexplained,
            (TakebackStep::Waiting, _) if expired => Refusal::Ignored,
            (TakebackStep::Withdrawing(refusal), _) => refusal,
            _ => return DecisionsAndCommand::default(),
        };
        if view.may_withdraw {
            flow.step = TakebackStep::Withdrawing(refusal);
            return DecisionsAndCommand::send_after(
                vec![RecordChange::Withdrawn.into()],
                GameCommand::Takeback(false),
            );
        }
        vec![Decision::Refuse(refusal)].into()
    }

    /// Takes the outcome of the flow's `takeback/yes`.
    pub fn settled(&mut self, outcome: CommandOutcome, view: &GameView) -> Option<Decision> {
        let flow = self.flow.as_mut()?;
        let TakebackStep::Sent { accepting } = flow.step else { return None };
        let overtaken = !accepting && view.state.offers_takeback(!view.us());
        match outcome {
            CommandOutcome::Done => {}
            CommandOutcome::NoEffect if !overtaken => return Some(Decision::Refuse(Refusal::Blocked)),
            CommandOutcome::NoEffect | CommandOutcome::Lost => flow.step = TakebackStep::ToAsk,
        }
        None
    }

    /// All that the referee had to say about `topic` has been delivered.
    pub fn delivered(&mut self, topic: ChatTopic, view: &GameView) -> Option<Decision> {
        match (&mut self.flow, topic) {
            (Some(flow), ChatTopic::Violation) if flow.step == TakebackStep::Explaining => {
                flow.wait_in(TakebackStep::ToAsk, view)
            }
            (Some(flow), ChatTopic::Request) if flow.step == TakebackStep::Instructing => {
                flow.wait_in(TakebackStep::Waiting, view)
            }
            _ => {}
        }
        (topic == ChatTopic::Violation).then_some(RecordChange::Explained.into())
    }

    /// Times out the current step, because one of the referee's chat lines will never be delivered.
    pub fn undelivered(&mut self, now: Time) {
        if let Some(flow) = self
            .flow
            .as_mut()
            .filter(|flow| matches!(flow.step, TakebackStep::Explaining | TakebackStep::Instructing))
        {
            flow.until = now;
        }
    }

    /// Drops the rule for this game: says so once, and applies `referee.on_refusal`.
    pub fn refuse(&mut self, refusal: Refusal, view: &GameView) -> Vec<Decision> {
        let resigning = view.resigns_on_refusal();
        let sequel = if resigning { "resigning" } else { "playing chess" };
        info!(
            refusal = refusal.name(),
            "the trap rule no longer applies in this game ({}); {sequel}",
            refusal.describe()
        );
        self.dismiss();
        let mut decisions = vec![
            Decision::Measure(Metric::Refusal),
            RecordChange::Refusal(refusal).into(),
            tell(view.phrases().refusal(refusal, resigning, view.server)),
        ];
        decisions.extend((!resigning).then_some(RecordChange::Orthodox(view.board.len()).into()));
        decisions
    }

    pub fn dismiss(&mut self) {
        self.flow = None;
    }

    pub fn deadline(&self, view: &GameView) -> Option<Time> {
        let flow = self.flow.as_ref()?;
        let is_cooling = flow.step == TakebackStep::ToAsk && !view.has_reached(view.cooldown_until);
        Some(if is_cooling { view.cooldown_until.min(flow.until) } else { flow.until })
    }
}

impl TakebackFlow {
    /// The reason not to propose a takeback, or `None` if there is none.
    fn obstacle(&self, view: &GameView) -> Option<Refusal> {
        if !opponent_timeout::is_worth_asking(view)
            || self.timeout.after(self.opened) - self.opened < SHORTEST_WAIT
        {
            Some(Refusal::NotAsked)
        } else if view.takebacks_off {
            Some(Refusal::TakebacksOff)
        } else {
            (view.cooldown_until >= self.timeout.after(self.opened)).then_some(Refusal::Blocked)
        }
    }

    /// Continues a flow that was started before a restart.
    fn resume(&mut self, offence: &Violation, forbidden: &Forbidden, view: &GameView) -> Vec<Decision> {
        if !offence.explained && !offence.asked {
            return self.explain(forbidden, view.record.notes.offences == 1, ChatTopic::Violation, view);
        }
        let step = match offence {
            Violation { withdrawn: true, .. } => TakebackStep::Withdrawing(Refusal::Ignored),
            Violation { shown: true, .. } => TakebackStep::Waiting,
            _ => TakebackStep::ToAsk,
        };
        self.wait_in(step, view);
        Vec::new()
    }

    /// Explains the forbidden capture. A newcomer's `first` one also repeats the rule, since they may have
    /// missed the greeting.
    fn explain(
        &mut self,
        forbidden: &Forbidden,
        first: bool,
        topic: ChatTopic,
        view: &GameView,
    ) -> Vec<Decision> {
        self.deliver_in(TakebackStep::Explaining, view);
        let reminder = (first && !view.profile.knows_rule && opponent_timeout::is_worth_asking(view))
            .then(|| view.phrases().say("reminder"));
        reminder
            .into_iter()
            .chain([view.phrases().message("forbidden-capture").capture(forbidden).text()])
            .map(|line| topic.tell(line))
            .collect()
    }

    fn ask(&mut self, accepting: bool) -> DecisionsAndCommand {
        self.step = TakebackStep::Sent { accepting };
        DecisionsAndCommand::send_after(vec![RecordChange::Asked.into()], GameCommand::Takeback(true))
    }

    /// Tells the opponent how to accept the takeback. This is skipped if they have already seen a request in
    /// this real-time game.
    fn instruct(&mut self, view: &GameView) -> Vec<Decision> {
        if view.record.notes.requests > 0 && view.record.clock.is_some() {
            self.wait_in(TakebackStep::Waiting, view);
            return vec![RecordChange::Shown.into()];
        }
        self.deliver_in(TakebackStep::Instructing, view);
        vec![
            RecordChange::Shown.into(),
            ChatTopic::Request.tell(view.phrases().say("please-accept")),
            ChatTopic::Request.tell(otherwise(view)),
        ]
    }

    /// Asks the opponent to take the move back themselves. No prompt appears on their page, so they are told
    /// what to press every time.
    fn ask_to_take_back(&mut self, view: &GameView) -> Vec<Decision> {
        self.deliver_in(TakebackStep::Instructing, view);
        vec![
            RecordChange::Asked.into(),
            RecordChange::Shown.into(),
            ChatTopic::Request.tell(view.phrases().say("please-take-back")),
            ChatTopic::Request.tell(otherwise(view)),
        ]
    }

    /// Whether the opponent took the capture back unannounced and made it again. Only their clock shows that.
    fn was_repeated_unannounced(&self, update: &StateUpdate, view: &GameView) -> bool {
        let them = !view.us();
        !view.server.takeback_offers
            && self.step == TakebackStep::Waiting
            && update.previous.time(them) != view.state.time(them)
    }

    fn wait_in(&mut self, step: TakebackStep, view: &GameView) {
        self.step = step;
        self.until = self.timeout.after(view.now);
    }

    fn deliver_in(&mut self, step: TakebackStep, view: &GameView) {
        self.step = step;
        self.until = (view.now + DELIVERY_TIMEOUT).min(self.timeout.limit);
    }
}

/// Says what happens if the capture is not taken back.
fn otherwise(view: &GameView) -> String {
    let id = if view.server.takeback_offers { "unless-accepted" } else { "unless-taken-back" };
    view.phrases().message(id).flag("resigning", view.resigns_on_refusal()).text()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bot::game::fixture::{Fixture, PartOutput};

    const YES: Option<GameCommand> = Some(GameCommand::Takeback(true));

    fn offended() -> (Referee, Fixture) {
        let (mut referee, mut fixture) = (Referee::default(), Fixture::new());
        fixture.show("e4 d5 exd5");
        assert_eq!(fixture.ask(|view| referee.inspect(view)).said.len(), 2);
        (referee, fixture)
    }

    #[test]
    fn each_step_waits_for_the_one_before_and_the_wait_for_the_last() {
        let (mut referee, mut fixture) = offended();
        assert_eq!(fixture.ask(|view| referee.rule(view)), PartOutput::default());
        fixture.now = Time(seconds(10));
        fixture.ask(|view| referee.delivered(ChatTopic::Violation, view));
        assert_eq!(fixture.ask(|view| referee.rule(view)), PartOutput { sent: YES, ..PartOutput::default() });

        fixture.state.btakeback = true;
        fixture.publish();
        assert!(fixture.ask(|view| referee.rule(view)).said[0].starts_with("Please accept my takeback"));
        fixture.now = Time(seconds(20));
        fixture.ask(|view| referee.delivered(ChatTopic::Request, view));
        assert_eq!(referee.deadline(&fixture.view()), Some(Time(seconds(80))));

        fixture.now = Time(seconds(80));
        assert_eq!(fixture.ask(|view| referee.rule(view)).sent, Some(GameCommand::Takeback(false)));
        fixture.state.btakeback = false;
        fixture.publish();
        assert_eq!(fixture.ask(|view| referee.rule(view)).refused, Some(Refusal::Ignored));
    }

    #[test]
    fn an_explanation_that_is_lost_ends_the_case_without_a_request() {
        let (mut referee, mut fixture) = offended();
        referee.undelivered(fixture.now);
        let refused = Some(Refusal::Unexplained);
        assert_eq!(fixture.ask(|view| referee.rule(view)), PartOutput { refused, ..PartOutput::default() });
    }

    #[test]
    fn a_capture_that_was_never_explained_may_be_repeated() {
        let (mut referee, mut fixture) = offended();
        let update = fixture.show("e4 d5");
        fixture.ask(|view| referee.apply_state(&update, view));
        fixture.show("e4 d5 exd5");
        assert_eq!(fixture.ask(|view| referee.inspect(view)).refused, None);
        assert!(referee.is_seeking_takeback());
    }
}
