//! An account's JSON, as a player in a game and as a profile.

use serde_json::{Map, Value, json};

use super::without_nulls;
use crate::server::domain::{Account, Rating};
use crate::wire::Player;

/// An account has a single rating. Clients look ratings up by speed, so it is repeated under each of these
/// keys.
pub const PERFS: [&str; 7] =
    ["trap", "ultraBullet", "bullet", "blitz", "rapid", "classical", "correspondence"];

pub fn player(account: &Account) -> Player {
    rated_player(account, &account.rating)
}

pub fn rated_player(account: &Account, rating: &Rating) -> Player {
    Player {
        id: Some(account.id),
        name: Some(account.name.to_string()),
        title: account.title(),
        rating: Some(rating.points()),
        provisional: rating.is_provisional(),
        ai_level: None,
    }
}

pub fn perf(rating: &Rating) -> Value {
    without_nulls(json!({
        "rating": rating.points(),
        "rd": rating.deviation.round() as u32,
        "games": rating.games,
        "prog": 0,
        "prov": rating.is_provisional().then_some(true),
    }))
}

pub fn profile(account: &Account, site: &str) -> Value {
    let keys = PERFS.iter().filter(|_| account.rating.games > 0);
    let perfs: Map<String, Value> = keys.map(|&key| (key.to_owned(), perf(&account.rating))).collect();
    without_nulls(json!({
        "id": account.id,
        "username": &*account.name,
        "title": account.title(),
        "url": format!("{site}/#user/{}", account.name),
        "perfs": perfs,
        "disabled": account.banned.then_some(true),
        "trapKind": account.kind,
    }))
}

/// The JSON with which the page is told about its own account.
pub fn own(account: &Account) -> Value {
    json!({"id": account.id, "name": &*account.name, "kind": account.kind})
}
