//! Logs in, retrying until that succeeds, and then checks the token periodically.
//!
//! A 401 or 403 does not prove that the token is bad, since a proxy or a failing server can send those too.
//! The daemon gives up only when the server's `/api/token/test` rejects the token.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tokio::sync::{Notify, mpsc};
use tokio::time::{sleep, timeout};
use tracing::{debug, warn};

use super::Error;
use super::records::{RestoredState, WriterHandle};
use crate::bot::Backoff;
use crate::convert::time_of;
use crate::lichess::{Address, Client, PLAY_SCOPE, Proxy, Token};
use crate::wire::{Account, Capabilities, RequestError, TokenInfo};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// How long before the token expires the warnings begin.
const EXPIRY_WARNING_PERIOD: Duration = DAY.saturating_mul(14);

/// How often the token is checked while no request fails with 401 or 403.
const CHECK_INTERVAL: Duration = Duration::from_secs(12 * 60 * 60);

/// The longest backoff. Lichess allows 30 account requests in 5 minutes, so even half of this is slow enough.
const MAX_BACKOFF: Duration = Duration::from_secs(30);

/// The longest backoff while the server is unreachable. Such attempts count against no rate limit, and the
/// bot's clocks may be running.
const MAX_BACKOFF_OFFLINE: Duration = Duration::from_secs(5);

const RATE_LIMIT_PAUSE: Duration = Duration::from_secs(60);

/// On a server without `/api/token/test`, this many 401s in a row prove that the token is bad.
const CONFIRMING_401S: u32 = 3;

/// What the [`AccountWatcher`] reports to the event loop.
pub enum AccountEvent {
    /// Logging in failed for this reason, and will be tried again.
    Offline(String),
    LoggedIn {
        client: Client,
        account: Account,
        server: Capabilities,
        restored: Box<RestoredState>,
    },
    /// When the token expires, if ever.
    Expiry(Option<SystemTime>),
    Fatal(Error),
}

/// The background task that logs in and then checks the token.
pub struct AccountWatcher {
    pub address: Address,
    pub proxy: Option<Proxy>,
    pub token: Token,
    pub writer_handle: WriterHandle,
    /// Notified when any request is answered with 401 or 403.
    pub auth_failed: Arc<Notify>,
    pub events: mpsc::Sender<AccountEvent>,
}

impl AccountWatcher {
    /// Runs until the account turns out to be unable to play, and then reports why.
    pub async fn run(self) {
        let Err(error) = self.watch().await;
        self.report(AccountEvent::Fatal(error)).await;
    }

    async fn watch(&self) -> Result<Infallible, Error> {
        let (client, account, server) = self.log_in().await?;
        if !account.is_bot() {
            return Err(Error::NotABot(account.username));
        }
        let restored = Box::new(self.writer_handle.log_in(&account).await);
        self.report(AccountEvent::LoggedIn { client: client.clone(), account, server, restored }).await;

        let mut backoff = new_backoff();
        loop {
            match self.test_token(&client).await? {
                Ok(info) => {
                    backoff.reset();
                    self.check_token_info(&info).await?;
                    sleep(MAX_BACKOFF_OFFLINE).await;
                }
                Err(error) if error.status() == Some(404) => sleep(MAX_BACKOFF).await,
                Err(error) => {
                    debug!(%error, "cannot test the token");
                    sleep(wait_after(&error, &mut backoff)).await;
                    continue;
                }
            }
            let _ = timeout(CHECK_INTERVAL, self.auth_failed.notified()).await;
        }
    }

    async fn log_in(&self) -> Result<(Client, Account, Capabilities), Error> {
        let mut backoff = new_backoff();
        let mut last_problem = String::new();
        loop {
            let error = match Client::with_proxy(self.proxy.as_ref(), &self.address, self.token.clone()) {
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
                self.report(AccountEvent::Offline(problem.clone())).await;
                last_problem = problem;
            }
            sleep(wait).await;
        }
    }

    /// The outer error means that the token is certainly bad. The inner error means that the test itself
    /// failed.
    async fn test_token(&self, client: &Client) -> Result<Result<TokenInfo, RequestError>, Error> {
        match client.test_token().await {
            Ok(Some(info)) => Ok(Ok(info)),
            Ok(None) => Err(Error::Revoked(self.address.clone())),
            Err(error) if error.status() == Some(404) && is_always_refused(client).await => {
                Err(Error::Revoked(self.address.clone()))
            }
            Err(error) => Ok(Err(error)),
        }
    }

    /// Fails if the token lacks the scope to play, and warns if the token expires soon.
    async fn check_token_info(&self, info: &TokenInfo) -> Result<(), Error> {
        if !info.has_scope(PLAY_SCOPE) {
            return Err(Error::MissingScope);
        }
        let expiry = info.expires.map(time_of);
        if let Some(warning) = expiry_warning(expiry, SystemTime::now()) {
            warn!("{warning}");
        }
        self.report(AccountEvent::Expiry(expiry)).await;
        Ok(())
    }

    async fn report(&self, events: AccountEvent) {
        // Sending fails only if the supervisor has stopped, and then this task is about to be dropped.
        let _ = self.events.send(events).await;
    }
}

/// The warning for the operator, if the token expires within 14 days.
pub fn expiry_warning(expiry: Option<SystemTime>, now: SystemTime) -> Option<String> {
    let expiry = expiry?;
    let left = expiry.duration_since(now).unwrap_or_default();
    let when = match left.as_secs() / DAY.as_secs() {
        0 => "within a day".to_owned(),
        1 => "in 1 day".to_owned(),
        days => format!("in {days} days"),
    };
    (left <= EXPIRY_WARNING_PERIOD).then(|| {
        let date = humantime::format_rfc3339_seconds(expiry);
        format!("the token expires {when}, at {date}; make a new one")
    })
}

async fn is_always_refused(client: &Client) -> bool {
    for _ in 0..CONFIRMING_401S {
        sleep(Duration::from_secs(1)).await;
        if client.log_in().await.err().and_then(|error| error.status()) != Some(401) {
            return false;
        }
    }
    true
}

fn new_backoff() -> Backoff {
    Backoff::new(Duration::from_millis(500), MAX_BACKOFF, fastrand::u64(..))
}

fn wait_after(error: &RequestError, backoff: &mut Backoff) -> Duration {
    let wait = backoff.next_wait();
    match error {
        RequestError::Refused { status: 429, retry_after, .. } => {
            retry_after.unwrap_or_default().max(RATE_LIMIT_PAUSE)
        }
        RequestError::NotSent(_) => wait.mul_f64(MAX_BACKOFF_OFFLINE.div_duration_f64(MAX_BACKOFF)),
        _ => wait,
    }
}
