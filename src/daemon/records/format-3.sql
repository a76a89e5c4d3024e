-- Games on the built-in server whose opponent has deleted their account. The bot may still save such a game
-- after it has been erased, and must then leave out the opponent and the chat.
CREATE TABLE erased_games (id TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
