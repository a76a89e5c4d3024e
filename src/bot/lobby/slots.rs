//! Counting who occupies what, at a cost that does not grow with the number of games.
//!
//! A real-time game holds a slot from its acceptance to its end. A game without a running clock holds
//! one only while the bot thinks, and those that wait for one are served by deadline.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::bot::settings::Challenges;
use crate::bot::time::seconds;
use crate::bot::traffic::{capacity, load_of};
use crate::bot::{Record, Settings, Time};
use crate::wire::{Challenge, GameId, GameInfo, Player, Speed, TimeControl, UserId, game_length};

/// Games followed beyond the operator's limits: resumed ones, and those whose opponent has gone.
pub const SPARE_GAMES: usize = 1000;

/// What a game, or the promise of one, counts against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seat {
    /// `None` stands for all anonymous players.
    pub opponent: Option<UserId>,
    pub bot: bool,
    pub real_time: bool,
    /// The requests a minute that it may need.
    pub load: u32,
    /// It has no clock and the opponent has gone, perhaps for good, so it keeps nobody else out.
    pub deserted: bool,
}

impl Seat {
    pub fn new(opponent: Option<UserId>, bot: bool, time_control: TimeControl) -> Self {
        let time = match time_control {
            TimeControl::Clock { limit, increment } => Some(game_length(limit, increment)),
            _ => None,
        };
        Self { opponent, bot, real_time: time.is_some(), load: load_of(time), deserted: false }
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
    by_opponent: HashMap<Option<UserId>, usize>,
    real_time: usize,
    real_time_bots: usize,
    deserted: usize,
    load: u32,
    thinking: HashSet<GameId>,
    waiting: BTreeSet<(Time, GameId)>,
    deadlines: HashMap<GameId, Time>,
}

impl Slots {
    pub fn holds(&self, id: GameId) -> bool {
        self.seats.contains_key(&id)
    }

    pub fn games_of(&self, opponent: Option<UserId>) -> usize {
        self.by_opponent.get(&opponent).copied().unwrap_or(0)
    }

    pub fn real_time(&self) -> usize {
        self.real_time
    }

    /// What keeps `seat` out, if anything does.
    pub fn obstacle(&self, seat: Seat, settings: &Settings) -> Option<&'static str> {
        let limits = &settings.challenges;
        let for_bots = limits.max_games.saturating_sub(limits.human_slots);
        let correspondence = self.seats.len() - self.real_time - self.deserted.min(SPARE_GAMES / 2);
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
            self.deserted -= usize::from(old.deserted);
            self.load -= old.load;
            match self.games_of(old.opponent) {
                0 | 1 => self.by_opponent.remove(&old.opponent),
                games => self.by_opponent.insert(old.opponent, games - 1),
            };
        }
        if let Some(new) = seat {
            self.seats.insert(id, new);
            self.real_time += usize::from(new.real_time);
            self.real_time_bots += usize::from(new.real_time && new.bot);
            self.deserted += usize::from(new.deserted);
            self.load += new.load;
            *self.by_opponent.entry(new.opponent).or_default() += 1;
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
