//! What a stream does next.

use std::sync::mpsc::Sender;
use std::time::Instant;

pub enum Chunk {
    /// Bytes, and when they were sent.
    Data(Vec<u8>, Instant),
    End,
    Reset,
}

impl Chunk {
    pub fn text(text: impl Into<Vec<u8>>) -> Self {
        Self::Data(text.into(), Instant::now())
    }

    /// It is lost if the stream is not open.
    pub(super) fn send_to(self, stream: Option<&Sender<Self>>) {
        drop(stream.map(|stream| stream.send(self)));
    }
}
