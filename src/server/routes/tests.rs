//! Access control: sends every row of `access.txt` over HTTP in every role, and checks the status.

use std::collections::BTreeSet;
use std::num::NonZeroU32;
use std::sync::Arc;

use argon2::password_hash::PasswordHasher;
use argon2::{Argon2, Params};

use crate::analysis::puzzle;
use crate::pool::{Pool, PoolSize};
use crate::rules::Rules;
use crate::server::auth::{Caller, TokenHash};
use crate::server::domain::tests::{BLITZ, KNIGHT_MATE, play, terms};
use crate::server::domain::{Account, AccountKind, ApiError, ChallengeTarget};
use crate::server::http::App;
use crate::server::hub::{ChallengeRequest, Hub, Subscription, Viewer};
use crate::server::storage::accounts;
use crate::server::storage::tokens::{self, TicketPurpose, TokenKind};
use crate::server::{Config, Levels, Server, Settings};
use crate::wire::{ColorChoice, GameId};

const ROLES: [&str; 8] = ["visitor", "guest", "member", "banned", "opponent", "spectator", "bot", "outsider"];

struct AccessRow {
    method: &'static str,
    route: &'static str,
    statuses: Vec<&'static str>,
    /// Example values for the route's path parameters, followed by a query string if there is one.
    example: Vec<&'static str>,
}

fn rows() -> Vec<AccessRow> {
    let lines = include_str!("access.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let row = |line: &'static str| {
        let words: Vec<&str> = line.split_whitespace().collect();
        let (statuses, rest) = words.split_at(ROLES.len());
        AccessRow {
            statuses: statuses.to_vec(),
            method: rest[0],
            route: rest[1],
            example: rest[2..].to_vec(),
        }
    };
    lines.map(row).collect()
}

impl AccessRow {
    fn url(&self, words: &[(&str, String)]) -> String {
        let mut example = self.example.iter().copied();
        let segments =
            self.route.split('/').map(|it| if it.starts_with('{') { example.next().unwrap() } else { it });
        let url = segments.collect::<Vec<_>>().join("/") + example.next().unwrap_or_default();
        words.iter().fold(url, |url, (word, value)| url.replace(word, value))
    }
}

fn config(members_only: bool) -> Config {
    let mut settings = Settings { listen: "0".parse().ok(), members_only, ..Settings::default() };
    let plenty = NonZeroU32::new(10_000).unwrap();
    (settings.limits.requests_per_second, settings.limits.guests_per_address) = (plenty, plenty);
    let levels = Levels { level: None, min_level: 1, max_level: 20, level_names: Vec::new() };
    Config { settings, rules: Rules::Final, levels }
}

/// Fresh accounts, games and challenges for one request, and the value of each placeholder in `access.txt`.
struct Fixture {
    token: Option<String>,
    words: Vec<(&'static str, String)>,
    _watching: Option<Subscription>,
}

fn fixture(hub: &mut Hub, role: &str, number: usize, password: &str) -> Result<Fixture, ApiError> {
    let now = hub.snapshot().now;
    let mut add_account = |name: &str, kind| {
        let name = format!("{name}{number}");
        let (account, token) = (Account::new(&name.parse().unwrap(), kind), TokenHash::of(&name));
        hub.write(|db| {
            accounts::add(db, &account, now)?;
            (kind == AccountKind::Member)
                .then(|| accounts::set_password(db, account.id, password))
                .transpose()?;
            tokens::add(db, account.id, token, TokenKind::Browser, now)
        })?;
        Ok::<_, ApiError>(Caller { account, token, exempt: false })
    };
    let (host, opponent, bot) = (
        add_account("host", AccountKind::Member)?,
        add_account("foe", AccountKind::Member)?,
        add_account("bot", AccountKind::Bot)?,
    );
    let actor = match role {
        "visitor" => None,
        "opponent" => Some(opponent.clone()),
        "bot" => Some(bot.clone()),
        "guest" | "outsider" => Some(add_account("actor", AccountKind::Guest)?),
        _ => Some(add_account("actor", AccountKind::Member)?),
    };
    let propose = |hub: &mut Hub, open_to| {
        let (color_choice, terms) = (ColorChoice::White, terms(BLITZ));
        let challenge_request = ChallengeRequest {
            open_to,
            terms,
            color_choice,
            rematch_of: None,
            held: false,
            owner_waits: true,
        };
        hub.challenge(&host, challenge_request).map(|(challenge, _)| challenge.id)
    };
    let game = |hub: &mut Hub, black: &Caller, moves: &str| -> Result<GameId, ApiError> {
        let id = propose(hub, ChallengeTarget::Named(black.account.clone()))?;
        hub.accept(black, id, ColorChoice::Random)?;
        let mut queues = moves.split(' ').zip([&host, black].into_iter().cycle());
        queues
            .try_for_each(|(uci, mover)| hub.apply_action(mover.account.id, id, &play(uci)).map(drop))
            .map(|()| id)
    };
    let running = game(hub, &opponent, "e2e4")?;
    let ticket = format!("ticket{number}");
    hub.write(|db| {
        tokens::add_ticket(db, TokenHash::of(&ticket), TicketPurpose::Reset(host.account.id), now * 2)
    })?;
    let words = vec![
        ("BOTGAME", game(hub, &bot, "e2e4")?.to_string()),
        ("GAME", running.to_string()),
        ("FINISHED", game(hub, &opponent, KNIGHT_MATE)?.to_string()),
        ("CHALLENGE", propose(hub, ChallengeTarget::Named(opponent.account.clone()))?.to_string()),
        ("INVITATION", propose(hub, ChallengeTarget::Open)?.to_string()),
        ("SEEK", propose(hub, ChallengeTarget::Seek)?.to_string()),
        ("HOST", host.account.name.to_string()),
        ("SELF", actor.as_ref().map_or("nobody".to_owned(), |actor| actor.account.name.to_string())),
        ("NEW", format!("new{number}")),
        ("PUZZLE", puzzle::daily(0).map_or("", |entry| entry.id).to_owned()),
        ("TICKET", ticket),
    ];
    let watcher = actor.clone().filter(|_| role == "spectator");
    let _watching =
        watcher.map(|caller| hub.open_page(Viewer::SignedIn(caller), &[running], false)).transpose()?;
    if let Some(actor) = actor.as_ref().filter(|_| role == "banned") {
        hub.write(|db| accounts::set_banned(db, actor.account.id, true))?;
    }
    Ok(Fixture { token: actor.map(|actor| actor.account.name.to_string()), words, _watching })
}

/// Plays the part of the bot by accepting every challenge, for the route that waits for the bot's answer.
async fn accept_everything(app: Arc<App>) {
    let bot = app.bot.clone();
    let mut events = app.hub.ask(move |hub| hub.streams().events(&bot)).await.unwrap();
    while events.updates.recv().await.is_some() {
        let bot = app.bot.clone();
        let accepted = app.hub.ask(move |hub| {
            let incoming = hub.snapshot().challenges_of(bot.account.id, false).incoming;
            incoming.iter().try_for_each(|challenge| hub.accept(&bot, challenge.id, ColorChoice::Random))
        });
        let _ = accepted.await;
    }
}

#[test]
fn every_route_has_a_row_and_every_row_a_route() {
    let routes: BTreeSet<_> = super::all().iter().map(|route| (route.method, route.path)).collect();
    let listed: BTreeSet<_> = rows().iter().map(|row| (row.method, row.route)).collect();
    let odd: Vec<_> = routes.symmetric_difference(&listed).collect();
    assert!(odd.is_empty(), "routes/mod.rs and routes/access.txt disagree on {odd:?}");
}

#[tokio::test]
async fn every_role_gets_from_every_route_what_the_table_says() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::start(
        config(false),
        folder.path(),
        Pool::new(PoolSize { threads: 1, hash_mb: 1 }),
        |_, _, _| Ok(true),
    )
    .await
    .unwrap();
    tokio::spawn(accept_everything(server.app.clone()));
    #[expect(deprecated, reason = "reqwest needs a provider, and this is the one that the crate has")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    let cheap = Argon2::from(Params::new(8, 1, 1, None).unwrap());
    let password = cheap.hash_password(b"long-enough").unwrap().to_string();

    let (rows, mut wrong) = (rows(), Vec::new());
    let cells = rows.iter().flat_map(|row| ROLES.into_iter().zip(&row.statuses).map(move |cell| (row, cell)));
    for (number, (row, (role, expected))) in cells.enumerate() {
        server.app.set_config(config(role == "outsider"));
        let password = password.clone();
        let fixture = server.app.hub.ask(move |hub| fixture(hub, role, number, &password)).await.unwrap();
        let url = format!("http://{}{}", server.address(), row.url(&fixture.words));
        let request = http.request(row.method.parse().unwrap(), url).header("x-trapchess", "1");
        let request =
            fixture.token.iter().fold(request, |it, token| it.header("cookie", format!("trapchess={token}")));
        let status = request.send().await.unwrap().status();
        if status.as_str() != *expected {
            wrong.push(format!(
                "{} {} {:?} as {role}: {status}, not {expected}",
                row.method, row.route, row.example
            ));
        }
    }
    server.shut_down().await;
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
