//! One address's fair share of the bot's slots, the games, the lobby and the memory for streams.

use std::net::IpAddr;

use serde_json::Value;

use super::club::{Club, heard, proposal, to};
use crate::server::auth::Caller;
use crate::server::domain::tests::{BLITZ, seconds};
use crate::server::domain::{Act, BOT_NAME, Kind, Reach, Refusal};
use crate::server::hub::Proposal;
use crate::server::settings::{BotSlots, Limits};
use crate::wire::{ColorChoice, GameId, TimeControl};

const CROWDED: Option<IpAddr> = Some(IpAddr::V4(std::net::Ipv4Addr::new(192, 0, 2, 1)));
const OTHER: Option<IpAddr> = Some(IpAddr::V4(std::net::Ipv4Addr::new(192, 0, 2, 2)));

fn set_bot_slots(club: &mut Club) {
    let bot_slots = BotSlots { real_time: 64, correspondence: 16 };
    club.hub.reconfigure(Limits { bot_slots, ..Limits::default() }, String::new());
}

fn guest(club: &mut Club) -> Caller {
    let number = club.hub.read(|db| db.query_row("SELECT count(*) FROM accounts", [], |row| row.get(0)));
    let number: u32 = number.unwrap();
    club.member(&format!("visitor{number}"), Kind::Guest)
}

/// Creates guests at one address who each make this challenge, until a challenge exceeds the address's share.
fn challenge_until_refused(
    club: &mut Club,
    address: Option<IpAddr>,
    proposal: &Proposal,
) -> Vec<(Caller, GameId)> {
    let mut made = Vec::new();
    while made.len() < 600 {
        let guest = guest(club);
        match club.hub.challenge_from(address, &guest, proposal.clone()) {
            Ok((challenge, _)) => made.push((guest, challenge.id)),
            Err(Refusal::Limit { text, .. }) if text.contains("from your address") => break,
            Err(refusal) => panic!("{refusal}"),
        }
    }
    made
}

fn ids(list: &Value) -> Vec<GameId> {
    list.as_array().unwrap().iter().map(|item| item["id"].as_str().unwrap().parse().unwrap()).collect()
}

#[test]
fn one_address_leaves_a_quarter_of_the_bots_slots_to_others() {
    let mut club = Club::new();
    set_bot_slots(&mut club);
    let bot = Caller { exempt: true, ..club.member(BOT_NAME, Kind::Bot) };
    let (blitz, untimed) = (proposal(to(&bot), BLITZ), proposal(to(&bot), TimeControl::Unlimited));

    let games = challenge_until_refused(&mut club, CROWDED, &blitz);
    assert_eq!(games.len(), 48);
    games.iter().for_each(|&(_, id)| club.hub.accept(&bot, id, ColorChoice::Random).unwrap());
    club.wait(1, &mut []);
    assert_eq!(challenge_until_refused(&mut club, CROWDED, &blitz).len(), 0, "games count as challenges do");
    assert_eq!(challenge_until_refused(&mut club, CROWDED, &untimed).len(), 12);

    club.hub.cancel(games[0].0.account.id, games[0].1).unwrap();
    assert_eq!(challenge_until_refused(&mut club, CROWDED, &blitz).len(), 1);
    assert_eq!(challenge_until_refused(&mut club, OTHER, &blitz).len(), 4);
    let with_token = club.member("Ann", Kind::Person);
    club.hub.challenge_from(None, &with_token, blitz).unwrap();
}

#[test]
fn after_a_restart_a_game_counts_against_the_address_from_which_its_player_first_returns() {
    let mut club = Club::new();
    set_bot_slots(&mut club);
    let bot = Caller { exempt: true, ..club.member(BOT_NAME, Kind::Bot) };
    let blitz = proposal(to(&bot), BLITZ);
    let games = challenge_until_refused(&mut club, CROWDED, &blitz);
    games.iter().for_each(|&(_, id)| club.hub.accept(&bot, id, ColorChoice::Random).unwrap());

    let mut club = club.restart(seconds(1));
    set_bot_slots(&mut club);
    for address in [CROWDED, OTHER] {
        games.iter().for_each(|(guest, _)| club.hub.note_address(guest.account.id, address));
    }
    assert_eq!(challenge_until_refused(&mut club, CROWDED, &blitz).len(), 0);
    assert_eq!(challenge_until_refused(&mut club, OTHER, &blitz).len(), 4);
}

#[test]
fn one_address_cannot_bury_a_player_in_challenges() {
    let mut club = Club::new();
    let challenge = proposal(to(&club.member("Ann", Kind::Member)), TimeControl::Unlimited);
    assert_eq!(challenge_until_refused(&mut club, CROWDED, &challenge).len(), 48);
    assert_eq!(challenge_until_refused(&mut club, OTHER, &challenge).len(), 4);
}

#[test]
fn an_address_that_fills_the_site_with_seeks_hides_no_other_seek() {
    let mut club = Club::new();
    let seek = proposal(Reach::Seek, TimeControl::Unlimited);
    let crowd = challenge_until_refused(&mut club, CROWDED, &seek);
    assert_eq!(crowd.len(), 256);
    assert_eq!(ids(&club.hub.entrance().lobby()["seeks"]).len(), 40, "alone, it may have every place");

    let ann = guest(&mut club);
    let id = club.hub.challenge_from(OTHER, &ann, seek.clone()).unwrap().0.id;
    let shown = ids(&club.hub.entrance().lobby()["seeks"]);
    assert_eq!((shown.len(), shown[0], shown[39]), (40, crowd[0].1, id));

    // While the crowded address is over its share, it cannot accept other people's seeks either.
    club.hub.challenge_from(OTHER, &ann, seek).unwrap();
    let taken = club.hub.accept_from(CROWDED, &crowd[0].0, id, ColorChoice::Random);
    assert!(matches!(taken, Err(Refusal::Limit { .. })), "{taken:?}");
}

#[test]
fn the_games_of_one_address_hide_no_other_game_in_the_lobby() {
    let mut club = Club::new();
    let start = |club: &mut Club, address| {
        let (white, black) = (guest(club), guest(club));
        let id = club.hub.challenge_from(address, &white, proposal(to(&black), BLITZ)).unwrap().0.id;
        club.hub.accept_from(address, &black, id, ColorChoice::Random).unwrap();
        club.wait(1, &mut []);
        id
    };
    let oldest = start(&mut club, OTHER);
    for _ in 0..15 {
        start(&mut club, CROWDED);
    }
    let shown = ids(&club.hub.entrance().lobby()["games"]);
    assert_eq!((shown.len(), shown[11]), (12, oldest));
}

#[test]
fn streams_that_are_not_read_are_cut_off_once_they_hold_too_much_together() {
    let mut club = Club::new();
    let (ann, bob) = (club.member("Ann", Kind::Member), club.member("Bob", Kind::Member));
    let game = club.start(&ann, &bob, BLITZ, "e2e4 e7e5");
    // Following many games gives a stream room for over 2,000 lines.
    let followed: Vec<GameId> =
        (1..32).map(|it| format!("game{it:04}").parse().unwrap()).chain([game]).collect();
    let mut reader = club.page(&bob, &followed);
    let mut unread: Vec<_> = (0..12).map(|_| club.page(&ann, &followed)).collect();
    heard(&mut reader);

    for _ in 0..600 {
        club.hub.act(ann.account.id, game, &Act::GiveTime(seconds(5))).unwrap();
        assert_eq!(heard(&mut reader).len(), 1);
    }
    assert!(unread.iter().all(|feed| feed.news.is_closed()));
    let lines = unread.iter_mut().flat_map(|feed| std::iter::from_fn(|| feed.news.try_recv().ok()));
    let bytes: usize = lines.map(|line| line.len()).sum();
    assert!((4_000_000..4_500_000).contains(&bytes), "{bytes}");
}
