//! Static evaluation: a network for Trap Chess, one for ordinary chess, and a hand-written one where none applies.

mod accumulator;
mod cache;
mod counts;
pub mod features;
mod handwritten;
pub mod kernel;
mod kings;
pub mod network;
#[cfg(test)]
mod tests;
mod threats;

use std::fs::File;
use std::io::{self, Read};
use std::sync::{Arc, LazyLock};

use self::accumulator::{Accumulator, UpdateState};
pub use self::cache::EvalCache;
use self::kernel::Simd;
use self::network::{Network, NetworkError};
pub use self::threats::{Bitboards, Threats};
use crate::rules::{Position, Rules};

/// Evaluations are clamped to this many centipawns, well below the mate scores.
pub const MAX_EVAL: i32 = 8_000;

/// Which evaluation an engine uses.
#[derive(Debug, Clone)]
pub enum EvalSource {
    Handwritten,
    /// The networks built into the program. Each is parsed when it is first needed.
    Shipped,
    /// One given network. Under rules that it was not trained for, the hand-written evaluation is used.
    Network(Arc<Network>),
}

/// Why a network file, given by name, could not be loaded.
#[derive(Debug, thiserror::Error)]
pub enum NetworkLoadError {
    #[error("cannot read {path}: {cause}; use shipped, handwritten or a network's file")]
    Unreadable { path: String, cause: io::Error },
    #[error("{path} is {cause}")]
    Unfit { path: String, cause: NetworkError },
}

impl EvalSource {
    /// The network that evaluates positions under `rules`, or `None` for the hand-written evaluation.
    pub fn network(&self, rules: Rules) -> Option<&Arc<Network>> {
        fn embedded(bytes: &[u8]) -> Arc<Network> {
            Arc::new(Network::from_bytes(bytes).expect("a built-in network fits the engine"))
        }
        static TRAP: LazyLock<Arc<Network>> = LazyLock::new(|| embedded(include_bytes!("trapchess.net")));
        static ORTHODOX: LazyLock<Arc<Network>> = LazyLock::new(|| embedded(include_bytes!("orthodox.net")));
        match self {
            Self::Handwritten => None,
            Self::Shipped => Some(if rules == Rules::Orthodox { &ORTHODOX } else { &TRAP }),
            Self::Network(network) => Some(network).filter(|network| network.knows(rules)),
        }
    }

    /// Parses the bytes of a network file that the trainer wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, NetworkError> {
        Network::from_bytes(bytes).map(|network| Self::Network(Arc::new(network)))
    }

    /// Chooses an evaluation by name: `shipped`, `handwritten` or the path of a network file.
    pub fn named(name: &str) -> Result<Self, NetworkLoadError> {
        match name {
            "shipped" => Ok(Self::Shipped),
            "handwritten" => Ok(Self::Handwritten),
            path => {
                let mut bytes = Vec::new();
                File::open(path)
                    .and_then(|file| file.take(Network::BYTES as u64 + 1).read_to_end(&mut bytes))
                    .map_err(|cause| NetworkLoadError::Unreadable { path: path.to_owned(), cause })?;
                Self::from_bytes(&bytes)
                    .map_err(|cause| NetworkLoadError::Unfit { path: path.to_owned(), cause })
            }
        }
    }

    /// A hash of the networks in use, which identifies the evaluation.
    pub fn fingerprint(&self) -> u64 {
        let of = |rules| self.network(rules).map_or(0, |network| network.fingerprint);
        of(Rules::Final) ^ of(Rules::Orthodox).rotate_left(1)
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
    evaluation: EvalSource,
    /// The network for the rules last passed to `prepare`.
    network: Option<(Arc<Network>, Box<UpdateState>)>,
    simd: Simd,
    /// Index 0 is the empty board's accumulator, and index `n + 1` is that of ply `n`.
    accumulators: Vec<Accumulator>,
    /// For each ply, the index of the accumulator of the closest ancestor position that was evaluated.
    nearest: Vec<usize>,
}

impl Evaluator {
    pub fn new(evaluation: &EvalSource, plies: usize) -> Self {
        let (evaluation, nearest) = (evaluation.clone(), vec![0; plies + 1]);
        Self { evaluation, network: None, simd: Simd::best(), accumulators: Vec::new(), nearest }
    }

    /// Selects the network for positions under `rules`, and allocates its accumulators.
    pub fn prepare(&mut self, rules: Rules) {
        let network = self.evaluation.network(rules);
        if network.map(|it| it.fingerprint) != self.network.as_ref().map(|(it, _)| it.fingerprint) {
            self.accumulators =
                network.map_or_else(Vec::new, |network| vec![Accumulator::new(network); self.nearest.len()]);
            self.network = network.map(|network| (Arc::clone(network), Box::new(UpdateState::new(network))));
        }
    }

    /// Gives this thread a private copy of the network. On some processors, two cores that read the same
    /// weights slow each other down.
    pub fn copy_network(&mut self) {
        if let Some((network, _)) = &mut self.network {
            Arc::make_mut(network);
        }
    }

    /// Records that the search moves from `ply` to a child position.
    #[inline]
    pub fn descend(&mut self, ply: usize) {
        self.nearest[ply + 1] = self.nearest[ply];
    }

    /// The value for the side to move, in centipawns.
    #[inline]
    pub fn evaluate(&mut self, position: &Position, threats: &Threats, ply: usize) -> i32 {
        scale_by_rule50(self.evaluate_unscaled(position, threats, ply), position)
    }

    /// Like [`Evaluator::evaluate`], but takes the value from `cache` if it has `key`.
    #[inline]
    pub fn evaluate_cached(
        &mut self,
        cache: &EvalCache,
        key: u64,
        position: &Position,
        threats: &Threats,
        ply: usize,
    ) -> i32 {
        scale_by_rule50(cache.get_or(key, || self.evaluate_unscaled(position, threats, ply)), position)
    }

    /// What [`Evaluator::evaluate_cached`] would return, if `cache` has `key`.
    #[inline]
    pub fn cached(cache: &EvalCache, key: u64, position: &Position) -> Option<i32> {
        cache.get(key).map(|value| scale_by_rule50(value, position))
    }

    /// Computes the accumulator that a cache hit in [`Evaluator::evaluate_cached`] skipped, so that child
    /// positions can be updated from it cheaply.
    #[inline]
    pub fn refresh_accumulator(&mut self, position: &Position, threats: &Threats, ply: usize) {
        if self.network.is_some() && self.nearest[ply] != ply + 1 && !threats.bitboards.has_bare_king() {
            self.evaluate_unscaled(position, threats, ply);
        }
    }

    #[inline]
    fn evaluate_unscaled(&mut self, position: &Position, threats: &Threats, ply: usize) -> i32 {
        match &mut self.network {
            Some((network, state)) if !threats.bitboards.has_bare_king() => {
                let (earlier, own) = self.accumulators.split_at_mut(ply + 1);
                let base = &earlier[self.nearest[ply].min(ply)];
                self.nearest[ply] = ply + 1;
                self.simd.run(
                    #[inline(always)]
                    || own[0].evaluate(base, state, network, threats),
                )
            }
            _ => handwritten::evaluate(threats, position.rules()),
        }
    }
}

/// Scales an evaluation toward zero as the fifty-move counter rises.
#[inline]
fn scale_by_rule50(value: i32, position: &Position) -> i32 {
    (value * (256 - i32::from(position.halfmove_clock())) / 256).clamp(-MAX_EVAL, MAX_EVAL)
}
