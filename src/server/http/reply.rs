//! The three kinds of response: success, error, and an NDJSON stream.

use std::convert::Infallible;

use axum::body::Body;
use axum::http::{HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use futures::{StreamExt, stream};
use serde_json::json;

use super::meter::InitialLinesSize;
use crate::server::domain::ApiError;
use crate::server::hub::Subscription;
use crate::wire::Done;

pub fn ok() -> Json<Done> {
    Json(Done { ok: true })
}

/// Streams a subscription as NDJSON, with one HTTP chunk for each line.
pub fn ndjson(Subscription { initial_lines, mut updates }: Subscription) -> Response {
    let initial_size = InitialLinesSize(initial_lines.iter().map(|line| line.len()).sum());
    let lines = stream::iter(initial_lines).chain(stream::poll_fn(move |context| updates.poll_recv(context)));
    let headers = [
        (header::CONTENT_TYPE, "application/x-ndjson"),
        // Tells nginx to pass each line on at once, however it is configured.
        (HeaderName::from_static("x-accel-buffering"), "no"),
    ];
    (headers, Extension(initial_size), Body::from_stream(lines.map(Ok::<_, Infallible>))).into_response()
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let mut body = json!({"error": self.to_string()});
        let status = match self {
            Self::Invalid(_) => StatusCode::BAD_REQUEST,
            Self::ForbiddenCapture(capture) => {
                body["forbidden"] = json!(capture);
                StatusCode::BAD_REQUEST
            }
            Self::NotFound(_) | Self::NotYourGame => StatusCode::NOT_FOUND,
            Self::Unauthorized(_) => StatusCode::UNAUTHORIZED,
            Self::Denied(_) => StatusCode::FORBIDDEN,
            Self::WrongMethod => StatusCode::METHOD_NOT_ALLOWED,
            Self::TooLarge(..) => StatusCode::PAYLOAD_TOO_LARGE,
            Self::Unavailable | Self::Unreadable => StatusCode::SERVICE_UNAVAILABLE,
            Self::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            Self::TooManyRequests { wait, .. } => {
                let retry = [(header::RETRY_AFTER, wait.as_secs_f64().ceil().to_string())];
                return (StatusCode::TOO_MANY_REQUESTS, retry, Json(body)).into_response();
            }
        };
        (status, Json(body)).into_response()
    }
}
