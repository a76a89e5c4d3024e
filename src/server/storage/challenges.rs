//! Stores the challenges that must survive a restart, such as an invitation whose link has been sent.

use rusqlite::{Connection, Result, Row};
use serde::{Deserialize, Serialize};

use super::accounts;
use super::columns::{parsed, to_json};
use crate::rules::Position;
use crate::server::domain::{Challenge, ChallengeTarget, Expiry, GameTerms, Timestamp};
use crate::store::{self, Health};
use crate::wire::{Color, ColorChoice, GameId, TimeControl, UserId};

/// The JSON in the `body` column. The serialised field names must not change.
#[derive(Serialize, Deserialize)]
struct StoredChallenge {
    fen: String,
    rules: String,
    time_control: TimeControl,
    rated: bool,
    level: Option<u8>,
    owner: UserId,
    challenger: Option<UserId>,
    target: Option<UserId>,
    seek: bool,
    #[serde(rename = "wish")]
    color_choice: ColorChoice,
    #[serde(rename = "toss")]
    default_color: Color,
    rematch_of: Option<GameId>,
    #[serde(rename = "lapses")]
    expires_at: Timestamp,
}

/// Stores a challenge. Does nothing for a challenge that has no fixed expiry time.
pub fn save(db: &Connection, challenge: &Challenge) -> Result<()> {
    let (Expiry::At(expires_at), terms) = (challenge.expiry, &challenge.terms) else { return Ok(()) };
    let body = StoredChallenge {
        fen: terms.start.fen(),
        rules: terms.start.rules().to_string(),
        time_control: terms.time_control,
        rated: terms.rated,
        level: terms.level,
        owner: challenge.owner.id,
        challenger: challenge.challenger.as_ref().map(|account| account.id),
        target: challenge.target().map(|account| account.id),
        seek: challenge.open_to == ChallengeTarget::Seek,
        color_choice: challenge.color_choice,
        default_color: challenge.default_color,
        rematch_of: challenge.rematch_of,
        expires_at,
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
pub fn all(db: &Connection, health: &Health) -> Result<Vec<Challenge>> {
    let mut select = db.prepare("SELECT * FROM challenges ORDER BY rowid")?;
    let log_corrupt_row = |text| health.notice(format!("among the server's challenges, {text}"));
    let challenges = store::skip_corrupt_rows(select.query([])?, |row| read(db, row), log_corrupt_row);
    challenges.filter_map(Result::transpose).collect()
}

/// Reads a challenge. Returns `None` if its owner or target has been deleted.
fn read(db: &Connection, row: &Row<'_>) -> Result<Option<Challenge>> {
    let (body, start) = parsed(row, "body", |text| -> Result<_, Box<dyn std::error::Error + Send + Sync>> {
        let body: StoredChallenge = serde_json::from_str(text)?;
        let start = Position::from_fen(&body.fen, body.rules.parse()?)?;
        Ok((body, start))
    })?;
    let account = |user: Option<UserId>| user.map_or(Ok(None), |user| accounts::by_id(db, user));
    let Some(owner) = account(Some(body.owner))? else { return Ok(None) };
    let open_to = match (body.target, account(body.target)?) {
        (_, Some(target)) => ChallengeTarget::Named(target),
        (Some(_), None) => return Ok(None),
        (None, None) if body.seek => ChallengeTarget::Seek,
        (None, None) => ChallengeTarget::Open,
    };
    Ok(Some(Challenge {
        id: parsed(row, "id", str::parse)?,
        terms: GameTerms { start, time_control: body.time_control, rated: body.rated, level: body.level },
        owner,
        challenger: account(body.challenger)?,
        open_to,
        color_choice: body.color_choice,
        default_color: body.default_color,
        rematch_of: body.rematch_of,
        expiry: Expiry::At(body.expires_at),
    }))
}
