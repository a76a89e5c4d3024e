//! Restarts, a full disk, a stalled process, corrupt rows, and a panic in one game.

use std::fs;

use super::fixture::{TestHub, challenge_request, line_types, received, to};
use crate::server::domain::tests::{BLITZ, play, seconds, terms};
use crate::server::domain::{AccountKind, Action, ApiError, HostedGame, Timestamp};
use crate::server::storage::{Writer, chat};
use crate::wire::{ColorChoice, Room, Status, TimeControl};

const FULL_DISK: &str = "CREATE TRIGGER full BEFORE UPDATE ON games BEGIN SELECT RAISE(FAIL, 'full'); END";

#[test]
fn a_restart_charges_nobody_for_the_downtime_and_keeps_offers_and_chat() {
    let mut fixture = TestHub::new();
    let (ann, bob) = fixture.pair(AccountKind::Person);
    let id = fixture.start(&ann, &bob, BLITZ, "e2e4 e7e5");
    fixture.hub.apply_action(bob.account.id, id, &Action::Draw(true)).unwrap();
    fixture.say(&ann, id, Room::Player, "hm").unwrap();
    fixture.wait(30, &mut []);
    let before = fixture.full(id);
    assert_eq!((before.state.wtime, before.state.bdraw), (seconds(150), true));

    for _ in 0..2 {
        fixture = fixture.restart(seconds(7200));
        assert_eq!(fixture.full(id), before);
    }
    assert_eq!(fixture.hub.read(|db| chat::history(db, id, bob.account.id)).unwrap()[0].text, "hm");
    fixture.wait(150, &mut []);
    assert_eq!(fixture.result(id), (Status::OutOfTime, None));
}

#[test]
fn while_nothing_can_be_stored_no_move_is_made_and_the_clocks_stand() {
    let mut fixture = TestHub::new();
    let (ann, bob) = fixture.pair(AccountKind::Guest);
    let id = fixture.start(&ann, &bob, BLITZ, "e2e4 e7e5");
    let mut page = fixture.page(&bob, &[id]);
    fixture.wait(5, &mut [&mut page]);

    fixture.run_sql(FULL_DISK);
    assert_eq!(fixture.hub.apply_action(ann.account.id, id, &play("g1f3")), Err(ApiError::Unavailable));
    let told = fixture.wait(700, &mut [&mut page]);
    assert_eq!(
        (&told[0]["trap"]["paused"], &told[1]["storing"], told.len()),
        (&true.into(), &false.into(), 2)
    );
    assert!(fixture.health.problem().unwrap().contains("clocks are paused"));
    assert_eq!((fixture.full(id).state.wtime, fixture.game(id).ply()), (seconds(175), 2));

    fixture.run_sql("DROP TRIGGER full");
    assert_eq!(fixture.wait(3, &mut [&mut page])[0]["trap"]["paused"], false);
    assert_eq!((fixture.health.problem(), fixture.full(id).state.wtime), (None, seconds(173)));
    fixture = fixture.restart(seconds(60));
    assert_eq!(fixture.full(id).state.wtime, seconds(173));
    fixture.hub.apply_action(ann.account.id, id, &play("d2d4")).unwrap();
}

#[test]
fn a_stored_challenge_is_cancelled_for_good_or_not_at_all() {
    let mut fixture = TestHub::new();
    let (ann, bob) = fixture.pair(AccountKind::Person);
    let [stored, fleeting] = [TimeControl::Unlimited, BLITZ]
        .map(|clock| fixture.hub.challenge(&ann, challenge_request(to(&bob), clock)).unwrap().0.id);
    let stands = |fixture: &TestHub| fixture.hub.snapshot().challenge(stored, Some(ann.account.id)).is_ok();
    fixture.run_sql("CREATE TRIGGER full BEFORE DELETE ON challenges BEGIN SELECT RAISE(FAIL, 'full'); END");
    assert_eq!(
        [stored, fleeting].map(|id| fixture.hub.cancel(ann.account.id, id)),
        [Err(ApiError::Unavailable), Ok(())]
    );
    assert!(stands(&fixture));

    fixture.run_sql("DROP TRIGGER full");
    fixture.wait(1, &mut []);
    fixture.hub.cancel(ann.account.id, stored).unwrap();
    assert!(!stands(&fixture.restart(seconds(1))));
}

#[test]
fn a_process_that_was_stopped_charges_nobody() {
    let mut fixture = TestHub::new();
    let (ann, bob) = fixture.pair(AccountKind::Guest);
    let id = fixture.start(&ann, &bob, BLITZ, "e2e4 e7e5");
    let waiting = fixture.hub.challenge(&ann, challenge_request(to(&bob), BLITZ)).unwrap().0.id;
    let mut stream = fixture.hub.open_game_stream(&bob, id, "").unwrap();
    fixture.wait(5, &mut [&mut stream]);

    fixture.hub.advance(fixture.now() + seconds(3600));
    assert_eq!(received(&mut stream).iter().map(|line| &line["wtime"]).collect::<Vec<_>>(), [175_000]);
    fixture.hub.accept(&bob, waiting, ColorChoice::Random).unwrap();
    fixture = fixture.restart(seconds(60));
    assert_eq!(fixture.full(id).state.wtime, seconds(175));
}

#[test]
fn a_panic_in_one_game_stops_no_other() {
    let mut fixture = TestHub::new();
    let (ann, bob) = fixture.pair(AccountKind::Person);
    let [broken, sound] = [(); 2].map(|()| fixture.start(&ann, &bob, BLITZ, "e2e4 e7e5"));
    let mut stream = fixture.hub.open_game_stream(&bob, broken, "").unwrap();
    // Computing this game's deadline overflows, and so panics.
    fixture.hub.replace_game_for_test(HostedGame::new(
        broken,
        terms(BLITZ),
        fixture.game(broken).players,
        Timestamp::MAX,
    ));

    fixture.wait(180, &mut []);
    assert_eq!(fixture.result(sound).0, Status::OutOfTime);
    assert_eq!((line_types(&mut stream).len(), stream.updates.is_closed()), (1, true));
    assert!(fixture.health.notices()[0].contains(broken.as_str()));
    fixture = fixture.restart(seconds(1));
    assert_eq!(fixture.game(broken).ply(), 2);
}

#[test]
fn a_deleted_folder_is_noticed_and_written_back_with_its_lock() {
    let mut fixture = TestHub::new();
    let (ann, bob) = fixture.pair(AccountKind::Person);
    let id = fixture.start(&ann, &bob, BLITZ, "e2e4");
    fs::remove_dir_all(fixture.folder.path()).unwrap();
    fixture.hub.apply_action(bob.account.id, id, &play("e7e5")).unwrap();
    fixture.wait(1, &mut []);
    assert!(fixture.health.notices()[0].contains("deleted"));
    assert!(Writer::open(fixture.folder.path()).is_err());

    fixture.hub.apply_action(ann.account.id, id, &play("g1f3")).unwrap();
    assert_eq!(fixture.restart(seconds(1)).game(id).history.uci(), "e2e4 e7e5 g1f3");
}

#[test]
fn a_corrupt_running_game_is_named_and_the_others_resume() {
    let mut fixture = TestHub::new();
    let (ann, bob) = fixture.pair(AccountKind::Person);
    let [corrupt, sound] = [(); 2].map(|()| fixture.start(&ann, &bob, BLITZ, "e2e4"));
    fixture.run_sql(&format!("UPDATE games SET moves = 'e2e9' WHERE id = '{corrupt}'"));
    fixture = fixture.restart(seconds(1));
    assert_eq!([corrupt, sound].map(|id| fixture.hub.snapshot().game(id).is_some()), [false, true]);
    assert!(fixture.health.notices()[0].contains(corrupt.as_str()));
}
