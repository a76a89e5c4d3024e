//! One address cannot crowd out other visitors. The tests set addresses with `X-Forwarded-For` from a trusted
//! proxy on loopback.

use futures::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use super::site::{ApiResponse, Client, NdjsonStream, Site};

const PROXY: &str = "serve.trusted_proxies = ['127.0.0.1']\nclock.pace = false\n";
const CROWDED: &str = "192.0.2.1";
const OTHER: &str = "192.0.2.2";

async fn guest_from(site: &Site, address: &str) -> Client {
    site.page().with("x-forwarded-for", address).sign_in("guest", json!({})).await
}

fn blitz() -> Value {
    json!({"clock.limit": 600, "clock.increment": 5, "color": "white", "trapLevel": 1, "keepAliveStream": true})
}

async fn start_game_with_bot(player: &Client) {
    let mut lines =
        NdjsonStream::of(player.request(Method::POST, "/api/challenge/TrapBot").json(&blitz())).await;
    assert_eq!(lines.until(|line| line["done"].is_string()).await["done"], "accepted");
}

#[tokio::test]
async fn guests_from_one_address_cannot_take_all_of_the_bots_slots() {
    let site = Site::start(&format!("{PROXY}challenges.max_games = 8"), &[]);
    for _ in 0..6 {
        start_game_with_bot(&guest_from(&site, CROWDED).await).await;
    }
    let seventh = guest_from(&site, CROWDED).await;
    for route in ["/api/challenge/TrapBot", "/api/challenge/ai"] {
        seventh.send(route, blitz()).await.refused(429, "games against TrapBot from your address");
    }
    start_game_with_bot(&site.new_account(&["Ann"]).with("x-forwarded-for", CROWDED)).await;
    start_game_with_bot(&guest_from(&site, OTHER).await).await;
    assert!(!site.has_stored(CROWDED) && !site.process.log().contains(CROWDED));
}

#[tokio::test]
async fn a_flood_of_imports_is_cut_short_and_everybody_else_is_served() {
    let site = Site::without_bot(PROXY);
    let text = "1. e4 ".to_owned() + &"(d4 d5 c4 e6 Nc3 Nf6) ".repeat(740);
    let import =
        |client: &Client| client.request(Method::POST, "/api/trap/import").json(&json!({"text": text}));
    let (crowd, other) = (site.anonymous().with("x-forwarded-for", CROWDED), guest_from(&site, OTHER).await);
    let (neighbour, ann) = (guest_from(&site, CROWDED).await, site.new_account(&["Ann"]));
    let game = neighbour.play(&ann, json!({})).await;

    // The responses are not read, so the successful ones stay in the server's memory.
    let flood = join_all((0..200).map(|_| import(&crowd).send()));
    let others = async {
        neighbour.post(&format!("/api/board/game/{game}/move/e2e4")).await.ok();
        ApiResponse::to(import(&other)).await.ok()
    };
    let (answers, imported) = tokio::join!(flood, others);
    assert_eq!(imported["game"]["nodes"].as_array().unwrap().len(), 4442);
    let (granted, refused): (Vec<_>, Vec<_>) =
        answers.into_iter().map(Result::unwrap).partition(|it| it.status() == 200);
    assert!((1..50).contains(&granted.len()), "{} answers of 1 MB are held", granted.len());
    for refusal in refused {
        assert!(refusal.status() == 429 && refusal.headers().contains_key("retry-after"));
        assert!(refusal.text().await.unwrap().contains("from your address"));
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_body_that_is_slow_to_arrive_counts_against_its_address() {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    let site = Site::without_bot(PROXY);
    let head = format!(
        "POST /api/trap/import HTTP/1.1\r\nhost: localhost\r\nx-forwarded-for: {CROWDED}\r\n\
         expect: 100-continue\r\ncontent-length: 1500000\r\n\r\n"
    );
    let mut uploads = Vec::new();
    for _ in 0..9 {
        let mut socket =
            tokio::net::TcpStream::connect(site.url.trim_start_matches("http://")).await.unwrap();
        socket.write_all(head.as_bytes()).await.unwrap();
        // The server sends "100 Continue" once it has reserved memory for the body.
        socket.read_exact(&mut [0; "HTTP/1.1 100".len()]).await.unwrap();
        uploads.push(socket);
    }
    let large = json!({"text": format!("1. e4 {{{}}}", "comment ".repeat(5000))});
    let from = |address| site.anonymous().with("x-forwarded-for", address);
    from(CROWDED)
        .send("/api/trap/import", large.clone())
        .await
        .refused(429, "large requests from your address");
    from(CROWDED).send("/api/trap/import", json!({"text": "1. e4"})).await.ok();
    from(OTHER).send("/api/trap/import", large).await.ok();
}

#[tokio::test]
async fn a_body_of_countless_values_is_refused_before_it_is_parsed() {
    let site = Site::without_bot("");
    let import =
        |body: String| ApiResponse::to(site.anonymous().request(Method::POST, "/api/trap/import").body(body));
    for body in [format!("{{\"text\":[{}0]}}", "{\"\":0},".repeat(200_000)), "a=1&".repeat(300_000)] {
        import(body).await.refused(400, "at most 4096");
    }
    import(json!({"text": format!("1. e4 {{{}}}", "\"a, [b\\".repeat(5000))}).to_string()).await.ok();
}

#[tokio::test]
async fn an_address_that_has_used_up_its_disk_space_can_finish_its_games_but_start_none() {
    let site = Site::without_bot(&format!("{PROXY}serve.limits.requests_per_second = 100000"));
    let (guest, ann) =
        (guest_from(&site, CROWDED).await, site.new_account(&["Ann"]).with("x-forwarded-for", CROWDED));
    let game = guest.play(&ann, json!({})).await;
    let first_move = format!("/api/board/game/{game}/move/e2e4?ply=0");

    // Accepting is charged as a game, and can be repeated by whoever has the first seat of an open challenge.
    let invitation = guest.post("/api/challenge/open").await.ok();
    let accept = format!("/api/challenge/{}/accept", invitation["id"].as_str().unwrap());
    let mut accepted = 0;
    while guest.post(&accept).await.status == 200 {
        accepted += 1;
        assert!(accepted < 3100, "24 MB are 2,930 games");
    }
    assert!(accepted > 2900, "{accepted}");
    // Moves are never refused, so these overdraw the disk allowance by another minute's worth.
    for _ in 0..320 {
        guest.post(&first_move).await.ok();
    }
    let chat = format!("/api/board/game/{game}/chat?text=hello");
    for path in ["/api/board/seek", "/api/challenge/Ann", "/api/rel/mute/Ann", &chat] {
        guest.post(path).await.refused(429, "has stored as much");
    }
    guest.post(&format!("/api/board/game/{game}/resign")).await.ok();
    ann.post("/api/challenge/open").await.ok();
    guest_from(&site, OTHER).await.post("/api/challenge/open").await.ok();
}
