//! Dates and clocks when the wall clock jumps, as it does after a suspend or a time correction.

use super::fixture::{TestHub, challenge_request, to};
use crate::server::domain::tests::{BLITZ, play, seconds, terms};
use crate::server::domain::{AccountKind, Action, GameTerms};
use crate::server::storage::lists::{self, GameQuery};
use crate::server::storage::results;
use crate::server::view::export::{self, ExportOptions};
use crate::server::view::millis;
use crate::wire::{Status, TimeControl};

const DAY: u64 = 86_400;

#[test]
fn dates_follow_the_wall_clock_and_the_players_clocks_do_not() {
    for jumps_forward in [true, false] {
        let mut fixture = TestHub::new();
        let (ann, bob) = fixture.pair(AccountKind::Person);
        let earlier = fixture.start(&ann, &bob, BLITZ, "e2e4 e7e5");
        let began = fixture.now();
        let date = if jumps_forward { began + seconds(DAY) } else { began - seconds(DAY) };
        fixture.hub.read_wall_clock(began, date);
        fixture.wait(5, &mut []);
        assert_eq!(
            (fixture.result(earlier).0, fixture.full(earlier).state.wtime),
            (Status::Started, seconds(175))
        );

        fixture.hub.apply_action(ann.account.id, earlier, &play("g1f3")).unwrap();
        let later = fixture.start_on(&ann, &bob, GameTerms { rated: true, ..terms(BLITZ) }, "e2e4 e7e5");
        fixture.wait(2, &mut []);
        fixture.hub.apply_action(bob.account.id, later, &Action::Resign).unwrap();

        let fixture = fixture.restart(seconds(60));
        let dates = |id| {
            let game = export::json(&fixture.game(id), "", ExportOptions::FULL);
            ["createdAt", "lastMoveAt"].map(|field| game[field].as_u64().unwrap())
        };
        assert_eq!(dates(earlier), [began, date + seconds(5)].map(millis));
        assert_eq!(dates(later), [date + seconds(5), date + seconds(7)].map(millis));
        assert_eq!(fixture.full(earlier).state.btime, seconds(178));
        let ratings = fixture.hub.read(|db| results::history(db, ann.account.id, 9)).unwrap();
        assert_eq!(ratings[0].0, date + seconds(7));
        let listed =
            fixture.hub.read(|db| lists::page(db, &GameQuery::of(ann.account.id), 9, &fixture.health));
        assert_eq!(listed.unwrap().0.len(), 2);
    }
}

#[test]
fn a_challenge_made_after_a_suspend_stands_for_its_whole_day_across_a_restart() {
    let mut fixture = TestHub::new();
    let (ann, bob) = fixture.pair(AccountKind::Person);
    fixture.hub.read_wall_clock(fixture.now(), fixture.now() + seconds(2 * DAY));
    let id = fixture.hub.challenge(&ann, challenge_request(to(&bob), TimeControl::Unlimited)).unwrap().0.id;

    for (downtime, stands) in [(3 * DAY - 60, true), (120, false)] {
        fixture = fixture.restart(seconds(downtime));
        fixture.wait(1, &mut []);
        assert_eq!(fixture.hub.snapshot().challenge(id, Some(ann.account.id)).is_ok(), stands);
    }
}
