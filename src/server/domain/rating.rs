//! Glicko-2 ratings. Each account has a single rating for all time controls, which is updated after each
//! rated game.

use serde::{Deserialize, Serialize};
use skillratings::Outcomes;
use skillratings::glicko2::{Glicko2Config, Glicko2Rating, glicko2};

use super::sides::Timestamp;

/// The ratings of levels 1 to 19: their Elo above a random mover, to the nearest ten. They define this
/// site's scale, so they stay as they are when the ladder is measured again.
const LEVEL_RATINGS: [u16; 19] = [
    150, 310, 570, 760, 1020, 1250, 1510, 1740, 1940, 2150, 2340, 2520, 2680, 2860, 3040, 3230, 3430, 3620,
    3800,
];

/// Rating points per unit of Glicko-2's internal scale.
const SCALE: f64 = 173.7178;

/// The length of a Glicko-2 rating period. A rating's deviation grows with each period that passes without a
/// game.
const PERIOD_DAYS: f64 = 5.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rating {
    pub value: f64,
    pub deviation: f64,
    pub volatility: f64,
    /// The number of rated games played.
    pub games: u32,
    /// When the last rated game ended.
    pub at: Timestamp,
}

impl Rating {
    pub const NEW: Self =
        Self { value: 1500.0, deviation: 350.0, volatility: 0.06, games: 0, at: Timestamp::ZERO };

    /// The fixed rating of one of the bot's levels. Level 20 has none, since its strength depends on the
    /// machine.
    pub fn fixed_rating(level: u8) -> Option<Self> {
        let value = f64::from(*LEVEL_RATINGS.get(usize::from(level).checked_sub(1)?)?);
        Some(Self { value, deviation: 45.0, ..Self::NEW })
    }

    pub fn points(&self) -> u32 {
        self.value.round() as u32
    }

    pub fn is_provisional(&self) -> bool {
        self.deviation > 110.0
    }

    /// The rating after a game that was won (`Some(true)`), lost (`Some(false)`) or drawn (`None`).
    pub fn after(&self, opponent: &Self, won: Option<bool>, now: Timestamp) -> Self {
        let outcome = won.map_or(Outcomes::DRAW, |won| if won { Outcomes::WIN } else { Outcomes::LOSS });
        let (new, _) = glicko2(&self.aged(now), &opponent.aged(now), &outcome, &Glicko2Config::new());
        Self {
            value: new.rating.max(1.0),
            deviation: new.deviation.min(Self::NEW.deviation),
            volatility: new.volatility,
            games: self.games + 1,
            at: now,
        }
    }

    fn aged(&self, now: Timestamp) -> Glicko2Rating {
        let idle = if self.games == 0 { Timestamp::ZERO } else { now.saturating_sub(self.at) };
        let periods = idle.as_secs_f64() / 86_400.0 / PERIOD_DAYS;
        let deviation = self.deviation.hypot(self.volatility * SCALE * periods.sqrt());
        let deviation = deviation.min(Self::NEW.deviation);
        Glicko2Rating { rating: self.value, deviation, volatility: self.volatility }
    }
}

/// Why a game that was requested as rated does not count as rated. The variants' names are stored in the
/// database.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum UnratedReason {
    Guest,
    Hint,
    Takeback,
    /// The bot's level changed, or has no fixed rating.
    Level,
}
