//! Starting, stopping, reloading, and the tokens that outlast them.

use std::fs;
use std::net::TcpListener;

use serde_json::json;

use super::site::{Site, play_moves};
use crate::support::{Home, Process, Signal};

#[tokio::test]
async fn an_answered_move_survives_a_kill() {
    let mut site = Site::without_bot("");
    let (mut guest, mut ann) = (site.guest().await, site.new_account(&["Ann"]));
    let id = guest.play(&ann, json!({"clock.limit": 3600})).await;
    play_moves([&guest, &ann], &id, "b1c3 g8f6 c3e4").await;
    site.process.kill();

    site.restart(&["--no-bot"]);
    (guest.url, ann.url) = (site.url.clone(), site.url.clone());
    assert_eq!(ann.stream("/api/stream/event").await.next().await["game"]["gameId"], id);
    let mut stream = guest.stream(&format!("/api/board/game/stream/{id}")).await;
    assert_eq!(stream.next().await["state"]["moves"], "b1c3 g8f6 c3e4");
    play_moves([&ann, &guest], &id, "a7a6 e4d6").await;
    assert_eq!(stream.until(|state| state["status"] == "mate").await["winner"], "white");
}

#[tokio::test]
async fn tokens_are_stored_hashed_and_can_be_replaced() {
    let site = Site::without_bot("");
    let tokens = [site.token(&["Ann"]), site.token(&["ann"])];
    assert_ne!(tokens[0], tokens[1]);
    for token in &tokens {
        assert_eq!(site.with_token(token).get("/api/account").await.ok()["username"], "Ann");
        assert!(!site.has_stored(token));
    }
    let ann = site.new_account(&["Ann", "--replace"]);
    site.with_token(&tokens[0]).get("/api/account").await.refused(401, "No such token");

    ann.play(&site.new_account(&["Bob"]), json!({})).await;
    assert!(site.home.run(["token", "Ann", "--bot"]).exits_with(1).stderr.contains("has played"));
    for (name, reason) in
        [("<b>", "2 to 30 letters"), (&"a".repeat(31), "2 to 30 letters"), ("guest-1", "its own use")]
    {
        assert!(site.home.run(["token", name]).exits_with(2).stderr.contains(reason));
    }
}

#[test]
fn a_second_server_on_the_same_data_points_to_the_first() {
    let site = Site::without_bot("");
    let second = site.home.run(["serve", "--listen", "127.0.0.1:0"]).exits_with(1);
    assert!(second.stderr.contains(&site.url), "{}", second.stderr);
}

#[test]
fn only_the_default_address_gives_way_when_busy() {
    let (home, taken) = (Home::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let refused = home.run(["serve", "--listen", &taken.local_addr().unwrap().to_string()]).exits_with(1);
    assert!(refused.stderr.contains("choose another address"), "{}", refused.stderr);

    // If this bind fails, another process has the port, which serves the test equally well.
    let _default = TcpListener::bind("127.0.0.1:8642");
    let line = Process::spawn(home.command(["serve", "--no-bot"])).wait_for_stdout("http://127.0.0.1:");
    assert!(!line.ends_with(":8642"), "{line}");
}

#[test]
fn a_damaged_database_stops_the_start_and_is_kept() {
    let home = Home::new();
    home.write("trapchess.toml", "state_dir = \".\"");
    let file = home.write("server.db", "not a database ".repeat(20));
    let refused = home.run(["serve", "--listen", "127.0.0.1:0"]).exits_with(1);
    assert!(refused.stderr.contains("restore it from a backup"), "{}", refused.stderr);
    assert_eq!(fs::read_to_string(file).unwrap(), "not a database ".repeat(20));
}

#[tokio::test]
async fn a_reload_takes_a_good_config_and_keeps_the_old_one_over_a_bad() {
    let mut site = Site::without_bot("difficulty = 3");
    for (config, log, level) in [("difficulty = 99", "stays in force", 3), ("difficulty = 5", "reloaded", 5)]
    {
        site.home.write("trapchess.toml", config);
        site.process.signal(Signal::SIGHUP);
        site.process.wait_for_log(log);
        assert_eq!(site.anonymous().get("/api/trap/session").await.ok()["bot"]["level"], level);
    }
}

#[tokio::test]
async fn a_locked_level_is_the_only_one_on_offer_and_a_reload_names_the_flag_that_overrides_the_file() {
    let site = Site::without_bot("");
    for (difficulty, offered) in [("easy", [4, 4]), ("adaptive", [1, 0])] {
        let config = format!(
            "state_dir = 'state'\ndifficulty = '{difficulty}'\nlock_difficulty = true\nserve.listen = '1'"
        );
        site.home.write("trapchess.toml", config);
        let answer = site.home.run(["control", "reload"]).success().stdout;
        assert!(answer.contains("serve.listen is set in the file, but --listen overrides it"), "{answer}");
        let bot = &site.anonymous().get("/api/trap/session").await.ok()["bot"];
        assert_eq!([&bot["minLevel"], &bot["maxLevel"]], offered);
    }
    let config = site.home.run(["config"]).success();
    assert!(
        config.stderr.contains("running server") && config.stdout.contains("max_games = 64"),
        "{config:?}"
    );
}
