//! Solves one ending, given the tables of the endings that it can turn into.
//!
//! Positions with the same pawn squares form a slice, and slices are solved with the most advanced pawns first.
//! So every capture and pawn move is an exit to a position that is already solved, and all other moves stay in
//! the slice. Each slice is solved twice: for the distance to mate, and for the distance to an exit.

use super::legality;
use super::retrograde::{RetrogradeCell, propagate};
use super::solved::{PROMOTIONS, SolvedTables, entry_of};
use crate::engine::tablebase::{Ending, FIFTY_MOVES, IndexLayout, PieceList, TablebaseEntry};
use crate::rules::{BitBoard, Move, Piece, PlacedPiece, Position, Rank, Rules, Square, attacks};

/// The ending's entries in index order. An illegal position repeats the previous entry, which compresses best.
pub fn solve(rules: Rules, ending: Ending, solved: &SolvedTables) -> Vec<TablebaseEntry> {
    let layout = IndexLayout::of(ending);
    let mut entries = vec![TablebaseEntry::DRAW; layout.size()];
    let slice = if layout.has_pawns() { 2 << layout.mover_shift } else { layout.size() };
    let mut bases: Vec<usize> = (0..layout.size()).step_by(slice).collect();
    bases.sort_by_key(|&base| steps_to_go(&layout.setup(base)));

    for base in bases {
        let look_up = |setup: PieceList| match setup.locate() {
            None => TablebaseEntry::DRAW,
            Some((table, index)) => (if table == ending { &entries } else { solved.table(table) })[index],
        };
        let cells = |index| first_cells(rules, &layout.setup(index), &look_up);
        let (mut mates, mut zeroings): (Vec<RetrogradeCell>, Vec<RetrogradeCell>) =
            (base..base + slice).map(cells).unzip();
        let are_alike = mates == zeroings;
        propagate(&layout, base, &mut mates, u8::MAX);
        if are_alike {
            zeroings.copy_from_slice(&mates);
        } else {
            propagate(&layout, base, &mut zeroings, FIFTY_MOVES);
        }

        let mut last = TablebaseEntry::DRAW;
        for ((entry, mate), zeroing) in entries[base..].iter_mut().zip(mates).zip(zeroings) {
            if mate != RetrogradeCell::NO_POSITION {
                let zeroing = zeroing.decided().unwrap_or(TablebaseEntry::CURSED);
                last = mate
                    .decided()
                    .map_or(TablebaseEntry::DRAW, |mate| TablebaseEntry::decided(mate, zeroing));
            }
            *entry = last;
        }
    }
    entries
}

fn steps_to_go(setup: &PieceList) -> usize {
    let pawns = setup.pieces.iter().filter(|placed| placed.piece == Piece::Pawn);
    pawns.map(|pawn| pawn.square.rank().relative_to(!pawn.color) as usize).sum()
}

/// A position's initial cells for distance to mate and distance to zeroing, from its captures and pawn moves
/// alone.
#[inline]
fn first_cells(
    rules: Rules,
    setup: &PieceList,
    look_up: &impl Fn(PieceList) -> TablebaseEntry,
) -> (RetrogradeCell, RetrogradeCell) {
    if !legality::is_position(setup) {
        return (RetrogradeCell::NO_POSITION, RetrogradeCell::NO_POSITION);
    }
    let (moves, exit) = scan_moves(rules, setup, look_up);
    let cell = |distance| {
        if exit.is_win() { RetrogradeCell::won(distance) } else { RetrogradeCell::in_danger(moves, distance) }
    };
    match exit.mate() {
        None => (RetrogradeCell::SAFE, RetrogradeCell::SAFE),
        Some(mate) if exit.zeroing() == TablebaseEntry::CURSED => (cell(mate), RetrogradeCell::SAFE),
        Some(mate) => (cell(mate), cell(exit.zeroing())),
    }
}

/// The number of a position's reversible moves, and the best entry among its captures and pawn moves.
#[inline]
fn scan_moves(
    rules: Rules,
    setup: &PieceList,
    look_up: &impl Fn(PieceList) -> TablebaseEntry,
) -> (u8, TablebaseEntry) {
    let occupied = legality::occupied(setup);
    let enemy = |placed: &&PlacedPiece| placed.color != setup.mover;
    let prey = setup.pieces[2..]
        .iter()
        .filter(enemy)
        .fold(BitBoard::EMPTY, |all, placed| all | placed.square.bitboard());
    let has_enemy_pawn = setup.pieces.iter().filter(enemy).any(|placed| placed.piece == Piece::Pawn);
    let position =
        || Position::from_pieces(&setup.pieces, setup.mover, rules).expect("the setup is a position");
    let (mut moves, mut best) = (0, TablebaseEntry::MATED);

    for (slot, placed) in setup.pieces.iter().enumerate().filter(|(_, placed)| !enemy(placed)) {
        let (reach, safe) =
            (legality::reach(placed, occupied), legality::safe_squares(setup, placed, occupied));
        let mut exits = reach & prey;
        if placed.piece == Piece::Pawn {
            exits |= pushes(placed, occupied);
        } else {
            moves += (reach & safe & !occupied).len() as u8;
        }
        for to in exits & safe {
            // A double step may allow a capture en passant.
            let needs_rules =
                prey.has(to) || (has_enemy_pawn && (to as u8).abs_diff(placed.square as u8) == 16);
            let position = needs_rules.then(position);
            for promotion in promotions(placed, to) {
                let mv = Move { from: placed.square, to, promotion };
                let entry = match &position {
                    Some(position) if !position.is_legal(mv) => None,
                    Some(position) => entry_of(&position.after(mv), look_up),
                    None => Some(look_up(after_push(setup, slot, mv))),
                };
                best = entry.map_or(best, |entry| best.or(entry.before(true)));
            }
        }
    }
    let is_stalemate = moves == 0 && best == TablebaseEntry::MATED && !position().is_check();
    (moves, if is_stalemate { TablebaseEntry::DRAW } else { best })
}

fn pushes(pawn: &PlacedPiece, occupied: BitBoard) -> BitBoard {
    let step = |from| attacks::ahead(from, pawn.color) & !occupied;
    let once = step(pawn.square.bitboard());
    once | step(once & Rank::Third.relative_to(pawn.color).bitboard())
}

fn promotions(placed: &PlacedPiece, to: Square) -> impl Iterator<Item = Option<Piece>> {
    let promotes = placed.piece == Piece::Pawn && to.rank() == Rank::Eighth.relative_to(placed.color);
    PROMOTIONS.into_iter().take(if promotes { 4 } else { 1 }).map(move |piece| promotes.then_some(piece))
}

fn after_push(setup: &PieceList, slot: usize, mv: Move) -> PieceList {
    let mut next = setup.clone();
    next.pieces[slot].square = mv.to;
    next.pieces[slot].piece = mv.promotion.unwrap_or(Piece::Pawn);
    next.mover = !setup.mover;
    next
}
