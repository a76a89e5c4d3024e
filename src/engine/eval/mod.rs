//! Static evaluation: a network for Trap Chess, and a hand-written one where that does not apply.

mod accumulator;
pub mod features;
mod handwritten;
pub mod kernel;
pub mod network;
#[cfg(test)]
mod tests;
mod threats;

use std::fs::File;
use std::io::{self, Read};
use std::sync::{Arc, LazyLock};

use self::accumulator::Accumulator;
use self::kernel::Vectors;
use self::network::{Network, NetworkError};
pub use self::threats::{Diagram, Threats};
use crate::rules::{Color, Position, Rules};

/// Keeps every evaluation well clear of the mate scores.
const LIMIT: i32 = 8_000;

/// Which evaluation an engine uses.
#[derive(Debug, Clone)]
pub enum Evaluation {
    Handwritten,
    Network(Arc<Network>),
}

/// A name gives no evaluation.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("cannot read {path}: {cause}; use shipped, handwritten or a network's file")]
    Unreadable { path: String, cause: io::Error },
    #[error("{path} is {cause}")]
    Unfit { path: String, cause: NetworkError },
}

impl Evaluation {
    /// The network built into the program.
    pub fn shipped() -> Self {
        static SHIPPED: LazyLock<Evaluation> = LazyLock::new(|| {
            Evaluation::from_bytes(include_bytes!("trapchess.net"))
                .expect("the built-in network fits the engine")
        });
        SHIPPED.clone()
    }

    /// The network in a file that the trainer wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, NetworkError> {
        Network::from_bytes(bytes).map(|network| Self::Network(Arc::new(network)))
    }

    /// Reads `shipped`, `handwritten` or the path of a network.
    pub fn named(name: &str) -> Result<Self, LoadError> {
        match name {
            "shipped" => Ok(Self::shipped()),
            "handwritten" => Ok(Self::Handwritten),
            path => {
                let mut bytes = Vec::new();
                File::open(path)
                    .and_then(|file| file.take(Network::BYTES as u64 + 1).read_to_end(&mut bytes))
                    .map_err(|cause| LoadError::Unreadable { path: path.to_owned(), cause })?;
                Self::from_bytes(&bytes).map_err(|cause| LoadError::Unfit { path: path.to_owned(), cause })
            }
        }
    }

    /// A number that tells evaluations apart.
    pub fn fingerprint(&self) -> u64 {
        match self {
            Self::Handwritten => 0,
            Self::Network(network) => network.fingerprint,
        }
    }
}

/// The FNV-1a hash, which unlike the standard library's is the same in every version.
pub fn fingerprint(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// One thread's evaluation, with an accumulator for each ply.
pub struct Evaluator {
    network: Option<Arc<Network>>,
    vectors: Vectors,
    /// The first is the empty board's; ply `n` has number `n + 1`.
    accumulators: Vec<Accumulator>,
    /// For each ply, the accumulator of the nearest evaluated position on the way to it.
    nearest: Vec<usize>,
}

impl Evaluator {
    pub fn new(evaluation: &Evaluation, plies: usize) -> Self {
        let network = match evaluation {
            Evaluation::Handwritten => None,
            Evaluation::Network(network) => Some(Arc::clone(network)),
        };
        let accumulators =
            network.as_ref().map_or_else(Vec::new, |network| vec![Accumulator::new(network); plies + 1]);
        Self { network, vectors: Vectors::best(), accumulators, nearest: vec![0; plies + 1] }
    }

    /// Notes that the search goes from `ply` to a position below it.
    #[inline]
    pub fn descend(&mut self, ply: usize) {
        self.nearest[ply + 1] = self.nearest[ply];
    }

    /// The value for the side to move, in centipawns. It fades as the fifty-move rule nears.
    #[inline]
    pub fn evaluate(&mut self, position: &Position, threats: &Threats, ply: usize) -> i32 {
        let has_bare_king = Color::ALL.into_iter().any(|color| position.side(color).0.is_power_of_two());
        let value = match &self.network {
            Some(network) if position.rules() != Rules::Orthodox && !has_bare_king => {
                let (earlier, own) = self.accumulators.split_at_mut(ply + 1);
                let base = &earlier[self.nearest[ply].min(ply)];
                self.nearest[ply] = ply + 1;
                self.vectors.run(
                    #[inline(always)]
                    || own[0].evaluate(base, network, threats),
                )
            }
            _ => handwritten::evaluate(threats, position.rules()),
        };
        (value * (256 - i32::from(position.halfmove_clock())) / 256).clamp(-LIMIT, LIMIT)
    }
}
