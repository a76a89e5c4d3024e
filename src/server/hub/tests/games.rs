//! Games from start to end: who may act, absence, and chat.

use std::thread;

use serde_json::json;

use super::fixture::{TestHub, challenge_request, line_types, received, to};
use crate::server::Admin;
use crate::server::domain::tests::{BLITZ, KNIGHT_MATE, play, seconds, terms};
use crate::server::domain::{AccountKind, Action, ApiError, EndReason, GameTerms};
use crate::server::settings::Limits;
use crate::server::storage::relations::{self, Relation};
use crate::server::storage::{accounts, chat};
use crate::wire::{Color, ColorChoice, DeclineReason, Room, Status, TimeControl};

#[test]
fn a_game_is_announced_from_challenge_to_finish_and_its_stream_then_ends() {
    let mut fixture = TestHub::new();
    let (ann, bob) = fixture.pair(AccountKind::Person);
    let mut events = fixture.hub.streams().events(&bob).unwrap();
    let id = fixture.start(&ann, &bob, BLITZ, "b1c3 g8f6 c3e4 a7a6");
    assert_eq!(line_types(&mut fixture.hub.streams().events(&ann).unwrap()), ["gameStart"]);

    let mut stream = fixture.hub.open_game_stream(&bob, id, "").unwrap();
    fixture.hub.apply_action(ann.account.id, id, &play("e4d6")).unwrap();
    let lines = received(&mut stream);
    assert_eq!(
        [&lines[0]["trapRules"], &lines[1]["status"], &lines[1]["moves"]],
        ["final", "mate", KNIGHT_MATE]
    );
    assert!(stream.updates.is_closed());
    assert_eq!(line_types(&mut events), ["challenge", "gameStart", "gameFinish"]);
    assert_eq!(json!(fixture.full(id))["state"], lines[1]);
}

#[test]
fn a_stranger_can_do_nothing_with_a_game_or_challenge() {
    let mut fixture = TestHub::new();
    let ((ann, bob), eve) =
        (fixture.pair(AccountKind::Person), fixture.add_account("Eve", AccountKind::Person));
    let id = fixture.start(&ann, &bob, BLITZ, "");
    for command in [play("e2e4"), Action::Resign, Action::Abort, Action::Draw(true)] {
        assert_eq!(fixture.hub.apply_action(eve.account.id, id, &command), Err(ApiError::NotYourGame));
    }
    assert_eq!(fixture.hub.cancel(eve.account.id, id), Err(ApiError::NotYourGame));
    assert!(fixture.hub.open_game_stream(&eve, id, "").is_err());

    let id = fixture.hub.challenge(&ann, challenge_request(to(&bob), BLITZ)).unwrap().0.id;
    for outsider in [&eve, &ann] {
        assert!(fixture.hub.accept(outsider, id, ColorChoice::Random).is_err());
        assert!(fixture.hub.decline(outsider.account.id, id, DeclineReason::Later).is_err());
    }
    assert!(fixture.hub.cancel(eve.account.id, id).is_err());
    assert_eq!(fixture.hub.snapshot().challenges_of(bob.account.id, false).incoming.len(), 1);
}

#[test]
fn a_configured_absence_ends_a_guests_game_even_without_a_clock() {
    let mut fixture = TestHub::new();
    fixture.hub.reconfigure(Limits { guest_absence: Some(seconds(600)), ..Limits::default() }, String::new());
    let (ann, bob) = fixture.pair(AccountKind::Guest);
    let id = fixture.start(&ann, &bob, TimeControl::Unlimited, "e2e4 e7e5");
    let [mut bots, mut guests] =
        [&bob, &ann].map(|caller| fixture.hub.open_game_stream(caller, id, "").unwrap());
    assert_eq!(fixture.wait(700, &mut [&mut bots, &mut guests]).len(), 1);

    drop(guests);
    let updates = fixture.wait(599, &mut [&mut bots]);
    assert_eq!(updates[0], json!({"type": "opponentGone", "gone": true, "claimWinInSeconds": 590}));
    assert!(fixture.hub.apply_action(bob.account.id, id, &Action::Claim { victory: true }).is_err());
    fixture.wait(1, &mut []);
    assert_eq!(fixture.result(id), (Status::Timeout, Some(Color::Black)));
    assert_eq!(fixture.game(id).ending.unwrap().cause, EndReason::Absence.after(Color::White, seconds(600)));
}

#[test]
fn a_win_can_be_claimed_from_an_absent_player_whose_return_resets_the_wait() {
    let mut fixture = TestHub::new();
    let (ann, bob) = fixture.pair(AccountKind::Person);
    let id = fixture.start(&ann, &bob, BLITZ, "e2e4 e7e5");
    let mut stream = fixture.hub.open_game_stream(&bob, id, "").unwrap();
    fixture.wait(39, &mut [&mut stream]);
    drop(fixture.hub.open_game_stream(&ann, id, ""));
    assert_eq!(received(&mut stream), [json!({"type": "opponentGone", "gone": false})]);

    let claim = Action::Claim { victory: true };
    fixture.wait(39, &mut [&mut stream]);
    assert!(fixture.hub.apply_action(bob.account.id, id, &claim).is_err());
    fixture.wait(1, &mut [&mut stream]);
    fixture.hub.apply_action(bob.account.id, id, &claim).unwrap();
    assert_eq!(fixture.result(id), (Status::Timeout, Some(Color::Black)));
}

#[test]
fn chat_is_limited_and_the_spectators_room_reaches_only_bots() {
    let mut fixture = TestHub::new();
    let (ann, bob) = fixture.pair(AccountKind::Guest);
    let id = fixture.start(&ann, &bob, BLITZ, "");
    let [mut guests, mut bots] =
        [&ann, &bob].map(|caller| fixture.hub.open_game_stream(caller, id, "").unwrap());
    fixture.say(&bob, id, Room::Spectator, "one\ntwo").unwrap();
    assert_eq!(received(&mut bots)[1]["text"], "one two");
    assert_eq!(line_types(&mut guests), ["gameFull"]);

    for (text, allowed) in [("é".repeat(140), true), ("a".repeat(141), false), (" \n".to_owned(), false)] {
        assert_eq!(fixture.say(&bob, id, Room::Player, &text).is_ok(), allowed);
    }
    let mut said = |caller| (0..250).filter(|_| fixture.say(caller, id, Room::Player, "hi").is_ok()).count();
    assert_eq!((said(&ann), said(&bob)), (200, 198));
}

#[test]
fn a_guests_game_waits_without_a_clock_and_ten_minutes_with_one() {
    let mut fixture = TestHub::new();
    let (ann, bob) = fixture.pair(AccountKind::Guest);
    let long = TimeControl::Clock { limit: seconds(3600), increment: seconds(0) };
    let [idle, timed] =
        [TimeControl::Unlimited, long].map(|clock| fixture.start(&ann, &bob, clock, "e2e4 e7e5"));
    let mut bots = fixture.hub.open_game_stream(&bob, idle, "").unwrap();
    let gone = json!({"type": "opponentGone", "gone": true});
    assert_eq!(
        fixture.wait(700, &mut [&mut bots])[1..],
        *std::slice::from_ref(&gone),
        "told once, with no claim"
    );
    assert_eq!(received(&mut fixture.hub.open_game_stream(&bob, idle, "").unwrap())[1], gone);
    assert!(fixture.hub.apply_action(bob.account.id, idle, &Action::Claim { victory: true }).is_err());
    assert_eq!([idle, timed].map(|id| fixture.result(id).0), [Status::Started, Status::Timeout]);
}

#[test]
fn a_command_after_the_game_reaches_the_builtin_bot_and_its_answer_the_page() {
    let mut fixture = TestHub::new();
    let (ann, bot) =
        (fixture.add_account("Ann", AccountKind::Guest), fixture.add_account("TrapBot", AccountKind::Bot));
    let id = fixture.start(&ann, &bot, BLITZ, KNIGHT_MATE);
    let (mut events, mut page) = (fixture.hub.streams().events(&bot).unwrap(), fixture.page(&ann, &[id]));
    for (author, text) in [(&ann, "thanks"), (&ann, "!why"), (&bot, "! because")] {
        fixture.say(author, id, Room::Player, text).unwrap();
    }
    let line = json!({"room": "player", "username": "Ann", "text": "!why"});
    assert_eq!(received(&mut events), [json!({"type": "trapChat", "gameId": id, "line": line})]);
    assert_eq!(line_types(&mut page), ["mine", "chatLine", "chatLine", "chatLine"]);
}

#[test]
fn a_game_of_an_account_that_was_deleted_while_the_game_was_out_of_play_ends_unrated() {
    let mut fixture = TestHub::new();
    let (ann, bob) = fixture.pair(AccountKind::Member);
    let id = fixture.start_on(&ann, &bob, GameTerms { rated: true, ..terms(BLITZ) }, "e2e4 e7e5");
    while !fixture.hub.write(|db| accounts::erase_step(db, ann.account.id)).unwrap() {}
    fixture = fixture.restart(seconds(1));
    fixture.wait(1, &mut []);
    assert_eq!(
        (fixture.result(id), fixture.game(id).rating_diff),
        ((Status::Timeout, Some(Color::Black)), None)
    );
}

#[test]
fn a_muted_player_is_not_heard_and_a_blocked_one_gets_no_game() {
    let mut fixture = TestHub::new();
    let (ann, bob) = fixture.pair(AccountKind::Member);
    let (id, user, other) = (fixture.start(&ann, &bob, BLITZ, ""), ann.account.id, bob.account.id);
    let mut streams = [&ann, &bob].map(|caller| fixture.hub.open_game_stream(caller, id, "").unwrap());
    fixture.hub.write(|db| relations::set(db, user, other, Relation::Mute, true)).unwrap();
    fixture.say(&bob, id, Room::Player, "boo").unwrap();
    assert_eq!(streams.each_mut().map(|subscription| line_types(subscription).len()), [1, 2]);
    let history = |reader| fixture.hub.read(|db| chat::history(db, id, reader)).unwrap().len();
    assert_eq!([user, other].map(history), [0, 1]);

    let waiting = fixture.hub.challenge(&bob, challenge_request(to(&ann), BLITZ)).unwrap().0.id;
    fixture.hub.write(|db| relations::set(db, user, other, Relation::Block, true)).unwrap();
    assert!(fixture.hub.accept(&ann, waiting, ColorChoice::Random).is_err());
    assert!(fixture.hub.challenge(&bob, challenge_request(to(&ann), BLITZ)).is_err());
}

#[test]
fn a_ban_or_a_removal_by_the_operator_ends_games_challenges_and_streams() {
    for remove in [false, true] {
        let mut fixture = TestHub::new();
        let (ann, bob) = fixture.pair(AccountKind::Member);
        let id = fixture.start(&ann, &bob, BLITZ, "e2e4 e7e5");
        fixture.say(&ann, id, Room::Player, "I am Ann").unwrap();
        fixture.hub.challenge(&ann, challenge_request(to(&bob), TimeControl::Unlimited)).unwrap();
        let (mut page, mut events) = (fixture.page(&ann, &[id]), fixture.hub.streams().events(&bob).unwrap());

        let admin = Admin::open(fixture.folder.path()).unwrap();
        let command =
            thread::spawn(move || if remove { admin.remove("ann") } else { admin.set_banned("ann", true) });
        while !fixture.hub.read(|db| accounts::by_id(db, ann.account.id)).unwrap().unwrap().banned {
            thread::yield_now();
        }
        fixture.wait(1, &mut [&mut page]);
        command.join().unwrap().unwrap();
        assert!(page.updates.is_closed() && fixture.health.problem().is_none());
        assert_eq!(line_types(&mut events)[2..], ["gameFinish", "challengeCanceled"]);
        let game = fixture.game(id);
        assert_eq!(
            (game.winner(), game.ending.unwrap().cause),
            (Some(Color::Black), EndReason::Removed.by(Color::White))
        );
        let said = fixture.hub.read(|db| chat::history(db, id, bob.account.id)).unwrap().len();
        assert_eq!((&*game.players.white.name, said), if remove { ("(deleted)", 0) } else { ("Ann", 1) });
    }
}
