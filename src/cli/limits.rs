//! The system's limits on open files and on the size of a file. They are raised as far as allowed, and
//! what is still too low is said.

use tracing::warn;

use crate::bot::settings::Challenges;
use crate::daemon::{self, Home};

/// For the databases, the listeners, the event stream, and the requests that belong to no game.
const FILES_BESIDE_GAMES: u64 = 32;

/// Below this, a server is soon full.
const FILES_FOR_A_SITE: u64 = 1024;

/// `None` is no limit.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Limits {
    open_files: Option<u64>,
    file_size: Option<u64>,
}

impl Limits {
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

    /// How many games with and without a running clock the bot takes on. It is no more than there are files for,
    /// since a game without a connection is lost on time.
    pub(super) fn bot_slots(self, challenges: &Challenges, home: Home) -> (usize, usize) {
        match self.open_files.filter(|&files| files < files_needed(challenges, home)) {
            Some(files) => {
                let room = files.saturating_sub(FILES_BESIDE_GAMES) / files_per_game(home);
                let games = usize::try_from(room).unwrap_or(usize::MAX).max(1);
                (games, challenges.max_correspondence.min(games))
            }
            None => (challenges.max_games, challenges.max_correspondence),
        }
    }

    /// Lowers the settings to [`Self::bot_slots`], and warns of what is too low.
    pub(super) fn fit(self, mut settings: daemon::Settings, home: Home) -> daemon::Settings {
        let challenges = &mut settings.bot.challenges;
        let needed = files_needed(challenges, home);
        if let Some(files) = self.open_files.filter(|&files| files < needed) {
            let (games, correspondence) = self.bot_slots(challenges, home);
            settings.warnings.push(format!(
                "the limit on open files is {files}, and challenges.max_games = {} needs {needed}, so the bot \
                 plays at most {games} at once; raise it with `ulimit -n` or LimitNOFILE",
                challenges.max_games,
            ));
            challenges.max_games = games;
            challenges.human_slots = challenges.human_slots.min(games - 1);
            challenges.max_correspondence = correspondence;
        }
        settings.warnings.extend(self.file_size_warning());
        settings.warnings.iter().for_each(|warning| warn!("{warning}"));
        settings
    }

    /// What to tell the operator of a server that has no bot.
    pub(super) fn for_visitors(self) -> Vec<String> {
        let files = self.open_files.filter(|&files| files < FILES_FOR_A_SITE).map(|files| {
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

/// A stream and a request. The built-in server holds their other ends, and the opponent's too.
fn files_per_game(home: Home) -> u64 {
    if home == Home::BuiltIn { 7 } else { 2 }
}

fn files_needed(challenges: &Challenges, home: Home) -> u64 {
    FILES_BESIDE_GAMES.saturating_add((challenges.max_games as u64).saturating_mul(files_per_game(home)))
}

/// Makes a write past the limit on file size fail as on a full disk, where it would end the process
/// without a word. Threads inherit this, so it must come before any.
pub(super) fn survive_large_files() {
    #[cfg(unix)]
    let _ = nix::sys::signal::SigSet::from(nix::sys::signal::Signal::SIGXFSZ).thread_block();
}
