//! The errors that the API returns. Each message is written to be shown to a player unchanged.

use std::time::Duration;

use serde::Serialize;

use crate::convert::sentence;
use crate::rules::{Move, Position};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ApiError {
    /// 400: the request is malformed, or not possible in the current state.
    #[error("{0}")]
    Invalid(String),
    #[error("{}", .0.text)]
    ForbiddenCapture(Box<ForbiddenCapture>),
    #[error("No such {0}")]
    NotFound(&'static str),
    #[error("Not your game")]
    NotYourGame,
    #[error("{0}")]
    Unauthorized(&'static str),
    /// 403: the request is not allowed from this origin or for this caller.
    #[error("{0}")]
    Denied(&'static str),
    #[error("This route does not take that method; the Allow header names those that it does")]
    WrongMethod,
    #[error("{0} may have at most {1} bytes")]
    TooLarge(&'static str, usize),
    #[error("{text}")]
    TooManyRequests { text: String, wait: Duration },
    #[error("The server could not store this, so nothing has changed. Try again shortly")]
    Unavailable,
    #[error("The server cannot read this from its database. Its log tells the operator why")]
    Unreadable,
    #[error("The server failed at this request. Its log tells the operator why")]
    Internal,
}

impl ApiError {
    pub fn invalid(text: impl ToString) -> Self {
        Self::Invalid(text.to_string())
    }

    /// Returns a function that builds a 429 from the wait that a rate limiter reports.
    pub fn rate_limited(text: impl ToString) -> impl FnOnce(Duration) -> Self {
        move |wait| Self::TooManyRequests { text: text.to_string(), wait }
    }

    /// A 429 for a limit on how many things may be open at once, which waiting alone does not lift.
    pub fn too_many(things: &str, max: usize, remedy: &str) -> Self {
        Self::TooManyRequests {
            text: format!("Too many {things}: the limit is {max}. {remedy}"),
            wait: Duration::from_secs(10),
        }
    }
}

/// A capture that chess would allow and Trap Chess does not, with the reason.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ForbiddenCapture {
    pub uci: String,
    pub san: String,
    pub victim: String,
    pub escapes: Vec<String>,
    pub text: String,
}

impl ForbiddenCapture {
    /// `None` if the move is allowed.
    pub fn of(position: &Position, mv: Move) -> Option<Self> {
        let forbidden = position.forbidden(mv)?;
        Some(Self {
            uci: position.uci(mv),
            san: position.san(mv),
            victim: forbidden.victim.square.to_string(),
            escapes: forbidden.escapes.iter().map(|escape| escape.to.to_string()).collect(),
            text: sentence(forbidden),
        })
    }
}
