//! Accounts, challenges, games and positions as the API shows them. All of it is pure.

pub mod account;
pub mod challenge;
pub mod coach;
pub mod export;
pub mod game;
pub mod page;
pub mod position;
pub mod spectate;

use axum::body::Bytes;
use serde::Serialize;
use serde_json::Value;

use super::domain::Timestamp;
use crate::wire::GameId;

/// One line of NDJSON.
pub fn line(message: &impl Serialize) -> Bytes {
    let mut line = serde_json::to_vec(message).unwrap_or_default();
    line.push(b'\n');
    line.into()
}

/// The URL at which the page shows a game or a challenge.
pub fn link(site: &str, id: GameId) -> String {
    format!("{site}/#{id}")
}

pub fn millis(moment: Timestamp) -> u64 {
    moment.as_millis() as u64
}

/// Removes an object's null fields, as Lichess does.
fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}
