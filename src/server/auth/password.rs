//! Passwords, hashed with Argon2id.
//!
//! A hash takes 19 MB and tens of milliseconds, so only one is computed at a time, on a blocking thread.

use std::sync::Arc;
use std::time::Duration;

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};
use tokio::sync::Semaphore;

use crate::server::domain::Refusal;

const LENGTH: std::ops::RangeInclusive<usize> = 8..=200;

/// How many requests may wait for the hasher. Further requests get a 429.
const MOST_WAITING: usize = 64;

#[derive(Debug)]
pub struct Password(SecretString);

impl Password {
    /// Validates a new password for the account `name`.
    pub fn chosen(text: &str, name: &str) -> Result<Self, Refusal> {
        if !LENGTH.contains(&text.chars().count()) {
            return Err(Refusal::invalid(format!(
                "A password has {} to {} characters",
                LENGTH.start(),
                LENGTH.end()
            )));
        }
        if text.eq_ignore_ascii_case(name) {
            return Err(Refusal::invalid("A password must not be the account's name"));
        }
        Ok(Self::guessed(text))
    }

    pub fn guessed(text: &str) -> Self {
        Self(text.into())
    }
}

#[derive(Debug)]
pub struct Hasher {
    waiting: Semaphore,
    turn: Arc<Semaphore>,
}

impl Default for Hasher {
    fn default() -> Self {
        Self { waiting: Semaphore::new(MOST_WAITING), turn: Arc::new(Semaphore::new(1)) }
    }
}

impl Hasher {
    /// Returns a salted hash, as a PHC string.
    pub async fn hash(&self, Password(password): Password) -> Result<String, Refusal> {
        let hash = move || Argon2::default().hash_password(password.expose_secret().as_bytes());
        self.in_turn(hash).await?.map(|hash| hash.to_string()).map_err(|_| Refusal::Failed)
    }

    pub async fn matches(&self, Password(password): Password, hash: String) -> Result<bool, Refusal> {
        let verify =
            move |hash| Argon2::default().verify_password(password.expose_secret().as_bytes(), &hash).is_ok();
        self.in_turn(move || PasswordHash::new(&hash).is_ok_and(verify)).await
    }

    async fn in_turn<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        let busy = Refusal::too_often("Many people are signing in just now; try again in a moment");
        let _waiting = self.waiting.try_acquire().map_err(|_| busy(Duration::from_secs(5)))?;
        let turn = self.turn.clone().acquire_owned().await;
        let hashing = tokio::task::spawn_blocking(move || (work(), drop(turn)).0);
        hashing.await.map_err(|_panic| Refusal::Failed)
    }
}

/// The value that a browser keeps in its device cookie to prove that it has entered this password before. The
/// salt exists only in `hash`, so without the database the value cannot be forged or used to test guesses.
pub fn device_mark(hash: &str) -> String {
    format!("{:.32x}", Sha256::digest(hash))
}
