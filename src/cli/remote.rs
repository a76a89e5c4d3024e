//! Finds the running `run` or `serve` that a config file describes, and speaks to it.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail, ensure};

use crate::control::{self, Answer, Identity, Request};
use crate::daemon::Snapshot;
use crate::settings::{Essentials, Settings};

/// A process that answers on its control socket.
pub(super) struct Remote {
    socket: PathBuf,
    pub identity: Identity,
}

impl Remote {
    /// Every process that keeps its data in `state_dir`.
    pub(super) fn all_in(state_dir: &Path) -> anyhow::Result<Vec<Self>> {
        let mut found = Vec::new();
        for socket in control::sockets(state_dir).map_err(|error| unreachable(state_dir, &error))? {
            match control::ask(&socket, &Request::Identify) {
                Ok(Answer::Identity(identity)) => found.push(Self { socket, identity }),
                Err(error)
                    if ![ErrorKind::ConnectionRefused, ErrorKind::NotFound].contains(&error.kind()) =>
                {
                    return Err(unreachable(&socket, &error));
                }
                _ => {}
            }
        }
        Ok(found)
    }

    /// The processes of this configuration, which are at least one.
    pub(super) fn of(essentials: &Essentials) -> anyhow::Result<Vec<Self>> {
        let folder = essentials.state_dir.display();
        let file = essentials.file.as_ref().and_then(|file| file.canonicalize().ok());
        let (own, others): (Vec<Self>, Vec<Self>) = Self::all_in(&essentials.state_dir)?
            .into_iter()
            .partition(|remote| remote.identity.config == file);
        if !own.is_empty() {
            return Ok(own);
        }
        match &others[..] {
            [] => bail!("no daemon answers in {folder}; start it with `trapchess run`, or see its log"),
            // Any config may lead to the default folder, so there it takes the same file to be the same bot.
            [only] if essentials.is_state_dir_chosen || file.is_none() || only.identity.config.is_none() => {
                Ok(others)
            }
            _ => {
                let files = others
                    .iter()
                    .filter_map(|other| Some(other.identity.config.as_ref()?.display().to_string()));
                let files = files.collect::<Vec<_>>().join(" or ");
                bail!("no daemon in {folder} runs with this configuration; use --config with {files}")
            }
        }
    }

    /// The bot of this configuration: that of `run`, if `serve` is running beside it.
    pub(super) fn bot_of(essentials: &Essentials) -> anyhow::Result<Self> {
        let mut all = Self::of(essentials)?;
        let rank = |remote: &Self| (remote.identity.has_bot, !remote.identity.serves);
        let best = all.iter().map(rank).max();
        all.retain(|remote| Some(rank(remote)) == best);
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
        for remote in Self::all_in(&settings.state_dir)?.iter().filter(|remote| remote.identity.has_bot) {
            let status = remote.status()?;
            // A bot that has yet to log in is known by its config.
            let is_ours = match &status.account {
                Some(account) => account.eq_ignore_ascii_case(name),
                None => remote.identity.config == config,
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
            _ => bail!("the daemon's answer is not its status"),
        }
    }

    /// Has the request carried out, and prints what was done.
    pub(super) fn carry_out(&self, request: &Request) -> anyhow::Result<()> {
        let Answer::Done(done) = self.ask(request)? else { bail!("the daemon did not say what it has done") };
        println!("{done}");
        Ok(())
    }

    fn ask(&self, request: &Request) -> anyhow::Result<Answer> {
        match control::ask(&self.socket, request).map_err(|error| unreachable(&self.socket, &error))? {
            Answer::Refused(why) => bail!("{why}"),
            answer => Ok(answer),
        }
    }
}

fn unreachable(place: &Path, error: &io::Error) -> anyhow::Error {
    let advice = match error.kind() {
        ErrorKind::PermissionDenied => "only the daemon's own user and root may ask it, so use sudo",
        _ => "see its log",
    };
    anyhow!("no daemon answers at {} ({error}); {advice}", place.display())
}
