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
pub struct Tablebases(Option<Arc<Loader>>);

/// Opens and verifies the tablebase files in one folder, and keeps them open.
struct Loader {
    folder: PathBuf,
    on_error: Box<dyn Fn(&TableError) + Send + Sync + RefUnwindSafe>,
    open_tables: Mutex<HashMap<(Rules, Ending), Arc<OpenTable>>>,
}

/// One ending's table, whose file may still be being verified.
#[derive(Default)]
pub(super) struct OpenTable {
    /// The file's length and modification time, to detect changes. `None` for a built-in table.
    stamp: Option<(u64, Option<SystemTime>)>,
    /// Set once the file has been verified: to `None` if verification failed.
    file: OnceLock<Option<TableFile>>,
    has_failed: AtomicBool,
}

impl OpenTable {
    pub fn is_on_disk(&self) -> bool {
        self.stamp.is_some()
    }

    pub fn is_pending(&self) -> bool {
        self.file.get().is_none()
    }
}

impl Tablebases {
    /// The built-in tables plus those in `folder`, which is not read until a table is needed. `on_error` is
    /// called, on any thread, for each file that cannot be used.
    pub fn in_folder(
        folder: PathBuf,
        on_error: impl Fn(&TableError) + Send + Sync + RefUnwindSafe + 'static,
    ) -> Self {
        Self(Some(Arc::new(Loader { folder, on_error: Box::new(on_error), open_tables: Mutex::default() })))
    }

    /// The table of an ending, or `None` if there is none. It does not wait for the file to be verified.
    pub(super) fn open_table(&self, rules: Rules, ending: Ending) -> Option<Arc<OpenTable>> {
        if let Some(file) = built_in(rules, ending) {
            return Some(Arc::new(OpenTable { file: Some(file).into(), ..OpenTable::default() }));
        }
        let loader = self.0.as_ref()?;
        let stamp = match path_of(&loader.folder, rules, ending).metadata() {
            Ok(file) => Some((file.len(), file.modified().ok())),
            // Treat a permission error as an existing file, so that the attempt to open it reports the error.
            Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => Some((0, None)),
            Err(_) => None,
        };
        let mut open_tables = loader.open_tables.lock().unwrap_or_else(PoisonError::into_inner);
        let open_table = match open_tables.remove(&(rules, ending)) {
            _ if stamp.is_none() => return None,
            Some(open_table) if open_table.stamp == stamp => open_table,
            _ => {
                let open_table = Arc::new(OpenTable { stamp, ..OpenTable::default() });
                let (loader, opened) = (Arc::clone(loader), Arc::clone(&open_table));
                let verify = move || {
                    let file = TableFile::open(&loader.folder, rules, ending);
                    opened.file.get_or_init(|| file.inspect_err(&loader.on_error).ok());
                };
                thread::Builder::new().name("endgame table".into()).spawn(verify).ok()?;
                open_table
            }
        };
        open_tables.insert((rules, ending), Arc::clone(&open_table));
        Some(open_table)
    }

    /// Reads one block of a table. `None` if the table is still being verified, or is corrupt.
    pub(super) fn block(&self, open_table: &OpenTable, number: usize) -> Option<Box<[u8]>> {
        let file = open_table.file.get()?.as_ref().filter(|_| !open_table.has_failed.load(Relaxed))?;
        let refuse = |error: &TableError| {
            if let Some(loader) = self.0.as_ref().filter(|_| !open_table.has_failed.swap(true, Relaxed)) {
                (loader.on_error)(error);
            }
        };
        file.block(number).inspect_err(refuse).ok()
    }
}
