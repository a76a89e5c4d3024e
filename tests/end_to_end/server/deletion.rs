//! What is left of a deleted account, in the files and in the API.

use rusqlite::Connection;
use serde_json::{Value, json};

use super::site::{Client, Site, play_moves};
use crate::support::{Signal, eventually};

const CONFIG: &str = "difficulty = 1\nclock.pace = false";
const NAME: &str = "Zenobia";
const PASSWORD: &str = "long enough";
const SECRET: &str = "my cat is called Quux";

/// Strings that identify the player. An account created with `trapchess token` has its lower-case name as its
/// id.
const TRACES: [&str; 4] = [NAME, "zenobia", SECRET, "$argon2id$"];

async fn register(site: &Site) -> Client {
    site.page().sign_in("register", json!({"name": NAME, "password": PASSWORD})).await
}

/// Starts a rated game against the bot, and waits until both have moved and chatted and the bot has stored
/// the chat.
async fn play_the_bot(site: &Site, player: &Client) -> String {
    let game = player.send("/api/challenge/ai", json!({"color": "white", "rated": true})).await.body;
    let id = game["id"].as_str().unwrap();
    let mut page = player.stream(&format!("/api/trap/stream?games={id}")).await;
    page.until(|line| line.to_string().contains(&format!("Hi {NAME}!"))).await;
    player.send(&format!("/api/board/game/{id}/chat"), json!({"text": SECRET})).await.ok();
    player.post(&format!("/api/board/game/{id}/move/h2h3")).await.ok();
    page.until(|line| line["trap"]["shown"]["ply"] == 2).await;
    eventually("the bot's record", || {
        site.home.run(["games", "--json", id]).stdout.contains(SECRET).then_some(())
    });
    id.to_owned()
}

/// Creates a finished game and a running game against the bot, and an open challenge.
async fn leave_traces(site: &Site, player: &Client) -> [String; 2] {
    let finished = play_the_bot(site, player).await;
    player.post(&format!("/api/board/game/{finished}/resign")).await.ok();
    player.send("/api/challenge/open", json!({"stay": true})).await.ok();
    let running = play_the_bot(site, player).await;
    assert!(site.has_stored(NAME) && site.has_stored(SECRET));
    [finished, running]
}

#[track_caller]
fn assert_no_traces(site: &Site) {
    assert_eq!(TRACES.into_iter().filter(|text| site.has_stored(text)).collect::<Vec<_>>(), [""; 0]);
}

/// Waits until the bot has saved the end of both games, and checks that they are anonymous.
#[track_caller]
fn assert_the_bot_has_forgotten(site: &Site) {
    let games = eventually("the bot to record both results", || {
        let lines = site.home.run(["games", "--json"]).success().stdout;
        let games: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        games.iter().all(|game| game["result"] == "win").then_some(games)
    });
    let shown: Vec<_> =
        games.iter().map(|game| json!([game["opponent"], game["opponent_rating"], game["chat"]])).collect();
    assert_eq!(shown, [json!(["(deleted)", null, []]), json!(["(deleted)", null, []])]);
    let db = Connection::open(site.home.path().join("state/bot.db")).unwrap();
    assert_eq!(db.query_row("SELECT count(*) FROM opponents", [], |row| row.get(0)), Ok(0));
}

fn stop(site: &mut Site) {
    site.process.signal(Signal::SIGTERM);
    site.process.wait().success();
}

#[tokio::test]
async fn deleting_ones_account_leaves_no_trace_in_either_database() {
    let mut site = Site::start(CONFIG, &[]);
    let player = register(&site).await;
    let games = leave_traces(&site, &player).await;
    assert!(site.has_stored("$argon2id$"));

    player.send("/api/trap/delete", json!({"password": PASSWORD})).await.ok();
    eventually("the purge", || TRACES.iter().all(|text| !site.has_stored(text)).then_some(()));
    assert_the_bot_has_forgotten(&site);
    for id in games {
        let game =
            site.anonymous().with("accept", "application/json").get(&format!("/game/export/{id}")).await.ok();
        assert_eq!(
            game["players"]["white"],
            json!({"user": {"id": "_deleted", "name": "(deleted)", "provisional": false}})
        );
    }
    stop(&mut site);
    assert_no_traces(&site);
}

#[tokio::test]
async fn the_operator_removes_every_trace_whether_the_server_runs_has_stopped_or_has_crashed() {
    for ending in [None, Some(Signal::SIGTERM), Some(Signal::SIGKILL)] {
        let mut site = Site::start(CONFIG, &[]);
        leave_traces(&site, &site.new_account(&[NAME])).await;
        if let Some(signal) = ending {
            site.process.signal(signal);
            site.process.wait();
        }
        site.home.run(["accounts", "remove", NAME]).success();
        assert_no_traces(&site);

        if ending.is_some() {
            site.restart(&[]);
        }
        assert_the_bot_has_forgotten(&site);
        stop(&mut site);
        assert_no_traces(&site);
    }
}

#[tokio::test]
async fn the_opponent_keeps_the_game_and_their_own_rating_and_their_open_page_is_refreshed() {
    let site = Site::without_bot("");
    let (player, bob) = (register(&site).await, site.new_account(&["Bob"]));
    let id = player.play(&bob, json!({"rated": true})).await;
    let (chat, stream) = (format!("/api/board/game/{id}/chat"), format!("/api/trap/stream?games={id}"));
    bob.send(&chat, json!({"text": format!("Hello {NAME}")})).await.ok();
    play_moves([&player, &bob], &id, "b1c3 g8f6 c3e4 a7a6 e4d6").await;
    site.home.run(["accounts", "rename", NAME, "Other"]).success();
    let mut page = bob.stream(&stream).await;

    site.home.run(["accounts", "remove", "Other"]).success();
    assert_no_traces(&site);
    while page.line().await.is_some() {}
    let full = bob.stream(&stream).await.until(|line| line["type"] == "gameFull").await;
    assert_eq!(
        json!([full["white"]["name"], full["white"]["rating"], full["chat"]]),
        json!(["(deleted)", null, []])
    );
    assert_eq!(full["trap"]["ratingDiff"], json!({"white": null, "black": -162}));
    let pgn = bob.get(&format!("/game/export/{id}")).await.ok().to_string();
    assert!(
        pgn.contains("BlackRatingDiff") && !pgn.contains("WhiteElo") && !pgn.contains("WhiteRating"),
        "{pgn}"
    );
    bob.send(&chat, json!({"text": format!("Bye {NAME}")})).await.refused(400, "deleted their account");
    register(&site).await;
}

#[tokio::test]
async fn a_large_file_that_running_games_kept_from_being_rebuilt_is_rebuilt_at_the_next_start() {
    let mut site = Site::without_bot("");
    let db = Connection::open(site.home.path().join("state/server.db")).unwrap();
    db.execute_batch("CREATE TABLE padding AS SELECT zeroblob(2000000)").unwrap();
    let (ann, bob) = (site.new_account(&["Ann"]), site.new_account(&["Bob"]));
    let id = ann.play(&bob, json!({"color": "white"})).await;
    play_moves([&ann, &bob], &id, "e2e4 e7e5").await;
    register(&site).await.send("/api/trap/delete", json!({"password": PASSWORD})).await.ok();

    let rebuilt =
        || db.query_row("SELECT rebuilt_deletions FROM site", [], |row| row.get::<_, i64>(0)).unwrap();
    stop(&mut site);
    assert_eq!(rebuilt(), 0);
    site.restart(&["--no-bot"]);
    assert_eq!(rebuilt(), 1);
}
