-- The number of challenges that the bot declined in each minute. No player is named.
CREATE TABLE declines (
    minute  INTEGER NOT NULL, -- minutes since 1970
    server  TEXT NOT NULL,
    account TEXT NOT NULL,
    reason  TEXT NOT NULL,    -- what the challenger was told, as the API names it
    cause   TEXT NOT NULL,    -- the setting or state, as the log names it
    count   INTEGER NOT NULL,
    PRIMARY KEY (minute, server, account, reason, cause)
) STRICT, WITHOUT ROWID;
