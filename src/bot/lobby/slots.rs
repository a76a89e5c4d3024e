//! Counting who occupies what, at a cost that does not grow with the number of games.
//!
//! A real-time game holds a slot from its acceptance to its end. A game without a running clock holds
//! one only while the bot thinks, and those that wait for one are served by deadline. Once its
//! opponent has gone quiet it is *idle*, and counts only towards the number of games that can be followed.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::bot::settings::Challenges;
use crate::bot::time::seconds;
use crate::bot::traffic::{capacity, load_of};
use crate::bot::{Record, Settings, Time};
use crate::wire::{Challenge, GameId, GameInfo, Player, Speed, TimeControl, UserId, game_length};

/// Games followed beyond the operator's limits: resumed ones, and idle ones.
pub const SPARE_GAMES: usize = 1000;
/// How many idle games one named player may have before they are refused another game without a clock.
const IDLE_GAMES_PER_PLAYER: usize = 3;

/// How many games without a running clock can be followed, idle ones included. Under a request limit, that is
/// as many as could each be looked at once a minute.
pub fn most_clockless_games(settings: &Settings) -> usize {
    let configured = settings.challenges.max_correspondence;
    let most = configured + SPARE_GAMES / 2;
    settings.requests_per_minute.map_or(most, |limit| (capacity(limit) as usize).clamp(configured, most))
}

/// What a game, or the promise of one, counts against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seat {
    /// `None` stands for all anonymous players.
    pub opponent: Option<UserId>,
    pub bot: bool,
    pub real_time: bool,
    /// The requests a minute that it may need.
    pub load: u32,
    /// It has no clock and the opponent has gone quiet, perhaps for good, so it keeps nobody out.
    pub idle: bool,
}

impl Seat {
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

    /// A guess, until the game's own stream says more.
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

    /// Whether the budget of requests could carry it beside games of this `load`.
    pub fn fits_budget(&self, load: u32, settings: &Settings) -> bool {
        settings.requests_per_minute.is_none_or(|limit| load + self.load <= capacity(limit))
    }

    pub fn name(&self) -> &str {
        self.opponent.as_ref().map_or("anonymous", UserId::as_str)
    }
}

#[derive(Default)]
pub struct Slots {
    seats: HashMap<GameId, Seat>,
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
        self.seats.contains_key(&id)
    }

    /// The opponent's games, apart from idle ones.
    pub fn games_of(&self, opponent: Option<UserId>) -> usize {
        self.by_opponent.get(&(opponent, false)).copied().unwrap_or(0)
    }

    /// Whether `seat` is another game without a clock for a named player who has left too many.
    pub fn has_left_too_many(&self, seat: Seat, settings: &Settings) -> bool {
        let left = self.by_opponent.get(&(seat.opponent, true)).copied().unwrap_or(0);
        let most = IDLE_GAMES_PER_PLAYER.max(settings.challenges.max_games_per_opponent);
        !seat.real_time && seat.opponent.is_some() && left >= most
    }

    /// The games without a running clock, idle ones included.
    pub fn clockless(&self) -> usize {
        self.seats.len() - self.real_time
    }

    pub fn real_time(&self) -> usize {
        self.real_time
    }

    /// The real-time games against anybody but `opponent`, leaving out the game `id`. Anonymous players
    /// cannot be told apart, so all of their games count.
    pub fn real_time_of_others(&self, opponent: Option<UserId>, id: GameId) -> usize {
        let is_other = |seat: &Seat| opponent.is_none() || seat.opponent != opponent;
        self.seats.iter().filter(|&(&game, seat)| game != id && seat.real_time && is_other(seat)).count()
    }

    /// What keeps `seat` out, if anything does.
    pub fn obstacle(&self, seat: Seat, settings: &Settings) -> Option<&'static str> {
        let limits = &settings.challenges;
        let for_bots = limits.max_games.saturating_sub(limits.human_slots);
        let correspondence = self.clockless() - self.idle;
        let reached = [
            (seat.real_time && self.in_use() >= limits.max_games, "no slot within challenges.max_games"),
            (
                seat.real_time && seat.bot && self.real_time_bots >= for_bots,
                "no slot beside challenges.human_slots",
            ),
            (
                !seat.real_time && correspondence >= limits.max_correspondence,
                "no slot within challenges.max_correspondence",
            ),
            (
                self.games_of(seat.opponent) >= limits.max_games_per_opponent,
                "no slot within challenges.max_games_per_opponent",
            ),
            // One too many are let in, which has an idle game closed if there is one that may be.
            (
                !seat.real_time && self.clockless() > most_clockless_games(settings),
                "too many games without a clock to follow another",
            ),
            (!seat.fits_budget(self.load, settings), "no room within lichess.requests_per_minute"),
        ];
        reached.into_iter().find_map(|(reached, why)| reached.then_some(why))
    }

    /// Records what `id` occupies now. Limits are not checked: a running game is played regardless.
    pub fn set(&mut self, id: GameId, seat: Option<Seat>) {
        if self.seats.get(&id) == seat.as_ref() {
            return;
        }
        if let Some(old) = self.seats.remove(&id) {
            self.real_time -= usize::from(old.real_time);
            self.real_time_bots -= usize::from(old.real_time && old.bot);
            self.idle -= usize::from(old.idle);
            self.load -= if old.idle { 0 } else { old.load };
            let key = (old.opponent, old.idle);
            if let Some(games @ 2..) = self.by_opponent.remove(&key) {
                self.by_opponent.insert(key, games - 1);
            }
        }
        if let Some(new) = seat {
            self.seats.insert(id, new);
            self.real_time += usize::from(new.real_time);
            self.real_time_bots += usize::from(new.real_time && new.bot);
            self.idle += usize::from(new.idle);
            self.load += if new.idle { 0 } else { new.load };
            *self.by_opponent.entry((new.opponent, new.idle)).or_default() += 1;
        }
    }

    /// Records that `id` needs a slot to think in before `deadline`, or no longer needs one.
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

    /// Gives a slot to the most urgent game that needs one. One game may always think, or a run of
    /// real-time games would starve the rest.
    pub fn grant(&mut self, limits: &Challenges) -> Option<GameId> {
        if !self.thinking.is_empty() && self.in_use() >= limits.max_games {
            return None;
        }
        let (_, id) = self.waiting.pop_first()?;
        self.deadlines.remove(&id);
        self.thinking.insert(id);
        Some(id)
    }

    fn in_use(&self) -> usize {
        self.real_time + self.thinking.len()
    }
}
