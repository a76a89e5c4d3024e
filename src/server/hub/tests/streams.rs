//! Which lines each kind of stream receives.

use serde_json::json;

use super::fixture::{TestHub, challenge_request, line_types, received, to};
use crate::server::auth::{Caller, TokenHash};
use crate::server::domain::tests::{BLITZ, play};
use crate::server::domain::{Account, AccountKind, Action, ApiError, ChallengeTarget, Name};
use crate::server::hub::{Subscription, TvChannel, Viewer};
use crate::server::storage::accounts;
use crate::wire::{Room, TimeControl};

#[test]
fn a_reader_who_falls_behind_is_cut_off_and_delays_nobody() {
    let mut fixture = TestHub::new();
    let (ann, bob) = fixture.pair(AccountKind::Person);
    let id = fixture.start(&ann, &bob, BLITZ, "");
    let [slow, mut quick] = [&ann, &bob].map(|caller| fixture.hub.open_game_stream(caller, id, "").unwrap());
    for _ in 0..100 {
        fixture.say(&bob, id, Room::Player, "hello").unwrap();
        assert_eq!(line_types(&mut quick).last().unwrap(), "chatLine");
    }
    assert!(slow.updates.is_closed() && !quick.updates.is_closed());
}

#[test]
fn a_second_stream_replaces_a_programs_first_but_not_a_guests() {
    let mut fixture = TestHub::new();
    let (ann, bob) = fixture.pair(AccountKind::Guest);
    let bots = [(); 2].map(|()| fixture.hub.streams().events(&bob).unwrap());
    assert_eq!(bots.each_ref().map(|subscription| subscription.updates.is_closed()), [true, false]);

    let mut tabs: Vec<Subscription> = (0..8).map(|_| fixture.hub.streams().events(&ann).unwrap()).collect();
    assert!(tabs.iter().all(|subscription| !subscription.updates.is_closed()));
    assert!(matches!(fixture.hub.streams().events(&ann), Err(ApiError::TooManyRequests { .. })));
    tabs.pop();
    assert!(fixture.hub.streams().events(&ann).is_ok());
}

#[test]
fn the_page_is_sent_each_new_position_and_whose_turn_it_is() {
    let mut fixture = TestHub::new();
    let (ann, bob) = fixture.pair(AccountKind::Guest);
    let id = fixture.start(&ann, &bob, BLITZ, "g1f3");
    let mut page = fixture.page(&ann, &[id]);
    assert_eq!(received(&mut page)[0]["games"][0]["isMyTurn"], false);

    fixture.hub.apply_action(bob.account.id, id, &play("e7e5")).unwrap();
    fixture.hub.flush();
    let [state, mine] = &received(&mut page)[..] else { panic!("two lines") };
    let trap = &state["trap"];
    assert_eq!(
        [&state["gameId"], &trap["from"], &trap["plies"][0]["san"]],
        [&json!(id), &json!(2), &json!("e5")]
    );
    assert_eq!(
        (&trap["shown"]["forbidden"][0]["uci"], &mine["games"][0]["isMyTurn"]),
        (&json!("f3e5"), &json!(true))
    );

    fixture.hub.apply_action(bob.account.id, id, &Action::SetLevel { level: 12, adaptive: true }).unwrap();
    for player in [&ann, &bob] {
        fixture.hub.apply_action(player.account.id, id, &Action::Takeback(true)).unwrap();
    }
    let trap = &received(&mut page)[2]["trap"];
    assert_eq!(
        json!([trap["from"], trap["plies"], trap["level"], trap["adaptive"]]),
        json!([1, [], 12, true])
    );
    assert_eq!(trap["shown"]["legal"].as_array().unwrap().len(), 20);
}

#[test]
fn spectators_get_the_moves_and_never_the_chat() {
    let mut fixture = TestHub::new();
    let [ann, bob, eve] = ["Ann", "Bob", "Eve"].map(|name| fixture.add_account(name, AccountKind::Member));
    let id = fixture.start(&ann, &bob, BLITZ, "e2e4");
    let nobody = || Viewer::Anonymous([192, 0, 2, 1].into());
    let mut pages = [fixture.page(&eve, &[id]), fixture.hub.open_page(nobody(), &[id], false).unwrap()];
    let (mut spectator_stream, _) = fixture.hub.streams().spectator_stream(nobody(), id).unwrap();
    let mut tv = fixture.hub.streams().tv(nobody(), TvChannel::BEST).unwrap();
    fixture.say(&ann, id, Room::Player, "between us").unwrap();
    fixture.hub.apply_action(bob.account.id, id, &play("e7e5")).unwrap();
    fixture.hub.apply_action(bob.account.id, id, &Action::Resign).unwrap();

    for page in &mut pages {
        let lines = received(page);
        assert_eq!(
            json!([lines.len(), lines[1]["trap"]["hint"], lines[2]["trap"]["hint"]]),
            json!([3, false, true])
        );
    }
    let [moved, ended] = &received(&mut spectator_stream)[..] else { panic!("two lines") };
    assert_eq!(json!([moved["lm"], moved["wc"], ended["status"]["name"]]), json!(["e7e5", 180, "resign"]));
    let next = fixture.start(&bob, &eve, BLITZ, "");
    let shown: Vec<_> =
        fixture.wait(1, &mut [&mut tv]).iter().map(|line| json!([line["t"], line["d"]["id"]])).collect();
    assert_eq!(shown, [json!(["featured", id]), json!(["fen", null]), json!(["featured", next])]);
}

#[test]
fn the_built_in_bot_hears_of_an_absence_before_the_first_move_only_on_a_running_clock() {
    for (time_control, moves, is_told) in
        [(BLITZ, "", true), (TimeControl::Unlimited, "", false), (TimeControl::Unlimited, "g1f3 g8f6", true)]
    {
        let mut fixture = TestHub::new();
        let ann = fixture.add_account("Ann", AccountKind::Guest);
        let account = Account::new(&Name::of_the_bot(), AccountKind::Bot);
        let now = fixture.now();
        fixture.hub.write(|db| accounts::add(db, &account, now)).unwrap();
        let bot = Caller { account, token: TokenHash::of("bot"), exempt: true };
        let id = fixture.start(&ann, &bot, time_control, moves);
        let mut stream = fixture.hub.open_game_stream(&bot, id, "").unwrap();
        let lines = fixture.wait(120, &mut [&mut stream]);
        assert_eq!(lines.iter().any(|line| line["gone"] == true), is_told, "{time_control:?} {moves:?}");
    }
}

#[test]
fn an_onlooker_hears_that_an_offer_has_changed_unless_it_is_private() {
    let mut fixture = TestHub::new();
    let (ann, bob) = fixture.pair(AccountKind::Person);
    let onlooker = fixture.add_account("Eve", AccountKind::Guest);
    for (target, expected) in [(ChallengeTarget::Open, 1), (ChallengeTarget::Seek, 1), (to(&bob), 0)] {
        let id = fixture.hub.challenge(&ann, challenge_request(target, BLITZ)).unwrap().0.id;
        let mut page = fixture.page(&onlooker, &[id]);
        received(&mut page);
        fixture.hub.cancel(ann.account.id, id).unwrap();
        let line = json!({"type": "offerChanged", "gameId": id, "started": false});
        assert_eq!(received(&mut page), vec![line; expected]);
    }
}
