//! Reads a game from its public page, `/embed/{id}`.
//!
//! pychess's JSON routes for finished games need a browser session, which a bot's token does not give. The
//! page holds the same data in the `data-` attributes of one element. If it cannot be read, the result is
//! recorded as unknown.

use std::time::{Duration, UNIX_EPOCH};

use serde::Deserialize;
use serde_json::json;

use super::lines::complete_player;
use crate::wire::{Clock, Color, GameFull, GameId, Status};

/// The JSON in the attribute `data-board`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BoardJson {
    game_id: GameId,
    status: i32,
    result: String,
    /// The starting position, and then one step for each move.
    steps: Vec<StepJson>,
    /// White's and Black's remaining time in milliseconds, when the page was served.
    clocks: [f64; 2],
}

#[derive(Deserialize)]
struct StepJson {
    #[serde(rename = "move")]
    uci: Option<String>,
}

/// The game `id` as its page describes it, or `None` if `html` is not that page.
pub(super) fn parse(html: &str, id: GameId) -> Option<GameFull> {
    let attribute = |name: &str| {
        let (_, rest) = html.split_once(&format!(" data-{name}=\""))?;
        Some(html_escape::decode_html_entities(rest.split_once('"')?.0))
    };
    let board: BoardJson = serde_json::from_str(&attribute("board")?).ok()?;
    if board.game_id != id {
        return None;
    }
    let minutes: f64 = attribute("base")?.parse().ok()?;
    let initial = Duration::try_from_secs_f64(minutes * 60.0).ok()?;
    let increment = Duration::from_secs(attribute("inc")?.parse::<u16>().ok()?.into());
    let created = humantime::parse_rfc3339_weak(attribute("date")?.trim_end_matches("+00:00")).ok()?;
    let moves: Vec<String> = board.steps.into_iter().filter_map(|step| step.uci).collect();
    let (status, winner) = outcome(board.status, &board.result);
    // Going through JSON cleans the names and bounds the times, as for any line of a stream.
    let mut full: GameFull = serde_json::from_value(json!({
        "id": id,
        "createdAt": created.duration_since(UNIX_EPOCH).ok()?.as_secs() * 1000,
        "white": {"name": attribute("wplayer")?},
        "black": {"name": attribute("bplayer")?},
        "initialFen": attribute("initialfen")?,
        "clock": Clock { initial, increment },
        "state": {
            "moves": moves.join(" "),
            "wtime": board.clocks[0],
            "btime": board.clocks[1],
            "winc": increment.as_millis(),
            "binc": increment.as_millis(),
            "status": status,
            "winner": winner,
        },
    }))
    .ok()?;
    complete_player(&mut full.white);
    complete_player(&mut full.black);
    Some(full)
}

/// Translates pychess's status number and PGN result.
fn outcome(status: i32, result: &str) -> (Status, Option<Color>) {
    let winner = match (status, result) {
        (..0, _) => return (Status::Started, None),
        (0, _) => return (Status::Aborted, None),
        (_, "1-0") => Some(Color::White),
        (_, "0-1") => Some(Color::Black),
        (_, "1/2-1/2") => None,
        _ => return (Status::UnknownFinish, None),
    };
    let status = match status {
        1 => Status::Mate,
        2 => Status::Resign,
        3 => Status::Stalemate,
        4 | 7 => Status::Timeout,
        6 => Status::OutOfTime,
        8 => Status::Cheat,
        _ if winner.is_none() => Status::Draw,
        _ => Status::UnknownFinish,
    };
    (status, winner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_is_taken_only_from_what_the_page_says() {
        assert_eq!(outcome(-1, "*"), (Status::Started, None));
        assert_eq!(outcome(0, "*"), (Status::Aborted, None));
        assert_eq!(outcome(6, "1/2-1/2"), (Status::OutOfTime, None));
        assert_eq!(outcome(7, "0-1"), (Status::Timeout, Some(Color::Black)));
        assert_eq!(outcome(13, "1/2-1/2"), (Status::Draw, None));
        assert_eq!(outcome(10, "1-0"), (Status::UnknownFinish, Some(Color::White)));
        assert_eq!(outcome(5, "*"), (Status::UnknownFinish, None));
        for html in ["", "<div data-board=\"{}\">", "<div data-board=\""] {
            assert_eq!(parse(html, "game0001".parse().unwrap()), None);
        }
    }
}
