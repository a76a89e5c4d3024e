//! The server together with its bot.

use serde_json::{Value, json};

use super::site::{Client, NdjsonStream, Site};
use crate::support::{Home, Process, Signal};

const QUICK: &str = "difficulty = 1\nclock.pace = false\n";

/// Waits for White's turn and makes a random move, as the page would. Returns the game's state from before
/// the move.
async fn reply(
    player: &Client,
    id: &str,
    stream: &mut NdjsonStream,
    plies: usize,
    random: &mut fastrand::Rng,
) -> Value {
    let state_of = |line: &Value| line.get("state").unwrap_or(line).clone();
    let is_due = |state: Value| {
        state["moves"]
            .as_str()
            .is_some_and(|moves| state["status"] != "started" || moves.split_whitespace().count() == plies)
    };
    let state = state_of(&stream.until(|line| is_due(state_of(line))).await);
    if state["status"] == "started" {
        let position = player.send("/api/trap/position", json!({"moves": state["moves"]})).await.ok();
        let uci =
            random.choice(position["shown"]["legal"].as_array().unwrap()).unwrap()["uci"].as_str().unwrap();
        player.post(&format!("/api/board/game/{id}/move/{uci}")).await.ok();
    }
    state
}

#[tokio::test]
async fn a_guest_plays_a_whole_game_against_the_bot_across_a_restart() {
    let mut site = Site::start(&format!("{QUICK}serve.limits.requests_per_second = 10000"), &[]);
    let mut guest = site.guest().await;
    assert_eq!(guest.get("/api/trap/session").await.ok()["bot"]["online"], true);
    let game = guest.send("/api/challenge/ai", json!({"level": 2, "color": "white"})).await;
    assert_eq!((game.status, &game.body["trapLevel"]), (201, &json!(4)), "{game:?}");
    let id = game.body["id"].as_str().unwrap();

    let (path, mut random) = (format!("/api/board/game/stream/{id}"), fastrand::Rng::with_seed(1));
    let mut stream = guest.stream(&path).await;
    for plies in (0..).step_by(2) {
        let state = reply(&guest, id, &mut stream, plies, &mut random).await;
        if state["status"] != "started" {
            assert!(["mate", "stalemate", "draw"].contains(&state["status"].as_str().unwrap()), "{state}");
            break;
        }
        if plies == 2 {
            site.process.signal(Signal::SIGTERM);
            let stopped = site.process.wait().success();
            assert!(!stopped.stderr.contains("WARN"), "{}", stopped.stderr);
            site.restart(&[]);
            guest.url = site.url.clone();
            stream = guest.stream(&path).await;
        }
    }
}

#[tokio::test]
async fn the_bot_of_serve_is_not_held_to_the_request_budget_of_lichess() {
    let site = Site::start(QUICK, &[]);
    for _ in 0..25 {
        let game =
            site.guest().await.send("/api/challenge/ai", json!({"clock.limit": 600, "color": "white"})).await;
        assert_eq!(game.status, 201, "{game:?}");
    }
}

#[tokio::test]
async fn the_bot_words_its_own_reason_to_decline_under_a_key_that_lichess_clients_know() {
    let site = Site::start(&format!("{QUICK}challenges.rematches = false"), &[]);
    let guest = site.guest().await;
    let terms = json!({"rematchOf": "aaaaaaaa", "keepAliveStream": true});
    let request = guest.request(reqwest::Method::POST, "/api/challenge/TrapBot").json(&terms);
    let answer = NdjsonStream::of(request).await.until(|line| line["done"] == "declined").await;
    assert_eq!(answer["reason"], "later");
    assert_eq!(answer["text"], "I do not play rematches. Start a new game instead.");
}

#[tokio::test]
async fn the_level_in_force_reaches_the_page_the_rating_and_the_pgn() {
    let site = Site::start("clock.pace = false", &[]);
    let ann = site.page().sign_in("register", json!({"name": "Ann", "password": "long enough"})).await;
    let game = ann.send("/api/challenge/ai", json!({"color": "white", "rated": true})).await.body;
    let id = game["id"].as_str().unwrap();
    let (path, mut page) =
        (format!("/api/board/game/{id}"), ann.stream(&format!("/api/trap/stream?games={id}")).await);
    let adapted = page.until(|line| line["trap"]["level"].is_u64()).await;
    assert_eq!([&adapted["trap"]["adaptive"], &adapted["trap"]["rated"]], [true, true]);

    ann.post(&format!("{path}/move/e2e3")).await.ok();
    page.until(|line| line["trap"]["shown"]["ply"] == 2).await;
    ann.send(&format!("{path}/chat"), json!({"text": "!level 12"})).await.ok();
    let changed = page.until(|line| line["trap"]["level"] == 12).await;
    assert_eq!(json!([changed["trap"]["adaptive"], changed["trap"]["unrated"]]), json!([false, "level"]));
    ann.post(&format!("{path}/resign")).await.ok();
    assert!(
        ann.get(&format!("/game/export/{id}")).await.ok().as_str().unwrap().contains("[TrapLevel \"12\"]")
    );

    ann.send(&format!("{path}/chat"), json!({"text": "!rules"})).await.ok();
    page.until(|line| line["text"] == "!rules").await;
    page.until(|line| line["username"] == "TrapBot" && line["text"].as_str().unwrap().contains("trapped"))
        .await;
}

#[tokio::test]
async fn the_bot_learns_of_a_hint_from_the_page() {
    let mut site = Site::start(QUICK, &[]);
    let guest = site.guest().await;
    let terms = json!({"color": "white", "fen": "k7/8/1K6/8/8/8/8/7R w - - 0 1"});
    let game = guest.send("/api/challenge/ai", terms).await.body;
    let id = game["id"].as_str().unwrap();
    let mut page = guest.stream(&format!("/api/trap/stream?games={id}")).await;
    let says = |words| move |line: &Value| line["text"].as_str().is_some_and(|text| text.contains(words));
    page.until(says("This is Trap Chess")).await;

    assert_eq!(guest.send("/api/trap/hint", json!({"game": id})).await.ok()["uci"], "h1h8");
    guest.post(&format!("/api/board/game/{id}/move/h1h8")).await.ok();
    page.until(says("Thanks for the game")).await;
    site.process.signal(Signal::SIGTERM);
    site.process.wait().success();
    assert!(site.has_stored(r#""hints":[{"ply":0,"uci":"h1h8"}]"#));
}

#[test]
fn serve_says_what_it_runs_with_and_leaves_the_lichess_token_alone() {
    let home = Home::new();
    home.write("trapchess.toml", "difficulty = \"club\"\nlichess.url = \"http://127.0.0.1:1\"");
    let mut command = home.command(["serve", "--listen", "127.0.0.1:0"]);
    let mut serve = Process::spawn(command.env("LICHESS_BOT_TOKEN", "lip_secret"));
    for part in ["open http://127.0.0.1:", "trapchess.toml", "11", "`trapchess run`"] {
        serve.wait_for_stdout(part);
    }
    serve.signal(Signal::SIGINT);
    let finished = serve.wait().success();
    assert!(!(finished.stdout + &finished.stderr).contains("lip_secret"));
}

#[cfg(target_os = "linux")]
#[test]
fn lab_load_brings_a_crowd() {
    let line = "lab load --games 2 --total 2 --json --measure serve --connected 3 --spectators 3";
    let report: Value = serde_json::from_str(&Home::new().run(line.split(' ')).success().stdout).unwrap();
    assert!(report["positions_watched"].as_u64() >= Some(3), "{report}");
}

#[cfg(target_os = "linux")]
#[test]
fn lab_load_measures_either_process() {
    for command in ["run", "serve"] {
        let output =
            Home::new().run(["lab", "load", "--games", "2", "--total", "2", "--json", "--measure", command]);
        let report: Value = serde_json::from_str(&output.success().stdout).unwrap();
        assert_eq!(report["games"], 2);
        assert!(report["moves"].as_u64() > Some(2) && report["peak_mb"].as_f64() > Some(1.0), "{report}");
    }
}

#[test]
fn lab_load_says_so_if_the_measured_binary_ends() {
    let output = Home::new().run(["lab", "load", "--games", "1", "--binary", "/usr/bin/false"]).exits_with(1);
    assert!(output.stderr.contains("the bot ended before it came online"), "{}", output.stderr);
}
