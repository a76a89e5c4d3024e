//! Which colour a player had in recent games. These queries run on the hub's thread, so each reads only a few
//! rows.

use rusqlite::{Connection, OptionalExtension, Result};

use crate::wire::{Color, GameId, UserId};

/// How many of the latest games are searched for a rated game.
const MAX_GAMES_SEARCHED: usize = 30;

/// The colour of `user` in game `id`, if that game was against `other`.
pub fn in_game(db: &Connection, id: GameId, user: UserId, other: UserId) -> Result<Option<Color>> {
    let sql = "SELECT white = ?2 FROM games WHERE id = ?1 AND ?2 IN (white, black) AND ?3 IN (white, black)";
    let values = [id.as_str(), user.as_str(), other.as_str()];
    db.prepare_cached(sql)?.query_row(values, |row| row.get(0).map(color)).optional()
}

/// The colour of `user` in their latest rated game, running or finished. With `versus`, only games against
/// that account count.
pub fn latest_rated(db: &Connection, user: UserId, versus: Option<UserId>) -> Result<Option<Color>> {
    let mut select = db.prepare_cached(&latest_sql(versus.is_some()))?;
    let mut rows = select.query((user.as_str(), versus.as_ref().map(UserId::as_str)))?;
    while let Some(row) = rows.next()? {
        if row.get("counts")? {
            return row.get("is_white").map(color).map(Some);
        }
    }
    Ok(None)
}

/// SQL that merges two index scans, one for each colour, newest first.
fn latest_sql(is_pair: bool) -> String {
    let half = |own, other| {
        let (index, opponent) = match is_pair {
            true => ("games_between".to_owned(), format!("{other} = ?2")),
            false => (format!("games_of_{own}"), "?2 IS NULL".to_owned()),
        };
        format!(
            "SELECT created_at, rowid AS number, white = ?1 AS is_white,
                rated AND listed AND unrated IS NULL AND status != 'aborted' AS counts
            FROM games INDEXED BY {index} WHERE {own} = ?1 AND {opponent}"
        )
    };
    let (white, black) = (half("white", "black"), half("black", "white"));
    format!("{white} UNION ALL {black} ORDER BY created_at DESC, number DESC LIMIT {MAX_GAMES_SEARCHED}")
}

fn color(is_white: bool) -> Color {
    if is_white { Color::White } else { Color::Black }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::server::storage::Writer;

    #[test]
    fn the_latest_games_are_found_without_sorting_them_all() {
        let folder = tempfile::tempdir().unwrap();
        let writer = Writer::open(folder.path()).unwrap();
        for is_pair in [false, true] {
            let explain = |db: &Connection| -> Result<Vec<String>> {
                let mut plan = db.prepare(&format!("EXPLAIN QUERY PLAN {}", latest_sql(is_pair)))?;
                plan.query_map(["ann", "bob"], |row| row.get("detail"))?.collect()
            };
            let plan = writer.read(explain).unwrap().join("\n");
            assert!(plan.matches("SEARCH").count() == 2 && !plan.contains("TEMP B-TREE"), "{plan}");
        }
    }
}
