//! The HTTP layer: the listener, the middleware that runs before each route, and helpers for building
//! responses.

mod analysis_quota;
mod app;
mod cookies;
mod guard;
mod listener;
mod meter;
mod params;
mod queues;
mod quotas;
mod reply;
mod visitor;

#[cfg(test)]
pub use analysis_quota::AnalysisQuota;
pub use analysis_quota::SearchPermit;
pub use app::{App, DbReaders};
pub use cookies::{Cookie, is_from_page};
pub use guard::{RateLimitExempt, admit, secure};
pub use listener::serve;
pub use meter::{AlreadyCommitted, MAX_TEXT_BYTES, meter};
pub use params::{Params, is_yes};
pub use queues::{RequestClass, run_blocking};
pub use quotas::DiskWrite;
pub use reply::{ndjson, ok};
pub use visitor::{BANNED, Visitor};
