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

/// Written by the first release from `sample_games` and `sample_profile`. Never regenerate this file.
const FORMAT_1: &[u8] = include_bytes!("format-1.db");

/// Written by the first version with format 2, from the same samples and `sample_lobby`. Never regenerate
/// this file.
const FORMAT_2: &[u8] = include_bytes!("format-2.db");

/// Written by `serve` in the first version with format 3, after two games and one account deletion. Never
/// regenerate this file.
const FORMAT_3: &[u8] = include_bytes!("format-3.db");

/// Written by `run` in the first version with format 4, after one game and three declined challenges. Never
/// regenerate this file.
const FORMAT_4: &[u8] = include_bytes!("format-4.db");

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

#[tokio::test]
async fn what_is_saved_is_read_back_whole() {
    let folder = TempDir::new().unwrap();
    write_samples(folder.path(), ServerKind::Remote).await;
    assert_holds_the_samples(folder.path());
}

#[test]
fn a_database_of_format_1_opens_whole() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(FILE_NAME), FORMAT_1).unwrap();
    assert_holds_the_samples(folder.path());
}

#[tokio::test]
async fn a_database_of_format_2_opens_whole() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(FILE_NAME), FORMAT_2).unwrap();
    assert_holds_the_samples(folder.path());
    let records = Records::start(folder.path(), &SERVER.parse().unwrap(), ServerKind::Remote).unwrap();
    assert_eq!(records.writer_handle().log_in(&account("TrapBot")).await.lobby, sample_lobby());
    records.close().await;
}

#[tokio::test]
async fn a_database_of_format_3_opens_whole_and_knows_which_game_is_erased() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(FILE_NAME), FORMAT_3).unwrap();
    let [kept, erased] = stored_games(folder.path()).try_into().unwrap();
    assert_eq!([kept.opponent(), erased.opponent()], ["Ann", "(deleted)"]);
    assert!(kept.record.notes.chat[0].text.starts_with("Hi Ann!") && erased.record.notes.chat.is_empty());

    let (mut records, _) = log_in(folder.path(), SERVER, ServerKind::BuiltIn, "TrapBot").await;
    records.save(Box::new(Record { id: erased.record.id, ..kept.record }));
    records.close().await;
    assert!(stored_games(folder.path())[1].record.notes.chat.is_empty());
}

#[test]
fn a_database_of_format_4_opens_whole_with_its_declined_challenges() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(FILE_NAME), FORMAT_4).unwrap();
    let stats = stats(folder.path(), &GameFilter::default());
    assert_eq!((stats.results.games, json!(stats.declined)), (1, json!({"later": 2, "generic": 1})));
}

#[tokio::test]
async fn declines_are_added_to_a_released_database_and_selected_by_period_and_account() {
    for released in [FORMAT_1, FORMAT_2] {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join(FILE_NAME), released).unwrap();
        let all = GameFilter::default();
        assert!(stats(folder.path(), &all).declined.is_empty());
        for account in ["TrapBot", "TrapBot", "Easy"] {
            let (mut records, _) = log_in(folder.path(), SERVER, ServerKind::Remote, account).await;
            for (cause, second) in [("paused", 60), ("paused", 119), ("shutting down", 120)] {
                records.count_decline(DeclineReason::Later, cause.to_owned(), Duration::from_secs(second));
            }
            records.close().await;
        }
        assert_holds_the_samples(folder.path());
        for (selection, causes) in [
            (all.clone(), json!({"paused": 6, "shutting down": 3})),
            (GameFilter { from: Some(120_000), ..all.clone() }, json!({"shutting down": 3})),
            (GameFilter { before: Some(120_000), ..all.clone() }, json!({"paused": 6})),
            (
                GameFilter { account: "easy".parse().ok(), ..all.clone() },
                json!({"paused": 2, "shutting down": 1}),
            ),
            (GameFilter { opponent: "wren".parse().ok(), ..all.clone() }, json!(null)),
        ] {
            assert_eq!(json!(stats(folder.path(), &selection).declined_causes.get("later")), causes);
        }
    }
}

#[tokio::test]
async fn games_resume_from_format_1_and_a_corrupt_row_does_not_stop_its_upgrade() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join(FILE_NAME);
    fs::write(&path, FORMAT_1).unwrap();
    let corrupt = "UPDATE games SET opponent = '{\"id' WHERE id = 'Sample01'";
    rusqlite::Connection::open(&path).unwrap().execute(corrupt, []).unwrap();
    let (records, unfinished) = log_in(folder.path(), SERVER, ServerKind::Remote, "TrapBot").await;
    assert_eq!(unfinished, sample_games()[2..]);
    records.close().await;
    assert_eq!(tables::schema_version(&store::open_existing(&path, &SCHEMA).unwrap()).unwrap(), 4);
}

#[test]
fn no_selection_reads_games_that_it_does_not_return() {
    let folder = TempDir::new().unwrap();
    let connection = store::open(&folder.path().join(FILE_NAME), &SCHEMA).unwrap();
    let (name, latest) = ("wren".parse().ok(), GameFilter { last: Some(20), ..GameFilter::default() });
    for (selection, index) in [
        (latest.clone(), "games_by_date"),
        (GameFilter { from: Some(1), ..GameFilter::default() }, "games_by_date (created_at>?)"),
        (GameFilter { account: name, ..latest.clone() }, "games_by_account (account=?)"),
        (
            GameFilter { opponent: name, account: name, from: Some(1), ..latest.clone() },
            "games_by_opponent (<expr>=?",
        ),
        (
            GameFilter { opponent: name, ids: vec!["Sample01".parse().unwrap()], ..latest },
            "games_by_id (id=?)",
        ),
    ] {
        let (sql, values) = selection.query();
        let mut explain = connection.prepare(&format!("EXPLAIN QUERY PLAN {sql}")).unwrap();
        let steps = explain.query_map(rusqlite::params_from_iter(values), |row| row.get("detail")).unwrap();
        let plan = steps.collect::<Result<Vec<String>, _>>().unwrap();
        assert!(plan[0].starts_with("SEARCH") && plan.iter().any(|step| step.contains(index)), "{plan:?}");
    }
}

#[tokio::test]
async fn a_player_who_came_before_the_period_has_come_back() {
    let folder = TempDir::new().unwrap();
    let (mut records, _) = log_in(folder.path(), SERVER, ServerKind::Remote, "TrapBot").await;
    let [game, ..] = sample_games();
    for (id, name, created_at, status) in [
        ("a", "wren", 1, Status::Resign),
        ("b", "wren", 9, Status::Resign),
        ("c", "lark", 1, Status::Aborted),
        ("d", "lark", 9, Status::Resign),
    ] {
        let opponent = Player { id: name.parse().ok(), ..Player::default() };
        records.save(Box::new(Record {
            id: id.parse().unwrap(),
            opponent,
            created_at,
            status,
            ..game.clone()
        }));
    }
    records.close().await;
    for from in [None, Some(5)] {
        let selection = GameFilter { from, ..GameFilter::default() };
        let stats = stats(folder.path(), &selection);
        assert_eq!((stats.players, stats.returning_players), (2, 1));
    }
}

#[tokio::test]
async fn records_belong_to_a_server_and_an_account() {
    let folder = TempDir::new().unwrap();
    write_samples(folder.path(), ServerKind::BuiltIn).await;
    for (server, home, name, resumed) in [
        ("127.0.0.1:9999", ServerKind::BuiltIn, "TrapBot", 1),
        (SERVER, ServerKind::BuiltIn, "OtherBot", 0),
        (SERVER, ServerKind::Remote, "TrapBot", 0),
    ] {
        let (records, unfinished) = log_in(folder.path(), server, home, name).await;
        assert_eq!(unfinished.len(), resumed);
        records.close().await;
    }
    assert_eq!(stored_games(folder.path())[0].server, BUILT_IN);
}

#[tokio::test]
async fn an_erased_game_stays_erased_when_the_bot_saves_it_again_and_other_servers_keep_their_namesake() {
    let folder = TempDir::new().unwrap();
    let [mut saved, ..] = sample_games();
    saved.notes.chat.push(Said { ply: 0, room: Room::Player, by: "TrapBot".into(), text: "Hi Wren!".into() });
    let unsaved = Record { id: "Unsaved1".parse().unwrap(), ..saved.clone() };
    let wren = "wren".parse().unwrap();
    let (mut remote, _) = log_in(folder.path(), SERVER, ServerKind::Remote, "TrapBot").await;
    let (mut built_in, _) = log_in(folder.path(), SERVER, ServerKind::BuiltIn, "TrapBot").await;
    for records in [&mut remote, &mut built_in] {
        records.save(Box::new(saved.clone()));
        records.save_opponent(wren, sample_profile());
        assert!(is_stored(records).await);
    }
    let connection = store::open_read_only(&folder.path().join(FILE_NAME), &SCHEMA).unwrap();
    let profiles = || {
        [SERVER, BUILT_IN].map(|server| {
            tables::load_profile(
                &connection,
                &BotAccount { server: server.into(), ..owner() },
                wren,
                fail_on_corrupt,
            )
            .unwrap()
        })
    };
    let records = || stored_games(folder.path()).into_iter().map(|game| game.record).collect::<Vec<_>>();
    let erased = |record: &Record| Record {
        opponent: Player { name: Some("(deleted)".into()), ..Player::default() },
        notes: Notes { chat: Vec::new(), ..record.notes.clone() },
        ..record.clone()
    };
    assert_eq!(profiles(), [sample_profile(), sample_profile()]);

    erase_games(folder.path(), &[saved.id, unsaved.id], Rebuild::Always).unwrap();
    assert_eq!(records(), [saved.clone(), erased(&saved)]);
    assert_eq!(profiles(), [sample_profile(), OpponentProfile::default()]);

    for record in [&saved, &unsaved] {
        built_in.save(Box::new(record.clone()));
    }
    built_in.save_opponent(wren, sample_profile());
    assert!(is_stored(&mut built_in).await);
    assert_eq!(records(), [saved.clone(), erased(&saved), erased(&unsaved)]);
    assert_eq!(profiles(), [sample_profile(), OpponentProfile::default()]);

    // The operator makes a new account of that name.
    built_in.save(Box::new(Record { id: "NewWren1".parse().unwrap(), ..saved.clone() }));
    built_in.save_opponent(wren, sample_profile());
    assert!(is_stored(&mut built_in).await);
    erase_games(folder.path(), &[saved.id], Rebuild::Always).unwrap();
    assert_eq!(profiles(), [sample_profile(), sample_profile()]);
}

#[tokio::test]
async fn a_newer_database_is_left_untouched() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join(FILE_NAME);
    store::open(&path, &SCHEMA).unwrap().pragma_update(None, "user_version", 99).unwrap();
    let before = fs::read(&path).unwrap();
    let (mut records, _) = log_in(folder.path(), SERVER, ServerKind::Remote, "TrapBot").await;
    records.save(Box::new(sample_games()[0].clone()));
    assert!(!is_stored(&mut records).await);
    assert!(records.problem().unwrap().contains("a newer trapchess"));
    records.close().await;
    assert_eq!(fs::read(&path).unwrap(), before);
}

#[tokio::test]
async fn blocks_are_written_to_the_file_that_replaces_a_damaged_one() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join(FILE_NAME);
    write_samples(folder.path(), ServerKind::Remote).await;
    let (mut records, _) = log_in(folder.path(), SERVER, ServerKind::Remote, "TrapBot").await;
    assert!(is_stored(&mut records).await);
    // Corrupt the file by pointing the `games` table at an index's root page. The next write detects this.
    let damage = "PRAGMA writable_schema = ON; PRAGMA schema_version = 99; UPDATE sqlite_schema
        SET rootpage = (SELECT rootpage FROM sqlite_schema WHERE name = 'games_by_id') WHERE name = 'games'";
    rusqlite::Connection::open(&path).unwrap().execute_batch(damage).unwrap();
    records.save(Box::new(sample_games()[0].clone()));
    assert!(is_stored(&mut records).await);
    assert!(records.health().notices().concat().contains("set aside"));
    records.close().await;
    let connection = store::open_read_only(&path, &SCHEMA).unwrap();
    assert_eq!(tables::load_lobby(&connection, &owner(), fail_on_corrupt).unwrap(), sample_lobby());
}

#[cfg(unix)]
#[tokio::test]
async fn a_read_error_that_passes_costs_no_record_at_login() {
    let (folder, elsewhere) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let path = folder.path().join(FILE_NAME);
    write_samples(elsewhere.path(), ServerKind::Remote).await;
    std::os::unix::fs::symlink(elsewhere.path(), &path).unwrap();
    let records = Records::start(folder.path(), &SERVER.parse().unwrap(), ServerKind::Remote).unwrap();
    let repair = async {
        while records.problem().is_none() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        fs::rename(elsewhere.path().join(FILE_NAME), &path).unwrap();
    };
    let (writer_handle, account) = (records.writer_handle(), account("TrapBot"));
    let (found, ()) = tokio::join!(writer_handle.log_in(&account), repair);
    assert_eq!((&found.unfinished[..], found.lobby), (&sample_games()[2..], sample_lobby()));
}

#[test]
fn pgn_puts_a_win_from_the_tables_in_words() {
    let [mut record, ..] = sample_games();
    record.plies[1].eval = Some(Eval::Centipawns(-24_990));
    let pgn = StoredGame { server: SERVER.into(), account: "TrapBot".into(), record }.pgn();
    assert!(pgn.replace('\n', " ").contains("{ White has a forced win. [%clk 0:03:00] }"), "{pgn}");
}

#[test]
fn pgn_gives_nobody_the_win_in_an_abandoned_game() {
    let [mut record, ..] = sample_games();
    (record.status, record.notes.left) = (Status::Resign, Some(ResignReason::Idle));
    let pgn = StoredGame { server: SERVER.into(), account: "TrapBot".into(), record }.pgn();
    assert!(pgn.contains("[Result \"*\"]") && pgn.contains("[Termination \"abandoned\"]"), "{pgn}");
}

#[test]
fn pgn_has_both_results_clocks_and_scores_from_whites_side() {
    let [mate, orthodox, unfinished] = sample_games()
        .map(|record| StoredGame { server: SERVER.into(), account: "TrapBot".into(), record }.pgn());
    for (pgn, text) in [
        (&mate, "[White \"Wren\"]\n[Black \"TrapBot\"]\n[Result \"1-0\"]"),
        (&mate, "[TimeControl \"180+2\"]"),
        (&mate, "Nf6 { [%eval -0.25] [%clk 0:03:00] }"),
        (&mate, "{ [%eval #1] [%clk 0:01:05] } 3. Nd6# 1-0"),
        (&orthodox, r#"[Black "\"] {x} \\ [Result \"0-1"]"#),
        (&orthodox, "[TrapResult \"*\"]"),
        (&orthodox, "Ordinary chess from here. }"),
        (&unfinished, "30. O-O O-O-O *"),
    ] {
        assert!(pgn.replace('\n', " ").contains(&text.replace('\n', " ")), "{text} in {pgn}");
    }
}

#[test]
fn an_opponents_history_is_counted_from_the_games_of_the_first_release_too() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(FILE_NAME), FORMAT_1).unwrap();
    let connection = store::open(&folder.path().join(FILE_NAME), &SCHEMA).unwrap();
    let [mate, _, unfinished] = sample_games();
    let later = |id: &str, level, trap_result| Record {
        id: id.parse().unwrap(),
        created_at: mate.created_at + u64::from(level),
        level: Level::new(level).unwrap(),
        trap_result: Some(trap_result),
        ..mate.clone()
    };
    let mut raised = later("Sample11", 20, Score::Loss);
    raised.notes.lowest_level = Some(4);
    let running = Record { opponent: mate.opponent.clone(), id: "Sample14".parse().unwrap(), ..unfinished };
    for record in [&raised, &later("Sample12", 3, Score::Loss), &later("Sample13", 9, Score::Win), &running] {
        tables::save_game(&connection, &owner(), record).unwrap();
    }
    let history =
        tables::load_history(&connection, &owner(), "wren".parse().unwrap(), |fault| panic!("{fault}"))
            .unwrap();
    assert_eq!((history.wins, history.draws, history.losses, history.best_level), (3, 0, 1, Level::new(4)));
    assert_eq!(history.last_game.as_deref(), Some(&raised));
}
