//! Judges a new opponent's moves for `adaptive`, one at a time and only after the bot has answered them.

use std::mem;

use super::decision::{Decision, Note, Search};
use super::view::View;
use crate::bot::Purpose;
use crate::bot::adaptive::{self, JUDGE, JUDGED_GAMES, JUDGED_PLIES};
use crate::bot::time::millis;
use crate::engine::{Budget, Report, Score};
use crate::rules::{Game, Move};

#[derive(Default)]
pub struct Appraiser {
    /// The first ply that has not been looked at.
    next: usize,
    waiting: Waiting,
}

#[derive(Default)]
enum Waiting {
    #[default]
    Nothing,
    /// For the best move on `board`, where they played `played`.
    Best { board: Game, played: Move },
    /// For the score of their move.
    Played { best: Score },
}

impl Appraiser {
    /// Starts on their next move that stands, unless one is being judged.
    pub fn look(&mut self, view: &View) -> Option<Decision> {
        let is_new = view.remembered && view.memory.results.len() < JUDGED_GAMES;
        let is_wanted = view.record.notes.adaptive && is_new;
        if !is_wanted
            || view.is_rule_off()
            || view.is_contested()
            || !matches!(self.waiting, Waiting::Nothing)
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
        (self.next, self.waiting) = (index + 1, Waiting::Best { board: board.clone(), played: ply.mv });
        Some(search(board, JUDGE.1).into())
    }

    /// Takes a search's report. Without one, the move goes unjudged.
    pub fn searched(&mut self, report: Option<&Report>) -> Option<Decision> {
        let waiting = mem::take(&mut self.waiting);
        let (mv, score) = (report?.best_move()?, report?.score()?);
        match waiting {
            Waiting::Best { .. } if !adaptive::is_open(score) => None,
            Waiting::Best { played, .. } if played == mv => Some(Note::Judged(0).into()),
            Waiting::Best { board, played } => {
                self.waiting = Waiting::Played { best: score };
                Some(Search { among: vec![played], ..search(board, JUDGE.1 / 2) }.into())
            }
            Waiting::Played { best } => Some(Note::Judged(adaptive::error(best, score)).into()),
            Waiting::Nothing => None,
        }
    }
}

fn search(board: Game, nodes: u64) -> Search {
    // The nodes end it long before the time does.
    Search {
        nodes: Some(nodes),
        ..Search::new(board, JUDGE.0, Budget::fixed(millis(500)), Purpose::SkillEstimate)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bot::game::bench::Bench;

    #[test]
    fn a_move_is_judged_once_it_is_answered_and_only_once() {
        let (mut appraiser, mut bench) = (Appraiser::default(), Bench::adaptive());
        bench.show("d4 d5 Nc3 Nc6 a3");
        assert!(appraiser.look(&bench.view()).is_none());
        bench.show("d4 d5 Nc3 Nc6 a3 a6");
        let Some(Decision::Search(first)) = appraiser.look(&bench.view()) else { panic!("no search") };
        let [better, played] = ["e3", "a3"].map(|san| first.board.position().parse_move(san).unwrap());

        let second = appraiser.searched(Some(&Report::of_move(better, Score::Centipawns(50))));
        assert!(matches!(second, Some(Decision::Search(search)) if search.among == [played]));
        let verdict = appraiser.searched(Some(&Report::of_move(played, Score::Centipawns(-50))));
        assert!(matches!(verdict, Some(Decision::Note(Note::Judged(10)))));
        assert!(appraiser.look(&bench.view()).is_none());
    }

    #[test]
    fn nothing_is_judged_at_a_fixed_level() {
        let mut bench = Bench::new();
        bench.show("d4 d5 Nc3 Nc6 a3 a6");
        assert!(Appraiser::default().look(&bench.view()).is_none());
    }
}
