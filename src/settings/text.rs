//! Reads a config or token file, saved as UTF-8 or UTF-16 and with any line endings.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::Error;

/// The size limit of a config or token file.
const MAX_KIB: usize = 256;

/// The file's text, with `\n` line endings and without a byte order mark.
pub(super) fn read(path: &Path) -> Result<String, Error> {
    let unreadable = |cause| Error::Unreadable { path: path.to_owned(), cause };
    let bytes = read_bytes(path).map_err(unreadable)?;
    // `decode` follows a byte order mark, so it also reads the UTF-16 that `>` writes in Windows PowerShell.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed || text.contains('\0') {
        return Err(unreadable(io::Error::other("it is not UTF-8 text; save it again as UTF-8")));
    }
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_KIB as u64 * 1024 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_KIB * 1024 {
        return Err(io::Error::other(format!("it is larger than {MAX_KIB} KiB; is it the right file?")));
    }
    Ok(bytes)
}
