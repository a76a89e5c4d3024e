//! The search's tunable parameters. Margins are in centipawns, depths in plies, and late move reductions in
//! 1024ths of a ply.
//!
//! Level 20 has one set for Trap Chess and one for ordinary chess. Levels 1 to 19 must not change, so every new
//! technique needs a value in the frozen set that switches it off.

use crate::engine::Level;
use crate::engine::eval::Threats;
use crate::engine::see::PieceValues;
use crate::rules::{BitBoard, Move, Piece, Rules};

/// A depth that no search reaches, used to switch a technique off.
const NEVER: i32 = 999;

/// The name of one search parameter and access to its field, for `lab tune` and `lab match`.
#[derive(Debug, Clone, Copy)]
pub struct TunableParam {
    pub name: &'static str,
    /// The SPSA step: a change just large enough to matter. 0 for a switch or a depth, which `lab tune` does
    /// not vary.
    pub step: i32,
    pub field: fn(&mut SearchParams) -> &mut i32,
}

macro_rules! tuning {
    ($($(#[$doc:meta])* $name:ident: $trap:expr, $orthodox:expr, $frozen:expr, $step:expr;)*) => {
        #[derive(Debug, Clone, PartialEq, Eq)]
        pub struct SearchParams {
            $($(#[$doc])* pub $name: i32,)*
        }

        const TRAP: SearchParams = SearchParams { $($name: $trap,)* };
        const ORTHODOX: SearchParams = SearchParams { $($name: $orthodox,)* };
        const FROZEN: SearchParams = SearchParams { $($name: $frozen,)* };

        pub const PARAMETERS: &[TunableParam] =
            &[$(TunableParam { name: stringify!($name), step: $step, field: |tuning| &mut tuning.$name },)*];
    };
}

// Columns: Trap Chess, ordinary chess, levels 1 to 19, and the step for `lab tune`.
tuning! {
    /// 1 switches on four refinements: x-rays in the attack maps, no repetition across a null move, moves
    /// skipped by futility or delta pruning counting toward a node's bound, and the transposition table
    /// improving the stand-pat value.
    exact: 1, 1, 0, 0;
    /// Piece values for move ordering and pruning.
    pawn: 96, 100, 100, 25;
    knight: 471, 320, 320, 70;
    bishop: 325, 330, 330, 70;
    rook: 418, 500, 500, 70;
    queen: 475, 900, 900, 90;

    /// Half the width of the first aspiration window.
    aspiration: 20, 20, 30, 6;
    /// After failing high, the root is searched again with its depth reduced by up to this many plies.
    aspiration_reduction: 2, 2, 0, 0;
    /// The weight of the correction history, in 128ths.
    correction: 90, 64, 0, 20;
    /// The correction history's bonus for each centipawn of error and ply of depth.
    correction_rate: 4, 2, 0, 1;

    /// Reverse futility pruning: up to this depth, a node returns early if
    /// `evaluation - margin * depth >= beta`.
    reverse_futility_depth: 7, 7, 7, 0;
    reverse_futility_margin: 70, 75, 90, 18;
    /// Added to the reverse futility margin if the king is exposed to checks, and if one of our pieces can be
    /// captured.
    exposed_king_margin: 70, 0, 0, 30;
    doomed_margin: 90, 0, 0, 30;
    /// A transposition table entry up to three plies too shallow still cuts off, if it beats beta by this
    /// margin for each missing ply.
    shallow_entry_margin: 130, 1 << 20, 1 << 20, 30;
    /// 1 to count a node as improving whenever its static evaluation is at least beta.
    improving_at_beta: 1, 0, 0, 0;
    /// 1 to compare the evaluation with that of four plies earlier, if the side was in check two plies earlier.
    improving_after_check: 1, 1, 0, 0;
    /// Razoring: up to this depth, a node drops into quiescence search if
    /// `evaluation + margin * depth <= alpha`.
    razor_depth: 3, 3, 0, 0;
    razor_margin: 399, 280, 0, 70;
    /// Null move pruning: its minimum depth, the margin by which the evaluation must beat beta, and its base
    /// reduction in plies.
    null_move_depth: 3, 3, 3, 0;
    null_move_margin: 70, 0, 0, 25;
    null_move_reduction: 4, 4, 3, 0;
    /// ProbCut: from this depth, a capture that beats beta by the margin in a shallow search ends the node.
    probcut_depth: 5, 5, NEVER, 0;
    probcut_margin: 213, 200, 0, 40;
    /// Internal iterative reduction: from this depth, a node with no transposition table move is searched one
    /// ply less deep.
    internal_reduction_depth: 4, 4, 4, 0;

    /// Quiet checks are exempt from late move and futility pruning if the enemy king has fewer than
    /// `spared_flights + depth` flight squares. In Trap Chess the checking piece can rarely be captured, so a
    /// check that is a blunder in ordinary chess often starts a mate.
    spared_flights: 4, -NEVER, 8, 1;
    /// Futility pruning: up to this depth, quiet moves are skipped if
    /// `evaluation + base + margin * depth <= alpha`.
    futility_depth: 6, 6, 6, 0;
    futility_base: 172, 90, 100, 30;
    futility_margin: 75, 80, 100, 20;
    /// Late move pruning: quiet moves are skipped after `base + slope * depth² / 16` moves, or half as many if
    /// the node is not improving.
    late_move_base: 11, 4, 4, 2;
    late_move_slope: 22, 16, 16, 4;
    /// SEE pruning: up to this depth, a move is skipped if its SEE is below `-margin * depth`.
    exchange_depth: 3, 7, 0, 0;
    exchange_margin: 120, 60, 0, 0;

    /// A late move is reduced by `base + ln(depth) * ln(number) * slope`.
    reduction_base: 881, 800, 800, 200;
    reduction_slope: 526, 440, 440, 70;
    /// Added to the late move reduction in an expected cut node, and in a node that is not improving.
    reduction_cut_node: 1194, 1400, 768, 300;
    reduction_not_improving: 404, 700, 768, 250;
    /// Subtracted from the late move reduction in a PV node, in a former PV node, for a check, and per 16,384
    /// of history.
    reduction_pv: 503, 500, 768, 250;
    reduction_was_pv: 422, 600, 0, 250;
    reduction_check: 786, 900, 1024, 250;
    reduction_history: 949, 1000, 1500, 400;
    /// Subtracted from the late move reduction for captures and promotions.
    reduction_noisy: 1729, 1300, 1 << 20, 300;
    /// Added to the late move reduction if the transposition table's move is a capture or promotion.
    reduction_noisy_table_move: 700, 600, 0, 300;
    /// A reduced move that beats alpha by less than this margin is searched again one ply less deep than usual.
    shallower_margin: 8, 8, 0, 6;
    /// A reduced move that beats alpha by this margin is searched again one ply deeper than usual.
    deeper_margin: 66, 60, 1 << 20, 20;

    /// Hindsight: a reduced node loses another ply if its move lowered the evaluation by more than the margin.
    /// A node reduced by at least `hindsight_reduction` plies regains one if its move raised the evaluation.
    hindsight_margin: 124, 120, 1 << 20, 40;
    hindsight_reduction: 3, 3, NEVER, 0;

    /// Singular extension: from this depth, the transposition table's move is extended if it beats all others
    /// by `margin * depth / 16`.
    singular_depth: 6, 5, 6, 0;
    singular_margin: 27, 24, 48, 8;
    /// A singular move that beats all others by this further margin is extended by two plies.
    double_extension_margin: 27, 25, 1 << 20, 10;
    /// A check that leaves at most this many replies is extended.
    check_extension_replies: 1, 1, 1, 0;

    /// The history bonus per ply of depth: for a quiet move, for a capture, and for the move before a node that
    /// fails low.
    history_bonus: 400, 260, 200, 60;
    capture_bonus: 291, 260, 0, 60;
    fail_low_bonus: 210, 100, 0, 40;
    /// History bonus of a quiet move for each centipawn by which it raised the evaluation.
    evaluation_bonus: 5, 4, 0, 2;
    /// 1 to index the history also by whether a move's origin and destination are attacked.
    threat_history: 1, 1, 0, 0;
    /// The move ordering bonus for a quiet check.
    check_order: 6415, 4000, 8000, 0;

    /// 1 to count a promotion to a knight, or to a rook on an attacked square, as a good move. Unlike a new
    /// queen, such a piece can rarely be captured.
    minor_promotions: 1, 0, 0, 0;
    /// 1 to order the root's moves like those of any other node at first, and then by the nodes that they took.
    root_ordering: 1, 1, 0, 0;

    /// 1 to order, prune and reduce quiet moves by the prior network. A move's score is then the logarithm of
    /// its probability, in 256ths of a doubling, plus its history times `prior_history / 1024`, plus
    /// `prior_killer` for the killer move. This replaces `check_order`.
    prior: 1, 1, 0, 0;
    prior_history: 50, 24, 0, 8;
    prior_killer: 411, 440, 0, 150;
    /// Prior pruning: a quiet move is skipped if its score is below `-(base + slope * depth)`.
    prior_pruning_base: 1106, 1100, 0, 250;
    prior_pruning_slope: 173, 200, 0, 70;
    /// For prior pruning, a move's score is lowered by this many 16ths for each centipawn by which the evaluation
    /// falls short of alpha: for most moves, and for a check.
    prior_shortfall: 61, 70, 0, 20;
    prior_check_shortfall: 19, 20, 0, 10;
    /// For prior pruning, added to a move's score in a node that is improving, and in a PV node.
    prior_improving: 156, 200, 0, 120;
    prior_pv: 272, 300, 0, 150;
    /// In check there is no evaluation, and prior pruning assumes this shortfall.
    prior_evasion_shortfall: 87, 50, 0, 80;
    /// Added to the late move reduction, times `ln(depth + 1)`, for each doubling by which a quiet move's score
    /// is below `-prior_reduction_from`.
    prior_reduction: 136, 150, 0, 50;
    prior_reduction_from: 1030, 900, 0, 250;

    /// 1 to look for a quiet mate in one at every ply of quiescence search, if standing pat does not cut off.
    mate_detection: 1, 0, 0, 0;
    /// Delta pruning: quiescence search skips a capture if `stand pat + gain + margin <= alpha`.
    delta_margin: 189, 170, 200, 50;
    /// The first ply of quiescence search also tries quiet checks if the enemy king has fewer flight squares
    /// than this.
    mating_flights: 1, 0, 0, 0;
    /// When in check, quiescence search stops at this many quiet evasions, since they tend to score alike.
    quiet_evasions: 3, 1, 1, 0;
}

impl SearchParams {
    pub fn of(level: Level, rules: Rules) -> &'static Self {
        match (level == Level::MAX, rules) {
            (false, _) => &FROZEN,
            (true, Rules::Orthodox) => &ORTHODOX,
            (true, Rules::Final | Rules::Original) => &TRAP,
        }
    }

    pub(super) fn spares_checks(&self, threats: &Threats, depth: i32) -> bool {
        (threats.flights(!threats.bitboards.side_to_move).len() as i32) < self.spared_flights + depth
    }

    /// Whether a move promotes to a piece that is hardly ever the best choice. `guarded` holds the squares that
    /// the opponent attacks.
    #[inline(always)]
    pub(super) fn is_poor_promotion(&self, mv: Move, guarded: BitBoard) -> bool {
        match mv.promotion {
            None | Some(Piece::Queen) => false,
            Some(Piece::Knight) => self.minor_promotions == 0,
            Some(Piece::Rook) => self.minor_promotions == 0 || !guarded.has(mv.to),
            Some(_) => true,
        }
    }

    /// The extra pruning margin when a piece (not a pawn) of the side to move can be captured, which makes the
    /// evaluation less reliable.
    #[inline]
    pub(super) fn capturable_piece_margin(&self, threats: &Threats) -> i32 {
        let bitboards = &threats.bitboards;
        let pieces =
            bitboards.sides[bitboards.side_to_move as usize] & !bitboards.pieces[Piece::Pawn as usize];
        if threats.capturable().is_disjoint(pieces) { 0 } else { self.doomed_margin }
    }

    /// The extra reverse futility margin: `capturable_piece_margin`, plus `exposed_king_margin` if the king has
    /// few flight squares and can be checked.
    #[inline]
    pub(super) fn danger_margin(&self, threats: &Threats) -> i32 {
        let is_exposed = self.exposed_king_margin != 0 && threats.is_king_exposed();
        self.capturable_piece_margin(threats) + i32::from(is_exposed) * self.exposed_king_margin
    }

    pub(super) fn piece_values(&self) -> PieceValues {
        PieceValues([self.pawn, self.knight, self.bishop, self.rook, self.queen, PieceValues::CHESS.0[5]])
    }
}
