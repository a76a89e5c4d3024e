//! How a game went: whether the rule held, why not, and whether a fault decided it.

use serde::{Deserialize, Serialize};

/// The ways in which the rule comes to be given up. Only some [are deliberate](Refusal::is_deliberate).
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
    /// The same capture came twice running.
    Repeated,
    /// The tenth forbidden capture.
    TooMany,
    /// The offender was a bot or had refused before, or the bot had no time to wait.
    NotAsked,
    /// The opponent moved out of a mate.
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
    /// Whether the opponent chose it, knowing what was asked of them. Only then is it remembered.
    pub fn is_deliberate(self) -> bool {
        matches!(self, Self::Requested | Self::Declined | Self::Repeated)
    }

    /// As it is stored.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// A clause for the operator.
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
    /// Some were, and none was let stand.
    Corrected,
    /// The opponent chose to give the rule up.
    Refused(Refusal),
    /// It was given up without their choosing.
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

/// The ways of losing a game other than over the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The bot's time ran out.
    Flag,
    /// The bot was away for so long that the opponent claimed the game.
    Absence,
    /// The server would take none of its moves.
    MoveRefused,
    /// The bot could not learn how the game ended.
    Lost,
}

impl Fault {
    pub fn name(self) -> &'static str {
        match self {
            Self::Flag => "flag",
            Self::Absence => "absence",
            Self::MoveRefused => "move_refused",
            Self::Lost => "lost",
        }
    }
}
