use std::time::Duration;

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Redirect;
use axum::routing::{get, post};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio_util::bytes::Bytes;

use super::stream::LINE_LIMIT;
use super::{Address, Client, InvalidToken, Line, Proxy, Stream, Token};
use crate::wire::RequestError;

const SECRET: &str = "lip_s3cret";

#[test]
fn a_token_is_read_as_people_paste_it_and_never_shown() {
    for text in [
        "lip_s3cret",
        "\u{feff}lip_s3cret \r\n",
        "Bearer lip_s3cret",
        "\"bearer lip_s3cret\"",
        "'lip_s3cret'",
    ] {
        let token: Token = text.parse().unwrap();
        assert_eq!(token.expose(), SECRET);
        assert!(!format!("{token:?}").contains("s3cret"));
    }
    for (text, cause) in [
        (" \n", InvalidToken::Empty),
        ("Bearer ", InvalidToken::Empty),
        ("lip_one\nlip_two", InvalidToken::SeveralWords),
        ("TOKEN=lip_s3cret", InvalidToken::Characters),
        (&"a".repeat(5000), InvalidToken::TooLong),
    ] {
        assert_eq!(text.parse::<Token>().unwrap_err(), cause);
    }
}

#[test]
fn an_address_is_read_as_people_write_it() {
    for (text, clean) in [
        ("example.org", "https://example.org"),
        (" HTTPS://Example.org:443/ ", "https://example.org"),
        ("localhost:8642", "http://localhost:8642"),
        ("127.0.0.1:8642/", "http://127.0.0.1:8642"),
        ("[::1]:8642", "http://[::1]:8642"),
        ("http://example.org/chess/", "http://example.org/chess"),
    ] {
        assert_eq!(text.parse::<Address>().unwrap().to_string(), clean);
    }
    for text in ["", "ftp://example.org", "https://me:s3cret@example.org", "example.org?token=s3cret", "a b"]
    {
        assert!(!text.parse::<Address>().unwrap_err().to_string().contains("s3cret"));
    }
}

fn stream_of(pieces: Vec<Vec<u8>>) -> Stream<Value> {
    Stream::new(futures::stream::iter(pieces.into_iter().map(|piece| Ok(Bytes::from(piece)))))
}

#[tokio::test]
async fn lines_are_the_same_however_the_bytes_are_cut() {
    let bytes = ["{\"a\":\"é\"}\n\n\r\n[1]\r\nrubbish\n".as_bytes(), b"\xff\n{\"cut\":"].concat();
    let (first, second) = (Line::Message(json!({"a": "é"})), Line::Message(json!([1])));
    let expected = [
        first,
        Line::KeepAlive,
        Line::KeepAlive,
        second,
        Line::Unreadable,
        Line::Unreadable,
        Line::Unreadable,
    ];
    for size in 1..=bytes.len() {
        let mut stream = stream_of(bytes.chunks(size).map(<[u8]>::to_vec).collect());
        for line in &expected {
            assert_eq!(stream.next().await.unwrap().as_ref(), Some(line), "in pieces of {size}");
        }
        assert_eq!(stream.next().await, Ok(None));
    }
}

#[tokio::test]
async fn random_bytes_give_one_line_for_each_newline() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let alphabet = b"\n\r {}[]\":,\\01e-tn\x00\xc3\xff";
        let mut bytes: Vec<u8> =
            (0..random.usize(..200)).map(|_| *random.choice(alphabet).unwrap()).collect();
        bytes.push(b'\n');
        let mut stream = stream_of(bytes.chunks(random.usize(1..50)).map(<[u8]>::to_vec).collect());
        let mut lines = 0;
        while stream.next().await.unwrap().is_some() {
            lines += 1;
        }
        assert_eq!(lines, bytes.iter().filter(|&&byte| byte == b'\n').count());
    }
}

#[tokio::test]
async fn an_endless_line_is_refused() {
    let mut stream = Stream::<Value>::new(futures::stream::repeat_with(|| Ok(Bytes::from(vec![b' '; 4096]))));
    assert!(
        matches!(stream.next().await, Err(RequestError::Malformed(text)) if text.contains(&LINE_LIMIT.to_string()))
    );
}

#[tokio::test]
async fn failures_are_sorted_and_never_repeat_the_token() {
    let echo = async |headers: HeaderMap| {
        let body = json!({"error": {"token": [headers["authorization"].to_str().unwrap()]}});
        (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "7")], body.to_string())
    };
    let routes = Router::new()
        .route("/api/account", get(echo))
        .route("/api/token/test", post(async |token: String| json!(token).to_string()))
        .route("/api/account/playing", get(async || vec![b' '; 2 << 20]))
        .route("/api/account/preferences", get(async || Redirect::to("/api/account")));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let client = Client::new(&listener.local_addr().unwrap().into(), SECRET.parse().unwrap()).unwrap();
    let server = tokio::spawn(axum::serve(listener, routes).into_future());

    let message = r#"{"token":["Bearer [token]"]}"#.to_owned();
    let limited = RequestError::Refused { status: 429, message, retry_after: Some(Duration::from_secs(7)) };
    assert_eq!(client.log_in().await, Err(limited));
    assert!(
        matches!(client.test_token().await, Err(RequestError::Malformed(text)) if text.contains("[token]"))
    );
    assert!(
        matches!(client.playing().await, Err(RequestError::Malformed(text)) if text.contains("longer than"))
    );
    assert_eq!(client.preferences().await.unwrap_err().status(), Some(303));
    server.abort();

    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let client = Client::new(&closed.local_addr().unwrap().into(), SECRET.parse().unwrap()).unwrap();
    assert!(matches!(client.upgrade().await, Err(RequestError::NotSent(_))));
}

#[test]
fn only_lichess_itself_is_taken_for_it() {
    let is_lichess = |text: &str| text.parse::<Address>().unwrap().is_lichess();
    assert!(
        ["lichess.org", "HTTPS://Lichess.org:443/", "https://www.lichess.org."].into_iter().all(is_lichess)
    );
    assert!(!["notlichess.org", "lichess.org.example", "localhost/lichess.org"].into_iter().any(is_lichess));
}

#[test]
fn a_proxy_is_read_as_people_write_it_and_shown_without_its_password() {
    for (text, shown) in [
        (" SOCKS5H://me:s3cret@127.0.0.1:1080 ", "socks5h://127.0.0.1:1080"),
        ("me:s3cret@gateway:3128", "http://gateway:3128"),
        ("https://me:s3cret@x@[::1]:8443/", "https://[::1]:8443"),
    ] {
        let proxy: Proxy = text.parse().unwrap();
        assert_eq!(proxy.to_string(), shown);
        assert!(!format!("{proxy:?}").contains("s3cret"));
    }
    for text in ["ftp://me:s3cret@host", "socks5://", "http://me:1#s3cret@host", "socks5://me:1/s3cret@host"]
    {
        assert!(!text.parse::<Proxy>().unwrap_err().to_string().contains("s3cret"));
    }
}

#[test]
fn the_cap_on_games_between_bots_is_told_from_other_limits() {
    let refusal = |key: &str| {
        let body = json!({"error": "no", "ratelimit": {"key": key, "seconds": 7200}}).to_string();
        super::error::from_response(
            StatusCode::TOO_MANY_REQUESTS,
            None,
            body.as_bytes(),
            &SECRET.parse().unwrap(),
        )
    };
    let (message, wait) = ("no".to_owned(), Duration::from_secs(7200));
    assert_eq!(refusal("bot.vsBot.day"), RequestError::BotCap { ours: true, wait });
    assert_eq!(refusal("other"), RequestError::Refused { status: 429, message, retry_after: Some(wait) });
}
