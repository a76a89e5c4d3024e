//! How a game went: whether the trap rule was kept, why it was dropped, and whether a technical fault lost the
//! game.

use serde::{Deserialize, Serialize};

/// Why the trap rule was dropped in a game. Only some reasons [are the opponent's
/// choice](Refusal::is_deliberate).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    /// The opponent typed `!chess`.
    Requested,
    /// The takeback was declined.
    Declined,
    /// The takeback could not be proposed.
    Blocked,
    /// The takeback went unanswered.
    Ignored,
    /// The opponent made the same forbidden capture again after taking it back.
    Repeated,
    /// The tenth forbidden capture.
    TooMany,
    /// No takeback was requested: the opponent was a bot or had refused before, or the bot had no time to wait.
    NotAsked,
    /// The opponent escaped a Trap Chess mate with a forbidden capture.
    LeftMate,
    /// A stalemate was not accepted as a draw.
    LeftStalemate,
    /// The bot's own account does not allow takebacks.
    TakebacksOff,
    /// The explanation could not be delivered in time.
    Unexplained,
    /// The bot was mated under the trap rule, too early to resign a rated game.
    EarlyMate,
}

impl Refusal {
    /// Whether the opponent knowingly chose to drop the rule. Only such a refusal is stored in their profile.
    pub fn is_deliberate(self) -> bool {
        matches!(self, Self::Requested | Self::Declined | Self::Repeated)
    }

    /// The name under which the refusal is stored.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// A description for the operator, as part of a sentence.
    pub fn describe(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Requested => ("requested", "asked for ordinary chess"),
            Self::Declined => ("declined", "declined the takeback"),
            Self::Blocked => ("blocked", "the takeback could not be proposed"),
            Self::Ignored => ("ignored", "the takeback went unanswered"),
            Self::Repeated => ("repeated", "made the same capture again"),
            Self::TooMany => ("too_many", "made ten forbidden captures"),
            Self::NotAsked => ("not_asked", "the bot did not ask for a takeback"),
            Self::LeftMate => ("left_mate", "captured out of a mate"),
            Self::LeftStalemate => ("left_stalemate", "a stalemate was not agreed drawn"),
            Self::TakebacksOff => ("takebacks_off", "the bot's own takebacks were off"),
            Self::Unexplained => ("unexplained", "the explanation could not be delivered"),
            Self::EarlyMate => ("early_mate", "the bot was mated too early to resign a rated game"),
        }
    }
}

/// What became of the trap rule in a game, so far if it is still running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleOutcome {
    /// No forbidden capture was made.
    Kept,
    /// Forbidden captures were made, and all were taken back.
    Corrected,
    /// The opponent chose to give the rule up.
    Refused(Refusal),
    /// The rule was dropped, but not by the opponent's choice.
    Dropped(Refusal),
    /// Ordinary chess from the start, or after a capture that could not be refereed.
    Chess,
    /// The game was aborted.
    Unplayed,
}

impl RuleOutcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Kept => "kept",
            Self::Corrected => "corrected",
            Self::Refused(_) => "refused",
            Self::Dropped(_) => "dropped",
            Self::Chess => "chess",
            Self::Unplayed => "unplayed",
        }
    }

    pub fn cause(self) -> Option<Refusal> {
        match self {
            Self::Refused(cause) | Self::Dropped(cause) => Some(cause),
            Self::Kept | Self::Corrected | Self::Chess | Self::Unplayed => None,
        }
    }
}

/// A technical reason why the bot lost a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LossCause {
    /// The bot's time ran out.
    Flag,
    /// The bot was away for so long that the opponent claimed the game.
    Absence,
    /// The server rejected every move that the bot tried.
    MoveRefused,
    /// The bot could not learn how the game ended.
    Lost,
}

impl LossCause {
    pub fn name(self) -> &'static str {
        match self {
            Self::Flag => "flag",
            Self::Absence => "absence",
            Self::MoveRefused => "move_refused",
            Self::Lost => "lost",
        }
    }
}
