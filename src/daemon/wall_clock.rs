//! Keeps the dates that the bot stores in step with the wall clock.
//!
//! The bot computes a date by adding its monotonic [`Time`] to the date that `Bot::restore` gave it. That sum
//! is wrong after a suspend, or after the system clock is set. This module notices the jump and calls
//! `Bot::restore` again, with the right date and the lobby state that the bot last saved.

use std::time::Duration;

use crate::bot::{Bot, LobbyState, Time};

/// Smaller jumps of the wall clock are ignored, since dates are stored in whole seconds.
const TOLERANCE: Duration = Duration::from_secs(2);

pub struct WallClockSync {
    /// The Unix time at which the bot's [`Time`] was zero, as the bot was last told.
    origin: Duration,
    /// The time of the bot's latest event, which the bot treats as the current time.
    latest_event: Time,
    lobby: LobbyState,
}

impl WallClockSync {
    /// Gives the stored lobby state and the date to a bot that was created at `now`.
    pub fn start(bot: &mut Bot, lobby: LobbyState, now: Time, unix_time: Duration) -> Self {
        bot.restore(lobby.clone(), unix_time);
        Self { origin: unix_time.saturating_sub(now.0), latest_event: now, lobby }
    }

    /// Corrects the bot's date if the wall clock has jumped. Call this before passing each event to the bot.
    pub fn sync(&mut self, bot: &mut Bot, now: Time, unix_time: Duration) {
        let origin = unix_time.saturating_sub(now.0);
        if origin.abs_diff(self.origin) > TOLERANCE {
            self.origin = origin;
            bot.restore(self.lobby.clone(), origin + self.latest_event.0);
        }
        self.latest_event = now;
    }

    /// Call this with each lobby state that the bot saves.
    pub fn set_lobby(&mut self, lobby: &LobbyState) {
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
        let mut clock = WallClockSync::start(&mut bot, stored, Time::default(), Duration::from_secs(START));

        // Each change to the lobby drops the games that are over a day old.
        let mut block = |name: &str, seconds: u64, suspended: u64| {
            let now = Time(Duration::from_secs(seconds));
            clock.sync(&mut bot, now, Duration::from_secs(START + seconds + suspended));
            let actions = bot.handle(Event::Recovered(Box::new(lobby(json!({"blocked": [name]})))), now);
            let kept = actions.into_iter().find_map(|action| match action {
                Action::SaveLobby(lobby) => Some(*lobby),
                _ => None,
            });
            kept.inspect(|lobby| clock.set_lobby(lobby)).unwrap()
        };
        assert_eq!(block("ann", 10, 0), lobby(json!({"blocked": ["ann"], "bot_games": [START]})));
        assert_eq!(block("bob", 20, DAY), lobby(json!({"blocked": ["ann", "bob"]})));
    }
}
