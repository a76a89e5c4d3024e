//! Loads tablebase files when a search first needs them.
//!
//! A file is verified on a background thread, once, and again whenever it changes. So tables can be added or
//! replaced while the bot runs, and a corrupt file is reported only once.

use std::collections::HashMap;
use std::panic::RefUnwindSafe;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread;
use std::time::SystemTime;

use super::built_in::built_in;
use super::ending::Ending;
use super::file::{TableError, TableFile, path_of};
use crate::rules::Rules;

/// The tablebases that an engine may use. The default is only the built-in ones.
#[derive(Clone, Default)]
pub struct Tables(Option<Arc<Shelf>>);

struct Shelf {
    folder: PathBuf,
    complain: Box<dyn Fn(&TableError) + Send + Sync + RefUnwindSafe>,
    volumes: Mutex<HashMap<(Rules, Ending), Arc<Volume>>>,
}

/// One ending's table, whose file may still be being verified.
#[derive(Default)]
pub(super) struct Volume {
    /// The file's length and modification time, to detect changes. `None` for a built-in table.
    stamp: Option<(u64, Option<SystemTime>)>,
    /// Set once the file has been verified: to `None` if verification failed.
    file: OnceLock<Option<TableFile>>,
    has_failed: AtomicBool,
}

impl Volume {
    pub fn is_on_disk(&self) -> bool {
        self.stamp.is_some()
    }

    pub fn is_pending(&self) -> bool {
        self.file.get().is_none()
    }
}

impl Tables {
    /// The built-in tables plus those in `folder`, which is not read until a table is needed. `on_error` is
    /// called, on any thread, for each file that cannot be used.
    pub fn in_folder(
        folder: PathBuf,
        complain: impl Fn(&TableError) + Send + Sync + RefUnwindSafe + 'static,
    ) -> Self {
        Self(Some(Arc::new(Shelf { folder, complain: Box::new(complain), volumes: Mutex::default() })))
    }

    /// The table of an ending, or `None` if there is none. It does not wait for the file to be verified.
    pub(super) fn volume(&self, rules: Rules, ending: Ending) -> Option<Arc<Volume>> {
        if let Some(file) = built_in(rules, ending) {
            return Some(Arc::new(Volume { file: Some(file).into(), ..Volume::default() }));
        }
        let shelf = self.0.as_ref()?;
        let stamp = match path_of(&shelf.folder, rules, ending).metadata() {
            Ok(file) => Some((file.len(), file.modified().ok())),
            // Treat a permission error as an existing file, so that the attempt to open it reports the error.
            Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => Some((0, None)),
            Err(_) => None,
        };
        let mut volumes = shelf.volumes.lock().unwrap_or_else(PoisonError::into_inner);
        let volume = match volumes.remove(&(rules, ending)) {
            _ if stamp.is_none() => return None,
            Some(volume) if volume.stamp == stamp => volume,
            _ => {
                let volume = Arc::new(Volume { stamp, ..Volume::default() });
                let (shelf, opened) = (Arc::clone(shelf), Arc::clone(&volume));
                let verify = move || {
                    let file = TableFile::open(&shelf.folder, rules, ending);
                    opened.file.get_or_init(|| file.inspect_err(&shelf.complain).ok());
                };
                thread::Builder::new().name("endgame table".into()).spawn(verify).ok()?;
                volume
            }
        };
        volumes.insert((rules, ending), Arc::clone(&volume));
        Some(volume)
    }

    /// Reads one block of a table. `None` if the table is still being verified, or is corrupt.
    pub(super) fn block(&self, volume: &Volume, number: usize) -> Option<Box<[u8]>> {
        let file = volume.file.get()?.as_ref().filter(|_| !volume.has_failed.load(Relaxed))?;
        let refuse = |error: &TableError| {
            if let Some(shelf) = self.0.as_ref().filter(|_| !volume.has_failed.swap(true, Relaxed)) {
                (shelf.complain)(error);
            }
        };
        file.block(number).inspect_err(refuse).ok()
    }
}
