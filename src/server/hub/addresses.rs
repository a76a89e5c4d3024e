//! Records which IP address each game and challenge is charged to, and shares the lobby's list fairly among
//! addresses.
//!
//! An address is kept in memory only, and only while its game or challenge lasts.

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;

use super::subscribers::ClientKey;
use crate::server::domain::{Account, Challenge, HostedGame};
use crate::wire::{GameId, UserId};

/// The IP address from which each player joined a game or challenge. A game has the same id as its challenge.
#[derive(Debug, Default)]
pub struct PlayerAddresses(HashMap<(GameId, UserId), IpAddr>);

impl PlayerAddresses {
    /// Records the address of `user` in these games and challenges. The first address recorded is kept, so
    /// that a player cannot free up an address's share by reconnecting from elsewhere.
    pub fn note(&mut self, seats: impl Iterator<Item = GameId>, user: UserId, address: IpAddr) {
        for id in seats {
            self.0.entry((id, user)).or_insert(address);
        }
    }

    /// Forgets the addresses of all games and challenges except `ids`.
    pub fn keep_only(&mut self, ids: impl Iterator<Item = GameId>) {
        if !self.0.is_empty() {
            let ids: HashSet<GameId> = ids.collect();
            self.0.retain(|(id, _), _| ids.contains(id));
        }
    }

    pub fn of(&self, id: GameId, account: &Account) -> Option<IpAddr> {
        self.0.get(&(id, account.id)).copied()
    }

    /// Picks at most `places` seeks to show in the lobby, sharing the places fairly among their owners'
    /// addresses.
    pub fn fair_seeks<'a>(&self, seeks: Vec<&'a Challenge>, places: usize) -> Vec<&'a Challenge> {
        pick_fairly(seeks, places, |seek| self.client_key(seek.id, &seek.owner))
    }

    /// Picks at most `places` games to show in the lobby. A game is attributed to a guest or member if one is
    /// playing in it.
    pub fn fair_games<'a>(&self, games: Vec<&'a HostedGame>, places: usize) -> Vec<&'a HostedGame> {
        pick_fairly(games, places, |game| {
            let (white, black) = (&game.players.white, &game.players.black);
            let is_whites = !white.kind.is_trusted() || black.is_builtin_bot();
            self.client_key(game.id, if is_whites { white } else { black })
        })
    }

    /// Who an item in the lobby is attributed to. After a restart a visitor's address is unknown until they
    /// reconnect, and all such visitors are grouped under `None`.
    fn client_key(&self, id: GameId, account: &Account) -> Option<ClientKey> {
        if account.kind.is_trusted() {
            return Some(ClientKey::Account(account.id));
        }
        self.of(id, account).map(ClientKey::Address)
    }
}

/// Picks every client's first item, then every client's second, and so on, until `places` are filled. The
/// items keep their order.
fn pick_fairly<T: Copy>(items: Vec<T>, places: usize, client_key: impl Fn(T) -> Option<ClientKey>) -> Vec<T> {
    if items.len() <= places {
        return items;
    }
    let mut counts: HashMap<Option<ClientKey>, usize> = HashMap::new();
    let mut ranked = Vec::with_capacity(items.len());
    for (index, &item) in items.iter().enumerate() {
        let count = counts.entry(client_key(item)).or_default();
        ranked.push((*count, index));
        *count += 1;
    }
    ranked.sort_unstable();
    ranked.truncate(places);
    ranked.sort_unstable_by_key(|&(_, index)| index);
    ranked.into_iter().map(|(_, index)| items[index]).collect()
}
