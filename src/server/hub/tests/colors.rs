//! Who gets White when neither player has chosen a colour. Each test repeats, so that it cannot pass by
//! chance.

use super::club::{Club, proposal, to};
use crate::server::auth::Caller;
use crate::server::domain::tests::{BLITZ, KNIGHT_MATE, terms};
use crate::server::domain::{Act, Kind, Reach, Terms};
use crate::server::hub::Proposal;
use crate::wire::{Color, ColorChoice, GameId};

const TRIES: usize = 12;

fn rated() -> Terms {
    Terms { rated: true, ..terms(BLITZ) }
}

fn either(reach: Reach) -> Proposal {
    Proposal { terms: rated(), wish: ColorChoice::Random, stay: true, ..proposal(reach, BLITZ) }
}

fn people<const N: usize>(club: &mut Club, names: [&str; N]) -> [Caller; N] {
    names.map(|name| Caller { exempt: true, ..club.member(name, Kind::Person) })
}

fn side(club: &Club, id: GameId, player: &Caller) -> Color {
    club.game(id).side_of(player.account.id).unwrap()
}

/// Starts a game and returns the challenger's colour. The game is aborted, so it does not affect later
/// colours.
fn offered(club: &mut Club, from: &Caller, other: &Caller, proposal: Proposal) -> Color {
    let challenge = club.hub.challenge(from, proposal).unwrap().0;
    club.hub.accept(other, challenge.id, ColorChoice::Random).unwrap();
    let color = side(club, challenge.id, from);
    assert!(challenge.dest_user.is_none() || challenge.final_color == Some(color));
    club.hub.act(from.account.id, challenge.id, &Act::Abort).unwrap();
    color
}

#[track_caller]
fn always(club: &mut Club, from: &Caller, other: &Caller, proposal: &Proposal, color: Color) {
    assert_eq!([(); TRIES].map(|()| offered(club, from, other, proposal.clone())), [color; TRIES]);
}

#[test]
fn rated_games_alternate_however_they_come_about() {
    let mut club = Club::new();
    let [ann, bob] = people(&mut club, ["Ann", "Bob"]);
    club.start_on(&ann, &bob, rated(), KNIGHT_MATE);
    for (round, color) in [Color::Black, Color::White].into_iter().cycle().take(2 * TRIES).enumerate() {
        let reach = [to(&bob), Reach::Open, Reach::Seek][round % 3].clone();
        let id = club.hub.challenge(&ann, either(reach.clone())).unwrap().0.id;
        match reach {
            Reach::Seek => drop(club.hub.challenge(&bob, either(reach)).unwrap()),
            _ => club.hub.accept(&bob, id, ColorChoice::Random).unwrap(),
        }
        assert_eq!(side(&club, id, &ann), color, "round {round}");
    }
}

#[test]
fn their_last_rated_game_together_comes_first_and_a_named_colour_before_that() {
    let mut club = Club::new();
    let [ann, bob, eve] = people(&mut club, ["Ann", "Bob", "Eve"]);
    club.start_on(&ann, &bob, rated(), KNIGHT_MATE);
    club.start_on(&eve, &ann, rated(), KNIGHT_MATE);
    club.start_on(&bob, &eve, rated(), KNIGHT_MATE);
    club.start(&bob, &ann, BLITZ, KNIGHT_MATE);
    club = club.restart(std::time::Duration::ZERO);
    always(&mut club, &ann, &bob, &either(to(&bob)), Color::Black);
    let named = Proposal { wish: ColorChoice::White, ..either(to(&bob)) };
    assert_eq!(offered(&mut club, &ann, &bob, named), Color::White);
}

#[test]
fn strangers_go_by_their_own_latest_rated_games_and_the_house_bot_by_none() {
    let mut club = Club::new();
    let [ann, bob, eve, joe] = people(&mut club, ["Ann", "Bob", "Eve", "Joe"]);
    let bot = club.member("TrapBot", Kind::Bot);
    club.start_on(&ann, &bob, rated(), KNIGHT_MATE);
    club.start_on(&bot, &eve, rated(), KNIGHT_MATE);
    always(&mut club, &ann, &eve, &either(to(&eve)), Color::Black);
    always(&mut club, &joe, &bob, &either(to(&bob)), Color::Black);
    always(&mut club, &ann, &bot, &either(to(&bot)), Color::Black);
}

#[test]
fn chance_decides_a_casual_game_and_one_between_two_with_the_same_claim() {
    let mut club = Club::new();
    let [ann, bob, eve] = people(&mut club, ["Ann", "Bob", "Eve"]);
    club.start_on(&ann, &bob, rated(), KNIGHT_MATE);
    club.start_on(&eve, &bob, rated(), KNIGHT_MATE);
    fastrand::seed(1);
    for proposal in [Proposal { terms: terms(BLITZ), ..either(to(&bob)) }, either(to(&eve))] {
        let colors = [(); 2 * TRIES].map(|()| {
            let challenge = club.hub.challenge(&ann, proposal.clone()).unwrap().0;
            club.hub.cancel(ann.account.id, challenge.id).unwrap();
            challenge.final_color.unwrap()
        });
        assert!(colors.contains(&Color::White) && colors.contains(&Color::Black));
    }
}

#[test]
fn a_rematch_swaps_the_colours_unless_one_is_named() {
    let mut club = Club::new();
    let [ann, bob] = people(&mut club, ["Ann", "Bob"]);
    let rematch_of = Some(club.start(&ann, &bob, BLITZ, KNIGHT_MATE));
    let rematch = |other| Proposal { rematch_of, terms: terms(BLITZ), ..either(to(other)) };
    always(&mut club, &ann, &bob, &rematch(&bob), Color::Black);
    always(&mut club, &bob, &ann, &rematch(&ann), Color::White);
    for (wish, color) in [(ColorChoice::Random, Color::White), (ColorChoice::Black, Color::Black)] {
        let id = club.hub.challenge(&ann, rematch(&bob)).unwrap().0.id;
        club.hub.challenge(&bob, Proposal { wish, ..rematch(&ann) }).unwrap();
        assert_eq!(side(&club, id, &bob), color);
    }
}
