//! Rate limits on login attempts: by browser, by address and by account.
//!
//! A browser that has signed in before has its own limit, which no attacker can use up. For unknown browsers,
//! the limit per browser is tighter than the limit per address, so one browser cannot lock out its
//! neighbours. When an account's limit is used up, each address still has a small reserve of attempts for
//! that account.
//!
//! Only a program at the owner's own address that poses as many browsers can lock out a new device, since the
//! server cannot tell the two apart. The operator's reset link then lets the owner in.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::net::IpAddr;
use std::time::Duration;

use crate::server::domain::ApiError;
use crate::server::rate::{Rate, SharedRateLimiter};
use crate::wire::UserId;

/// Who is attempting to log in.
#[derive(Debug, Clone, Copy)]
pub enum LoginClient {
    /// A browser whose cookie proves that it has entered the account's current password before.
    Device,
    Unknown(Browser),
}

/// Identifies a browser by its address and by a label that the browser supplies itself, and so can forge.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Browser {
    address: IpAddr,
    label: u64,
}

impl Browser {
    pub fn new(address: IpAddr, label: &[u8]) -> Self {
        Self { address, label: BuildHasherDefault::<DefaultHasher>::default().hash_one(label) }
    }
}

/// The key of one of the rate limits that a login attempt counts against.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum LoginLimitKey {
    Device(UserId),
    Browser(Browser),
    BrowserAndName(Browser, UserId),
    Address(IpAddr),
    AddressAndName(IpAddr, UserId),
    Name(UserId),
    /// An address's spare attempts for an account whose [`Self::Name`] limit is used up.
    Reserve(IpAddr, UserId),
    /// How many successful logins are refunded. Each costs a password hash, so they cannot be free without
    /// limit.
    Successes(UserId),
}

impl LoginLimitKey {
    fn rate(self) -> Rate {
        let (burst, seconds) = match self {
            Self::Device(_) => (10, 60),
            Self::Browser(_) => (25, 60),
            Self::BrowserAndName(..) => (5, 120),
            Self::Address(_) => (60, 30),
            Self::AddressAndName(..) => (12, 90),
            Self::Name(_) => (20, 60),
            Self::Reserve(..) => (2, 1800),
            Self::Successes(_) => (30, 10),
        };
        Rate { interval: Duration::from_secs(seconds), burst }
    }
}

/// Rate-limits login attempts, to slow down password guessing.
#[derive(Debug, Default)]
pub struct LoginThrottle(SharedRateLimiter<LoginLimitKey>);

/// The rate limits that one login attempt has been charged to, kept so that the attempt can be refunded.
#[derive(Debug)]
pub struct LoginAttempt(Vec<LoginLimitKey>);

impl LoginThrottle {
    /// Charges an attempt to every limit that applies, or refuses it. `user` is `None` if the name matches no
    /// account.
    pub fn begin(&self, client: LoginClient, user: Option<UserId>) -> Result<LoginAttempt, ApiError> {
        let needed = match (client, user) {
            (LoginClient::Device, user) => user.map(LoginLimitKey::Device).into_iter().collect(),
            (LoginClient::Unknown(browser), None) => {
                vec![LoginLimitKey::Browser(browser), LoginLimitKey::Address(browser.address)]
            }
            (LoginClient::Unknown(browser), Some(user)) => vec![
                LoginLimitKey::BrowserAndName(browser, user),
                LoginLimitKey::Browser(browser),
                LoginLimitKey::AddressAndName(browser.address, user),
                LoginLimitKey::Address(browser.address),
                LoginLimitKey::Name(user),
            ],
        };
        let take = |key: LoginLimitKey| self.0.take(key, key.rate()).map(|()| key);
        let mut taken = LoginAttempt(Vec::new());
        for key in needed {
            let granted = take(key).or_else(|wait| match (key, client) {
                (LoginLimitKey::Name(user), LoginClient::Unknown(Browser { address, .. })) => {
                    take(LoginLimitKey::Reserve(address, user)).map_err(|longer| wait.min(longer))
                }
                _ => Err(wait),
            });
            match granted {
                Ok(key) => taken.0.push(key),
                Err(wait) => {
                    self.refund(taken);
                    let text = format!("Too many tries. Try again in {} seconds", wait.as_secs() + 1);
                    return Err(ApiError::TooManyRequests { text, wait });
                }
            }
        }
        Ok(taken)
    }

    /// Refunds an attempt whose password was right, unless `user` has logged in too often lately.
    pub fn note_success(&self, attempt: LoginAttempt, user: UserId) {
        if self.0.take(LoginLimitKey::Successes(user), LoginLimitKey::Successes(user).rate()).is_ok() {
            self.refund(attempt);
        }
    }

    pub fn refund(&self, LoginAttempt(taken): LoginAttempt) {
        taken.into_iter().for_each(|key| self.0.give_back(&key, key.rate()));
    }
}

#[cfg(test)]
mod tests {
    use super::{Browser, IpAddr, LoginClient, LoginThrottle, UserId};

    fn browser(host: u8, label: u8) -> LoginClient {
        LoginClient::Unknown(Browser::new(IpAddr::from([192, 0, 2, host]), &[label]))
    }

    fn tries(login_throttle: &LoginThrottle, client: LoginClient, name: &str) -> usize {
        (0..100).filter(|_| login_throttle.begin(client, name.parse().ok()).is_ok()).count()
    }

    #[test]
    fn guessing_is_slow_from_one_address_or_many_and_leaves_the_owner_a_way_in() {
        let (login_throttle, ann): (_, UserId) = (LoginThrottle::default(), "ann".parse().unwrap());
        let from = |host| browser(host, 0);
        assert_eq!(
            [1, 2, 3, 4, 5, 6].map(|host| tries(&login_throttle, from(host), "ann")),
            [5, 5, 5, 5, 2, 2]
        );
        let sign_in = |_: &u32| {
            login_throttle.begin(from(7), Some(ann)).map(|it| login_throttle.note_success(it, ann)).is_ok()
        };
        assert_eq!((0..100).filter(sign_in).count(), 32);
        assert_eq!(
            (tries(&login_throttle, LoginClient::Device, "ann"), tries(&login_throttle, from(1), "bob")),
            (10, 5)
        );
    }

    #[test]
    fn a_neighbour_leaves_tries_over_and_posing_as_many_browsers_gains_little() {
        let login_throttle = LoginThrottle::default();
        assert_eq!(
            [tries(&login_throttle, browser(1, 0), "ann"), tries(&login_throttle, browser(1, 0), "")],
            [5, 20]
        );
        assert_eq!([1, 2, 3].map(|label| tries(&login_throttle, browser(1, label), "ann")), [5, 2, 0]);
        assert_eq!([4, 5, 6].map(|label| tries(&login_throttle, browser(1, label), "")), [25, 3, 0]);
    }
}
