//! Reads the operations that follow the position in a line of EPD, such as `bm Nf3; id "WAC 1";`.
//!
//! An operation is an opcode, any operands, and a semicolon. An opcode is any identifier, and an operand may
//! be a quoted string. Moves may follow a position too, so a word that could be a move is an opcode only if
//! its operand rules that out.

use super::word::is_move_shaped;

/// The opcodes of the EPD standard, apart from the numbered ones, `c0` to `c9` and `v0` to `v9`. Any other
/// opcode is recognised only where the grammar is kept: after all four fields, and with its semicolon.
#[rustfmt::skip]
const STANDARD_OPCODES: [&str; 25] = [
    "acd", "acn", "acs", "am", "bm", "ce", "dm", "draw_accept", "draw_claim", "draw_offer", "draw_reject", "eco",
    "fmvn", "hmvc", "id", "nic", "noop", "pm", "pv", "rc", "resign", "sm", "tcgs", "tcri", "tcsi",
];

/// The length of the longest move that is also an identifier, such as `Nb1xd2`.
const MAX_MOVE_LETTERS: usize = 6;

#[derive(Debug)]
pub struct Operation<'a> {
    pub opcode: &'a str,
    pub operands: &'a str,
    /// The text after the operation's semicolon. `None` if the semicolon is missing.
    pub rest: Option<&'a str>,
}

impl<'a> Operation<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let text = text.trim_start();
        let body = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let opcode = &text[..text.len() - body.len()];
        let is_whole_word = body.chars().next().is_none_or(|c| c.is_whitespace() || c == ';');
        // In UCI, `moves` introduces the moves.
        if !opcode.starts_with(char::is_alphabetic) || !is_whole_word || opcode == "moves" {
            return None;
        }
        let end = semicolon(body);
        let operands = body[..end.unwrap_or(body.len())].trim();
        let looks_like_move = opcode.len() <= MAX_MOVE_LETTERS && is_move_shaped(opcode);
        let may_be_move =
            looks_like_move && !is_standard(opcode) && !operands.starts_with('"') && !is_number(operands);
        (!may_be_move).then_some(Self { opcode, operands, rest: end.map(|end| &body[end + 1..]) })
    }
}

/// The operations that `text` starts with. `has_all_fields` says whether all four fields of the position stand
/// before it. If they do not, an unknown word is more likely a mistyped field than an opcode.
pub fn operations(text: &str, has_all_fields: bool) -> impl Iterator<Item = Operation<'_>> {
    // Perft suites put the semicolon before each operation, as in `;D1 20 ;D2 400`.
    let text = text.trim_start_matches([' ', '\t', ';']);
    let starts_well = || text.split([' ', '\t', ';']).next().is_some_and(is_standard);
    let first = if has_all_fields || starts_well() { Operation::parse(text) } else { None };
    let is_certain = |first: &Operation<'_>| {
        let is_perft = first.opcode.strip_prefix('D').is_some_and(is_number) && is_number(first.operands);
        first.rest.is_some() || is_standard(first.opcode) || is_perft
    };
    std::iter::successors(first.filter(is_certain), |operation| Operation::parse(operation.rest?))
}

/// Whether a word is an opcode of the standard that cannot be a move, as `c1` to `c8` can.
pub fn is_standard(word: &str) -> bool {
    STANDARD_OPCODES.contains(&word) || matches!(word.as_bytes(), [b'c', b'0' | b'9'] | [b'v', b'0'..=b'9'])
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_digit())
}

/// The offset of the first semicolon outside a quoted string.
fn semicolon(text: &str) -> Option<usize> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    text.bytes().position(|byte| {
        is_quoted ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        byte == b';' && !is_quoted
    })
}
