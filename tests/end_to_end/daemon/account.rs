//! The token and the account: what ends the daemon, what it waits out, and what it warns of.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::scripted::ServerState;
use super::{Daemon, Fault, Lichess, Setup, White};

#[test]
fn an_account_that_cannot_play_ends_the_daemon_with_the_remedy() {
    type BreakAccount = fn(&mut ServerState);
    let cases: [(BreakAccount, &str); 3] = [
        (|world| world.account.revoked = true, "revoked or expired; make a new one"),
        (|world| world.account.scopes = "preference:read", "lacks the scope bot:play"),
        (|world| world.account.is_bot = false, "trapchess check --upgrade"),
    ];
    for (break_account, remedy) in cases {
        let lichess = Lichess::new();
        lichess.with(break_account);
        let stderr = Daemon::start(&lichess, "").process.wait().exits_with(78).stderr;
        assert!(stderr.lines().last().unwrap().contains(remedy), "{stderr}");
    }
}

#[test]
fn a_401_ends_it_only_once_the_token_test_confirms_it() {
    let lichess = Lichess::new();
    lichess.fault("/api/account", 1, Fault::Status(401));
    lichess.fault("/api/stream/event", 1, Fault::Status(401));
    let mut daemon = Daemon::start(&lichess, "");
    lichess.challenge("game0001", Setup::bot_as(White)).exchange_moves();
    assert!(daemon.process.log().contains("Cannot serve Bearer [token]"));

    lichess.with(|world| {
        world.account.revoked = true;
        world.drop_streams();
    });
    daemon.process.wait().exits_with(78);
    assert_eq!(lichess.count("/resign"), 0);
}

#[test]
fn on_a_server_with_no_token_test_repeated_refusals_confirm_it() {
    let lichess = Lichess::new();
    lichess.fault("/api/token/test", usize::MAX, Fault::Status(404));
    lichess.with(|world| world.account.revoked = true);
    Daemon::start(&lichess, "").process.wait().exits_with(78);
    assert!(lichess.count("/api/account") > 3);
}

#[test]
fn a_failed_tls_handshake_is_waited_out() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let daemon = Daemon::start_in(crate::support::Home::new(), &Lichess::new(), "", |command| {
        command.env("TRAPCHESS_LICHESS__URL", url);
    });
    let status = daemon.wait_for_status("a problem", |status| status["problem"].is_string());
    assert!(status["problem"].as_str().unwrap().starts_with("cannot reach the server"), "{status}");
    daemon.wait_for_status("it to go on", |status| status["uptime_seconds"].as_u64() >= Some(1));
}

#[test]
fn warns_of_expiry_from_fourteen_days_before_and_of_takebacks_being_off() {
    for (days, warned) in [(13, true), (15, false)] {
        let lichess = Lichess::new();
        let expiry = SystemTime::now() + Duration::from_secs(days * 86_400 + 3600);
        lichess.with(|world| {
            world.account.expires = Some(expiry.duration_since(UNIX_EPOCH).unwrap().as_millis());
            world.account.takeback = 1;
        });
        let mut daemon = Daemon::start(&lichess, "");
        daemon.process.wait_for_log("the account has takebacks off");
        let status = daemon
            .wait_for_status("a warning", |status| status["warnings"].to_string().contains("takebacks off"));
        for text in [daemon.process.log(), status.to_string(), daemon.command(&["status"]).stdout] {
            assert_eq!(text.contains(&format!("the token expires in {days} days")), warned, "{text}");
        }
        daemon.wait_for_metric(&format!("trapchess_token_expiring {}", u8::from(warned)));
    }
}
