//! Checks that the bot's chat lines reach the opponent. Only a line's echo on the stream proves that.

use super::checklist::{Assumption, Checklist, Problem};
use crate::bot::http::outbox::{LONGEST_ECHO, is_echo};
use crate::bot::{RequestId, Time};
use crate::wire::RequestError;

const REMEDY: &str = "The server discards a line that has a link or looks like spam, and every line of an account \
    that is\nmuted or in kid mode. Look at the bot's account on the website, and at chat.greeting.";

/// A chat line whose echo has not arrived yet.
struct SentLine {
    request_id: RequestId,
    text: String,
    /// When the echo is overdue. Set once the server has answered 200.
    lost_at: Option<Time>,
}

/// Matches the chat lines that the bot sent with their echoes on the stream.
#[derive(Default)]
pub struct ChatTracker {
    awaited: Vec<SentLine>,
    kept: Vec<String>,
}

impl ChatTracker {
    pub fn sent(&mut self, request_id: RequestId, text: &str) {
        self.awaited.push(SentLine { request_id, text: text.to_owned(), lost_at: None });
    }

    pub fn answered(
        &mut self,
        request_id: RequestId,
        failure: Option<&RequestError>,
        checklist: &mut Checklist,
        now: Time,
    ) {
        let Some(index) = self.awaited.iter().position(|sent| sent.request_id == request_id) else { return };
        let Some(failure) = failure else { return self.awaited[index].lost_at = Some(now + LONGEST_ECHO) };
        let text = self.awaited.remove(index).text;
        // After any other failure the bot tries again, or the network is to blame.
        if failure.is_final() {
            let what = format!("the server refused the chat line \"{text}\" with {failure}");
            checklist.note(Assumption::Chat, Err(Problem::new(what, REMEDY)));
        }
    }

    /// The stream has shown a line of the bot's.
    pub fn echoed(&mut self, text: &str, checklist: &mut Checklist) {
        let Some(sent) = self.awaited.extract_if(.., |sent| is_echo(&sent.text, text)).next() else { return };
        self.kept.push(sent.text);
        checklist.note(Assumption::Chat, Ok("the stream echoes them".to_owned()));
    }

    /// Stops waiting for echoes, since the stream has broken or ended and a new one replays no chat.
    pub fn forget(&mut self) {
        self.kept.extend(self.awaited.drain(..).map(|sent| sent.text));
    }

    /// Reports the lines whose echo is overdue as dropped. Call this only while the stream is alive.
    pub fn stream_spoke(&mut self, checklist: &mut Checklist, now: Time) {
        for sent in self.awaited.extract_if(.., |sent| sent.lost_at.is_some_and(|moment| moment <= now)) {
            let what =
                format!("chat is dropped: the server answered 200 to \"{}\" and never showed it", sent.text);
            checklist.note(Assumption::Chat, Err(Problem::new(what, REMEDY)));
        }
    }

    pub fn is_settled(&self) -> bool {
        self.awaited.is_empty()
    }

    /// The lines that were echoed, or may have been on a stream that broke.
    pub fn kept(&self) -> &[String] {
        &self.kept
    }
}
