//! What finished games do to ratings, scores and lists.

use super::fixture::TestHub;
use crate::server::auth::Caller;
use crate::server::domain::tests::{BLITZ, KNIGHT_MATE, play, seconds, terms};
use crate::server::domain::{AccountKind, Action, ByColor, GameTerms, Rating};
use crate::server::storage::lists::{self, GameQuery};
use crate::server::storage::results::{self, Tally};
use crate::server::storage::{accounts, chat};
use crate::wire::{Color, GameId, Room};

fn rated(level: Option<u8>) -> GameTerms {
    GameTerms { rated: true, level, ..terms(BLITZ) }
}

fn rating(fixture: &TestHub, caller: &Caller) -> Rating {
    fixture.hub.read(|db| accounts::by_id(db, caller.account.id)).unwrap().unwrap().rating
}

#[test]
fn a_rated_game_between_named_accounts_moves_both_ratings_and_no_other_game_does() {
    let mut fixture = TestHub::new();
    let [ann, bob] = ["Ann", "Bob"].map(|name| fixture.add_account(name, AccountKind::Member));
    let guest = fixture.add_account("Eve", AccountKind::Guest);
    let aborted = fixture.start_on(&ann, &bob, rated(None), "e2e4");
    fixture.hub.apply_action(bob.account.id, aborted, &Action::Abort).unwrap();
    fixture.start(&ann, &bob, BLITZ, KNIGHT_MATE);
    fixture.start_on(&ann, &guest, rated(None), KNIGHT_MATE);
    assert_eq!(rating(&fixture, &ann), Rating::NEW);

    // 162 points is what Glickman's formulas give for a game between two new players.
    let id = fixture.start_on(&bob, &ann, rated(None), KNIGHT_MATE);
    assert_eq!(fixture.game(id).rating_diff, Some(ByColor { white: 162, black: -162 }));
    assert_eq!(
        [fixture.full(id).white.rating, Some(rating(&fixture, &bob).points())],
        [Some(1500), Some(1662)]
    );
    let leaders = fixture.hub.read(|db| results::leaders(db, 10, &fixture.health)).unwrap();
    assert_eq!(leaders.iter().map(|it| &*it.name).collect::<Vec<_>>(), ["Bob", "Ann"]);
    let score = |one: &Caller, other: &Caller| {
        fixture.hub.read(|db| results::head_to_head(db, one.account.id, other.account.id)).unwrap()
    };
    assert_eq!(score(&ann, &bob), Tally { wins: 1, draws: 0, losses: 1 });
    assert_eq!(score(&guest, &ann), Tally { wins: 0, draws: 0, losses: 1 });
}

#[test]
fn the_bots_levels_are_anchors_that_do_not_move() {
    let mut fixture = TestHub::new();
    let (ann, bot) =
        (fixture.add_account("Ann", AccountKind::Member), fixture.add_account("TrapBot", AccountKind::Bot));
    let [weak, strong] = [1, 14].map(|level| fixture.start_on(&ann, &bot, rated(Some(level)), KNIGHT_MATE));
    let [weak, strong] =
        [weak, strong].map(|id| (fixture.full(id).black.rating, fixture.game(id).rating_diff.unwrap()));
    assert_eq!((weak.0, strong.0, strong.1.black), (Some(150), Some(2860), 0));
    assert!(weak.1.white < 5 && strong.1.white > 300, "{weak:?} {strong:?}");
    assert_eq!((rating(&fixture, &ann).games, rating(&fixture, &bot)), (2, Rating::NEW));
}

#[test]
fn another_bot_does_not_choose_the_anchor_that_it_plays() {
    let mut fixture = TestHub::new();
    let [robo, bot] = ["Robo", "TrapBot"].map(|name| fixture.add_account(name, AccountKind::Bot));
    let id = fixture.start_on(&robo, &bot, rated(Some(1)), "");
    fixture.hub.apply_action(robo.account.id, id, &Action::SetLevel { level: 19, adaptive: false }).unwrap();
    assert_eq!(fixture.full(id).black.rating, Some(150));
}

#[test]
fn a_result_and_its_ratings_are_stored_together_or_not_at_all() {
    let mut fixture = TestHub::new();
    let [ann, bob] = ["Ann", "Bob"].map(|name| fixture.add_account(name, AccountKind::Member));
    let id = fixture.start_on(&ann, &bob, rated(None), "b1c3 g8f6 c3e4 a7a6");
    fixture.run_sql(
        "CREATE TRIGGER full BEFORE UPDATE OF status ON games BEGIN SELECT RAISE(FAIL, 'full'); END",
    );
    assert!(fixture.hub.apply_action(ann.account.id, id, &play("e4d6")).is_err());
    assert_eq!(rating(&fixture, &ann), Rating::NEW);
    fixture.run_sql("DROP TRIGGER full");
    fixture.hub.apply_action(ann.account.id, id, &play("e4d6")).unwrap();
    assert_eq!([&ann, &bob].map(|player| rating(&fixture, player).games), [1, 1]);
}

#[test]
fn a_deletion_that_was_interrupted_is_finished_and_its_running_game_rated() {
    let mut fixture = TestHub::new();
    let [ann, bob] = ["Ann", "Bob"].map(|name| fixture.add_account(name, AccountKind::Member));
    let (id, user) = (fixture.start_on(&ann, &bob, rated(None), "e2e4 e7e5"), ann.account.id);
    fixture.say(&ann, id, Room::Player, "goodbye").unwrap();
    fixture.hub.write(|db| accounts::begin_removal(db, user)).unwrap();
    assert_eq!(fixture.hub.write(|db| accounts::set_banned(db, user, false)), Ok(false));

    fixture = fixture.restart(seconds(1));
    fixture.wait(2, &mut []);
    assert_eq!(fixture.hub.read(|db| accounts::by_id(db, user)), Ok(None));
    assert_eq!((rating(&fixture, &bob).points(), &*fixture.game(id).players.white.name), (1662, "(deleted)"));
    assert_eq!(fixture.hub.read(|db| chat::latest(db, id)), Ok(0));
}

#[test]
fn a_list_pages_through_games_of_one_moment_and_past_a_corrupt_one() {
    let mut fixture = TestHub::new();
    let [ann, bob, eve] = ["Ann", "Bob", "Eve"].map(|name| fixture.add_account(name, AccountKind::Person));
    let pairs = [(&ann, &bob), (&bob, &ann), (&ann, &eve), (&ann, &bob), (&eve, &ann), (&eve, &bob)];
    let ids = pairs.map(|(white, black)| fixture.start(white, black, BLITZ, KNIGHT_MATE));
    fixture.run_sql(&format!("UPDATE games SET rules = 'atomic' WHERE id = '{}'", ids[3]));
    let numbers = |first: GameQuery| {
        let (mut found, mut query) = (Vec::<GameId>::new(), Some(first));
        while let Some(next) = query {
            let games;
            (games, query) = fixture.hub.read(|db| lists::page(db, &next, 1, &fixture.health)).unwrap();
            found.extend(games.iter().map(|game| game.id));
        }
        found.iter().filter_map(|id| ids.iter().position(|it| it == id)).collect::<Vec<_>>()
    };
    let all = GameQuery::of(ann.account.id);
    assert_eq!(numbers(all.clone()), [4, 2, 1, 0]);
    assert_eq!(numbers(GameQuery { oldest_first: true, ..all.clone() }), [0, 1, 2, 4]);
    assert_eq!(
        numbers(GameQuery { versus: Some(eve.account.id), color: Some(Color::Black), ..all.clone() }),
        [4]
    );
    assert_eq!(numbers(GameQuery { rated: Some(true), ..all }), [0; 0]);
    assert!(fixture.health.notices()[0].contains(ids[3].as_str()));
}
