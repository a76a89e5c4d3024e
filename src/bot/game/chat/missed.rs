//! Finding what the opponent said while the game had no stream.
//!
//! A new stream replays no chat, and the chat history has neither times nor ids. So new lines are found by where
//! the history stops overlapping with the previous fetch. Counting lines would not work, since the server keeps
//! only the last 150.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::mem;
use std::time::Duration;

use crate::bot::Time;
use crate::bot::time::seconds;
use crate::wire::{ChatLine, PastChatLine, Room};

/// Unless a move has been made, the history is fetched at most this often.
const FETCH_INTERVAL: Duration = seconds(200);
const MOST_HEARD: usize = 64;

/// Finds the opponent's chat lines that no stream delivered.
#[derive(Default)]
pub struct MissedChat {
    /// A hash of each line that the history had when it was last fetched.
    read: Option<Vec<u64>>,
    /// The opponent's lines that the stream has delivered since the last fetch, or before the first fetch since
    /// our last line.
    heard: Vec<String>,
    next_fetch: Time,
}

impl MissedChat {
    pub fn receive(&mut self, line: &ChatLine, us: &str, them: &str) {
        if line.room != Room::Player {
            return;
        }
        if line.username.eq_ignore_ascii_case(them) && self.heard.len() < MOST_HEARD {
            self.heard.push(line.text.clone());
        } else if line.username.eq_ignore_ascii_case(us) && self.read.is_none() {
            self.heard.clear();
        }
    }

    /// Whether to fetch the history now. Always true after a move, since people talk as they move.
    pub fn should_fetch(&mut self, moved: bool, now: Time) -> bool {
        let is_due = moved || now >= self.next_fetch;
        if is_due {
            self.next_fetch = now + FETCH_INTERVAL;
        }
        is_due
    }

    /// The opponent's lines in `history` that are new. At the first fetch, all lines before our last one count
    /// as old.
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
