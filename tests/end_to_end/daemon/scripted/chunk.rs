//! What the scripted server does next on a stream: send bytes, end it cleanly, or reset the connection.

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

    /// Sends the chunk, or discards it if the stream is not open.
    pub(super) fn send_to(self, stream: Option<&Sender<Self>>) {
        drop(stream.map(|stream| stream.send(self)));
    }
}
