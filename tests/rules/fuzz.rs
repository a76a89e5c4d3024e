//! Seeded fuzzing of the FEN and move parsers: no text may panic, and what is accepted must be sound.
//!
//! The inputs are valid texts with a few edits, which get much further than noise does.

use fastrand::Rng;
use trapchess::rules::{Game, Pgn, Position, Rules};

use crate::properties::assert_agrees_with_literal_rules;
use crate::random_game;

const FENS: [&str; 6] = [
    "rnbqkbnr/ppp1p1pp/8/3pPp2/8/8/PPPP1PPP/RNBQKBNR w KQkq f6 0 3",
    "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1",
    "8/8/8/2k5/3Pp3/8/8/4K2R b K d3 99 65535",
    "1r2k1r1/8/8/8/8/8/8/1R3KR1 w GBgb - 0 1",
    "8/8/1k6/K2pP2r/8/8/8/8 w - d6",
    "QQQ3qk/QQQ3qq/QQQ3qq/6qq/QQ4qq/QQ4qq/QQ4qq/K5qq w - - 100 1",
];
const ALPHABET: &str = "KQRBNPkqrbnpabcdefgh0123456789wWxO/-=+#.:_,{}$  \t\n\0\"é–…♞\u{feff}";

pub fn mutate(text: &str, rng: &mut Rng) -> String {
    let mut letters: Vec<char> = text.chars().collect();
    for _ in 0..rng.usize(1..4) {
        let new = rng.choice(ALPHABET.chars().collect::<Vec<_>>()).unwrap();
        let (here, there) = (rng.usize(..=letters.len()), rng.usize(..letters.len().max(1)));
        match rng.u8(..8) {
            _ if here == letters.len() => letters.push(new),
            0 => letters.insert(here, new),
            1 => drop(letters.remove(here)),
            2 => letters.truncate(here),
            3..=5 => letters.swap(here, there),
            _ => letters[here] = new,
        }
    }
    letters.into_iter().collect()
}

fn fuzz_fens(seed: u64, rounds: usize) {
    let mut rng = Rng::with_seed(seed);
    let mut accepted = 0;
    for _ in 0..rounds {
        let text = mutate(rng.choice(FENS).unwrap(), &mut rng);
        let Ok(position) = Position::from_fen(&text, rng.choice(Rules::ALL).unwrap()) else { continue };
        accepted += 1;
        assert_eq!(Position::from_fen(&position.fen(), position.rules()).as_ref(), Ok(&position), "{text}");
        // The reference implementation does not support Chess960 castling.
        if position.fen().split(' ').nth(2) == Some("-") {
            assert_agrees_with_literal_rules(&position);
        }
        let game = random_game(position, 4, &mut rng);
        assert_eq!(Game::from_uci(game.start().clone(), &game.uci()).as_ref(), Ok(&game), "{text}");
        assert!(Pgn::new(&game).to_string().ends_with("\n\n"));
    }
    assert!(accepted > rounds / 50, "only {accepted} texts got past the parser");
}

fn fuzz_moves(seed: u64, rounds: usize) {
    let mut rng = Rng::with_seed(seed);
    let mut accepted = 0;
    for _ in 0..rounds {
        let mut game =
            random_game(crate::position(rng.choice(&FENS[..4]).unwrap()), rng.usize(..3), &mut rng);
        let position = game.position().clone();
        let Some(mv) = rng.choice(position.legal_moves()) else { continue };
        let text = mutate(&if rng.bool() { position.san(mv) } else { position.uci(mv) }, &mut rng);
        for mv in [position.parse_move(&text), position.parse_uci(&text)].into_iter().flatten() {
            accepted += 1;
            assert!(position.is_orthodox(mv), "{text} in {position:?}");
        }
        let plies = game.len();
        if let Err(error) = game.push_line(&text) {
            assert!(error.ply > plies && error.ply == game.len() + 1, "{text} in {position:?}");
        }
    }
    assert!(accepted > rounds / 50, "only {accepted} texts got past the parser");
}

#[test]
fn any_fen_is_refused_or_playable() {
    fuzz_fens(1, 4_000);
}

#[test]
fn any_move_is_refused_or_possible() {
    fuzz_moves(2, 4_000);
}

#[test]
#[ignore = "needs an optimised build"]
fn fuzz_at_length() {
    fuzz_fens(3, 500_000);
    fuzz_moves(4, 500_000);
}
