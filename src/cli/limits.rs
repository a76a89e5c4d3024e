//! The process's resource limits (rlimits) on open files and on file size. Each is raised to its hard limit,
//! and the operator is warned if that is still too low.

use tracing::warn;

use crate::bot::settings::Challenges;
use crate::daemon::{self, ServerKind};
use crate::settings::{Listing, Settings};

/// File descriptors reserved for the databases, the listening sockets, the event stream, and requests that
/// belong to no game.
const RESERVED_FILES: u64 = 32;

/// A server without a bot warns if its limit on open files is below this number.
const MIN_FILES_FOR_SERVER: u64 = 1024;

/// The rlimits in force. `None` means unlimited.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ResourceLimits {
    open_files: Option<u64>,
    /// In bytes.
    file_size: Option<u64>,
}

impl ResourceLimits {
    #[cfg(unix)]
    pub(super) fn raise() -> Self {
        use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit, setrlimit};

        let raise = |resource| {
            let (soft, hard) = getrlimit(resource).ok()?;
            let limit = if soft < hard && setrlimit(resource, hard, hard).is_ok() { hard } else { soft };
            #[allow(clippy::useless_conversion, reason = "its width depends on the system")]
            (limit != RLIM_INFINITY).then(|| limit.into())
        };
        Self { open_files: raise(Resource::RLIMIT_NOFILE), file_size: raise(Resource::RLIMIT_FSIZE) }
    }

    #[cfg(not(unix))]
    pub(super) fn raise() -> Self {
        Self::default()
    }

    /// The maximum numbers of (real-time, correspondence) games for the bot: the configured numbers, reduced
    /// to fit the limit on open files. A game that cannot get a connection would be lost on time.
    pub(super) fn bot_slots(self, challenges: &Challenges, home: ServerKind) -> (usize, usize) {
        match self.open_files.filter(|&files| files < files_needed(challenges, home)) {
            Some(files) => {
                let room = files.saturating_sub(RESERVED_FILES) / files_per_game(home);
                let games = usize::try_from(room).unwrap_or(usize::MAX).max(1);
                (games, challenges.max_correspondence.min(games))
            }
            None => (challenges.max_games, challenges.max_correspondence),
        }
    }

    /// Reduces the game limits in `settings` to [`Self::bot_slots`]. Adds a warning to `settings` for each
    /// rlimit that is too low, and logs the warnings.
    pub(super) fn fit(self, mut settings: daemon::Settings, home: ServerKind) -> daemon::Settings {
        let challenges = &settings.bot.challenges;
        let (needed, fitted) = (files_needed(challenges, home), self.fit_challenges(challenges, home));
        if let Some(files) = self.open_files.filter(|&files| files < needed) {
            settings.warnings.push(format!(
                "the limit on open files is {files}, and challenges.max_games = {} needs {needed}, so the bot \
                 plays at most {} at once; raise it with `ulimit -n` or LimitNOFILE",
                challenges.max_games, fitted.max_games,
            ));
        }
        settings.bot.challenges = fitted;
        settings.warnings.extend(self.file_size_warning());
        settings.warnings.iter().for_each(|warning| warn!("{warning}"));
        settings
    }

    /// Lists the settings, with the game limits that [`Self::fit`] puts in force.
    pub(super) fn list(self, settings: &Settings, home: ServerKind) -> Listing {
        let (wanted, fitted) = (&settings.challenges, self.fit_challenges(&settings.challenges, home));
        let mut listing = settings.listing();
        for (key, wanted, fitted) in [
            ("challenges.max_games", wanted.max_games, fitted.max_games),
            ("challenges.human_slots", wanted.human_slots, fitted.human_slots),
            ("challenges.max_correspondence", wanted.max_correspondence, fitted.max_correspondence),
        ] {
            if fitted != wanted {
                listing.override_with(key, fitted, "ulimit -n");
            }
        }
        listing
    }

    fn fit_challenges(self, challenges: &Challenges, home: ServerKind) -> Challenges {
        let mut fitted = challenges.clone();
        if self.open_files.is_some_and(|files| files < files_needed(challenges, home)) {
            (fitted.max_games, fitted.max_correspondence) = self.bot_slots(challenges, home);
            fitted.human_slots = fitted.human_slots.min(fitted.max_games - 1);
        }
        fitted
    }

    /// Warnings about low rlimits, for a server that runs without a bot.
    pub(super) fn server_warnings(self) -> Vec<String> {
        let files = self.open_files.filter(|&files| files < MIN_FILES_FOR_SERVER).map(|files| {
            format!(
                "the limit on open files is {files}, and each visitor needs about three; raise it with `ulimit -n` \
                 or LimitNOFILE"
            )
        });
        files.into_iter().chain(self.file_size_warning()).collect()
    }

    fn file_size_warning(self) -> Option<String> {
        self.file_size.map(|bytes| {
            format!(
                "the limit on file size is {bytes} bytes, so nothing is stored once a database or its log is that \
                 large; raise it with `ulimit -f` or LimitFSIZE"
            )
        })
    }
}

/// File descriptors needed for each game: one for its stream and one for a request. With the built-in server,
/// this process also holds the server's end of both, and the opponent's connections.
fn files_per_game(home: ServerKind) -> u64 {
    if home == ServerKind::BuiltIn { 7 } else { 2 }
}

fn files_needed(challenges: &Challenges, home: ServerKind) -> u64 {
    RESERVED_FILES.saturating_add((challenges.max_games as u64).saturating_mul(files_per_game(home)))
}

/// Blocks SIGXFSZ, so that a write beyond the file size limit returns an error, as on a full disk, instead of
/// silently killing the process. Threads inherit the signal mask, so call this before starting any thread.
pub(super) fn block_sigxfsz() {
    #[cfg(unix)]
    let _ = nix::sys::signal::SigSet::from(nix::sys::signal::Signal::SIGXFSZ).thread_block();
}
