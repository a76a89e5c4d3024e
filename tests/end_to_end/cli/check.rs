//! `trapchess check`, against the mock Lichess server.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::daemon::scripted::{Fault, Lichess, TOKEN};
use crate::lichess::{Account, Challengers};
use crate::support::{Finished, Home, run_with_input};

/// Runs `trapchess check` with `input` on stdin. Returns the output and the account's state afterwards.
fn check(account: Account, args: &[&str], input: &str) -> (Finished, Account) {
    let lichess = Lichess::new();
    lichess.with(|world| world.account = account);
    let finished = check_on(&lichess, "", args, input);
    (finished, lichess.with(|world| world.account.clone()))
}

fn check_on(lichess: &Lichess, config: &str, args: &[&str], input: &str) -> Finished {
    let home = Home::new();
    home.write("trapchess.toml", format!("lichess.url = '{}'\n{config}", lichess.url()));
    home.write("token", TOKEN);
    let finished = run_with_input(home.command(["check"]).args(args), input);
    assert!(!format!("{finished:?}").contains(TOKEN));
    assert!(!finished.stdout.contains("Lichess ") && !finished.stdout.contains("/account/"), "{finished:?}");
    finished
}

/// The first two words of each result line, such as `ok token` or `FAIL scopes`.
fn result_labels(finished: &Finished) -> Vec<String> {
    let findings =
        finished.stdout.lines().filter(|line| ["ok ", "warn ", "FAIL "].iter().any(|g| line.starts_with(g)));
    findings.map(|line| line.split_whitespace().take(2).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn a_ready_account_passes_every_check() {
    let finished = check(Account::default(), &[], "").0.success();
    let subjects = [
        "config",
        "search",
        "requests",
        "token",
        "scopes",
        "account",
        "takebacks",
        "challenges",
        "profile",
        "stream",
    ];
    assert_eq!(result_labels(&finished), subjects.map(|subject| format!("ok {subject}")));
    assert!(
        finished.stdout.contains("trapchess run") && finished.stdout.contains("share the server's limit")
    );
}

#[test]
fn each_fault_gets_its_remedy() {
    let ready = Account::default;
    let soon = SystemTime::now().duration_since(UNIX_EPOCH).unwrap() + Duration::from_hours(5 * 24 + 1);
    let faults = [
        (Account { revoked: true, ..ready() }, 78, "FAIL token", "Make a new token"),
        (Account { expires: Some(soon.as_millis()), ..ready() }, 0, "warn token", "expires in 5 days"),
        (Account { scopes: "preference:read", ..ready() }, 78, "FAIL scopes", "with the scopes bot:play"),
        (
            Account { scopes: "bot:play", ..ready() },
            0,
            "warn scopes, warn challenges",
            "if it has it, preference:read",
        ),
        (Account { is_bot: false, ..ready() }, 78, "FAIL account", "trapchess check --upgrade"),
        (Account { takeback: 1, ..ready() }, 1, "FAIL takebacks", "allow takebacks in casual games"),
        (
            Account { challenge: Challengers::Registered, ..ready() },
            0,
            "warn challenges",
            "challenges.anonymous = true does nothing",
        ),
        (Account { challenge: Challengers::Nobody, ..ready() }, 0, "warn challenges", "to Always"),
        (Account { bio: String::new(), ..ready() }, 0, "warn profile", "on no list of online bots"),
        (Account { bio: "A bot.".to_owned(), ..ready() }, 0, "warn profile", "I play Trap Chess"),
        (Account { expires: Some(1_358_000_000_000), ..ready() }, 0, "", "not about to expire"),
    ];
    for (account, code, finding, remedy) in faults {
        let finished = check(account, &[], "").0.exits_with(code);
        let faults: Vec<String> =
            result_labels(&finished).into_iter().filter(|grade| !grade.starts_with("ok")).collect();
        assert_eq!(faults.join(", "), finding);
        assert!(finished.stdout.contains(remedy), "{}", finished.stdout);
    }
}

#[test]
fn it_is_not_ready_unless_the_event_stream_works() {
    for (fault, reason) in [
        (Fault::Raw(400, "text/plain", "Send a\x1b[31m header.\n"), "400: Send a\\u{1b}[31m header.\n"),
        (Fault::Raw(502, "text/html", "<html>Sorry</html>"), "502: Bad Gateway"),
        (Fault::Raw(200, "text/html", "Sign in to the Wi-Fi"), "it is an HTML page"),
        (Fault::Raw(200, "text/plain", "<html>\n"), "it is an HTML page"),
        (Fault::Ignore, "closed it at once"),
        (Fault::Silence, "sent nothing for 10 seconds"),
    ] {
        let lichess = Lichess::new();
        lichess.fault("/api/stream/event", 1, fault);
        let finished = check_on(&lichess, "", &[], "").exits_with(1);
        assert_eq!(result_labels(&finished).pop().unwrap(), "FAIL stream");
        assert!(
            finished.stdout.contains(reason) && !finished.stdout.contains("Ready"),
            "{}",
            finished.stdout
        );
    }
}

#[test]
fn it_takes_no_stream_from_a_bot_that_is_online() {
    let lichess = Lichess::new();
    lichess.with(|world| world.account.online_until = Duration::MAX);
    let stdout = check_on(&lichess, "", &[], "").success().stdout;
    assert!(stdout.contains("not tested: the server shows TrapBot online"), "{stdout}");
    assert_eq!(lichess.count("/api/stream/event"), 0);
}

#[test]
fn the_risks_of_rated_games_are_explained() {
    let lichess = Lichess::new();
    lichess.with(|world| world.account.takeback = 2);
    let stdout = check_on(&lichess, "challenges.rated = true", &[], "").success().stdout;
    assert!(
        stdout.contains("sandbagging") && stdout.contains("casual games only, so it cannot referee"),
        "{stdout}"
    );
}

#[test]
fn the_upgrade_needs_confirmation() {
    let person = || Account { is_bot: false, ..Account::default() };
    for (args, input) in [(&[][..], "yes\n"), (&["--upgrade"], ""), (&["--upgrade"], "no\n")] {
        let (finished, account) = check(person(), args, input);
        assert_eq!((finished.code, account.is_bot), (78, false), "{finished:?}");
    }
    for (args, input) in
        [(&["--upgrade"][..], " Yes \r\n"), (&["--upgrade"], "y\n"), (&["--upgrade", "--yes"], "")]
    {
        let (finished, account) = check(person(), args, input);
        assert!(account.is_bot, "{finished:?}");
        assert_eq!(result_labels(&finished)[5..7], ["ok account", "FAIL takebacks"]);
    }
}

#[test]
fn an_account_that_has_played_is_told_why_it_cannot_be_upgraded() {
    let account = Account { is_bot: false, has_played: true, ..Account::default() };
    let stdout = check(account, &["--upgrade", "--yes"], "").0.exits_with(78).stdout;
    assert!(stdout.contains("The account has games") && stdout.contains("new account"), "{stdout}");
}

#[test]
fn no_token_is_a_bad_configuration_and_no_server_is_not() {
    let home = Home::new();
    assert_eq!(
        result_labels(&home.run(["check"]).exits_with(78)),
        ["ok config", "ok search", "ok requests", "FAIL token"]
    );
    home.write(".config/trapchess/token", TOKEN);
    let offline = home.run(["check"]).exits_with(1);
    assert_eq!(result_labels(&offline), ["ok config", "ok search", "ok requests", "FAIL server"]);
    assert!(offline.stdout.contains("lichess.url"));
}
