//! `notify.url`, against a webhook on loopback.

use std::fs;
use std::io::{BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, UNIX_EPOCH};

use serde_json::{Value, json};

use super::scripted::read_request;
use super::{Daemon, Home, Lichess, Setup, TOKEN, White, configure, run_command};
use crate::support::{Finished, Signal, WAIT_TIMEOUT, run};

/// The secret part of every URL here.
const SECRET: &str = "quiet-topic";

struct Webhook {
    origin: String,
    /// The path, the head and the body of each request.
    requests: Receiver<(String, Vec<String>, String)>,
}

impl Webhook {
    /// Answers every request with this status and a body that repeats the path. With `None`, never answers.
    fn answering(status: Option<u16>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let (sender, requests) = mpsc::channel();
        std::thread::spawn(move || {
            let mut held = Vec::new();
            for mut socket in listener.incoming().flatten() {
                let Ok((path, head, body)) = read_request(&mut BufReader::new(&socket)) else { continue };
                let _ = sender.send((path.clone(), head, body));
                match status {
                    Some(status) => {
                        let _ = write!(
                            socket,
                            "HTTP/1.1 {status} {path}\r\nContent-Length: {}\r\n\r\n{path}",
                            path.len()
                        );
                    }
                    None => held.push(socket),
                }
            }
        });
        Self { origin, requests }
    }

    fn url(&self) -> String {
        format!("{}/{SECRET}", self.origin)
    }

    fn config(&self) -> String {
        format!("notify.url = '{}'", self.url())
    }

    #[track_caller]
    fn next(&self) -> String {
        self.requests.recv_timeout(WAIT_TIMEOUT).unwrap().2
    }
}

/// Runs `trapchess check` with the URL in a file of this mode.
fn check(url: &str, mode: u32) -> Finished {
    let (lichess, home) = (Lichess::new(), Home::new());
    configure(&home, &lichess, "");
    fs::set_permissions(home.write("notify-url", url), fs::Permissions::from_mode(mode)).unwrap();
    let finished = run(home.command(["check"]).env("LICHESS_BOT_TOKEN", TOKEN));
    assert!(!format!("{finished:?}").contains(SECRET), "{finished:?}");
    finished
}

#[test]
fn check_sends_each_service_the_request_that_it_documents() {
    let webhook = Webhook::answering(Some(200));
    let post = |url: String| {
        let stdout = check(&url, 0o600).success().stdout;
        assert!(stdout.contains("ok    notify") && !stdout.contains("warn"), "{stdout}");
        let (path, head, body) = webhook.requests.try_recv().unwrap();
        assert!(head[0].starts_with("POST ") && body.contains("test message"), "{head:?} {body}");
        (path, head.join("\n"), body)
    };
    let (_, head, body) = post(format!("{}/services/T0/B0/{SECRET}", webhook.origin));
    let body: Value = serde_json::from_str(&body).unwrap();
    assert!(
        head.contains("application/json") && body["text"].is_string() && body["mrkdwn"] == false,
        "{body}"
    );

    let (path, head, body) = post(format!("{}/api/webhooks/1/{SECRET}", webhook.origin));
    let body: Value = serde_json::from_str(&body).unwrap();
    assert!(path.ends_with("?wait=true") && head.contains("application/json") && body["content"].is_string());
    assert_eq!(body["allowed_mentions"], json!({"parse": []}));

    let (path, head, body) = post(format!("{}?priority=high", webhook.url().replace("://", "://:tk_1@")));
    assert_eq!(path, format!("/{SECRET}?priority=high"));
    assert!(head.contains("text/plain") && body.starts_with("trapchess: "), "{head} {body}");
    assert!(head.contains("authorization: Basic OnRrXzE=") && !head.contains(TOKEN), "{head}");
}

#[test]
fn check_says_what_is_wrong_with_a_webhook() {
    for (url, mode, code, finding) in [
        (Webhook::answering(Some(404)).url(), 0o600, 1, "404 Not Found; check that the URL is whole"),
        (Webhook::answering(Some(302)).url(), 0o600, 1, "redirects are not followed"),
        (format!("http://127.0.0.1:1/{SECRET}"), 0o600, 1, "cannot be reached"),
        (SECRET.to_owned(), 0o600, 78, "notify-url cannot be used"),
        (Webhook::answering(Some(200)).url(), 0o644, 0, "chmod 600"),
    ] {
        let stdout = check(&url, mode).exits_with(code).stdout;
        assert!(stdout.contains(finding), "{stdout}");
    }
}

#[test]
fn an_expiring_token_a_failed_reload_and_a_revoked_token_are_each_posted_once() {
    let (lichess, webhook) = (Lichess::new(), Webhook::answering(Some(200)));
    let expiry = UNIX_EPOCH.elapsed().unwrap() + Duration::from_hours(3 * 24 + 1);
    lichess.with(|world| world.account.expires = Some(expiry.as_millis()));
    let mut daemon = Daemon::start(&lichess, &webhook.config());
    let sender = format!("trapchess (TrapBot on {})", lichess.url().replace("http://", ""));
    assert!(webhook.next().starts_with(&format!("{sender}: the token expires in 3 days")));

    configure(&daemon.home, &lichess, "difficulty = 1500");
    for _ in 0..3 {
        daemon.command(&["control", "reload"]).exits_with(1);
    }
    let failed = webhook.next();
    assert!(failed.contains("a reload failed") && failed.contains("levels are not ratings"), "{failed}");
    configure(&daemon.home, &lichess, &webhook.config());
    daemon.command(&["control", "reload"]).success();
    assert!(webhook.next().contains("valid again"));

    lichess.with(|world| {
        world.account.revoked = true;
        world.drop_streams();
    });
    let log = daemon.process.wait().exits_with(78).stderr;
    assert!(!log.contains(SECRET), "{log}");
    let stopped = webhook.next();
    assert!(stopped.contains("the bot has stopped") && stopped.contains("revoked"), "{stopped}");
    run(run_command(&daemon.home)).exits_with(78);
    assert!(webhook.requests.try_recv().is_err(), "a restart repeats no message");
}

#[test]
fn failing_storage_and_its_recovery_are_posted_to_a_webhook_that_a_reload_has_added() {
    let (lichess, webhook, home) = (Lichess::new(), Webhook::answering(Some(200)), Home::new());
    let obstacle = home.write("state", "");
    let daemon = Daemon::start_in(home, &lichess, "", |_| {});
    daemon.home.write("notify-url", webhook.url());
    daemon.process.signal(Signal::SIGHUP);
    assert!(webhook.next().contains("storage is failing"));
    fs::remove_file(obstacle).unwrap();
    assert!(webhook.next().contains("storage works again"));
}

#[test]
fn a_webhook_that_hangs_or_refuses_costs_no_move_and_shows_in_the_status() {
    for status in [None, Some(404)] {
        let (lichess, webhook) = (Lichess::new(), Webhook::answering(status));
        let mut daemon = Daemon::start(&lichess, &format!("{}\nshutdown.drain = 0", webhook.config()));
        let table = lichess.challenge("game0001", Setup::bot_as(White));
        configure(&daemon.home, &lichess, "difficulty = 0");
        daemon.command(&["control", "reload"]).exits_with(1);
        webhook.next();
        table.exchange_moves();
        if status.is_some() {
            let warned =
                |status: &Value| status["warnings"].to_string().contains("cannot post to notify.url");
            assert!(!daemon.wait_for_status("a warning", warned).to_string().contains(SECRET));
        }
        daemon.process.signal(Signal::SIGTERM);
        let log = daemon.process.wait().success().stderr;
        assert!(!log.contains(SECRET), "{log}");
        assert_eq!(
            log.contains("cannot post"),
            status.is_some(),
            "neither move nor exit waits for the timeout"
        );
    }
}
