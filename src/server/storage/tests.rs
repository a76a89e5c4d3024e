use std::fs;
use std::time::Duration;

use rusqlite::{Connection, StatementStatus};
use tempfile::TempDir;

use super::lists::{self, GameQuery};
use super::tokens::{self, TokenKind};
use super::{FILE, SCHEMA, Writer, accounts, challenges, chat, erasure, games, relations, results, site};
use crate::rules::Rules;
use crate::server::add_token;
use crate::server::admin::AdminError;
use crate::server::auth::{Hasher, Password, TokenHash};
use crate::server::domain::{Account, AccountKind, Action, EndReason, HostedGame, Rating, Timestamp};
use crate::server::view::{self, millis};
use crate::store::{self, Health};
use crate::wire::{Color, Room, Status, TimeControl};

const YEAR: Duration = Duration::from_secs(365 * 86_400);
const LATER: Timestamp = Duration::from_secs(2_000_000_000);

fn folder_with(file: &[u8]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(FILE), file).unwrap();
    folder
}

/// Opens a database that the first release wrote. Every later release must be able to read it, so never
/// regenerate the file.
fn format_1() -> (TempDir, Connection) {
    let folder = folder_with(include_bytes!("format-1.db"));
    let db = store::open(&folder.path().join(FILE), &SCHEMA).unwrap();
    (folder, db)
}

fn games_of(db: &Connection, user: &str, unlisted: bool) -> Vec<HostedGame> {
    let query = GameQuery { unlisted, ..GameQuery::of(user.parse().unwrap()) };
    lists::page(db, &query, 10, &Health::default()).unwrap().0
}

fn games_of_the_bot(db: &Connection) -> [HostedGame; 3] {
    games_of(db, "trapbot", true).try_into().unwrap()
}

#[test]
fn format_1_opens_whole() {
    let (_folder, db) = format_1();
    let ann = tokens::holder(&db, TokenHash::of("format one")).unwrap().unwrap();
    assert_eq!((&*ann.name, ann.kind), ("Ann", AccountKind::Person));

    let [aborted, _, mated] = games_of_the_bot(&db);
    assert_eq!((aborted.status(), aborted.terms.time_control), (Status::Aborted, TimeControl::Unlimited));
    assert_eq!((mated.players.white.kind, mated.players.black.kind), (AccountKind::Guest, AccountKind::Bot));
    assert_eq!(
        (mated.status(), mated.winner(), mated.terms.level),
        (Status::Mate, Some(Color::White), Some(7))
    );
    assert_eq!(mated.history.uci(), "b1c3 g8f6 c3e4 a7a6 e4d6");
    assert_eq!(
        (mated.clocks.increment().as_secs(), mated.clocks.time_after_ply[4].as_millis()),
        (2, 183_585)
    );
    assert_eq!(chat::history(&db, mated.id, ann.id).unwrap()[0].text, "Well played ♞");
    assert_eq!(chat::count(&db, mated.id, mated.players.black.id).unwrap(), 2);

    site::start(&db, LATER).unwrap();
    let [running] = &games::running(&db, &Health::default()).unwrap()[..] else {
        panic!("one game should resume")
    };
    let full = view::game::full(running, LATER);
    assert_eq!(
        (running.terms.start.rules(), full.days_per_turn, full.rated),
        (Rules::Original, Some(3), true)
    );
    assert_eq!(full.initial_fen, "r3k3/7P/8/8/8/8/8/4K2R w Kq - 0 1");
    assert_eq!(
        (full.state.moves.as_str(), full.state.wtakeback, full.state.bdraw),
        ("e1g1 e8c8 h7h8q", true, true)
    );
    assert_eq!(full.state.btime.as_millis(), 3 * 86_400_000 - 31);
}

#[test]
fn only_old_guests_who_never_played_are_forgotten() {
    let (_folder, db) = format_1();
    let [old, new] = [8, 9].map(|digits| Account::guest(digits).unwrap());
    accounts::add(&db, &old, LATER - YEAR).unwrap();
    tokens::add(&db, old.id, TokenHash::of("old"), TokenKind::Browser, LATER - YEAR).unwrap();
    accounts::add(&db, &new, LATER).unwrap();
    site::start(&db, LATER).unwrap();

    let veteran = games_of_the_bot(&db)[2].players.white.id;
    assert_eq!(
        [old.id, new.id, veteran].map(|id| accounts::by_id(&db, id).unwrap().is_some()),
        [false, true, true]
    );
}

#[test]
fn an_old_guest_who_tried_only_unrated_puzzles_is_kept() {
    let (_folder, db) = format_1();
    let guest = Account::guest(8).unwrap();
    accounts::add(&db, &guest, LATER - YEAR).unwrap();
    let round = super::coach::PuzzleResult { id: "first", estimate: 1500, won: true, rated: false };
    super::coach::record(&db, guest.id, round, LATER - YEAR).unwrap();
    site::start(&db, LATER).unwrap();
    assert!(accounts::by_id(&db, guest.id).unwrap().is_some());
}

#[test]
fn the_id_of_a_deleted_guest_is_not_issued_again() {
    let (_folder, db) = format_1();
    let [first, second] = [(); 2].map(|()| {
        fastrand::seed(1);
        let guest = accounts::add_guest(&db, LATER).unwrap();
        assert!(accounts::erase_step(&db, guest.id).unwrap());
        guest.id
    });
    assert_ne!(first, second);
}

#[test]
fn looking_a_token_up_plans_no_query_afresh() {
    let (_folder, db) = format_1();
    for token in ["one", "two", "format one"] {
        tokens::holder(&db, TokenHash::of(token)).unwrap();
    }
    let select = db.prepare_cached(tokens::HOLDER).unwrap();
    assert_eq!([StatementStatus::Run, StatementStatus::RePrepare].map(|it| select.get_status(it)), [3, 0]);
}

#[test]
fn a_chat_can_be_read_as_it_was() {
    let (_folder, db) = format_1();
    let [_, _, game] = games_of_the_bot(&db);
    let (user, latest) = (game.players.white.id, chat::latest(&db, game.id).unwrap());
    let before = chat::history(&db, game.id, user).unwrap();
    chat::add(&db, game.id, Room::Player, user, "one more").unwrap();
    assert_eq!(chat::history_until(&db, game.id, user, latest).unwrap(), before);
    assert_eq!(chat::history(&db, game.id, user).unwrap().len(), before.len() + 1);
}

#[test]
fn no_page_costs_more_for_an_account_with_more_games() {
    let (_folder, db) = format_1();
    let [_, running, mated] = games_of_the_bot(&db);
    let (bot, ann) = (mated.players.black.id, "ann".parse().unwrap());
    let all = GameQuery { unlisted: true, ..GameQuery::of(bot) };
    let queries = [
        GameQuery { versus: Some(ann), ..all.clone() },
        GameQuery { rated: Some(true), ..all.clone() },
        GameQuery { finished: false, ..all.clone() },
        all,
    ];
    let copies = "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 1500)
        INSERT INTO games (id, created_at, white, black, rules, rated, moves, readings, white_time, black_time,
            turn_began, status)
        SELECT printf('%08d', ?2 + i), ?3 + ?2 + i, white, black, rules, 0, '', '[]', 0, 0, 0, 'aborted'
        FROM games, n WHERE id = ?1";
    let [fewer, more] = [0, 1500].map(|from| {
        db.execute(copies, (mated.id.as_str(), from, LATER.as_millis() as i64)).unwrap();
        queries.each_ref().map(|query| {
            lists::page(&db, query, 10, &Health::default()).unwrap();
            db.prepare_cached(&lists::sql(query)).unwrap().reset_status(StatementStatus::VmStep)
        })
    });
    assert!(
        fewer.iter().zip(more).all(|(&fewer, more)| (1..=fewer + 50).contains(&more)),
        "{fewer:?} {more:?}"
    );

    let (mut query, mut found) = (Some(queries[2].clone()), Vec::new());
    while let Some(next) = query {
        let games;
        (games, query) = lists::page(&db, &next, 10, &Health::default()).unwrap();
        found.extend(games.iter().map(|game| game.id));
    }
    assert_eq!(found, [running.id]);
}

#[test]
fn a_token_that_is_refused_revokes_nothing() {
    let (folder, db) = format_1();
    let refused = add_token(folder.path(), &"ann".parse().unwrap(), true, true);
    assert!(matches!(refused, Err(AdminError::HasPlayed(_))));
    assert!(tokens::holder(&db, TokenHash::of("format one")).unwrap().is_some());
}

#[test]
fn the_games_of_format_1_are_neither_listed_nor_rated() {
    let (_folder, db) = format_1();
    site::start(&db, LATER).unwrap();
    assert!(games_of(&db, "trapbot", false).is_empty());
    let [_, mut running, _] = games_of_the_bot(&db);
    running.apply(Color::White, &Action::Resign, None, LATER).unwrap();
    assert_eq!((running.terms.rated, games::update(&db, &running, LATER).unwrap()), (true, None));
    assert_eq!(accounts::find(&db, "ann").unwrap().unwrap().rating, Rating::NEW);
}

#[test]
fn a_game_of_format_1_names_its_cause_where_that_is_certain() {
    let (_folder, db) = format_1();
    let [aborted, running, mated] = games_of_the_bot(&db);
    assert_eq!(
        [aborted, mated].map(|game| game.ending.unwrap().cause.reason),
        [EndReason::Unknown, EndReason::Mate]
    );
    for (status, winner, cause) in [
        ("resign", Some("black"), EndReason::Resign.by(Color::White)),
        ("outoftime", Some("white"), EndReason::Flag.by(Color::Black)),
        ("outoftime", None, EndReason::Unknown.alone()),
        ("timeout", Some("white"), EndReason::Unknown.alone()),
    ] {
        let end = "UPDATE games SET status = ?2, winner = ?3 WHERE id = ?1";
        db.execute(end, (running.id.as_str(), status, winner)).unwrap();
        assert_eq!(games_of_the_bot(&db)[1].ending.unwrap().cause, cause, "{status}");
    }
}

#[test]
fn a_token_can_be_added_to_format_1_before_the_server_has_upgraded_it() {
    let folder = folder_with(include_bytes!("format-1.db"));
    add_token(folder.path(), &"Bob".parse().unwrap(), false, false).unwrap();
}

/// Never regenerate the fixture: it must stay exactly as the release with this format wrote it.
#[tokio::test]
async fn format_2_opens_whole() {
    let folder = folder_with(include_bytes!("format-2.db"));
    let db = store::open(&folder.path().join(FILE), &SCHEMA).unwrap();
    let [ann, bob] = ["ann", "bob"].map(|name| accounts::find(&db, name).unwrap().unwrap());
    assert_eq!((ann.kind, ann.rating.points(), bob.kind), (AccountKind::Member, 1662, AccountKind::Person));
    let hash = accounts::password(&db, ann.id).unwrap().unwrap();
    assert!(hash.starts_with("$argon2id$"));
    assert_eq!(Hasher::default().matches(Password::entered("format-two"), hash).await, Ok(true));

    let [game] = &games_of(&db, "bob", false)[..] else { panic!("one game") };
    assert_eq!(
        (game.ending.unwrap().cause, game.rating_diff.unwrap().black),
        (EndReason::Resign.by(Color::Black), -162)
    );
    assert_eq!(chat::history(&db, game.id, bob.id).unwrap()[0].user, "Ann");
    assert_eq!(results::head_to_head(&db, ann.id, bob.id).unwrap().wins, 1);
    assert!(relations::ignores(&db, ann.id, bob.id).unwrap());
    let [invitation] = &challenges::all(&db, &Health::default()).unwrap()[..] else {
        panic!("one challenge")
    };
    assert_eq!((invitation.terms.days_per_turn(), invitation.owner.id), (Some(3), ann.id));
}

/// Never regenerate the fixture: it must stay exactly as the release with this format wrote it.
#[test]
fn format_3_opens_whole() {
    let folder = folder_with(include_bytes!("format-3.db"));
    let db = store::open(&folder.path().join(FILE), &SCHEMA).unwrap();
    let [erased, kept] = &games_of(&db, "trapbot", false)[..] else { panic!("two games") };
    assert_eq!((&*kept.players.white.name, millis(kept.last_move_date())), ("Annie", 1_798_801_190_108));
    assert_eq!(accounts::owner_of_name(&db, &"anna".parse().unwrap()), Ok(Some(kept.players.white.id)));
    assert_eq!(view::game::rating_diff(erased).map(|diff| (diff.white, diff.black)), Some((None, Some(0))));
    let progress = erasure::progress(&db).unwrap();
    assert_eq!((progress.deleted, progress.purged, progress.rebuilt), (1, 1, 1));
}

#[test]
fn the_upgrade_to_format_3_completes_an_earlier_deletion() {
    let folder = folder_with(include_bytes!("format-2.db"));
    let path = folder.path().join(FILE);
    // Recreate the state after format 2 has deleted Ann, who had played the bot.
    let deletion = "UPDATE games SET black = 'trapbot', white_rating = 1777;
        UPDATE chat SET text = replace(hex(zeroblob(2000)), '00', 'a secret');
        INSERT INTO chat SELECT id, 9, 'player', 'trapbot', 'Hi Ann!' FROM games;
        DELETE FROM chat WHERE author != 'trapbot';
        UPDATE games SET white = '_deleted';
        DELETE FROM accounts WHERE name = 'Ann'";
    Connection::open(&path).unwrap().execute_batch(deletion).unwrap();
    let holds = |text| String::from_utf8_lossy(&fs::read(&path).unwrap()).contains(text);
    assert!(holds("Hi Ann") && holds("a secret"));

    let db = store::open(&path, &SCHEMA).unwrap();
    assert_eq!(["Ann", "a secret", "$argon2id$"].map(holds), [false; 3]);
    let ratings = "SELECT white_rating, white_diff, black_diff FROM games";
    let ratings: (Option<u32>, Option<i32>, i32) = db.query_row(ratings, [], |row| row.try_into()).unwrap();
    assert_eq!(ratings, (None, None, -162));
    let progress = erasure::progress(&db).unwrap();
    assert!(progress.purged < progress.deleted);
    assert_eq!(
        erasure::backlog(&db, progress.deleted).unwrap().bot_games,
        [games_of(&db, "trapbot", true)[0].id]
    );
}

#[test]
fn a_write_is_synced_while_the_server_runs_and_a_failure_to_sync_is_reported() {
    let folder = tempfile::tempdir().unwrap();
    let mut writer = Writer::open(folder.path()).unwrap();
    let (sync, synced) = std::sync::mpsc::channel();
    writer.sync_with(move || {
        let _ = sync.send(());
        Err(std::io::Error::other("the disk has gone"))
    });
    // The second sync shows that the first has returned.
    for _ in 0..2 {
        writer.write(|db| site::heartbeat(db, LATER)).unwrap();
        synced.recv_timeout(Duration::from_secs(60)).unwrap();
    }
    assert!(writer.restore_if_deleted());
    assert!(writer.health().notices()[0].contains("the disk has gone"));
}
