use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use tempfile::TempDir;

use super::{
    Cause, Database, Health, Rebuild, Schema, back_up, open, open_existing, open_read_only, purge, set_aside,
    skip_corrupt_rows,
};

const CREATE: &str = "CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('kept')";
const FIRST: Schema = Schema { application_id: 7, migrations: &[CREATE] };
const SECOND: Schema =
    Schema { application_id: 7, migrations: &[CREATE, "ALTER TABLE notes ADD author TEXT"] };

fn file_of(schema: &Schema) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state/test.db");
    open(&path, schema).unwrap();
    (folder, path)
}

fn text(connection: &Connection, query: &str) -> String {
    connection.query_row(query, [], |row| row.get(0)).unwrap()
}

#[test]
fn a_new_file_is_in_wal_mode_and_needs_no_copy() {
    let (_folder, path) = file_of(&SECOND);
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
    assert_eq!(text(&open_existing(&path, &SECOND).unwrap(), "PRAGMA journal_mode"), "wal");
}

#[test]
fn the_owner_migrates_after_taking_a_copy_and_a_visitor_does_not() {
    let (_folder, path) = file_of(&FIRST);
    assert!(matches!(open_existing(&path, &SECOND).unwrap_err().cause, Cause::Older { found: 1 }));

    assert_eq!(text(&open(&path, &SECOND).unwrap(), "SELECT text FROM notes WHERE author IS NULL"), "kept");
    let copy = open(&path.with_file_name("test.db.format-1.bak"), &FIRST).unwrap();
    assert_eq!(text(&copy, "SELECT text FROM notes"), "kept");
}

/// The note in the backup called `name` beside the database at `path`.
fn note_in_backup(path: &Path, name: &str) -> String {
    text(&open_read_only(&path.with_file_name(name), &FIRST).unwrap(), "SELECT text FROM notes")
}

#[test]
fn the_plain_backup_name_always_holds_the_newest_copy() {
    let (_folder, path) = file_of(&FIRST);
    for note in ["first", "second", "third"] {
        open(&path, &FIRST).unwrap().execute("UPDATE notes SET text = ?1", [note]).unwrap();
        open(&path, &SECOND).unwrap();
        assert_eq!(note_in_backup(&path, "test.db.format-1.bak"), note);
        // Roll back by copying, which leaves the backup in place for the next upgrade to find.
        fs::copy(path.with_file_name("test.db.format-1.bak"), &path).unwrap();
    }
    assert_eq!(note_in_backup(&path, "test.db.format-1-2.bak"), "first");
    assert_eq!(note_in_backup(&path, "test.db.format-1-3.bak"), "second");
}

#[test]
fn a_failed_migration_leaves_an_earlier_backup_under_its_name() {
    let (_folder, path) = file_of(&FIRST);
    let backup = path.with_file_name("test.db.format-1.bak");
    fs::write(&backup, "earlier").unwrap();
    let broken = Schema { application_id: 7, migrations: &[CREATE, "NONSENSE"] };
    assert!(matches!(open(&path, &broken).unwrap_err().cause, Cause::Migration(_)));
    assert_eq!(fs::read_to_string(&backup).unwrap(), "earlier");
    assert!(!path.with_file_name("test.db.format-1-2.bak").exists());
}

#[test]
fn a_failed_migration_changes_nothing() {
    let (_folder, path) = file_of(&FIRST);
    let broken = Schema { application_id: 7, migrations: &[CREATE, "DELETE FROM notes; NONSENSE"] };
    assert!(matches!(open(&path, &broken).unwrap_err().cause, Cause::Migration(_)));
    assert_eq!(text(&open(&path, &FIRST).unwrap(), "SELECT text FROM notes"), "kept");
}

#[test]
fn newer_and_foreign_files_are_refused_untouched() {
    let (_folder, path) = file_of(&SECOND);
    let before = fs::read(&path).unwrap();
    assert!(matches!(open(&path, &FIRST).unwrap_err().cause, Cause::Newer { found: 2, known: 1 }));
    assert!(matches!(
        open(&path, &Schema { application_id: 8, ..SECOND }).unwrap_err().cause,
        Cause::Foreign
    ));
    assert_eq!(fs::read(&path).unwrap(), before);
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn a_visitor_creates_nothing() {
    let folder = tempfile::tempdir().unwrap();
    assert!(matches!(
        open_existing(&folder.path().join("test.db"), &FIRST).unwrap_err().cause,
        Cause::Missing
    ));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn damaged_files_are_recognised_and_each_is_kept() {
    let (_folder, path) = file_of(&FIRST);
    let mut torn = fs::read(&path).unwrap();
    torn[4096..].fill(0xff);
    for (damaged, name) in [(torn, "test.db.corrupt"), (b"not a database".repeat(20), "test.db.corrupt-2")] {
        fs::write(&path, &damaged).unwrap();
        assert!(matches!(open(&path, &FIRST).unwrap_err().cause, Cause::Corrupt(_)));
        assert_eq!(set_aside(&path).unwrap(), path.with_file_name(name));
        assert_eq!(fs::read(path.with_file_name(name)).unwrap(), damaged);
        open(&path, &FIRST).unwrap();
    }
}

#[test]
fn a_reader_takes_an_older_format_and_cannot_write() {
    let (_folder, path) = file_of(&FIRST);
    let reader = open_read_only(&path, &SECOND).unwrap();
    assert_eq!(text(&reader, "SELECT text FROM notes"), "kept");
    assert!(reader.execute("DELETE FROM notes", []).is_err());
}

#[test]
fn an_emptied_file_is_not_taken_for_a_new_one() {
    let (folder, path) = file_of(&FIRST);
    fs::write(&path, "").unwrap();
    let copied = back_up(&path, &folder.path().join("copy")).unwrap_err();
    for error in [open(&path, &FIRST).unwrap_err(), open_existing(&path, &FIRST).unwrap_err(), copied] {
        assert!(error.to_string().contains("emptied"), "{error}");
    }
    assert!(fs::read(&path).unwrap().is_empty());
}

#[test]
fn opening_does_not_read_a_large_file_but_a_backup_does() {
    let (folder, path) = file_of(&FIRST);
    let fill = "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 2000)
                INSERT INTO notes SELECT hex(zeroblob(1000)) FROM n";
    open(&path, &FIRST).unwrap().execute(fill, []).unwrap();
    let mut torn = fs::read(&path).unwrap();
    torn[3 << 20..][..4096].fill(0xff);
    fs::write(&path, torn).unwrap();

    assert_eq!(text(&open(&path, &FIRST).unwrap(), "SELECT text FROM notes"), "kept");
    assert!(matches!(back_up(&path, &folder.path().join("copy")).unwrap_err().cause, Cause::Corrupt(_)));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1, "no part of a copy is left");
}

#[test]
fn a_log_without_its_database_is_not_played_into_a_new_one() {
    let (_folder, path) = file_of(&FIRST);
    let (owner, log) = (open(&path, &FIRST).unwrap(), path.with_file_name("test.db-wal"));
    owner.execute("UPDATE notes SET text = 'stale'", []).unwrap();
    let stale = fs::read(&log).unwrap();
    drop(owner);
    fs::remove_file(&path).unwrap();
    fs::write(&log, stale).unwrap();
    assert_eq!(text(&open(&path, &FIRST).unwrap(), "SELECT text FROM notes"), "kept");
}

const ALL: &str = "SELECT group_concat(text) FROM notes";

fn add(connection: &Connection, note: &str) {
    connection.execute("INSERT INTO notes VALUES (?1)", [note]).unwrap();
}

#[cfg(unix)]
#[test]
fn whatever_is_deleted_or_replaced_the_open_database_is_written_back() {
    let mishaps: [fn(&PathBuf); 4] = [
        |path| fs::remove_dir_all(path.parent().unwrap()).unwrap(),
        |path| fs::remove_file(path).unwrap(),
        |path| fs::remove_file(path.with_file_name("test.db-wal")).unwrap(),
        |path| {
            fs::remove_dir_all(path.parent().unwrap()).unwrap();
            add(&open(path, &FIRST).unwrap(), "a stranger's");
        },
    ];
    for mishap in mishaps {
        let ((_folder, path), health) = (file_of(&FIRST), Health::default());
        let mut database = Database::open(&path, &FIRST).unwrap();
        add(&database, "before");
        assert!(!database.restore_if_deleted(&health).unwrap());
        mishap(&path);
        add(&database, "unnoticed");
        assert!(database.restore_if_deleted(&health).unwrap());
        add(&database, "after");
        assert!(!database.restore_if_deleted(&health).unwrap());
        assert_eq!(text(&open_existing(&path, &FIRST).unwrap(), ALL), "kept,before,unnoticed,after");
        assert!(matches!(&health.notices()[..], [notice] if notice.contains("written back")));
    }
}

#[cfg(unix)]
#[test]
fn closing_saves_a_deletion_that_was_not_noticed_yet() {
    let (_folder, path) = file_of(&FIRST);
    let database = Database::open(&path, &FIRST).unwrap();
    fs::remove_dir_all(path.parent().unwrap()).unwrap();
    add(&database, "last");
    drop(database);
    assert_eq!(text(&open_existing(&path, &FIRST).unwrap(), ALL), "kept,last");
}

#[cfg(unix)]
#[test]
fn two_owners_of_a_deleted_file_settle_on_one_copy() {
    let ((_folder, path), health) = (file_of(&FIRST), Health::default());
    let mut owners = [(); 2].map(|()| Database::open(&path, &FIRST).unwrap().shared());
    fs::remove_dir_all(path.parent().unwrap()).unwrap();
    for rescued in [true, false] {
        owners.iter_mut().for_each(|owner| assert_eq!(owner.restore_if_deleted(&health).unwrap(), rescued));
    }
    owners.iter().for_each(|owner| add(owner, "more"));
    assert_eq!(text(&open_existing(&path, &FIRST).unwrap(), ALL), "kept,more,more");
}

#[test]
fn a_corrupt_row_is_named_and_skipped() {
    let connection = Connection::open_in_memory().unwrap();
    let sql =
        "SELECT column1 AS id, column2 AS size FROM (VALUES ('a', 1), ('b', 999), ('c', 'x'), ('d', 4))";
    let (mut query, mut messages) = (connection.prepare(sql).unwrap(), Vec::new());
    let sizes =
        skip_corrupt_rows(query.query([]).unwrap(), |row| row.get("size"), |text| messages.push(text));
    assert_eq!(sizes.collect::<Result<Vec<u8>, _>>().unwrap(), [1, 4]);
    assert_eq!(messages[0], "the row b is corrupt, and is skipped (size: 999 is out of range)");
    assert!(messages.len() == 2 && messages[1].starts_with("the row c "));
}

#[test]
fn a_backup_that_is_copied_over_a_crashed_database_is_not_damaged_by_its_log() {
    let (folder, path) = file_of(&FIRST);
    let restored = folder.path().join("restored.db");
    let owner = open(&path, &FIRST).unwrap();
    back_up(&path, &restored).unwrap();
    add(&owner, "after the backup");
    fs::copy(path.with_file_name("test.db-wal"), folder.path().join("restored.db-wal")).unwrap();

    assert_eq!(text(&open(&restored, &FIRST).unwrap(), ALL), "kept");
    assert!(folder.path().join("restored.db.stale-log").exists());

    // The same log is applied to the database that it does belong to.
    for suffix in ["", "-wal"] {
        let crashed = folder.path().join(format!("crashed.db{suffix}"));
        fs::copy(path.with_file_name(format!("test.db{suffix}")), crashed).unwrap();
    }
    assert_eq!(text(&open(&folder.path().join("crashed.db"), &FIRST).unwrap(), ALL), "kept,after the backup");
}

#[test]
fn a_purge_rebuilds_a_large_file_only_when_allowed_and_waits_for_no_reader_for_ever() {
    let (_folder, path) = file_of(&FIRST);
    let owner = open(&path, &FIRST).unwrap();
    let holds = |text: &str| {
        let files = [path.clone(), path.with_file_name("test.db-wal")].map(|file| fs::read(file).unwrap());
        String::from_utf8_lossy(&files.concat()).contains(text)
    };
    // Releases up to 0.2 ran without `secure_delete`.
    owner.pragma_update(None, "secure_delete", false).unwrap();
    add(&owner, &"old secret ".repeat(200_000));
    owner.execute("DELETE FROM notes WHERE text LIKE 'old%'", []).unwrap();
    let eraser = open_existing(&path, &FIRST).unwrap();
    add(&eraser, "new secret");
    eraser.execute("DELETE FROM notes WHERE text LIKE 'new%'", []).unwrap();

    owner.execute_batch("BEGIN; SELECT * FROM notes").unwrap();
    assert!(matches!(purge(&eraser, Rebuild::IfSmall), Err(Cause::Locked)));
    owner.execute_batch("COMMIT").unwrap();
    assert!(!purge(&eraser, Rebuild::IfSmall).unwrap());
    assert_eq!([holds("new secret"), holds("old secret")], [false, true]);
    assert!(purge(&eraser, Rebuild::Always).unwrap());
    assert_eq!([holds("old secret"), holds("kept")], [false, true]);
}

#[test]
fn two_owners_that_open_an_old_file_at_once_upgrade_it_once() {
    let (_folder, path) = file_of(&FIRST);
    std::thread::scope(|threads| {
        for _ in 0..2 {
            threads.spawn(|| open(&path, &SECOND).unwrap());
        }
    });
    assert!(path.with_file_name("test.db.format-1.bak").exists());
    assert!(!path.with_file_name("test.db.format-1-2.bak").exists());
}
