//! `trapchess init`.

use std::fs;

use crate::support::Home;

#[test]
fn it_writes_the_sample_and_prints_the_link() {
    let home = Home::new();
    let stdout = home.run(["init"]).success().stdout;
    let written = fs::read_to_string(home.path().join("trapchess.toml")).unwrap();
    assert_eq!(written, include_str!("../../../config/trapchess.toml"));
    let link = "https://lichess.org/account/oauth/token/create?scopes[]=bot:play&scopes[]=preference:read";
    assert!(stdout.contains(link) && stdout.contains("trapchess check --upgrade"), "{stdout}");
    assert!(stdout.find("play no game").unwrap() < stdout.find(link).unwrap());
    home.run(["games"]).success();
}

#[cfg(unix)]
#[test]
fn the_file_for_the_token_is_private() {
    use std::os::unix::fs::MetadataExt;

    let home = Home::new();
    let stdout = home.run(["init", "--config", "new/bot.toml"]).success().stdout;
    assert!(
        stdout.contains("new/token") && stdout.contains("trapchess run --config new/bot.toml"),
        "{stdout}"
    );
    assert_eq!(home.path().join("new/token").metadata().unwrap().mode() & 0o777, 0o600);
}

#[test]
fn it_writes_over_neither_a_config_nor_a_token() {
    let home = Home::new();
    let token = home.write("token", "mine");
    home.run(["init"]).success();
    assert_eq!(fs::read_to_string(token).unwrap(), "mine");

    let config = home.write("trapchess.toml", "difficulty = 3\n");
    let again = home.run(["init"]).exits_with(1);
    assert!(
        again.stderr.contains("exists already") && again.stdout.contains("scopes[]=bot:play"),
        "{again:?}"
    );
    assert_eq!(fs::read_to_string(config).unwrap(), "difficulty = 3\n");
}

#[test]
fn a_services_config_names_its_state_directory_and_address() {
    let home = Home::new();
    let set_by = |unit: &str| {
        home.run(["init", "--service", unit, "--config", unit]).success();
        let text = fs::read_to_string(home.path().join(unit)).unwrap();
        text.lines().filter(|line| line.starts_with(char::is_alphabetic)).collect::<Vec<_>>().join("; ")
    };
    assert_eq!(set_by("bot"), r#"state_dir = "/var/lib/trapchess"; listen = "127.0.0.1:8643""#);
    assert_eq!(set_by("server"), r#"state_dir = "/var/lib/trapchess-serve"; listen = "127.0.0.1:8642""#);
}

#[test]
fn a_folder_is_no_config_file() {
    let refusal = Home::new().run(["init", "--config", "."]).exits_with(2);
    assert!(refusal.stdout.is_empty() && refusal.stderr.contains("is a folder"), "{refusal:?}");
}
