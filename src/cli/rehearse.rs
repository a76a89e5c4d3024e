//! `trapchess rehearse`: plays a guided test game against the operator, to check the bot's assumptions about
//! the server.

use std::fs::File;
use std::io::{self, Write};
use std::time::{Duration, SystemTime};

use anyhow::{Context, anyhow, ensure};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use super::daemon_client::DaemonClient;
use super::signals::Signals;
use super::{GlobalArgs, exit, selection};
use crate::bot::rehearsal::{Rehearsal, RehearsalConfig};
use crate::bot::{Action, Event, NO_OUTGOING_CHALLENGES, Time};
use crate::daemon::{self, Network};
use crate::lichess::{Address, Client, PLAY_SCOPE};
use crate::settings::{self, Settings};
use crate::wire::{Account, Capabilities, UserId};

/// How long to wait at exit for pending requests, such as the bot's last chat messages.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);

/// Play a guided test game against the bot, to check that the server behaves as it expects
///
/// Stop the running bot first. The rehearsal challenges NAME, and the terminal tells you which moves to make
/// on the website. It takes about two minutes, and writes a log without secrets into the current folder. It
/// exits with 1 unless every one of the bot's assumptions about the server was confirmed.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Your own account on the server, not the bot's
    #[arg(value_parser = selection::parse_user)]
    name: UserId,
}

pub(super) fn run(Args { name }: Args, global: &GlobalArgs) -> anyhow::Result<()> {
    let settings = global.settings()?;
    let client =
        Client::with_proxy(settings.lichess.proxy.as_ref(), &settings.lichess.url, settings.token()?)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let (account, server) = runtime.block_on(log_in(&client, &settings.lichess.url))?;
    ensure!(
        server.outgoing_challenges,
        "a rehearsal cannot be held: {NO_OUTGOING_CHALLENGES}. Start the bot, and challenge it from your own account"
    );
    if name == account.id {
        return Err(exit::usage(anyhow!("{name} is the bot itself; name your own account")));
    }
    ensure_no_local_daemon(&settings, &account)?;

    let config = RehearsalConfig { site: settings.lichess.url.to_string(), server, operator: name };
    let version = env!("CARGO_PKG_VERSION");
    let bot = &account.username;
    let heading = format!("trapchess {version} rehearses {bot} against {name} on {}", config.site);
    println!("{heading}\nYou make your own moves there. Ctrl-C ends it early.\n");
    let mut rehearsal = Rehearsal::new(&account, settings.daemon().bot, config, Time::default());
    let saw_greeting = runtime.block_on(async {
        let mut signals = Signals::listen()?;
        let was_interrupted = play(&mut rehearsal, Network::new(client), &mut signals).await;
        let Some(greeting) = rehearsal.greeting().filter(|_| !was_interrupted) else {
            return anyhow::Ok(None);
        };
        println!("\nThe bot's greeting began:\n  {greeting}");
        Ok(ask_yes_or_no("Without a reload, does the game's chat on your page show that line?", &mut signals)
            .await)
    });
    // Do not wait for blocking tasks: a DNS lookup cannot be cancelled, and would delay the exit.
    runtime.shutdown_background();

    let (checklist, log) = rehearsal.conclude(saw_greeting?);
    let saved = save_log(&format!("{heading}\n{log}"));
    println!("\n{checklist}\n{saved}");
    ensure!(checklist.has_passed(), "the rehearsal did not pass");
    Ok(())
}

async fn log_in(client: &Client, server: &Address) -> anyhow::Result<(Account, Capabilities)> {
    let (account, capabilities) = match client.log_in().await {
        Err(error)
            if error.status() == Some(401)
                || error.is_unauthorized() && client.test_token().await == Ok(None) =>
        {
            return Err(exit::config(daemon::Error::Revoked(server.clone())));
        }
        other => other.with_context(|| format!("cannot log in to {server}"))?,
    };
    // This check also ensures that the engine never plays on a human's account.
    if !account.is_bot() {
        return Err(exit::config(daemon::Error::NotABot(account.username)));
    }
    match client.test_token().await {
        Ok(Some(info)) if !info.has_scope(PLAY_SCOPE) => Err(exit::config(daemon::Error::MissingScope)),
        _ => Ok((account, capabilities)),
    }
}

/// Fails if a daemon on this machine is playing on the account. The rehearsal itself detects daemons
/// elsewhere by asking the server.
fn ensure_no_local_daemon(settings: &Settings, account: &Account) -> anyhow::Result<()> {
    ensure!(
        DaemonClient::status_of_account(settings, &account.username)?.is_none(),
        "the bot {} is running, and a rehearsal would take its event stream; stop it, rehearse, and start \
         it again",
        account.username
    );
    Ok(())
}

/// Runs the rehearsal's event loop to the end. Returns `true` if a signal interrupted it.
async fn play(rehearsal: &mut Rehearsal, mut network: Network, signals: &mut Signals) -> bool {
    let origin = Instant::now();
    let mut event = Event::Tick;
    let mut was_interrupted = false;
    loop {
        was_interrupted |= matches!(event, Event::Shutdown);
        let actions = rehearsal.handle(event, Time(origin.elapsed()));
        for line in rehearsal.take_news() {
            // Ignore write errors: the rehearsal must still end its game if stdout is closed.
            let _ = writeln!(io::stdout(), "{line}");
        }
        for action in actions {
            match action {
                Action::Open(request_id) => network.open(request_id),
                Action::Close(request_id) => network.close(request_id),
                Action::Send { request_id, request, timeout } => network.send(request_id, request, timeout),
                Action::Exit => {
                    network.shut_down(SHUTDOWN_GRACE).await;
                    return was_interrupted;
                }
                _ => {}
            }
        }
        let deadline = rehearsal.next_deadline().and_then(|Time(moment)| origin.checked_add(moment));
        event = tokio::select! {
            event = network.next() => event,
            () = sleep_until(deadline.unwrap_or(origin)), if deadline.is_some() => Event::Tick,
            _ = signals.next() => Event::Shutdown,
        };
    }
}

/// Repeats the question until the user answers yes or no. Returns `None` if stdin ends or a signal arrives.
async fn ask_yes_or_no(question: &str, signals: &mut Signals) -> Option<bool> {
    let (sender, mut lines) = mpsc::channel(1);
    // A read from stdin cannot be cancelled, so this thread is left running until the process exits.
    std::thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.blocking_send(line))
    });
    loop {
        println!("{question} [yes/no]");
        let line = tokio::select! {
            line = lines.recv() => line?,
            _ = signals.next() => return None,
        };
        match line.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase().as_str() {
            "y" | "yes" => return Some(true),
            "n" | "no" => return Some(false),
            _ => {}
        }
    }
}

/// Writes the log, without secrets, to a new file. Returns a message for the user with the file's name or, if
/// the write fails, with the log itself.
fn save_log(log: &str) -> String {
    let log = settings::redact(log);
    let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string().replace(['-', ':'], "");
    let name = format!("rehearsal-{time}-{}.log", std::process::id());
    match File::create_new(&name).and_then(|mut file| file.write_all(log.as_bytes())) {
        Ok(()) => format!("The log has no secrets, and can go with a bug report: {name}"),
        Err(error) => format!("\nThe log cannot be written to {name} ({error}), so here it is:\n{log}"),
    }
}
