//! Keeps the per-thread data of Lazy SMP helper threads between searches.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::search::ThreadData;

/// A pool of helper threads' data. Engines that take turns on the same cores share one pool, so that memory
/// grows with the number of cores and not with its square.
#[derive(Clone, Default)]
pub struct HelperDataPool(Arc<Mutex<Vec<ThreadData>>>);

impl HelperDataPool {
    /// Calls `search` with idle thread data from the pool, or with `new()` if none is idle, and then returns
    /// the data to the pool.
    pub(super) fn lend(&self, new: impl FnOnce() -> ThreadData, search: impl FnOnce(&mut ThreadData)) {
        let idle = self.idle().pop();
        let mut thread_data = idle.unwrap_or_else(new);
        search(&mut thread_data);
        self.idle().push(thread_data);
    }

    pub(super) fn clear(&self) {
        self.idle().iter_mut().for_each(ThreadData::clear);
    }

    fn idle(&self) -> MutexGuard<'_, Vec<ThreadData>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{Control, Engine, Request, Table};
    use crate::rules::{Game, Position, Rules};

    #[test]
    fn engines_that_take_turns_use_the_same_memory() {
        let (table, helpers) = (Arc::new(Table::new(1)), HelperDataPool::default());
        let mut request = Request::new(Game::new(Position::start(Rules::Final)));
        request.threads = 2;
        request.depth = Some(2);
        for _ in 0..3 {
            Engine::with_helpers(Arc::clone(&table), helpers.clone()).think(
                &request,
                &Control::new(),
                |_| {},
            );
            assert_eq!(helpers.idle().len(), 1);
        }
    }
}
