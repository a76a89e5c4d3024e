//! The protections that a public server needs: CSRF, host checks, rate limits and size limits.

use std::io::{Read, Write};
use std::net::TcpStream;

use reqwest::Method;
use serde_json::json;

use super::site::{ApiResponse, Site};

#[tokio::test]
async fn a_guests_cookie_is_of_no_use_to_another_site() {
    let site = Site::without_bot("");
    let (guest, ann) = (site.guest().await, site.new_account(&["Ann"]));
    let resign = format!("/api/board/game/{}/resign", guest.play(&ann, json!({})).await);

    let mut form = guest.clone();
    form.headers.retain(|(name, _)| *name == "cookie");
    form.post(&resign).await.refused(401, "Missing authorization");
    form.post("/api/trap/guest").await.refused(403, "X-Trapchess");
    for origin in ["http://127.0.0.1:1", "https://elsewhere.example", "null"] {
        guest.with("origin", origin).post(&resign).await.refused(403, "another site");
    }
    guest.with("host", "elsewhere.example").get("/").await.refused(403, "serve.public_url");
    site.guest().await.post(&resign).await.refused(404, "Not your game");
    guest.with("origin", &site.url).post(&resign).await.ok();
}

#[tokio::test]
async fn a_public_site_sets_a_strict_cookie_and_policy() {
    let site = Site::without_bot("serve.public_url = \"Chess.Example/\"");
    let page = site
        .anonymous()
        .with("host", "chess.example")
        .with("origin", "https://chess.example")
        .with("x-trapchess", "1");
    let response = page.request(Method::POST, "/api/trap/guest").send().await.unwrap();
    let cookie = response.headers()["set-cookie"].to_str().unwrap();
    assert!(cookie.starts_with("__Host-") && cookie.ends_with("HttpOnly; SameSite=Strict; Secure"));

    for path in ["/", "/api/trap/session", "/nonsense"] {
        let response = page.request(Method::GET, path).send().await.unwrap();
        assert!(
            response.headers()["content-security-policy"].to_str().unwrap().starts_with("default-src 'none'")
        );
        assert_eq!(response.headers()["x-content-type-options"], "nosniff");
    }
}

#[tokio::test]
async fn guests_are_counted_by_the_address_that_a_trusted_proxy_saw() {
    let forwarded = ["192.0.2.1", "192.0.2.2", "192.0.2.3, 192.0.2.1", "2001:db8::1", "2001:db8::2"];
    for (proxies, expected) in [("\"127.0.0.1\"", [200, 200, 429, 200, 429]), ("", [200, 429, 429, 429, 429])]
    {
        let site = Site::without_bot(&format!(
            "[serve]\ntrusted_proxies = [{proxies}]\nlimits.guests_per_address = 1"
        ));
        for (hops, status) in forwarded.into_iter().zip(expected) {
            let visitor = site.anonymous().with("x-trapchess", "1").with("x-forwarded-for", hops);
            assert_eq!(visitor.post("/api/trap/guest").await.status, status, "{hops} through [{proxies}]");
        }
    }
}

#[tokio::test]
async fn a_flood_of_requests_is_refused_and_costs_others_nothing() {
    let site = Site::without_bot("serve.limits.requests_per_second = 1");
    let (ann, bob) = (site.new_account(&["Ann"]), site.new_account(&["Bob"]));
    let flood = (0..40).map(|_| ann.request(Method::GET, "/api/account").send());
    let responses = futures::future::try_join_all(flood).await.unwrap();
    let refused = responses.iter().find(|response| response.status() == 429).expect("nothing was refused");
    assert_eq!(refused.headers()["retry-after"], "1");
    bob.get("/api/account").await.ok();
    ann.get("/").await.ok();
}

#[tokio::test]
async fn a_large_body_is_refused_without_waiting_for_it() {
    let site = Site::without_bot("");
    let large = site.anonymous().request(Method::POST, "/api/trap/position").body(" ".repeat(16 * 1024 + 1));
    ApiResponse::to(large).await.refused(413, "16384 bytes");

    let mut socket = TcpStream::connect(site.url.trim_start_matches("http://")).unwrap();
    socket
        .write_all(
            b"POST /api/trap/position HTTP/1.1\r\nhost: localhost\r\ncontent-length: 999999999\r\n\r\n",
        )
        .unwrap();
    let mut status = [0; 12];
    socket.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 413");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn one_address_cannot_take_all_connections() {
    use tokio::io::AsyncReadExt;

    let site = Site::without_bot("serve.limits.connections_per_address = 2");
    let connect = async || {
        let socket = tokio::net::TcpSocket::new_v4().unwrap();
        socket.bind("127.0.0.2:0".parse().unwrap()).unwrap();
        socket.connect(site.url.trim_start_matches("http://").parse().unwrap()).await.unwrap()
    };
    let [_first, _second, mut third] = [connect().await, connect().await, connect().await];
    let mut answer = String::new();
    third.read_to_string(&mut answer).await.unwrap();
    assert!(answer.starts_with("HTTP/1.1 429") && answer.contains("Too many connections"), "{answer}");
    site.anonymous().get("/").await.ok();
}

#[tokio::test]
async fn closing_the_page_counts_as_absence() {
    let site = Site::without_bot("serve.limits.guest_absence = \"3s\"");
    let (guest, ann) = (site.guest().await, site.new_account(&["Ann"]));
    let mut events = ann.stream("/api/stream/event").await;
    let id = guest.play(&ann, json!({})).await;
    drop(guest.stream(&format!("/api/board/game/stream/{id}")).await);
    assert_eq!(
        events.until(|event| event["type"] == "gameFinish").await["game"]["status"]["name"],
        "aborted"
    );
}
