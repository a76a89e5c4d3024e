//! Keeps the dates that the bot stores in step with the wall clock.
//!
//! The bot works out a date by adding its monotonic [`Time`] to the date at which it was restored. After a
//! suspend, or when the system's clock is set, that sum is wrong. The bot is then restored again, with the
//! state that it last asked to keep.

use std::time::Duration;

use crate::bot::{Bot, LobbyState, Time};

/// A smaller difference does not matter to dates that are stored in seconds.
const TOLERANCE: Duration = Duration::from_secs(2);

pub struct WallClock {
    /// The time since 1970 at the origin of the bot's time, as the bot was last told.
    origin: Duration,
    /// The time of the bot's latest event, which it takes for the present.
    latest_event: Time,
    lobby: LobbyState,
}

impl WallClock {
    /// Restores a bot that was created at `now`. `unix_time` is the time since 1970.
    pub fn start(bot: &mut Bot, lobby: LobbyState, now: Time, unix_time: Duration) -> Self {
        bot.restore(lobby.clone(), unix_time);
        Self { origin: unix_time.saturating_sub(now.0), latest_event: now, lobby }
    }

    /// Call this before each of the bot's events.
    pub fn follow(&mut self, bot: &mut Bot, now: Time, unix_time: Duration) {
        let origin = unix_time.saturating_sub(now.0);
        if origin.abs_diff(self.origin) > TOLERANCE {
            self.origin = origin;
            bot.restore(self.lobby.clone(), origin + self.latest_event.0);
        }
        self.latest_event = now;
    }

    /// Call this with each state that the bot asks to keep.
    pub fn note(&mut self, lobby: &LobbyState) {
        self.lobby.clone_from(lobby);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::bot::{Action, Event, Settings};
    use crate::wire::Capabilities;

    const DAY: u64 = 86_400;
    const START: u64 = 1_800_000_000;

    #[test]
    fn the_stored_lobby_is_dated_by_the_wall_clock_after_a_suspend() {
        let account = serde_json::from_value(json!({"id": "trapbot", "username": "TrapBot"})).unwrap();
        let lobby = |fields| serde_json::from_value::<LobbyState>(fields).unwrap();
        let mut bot =
            Bot::new(&account, Capabilities::FULL, Settings::default(), 1, Vec::new(), Time::default());
        let stored = lobby(json!({"bot_games": [START]}));
        let mut clock = WallClock::start(&mut bot, stored, Time::default(), Duration::from_secs(START));

        // Each change to the lobby drops the games that are over a day old.
        let mut block = |name: &str, seconds: u64, suspended: u64| {
            let now = Time(Duration::from_secs(seconds));
            clock.follow(&mut bot, now, Duration::from_secs(START + seconds + suspended));
            let actions = bot.handle(Event::Recovered(Box::new(lobby(json!({"blocked": [name]})))), now);
            let kept = actions.into_iter().find_map(|action| match action {
                Action::SaveLobby(lobby) => Some(*lobby),
                _ => None,
            });
            kept.inspect(|lobby| clock.note(lobby)).unwrap()
        };
        assert_eq!(block("ann", 10, 0), lobby(json!({"blocked": ["ann"], "bot_games": [START]})));
        assert_eq!(block("bob", 20, DAY), lobby(json!({"blocked": ["ann", "bob"]})));
    }
}
