//! Reads a file of games or positions, or stdin, however it was saved.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, ensure};

use crate::settings::decode_unicode;

const MAX_MIB: u64 = 64;

/// What Windows-1252 has from byte 0x80 on, where Latin-1 has control codes.
const WINDOWS_SIGNS: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

/// The text of a file, or of stdin for `-`, without a byte order mark.
pub(super) fn read(path: &Path) -> anyhow::Result<String> {
    let is_stdin = path == Path::new("-");
    let name = if is_stdin { "the input".to_owned() } else { path.display().to_string() };
    if is_stdin && io::stdin().is_terminal() {
        eprintln!("Paste the moves or the PGN, and press Ctrl-D on a line of its own.");
    }
    let mut bytes = Vec::new();
    let mut load = |source: &mut dyn Read| source.take((MAX_MIB << 20) + 1).read_to_end(&mut bytes);
    let loaded =
        if is_stdin { load(&mut io::stdin()) } else { File::open(path).and_then(|mut file| load(&mut file)) };
    loaded.with_context(|| format!("cannot read {name}"))?;
    ensure!(bytes.len() as u64 <= MAX_MIB << 20, "{name} is larger than {MAX_MIB} MiB: split it");
    let text = decode(&bytes);
    ensure!(
        !text.trim_end_matches('\0').contains('\0'),
        "{name} is not text: unpack it, or save it as PGN in UTF-8"
    );
    Ok(text)
}

/// What is not Unicode is read as PGN's own encoding, Latin-1, in the form that Windows gives it.
fn decode(bytes: &[u8]) -> String {
    if let Some(body) = bytes.strip_prefix("\u{feff}".as_bytes()) {
        return String::from_utf8_lossy(body).into_owned();
    }
    let sign = |byte: u8| WINDOWS_SIGNS.chars().nth(byte.checked_sub(0x80)?.into());
    decode_unicode(bytes)
        .unwrap_or_else(|| bytes.iter().map(|&byte| sign(byte).unwrap_or(byte.into())).collect())
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn each_encoding_gives_the_same_text() {
        let text = "{“Zoë” € Ÿ} 1… e5 ½–½";
        let marked = format!("\u{feff}{text}");
        let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
        let windows = b"{\x93Zo\xeb\x94 \x80 \x9f} 1\x85 e5 \xbd\x96\xbd";
        for bytes in
            [text.as_bytes(), marked.as_bytes(), &utf16(u16::to_le_bytes), &utf16(u16::to_be_bytes), windows]
        {
            assert_eq!(decode(bytes), text);
        }
        assert_eq!(decode(b"\xef\xbb\xbf{\xff} e4"), "{\u{fffd}} e4");
    }
}
