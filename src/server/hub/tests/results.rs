//! What finished games do to ratings, scores and lists.

use super::club::Club;
use crate::server::auth::Caller;
use crate::server::domain::tests::{BLITZ, KNIGHT_MATE, play, seconds, terms};
use crate::server::domain::{Act, Kind, Rating, Sides, Terms};
use crate::server::storage::lists::{self, Query};
use crate::server::storage::results::{self, Tally};
use crate::server::storage::{accounts, chat};
use crate::wire::{Color, GameId, Room};

fn rated(level: Option<u8>) -> Terms {
    Terms { rated: true, level, ..terms(BLITZ) }
}

fn rating(club: &Club, caller: &Caller) -> Rating {
    club.hub.read(|db| accounts::by_id(db, caller.account.id)).unwrap().unwrap().rating
}

#[test]
fn a_rated_game_between_named_accounts_moves_both_ratings_and_no_other_game_does() {
    let mut club = Club::new();
    let [ann, bob] = ["Ann", "Bob"].map(|name| club.member(name, Kind::Member));
    let guest = club.member("Eve", Kind::Guest);
    let aborted = club.start_on(&ann, &bob, rated(None), "e2e4");
    club.hub.act(bob.account.id, aborted, &Act::Abort).unwrap();
    club.start(&ann, &bob, BLITZ, KNIGHT_MATE);
    club.start_on(&ann, &guest, rated(None), KNIGHT_MATE);
    assert_eq!(rating(&club, &ann), Rating::NEW);

    // 162 points is what Glickman's formulas give for a game between two new players.
    let id = club.start_on(&bob, &ann, rated(None), KNIGHT_MATE);
    assert_eq!(club.game(id).rating_diff, Some(Sides { white: 162, black: -162 }));
    assert_eq!([club.full(id).white.rating, Some(rating(&club, &bob).points())], [Some(1500), Some(1662)]);
    let leaders = club.hub.read(|db| results::leaders(db, 10, &club.condition)).unwrap();
    assert_eq!(leaders.iter().map(|it| &*it.name).collect::<Vec<_>>(), ["Bob", "Ann"]);
    let score = |one: &Caller, other: &Caller| {
        club.hub.read(|db| results::head_to_head(db, one.account.id, other.account.id)).unwrap()
    };
    assert_eq!(score(&ann, &bob), Tally { wins: 1, draws: 0, losses: 1 });
    assert_eq!(score(&guest, &ann), Tally { wins: 0, draws: 0, losses: 1 });
}

#[test]
fn the_bots_levels_are_anchors_that_do_not_move() {
    let mut club = Club::new();
    let (ann, bot) = (club.member("Ann", Kind::Member), club.member("TrapBot", Kind::Bot));
    let [weak, strong] = [1, 14].map(|level| club.start_on(&ann, &bot, rated(Some(level)), KNIGHT_MATE));
    let [weak, strong] =
        [weak, strong].map(|id| (club.full(id).black.rating, club.game(id).rating_diff.unwrap()));
    assert_eq!((weak.0, strong.0, strong.1.black), (Some(150), Some(2860), 0));
    assert!(weak.1.white < 5 && strong.1.white > 300, "{weak:?} {strong:?}");
    assert_eq!((rating(&club, &ann).games, rating(&club, &bot)), (2, Rating::NEW));
}

#[test]
fn another_bot_does_not_choose_the_anchor_that_it_plays() {
    let mut club = Club::new();
    let [robo, bot] = ["Robo", "TrapBot"].map(|name| club.member(name, Kind::Bot));
    let id = club.start_on(&robo, &bot, rated(Some(1)), "");
    club.hub.act(robo.account.id, id, &Act::SetLevel { level: 19, adaptive: false }).unwrap();
    assert_eq!(club.full(id).black.rating, Some(150));
}

#[test]
fn a_result_and_its_ratings_are_stored_together_or_not_at_all() {
    let mut club = Club::new();
    let [ann, bob] = ["Ann", "Bob"].map(|name| club.member(name, Kind::Member));
    let id = club.start_on(&ann, &bob, rated(None), "b1c3 g8f6 c3e4 a7a6");
    club.tamper("CREATE TRIGGER full BEFORE UPDATE OF status ON games BEGIN SELECT RAISE(FAIL, 'full'); END");
    assert!(club.hub.act(ann.account.id, id, &play("e4d6")).is_err());
    assert_eq!(rating(&club, &ann), Rating::NEW);
    club.tamper("DROP TRIGGER full");
    club.hub.act(ann.account.id, id, &play("e4d6")).unwrap();
    assert_eq!([&ann, &bob].map(|player| rating(&club, player).games), [1, 1]);
}

#[test]
fn a_deletion_that_was_interrupted_is_finished_and_its_running_game_rated() {
    let mut club = Club::new();
    let [ann, bob] = ["Ann", "Bob"].map(|name| club.member(name, Kind::Member));
    let (id, user) = (club.start_on(&ann, &bob, rated(None), "e2e4 e7e5"), ann.account.id);
    club.say(&ann, id, Room::Player, "goodbye").unwrap();
    club.hub.write(|db| accounts::begin_removal(db, user)).unwrap();
    assert_eq!(club.hub.write(|db| accounts::set_banned(db, user, false)), Ok(false));

    club = club.restart(seconds(1));
    club.wait(2, &mut []);
    assert_eq!(club.hub.read(|db| accounts::by_id(db, user)), Ok(None));
    assert_eq!((rating(&club, &bob).points(), &*club.game(id).players.white.name), (1662, "(deleted)"));
    assert_eq!(club.hub.read(|db| chat::latest(db, id)), Ok(0));
}

#[test]
fn a_list_pages_through_games_of_one_moment_and_past_a_spoilt_one() {
    let mut club = Club::new();
    let [ann, bob, eve] = ["Ann", "Bob", "Eve"].map(|name| club.member(name, Kind::Person));
    let pairs = [(&ann, &bob), (&bob, &ann), (&ann, &eve), (&ann, &bob), (&eve, &ann), (&eve, &bob)];
    let ids = pairs.map(|(white, black)| club.start(white, black, BLITZ, KNIGHT_MATE));
    club.tamper(&format!("UPDATE games SET rules = 'atomic' WHERE id = '{}'", ids[3]));
    let numbers = |first: Query| {
        let (mut found, mut query) = (Vec::<GameId>::new(), Some(first));
        while let Some(next) = query {
            let games;
            (games, query) = club.hub.read(|db| lists::page(db, &next, 1, &club.condition)).unwrap();
            found.extend(games.iter().map(|game| game.id));
        }
        found.iter().filter_map(|id| ids.iter().position(|it| it == id)).collect::<Vec<_>>()
    };
    let all = Query::of(ann.account.id);
    assert_eq!(numbers(all.clone()), [4, 2, 1, 0]);
    assert_eq!(numbers(Query { oldest_first: true, ..all.clone() }), [0, 1, 2, 4]);
    assert_eq!(
        numbers(Query { versus: Some(eve.account.id), color: Some(Color::Black), ..all.clone() }),
        [4]
    );
    assert_eq!(numbers(Query { rated: Some(true), ..all }), [0; 0]);
    assert!(club.condition.notices()[0].contains(ids[3].as_str()));
}
