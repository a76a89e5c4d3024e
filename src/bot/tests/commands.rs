//! Chat commands.

use super::prelude::*;
use crate::bot::{Difficulty, Disclosure, Purpose};
use crate::wire::{self, ChatLine};

#[test]
fn help_lists_what_may_be_asked() {
    let help = Scene::greeted(|_| {}).ask("!help");
    for command in ["!rules", "!why", "!trapped", "!level", "!chess", "!hint", "!eval", "!coach"] {
        assert!(help.contains(command), "{help}");
    }
    assert!(!Scene::greeted(|settings| settings.chat.hint = false).ask("!help").contains("!hint"));
}

#[test]
fn commands_are_read_as_people_type_them() {
    let mut scene = Scene::greeted(|_| {});
    assert!(scene.ask("  !RULES?").contains("only if it is trapped"));
    assert!(scene.ask("!why  Nb1 ").starts_with("The knight on b1 is free"));
    assert!(scene.ask("!resign").contains("!help"));
    for chatter in ["hello!", "!", "!!!", "what does !help do"] {
        assert_eq!(scene.ask(chatter), "");
    }
}

#[test]
fn why_explains_the_last_forbidden_capture_or_a_square() {
    let mut scene = Scene::greeted(|_| {});
    assert!(scene.ask("!why").starts_with("No forbidden capture"));
    scene.play(OFFENCE);
    assert_eq!(scene.ask("!why"), "The pawn on d5 wasn't trapped: it could go to d4.");
    assert_eq!(scene.ask("!why d5"), "The pawn on d5 is free: it can go to d4.");
    scene.opponent(YES);
    assert_eq!(scene.ask("!why a1"), "The rook on a1 is trapped: it has no move.");
    assert!(scene.ask("!why d1").contains("a queen can always be captured"));
    assert!(scene.ask("!why e1").starts_with("Kings"));
    assert_eq!(scene.ask("!why a5"), "There's no piece on a5.");
    for nonsense in ["!why z9", "!why é", "!why aé1", "!why 日本語"] {
        assert!(scene.ask(nonsense).starts_with("Name a square"));
    }
}

#[test]
fn trapped_lists_both_sides() {
    let reply = Scene::greeted(|_| {}).ask("!trapped");
    assert_eq!(reply, "Trapped now. Mine: Ra8 Bc8 Qd8 Bf8 Rh8. Yours: Ra1 Bc1 Qd1 Bf1 Rh1.");
}

#[test]
fn the_level_changes_within_the_operators_limits_and_survives_a_restart() {
    let mut scene = Scene::greeted(|settings| settings.challenges.max_level = level(12));
    for refused in ["!level", "!level 13", "!level 0", "!level 99999999999", "!level hard"] {
        let reply = scene.ask(refused);
        assert!(reply.contains("level 7 of 20") && reply.contains("from 1 to 12"), "{reply}");
    }
    assert!(scene.ask("!level club").contains("level 11"));
    scene.reboot();
    scene.play("e4");
    assert_eq!(scene.last_search().level, level(11));
}

#[test]
fn a_hint_is_a_full_strength_search_on_an_idle_worker() {
    let mut scene = Scene::greeted(|_| {});
    scene.thinker.plan.push_back("Nf3".to_owned());
    assert_eq!(scene.ask("!hint"), "I'd play Nf3.");
    let (_, request, purpose) = scene.searches()[0];
    assert_eq!((request.level, purpose), (Level::MAX, Purpose::Hint));

    scene.thinker.effort = 1000.0;
    scene.say("!hint");
    scene.wait(seconds(10));
    assert_eq!(scene.times_said("too busy"), 1);
}

#[test]
fn a_hint_for_a_position_that_has_passed_is_not_given() {
    let mut scene = Scene::greeted(|_| {});
    scene.thinker.effort = 1.0;
    scene.table().chat("Alice", Room::Player, "!hint");
    scene.play("e4");
    assert_eq!(scene.times_said("I'd play"), 0);
}

#[test]
fn eval_gives_the_last_score() {
    let mut scene = Scene::greeted(|_| {});
    assert!(scene.ask("!eval").contains("too early"));
    scene.thinker.score = engine::Score::Centipawns(-130);
    scene.play("e4");
    assert!(scene.ask("!eval").contains("you were about 1.3 pawns ahead"));
}

#[test]
fn eval_counts_no_pawns_for_a_win_from_the_tables() {
    for (score, words) in [(24_990, "I had a forced win"), (-24_990, "you had a forced win")] {
        let mut scene = Scene::greeted(|_| {});
        scene.thinker.score = engine::Score::Centipawns(score);
        scene.play("e4");
        assert!(scene.ask("!eval").contains(words));
    }
}

#[test]
fn help_from_the_engine_is_for_casual_games_and_can_be_switched_off() {
    let mut rated = Scene::idle(|settings| settings.challenges.rated = true);
    rated.offer(Challenge { rated: true, ..challenge(GAME, "Alice") });
    rated.wait(seconds(3));
    for command in ["!hint", "!eval", "!level 1"] {
        assert!(rated.ask(command).contains("casual games only"));
    }
    let mut off = Scene::greeted(|settings| (settings.chat.hint, settings.chat.eval) = (false, false));
    for command in ["!hint", "!eval"] {
        assert!(off.ask(command).contains("switched that off"));
    }
    assert!(rated.searches().is_empty() && off.searches().is_empty());
}

#[test]
fn spectators_are_answered_in_their_room_and_change_nothing() {
    let mut scene = Scene::greeted(|_| {});
    let to_opponent = scene.said(Room::Player).len();
    for text in ["!chess", "!level 1", "!trapped"] {
        scene.table().chat("Bob", Room::Spectator, text);
    }
    scene.play("e4 e5");
    let search = scene.last_search();
    assert!(search.cautious && search.level == level(7) && search.game.position().rules() == Rules::Final);
    assert_eq!(scene.said(Room::Spectator).len(), 4);
    assert_eq!(scene.said(Room::Player).len(), to_opponent);
}

#[test]
fn it_never_answers_itself_or_the_system() {
    let mut scene = Scene::greeted(|_| {});
    let lines = scene.times_of(is_chat).len();
    for name in ["TrapBot", "trapbot", "lichess"] {
        scene.table().chat(name, Room::Player, "!help");
    }
    scene.settle();
    assert_eq!(scene.times_of(is_chat).len(), lines);
}

#[test]
fn replies_are_rate_limited_but_commands_take_effect_at_once_and_are_answered_in_the_end() {
    let mut scene = Scene::greeted(|_| {});
    for _ in 0..100 {
        scene.table().chat("Alice", Room::Player, "!trapped");
    }
    scene.say("!level 2");
    assert_eq!(scene.times_said("Trapped now"), 5);
    assert_eq!(scene.record().level, level(2));
    scene.wait(seconds(6));
    assert_eq!((scene.times_said("Trapped now"), scene.times_said("level 2 of 20")), (6, 1));
    assert!(scene.ask("!trapped").starts_with("Trapped now"));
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
        let (mut scene, mut random) = (Scene::greeted(|_| {}), fastrand::Rng::with_seed(seed));
        scene.play("e4 e5");
        for _ in 0..25 {
            let mut line = format!("!{}", random.choice(commands).unwrap());
            let length = if random.u8(..10) == 0 { 300 } else { random.usize(..5) };
            line.extend((0..length).filter_map(|_| random.choice(scraps)));
            let answer = scene.ask(&line);
            assert!(!answer.contains("echo") && !answer.contains('{'), "{line:?} got {answer:?}");
        }
        assert_eq!(scene.commands(), [], "seed {seed}");
        assert!(scene.ask("!rules").contains("only if it is trapped"), "seed {seed}");
    }
}

fn on_our_server(trap_level: Option<u8>, change: impl FnOnce(&mut Settings)) -> Scene {
    let mut scene = Scene::idle(change);
    scene.offer(Challenge { trap_rules: Some("final".to_owned()), trap_level, ..challenge(GAME, "Alice") });
    scene
}

fn disclosed(scene: &Scene) -> Vec<Disclosure> {
    let fact = |(_, request): (Time, &Request)| {
        if let Request::Disclose(_, fact) = request { Some(*fact) } else { None }
    };
    scene.requests().filter_map(fact).collect()
}

#[test]
fn where_the_server_refuses_captures_why_explains_those_that_could_have_been_tried() {
    let mut scene = on_our_server(None, |_| {});
    assert!(scene.ask("!why").starts_with("No capture has been ruled out"));
    scene.play("e4 d5");
    assert_eq!(scene.ask("!why"), "The pawn on d5 isn't trapped: it can go to d4.");
    scene.play("e5 a5");
    assert_eq!(scene.ask("!why"), "At move 2, the pawn on d5 wasn't trapped: it could go to d4.");
}

#[test]
fn our_server_is_told_the_level_in_force_and_of_any_help_and_lichess_nothing() {
    let at = |number, adaptive| Disclosure::Level { level: level(number), adaptive };
    let mut scene = on_our_server(None, |settings| settings.difficulty = Difficulty::Adaptive);
    scene.say("!level 12");
    scene.say("!hint");
    assert_eq!(disclosed(&scene), [at(3, true), at(12, false), Disclosure::Help]);
    assert_eq!(disclosed(&on_our_server(Some(9), |_| {})), []);
    assert_eq!(
        disclosed(&on_our_server(Some(9), |settings| settings.challenges.max_level = level(8))),
        [at(8, false)]
    );

    let mut scene = Scene::greeted(|_| {});
    scene.say("!level 12");
    scene.say("!hint");
    assert_eq!(disclosed(&scene), []);
}

#[test]
fn a_score_counts_as_help_when_it_is_given_though_there_was_none_when_it_was_asked_for() {
    let mut scene = on_our_server(Some(9), |_| {});
    assert!(scene.ask("!eval").contains("too early"));
    for text in ["!level", "!help", "!trapped", "!why", "!why e2", "!why d2", "!why c2", "!eval"] {
        scene.table().chat("Alice", Room::Player, text);
    }
    scene.settle();
    assert_eq!(disclosed(&scene), []);
    scene.thinker.score = engine::Score::Centipawns(-130);
    scene.play("e4 e5");
    scene.wait(seconds(30));
    assert_eq!((scene.times_said("1.3 pawns"), disclosed(&scene)), (1, vec![Disclosure::Help]));
}

#[test]
fn a_command_after_the_game_is_answered_where_the_server_passes_it_on_and_changes_nothing() {
    let mut scene = on_our_server(Some(9), |_| {});
    scene.play("e4 d5");
    scene.opponent(GameCommand::Resign);
    let ask = |scene: &mut Scene, text: &str| {
        let line = ChatLine { room: Room::Player, username: "Alice".to_owned(), text: text.to_owned() };
        let before = scene.said(Room::Player).len();
        scene.server.lines.push(wire::Event::TrapChat { game_id: id(GAME), line });
        scene.settle();
        scene.said(Room::Player)[before..].join(" ")
    };
    assert!(ask(&mut scene, "!why").starts_with("The pawn on d5"));
    for command in ["!hint", "!level 3", "!chess"] {
        assert!(ask(&mut scene, command).starts_with("This game is over"), "{command}");
    }
    assert_eq!(ask(&mut scene, "!level"), "I played at level 9 of 20.");
    assert!(!ask(&mut scene, "!help").contains("!hint"));
    scene.reboot();
    assert!(ask(&mut scene, "!why").starts_with("This game is over"));
}

#[test]
fn an_answer_that_waits_while_the_position_changes_is_worded_again() {
    let mut scene = Scene::greeted(|_| {});
    scene.mishaps.push((is_chat, Mishap::Fails(rate_limit(None))));
    scene.say("!why e4");
    scene.play("e4 a6");
    scene.wait(seconds(61));
    let heard = scene.table().visible_chat().into_iter().map(str::to_owned).collect::<Vec<_>>();
    let answers: Vec<_> = heard.iter().filter(|line| line.contains("on e4")).collect();
    assert!(matches!(answers[..], [answer] if answer.contains("pawn on e4")), "{heard:?}");
}
