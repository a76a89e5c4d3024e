//! Estimates the network lag, which the server charges to the bot's clock on every move.

use std::time::Duration;

use super::{millis, seconds};

/// The usual and the worst time between sending a move and seeing it on the stream. That is one round trip,
/// which is also what the server charges on top of the bot's thinking time.
#[derive(Clone, Copy, Debug)]
pub struct Lag {
    usual: Duration,
    worst: Duration,
    samples: u32,
}

impl Default for Lag {
    fn default() -> Self {
        Self { usual: millis(200), worst: millis(500), samples: 0 }
    }
}

impl Lag {
    /// Beyond this a delay is an outage, which says nothing about the next move.
    const LONGEST: Duration = seconds(5);
    /// Roughly how many of the latest moves the mean reflects.
    const MEMORY: u32 = 12;

    pub fn learn(&mut self, sample: Duration) {
        let sample = sample.min(Self::LONGEST);
        self.samples = (self.samples + 1).min(Self::MEMORY);
        self.usual = (self.usual * (self.samples - 1) + sample) / self.samples;
        self.worst = sample.max(self.worst.mul_f64(0.98));
    }

    /// A copy to start a new game with. It counts as at most three samples, so that the game's own soon outweigh
    /// it.
    pub fn inherited(self) -> Self {
        Self { samples: self.samples.min(3), ..self }
    }

    /// The mean lag of recent moves, spikes included.
    pub fn usual(self) -> Duration {
        self.usual
    }

    /// The largest recent lag. It decays by only 2% a move, because spikes recur.
    pub fn worst(self) -> Duration {
        self.worst
    }
}
