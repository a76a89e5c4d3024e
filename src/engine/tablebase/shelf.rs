//! Finds the files of tables when a search first wants them.
//!
//! A file is verified once, on a thread of its own, and again whenever it has changed. So tables can be
//! added or mended beside a running bot, and a bad one is complained of once.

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

/// The tables that an engine may use. By default those are the built-in ones alone.
#[derive(Clone, Default)]
pub struct Tables(Option<Arc<Shelf>>);

struct Shelf {
    folder: PathBuf,
    complain: Box<dyn Fn(&TableError) + Send + Sync + RefUnwindSafe>,
    volumes: Mutex<HashMap<(Rules, Ending), Arc<Volume>>>,
}

/// One table, which may not be ready yet.
#[derive(Default)]
pub(super) struct Volume {
    /// The length and the time of its file; none if it is built in.
    stamp: Option<(u64, Option<SystemTime>)>,
    /// Set once the file has been verified, to `None` if it failed.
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
    /// Those in `folder` too, which is not looked at until a table is wanted. `complain` is told of each
    /// file that is refused, on any thread.
    pub fn in_folder(
        folder: PathBuf,
        complain: impl Fn(&TableError) + Send + Sync + RefUnwindSafe + 'static,
    ) -> Self {
        Self(Some(Arc::new(Shelf { folder, complain: Box::new(complain), volumes: Mutex::default() })))
    }

    /// Returns at once; `None` if there is no such table.
    pub(super) fn volume(&self, rules: Rules, ending: Ending) -> Option<Arc<Volume>> {
        if let Some(file) = built_in(rules, ending) {
            return Some(Arc::new(Volume { file: Some(file).into(), ..Volume::default() }));
        }
        let shelf = self.0.as_ref()?;
        let stamp = match path_of(&shelf.folder, rules, ending).metadata() {
            Ok(file) => Some((file.len(), file.modified().ok())),
            // A folder that is closed to us deserves a complaint, which opening the file will bring.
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

    /// `None` if the volume is not ready, or is refused.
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
