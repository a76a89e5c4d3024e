//! The search's numbers, in one place. Margins are in centipawns and depths in plies.

use crate::engine::Level;

pub(super) struct Tuning {
    /// Half the first aspiration window.
    pub aspiration: i32,
    /// A node this shallow returns its evaluation if that beats beta by the margin for each ply.
    pub reverse_futility_depth: i32,
    pub reverse_futility_margin: i32,
    /// Passing is tried from this depth, and searched this much less deep.
    pub null_move_depth: i32,
    pub null_move_reduction: i32,
    /// From this depth, a node with no table move is searched one ply less.
    pub internal_reduction_depth: i32,
    /// Quiet moves this shallow are skipped if the evaluation is this far below alpha.
    pub futility_depth: i32,
    pub futility_base: i32,
    pub futility_margin: i32,
    /// Quiet moves are skipped after this many plus the square of the depth.
    pub late_move_base: i32,
    /// A late move is reduced by `base + ln(depth) * ln(number) * slope`, in 1024ths of a ply.
    pub reduction_base: i32,
    pub reduction_slope: i32,
    /// Checks are reduced this much less, and moves by this much less for each 16,384 of history.
    pub reduction_check: i32,
    pub reduction_history: i32,
    /// From this depth, a table move that beats all others by the margin for each ply is extended.
    pub singular_depth: i32,
    pub singular_margin: i32,
    /// A check that leaves at most this many replies is extended.
    pub check_extension_replies: i32,
    /// History bonus for each ply of depth.
    pub history_bonus: i32,
    /// Ordering bonus of a quiet check.
    pub check_order: i32,
    /// Quiescence skips a capture that stays this far below alpha.
    pub delta_margin: i32,
}

impl Tuning {
    pub fn of(level: Level) -> &'static Self {
        if level == Level::MAX { &FULL_STRENGTH } else { &FROZEN }
    }
}

/// Level 20's numbers. Tune these, and give a new technique a number that switches it off in `FROZEN`.
const FULL_STRENGTH: Tuning = Tuning { ..FROZEN };

/// Those of the lower levels, which must stay the players that they are.
const FROZEN: Tuning = Tuning {
    aspiration: 30,
    reverse_futility_depth: 7,
    reverse_futility_margin: 90,
    null_move_depth: 3,
    null_move_reduction: 3,
    internal_reduction_depth: 4,
    futility_depth: 6,
    futility_base: 100,
    futility_margin: 100,
    late_move_base: 4,
    reduction_base: 800,
    reduction_slope: 440,
    reduction_check: 1024,
    reduction_history: 1500,
    singular_depth: 6,
    singular_margin: 3,
    check_extension_replies: 1,
    history_bonus: 200,
    check_order: 8000,
    delta_margin: 200,
};
