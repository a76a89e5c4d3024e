//! One address's fair share of the bot's slots, the games, the lobby and the memory for streams.

use std::net::IpAddr;

use serde_json::Value;

use super::fixture::{TestHub, challenge_request, received, to};
use crate::server::auth::Caller;
use crate::server::domain::tests::{BLITZ, seconds};
use crate::server::domain::{AccountKind, Action, ApiError, BOT_NAME, ChallengeTarget};
use crate::server::hub::ChallengeRequest;
use crate::server::settings::{BotSlots, Limits};
use crate::wire::{ColorChoice, GameId, TimeControl};

const CROWDED: Option<IpAddr> = Some(IpAddr::V4(std::net::Ipv4Addr::new(192, 0, 2, 1)));
const OTHER: Option<IpAddr> = Some(IpAddr::V4(std::net::Ipv4Addr::new(192, 0, 2, 2)));

fn set_bot_slots(fixture: &mut TestHub) {
    let bot_slots = BotSlots { real_time: 64, correspondence: 16 };
    fixture.hub.reconfigure(Limits { bot_slots, ..Limits::default() }, String::new());
}

fn guest(fixture: &mut TestHub) -> Caller {
    let number = fixture.hub.read(|db| db.query_row("SELECT count(*) FROM accounts", [], |row| row.get(0)));
    let number: u32 = number.unwrap();
    fixture.add_account(&format!("visitor{number}"), AccountKind::Guest)
}

/// Creates guests at one address who each make this challenge, until a challenge exceeds the address's share.
fn challenge_until_refused(
    fixture: &mut TestHub,
    address: Option<IpAddr>,
    challenge_request: &ChallengeRequest,
) -> Vec<(Caller, GameId)> {
    let mut made = Vec::new();
    while made.len() < 600 {
        let guest = guest(fixture);
        match fixture.hub.challenge_from(address, &guest, challenge_request.clone()) {
            Ok((challenge, _)) => made.push((guest, challenge.id)),
            Err(ApiError::TooManyRequests { text, .. }) if text.contains("from your address") => break,
            Err(error) => panic!("{error}"),
        }
    }
    made
}

fn ids(list: &Value) -> Vec<GameId> {
    list.as_array().unwrap().iter().map(|item| item["id"].as_str().unwrap().parse().unwrap()).collect()
}

#[test]
fn one_address_leaves_a_quarter_of_the_bots_slots_to_others() {
    let mut fixture = TestHub::new();
    set_bot_slots(&mut fixture);
    let bot = Caller { exempt: true, ..fixture.add_account(BOT_NAME, AccountKind::Bot) };
    let (blitz, untimed) =
        (challenge_request(to(&bot), BLITZ), challenge_request(to(&bot), TimeControl::Unlimited));

    let games = challenge_until_refused(&mut fixture, CROWDED, &blitz);
    assert_eq!(games.len(), 48);
    games.iter().for_each(|&(_, id)| fixture.hub.accept(&bot, id, ColorChoice::Random).unwrap());
    fixture.wait(1, &mut []);
    assert_eq!(
        challenge_until_refused(&mut fixture, CROWDED, &blitz).len(),
        0,
        "games count as challenges do"
    );
    assert_eq!(challenge_until_refused(&mut fixture, CROWDED, &untimed).len(), 12);

    fixture.hub.cancel(games[0].0.account.id, games[0].1).unwrap();
    assert_eq!(challenge_until_refused(&mut fixture, CROWDED, &blitz).len(), 1);
    assert_eq!(challenge_until_refused(&mut fixture, OTHER, &blitz).len(), 4);
    let with_token = fixture.add_account("Ann", AccountKind::Person);
    fixture.hub.challenge_from(None, &with_token, blitz).unwrap();
}

#[test]
fn after_a_restart_a_game_counts_against_the_address_from_which_its_player_first_returns() {
    let mut fixture = TestHub::new();
    set_bot_slots(&mut fixture);
    let bot = Caller { exempt: true, ..fixture.add_account(BOT_NAME, AccountKind::Bot) };
    let blitz = challenge_request(to(&bot), BLITZ);
    let games = challenge_until_refused(&mut fixture, CROWDED, &blitz);
    games.iter().for_each(|&(_, id)| fixture.hub.accept(&bot, id, ColorChoice::Random).unwrap());

    let mut fixture = fixture.restart(seconds(1));
    set_bot_slots(&mut fixture);
    for address in [CROWDED, OTHER] {
        games.iter().for_each(|(guest, _)| fixture.hub.note_address(guest.account.id, address));
    }
    assert_eq!(challenge_until_refused(&mut fixture, CROWDED, &blitz).len(), 0);
    assert_eq!(challenge_until_refused(&mut fixture, OTHER, &blitz).len(), 4);
}

#[test]
fn one_address_cannot_bury_a_player_in_challenges() {
    let mut fixture = TestHub::new();
    let challenge =
        challenge_request(to(&fixture.add_account("Ann", AccountKind::Member)), TimeControl::Unlimited);
    assert_eq!(challenge_until_refused(&mut fixture, CROWDED, &challenge).len(), 48);
    assert_eq!(challenge_until_refused(&mut fixture, OTHER, &challenge).len(), 4);
}

#[test]
fn an_address_that_fills_the_site_with_seeks_hides_no_other_seek() {
    let mut fixture = TestHub::new();
    let seek = challenge_request(ChallengeTarget::Seek, TimeControl::Unlimited);
    let crowd = challenge_until_refused(&mut fixture, CROWDED, &seek);
    assert_eq!(crowd.len(), 256);
    assert_eq!(ids(&fixture.hub.streams().lobby()["seeks"]).len(), 40, "alone, it may have every place");

    let ann = guest(&mut fixture);
    let id = fixture.hub.challenge_from(OTHER, &ann, seek.clone()).unwrap().0.id;
    let shown = ids(&fixture.hub.streams().lobby()["seeks"]);
    assert_eq!((shown.len(), shown[0], shown[39]), (40, crowd[0].1, id));

    // While the crowded address is over its share, it cannot accept other people's seeks either.
    fixture.hub.challenge_from(OTHER, &ann, seek).unwrap();
    let taken = fixture.hub.accept_from(CROWDED, &crowd[0].0, id, ColorChoice::Random);
    assert!(matches!(taken, Err(ApiError::TooManyRequests { .. })), "{taken:?}");
}

#[test]
fn the_games_of_one_address_hide_no_other_game_in_the_lobby() {
    let mut fixture = TestHub::new();
    let start = |fixture: &mut TestHub, address| {
        let (white, black) = (guest(fixture), guest(fixture));
        let id =
            fixture.hub.challenge_from(address, &white, challenge_request(to(&black), BLITZ)).unwrap().0.id;
        fixture.hub.accept_from(address, &black, id, ColorChoice::Random).unwrap();
        fixture.wait(1, &mut []);
        id
    };
    let oldest = start(&mut fixture, OTHER);
    for _ in 0..15 {
        start(&mut fixture, CROWDED);
    }
    let shown = ids(&fixture.hub.streams().lobby()["games"]);
    assert_eq!((shown.len(), shown[11]), (12, oldest));
}

#[test]
fn streams_that_are_not_read_are_cut_off_once_they_hold_too_much_together() {
    let mut fixture = TestHub::new();
    let (ann, bob) =
        (fixture.add_account("Ann", AccountKind::Member), fixture.add_account("Bob", AccountKind::Member));
    let game = fixture.start(&ann, &bob, BLITZ, "e2e4 e7e5");
    // Following many games gives a stream room for over 2,000 lines.
    let followed: Vec<GameId> =
        (1..32).map(|it| format!("game{it:04}").parse().unwrap()).chain([game]).collect();
    let mut reader = fixture.page(&bob, &followed);
    let mut unread: Vec<_> = (0..12).map(|_| fixture.page(&ann, &followed)).collect();
    received(&mut reader);

    for _ in 0..600 {
        fixture.hub.apply_action(ann.account.id, game, &Action::GiveTime(seconds(5))).unwrap();
        assert_eq!(received(&mut reader).len(), 1);
    }
    assert!(unread.iter().all(|subscription| subscription.updates.is_closed()));
    let lines = unread
        .iter_mut()
        .flat_map(|subscription| std::iter::from_fn(|| subscription.updates.try_recv().ok()));
    let bytes: usize = lines.map(|line| line.len()).sum();
    assert!((4_000_000..4_500_000).contains(&bytes), "{bytes}");
}
