//! The two policy networks, and how each turns a move of self-play into a training example.

use fastrand::Rng;

use super::model::{PolicyExample, Weights};
use crate::engine::eval::{Bitboards, Threats};
use crate::engine::levels::policy as intuition;
use crate::engine::levels::policy_features::{self, DangerAwareness, FeatureExtractor};
use crate::engine::prior::{self, features::PriorFeatures};
use crate::rules::{Game, Piece, Ply, Rules};

/// Once a side is this many centipawns behind, any move will do, so the one played teaches nothing. The
/// intuition skips the leading side's moves too. The prior learns from them how to mate.
const DECIDED: i16 = 1_500;
/// The intuition does not see each of the two groups of danger features on one turn in this many. So it also
/// learns what looks natural to a player who has not noticed the danger.
const HIDE_DANGER_ONE_IN: u32 = 4;

/// Which policy network to train.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PolicyKind {
    /// The model of natural moves that levels 1 to 14 play by, under all rules.
    Intuition,
    /// The prior of level 20's search, for quiet moves under these rules.
    Prior(Rules),
}

impl PolicyKind {
    pub(super) fn random_weights(self, random: &mut Rng) -> Weights {
        match self {
            Self::Intuition => Weights::random(policy_features::FEATURE_COUNT, 1, random),
            Self::Prior(_) => {
                Weights::random(prior::features::FEATURE_COUNT, prior::features::OUTPUT_COUNT, random)
            }
        }
    }

    pub(super) fn batch_size(self) -> usize {
        match self {
            Self::Intuition => 128,
            Self::Prior(_) => 1_024,
        }
    }

    pub(super) fn quantise(self, weights: &Weights) -> Vec<u8> {
        match self {
            Self::Intuition => weights.quantise(intuition::MAGIC, intuition::UNIT),
            Self::Prior(_) => weights.quantise(prior::MAGIC, prior::UNIT),
        }
    }

    /// Whether the network learns from this move, which the search gave `score`.
    pub(super) fn learns_from(self, Ply { before, mv }: Ply<'_>, score: i16) -> bool {
        match self {
            Self::Intuition => score.abs() < DECIDED,
            Self::Prior(rules) => {
                (before.rules() == Rules::Orthodox) == (rules == Rules::Orthodox)
                    && score > -DECIDED
                    && !before.is_noisy(mv)
            }
        }
    }

    /// Fills `example` with the move at `ply`. `random` is given in training, and not in validation.
    #[inline(always)]
    pub(super) fn describe(
        self,
        game: &Game,
        ply: usize,
        mut random: Option<&mut Rng>,
        example: &mut PolicyExample,
    ) {
        let (position, chosen) = (&game.positions()[ply], game.moves()[ply]);
        let legal = position.move_set();
        let moves = [chosen].into_iter().chain(legal.iter().filter(|&mv| mv != chosen));
        example.clear();
        match self {
            Self::Intuition => {
                let mut is_aware =
                    || random.as_mut().is_none_or(|random| random.u32(..HIDE_DANGER_ONE_IN) > 0);
                let awareness = DangerAwareness { to_threats: is_aware(), to_safety: is_aware() };
                let extractor = FeatureExtractor::new(game, ply, awareness);
                example.position.extend(extractor.of_turn(position.rules()).0);
                for mv in moves {
                    example.push_move(&[&extractor.of_move(mv).0], policy_features::FEATURE_COUNT);
                }
            }
            Self::Prior(_) => {
                let threats = Threats::new(Bitboards::of(position), true);
                let features = PriorFeatures::new(&threats);
                features.of_position(|feature| example.position.push(feature as u16));
                for mv in moves.filter(|&mv| !position.is_noisy(mv)) {
                    let piece = position.piece_on(mv.from).unwrap_or(Piece::Pawn);
                    let output_row = prior::features::FEATURE_COUNT + features.output(piece, mv);
                    let destination = features.of_destination(piece, mv).map(|feature| feature as u16);
                    let origin = || features.of_origin(piece, mv.from).map(|feature| feature as u16);
                    match piece {
                        Piece::Pawn => example.push_move(&[&destination], output_row),
                        _ => example.push_move(&[&origin(), &destination], output_row),
                    }
                }
            }
        }
    }
}
