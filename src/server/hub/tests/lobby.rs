//! Challenges, invitations, seeks and rematches.

use super::fixture::{TestHub, challenge_request, line_types, received, to};
use crate::server::domain::tests::{BLITZ, KNIGHT_MATE, seconds};
use crate::server::domain::{AccountKind, ApiError, ChallengeTarget};
use crate::server::hub::{ChallengeRequest, Viewer};
use crate::wire::{ChallengeStatus, Color, ColorChoice, DeclineReason, TimeControl};

#[test]
fn a_challenge_lapses_unless_its_connection_holds_it() {
    let mut fixture = TestHub::new();
    let (ann, bob) = fixture.pair(AccountKind::Person);
    let mut events = fixture.hub.streams().events(&bob).unwrap();
    fixture.hub.challenge(&ann, challenge_request(to(&bob), BLITZ)).unwrap();
    let held = ChallengeRequest { held: true, ..challenge_request(to(&bob), BLITZ) };
    let (challenge, subscription) = fixture.hub.challenge(&ann, held.clone()).unwrap();
    let mut subscription = subscription.unwrap();
    fixture.wait(21, &mut [&mut subscription]);
    assert_eq!(line_types(&mut events), ["challenge", "challenge", "challengeCanceled"]);

    fixture.hub.decline(bob.account.id, challenge.id, DeclineReason::TooFast).unwrap();
    assert_eq!(received(&mut subscription)[0]["reason"], "toofast");
    drop(fixture.hub.challenge(&ann, held));
    fixture.wait(1, &mut []);
    assert_eq!(line_types(&mut events), ["challengeDeclined", "challenge", "challengeCanceled"]);
}

#[test]
fn equal_seeks_pair_and_an_open_challenge_takes_the_first_two() {
    let mut fixture = TestHub::new();
    let [ann, bob, eve] = ["Ann", "Bob", "Eve"].map(|name| fixture.add_account(name, AccountKind::Person));
    let seek = |time_control, color_choice| ChallengeRequest {
        color_choice,
        ..challenge_request(ChallengeTarget::Seek, time_control)
    };
    fixture.hub.challenge(&ann, seek(BLITZ, ColorChoice::Random)).unwrap();
    fixture.hub.challenge(&eve, seek(TimeControl::Unlimited, ColorChoice::Random)).unwrap();
    fixture.hub.challenge(&bob, seek(BLITZ, ColorChoice::Black)).unwrap();
    let game = &fixture.hub.snapshot().playing(bob.account.id)[0];
    assert_eq!((game.color, game.opponent.username.as_str()), (Some(Color::Black), "Ann"));

    let id = fixture.hub.challenge(&ann, challenge_request(ChallengeTarget::Open, BLITZ)).unwrap().0.id;
    for (caller, color_choice) in
        [(&eve, ColorChoice::White), (&eve, ColorChoice::Black), (&bob, ColorChoice::White)]
    {
        fixture.hub.accept(caller, id, color_choice).unwrap();
    }
    let players = fixture.game(id).players;
    assert_eq!((players.white, players.black), (eve.account, bob.account));
}

#[test]
fn a_guests_games_and_challenges_are_limited() {
    let mut fixture = TestHub::new();
    let (ann, bob) = fixture.pair(AccountKind::Guest);
    let ids = [(); 3].map(|()| fixture.start(&ann, &bob, BLITZ, ""));
    assert!(matches!(
        fixture.hub.challenge(&ann, challenge_request(to(&bob), BLITZ)),
        Err(ApiError::TooManyRequests { .. })
    ));
    let invitation = fixture.hub.challenge(&bob, challenge_request(to(&ann), BLITZ)).unwrap().0.id;
    assert!(matches!(
        fixture.hub.accept(&ann, invitation, ColorChoice::Random),
        Err(ApiError::TooManyRequests { .. })
    ));
    fixture.hub.cancel(ann.account.id, ids[0]).unwrap();
    fixture.hub.accept(&ann, invitation, ColorChoice::Random).unwrap();

    let eve = fixture.add_account("Eve", AccountKind::Guest);
    let pester = |_: &u32| {
        let challenge = fixture.hub.challenge(&eve, challenge_request(to(&bob), BLITZ));
        challenge.and_then(|(challenge, _)| fixture.hub.cancel(eve.account.id, challenge.id)).is_ok()
    };
    assert_eq!((0..40).filter(pester).count(), 30);
}

#[test]
fn an_invitation_outlasts_its_owners_absence_and_a_restart_and_works_once() {
    let mut fixture = TestHub::new();
    let [ann, bob, eve] = ["Ann", "Bob", "Eve"].map(|name| fixture.add_account(name, AccountKind::Guest));
    let invitation =
        ChallengeRequest { owner_waits: true, ..challenge_request(ChallengeTarget::Open, BLITZ) };
    let [id, withdrawn] = [(); 2].map(|()| fixture.hub.challenge(&ann, invitation.clone()).unwrap().0.id);
    fixture.hub.cancel(ann.account.id, withdrawn).unwrap();
    fixture.wait(60, &mut []);
    fixture = fixture.restart(seconds(3600));
    assert_eq!([id, withdrawn].map(|id| fixture.hub.snapshot().challenge(id, None).is_ok()), [true, false]);

    fixture.hub.accept(&ann, id, ColorChoice::Random).unwrap();
    fixture.hub.accept(&bob, id, ColorChoice::White).unwrap();
    assert_eq!(fixture.game(id).side_of(ann.account.id), Some(Color::White));
    fixture = fixture.restart(seconds(1));
    assert_eq!(fixture.hub.accept(&eve, id, ColorChoice::Random), Err(ApiError::NotFound("challenge")));
}

#[test]
fn a_seek_from_the_page_shows_in_the_lobby_while_its_owner_is_online() {
    let mut fixture = TestHub::new();
    let (ann, bot) = fixture.pair(AccountKind::Member);
    let guest = fixture.add_account("Eve", AccountKind::Guest);
    let mut lobby = fixture.hub.open_page(Viewer::Anonymous([192, 0, 2, 1].into()), &[], true).unwrap();
    let mut page = fixture.page(&ann, &[]);
    let mut seek = ChallengeRequest { owner_waits: true, ..challenge_request(ChallengeTarget::Seek, BLITZ) };
    seek.terms.rated = true;
    let id = fixture.hub.challenge(&ann, seek).unwrap().0.id;
    let shown = fixture.wait(100, &mut [&mut lobby, &mut page]).pop().unwrap();
    assert_eq!((&shown["seeks"][0]["id"], &shown["online"]), (&id.as_str().into(), &1.into()));
    assert!([&bot, &guest].iter().all(|caller| fixture.hub.accept(caller, id, ColorChoice::Random).is_err()));

    drop(page);
    fixture.wait(29, &mut []);
    assert!(fixture.hub.snapshot().challenge(id, None).is_ok());
    assert_eq!(fixture.wait(1, &mut [&mut lobby]).pop().unwrap()["seeks"], serde_json::json!([]));
}

#[test]
fn two_people_who_both_ask_for_a_rematch_get_one_game() {
    let mut fixture = TestHub::new();
    let [ann, bob] = ["Ann", "Bob"].map(|name| fixture.add_account(name, AccountKind::Guest));
    let rematch_of = Some(fixture.start(&ann, &bob, BLITZ, KNIGHT_MATE));
    let rematch = |other, color_choice| ChallengeRequest {
        rematch_of,
        color_choice,
        held: true,
        ..challenge_request(to(other), BLITZ)
    };
    let (first, first_feed) = fixture.hub.challenge(&ann, rematch(&bob, ColorChoice::Black)).unwrap();
    let (second, second_feed) = fixture.hub.challenge(&bob, rematch(&ann, ColorChoice::White)).unwrap();
    assert_eq!((second.id, second.status), (first.id, ChallengeStatus::Accepted));
    for mut subscription in [first_feed, second_feed].into_iter().flatten() {
        assert_eq!(received(&mut subscription)[1]["done"], "accepted");
    }
    assert_eq!(
        (fixture.hub.snapshot().running_games(), fixture.game(first.id).players.white),
        (1, bob.account)
    );
}

#[test]
fn a_seek_on_the_page_is_withdrawn_when_its_maker_starts_a_game_with_a_clock() {
    let mut fixture = TestHub::new();
    let (ann, bob) = fixture.pair(AccountKind::Member);
    let seek = fixture
        .hub
        .challenge(
            &ann,
            ChallengeRequest { owner_waits: true, ..challenge_request(ChallengeTarget::Seek, BLITZ) },
        )
        .unwrap()
        .0
        .id;
    for (clock, stands) in [(TimeControl::Unlimited, true), (BLITZ, false)] {
        fixture.start(&ann, &bob, clock, "");
        assert_eq!(fixture.hub.snapshot().challenge(seek, None).is_ok(), stands);
    }
}
