-- The names that accounts had before the operator renamed them. Nobody else can take these.
CREATE TABLE former_names (
    name    TEXT PRIMARY KEY COLLATE NOCASE,
    account TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

CREATE INDEX former_names_by_account ON former_names (account);

-- The date of the game's start or of its last move, takeback or result, by the wall clock. `turn_began` only
-- measures durations. Null for games that have not changed since format 2.
ALTER TABLE games ADD COLUMN last_move_at INTEGER;

-- Games that have lost a player to a deletion, until the bot's records of them have been erased too.
CREATE TABLE erased_games (game TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- How many accounts have been deleted, and what that count was when the files were last purged of their
-- traces, and last rebuilt.
ALTER TABLE site ADD COLUMN deletions         INTEGER NOT NULL DEFAULT 0;
ALTER TABLE site ADD COLUMN purged_deletions  INTEGER NOT NULL DEFAULT 0;
ALTER TABLE site ADD COLUMN rebuilt_deletions INTEGER NOT NULL DEFAULT 0;

-- Completes the deletions of format 2, which left the rating, the bot's greetings and the bot's records.
INSERT INTO erased_games SELECT id FROM games WHERE white = '_deleted' OR black = '_deleted';
UPDATE games SET white_rating = NULL, white_diff = NULL WHERE white = '_deleted';
UPDATE games SET black_rating = NULL, black_diff = NULL WHERE black = '_deleted';
DELETE FROM chat WHERE game IN erased_games AND lower(author) = 'trapbot';
UPDATE site SET deletions = EXISTS (SELECT 1 FROM erased_games);
