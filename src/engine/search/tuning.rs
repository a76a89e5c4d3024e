//! The search's numbers, in one place. Margins are in centipawns, depths in plies, and reductions in 1024ths
//! of a ply.
//!
//! Level 20 has one set for Trap Chess and one for ordinary chess. The lower levels must stay the players that
//! they are, so a new technique needs a frozen number that switches it off.

use crate::engine::Level;
use crate::engine::eval::Threats;
use crate::engine::exchange::Worths;
use crate::rules::{Piece, Rules};

/// No search is this deep.
const NEVER: i32 = 999;

/// One of the numbers, for the tools that vary them.
#[derive(Debug, Clone, Copy)]
pub struct Parameter {
    pub name: &'static str,
    /// A change that is just large enough to matter. 0 for a switch or a depth, which `lab tune` leaves alone.
    pub step: i32,
    pub field: fn(&mut Tuning) -> &mut i32,
}

macro_rules! tuning {
    ($($(#[$doc:meta])* $name:ident: $trap:expr, $orthodox:expr, $frozen:expr, $step:expr;)*) => {
        #[derive(Debug, Clone, PartialEq, Eq)]
        pub struct Tuning {
            $($(#[$doc])* pub $name: i32,)*
        }

        const TRAP: Tuning = Tuning { $($name: $trap,)* };
        const ORTHODOX: Tuning = Tuning { $($name: $orthodox,)* };
        const FROZEN: Tuning = Tuning { $($name: $frozen,)* };

        pub const PARAMETERS: &[Parameter] =
            &[$(Parameter { name: stringify!($name), step: $step, field: |tuning| &mut tuning.$name },)*];
    };
}

// Columns: Trap Chess, ordinary chess, levels 1 to 19, and the step for `lab tune`.
tuning! {
    /// 1 to see discovered checks and escapes that a line piece covers, to find no repetition across a pass, to
    /// count pruned moves in a node's bound, and to let the table improve on standing pat.
    exact: 1, 1, 0, 0;
    /// What each piece is worth to ordering and pruning.
    pawn: 96, 100, 100, 25;
    knight: 471, 320, 320, 70;
    bishop: 325, 330, 330, 70;
    rook: 418, 500, 500, 70;
    queen: 475, 900, 900, 90;

    /// Half the first aspiration window.
    aspiration: 20, 20, 30, 6;
    /// After failing high, the root is searched up to this much less deep.
    aspiration_reduction: 2, 2, 0, 0;
    /// How much the evaluation is corrected by its past errors, in 128ths.
    correction: 36, 64, 0, 20;

    /// A node this shallow returns its evaluation if that beats beta by the margin for each ply.
    reverse_futility_depth: 7, 7, 7, 0;
    reverse_futility_margin: 68, 75, 90, 18;
    /// The margin is this much wider if the king is short of flights and can be checked, and if a piece can be taken.
    exposed_king_margin: 70, 0, 0, 30;
    doomed_margin: 90, 0, 0, 30;
    /// A node ends if a search up to three plies too shallow beat beta by this much for each ply that it lacks.
    shallow_entry_margin: 130, 1 << 20, 1 << 20, 30;
    /// 1 to treat an evaluation that beats beta as one that has risen.
    improving_at_beta: 1, 0, 0, 0;
    /// A node this shallow is left to quiescence if it is below alpha by the margin for each ply.
    razor_depth: 3, 3, 0, 0;
    razor_margin: 399, 280, 0, 70;
    /// Passing is tried from this depth, and searched this much less deep, if the evaluation beats beta by the margin.
    null_move_depth: 3, 3, 3, 0;
    null_move_margin: 70, 0, 0, 25;
    null_move_reduction: 4, 4, 3, 0;
    /// From this depth, a capture that beats beta by the margin in a shallow search ends the node.
    probcut_depth: 5, 5, NEVER, 0;
    probcut_margin: 213, 200, 0, 40;
    /// From this depth, a node with no table move is searched one ply less.
    internal_reduction_depth: 4, 4, 4, 0;

    /// No quiet check is pruned as late or futile if the king has fewer flights than this plus the depth.
    /// In Trap Chess the checking piece can rarely be taken, so what is a blunder in chess often starts a mate.
    spared_flights: 4, -NEVER, 8, 1;
    /// Quiet moves this shallow are skipped if the evaluation is this far below alpha.
    futility_depth: 6, 6, 6, 0;
    futility_base: 190, 90, 100, 30;
    futility_margin: 75, 80, 100, 20;
    /// Quiet moves are skipped after this many plus the slope, in 16ths, times the square of the depth.
    late_move_base: 9, 4, 4, 2;
    late_move_slope: 22, 16, 16, 4;
    /// A quiet move this shallow is skipped if its history is below 0 by the margin for each ply.
    history_pruning_depth: 4, 4, 0, 0;
    history_pruning_margin: 2582, 2500, 0, 700;
    /// A move this shallow is skipped if it loses more by exchange than the margin for each ply.
    exchange_depth: 3, 7, 0, 0;
    exchange_margin: 120, 60, 0, 0;

    /// A late move is reduced by `base + ln(depth) * ln(number) * slope`.
    reduction_base: 808, 800, 800, 200;
    reduction_slope: 600, 440, 440, 70;
    /// It is reduced this much more where a cut-off is expected, and where the evaluation has not risen.
    reduction_cut_node: 1400, 1400, 768, 300;
    reduction_not_improving: 350, 700, 768, 250;
    /// And this much less on the principal variation, where it once was, for a check, and for 16,384 of history.
    reduction_pv: 330, 500, 768, 250;
    reduction_was_pv: 465, 600, 0, 250;
    reduction_check: 1182, 900, 1024, 250;
    reduction_history: 1700, 1900, 1500, 400;
    /// Captures and promotions are reduced this much less than quiet moves.
    reduction_noisy: 1634, 1300, 1 << 20, 300;
    /// A reduced move that beats the best so far by this much is searched again one ply deeper than usual.
    deeper_margin: 66, 60, 1 << 20, 20;

    /// A reduced node goes a ply less deep if its move lost this much by the evaluation. One reduced by this many
    /// plies goes a ply deeper if its move gained.
    hindsight_margin: 124, 120, 1 << 20, 40;
    hindsight_reduction: 3, 3, NEVER, 0;

    /// From this depth, a table move that beats all others by the margin, in 16ths for each ply, is extended.
    singular_depth: 5, 5, 6, 0;
    singular_margin: 27, 24, 48, 8;
    /// If it beats them by this much more, it is extended twice.
    double_extension_margin: 27, 25, 1 << 20, 10;
    /// A check that leaves at most this many replies is extended.
    check_extension_replies: 1, 1, 1, 0;

    /// History bonus for each ply of depth: of a quiet move, of a capture, and of the move before a node that
    /// fails low.
    history_bonus: 400, 260, 200, 60;
    capture_bonus: 291, 260, 0, 60;
    fail_low_bonus: 210, 100, 0, 40;
    /// History bonus of a quiet move for each centipawn by which it raised the evaluation.
    evaluation_bonus: 5, 4, 0, 2;
    /// 1 to keep histories apart by whether a move leaves or enters an attacked square.
    threat_history: 1, 1, 0, 0;
    /// Ordering bonus of a quiet check.
    check_order: 6415, 4000, 8000, 2500;
    /// And of a quiet move that attacks a queen, or a piece with no escape.
    trap_order: 7546, 0, 0, 2500;

    /// Quiescence skips a capture that stays this far below alpha.
    delta_margin: 189, 170, 200, 50;
    /// Its first ply also tries quiet checks against a king with fewer flights than this.
    mating_flights: 1, 0, 0, 0;
    /// It stops trying quiet ways out of check after this many, since they are much alike.
    quiet_evasions: 2, 1, 1, 0;
}

impl Tuning {
    pub fn of(level: Level, rules: Rules) -> &'static Self {
        match (level == Level::MAX, rules) {
            (false, _) => &FROZEN,
            (true, Rules::Orthodox) => &ORTHODOX,
            (true, Rules::Final | Rules::Original) => &TRAP,
        }
    }

    pub(super) fn spares_checks(&self, threats: &Threats, depth: i32) -> bool {
        (threats.flights(!threats.diagram.side_to_move).len() as i32) < self.spared_flights + depth
    }

    /// How much less the evaluation is to be trusted because a piece of the side to move can be taken.
    #[inline]
    pub(super) fn doubt_of_doomed(&self, threats: &Threats) -> i32 {
        let diagram = &threats.diagram;
        let pieces = diagram.sides[diagram.side_to_move as usize] & !diagram.pieces[Piece::Pawn as usize];
        if threats.doomed().is_disjoint(pieces) { 0 } else { self.doomed_margin }
    }

    /// The same, and because its king is short of flights and can be checked.
    #[inline]
    pub(super) fn doubt(&self, threats: &Threats) -> i32 {
        let is_exposed = self.exposed_king_margin != 0 && threats.is_king_exposed();
        self.doubt_of_doomed(threats) + i32::from(is_exposed) * self.exposed_king_margin
    }

    pub(super) fn worths(&self) -> Worths {
        Worths([self.pawn, self.knight, self.bishop, self.rook, self.queen, Worths::CHESS.0[5]])
    }
}
