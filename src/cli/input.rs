//! Reads a file of games or positions, or stdin, and detects its text encoding.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, ensure};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

const MAX_MIB: u64 = 64;

/// A Western European top-level domain. As a hint, it makes `chardetng` prefer Windows-1252, the superset of
/// PGN's standard Latin-1. Without the hint, a short file with `Loïc` or `±` is taken for another encoding.
const LATIN_1_HINT: &[u8] = b"fr";

/// The text of a file, or of stdin for `-`, without a byte order mark.
pub(super) fn read(path: &Path) -> anyhow::Result<String> {
    let is_stdin = path == Path::new("-");
    let name = if is_stdin { "the input".to_owned() } else { path.display().to_string() };
    if is_stdin && io::stdin().is_terminal() {
        eprintln!("Paste the moves or the PGN, and press Ctrl-D on a line of its own.");
    }
    let mut bytes = Vec::new();
    let limit = (MAX_MIB << 20) + 1;
    let loaded = if is_stdin {
        io::stdin().take(limit).read_to_end(&mut bytes)
    } else {
        File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes))
    };
    loaded.with_context(|| format!("cannot read {name}"))?;
    ensure!(bytes.len() as u64 <= MAX_MIB << 20, "{name} is larger than {MAX_MIB} MiB: split it");
    let text = decode(&bytes);
    ensure!(
        !text.trim_end_matches('\0').contains('\0'),
        "{name} is not text: unpack it, or save it as PGN in UTF-8"
    );
    Ok(text)
}

/// Decodes `bytes` in the encoding that `chardetng` guesses. A byte order mark overrides the guess.
fn decode(bytes: &[u8]) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (text, _, _) = detector.guess(Some(LATIN_1_HINT), Utf8Detection::Allow).decode(bytes);
    text.into_owned()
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

    #[test]
    fn short_latin_1_text_is_not_taken_for_another_encoding() {
        for text in [
            "Zoë",
            "½-½",
            "1. e4 e5 ½-½\n",
            "1. e4 ± e5",
            "1.\u{a0}e4\u{a0}e5",
            "[White \"Zoë\"]\n\n1. e4 e5 *\n",
            "[White \"Loïc\"]\n[Black \"Ólafsson, Friðrik\"]\n\n1. e4 e5 ½-½\n",
        ] {
            let latin_1: Vec<u8> = text.chars().map(|c| u8::try_from(c).unwrap()).collect();
            assert_eq!(decode(&latin_1), text);
        }
    }
}
