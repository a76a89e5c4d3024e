//! The routes that only the page uses.

use serde_json::{Value, json};

use super::site::{Client, Site, play_moves};

#[tokio::test]
async fn a_guest_stays_the_same_and_finds_their_earlier_games() {
    let site = Site::without_bot("difficulty = \"club\"");
    let session = site.anonymous().get("/api/trap/session").await.ok();
    assert_eq!(
        (&session["user"], &session["bot"]["level"], &session["bot"]["online"]),
        (&Value::Null, &json!(11), &json!(false))
    );

    let (guest, ann) = (site.guest().await, site.new_account(&["Ann"]));
    let name = guest.get("/api/account").await.ok()["username"].clone();
    assert_eq!(guest.post("/api/trap/guest").await.ok()["user"]["name"], name);

    let first = guest.play(&ann, json!({})).await;
    play_moves([&guest, &ann], &first, "b1c3 g8f6 c3e4 a7a6 e4d6").await;
    let second = ann.play(&guest, json!({"trapRules": "original"})).await;
    let newest = guest.get("/api/trap/games?nb=1").await.ok();
    let game = &newest["games"][0];
    assert_eq!(
        [&game["id"], &game["color"], &game["status"], &game["trapRules"]],
        [&second, "black", "started", "original"]
    );
    let older = guest.get(&format!("/api/trap/games?before={}", game["createdAt"])).await.ok();
    assert_eq!([&older["games"][0]["id"], &older["games"][0]["winner"]], [&first, "white"]);
    assert_eq!([&newest["more"], &older["more"]], [true, false]);
}

#[tokio::test]
async fn one_stream_carries_several_games_whole_and_outlasts_their_end() {
    let site = Site::without_bot("");
    let (guest, ann) = (site.guest().await, site.new_account(&["Ann"]));
    let ids = [guest.play(&ann, json!({})).await, guest.play(&ann, json!({})).await];
    play_moves([&guest, &ann], &ids[0], "b1c3 g8f6 c3e4 a7a6 e4d6").await;
    let say =
        async |text| ann.send(&format!("/api/board/game/{}/chat", ids[0]), json!({"text": text})).await.ok();
    say("<b>well played</b>").await;

    let path = format!("/api/trap/stream?games={},{},nonsense,%3Cb%3E", ids[0], ids[1]);
    for (client, you, said) in [(site.anonymous(), Value::Null, 0), (guest.clone(), json!("white"), 1)] {
        let mut stream = client.stream(&path).await;
        assert_eq!(stream.next().await["type"], "mine");
        let lines = [stream.next().await, stream.next().await, stream.next().await, stream.next().await];
        let about = |id: &str| lines.iter().find(|line| line["gameId"] == id).unwrap();
        assert_eq!(
            [&about("nonsense")["type"], &about("<b>")["type"], &about(&ids[1])["type"]],
            ["noGame", "noGame", "gameFull"]
        );
        let mated = about(&ids[0]);
        assert_eq!((&mated["you"], mated["chat"].as_array().unwrap().len()), (&you, said));
        assert_eq!([&mated["trap"]["plies"][5]["san"], &mated["trap"]["ending"]["reason"]], ["Nd6#", "mate"]);
    }
    let mut stream = guest.stream(&path).await;
    say("again?").await;
    stream.until(|line| line["text"] == "again?").await;
    guest.post(&format!("/api/board/game/{}/move/e4d6?ply=4", ids[0])).await.ok();
    guest.get(&format!("/api/trap/stream?games={}", "a,".repeat(33))).await.refused(400, "At most 32");
}

#[tokio::test]
async fn the_book_is_scored_from_whites_side_and_withheld_from_a_player_of_the_position() {
    let site = Site::without_bot("");
    let (ann, bob) = (site.new_account(&["Ann"]), site.new_account(&["Bob"]));
    let book = async |client: &Client, request: Value| {
        client.send("/api/trap/position", request).await.ok()["book"].take()
    };
    let mut line: Vec<String> = Vec::new();
    for sign in [-1, 1] {
        let moves = book(&ann, json!({"moves": line})).await;
        let scores = moves.as_array().unwrap().iter().map(|row| sign * row["cp"].as_i64().unwrap());
        assert!(scores.is_sorted(), "{moves}");
        line.push(moves[0]["uci"].as_str().unwrap().to_owned());
        let after = ann.send("/api/trap/position", json!({"moves": line})).await.ok();
        assert_eq!(moves[0]["fen"], after["plies"][line.len()]["fen"]);
    }
    assert_eq!(book(&ann, json!({"rules": "original"})).await, json!([]));

    // The knights return to their squares, so that the test needs only the book's starting position.
    let id = ann.play(&bob, json!({})).await;
    play_moves([&ann, &bob], &id, "g1f3 g8f6 f3g1 f6g8").await;
    assert_eq!(book(&ann, json!({})).await, Value::Null);
    assert!(book(&site.anonymous(), json!({})).await.as_array().unwrap().len() > 2);
}

#[tokio::test]
async fn a_position_is_described_and_a_mate_that_chess_would_not_have_is_explained() {
    let site = Site::without_bot("");
    let describe = async |request| site.anonymous().send("/api/trap/position", request).await;
    let line = "1. Nc3 Nf6 2. c3e4 a6 3. Nd6";
    let mate = describe(json!({"moves": line})).await.ok();
    assert_eq!(
        [&mate["plies"][5]["san"], &mate["plies"][5]["check"], &mate["shown"]["outcome"]["winner"]],
        ["Nd6#", "e8", "white"]
    );
    let explanation = mate["shown"]["outcome"]["explanation"].as_str().unwrap();
    assert!(explanation.contains("xd6, but the knight on d6 isn't trapped"), "{explanation}");
    assert_eq!(
        (&mate["shown"]["legal"], &mate["shown"]["forbidden"][0]["victim"]),
        (&json!([]), &json!("d6"))
    );

    let start = describe(json!({"moves": line, "ply": 0})).await.ok();
    assert_eq!(
        (start["plies"].as_array().unwrap().len(), start["shown"]["legal"].as_array().unwrap().len()),
        (6, 20)
    );
    assert!(start["shown"]["trapped"].as_array().unwrap().contains(&json!("a1")));

    let fools = describe(json!({"moves": ["f3", "e5", "g4", "Qh4"]})).await.ok();
    assert_eq!(fools["shown"]["outcome"], json!({"kind": "mate", "winner": "black", "explanation": null}));
    describe(json!({"moves": "Nf3 e5 Nxe5 a6"})).await.refused(400, "isn't trapped");
    describe(json!({"moves": "e5"})).await.refused(400, "not possible");
    describe(json!({"moves": "e4", "ply": 2})).await.refused(400, "from 0 to 1");
    describe(json!({"moves": "Nf3 Nf6 Ng1 Ng8 ".repeat(151)})).await.refused(400, "at most 600");
}
