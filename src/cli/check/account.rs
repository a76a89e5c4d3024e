//! The checks that ask the server: token, scopes, BOT title, preferences and profile.

use std::io;
use std::time::SystemTime;

use super::{Args, Findings};
use crate::cli::Global;
use crate::cli::init::token_link;
use crate::lichess::{Address, Client, Error, PLAY_SCOPE, PREFERENCE_SCOPE, Proxy, Token};
use crate::settings::Settings;
use crate::wire::{Account, Preferences, TokenInfo};
use crate::{bot, daemon};

/// Fails only if the server cannot be asked. What it answers goes to `findings`.
pub(super) async fn check(
    settings: &Settings,
    token: Token,
    args: &Args,
    global: &Global,
    findings: &mut Findings,
) -> Result<(), Error> {
    let (server, proxy) = (&settings.lichess.url, settings.lichess.proxy.as_ref());
    let client = Client::through(proxy, server, token)?;
    if !server.is_encrypted() && !server.is_loopback() {
        let remedy = "Use https in lichess.url, unless you trust the network.";
        findings.warning("server", format_args!("{server} gets the token unencrypted"), remedy);
    }
    let new_token = format!("Signed in as the bot, make a new token:\n{}", token_link(server));
    let Some(info) = client.test_token().await? else {
        let finding = format_args!("{server} does not know it: it is mistyped, revoked or expired");
        findings.fatal("token", finding, &new_token);
        return Ok(());
    };
    if let Some(proxy) = Proxy::toward(server, proxy) {
        findings.ok("proxy", format_args!("{server} answers through {proxy}"));
    }
    check_token(&info, &new_token, findings);

    let account = client.account().await?;
    let name = &account.username;
    if account.is_bot() {
        findings.ok("account", format_args!("{name} is a BOT"));
    } else if args.upgrade && info.has_scope(PLAY_SCOPE) && (args.yes || is_confirmed(name)) {
        upgrade(&client, name, findings).await?;
    } else {
        let remedy = format!("If it has never played a game: {}", global.command_line("check --upgrade"));
        findings.fatal("account", format_args!("{name} is not a BOT"), &remedy);
    }

    // After the upgrade, which turns takebacks off.
    let preferences = if info.has_scope(PREFERENCE_SCOPE) { Some(client.preferences().await?) } else { None };
    if let Some(preferences) = preferences {
        check_takebacks(server, preferences, findings);
    }
    check_challengers(server, preferences, settings.challenges.anonymous, findings);
    check_profile(server, &account, findings);
    Ok(())
}

fn check_token(info: &TokenInfo, new_token: &str, findings: &mut Findings) {
    let expiry = info.expires.map(crate::translate::time_of);
    match (daemon::expiry_warning(expiry, SystemTime::now()), expiry) {
        (Some(warning), _) => findings.warning("token", warning, ""),
        (None, Some(expiry)) => {
            findings.ok("token", format_args!("valid until {}", humantime::format_rfc3339_seconds(expiry)));
        }
        (None, None) => findings.ok("token", "valid, and never expires"),
    }
    if !info.has_scope(PLAY_SCOPE) {
        findings.fatal("scopes", format_args!("without {PLAY_SCOPE} the bot cannot play"), new_token);
    } else if !info.has_scope(PREFERENCE_SCOPE) {
        let finding = format_args!("without {PREFERENCE_SCOPE} nobody can tell you that takebacks are off");
        findings.warning("scopes", finding, new_token);
    } else {
        findings.ok("scopes", format_args!("{PLAY_SCOPE}, {PREFERENCE_SCOPE}"));
    }
}

fn is_confirmed(name: &str) -> bool {
    eprint!("\nMake {name} a BOT? It can then never play as a person, and this cannot be undone. [yes/no] ");
    let mut answer = String::new();
    let is_read = io::stdin().read_line(&mut answer).is_ok();
    eprintln!();
    is_read && ["y", "yes"].contains(&answer.trim().to_lowercase().as_str())
}

async fn upgrade(client: &Client, name: &str, findings: &mut Findings) -> Result<(), Error> {
    match client.upgrade().await {
        Ok(()) => findings.ok("account", format_args!("{name} is now a BOT")),
        Err(refusal) if refusal.status() == Some(400) => {
            let remedy = "Only an account that has never played can be upgraded. Make a new account and a token for it.";
            findings.fatal("account", format_args!("{name} cannot become a BOT: {refusal}"), remedy);
        }
        Err(error) => return Err(error),
    }
    Ok(())
}

fn check_takebacks(server: &Address, preferences: Preferences, findings: &mut Findings) {
    if preferences.allows_takebacks() {
        findings.ok("takebacks", "allowed in casual games");
    } else {
        let remedy = format!(
            "Signed in as the bot, allow them in casual games:\n{server}/account/preferences/game-behavior"
        );
        findings.fault("takebacks", "off, so a forbidden capture cannot be undone", &remedy);
    }
}

/// The server turns challengers away by the account's preference, and the bot never hears of them.
fn check_challengers(
    server: &Address,
    preferences: Option<Preferences>,
    anonymous: bool,
    findings: &Findings,
) {
    let remedy = format!(
        "Signed in as the bot, set \"Let other players challenge you\" to Always:\n{server}/account/preferences/privacy"
    );
    let finding = match preferences.map(|preferences| preferences.prefs.challenge) {
        Some(Some(1)) => "the account takes challenges from nobody",
        Some(Some(2)) => "the account takes challenges only from players of about its own rating",
        Some(Some(3)) => "the account takes challenges only from those whom it follows",
        Some(Some(4)) if anonymous => {
            "challenges.anonymous = true does nothing: the account takes challenges only from registered users"
        }
        None if anonymous => {
            "challenges.anonymous = true may do nothing: a new account takes challenges only from registered users"
        }
        Some(Some(4)) => return findings.ok("challenges", "the account takes them from registered users"),
        Some(Some(5)) => return findings.ok("challenges", "the account takes them from anybody"),
        _ => return,
    };
    findings.warning("challenges", finding, &remedy);
}

fn check_profile(server: &Address, account: &Account, findings: &Findings) {
    let biography = account.profile.as_ref().map(|profile| profile.bio.to_lowercase()).unwrap_or_default();
    if biography.contains("trap") {
        findings.ok("profile", "it tells challengers of Trap Chess");
    } else {
        let remedy = format!("Paste this into the biography at {server}/account/profile\n{}", bot::PROFILE);
        findings.warning("profile", "it does not tell challengers the rule", &remedy);
    }
}
