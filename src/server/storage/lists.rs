//! Lists of games, a page at a time. A page costs the same however many games are stored.

use rusqlite::{Connection, Result, Row, named_params};

use super::columns::to_millis;
use super::{games, results};
use crate::server::domain::{Match, Moment};
use crate::store::{self, Condition};
use crate::wire::{Color, UserId};

/// Which of an account's games are wanted, and how far the reader has come.
#[derive(Debug, Clone)]
pub struct Query {
    pub user: UserId,
    /// Whether the games of format 1 count, as they do for the account itself.
    pub unlisted: bool,
    pub since: Moment,
    /// The first moment that does not count.
    pub before: Moment,
    pub versus: Option<UserId>,
    pub color: Option<Color>,
    pub rated: Option<bool>,
    pub ongoing: bool,
    pub finished: bool,
    pub oldest_first: bool,
    /// The last row seen, as its `created_at` and `rowid`.
    pub after: Option<(i64, i64)>,
}

impl Query {
    /// All listed games, newest first.
    pub fn of(user: UserId) -> Self {
        Self {
            user,
            unlisted: false,
            since: Moment::ZERO,
            before: Moment::MAX,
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

/// The next games, and the query for those after them if there are any. Spoilt rows take no place.
pub fn page(
    db: &Connection,
    query: &Query,
    most: usize,
    condition: &Condition,
) -> Result<(Vec<Match>, Option<Query>)> {
    let (order, beyond) = if query.oldest_first { ("ASC", ">") } else { ("DESC", "<") };
    let half = |own, other| {
        format!(
            "SELECT rowid AS number, * FROM games WHERE {own} = :user AND :as_{own}
            AND created_at BETWEEN max(:since, iif(:unlisted, 0, (SELECT listed_since FROM site))) AND :until
            AND (created_at != :edge OR rowid {beyond} :row) AND (listed OR :unlisted)
            AND (:versus IS NULL OR {other} = :versus) AND iif(status = 'started', :ongoing, :finished)
            AND (:rated IS NULL OR :rated = (rated AND unrated IS NULL))"
        )
    };
    let (white, black) = (half("white", "black"), half("black", "white"));
    let sql = format!("{white} UNION ALL {black} ORDER BY created_at {order}, number {order}");

    let (mut since, mut until) = (to_millis(query.since), to_millis(query.before) - 1);
    let (edge, row) = query.after.unwrap_or((-1, 0));
    if query.after.is_some() {
        *(if query.oldest_first { &mut since } else { &mut until }) = edge;
    }
    // Games between two accounts are looked for among those of the one that has fewer.
    let played = |user| results::tally(db, user).map(|(tally, _)| tally.games());
    let (user, versus, color) = match query.versus {
        Some(versus) if played(versus)? < played(query.user)? => {
            (versus, Some(query.user), query.color.map(|color| !color))
        }
        versus => (query.user, versus, query.color),
    };
    let mut select = db.prepare_cached(&sql)?;
    let rows = select.query(named_params! {
        ":user": user.as_str(),
        ":versus": versus.as_ref().map(UserId::as_str),
        ":as_white": color != Some(Color::Black),
        ":as_black": color != Some(Color::White),
        ":since": since,
        ":until": until,
        ":edge": edge,
        ":row": row,
        ":unlisted": query.unlisted,
        ":ongoing": query.ongoing,
        ":finished": query.finished,
        ":rated": query.rated,
    })?;
    let read = |row: &Row<'_>| Ok((games::read(db, row)?, (row.get("created_at")?, row.get("number")?)));
    let found = store::readable(rows, read, games::complainer(condition)).take(most + 1);
    let mut found = found.collect::<Result<Vec<_>>>()?;
    let more = found.len() > most;
    found.truncate(most);
    let next = more.then(|| Query { after: found.last().map(|&(_, place)| place), ..query.clone() });
    Ok((found.into_iter().map(|(game, _)| game).collect(), next))
}

/// Shows every stored game to `visit`, oldest first, until that fails.
pub fn each<E>(
    db: &Connection,
    condition: &Condition,
    mut visit: impl FnMut(&Match) -> Result<(), E>,
) -> Result<Result<(), E>> {
    let mut select = db.prepare("SELECT * FROM games ORDER BY rowid")?;
    for game in store::readable(select.query([])?, |row| games::read(db, row), games::complainer(condition)) {
        if let Err(error) = visit(&game?) {
            return Ok(Err(error));
        }
    }
    Ok(Ok(()))
}
