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

use crate::server::domain::Refusal;
use crate::server::rate::{Rate, SharedLimiter};
use crate::wire::UserId;

/// Who is attempting to log in.
#[derive(Debug, Clone, Copy)]
pub enum Guesser {
    /// A browser whose cookie proves that it has entered the account's current password before.
    Device,
    Stranger(Browser),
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Allowance {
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
    Passes(UserId),
}

impl Allowance {
    fn rate(self) -> Rate {
        let (burst, seconds) = match self {
            Self::Device(_) => (10, 60),
            Self::Browser(_) => (25, 60),
            Self::BrowserAndName(..) => (5, 120),
            Self::Address(_) => (60, 30),
            Self::AddressAndName(..) => (12, 90),
            Self::Name(_) => (20, 60),
            Self::Reserve(..) => (2, 1800),
            Self::Passes(_) => (30, 10),
        };
        Rate { interval: Duration::from_secs(seconds), burst }
    }
}

#[derive(Debug, Default)]
pub struct Guesses(SharedLimiter<Allowance>);

/// The rate limits that one login attempt has been charged to, kept so that the attempt can be refunded.
#[derive(Debug)]
pub struct Try(Vec<Allowance>);

impl Guesses {
    /// Charges an attempt to every limit that applies, or refuses it. `user` is `None` if the name matches no
    /// account.
    pub fn begin(&self, guesser: Guesser, user: Option<UserId>) -> Result<Try, Refusal> {
        let needed = match (guesser, user) {
            (Guesser::Device, user) => user.map(Allowance::Device).into_iter().collect(),
            (Guesser::Stranger(browser), None) => {
                vec![Allowance::Browser(browser), Allowance::Address(browser.address)]
            }
            (Guesser::Stranger(browser), Some(user)) => vec![
                Allowance::BrowserAndName(browser, user),
                Allowance::Browser(browser),
                Allowance::AddressAndName(browser.address, user),
                Allowance::Address(browser.address),
                Allowance::Name(user),
            ],
        };
        let take = |allowance: Allowance| self.0.take(allowance, allowance.rate()).map(|()| allowance);
        let mut taken = Try(Vec::new());
        for allowance in needed {
            let granted = take(allowance).or_else(|wait| match (allowance, guesser) {
                (Allowance::Name(user), Guesser::Stranger(Browser { address, .. })) => {
                    take(Allowance::Reserve(address, user)).map_err(|longer| wait.min(longer))
                }
                _ => Err(wait),
            });
            match granted {
                Ok(allowance) => taken.0.push(allowance),
                Err(wait) => {
                    self.forgive(taken);
                    let text = format!("Too many tries. Try again in {} seconds", wait.as_secs() + 1);
                    return Err(Refusal::Limit { text, wait });
                }
            }
        }
        Ok(taken)
    }

    /// Refunds an attempt whose password was right, unless `user` has logged in too often lately.
    pub fn pass(&self, attempt: Try, user: UserId) {
        if self.0.take(Allowance::Passes(user), Allowance::Passes(user).rate()).is_ok() {
            self.forgive(attempt);
        }
    }

    pub fn forgive(&self, Try(taken): Try) {
        taken.into_iter().for_each(|allowance| self.0.give_back(&allowance, allowance.rate()));
    }
}

#[cfg(test)]
mod tests {
    use super::{Browser, Guesser, Guesses, IpAddr, UserId};

    fn browser(host: u8, label: u8) -> Guesser {
        Guesser::Stranger(Browser::new(IpAddr::from([192, 0, 2, host]), &[label]))
    }

    fn tries(guesses: &Guesses, guesser: Guesser, name: &str) -> usize {
        (0..100).filter(|_| guesses.begin(guesser, name.parse().ok()).is_ok()).count()
    }

    #[test]
    fn guessing_is_slow_from_one_address_or_many_and_leaves_the_owner_a_way_in() {
        let (guesses, ann): (_, UserId) = (Guesses::default(), "ann".parse().unwrap());
        let from = |host| browser(host, 0);
        assert_eq!([1, 2, 3, 4, 5, 6].map(|host| tries(&guesses, from(host), "ann")), [5, 5, 5, 5, 2, 2]);
        let sign_in = |_: &u32| guesses.begin(from(7), Some(ann)).map(|it| guesses.pass(it, ann)).is_ok();
        assert_eq!((0..100).filter(sign_in).count(), 32);
        assert_eq!((tries(&guesses, Guesser::Device, "ann"), tries(&guesses, from(1), "bob")), (10, 5));
    }

    #[test]
    fn a_neighbour_leaves_tries_over_and_posing_as_many_browsers_gains_little() {
        let guesses = Guesses::default();
        assert_eq!([tries(&guesses, browser(1, 0), "ann"), tries(&guesses, browser(1, 0), "")], [5, 20]);
        assert_eq!([1, 2, 3].map(|label| tries(&guesses, browser(1, label), "ann")), [5, 2, 0]);
        assert_eq!([4, 5, 6].map(|label| tries(&guesses, browser(1, label), "")), [25, 3, 0]);
    }
}
