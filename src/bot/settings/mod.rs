//! What an operator can set. Each field of [`Settings`] is a key or a table of the config file.

mod challenges;
mod matchmaking;
mod value;

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::challenges::Challenges;
pub use self::matchmaking::Matchmaking;
pub use self::value::{Difficulty, format_duration, parse_clock};
use super::Language;
use super::phrases::{Phrases, template};
use crate::rules::Rules;

/// The keys whose defaults differ under `serve`. The config file overrides them.
pub const SERVE_DEFAULTS: [(&str, &str); 8] = [
    ("challenges.max_games", "64"),
    ("challenges.max_correspondence", "256"),
    ("challenges.bots", "true"),
    ("challenges.rated", "true"),
    ("clock.abort_if_present", "false"),
    ("clock.correspondence", "3s"),
    ("draws.resign", "never"),
    ("shutdown.drain", "0s"),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub difficulty: Difficulty,
    /// Opponents cannot choose a level.
    pub lock_difficulty: bool,
    /// The address of the server's site, such as `https://lichess.org`, for the links in the log.
    pub site: String,
    /// The rules to play on a server that names none.
    pub rules: Rules,
    /// `engine.ponder`: think on the opponent's time, at level 20.
    pub ponder: bool,
    /// `lichess.requests_per_minute`, or `None` for no limit.
    pub requests_per_minute: Option<u32>,
    pub challenges: Challenges,
    pub matchmaking: Matchmaking,
    pub clock: Timing,
    pub referee: Referee,
    pub chat: Chat,
    pub draws: Draws,
    pub shutdown: Shutdown,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            difficulty: Difficulty::default(),
            lock_difficulty: false,
            site: String::new(),
            rules: Rules::Final,
            ponder: false,
            requests_per_minute: None,
            challenges: Challenges::default(),
            matchmaking: Matchmaking::default(),
            clock: Timing::default(),
            referee: Referee::default(),
            chat: Chat::default(),
            draws: Draws::default(),
            shutdown: Shutdown::default(),
        }
    }
}

/// A setting whose value has the right type but is not allowed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{key} {problem}")]
pub struct InvalidSetting {
    /// The setting's key with its table, as in `chat.greeting`.
    pub key: &'static str,
    /// The rest of a sentence that begins with the key.
    pub problem: String,
}

fn require(holds: bool, key: &'static str, problem: &str) -> Result<(), InvalidSetting> {
    if holds { Ok(()) } else { Err(InvalidSetting { key, problem: problem.to_owned() }) }
}

fn within(key: &'static str, value: Duration, least: Duration, most: Duration) -> Result<(), InvalidSetting> {
    let [value_text, least_text, most_text] = [value, least, most].map(format_duration);
    let problem = format!("is {value_text}, but must be from {least_text} to {most_text}");
    require((least..=most).contains(&value), key, &problem)
}

impl Settings {
    /// The rules of a game: those that its server names, else the operator's. `None` if we do not know them.
    pub(super) fn rules_for(&self, trap_rules: Option<&str>) -> Option<Rules> {
        trap_rules.map_or(Some(self.rules), |name| name.parse().ok())
    }

    /// Checks the ranges and combinations that the types do not enforce.
    pub fn validate(&self) -> Result<(), InvalidSetting> {
        const DAY: Duration = Duration::from_secs(24 * 3600);
        let Self { clock, referee, chat, draws, .. } = self;
        require(self.rules != Rules::Orthodox, "rules", "must be \"final\" or \"original\"")?;
        let budget = self.requests_per_minute.is_none_or(|limit| (10..=100_000).contains(&limit));
        require(budget, "lichess.requests_per_minute", "must be from 10 to 100000, or 0 for no limit")?;
        self.challenges.validate()?;
        self.matchmaking.validate()?;
        within("clock.first_move", clock.first_move, Duration::from_millis(10), Duration::from_secs(20))?;
        within("clock.max_move", clock.max_move, Duration::from_millis(10), Duration::from_secs(3600))?;
        within(
            "clock.correspondence",
            clock.correspondence,
            Duration::from_millis(10),
            Duration::from_secs(60),
        )?;
        within("clock.overhead", clock.overhead, Duration::ZERO, Duration::from_secs(10))?;
        within("clock.abort_after", clock.abort_after, Duration::from_secs(1), DAY)?;
        within("clock.max_idle", clock.max_idle, Duration::from_secs(1), DAY * 365)?;
        for (key, wait) in [("referee.wait", referee.wait), ("referee.newcomer_wait", referee.newcomer_wait)]
        {
            within(key, wait.unwrap_or_default(), Duration::ZERO, DAY * 14)?;
        }
        within("shutdown.drain", self.shutdown.drain, Duration::ZERO, DAY)?;
        for (key, line) in [("chat.greeting", &chat.greeting), ("chat.goodbye", &chat.goodbye)] {
            template::check_template(line).map_err(|problem| InvalidSetting { key, problem })?;
        }
        require(draws.moves > 0, "draws.moves", "must be at least 1")?;
        require(draws.resign_moves > 0, "draws.resign_moves", "must be at least 1")
    }
}

/// The `[clock]` table: how long the bot thinks, and how long it waits for an absent opponent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Timing {
    /// Below level 20, pause as a person would.
    pub pace: bool,
    /// The longest that the bot takes over its first move.
    #[serde(deserialize_with = "value::duration")]
    pub first_move: Duration,
    /// The longest search for one move on a running clock.
    #[serde(deserialize_with = "value::duration")]
    pub max_move: Duration,
    /// The longest search in a game without a running clock.
    #[serde(deserialize_with = "value::duration")]
    pub correspondence: Duration,
    /// Time set aside for every move, on top of the measured lag.
    #[serde(deserialize_with = "value::duration")]
    pub overhead: Duration,
    /// How long the opponent has for a first move.
    #[serde(deserialize_with = "value::duration")]
    pub abort_after: Duration,
    /// Whether `abort_after` applies even while the server says that the opponent is connected.
    pub abort_if_present: bool,
    /// How long an unlimited game may stand still before the bot gives it up.
    #[serde(deserialize_with = "value::duration")]
    pub max_idle: Duration,
    /// Claim the win when the opponent has left.
    pub claim_victory: bool,
}

impl Default for Timing {
    fn default() -> Self {
        Self {
            pace: true,
            first_move: Duration::from_secs(1),
            max_move: Duration::from_secs(60),
            correspondence: Duration::from_secs(10),
            overhead: Duration::from_millis(30),
            abort_after: Duration::from_secs(50),
            abort_if_present: true,
            max_idle: Duration::from_secs(7 * 24 * 3600),
            claim_victory: true,
        }
    }
}

/// The `[referee]` table: takebacks, and what happens when the opponent will not keep the rule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Referee {
    pub on_refusal: OnRefusal,
    /// The longest wait for a takeback, whoever the opponent. Unless set, it depends on the game's clock.
    #[serde(deserialize_with = "value::some_duration")]
    pub wait: Option<Duration>,
    /// The longest wait for a takeback from somebody who has not shown that they know the rule.
    #[serde(deserialize_with = "value::some_duration")]
    pub newcomer_wait: Option<Duration>,
    /// The takebacks that a person may have in a casual game, besides those of forbidden captures.
    pub takebacks: u32,
    /// The takebacks that a bot may have in a casual game.
    pub bot_takebacks: u32,
}

impl Default for Referee {
    fn default() -> Self {
        Self {
            on_refusal: OnRefusal::Orthodox,
            wait: None,
            newcomer_wait: None,
            takebacks: 3,
            bot_takebacks: 0,
        }
    }
}

impl Referee {
    /// Whether a game in which the rule is given up is resigned.
    pub(super) fn resigns(&self) -> bool {
        self.on_refusal == OnRefusal::Resign
    }
}

/// What the bot does when its opponent will not keep the rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OnRefusal {
    /// Both play ordinary chess from there.
    Orthodox,
    Resign,
}

/// The `[chat]` table: the language, the greeting, the goodbye, and which commands are answered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Chat {
    /// The language for spectators, and for an opponent who has not chosen one.
    pub language: Language,
    /// Said before the rule. May hold `{opponent}`, `{me}` and `{level}`; empty for none. The default is
    /// translated, and any other text is said as it is.
    pub greeting: String,
    /// Said after the game. Takes the same placeholders as `greeting`.
    pub goodbye: String,
    /// Answer `!hint` in casual games.
    pub hint: bool,
    /// Answer `!eval` in casual games.
    pub eval: bool,
}

impl Default for Chat {
    fn default() -> Self {
        let english = Phrases::new(Language::ENGLISH, false);
        Self {
            language: Language::ENGLISH,
            greeting: english.template("greeting"),
            goodbye: english.template("goodbye"),
            hint: true,
            eval: true,
        }
    }
}

/// The `[draws]` table: when the bot agrees a draw or resigns. Scores are in centipawns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Draws {
    /// Accept a draw in a game that is level or going badly.
    pub accept: bool,
    /// Offer a draw in a game that is level.
    pub offer: bool,
    /// A game is level when the score has stayed within this distance of zero.
    pub score: u16,
    /// For how many of the bot's moves the score must have stayed level.
    pub moves: usize,
    /// No game counts as level before this move number.
    pub from_move: usize,
    /// Against whom the bot resigns a lost game.
    pub resign: Resign,
    /// A game is lost when the bot has been this far behind for `resign_moves` moves.
    pub resign_score: u16,
    /// For how many of its moves the bot must have been behind by `resign_score`.
    pub resign_moves: usize,
}

impl Default for Draws {
    fn default() -> Self {
        Self {
            accept: true,
            offer: true,
            score: 25,
            moves: 8,
            from_move: 35,
            resign: Resign::Bots,
            resign_score: 1000,
            resign_moves: 5,
        }
    }
}

/// Against whom a lost game is resigned. Most people would rather give the mate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Resign {
    Never,
    Bots,
    Always,
}

/// The `[shutdown]` table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Shutdown {
    /// How long real-time games are played on after a request to stop.
    #[serde(deserialize_with = "value::duration")]
    pub drain: Duration,
}

impl Default for Shutdown {
    fn default() -> Self {
        Self { drain: Duration::from_secs(120) }
    }
}
