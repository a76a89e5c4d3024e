//! Logs in, for as long as that takes, and then keeps an eye on the token.
//!
//! A 401 or 403 alone proves nothing, since a proxy or a server in trouble can send one. The token is given
//! up only when the server's own test of tokens disowns it.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tokio::sync::{Notify, mpsc};
use tokio::time::{sleep, timeout};
use tracing::{debug, warn};

use super::Error;
use super::records::{Recollection, Recorder};
use crate::bot::Backoff;
use crate::convert::time_of;
use crate::lichess::{self, Address, Client, PLAY_SCOPE, Proxy, Token};
use crate::wire::{Account, Capabilities, TokenInfo};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// How long before the token expires the warnings begin.
const NOTICE: Duration = DAY.saturating_mul(14);

/// How often the token is looked at when nothing is amiss.
const CHECK_INTERVAL: Duration = Duration::from_secs(12 * 60 * 60);

/// Waits of half this or more keep within the 30 looks at an account that Lichess allows in 5 minutes.
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);

/// An attempt that never reaches the server counts against no limit, and clocks may be running.
const LONGEST_WAIT_OFFLINE: Duration = Duration::from_secs(5);

const RATE_LIMIT_PAUSE: Duration = Duration::from_secs(60);

/// On a server with no test of tokens, this many refusals in a row stand in for one.
const REFUSALS_THAT_CONFIRM: u32 = 3;

/// What the watcher has found out.
pub enum News {
    /// Logging in failed for this reason, and will be tried again.
    Offline(String),
    LoggedIn {
        client: Client,
        account: Account,
        server: Capabilities,
        recollection: Box<Recollection>,
    },
    /// When the token expires, if ever.
    Expiry(Option<SystemTime>),
    Fatal(Error),
}

pub struct Watcher {
    pub address: Address,
    pub proxy: Option<Proxy>,
    pub token: Token,
    pub recorder: Recorder,
    /// Rung when any request is answered with 401 or 403.
    pub doubt: Arc<Notify>,
    pub news: mpsc::Sender<News>,
}

impl Watcher {
    /// Runs until the account proves useless.
    pub async fn run(self) {
        let Err(error) = self.watch().await;
        self.tell(News::Fatal(error)).await;
    }

    async fn watch(&self) -> Result<Infallible, Error> {
        let (client, account, server) = self.log_in().await?;
        if !account.is_bot() {
            return Err(Error::NotABot(account.username));
        }
        let recollection = Box::new(self.recorder.log_in(&account).await);
        self.tell(News::LoggedIn { client: client.clone(), account, server, recollection }).await;

        let mut backoff = new_backoff();
        loop {
            match self.test_token(&client).await? {
                Ok(info) => {
                    backoff.reset();
                    self.review(&info).await?;
                    sleep(LONGEST_WAIT_OFFLINE).await;
                }
                Err(error) if error.status() == Some(404) => sleep(LONGEST_BACKOFF).await,
                Err(error) => {
                    debug!(%error, "cannot test the token");
                    sleep(wait_after(&error, &mut backoff)).await;
                    continue;
                }
            }
            let _ = timeout(CHECK_INTERVAL, self.doubt.notified()).await;
        }
    }

    async fn log_in(&self) -> Result<(Client, Account, Capabilities), Error> {
        let mut backoff = new_backoff();
        let mut last_problem = String::new();
        loop {
            let error = match Client::through(self.proxy.as_ref(), &self.address, self.token.clone()) {
                Ok(client) => match client.log_in().await {
                    Ok((account, server)) => return Ok((client, account, server)),
                    Err(error) if error.is_unauthorized() => {
                        self.test_token(&client).await?.err().unwrap_or(error)
                    }
                    Err(error) => error,
                },
                Err(error) => error,
            };
            let wait = wait_after(&error, &mut backoff);
            let problem = error.to_string();
            if problem != last_problem {
                warn!(server = %self.address, "cannot log in, and will keep trying: {problem}");
                self.tell(News::Offline(problem.clone())).await;
                last_problem = problem;
            }
            sleep(wait).await;
        }
    }

    /// The outer error is a token confirmed as useless; the inner one is a test that gave no verdict.
    async fn test_token(&self, client: &Client) -> Result<Result<TokenInfo, lichess::Error>, Error> {
        match client.test_token().await {
            Ok(Some(info)) => Ok(Ok(info)),
            Ok(None) => Err(Error::Revoked(self.address.clone())),
            Err(error) if error.status() == Some(404) && is_always_refused(client).await => {
                Err(Error::Revoked(self.address.clone()))
            }
            Err(error) => Ok(Err(error)),
        }
    }

    /// Warns of whatever the operator should mend before it costs games.
    async fn review(&self, info: &TokenInfo) -> Result<(), Error> {
        if !info.has_scope(PLAY_SCOPE) {
            return Err(Error::MissingScope);
        }
        let expiry = info.expires.map(time_of);
        if let Some(warning) = expiry_warning(expiry, SystemTime::now()) {
            warn!("{warning}");
        }
        self.tell(News::Expiry(expiry)).await;
        Ok(())
    }

    async fn tell(&self, news: News) {
        // With the supervisor gone, this task is about to be dropped.
        let _ = self.news.send(news).await;
    }
}

/// What to tell the operator of a token that expires soon.
pub fn expiry_warning(expiry: Option<SystemTime>, now: SystemTime) -> Option<String> {
    let expiry = expiry?;
    let left = expiry.duration_since(now).unwrap_or_default();
    let when = match left.as_secs() / DAY.as_secs() {
        0 => "within a day".to_owned(),
        1 => "in 1 day".to_owned(),
        days => format!("in {days} days"),
    };
    (left <= NOTICE).then(|| {
        let date = humantime::format_rfc3339_seconds(expiry);
        format!("the token expires {when}, at {date}; make a new one")
    })
}

async fn is_always_refused(client: &Client) -> bool {
    for _ in 0..REFUSALS_THAT_CONFIRM {
        sleep(Duration::from_secs(1)).await;
        if client.log_in().await.err().and_then(|error| error.status()) != Some(401) {
            return false;
        }
    }
    true
}

fn new_backoff() -> Backoff {
    Backoff::new(Duration::from_millis(500), LONGEST_BACKOFF, fastrand::u64(..))
}

fn wait_after(error: &lichess::Error, backoff: &mut Backoff) -> Duration {
    let wait = backoff.next_wait();
    match error {
        lichess::Error::Refused { status: 429, retry_after, .. } => {
            retry_after.unwrap_or_default().max(RATE_LIMIT_PAUSE)
        }
        lichess::Error::Unreachable(_) => {
            wait.mul_f64(LONGEST_WAIT_OFFLINE.div_duration_f64(LONGEST_BACKOFF))
        }
        _ => wait,
    }
}
