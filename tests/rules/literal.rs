//! A reference implementation of the rules, written as the manual words them, on a plain array and with no
//! thought for speed.
//!
//! It shares nothing with the crate, not even ordinary move generation: positions come in as FEN and moves go
//! out as UCI.

use std::collections::BTreeSet;

use trapchess::rules::Rules;

/// File and rank, each from 0 to 7.
type Place = (i8, i8);

const STRAIGHT: [Place; 4] = [(1, 0), (-1, 0), (0, 1), (0, -1)];
const DIAGONAL: [Place; 4] = [(1, 1), (1, -1), (-1, 1), (-1, -1)];
const AROUND: [Place; 8] = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)];
const LEAPS: [Place; 8] = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];

#[derive(Clone, Copy, PartialEq)]
struct Man {
    white: bool,
    /// The lower-case FEN letter.
    kind: char,
}

/// A move other than castling.
#[derive(Clone, Copy)]
struct Step {
    from: Place,
    to: Place,
    victim: Option<Place>,
}

#[derive(Clone, Copy)]
struct Picture([[Option<Man>; 8]; 8]);

pub struct Literal {
    rules: Rules,
    picture: Picture,
    white_to_move: bool,
    castling: String,
    en_passant: Option<Place>,
}

fn name((file, rank): Place) -> String {
    format!("{}{}", char::from(b'a' + file as u8), rank + 1)
}

fn on_board((file, rank): Place) -> bool {
    (0..8).contains(&file) && (0..8).contains(&rank)
}

fn forward(white: bool) -> i8 {
    if white { 1 } else { -1 }
}

impl Picture {
    fn at(&self, (file, rank): Place) -> Option<Man> {
        self.0[file as usize][rank as usize]
    }

    fn put(&mut self, (file, rank): Place, man: Option<Man>) {
        self.0[file as usize][rank as usize] = man;
    }

    fn men(&self) -> impl Iterator<Item = (Place, Man)> {
        (0..64).map(|index| (index % 8, index / 8)).filter_map(|place| Some((place, self.at(place)?)))
    }

    /// Rule 3: the squares that a piece attacks, ignoring pins and the trap rule.
    fn attacks(&self, from: Place, man: Man) -> Vec<Place> {
        let pawn = [(-1, forward(man.white)), (1, forward(man.white))];
        let (directions, reach): (&[Place], i8) = match man.kind {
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

    fn is_attacked(&self, place: Place, by_white: bool) -> bool {
        let could_reach = |from: Place| {
            let (files, ranks) = ((from.0 - place.0).abs(), (from.1 - place.1).abs());
            files == 0 || ranks == 0 || files == ranks || files * ranks == 2
        };
        self.men().any(|(from, man)| {
            man.white == by_white && could_reach(from) && self.attacks(from, man).contains(&place)
        })
    }

    fn in_check(&self, white: bool) -> bool {
        let (king, _) = self.men().find(|&(_, man)| man == Man { white, kind: 'k' }).unwrap();
        self.is_attacked(king, !white)
    }

    /// The board after a move. Promotion is ignored, since it does not change what the enemy attacks.
    fn after(mut self, step: Step) -> Self {
        if let Some(victim) = step.victim {
            self.put(victim, None);
        }
        self.put(step.to, self.at(step.from));
        self.put(step.from, None);
        self
    }
}

impl Literal {
    pub fn new(fen: &str, rules: Rules) -> Self {
        let fields: Vec<&str> = fen.split(' ').collect();
        let mut picture = Picture([[None; 8]; 8]);
        for (row, rank) in fields[0].split('/').zip((0..8).rev()) {
            let mut file = 0;
            for letter in row.chars() {
                if letter.is_alphabetic() {
                    let man = Man { white: letter.is_uppercase(), kind: letter.to_ascii_lowercase() };
                    picture.put((file, rank), Some(man));
                }
                file += letter.to_digit(10).unwrap_or(1) as i8;
            }
        }
        let en_passant = match fields[3].as_bytes() {
            [file, rank] => Some(((file - b'a') as i8, (rank - b'1') as i8)),
            _ => None,
        };
        Self { rules, picture, white_to_move: fields[1] == "w", castling: fields[2].to_owned(), en_passant }
    }

    pub fn in_check(&self) -> bool {
        self.picture.in_check(self.white_to_move)
    }

    /// The moves of ordinary chess: first those that are allowed, then those that are not.
    pub fn moves(&self) -> (BTreeSet<String>, BTreeSet<String>) {
        let (mut allowed, mut forbidden) = (self.castlings(), BTreeSet::new());
        for (from, man) in self.picture.men().filter(|(_, man)| man.white == self.white_to_move) {
            for step in self.ordinary_steps(from) {
                let promotes = man.kind == 'p' && [0, 7].contains(&step.to.1);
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
        let men = self.picture.men();
        men.filter(|&(place, man)| man.kind != 'k' && !self.is_free(place, &[]))
            .map(|(place, _)| name(place))
            .collect()
    }

    /// Rules 1 and 4. `asking` holds the pieces whose freedom depends on the answer, to detect a stand-off.
    fn is_allowed(&self, step: Step, asking: &[Place]) -> bool {
        let Some(victim) = step.victim else { return true };
        let is = |place, kind| self.picture.at(place).unwrap().kind == kind;
        // No test for defenders is needed, since a legal king move can only capture an undefended piece.
        let royal = is(step.from, 'k') || is(victim, 'q');
        (self.rules != Rules::Original && royal) || !self.is_free(victim, asking)
    }

    /// Rule 2, with the stand-off: a piece that is reached again in the recursion is free if and only if its
    /// side is to move.
    fn is_free(&self, place: Place, asking: &[Place]) -> bool {
        let white = self.picture.at(place).unwrap().white;
        if asking.contains(&place) {
            return white == self.white_to_move;
        }
        let asking = [asking, &[place]].concat();
        self.ordinary_steps(place).into_iter().any(|step| {
            !self.picture.after(step).is_attacked(step.to, !white) && self.is_allowed(step, &asking)
        })
    }

    /// The piece's moves in ordinary chess if its side were to move, except for capturing the king.
    fn ordinary_steps(&self, from: Place) -> Vec<Step> {
        let picture = &self.picture;
        let man = picture.at(from).unwrap();
        let mut steps = Vec::new();
        for to in picture.attacks(from, man) {
            let victim = match picture.at(to) {
                Some(other) if other.white != man.white && other.kind != 'k' => Some(to),
                None if man.kind != 'p' => None,
                None if self.en_passant == Some(to) && man.white == self.white_to_move => {
                    Some((to.0, from.1))
                }
                _ => continue,
            };
            steps.push(Step { from, to, victim });
        }
        if man.kind == 'p' {
            let reach = if from.1 == if man.white { 1 } else { 6 } { 2 } else { 1 };
            let ahead = (1..=reach).map(|distance| (from.0, from.1 + distance * forward(man.white)));
            steps.extend(ahead.take_while(|&to| picture.at(to).is_none()).map(|to| Step {
                from,
                to,
                victim: None,
            }));
        }
        steps.retain(|&step| !picture.after(step).in_check(man.white));
        steps
    }

    fn castlings(&self) -> BTreeSet<String> {
        let (rank, [short, long]) = if self.white_to_move { (0, ['K', 'Q']) } else { (7, ['k', 'q']) };
        [(short, 5..7, 4..7, 6), (long, 1..4, 2..5, 2)]
            .into_iter()
            .filter(|(right, between, path, _)| {
                self.castling.contains(*right)
                    && between.clone().all(|file| self.picture.at((file, rank)).is_none())
                    && path.clone().all(|file| !self.picture.is_attacked((file, rank), !self.white_to_move))
            })
            .map(|(.., file)| name((4, rank)) + &name((file, rank)))
            .collect()
    }
}
