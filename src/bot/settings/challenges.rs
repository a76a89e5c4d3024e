//! The `[challenges]` table: whom the bot plays, at what, and how many at once.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{InvalidSetting, require, value, within};
use crate::engine::Level;
use crate::wire::{Speed, UserId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Challenges {
    /// The number of game slots. A game without a running clock holds one only while the bot searches.
    pub max_games: usize,
    /// All anonymous players count as one opponent.
    pub max_games_per_opponent: usize,
    /// The most games without a running clock.
    pub max_correspondence: usize,
    /// Slots that bots may not take.
    pub human_slots: usize,
    /// How many challenges may wait for a slot.
    pub queue: usize,
    /// How long a challenge may wait for a slot.
    #[serde(deserialize_with = "value::duration")]
    pub queue_wait: Duration,

    pub casual: bool,
    pub rated: bool,
    pub humans: bool,
    pub bots: bool,
    pub anonymous: bool,
    pub from_position: bool,
    pub rematches: bool,
    /// Take challenges whose rules forbid aborting, although a no-show then has to be waited out.
    pub no_abort: bool,
    /// Names that are exempt from `humans`, `bots` and the rating limits.
    pub allow: Vec<UserId>,
    /// Decline everybody who is not in `allow`.
    pub allow_only: bool,
    pub block: Vec<UserId>,
    pub min_rating: u32,
    pub max_rating: u32,

    /// Includes unlimited games.
    pub correspondence: bool,
    /// The real-time speeds that are played.
    #[serde(deserialize_with = "value::speeds")]
    pub speeds: Vec<Speed>,
    /// The shortest and longest clock, counting forty increments.
    #[serde(deserialize_with = "value::duration")]
    pub min_clock: Duration,
    #[serde(deserialize_with = "value::duration")]
    pub max_clock: Duration,
    #[serde(deserialize_with = "value::duration")]
    pub min_increment: Duration,
    #[serde(deserialize_with = "value::duration")]
    pub max_increment: Duration,

    /// The levels that an opponent may ask for, and that `adaptive` may choose.
    #[serde(deserialize_with = "value::level", serialize_with = "value::level_number")]
    pub min_level: Level,
    #[serde(deserialize_with = "value::level", serialize_with = "value::level_number")]
    pub max_level: Level,
}

impl Default for Challenges {
    fn default() -> Self {
        Self {
            max_games: 4,
            max_games_per_opponent: 1,
            max_correspondence: 20,
            human_slots: 0,
            queue: 8,
            queue_wait: Duration::from_secs(60),
            casual: true,
            rated: false,
            humans: true,
            bots: false,
            anonymous: true,
            from_position: true,
            rematches: true,
            no_abort: false,
            allow: Vec::new(),
            allow_only: false,
            block: Vec::new(),
            min_rating: 0,
            max_rating: 4000,
            correspondence: true,
            speeds: value::SPEEDS.to_vec(),
            min_clock: Duration::from_secs(60),
            max_clock: Duration::from_secs(6 * 3600),
            min_increment: Duration::ZERO,
            max_increment: Duration::from_secs(180),
            min_level: Level::MIN,
            max_level: Level::MAX,
        }
    }
}

impl Challenges {
    pub(super) fn validate(&self) -> Result<(), InvalidSetting> {
        let (slots, some) = (1..=10_000, "must be from 1 to 10000");
        require(slots.contains(&self.max_games), "challenges.max_games", some)?;
        require(slots.contains(&self.max_games_per_opponent), "challenges.max_games_per_opponent", some)?;
        require(self.max_correspondence <= 10_000, "challenges.max_correspondence", "must be at most 10000")?;
        require(self.queue <= 1000, "challenges.queue", "must be at most 1000")?;
        within("challenges.queue_wait", self.queue_wait, Duration::from_secs(1), Duration::from_secs(3600))?;
        require(self.casual || self.rated, "challenges.casual", "and challenges.rated cannot both be false")?;
        [
            (self.human_slots <= self.max_games, "challenges.human_slots", "max_games"),
            (self.min_rating <= self.max_rating, "challenges.min_rating", "max_rating"),
            (self.min_clock <= self.max_clock, "challenges.min_clock", "max_clock"),
            (self.min_increment <= self.max_increment, "challenges.min_increment", "max_increment"),
            (self.min_level <= self.max_level, "challenges.min_level", "max_level"),
        ]
        .into_iter()
        .try_for_each(|(holds, key, most)| {
            require(holds, key, &format!("must not be above challenges.{most}"))
        })
    }

    /// The nearest level to `wanted` that the operator allows.
    pub(in crate::bot) fn limit_level(&self, wanted: Level) -> Level {
        wanted.max(self.min_level).min(self.max_level)
    }
}
