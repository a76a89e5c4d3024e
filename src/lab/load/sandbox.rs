//! The child processes and temporary folder of one load test. Dropping the sandbox removes them.

use std::io::{self, BufRead, BufReader};
use std::path::{self, Path};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use tempfile::TempDir;

use super::Error;
use super::player::TIMEOUT;
use super::usage::ResourceUsage;
use crate::lichess::{Address, Client, Line};
use crate::server::{self, BOT_NAME};
use crate::wire::Account;

/// The process that is measured.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum MeasuredProcess {
    /// The daemon alone, playing on a server in another process
    Run,
    /// The built-in server together with its bot
    Serve,
}

const CONFIG: &str = r#"
difficulty = 1
state_dir = "."
log.level = "warn"
clock.pace = false
challenges.max_games = 10000

[serve]
listen = "127.0.0.1:0"
limits.requests_per_second = 1000000
limits.games_per_account = 10000
"#;

pub struct Sandbox {
    /// A client for each simulated user, each with its own account.
    pub opponents: Vec<Client>,
    subject: Process,
    _server: Option<Process>,
    folder: TempDir,
    /// Whether the server is this build. Another build's database may have a format that we cannot read.
    is_our_server: bool,
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Sandbox {
    /// Starts the processes, and waits until the bot is online.
    pub async fn start(
        subject: MeasuredProcess,
        binary: Option<&Path>,
        lessons: bool,
        opponents: u32,
    ) -> Result<Self, Error> {
        let folder = tempfile::Builder::new().prefix("trapchess-load-").tempdir()?;
        let silence = if lessons { "" } else { "chat.goodbye = ''\n" };
        fs::write(folder.path().join("trapchess.toml"), format!("{silence}{CONFIG}"))?;
        let own = env::current_exe()?;
        // Make the path absolute, since the processes start in another folder.
        let measured = binary.map_or(Ok(own.clone()), path::absolute)?;
        // When measuring `run`, always use this build as the server, so that daemons are compared fairly.
        let serving = if subject == MeasuredProcess::Serve { &measured } else { &own };
        let token = |arguments: &[&str]| {
            let output = trapchess(serving, folder.path(), "token")
                .args(arguments)
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .output()?;
            let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
            if output.status.success() {
                Ok(text(&output.stdout))
            } else {
                Err(io::Error::other(text(&output.stderr)))
            }
        };

        let mut serve = trapchess(serving, folder.path(), "serve");
        let mut server = Process(
            serve
                .args((subject == MeasuredProcess::Run).then_some("--no-bot"))
                .stdout(Stdio::piped())
                .spawn()?,
        );
        let address = announced_address(&mut server.0)?;
        let (mut subject, server) = match subject {
            MeasuredProcess::Serve => (server, None),
            MeasuredProcess::Run => {
                let mut run = trapchess(&measured, folder.path(), "run");
                run.env("TRAPCHESS_LICHESS__URL", address.to_string());
                run.env("LICHESS_BOT_TOKEN", token(&[BOT_NAME, "--bot"])?);
                (Process(run.spawn()?), Some(server))
            }
        };

        let opponent = |number| {
            let token = token(&[&format!("player{number}")])?.parse().map_err(io::Error::other)?;
            Ok(Client::new(&address, token)?)
        };
        let opponents = (0..opponents).map(opponent).collect::<Result<Vec<_>, Error>>()?;
        let online = tokio::time::timeout(TIMEOUT, bot_is_online(&opponents[0], &mut subject.0)).await;
        online.map_err(|_| Error::Stalled("the bot did not come online"))??;
        Ok(Self { opponents, subject, _server: server, folder, is_our_server: *serving == own })
    }

    pub fn usage(&self) -> Result<ResourceUsage, Error> {
        ResourceUsage::of(self.subject.0.id()).map_err(Error::Measure)
    }

    pub fn stored_bytes(&self) -> Result<Option<u64>, Error> {
        let bytes = self.is_our_server.then(|| server::stored_bytes(self.folder.path()));
        Ok(bytes.transpose().map_err(io::Error::other)?)
    }
}

/// A command that runs `binary` in `folder` with an empty environment, so that the user's settings and token
/// are not used.
fn trapchess(binary: &Path, folder: &Path, command: &str) -> Command {
    let mut trapchess = Command::new(binary);
    trapchess.args([command, "--config", "trapchess.toml"]).current_dir(folder).env_clear();
    trapchess.stdin(Stdio::null()).stdout(Stdio::null());
    trapchess
}

/// Reads the address that the server prints at startup. The pipe stays open, since the server prints more
/// later.
fn announced_address(server: &mut Child) -> Result<Address, Error> {
    let mut lines = server
        .stdout
        .as_mut()
        .into_iter()
        .flat_map(|pipe| BufReader::new(pipe).lines().map_while(Result::ok));
    let address =
        lines.find_map(|line| line.split_whitespace().find(|word| word.starts_with("http://"))?.parse().ok());
    address.ok_or(Error::Stalled("the server did not start"))
}

async fn bot_is_online(client: &Client, bot: &mut Child) -> Result<(), Error> {
    while !matches!(client.stream::<Account>("/api/bot/online").await?.next().await?, Some(Line::Message(_)))
    {
        if let Some(status) = bot.try_wait()? {
            return Err(Error::Ended(status));
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    Ok(())
}
