//! Prints the result of each check immediately, and counts the failures to choose the exit code.

use std::fmt::Display;

use anyhow::anyhow;

use crate::cli::exit;

#[derive(Default)]
pub(super) struct CheckResults {
    failures: usize,
    cannot_start: bool,
}

impl CheckResults {
    pub(super) fn ok(&self, subject: &str, finding: impl Display) {
        print("ok", subject, finding, "");
    }

    /// Reports a check that was not run.
    pub(super) fn skipped(&self, subject: &str, finding: impl Display) {
        print("skip", subject, finding, "");
    }

    /// Whether no check so far has found a problem that would stop the bot from starting.
    pub(super) fn can_start(&self) -> bool {
        !self.cannot_start
    }

    /// Reports a problem that does not stop the bot from working.
    pub(super) fn warning(&self, subject: &str, finding: impl Display, remedy: &str) {
        print("warn", subject, finding, remedy);
    }

    /// Reports a problem with which the bot would start, but could not play, referee or notify.
    pub(super) fn failure(&mut self, subject: &str, finding: impl Display, remedy: &str) {
        self.failures += 1;
        print("FAIL", subject, finding, remedy);
    }

    /// Reports a problem with which the bot would refuse to start.
    pub(super) fn fatal(&mut self, subject: &str, finding: impl Display, remedy: &str) {
        self.cannot_start = true;
        self.failure(subject, finding, remedy);
    }

    /// The command's result: an error if any check failed, with exit code 78 if the bot could not start.
    pub(super) fn exit_result(&self) -> anyhow::Result<()> {
        let error = match self.failures {
            0 => return Ok(()),
            1 => anyhow!("1 check failed"),
            failures => anyhow!("{failures} checks failed"),
        };
        Err(if self.cannot_start { exit::config(error) } else { error })
    }
}

fn print(grade: &str, subject: &str, finding: impl Display, remedy: &str) {
    println!("{grade:<6}{subject:<11}{finding}");
    for line in remedy.lines() {
        println!("{:17}{line}", "");
    }
}
