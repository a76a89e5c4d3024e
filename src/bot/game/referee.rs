//! Holding the trap rule on a server that knows only chess.
//!
//! A forbidden capture on the last ply opens a case, and the bot does not move while one is open. It
//! explains, asks once for a takeback, and waits a bounded time. A case ends when the stream shows the
//! capture gone, or in a refusal. An unanswered request is withdrawn before it counts as refused, so
//! that a late acceptance cannot put our next move on another position.

use std::time::Duration;

use tracing::info;

use super::decision::{Decision, Note, tell};
use super::lane::Outcome;
use super::timing;
use super::view::{Update, View};
use crate::bot::time::seconds;
use crate::bot::{Command, Observation, Offence, Refusal, Time, phrases};
use crate::rules::{self, Forbidden};

const MOST_OFFENCES: u32 = 10;
/// Nobody can answer faster, so with less to spare the bot does not ask.
const SHORTEST_WAIT: Duration = seconds(1);

#[derive(Default)]
pub struct Referee {
    case: Option<Case>,
}

struct Case {
    opened: Time,
    /// The bot's clock at that moment.
    clock: Option<Duration>,
    step: Step,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    ToAsk,
    Proposed,
    /// The offender proposed the takeback first.
    Accepted,
    Withdrawn,
}

impl Referee {
    pub fn has_case(&self) -> bool {
        self.case.is_some()
    }

    /// Whether the next step of a case is the bot's.
    pub fn is_busy(&self, view: &View) -> bool {
        self.deadline(view).is_some_and(|moment| view.has_reached(moment))
    }

    /// Closes the case if a new state has changed the moves, and thanks the opponent for a takeback.
    pub fn follow(&mut self, update: &Update, view: &View) -> Vec<Decision> {
        self.case.take_if(|_| update.change.moved);
        let Some(offence) = update.undone_offence(view) else { return Vec::new() };
        info!("the forbidden capture was taken back");
        let mut decisions = vec![Note::TakenBack.into()];
        decisions.extend(offence.asked.then_some(Note::KnowsRule.into()));
        // A takeback that we proposed removes our own last move too.
        let replays = view.board.len() == update.kept && view.our_turn();
        if view.record.notes.offences == 1 && !view.is_orthodox() {
            decisions.push(tell(phrases::taken_back(replays)));
            decisions.extend(view.hears_opponent().then(|| tell(phrases::SEE_TRAPPED)));
        }
        decisions.extend(replays.then(|| Decision::Replay(update.undone[0].clone())));
        decisions
    }

    /// Looks at the board for a forbidden capture.
    pub fn inspect(&mut self, view: &View) -> Vec<Decision> {
        let capture = view.board.forbidden_capture().filter(|_| !view.is_rule_off() && !self.has_case());
        let Some((index, forbidden)) = capture else { return Vec::new() };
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
        let uci = view.record.plies[ply - 1].uci.clone();
        let same = notes.last_offence.as_ref().filter(|last| last.ply == ply && last.uci == uci);
        let case = self.case.insert(Case { opened: view.now, clock: view.clock(), step: Step::ToAsk });
        if let Some(offence) = same.filter(|offence| !offence.taken_back) {
            // An earlier run has explained it, and perhaps asked.
            case.step = if offence.asked { Step::Proposed } else { Step::ToAsk };
            return Vec::new();
        }
        let why = forbidden.in_hindsight();
        info!("forbidden capture {uci}: {why}");
        let mut decisions = vec![
            Decision::Observe(Observation::ForbiddenCapture),
            Note::Offence(Offence { ply, uci, why: why.clone(), ..Offence::default() }).into(),
        ];
        let refusal = match view.board.positions()[ply - 1].outcome() {
            Some(rules::Outcome::Checkmate { .. }) => Some(Refusal::LeftMate),
            Some(rules::Outcome::Stalemate) => Some(Refusal::LeftStalemate),
            _ if same.is_some() => Some(Refusal::Repeated),
            _ => {
                decisions.push(tell(phrases::offence(&why)));
                let too_many = notes.offences + 1 >= MOST_OFFENCES;
                // The server takes nothing back before the second ply.
                too_many.then_some(Refusal::TooMany).or((ply < 2).then_some(Refusal::Blocked))
            }
        };
        decisions.extend(refusal.map(Decision::Refuse));
        decisions
    }

    /// The next step of an open case. Called only when every earlier command has been settled.
    pub fn rule(&mut self, view: &View) -> Vec<Decision> {
        let Some(case) = &mut self.case else { return Vec::new() };
        let (us, patience) = (view.us(), timing::patience(case.clock, view));
        let deadline = case.opened + patience;
        let refusal = match case.step {
            Step::ToAsk if view.state.offers_takeback(!us) => return case.ask(Step::Accepted, view),
            // A proposal of ours from before the capture is still open, and will serve.
            Step::ToAsk if view.state.offers_takeback(us) => {
                case.step = Step::Proposed;
                return self.rule(view);
            }
            Step::ToAsk if patience < SHORTEST_WAIT => Refusal::NotAsked,
            Step::ToAsk if view.cool_until >= deadline || view.has_reached(deadline) => Refusal::Blocked,
            Step::ToAsk if view.has_reached(view.cool_until) => return case.ask(Step::Proposed, view),
            Step::ToAsk => return Vec::new(),
            Step::Proposed | Step::Accepted if !view.state.offers_takeback(us) => Refusal::Declined,
            Step::Proposed | Step::Accepted if !view.has_reached(deadline) => return Vec::new(),
            _ if view.may_withdraw => {
                case.step = Step::Withdrawn;
                return vec![Decision::Send(Command::Takeback(false))];
            }
            Step::Proposed | Step::Accepted | Step::Withdrawn => Refusal::Ignored,
        };
        vec![Decision::Refuse(refusal)]
    }

    /// Takes the outcome of the case's `takeback/yes`.
    pub fn settled(&mut self, outcome: Outcome, view: &View) -> Option<Decision> {
        let case = self.case.as_mut().filter(|case| case.step != Step::ToAsk)?;
        let overtaken = case.step == Step::Proposed && view.state.offers_takeback(!view.us());
        match outcome {
            Outcome::Done => {}
            Outcome::NoEffect if !overtaken => return Some(Decision::Refuse(Refusal::Blocked)),
            Outcome::NoEffect | Outcome::Lost => case.step = Step::ToAsk,
        }
        None
    }

    /// The rule will not be kept. Says so once, and applies `referee.on_refusal`.
    pub fn refuse(&mut self, refusal: Refusal, view: &View) -> Vec<Decision> {
        let resigning = view.settings.referee.resigns();
        let sequel = if resigning { "resigning" } else { "playing chess" };
        info!(?refusal, "the opponent does not keep the rule; {sequel}");
        self.case = None;
        let mut decisions = vec![
            Decision::Observe(Observation::Refusal),
            Note::Refusal(refusal).into(),
            tell(phrases::refusal(refusal, resigning)),
        ];
        decisions.extend((!resigning).then_some(Note::Orthodox(view.board.len()).into()));
        decisions
    }

    pub fn deadline(&self, view: &View) -> Option<Time> {
        let case = self.case.as_ref()?;
        Some(if case.step == Step::ToAsk {
            view.cool_until
        } else {
            case.opened + timing::patience(case.clock, view)
        })
    }
}

impl Case {
    fn ask(&mut self, step: Step, view: &View) -> Vec<Decision> {
        self.step = step;
        let notes = &view.record.notes;
        let mut decisions = vec![Note::Asked.into(), Decision::Send(Command::Takeback(true))];
        let is_first =
            notes.offences == 1 && notes.last_offence.as_ref().is_some_and(|offence| !offence.asked);
        // Somebody who has accepted one in this game knows what the request means.
        if step == Step::Proposed && is_first {
            decisions.push(tell(phrases::please_take_back(view.settings.referee.resigns())));
        }
        decisions
    }
}
