//! Prints each finding as it is made, and remembers the worst.

use std::fmt::Display;

use anyhow::anyhow;

use crate::cli::exit;

#[derive(Default)]
pub(super) struct Findings {
    faults: usize,
    cannot_start: bool,
}

impl Findings {
    pub(super) fn ok(&self, subject: &str, finding: impl Display) {
        print("ok", subject, finding, "");
    }

    /// A test was left out.
    pub(super) fn skipped(&self, subject: &str, finding: impl Display) {
        print("skip", subject, finding, "");
    }

    /// Whether the bot would start.
    pub(super) fn can_start(&self) -> bool {
        !self.cannot_start
    }

    /// The bot works, but the operator should know.
    pub(super) fn warning(&self, subject: &str, finding: impl Display, remedy: &str) {
        print("warn", subject, finding, remedy);
    }

    /// The bot would start, but not do its job.
    pub(super) fn fault(&mut self, subject: &str, finding: impl Display, remedy: &str) {
        self.faults += 1;
        print("FAIL", subject, finding, remedy);
    }

    /// The bot would refuse to start.
    pub(super) fn fatal(&mut self, subject: &str, finding: impl Display, remedy: &str) {
        self.cannot_start = true;
        self.fault(subject, finding, remedy);
    }

    pub(super) fn verdict(&self) -> anyhow::Result<()> {
        let error = match self.faults {
            0 => return Ok(()),
            1 => anyhow!("1 check failed"),
            faults => anyhow!("{faults} checks failed"),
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
