//! Solves one ending, given the tables of the endings that it can turn into.
//!
//! Positions with the same pawn squares form a slice, and slices are solved with the most advanced pawns first.
//! So every capture and pawn move is an exit to a position that is already solved, and all other moves stay in
//! the slice. Each slice is solved twice: for the distance to mate, and for the distance to an exit.

use super::quiet;
use super::retreat::{Cell, spread};
use super::stock::{PROMOTIONS, Stock, entry_of};
use crate::engine::tablebase::{Ending, Entry, FIFTY_MOVES, Layout, Setup};
use crate::rules::{BitBoard, Move, Piece, PlacedPiece, Position, Rank, Rules, Square, attacks};

/// The ending's entries in index order. An illegal position repeats the previous entry, which compresses best.
pub fn solve(rules: Rules, ending: Ending, stock: &Stock) -> Vec<Entry> {
    let layout = Layout::of(ending);
    let mut entries = vec![Entry::DRAW; layout.size()];
    let slice = if layout.has_pawns() { 2 << layout.mover_shift } else { layout.size() };
    let mut bases: Vec<usize> = (0..layout.size()).step_by(slice).collect();
    bases.sort_by_key(|&base| steps_to_go(&layout.setup(base)));

    for base in bases {
        let look_up = |setup: Setup| match setup.locate() {
            None => Entry::DRAW,
            Some((table, index)) => (if table == ending { &entries } else { stock.table(table) })[index],
        };
        let cells = |index| first_cells(rules, &layout.setup(index), &look_up);
        let (mut mates, mut zeroings): (Vec<Cell>, Vec<Cell>) = (base..base + slice).map(cells).unzip();
        let are_alike = mates == zeroings;
        spread(&layout, base, &mut mates, u8::MAX);
        if are_alike {
            zeroings.copy_from_slice(&mates);
        } else {
            spread(&layout, base, &mut zeroings, FIFTY_MOVES);
        }

        let mut last = Entry::DRAW;
        for ((entry, mate), zeroing) in entries[base..].iter_mut().zip(mates).zip(zeroings) {
            if mate != Cell::NO_POSITION {
                let zeroing = zeroing.decided().unwrap_or(Entry::SPOILED);
                last = mate.decided().map_or(Entry::DRAW, |mate| Entry::decided(mate, zeroing));
            }
            *entry = last;
        }
    }
    entries
}

fn steps_to_go(setup: &Setup) -> usize {
    let pawns = setup.men.iter().filter(|man| man.piece == Piece::Pawn);
    pawns.map(|pawn| pawn.square.rank().relative_to(!pawn.color) as usize).sum()
}

/// A position's initial cells for distance to mate and distance to zeroing, from its captures and pawn moves
/// alone.
#[inline]
fn first_cells(rules: Rules, setup: &Setup, look_up: &impl Fn(Setup) -> Entry) -> (Cell, Cell) {
    if !quiet::is_position(setup) {
        return (Cell::NO_POSITION, Cell::NO_POSITION);
    }
    let (moves, exit) = survey(rules, setup, look_up);
    let cell = |distance| if exit.is_win() { Cell::won(distance) } else { Cell::in_danger(moves, distance) };
    match exit.mate() {
        None => (Cell::SAFE, Cell::SAFE),
        Some(mate) if exit.zeroing() == Entry::SPOILED => (cell(mate), Cell::SAFE),
        Some(mate) => (cell(mate), cell(exit.zeroing())),
    }
}

/// The number of a position's reversible moves, and the best entry among its captures and pawn moves.
#[inline]
fn survey(rules: Rules, setup: &Setup, look_up: &impl Fn(Setup) -> Entry) -> (u8, Entry) {
    let occupied = quiet::occupied(setup);
    let enemy = |man: &&PlacedPiece| man.color != setup.mover;
    let prey =
        setup.men[2..].iter().filter(enemy).fold(BitBoard::EMPTY, |all, man| all | man.square.bitboard());
    let has_enemy_pawn = setup.men.iter().filter(enemy).any(|man| man.piece == Piece::Pawn);
    let position = || Position::of_men(&setup.men, setup.mover, rules).expect("the setup is a position");
    let (mut moves, mut best) = (0, Entry::MATED);

    for (slot, man) in setup.men.iter().enumerate().filter(|(_, man)| !enemy(man)) {
        let (reach, safe) = (quiet::reach(man, occupied), quiet::safe_squares(setup, man, occupied));
        let mut exits = reach & prey;
        if man.piece == Piece::Pawn {
            exits |= pushes(man, occupied);
        } else {
            moves += (reach & safe & !occupied).len() as u8;
        }
        for to in exits & safe {
            // A double step may allow a capture en passant.
            let needs_rules = prey.has(to) || (has_enemy_pawn && (to as u8).abs_diff(man.square as u8) == 16);
            let position = needs_rules.then(position);
            for promotion in promotions(man, to) {
                let mv = Move { from: man.square, to, promotion };
                let entry = match &position {
                    Some(position) if !position.is_legal(mv) => None,
                    Some(position) => entry_of(&position.after(mv), look_up),
                    None => Some(look_up(after_push(setup, slot, mv))),
                };
                best = entry.map_or(best, |entry| best.or(entry.before(true)));
            }
        }
    }
    let is_stalemate = moves == 0 && best == Entry::MATED && !position().is_check();
    (moves, if is_stalemate { Entry::DRAW } else { best })
}

fn pushes(pawn: &PlacedPiece, occupied: BitBoard) -> BitBoard {
    let step = |from| attacks::ahead(from, pawn.color) & !occupied;
    let once = step(pawn.square.bitboard());
    once | step(once & Rank::Third.relative_to(pawn.color).bitboard())
}

fn promotions(man: &PlacedPiece, to: Square) -> impl Iterator<Item = Option<Piece>> {
    let promotes = man.piece == Piece::Pawn && to.rank() == Rank::Eighth.relative_to(man.color);
    PROMOTIONS.into_iter().take(if promotes { 4 } else { 1 }).map(move |piece| promotes.then_some(piece))
}

fn after_push(setup: &Setup, slot: usize, mv: Move) -> Setup {
    let mut next = setup.clone();
    (next.men[slot].square, next.men[slot].piece) = (mv.to, mv.promotion.unwrap_or(Piece::Pawn));
    next.mover = !setup.mover;
    next
}
