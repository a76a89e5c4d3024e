//! Decides when an HTTP request may be sent, and when it is retried. The daemon does the sending.
//!
//! | File | Decides |
//! |---|---|
//! | `rate_limiter` | Who may send a request now, using `request_limit` and `outage` |
//! | `outbox` | The order and the retries of all requests but game commands |
//! | `too_many_requests` | How long each kind of request waits after a 429 |
//! | `backoff` | The wait between attempts |
//!
//! A game sends its own moves, in `game/commands.rs`, so that they never queue behind chat or challenges.

pub(super) mod backoff;
mod outage;
pub(super) mod outbox;
pub(super) mod rate_limiter;
pub(super) mod request_limit;
pub(super) mod too_many_requests;
