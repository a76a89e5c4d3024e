//! Faults of the machine under a running server: a stopped process, a full disk, deleted files and crashes.

use std::fs;
use std::process::Command;
use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};

use super::site::{Client, Site, play_moves};
use crate::support::{Process, Signal};

#[tokio::test]
async fn nobody_loses_on_time_while_the_process_is_stopped() {
    let mut site = Site::without_bot("");
    let (ann, bob) = (site.new_account(&["Ann"]), site.new_account(&["Bob"]));
    let id = ann.play(&bob, json!({"clock.limit": 3})).await;
    play_moves([&ann, &bob], &id, "e2e4 e7e5").await;
    site.process.signal(Signal::SIGSTOP);
    tokio::time::sleep(Duration::from_millis(3100)).await;
    site.process.signal(Signal::SIGCONT);
    assert_eq!(ann.post(&format!("/api/board/game/{id}/move/g1f3")).await.ok(), json!({"ok": true}));
    site.process.wait_for_log("was stalled");
}

#[tokio::test]
async fn at_a_limit_on_the_size_of_files_the_server_lives_and_says_so() {
    let mut site = Site::without_bot("serve.limits.requests_per_second = 10000");
    let (mut ann, mut robo) = (site.new_account(&["Ann"]), site.new_account(&["Robo", "--bot"]));
    let id = ann.play(&robo, json!({"clock.limit": 3600})).await;
    site.process.signal(Signal::SIGTERM);
    site.process.wait().success();

    // The limit is in blocks of 512 bytes: enough for the server to start, but soon exceeded.
    let limited = "ulimit -f 160 && exec \"$0\" serve --no-bot --listen 127.0.0.1:0";
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", limited, env!("CARGO_BIN_EXE_trapchess")]).current_dir(site.home.path());
    site.process = Process::spawn(shell.env_clear().env("HOME", site.home.path()));
    let url = site.process.wait_for_stdout("http://").rsplit(' ').next().unwrap().to_owned();
    (ann.url, robo.url) = (url.clone(), url);
    let mut page = ann.stream(&format!("/api/trap/stream?games={id}")).await;
    let chat = format!("/api/bot/game/{id}/chat?text=hello");
    while robo.post(&chat).await.status == 200 {}

    page.until(|line| line["trap"]["paused"] == true).await;
    ann.post(&format!("/api/board/game/{id}/move/e2e4")).await.refused(503, "nothing has changed");
    assert_eq!(ann.get("/healthz").await.status, 503);
    site.process.wait_for_log("clocks are paused");
}

#[tokio::test]
async fn a_deleted_state_dir_is_written_back_and_used_by_writer_and_readers() {
    let mut site = Site::without_bot("");
    let (mut ann, bob) = (site.new_account(&["Ann"]), site.new_account(&["Bob"]));
    let id = ann.play(&bob, json!({})).await;
    fs::remove_dir_all(site.home.path().join("state")).unwrap();
    site.process.wait_for_log("written back");
    play_moves([&ann, &bob], &id, "b1c3 g8f6 c3e4 a7a6 e4d6").await;
    assert_eq!(ann.get("/api/trap/games").await.ok()["games"][0]["status"], "mate");
    site.new_account(&["Eve"]).get("/api/account").await.ok();

    site.process.kill();
    site.restart(&["--no-bot"]);
    ann.url = site.url.clone();
    assert_eq!(ann.get("/api/trap/games").await.ok()["games"][0]["status"], "mate");
}

#[tokio::test]
async fn a_stopped_servers_file_is_whole_without_its_log() {
    let mut site = Site::without_bot("");
    let mut guest = site.guest().await;
    site.process.signal(Signal::SIGTERM);
    site.process.wait().success();
    let _ = fs::remove_file(site.home.path().join("state/server.db-wal"));
    site.restart(&["--no-bot"]);
    guest.url = site.url.clone();
    guest.get("/api/account").await.ok();
}

#[test]
fn an_emptied_database_does_not_become_a_new_site() {
    let mut site = Site::without_bot("");
    site.process.signal(Signal::SIGTERM);
    site.process.wait().success();
    site.home.write("state/server.db", "");
    let refused = site.home.run(["serve", "--listen", "127.0.0.1:0"]).exits_with(1);
    assert!(refused.stderr.contains("emptied") && refused.stderr.contains("backup"), "{}", refused.stderr);
    site.home.run(["token", "Ann"]).exits_with(1);
}

#[tokio::test]
async fn a_corrupt_game_is_named_and_costs_only_itself() {
    let mut site = Site::without_bot("");
    let (ann, bob) = (site.new_account(&["Ann"]), site.new_account(&["Bob"]));
    let ids = [ann.play(&bob, json!({})).await, ann.play(&bob, json!({})).await];
    for id in &ids {
        ann.post(&format!("/api/board/game/{id}/abort")).await.ok();
    }
    let db = rusqlite::Connection::open(site.home.path().join("state/server.db")).unwrap();
    db.execute("UPDATE games SET readings = '[' WHERE id = ?1", [&ids[1]]).unwrap();

    let listed = ann.get("/api/trap/games").await.ok();
    assert_eq!((listed["games"].as_array().unwrap().len(), &listed["games"][0]["id"]), (1, &json!(ids[0])));
    assert!(!site.process.wait_for_log(&ids[1]).contains("space"));
    ann.get(&format!("/game/export/{}", ids[1])).await.refused(400, "damaged");
    assert_eq!(ann.get("/healthz").await.status, 200);
    let export = site.home.run(["accounts", "export"]).success();
    assert!(export.stdout.contains(&ids[0]) && export.stderr.contains(&ids[1]), "{export:?}");
}

/// Plays rated games until the server is killed. Returns each game's id with the number of moves that the
/// server acknowledged.
async fn play_until_killed(players: [Client; 2], names: [String; 2]) -> Vec<(String, usize)> {
    let post = async |side: usize, path: String| -> Option<Value> {
        players[side]
            .request(Method::POST, &path)
            .send()
            .await
            .ok()?
            .error_for_status()
            .unwrap()
            .json()
            .await
            .ok()
    };
    let mut answered: Vec<(String, usize)> = Vec::new();
    while let Some(challenge) =
        post(0, format!("/api/challenge/{}?rated=true&color=white&clock.limit=3600", names[1])).await
    {
        let id = challenge["id"].as_str().unwrap();
        if post(1, format!("/api/challenge/{id}/accept")).await.is_none() {
            break;
        }
        answered.push((id.to_owned(), 0));
        for (ply, uci) in ["b1c3", "g8f6", "c3e4", "a7a6", "e4d6"].into_iter().enumerate() {
            let played = post(ply % 2, format!("/api/board/game/{id}/move/{uci}")).await;
            answered.last_mut().unwrap().1 += usize::from(played.is_some());
        }
    }
    answered
}

/// The environment variable `KILLS` sets how many times the server is killed.
#[tokio::test]
async fn killing_it_again_and_again_loses_no_answered_move_and_rates_each_game_once() {
    let kills = std::env::var("KILLS").map_or(4, |kills| kills.parse().unwrap());
    let mut site =
        Site::without_bot("[serve.limits]\nrequests_per_second = 100000\ngames_per_account = 10000");
    let names = [["Ann", "Bob"], ["Cat", "Dan"], ["Eve", "Fay"]].map(|pair| pair.map(String::from));
    let tokens = names.each_ref().map(|pair| pair.each_ref().map(|name| site.token(&[name])));
    let (mut answered, mut random) = (Vec::new(), fastrand::Rng::with_seed(9));
    for _ in 0..kills {
        let mut events = site.with_token(&tokens[0][0]).stream("/api/stream/event").await;
        let tables = tokens.iter().zip(names.clone()).map(|(pair, names)| {
            tokio::spawn(play_until_killed(pair.each_ref().map(|token| site.with_token(token)), names))
        });
        let tables: Vec<_> = tables.collect();
        events.until(|event| event["type"] == "gameFinish").await;
        tokio::time::sleep(Duration::from_micros(random.u64(..50_000))).await;
        site.process.kill();
        answered.extend(futures::future::try_join_all(tables).await.unwrap().concat());
        site.restart(&["--no-bot"]);
    }

    let export = site.home.run(["accounts", "export", "--json"]).success().stdout;
    let games: Vec<Value> = export.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for (id, plies) in &answered {
        let game = games.iter().find(|game| game["id"] == *id).expect("an accepted game is stored");
        assert!(game["moves"].as_str().unwrap().split_whitespace().count() >= *plies, "{game}");
    }
    for (pair, color) in names.iter().flat_map(|pair| pair.iter().zip(["white", "black"])) {
        let own = games
            .iter()
            .filter(|game| game["players"][color]["user"]["name"] == *pair && game["status"] == "mate");
        let diffs: Vec<i64> =
            own.map(|game| game["players"][color]["ratingDiff"].as_i64().unwrap()).collect();
        let profile = site.anonymous().get(&format!("/api/user/{pair}")).await.ok();
        let rating = profile["perfs"]["trap"]["rating"].as_i64().unwrap_or(1500);
        assert_eq!(
            (&profile["count"]["rated"], rating),
            (&json!(diffs.len()), 1500 + diffs.iter().sum::<i64>())
        );
    }
    println!(
        "{kills} kills, {} games, {} answered moves",
        games.len(),
        answered.iter().map(|it| it.1).sum::<usize>()
    );
}
