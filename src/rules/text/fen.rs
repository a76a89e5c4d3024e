//! Finds the fields of a FEN in what surrounds it: a label, a tag, quotes, a link, EPD's operations.

use super::epd;
use super::word::MAX_WORD_BYTES;

/// The characters besides whitespace that can separate FEN fields, in a link or in prose.
const GAPS: &str = "_+\"'`“”„‘’«»*()[]<>{}=:,\u{feff}\u{200b}";
/// The characters that end a FEN, such as those before EPD operations or the next parameter of a link.
const ENDS: [char; 7] = [';', '&', '?', '#', ']', '}', '<'];

/// The fields of a FEN as written. Missing fields are `None`.
#[derive(Debug, Default)]
pub struct FenText {
    pub board: String,
    /// The side to move: `w` or `b`.
    pub side: Option<char>,
    pub castling: Option<String>,
    pub en_passant: Option<String>,
    /// The halfmove clock and the move number, from their fields or from EPD's `hmvc` and `fmvn`.
    pub counters: Vec<String>,
    /// The words after the fields, unless they are EPD's operations.
    pub rest: Vec<String>,
}

impl FenText {
    /// Finds a FEN in `text`. `None` if nothing in the text resembles a board.
    pub fn find(text: &str) -> Option<Self> {
        let text = plain(text);
        let is_gap = |c: char| c.is_whitespace() || GAPS.contains(c);
        let slashes = |word: &&str| word.matches('/').count();
        let words = || text.split(|c| is_gap(c) || ENDS.contains(&c));
        let most = words().map(|word| slashes(&word)).max().filter(|&most| most > 0)?;
        let board = words()
            .find(|word| has_eight_ranks(word))
            .or_else(|| words().find(|word| slashes(word) == most))?;
        let tail = text.split_once(board)?.1;
        let fields = tail.split(ENDS).next()?.trim_end().trim_end_matches('.');
        let mut words = fields.split(is_gap).filter(|word| !word.is_empty()).peekable();

        let mut fen = Self { board: without_address(board.trim_end_matches(['/', '.'])), ..Self::default() };
        fen.side = words.next_if(|word| side(word).is_some()).and_then(side);
        while words.next_if(|word| is_filler(word)).is_some() {}
        fen.castling = words.next_if(|word| is_castling(word) && !epd::is_standard(word)).map(str::to_owned);
        fen.en_passant = words.next_if(|word| is_dash(word) || is_square(word)).map(str::to_ascii_lowercase);
        while let Some(counter) = words.next_if(|word| fen.counters.len() < 2 && is_counter(word)) {
            fen.counters.push(counter.to_owned());
        }
        let unread = &tail[words.peek().map_or(fields.len(), |word| offset(word, tail))..];
        let has_all_fields = fen.castling.is_some() && fen.en_passant.is_some();
        let operations: Vec<_> = epd::operations(unread, has_all_fields).collect();
        if operations.is_empty() {
            fen.rest = words.map(str::to_owned).collect();
        } else if fen.counters.is_empty() {
            let operand = |opcode| {
                let operation = operations.iter().find(|operation| operation.opcode == opcode)?;
                Some(operation.operands.split_whitespace().next()?.trim_matches(is_gap))
            };
            fen.counters =
                [operand("hmvc").unwrap_or("0"), operand("fmvn").unwrap_or("1")].map(str::to_owned).into();
        }
        fen.castling.take_if(|field| is_dash(field));
        fen.en_passant.take_if(|field| is_dash(field));
        Some(fen)
    }

    /// If the line starts with a FEN, possibly after a label, the length in bytes up to the FEN's end, and
    /// whether that includes EPD's operations. Moves may follow it.
    pub fn length_in(line: &str) -> Option<(usize, bool)> {
        let mut words = line.split_inclusive(char::is_whitespace).scan(0, |end, word| {
            *end += word.len();
            Some((word.trim(), *end))
        });
        let (board, mut end) = words.by_ref().take(16).find(|(word, _)| holds_board(word))?;
        let label = line[..end].trim_end().strip_suffix(board)?.trim_end();
        // A FEN in a comment, or in a tag such as `CurrentPosition`, is not the game's starting position.
        let is_tag = label.starts_with('[') && !label.contains(']') && board.starts_with('"');
        let is_other_tag = is_tag && !label.eq_ignore_ascii_case("[fen");
        let is_comment = board.starts_with('{') && !board.starts_with("{\"");
        if is_other_tag || is_comment || label.contains(['{', ';', '"', '.']) {
            return None;
        }
        let mut fields = 0;
        for (written, word_end) in words.filter(|(word, _)| !word.is_empty()) {
            if written.len() > MAX_WORD_BYTES {
                break;
            }
            let start = offset(written, line);
            let word = plain(written);
            let word = word.split(ENDS).next()?.trim_end_matches(|c| GAPS.contains(c));
            let word = word.strip_suffix("[/fen").unwrap_or(word);
            if let Some(end) = operations_end(line, start, fields >= 3) {
                return Some((end, true));
            }
            let fits = match fields {
                0 => side(word).is_some(),
                1 => is_filler(word) || is_castling(word) || is_counter(word),
                2 => is_counter(word) || (is_square(word) && word.ends_with(['3', '6'])),
                3 | 4 => is_counter(word),
                _ => false,
            };
            if !fits {
                break;
            }
            fields += usize::from(!is_filler(word));
            end = word_end;
            // The operations may be joined to the last field, as in `0 1;D1 20;D2 400`.
            if let Some(end) =
                written.find(';').and_then(|at| operations_end(line, start + at + 1, fields >= 3))
            {
                return Some((end, true));
            }
        }
        Some((end, false))
    }
}

/// Undoes URL and JSON escapes, and replaces figurines and typographic dashes with ASCII.
fn plain(text: &str) -> String {
    let text = text.replace("%2F", "/").replace("%2f", "/").replace("%20", " ").replace("\\/", "/");
    let letter = |c: char| match "♔♕♖♗♘♙♚♛♜♝♞♟".chars().position(|figurine| figurine == c)
    {
        Some(index) => char::from(b"KQRBNPkqrbnp"[index]),
        None if "‐‑–—−".contains(c) => '-',
        None => c,
    };
    let text: String = text.chars().map(letter).collect();
    text.split('/').map(str::trim).collect::<Vec<_>>().join("/")
}

/// Strips the address from a link, leaving the board at the end of its path.
fn without_address(word: &str) -> String {
    let parts: Vec<&str> = word.split('/').collect();
    let is_link = word.starts_with('/') || parts[0].contains('.');
    parts[if is_link { parts.len().saturating_sub(8) } else { 0 }..].join("/")
}

/// Whether a word contains a FEN board. A malformed board also counts, so that its error is reported, unless it
/// could be a link or a date.
fn holds_board(word: &str) -> bool {
    if word.len() > MAX_WORD_BYTES || !word.contains(['/', '%']) {
        return false;
    }
    let word = plain(word);
    has_eight_ranks(&word) || (word.matches('/').count() >= 4 && !word.contains('.'))
}

fn has_eight_ranks(word: &str) -> bool {
    word.split(|c| !"KQRBNPkqrbnp12345678/".contains(c)).any(|run| run.matches('/').count() >= 7)
}

/// Where `part`, which is a slice of `whole`, starts in it.
fn offset(part: &str, whole: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

/// If EPD's operations start at `start` in a line, the offset at which they end. That includes the closing
/// quote and bracket of a tag around them.
fn operations_end(line: &str, start: usize, has_all_fields: bool) -> Option<usize> {
    let last = epd::operations(&line[start..], has_all_fields).last()?;
    let rest = last.rest.unwrap_or_default().trim_start_matches(['"', ']']);
    Some(line.len() - rest.len())
}

fn side(word: &str) -> Option<char> {
    match word.to_ascii_lowercase().as_str() {
        "w" | "white" => Some('w'),
        "b" | "black" => Some('b'),
        _ => None,
    }
}

fn is_filler(word: &str) -> bool {
    ["to", "move", "play"].contains(&word)
}

fn is_dash(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c == '-')
}

fn is_castling(word: &str) -> bool {
    (1..=4).contains(&word.len()) && word.chars().all(|c| "KQkqABCDEFGHabcdefgh-".contains(c))
}

fn is_square(word: &str) -> bool {
    matches!(word.to_ascii_lowercase().as_bytes(), [b'a'..=b'h', b'1'..=b'8'])
}

fn is_counter(word: &str) -> bool {
    is_dash(word) || (!word.is_empty() && word.chars().all(|c| c.is_ascii_digit()))
}
