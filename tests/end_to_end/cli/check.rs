//! `trapchess check`, against a stand-in for Lichess's account routes.

use std::sync::{Arc, Mutex};
use std::time::{SystemTime, UNIX_EPOCH};

use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::{Json, Router};
use serde_json::{Value, json};

use crate::support::{Finished, Home, run_with_input};

const TOKEN: &str = "lip_Xq7RkP2mWv9TzL4bNc8D";

#[derive(Clone)]
struct Account {
    token_is_valid: bool,
    scopes: &'static str,
    days_left: Option<u64>,
    is_bot: bool,
    has_played: bool,
    takeback: u8,
    challenge: u8,
    bio: String,
}

impl Account {
    fn ready() -> Self {
        Self {
            token_is_valid: true,
            scopes: "preference:read,bot:play",
            days_left: None,
            is_bot: true,
            has_played: false,
            takeback: 2,
            challenge: 5,
            bio: "I play Trap Chess.".into(),
        }
    }
}

async fn answer(State(account): State<Arc<Mutex<Account>>>, uri: Uri) -> (StatusCode, Json<Value>) {
    let mut account = account.lock().unwrap();
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
    let body = match uri.path() {
        "/api/token/test" => {
            let expires = account.days_left.map(|days| (now + days * 86_400 + 3600) * 1000);
            let info = json!({"userId": "trapper", "scopes": account.scopes, "expires": expires});
            json!({TOKEN: account.token_is_valid.then_some(info)})
        }
        "/api/account" => {
            let title = account.is_bot.then_some("BOT");
            json!({"id": "trapper", "username": "Trapper", "title": title, "profile": {"bio": account.bio}})
        }
        "/api/account/preferences" => {
            json!({"prefs": {"takeback": account.takeback, "challenge": account.challenge}})
        }
        "/api/bot/account/upgrade" if account.has_played => {
            return (StatusCode::BAD_REQUEST, Json(json!({"error": "The account has games"})));
        }
        "/api/bot/account/upgrade" => {
            // As on Lichess, the upgrade turns takebacks off.
            (account.is_bot, account.takeback) = (true, 1);
            json!({"ok": true})
        }
        _ => return (StatusCode::NOT_FOUND, Json(json!({"error": "Not found"}))),
    };
    (StatusCode::OK, Json(body))
}

/// Runs the command with `input` typed, and returns the account as it left it.
fn check(account: Account, args: &[&str], input: &str) -> (Finished, Account) {
    let account = Arc::new(Mutex::new(account));
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let home = Home::new();
    home.write("trapchess.toml", format!("lichess.url = \"{}\"", listener.local_addr().unwrap()));
    home.write("token", TOKEN);
    runtime.spawn(
        axum::serve(listener, Router::new().fallback(answer).with_state(account.clone())).into_future(),
    );

    let finished = run_with_input(home.command(["check"]).args(args), input);
    assert!(!format!("{finished:?}").contains(TOKEN));
    let account = account.lock().unwrap().clone();
    (finished, account)
}

/// The grade and the subject of each finding.
fn grades(finished: &Finished) -> Vec<String> {
    let findings =
        finished.stdout.lines().filter(|line| ["ok ", "warn ", "FAIL "].iter().any(|g| line.starts_with(g)));
    findings.map(|line| line.split_whitespace().take(2).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn a_ready_account_passes_every_check() {
    let finished = check(Account::ready(), &[], "").0.success();
    let subjects =
        ["config", "search", "requests", "token", "scopes", "account", "takebacks", "challenges", "profile"];
    assert_eq!(grades(&finished), subjects.map(|subject| format!("ok {subject}")));
    assert!(finished.stdout.contains("trapchess run") && finished.stdout.contains("share its allowance"));
}

#[test]
fn each_fault_gets_its_remedy() {
    let ready = Account::ready;
    let faults = [
        (Account { token_is_valid: false, ..ready() }, 78, "FAIL token", "/account/oauth/token/create?"),
        (Account { days_left: Some(5), ..ready() }, 0, "warn token", "expires in 5 days"),
        (Account { scopes: "preference:read", ..ready() }, 78, "FAIL scopes", "scopes[]=bot:play"),
        (
            Account { scopes: "bot:play", ..ready() },
            0,
            "warn scopes, warn challenges",
            "scopes[]=preference:read",
        ),
        (Account { is_bot: false, ..ready() }, 78, "FAIL account", "trapchess check --upgrade"),
        (Account { takeback: 1, ..ready() }, 1, "FAIL takebacks", "/account/preferences/game-behavior"),
        (
            Account { challenge: 4, ..ready() },
            0,
            "warn challenges",
            "challenges.anonymous = true does nothing",
        ),
        (Account { challenge: 1, ..ready() }, 0, "warn challenges", "/account/preferences/privacy"),
        (Account { bio: String::new(), ..ready() }, 0, "warn profile", "/account/profile"),
    ];
    for (account, code, finding, remedy) in faults {
        let finished = check(account, &[], "").0.exits_with(code);
        let faults: Vec<String> =
            grades(&finished).into_iter().filter(|grade| !grade.starts_with("ok")).collect();
        assert_eq!(faults.join(", "), finding);
        assert!(finished.stdout.contains(remedy), "{}", finished.stdout);
    }
}

#[test]
fn the_upgrade_needs_confirmation() {
    let person = || Account { is_bot: false, ..Account::ready() };
    for (args, input) in [(&[][..], "yes\n"), (&["--upgrade"], ""), (&["--upgrade"], "no\n")] {
        let (finished, account) = check(person(), args, input);
        assert_eq!((finished.code, account.is_bot), (78, false), "{finished:?}");
    }
    for (args, input) in
        [(&["--upgrade"][..], " Yes \r\n"), (&["--upgrade"], "y\n"), (&["--upgrade", "--yes"], "")]
    {
        let (finished, account) = check(person(), args, input);
        assert!(account.is_bot, "{finished:?}");
        assert_eq!(grades(&finished)[5..7], ["ok account", "FAIL takebacks"]);
    }
}

#[test]
fn an_account_that_has_played_is_told_why_it_cannot_be_upgraded() {
    let account = Account { is_bot: false, has_played: true, ..Account::ready() };
    let stdout = check(account, &["--upgrade", "--yes"], "").0.exits_with(78).stdout;
    assert!(stdout.contains("The account has games") && stdout.contains("new account"), "{stdout}");
}

#[test]
fn no_token_is_a_bad_configuration_and_no_server_is_not() {
    let home = Home::new();
    assert_eq!(
        grades(&home.run(["check"]).exits_with(78)),
        ["ok config", "ok search", "ok requests", "FAIL token"]
    );
    home.write(".config/trapchess/token", TOKEN);
    let offline = home.run(["check"]).exits_with(1);
    assert_eq!(grades(&offline), ["ok config", "ok search", "ok requests", "FAIL server"]);
    assert!(offline.stdout.contains("lichess.url"));
}
