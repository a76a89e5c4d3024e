//! Which lines each kind of stream receives.

use serde_json::json;

use super::club::{Club, heard, kinds};
use crate::server::domain::tests::{BLITZ, play};
use crate::server::domain::{Act, Kind, Refusal};
use crate::server::hub::{Channel, Feed, Viewer};
use crate::wire::Room;

#[test]
fn a_reader_who_falls_behind_is_cut_off_and_delays_nobody() {
    let mut club = Club::new();
    let (ann, bob) = club.pair(Kind::Person);
    let id = club.start(&ann, &bob, BLITZ, "");
    let [slow, mut quick] = [&ann, &bob].map(|caller| club.hub.follow(caller, id, "").unwrap());
    for _ in 0..100 {
        club.say(&bob, id, Room::Player, "hello").unwrap();
        assert_eq!(kinds(&mut quick).last().unwrap(), "chatLine");
    }
    assert!(slow.news.is_closed() && !quick.news.is_closed());
}

#[test]
fn a_second_stream_replaces_a_programs_first_but_not_a_guests() {
    let mut club = Club::new();
    let (ann, bob) = club.pair(Kind::Guest);
    let bots = [(); 2].map(|()| club.hub.entrance().events(&bob).unwrap());
    assert_eq!(bots.each_ref().map(|feed| feed.news.is_closed()), [true, false]);

    let mut tabs: Vec<Feed> = (0..8).map(|_| club.hub.entrance().events(&ann).unwrap()).collect();
    assert!(tabs.iter().all(|feed| !feed.news.is_closed()));
    assert!(matches!(club.hub.entrance().events(&ann), Err(Refusal::Limit { .. })));
    tabs.pop();
    assert!(club.hub.entrance().events(&ann).is_ok());
}

#[test]
fn the_page_is_sent_each_new_position_and_whose_turn_it_is() {
    let mut club = Club::new();
    let (ann, bob) = club.pair(Kind::Guest);
    let id = club.start(&ann, &bob, BLITZ, "g1f3");
    let mut page = club.page(&ann, &[id]);
    assert_eq!(heard(&mut page)[0]["games"][0]["isMyTurn"], false);

    club.hub.act(bob.account.id, id, &play("e7e5")).unwrap();
    club.hub.flush();
    let [state, mine] = &heard(&mut page)[..] else { panic!("two lines") };
    let trap = &state["trap"];
    assert_eq!(
        [&state["gameId"], &trap["from"], &trap["plies"][0]["san"]],
        [&json!(id), &json!(2), &json!("e5")]
    );
    assert_eq!(
        (&trap["shown"]["forbidden"][0]["uci"], &mine["games"][0]["isMyTurn"]),
        (&json!("f3e5"), &json!(true))
    );

    club.hub.act(bob.account.id, id, &Act::SetLevel { level: 12, adaptive: true }).unwrap();
    for player in [&ann, &bob] {
        club.hub.act(player.account.id, id, &Act::Takeback(true)).unwrap();
    }
    let trap = &heard(&mut page)[2]["trap"];
    assert_eq!(
        json!([trap["from"], trap["plies"], trap["level"], trap["adaptive"]]),
        json!([1, [], 12, true])
    );
    assert_eq!(trap["shown"]["legal"].as_array().unwrap().len(), 20);
}

#[test]
fn spectators_get_the_moves_and_never_the_chat() {
    let mut club = Club::new();
    let [ann, bob, eve] = ["Ann", "Bob", "Eve"].map(|name| club.member(name, Kind::Member));
    let id = club.start(&ann, &bob, BLITZ, "e2e4");
    let nobody = || Viewer::Unknown([192, 0, 2, 1].into());
    let mut pages = [club.page(&eve, &[id]), club.hub.open_page(nobody(), &[id], false).unwrap()];
    let (mut gallery, _) = club.hub.entrance().gallery(nobody(), id).unwrap();
    let mut tv = club.hub.entrance().tv(nobody(), Channel::BEST).unwrap();
    club.say(&ann, id, Room::Player, "between us").unwrap();
    club.hub.act(bob.account.id, id, &play("e7e5")).unwrap();
    club.hub.act(bob.account.id, id, &Act::Resign).unwrap();

    for page in &mut pages {
        let lines = heard(page);
        assert_eq!(
            json!([lines.len(), lines[1]["trap"]["hint"], lines[2]["trap"]["hint"]]),
            json!([3, false, true])
        );
    }
    let [moved, ended] = &heard(&mut gallery)[..] else { panic!("two lines") };
    assert_eq!(json!([moved["lm"], moved["wc"], ended["status"]["name"]]), json!(["e7e5", 180, "resign"]));
    let next = club.start(&bob, &eve, BLITZ, "");
    let shown: Vec<_> =
        club.wait(1, &mut [&mut tv]).iter().map(|line| json!([line["t"], line["d"]["id"]])).collect();
    assert_eq!(shown, [json!(["featured", id]), json!(["fen", null]), json!(["featured", next])]);
}
