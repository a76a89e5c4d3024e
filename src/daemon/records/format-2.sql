CREATE INDEX games_by_id ON games (id);
CREATE INDEX games_by_account ON games (account, created_at);
-- A query uses this index only if it spells the expression in the same way. A spoilt row gives NULL.
CREATE INDEX games_by_opponent ON games (
    (CASE WHEN json_valid(opponent) THEN json_extract(opponent, '$.id') END), created_at
);

CREATE TABLE lobbies (
    server TEXT NOT NULL,
    id     TEXT NOT NULL, -- the bot's
    lobby  TEXT NOT NULL, -- JSON: whom the operator has blocked, and what limits the bot's own challenges
    PRIMARY KEY (server, id)
) STRICT, WITHOUT ROWID;
