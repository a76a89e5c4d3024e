//! Turns a game's `gameFull` into its first record, or into the reason why it cannot be played.

use std::sync::Arc;

use tracing::info;

use super::model::{GameConfig, GameModel};
use crate::bot::adaptive::nearest_level;
use crate::bot::context::Context;
use crate::bot::{Difficulty, Notes, OpponentProfile, Record, Settings};
use crate::convert::wire_color;
use crate::rules::{FenError, FenNote, Position};
use crate::wire::{Account, Color, GameFull, GameId, GameState, Player, Status, UserId, Variant};

/// Why the bot cannot play a game.
#[derive(Debug, thiserror::Error)]
pub enum Unplayable {
    #[error("the bot is not one of its players")]
    NotAPlayer,
    #[error("it is another chess variant")]
    Variant,
    #[error("its server enforces rules that this version does not know")]
    Rules,
    #[error("its starting position cannot be loaded: {0}")]
    Position(#[from] FenError),
}

/// The validated description of a game that the bot can play.
pub struct GameSetup {
    id: GameId,
    color: Color,
    start: Position,
    repairs: Vec<FenNote>,
    full: GameFull,
}

impl GameSetup {
    pub fn new(
        id: GameId,
        full: GameFull,
        stored: Option<&Record>,
        account: &Account,
        settings: &Settings,
    ) -> Result<Self, Unplayable> {
        let is_us = |player: &Player| {
            let by_name = || player.name.as_ref()?.parse::<UserId>().ok();
            player.id.or_else(by_name) == Some(account.id)
        };
        let color = [Color::White, Color::Black].into_iter().find(|&color| is_us(full.player(color)));
        let color = color.ok_or(Unplayable::NotAPlayer)?;
        if full.variant == Variant::Other {
            return Err(Unplayable::Variant);
        }
        let rules = match (stored, &full.trap_rules) {
            (Some(record), None) => record.rules,
            (_, named) => settings.rules_for(named.as_deref()).ok_or(Unplayable::Rules)?,
        };
        let usual = Ok((Position::start(rules), Vec::new()));
        let (start, repairs) = full.fen().map_or(usual, |fen| Position::from_server_fen(fen, rules))?;
        repairs.iter().for_each(|repair| info!("the starting position was repaired: {repair}"));
        Ok(Self { id, color, start, repairs, full })
    }

    pub fn opponent(&self) -> &Player {
        self.full.player(!self.color)
    }

    /// Builds the game's model, and returns it with the state that must be applied first.
    pub fn into_model(
        self,
        stored: Option<Record>,
        profile: Option<OpponentProfile>,
        account: Arc<Account>,
        settings: Arc<Settings>,
        context: &mut Context,
    ) -> (GameModel, GameState) {
        // 53 bits survive JSON and SQLite unchanged.
        let seed = context.random.u64(..1 << 53);
        let record = stored
            .unwrap_or_else(|| self.first_record(&profile.clone().unwrap_or_default(), &settings, seed));
        let config = GameConfig {
            account,
            server: context.server,
            settings,
            enforced: self.full.trap_rules.is_some(),
            repairs: self.repairs,
            named_level: self.full.trap_level,
        };
        let mut model =
            GameModel::new(config, self.start, record, profile, context.lag.inherited(), context.now);
        model.restore_wait(context.unix_time());
        (model, self.full.state)
    }

    /// The record of a game that has none yet. A level that the opponent asked for is never adapted.
    fn first_record(&self, profile: &OpponentProfile, settings: &Settings, seed: u64) -> Record {
        let limits = &settings.challenges;
        let asked = self.full.trap_level.filter(|_| !settings.lock_difficulty);
        // A rated game on another server must not be easier for the asking.
        let may_choose = !settings.lock_difficulty && (!self.full.rated || self.full.trap_rules.is_some());
        let (level, adaptive) = match (asked, settings.difficulty) {
            (Some(asked), _) => (limits.limit_level(nearest_level(asked)), false),
            (None, Difficulty::Fixed(level)) => (level, false),
            (None, Difficulty::Adaptive) => match profile.chosen_level.filter(|_| may_choose) {
                Some(chosen) => (limits.limit_level(nearest_level(chosen)), false),
                None => (limits.limit_level(profile.level()), true),
            },
        };
        // If our side has already moved, an earlier run of the bot has sent the greeting.
        let before_our_move = usize::from(wire_color(self.start.side_to_move()) != self.color);
        let owes_greeting = self.full.state.moves.split_whitespace().count() <= before_our_move;
        Record {
            id: self.id,
            created_at: self.full.created_at,
            color: self.color,
            opponent: self.opponent().clone(),
            rated: self.full.rated,
            clock: self.full.running_clock(),
            days_per_turn: self.full.days_per_turn,
            fen: self.full.fen().map(str::to_owned),
            rules: self.start.rules(),
            level,
            seed,
            plies: Vec::new(),
            status: Status::Started,
            winner: None,
            trap_result: None,
            notes: Notes { adaptive, owes_greeting, ..Notes::default() },
        }
    }
}
