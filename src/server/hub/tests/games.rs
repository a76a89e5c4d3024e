//! Games from start to end: who may act, absence, and chat.

use std::thread;

use serde_json::json;

use super::club::{Club, heard, kinds, proposal, to};
use crate::server::Admin;
use crate::server::domain::tests::{BLITZ, KNIGHT_MATE, play, seconds, terms};
use crate::server::domain::{Act, Kind, Reason, Refusal, Terms};
use crate::server::settings::Limits;
use crate::server::storage::relations::{self, Relation};
use crate::server::storage::{accounts, chat};
use crate::wire::{Color, ColorChoice, DeclineReason, Room, Status, TimeControl};

#[test]
fn a_game_is_announced_from_challenge_to_finish_and_its_stream_then_ends() {
    let mut club = Club::new();
    let (ann, bob) = club.pair(Kind::Person);
    let mut events = club.hub.entrance().events(&bob).unwrap();
    let id = club.start(&ann, &bob, BLITZ, "b1c3 g8f6 c3e4 a7a6");
    assert_eq!(kinds(&mut club.hub.entrance().events(&ann).unwrap()), ["gameStart"]);

    let mut stream = club.hub.follow(&bob, id, "").unwrap();
    club.hub.act(ann.account.id, id, &play("e4d6")).unwrap();
    let lines = heard(&mut stream);
    assert_eq!(
        [&lines[0]["trapRules"], &lines[1]["status"], &lines[1]["moves"]],
        ["final", "mate", KNIGHT_MATE]
    );
    assert!(stream.news.is_closed());
    assert_eq!(kinds(&mut events), ["challenge", "gameStart", "gameFinish"]);
    assert_eq!(json!(club.full(id))["state"], lines[1]);
}

#[test]
fn a_stranger_can_do_nothing_with_a_game_or_challenge() {
    let mut club = Club::new();
    let ((ann, bob), eve) = (club.pair(Kind::Person), club.member("Eve", Kind::Person));
    let id = club.start(&ann, &bob, BLITZ, "");
    for command in [play("e2e4"), Act::Resign, Act::Abort, Act::Draw(true)] {
        assert_eq!(club.hub.act(eve.account.id, id, &command), Err(Refusal::NotYourGame));
    }
    assert_eq!(club.hub.cancel(eve.account.id, id), Err(Refusal::NotYourGame));
    assert!(club.hub.follow(&eve, id, "").is_err());

    let id = club.hub.challenge(&ann, proposal(to(&bob), BLITZ)).unwrap().0.id;
    for outsider in [&eve, &ann] {
        assert!(club.hub.accept(outsider, id, ColorChoice::Random).is_err());
        assert!(club.hub.decline(outsider.account.id, id, DeclineReason::Later).is_err());
    }
    assert!(club.hub.cancel(eve.account.id, id).is_err());
    assert_eq!(club.hub.scene().challenges_of(bob.account.id, false).incoming.len(), 1);
}

#[test]
fn a_configured_absence_ends_a_guests_game_even_without_a_clock() {
    let mut club = Club::new();
    club.hub.reconfigure(Limits { guest_absence: Some(seconds(600)), ..Limits::default() }, String::new());
    let (ann, bob) = club.pair(Kind::Guest);
    let id = club.start(&ann, &bob, TimeControl::Unlimited, "e2e4 e7e5");
    let [mut bots, mut guests] = [&bob, &ann].map(|caller| club.hub.follow(caller, id, "").unwrap());
    assert_eq!(club.wait(700, &mut [&mut bots, &mut guests]).len(), 1);

    drop(guests);
    let news = club.wait(599, &mut [&mut bots]);
    assert_eq!(news[0], json!({"type": "opponentGone", "gone": true, "claimWinInSeconds": 590}));
    assert!(club.hub.act(bob.account.id, id, &Act::Claim { victory: true }).is_err());
    club.wait(1, &mut []);
    assert_eq!(club.result(id), (Status::Timeout, Some(Color::Black)));
    assert_eq!(club.game(id).ending.unwrap().cause, Reason::Absence.after(Color::White, seconds(600)));
}

#[test]
fn a_win_can_be_claimed_from_an_absent_player_whose_return_resets_the_wait() {
    let mut club = Club::new();
    let (ann, bob) = club.pair(Kind::Person);
    let id = club.start(&ann, &bob, BLITZ, "e2e4 e7e5");
    let mut stream = club.hub.follow(&bob, id, "").unwrap();
    club.wait(39, &mut [&mut stream]);
    drop(club.hub.follow(&ann, id, ""));
    assert_eq!(heard(&mut stream), [json!({"type": "opponentGone", "gone": false})]);

    let claim = Act::Claim { victory: true };
    club.wait(39, &mut [&mut stream]);
    assert!(club.hub.act(bob.account.id, id, &claim).is_err());
    club.wait(1, &mut [&mut stream]);
    club.hub.act(bob.account.id, id, &claim).unwrap();
    assert_eq!(club.result(id), (Status::Timeout, Some(Color::Black)));
}

#[test]
fn chat_is_limited_and_the_spectators_room_reaches_only_bots() {
    let mut club = Club::new();
    let (ann, bob) = club.pair(Kind::Guest);
    let id = club.start(&ann, &bob, BLITZ, "");
    let [mut guests, mut bots] = [&ann, &bob].map(|caller| club.hub.follow(caller, id, "").unwrap());
    club.say(&bob, id, Room::Spectator, "one\ntwo").unwrap();
    assert_eq!(heard(&mut bots)[1]["text"], "one two");
    assert_eq!(kinds(&mut guests), ["gameFull"]);

    for (text, allowed) in [("é".repeat(140), true), ("a".repeat(141), false), (" \n".to_owned(), false)] {
        assert_eq!(club.say(&bob, id, Room::Player, &text).is_ok(), allowed);
    }
    let mut said = |caller| (0..250).filter(|_| club.say(caller, id, Room::Player, "hi").is_ok()).count();
    assert_eq!((said(&ann), said(&bob)), (200, 198));
}

#[test]
fn a_guests_game_waits_without_a_clock_and_ten_minutes_with_one() {
    let mut club = Club::new();
    let (ann, bob) = club.pair(Kind::Guest);
    let long = TimeControl::Clock { limit: seconds(3600), increment: seconds(0) };
    let [idle, timed] =
        [TimeControl::Unlimited, long].map(|clock| club.start(&ann, &bob, clock, "e2e4 e7e5"));
    let mut bots = club.hub.follow(&bob, idle, "").unwrap();
    let gone = json!({"type": "opponentGone", "gone": true});
    assert_eq!(
        club.wait(700, &mut [&mut bots])[1..],
        *std::slice::from_ref(&gone),
        "told once, with no claim"
    );
    assert_eq!(heard(&mut club.hub.follow(&bob, idle, "").unwrap())[1], gone);
    assert!(club.hub.act(bob.account.id, idle, &Act::Claim { victory: true }).is_err());
    assert_eq!([idle, timed].map(|id| club.result(id).0), [Status::Started, Status::Timeout]);
}

#[test]
fn a_command_after_the_game_reaches_the_house_bot_and_its_answer_the_page() {
    let mut club = Club::new();
    let (ann, bot) = (club.member("Ann", Kind::Guest), club.member("TrapBot", Kind::Bot));
    let id = club.start(&ann, &bot, BLITZ, KNIGHT_MATE);
    let (mut events, mut page) = (club.hub.entrance().events(&bot).unwrap(), club.page(&ann, &[id]));
    for (author, text) in [(&ann, "thanks"), (&ann, "!why"), (&bot, "! because")] {
        club.say(author, id, Room::Player, text).unwrap();
    }
    let line = json!({"room": "player", "username": "Ann", "text": "!why"});
    assert_eq!(heard(&mut events), [json!({"type": "trapChat", "gameId": id, "line": line})]);
    assert_eq!(kinds(&mut page), ["mine", "chatLine", "chatLine", "chatLine"]);
}

#[test]
fn a_game_of_an_account_that_was_deleted_while_the_game_was_out_of_play_ends_unrated() {
    let mut club = Club::new();
    let (ann, bob) = club.pair(Kind::Member);
    let id = club.start_on(&ann, &bob, Terms { rated: true, ..terms(BLITZ) }, "e2e4 e7e5");
    while !club.hub.write(|db| accounts::erase_some(db, ann.account.id)).unwrap() {}
    club = club.restart(seconds(1));
    club.wait(1, &mut []);
    assert_eq!((club.result(id), club.game(id).rating_diff), ((Status::Timeout, Some(Color::Black)), None));
}

#[test]
fn a_muted_player_is_not_heard_and_a_blocked_one_gets_no_game() {
    let mut club = Club::new();
    let (ann, bob) = club.pair(Kind::Member);
    let (id, user, other) = (club.start(&ann, &bob, BLITZ, ""), ann.account.id, bob.account.id);
    let mut streams = [&ann, &bob].map(|caller| club.hub.follow(caller, id, "").unwrap());
    club.hub.write(|db| relations::set(db, user, other, Relation::Mute, true)).unwrap();
    club.say(&bob, id, Room::Player, "boo").unwrap();
    assert_eq!(streams.each_mut().map(|feed| kinds(feed).len()), [1, 2]);
    let history = |reader| club.hub.read(|db| chat::history(db, id, reader)).unwrap().len();
    assert_eq!([user, other].map(history), [0, 1]);

    let waiting = club.hub.challenge(&bob, proposal(to(&ann), BLITZ)).unwrap().0.id;
    club.hub.write(|db| relations::set(db, user, other, Relation::Block, true)).unwrap();
    assert!(club.hub.accept(&ann, waiting, ColorChoice::Random).is_err());
    assert!(club.hub.challenge(&bob, proposal(to(&ann), BLITZ)).is_err());
}

#[test]
fn a_ban_or_a_removal_by_the_operator_ends_games_challenges_and_streams() {
    for remove in [false, true] {
        let mut club = Club::new();
        let (ann, bob) = club.pair(Kind::Member);
        let id = club.start(&ann, &bob, BLITZ, "e2e4 e7e5");
        club.say(&ann, id, Room::Player, "I am Ann").unwrap();
        club.hub.challenge(&ann, proposal(to(&bob), TimeControl::Unlimited)).unwrap();
        let (mut page, mut events) = (club.page(&ann, &[id]), club.hub.entrance().events(&bob).unwrap());

        let admin = Admin::open(club.folder.path()).unwrap();
        let command =
            thread::spawn(move || if remove { admin.remove("ann") } else { admin.set_banned("ann", true) });
        while !club.hub.read(|db| accounts::by_id(db, ann.account.id)).unwrap().unwrap().banned {
            thread::yield_now();
        }
        club.wait(1, &mut [&mut page]);
        command.join().unwrap().unwrap();
        assert!(page.news.is_closed() && club.condition.problem().is_none());
        assert_eq!(kinds(&mut events)[2..], ["gameFinish", "challengeCanceled"]);
        let game = club.game(id);
        assert_eq!(
            (game.winner(), game.ending.unwrap().cause),
            (Some(Color::Black), Reason::Removed.by(Color::White))
        );
        let said = club.hub.read(|db| chat::history(db, id, bob.account.id)).unwrap().len();
        assert_eq!((&*game.players.white.name, said), if remove { ("(deleted)", 0) } else { ("Ann", 1) });
    }
}
