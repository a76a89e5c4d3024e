//! An exhaustive search for a short mate.
//!
//! When one side is far ahead nearly every move wins, and pruning can hide the quiet move that would end the
//! game at once.

use super::Search;
use crate::rules::{Move, Position};

/// The longest mate looked for, in moves.
pub(super) const SHORT_MATE: i32 = 3;

impl Search<'_> {
    /// Whether `mv` mates within `moves` moves, itself included, against every defence.
    pub(super) fn forces_mate(&mut self, position: &Position, mv: Move, moves: i32, ply: usize) -> bool {
        let child = position.after(mv);
        if moves == 1 && !child.is_check() {
            return false;
        }
        let key = self.key(&child);
        if self.visit(ply + 1) || self.is_draw(&child, key, ply + 1) {
            return false;
        }
        let defences = child.move_set();
        if defences.is_empty() || moves == 1 {
            return defences.is_empty() && child.is_check();
        }
        self.keys.push(key);
        let is_forced =
            defences.iter().all(|defence| self.has_mate(&child.after(defence), moves - 1, ply + 2));
        self.keys.pop();
        is_forced
    }

    fn has_mate(&mut self, position: &Position, moves: i32, ply: usize) -> bool {
        let key = self.key(position);
        if self.visit(ply) || self.is_draw(position, key, ply) {
            return false;
        }
        self.keys.push(key);
        let found = position.move_set().iter().any(|mv| self.forces_mate(position, mv, moves, ply));
        self.keys.pop();
        found
    }
}
