//! Divides shared resources fairly among IP addresses.
//!
//! Anybody can create guests, so a limit per account does not bound what one visitor can take. Shares are
//! therefore counted by address. A club, or a whole site behind a proxy, can also be one address, so a share
//! is enforced only while the resource is scarce. Addresses are kept in memory only.

use std::collections::HashMap;
use std::hash::Hash;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::body::Bytes;

/// How one resource is divided among addresses.
#[derive(Debug, Clone, Copy)]
pub struct FairShare {
    /// The resource is scarce once this much of it is in use.
    pub scarce_at: usize,
    /// While the resource is scarce, an address that holds this much gets no more.
    pub per_address: usize,
}

/// How much of a resource is in use.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Usage {
    pub total: usize,
    /// The part that the asking address holds.
    pub own: usize,
}

impl FairShare {
    /// Reserves the last quarter of `capacity` for addresses that hold less than a sixteenth of it. A
    /// capacity below four is too small to divide, so it is not limited.
    pub const fn of(capacity: usize) -> Self {
        let reserve = capacity / 4;
        let scarce_at = if reserve == 0 { usize::MAX } else { capacity - reserve };
        Self { scarce_at, per_address: capacity.div_ceil(16) }
    }

    pub fn allows_more(self, usage: Usage) -> bool {
        usage.total < self.scarce_at || usage.own < self.per_address
    }
}

/// Counts how much of a resource each holder has. By default a holder is an address, or `None` for all accounts
/// that are exempt.
#[derive(Debug, Clone, Default)]
pub struct UsageCounter<Holder = Option<IpAddr>>(Arc<Mutex<Amounts<Holder>>>);

#[derive(Debug, Default)]
struct Amounts<Holder> {
    total: usize,
    by_holder: HashMap<Holder, usize>,
}

/// An amount of a resource that a [`UsageCounter`] counts as in use until this value is dropped.
#[derive(Debug)]
pub struct Reservation<Holder: Copy + Eq + Hash = Option<IpAddr>> {
    counter: UsageCounter<Holder>,
    holder: Holder,
    amount: usize,
}

impl<Holder: Copy + Eq + Hash> UsageCounter<Holder> {
    pub fn usage(&self, holder: Holder) -> Usage {
        let amounts = self.lock();
        Usage { total: amounts.total, own: amounts.by_holder.get(&holder).copied().unwrap_or(0) }
    }

    pub fn reserve(&self, holder: Holder, amount: usize) -> Reservation<Holder> {
        if amount > 0 {
            let mut amounts = self.lock();
            amounts.total += amount;
            *amounts.by_holder.entry(holder).or_default() += amount;
        }
        Reservation { counter: self.clone(), holder, amount }
    }

    fn lock(&self) -> MutexGuard<'_, Amounts<Holder>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<Holder: Copy + Eq + Hash + Send + 'static> Reservation<Holder> {
    /// Moves up to `amount` into a new reservation. Returns `None` if nothing is left.
    pub fn split_off(&mut self, amount: usize) -> Option<Self> {
        let amount = amount.min(self.amount);
        if amount == 0 {
            return None;
        }
        self.amount -= amount;
        Some(Self { counter: self.counter.clone(), holder: self.holder, amount })
    }

    /// Returns the same bytes, which keep this reservation alive until they have been sent or dropped.
    pub fn attach_to(self, bytes: Bytes) -> Bytes {
        struct Attached<T> {
            bytes: Bytes,
            _reservation: T,
        }

        impl<T> AsRef<[u8]> for Attached<T> {
            fn as_ref(&self) -> &[u8] {
                &self.bytes
            }
        }

        Bytes::from_owner(Attached { bytes, _reservation: self })
    }
}

impl<Holder: Copy + Eq + Hash> Drop for Reservation<Holder> {
    fn drop(&mut self) {
        if self.amount == 0 {
            return;
        }
        let mut amounts = self.counter.lock();
        amounts.total -= self.amount;
        let own = amounts.by_holder.entry(self.holder).or_default();
        *own -= self.amount;
        if *own == 0 {
            amounts.by_holder.remove(&self.holder);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{FairShare, IpAddr, Usage, UsageCounter};

    #[test]
    fn a_share_binds_only_while_the_resource_is_scarce() {
        let allows = |capacity, total, own| FairShare::of(capacity).allows_more(Usage { total, own });
        assert!(allows(64, 47, 47) && !allows(64, 48, 48));
        assert!(allows(64, 60, 3) && !allows(64, 60, 4));
        assert!(allows(4, 3, 0) && !allows(4, 3, 1));
        assert!(allows(1, 5, 5));
    }

    #[test]
    fn an_address_is_forgotten_with_its_last_hold() {
        let (counter, address) = (UsageCounter::default(), Some(IpAddr::from([192, 0, 2, 1])));
        let (mut first, _unattributed) = (counter.reserve(address, 10), counter.reserve(None, 5));
        let part = first.split_off(4);
        drop(first);
        assert_eq!(counter.usage(address), Usage { total: 9, own: 4 });
        drop(part);
        assert!(!counter.lock().by_holder.contains_key(&address));
    }
}
