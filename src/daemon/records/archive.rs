//! Reads the records from outside the daemon, and writes them as PGN.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, Row};

use super::tables::{self, SCHEMA};
use super::{BUILT_IN, FILE_NAME};
use crate::bot::{Eval, Ply, Record, Score};
use crate::rules::{Game, Position};
use crate::store;
use crate::translate::{Heading, clock_comment, termination};
use crate::wire::{Color, TimeControl};

/// The database of a daemon that may be running.
pub struct Archive {
    connection: Connection,
    path: PathBuf,
}

/// A record, with where and by whom the game was played.
#[derive(Debug)]
pub struct StoredGame {
    pub server: String,
    pub account: String,
    pub record: Record,
}

impl Archive {
    pub fn open(state_dir: &Path) -> Result<Self, store::Error> {
        let path = state_dir.join(FILE_NAME);
        Ok(Self { connection: store::visit(&path, &SCHEMA)?, path })
    }

    /// Shows `visit` the latest `count` games, or all, oldest first and one at a time.
    pub fn for_each(
        &self,
        count: Option<u32>,
        mut visit: impl FnMut(StoredGame),
    ) -> Result<(), store::Error> {
        const LATEST: &str = "
            SELECT * FROM games ORDER BY created_at, rowid
            LIMIT -1 OFFSET (SELECT max(count(*) - ?1, 0) FROM games)";
        let read = |row: &Row<'_>| {
            let record = tables::read_game(row)?;
            Ok(StoredGame { server: row.get("server")?, account: row.get("account_name")?, record })
        };
        let mut walk = || -> rusqlite::Result<()> {
            let mut query = self.connection.prepare(LATEST)?;
            query.query_map([count.unwrap_or(u32::MAX)], read)?.try_for_each(|game| game.map(&mut visit))
        };
        walk().map_err(|error| store::Error { path: self.path.clone(), cause: error.into() })
    }
}

impl StoredGame {
    pub fn opponent(&self) -> String {
        let opponent = &self.record.opponent;
        let ai = opponent.ai_level.map(|level| format!("AI level {level}"));
        opponent.name.clone().or(ai).unwrap_or_else(|| "Anonymous".to_owned())
    }

    /// `Result` is the server's, and `TrapResult` the game's first result as Trap Chess.
    pub fn pgn(&self) -> String {
        let Self { record, server, account } = self;
        let game = self.replay();
        let opponent = self.opponent();
        let (us, them) = if record.color == Color::White { ("White", "Black") } else { ("Black", "White") };
        let (white, black) =
            if record.color == Color::White { (account, &opponent) } else { (&opponent, account) };
        let site =
            if server == BUILT_IN { "trapchess serve".to_owned() } else { format!("{server}/{}", record.id) };
        let time_control = match (record.clock, record.days_per_turn) {
            (Some(clock), _) => TimeControl::Clock { limit: clock.initial, increment: clock.increment },
            (None, Some(days_per_turn)) => TimeControl::Correspondence { days_per_turn },
            (None, None) => TimeControl::Unlimited,
        };
        let heading = Heading {
            event: if record.rated { "Rated Trap Chess game" } else { "Casual Trap Chess game" },
            site: &site,
            id: Some(record.id),
            created_at: record.created_at,
            white,
            black,
            time_control,
            status: record.status,
            winner: record.winner,
        };
        let mut pgn = heading
            .over(&game)
            // The archive spells it as the PGN standard does.
            .tag("Termination", termination(record.status).to_lowercase())
            .tag("TrapResult", self.result_tag(record.trap_result))
            .tag("TrapLevel", record.level.number())
            .tag("TrapSeed", record.seed)
            .tag(&format!("{us}Title"), "BOT");
        if let Some(title) = &record.opponent.title {
            pgn = pgn.tag(&format!("{them}Title"), title);
        }
        if let Some(rating) = record.opponent.rating {
            pgn = pgn.tag(&format!("{them}Elo"), rating);
        }
        if let Some(last) = record.notes.orthodox_from.and_then(|plies| plies.checked_sub(1)) {
            pgn = pgn.comment(last, "Ordinary chess from here.");
        }
        for (index, ply) in record.plies.iter().enumerate() {
            if let Some(annotation) = self.annotation(ply) {
                pgn = pgn.comment(index, annotation);
            }
        }
        pgn.to_string()
    }

    /// The moves, as far as they can be played.
    fn replay(&self) -> Game {
        let record = &self.record;
        let start = record
            .fen
            .as_deref()
            .map_or(Ok(Position::start(record.rules)), |fen| Position::from_fen(fen, record.rules));
        let Ok(start) = start else { return Game::new(Position::start(record.rules)) };
        let mut game = Game::new(start);
        let _ = record.plies.iter().try_for_each(|ply| game.push(game.position().parse_uci(&ply.uci)?));
        // A forbidden capture changes the rules by itself, and keeps its mark that way.
        let changed_at = game.forbidden_capture().map_or(usize::MAX, |(index, _)| index);
        if let Some(plies) = record.notes.orthodox_from.filter(|&plies| plies > 0 && plies < changed_at) {
            game.turn_orthodox_at(plies);
        }
        game
    }

    /// The score from White's side and the clock, in the notation that PGN readers know.
    fn annotation(&self, ply: &Ply) -> Option<String> {
        let for_white =
            |score: i32| if self.record.color == Color::White { score } else { score.saturating_neg() };
        let mut text = match ply.eval {
            Some(Eval::Centipawns(score)) => format!("[%eval {:.2}] ", f64::from(for_white(score)) / 100.0),
            Some(Eval::Mate(moves)) => format!("[%eval #{}] ", for_white(moves)),
            None => String::new(),
        };
        text.extend(ply.clock().filter(|_| self.record.clock.is_some()).map(clock_comment));
        Some(text.trim_end().to_owned()).filter(|text| !text.is_empty())
    }

    fn result_tag(&self, score: Option<Score>) -> &'static str {
        match (score, self.record.color) {
            (None, _) => "*",
            (Some(Score::Draw), _) => "1/2-1/2",
            (Some(Score::Win), Color::White) | (Some(Score::Loss), Color::Black) => "1-0",
            (Some(_), _) => "0-1",
        }
    }
}
