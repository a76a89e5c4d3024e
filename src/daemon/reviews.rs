//! Reviews finished games for the bot's lessons, in short steps at the pool's lowest priority.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::{AbortHandle, JoinSet};

use crate::analysis::Lessons;
use crate::bot::{Event, Record, RequestId, Score};
use crate::convert::wire_color;
use crate::pool::{JobKind, Pool};
use crate::rules::Color;

/// A review that has not found a thread for long enough in this time is given up.
const TIMEOUT: Duration = Duration::from_secs(60);

/// The running reviews. Dropping this stops them.
#[derive(Default)]
pub struct Reviews {
    tasks: JoinSet<(RequestId, Option<Lessons>)>,
    running: HashMap<RequestId, AbortHandle>,
}

impl Reviews {
    pub fn start(&mut self, request_id: RequestId, record: Arc<Record>, pool: Pool) {
        let task = async move {
            (request_id, tokio::time::timeout(TIMEOUT, review(&record, &pool)).await.ok().flatten())
        };
        self.running.insert(request_id, self.tasks.spawn(task));
    }

    pub fn cancel(&mut self, request_id: RequestId) {
        if let Some(task) = self.running.remove(&request_id) {
            task.abort();
        }
    }

    /// Waits for a review to end. Cancel-safe.
    pub async fn next(&mut self) -> Event {
        loop {
            match self.tasks.join_next().await {
                Some(Ok((request_id, lessons))) => {
                    self.running.remove(&request_id);
                    return Event::Reviewed(request_id, lessons.map(Box::new));
                }
                Some(Err(_cancelled)) => {}
                None => std::future::pending().await,
            }
        }
    }
}

/// What the game has to teach the bot's opponent. `None` if a search fails.
async fn review(record: &Record, pool: &Pool) -> Option<Lessons> {
    let account = record.opponent.name.as_deref().unwrap_or_default().to_lowercase();
    let player = Color::ALL.into_iter().find(|&color| wire_color(color) != record.color)?;
    let mut review = Lessons::review(record.board()?);
    while let Some(search) = review.next_request() {
        let step = pool.run(JobKind::Review, &account, move |engine, control| {
            let eval = search.answer(engine, control);
            // Frees the search's transposition table, which an idle worker would otherwise keep.
            engine.restart(0);
            eval
        });
        review.record(step.await?);
    }
    let mut lessons =
        pool.run(JobKind::Review, &account, move |_, control| Lessons::of(&review, player, control)).await?;
    // A player can have a winning position, and still lose on time or agree a draw.
    lessons.winning_move.take_if(|_| record.final_score() != Some(Score::Loss));
    Some(lessons)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::Lesson;
    use crate::bot::{Notes, Ply};
    use crate::engine::Level;
    use crate::pool::PoolSize;
    use crate::rules::Rules;
    use crate::wire::{self, Player, Status};

    #[tokio::test]
    async fn a_stored_game_is_reviewed_for_the_bots_opponent() {
        let record = Record {
            id: "game0001".parse().unwrap(),
            created_at: 0,
            color: wire::Color::White,
            opponent: Player::default(),
            rated: false,
            clock: None,
            days_per_turn: None,
            fen: Some("6k1/5ppp/8/8/8/8/r4PPP/3R2K1 b - - 0 1".to_owned()),
            rules: Rules::Final,
            level: Level::MIN,
            seed: 0,
            plies: ["a2a3", "d1d8"]
                .map(|uci| Ply { uci: uci.to_owned(), clock_ms: None, eval: None })
                .to_vec(),
            status: Status::Mate,
            winner: Some(wire::Color::White),
            trap_result: None,
            notes: Notes::default(),
        };
        let lessons = review(&record, &Pool::new(PoolSize { threads: 1, hash_mb: 1 })).await.unwrap();
        assert!(
            matches!(lessons.lesson(false), Some(Lesson::Mistake(moment)) if moment.played == "1... Ra3")
        );

        // White mates on the board, but is recorded as having lost.
        let flagged = Record { color: wire::Color::Black, winner: Some(wire::Color::Black), ..record };
        let lessons = review(&flagged, &Pool::new(PoolSize { threads: 1, hash_mb: 1 })).await.unwrap();
        assert_eq!(lessons.winning_move, None);
    }
}
