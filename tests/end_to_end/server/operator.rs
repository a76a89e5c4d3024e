//! The operator's commands and monitoring, against `serve`.

use std::fs;

use serde_json::json;

use super::site::{Site, play_moves};
use crate::support::{Home, Process, eventually, limited};

#[tokio::test]
async fn a_backup_taken_while_serving_restores_accounts_tokens_and_a_running_game() {
    let mut site = Site::start("", &[]);
    let [ann, bob] = ["Ann", "Bob"].map(|name| site.token(&[name]));
    let id = site.with_token(&ann).play(&site.with_token(&bob), json!({})).await;
    play_moves([&site.with_token(&ann), &site.with_token(&bob)], &id, "e2e4 e7e5").await;
    let [state, backup] = ["state", "backup"].map(|name| site.home.path().join(name));
    eventually("the bot's database", || state.join("bot.db").exists().then_some(()));
    assert_eq!(site.home.run(["backup", "backup"]).success().stdout.lines().count(), 2);

    site.process.kill();
    fs::remove_dir_all(&state).unwrap();
    fs::rename(backup, state).unwrap();
    site.restart(&[]);
    play_moves([&site.with_token(&ann), &site.with_token(&bob)], &id, "g1f3 b8c6").await;
}

#[tokio::test]
async fn challenge_reaches_the_player_on_the_terms_given() {
    let site = Site::start("", &[]);
    let ann = site.new_account(&["Ann"]);
    let mut events = ann.stream("/api/stream/event").await;
    eventually("health", || (site.home.run(["status"]).code == 0).then_some(()));
    site.home.run(["challenge", "ann", "--clock", "7+4", "--color", "black"]).success();
    let challenge = &events.until(|line| line["type"] == "challenge").await["challenge"];
    assert_eq!((&challenge["timeControl"]["show"], &challenge["color"]), (&json!("7+4"), &json!("black")));
    site.home.run(["challenge", "nobody"]).exits_with(1);
}

#[test]
fn a_server_without_a_bot_reloads_and_says_that_it_cannot_be_steered() {
    let site = Site::without_bot("");
    site.home.run(["control", "reload"]).success();
    assert!(site.home.run(["control", "pause"]).exits_with(1).stderr.contains("--no-bot"));
    site.home.write("trapchess.toml", "state_dir = 'state'\nserve.lisen = 1");
    assert!(site.home.run(["control", "reload"]).exits_with(1).stderr.contains("serve.lisen"));
    assert!(!site.token(&["Ann"]).is_empty());
}

#[tokio::test]
async fn a_server_that_cannot_store_lives_on_and_says_so_in_health_status_and_metrics() {
    let home = Home::new();
    home.write("trapchess.toml", "state_dir = 'state'\nstatus.listen = '127.0.0.1:0'");
    let [ann, bob] = ["Ann", "Bob"].map(|name| home.run(["token", name]).success().stdout.trim().to_owned());
    let mut process = Process::spawn(limited("-f 800", &home.command(["serve", "--listen", "127.0.0.1:0"])));
    process.wait_for_log("limit on file size");
    let monitor =
        process.wait_for_log("serving the status").rsplit(' ').next().unwrap().replace("/status", "");
    let url = process.wait_for_stdout("http://").rsplit(' ').next().unwrap().to_owned();
    let site = Site { process, url, home };
    let (ann, bob, mut operator) = (site.with_token(&ann), site.with_token(&bob), site.anonymous());
    operator.url = monitor;

    let metrics = operator.get("/metrics").await.ok().to_string();
    let rules = include_str!("../../../config/prometheus-alerts.yml");
    let words = rules.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    for name in words.filter(|word| word.starts_with("trapchess_")) {
        assert!(
            metrics.contains(&format!("\\n{name} ")),
            "the example alerts use {name}, which does not exist"
        );
    }

    for round in 0.. {
        assert!(round < 2000, "the limit was never reached");
        let challenge = ann.post("/api/challenge/bob").await.body;
        let id = challenge["id"].as_str().unwrap_or("none");
        bob.post(&format!("/api/challenge/{id}/accept")).await;
        ann.post(&format!("/api/board/game/{id}/abort")).await;
        let (health, status) = (operator.get("/healthz").await, operator.get("/status").await.ok());
        let metrics = operator.get("/metrics").await.ok().to_string();
        if health.status == 503
            && status["storing"] == false
            && status["warnings"].to_string().contains("server")
            && metrics.contains("trapchess_server_storage_failing 1")
        {
            break;
        }
    }
}
