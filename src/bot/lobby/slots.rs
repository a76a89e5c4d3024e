//! Counts the game slots in use, at a cost that does not grow with the number of games.
//!
//! A real-time game holds a slot from its acceptance to its end. A game without a running clock searches
//! in a slot that they leave free, and the games that wait for one are served by deadline. Once the opponent has gone
//! quiet, such a game is *idle*, and counts only toward the number of games that can be tracked.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::bot::http::request_limit::{capacity, load_of};
use crate::bot::settings::Challenges;
use crate::bot::time::seconds;
use crate::bot::{Record, Settings, Time};
use crate::wire::{Challenge, GameId, GameInfo, Player, Speed, TimeControl, UserId, game_length};

/// How many resumed and idle games the bot tracks beyond the operator's limits.
pub const SPARE_GAMES: usize = 1000;
/// How many idle games one named player may have before they are refused another game without a clock.
const IDLE_GAMES_PER_PLAYER: usize = 3;

/// How many games without a running clock the bot can track, idle ones included. Under a request limit, that is
/// as many as could each be checked once a minute.
pub fn most_clockless_games(settings: &Settings) -> usize {
    let configured = settings.challenges.max_correspondence;
    let most = configured + SPARE_GAMES / 2;
    settings.requests_per_minute.map_or(most, |limit| (capacity(limit) as usize).clamp(configured, most))
}

/// What a game, or an accepted challenge, counts for in the limits on games and requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotUsage {
    /// `None` stands for all anonymous players.
    pub opponent: Option<UserId>,
    pub bot: bool,
    pub real_time: bool,
    /// The requests a minute that the game may need.
    pub load: u32,
    /// The game has no clock and the opponent has gone quiet, perhaps for good, so it blocks no new games.
    pub idle: bool,
}

impl SlotUsage {
    pub fn new(opponent: Option<UserId>, bot: bool, time_control: TimeControl) -> Self {
        let time = match time_control {
            TimeControl::Clock { limit, increment } => Some(game_length(limit, increment)),
            _ => None,
        };
        Self { opponent, bot, real_time: time.is_some(), load: load_of(time), idle: false }
    }

    pub fn of_challenge(challenge: &Challenge) -> Self {
        let challenger = challenge.challenger.as_ref();
        let opponent = challenger.and_then(|player| player.id);
        Self::new(opponent, challenger.is_some_and(Player::is_bot), challenge.time_control)
    }

    /// An estimate from the server's list of games, used until the game's stream has sent the details.
    pub fn of_listing(game: &GameInfo) -> Self {
        let clock = |limit| TimeControl::Clock { limit: seconds(limit), increment: seconds(0) };
        let time_control = match game.speed {
            Speed::Correspondence => TimeControl::Unlimited,
            Speed::Rapid | Speed::Classical => clock(480),
            Speed::Blitz | Speed::Unknown => clock(180),
            _ => clock(60),
        };
        let bot = game.opponent.ai.is_some() || game.opponent.username.starts_with("BOT ");
        Self::new(game.opponent.id, bot, time_control)
    }

    pub fn of_record(record: &Record) -> Self {
        Self::new(record.opponent.id, record.opponent.is_bot(), record.time_control())
    }

    /// Whether this game fits under the request limit beside other games that need `load` requests a minute.
    pub fn fits_budget(&self, load: u32, settings: &Settings) -> bool {
        settings.requests_per_minute.is_none_or(|limit| load + self.load <= capacity(limit))
    }

    pub fn name(&self) -> &str {
        self.opponent.as_ref().map_or("anonymous", UserId::as_str)
    }
}

/// Counts the games against the operator's limits, and queues the correspondence games that are waiting to search.
#[derive(Default)]
pub struct Slots {
    used: HashMap<GameId, SlotUsage>,
    /// The number of games by opponent and by whether they are idle.
    by_opponent: HashMap<(Option<UserId>, bool), usize>,
    real_time: usize,
    real_time_bots: usize,
    idle: usize,
    load: u32,
    thinking: HashSet<GameId>,
    waiting: BTreeSet<(Time, GameId)>,
    deadlines: HashMap<GameId, Time>,
}

impl Slots {
    pub fn holds(&self, id: GameId) -> bool {
        self.used.contains_key(&id)
    }

    /// The opponent's games, apart from idle ones.
    pub fn games_of(&self, opponent: Option<UserId>) -> usize {
        self.by_opponent.get(&(opponent, false)).copied().unwrap_or(0)
    }

    /// Whether `slot` is a game without a clock for a named player who already has too many idle games.
    pub fn has_left_too_many(&self, slot: SlotUsage, settings: &Settings) -> bool {
        let left = self.by_opponent.get(&(slot.opponent, true)).copied().unwrap_or(0);
        let most = IDLE_GAMES_PER_PLAYER.max(settings.challenges.max_games_per_opponent);
        !slot.real_time && slot.opponent.is_some() && left >= most
    }

    /// The games without a running clock, idle ones included.
    pub fn clockless(&self) -> usize {
        self.used.len() - self.real_time
    }

    pub fn real_time(&self) -> usize {
        self.real_time
    }

    /// The real-time games against anybody but `opponent`, leaving out the game `id`. Anonymous players
    /// cannot be told apart, so all of their games count.
    pub fn real_time_of_others(&self, opponent: Option<UserId>, id: GameId) -> usize {
        let is_other = |slot: &SlotUsage| opponent.is_none() || slot.opponent != opponent;
        self.used.iter().filter(|&(&game, slot)| game != id && slot.real_time && is_other(slot)).count()
    }

    /// The limit that prevents a new game like `slot`, if any.
    pub fn blocking_limit(&self, slot: SlotUsage, settings: &Settings) -> Option<&'static str> {
        let limits = &settings.challenges;
        let for_bots = limits.max_games.saturating_sub(limits.human_slots);
        let correspondence = self.clockless() - self.idle;
        let reached = [
            // Searches do not count here, or one player's games without a clock could keep everybody else out.
            (slot.real_time && self.real_time >= limits.max_games, "no slot within challenges.max_games"),
            (
                slot.real_time && slot.bot && self.real_time_bots >= for_bots,
                "no slot beside challenges.human_slots",
            ),
            (
                !slot.real_time && correspondence >= limits.max_correspondence,
                "no slot within challenges.max_correspondence",
            ),
            (
                self.games_of(slot.opponent) >= limits.max_games_per_opponent,
                "no slot within challenges.max_games_per_opponent",
            ),
            // One game over the limit is let in, which makes the bot close an idle game if it can.
            (
                !slot.real_time && self.clockless() > most_clockless_games(settings),
                "too many games without a clock to follow another",
            ),
            (!slot.fits_budget(self.load, settings), "no room within lichess.requests_per_minute"),
        ];
        reached.into_iter().find_map(|(reached, why)| reached.then_some(why))
    }

    /// Records what `id` occupies now. Limits are not checked: a running game is played regardless.
    pub fn set(&mut self, id: GameId, slot: Option<SlotUsage>) {
        if self.used.get(&id) == slot.as_ref() {
            return;
        }
        if let Some(old) = self.used.remove(&id) {
            self.real_time -= usize::from(old.real_time);
            self.real_time_bots -= usize::from(old.real_time && old.bot);
            self.idle -= usize::from(old.idle);
            self.load -= if old.idle { 0 } else { old.load };
            let key = (old.opponent, old.idle);
            if let Some(games @ 2..) = self.by_opponent.remove(&key) {
                self.by_opponent.insert(key, games - 1);
            }
        }
        if let Some(new) = slot {
            self.used.insert(id, new);
            self.real_time += usize::from(new.real_time);
            self.real_time_bots += usize::from(new.real_time && new.bot);
            self.idle += usize::from(new.idle);
            self.load += if new.idle { 0 } else { new.load };
            *self.by_opponent.entry((new.opponent, new.idle)).or_default() += 1;
        }
    }

    /// Records that game `id` needs a slot to search before `deadline`, or with `None` that it no longer does.
    pub fn set_need(&mut self, id: GameId, deadline: Option<Time>) {
        if let Some(old) = self.deadlines.remove(&id) {
            self.waiting.remove(&(old, id));
        }
        match deadline {
            None => drop(self.thinking.remove(&id)),
            Some(_) if self.thinking.contains(&id) => {}
            Some(deadline) => {
                self.deadlines.insert(id, deadline);
                self.waiting.insert((deadline, id));
            }
        }
    }

    pub fn is_thinking(&self, id: GameId) -> bool {
        self.thinking.contains(&id)
    }

    /// Gives a slot to the most urgent game that needs one. One such game may always search, or else a run of
    /// real-time games would starve the correspondence games.
    pub fn grant(&mut self, limits: &Challenges) -> Option<GameId> {
        if !self.thinking.is_empty() && self.real_time + self.thinking.len() >= limits.max_games {
            return None;
        }
        let (_, id) = self.waiting.pop_first()?;
        self.deadlines.remove(&id);
        self.thinking.insert(id);
        Some(id)
    }
}
