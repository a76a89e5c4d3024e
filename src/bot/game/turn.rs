//! Chooses the bot's move: searching, pausing before the move, and pondering on the opponent's time.
//!
//! All state here belongs to the current move list, and is discarded when that changes. So a late search result
//! or a resent move is never applied to another position.

use std::time::Duration;

use tracing::{debug, warn};

use super::decision::{Decision, SearchSpec};
use super::model::ChosenMove;
use super::view::GameView;
use crate::bot::time::{millis, seconds};
use crate::bot::{Eval, Metric, Ply, ResignReason, SearchKind, Time};
use crate::engine::{self, Budget, Level, Report, Score};
use crate::rules::Move;

/// How long after its deadline a search is abandoned, if the daemon has not reported it as failed.
const OVERRUN: Duration = millis(500);
/// A game without a running clock that is this close to its deadline does not wait for a slot.
const NEARLY_EXPIRED: Duration = seconds(600);
/// Unlimited games queue for a slot as if they had this much time left.
const UNLIMITED_DEADLINE: Duration = seconds(24 * 3600);
const LONGEST_PONDER: Duration = seconds(60);
/// How often a move that the server rejects is sent.
const ATTEMPTS: u32 = 2;
/// How many different moves the server may reject before the bot resigns.
const MOST_REFUSED: usize = 3;

/// Starts the search for the bot's move, and holds the chosen move until it is time to send it.
#[derive(Default)]
pub struct MovePlanner {
    phase: MovePhase,
    /// The number of plies before the opponent's reply, and the reply that the last search expected.
    expected: Option<(usize, Move)>,
    /// The hash of the position being pondered, and when pondering began.
    ponder: Option<(u64, Time)>,
    /// Time already spent on the current position by pondering.
    head_start: Duration,
    /// The start of the turn in which the bot last sent a move.
    answering_since: Time,
    /// The moves that the server has rejected in this position.
    refused: Vec<Move>,
    /// How often the server has rejected the currently chosen move.
    refusals: u32,
}

/// How far the bot has got with its next move.
#[derive(Default)]
enum MovePhase {
    #[default]
    Idle,
    Thinking {
        overdue: Time,
    },
    PartOutput {
        choice: ChosenMove,
        not_before: Time,
    },
    /// The server has rejected too many moves, so no more are tried.
    Exhausted,
}

impl MovePlanner {
    pub fn choice(&self) -> Option<ChosenMove> {
        if let MovePhase::PartOutput { choice, .. } = self.phase { Some(choice) } else { None }
    }

    /// Drops the searches and the chosen move, because the position or its rules have changed or the game is
    /// over.
    pub fn abandon(&mut self, view: &GameView) -> Vec<Decision> {
        let hit = self.ponder.filter(|&(key, _)| key == view.board.position().key());
        self.head_start = hit.map_or(Duration::ZERO, |(_, since)| view.now - since);
        self.phase = MovePhase::Idle;
        self.refused = Vec::new();
        self.refusals = 0;
        vec![Decision::Stop(SearchKind::Ponder), Decision::Stop(SearchKind::Move)]
    }

    pub fn ponder_stopped(&mut self) {
        self.ponder = None;
    }

    pub fn replay(&mut self, ply: &Ply, view: &GameView) {
        let position = view.board.position();
        if let Some(mv) = position.parse_uci(&ply.uci).ok().filter(|&mv| position.is_legal(mv)) {
            self.decide(mv, ply.eval, view.now, view);
        }
    }

    /// For a game without a running clock that needs a slot to search: its deadline.
    pub fn slot_needed_by(&self, has_to_move: bool, view: &GameView) -> Option<Time> {
        let needs = view.record.clock.is_none()
            && match self.phase {
                MovePhase::Idle => has_to_move && !view.board.position().move_set().is_empty(),
                MovePhase::Thinking { .. } => true,
                MovePhase::PartOutput { .. } | MovePhase::Exhausted => false,
            };
        needs.then(|| view.state_at + view.state.time(view.us()).min(UNLIMITED_DEADLINE))
    }

    /// Starts a search, or abandons one that is overdue. `has_slot` lets a game without a running clock search.
    pub fn think(&mut self, has_to_move: bool, has_slot: bool, view: &GameView) -> Vec<Decision> {
        match self.phase {
            MovePhase::Idle if has_to_move => self.start_thinking(has_slot, view).into_iter().collect(),
            MovePhase::Thinking { overdue } if view.has_reached(overdue) => {
                [Decision::Stop(SearchKind::Move)].into_iter().chain(self.searched(None, view)).collect()
            }
            _ if !view.our_turn() => self.ponder(view).into_iter().collect(),
            _ => Vec::new(),
        }
    }

    /// Takes the result of the search. Without a `report`, a fallback move is chosen.
    pub fn searched(&mut self, report: Option<&Report>, view: &GameView) -> Option<Decision> {
        let position = view.board.position();
        let best = report
            .and_then(Report::best_move)
            .filter(|mv| position.is_legal(*mv) && !self.refused.contains(mv));
        let Some((report, mv)) = report.zip(best) else {
            warn!("the search gave no move in time; playing a fallback");
            self.phase = MovePhase::Idle;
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
        self.decide(mv, eval, view.turn_began + pause(mv, report.doubt, view), view);
        None
    }

    /// The move to send now, if any. It is returned again until the stream shows it.
    pub fn next_move(&mut self, view: &GameView) -> Option<Move> {
        let MovePhase::PartOutput { choice, not_before } = self.phase else { return None };
        view.has_reached(not_before).then(|| {
            self.answering_since = view.turn_began;
            choice.mv
        })
    }

    /// Call when the server received the move but did not play it. The move is sent once more, then another is
    /// chosen.
    pub fn move_refused(&mut self, view: &GameView) -> Option<Decision> {
        let mv = self.choice()?.mv;
        self.refusals += 1;
        if self.refusals < ATTEMPTS {
            return None;
        }
        self.refused.push(mv);
        let is_exhausted = self.refused.len() >= MOST_REFUSED || self.untried(view).is_empty();
        let sequel = if is_exhausted { "leaving the game" } else { "trying another move" };
        warn!("the server keeps rejecting the move {}; {sequel}", view.board.position().uci(mv));
        self.phase = if is_exhausted { MovePhase::Exhausted } else { MovePhase::Idle };
        self.refusals = 0;
        is_exhausted.then_some(Decision::Leave(ResignReason::MovesRefused))
    }

    /// The metric for a move that the stream showed `lag` after it was sent.
    pub fn move_shown(&self, lag: Duration, now: Time) -> Metric {
        Metric::MovePlayed { reply: now - self.answering_since, lag }
    }

    pub fn deadline(&self, view: &GameView) -> Option<Time> {
        match self.phase {
            MovePhase::Idle => {
                (view.our_turn() && view.record.clock.is_none()).then(|| search_anyway_at(view))
            }
            MovePhase::Thinking { overdue } => Some(overdue),
            MovePhase::PartOutput { not_before, .. } => Some(not_before),
            MovePhase::Exhausted => None,
        }
    }

    fn untried(&self, view: &GameView) -> Vec<Move> {
        view.board.position().move_set().iter().filter(|mv| !self.refused.contains(mv)).collect()
    }

    fn decide(&mut self, mv: Move, eval: Option<Eval>, not_before: Time, view: &GameView) {
        self.phase =
            MovePhase::PartOutput { choice: ChosenMove { ply: view.board.len(), mv, eval }, not_before };
    }

    fn start_thinking(&mut self, has_slot: bool, view: &GameView) -> Option<Decision> {
        let moves = view.board.position().move_set();
        if moves.len() <= 1 {
            self.decide(moves.iter().next()?, None, view.now, view);
            return None;
        }
        if view.record.clock.is_none() && !has_slot && !view.has_reached(search_anyway_at(view)) {
            return None;
        }
        let mut budget = view.move_time().budget();
        budget.soft -= self.head_start.min(budget.soft / 2);
        let due = view.now + budget.hard;
        self.phase = MovePhase::Thinking { overdue: due + OVERRUN };
        let among = if self.refused.is_empty() { Vec::new() } else { self.untried(view) };
        Some(
            SearchSpec {
                among,
                due,
                ..SearchSpec::new(view.board.clone(), view.record.level, budget, SearchKind::Move)
            }
            .into(),
        )
    }

    /// Ponders the position after the expected reply. Only level 20 keeps its transposition table between
    /// searches.
    fn ponder(&mut self, view: &GameView) -> Option<Decision> {
        let (_, reply) = self.expected.take().filter(|&(ply, _)| ply == view.board.len())?;
        let wanted = view.settings.ponder && view.record.level == Level::MAX && view.record.clock.is_some();
        if !wanted || !view.board.position().is_legal(reply) {
            return None;
        }
        let mut board = view.board.clone();
        board.push(reply).ok().filter(|()| board.outcome().is_none())?;
        self.ponder = Some((board.position().key(), view.now));
        Some(SearchSpec::new(board, Level::MAX, Budget::fixed(LONGEST_PONDER), SearchKind::Ponder).into())
    }
}

/// How long after the turn began `mv` should be sent. The top level never pauses.
fn pause(mv: Move, doubt: f32, view: &GameView) -> Duration {
    if view.record.level == Level::MAX {
        return Duration::ZERO;
    }
    let is_recapture = view.board.plies().next_back().is_some_and(|last| {
        last.before.victim(last.mv).is_some() && view.board.position().victim(mv) == Some(last.mv.to)
    });
    view.move_time().pause(is_recapture, doubt, view.record.seed)
}

/// When a game without a running clock stops waiting for a slot, and searches without one.
fn search_anyway_at(view: &GameView) -> Time {
    view.state_at + view.state.time(view.us()).saturating_sub(NEARLY_EXPIRED)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bot::game::fixture::Fixture;

    #[test]
    fn an_overdue_search_gives_a_fallback_move_which_a_new_position_discards() {
        let (mut turn, mut fixture) = (MovePlanner::default(), Fixture::new());
        fixture.show("e4");
        assert!(turn.think(false, true, &fixture.view()).is_empty());
        assert!(matches!(turn.think(true, true, &fixture.view())[..], [Decision::Search(_)]));
        assert_eq!(turn.next_move(&fixture.view()), None);
        fixture.now = turn.deadline(&fixture.view()).unwrap();
        assert!(matches!(turn.think(true, true, &fixture.view())[0], Decision::Stop(SearchKind::Move)));
        assert!(
            turn.next_move(&fixture.view()).is_some_and(|mv| fixture.view().board.position().is_legal(mv))
        );
        turn.abandon(&fixture.view());
        assert_eq!(turn.next_move(&fixture.view()), None);
    }
}
