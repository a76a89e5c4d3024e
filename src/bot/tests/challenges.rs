//! Which challenges are accepted, and the slots that they occupy.

use super::prelude::*;
use crate::bot::settings::Challenges;
use crate::wire::{Speed, Variant};

fn verdict(
    limits: impl FnOnce(&mut Challenges),
    change: impl FnOnce(&mut Challenge),
) -> Result<(), DeclineReason> {
    let mut scenario = Scenario::idle(|settings| limits(&mut settings.challenges));
    let mut challenge = challenge(GAME, "Alice");
    change(&mut challenge);
    scenario.offer(challenge);
    scenario.answer(GAME).unwrap()
}

fn by_default(change: impl FnOnce(&mut Challenge)) -> Result<(), DeclineReason> {
    verdict(|_| {}, change)
}

fn from_bot(game: &str) -> Challenge {
    Challenge { challenger: Some(bot_player(game)), ..challenge(game, game) }
}

fn is_accept(request: &Request) -> bool {
    matches!(request, Request::Accept(_))
}

#[test]
fn by_default_any_person_may_play_casually_at_one_minute_or_slower() {
    let days = TimeControl::Correspondence { days_per_turn: 3 };
    for time_control in [clock(60, 0), clock(0, 2), clock(10_800, 180), days, TimeControl::Unlimited] {
        assert_eq!(by_default(|challenge| challenge.time_control = time_control), Ok(()));
    }
    assert_eq!(by_default(|challenge| challenge.challenger = None), Ok(()));
    assert_eq!(by_default(|challenge| challenge.time_control = clock(45, 0)), Err(DeclineReason::TooFast));
    assert_eq!(
        by_default(|challenge| challenge.time_control = TimeControl::Unknown),
        Err(DeclineReason::TimeControl)
    );
    assert_eq!(by_default(|challenge| *challenge = from_bot(GAME)), Err(DeclineReason::NoBot));
    assert_eq!(by_default(|challenge| challenge.variant = Variant::Other), Err(DeclineReason::Variant));
    assert_eq!(
        by_default(|challenge| challenge.trap_rules = Some("new".to_owned())),
        Err(DeclineReason::Variant)
    );
    assert_eq!(
        by_default(|challenge| challenge.rules = vec!["noAbort".to_owned()]),
        Err(DeclineReason::Generic)
    );
}

#[test]
fn a_rated_challenge_is_told_casual_whatever_else_is_wrong() {
    let hopeless =
        Challenge { rated: true, variant: Variant::Other, time_control: clock(15, 0), ..from_bot(GAME) };
    assert_eq!(by_default(|challenge| *challenge = hopeless), Err(DeclineReason::Casual));
}

#[test]
fn each_filter_gives_its_own_reason() {
    type Restriction = fn(&mut Challenges);
    let filters: [(Restriction, DeclineReason); 13] = [
        (|limits| (limits.casual, limits.rated) = (false, true), DeclineReason::Rated),
        (|limits| limits.humans = false, DeclineReason::OnlyBot),
        (|limits| limits.block = vec!["ALICE".parse().unwrap()], DeclineReason::Generic),
        (|limits| limits.allow_only = true, DeclineReason::Generic),
        (|limits| limits.min_rating = 1501, DeclineReason::Generic),
        (|limits| limits.max_rating = 1499, DeclineReason::Generic),
        (|limits| limits.min_clock = seconds(301), DeclineReason::TooFast),
        (|limits| limits.max_clock = seconds(299), DeclineReason::TooSlow),
        (|limits| limits.min_increment = seconds(1), DeclineReason::TimeControl),
        (|limits| limits.speeds = vec![Speed::Rapid], DeclineReason::TooFast),
        (|limits| limits.speeds = vec![Speed::Bullet], DeclineReason::TooSlow),
        (|limits| limits.speeds = vec![Speed::Bullet, Speed::Rapid], DeclineReason::TimeControl),
        (|limits| limits.speeds = Vec::new(), DeclineReason::TimeControl),
    ];
    for (index, (filter, reason)) in filters.into_iter().enumerate() {
        assert_eq!(verdict(filter, |_| {}), Err(reason), "filter {index}");
    }
    let unlimited = |challenge: &mut Challenge| challenge.time_control = TimeControl::Unlimited;
    assert_eq!(verdict(|limits| limits.correspondence = false, unlimited), Err(DeclineReason::TooSlow));
    let anonymous = |challenge: &mut Challenge| challenge.challenger = None;
    assert_eq!(verdict(|limits| limits.anonymous = false, anonymous), Err(DeclineReason::Generic));
    let rematch = |challenge: &mut Challenge| challenge.rematch_of = Some(id("earlier"));
    assert_eq!(verdict(|limits| limits.rematches = false, rematch), Err(DeclineReason::Later));
}

#[test]
fn the_allow_list_admits_a_bot() {
    let allow =
        |limits: &mut Challenges| (limits.allow, limits.allow_only) = (vec![GAME.parse().unwrap()], true);
    assert_eq!(verdict(allow, |challenge| *challenge = from_bot(GAME)), Ok(()));
}

#[test]
fn a_position_that_cannot_be_loaded_or_is_over_is_declined() {
    let from = |fen: &str| {
        let fen = fen.to_owned();
        |challenge: &mut Challenge| {
            (challenge.variant, challenge.initial_fen) = (Variant::FromPosition, Some(fen))
        }
    };
    let playable = "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1";
    assert_eq!(by_default(from(playable)), Ok(()));
    assert_eq!(verdict(|limits| limits.from_position = false, from(playable)), Err(DeclineReason::Standard));
    let trap_mate = "rnbqkb1r/1ppppppp/p2N1n2/8/8/8/PPPPPPPP/R1BQKBNR b KQkq - 1 3";
    for fen in ["nonsense", "8/8/8/8/8/8/8/8 w - - 0 1", "4k3/8/8/8/8/8/8/4K3 w - - 0 1", trap_mate] {
        assert_eq!(by_default(from(fen)), Err(DeclineReason::Standard), "{fen}");
    }
}

#[test]
fn its_own_challenges_are_not_answered() {
    let mut scenario = Scenario::idle(|_| {});
    scenario.offer(challenge(GAME, "TrapBot"));
    assert_eq!(scenario.answer(GAME), None);
}

#[test]
fn a_burst_does_not_pass_the_limit_and_the_queue_is_bounded() {
    let mut scenario =
        Scenario::idle(|settings| (settings.challenges.max_games, settings.challenges.queue) = (1, 2));
    scenario.faults.push((is_accept, RequestFault::Late(seconds(3))));
    let names = ["a", "b", "c", "d", "e"];
    names.iter().for_each(|name| scenario.server.challenge(challenge(name, name)));
    scenario.wait(seconds(5));
    let later = Some(Err(DeclineReason::Later));
    assert_eq!(names.map(|name| scenario.answer(name)), [Some(Ok(())), None, None, later, later]);

    scenario.server.cancel(id("b"));
    scenario.settle();
    scenario.game = id("a");
    scenario.opponent(GameCommand::Abort);
    assert_eq!((scenario.answer("b"), scenario.answer("c")), (None, Some(Ok(()))));
}

#[test]
fn a_queued_challenge_does_not_wait_for_ever() {
    let mut scenario = Scenario::playing(|settings| settings.challenges.max_games = 1);
    scenario.play("e4 e5");
    scenario.server.challenge(challenge("second", "Bob"));
    scenario.wait(seconds(59));
    assert_eq!((scenario.answer("second"), scenario.bot.status().queued), (None, 1));
    scenario.wait(seconds(2));
    assert_eq!(scenario.answer("second"), Some(Err(DeclineReason::Later)));
}

#[test]
fn one_opponent_gets_one_game_and_anonymous_players_are_one_opponent() {
    for challenger in [Some(player("Alice")), None] {
        let mut scenario = Scenario::idle(|_| {});
        for game in ["a", "b"] {
            scenario.server.challenge(Challenge { challenger: challenger.clone(), ..challenge(game, game) });
            scenario.settle();
        }
        assert_eq!(
            (scenario.answer("a"), scenario.answer("b")),
            (Some(Ok(())), Some(Err(DeclineReason::Later)))
        );
    }
}

#[test]
fn slots_are_kept_for_people() {
    let mut scenario = Scenario::idle(|settings| {
        let limits = &mut settings.challenges;
        limits.max_games = 2;
        limits.human_slots = 1;
        limits.bots = true;
    });
    for challenge in [from_bot("a"), from_bot("b"), challenge("c", "Carol")] {
        scenario.offer(challenge);
    }
    assert_eq!(["a", "b", "c"].map(|name| scenario.answer(name)), [Some(Ok(())), None, Some(Ok(()))]);
}

#[test]
fn a_rematch_is_played_even_if_it_overtakes_the_end_of_the_game() {
    let mut scenario = Scenario::playing(|_| {});
    scenario.play("e4 e5");
    scenario.server.challenge(Challenge { rematch_of: Some(id(GAME)), ..challenge("second", "Alice") });
    scenario.settle();
    scenario.opponent(GameCommand::Resign);
    assert_eq!(scenario.answer("second"), Some(Ok(())));
}

#[test]
fn a_rematch_that_waits_for_its_own_game_takes_no_place_in_the_queue() {
    let mut scenario = Scenario::playing(|settings| {
        settings.challenges.max_games = 1;
        settings.challenges.queue = 1;
    });
    scenario.play("e4 e5");
    scenario.server.challenge(Challenge { rematch_of: Some(id(GAME)), ..challenge("second", "Alice") });
    scenario.server.challenge(challenge("third", "Bob"));
    scenario.server.challenge(challenge("fourth", "Carol"));
    scenario.settle();
    assert_eq!(
        [scenario.answer("third"), scenario.answer("fourth")],
        [None, Some(Err(DeclineReason::Later))]
    );
}

#[test]
fn thinking_about_games_without_a_clock_keeps_nobody_waiting() {
    let mut scenario = Scenario::idle(|settings| settings.challenges.max_games = 1);
    scenario.engine.effort = 1.0;
    scenario.offer(Challenge { time_control: TimeControl::Unlimited, ..challenge(GAME, "Alice") });
    scenario.play("e4 e5");
    scenario.opponent(GameCommand::Move { uci: "a2a3".to_owned(), offering_draw: false });
    scenario.server.challenge(challenge("second", "Bob"));
    scenario.wait(millis(500));
    assert!(scenario.bot.games(scenario.now).iter().any(|game| game.id == id(GAME) && game.our_turn));
    assert_eq!(scenario.answer("second"), Some(Ok(())));
}

#[test]
fn an_accepted_challenge_that_never_starts_gives_its_slot_back() {
    let cases = [
        (RequestFault::Ignored, false, 16),
        (RequestFault::Ignored, true, 1),
        (RequestFault::Fails(refused(404)), false, 1),
    ];
    for (fault, cancelled, wait) in cases {
        let mut scenario = Scenario::idle(|settings| settings.challenges.max_games = 1);
        scenario.faults.push((is_accept, fault));
        scenario.offer(challenge(GAME, "Alice"));
        if cancelled {
            scenario.server.cancel(id(GAME));
        }
        scenario.server.challenge(challenge("second", "Bob"));
        scenario.wait(seconds(wait));
        assert_eq!(scenario.answer("second"), Some(Ok(())));
    }
}

#[test]
fn an_accept_whose_reply_is_lost_keeps_its_slot() {
    let mut scenario = Scenario::idle(|settings| settings.challenges.max_games = 1);
    scenario.faults.push((is_accept, RequestFault::ReplyLost));
    scenario.offer(challenge(GAME, "Alice"));
    scenario.server.challenge(challenge("second", "Bob"));
    scenario.wait(seconds(30));
    assert_eq!(scenario.server.running().count(), 1);
}

#[test]
fn a_rate_limited_accept_is_repeated_after_a_minute() {
    let mut scenario = Scenario::idle(|_| {});
    scenario.faults.push((is_accept, RequestFault::Fails(rate_limit(None))));
    scenario.offer(challenge(GAME, "Alice"));
    scenario.wait(seconds(58));
    assert_eq!(scenario.times_of(is_accept).len(), 1);
    scenario.wait(seconds(2));
    assert_eq!(scenario.server.running().count(), 1);
}

#[test]
fn the_daily_cap_on_games_between_bots_keeps_out_bots_only() {
    let mut scenario = Scenario::idle(|settings| settings.challenges.bots = true);
    scenario.faults.push((is_accept, RequestFault::Fails(rate_limit(Some(20_000)))));
    for challenge in [from_bot("a"), from_bot("b"), challenge("c", "Carol")] {
        scenario.offer(challenge);
    }
    scenario.wait(seconds(60));
    assert_eq!((scenario.answer("b"), scenario.answer("c")), (Some(Err(DeclineReason::Later)), Some(Ok(()))));
    assert!(scenario.server.challenges.is_empty());
}

#[test]
fn games_without_a_clock_hold_no_slot_but_are_limited_in_number() {
    let mut scenario = Scenario::idle(|settings| {
        let limits = &mut settings.challenges;
        limits.max_games = 1;
        limits.max_correspondence = 2;
    });
    for name in ["a", "b", "c"] {
        scenario.offer(Challenge { time_control: TimeControl::Unlimited, ..challenge(name, name) });
    }
    scenario.offer(challenge("d", "d"));
    assert_eq!(["a", "b", "c", "d"].map(|name| scenario.answer(name).is_some()), [true, true, false, true]);
    scenario.game = id("a");
    scenario.play("e4 e5");
    assert_eq!(scenario.line(), "e4 e5", "and a real-time game in the only slot does not starve them");
}

#[test]
fn a_requested_level_is_obeyed_within_the_operators_limits() {
    for (asked, played) in [(5, 5), (0, 2), (200, 12)] {
        let mut scenario = Scenario::idle(|settings| {
            settings.challenges.min_level = level(2);
            settings.challenges.max_level = level(12);
        });
        scenario.offer(Challenge { trap_level: Some(asked), ..challenge(GAME, "Alice") });
        assert_eq!(scenario.record().level, level(played));
    }
}

#[test]
fn the_cap_on_games_between_bots_delays_no_person_and_no_chat() {
    for ours in [true, false] {
        let mut scenario = Scenario::idle(|settings| settings.challenges.bots = true);
        scenario
            .faults
            .push((is_accept, RequestFault::Fails(RequestError::BotCap { ours, wait: seconds(20_000) })));
        for challenge in [from_bot("a"), from_bot("b"), challenge("c", "Carol")] {
            scenario.server.challenge(challenge);
        }
        scenario.game = id("c");
        scenario.settle();
        assert!(scenario.server.challenges.is_empty() && scenario.server.tables.contains_key(&id("c")));
        assert!(!scenario.ask("!help").is_empty());
        scenario.wait(seconds(4000));
        scenario.offer(from_bot("d"));
        assert_eq!(scenario.answer("d") == Some(Ok(())), !ours, "another bot's cap is not ours");
    }
}

#[test]
fn rounds_of_challenge_and_abort_are_throttled_until_a_game_is_played() {
    let mut scenario = Scenario::idle(|_| {});
    let mut rounds = 0;
    let mut abort_some = |scenario: &mut Scenario, count: usize| {
        let before = scenario.server.tables.len();
        for _ in 0..count {
            rounds += 1;
            scenario.offer(challenge(&format!("round{rounds}"), "Alice"));
            if scenario.server.running().next().is_some() {
                scenario.opponent(GameCommand::Abort);
            }
        }
        scenario.server.tables.len() - before
    };
    assert_eq!(abort_some(&mut scenario, 12), 3);
    scenario.offer(challenge("other", "Bob"));
    scenario.opponent(GameCommand::Abort);
    scenario.wait(seconds(30));
    assert_eq!(abort_some(&mut scenario, 12), 1);
    scenario.wait(seconds(30));
    assert_eq!(abort_some(&mut scenario, 1), 0, "the wait has doubled");
    scenario.wait(seconds(30));
    scenario.offer(challenge(GAME, "Alice"));
    scenario.play("e4 e5");
    scenario.opponent(GameCommand::Resign);
    assert_eq!(abort_some(&mut scenario, 12), 3);
}

#[test]
fn a_list_knows_an_account_by_its_name_as_well_as_its_id() {
    let renamed =
        |challenge: &mut Challenge| challenge.challenger.as_mut().unwrap().id = "guest-1".parse().ok();
    for name in ["Alice", "guest-1"] {
        assert_eq!(
            verdict(|limits| limits.block = vec![name.parse().unwrap()], renamed),
            Err(DeclineReason::Generic)
        );
    }
}

#[test]
fn a_second_challenge_from_a_queued_player_replaces_the_first() {
    let mut scenario = Scenario::playing(|settings| settings.challenges.max_games = 1);
    for game in ["old", "new"] {
        scenario.server.challenge(challenge(game, "Bob"));
        scenario.settle();
    }
    scenario.opponent(GameCommand::Abort);
    assert_eq!([scenario.answer("old"), scenario.answer("new")], [None, Some(Ok(()))]);
}

#[test]
fn a_second_challenge_replaces_one_that_is_being_accepted() {
    let mut scenario = Scenario::idle(|_| {});
    scenario.faults.push((is_accept, RequestFault::Late(seconds(2))));
    scenario.offer(challenge("old", "Bob"));
    scenario.offer(challenge("new", "Bob"));
    scenario.wait(seconds(3));
    assert_eq!(Vec::from_iter(scenario.server.tables.keys().copied()), [id("new")]);
}

#[test]
fn a_queued_rematch_offer_outlasts_a_new_event_stream() {
    let mut scenario = Scenario::playing(|settings| settings.challenges.max_games = 1);
    scenario.server.challenge(Challenge { rematch_of: Some(id("earlier")), ..challenge("rematch", "Bob") });
    scenario.settle();
    scenario.emit(None, &StreamEvent::Failed(reset()));
    scenario.wait(seconds(15));
    scenario.opponent(GameCommand::Abort);
    assert_eq!((scenario.opened(None).len(), scenario.answer("rematch")), (2, Some(Ok(()))));
}
