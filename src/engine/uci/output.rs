//! The engine's side of the conversation.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

const LONGEST_NOTICE: usize = 400;

/// Where both threads write whole lines, or the error that put an end to that.
pub struct Output<'a>(Mutex<io::Result<Box<dyn Write + Send + 'a>>>);

impl<'a> Output<'a> {
    pub fn new(writer: impl Write + Send + 'a) -> Self {
        Self(Mutex::new(Ok(Box::new(writer))))
    }

    /// Whether everything could be written.
    pub fn finish(self) -> io::Result<()> {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner).map(drop)
    }

    /// Returns whether anyone is still listening.
    pub fn line(&self, text: impl Display) -> bool {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Ok(writer) = state.as_mut()
            && let Err(error) = writeln!(writer, "{text}").and_then(|()| writer.flush())
        {
            *state = Err(error);
        }
        state.is_ok()
    }

    /// A message for the user, which stays one short line whatever input it quotes.
    pub fn notice(&self, text: impl Display) {
        let text: String =
            text.to_string().chars().filter(|c| !c.is_control()).take(LONGEST_NOTICE).collect();
        self.line(format_args!("info string {text}"));
    }
}
