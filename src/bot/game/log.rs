//! The log lines for the start and the end of a game. Each can be understood without the other.

use tracing::info;

use super::view::GameView;
use crate::bot::{Record, Score};

pub fn started(resumed: bool, view: &GameView) {
    let record = view.record;
    info!(
        opponent = opponent(record),
        clock = %record.time_control(),
        color = ?record.color,
        level = record.level.number(),
        rated = record.rated,
        seed = record.seed,
        link = %link(view),
        "game {}",
        if resumed { "resumed" } else { "started" },
    );
}

/// Also logs a game that the bot stops following before it has seen the end. Its result is `unknown`.
pub fn ended(view: &GameView) {
    let record = view.record;
    let is_over = record.status.is_over();
    let result = match record.result() {
        Some(score) => score.name(),
        None if record.is_abandoned() => "abandoned",
        None if record.is_result_unknown() || !is_over => "unknown",
        None => "aborted",
    };
    info!(
        opponent = opponent(record),
        clock = %record.time_control(),
        level = record.level.number(),
        result,
        status = is_over.then(|| record.status.name()),
        trap_result = record.trap_result.map_or("none", Score::name),
        plies = record.plies.len(),
        link = %link(view),
        "game over",
    );
}

fn opponent(record: &Record) -> &str {
    record.opponent.name.as_deref().unwrap_or("anonymous")
}

/// The game's page. A site that enforces the rule is a single page, which has the game's id in its fragment.
fn link(view: &GameView) -> String {
    let separator = if view.server.enforces_rule { "/#" } else { "/" };
    format!("{}{separator}{}", view.settings.site, view.record.id)
}
