//! Challenges, invitations, seeks and rematches.

use super::club::{Club, heard, kinds, proposal, to};
use crate::server::domain::tests::{BLITZ, KNIGHT_MATE, seconds};
use crate::server::domain::{Kind, Reach, Refusal};
use crate::server::hub::{Proposal, Viewer};
use crate::wire::{ChallengeStatus, Color, ColorChoice, DeclineReason, TimeControl};

#[test]
fn a_challenge_lapses_unless_its_connection_holds_it() {
    let mut club = Club::new();
    let (ann, bob) = club.pair(Kind::Person);
    let mut events = club.hub.entrance().events(&bob).unwrap();
    club.hub.challenge(&ann, proposal(to(&bob), BLITZ)).unwrap();
    let held = Proposal { held: true, ..proposal(to(&bob), BLITZ) };
    let (challenge, feed) = club.hub.challenge(&ann, held.clone()).unwrap();
    let mut feed = feed.unwrap();
    club.wait(21, &mut [&mut feed]);
    assert_eq!(kinds(&mut events), ["challenge", "challenge", "challengeCanceled"]);

    club.hub.decline(bob.account.id, challenge.id, DeclineReason::TooFast).unwrap();
    assert_eq!(heard(&mut feed)[0]["reason"], "toofast");
    drop(club.hub.challenge(&ann, held));
    club.wait(1, &mut []);
    assert_eq!(kinds(&mut events), ["challengeDeclined", "challenge", "challengeCanceled"]);
}

#[test]
fn equal_seeks_pair_and_an_open_challenge_takes_the_first_two() {
    let mut club = Club::new();
    let [ann, bob, eve] = ["Ann", "Bob", "Eve"].map(|name| club.member(name, Kind::Person));
    let seek = |time_control, wish| Proposal { wish, ..proposal(Reach::Seek, time_control) };
    club.hub.challenge(&ann, seek(BLITZ, ColorChoice::Random)).unwrap();
    club.hub.challenge(&eve, seek(TimeControl::Unlimited, ColorChoice::Random)).unwrap();
    club.hub.challenge(&bob, seek(BLITZ, ColorChoice::Black)).unwrap();
    let game = &club.hub.scene().playing(bob.account.id)[0];
    assert_eq!((game.color, game.opponent.username.as_str()), (Some(Color::Black), "Ann"));

    let id = club.hub.challenge(&ann, proposal(Reach::Open, BLITZ)).unwrap().0.id;
    for (caller, wish) in [(&eve, ColorChoice::White), (&eve, ColorChoice::Black), (&bob, ColorChoice::White)]
    {
        club.hub.accept(caller, id, wish).unwrap();
    }
    let players = club.game(id).players;
    assert_eq!((players.white, players.black), (eve.account, bob.account));
}

#[test]
fn a_guests_games_and_challenges_are_limited() {
    let mut club = Club::new();
    let (ann, bob) = club.pair(Kind::Guest);
    let ids = [(); 3].map(|()| club.start(&ann, &bob, BLITZ, ""));
    assert!(matches!(club.hub.challenge(&ann, proposal(to(&bob), BLITZ)), Err(Refusal::Limit { .. })));
    let invitation = club.hub.challenge(&bob, proposal(to(&ann), BLITZ)).unwrap().0.id;
    assert!(matches!(club.hub.accept(&ann, invitation, ColorChoice::Random), Err(Refusal::Limit { .. })));
    club.hub.cancel(ann.account.id, ids[0]).unwrap();
    club.hub.accept(&ann, invitation, ColorChoice::Random).unwrap();

    let eve = club.member("Eve", Kind::Guest);
    let pester = |_: &u32| {
        let challenge = club.hub.challenge(&eve, proposal(to(&bob), BLITZ));
        challenge.and_then(|(challenge, _)| club.hub.cancel(eve.account.id, challenge.id)).is_ok()
    };
    assert_eq!((0..40).filter(pester).count(), 30);
}

#[test]
fn an_invitation_outlasts_its_owners_absence_and_a_restart_and_works_once() {
    let mut club = Club::new();
    let [ann, bob, eve] = ["Ann", "Bob", "Eve"].map(|name| club.member(name, Kind::Guest));
    let invitation = Proposal { stay: true, ..proposal(Reach::Open, BLITZ) };
    let [id, withdrawn] = [(); 2].map(|()| club.hub.challenge(&ann, invitation.clone()).unwrap().0.id);
    club.hub.cancel(ann.account.id, withdrawn).unwrap();
    club.wait(60, &mut []);
    club = club.restart(seconds(3600));
    assert_eq!([id, withdrawn].map(|id| club.hub.scene().challenge(id, None).is_ok()), [true, false]);

    club.hub.accept(&ann, id, ColorChoice::Random).unwrap();
    club.hub.accept(&bob, id, ColorChoice::White).unwrap();
    assert_eq!(club.game(id).side_of(ann.account.id), Some(Color::White));
    club = club.restart(seconds(1));
    assert_eq!(club.hub.accept(&eve, id, ColorChoice::Random), Err(Refusal::NoSuch("challenge")));
}

#[test]
fn a_seek_from_the_page_shows_in_the_lobby_while_its_owner_is_online() {
    let mut club = Club::new();
    let (ann, bot) = club.pair(Kind::Member);
    let guest = club.member("Eve", Kind::Guest);
    let mut lobby = club.hub.open_page(Viewer::Unknown([192, 0, 2, 1].into()), &[], true).unwrap();
    let mut page = club.page(&ann, &[]);
    let mut seek = Proposal { stay: true, ..proposal(Reach::Seek, BLITZ) };
    seek.terms.rated = true;
    let id = club.hub.challenge(&ann, seek).unwrap().0.id;
    let shown = club.wait(100, &mut [&mut lobby, &mut page]).pop().unwrap();
    assert_eq!((&shown["seeks"][0]["id"], &shown["online"]), (&id.as_str().into(), &1.into()));
    assert!([&bot, &guest].iter().all(|caller| club.hub.accept(caller, id, ColorChoice::Random).is_err()));

    drop(page);
    club.wait(29, &mut []);
    assert!(club.hub.scene().challenge(id, None).is_ok());
    assert_eq!(club.wait(1, &mut [&mut lobby]).pop().unwrap()["seeks"], serde_json::json!([]));
}

#[test]
fn two_people_who_both_ask_for_a_rematch_get_one_game() {
    let mut club = Club::new();
    let [ann, bob] = ["Ann", "Bob"].map(|name| club.member(name, Kind::Guest));
    let rematch_of = Some(club.start(&ann, &bob, BLITZ, KNIGHT_MATE));
    let rematch = |other, wish| Proposal { rematch_of, wish, held: true, ..proposal(to(other), BLITZ) };
    let (first, first_feed) = club.hub.challenge(&ann, rematch(&bob, ColorChoice::Black)).unwrap();
    let (second, second_feed) = club.hub.challenge(&bob, rematch(&ann, ColorChoice::White)).unwrap();
    assert_eq!((second.id, second.status), (first.id, ChallengeStatus::Accepted));
    for mut feed in [first_feed, second_feed].into_iter().flatten() {
        assert_eq!(heard(&mut feed)[1]["done"], "accepted");
    }
    assert_eq!((club.hub.scene().running_games(), club.game(first.id).players.white), (1, bob.account));
}

#[test]
fn a_seek_on_the_page_is_withdrawn_when_its_maker_starts_a_game_with_a_clock() {
    let mut club = Club::new();
    let (ann, bob) = club.pair(Kind::Member);
    let seek =
        club.hub.challenge(&ann, Proposal { stay: true, ..proposal(Reach::Seek, BLITZ) }).unwrap().0.id;
    for (clock, stands) in [(TimeControl::Unlimited, true), (BLITZ, false)] {
        club.start(&ann, &bob, clock, "");
        assert_eq!(club.hub.scene().challenge(seek, None).is_ok(), stands);
    }
}
