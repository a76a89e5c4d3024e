//! How much memory, how many streams and how much disk space an address may use.
//!
//! Each method takes the address from [`Visitor::limited_address`](super::Visitor::limited_address). `None`
//! means an account that the operator created, which is exempt from the per-address limits.

use std::net::IpAddr;
use std::time::Duration;

use crate::server::domain::ApiError;
use crate::server::rate::{Rate, SharedRateLimiter};
use crate::server::share::{FairShare, Reservation, UsageCounter};

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

/// The fair share of the bytes held by request bodies, searches, and responses that have not been sent yet.
const MEMORY: FairShare = FairShare { scarce_at: 10 * MIB, per_address: MIB };
/// Once this many bytes are held in total, large reservations are refused for everybody.
const MAX_MEMORY: usize = 48 * MIB;
/// A reservation of up to this many bytes is always granted, so that the page keeps working for everybody at
/// a busy address.
const SMALL_AMOUNT: usize = 16 * KIB;

/// Once the site has this many open streams, an address behind a proxy is limited to
/// `connections_per_address` streams, as a directly connected address always is.
const STREAMS_SCARCE_AT: usize = 1024;

/// An address's disk allowance, counted in bytes: a burst of 24 MB, refilled at 120 MB a day. Running games
/// can overdraw it by another 24 MB, since a move is never refused. So an address adds at most 168 MB in a
/// day.
const DISK: Rate = Rate { interval: Duration::from_micros(720), burst: 24_000_000 };

/// Something that a request stores, for charging to the address's disk allowance.
#[derive(Debug, Clone, Copy)]
pub enum DiskWrite {
    /// A challenge, or the game that it becomes, without the moves.
    Game,
    /// A move and the bot's reply.
    Move,
    /// A line of chat and the bot's answer.
    ChatLine,
    /// This many small rows, such as a blocked player or a puzzle attempt.
    Rows(usize),
    /// A review of this many bytes.
    Review(usize),
}

impl DiskWrite {
    /// An upper estimate of the size, which covers both databases, their indexes and the write-ahead log.
    fn bytes(self) -> usize {
        match self {
            Self::Game => 8 * KIB,
            Self::Move => 256,
            Self::ChatLine => 3 * KIB,
            Self::Rows(count) => 256 * count,
            Self::Review(bytes) => bytes + 4 * KIB,
        }
    }
}

/// Tracks each address's use of memory, open streams and disk space.
#[derive(Debug, Default)]
pub struct Quotas {
    memory: UsageCounter,
    streams: UsageCounter,
    disk: SharedRateLimiter<IpAddr>,
}

impl Quotas {
    /// Reserves memory until the reservation is dropped, or refuses with a 429.
    pub fn reserve_memory(&self, address: Option<IpAddr>, bytes: usize) -> Result<Reservation, ApiError> {
        if bytes > SMALL_AMOUNT {
            let usage = self.memory.usage(address);
            let retry = Duration::from_secs(2);
            if address.is_some() && !MEMORY.allows_more(usage) {
                let text =
                    "Too many large requests from your address are in progress. Try again in a moment.";
                return Err(ApiError::rate_limited(text)(retry));
            }
            if usage.total >= MAX_MEMORY {
                let text = "Too many large requests are in progress on this site. Try again in a moment.";
                return Err(ApiError::rate_limited(text)(retry));
            }
        }
        Ok(self.force_reserve_memory(address, bytes))
    }

    /// Reserves memory without checking the limits, for a response that can no longer be refused.
    pub fn force_reserve_memory(&self, address: Option<IpAddr>, bytes: usize) -> Reservation {
        self.memory.reserve(address, bytes)
    }

    /// Counts an open stream until the reservation is dropped, or refuses with a 429.
    pub fn reserve_stream(
        &self,
        address: Option<IpAddr>,
        per_address: usize,
    ) -> Result<Reservation, ApiError> {
        let share = FairShare { scarce_at: STREAMS_SCARCE_AT, per_address };
        if address.is_some() && !share.allows_more(self.streams.usage(address)) {
            let what = "open streams from your address while the site is busy";
            return Err(ApiError::too_many(what, per_address, "Close a tab or a connection"));
        }
        Ok(self.streams.reserve(address, 1))
    }

    /// Refuses an address that has used up its disk space for now.
    pub fn check_disk(&self, address: Option<IpAddr>) -> Result<(), ApiError> {
        let Some(address) = address else { return Ok(()) };
        let text = "Your address has stored as much on this site as it may for now. Try again later.";
        self.disk.check(&address, DISK).map_err(ApiError::rate_limited(text))
    }

    pub fn charge_disk(&self, address: Option<IpAddr>, stored: DiskWrite) {
        if let Some(address) = address {
            self.disk.charge(address, DISK, u32::try_from(stored.bytes()).unwrap_or(u32::MAX));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{DISK, DiskWrite, Duration, IpAddr, MIB, Quotas, STREAMS_SCARCE_AT};
    use crate::server::rate::RateLimiter;

    const BUSY: Option<IpAddr> = Some(IpAddr::V4(std::net::Ipv4Addr::new(192, 0, 2, 1)));
    const OTHER: Option<IpAddr> = Some(IpAddr::V4(std::net::Ipv4Addr::new(192, 0, 2, 2)));

    #[test]
    fn an_address_that_holds_the_memory_leaves_room_for_others_and_for_its_own_small_requests() {
        let quotas = Quotas::default();
        let take_all = |address| (0..100).map_while(|_| quotas.reserve_memory(address, MIB).ok()).collect();
        let mut held: Vec<Vec<_>> = [BUSY, OTHER, None].into_iter().map(take_all).collect();
        assert_eq!(held.iter().map(Vec::len).collect::<Vec<_>>(), [10, 1, 37]);
        assert!(quotas.reserve_memory(BUSY, 1000).is_ok());
        held.clear();
        assert!(quotas.reserve_memory(BUSY, MIB).is_ok());
    }

    #[test]
    fn streams_are_shared_out_once_they_are_scarce() {
        let quotas = Quotas::default();
        let take_all = |address| (0..2000).map_while(|_| quotas.reserve_stream(address, 256).ok()).collect();
        let held: Vec<Vec<_>> = [BUSY, OTHER, None].into_iter().map(take_all).collect();
        assert_eq!(held.iter().map(Vec::len).collect::<Vec<_>>(), [STREAMS_SCARCE_AT, 256, 2000]);
    }

    #[test]
    fn an_address_is_charged_under_200_mb_a_day_and_a_club_is_never_refused() {
        let (mut disk, mut charged) = (RateLimiter::default(), 0);
        let game = (DiskWrite::Game.bytes() + 40 * DiskWrite::Move.bytes()) as u32;
        for now in (0..86_400).map(Duration::from_secs) {
            while disk.check(&"flood", DISK, now).is_ok() {
                disk.charge("flood", DISK, game, now);
                charged += game;
            }
            // A club that plays five-minute games on twenty boards all day starts one game every 15 s.
            if now.as_secs() % 15 == 0 {
                assert_eq!(disk.check(&"club", DISK, now), Ok(()));
                disk.charge("club", DISK, game, now);
            }
        }
        let overdraft = DISK.burst;
        assert!((140_000_000..200_000_000).contains(&(charged + overdraft)), "{charged}");
    }
}
