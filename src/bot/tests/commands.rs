//! Chat commands.

use super::prelude::*;
use crate::bot::{Difficulty, Disclosure, SearchKind};
use crate::wire::{self, ChatLine};

#[test]
fn help_lists_what_may_be_asked() {
    let help = Scenario::greeted(|_| {}).ask("!help");
    for command in ["!rules", "!why", "!trapped", "!level", "!chess", "!hint", "!eval", "!coach"] {
        assert!(help.contains(command), "{help}");
    }
    assert!(!Scenario::greeted(|settings| settings.chat.hint = false).ask("!help").contains("!hint"));
}

#[test]
fn commands_are_read_as_people_type_them() {
    let mut scenario = Scenario::greeted(|_| {});
    assert!(scenario.ask("  !RULES?").contains("only if it is trapped"));
    assert!(scenario.ask("!why  Nb1 ").starts_with("The knight on b1 is free"));
    assert!(scenario.ask("!resign").contains("!help"));
    for chatter in ["hello!", "!", "!!!", "what does !help do"] {
        assert_eq!(scenario.ask(chatter), "");
    }
}

#[test]
fn why_explains_the_last_forbidden_capture_or_a_square() {
    let mut scenario = Scenario::greeted(|_| {});
    assert!(scenario.ask("!why").starts_with("No forbidden capture"));
    scenario.play(FORBIDDEN_CAPTURE);
    assert_eq!(scenario.ask("!why"), "The pawn on d5 wasn't trapped: it could go to d4.");
    assert_eq!(scenario.ask("!why d5"), "The pawn on d5 is free: it can go to d4.");
    scenario.opponent(YES);
    assert_eq!(scenario.ask("!why a1"), "The rook on a1 is trapped: it has no move.");
    assert!(scenario.ask("!why d1").contains("a queen can always be captured"));
    assert!(scenario.ask("!why e1").starts_with("Kings"));
    assert_eq!(scenario.ask("!why a5"), "There's no piece on a5.");
    for nonsense in ["!why z9", "!why é", "!why aé1", "!why 日本語"] {
        assert!(scenario.ask(nonsense).starts_with("Name a square"));
    }
}

#[test]
fn trapped_lists_both_sides() {
    let reply = Scenario::greeted(|_| {}).ask("!trapped");
    assert_eq!(reply, "Trapped now. Mine: Ra8 Bc8 Qd8 Bf8 Rh8. Yours: Ra1 Bc1 Qd1 Bf1 Rh1.");
}

#[test]
fn the_level_changes_within_the_operators_limits_and_survives_a_restart() {
    let mut scenario = Scenario::greeted(|settings| settings.challenges.max_level = level(12));
    for refused in ["!level", "!level 13", "!level 0", "!level 99999999999", "!level hard", "!level tough"] {
        let reply = scenario.ask(refused);
        assert!(reply.contains("level 7 of 20") && reply.contains("from 1 to 12"), "{reply}");
    }
    assert!(scenario.ask("!level easy").contains("level 4"));
    assert!(scenario.ask("!level club").contains("level 11"));
    scenario.reboot();
    scenario.play("e4");
    assert_eq!(scenario.last_search().level, level(11));
}

#[test]
fn a_hint_is_a_full_strength_search_on_an_idle_worker() {
    let mut scenario = Scenario::greeted(|_| {});
    scenario.engine.plan.push_back("Nf3".to_owned());
    assert_eq!(scenario.ask("!hint"), "I'd play Nf3.");
    let (_, request, kind) = scenario.searches()[0];
    assert_eq!((request.level, kind), (Level::MAX, SearchKind::Hint));

    scenario.engine.effort = 1000.0;
    scenario.say("!hint");
    scenario.wait(seconds(10));
    assert_eq!(scenario.times_said("too busy"), 1);
}

#[test]
fn a_hint_for_a_position_that_has_passed_is_not_given() {
    let mut scenario = Scenario::greeted(|_| {});
    scenario.engine.effort = 1.0;
    scenario.table().chat("Alice", Room::Player, "!hint");
    scenario.play("e4");
    assert_eq!(scenario.times_said("I'd play"), 0);
}

#[test]
fn eval_gives_the_last_score() {
    let mut scenario = Scenario::greeted(|_| {});
    assert!(scenario.ask("!eval").contains("too early"));
    scenario.engine.score = engine::Score::Centipawns(-130);
    scenario.play("e4");
    assert!(scenario.ask("!eval").contains("you were about 1.3 pawns ahead"));
}

#[test]
fn eval_counts_no_pawns_for_a_win_from_the_tables() {
    for (score, words) in [(24_990, "I had a forced win"), (-24_990, "you had a forced win")] {
        let mut scenario = Scenario::greeted(|_| {});
        scenario.engine.score = engine::Score::Centipawns(score);
        scenario.play("e4");
        assert!(scenario.ask("!eval").contains(words));
    }
}

#[test]
fn help_from_the_engine_is_for_casual_games_and_can_be_switched_off() {
    let mut rated = Scenario::idle(|settings| settings.challenges.rated = true);
    rated.offer(Challenge { rated: true, ..challenge(GAME, "Alice") });
    rated.wait(seconds(3));
    for command in ["!hint", "!eval", "!level 1"] {
        assert!(rated.ask(command).contains("casual games only"));
    }
    let mut off = Scenario::greeted(|settings| (settings.chat.hint, settings.chat.eval) = (false, false));
    for command in ["!hint", "!eval"] {
        assert!(off.ask(command).contains("switched that off"));
    }
    assert!(rated.searches().is_empty() && off.searches().is_empty());
}

#[test]
fn spectators_are_answered_in_their_room_and_change_nothing() {
    let mut scenario = Scenario::greeted(|_| {});
    let to_opponent = scenario.said(Room::Player).len();
    for text in ["!chess", "!level 1", "!trapped"] {
        scenario.table().chat("Bob", Room::Spectator, text);
    }
    scenario.play("e4 e5");
    let search = scenario.last_search();
    assert!(search.cautious && search.level == level(7) && search.game.position().rules() == Rules::Final);
    assert_eq!(scenario.said(Room::Spectator).len(), 4);
    assert_eq!(scenario.said(Room::Player).len(), to_opponent);
}

#[test]
fn it_never_answers_itself_or_the_system() {
    let mut scenario = Scenario::greeted(|_| {});
    let lines = scenario.times_of(is_chat).len();
    for name in ["TrapBot", "trapbot", "lichess"] {
        scenario.table().chat(name, Room::Player, "!help");
    }
    scenario.settle();
    assert_eq!(scenario.times_of(is_chat).len(), lines);
}

#[test]
fn replies_are_rate_limited_but_commands_take_effect_at_once_and_are_answered_in_the_end() {
    let mut scenario = Scenario::greeted(|_| {});
    for _ in 0..100 {
        scenario.table().chat("Alice", Room::Player, "!trapped");
    }
    scenario.say("!level 2");
    assert_eq!(scenario.times_said("Trapped now"), 5);
    assert_eq!(scenario.record().level, level(2));
    scenario.wait(seconds(6));
    assert_eq!((scenario.times_said("Trapped now"), scenario.times_said("level 2 of 20")), (6, 1));
    assert!(scenario.ask("!trapped").starts_with("Trapped now"));
}

#[test]
fn no_line_of_chat_upsets_the_game_or_is_said_back() {
    let commands =
        ["help", "rules", "why", "trapped", "level", "hint", "eval", "trap", "coach", "WHY", "!", ""];
    let scraps = [
        " ",
        " ",
        "\t",
        "\n",
        "\0",
        "!",
        "e4",
        "Nb1",
        "z9",
        "7",
        "-1",
        "99999999999999999999",
        "max",
        "é",
        "日本",
        "\u{202e}",
        "🙂",
        "{level}",
        "echo.example",
        "<echo>",
    ];
    for seed in 0..40 {
        let (mut scenario, mut random) = (Scenario::greeted(|_| {}), fastrand::Rng::with_seed(seed));
        scenario.play("e4 e5");
        for _ in 0..25 {
            let mut line = format!("!{}", random.choice(commands).unwrap());
            let length = if random.u8(..10) == 0 { 300 } else { random.usize(..5) };
            line.extend((0..length).filter_map(|_| random.choice(scraps)));
            let answer = scenario.ask(&line);
            assert!(!answer.contains("echo") && !answer.contains('{'), "{line:?} got {answer:?}");
        }
        assert_eq!(scenario.commands(), [], "seed {seed}");
        assert!(scenario.ask("!rules").contains("only if it is trapped"), "seed {seed}");
    }
}

fn on_our_server(trap_level: Option<u8>, change: impl FnOnce(&mut Settings)) -> Scenario {
    let mut scenario = Scenario::idle(change);
    scenario.offer(Challenge {
        trap_rules: Some("final".to_owned()),
        trap_level,
        ..challenge(GAME, "Alice")
    });
    scenario
}

fn disclosed(scenario: &Scenario) -> Vec<Disclosure> {
    let fact = |(_, request): (Time, &Request)| {
        if let Request::Disclose(_, fact) = request { Some(*fact) } else { None }
    };
    scenario.requests().filter_map(fact).collect()
}

#[test]
fn where_the_server_refuses_captures_why_explains_those_that_could_have_been_tried() {
    let mut scenario = on_our_server(None, |_| {});
    assert!(scenario.ask("!why").starts_with("I find no forbidden capture"));
    scenario.play("e4 d5");
    assert_eq!(scenario.ask("!why"), "The pawn on d5 isn't trapped: it can go to d4.");
    scenario.play("e5 a5");
    assert_eq!(scenario.ask("!why"), "At move 2, the pawn on d5 wasn't trapped: it could go to d4.");
}

#[test]
fn why_remembers_a_ruled_out_capture_whose_position_was_taken_back() {
    let mut scenario = on_our_server(None, |_| {});
    scenario.play("e4 d5");
    scenario.opponent(YES);
    assert_eq!(scenario.line(), "");
    assert_eq!(scenario.ask("!why"), "At move 2, the pawn on d5 wasn't trapped: it could go to d4.");
}

#[test]
fn our_server_is_told_the_level_in_force_and_of_any_help_and_lichess_nothing() {
    let at = |number, adaptive| Disclosure::Level { level: level(number), adaptive };
    let mut scenario = on_our_server(None, |settings| settings.difficulty = Difficulty::Adaptive);
    scenario.say("!level 12");
    scenario.say("!hint");
    assert_eq!(disclosed(&scenario), [at(3, true), at(12, false), Disclosure::Help]);
    assert_eq!(disclosed(&on_our_server(Some(9), |_| {})), []);
    assert_eq!(
        disclosed(&on_our_server(Some(9), |settings| settings.challenges.max_level = level(8))),
        [at(8, false)]
    );

    let mut scenario = Scenario::greeted(|_| {});
    scenario.say("!level 12");
    scenario.say("!hint");
    assert_eq!(disclosed(&scenario), []);
}

#[test]
fn a_score_counts_as_help_when_it_is_given_though_there_was_none_when_it_was_asked_for() {
    let mut scenario = on_our_server(Some(9), |_| {});
    assert!(scenario.ask("!eval").contains("too early"));
    for text in ["!level", "!help", "!trapped", "!why", "!why e2", "!why d2", "!why c2", "!eval"] {
        scenario.table().chat("Alice", Room::Player, text);
    }
    scenario.settle();
    assert_eq!(disclosed(&scenario), []);
    scenario.engine.score = engine::Score::Centipawns(-130);
    scenario.play("e4 e5");
    scenario.wait(seconds(30));
    assert_eq!((scenario.times_said("1.3 pawns"), disclosed(&scenario)), (1, vec![Disclosure::Help]));
}

#[test]
fn a_command_after_the_game_is_answered_where_the_server_passes_it_on_and_changes_nothing() {
    let mut scenario = on_our_server(Some(9), |_| {});
    scenario.play("e4 d5");
    scenario.opponent(GameCommand::Resign);
    let ask = |scenario: &mut Scenario, text: &str| {
        let line = ChatLine { room: Room::Player, username: "Alice".to_owned(), text: text.to_owned() };
        let before = scenario.said(Room::Player).len();
        scenario.server.lines.push(wire::Event::TrapChat { game_id: id(GAME), line });
        scenario.settle();
        scenario.said(Room::Player)[before..].join(" ")
    };
    assert!(ask(&mut scenario, "!why").starts_with("The pawn on d5"));
    for command in ["!hint", "!level 3", "!chess"] {
        assert!(ask(&mut scenario, command).starts_with("This game is over"), "{command}");
    }
    assert_eq!(ask(&mut scenario, "!level"), "I played at level 9 of 20.");
    assert!(!ask(&mut scenario, "!help").contains("!hint"));
    scenario.reboot();
    assert!(ask(&mut scenario, "!why").starts_with("This game is over"));
}

#[test]
fn an_answer_that_waits_while_the_position_changes_is_worded_again() {
    let mut scenario = Scenario::greeted(|_| {});
    scenario.faults.push((is_chat, RequestFault::Fails(rate_limit(None))));
    scenario.say("!why e4");
    scenario.play("e4 a6");
    scenario.wait(seconds(61));
    let heard = scenario.table().visible_chat().into_iter().map(str::to_owned).collect::<Vec<_>>();
    let answers: Vec<_> = heard.iter().filter(|line| line.contains("on e4")).collect();
    assert!(matches!(answers[..], [answer] if answer.contains("pawn on e4")), "{heard:?}");
}
