//! Reads a file of games or positions, or stdin, however it was saved.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, ensure};

const MAX_MIB: u64 = 64;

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
    // PGN's own encoding is Latin-1. A byte order mark overrides the choice.
    let encoding =
        if str::from_utf8(&bytes).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    let text = encoding.decode(&bytes).0;
    ensure!(
        !text.trim_end_matches('\0').contains('\0'),
        "{name} is not text: unpack it, or save it as PGN in UTF-8"
    );
    Ok(text.into_owned())
}
