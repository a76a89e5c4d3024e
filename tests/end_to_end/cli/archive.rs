//! `games` and `stats` on a database from the first release, which they read without migrating it.

use std::fs;

use serde_json::{Value, json};

use crate::support::Home;

/// A home folder whose `bot.db` has the fixture's three games from 2 January 2026, plus a second game against
/// Wren, played a week later by another bot account.
fn home() -> Home {
    let home = Home::new();
    home.write("trapchess.toml", "state_dir = '.'");
    let path = home.write("bot.db", include_bytes!("../../../src/daemon/records/format-1.db"));
    let later = "CREATE TEMP TABLE later AS SELECT * FROM games WHERE id = 'Sample01';
        UPDATE later SET id = 'Sample04', account = 'easy', account_name = 'Easy', level = 4,
            created_at = created_at + 7 * 86400000, status = 'outoftime', trap_result = NULL;
        INSERT INTO games SELECT * FROM later";
    rusqlite::Connection::open(path).unwrap().execute_batch(later).unwrap();
    home
}

fn games(home: &Home, options: &str) -> Vec<Value> {
    let lines = home.run(["games", "--json"].into_iter().chain(options.split_whitespace())).success().stdout;
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn games_are_selected_by_id_opponent_account_and_date() {
    let home = home();
    let before = fs::read(home.path().join("bot.db")).unwrap();
    for (options, expected) in [
        ("Sample04 Sample02", "24"),
        ("--opponent WREN", "14"),
        ("--opponent wren --last 1", "4"),
        ("--opponent wren --account TrapBot", "1"),
        ("--since 2026-01-03", "4"),
        ("--until 2026-01-02", "123"),
        ("--since 2026-01 --until 2026-01", "1234"),
        ("--opponent nobody", ""),
    ] {
        let mut found: Vec<String> =
            games(&home, options).iter().map(|game| game["id"].as_str().unwrap()[7..].to_owned()).collect();
        found.sort();
        assert_eq!(found.concat(), expected, "{options}");
    }
    assert!(home.run(["games", "Sample09"]).exits_with(1).stderr.contains("no game Sample09"));
    assert!(home.run(["games", "--since", "01/02/2026"]).exits_with(2).stderr.contains("2027-01-31"));
    assert_eq!(fs::read(home.path().join("bot.db")).unwrap(), before);
}

#[test]
fn a_game_shows_its_account_and_what_became_of_the_rule() {
    let home = home();
    let game = &games(&home, "Sample02")[0];
    let shown =
        ["account", "rule", "rule_cause", "result", "date"].map(|field| game[field].as_str().unwrap());
    assert_eq!(shown, ["TrapBot", "refused", "declined", "draw", "2026-01-02T03:04:05Z"]);
    let list = home.run(["games", "--last", "1"]).success().stdout;
    assert!(list.ends_with("kept       Easy@127.0.0.1:8642\n"), "{list}");
}

#[test]
fn stats_count_players_results_rule_outcomes_and_faults() {
    let home = home();
    let stats = |options: &[&str]| -> Value {
        serde_json::from_str(&home.run(["stats", "--json"].iter().chain(options)).success().stdout).unwrap()
    };
    let pick = |stats: &Value, fields: &[&str]| json!(fields.iter().map(|&f| &stats[f]).collect::<Vec<_>>());
    let all = stats(&[]);
    assert_eq!(pick(&all, &["players", "returning_players", "anonymous_games"]), json!([1, 1, 2]));
    assert_eq!(pick(&all, &["games", "wins", "draws", "losses", "unfinished"]), json!([4, 0, 1, 2, 1]));
    assert_eq!(pick(&all["levels"]["1"], &["games", "draws", "losses"]), json!([2, 1, 1]));
    assert_eq!(pick(&all["rule"], &["kept", "corrected", "refused"]), json!([3, 0, 1]));
    assert_eq!((&all["rule_causes"]["refused"]["declined"], &all["lost_to_faults"]), (&json!(1), &json!(1)));

    let counts = ["games", "returning_players"];
    assert_eq!(
        pick(&stats(&["--since", "2026-01-05"]), &counts),
        json!([1, 1]),
        "Wren had been there before"
    );
    assert_eq!(pick(&stats(&["--until", "2026-01-05"]), &counts), json!([3, 0]));
    assert!(home.run(["stats"]).success().stdout.contains("declined (1)"));
    assert!(Home::new().run(["stats", "--json"]).success().stdout.contains("\"games\": 0"));
}

#[test]
fn stats_list_the_latest_days_and_the_most_frequent_opponents() {
    let home = home();
    // In February, player N has N games, one on each of the first N days.
    let more = "CREATE TEMP TABLE more AS
            WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 15)
            SELECT games.* FROM games, numbers WHERE id = 'Sample01';
        UPDATE more SET id = 'More' || rowid, created_at = created_at + (29 + rowid) * 86400000;
        WITH RECURSIVE players(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM players WHERE n < 15)
        INSERT INTO games SELECT server, account, id || 'x' || n, account_name, created_at, color,
            json_object('id', 'player' || n, 'name', 'Player' || n), rated, initial_ms, increment_ms, days, fen,
            rules, level, seed, plies, status, winner, result, trap_result, notes
        FROM more, players WHERE more.rowid <= n";
    rusqlite::Connection::open(home.path().join("bot.db")).unwrap().execute_batch(more).unwrap();

    let stats: Value = serde_json::from_str(&home.run(["stats", "--json"]).success().stdout).unwrap();
    let days = stats["days"].as_object().unwrap();
    assert_eq!(
        (days.len(), &days["2026-01-02"]["games"], &days["2026-02-02"]["losses"]),
        (17, &json!(3), &json!(14))
    );
    let top = stats["top_opponents"].as_array().unwrap();
    assert_eq!((top.len(), &top[0]["name"], &top[9]["games"]), (10, &json!("Player15"), &json!(6)));

    let text = home.run(["stats"]).success().stdout;
    for line in
        ["2026-02-15      1      0      0      1        0", "Player15     15      0      0     15        0"]
    {
        assert!(text.contains(line), "{text}");
    }
    assert!(text.contains("last 14 of 17 days") && !text.contains("\n2026-02-01"), "{text}");
}
