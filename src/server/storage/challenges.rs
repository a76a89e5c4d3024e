//! Stores the challenges that must survive a restart, such as an invitation whose link has been sent.

use rusqlite::{Connection, Result, Row};
use serde::{Deserialize, Serialize};

use super::accounts;
use super::columns::{parsed, to_json};
use crate::rules::Position;
use crate::server::domain::{Challenge, Life, Moment, Reach, Terms};
use crate::store::{self, Health};
use crate::wire::{Color, ColorChoice, GameId, TimeControl, UserId};

/// The JSON in the `body` column. The serialised field names must not change.
#[derive(Serialize, Deserialize)]
struct Body {
    fen: String,
    rules: String,
    time_control: TimeControl,
    rated: bool,
    level: Option<u8>,
    owner: UserId,
    challenger: Option<UserId>,
    target: Option<UserId>,
    seek: bool,
    wish: ColorChoice,
    toss: Color,
    rematch_of: Option<GameId>,
    lapses: Moment,
}

/// Stores a challenge. Does nothing for a challenge that has no fixed expiry time.
pub fn save(db: &Connection, challenge: &Challenge) -> Result<()> {
    let (Life::Until(lapses), terms) = (challenge.life, &challenge.terms) else { return Ok(()) };
    let body = Body {
        fen: terms.start.fen(),
        rules: terms.start.rules().to_string(),
        time_control: terms.time_control,
        rated: terms.rated,
        level: terms.level,
        owner: challenge.owner.id,
        challenger: challenge.challenger.as_ref().map(|account| account.id),
        target: challenge.target().map(|account| account.id),
        seek: challenge.reach == Reach::Seek,
        wish: challenge.wish,
        toss: challenge.toss,
        rematch_of: challenge.rematch_of,
        lapses,
    };
    let sql = "INSERT OR REPLACE INTO challenges (id, body) VALUES (?1, ?2)";
    db.prepare_cached(sql)?.execute([challenge.id.as_str(), &to_json(&body)?]).map(drop)
}

pub fn exists(db: &Connection, id: GameId) -> Result<bool> {
    db.prepare_cached("SELECT 1 FROM challenges WHERE id = ?1")?.exists([id.as_str()])
}

pub fn remove(db: &Connection, id: GameId) -> Result<()> {
    db.prepare_cached("DELETE FROM challenges WHERE id = ?1")?.execute([id.as_str()]).map(drop)
}

/// All stored challenges, oldest first.
pub fn all(db: &Connection, condition: &Health) -> Result<Vec<Challenge>> {
    let mut select = db.prepare("SELECT * FROM challenges ORDER BY rowid")?;
    let complain = |text| condition.notice(format!("among the server's challenges, {text}"));
    let challenges = store::readable(select.query([])?, |row| read(db, row), complain);
    challenges.filter_map(Result::transpose).collect()
}

/// Reads a challenge. Returns `None` if its owner or target has been deleted.
fn read(db: &Connection, row: &Row<'_>) -> Result<Option<Challenge>> {
    let (body, start) = parsed(row, "body", |text| -> Result<_, Box<dyn std::error::Error + Send + Sync>> {
        let body: Body = serde_json::from_str(text)?;
        let start = Position::from_fen(&body.fen, body.rules.parse()?)?;
        Ok((body, start))
    })?;
    let account = |user: Option<UserId>| user.map_or(Ok(None), |user| accounts::by_id(db, user));
    let Some(owner) = account(Some(body.owner))? else { return Ok(None) };
    let reach = match (body.target, account(body.target)?) {
        (_, Some(target)) => Reach::Named(target),
        (Some(_), None) => return Ok(None),
        (None, None) if body.seek => Reach::Seek,
        (None, None) => Reach::Open,
    };
    Ok(Some(Challenge {
        id: parsed(row, "id", str::parse)?,
        terms: Terms { start, time_control: body.time_control, rated: body.rated, level: body.level },
        owner,
        challenger: account(body.challenger)?,
        reach,
        wish: body.wish,
        toss: body.toss,
        rematch_of: body.rematch_of,
        life: Life::Until(body.lapses),
    }))
}
