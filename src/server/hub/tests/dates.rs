//! The wall clock jumps, as after a suspend or a correction.

use super::club::{Club, proposal, to};
use crate::server::domain::tests::{BLITZ, play, seconds, terms};
use crate::server::domain::{Act, Kind, Terms};
use crate::server::storage::lists::{self, Query};
use crate::server::storage::results;
use crate::server::view::export::{self, Detail};
use crate::server::view::millis;
use crate::wire::{Status, TimeControl};

const DAY: u64 = 86_400;

#[test]
fn dates_follow_the_wall_clock_and_the_players_clocks_do_not() {
    for jumps_forward in [true, false] {
        let mut club = Club::new();
        let (ann, bob) = club.pair(Kind::Person);
        let earlier = club.start(&ann, &bob, BLITZ, "e2e4 e7e5");
        let began = club.now();
        let date = if jumps_forward { began + seconds(DAY) } else { began - seconds(DAY) };
        club.hub.read_wall_clock(began, date);
        club.wait(5, &mut []);
        assert_eq!((club.result(earlier).0, club.full(earlier).state.wtime), (Status::Started, seconds(175)));

        club.hub.act(ann.account.id, earlier, &play("g1f3")).unwrap();
        let later = club.start_on(&ann, &bob, Terms { rated: true, ..terms(BLITZ) }, "e2e4 e7e5");
        club.wait(2, &mut []);
        club.hub.act(bob.account.id, later, &Act::Resign).unwrap();

        let club = club.restart(seconds(60));
        let dates = |id| {
            let game = export::json(&club.game(id), "", Detail::WHOLE);
            ["createdAt", "lastMoveAt"].map(|field| game[field].as_u64().unwrap())
        };
        assert_eq!(dates(earlier), [began, date + seconds(5)].map(millis));
        assert_eq!(dates(later), [date + seconds(5), date + seconds(7)].map(millis));
        assert_eq!(club.full(earlier).state.btime, seconds(178));
        let ratings = club.hub.read(|db| results::history(db, ann.account.id, 9)).unwrap();
        assert_eq!(ratings[0].0, date + seconds(7));
        let listed = club.hub.read(|db| lists::page(db, &Query::of(ann.account.id), 9, &club.condition));
        assert_eq!(listed.unwrap().0.len(), 2);
    }
}

#[test]
fn a_challenge_made_after_a_suspend_stands_for_its_whole_day_across_a_restart() {
    let mut club = Club::new();
    let (ann, bob) = club.pair(Kind::Person);
    club.hub.read_wall_clock(club.now(), club.now() + seconds(2 * DAY));
    let id = club.hub.challenge(&ann, proposal(to(&bob), TimeControl::Unlimited)).unwrap().0.id;

    for (downtime, stands) in [(3 * DAY - 60, true), (120, false)] {
        club = club.restart(seconds(downtime));
        club.wait(1, &mut []);
        assert_eq!(club.hub.scene().challenge(id, Some(ann.account.id)).is_ok(), stands);
    }
}
