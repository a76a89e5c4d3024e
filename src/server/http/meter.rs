//! Middleware that charges each request's time and memory to its address, from the first byte of the body to
//! the last byte of the response.

use std::net::IpAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, BodyDataStream, HttpBody};
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use futures::{StreamExt, TryStreamExt, stream};

use super::app::App;
use super::queues::RequestClass;
use super::visitor::Visitor;
use crate::server::domain::ApiError;
use crate::server::share::Reservation;

pub(super) const MAX_BODY_BYTES: usize = 16 * 1024;
/// The routes that accept whole pasted games, and so have a larger limit on the body.
const PASTED: [&str; 2] = ["/api/trap/import", "/api/trap/review"];
pub const MAX_TEXT_BYTES: usize = 512 * 1024;
/// Escaping, in a form or in JSON, makes a text up to three times as long.
const MAX_PASTED_BYTES: usize = 3 * MAX_TEXT_BYTES + MAX_BODY_BYTES;
const BODY_TIMEOUT: Duration = Duration::from_secs(10);
/// A refused body that takes longer than this to arrive costs little, and must not hold up other refusals.
const DISCARD_TIME_SLICE: Duration = Duration::from_millis(10);

/// A response up to this many bytes goes straight to the socket, so its memory is not counted.
const SMALL_RESPONSE_BYTES: u64 = 4096;
/// The memory reserved for a streamed export: one page of the longest possible games, with their clock times.
const EXPORT_PAGE_BYTES: usize = 512 * 1024;

/// A response extension: the request reached its route, and was not cheaply rejected before it.
#[derive(Debug, Clone, Copy)]
pub(super) struct ReachedRoute;

/// A response extension for an event stream: the size in bytes of the stream's initial lines.
#[derive(Debug, Clone, Copy)]
pub(super) struct InitialLinesSize(pub usize);

/// A response extension: the request has changed stored data, so the response is sent even if it exceeds the
/// memory quota.
#[derive(Debug, Clone, Copy)]
pub struct AlreadyCommitted;

/// Middleware for one route: reads the body, waits in the address's queue for `class`, and counts the memory
/// that the body and the response hold.
pub async fn meter(
    State((app, class)): State<(Arc<App>, RequestClass)>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let (mut head, body) = request.into_parts();
    let max = if PASTED.contains(&head.uri.path()) { MAX_PASTED_BYTES } else { MAX_BODY_BYTES };
    let visitor = head.extensions.get_mut::<Visitor>().ok_or(ApiError::Internal)?;
    let address = visitor.limited_address();
    let is_builtin_bot = visitor.caller.as_ref().is_ok_and(|caller| caller.exempt);

    let (body, _body_memory) = read_body(&app, address, body, max).await?;
    if let Some(address) = address {
        visitor.permit = app.queues.take(address, class).await?;
    }
    let permit = visitor.permit.clone();
    let response = next.run(Request::from_parts(head, body)).await;
    let may_refuse = class == RequestClass::General && !is_builtin_bot;
    let response = count_response(&app, address, may_refuse, response).await;
    permit.release();

    let mut response = response?;
    response.extensions_mut().insert(ReachedRoute);
    Ok(response)
}

/// Reads the whole body up front, so that a slow client cannot keep a route waiting.
async fn read_body(
    app: &App,
    address: Option<IpAddr>,
    body: Body,
    max: usize,
) -> Result<(Body, Option<Reservation>), ApiError> {
    let expected = match body.size_hint().exact() {
        Some(0) => return Ok((body, None)),
        Some(length) if length > max as u64 => return Err(too_large(max)),
        Some(length) => length as usize,
        None => max,
    };
    let memory = match app.quotas.reserve_memory(address, expected) {
        Ok(memory) => memory,
        Err(refusal) => {
            let _ = tokio::time::timeout(BODY_TIMEOUT, discard(app, address, body, max)).await;
            return Err(refusal);
        }
    };
    let mut bytes = Vec::with_capacity(expected);
    let read = read_chunks(body, max, |chunk| bytes.extend_from_slice(chunk));
    let too_slow = |_| ApiError::invalid("The request's body did not arrive in time");
    tokio::time::timeout(BODY_TIMEOUT, read).await.map_err(too_slow)??;
    Ok((Body::from(bytes), Some(memory)))
}

/// Reads and drops a refused body. Otherwise the client would see a connection reset instead of the error.
async fn discard(app: &App, address: Option<IpAddr>, body: Body, max: usize) {
    let permit = app.queues.wait(address, RequestClass::Discard).await;
    let mut read = pin!(read_chunks(body, max, |_| {}));
    let is_done = tokio::time::timeout(DISCARD_TIME_SLICE, &mut read).await.is_ok();
    permit.release();
    if !is_done {
        let _ = read.await;
    }
}

async fn read_chunks(body: Body, max: usize, mut take: impl FnMut(&[u8])) -> Result<(), ApiError> {
    let (mut chunks, mut length) = (body.into_data_stream(), 0);
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|_| ApiError::invalid("The request's body is incomplete"))?;
        length += chunk.len();
        if length > max {
            return Err(too_large(max));
        }
        take(&chunk);
    }
    Ok(())
}

fn too_large(max: usize) -> ApiError {
    ApiError::TooLarge("A request's body", max)
}

/// Counts a response's memory until the response has been written to the socket.
async fn count_response(
    app: &Arc<App>,
    address: Option<IpAddr>,
    may_refuse: bool,
    response: Response,
) -> Result<Response, ApiError> {
    let size = response.body().size_hint().exact();
    if size.is_some_and(|size| size <= SMALL_RESPONSE_BYTES) {
        return Ok(response);
    }
    let (head, body) = response.into_parts();
    let may_refuse = may_refuse && head.extensions.get::<AlreadyCommitted>().is_none();
    let reserve = |bytes| {
        if may_refuse {
            app.quotas.reserve_memory(address, bytes)
        } else {
            Ok(app.quotas.force_reserve_memory(address, bytes))
        }
    };
    let body = match (size, head.extensions.get::<InitialLinesSize>()) {
        (Some(_), _) => {
            let bytes = axum::body::to_bytes(body, usize::MAX).await.map_err(|_| ApiError::Internal)?;
            let memory = reserve(bytes.len())?;
            Body::from(memory.attach_to(bytes))
        }
        (None, Some(&InitialLinesSize(bytes))) => {
            let per_address = app.config().settings.limits.connections_per_address.get() as usize;
            let stream_slot = app.quotas.reserve_stream(address.filter(|_| may_refuse), per_address)?;
            counted_stream(body.into_data_stream(), reserve(bytes)?, stream_slot)
        }
        (None, None) => {
            counted_export(app.clone(), address, body.into_data_stream(), reserve(EXPORT_PAGE_BYTES)?)
        }
    };
    Ok(Response::from_parts(head, body))
}

/// Releases the memory reserved for a stream's initial lines as they are sent. The hub limits the later lines
/// itself.
fn counted_stream(lines: BodyDataStream, mut initial_memory: Reservation, stream_slot: Reservation) -> Body {
    Body::from_stream(lines.map_ok(move |line| {
        let _until_the_stream_ends = &stream_slot;
        match initial_memory.split_off(line.len()) {
            Some(memory) => memory.attach_to(line),
            None => line,
        }
    }))
}

/// Makes each page of an export wait in the address's queue, since a page is generated only after the
/// previous page has been sent.
fn counted_export(
    app: Arc<App>,
    address: Option<IpAddr>,
    pages: BodyDataStream,
    memory: Reservation,
) -> Body {
    Body::from_stream(stream::unfold((app, pages, memory), move |(app, mut pages, memory)| async move {
        let permit = app.queues.wait(address, RequestClass::General).await;
        let page = pages.next().await;
        permit.release();
        Some((page?, (app, pages, memory)))
    }))
}
