//! Tracks a game's running searches. The result of a stopped search is discarded.

use super::decision::SearchSpec;
use super::view::GameView;
use crate::bot::{Action, RequestId, SearchKind};
use crate::engine::Request;
use crate::rules::Rules;

#[derive(Default)]
pub struct RunningSearches {
    running: Vec<(SearchKind, RequestId)>,
}

impl RunningSearches {
    pub fn start(&mut self, search: SearchSpec, request_id: RequestId, view: &GameView) -> Action {
        let SearchSpec { board, level, budget, kind, due, among, nodes } = search;
        // A newcomer may well take whatever hangs, and the game then goes on as ordinary chess.
        let may_turn_orthodox =
            !view.enforced && !view.profile.knows_rule && board.position().rules() != Rules::Orthodox;
        let mut request = Request::new(board);
        request.level = level;
        request.budget = Some(budget);
        request.search_moves = among;
        request.nodes = nodes;
        if matches!(kind, SearchKind::Move | SearchKind::Ponder) {
            request.seed = Some(view.record.seed);
            request.cautious = may_turn_orthodox;
        }
        self.running.push((kind, request_id));
        Action::Think { request_id, request: Box::new(request), kind, due }
    }

    pub fn stop(&mut self, kind: SearchKind) -> Option<Action> {
        let index = self.running.iter().position(|&(running, _)| running == kind)?;
        Some(Action::Cancel(self.running.swap_remove(index).1))
    }

    /// Removes a finished search, and returns its kind. `None` if it had been stopped.
    pub fn ended(&mut self, request_id: RequestId) -> Option<SearchKind> {
        let index = self.running.iter().position(|&(_, asked)| asked == request_id)?;
        Some(self.running.swap_remove(index).0)
    }
}
