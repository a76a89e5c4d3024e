//! Finds the running `run` or `serve` process that belongs to a config file, and sends requests to its
//! control socket.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail, ensure};

use crate::control::{self, Answer, Identity, Request};
use crate::daemon::Snapshot;
use crate::settings::{EssentialSettings, Listing, Settings};

/// A client for the control socket of one running `run` or `serve` process.
pub(super) struct DaemonClient {
    socket: PathBuf,
    pub identity: Identity,
}

impl DaemonClient {
    /// Finds every running daemon that has a control socket in `state_dir`.
    pub(super) fn find_all_in(state_dir: &Path) -> anyhow::Result<Vec<Self>> {
        let mut found = Vec::new();
        for socket in control::sockets(state_dir).map_err(|error| connection_error(state_dir, &error))? {
            match control::ask(&socket, &Request::Identify) {
                Ok(Answer::Identity(identity)) => found.push(Self { socket, identity }),
                Err(error)
                    if ![ErrorKind::ConnectionRefused, ErrorKind::NotFound].contains(&error.kind()) =>
                {
                    return Err(connection_error(&socket, &error));
                }
                _ => {}
            }
        }
        Ok(found)
    }

    /// Finds the running daemons that use this configuration. Fails if there are none.
    pub(super) fn find(essentials: &EssentialSettings) -> anyhow::Result<Vec<Self>> {
        let folder = essentials.state_dir.display();
        let (own, others) = Self::partition(essentials, false)?;
        if !own.is_empty() {
            return Ok(own);
        }
        ensure!(
            !others.is_empty(),
            "no bot answers in {folder}; start the bot or its service, or see its log"
        );
        let files =
            others.iter().filter_map(|other| Some(other.identity.config.as_ref()?.display().to_string()));
        let files = files.collect::<Vec<_>>().join(" or ");
        bail!("no bot in {folder} runs with this configuration; use --config with {files}")
    }

    /// Divides the daemons in the state directory into those that use this configuration and the others. With
    /// `same_file_only`, a daemon with another config file is never taken for this configuration's.
    fn partition(
        essentials: &EssentialSettings,
        same_file_only: bool,
    ) -> anyhow::Result<(Vec<Self>, Vec<Self>)> {
        let file = essentials.file.as_ref().and_then(|file| file.canonicalize().ok());
        let all = Self::find_all_in(&essentials.state_dir)?;
        // Accept the only daemon even though its config file differs, unless both sides have a config file and
        // use the default state directory. Unrelated configs can share that directory.
        if let [only] = &all[..]
            && !same_file_only
            && (essentials.has_custom_state_dir || file.is_none() || only.identity.config.is_none())
        {
            return Ok((all, Vec::new()));
        }
        Ok(all.into_iter().partition(|client| client.identity.config == file))
    }

    /// Finds the one bot that uses this configuration.
    pub(super) fn find_bot(essentials: &EssentialSettings) -> anyhow::Result<Self> {
        Self::choose_bot(Self::find(essentials)?)
    }

    /// Like [`Self::find_bot`], but finding none is no error. See [`Self::partition`] for `same_file_only`.
    pub(super) fn find_bot_if_running(
        essentials: &EssentialSettings,
        same_file_only: bool,
    ) -> anyhow::Result<Option<Self>> {
        let (own, _) = Self::partition(essentials, same_file_only)?;
        if own.is_empty() { Ok(None) } else { Self::choose_bot(own).map(Some) }
    }

    /// If both `run` and `serve` are running, `run` is preferred.
    fn choose_bot(mut all: Vec<Self>) -> anyhow::Result<Self> {
        let rank = |client: &Self| (client.identity.has_bot, !client.identity.serves);
        let best = all.iter().map(rank).max();
        all.retain(|client| Some(rank(client)) == best);
        let count = all.len();
        ensure!(
            count == 1,
            "{count} bots run with this configuration; give each a config file or a state_dir of its own"
        );
        Ok(all.remove(0))
    }

    /// The status of the bot on this machine that plays as `name` on the configured server, if one is running.
    pub(super) fn status_of_account(settings: &Settings, name: &str) -> anyhow::Result<Option<Snapshot>> {
        let config = settings.file.as_ref().and_then(|file| file.canonicalize().ok());
        for client in Self::find_all_in(&settings.state_dir)?.iter().filter(|client| client.identity.has_bot)
        {
            let status = client.status()?;
            // A bot that has not logged in yet has no account name, so compare config files instead.
            let is_ours = match &status.account {
                Some(account) => account.eq_ignore_ascii_case(name),
                None => client.identity.config == config,
            };
            if is_ours && status.server == settings.lichess.url.to_string() {
                return Ok(Some(status));
            }
        }
        Ok(None)
    }

    pub(super) fn status(&self) -> anyhow::Result<Snapshot> {
        match self.ask(&Request::Status)? {
            Answer::Status(snapshot) => Ok(serde_json::from_value(snapshot)?),
            _ => bail!("the bot sent an unexpected answer instead of its status"),
        }
    }

    pub(super) fn settings(&self) -> anyhow::Result<Listing> {
        match self.ask(&Request::Config)? {
            Answer::Config(listing) => Ok(serde_json::from_value(listing)?),
            _ => bail!("the bot sent an unexpected answer instead of its settings"),
        }
    }

    /// Sends the request, and prints the daemon's confirmation.
    pub(super) fn execute(&self, request: &Request) -> anyhow::Result<()> {
        let Answer::Done(done) = self.ask(request)? else { bail!("the bot did not confirm the command") };
        println!("{done}");
        Ok(())
    }

    fn ask(&self, request: &Request) -> anyhow::Result<Answer> {
        match control::ask(&self.socket, request).map_err(|error| connection_error(&self.socket, &error))? {
            Answer::Refused(why) => bail!("{why}"),
            answer => Ok(answer),
        }
    }
}

fn connection_error(place: &Path, error: &io::Error) -> anyhow::Error {
    let advice = match error.kind() {
        ErrorKind::PermissionDenied => "only the bot's own user and root may connect to it, so use sudo",
        _ => "see its log",
    };
    anyhow!("no bot answers at {} ({error}); {advice}", place.display())
}
