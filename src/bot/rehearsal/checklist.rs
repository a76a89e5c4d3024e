//! The bot's assumptions about the server, the evidence for each, and the rehearsal's verdict.

use std::collections::BTreeMap;
use std::fmt;

/// Something that the bot assumes about the server: a row of the table in `docs/lichess.md`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Assumption {
    Chat,
    Greeting,
    Proposal,
    TwoPlies,
    RateLimits,
}

impl Assumption {
    pub const ALL: [Self; 5] = [Self::Chat, Self::Greeting, Self::Proposal, Self::TwoPlies, Self::RateLimits];

    pub fn claim(self) -> &'static str {
        match self {
            Self::Chat => "The bot's chat lines pass the spam filter",
            Self::Greeting => "The opponent's page shows the greeting",
            Self::Proposal => "A BOT may propose a takeback",
            Self::TwoPlies => "Accepting it removes two plies",
            Self::RateLimits => "Moves and chat stay within the rate limits",
        }
    }
}

/// What went wrong, and what the operator can do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub what: String,
    pub remedy: String,
}

impl Problem {
    pub fn new(what: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { what: what.into(), remedy: remedy.into() }
    }
}

/// The evidence that an assumption holds, or the fault that shows that it does not.
pub type Finding = Result<String, Problem>;

/// The findings of a rehearsal. Its `Display` is the verdict.
#[derive(Debug, Default)]
pub struct Checklist {
    findings: BTreeMap<Assumption, Finding>,
    /// Why the rehearsal could not go on.
    obstacle: Option<Problem>,
    /// Lines that the operator has yet to be shown.
    news: Vec<String>,
}

impl Checklist {
    /// Records a finding. The first failure of an assumption is kept, whatever is seen before or after it.
    pub(super) fn note(&mut self, assumption: Assumption, finding: Finding) {
        if self.findings.get(&assumption).is_none_or(|earlier| earlier.is_ok() && finding.is_err()) {
            self.findings.insert(assumption, finding);
            self.news.push(self.row(assumption));
        }
    }

    pub(super) fn stop(&mut self, obstacle: Problem) {
        self.obstacle.get_or_insert(obstacle);
    }

    pub(super) fn tell(&mut self, line: impl Into<String>) {
        self.news.push(line.into());
    }

    pub(super) fn take_news(&mut self) -> Vec<String> {
        std::mem::take(&mut self.news)
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.obstacle.is_some()
    }

    pub fn finding(&self, assumption: Assumption) -> Option<&Finding> {
        self.findings.get(&assumption)
    }

    /// Whether every assumption was seen to hold.
    pub fn has_passed(&self) -> bool {
        self.findings.values().flatten().count() == Assumption::ALL.len()
    }

    fn row(&self, assumption: Assumption) -> String {
        let claim = assumption.claim();
        match self.finding(assumption) {
            Some(Ok(evidence)) => format!("ok    {claim}: {evidence}"),
            Some(Err(fault)) => format!("FAIL  {claim}: {}", fault.what),
            None => format!("?     {claim}: not seen"),
        }
    }
}

impl fmt::Display for Checklist {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let indented =
            |remedy: &str| remedy.lines().map(|line| format!("      {line}\n")).collect::<String>();
        for assumption in Assumption::ALL {
            writeln!(out, "{}", self.row(assumption))?;
            if let Some(Err(fault)) = self.finding(assumption) {
                out.write_str(&indented(&fault.remedy))?;
            }
        }
        if let Some(obstacle) = self.obstacle.as_ref().filter(|_| !self.has_passed()) {
            write!(out, "STOP  {}\n{}", obstacle.what, indented(&obstacle.remedy))?;
        }
        out.write_str(match self.findings.values().any(Result::is_err) {
            true => "\nVerdict: failed. Follow the remedies above, and rehearse again.",
            false if self.has_passed() => "\nVerdict: passed. The server did all that the bot relies on.",
            false => "\nVerdict: incomplete. Nothing failed, but some assumptions could not be tested.",
        })
    }
}
