//! English descriptive notation, as in books before 1980: `P-K4`, `Kt-KB3`, `BxPch`.

use crate::rules::{Move, MoveError, Piece, Position, Square};

const FILES: [&str; 8] = ["QR", "QN", "QB", "Q", "K", "KB", "KN", "KR"];

/// Whether a word can only be descriptive notation, such as `P-K4` or `BxP`.
pub fn is_descriptive(word: &str) -> bool {
    let is_piece = |text: &str| text.starts_with(['K', 'Q', 'R', 'N', 'P']);
    word.split_once(['-', 'x'])
        .is_some_and(|(mover, target)| (is_piece(mover) || mover == "B") && is_piece(target))
}

pub fn parse(position: &Position, word: &str) -> Result<Move, MoveError> {
    let checks = word.ends_with("ch");
    let text = word.trim_end_matches("ch").replace("Kt", "N").replace(['(', ')', '=', '/'], "");
    let is_castling = text.eq_ignore_ascii_case("castles");
    if !is_castling && !text.starts_with(['K', 'Q', 'R', 'B', 'N', 'P']) {
        return position.parse_move(word);
    }
    let named = |&mv: &Move| match position.is_castling(mv) {
        true => is_castling,
        false => names(position, mv).contains(&text),
    };
    let ordinary = position.with_rules(crate::rules::Rules::Orthodox).legal_moves();
    let mut moves: Vec<Move> = ordinary.into_iter().filter(named).collect();
    // Writers omit details when only one of the matching moves is legal, or only one gives check.
    keep_if_any(&mut moves, |mv| position.is_legal(mv));
    keep_if_any(&mut moves, |mv| !checks || position.after(mv).is_check());
    // For names like `QR` and `KN`, take the queen's piece to be the one nearer the a-file.
    let is_winged = matches!(text.as_bytes(), [b'K' | b'Q', b'R' | b'N' | b'B', b'-' | b'x', ..]);
    if is_winged
        && let [one, other] = moves[..]
        && one.from.file() != other.from.file()
    {
        let is_one_nearer = (one.from.file() < other.from.file()) == text.starts_with('Q');
        return Ok(if is_one_nearer { one } else { other });
    }
    match moves[..] {
        [only] => Ok(only),
        [] => Err(MoveError::Impossible { text: word.to_owned(), reason: "no move fits it".to_owned() }),
        _ => {
            let choices = moves.iter().map(|&mv| position.san(mv)).collect();
            Err(MoveError::Ambiguous { text: word.to_owned(), choices })
        }
    }
}

fn keep_if_any(moves: &mut Vec<Move>, test: impl Fn(Move) -> bool) {
    if moves.iter().any(|&mv| test(mv)) {
        moves.retain(|&mv| test(mv));
    }
}

fn letter(piece: Piece) -> String {
    char::from(piece).to_ascii_uppercase().to_string()
}

/// The descriptive names of a square's file, with and without the side, such as `QB` and `B`.
fn files(square: Square) -> [&'static str; 2] {
    let name = FILES[square.file() as usize];
    [name, &name[name.len() - 1..]]
}

/// The descriptive names of the piece on a square, such as `KN`, `QN` and `N`.
fn piece_names(position: &Position, square: Square) -> Vec<String> {
    let Some(piece) = position.piece_on(square) else { return Vec::new() };
    let prefixes = match piece {
        Piece::Pawn => files(square),
        Piece::King | Piece::Queen => ["", ""],
        _ => ["K", "Q"],
    };
    prefixes.into_iter().chain([""]).map(|prefix| format!("{prefix}{}", letter(piece))).collect()
}

/// Every way to write a move in descriptive notation.
fn names(position: &Position, mv: Move) -> Vec<String> {
    let rank = mv.to.rank().relative_to(position.side_to_move());
    let targets: Vec<String> = match position.victim(mv) {
        Some(victim) => piece_names(position, victim).iter().map(|name| format!("x{name}")).collect(),
        None => files(mv.to).map(|file| format!("-{file}{rank}")).into(),
    };
    let promotion = mv.promotion.map(letter).unwrap_or_default();
    let movers = piece_names(position, mv.from);
    let pairs = movers.iter().flat_map(|mover| targets.iter().map(move |target| (mover, target)));
    pairs.map(|(mover, target)| format!("{mover}{target}{promotion}")).collect()
}
