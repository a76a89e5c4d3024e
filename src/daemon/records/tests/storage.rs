//! Saving, selecting and erasing records.

use super::*;

#[tokio::test]
async fn what_is_saved_is_read_back_whole() {
    let folder = TempDir::new().unwrap();
    write_samples(folder.path(), ServerKind::Remote).await;
    assert_holds_the_samples(folder.path());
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
