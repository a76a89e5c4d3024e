//! The searches that a game has under way. The report of one that was stopped reaches no part.

use super::decision::{Job, Search};
use super::view::View;
use crate::bot::{Action, Purpose, RequestId};
use crate::engine::Request;
use crate::rules::Rules;

#[derive(Default)]
pub struct Searches {
    running: Vec<(Job, RequestId)>,
}

impl Searches {
    pub fn start(&mut self, search: Search, request_id: RequestId, view: &View) -> Action {
        let Search { board, level, budget, purpose, among, nodes } = search;
        let job = match purpose {
            Purpose::Move { .. } => Job::Move,
            Purpose::Ponder => Job::Ponder,
            Purpose::Hint => Job::Hint,
            Purpose::SkillEstimate => Job::SkillEstimate,
        };
        // A stranger may well take whatever hangs, and the game then goes on as ordinary chess.
        let may_turn_orthodox =
            !view.enforced && !view.memory.knows_rule && board.position().rules() != Rules::Orthodox;
        let mut request = Request::new(board);
        (request.level, request.budget, request.search_moves) = (level, Some(budget), among);
        request.nodes = nodes;
        if matches!(job, Job::Move | Job::Ponder) {
            (request.seed, request.cautious) = (Some(view.record.seed), may_turn_orthodox);
        }
        self.running.push((job, request_id));
        Action::Think { request_id, request: Box::new(request), purpose }
    }

    pub fn stop(&mut self, job: Job) -> Option<Action> {
        let index = self.running.iter().position(|&(running, _)| running == job)?;
        Some(Action::Cancel(self.running.swap_remove(index).1))
    }

    /// Which search has ended, if it is still wanted.
    pub fn ended(&mut self, request_id: RequestId) -> Option<Job> {
        let index = self.running.iter().position(|&(_, asked)| asked == request_id)?;
        Some(self.running.swap_remove(index).0)
    }
}
