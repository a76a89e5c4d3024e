//! From the bot's turn to its move: searching, pausing, and thinking on the opponent's time.
//!
//! Whatever is held here belongs to the current move list, and is thrown away when that changes. So
//! a late search result or a repeated move can never be meant for another position.

use std::time::Duration;

use tracing::{debug, warn};

use super::decision::{Decision, Job, Search};
use super::facts::Choice;
use super::timing;
use super::view::View;
use crate::bot::time::{millis, seconds};
use crate::bot::{Eval, Metric, Ply, Purpose, ResignReason, Time};
use crate::engine::{self, Budget, Level, Report, Score};
use crate::rules::Move;

/// How long after its deadline a search is given up, should the shell not report it failed.
const OVERRUN: Duration = millis(500);
/// A game without a running clock that is this close to its deadline does not wait for a slot.
const NEARLY_EXPIRED: Duration = seconds(600);
/// Unlimited games queue for a slot as if they had this long.
const UNHURRIED: Duration = seconds(24 * 3600);
const LONGEST_PONDER: Duration = seconds(60);
/// How often a move that the server refuses is sent, and how many moves are tried.
const ATTEMPTS: u32 = 2;
const MOST_REFUSED: usize = 3;

#[derive(Default)]
pub struct Turn {
    phase: Phase,
    /// The reply that the last search expected, and the length of the game before it.
    expected: Option<(usize, Move)>,
    /// The key of the position being searched on the opponent's time, and since when.
    ponder: Option<(u64, Time)>,
    /// Time already spent on the current position by pondering.
    head_start: Duration,
    /// When the turn began whose move was last sent.
    answering_since: Time,
    /// The moves that the server will not take, and how often it has refused the present one.
    refused: Vec<Move>,
    refusals: u32,
}

#[derive(Default)]
enum Phase {
    #[default]
    Idle,
    Thinking {
        overdue: Time,
    },
    Decided {
        choice: Choice,
        not_before: Time,
    },
    /// Nothing is left to try.
    Spent,
}

impl Turn {
    pub fn choice(&self) -> Option<Choice> {
        if let Phase::Decided { choice, .. } = self.phase { Some(choice) } else { None }
    }

    /// The position or its rules have changed, or the game is over.
    pub fn abandon(&mut self, view: &View) -> Vec<Decision> {
        let hit = self.ponder.filter(|&(key, _)| key == view.board.position().key());
        self.head_start = hit.map_or(Duration::ZERO, |(_, since)| view.now - since);
        (self.phase, self.refused, self.refusals) = (Phase::Idle, Vec::new(), 0);
        vec![Decision::Stop(Job::Ponder), Decision::Stop(Job::Move)]
    }

    pub fn ponder_stopped(&mut self) {
        self.ponder = None;
    }

    pub fn replay(&mut self, ply: &Ply, view: &View) {
        let position = view.board.position();
        if let Some(mv) = position.parse_uci(&ply.uci).ok().filter(|&mv| position.is_legal(mv)) {
            self.decide(mv, ply.eval, view.now, view);
        }
    }

    /// The deadline of a game without a running clock, while it has thinking to do.
    pub fn slot_needed_by(&self, has_to_move: bool, view: &View) -> Option<Time> {
        let needs = view.record.clock.is_none()
            && match self.phase {
                Phase::Idle => has_to_move && !view.board.position().move_set().is_empty(),
                Phase::Thinking { .. } => true,
                Phase::Decided { .. } | Phase::Spent => false,
            };
        needs.then(|| view.state_at + view.state.time(view.us()).min(UNHURRIED))
    }

    /// Starts or gives up a search. `has_slot` lets a game without a running clock think.
    pub fn think(&mut self, has_to_move: bool, has_slot: bool, view: &View) -> Vec<Decision> {
        match self.phase {
            Phase::Idle if has_to_move => self.start_thinking(has_slot, view).into_iter().collect(),
            Phase::Thinking { overdue } if view.has_reached(overdue) => {
                [Decision::Stop(Job::Move)].into_iter().chain(self.searched(None, view)).collect()
            }
            _ if !view.our_turn() => self.ponder(view).into_iter().collect(),
            _ => Vec::new(),
        }
    }

    /// Takes a search's report, or the news that there will be none.
    pub fn searched(&mut self, report: Option<&Report>, view: &View) -> Option<Decision> {
        let position = view.board.position();
        let best = report
            .and_then(Report::best_move)
            .filter(|mv| position.is_legal(*mv) && !self.refused.contains(mv));
        let Some((report, mv)) = report.zip(best) else {
            warn!("the search gave no move in time; playing a fallback");
            self.phase = Phase::Idle;
            let fallback = engine::fallback(view.board).filter(|mv| !self.refused.contains(mv));
            if let Some(mv) = fallback.or_else(|| self.untried(view).pop()) {
                self.decide(mv, None, view.now, view);
            }
            return Some(Decision::Measure(Metric::FallbackMove));
        };
        debug!(san = position.san(mv), depth = report.depth, nodes = report.nodes, "decided");
        self.expected = report.ponder_move().map(|reply| (view.board.len() + 1, reply));
        let eval = report.score().map(|score| match score {
            Score::Centipawns(score) => Eval::Centipawns(score),
            Score::Mate(moves) => Eval::Mate(moves),
        });
        self.decide(mv, eval, view.turn_began + timing::pause(mv, report.doubt, view), view);
        None
    }

    /// The move to send. It is given again for as long as the stream does not show it.
    pub fn next_move(&mut self, view: &View) -> Option<Move> {
        let Phase::Decided { choice, not_before } = self.phase else { return None };
        view.has_reached(not_before).then(|| {
            self.answering_since = view.turn_began;
            choice.mv
        })
    }

    /// The server has had the move and not played it. It is sent once more, then another is sought.
    pub fn move_refused(&mut self, view: &View) -> Option<Decision> {
        let mv = self.choice()?.mv;
        self.refusals += 1;
        if self.refusals < ATTEMPTS {
            return None;
        }
        self.refused.push(mv);
        let is_spent = self.refused.len() >= MOST_REFUSED || self.untried(view).is_empty();
        let sequel = if is_spent { "leaving the game" } else { "trying another move" };
        warn!("the server will not take {}; {sequel}", view.board.position().uci(mv));
        (self.phase, self.refusals) = (if is_spent { Phase::Spent } else { Phase::Idle }, 0);
        is_spent.then_some(Decision::Leave(ResignReason::MovesRefused))
    }

    /// The stream has shown a move `lag` after it was sent.
    pub fn move_shown(&self, lag: Duration, now: Time) -> Metric {
        Metric::MovePlayed { reply: now - self.answering_since, lag }
    }

    pub fn deadline(&self, view: &View) -> Option<Time> {
        match self.phase {
            Phase::Idle => (view.our_turn() && view.record.clock.is_none()).then(|| last_call(view)),
            Phase::Thinking { overdue } => Some(overdue),
            Phase::Decided { not_before, .. } => Some(not_before),
            Phase::Spent => None,
        }
    }

    fn untried(&self, view: &View) -> Vec<Move> {
        view.board.position().move_set().iter().filter(|mv| !self.refused.contains(mv)).collect()
    }

    fn decide(&mut self, mv: Move, eval: Option<Eval>, not_before: Time, view: &View) {
        self.phase = Phase::Decided { choice: Choice { ply: view.board.len(), mv, eval }, not_before };
    }

    fn start_thinking(&mut self, has_slot: bool, view: &View) -> Option<Decision> {
        let moves = view.board.position().move_set();
        if moves.len() <= 1 {
            self.decide(moves.iter().next()?, None, view.now, view);
            return None;
        }
        if view.record.clock.is_none() && !has_slot && !view.has_reached(last_call(view)) {
            return None;
        }
        let mut budget = timing::budget(view);
        budget.soft -= self.head_start.min(budget.soft / 2);
        let due = view.now + budget.hard;
        self.phase = Phase::Thinking { overdue: due + OVERRUN };
        let among = if self.refused.is_empty() { Vec::new() } else { self.untried(view) };
        Some(
            Search {
                among,
                ..Search::new(view.board.clone(), view.record.level, budget, Purpose::Move { due })
            }
            .into(),
        )
    }

    /// Searches the position after the expected reply. Only level 20 keeps its table between searches.
    fn ponder(&mut self, view: &View) -> Option<Decision> {
        let (_, reply) = self.expected.take().filter(|&(ply, _)| ply == view.board.len())?;
        let wanted = view.settings.ponder && view.record.level == Level::MAX && view.record.clock.is_some();
        if !wanted || !view.board.position().is_legal(reply) {
            return None;
        }
        let mut board = view.board.clone();
        board.push(reply).ok().filter(|()| board.outcome().is_none())?;
        self.ponder = Some((board.position().key(), view.now));
        Some(Search::new(board, Level::MAX, Budget::fixed(LONGEST_PONDER), Purpose::Ponder).into())
    }
}

fn last_call(view: &View) -> Time {
    view.state_at + view.state.time(view.us()).saturating_sub(NEARLY_EXPIRED)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bot::game::bench::Bench;

    #[test]
    fn an_overdue_search_gives_a_fallback_move_which_a_new_position_discards() {
        let (mut turn, mut bench) = (Turn::default(), Bench::new());
        bench.show("e4");
        assert!(turn.think(false, true, &bench.view()).is_empty());
        assert!(matches!(turn.think(true, true, &bench.view())[..], [Decision::Search(_)]));
        assert_eq!(turn.next_move(&bench.view()), None);
        bench.now = turn.deadline(&bench.view()).unwrap();
        assert!(matches!(turn.think(true, true, &bench.view())[0], Decision::Stop(Job::Move)));
        assert!(turn.next_move(&bench.view()).is_some_and(|mv| bench.view().board.position().is_legal(mv)));
        turn.abandon(&bench.view());
        assert_eq!(turn.next_move(&bench.view()), None);
    }
}
