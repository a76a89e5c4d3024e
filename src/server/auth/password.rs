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

use crate::server::domain::ApiError;

const LENGTH: std::ops::RangeInclusive<usize> = 8..=200;

/// How many requests may wait for the hasher. Further requests get a 429.
const MAX_WAITING: usize = 64;

#[derive(Debug)]
pub struct Password(SecretString);

impl Password {
    /// Validates a new password for the account `name`.
    pub fn chosen(text: &str, name: &str) -> Result<Self, ApiError> {
        if !LENGTH.contains(&text.chars().count()) {
            return Err(ApiError::invalid(format!(
                "A password has {} to {} characters",
                LENGTH.start(),
                LENGTH.end()
            )));
        }
        if text.eq_ignore_ascii_case(name) {
            return Err(ApiError::invalid("A password must not be the account's name"));
        }
        Ok(Self::entered(text))
    }

    pub fn entered(text: &str) -> Self {
        Self(text.into())
    }
}

/// Hashes and verifies passwords, one at a time.
#[derive(Debug)]
pub struct Hasher {
    waiting: Semaphore,
    permit: Arc<Semaphore>,
}

impl Default for Hasher {
    fn default() -> Self {
        Self { waiting: Semaphore::new(MAX_WAITING), permit: Arc::new(Semaphore::new(1)) }
    }
}

impl Hasher {
    /// Returns a salted hash, as a PHC string.
    pub async fn hash(&self, Password(password): Password) -> Result<String, ApiError> {
        let hash = move || Argon2::default().hash_password(password.expose_secret().as_bytes());
        self.run_exclusively(hash).await?.map(|hash| hash.to_string()).map_err(|_| ApiError::Internal)
    }

    pub async fn matches(&self, Password(password): Password, hash: String) -> Result<bool, ApiError> {
        let verify =
            move |hash| Argon2::default().verify_password(password.expose_secret().as_bytes(), &hash).is_ok();
        self.run_exclusively(move || PasswordHash::new(&hash).is_ok_and(verify)).await
    }

    async fn run_exclusively<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, ApiError> {
        let busy = ApiError::rate_limited("Many people are signing in just now; try again in a moment");
        let _waiting = self.waiting.try_acquire().map_err(|_| busy(Duration::from_secs(5)))?;
        let permit = self.permit.clone().acquire_owned().await;
        let hashing = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            work()
        });
        hashing.await.map_err(|_panic| ApiError::Internal)
    }
}

/// The value that a browser keeps in its device cookie to prove that it has entered this password before. The
/// salt exists only in `hash`, so without the database the value cannot be forged or used to test guesses.
pub fn device_proof(hash: &str) -> String {
    format!("{:.32x}", Sha256::digest(hash))
}
