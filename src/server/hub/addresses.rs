//! Which address holds which game or challenge, and how addresses share the places in the lobby.
//!
//! An address is kept in memory only, and only while its game or challenge lasts.

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;

use super::audience::Party;
use crate::server::domain::{Account, Challenge, Match};
use crate::wire::{GameId, UserId};

/// The address from which each seat in a game or a challenge was taken. A game has its challenge's id.
#[derive(Debug, Default)]
pub struct Addresses(HashMap<(GameId, UserId), IpAddr>);

impl Addresses {
    /// A seat keeps its first address, so that it cannot be passed on to make room for another.
    pub fn note(&mut self, seats: impl Iterator<Item = GameId>, user: UserId, address: IpAddr) {
        for id in seats {
            self.0.entry((id, user)).or_insert(address);
        }
    }

    /// Forgets all but the seats of these games and challenges.
    pub fn keep_only(&mut self, ids: impl Iterator<Item = GameId>) {
        if !self.0.is_empty() {
            let ids: HashSet<GameId> = ids.collect();
            self.0.retain(|(id, _), _| ids.contains(id));
        }
    }

    pub fn of(&self, id: GameId, account: &Account) -> Option<IpAddr> {
        self.0.get(&(id, account.id)).copied()
    }

    /// The seeks that get one of the lobby's `places`.
    pub fn fair_seeks<'a>(&self, seeks: Vec<&'a Challenge>, places: usize) -> Vec<&'a Challenge> {
        pick_fairly(seeks, places, |seek| self.party(seek.id, &seek.owner))
    }

    /// The games that get one of the lobby's `places`. A game counts for a guest or member if it has one.
    pub fn fair_games<'a>(&self, games: Vec<&'a Match>, places: usize) -> Vec<&'a Match> {
        pick_fairly(games, places, |game| {
            let (white, black) = (&game.players.white, &game.players.black);
            let is_whites = !white.kind.is_trusted() || black.is_house_bot();
            self.party(game.id, if is_whites { white } else { black })
        })
    }

    /// After a restart a visitor's address is unknown until they return. All such visitors count as `None`.
    fn party(&self, id: GameId, account: &Account) -> Option<Party> {
        if account.kind.is_trusted() {
            return Some(Party::Account(account.id));
        }
        self.of(id, account).map(Party::Address)
    }
}

/// Picks every party's first item, then every party's second, and so on. The items keep their order.
fn pick_fairly<T: Copy>(items: Vec<T>, places: usize, party: impl Fn(T) -> Option<Party>) -> Vec<T> {
    if items.len() <= places {
        return items;
    }
    let mut counts: HashMap<Option<Party>, usize> = HashMap::new();
    let mut ranked = Vec::with_capacity(items.len());
    for (index, &item) in items.iter().enumerate() {
        let count = counts.entry(party(item)).or_default();
        ranked.push((*count, index));
        *count += 1;
    }
    ranked.sort_unstable();
    ranked.truncate(places);
    ranked.sort_unstable_by_key(|&(_, index)| index);
    ranked.into_iter().map(|(_, index)| items[index]).collect()
}
