//! The running games, and whether their players are present. Finished games are in the database only.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::news::News;
use crate::server::domain::{Account, Act, COLORS, Effect, Match, Moment, Presence, Reason, Refusal, Sides};
use crate::wire::{Color, GameId, OpponentGone, UserId};

struct Table {
    game: Match,
    presence: Sides<Presence>,
}

#[derive(Default)]
pub struct Games {
    tables: HashMap<GameId, Table>,
    seats: HashMap<UserId, HashSet<GameId>>,
}

impl Games {
    pub fn len(&self) -> usize {
        self.tables.len()
    }

    pub fn get(&self, id: GameId) -> Option<&Match> {
        self.tables.get(&id).map(|table| &table.game)
    }

    pub fn all(&self) -> impl Iterator<Item = &Match> {
        self.tables.values().map(|table| &table.game)
    }

    pub fn of(&self, user: UserId) -> impl Iterator<Item = &Match> {
        self.seats.get(&user).into_iter().flatten().filter_map(|&id| self.get(id))
    }

    pub fn count_of(&self, user: UserId) -> usize {
        self.seats.get(&user).map_or(0, HashSet::len)
    }

    /// The running game and the colour that `user` plays in it. This is the access check for a game's stream
    /// and actions: it fails for anybody but the two players.
    pub fn seat(&self, id: GameId, user: UserId) -> Result<(&Match, Color), Refusal> {
        let game = self.get(id).ok_or(Refusal::NoSuch("game"))?;
        Ok((game, game.side_of(user).ok_or(Refusal::NotYourGame)?))
    }

    /// The last message that the opponent was sent about the current absence of `side`, if any.
    pub fn absence(&self, id: GameId, side: Color) -> Option<OpponentGone> {
        self.tables.get(&id)?.presence[side].report()
    }

    /// Applies an action to a copy of the game, and returns the copy.
    pub fn consider(
        &self,
        id: GameId,
        user: UserId,
        act: &Act,
        guest_absence: Option<Duration>,
        now: Moment,
    ) -> Result<(Match, Effect), Refusal> {
        let (game, side) = self.seat(id, user)?;
        let outstayed = self.tables[&id].presence[!side].outstayed(game.patience(!side, guest_absence), now);
        let mut game = game.clone();
        game.obey(side, act, outstayed, now).map(|effect| (game, effect))
    }

    /// An ended copy of the game, if its deadline has passed, a player has been away for too long, or a
    /// player is banned.
    pub fn overdue(&self, id: GameId, guest_absence: Option<Duration>, now: Moment) -> Option<Match> {
        let Table { game, presence } = self.tables.get(&id)?;
        let outstayed =
            |side| Some((side, presence[side].outstayed(game.absence_limit(side, guest_absence), now)?));
        let deserter = COLORS.into_iter().find_map(outstayed);
        let banned = COLORS.into_iter().find(|&side| game.players[side].banned);
        let mut game =
            (banned.is_some() || deserter.is_some() || now >= game.deadline()).then(|| game.clone())?;
        match (banned, deserter) {
            (Some(side), _) => game.expel(side, now),
            (_, Some((side, limit))) => game.abandon(side, Reason::Absence.after(side, limit), now),
            _ => game.run_out(now),
        }
        Some(game)
    }

    pub fn start(&mut self, game: Match, now: Moment) -> News {
        let id = game.id;
        for side in COLORS {
            self.seats.entry(game.players[side].id).or_default().insert(id);
        }
        self.tables.insert(id, Table { game, presence: Sides::both(Presence::new(now)) });
        News::Started(id)
    }

    /// Replaces a game with its new state, which the caller has already stored. An ended game is removed.
    pub fn replace(&mut self, game: Match) -> News {
        let (id, before) = (game.id, self.get(game.id).map_or(0, Match::ply));
        let (known, moved) = (before.min(game.ply()) + 1, before != game.ply());
        match self.tables.get_mut(&id) {
            Some(table) if game.ending.is_none() => {
                table.game = game;
                News::Changed { id, known, moved }
            }
            _ => {
                self.remove(id);
                News::Ended { game: Box::new(game), known }
            }
        }
    }

    /// Takes a game out of play until the server restarts. Its stored state is left unchanged.
    pub fn set_aside(&mut self, id: GameId) -> News {
        self.remove(id);
        News::SetAside(id)
    }

    pub fn note_presence(
        &mut self,
        id: GameId,
        side: Color,
        here: bool,
        guest_absence: Option<Duration>,
        now: Moment,
    ) -> Option<News> {
        let Table { game, presence } = self.tables.get_mut(&id)?;
        let presence = &mut presence[side];
        let news =
            if here { presence.seen(now) } else { presence.missed(game.patience(side, guest_absence), now) };
        news.map(|news| News::Presence(id, side, news))
    }

    /// Excludes a server pause from every clock and every absence.
    pub fn postpone(&mut self, pause: Duration) {
        for Table { game, presence } in self.tables.values_mut() {
            game.clocks.turn_began = game.clocks.turn_began.saturating_add(pause);
            COLORS.into_iter().for_each(|side| presence[side].postpone(pause));
        }
    }

    /// Updates an account's name, kind and ban in its games. A deleted account (`None`) counts as banned.
    pub fn recheck(&mut self, user: UserId, account: Option<&Account>) {
        for id in self.seats.get(&user).into_iter().flatten() {
            let Some(Table { game, .. }) = self.tables.get_mut(id) else { continue };
            let Some(player) = game.side_of(user).map(|side| &mut game.players[side]) else { continue };
            match account {
                Some(account) => *player = Account { rating: player.rating, ..account.clone() },
                None => player.banned = true,
            }
        }
    }

    fn remove(&mut self, id: GameId) {
        let Some(Table { game, .. }) = self.tables.remove(&id) else { return };
        for user in COLORS.map(|side| game.players[side].id) {
            if self.seats.get_mut(&user).is_some_and(|games| games.remove(&id) && games.is_empty()) {
                self.seats.remove(&user);
            }
        }
    }
}
