-- An account's id no longer follows its name, and `kind` may also be member.
ALTER TABLE accounts ADD COLUMN password    TEXT;  -- Argon2id, as a PHC string
ALTER TABLE accounts ADD COLUMN banned      INTEGER NOT NULL DEFAULT 0;
ALTER TABLE accounts ADD COLUMN rating      REAL NOT NULL DEFAULT 1500.0;
ALTER TABLE accounts ADD COLUMN deviation   REAL NOT NULL DEFAULT 350.0;
ALTER TABLE accounts ADD COLUMN volatility  REAL NOT NULL DEFAULT 0.06;
ALTER TABLE accounts ADD COLUMN rated_games INTEGER NOT NULL DEFAULT 0;
ALTER TABLE accounts ADD COLUMN rated_at    INTEGER NOT NULL DEFAULT 0;
ALTER TABLE accounts ADD COLUMN wins        INTEGER NOT NULL DEFAULT 0;  -- in listed games
ALTER TABLE accounts ADD COLUMN draws       INTEGER NOT NULL DEFAULT 0;
ALTER TABLE accounts ADD COLUMN losses      INTEGER NOT NULL DEFAULT 0;

CREATE UNIQUE INDEX accounts_by_name ON accounts (name COLLATE NOCASE);
CREATE INDEX accounts_by_rating ON accounts (rating) WHERE rated_games > 0;
CREATE INDEX guests_by_age ON accounts (created_at) WHERE kind = 'guest';

-- Takes the seats of deleted accounts. Its ban ends any of their games that is still running.
INSERT INTO accounts (id, name, kind, created_at, banned) VALUES ('_deleted', '(deleted)', 'person', 0, 1);

-- Whether it is a browser's cookie, which signing out ends, and not a program's token.
ALTER TABLE tokens ADD COLUMN session INTEGER NOT NULL DEFAULT 0;
UPDATE tokens SET session = 1 WHERE account IN (SELECT id FROM accounts WHERE kind = 'guest');

-- `level` is now the level in force, and `chat.author` an id or a name of format 1.
ALTER TABLE games ADD COLUMN listed       INTEGER NOT NULL DEFAULT 0;  -- games of format 1 are not
ALTER TABLE games ADD COLUMN adaptive     INTEGER NOT NULL DEFAULT 0;
ALTER TABLE games ADD COLUMN unrated      TEXT;     -- JSON: why it does not count, though `rated`
ALTER TABLE games ADD COLUMN cause        TEXT;     -- a JSON object: why it ended
ALTER TABLE games ADD COLUMN white_rating INTEGER;  -- before the game, if there was one
ALTER TABLE games ADD COLUMN black_rating INTEGER;
ALTER TABLE games ADD COLUMN white_diff   INTEGER;  -- set with the result of a rated game
ALTER TABLE games ADD COLUMN black_diff   INTEGER;

CREATE INDEX games_between ON games (white, black, created_at);

-- An account's rating after each of its rated games.
CREATE TABLE ratings (
    account TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    number  INTEGER NOT NULL,
    game    TEXT NOT NULL,
    at      INTEGER NOT NULL,
    rating  INTEGER NOT NULL,
    PRIMARY KEY (account, number)
) STRICT, WITHOUT ROWID;

-- The listed games between two accounts, from the side of the one whose id sorts first.
CREATE TABLE scores (
    first  TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    second TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    wins   INTEGER NOT NULL,
    draws  INTEGER NOT NULL,
    losses INTEGER NOT NULL,
    PRIMARY KEY (first, second)
) STRICT, WITHOUT ROWID;

CREATE INDEX scores_by_second ON scores (second);

CREATE TABLE relations (
    account TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    other   TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    kind    TEXT NOT NULL,  -- mute or block
    PRIMARY KEY (account, other, kind)
) STRICT, WITHOUT ROWID;

CREATE INDEX relations_by_other ON relations (other);

-- The challenges that stand for long.
CREATE TABLE challenges (
    id   TEXT PRIMARY KEY,
    body TEXT NOT NULL  -- a JSON object
) STRICT;

-- Links that work once: to set an account's password, or without an account to register.
CREATE TABLE tickets (
    hash       BLOB PRIMARY KEY,  -- SHA-256
    account    TEXT REFERENCES accounts ON DELETE CASCADE,
    expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- Accounts that were changed behind the running games' back, until the server has taken note.
CREATE TABLE changes (account TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- Accounts whose deletion has begun. The server finishes it, whoever began it.
CREATE TABLE removals (account TEXT PRIMARY KEY REFERENCES accounts ON DELETE CASCADE) STRICT, WITHOUT ROWID;

-- The ids of deleted guests and members. They are not issued again, since the bot remembers opponents by id.
CREATE TABLE retired (id TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

CREATE TRIGGER retire AFTER DELETE ON accounts WHEN old.kind IN ('guest', 'member')
BEGIN
    INSERT OR IGNORE INTO retired (id) VALUES (old.id);
END;

-- One row.
CREATE TABLE site (
    id           TEXT NOT NULL,     -- tells this site's cookie from another's on the same host
    listed_since INTEGER NOT NULL,  -- no listed game is older
    swept_until  INTEGER NOT NULL,  -- older guests have been looked at, and are kept
    ballast      BLOB               -- written and dropped, to see whether there is room
) STRICT;
INSERT INTO site VALUES (lower(hex(randomblob(4))), 9223372036854775807, 0, NULL);

CREATE TABLE reviews (
    game    TEXT PRIMARY KEY REFERENCES games ON DELETE CASCADE,
    version INTEGER NOT NULL,
    plies   TEXT NOT NULL
) STRICT;

CREATE TABLE puzzle_solvers (
    account TEXT PRIMARY KEY REFERENCES accounts ON DELETE CASCADE,
    rating  REAL NOT NULL,
    played  INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE puzzle_attempts (
    account TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    puzzle  TEXT NOT NULL,
    won     INTEGER NOT NULL,
    at      INTEGER NOT NULL,
    PRIMARY KEY (account, puzzle)
) STRICT, WITHOUT ROWID;

CREATE TABLE puzzle_ratings (
    puzzle TEXT PRIMARY KEY,
    rating REAL NOT NULL,
    plays  INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
