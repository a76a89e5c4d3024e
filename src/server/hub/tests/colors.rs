//! Who gets White when neither player has chosen a colour. Each test repeats, so that it cannot pass by
//! chance.

use super::fixture::{TestHub, challenge_request, to};
use crate::server::auth::Caller;
use crate::server::domain::tests::{BLITZ, KNIGHT_MATE, terms};
use crate::server::domain::{AccountKind, Action, ChallengeTarget, GameTerms};
use crate::server::hub::ChallengeRequest;
use crate::wire::{Color, ColorChoice, GameId};

const TRIES: usize = 12;

fn rated() -> GameTerms {
    GameTerms { rated: true, ..terms(BLITZ) }
}

fn either(open_to: ChallengeTarget) -> ChallengeRequest {
    ChallengeRequest {
        terms: rated(),
        color_choice: ColorChoice::Random,
        owner_waits: true,
        ..challenge_request(open_to, BLITZ)
    }
}

fn people<const N: usize>(fixture: &mut TestHub, names: [&str; N]) -> [Caller; N] {
    names.map(|name| Caller { exempt: true, ..fixture.add_account(name, AccountKind::Person) })
}

fn side(fixture: &TestHub, id: GameId, player: &Caller) -> Color {
    fixture.game(id).side_of(player.account.id).unwrap()
}

/// Starts a game and returns the challenger's colour. The game is aborted, so it does not affect later
/// colours.
fn offered(
    fixture: &mut TestHub,
    from: &Caller,
    other: &Caller,
    challenge_request: ChallengeRequest,
) -> Color {
    let challenge = fixture.hub.challenge(from, challenge_request).unwrap().0;
    fixture.hub.accept(other, challenge.id, ColorChoice::Random).unwrap();
    let color = side(fixture, challenge.id, from);
    assert!(challenge.dest_user.is_none() || challenge.final_color == Some(color));
    fixture.hub.apply_action(from.account.id, challenge.id, &Action::Abort).unwrap();
    color
}

#[track_caller]
fn always(
    fixture: &mut TestHub,
    from: &Caller,
    other: &Caller,
    challenge_request: &ChallengeRequest,
    color: Color,
) {
    assert_eq!(
        [(); TRIES].map(|()| offered(fixture, from, other, challenge_request.clone())),
        [color; TRIES]
    );
}

#[test]
fn rated_games_alternate_however_they_come_about() {
    let mut fixture = TestHub::new();
    let [ann, bob] = people(&mut fixture, ["Ann", "Bob"]);
    fixture.start_on(&ann, &bob, rated(), KNIGHT_MATE);
    for (round, color) in [Color::Black, Color::White].into_iter().cycle().take(2 * TRIES).enumerate() {
        let open_to = [to(&bob), ChallengeTarget::Open, ChallengeTarget::Seek][round % 3].clone();
        let id = fixture.hub.challenge(&ann, either(open_to.clone())).unwrap().0.id;
        match open_to {
            ChallengeTarget::Seek => drop(fixture.hub.challenge(&bob, either(open_to)).unwrap()),
            _ => fixture.hub.accept(&bob, id, ColorChoice::Random).unwrap(),
        }
        assert_eq!(side(&fixture, id, &ann), color, "round {round}");
    }
}

#[test]
fn their_last_rated_game_together_comes_first_and_a_named_colour_before_that() {
    let mut fixture = TestHub::new();
    let [ann, bob, eve] = people(&mut fixture, ["Ann", "Bob", "Eve"]);
    fixture.start_on(&ann, &bob, rated(), KNIGHT_MATE);
    fixture.start_on(&eve, &ann, rated(), KNIGHT_MATE);
    fixture.start_on(&bob, &eve, rated(), KNIGHT_MATE);
    fixture.start(&bob, &ann, BLITZ, KNIGHT_MATE);
    fixture = fixture.restart(std::time::Duration::ZERO);
    always(&mut fixture, &ann, &bob, &either(to(&bob)), Color::Black);
    let named = ChallengeRequest { color_choice: ColorChoice::White, ..either(to(&bob)) };
    assert_eq!(offered(&mut fixture, &ann, &bob, named), Color::White);
}

#[test]
fn strangers_go_by_their_own_latest_rated_games_and_the_builtin_bot_by_none() {
    let mut fixture = TestHub::new();
    let [ann, bob, eve, joe] = people(&mut fixture, ["Ann", "Bob", "Eve", "Joe"]);
    let bot = fixture.add_account("TrapBot", AccountKind::Bot);
    fixture.start_on(&ann, &bob, rated(), KNIGHT_MATE);
    fixture.start_on(&bot, &eve, rated(), KNIGHT_MATE);
    always(&mut fixture, &ann, &eve, &either(to(&eve)), Color::Black);
    always(&mut fixture, &joe, &bob, &either(to(&bob)), Color::Black);
    always(&mut fixture, &ann, &bot, &either(to(&bot)), Color::Black);
}

#[test]
fn chance_decides_a_casual_game_and_one_between_two_with_the_same_claim() {
    let mut fixture = TestHub::new();
    let [ann, bob, eve] = people(&mut fixture, ["Ann", "Bob", "Eve"]);
    fixture.start_on(&ann, &bob, rated(), KNIGHT_MATE);
    fixture.start_on(&eve, &bob, rated(), KNIGHT_MATE);
    fastrand::seed(1);
    for challenge_request in [ChallengeRequest { terms: terms(BLITZ), ..either(to(&bob)) }, either(to(&eve))]
    {
        let colors = [(); 2 * TRIES].map(|()| {
            let challenge = fixture.hub.challenge(&ann, challenge_request.clone()).unwrap().0;
            fixture.hub.cancel(ann.account.id, challenge.id).unwrap();
            challenge.final_color.unwrap()
        });
        assert!(colors.contains(&Color::White) && colors.contains(&Color::Black));
    }
}

#[test]
fn a_rematch_swaps_the_colours_unless_one_is_named() {
    let mut fixture = TestHub::new();
    let [ann, bob] = people(&mut fixture, ["Ann", "Bob"]);
    let rematch_of = Some(fixture.start(&ann, &bob, BLITZ, KNIGHT_MATE));
    let rematch = |other| ChallengeRequest { rematch_of, terms: terms(BLITZ), ..either(to(other)) };
    always(&mut fixture, &ann, &bob, &rematch(&bob), Color::Black);
    always(&mut fixture, &bob, &ann, &rematch(&ann), Color::White);
    for (color_choice, color) in [(ColorChoice::Random, Color::White), (ColorChoice::Black, Color::Black)] {
        let id = fixture.hub.challenge(&ann, rematch(&bob)).unwrap().0.id;
        fixture.hub.challenge(&bob, ChallengeRequest { color_choice, ..rematch(&ann) }).unwrap();
        assert_eq!(side(&fixture, id, &bob), color);
    }
}
