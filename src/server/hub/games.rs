//! The running games, and whether their players are present. Finished games are in the database only.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::events::HubEvent;
use crate::server::domain::{
    Account, Action, ActionResult, ApiError, ByColor, COLORS, EndReason, HostedGame, Presence, Timestamp,
};
use crate::wire::{Color, GameId, OpponentGone, UserId};

/// A running game, and whether each player is connected to it.
struct RunningGame {
    game: HostedGame,
    presence: ByColor<Presence>,
}

#[derive(Default)]
pub struct Games {
    by_id: HashMap<GameId, RunningGame>,
    by_player: HashMap<UserId, HashSet<GameId>>,
}

impl Games {
    pub fn len(&self) -> usize {
        self.by_id.len()
    }

    pub fn get(&self, id: GameId) -> Option<&HostedGame> {
        self.by_id.get(&id).map(|running| &running.game)
    }

    pub fn all(&self) -> impl Iterator<Item = &HostedGame> {
        self.by_id.values().map(|running| &running.game)
    }

    pub fn of(&self, user: UserId) -> impl Iterator<Item = &HostedGame> {
        self.by_player.get(&user).into_iter().flatten().filter_map(|&id| self.get(id))
    }

    pub fn count_of(&self, user: UserId) -> usize {
        self.by_player.get(&user).map_or(0, HashSet::len)
    }

    /// The running game and the colour that `user` plays in it. This is the access check for a game's stream
    /// and actions: it fails for anybody but the two players.
    pub fn game_and_color(&self, id: GameId, user: UserId) -> Result<(&HostedGame, Color), ApiError> {
        let game = self.get(id).ok_or(ApiError::NotFound("game"))?;
        Ok((game, game.side_of(user).ok_or(ApiError::NotYourGame)?))
    }

    /// The last message that the opponent was sent about the current absence of `side`, if any.
    pub fn absence(&self, id: GameId, side: Color) -> Option<OpponentGone> {
        self.by_id.get(&id)?.presence[side].report()
    }

    /// Applies an action to a copy of the game, and returns the copy.
    pub fn preview_action(
        &self,
        id: GameId,
        user: UserId,
        action: &Action,
        guest_absence: Option<Duration>,
        now: Timestamp,
    ) -> Result<(HostedGame, ActionResult), ApiError> {
        let (game, side) = self.game_and_color(id, user)?;
        let exceeded_absence =
            self.by_id[&id].presence[!side].exceeded_absence(game.claim_delay(!side, guest_absence), now);
        let mut game = game.clone();
        game.apply(side, action, exceeded_absence, now).map(|result| (game, result))
    }

    /// An ended copy of the game, if its deadline has passed, a player has been away for too long, or a
    /// player is banned.
    pub fn overdue(&self, id: GameId, guest_absence: Option<Duration>, now: Timestamp) -> Option<HostedGame> {
        let RunningGame { game, presence } = self.by_id.get(&id)?;
        let exceeded_absence = |side| {
            Some((side, presence[side].exceeded_absence(game.absence_limit(side, guest_absence), now)?))
        };
        let absent = COLORS.into_iter().find_map(exceeded_absence);
        let banned = COLORS.into_iter().find(|&side| game.players[side].banned);
        if banned.is_none() && absent.is_none() && now < game.deadline() {
            return None;
        }
        let mut game = game.clone();
        match (banned, absent) {
            (Some(side), _) => game.forfeit_removed_player(side, now),
            (_, Some((side, limit))) => game.abandon(side, EndReason::Absence.after(side, limit), now),
            _ => game.end_on_timeout(now),
        }
        Some(game)
    }

    pub fn start(&mut self, game: HostedGame, now: Timestamp) -> HubEvent {
        let id = game.id;
        for side in COLORS {
            self.by_player.entry(game.players[side].id).or_default().insert(id);
        }
        self.by_id.insert(id, RunningGame { game, presence: ByColor::both(Presence::new(now)) });
        HubEvent::Started(id)
    }

    /// Replaces a game with its new state, which the caller has already stored. An ended game is removed.
    pub fn replace(&mut self, game: HostedGame) -> HubEvent {
        let (id, before) = (game.id, self.get(game.id).map_or(0, HostedGame::ply));
        let (known, moved) = (before.min(game.ply()) + 1, before != game.ply());
        match self.by_id.get_mut(&id) {
            Some(running) if game.ending.is_none() => {
                running.game = game;
                HubEvent::Changed { id, known, moved }
            }
            _ => {
                self.remove(id);
                HubEvent::Ended { game: Box::new(game), known }
            }
        }
    }

    /// Takes a game out of play until the server restarts. Its stored state is left unchanged.
    pub fn suspend(&mut self, id: GameId) -> HubEvent {
        self.remove(id);
        HubEvent::Suspended(id)
    }

    pub fn note_presence(
        &mut self,
        id: GameId,
        side: Color,
        here: bool,
        guest_absence: Option<Duration>,
        now: Timestamp,
    ) -> Option<HubEvent> {
        let RunningGame { game, presence } = self.by_id.get_mut(&id)?;
        let presence = &mut presence[side];
        let event = if here {
            presence.seen(now)
        } else if game.waits_for_first_move_of(side) {
            None
        } else {
            presence.missed(game.claim_delay(side, guest_absence), now)
        };
        event.map(|event| HubEvent::Presence(id, side, event))
    }

    /// Excludes a server pause from every clock and every absence.
    pub fn postpone(&mut self, pause: Duration) {
        for RunningGame { game, presence } in self.by_id.values_mut() {
            game.clocks.turn_began = game.clocks.turn_began.saturating_add(pause);
            COLORS.into_iter().for_each(|side| presence[side].postpone(pause));
        }
    }

    /// Updates an account's name, kind and ban in its games. A deleted account (`None`) counts as banned.
    pub fn refresh_account(&mut self, user: UserId, account: Option<&Account>) {
        for id in self.by_player.get(&user).into_iter().flatten() {
            let Some(RunningGame { game, .. }) = self.by_id.get_mut(id) else { continue };
            let Some(player) = game.side_of(user).map(|side| &mut game.players[side]) else { continue };
            match account {
                Some(account) => *player = Account { rating: player.rating, ..account.clone() },
                None => player.banned = true,
            }
        }
    }

    fn remove(&mut self, id: GameId) {
        let Some(RunningGame { game, .. }) = self.by_id.remove(&id) else { return };
        for user in COLORS.map(|side| game.players[side].id) {
            if self.by_player.get_mut(&user).is_some_and(|games| games.remove(&id) && games.is_empty()) {
                self.by_player.remove(&user);
            }
        }
    }
}
