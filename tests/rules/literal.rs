//! A reference implementation of the rules, written as the manual words them, on a plain array and with no
//! thought for speed.
//!
//! It shares nothing with the crate, not even ordinary move generation: positions come in as FEN and moves go
//! out as UCI.

use std::collections::BTreeSet;

use trapchess::rules::Rules;

/// File and rank, each from 0 to 7.
type Square = (i8, i8);

const STRAIGHT: [Square; 4] = [(1, 0), (-1, 0), (0, 1), (0, -1)];
const DIAGONAL: [Square; 4] = [(1, 1), (1, -1), (-1, 1), (-1, -1)];
const AROUND: [Square; 8] = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)];
const LEAPS: [Square; 8] = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];

#[derive(Clone, Copy, PartialEq)]
struct Piece {
    white: bool,
    /// The lower-case FEN letter.
    kind: char,
}

/// A move other than castling.
#[derive(Clone, Copy)]
struct PlainMove {
    from: Square,
    to: Square,
    victim: Option<Square>,
}

#[derive(Clone, Copy)]
struct Board([[Option<Piece>; 8]; 8]);

pub struct ReferenceRules {
    rules: Rules,
    board: Board,
    white_to_move: bool,
    castling: String,
    en_passant: Option<Square>,
}

fn name((file, rank): Square) -> String {
    format!("{}{}", char::from(b'a' + file as u8), rank + 1)
}

fn on_board((file, rank): Square) -> bool {
    (0..8).contains(&file) && (0..8).contains(&rank)
}

fn forward(white: bool) -> i8 {
    if white { 1 } else { -1 }
}

impl Board {
    fn at(&self, (file, rank): Square) -> Option<Piece> {
        self.0[file as usize][rank as usize]
    }

    fn put(&mut self, (file, rank): Square, piece: Option<Piece>) {
        self.0[file as usize][rank as usize] = piece;
    }

    fn pieces(&self) -> impl Iterator<Item = (Square, Piece)> {
        (0..64).map(|index| (index % 8, index / 8)).filter_map(|square| Some((square, self.at(square)?)))
    }

    /// Rule 3: the squares that a piece attacks, ignoring pins and the trap rule.
    fn attacks(&self, from: Square, piece: Piece) -> Vec<Square> {
        let pawn = [(-1, forward(piece.white)), (1, forward(piece.white))];
        let (directions, reach): (&[Square], i8) = match piece.kind {
            'p' => (&pawn, 1),
            'n' => (&LEAPS, 1),
            'b' => (&DIAGONAL, 7),
            'r' => (&STRAIGHT, 7),
            'q' => (&AROUND, 7),
            _ => (&AROUND, 1),
        };
        let mut attacked = Vec::new();
        for (files, ranks) in directions {
            for distance in 1..=reach {
                let to = (from.0 + files * distance, from.1 + ranks * distance);
                if on_board(to) {
                    attacked.push(to);
                }
                if !on_board(to) || self.at(to).is_some() {
                    break;
                }
            }
        }
        attacked
    }

    fn is_attacked(&self, square: Square, by_white: bool) -> bool {
        let could_reach = |from: Square| {
            let (files, ranks) = ((from.0 - square.0).abs(), (from.1 - square.1).abs());
            files == 0 || ranks == 0 || files == ranks || files * ranks == 2
        };
        self.pieces().any(|(from, piece)| {
            piece.white == by_white && could_reach(from) && self.attacks(from, piece).contains(&square)
        })
    }

    fn in_check(&self, white: bool) -> bool {
        let (king, _) = self.pieces().find(|&(_, piece)| piece == Piece { white, kind: 'k' }).unwrap();
        self.is_attacked(king, !white)
    }

    /// The board after a move. Promotion is ignored, since it does not change what the enemy attacks.
    fn after(mut self, step: PlainMove) -> Self {
        if let Some(victim) = step.victim {
            self.put(victim, None);
        }
        self.put(step.to, self.at(step.from));
        self.put(step.from, None);
        self
    }
}

impl ReferenceRules {
    pub fn new(fen: &str, rules: Rules) -> Self {
        let fields: Vec<&str> = fen.split(' ').collect();
        let mut board = Board([[None; 8]; 8]);
        for (row, rank) in fields[0].split('/').zip((0..8).rev()) {
            let mut file = 0;
            for letter in row.chars() {
                if letter.is_alphabetic() {
                    let piece = Piece { white: letter.is_uppercase(), kind: letter.to_ascii_lowercase() };
                    board.put((file, rank), Some(piece));
                }
                file += letter.to_digit(10).unwrap_or(1) as i8;
            }
        }
        let en_passant = match fields[3].as_bytes() {
            [file, rank] => Some(((file - b'a') as i8, (rank - b'1') as i8)),
            _ => None,
        };
        Self { rules, board, white_to_move: fields[1] == "w", castling: fields[2].to_owned(), en_passant }
    }

    pub fn in_check(&self) -> bool {
        self.board.in_check(self.white_to_move)
    }

    /// The moves of ordinary chess: first those that are allowed, then those that are not.
    pub fn moves(&self) -> (BTreeSet<String>, BTreeSet<String>) {
        let (mut allowed, mut forbidden) = (self.castlings(), BTreeSet::new());
        for (from, piece) in self.board.pieces().filter(|(_, piece)| piece.white == self.white_to_move) {
            for step in self.ordinary_steps(from) {
                let promotes = piece.kind == 'p' && [0, 7].contains(&step.to.1);
                let endings: &[&str] = if promotes { &["q", "r", "b", "n"] } else { &[""] };
                let is_allowed = self.rules == Rules::Orthodox || self.is_allowed(step, &[]);
                let list = if is_allowed { &mut allowed } else { &mut forbidden };
                list.extend(endings.iter().map(|ending| format!("{}{}{ending}", name(from), name(step.to))));
            }
        }
        (allowed, forbidden)
    }

    /// The trapped pieces of both sides. Kings never count, and under orthodox rules the final rules decide.
    pub fn trapped(&self) -> BTreeSet<String> {
        let pieces = self.board.pieces();
        pieces
            .filter(|&(square, piece)| piece.kind != 'k' && !self.is_free(square, &[]))
            .map(|(square, _)| name(square))
            .collect()
    }

    /// Rules 1 and 4. `asking` holds the pieces whose freedom depends on the answer, to detect a stand-off.
    fn is_allowed(&self, step: PlainMove, asking: &[Square]) -> bool {
        let Some(victim) = step.victim else { return true };
        let is = |square, kind| self.board.at(square).unwrap().kind == kind;
        // No test for defenders is needed, since a legal king move can only capture an undefended piece.
        let royal = is(step.from, 'k') || is(victim, 'q');
        (self.rules != Rules::Original && royal) || !self.is_free(victim, asking)
    }

    /// Rule 2, with the stand-off: a piece that is reached again in the recursion is free if and only if its
    /// side is to move.
    fn is_free(&self, square: Square, asking: &[Square]) -> bool {
        let white = self.board.at(square).unwrap().white;
        if asking.contains(&square) {
            return white == self.white_to_move;
        }
        let asking = [asking, &[square]].concat();
        self.ordinary_steps(square).into_iter().any(|step| {
            !self.board.after(step).is_attacked(step.to, !white) && self.is_allowed(step, &asking)
        })
    }

    /// The piece's moves in ordinary chess if its side were to move, except for capturing the king.
    fn ordinary_steps(&self, from: Square) -> Vec<PlainMove> {
        let board = &self.board;
        let piece = board.at(from).unwrap();
        let mut steps = Vec::new();
        for to in board.attacks(from, piece) {
            let victim = match board.at(to) {
                Some(other) if other.white != piece.white && other.kind != 'k' => Some(to),
                None if piece.kind != 'p' => None,
                None if self.en_passant == Some(to) && piece.white == self.white_to_move => {
                    Some((to.0, from.1))
                }
                _ => continue,
            };
            steps.push(PlainMove { from, to, victim });
        }
        if piece.kind == 'p' {
            let reach = if from.1 == if piece.white { 1 } else { 6 } { 2 } else { 1 };
            let ahead = (1..=reach).map(|distance| (from.0, from.1 + distance * forward(piece.white)));
            steps.extend(ahead.take_while(|&to| board.at(to).is_none()).map(|to| PlainMove {
                from,
                to,
                victim: None,
            }));
        }
        steps.retain(|&step| !board.after(step).in_check(piece.white));
        steps
    }

    fn castlings(&self) -> BTreeSet<String> {
        let (rank, [short, long]) = if self.white_to_move { (0, ['K', 'Q']) } else { (7, ['k', 'q']) };
        [(short, 5..7, 4..7, 6), (long, 1..4, 2..5, 2)]
            .into_iter()
            .filter(|(right, between, path, _)| {
                self.castling.contains(*right)
                    && between.clone().all(|file| self.board.at((file, rank)).is_none())
                    && path.clone().all(|file| !self.board.is_attacked((file, rank), !self.white_to_move))
            })
            .map(|(.., file)| name((4, rank)) + &name((file, rank)))
            .collect()
    }
}
