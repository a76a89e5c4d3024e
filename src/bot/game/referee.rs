//! Holding the trap rule on a server that knows only chess.
//!
//! A forbidden capture on the last ply opens a case, and the bot does not move while one is open. Each
//! [`Step`] waits for the one before it to be proved, so nobody meets a request without its reason, is
//! asked to accept one that is not there, or loses time to a line that has not arrived.
//!
//! A case ends when the stream shows the capture gone, or in a refusal. An unanswered request is
//! withdrawn first, so that a late acceptance cannot put our next move on another position.
//!
//! Where the server has no takeback offers, the opponent is asked to take the capture back themselves. That
//! server does not announce a takeback, so the game is fetched afresh before the rule is given up.

use std::time::Duration;

use tracing::info;

use super::decision::{Decision, Note, Topic, tell};
use super::lane::Outcome;
use super::timing::{self, Patience, SHORTEST_WAIT};
use super::view::{Update, View};
use crate::bot::time::{seconds, share_of};
use crate::bot::{GameCommand, Metric, Refusal, Time, Violation, phrases};
use crate::rules::{self, Forbidden};

const MOST_OFFENCES: u32 = 10;
/// How long lines have to be delivered: the minute's pause after a 429, and a little more.
const DELIVERY: Duration = seconds(75);
/// The longest wait for a fresh state. The server may take six seconds to allow a new stream.
const VERIFICATION: Duration = seconds(10);

#[derive(Default)]
pub struct Referee {
    case: Option<Case>,
}

struct Case {
    opened: Time,
    patience: Patience,
    step: Step,
    /// When the step is given up.
    until: Time,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    /// The explanation is on its way.
    Explaining,
    /// It has arrived, and the request may go.
    ToAsk,
    /// `takeback/yes` has gone, as a proposal or to accept the offender's own.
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
    pub fn has_case(&self) -> bool {
        self.case.is_some()
    }

    /// Whether the next step of a case is the bot's.
    pub fn is_busy(&self, view: &View) -> bool {
        self.case.as_ref().is_some_and(|case| case.step != Step::Waiting || view.has_reached(case.until))
    }

    /// Closes the case if a new state has changed the moves, and thanks the opponent for a takeback.
    pub fn follow(&mut self, update: &Update, view: &View) -> Vec<Decision> {
        self.case.take_if(|_| update.change.moved);
        if self.case.as_ref().is_some_and(|case| case.was_repeated_unannounced(update, view)) {
            return vec![Decision::Refuse(Refusal::Repeated)];
        }
        let Some(offence) = update.undone_offence(view) else { return Vec::new() };
        info!("the forbidden capture was taken back");
        let mut decisions = vec![Note::TakenBack.into()];
        decisions.extend(offence.asked.then_some(Note::KnowsRule.into()));
        // A takeback that we proposed removes our own last move too.
        let is_fresh = view.board.len() == update.kept;
        let replays = is_fresh && view.our_turn();
        if is_fresh && view.record.notes.offences == 1 && !view.is_rule_off() {
            decisions.push(Topic::Position.tell(phrases::taken_back(replays)));
            decisions.extend(view.hears_opponent().then(|| tell(phrases::SEE_TRAPPED)));
        }
        decisions.extend(replays.then(|| Decision::Replay(update.undone[0].clone())));
        decisions
    }

    /// Looks at the board for a forbidden capture.
    pub fn inspect(&mut self, view: &View) -> Vec<Decision> {
        let is_settled = view.is_rule_off() || view.record.notes.left.is_some() || self.has_case();
        let Some((index, forbidden)) = view.board.forbidden_capture().filter(|_| !is_settled) else {
            return Vec::new();
        };
        let is_last = index + 1 == view.board.len();
        let is_ours = view.is_ours(view.board.positions()[index].side_to_move());
        if is_last && !is_ours && !view.enforced {
            return self.open_case(&forbidden, view);
        }
        // Play has gone on, so an earlier run must have let it stand; or a repeated move went astray.
        let apology = (is_last && is_ours).then(|| tell(phrases::OWN_FORBIDDEN_CAPTURE));
        [Note::Orthodox(index + 1).into()].into_iter().chain(apology).collect()
    }

    fn open_case(&mut self, forbidden: &Forbidden, view: &View) -> Vec<Decision> {
        let (ply, notes) = (view.board.len(), &view.record.notes);
        let (uci, why) = (view.record.plies[ply - 1].uci.clone(), forbidden.in_hindsight());
        let same = notes.last_offence.as_ref().filter(|last| last.ply == ply && last.uci == uci);
        let case = self.case.insert(Case {
            opened: view.now,
            patience: Patience::new(view),
            step: Step::Explaining,
            until: view.now,
        });
        if let Some(offence) = same.filter(|offence| !offence.taken_back) {
            return case.resume(offence, view);
        }
        info!("forbidden capture {uci}: {why}");
        let mut decisions = vec![
            Decision::Measure(Metric::ForbiddenCapture),
            Note::Violation(Violation { ply, uci, why: why.clone(), ..Violation::default() }).into(),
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
            let topic =
                if refusal.or(case.obstacle(view)).is_some() { Topic::Position } else { Topic::Violation };
            decisions.extend(case.explain(&why, notes.offences == 0, topic, view));
        }
        decisions.extend(refusal.map(Decision::Refuse));
        decisions
    }

    /// Decides whether the stream must be reopened, because time is up and a takeback would not have shown.
    pub fn check_stream(&mut self, view: &View) -> bool {
        let Some(case) = &mut self.case else { return false };
        let refusal = match case.step {
            _ if view.server.takeback_offers || !view.has_reached(case.until) => return false,
            Step::Waiting => Refusal::Ignored,
            Step::Instructing => Refusal::Unexplained,
            _ => return false,
        };
        case.step = Step::Verifying(refusal);
        case.until = view.now + share_of(view.clock(), 4, Duration::ZERO, VERIFICATION);
        true
    }

    /// The stream has been reopened, and its state is about to be followed.
    pub fn stream_reopened(&mut self, now: Time) {
        if let Some(case) = self.case.as_mut().filter(|case| matches!(case.step, Step::Verifying(_))) {
            case.until = now;
        }
    }

    /// The next step of an open case. Called only when every earlier command has been settled.
    pub fn rule(&mut self, view: &View) -> Vec<Decision> {
        let Some(case) = &mut self.case else { return Vec::new() };
        let (we_propose, they_propose) =
            (view.state.offers_takeback(view.us()), view.state.offers_takeback(!view.us()));
        let expired = view.has_reached(case.until);
        let refusal = match (case.step, case.obstacle(view)) {
            (Step::Explaining | Step::ToAsk, _) if they_propose => return case.ask(true),
            // A proposal of ours from before is still open, and will serve.
            (Step::ToAsk | Step::Sent { .. }, _) if we_propose => return case.instruct(view),
            (Step::Explaining | Step::ToAsk, Some(obstacle)) => obstacle,
            (Step::Explaining, None) if expired => Refusal::Unexplained,
            (Step::ToAsk, None) if !view.server.takeback_offers => return case.ask_to_take_back(view),
            (Step::Verifying(refusal), _) if expired => refusal,
            _ if !view.server.takeback_offers => return Vec::new(),
            (Step::ToAsk, None) if expired => Refusal::Blocked,
            (Step::ToAsk, None) if view.has_reached(view.cool_until) => return case.ask(false),
            (Step::Sent { .. } | Step::Instructing | Step::Waiting, _) if !we_propose => Refusal::Declined,
            (Step::Instructing, _) if expired => Refusal::Unexplained,
            (Step::Waiting, _) if expired => Refusal::Ignored,
            (Step::Withdrawing(refusal), _) => refusal,
            _ => return Vec::new(),
        };
        if view.may_withdraw {
            case.step = Step::Withdrawing(refusal);
            return vec![Note::Withdrawn.into(), Decision::Send(GameCommand::Takeback(false))];
        }
        vec![Decision::Refuse(refusal)]
    }

    /// Takes the outcome of the case's `takeback/yes`.
    pub fn settled(&mut self, outcome: Outcome, view: &View) -> Option<Decision> {
        let case = self.case.as_mut()?;
        let Step::Sent { accepting } = case.step else { return None };
        let overtaken = !accepting && view.state.offers_takeback(!view.us());
        match outcome {
            Outcome::Done => {}
            Outcome::NoEffect if !overtaken => return Some(Decision::Refuse(Refusal::Blocked)),
            Outcome::NoEffect | Outcome::Lost => case.step = Step::ToAsk,
        }
        None
    }

    /// All that the referee had to say about `topic` has been delivered.
    pub fn delivered(&mut self, topic: Topic, view: &View) -> Option<Decision> {
        match (&mut self.case, topic) {
            (Some(case), Topic::Violation) if case.step == Step::Explaining => {
                case.wait_in(Step::ToAsk, view)
            }
            (Some(case), Topic::Request) if case.step == Step::Instructing => {
                case.wait_in(Step::Waiting, view)
            }
            _ => {}
        }
        (topic == Topic::Violation).then_some(Note::Explained.into())
    }

    /// A line of the referee's will never be delivered.
    pub fn undelivered(&mut self, now: Time) {
        if let Some(case) =
            self.case.as_mut().filter(|case| matches!(case.step, Step::Explaining | Step::Instructing))
        {
            case.until = now;
        }
    }

    /// The rule will not be kept. Says so once, and applies `referee.on_refusal`.
    pub fn refuse(&mut self, refusal: Refusal, view: &View) -> Vec<Decision> {
        let resigning = view.resigns_on_refusal();
        let sequel = if resigning { "resigning" } else { "playing chess" };
        info!(refusal = refusal.name(), "the rule is given up ({}); {sequel}", refusal.describe());
        self.dismiss();
        let mut decisions = vec![
            Decision::Measure(Metric::Refusal),
            Note::Refusal(refusal).into(),
            tell(phrases::refusal(refusal, resigning, view.server)),
        ];
        decisions.extend((!resigning).then_some(Note::Orthodox(view.board.len()).into()));
        decisions
    }

    pub fn dismiss(&mut self) {
        self.case = None;
    }

    pub fn deadline(&self, view: &View) -> Option<Time> {
        let case = self.case.as_ref()?;
        let is_cooling = case.step == Step::ToAsk && !view.has_reached(view.cool_until);
        Some(if is_cooling { view.cool_until.min(case.until) } else { case.until })
    }
}

impl Case {
    /// Why a takeback will not be proposed, if it will not.
    fn obstacle(&self, view: &View) -> Option<Refusal> {
        if !timing::is_worth_asking(view) || self.patience.after(self.opened) - self.opened < SHORTEST_WAIT {
            Some(Refusal::NotAsked)
        } else if view.takebacks_off {
            Some(Refusal::TakebacksOff)
        } else {
            (view.cool_until >= self.patience.after(self.opened)).then_some(Refusal::Blocked)
        }
    }

    /// Takes up a case that an earlier run has opened.
    fn resume(&mut self, offence: &Violation, view: &View) -> Vec<Decision> {
        if !offence.explained && !offence.asked {
            return self.explain(&offence.why, view.record.notes.offences == 1, Topic::Violation, view);
        }
        let step = match offence {
            Violation { withdrawn: true, .. } => Step::Withdrawing(Refusal::Ignored),
            Violation { shown: true, .. } => Step::Waiting,
            _ => Step::ToAsk,
        };
        self.wait_in(step, view);
        Vec::new()
    }

    /// The greeting may have gone unread, so a newcomer's `first` offence brings the rule again.
    fn explain(&mut self, why: &str, first: bool, topic: Topic, view: &View) -> Vec<Decision> {
        self.deliver_in(Step::Explaining, view);
        let reminder = (first && !view.memory.knows_rule && timing::is_worth_asking(view))
            .then(|| phrases::REMINDER.to_owned());
        reminder.into_iter().chain([phrases::offence(why)]).map(|line| topic.tell(line)).collect()
    }

    fn ask(&mut self, accepting: bool) -> Vec<Decision> {
        self.step = Step::Sent { accepting };
        vec![Note::Asked.into(), Decision::Send(GameCommand::Takeback(true))]
    }

    /// Somebody who has met a request in this game knows where to press, unless that was days ago.
    fn instruct(&mut self, view: &View) -> Vec<Decision> {
        if view.record.notes.requests > 0 && view.record.clock.is_some() {
            self.wait_in(Step::Waiting, view);
            return vec![Note::Shown.into()];
        }
        self.deliver_in(Step::Instructing, view);
        let otherwise = phrases::unless_taken_back(view.resigns_on_refusal(), view.server);
        vec![Note::Shown.into(), Topic::Request.tell(phrases::PLEASE_ACCEPT), Topic::Request.tell(otherwise)]
    }

    /// No prompt appears on the opponent's page, so they are told what to press every time.
    fn ask_to_take_back(&mut self, view: &View) -> Vec<Decision> {
        self.deliver_in(Step::Instructing, view);
        let otherwise = phrases::unless_taken_back(view.resigns_on_refusal(), view.server);
        vec![
            Note::Asked.into(),
            Note::Shown.into(),
            Topic::Request.tell(phrases::PLEASE_TAKE_BACK),
            Topic::Request.tell(otherwise),
        ]
    }

    /// Whether the opponent took the capture back unannounced and made it again. Only their clock shows that.
    fn was_repeated_unannounced(&self, update: &Update, view: &View) -> bool {
        let them = !view.us();
        !view.server.takeback_offers
            && self.step == Step::Waiting
            && update.previous.time(them) != view.state.time(them)
    }

    fn wait_in(&mut self, step: Step, view: &View) {
        (self.step, self.until) = (step, self.patience.after(view.now));
    }

    fn deliver_in(&mut self, step: Step, view: &View) {
        (self.step, self.until) = (step, (view.now + DELIVERY).min(self.patience.limit));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bot::game::bench::{Bench, Done};

    const YES: Option<GameCommand> = Some(GameCommand::Takeback(true));

    fn offended() -> (Referee, Bench) {
        let (mut referee, mut bench) = (Referee::default(), Bench::new());
        bench.show("e4 d5 exd5");
        assert_eq!(bench.ask(|view| referee.inspect(view)).said.len(), 2);
        (referee, bench)
    }

    #[test]
    fn each_step_waits_for_the_one_before_and_the_wait_for_the_last() {
        let (mut referee, mut bench) = offended();
        assert_eq!(bench.ask(|view| referee.rule(view)), Done::default());
        bench.now = Time(seconds(10));
        bench.ask(|view| referee.delivered(Topic::Violation, view));
        assert_eq!(bench.ask(|view| referee.rule(view)), Done { sent: YES, ..Done::default() });

        bench.state.btakeback = true;
        bench.publish();
        assert_eq!(bench.ask(|view| referee.rule(view)).said[0], phrases::PLEASE_ACCEPT);
        bench.now = Time(seconds(20));
        bench.ask(|view| referee.delivered(Topic::Request, view));
        assert_eq!(referee.deadline(&bench.view()), Some(Time(seconds(80))));

        bench.now = Time(seconds(80));
        assert_eq!(bench.ask(|view| referee.rule(view)).sent, Some(GameCommand::Takeback(false)));
        bench.state.btakeback = false;
        bench.publish();
        assert_eq!(bench.ask(|view| referee.rule(view)).refused, Some(Refusal::Ignored));
    }

    #[test]
    fn an_explanation_that_is_lost_ends_the_case_without_a_request() {
        let (mut referee, mut bench) = offended();
        referee.undelivered(bench.now);
        let refused = Some(Refusal::Unexplained);
        assert_eq!(bench.ask(|view| referee.rule(view)), Done { refused, ..Done::default() });
    }

    #[test]
    fn a_capture_that_was_never_explained_may_be_repeated() {
        let (mut referee, mut bench) = offended();
        let update = bench.show("e4 d5");
        bench.ask(|view| referee.follow(&update, view));
        bench.show("e4 d5 exd5");
        assert_eq!(bench.ask(|view| referee.inspect(view)).refused, None);
        assert!(referee.has_case());
    }
}
