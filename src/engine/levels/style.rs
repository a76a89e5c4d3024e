//! The limits that weaken each level. None depends on time, so a level plays the same on every machine.

use crate::engine::Level;
use crate::rules::Rules;

/// The limits and noise that set one level's strength.
#[derive(Debug, Clone, Copy)]
pub struct LevelParams {
    /// The node limit for each move. The first iteration may exceed it.
    pub nodes: u64,
    /// Each move gets a random bias of up to this many centipawns.
    pub noise: i32,
    pub policy_params: Option<PolicyParams>,
}

/// The parameters of a level that chooses its candidate moves with the policy network.
#[derive(Debug, Clone, Copy)]
pub struct PolicyParams {
    /// How many candidate moves are searched.
    pub candidates: usize,
    /// The sampling temperature: the noise added to the logits, as a percentage of the policy's own randomness.
    pub variety: i32,
    /// The bonus in centipawns that a move gets for being twice as likely under the policy.
    pub policy_weight: i32,
    /// The percentage of turns on which the level plays its top-ranked move without searching.
    pub impulses: u32,
    /// On turns without a search, the percentage chance of overlooking a threat. Captures and unsafe
    /// destinations are overlooked independently, at a rate based on the same number.
    pub oversights: u32,
    /// The percentage points added to `impulses` and to `oversights` for each pawn of material lead.
    pub complacency: u32,
}

/// The node limit, then the fields of [`PolicyParams`] in their order.
type LevelRow = [u16; 7];

/// Levels 1 to 14 in Trap Chess.
#[rustfmt::skip]
const IN_TRAP_CHESS: [LevelRow; 14] = [
    [    1,  2, 115, 100, 98, 96, 0],
    [    1,  2,  95, 100, 97, 94, 0],
    [    1,  2,  76, 100, 96, 91, 0],
    [    1,  2,  67, 100, 94, 84, 0],
    [    1,  3,  65,  93, 89, 73, 0],
    [    1,  3,  64,  77, 74, 58, 0],
    [    1,  4,  62,  59, 56, 44, 0],
    [    1,  5,  61,  54, 28, 35, 0],
    [   65,  6,  60,  47,  8, 25, 0],
    [  215,  6,  60,  42,  2, 10, 0],
    [  345,  7,  60,  38,  0,  0, 0],
    [  830,  8,  55,  31,  0,  0, 0],
    [1_650,  9,  55,  22,  0,  0, 0],
    [2_500, 11,  55,  17,  0,  0, 0],
];

/// Levels 1 to 14 in ordinary chess, where natural-looking moves are good much more often.
#[rustfmt::skip]
const IN_CHESS: [LevelRow; 14] = [
    [    1,  2, 125, 100, 98, 96, 3],
    [    1,  2,  85, 100, 98, 96, 4],
    [    1,  2,  55, 100, 98, 96, 6],
    [    1,  2,  27, 100, 97, 93, 7],
    [    1,  2,  25,  80, 96, 77, 8],
    [    1,  3,  20,  70, 95, 62, 8],
    [    1,  3,  15,  60, 94, 49, 9],
    [    1,  3,  25,  80, 86, 36, 7],
    [    1,  3,  35, 100, 75, 22, 4],
    [    1,  2,  45, 150, 60, 10, 2],
    [    1,  2,  50, 170,  0,  0, 0],
    [    1,  3,  45,  80,  0,  0, 0],
    [  220,  5,  45,  50,  0,  0, 0],
    [  600,  7,  45,  32,  0,  0, 0],
];

/// The nodes and the noise of levels 15 to 20.
const SEARCHING_LEVELS: [(u64, i32); 6] =
    [(2_400, 70), (4_800, 45), (9_500, 25), (20_000, 10), (45_000, 0), (u64::MAX, 0)];

pub fn of(level: Level, rules: Rules) -> LevelParams {
    let rows = if rules == Rules::Orthodox { &IN_CHESS } else { &IN_TRAP_CHESS };
    let index = usize::from(level.number()) - 1;
    let Some(&[nodes, candidates, variety, policy_weight, impulses, oversights, complacency]) =
        rows.get(index)
    else {
        let (nodes, noise) = SEARCHING_LEVELS[index - rows.len()];
        return LevelParams { nodes, noise, policy_params: None };
    };
    let policy_params = PolicyParams {
        candidates: candidates.into(),
        variety: variety.into(),
        policy_weight: policy_weight.into(),
        impulses: impulses.into(),
        oversights: oversights.into(),
        complacency: complacency.into(),
    };
    LevelParams { nodes: nodes.into(), noise: 0, policy_params: Some(policy_params) }
}
