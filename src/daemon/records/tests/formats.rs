//! Databases that other versions wrote.

use super::*;

/// Written by the first release from `sample_games` and `sample_profile`. Never regenerate this file.
const FORMAT_1: &[u8] = include_bytes!("../format-1.db");

/// Written by the first version with format 2, from the same samples and `sample_lobby`. Never regenerate
/// this file.
const FORMAT_2: &[u8] = include_bytes!("../format-2.db");

/// Written by `serve` in the first version with format 3, after two games and one account deletion. Never
/// regenerate this file.
const FORMAT_3: &[u8] = include_bytes!("../format-3.db");

/// Written by `run` in the first version with format 4, after one game and three declined challenges. Never
/// regenerate this file.
const FORMAT_4: &[u8] = include_bytes!("../format-4.db");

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
