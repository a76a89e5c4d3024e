//! A game as it is read from `bot.db`, and its export as PGN.

use super::BUILT_IN;
use crate::bot::{Eval, Ply, Record, Score};
use crate::convert::{PgnHeader, clock_comment, termination};
use crate::engine;
use crate::rules::{Game, ORTHODOX_FROM_HERE, Position};
use crate::wire::{Color, Status};

/// A game's record, with the server and the bot account that played it.
#[derive(Debug)]
pub struct StoredGame {
    pub server: String,
    pub account: String,
    pub record: Record,
}

impl StoredGame {
    /// Such as `TrapBot@lichess.org`. The server is included because the same name can exist on two servers.
    pub fn account_and_server(&self) -> String {
        format!("{}@{}", self.account, self.server.split_once("://").map_or(&*self.server, |(_, host)| host))
    }

    pub fn opponent(&self) -> String {
        let opponent = &self.record.opponent;
        let ai = opponent.ai_level.map(|level| format!("AI level {level}"));
        opponent.name.clone().or(ai).unwrap_or_else(|| "Anonymous".to_owned())
    }

    /// The game as PGN. The `Result` tag is the server's result. `TrapResult` is the first result that the
    /// game reached under the trap rule.
    pub fn pgn(&self) -> String {
        let Self { record, server, account } = self;
        let game = self.replay();
        let opponent = self.opponent();
        let (us, them) = if record.color == Color::White { ("White", "Black") } else { ("Black", "White") };
        let (white, black) =
            if record.color == Color::White { (account, &opponent) } else { (&opponent, account) };
        let site =
            if server == BUILT_IN { "trapchess serve".to_owned() } else { format!("{server}/{}", record.id) };
        // An abandoned game is exported like an aborted one: result `*` and termination "abandoned".
        let status = if record.is_abandoned() { Status::Aborted } else { record.status };
        let header = PgnHeader {
            event: if record.rated { "Rated Trap Chess game" } else { "Casual Trap Chess game" },
            site: &site,
            id: Some(record.id),
            created_at: record.created_at,
            white,
            black,
            time_control: record.time_control(),
            status,
            winner: record.winner,
        };
        let mut pgn = header
            .over(&game)
            // The PGN standard spells this tag's values in lower case.
            .tag("Termination", termination(status).to_lowercase())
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
            pgn = pgn.comment(last, ORTHODOX_FROM_HERE);
        }
        for (index, ply) in record.plies.iter().enumerate() {
            if let Some(annotation) = self.annotation(ply) {
                pgn = pgn.comment(index, annotation);
            }
        }
        pgn.to_string()
    }

    /// Replays the stored moves, stopping at the first one that is illegal.
    fn replay(&self) -> Game {
        let record = &self.record;
        let start = record.fen.as_deref().map_or(Ok(Position::start(record.rules)), |fen| {
            Position::from_server_fen(fen, record.rules).map(|(start, _)| start)
        });
        let Ok(start) = start else { return Game::new(Position::start(record.rules)) };
        let mut game = Game::new(start);
        let _ = record.plies.iter().try_for_each(|ply| game.push(game.position().parse_uci(&ply.uci)?));
        // Replaying a forbidden capture already switches the game to ordinary chess, and marks the move as
        // forbidden. So only an earlier switch needs to be applied here.
        let changed_at = game.forbidden_capture().map_or(usize::MAX, |(index, _)| index);
        if let Some(plies) = record.notes.orthodox_from.filter(|&plies| plies > 0 && plies < changed_at) {
            game.turn_orthodox_at(plies);
        }
        game
    }

    /// The PGN comment for a move: `[%eval ..]` from White's point of view, and `[%clk ..]`.
    fn annotation(&self, ply: &Ply) -> Option<String> {
        let for_white =
            |score: i32| if self.record.color == Color::White { score } else { score.saturating_neg() };
        let mut text = match ply.eval {
            Some(Eval::Centipawns(score)) => engine::Score::Centipawns(for_white(score)).pgn_comment() + " ",
            Some(Eval::Mate(moves)) => engine::Score::Mate(for_white(moves)).pgn_comment() + " ",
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
