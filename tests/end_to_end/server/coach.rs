//! Reviews, analysis, pasted games and puzzles. The positions are near mate, so that searches end soon.

use reqwest::Method;
use serde_json::{Value, json};

use super::site::{ApiResponse, Client, NdjsonStream, Site, play_moves};

/// White mates in two.
const ENDING: &str = "k7/8/2K5/8/8/8/8/7R w - - 0 1";
const BACK_RANK: &str = "6k1/5ppp/8/8/8/8/5PPP/3R2K1 w KQkq - 0 1";

async fn open(client: &Client, path: &str, body: Value) -> NdjsonStream {
    NdjsonStream::of(client.request(Method::POST, path).json(&body)).await
}

/// Reads a review's stream. Returns the final assessment of each ply, in order, and the closing line.
async fn read_review(mut lines: NdjsonStream) -> (Vec<Value>, Value) {
    let mut plies = vec![Value::Null; lines.next().await["moves"].as_array().unwrap().len()];
    loop {
        let mut line = lines.next().await;
        let Some(ply) = line["ply"].as_u64() else { return (plies, line) };
        line["progress"].take();
        plies[ply as usize - 1] = line;
    }
}

#[tokio::test]
async fn a_finished_game_is_reviewed_and_stored_and_a_running_one_gets_no_help() {
    let mut site = Site::without_bot("");
    let (ann, bob) = (site.new_account(&["Ann"]), site.new_account(&["Bob"]));
    let id = ann.play(&bob, json!({"fen": ENDING})).await;
    let path = format!("/api/trap/review/{id}");
    play_moves([&ann, &bob], &id, "c6b6 a8b8").await;
    ann.get(&path).await.refused(400, "once it is over");
    ann.send("/api/trap/hint", json!({"game": id})).await.refused(403, "between people");
    for route in ["hint", "lines", "review", "try"] {
        let position = json!({"fen": ENDING, "moves": "Kb6 Kb8", "move": "Rh8"});
        ann.send(&format!("/api/trap/{route}"), position).await.refused(403, "a game that you are playing");
    }
    play_moves([&ann, &bob], &id, "h1c1 b8a8 c1c8").await;
    ann.send("/api/trap/hint", json!({"game": id})).await.refused(400, "The game is over");

    let (plies, done) = read_review(ann.stream(&path).await).await;
    assert_eq!([&plies[2]["mate"], &plies[2]["bestSan"]], ["missed", "Rh8#"]);
    assert_eq!((&plies[4]["judgement"], &done["white"]["inaccuracies"]), (&Value::Null, &json!(1)));
    site.process.kill();
    site.restart(&["--no-bot"]);
    // 22 requests exceed the limit on new reviews, so they pass only if the stored review is used.
    for _ in 0..22 {
        assert_eq!(read_review(site.anonymous().stream(&path).await).await, (plies.clone(), done.clone()));
    }
}

#[tokio::test]
async fn a_position_gets_lines_a_cloud_evaluation_a_hint_and_a_verdict_on_a_try() {
    let site = Site::without_bot("");
    let visitor = site.anonymous();
    let mut lines = open(&visitor, "/api/trap/lines", json!({"fen": ENDING, "multiPv": 2})).await;
    let mate = lines.until(|line| line["pvs"][0]["mate"] == 2).await;
    assert_eq!((mate["pvs"].as_array().unwrap().len(), &mate["pvs"][0]["chance"]), (2, &json!(100.0)));
    lines.until(|line| line["type"] == "done").await;

    let cloud = visitor.get("/api/cloud-eval?fen=3r2k1/8/8/8/8/8/5PPP/6K1_b_-_-_0_1").await.ok();
    assert_eq!(cloud["pvs"], json!([{"moves": "d8d1", "mate": -1}]));
    visitor.get("/api/cloud-eval?fen=6k1/8/8/8/8/8/5PPP/3r2K1_w").await.refused(404, "over");

    let hint = visitor.send("/api/trap/hint", json!({"moves": "1. Nc3 Nf6 2. Ne4 a6"})).await.ok();
    assert_eq!([&hint["from"], &hint["to"], &hint["san"]], ["e4", "d6", "Nd6#"]);
    let second = json!({"pgn": "1. e4 *\n\n1. Nc3 Nf6 2. Ne4 a6 *", "game": 2});
    assert_eq!(visitor.send("/api/trap/hint", second).await.ok()["san"], "Nd6#");
    let tried =
        visitor.send("/api/trap/try", json!({"fen": ENDING, "moves": "Kb6 Kb8", "move": "Rc1"})).await.ok();
    assert_eq!([&tried["mate"], &tried["best"]], ["missed", "h1h8"]);
    let capture = json!({"moves": "Nc3 Nf6 Ne4", "move": "Nxe4"});
    assert_eq!(
        visitor.send("/api/trap/try", capture).await.refused(400, "isn't trapped")["forbidden"]["victim"],
        "e4"
    );
}

#[tokio::test]
async fn a_visitor_has_three_searches_and_a_closed_tab_gives_its_own_back() {
    let site = Site::without_bot("");
    let (ann, bob) = (site.new_account(&["Ann"]), site.new_account(&["Bob"]));
    let mut tabs = Vec::new();
    for _ in 0..3 {
        tabs.push(open(&ann, "/api/trap/lines", json!({})).await);
    }
    let hint = async |client: &Client| client.send("/api/trap/hint", json!({"fen": ENDING})).await;
    hint(&ann).await.refused(429, "the limit is 3");
    hint(&bob).await.ok();
    tabs.pop();
    let deadline = std::time::Instant::now() + crate::support::WAIT_TIMEOUT;
    while hint(&ann).await.status != 200 {
        assert!(std::time::Instant::now() < deadline, "the closed tab keeps its seat");
    }
}

#[tokio::test]
async fn pasted_games_and_positions_are_read_on_every_route() {
    let site = Site::without_bot("");
    let (ann, bob) = (site.new_account(&["Ann"]), site.new_account(&["Bob"]));
    let id = ann.play(&bob, json!({"fen": BACK_RANK, "trapRules": "original"})).await;
    play_moves([&ann, &bob], &id, "d1d8").await;
    let own = ann.get(&format!("/game/export/{id}")).await.ok();
    let position = ann.send("/api/trap/position", json!({"moves": own})).await.ok();
    assert_eq!(position["shown"]["outcome"]["winner"], "white");
    let challenge = ann.send("/api/challenge/Bob", json!({"fen": BACK_RANK})).await.ok();
    assert!(challenge["notes"][0].as_str().unwrap().contains("KQkq were dropped"), "{challenge}");

    let text = format!(
        "1. e4 e4 *\n{}1. d4 d5 ( 1... Nf6 ) 2. c4 {{{}}}",
        own.as_str().unwrap(),
        "long ".repeat(9_000)
    );
    let read = ann.send("/api/trap/import", json!({"text": text})).await.ok();
    assert_eq!([&read["games"][1]["title"], &read["game"]["rules"]], ["Ann - Bob", "original"]);
    let third = ann.send("/api/trap/import", json!({"text": text, "game": 3})).await.ok();
    assert_eq!(third["game"]["nodes"][1]["children"], json!([2, 3]));
    ann.send("/api/trap/import", json!({"text": text, "game": 1}))
        .await
        .refused(400, "Game 1: move 1... (ply 2)");
    ann.send("/api/trap/import", json!({"text": "e4 *\n".repeat(201)}))
        .await
        .refused(400, "at most 200 games");
    let bare = |body: String| ApiResponse::to(ann.request(Method::POST, "/api/trap/import").body(body));
    bare(own.as_str().unwrap().to_owned()).await.refused(400, "A PGN goes in one of its fields");
    bare(text).await.refused(400, "in `text`");
}

#[tokio::test]
async fn a_null_move_gets_a_note_where_a_game_is_shown_and_is_refused_where_its_end_is_searched() {
    let site = Site::without_bot("");
    let (visitor, game) =
        (site.anonymous(), json!({"moves": "1. e4 e5 2. Qh5 Z0 3. Qxe5+ 1-0", "move": "a6"}));
    let notes = json!(["The game stops at the null move 2... Z0, so the rest is not shown or reviewed."]);
    let imported = visitor.send("/api/trap/import", game.clone()).await.ok()["game"].take();
    assert_eq!((&imported["notes"], &imported["unplayed"]), (&notes, &json!("2... -- 3. Qxe5+")));
    let position = visitor.send("/api/trap/position", game.clone()).await.ok();
    assert_eq!((&position["notes"], &position["shown"]["ply"]), (&notes, &json!(3)));
    for route in ["hint", "lines", "try"] {
        visitor
            .send(&format!("/api/trap/{route}"), game.clone())
            .await
            .refused(400, "2... -- is a null move");
    }
    let start = open(&visitor, "/api/trap/review", game).await.next().await;
    assert_eq!((&start["notes"], start["moves"].as_array().unwrap().len()), (&notes, 3));
}

#[tokio::test]
async fn epd_forfeits_and_closing_comments_are_read_on_the_site() {
    let site = Site::without_bot("");
    let (ann, _bob) = (site.new_account(&["Ann"]), site.new_account(&["Bob"]));
    let (epd, fen) = ("8/8/8/8/8/2k5/4P3/4K3 w - - wdl 2; fmvn 9;", "8/8/8/8/8/2k5/4P3/4K3 w - - 0 9");
    for field in ["fen", "moves"] {
        assert_eq!(ann.send("/api/trap/position", json!({field: epd})).await.ok()["plies"][0]["fen"], fen);
    }
    assert_eq!(ann.send("/api/challenge/Bob", json!({"fen": epd})).await.ok()["initialFen"], fen);

    let text =
        format!("1. e4 e5 2. Nf3 (2. NxP) 1-0 {{Time}}\n\n[Result \"-/+\"]\n\n-/+\n\n[Result \"*\"]\n{epd}");
    let read = ann.send("/api/trap/import", json!({"text": text})).await.ok();
    let results: Vec<&Value> = read["games"].as_array().unwrap().iter().map(|game| &game["result"]).collect();
    assert_eq!(results, ["1-0", "0-1", "*"]);
    assert_eq!(read["game"]["nodes"][3]["comment"], "Time");
}

#[tokio::test]
async fn puzzles_are_served_solved_and_rated_once() {
    let site = Site::without_bot("");
    let guest = site.guest().await;
    let daily = site.anonymous().get("/api/puzzle/daily").await.ok();
    let again = guest.get(&format!("/api/puzzle/{}", daily["puzzle"]["id"].as_str().unwrap())).await.ok();
    let replayed = guest.send("/api/trap/position", json!({"moves": daily["game"]["pgn"]})).await.ok();
    assert_eq!(again["puzzle"], daily["puzzle"]);
    assert_eq!(replayed["plies"].as_array().unwrap().last().unwrap()["fen"], daily["puzzle"]["fen"]);
    guest.get("/api/puzzle/next?angle=fork").await.refused(400, "mateIn2");

    let next = async || guest.get("/api/puzzle/next?angle=mateIn2&color=black").await.ok()["puzzle"].take();
    let answer = async |puzzle: &Value, moves: &[Value]| {
        guest
            .send(&format!("/api/trap/puzzle/{}", puzzle["id"].as_str().unwrap()), json!({"moves": moves}))
            .await
            .ok()
    };
    let puzzle = next().await;
    let solution = puzzle["solution"].as_array().unwrap();
    assert_eq!([&puzzle["color"], &puzzle["themes"][0]], ["black", "mateIn2"]);
    assert_eq!(answer(&puzzle, &solution[..1]).await["reply"]["uci"], solution[1]);
    let solved = answer(&puzzle, solution).await;
    assert!(solved["verdict"] == "solved" && solved["ratingDiff"].as_i64() > Some(0), "{solved}");
    assert_eq!(answer(&puzzle, solution).await["ratingDiff"], Value::Null);

    let other = next().await;
    let legal =
        guest.send("/api/trap/position", json!({"fen": other["fen"]})).await.ok()["shown"]["legal"].take();
    let wrong = legal.as_array().unwrap().iter().find(|mv| mv["uci"] != other["solution"][0]).unwrap();
    let failed = answer(&other, &[wrong["uci"].clone()]).await;
    assert!(other["id"] != puzzle["id"] && failed["verdict"] == "wrong", "{failed}");
    assert!(
        failed["ratingDiff"].as_i64().is_some_and(|change| change < 0) && failed["user"]["played"] == 2,
        "{failed}"
    );

    let batch = guest.get("/api/puzzle/batch/savePiece?nb=2").await.ok();
    let report = json!({"solutions": [{"id": batch["puzzles"][1]["puzzle"]["id"], "win": true}]});
    assert_eq!(guest.send("/api/puzzle/batch/mix", report).await.ok()["user"]["played"], 3);
}

#[tokio::test]
async fn the_limit_of_a_pasted_text_is_the_same_however_it_is_escaped() {
    let site = Site::without_bot("");
    let mut text = "\n".repeat(512 * 1024 - 5) + "1. e4";
    site.page().send("/api/trap/import", json!({"text": text})).await.ok();
    ApiResponse::to(site.page().request(Method::POST, "/api/trap/import").form(&[("text", &text)]))
        .await
        .ok();
    text.push(' ');
    site.page()
        .send("/api/trap/import", json!({"text": text}))
        .await
        .refused(413, "A text may have at most 524288");
}
