//! The Bot and Board APIs, called in the various styles that real clients use.

use reqwest::Method;
use serde_json::{Value, json};

use super::site::{ApiResponse, NdjsonStream, Site, play_moves};

#[tokio::test]
async fn a_bridge_finds_all_that_it_needs_for_a_game() {
    let site = Site::without_bot("");
    let (token, ann) = (site.token(&["Robo", "--bot"]), site.new_account(&["Ann"]));
    let robo = site.with_token(&token);
    let tested =
        ApiResponse::to(robo.request(Method::POST, "/api/token/test").body(format!("{token},wrong")))
            .await
            .ok();
    assert!(tested[&token]["scopes"].as_str().unwrap().split(',').any(|scope| scope == "bot:play"));
    assert_eq!(tested.get("wrong"), Some(&Value::Null));
    assert_eq!(robo.get("/api/account").await.ok()["title"], "BOT");

    let mut events = robo.stream("/api/stream/event").await;
    assert_eq!(ann.get("/api/users/status?ids=robo").await.ok()[0]["online"], true);
    assert_eq!(ann.stream("/api/bot/online").await.next().await["username"], "Robo");
    let terms =
        json!({"clock.limit": 600, "clock.increment": 5, "days": null, "rated": false, "trapLevel": 3});
    let id = ann.play(&robo, terms).await;
    let challenge = &events.next().await["challenge"];
    assert_eq!(
        [&challenge["variant"]["key"], &challenge["perf"]["name"], &challenge["finalColor"]],
        ["standard", "Rapid", "white"]
    );
    assert_eq!((&challenge["timeControl"]["limit"], &challenge["trapLevel"]), (&json!(600), &json!(3)));
    assert_eq!(challenge["timeControl"]["show"], "10+5");
    let started = &events.next().await["game"];
    assert_eq!([&started["id"], &started["gameId"], &started["fullId"]], [&id, &id, &format!("{id}bbbb")]);
    assert_eq!(
        robo.get("/api/account/playing?nb=5").await.ok()["nowPlaying"][0]["opponent"]["username"],
        "Ann"
    );

    let mut stream = robo.stream(&format!("/api/bot/game/stream/{id}")).await;
    let full = stream.line().await.unwrap();
    assert_eq!(
        [&full["type"], &full["state"]["type"], &full["trapRules"]],
        ["gameFull", "gameState", "final"]
    );
    let game = format!("/api/bot/game/{id}");
    let greeting = robo
        .request(Method::POST, &format!("{game}/chat"))
        .form(&[("room", "player"), ("text", "<b>a & b</b>")]);
    ApiResponse::to(greeting).await.ok();
    assert_eq!(stream.next().await["text"], "<b>a & b</b>");

    ann.post(&format!("/api/board/game/{id}/move/e2e4")).await.ok();
    robo.post(&format!("{game}/move/e7e5?offeringDraw=False")).await.ok();
    assert!(robo.post(&format!("{game}/takeback/0")).await.ok()["ignored"].is_string());
    robo.post(&format!("{game}/claim-victory/")).await.refused(400, "not been gone");
    robo.post(&format!("{game}/dance")).await.refused(404, "No such command");
    robo.post(&format!("{game}/draw/1")).await.ok();
    ann.post(&format!("/api/board/game/{id}/draw/yes")).await.ok();
    assert_eq!(stream.until(|line| line["status"] == "draw").await["moves"], "e2e4 e7e5");
    assert_eq!(stream.line().await, None);
    assert_eq!(events.next().await["type"], "gameFinish");
    assert_eq!(events.line().await, Some(Value::Null), "a quiet stream is kept alive");
}

#[tokio::test]
async fn a_forbidden_capture_is_refused_with_the_reason_and_the_game_is_exported() {
    let site = Site::without_bot("");
    let (ann, bob) = (site.new_account(&["Ann"]), site.new_account(&["Bob"]));
    let id = ann.play(&bob, json!({"clock.limit": 600})).await;
    play_moves([&ann, &bob], &id, "g1f3 e7e5").await;
    let refusal =
        ann.post(&format!("/api/board/game/{id}/move/f3e5")).await.refused(400, "pawn on e5 isn't trapped");
    assert_eq!(refusal["forbidden"]["escapes"], json!(["e4"]));
    ann.post(&format!("/api/board/game/{id}/resign")).await.ok();

    let export = format!("/game/export/{id}");
    let pgn = site.anonymous().get(&export).await.ok();
    for part in
        ["[White \"Ann\"]", "[Result \"0-1\"]", "[TimeControl \"600+0\"]", "1. Nf3 { [%clk 0:10:00] }"]
    {
        assert!(pgn.as_str().unwrap().contains(part), "{part} is not in {pgn}");
    }
    let game = site.anonymous().with("accept", "application/json").get(&export).await.ok();
    assert_eq!([&game["moves"], &game["status"], &game["winner"]], ["Nf3 e5", "resign", "black"]);
}

#[tokio::test]
async fn a_flag_falls_by_itself() {
    let site = Site::without_bot("");
    let (ann, bob) = (site.new_account(&["Ann"]), site.new_account(&["Bob"]));
    let id = ann.play(&bob, json!({"clock.limit": 1})).await;
    let mut stream = bob.stream(&format!("/api/board/game/stream/{id}")).await;
    play_moves([&ann, &bob], &id, "e2e4 e7e5").await;
    let state = stream.until(|line| line["status"] == "outoftime").await;
    assert_eq!(
        (&state["winner"], &state["wtime"], &state["btime"]),
        (&json!("black"), &json!(0), &json!(1000))
    );
}

#[tokio::test]
async fn a_held_challenge_reports_its_fate() {
    let site = Site::without_bot("rules = \"original\"");
    let (ann, bob) = (site.new_account(&["Ann"]), site.new_account(&["Bob"]));
    let mut held = NdjsonStream::of(
        ann.request(Method::POST, "/api/challenge/bob").form(&[("keepAliveStream", "true")]),
    )
    .await;
    let challenge = held.next().await;
    assert_eq!(challenge["trapRules"], "original");
    assert_eq!(bob.get("/api/challenge").await.ok()["in"][0]["id"], challenge["id"]);
    bob.send(
        &format!("/api/challenge/{}/decline", challenge["id"].as_str().unwrap()),
        json!({"reason": "later"}),
    )
    .await
    .ok();
    let outcome = held.next().await;
    assert_eq!([&outcome["done"], &outcome["reason"]], ["declined", "later"]);
}

#[tokio::test]
async fn bad_requests_are_told_what_is_wrong() {
    let site = Site::without_bot("");
    let (ann, robo) = (site.new_account(&["Ann"]), site.new_account(&["Robo", "--bot"]));
    for (terms, reason) in [
        (json!({"fen": "8/8/8"}), "FEN"),
        (json!({"fen": "7k/8/6Q1/8/8/8/8/K7 b - - 0 1"}), "already over"),
        (json!({"trapRules": "orthodox"}), "final, original"),
        (json!({"trapLevel": 21}), "from 1 to 20"),
        (json!({"clock.limit": -1}), "clock.limit"),
        (json!({"time": "NaN"}), "time"),
        (json!({"clock.limit": 15}), "ultraBullet"),
        (json!({"clock.limit": 60, "days": 1}), "not both"),
        (json!({"variant": "atomic"}), "standard, fromPosition"),
        (json!({"color": "green"}), "white, black, random"),
        (json!([1]), "JSON object"),
    ] {
        ann.send("/api/challenge/Robo", terms).await.refused(400, reason);
    }
    ann.post("/api/challenge/Ann").await.refused(400, "yourself");
    ann.post("/api/challenge/x'%20OR%201=1").await.refused(400, "No such user");
    ann.post("/api/board/game/nonsense/resign").await.refused(404, "No such game");
    ann.post("/api/bot/game/nonsense/resign").await.refused(400, "not a bot");
    robo.post("/api/board/game/nonsense/resign").await.refused(400, "is a bot");
    ann.get("/api/nonsense").await.refused(404, "No such route");
    ann.get("/api/challenge/Robo").await.refused(405, "method");
    site.with_token("wrong").get("/api/account").await.refused(401, "No such token");
    site.anonymous().get("/api/stream/event").await.refused(401, "Missing authorization");
}

#[tokio::test]
async fn replies_have_the_fields_that_the_lichess_schema_requires() {
    let site = Site::without_bot("");
    let (ann, bob) = (site.new_account(&["Ann"]), site.new_account(&["Bob"]));
    let open = ann.post("/api/challenge/open").await.ok();
    let (id, url) = (open["id"].as_str().unwrap(), open["url"].as_str().unwrap());
    assert_eq!(
        json!([open["urlWhite"], open["urlBlack"], open["open"], open["perf"]["icon"]]),
        json!([format!("{url}?color=white"), format!("{url}?color=black"), {}, ""])
    );
    bob.post(&format!("/api/challenge/{id}/accept?color=black")).await.ok();
    ann.post(&format!("/api/challenge/{id}/accept")).await.ok();
    assert_eq!(bob.get("/api/account/playing").await.ok()["nowPlaying"][0]["color"], "black");

    assert!(ann.get("/api/account").await.ok()["url"].as_str().unwrap().ends_with("/#user/Ann"));
    let user = ann.get("/api/user/bob").await.ok();
    assert!(user["url"].as_str().unwrap().ends_with("/#user/Bob"));
    assert_eq!(["playing", "me", "bookmark", "import"].map(|name| &user["count"][name]), [1, 0, 0, 0]);
}
