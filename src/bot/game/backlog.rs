//! Finding what the opponent said while the game had no stream.
//!
//! A stream replays no chat, and the history has neither times nor ids, so new lines are found by where
//! the history stops overlapping with the last reading. Counting would not do: only the last 150 lines are kept.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::mem;
use std::time::Duration;

use crate::bot::Time;
use crate::bot::time::seconds;
use crate::wire::{ChatLine, PastChatLine, Room};

/// The history is read at most this often, however often the stream is.
const REST: Duration = seconds(200);
const MOST_HEARD: usize = 64;

#[derive(Default)]
pub struct Backlog {
    /// A hash of each line that the history had when it was last read.
    read: Option<Vec<u64>>,
    /// Their lines that the stream has carried since then, or before that since our last line.
    heard: Vec<String>,
    rested: Time,
}

impl Backlog {
    pub fn hear(&mut self, line: &ChatLine, us: &str, them: &str) {
        if line.room != Room::Player {
            return;
        }
        if line.username.eq_ignore_ascii_case(them) && self.heard.len() < MOST_HEARD {
            self.heard.push(line.text.clone());
        } else if line.username.eq_ignore_ascii_case(us) && self.read.is_none() {
            self.heard.clear();
        }
    }

    /// Decides whether to read the history now. After a move it always is, since people talk as they move.
    pub fn take_turn(&mut self, moved: bool, now: Time) -> bool {
        let is_due = moved || now >= self.rested;
        if is_due {
            self.rested = now + REST;
        }
        is_due
    }

    /// The lines of the opponent that are new. At the first reading, whatever we have answered is old.
    pub fn missed(&mut self, history: &[PastChatLine], us: &str, them: &str) -> Vec<ChatLine> {
        let is_theirs = |line: &&PastChatLine| line.user.eq_ignore_ascii_case(them);
        let answered = history.iter().rposition(|line| line.user.eq_ignore_ascii_case(us)).unwrap_or(0);
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let hashes: Vec<u64> = history.iter().map(|line| hasher.hash_one((&line.user, &line.text))).collect();
        let overlap = |read: &Vec<u64>| (0..=hashes.len()).rfind(|&lines| read.ends_with(&hashes[..lines]));
        let old = self.read.as_ref().and_then(overlap).unwrap_or(answered);
        self.read = Some(hashes);
        let mut heard = mem::take(&mut self.heard);
        let mut is_new = |line: &&PastChatLine| {
            heard.iter().position(|text| *text == line.text).map(|index| heard.remove(index)).is_none()
        };
        let lines = history[old..].iter().filter(is_theirs).filter(|line| is_new(line));
        lines
            .map(|line| ChatLine { room: Room::Player, username: line.user.clone(), text: line.text.clone() })
            .collect()
    }
}
