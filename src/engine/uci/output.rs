//! Writes the engine's UCI output.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

const MAX_NOTICE_CHARS: usize = 400;

/// The output stream, to which both threads write whole lines. After a write fails, it holds the error instead.
pub struct UciOutput<'a>(Mutex<io::Result<Box<dyn Write + Send + 'a>>>);

impl<'a> UciOutput<'a> {
    pub fn new(writer: impl Write + Send + 'a) -> Self {
        Self(Mutex::new(Ok(Box::new(writer))))
    }

    /// Returns the first write error, if there was one.
    pub fn finish(self) -> io::Result<()> {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner).map(drop)
    }

    /// Writes a line, and returns false if the output has failed.
    pub fn line(&self, text: impl Display) -> bool {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Ok(writer) = state.as_mut()
            && let Err(error) = writeln!(writer, "{text}").and_then(|()| writer.flush())
        {
            *state = Err(error);
        }
        state.is_ok()
    }

    /// Writes an `info string`. Control characters are removed and the text is truncated, so quoted input
    /// cannot break the line.
    pub fn notice(&self, text: impl Display) {
        let text: String =
            text.to_string().chars().filter(|c| !c.is_control()).take(MAX_NOTICE_CHARS).collect();
        self.line(format_args!("info string {text}"));
    }
}
