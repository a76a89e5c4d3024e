use super::{BehaviourCounts, LadderResults, LadderSettings, Rung};
use crate::engine::Level;
use crate::lab::matches::GameResult::{Loss, Win};

const CONDITIONS: LadderSettings =
    LadderSettings { seed: 1, move_time_ms: 100, long_move_time_ms: 1000, orthodox: false };

fn level(number: u8) -> Level {
    Level::new(number).unwrap()
}

/// Results in which each of these levels scores 75% and has faultless habits.
fn results(levels: &[u8]) -> LadderResults {
    let mut results = LadderResults::new(CONDITIONS);
    for &number in levels {
        for pair in [[Win, Win], [Win, Loss]].repeat(50) {
            results.step(Rung::Level(level(number))).add(pair);
        }
        let openings = (0..30).map(|number| number.to_string()).collect();
        results.habits(level(number)).add(BehaviourCounts {
            trials: 100,
            queen_mates: 95,
            openings,
            ..BehaviourCounts::default()
        });
    }
    results
}

#[test]
fn results_of_the_first_release_open_whole() {
    let released: LadderResults =
        serde_json::from_str(include_str!("../../../tests/released/ladder.json")).unwrap();
    let table = released.to_string();
    assert_eq!(released.conditions, CONDITIONS);
    assert!(table.contains("| 1, beginner | 4 | 37.5% | -89 ± 201 |"), "{table}");
    assert!(table.contains("| 2 | 2 | 1 | 1 | 0 | 0 | 2 |"), "{table}");
}

#[test]
fn each_rung_plays_the_one_below() {
    let names = |rung| CONDITIONS.step(rung).contestants.map(|contestant| contestant.name);
    assert_eq!(names(Rung::Level(level(1))), ["level:1", "random"]);
    assert_eq!(names(Rung::Level(level(20))), ["level:20", "level:19"]);
    let times = CONDITIONS.step(Rung::Long).contestants.map(|it| it.limits.move_time.unwrap().as_millis());
    assert_eq!(times, [1000, 100]);
}

#[test]
fn in_ordinary_chess_a_level_must_only_beat_the_one_below() {
    let conditions = LadderSettings { orthodox: true, ..CONDITIONS };
    assert_eq!(conditions.step(Rung::Level(level(4))).start.rules(), crate::rules::Rules::Orthodox);
    let mut results = LadderResults::new(conditions);
    for _ in 0..100 {
        results.step(Rung::Level(level(4))).add([Win, Win]);
        results.step(Rung::Level(level(5))).add([Win, Loss]);
    }
    assert!(results.missed_targets(level(4)).is_empty());
    assert_eq!(results.missed_targets(level(5)), ["level 5 scores 50%, outside 55 to 100%"]);
}

#[test]
fn only_the_full_engine_may_be_far_above_the_level_below() {
    let mut results = LadderResults::new(CONDITIONS);
    let is_out_of_band = [19, 20].map(|number| {
        (0..100).for_each(|_| results.step(Rung::Level(level(number))).add([Win, Win]));
        results.missed_targets(level(number)).iter().any(|shortfall| shortfall.contains("scores 100%"))
    });
    assert_eq!(is_out_of_band, [true, false]);
}

#[test]
fn heights_add_up_as_far_as_the_first_gap() {
    let results = results(&[1, 2, 4]);
    let table = results.to_string();
    assert!(table.contains("| 2 | 200 | 75.0% | +191 ± 46 | +382 ± 65 |"), "{table}");
    assert!(table.contains("| 4, novice | 200 | 75.0% | +191 ± 46 | ? |"), "{table}");
    assert_eq!(results.chart().matches("<circle").count(), 2);
}

#[test]
fn what_is_asked_of_a_level_depends_on_its_height() {
    let mut results = results(&[1, 10, 11]);
    assert_eq!(results.missed_targets(level(1)), ["level 1 never overlooks a mate, for one side or both"]);
    assert!(results.missed_targets(level(11)).is_empty());
    for number in [1, 10, 11] {
        results.habits(level(number)).add(BehaviourCounts {
            missed_mates: 1,
            allowed_mates: 1,
            ..BehaviourCounts::default()
        });
    }
    assert!(results.missed_targets(level(1)).is_empty() && results.missed_targets(level(10)).is_empty());
    assert_eq!(results.missed_targets(level(11)), ["level 11 overlooks a mate in one"]);
    results.forget(Rung::Level(level(10)));
    assert!(results.missed_targets(level(10))[0].contains("under 200 games"));
}
