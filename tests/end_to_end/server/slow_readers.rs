//! Commands that print from a live database into a pipe that nobody reads, as with a pager.

use std::io::{self, Read};
use std::process::Stdio;

use rusqlite::Connection;
use serde_json::json;

use super::site::Site;
use crate::support::{WAIT_TIMEOUT, eventually};

/// Enough for every command's output to overfill a pipe.
const COPIES: usize = 1500;

/// Adds copies of the first row that `source` selects, with new values in the unique `columns`.
fn multiply(db: &Connection, table: &str, source: &str, columns: &[&str]) {
    let changes: Vec<_> = columns.iter().map(|name| format!("{name} = printf('Copy%04d', rowid)")).collect();
    let sql = format!(
        "CREATE TEMP TABLE copies AS
            WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < {COPIES})
            SELECT original.* FROM n, (SELECT * FROM {table} WHERE {source} LIMIT 1) AS original;
        UPDATE copies SET {};
        INSERT INTO {table} SELECT * FROM copies;
        DROP TABLE copies",
        changes.join(", ")
    );
    db.execute_batch(&sql).unwrap();
}

#[tokio::test]
async fn a_stalled_reader_does_not_keep_the_write_ahead_log_from_being_emptied() {
    let site = Site::start("difficulty = 1", &[]);
    let ann = site.new_account(&["Ann"]);
    let game = ann.send("/api/challenge/ai", json!({"color": "white"})).await.body;
    let id = game["id"].as_str().unwrap();
    eventually("the bot's record", || (site.home.run(["games", id]).code == 0).then_some(()));
    let [bot, server] = ["bot.db", "server.db"].map(|name| {
        let db = Connection::open(site.home.path().join("state").join(name)).unwrap();
        db.busy_timeout(WAIT_TIMEOUT / 10).unwrap();
        multiply(&db, "games", "TRUE", &["id"]);
        db
    });
    multiply(&server, "accounts", "id = 'ann'", &["id", "name"]);

    for (command, db, change) in [
        ("games", &bot, "UPDATE games SET seed = random() WHERE id = 'Copy0001'"),
        ("games --pgn", &bot, "UPDATE games SET seed = random() WHERE id = 'Copy0001'"),
        ("games --json", &bot, "UPDATE games SET seed = random() WHERE id = 'Copy0001'"),
        ("accounts export", &server, "UPDATE heartbeat SET at = at + 1"),
        ("accounts export --json", &server, "UPDATE heartbeat SET at = at + 1"),
        ("accounts list --json", &server, "UPDATE heartbeat SET at = at + 1"),
    ] {
        let mut child = site.home.command(command.split(' ')).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = child.stdout.take().unwrap();
        output.read_exact(&mut [0]).unwrap();

        db.execute(change, []).unwrap();
        eventually(&format!("an empty log beside `{command}`"), || {
            let blocked: bool =
                db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0)).unwrap();
            (!blocked).then_some(())
        });
        assert!(child.try_wait().unwrap().is_none(), "`{command}` should be waiting for its reader");

        let rest = io::read_to_string(output).unwrap();
        assert!(child.wait().unwrap().success());
        assert!((1..=COPIES).step_by(50).all(|copy| rest.contains(&format!("Copy{copy:04}"))), "{command}");
    }

    let mut child = site.home.command(["accounts", "export"]).stdout(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    assert!(child.wait().unwrap().success(), "a reader may leave early, as `head` does");
}
