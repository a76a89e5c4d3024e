//! The limits on guessing passwords, by address and by name.
//!
//! No stranger can use up the owner's tries. A browser that has signed in before has an allowance of its
//! own, and a name under attack still leaves a few tries to every address that has not used them.

use std::net::IpAddr;
use std::time::Duration;

use crate::server::domain::Refusal;
use crate::server::rate::{Rate, SharedLimiter};
use crate::wire::UserId;

/// Who tries a password.
#[derive(Debug, Clone, Copy)]
pub enum Guesser {
    /// A browser that has known the account's password.
    Device,
    Stranger(IpAddr),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Allowance {
    Device(UserId),
    Address(IpAddr),
    Pair(IpAddr, UserId),
    Name(UserId),
    /// What an address has left for a name whose own allowance is used up.
    Reserve(IpAddr, UserId),
    /// The right passwords that are forgiven. Each costs a hash, so they cannot be free without end.
    Passes(UserId),
}

impl Allowance {
    fn rate(self) -> Rate {
        let (burst, seconds) = match self {
            Self::Device(_) => (10, 60),
            Self::Address(_) => (60, 30),
            Self::Pair(..) => (5, 120),
            Self::Name(_) => (20, 60),
            Self::Reserve(..) => (2, 1800),
            Self::Passes(_) => (30, 10),
        };
        Rate { interval: Duration::from_secs(seconds), burst }
    }
}

#[derive(Debug, Default)]
pub struct Guesses(SharedLimiter<Allowance>);

/// A try that counts against its allowances, unless it is forgiven.
#[derive(Debug)]
pub struct Try(Vec<Allowance>);

impl Guesses {
    /// `user` is `None` for a try that is about no account.
    pub fn begin(&self, guesser: Guesser, user: Option<UserId>) -> Result<Try, Refusal> {
        let needed = match (guesser, user) {
            (Guesser::Device, user) => user.map(Allowance::Device).into_iter().collect(),
            (Guesser::Stranger(address), None) => vec![Allowance::Address(address)],
            (Guesser::Stranger(address), Some(user)) => {
                vec![Allowance::Pair(address, user), Allowance::Address(address), Allowance::Name(user)]
            }
        };
        let take = |allowance: Allowance| self.0.take(allowance, allowance.rate()).map(|()| allowance);
        let mut taken = Try(Vec::new());
        for allowance in needed {
            let granted = take(allowance).or_else(|wait| match (allowance, guesser) {
                (Allowance::Name(user), Guesser::Stranger(address)) => {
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

    /// Notes that the password of `user` was right.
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
    use super::{Guesser, Guesses, IpAddr};

    #[test]
    fn guessing_is_slow_from_one_address_or_many_and_leaves_the_owner_a_way_in() {
        let (guesses, ann) = (Guesses::default(), "ann".parse().ok());
        let from = |host| Guesser::Stranger(IpAddr::from([192, 0, 2, host]));
        let tries = |guesser, user| (0..100).filter(|_| guesses.begin(guesser, user).is_ok()).count();
        assert_eq!((1..=6).map(|host| tries(from(host), ann)).collect::<Vec<_>>(), [5, 5, 5, 5, 2, 2]);
        let sign_in = |_: &u32| guesses.begin(from(7), ann).map(|it| guesses.pass(it, ann.unwrap())).is_ok();
        assert_eq!((0..100).filter(sign_in).count(), 32);
        assert_eq!((tries(Guesser::Device, ann), tries(from(1), "bob".parse().ok())), (10, 5));
        assert_eq!(tries(from(1), None), 50);
    }
}
