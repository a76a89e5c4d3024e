//! An exact solver for short forced mates. It does no pruning, so it neither misses a mate nor claims a false
//! one.

use super::move_set::MoveSet;
use super::{BitBoard, Game, Move, Piece, Position, Rank, attacks};

/// The longest mate that the solver looks for, in moves. Each extra move costs about thirty times as much.
const LONGEST: usize = 8;

/// Finds forced mates in positions that continue a given game.
#[derive(Default)]
pub(crate) struct MateSolver {
    /// The keys of the positions that have occurred twice, so that one more occurrence draws.
    repeated: Vec<u64>,
    /// Killer moves, indexed by the number of moves left: the last attack and the last defence that worked.
    /// They are tried first.
    killers: [[Option<Move>; 2]; LONGEST + 1],
    is_stopped: Option<Box<dyn Fn() -> bool>>,
}

impl MateSolver {
    /// A solver that knows which positions would end this game by repetition.
    pub fn after(game: &Game) -> Self {
        let recent = game.positions().iter().rev().take(usize::from(game.position().halfmove_clock()) + 1);
        let mut keys: Vec<u64> = recent.map(Position::key).collect();
        keys.sort_unstable();
        let repeated = keys.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]).collect();
        Self { repeated, ..Self::default() }
    }

    /// Makes the solver give up, and find no more mates, once `is_stopped` returns true.
    pub fn until(self, is_stopped: impl Fn() -> bool + 'static) -> Self {
        Self { is_stopped: Some(Box::new(is_stopped)), ..self }
    }

    /// The quickest mate by the side to move in at most `moves`: its length, and its first move.
    pub fn quickest(&mut self, position: &Position, moves: usize) -> Option<(usize, Move)> {
        (1..=moves.min(LONGEST)).find_map(|length| Some((length, self.attack(position, length)?)))
    }

    /// Whether `mv` mates within `moves`, itself included, against every defence.
    pub fn forces(&mut self, position: &Position, mv: Move, moves: usize) -> bool {
        let (next, moves) = (position.after(mv), moves.min(LONGEST));
        if moves <= 1 {
            return moves == 1 && next.is_checkmate();
        }
        let defences = next.move_set();
        if defences.is_empty() || self.is_drawn(&next) {
            return defences.is_empty() && next.is_check();
        }
        let killer = self.killers[moves][1].filter(|&killer| next.is_legal(killer));
        let holds = killer.into_iter().chain(defences.iter()).find(|&defence| {
            let after = next.after(defence);
            self.is_drawn(&after) || self.attack(&after, moves - 1).is_none()
        });
        self.killers[moves][1] = holds.or(self.killers[moves][1]);
        holds.is_none()
    }

    /// The whole line of a mate that `first` forces within `moves`, against the longest defence.
    pub fn line(&mut self, position: &Position, first: Move, moves: usize) -> Vec<Move> {
        let mut line = vec![first];
        line.extend(self.defence(&position.after(first), moves.saturating_sub(1)));
        line
    }

    /// The rest of a mating line when the defender is to move. Empty unless mate is forced within `moves`.
    pub fn defence(&mut self, position: &Position, moves: usize) -> Vec<Move> {
        let answer = |defence| Some((self.quickest(&position.after(defence), moves)?, defence));
        let answers: Option<Vec<_>> = position.move_set().iter().map(answer).collect();
        match answers.into_iter().flatten().max_by_key(|&((length, _), _)| length) {
            Some(((length, attack), defence)) => {
                [vec![defence], self.line(&position.after(defence), attack, length)].concat()
            }
            None => Vec::new(),
        }
    }

    /// Any move that forces mate within `moves`.
    fn attack(&mut self, position: &Position, moves: usize) -> Option<Move> {
        if self.is_stopped.as_ref().is_some_and(|is_stopped| is_stopped()) {
            return None;
        }
        let set = position.move_set();
        if moves == 1 {
            let mut found = None;
            checks(position, &set, |mv| {
                if found.is_none() && position.after(mv).is_checkmate() {
                    found = Some(mv);
                }
            });
            return found;
        }
        let killer = self.killers[moves][0].filter(|&killer| position.is_legal(killer));
        let found = killer.into_iter().chain(set.iter()).find(|&mv| self.forces(position, mv, moves))?;
        self.killers[moves][0] = Some(found);
        Some(found)
    }

    fn is_drawn(&self, position: &Position) -> bool {
        position.halfmove_clock() >= 100
            || (!self.repeated.is_empty() && self.repeated.contains(&position.key()))
    }
}

/// Visits every move that gives check, and a few that do not.
fn checks(position: &Position, moves: &MoveSet, mut visit: impl FnMut(Move)) {
    let (us, occupied) = (position.side_to_move(), position.occupied());
    let (ours, king) = (position.side(us), position.king(!us));
    let queens = position.pieces(Piece::Queen);
    let sliders = (attacks::straights(king) & (position.pieces(Piece::Rook) | queens))
        | (attacks::diagonals(king) & (position.pieces(Piece::Bishop) | queens));
    let discoverers = (sliders & ours).into_iter().map(|slider| attacks::between(slider, king) & occupied);
    let discoverers =
        discoverers.filter(|pieces| pieces.len() == 1).fold(BitBoard::EMPTY, |all, pieces| all | pieces);
    // Castling lands on our own rook. Promotions and en passant are rare enough to try them all.
    let passed = position.en_passant().map_or(BitBoard::EMPTY, |square| square.bitboard());
    let special = ours | passed;

    for group in moves.groups() {
        let direct = match group.piece {
            Piece::King => BitBoard::EMPTY,
            Piece::Pawn => attacks::pawn(king, !us) | Rank::Eighth.relative_to(us).bitboard(),
            piece => attacks::of(piece, us, king, occupied),
        };
        let may_uncover = !discoverers.is_disjoint(ours & position.pieces(group.piece));
        group.each(if may_uncover { BitBoard::FULL } else { direct | special }, &mut visit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::Rules;

    #[test]
    fn it_finds_every_first_move_of_the_table_of_mates() {
        for row in include_str!("../../tests/rules/data/mates.tsv").lines().skip(1).step_by(4) {
            let [fen, length, firsts] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
            let (position, length) =
                (Position::from_fen(fen, Rules::Final).unwrap(), length.parse().unwrap());
            let mut solver = MateSolver::default();
            let (found, first) = solver.quickest(&position, 3).unwrap();
            let forcing =
                position.legal_moves().into_iter().filter(|&mv| solver.forces(&position, mv, length));
            let mut forcing: Vec<String> = forcing.map(|mv| position.uci(mv)).collect();
            forcing.sort();
            assert_eq!((found, forcing.join(" ").as_str()), (length, firsts), "{fen}");
            let line = solver.line(&position, first, length);
            let end = line.iter().fold(position.clone(), |position, &mv| position.after(mv));
            assert!(line.len() == 2 * length - 1 && end.is_checkmate(), "{fen}");
        }
    }

    #[test]
    fn mates_by_castling_promotion_and_discovery_are_seen() {
        for (fen, mate) in [
            ("4rkr1/4p1p1/8/8/8/8/8/4K2R w K", "O-O#"),
            ("6nr/5Ppk/6pp/8/8/8/8/K7 w", "f8=N#"),
            ("k1K4R/pp6/8/8/8/8/8/8 w", "Kd7#"),
        ] {
            let position = Position::from_fen(fen, Rules::Orthodox).unwrap();
            let (mut mates, set) = (Vec::new(), position.move_set());
            checks(&position, &set, |mv| mates.push(position.san(mv)));
            assert!(mates.iter().any(|san| san == mate), "{fen}: {mates:?}");
        }
    }

    #[test]
    fn the_fifty_move_rule_is_a_defence() {
        let quickest = |clock| {
            let position = Position::from_fen(&format!("k7/8/2K5/8/8/8/8/7R w - - {clock} 90"), Rules::Final);
            MateSolver::default().quickest(&position.unwrap(), 3).map(|(length, _)| length)
        };
        assert_eq!((quickest(0), quickest(99)), (Some(2), None));
    }
}
