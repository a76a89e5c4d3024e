//! Validates a line of chat, stores it, and decides who receives it.

use super::coordinator::Hub;
use super::events::HubEvent;
use crate::server::auth::Caller;
use crate::server::domain::{Account, AccountKind, ApiError};
use crate::server::storage::{chat, relations};
use crate::wire::{CHAT_LIMIT, ChatLine, GameId, Room};

/// The maximum number of chat lines for each player in one game.
const MAX_LINES: u32 = 200;

/// Posts a chat line in a game, running or finished, that `caller` plays against `opponent`.
pub fn say(
    hub: &mut Hub,
    caller: &Caller,
    id: GameId,
    opponent: &Account,
    room: Room,
    text: &str,
) -> Result<(), ApiError> {
    let author = &caller.account;
    let text = text.replace(char::is_control, " ").trim().to_owned();
    if !(1..=CHAT_LIMIT).contains(&text.chars().count()) {
        return Err(ApiError::invalid(format!("A chat line has 1 to {CHAT_LIMIT} characters")));
    }
    if !caller.exempt && hub.read(|db| chat::count(db, id, author.id))? >= MAX_LINES {
        return Err(ApiError::invalid(format!("You have used this game's {MAX_LINES} chat lines")));
    }
    let ignored = hub.read(|db| relations::ignores(db, opponent.id, author.id))?;
    if !hub.write(|db| chat::add(db, id, room, author.id, &text))? {
        // The built-in bot says goodbye at the end of a game. Give it no error, which it would log as a
        // fault.
        let closed = ApiError::invalid("Your opponent has deleted their account, so this chat is closed");
        return if caller.exempt { Ok(()) } else { Err(closed) };
    }

    let recipients = [author].into_iter().chain((!ignored).then_some(opponent));
    let recipients =
        recipients.filter(|it| room == Room::Player || it.kind == AccountKind::Bot).map(|it| it.id).collect();
    let line = ChatLine { room, username: author.name.to_string(), text };
    if opponent.is_builtin_bot() && line.text.starts_with('!') && hub.snapshot().game(id).is_none() {
        hub.announce(HubEvent::LateCommand { id, line: line.clone(), bot: opponent.id });
    }
    hub.announce(HubEvent::Chat { id, line, recipients });
    Ok(())
}
