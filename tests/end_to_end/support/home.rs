//! A temporary folder that is the binary's home and working folder.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::Finished;

pub struct Home(TempDir);

impl Home {
    /// Creates the folder with a user config whose `lichess.url` is a closed loopback port. A test that
    /// forgets to set the URL therefore neither contacts Lichess nor reads an installed service's config. A
    /// `trapchess.toml` that the test writes replaces this config.
    pub fn new() -> Self {
        let home = Self(TempDir::new().unwrap());
        home.write(".config/trapchess/trapchess.toml", "[lichess]\nurl = \"http://127.0.0.1:1\"\n");
        home
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Writes a file, with the folders above it, and returns its path.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// A command that runs the binary in this folder, with no environment variables but `HOME`.
    pub fn command(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_trapchess"));
        command.args(args).current_dir(self.path()).env_clear().env("HOME", self.path());
        command
    }

    /// Runs the binary and waits for it to exit.
    #[track_caller]
    pub fn run(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Finished {
        super::run(&mut self.command(args))
    }
}
