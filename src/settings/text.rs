//! Reads a small text file however an editor or a shell saved it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::Error;

/// The size limit of a config or token file.
const MAX_KIB: usize = 256;

/// The file's text with plain line ends and without a byte order mark.
pub(super) fn read(path: &Path) -> Result<String, Error> {
    let text = read_bytes(path).and_then(|bytes| {
        let text = decode_unicode(&bytes).filter(|text| !text.contains('\0'));
        text.ok_or_else(|| io::Error::other("it is not UTF-8 text; save it again as UTF-8"))
    });
    let text = text.map_err(|cause| Error::Unreadable { path: path.to_owned(), cause })?;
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

/// Reads UTF-8, or the UTF-16 with a byte order mark that `>` writes in Windows PowerShell.
pub fn decode_unicode(bytes: &[u8]) -> Option<String> {
    let utf16 = |body: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, rest) = body.as_chunks();
        let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
        String::from_utf16(&units).ok().filter(|_| rest.is_empty())
    };
    match bytes {
        [0xff, 0xfe, body @ ..] => utf16(body, u16::from_le_bytes),
        [0xfe, 0xff, body @ ..] => utf16(body, u16::from_be_bytes),
        _ => str::from_utf8(bytes).ok().map(str::to_owned),
    }
}
