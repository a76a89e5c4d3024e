//! Restarts, a full disk, a stalled process, corrupt rows, and a panic in one game.

use std::fs;

use super::club::{Club, heard, kinds, proposal, to};
use crate::server::domain::tests::{BLITZ, play, seconds, terms};
use crate::server::domain::{Act, Kind, Match, Moment, Refusal};
use crate::server::storage::{Writer, chat};
use crate::wire::{ColorChoice, Room, Status, TimeControl};

const FULL_DISK: &str = "CREATE TRIGGER full BEFORE UPDATE ON games BEGIN SELECT RAISE(FAIL, 'full'); END";

#[test]
fn a_restart_charges_nobody_for_the_downtime_and_keeps_offers_and_chat() {
    let mut club = Club::new();
    let (ann, bob) = club.pair(Kind::Person);
    let id = club.start(&ann, &bob, BLITZ, "e2e4 e7e5");
    club.hub.act(bob.account.id, id, &Act::Draw(true)).unwrap();
    club.say(&ann, id, Room::Player, "hm").unwrap();
    club.wait(30, &mut []);
    let before = club.full(id);
    assert_eq!((before.state.wtime, before.state.bdraw), (seconds(150), true));

    for _ in 0..2 {
        club = club.restart(seconds(7200));
        assert_eq!(club.full(id), before);
    }
    assert_eq!(club.hub.read(|db| chat::history(db, id, bob.account.id)).unwrap()[0].text, "hm");
    club.wait(150, &mut []);
    assert_eq!(club.result(id), (Status::OutOfTime, None));
}

#[test]
fn while_nothing_can_be_stored_no_move_is_made_and_the_clocks_stand() {
    let mut club = Club::new();
    let (ann, bob) = club.pair(Kind::Guest);
    let id = club.start(&ann, &bob, BLITZ, "e2e4 e7e5");
    let mut page = club.page(&bob, &[id]);
    club.wait(5, &mut [&mut page]);

    club.tamper(FULL_DISK);
    assert_eq!(club.hub.act(ann.account.id, id, &play("g1f3")), Err(Refusal::Unavailable));
    let told = club.wait(700, &mut [&mut page]);
    assert_eq!(
        (&told[0]["trap"]["paused"], &told[1]["storing"], told.len()),
        (&true.into(), &false.into(), 2)
    );
    assert!(club.condition.problem().unwrap().contains("clocks stand"));
    assert_eq!((club.full(id).state.wtime, club.game(id).ply()), (seconds(175), 2));

    club.tamper("DROP TRIGGER full");
    assert_eq!(club.wait(3, &mut [&mut page])[0]["trap"]["paused"], false);
    assert_eq!((club.condition.problem(), club.full(id).state.wtime), (None, seconds(173)));
    club = club.restart(seconds(60));
    assert_eq!(club.full(id).state.wtime, seconds(173));
    club.hub.act(ann.account.id, id, &play("d2d4")).unwrap();
}

#[test]
fn a_stored_challenge_is_cancelled_for_good_or_not_at_all() {
    let mut club = Club::new();
    let (ann, bob) = club.pair(Kind::Person);
    let [stored, fleeting] = [TimeControl::Unlimited, BLITZ]
        .map(|clock| club.hub.challenge(&ann, proposal(to(&bob), clock)).unwrap().0.id);
    let stands = |club: &Club| club.hub.scene().challenge(stored, Some(ann.account.id)).is_ok();
    club.tamper("CREATE TRIGGER full BEFORE DELETE ON challenges BEGIN SELECT RAISE(FAIL, 'full'); END");
    assert_eq!(
        [stored, fleeting].map(|id| club.hub.cancel(ann.account.id, id)),
        [Err(Refusal::Unavailable), Ok(())]
    );
    assert!(stands(&club));

    club.tamper("DROP TRIGGER full");
    club.wait(1, &mut []);
    club.hub.cancel(ann.account.id, stored).unwrap();
    assert!(!stands(&club.restart(seconds(1))));
}

#[test]
fn a_process_that_was_stopped_charges_nobody() {
    let mut club = Club::new();
    let (ann, bob) = club.pair(Kind::Guest);
    let id = club.start(&ann, &bob, BLITZ, "e2e4 e7e5");
    let waiting = club.hub.challenge(&ann, proposal(to(&bob), BLITZ)).unwrap().0.id;
    let mut stream = club.hub.follow(&bob, id, "").unwrap();
    club.wait(5, &mut [&mut stream]);

    club.hub.advance(club.now() + seconds(3600));
    assert_eq!(heard(&mut stream).iter().map(|line| &line["wtime"]).collect::<Vec<_>>(), [175_000]);
    club.hub.accept(&bob, waiting, ColorChoice::Random).unwrap();
    club = club.restart(seconds(60));
    assert_eq!(club.full(id).state.wtime, seconds(175));
}

#[test]
fn a_panic_in_one_game_stops_no_other() {
    let mut club = Club::new();
    let (ann, bob) = club.pair(Kind::Person);
    let [broken, sound] = [(); 2].map(|()| club.start(&ann, &bob, BLITZ, "e2e4 e7e5"));
    let mut stream = club.hub.follow(&bob, broken, "").unwrap();
    // Computing this game's deadline overflows, and so panics.
    club.hub.plant(Match::new(broken, terms(BLITZ), club.game(broken).players, Moment::MAX));

    club.wait(180, &mut []);
    assert_eq!(club.result(sound).0, Status::OutOfTime);
    assert_eq!((kinds(&mut stream).len(), stream.news.is_closed()), (1, true));
    assert!(club.condition.notices()[0].contains(broken.as_str()));
    club = club.restart(seconds(1));
    assert_eq!(club.game(broken).ply(), 2);
}

#[test]
fn a_deleted_folder_is_noticed_and_written_back_with_its_lock() {
    let mut club = Club::new();
    let (ann, bob) = club.pair(Kind::Person);
    let id = club.start(&ann, &bob, BLITZ, "e2e4");
    fs::remove_dir_all(club.folder.path()).unwrap();
    club.hub.act(bob.account.id, id, &play("e7e5")).unwrap();
    club.wait(1, &mut []);
    assert!(club.condition.notices()[0].contains("deleted"));
    assert!(Writer::open(club.folder.path()).is_err());

    club.hub.act(ann.account.id, id, &play("g1f3")).unwrap();
    assert_eq!(club.restart(seconds(1)).game(id).history.uci(), "e2e4 e7e5 g1f3");
}

#[test]
fn a_spoilt_running_game_is_named_and_the_others_resume() {
    let mut club = Club::new();
    let (ann, bob) = club.pair(Kind::Person);
    let [spoilt, sound] = [(); 2].map(|()| club.start(&ann, &bob, BLITZ, "e2e4"));
    club.tamper(&format!("UPDATE games SET moves = 'e2e9' WHERE id = '{spoilt}'"));
    club = club.restart(seconds(1));
    assert_eq!([spoilt, sound].map(|id| club.hub.scene().game(id).is_some()), [false, true]);
    assert!(club.condition.notices()[0].contains(spoilt.as_str()));
}
