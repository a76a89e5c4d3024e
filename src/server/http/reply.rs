//! The three kinds of response: success, error, and an NDJSON stream.

use std::convert::Infallible;

use axum::body::Body;
use axum::http::{HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use futures::{StreamExt, stream};
use serde_json::json;

use super::meter::OpeningBytes;
use crate::server::domain::Refusal;
use crate::server::hub::Feed;
use crate::wire::Done;

pub fn ok() -> Json<Done> {
    Json(Done { ok: true })
}

/// Streams a subscription as NDJSON, with one HTTP chunk for each line.
pub fn ndjson(Feed { opening, mut news }: Feed) -> Response {
    let opening_bytes = OpeningBytes(opening.iter().map(|line| line.len()).sum());
    let lines = stream::iter(opening).chain(stream::poll_fn(move |context| news.poll_recv(context)));
    let headers = [
        (header::CONTENT_TYPE, "application/x-ndjson"),
        // Tells nginx to pass each line on at once, however it is configured.
        (HeaderName::from_static("x-accel-buffering"), "no"),
    ];
    (headers, Extension(opening_bytes), Body::from_stream(lines.map(Ok::<_, Infallible>))).into_response()
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let mut body = json!({"error": self.to_string()});
        let status = match self {
            Self::Invalid(_) => StatusCode::BAD_REQUEST,
            Self::Forbidden(capture) => {
                body["forbidden"] = json!(capture);
                StatusCode::BAD_REQUEST
            }
            Self::NoSuch(_) | Self::NotYourGame => StatusCode::NOT_FOUND,
            Self::SignedOut(_) => StatusCode::UNAUTHORIZED,
            Self::Denied(_) => StatusCode::FORBIDDEN,
            Self::WrongMethod => StatusCode::METHOD_NOT_ALLOWED,
            Self::TooLarge(..) => StatusCode::PAYLOAD_TOO_LARGE,
            Self::Unavailable | Self::Unreadable => StatusCode::SERVICE_UNAVAILABLE,
            Self::Failed => StatusCode::INTERNAL_SERVER_ERROR,
            Self::Limit { wait, .. } => {
                let retry = [(header::RETRY_AFTER, wait.as_secs_f64().ceil().to_string())];
                return (StatusCode::TOO_MANY_REQUESTS, retry, Json(body)).into_response();
            }
        };
        (status, Json(body)).into_response()
    }
}
