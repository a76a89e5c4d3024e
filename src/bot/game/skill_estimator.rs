//! Rates a new opponent's moves for the adaptive difficulty, one at a time and only after the bot has replied to
//! them.

use std::mem;

use super::decision::{Decision, RecordChange, SearchSpec};
use super::view::GameView;
use crate::bot::SearchKind;
use crate::bot::adaptive::{self, JUDGE, JUDGED_GAMES, JUDGED_PLIES};
use crate::bot::time::millis;
use crate::engine::{Budget, Report, Score};
use crate::rules::{Game, Move};

/// Compares the opponent's moves with the engine's best moves.
#[derive(Default)]
pub struct SkillEstimator {
    /// The first ply that has not been examined yet.
    next: usize,
    waiting: PendingSearch,
}

/// The search whose result the estimator is waiting for.
#[derive(Default)]
enum PendingSearch {
    #[default]
    Nothing,
    /// The search for the best move on `board`, where the opponent played `played`.
    Best { board: Game, played: Move },
    /// The search for the score of the opponent's move.
    Played { best: Score },
}

impl SkillEstimator {
    /// Starts judging the opponent's next unjudged move, unless a search is already running.
    pub fn examine(&mut self, view: &GameView) -> Option<Decision> {
        let is_new = view.profile_is_stored && view.profile.results.len() < JUDGED_GAMES;
        let is_wanted = view.record.notes.adaptive && is_new;
        if !is_wanted
            || view.is_rule_off()
            || view.is_contested()
            || !matches!(self.waiting, PendingSearch::Nothing)
        {
            return None;
        }
        let answered = view.board.len().saturating_sub(1).min(JUDGED_PLIES.end);
        let mut plies = view.board.plies().enumerate().take(answered).skip(self.next.max(JUDGED_PLIES.start));
        let (index, ply) = plies.find(|(index, ply)| {
            let is_their_own = !view.is_ours(ply.before.side_to_move())
                && view.hinted_plies().all(|hinted| hinted != *index);
            is_their_own && ply.before.move_set().len() > 1
        })?;
        let mut board = view.board.clone();
        board.truncate(index);
        self.next = index + 1;
        self.waiting = PendingSearch::Best { board: board.clone(), played: ply.mv };
        Some(search(board, JUDGE.1).into())
    }

    /// Takes a search's report. Without one, the move goes unjudged.
    pub fn searched(&mut self, report: Option<&Report>) -> Option<Decision> {
        let waiting = mem::take(&mut self.waiting);
        let (mv, score) = (report?.best_move()?, report?.score()?);
        match waiting {
            PendingSearch::Best { .. } if !adaptive::is_open(score) => None,
            PendingSearch::Best { played, .. } if played == mv => Some(RecordChange::Judged(0).into()),
            PendingSearch::Best { board, played } => {
                self.waiting = PendingSearch::Played { best: score };
                Some(SearchSpec { among: vec![played], ..search(board, JUDGE.1 / 2) }.into())
            }
            PendingSearch::Played { best } => Some(RecordChange::Judged(adaptive::error(best, score)).into()),
            PendingSearch::Nothing => None,
        }
    }
}

fn search(board: Game, nodes: u64) -> SearchSpec {
    // The node limit ends the search long before the time limit does.
    SearchSpec {
        nodes: Some(nodes),
        ..SearchSpec::new(board, JUDGE.0, Budget::fixed(millis(500)), SearchKind::SkillEstimate)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bot::game::fixture::Fixture;

    #[test]
    fn a_move_is_judged_once_it_is_answered_and_only_once() {
        let (mut skill_estimator, mut fixture) = (SkillEstimator::default(), Fixture::adaptive());
        fixture.show("d4 d5 Nc3 Nc6 a3");
        assert!(skill_estimator.examine(&fixture.view()).is_none());
        fixture.show("d4 d5 Nc3 Nc6 a3 a6");
        let Some(Decision::Search(first)) = skill_estimator.examine(&fixture.view()) else {
            panic!("no search")
        };
        let [better, played] = ["e3", "a3"].map(|san| first.board.position().parse_move(san).unwrap());

        let second = skill_estimator.searched(Some(&Report::of_move(better, Score::Centipawns(50))));
        assert!(matches!(second, Some(Decision::Search(search)) if search.among == [played]));
        let verdict = skill_estimator.searched(Some(&Report::of_move(played, Score::Centipawns(-50))));
        assert!(matches!(verdict, Some(Decision::Record(RecordChange::Judged(10)))));
        assert!(skill_estimator.examine(&fixture.view()).is_none());
    }

    #[test]
    fn nothing_is_judged_at_a_fixed_level() {
        let mut fixture = Fixture::new();
        fixture.show("d4 d5 Nc3 Nc6 a3 a6");
        assert!(SkillEstimator::default().examine(&fixture.view()).is_none());
    }
}
