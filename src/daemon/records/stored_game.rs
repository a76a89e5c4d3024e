//! A record as it comes out of the database, and as PGN.

use super::BUILT_IN;
use crate::bot::{Eval, Ply, Record, Score};
use crate::convert::{PgnHeader, clock_comment, termination};
use crate::engine;
use crate::rules::{Game, ORTHODOX_FROM_HERE, Position};
use crate::wire::{Color, Status};

/// A record, with where and by whom the game was played.
#[derive(Debug)]
pub struct StoredGame {
    pub server: String,
    pub account: String,
    pub record: Record,
}

impl StoredGame {
    /// `TrapBot@lichess.org`, since one name on two servers is two accounts.
    pub fn account_and_server(&self) -> String {
        format!("{}@{}", self.account, self.server.split_once("://").map_or(&*self.server, |(_, host)| host))
    }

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
        // PGN has one way to say that a game was abandoned and has no result.
        let status = if record.is_abandoned() { Status::Aborted } else { record.status };
        let heading = PgnHeader {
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
        let mut pgn = heading
            .over(&game)
            // The archive spells it as the PGN standard does.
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

    /// The moves, as far as they can be played.
    fn replay(&self) -> Game {
        let record = &self.record;
        let start = record.fen.as_deref().map_or(Ok(Position::start(record.rules)), |fen| {
            Position::from_server_fen(fen, record.rules).map(|(start, _)| start)
        });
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
