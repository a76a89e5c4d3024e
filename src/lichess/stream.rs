//! Reads a stream of newline-delimited JSON, in bounded memory.

use std::io;
use std::marker::PhantomData;

use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use serde::de::DeserializeOwned;
use tokio_util::bytes::Bytes;
use tokio_util::codec::{AnyDelimiterCodec, AnyDelimiterCodecError, FramedRead};
use tokio_util::io::StreamReader;

use super::error::{html_page, looks_like_html, root_cause};
use crate::wire::RequestError;

/// The longest line that is accepted, in bytes. Even a very long game needs only a few kilobytes.
pub(super) const LINE_LIMIT: usize = 256 * 1024;

/// The read buffer's initial size: enough for a typical line, and small because every game has a stream.
const INITIAL_BUFFER: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Line<T> {
    Message(T),
    /// A blank line.
    KeepAlive,
    /// Not JSON, not of the expected shape, or cut off.
    Unreadable,
}

impl<T: DeserializeOwned> Line<T> {
    pub fn parse(bytes: &[u8]) -> Self {
        if bytes.trim_ascii().is_empty() {
            return Self::KeepAlive;
        }
        serde_json::from_slice(bytes).map_or(Self::Unreadable, Self::Message)
    }
}

/// The lines of an open stream, in Lichess's dialect. Dropping it closes the connection.
pub type Lines<T> = BoxStream<'static, Result<Line<T>, RequestError>>;

/// An open stream of `T`. Dropping it closes the connection.
pub struct Stream<T> {
    lines: FramedRead<StreamReader<BoxStream<'static, io::Result<Bytes>>, Bytes>, AnyDelimiterCodec>,
    message: PhantomData<fn() -> T>,
}

impl<T: DeserializeOwned> Stream<T> {
    pub(super) fn new(body: impl futures::Stream<Item = reqwest::Result<Bytes>> + Send + 'static) -> Self {
        let body = StreamReader::new(body.map_err(|error| io::Error::other(error.without_url())).boxed());
        let codec = AnyDelimiterCodec::new_with_max_length(b"\n".to_vec(), Vec::new(), LINE_LIMIT);
        Self { lines: FramedRead::with_capacity(body, codec, INITIAL_BUFFER), message: PhantomData }
    }

    /// Waits for the next line, without a timeout. `None` means that the stream ended cleanly. Cancel-safe.
    pub async fn next(&mut self) -> Result<Option<Line<T>>, RequestError> {
        Ok(self.next_bytes().await?.map(|bytes| Line::parse(&bytes)))
    }

    /// Parses each line with `parse`.
    pub(super) fn parse_with(self, parse: impl Fn(&[u8]) -> Line<T> + Send + 'static) -> Lines<T>
    where
        T: 'static,
    {
        let next = async |mut stream: Self| Ok(stream.next_bytes().await?.map(|bytes| (bytes, stream)));
        futures::stream::try_unfold(self, next).map_ok(move |bytes| parse(&bytes)).boxed()
    }

    /// Like [`Stream::next`], without parsing the line.
    pub(super) async fn next_bytes(&mut self) -> Result<Option<Bytes>, RequestError> {
        match self.lines.try_next().await {
            Ok(Some(bytes)) if looks_like_html(&bytes) => Err(html_page()),
            Ok(line) => Ok(line),
            Err(AnyDelimiterCodecError::Io(error)) => Err(RequestError::Interrupted(root_cause(&error))),
            Err(AnyDelimiterCodecError::MaxChunkLengthExceeded) => {
                Err(RequestError::Malformed(format!("a line is longer than {LINE_LIMIT} bytes")))
            }
        }
    }
}
