//! The checks that query the server: token, scopes, BOT title, preferences, profile, and finally the event
//! stream.

use std::io;
use std::time::SystemTime;

use super::{Args, CheckResults, stream};
use crate::cli::GlobalArgs;
use crate::lichess::{Address, Client, PLAY_SCOPE, PREFERENCE_SCOPE, Proxy, Token};
use crate::settings::Settings;
use crate::wire::{Account, Capabilities, Preferences, RequestError, TokenInfo};
use crate::{bot, daemon};

const GAME_PREFERENCES: &str = "preferences/game-behavior";

/// Runs the account checks and records the results in `results`. Returns an error only if a request to the
/// server fails.
pub(super) async fn check(
    settings: &Settings,
    token: Token,
    args: &Args,
    global: &GlobalArgs,
    results: &mut CheckResults,
) -> Result<(), RequestError> {
    let server = &settings.lichess.url;
    let proxy = settings.lichess.proxy.as_ref();
    let client = Client::with_proxy(proxy, server, token)?;
    if !server.is_encrypted() && !server.is_loopback() {
        let remedy = "Use https in lichess.url, unless you trust the network.";
        results.warning("server", format_args!("{server} gets the token unencrypted"), remedy);
    }
    let new_token = new_token_remedy(server);
    let Some(info) = client.test_token().await? else {
        let finding = format_args!("{server} does not accept the token: it is mistyped, revoked or expired");
        results.fatal("token", finding, &new_token);
        return Ok(());
    };
    if let Some(proxy) = Proxy::describe_for(server, proxy) {
        results.ok("proxy", format_args!("{server} answers through {proxy}"));
    }
    check_expiry(&info, &new_token, results);

    let (account, capabilities) = client.log_in().await?;
    check_scopes(&info, capabilities, &new_token, results);
    let name = &account.username;
    if account.is_bot() {
        results.ok("account", format_args!("{name} is a BOT on {server}"));
    } else if args.upgrade && info.has_scope(PLAY_SCOPE) && (args.yes || confirm_upgrade(name)) {
        upgrade(&client, name, results).await?;
    } else {
        let remedy = format!("If it has never played a game: {}", global.command_line("check --upgrade"));
        results.fatal("account", format_args!("{name} is not a BOT"), &remedy);
    }

    if capabilities.takeback_offers {
        // Read the preferences only now, because the upgrade to BOT turns takebacks off.
        let preferences =
            if info.has_scope(PREFERENCE_SCOPE) { Some(client.preferences().await?) } else { None };
        if let Some(preferences) = preferences {
            check_takebacks(server, preferences, results);
        }
        check_challengers(server, preferences, settings.challenges.anonymous, results);
        if settings.challenges.rated && !capabilities.enforces_rule {
            check_rated(server, preferences, results);
        }
    } else {
        results
            .ok("takebacks", "players take a forbidden capture back themselves, when the bot asks in chat");
    }
    if capabilities.biography {
        check_profile(server, &account, capabilities, results);
    }
    if !capabilities.outgoing_challenges && !settings.matchmaking.opponents.is_empty() {
        let finding = format_args!("matchmaking.opponents does nothing: {}", bot::NO_OUTGOING_CHALLENGES);
        results.warning("challenges", finding, "");
    }
    if results.can_start() {
        stream::check(&client, &account, settings, results).await?;
    }
    Ok(())
}

fn new_token_remedy(server: &Address) -> String {
    if server.is_lichess() {
        format!("Signed in as the bot, make a new token:\n{}", server.token_link())
    } else {
        format!(
            "Make a new token for the bot on that server, with the scopes {PLAY_SCOPE} and, if it has it, {PREFERENCE_SCOPE}."
        )
    }
}

/// Appends to `advice` a link to the account's settings page `page`. Other servers than Lichess get no link,
/// because their URLs are unknown.
fn with_link(advice: &str, server: &Address, page: &str) -> String {
    if server.is_lichess() { format!("{advice}:\n{server}/account/{page}") } else { format!("{advice}.") }
}

fn check_expiry(info: &TokenInfo, new_token: &str, results: &CheckResults) {
    let expiry = info.expires.map(crate::convert::time_of);
    match (daemon::expiry_warning(expiry, SystemTime::now()), expiry) {
        (Some(warning), _) => results.warning("token", warning, new_token),
        (None, Some(expiry)) => {
            results.ok("token", format_args!("valid until {}", humantime::format_rfc3339_seconds(expiry)));
        }
        (None, None) => results.ok("token", "valid, and not about to expire"),
    }
}

fn check_scopes(info: &TokenInfo, capabilities: Capabilities, new_token: &str, results: &mut CheckResults) {
    if !info.has_scope(PLAY_SCOPE) {
        results.fatal("scopes", format_args!("without {PLAY_SCOPE} the bot cannot play"), new_token);
    } else if !capabilities.takeback_offers {
        results.ok("scopes", PLAY_SCOPE);
    } else if !info.has_scope(PREFERENCE_SCOPE) {
        let finding =
            format_args!("without {PREFERENCE_SCOPE} trapchess cannot warn you if takebacks are off");
        results.warning("scopes", finding, new_token);
    } else {
        results.ok("scopes", format_args!("{PLAY_SCOPE}, {PREFERENCE_SCOPE}"));
    }
}

fn confirm_upgrade(name: &str) -> bool {
    eprint!("\nMake {name} a BOT? It can then never play as a person, and this cannot be undone. [yes/no] ");
    let mut answer = String::new();
    let is_read = io::stdin().read_line(&mut answer).is_ok();
    eprintln!();
    is_read && ["y", "yes"].contains(&answer.trim().to_lowercase().as_str())
}

async fn upgrade(client: &Client, name: &str, results: &mut CheckResults) -> Result<(), RequestError> {
    match client.upgrade().await {
        Ok(()) => results.ok("account", format_args!("{name} is now a BOT")),
        Err(refusal) if refusal.status() == Some(400) => {
            let remedy = "Only an account that has never played can be upgraded. Make a new account and a token for it.";
            results.fatal("account", format_args!("{name} cannot become a BOT: {refusal}"), remedy);
        }
        Err(error) => return Err(error),
    }
    Ok(())
}

fn check_takebacks(server: &Address, preferences: Preferences, results: &mut CheckResults) {
    if preferences.allows_takebacks() {
        results.ok("takebacks", "allowed in casual games");
    } else {
        let remedy =
            with_link("Signed in as the bot, allow takebacks in casual games", server, GAME_PREFERENCES);
        results.failure("takebacks", "off, so a forbidden capture cannot be undone", &remedy);
    }
}

/// Checks who the account's preferences allow to challenge it. The server rejects other challengers without
/// notifying the bot.
fn check_challengers(
    server: &Address,
    preferences: Option<Preferences>,
    anonymous: bool,
    results: &CheckResults,
) {
    let advice = "Signed in as the bot, set \"Let other players challenge you\" to Always";
    let remedy = with_link(advice, server, "preferences/privacy");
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
        Some(Some(4)) => {
            return results.ok("challenges", "the account takes challenges from registered users");
        }
        Some(Some(5)) => return results.ok("challenges", "the account takes challenges from anybody"),
        _ => return,
    };
    results.warning("challenges", finding, &remedy);
}

/// Warns about `challenges.rated = true`. The server rates the games as ordinary chess, and may mistake a
/// loss caused by a low level or by the trap rule for sandbagging.
fn check_rated(server: &Address, preferences: Option<Preferences>, results: &CheckResults) {
    let remedy = "The bot never resigns a rated game within 20 plies, but at a low level or under the trap rule it can\n\
                  still lose quickly, which the server may report as sandbagging. Set challenges.rated = false.";
    results.warning("rated", "challenges.rated = true puts the account at risk", remedy);
    let finding = match preferences {
        Some(preferences) if !preferences.allows_takebacks_only_if_casual() => {
            "an opponent who allows takebacks in casual games only cannot be refereed in a rated game"
        }
        Some(_) => "the account allows takebacks in casual games only, so it cannot referee a rated game",
        None => "if either player allows takebacks in casual games only, a rated game cannot be refereed",
    };
    let advice = "Signed in as the bot, set takebacks to Always";
    let is_allowed = preferences.is_some_and(|preferences| preferences.prefs.takeback == 3);
    results.warning(
        "rated",
        finding,
        &if is_allowed { String::new() } else { with_link(advice, server, GAME_PREFERENCES) },
    );
}

fn check_profile(server: &Address, account: &Account, capabilities: Capabilities, results: &CheckResults) {
    let biography = account.profile.as_ref().map(|profile| profile.bio.to_lowercase()).unwrap_or_default();
    if biography.contains("trap") {
        return results.ok("profile", "it tells challengers of Trap Chess");
    }
    let finding = if biography.trim().is_empty() {
        "the account has no biography, so it is on no list of online bots and strangers will not find it"
    } else {
        "it does not tell challengers the rule"
    };
    let advice = with_link("Paste the text below into the account's biography", server, "profile");
    results.warning("profile", finding, &format!("{advice}\n{}", bot::profile(capabilities)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lichess_gets_links() {
        let remedies = |server: Address| new_token_remedy(&server) + &with_link("Do it", &server, "profile");
        let on_lichess = remedies(Address::default());
        assert!(on_lichess.contains("https://lichess.org/account/oauth/token/create?scopes[]=bot:play"));
        assert!(on_lichess.ends_with("Do it:\nhttps://lichess.org/account/profile"));
        assert!(!remedies("example.org".parse().unwrap()).contains("/account/"));
    }
}
