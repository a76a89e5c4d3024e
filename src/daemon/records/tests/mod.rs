//! Sample games, and the helpers that the tests of `bot.db` share.

mod formats;
mod pgn;
mod storage;

use std::fs;
use std::path::Path;
use std::time::Duration;

use serde_json::json;
use tempfile::TempDir;

use super::tables::{self, BotAccount, SCHEMA};
use super::{Archive, BUILT_IN, FILE_NAME, GameFilter, Records, ServerKind, Stats, StoredGame, erase_games};
use crate::bot::{
    Eval, LobbyState, Notes, OpponentProfile, Ply, Record, Refusal, ResignReason, Said, Score, Violation,
};
use crate::engine::Level;
use crate::rules::Rules;
use crate::store::{self, Rebuild};
use crate::wire::{Account, Clock, Color, DeclineReason, Player, Room, Status};

const SERVER: &str = "http://127.0.0.1:8642";

fn account(name: &str) -> Account {
    Account { id: name.parse().unwrap(), username: name.to_owned(), title: None, profile: None }
}

fn owner() -> BotAccount {
    BotAccount { server: SERVER.to_owned(), id: "trapbot".parse().unwrap(), name: "TrapBot".to_owned() }
}

fn plies(moves: &str) -> Vec<Ply> {
    moves.split(' ').map(|uci| Ply { uci: uci.to_owned(), clock_ms: None, eval: None }).collect()
}

/// A mate that only the trap rule sees, a game that turned orthodox, and one that is unfinished.
fn sample_games() -> [Record; 3] {
    let mut mate = Record {
        id: "Sample01".parse().unwrap(),
        created_at: 1_767_323_045_000,
        color: Color::Black,
        opponent: Player {
            id: "wren".parse().ok(),
            name: Some("Wren".into()),
            rating: Some(1412),
            ..Player::default()
        },
        rated: false,
        clock: Some(Clock { initial: Duration::from_secs(180), increment: Duration::from_secs(2) }),
        days_per_turn: None,
        fen: None,
        rules: Rules::Final,
        level: Level::MIN,
        seed: u64::MAX - 1,
        plies: plies("b1c3 g8f6 c3e4 a7a6 e4d6"),
        status: Status::Resign,
        winner: Some(Color::White),
        trap_result: Some(Score::Loss),
        notes: Notes { adaptive: true, takebacks: 1, ..Notes::default() },
    };
    (mate.plies[1].eval, mate.plies[1].clock_ms) = (Some(Eval::Centipawns(25)), Some(180_000));
    (mate.plies[3].eval, mate.plies[3].clock_ms) = (Some(Eval::Mate(-1)), Some(65_400));
    let offence = Violation {
        ply: 4,
        uci: "f6e4".into(),
        why: "it could run".into(),
        asked: true,
        ..Violation::default()
    };
    let orthodox = Record {
        id: "Sample02".parse().unwrap(),
        color: Color::White,
        opponent: Player { name: Some("\"] {x} \\ [Result \"0-1".into()), ..Player::default() },
        rated: true,
        plies: plies("b1c3 g8f6 c3e4 f6e4 d2d3 e4f2"),
        status: Status::Draw,
        winner: None,
        trap_result: None,
        notes: Notes {
            offences: 1,
            last_offence: Some(offence),
            refusal: Some(Refusal::Declined),
            orthodox_from: Some(4),
            ..Notes::default()
        },
        ..mate.clone()
    };
    let unfinished = Record {
        id: "Sample03".parse().unwrap(),
        opponent: Player::default(),
        clock: None,
        days_per_turn: Some(3),
        fen: Some("r3k3/8/8/8/8/8/8/4K2R w Kq - 0 30".into()),
        rules: Rules::Original,
        level: Level::MAX,
        plies: plies("e1h1 e8c8"),
        status: Status::Started,
        winner: None,
        trap_result: None,
        notes: Notes::default(),
        ..mate.clone()
    };
    [mate, orthodox, unfinished]
}

fn sample_profile() -> OpponentProfile {
    serde_json::from_value(
        json!({"knows_rule": true, "refused": true, "results": [{"level": 3, "score": "draw"}]}),
    )
    .unwrap()
}

fn sample_lobby() -> LobbyState {
    let lobby = serde_json::from_value(json!({"blocked": ["pest"]})).unwrap();
    assert_ne!(lobby, LobbyState::default());
    lobby
}

fn fail_on_corrupt(message: String) {
    panic!("{message}");
}

fn stored_games(folder: &Path) -> Vec<StoredGame> {
    let mut games = Vec::new();
    Archive::open(folder)
        .unwrap()
        .for_each(&GameFilter::default(), |game| games.push(game), fail_on_corrupt)
        .unwrap();
    games
}

fn stats(folder: &Path, selection: &GameFilter) -> Stats {
    Stats::count(&Archive::open(folder).unwrap(), selection, fail_on_corrupt).unwrap()
}

/// Starts the writer thread as the daemon does, and returns the games to resume.
async fn log_in(folder: &Path, server: &str, home: ServerKind, name: &str) -> (Records, Vec<Record>) {
    let records = Records::start(folder, &server.parse().unwrap(), home).unwrap();
    let unfinished = records.writer_handle().log_in(&account(name)).await.unfinished;
    (records, unfinished)
}

async fn is_stored(records: &mut Records) -> bool {
    let (tell, stored) = tokio::sync::oneshot::channel();
    records.after_flush(move |is_stored| tell.send(is_stored).unwrap());
    stored.await.unwrap()
}

async fn write_samples(folder: &Path, home: ServerKind) {
    let (mut records, _) = log_in(folder, SERVER, home, "TrapBot").await;
    sample_games().into_iter().for_each(|record| records.save(Box::new(record)));
    records.save_opponent("wren".parse().unwrap(), sample_profile());
    records.save_lobby(Box::new(sample_lobby()));
    records.close().await;
}

#[track_caller]
fn assert_holds_the_samples(folder: &Path) {
    let connection = store::open(&folder.join(FILE_NAME), &SCHEMA).unwrap();
    let games = stored_games(folder);
    assert!(games.iter().all(|game| game.server == SERVER && game.account == "TrapBot"));
    let mut records: Vec<Record> = games.into_iter().map(|game| game.record).collect();
    records.sort_by_key(|record| record.id);
    assert_eq!(records, sample_games());
    assert_eq!(
        tables::unfinished_games(&connection, &owner(), fail_on_corrupt).unwrap(),
        sample_games()[2..]
    );
    let profile = |name: &str| {
        tables::load_profile(&connection, &owner(), name.parse().unwrap(), fail_on_corrupt).unwrap()
    };
    assert_eq!((profile("wren"), profile("stranger")), (sample_profile(), OpponentProfile::default()));
}
