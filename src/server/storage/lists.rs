//! Lists of games, a page at a time. A page costs the same however many games are stored.

use rusqlite::{Connection, Result, Row, named_params};

use super::columns::to_millis;
use super::games;
use crate::server::domain::{HostedGame, Timestamp};
use crate::store::{self, Health};
use crate::wire::{Color, UserId};

/// The maximum number of rows examined for one page.
const MAX_ROWS: usize = 1000;

/// A filter on one account's games, with a cursor for paging.
#[derive(Debug, Clone)]
pub struct GameQuery {
    pub user: UserId,
    /// Whether to include the unlisted games from database format 1, which only the account itself may see.
    pub unlisted: bool,
    pub since: Timestamp,
    /// The exclusive upper bound on a game's start time.
    pub before: Timestamp,
    pub versus: Option<UserId>,
    pub color: Option<Color>,
    pub rated: Option<bool>,
    pub ongoing: bool,
    pub finished: bool,
    pub oldest_first: bool,
    /// The cursor: the `created_at` and `rowid` of the last row examined.
    pub after: Option<(i64, i64)>,
}

impl GameQuery {
    /// All listed games, newest first.
    pub fn of(user: UserId) -> Self {
        Self {
            user,
            unlisted: false,
            since: Timestamp::ZERO,
            before: Timestamp::MAX,
            versus: None,
            color: None,
            rated: None,
            ongoing: true,
            finished: true,
            oldest_first: false,
            after: None,
        }
    }
}

/// Returns the next page of games, and the query for the following page if any rows are left. A page can be
/// short or even empty when `rated`, `ongoing` or `finished` filter out many games. Corrupt rows are skipped.
pub fn page(
    db: &Connection,
    query: &GameQuery,
    max: usize,
    health: &Health,
) -> Result<(Vec<HostedGame>, Option<GameQuery>)> {
    let (mut since, mut until) = (to_millis(query.since), to_millis(query.before) - 1);
    let (edge, row) = query.after.unwrap_or((-1, 0));
    if query.after.is_some() {
        if query.oldest_first {
            since = edge;
        } else {
            until = edge;
        }
    }
    let mut select = db.prepare_cached(&sql(query))?;
    let rows = select.query(named_params! {
        ":user": query.user.as_str(),
        ":versus": query.versus.as_ref().map(UserId::as_str),
        ":as_white": query.color != Some(Color::Black),
        ":as_black": query.color != Some(Color::White),
        ":since": since,
        ":until": until,
        ":edge": edge,
        ":row": row,
        ":unlisted": query.unlisted,
        ":ongoing": query.ongoing,
        ":finished": query.finished,
        ":rated": query.rated,
    })?;
    let read = |row: &Row<'_>| {
        let game = row.get::<_, bool>("wanted")?.then(|| games::read(db, row)).transpose()?;
        Ok((game, (row.get("created_at")?, row.get("number")?)))
    };
    let (mut found, mut after) = (Vec::new(), query.after);
    for (seen, row) in store::skip_corrupt_rows(rows, read, games::corrupt_row_logger(health)).enumerate() {
        let (game, place) = row?;
        if (game.is_some() && found.len() == max) || seen == MAX_ROWS {
            return Ok((found, Some(GameQuery { after, ..query.clone() })));
        }
        found.extend(game);
        after = Some(place);
    }
    Ok((found, None))
}

/// SQL that merges two index scans, one for each colour. Filters that no index covers are returned in the
/// column `wanted`.
pub(super) fn sql(query: &GameQuery) -> String {
    let (order, beyond) = if query.oldest_first { ("ASC", ">") } else { ("DESC", "<") };
    let half = |own, other| {
        let (index, opponent) = match query.versus {
            Some(_) => ("games_between".to_owned(), format!("{other} = :versus")),
            None => (format!("games_of_{own}"), ":versus IS NULL".to_owned()),
        };
        format!(
            "SELECT rowid AS number, *, iif(status = 'started', :ongoing, :finished)
                AND (:rated IS NULL OR :rated = (rated AND unrated IS NULL)) AS wanted
            FROM games INDEXED BY {index} WHERE {own} = :user AND :as_{own} AND {opponent}
            AND created_at BETWEEN max(:since, iif(:unlisted, 0, (SELECT listed_since FROM site))) AND :until
            AND (created_at != :edge OR rowid {beyond} :row) AND (listed OR :unlisted)"
        )
    };
    let (white, black) = (half("white", "black"), half("black", "white"));
    format!("{white} UNION ALL {black} ORDER BY created_at {order}, number {order}")
}

/// Calls `visit` for every stored game, oldest first, and stops at its first error. No read transaction is
/// open while `visit` runs.
pub fn each<E>(
    db: &Connection,
    health: &Health,
    mut visit: impl FnMut(&HostedGame) -> Result<(), E>,
) -> Result<Result<(), E>> {
    let mut select = db.prepare("SELECT rowid FROM games ORDER BY rowid")?;
    let rowids: Vec<i64> = select.query_map([], |row| row.get(0))?.collect::<Result<_>>()?;
    let read = |row: &Row<'_>| games::read(db, row);
    for game in store::read_in_batches(db, "games", &rowids, read, games::corrupt_row_logger(health)) {
        if let Err(error) = visit(&game?) {
            return Ok(Err(error));
        }
    }
    Ok(Ok(()))
}
