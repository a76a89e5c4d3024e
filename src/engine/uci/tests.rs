//! Tests of the UCI protocol, by scripts and by interactive exchanges.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::thread;

/// The engine's whole output for a script of commands.
fn answers(script: impl AsRef<[u8]>) -> String {
    let mut output = Vec::new();
    super::run(b"setoption name Hash value 1\n".chain(script.as_ref()), &mut output, None).unwrap();
    String::from_utf8(output).unwrap()
}

fn best_moves(output: &str) -> Vec<&str> {
    output.lines().filter_map(|line| line.strip_prefix("bestmove ")?.split(' ').next()).collect()
}

/// For each step, sends its commands and reads output up to the line that starts with the expected text.
fn converse(steps: &[(&str, &str)]) -> Vec<String> {
    let ((commands, mut keyboard), (screen, output)) = (io::pipe().unwrap(), io::pipe().unwrap());
    let engine = thread::spawn(move || super::run(BufReader::new(commands), output, None));
    let mut lines = BufReader::new(screen).lines().map(Result::unwrap);
    let mut heard = Vec::new();
    for (commands, answer) in steps {
        writeln!(keyboard, "{commands}").unwrap();
        let mut text = String::new();
        while !text.lines().last().is_some_and(|line| line.starts_with(answer)) {
            text += &(lines.next().unwrap() + "\n");
        }
        heard.push(text);
    }
    drop(keyboard);
    assert_eq!(lines.filter(|line| line.starts_with("bestmove")).count(), 0);
    engine.join().unwrap().unwrap();
    heard
}

#[test]
fn it_declares_its_options() {
    let output = answers("uci\nisready\n");
    for name in ["Hash", "Threads", "MultiPV", "Ponder", "Move Overhead", "Rules", "Difficulty", "Seed"] {
        assert!(output.contains(&format!("option name {name} type")), "{output}");
    }
    assert!(output.contains("Difficulty type spin default 20 min 1 max 20"), "{output}");
    assert!(output.ends_with("uciok\nreadyok\n"), "{output}");
}

#[test]
fn perft_follows_the_rules_option_even_after_the_position() {
    let output =
        answers("position startpos\ngo perft 3\nsetoption name rules value Orthodox\ngo perft 3\nquit\n");
    assert!(
        output.contains("\nNodes searched: 8868\n") && output.ends_with("Nodes searched: 8902\n"),
        "{output}"
    );
}

#[test]
fn every_limit_ends_the_search_with_the_mate() {
    for limit in
        ["depth 2", "nodes 500", "mate 1", "movetime 60000", "wtime 900000 btime 1 winc 9 movestogo 2"]
    {
        let output = answers(format!("position startpos moves b1c3 g8f6 c3e4 a7a6\ngo {limit}\n"));
        assert!(output.contains("score mate 1 "), "{limit}: {output}");
        assert_eq!(best_moves(&output), ["e4d6"], "{limit}");
    }
}

#[test]
fn a_search_for_a_mate_that_is_not_there_ends() {
    let heard = converse(&[("position fen 4k3/8/8/p7/P7/8/P7/K7 w\ngo mate 1", "bestmove")]);
    assert!(heard[0].contains("info depth 8 ") && !heard[0].contains("info depth 9 "), "{heard:?}");
}

#[test]
fn a_fraction_is_read_and_an_unreadable_limit_still_gets_a_move() {
    let heard = converse(&[("go movetime 1.5", "bestmove"), ("go depth five", "bestmove")]);
    assert!(!heard[0].contains("error") && heard[1].contains("`go depth` needs a number"), "{heard:?}");
}

#[test]
fn a_clock_that_has_run_out_still_gets_a_move() {
    assert_eq!(best_moves(&answers("go wtime -20 btime 0 searchmoves a2a3\n")), ["a2a3"]);
}

#[test]
fn multipv_ranks_the_searchmoves() {
    let output = answers("setoption name MultiPV value 3\ngo searchmoves a2a3 h2h4 depth 2\n");
    assert!(output.contains("multipv 2") && !output.contains("multipv 3"), "{output}");
    assert!(matches!(best_moves(&output)[..], ["a2a3" | "h2h4"]), "{output}");
}

#[test]
fn searchmoves_with_no_legal_move_gets_the_reason_and_no_other_move() {
    for level in [1, 20] {
        let start = format!("setoption name Difficulty value {level}\nposition startpos moves e2e4 d7d5\n");
        for (text, reason) in [("e4d5", "isn't trapped"), ("e4e6", "not possible"), ("x", "not a move")] {
            let output = answers(format!("{start}go depth 2 searchmoves {text}\n"));
            assert!(output.contains(reason) && !output.contains("score"), "{output}");
            assert_eq!(best_moves(&output), ["0000"], "{output}");
        }
        assert_eq!(best_moves(&answers(format!("{start}go depth 2 searchmoves e4d5 h2h3\n"))), ["h2h3"]);
    }
    let heard = converse(&[("go infinite searchmoves e2e5\nisready", "readyok"), ("stop", "bestmove 0000")]);
    assert!(!heard[0].contains("bestmove"), "{heard:?}");
}

#[test]
fn a_position_may_be_a_line_of_epd() {
    let epd = "6k1/5ppp/8/8/8/8/5PPP/3R2K1 w - - wdl 2; c1 \"two moves win\";";
    let output = answers(format!("position fen {epd} moves h2h3 g8h8\ngo depth 2\n"));
    assert!(!output.contains("info string"), "{output}");
    assert_eq!(best_moves(&output), ["d1d8"]);
}

#[test]
fn a_finished_game_gets_the_null_move() {
    let output = answers("position startpos moves b1c3 g8f6 c3e4 a7a6 e4d6\ngo depth 3\n");
    assert_eq!(output, "info depth 0 score mate 0\nbestmove 0000\n");
}

#[test]
fn a_forbidden_capture_is_named_and_turns_the_game_orthodox() {
    let output = answers("position startpos moves b1c3 g8f6 c3e4 f6e4 g1f3 a7a6 f3g5\ngo perft 1\n");
    assert!(output.contains("ply 4 is forbidden") && output.contains("e4g5: 1"), "{output}");
}

#[test]
fn a_seed_makes_a_low_level_repeatable_and_none_varies_it() {
    let openings = |seed| {
        let games = "ucinewgame\ngo\n".repeat(12);
        let output =
            answers(format!("setoption name Difficulty value 1\nsetoption name Seed value {seed}\n{games}"));
        best_moves(&output).into_iter().collect::<std::collections::BTreeSet<_>>().len()
    };
    assert_eq!(openings(7), 1);
    assert!(openings(0) > 1);
}

#[test]
fn infinite_and_ponder_keep_their_answer_until_released() {
    for (go, release) in
        [("go infinite depth 1", "stop"), ("go ponder depth 1 wtime 50 btime 50", "ponderhit")]
    {
        let heard = converse(&[(go, "info depth 1"), ("isready", "readyok"), (release, "bestmove")]);
        assert!(!heard[1].contains("bestmove"), "{heard:?}");
    }
}

#[test]
fn ponderhit_starts_the_clock_and_stop_reaches_queued_searches() {
    converse(&[("go ponder movetime 1", "info depth 2"), ("ponderhit", "bestmove")]);
    converse(&[("go depth 99\ngo depth 99\nisready", "readyok"), ("stop", "bestmove"), ("", "bestmove")]);
}

#[test]
fn the_end_of_input_stops_an_endless_search() {
    assert_eq!(best_moves(&answers("go\ngo infinite\ngo ponder wtime 9000000\n")).len(), 3);
}

#[test]
fn a_bad_command_is_explained_and_changes_nothing() {
    for (command, cause) in [
        ("hello", "unknown command"),
        ("setoption Hash 3", "setoption name"),
        ("setoption name Hash value 0", "from 1 to"),
        ("setoption name Rules value atomic", "use final"),
        ("setoption name Difficulty value 21", "1 to 20"),
        ("setoption name Colour value red", "no option"),
        ("go perft 99", "at most"),
        ("go perft deep", "needs a number"),
        (&"x".repeat(1 << 20), "bytes"),
    ] {
        let output = answers(format!("position fen 4k3/8/8/8/8/8/8/K7 w\n{command}\ngo perft 1\n"));
        assert!(output.starts_with("info string error: ") && output.contains(cause), "{output}");
        assert!(output.ends_with("Nodes searched: 3\n"), "{output}");
    }
}

#[test]
fn a_refused_position_gets_no_move_until_a_good_one_comes() {
    for (command, cause) in [
        ("position", "position startpos"),
        ("position fen 8/8 w", "ranks"),
        ("position startpos moves e2e4 e7e4", "ply 2"),
        ("position startpos moves e2e4 0000", "null move"),
        ("position fen 4k3/8/8/8/8/8/8/K7 w - - id \"open moves a1a2", "position startpos"),
        (&format!("position startpos moves {}", "g1f3 g8f6 f3g1 f6g8 ".repeat(9_000)), "bytes"),
    ] {
        let output = answers(format!("{command}\ngo perft 1\ngo depth 1\nposition startpos\ngo depth 1\n"));
        assert!(output.starts_with("info string error: ") && output.contains(cause), "{output}");
        assert!(matches!(best_moves(&output)[..], ["0000", second] if second != "0000"), "{output}");
        assert!(!output.contains("Nodes searched"), "{output}");
    }
}

#[test]
fn a_position_is_repaired_with_a_note_and_may_have_variations() {
    let output = answers(
        "position fen 6k1/5ppp/8/8/8/8/5PPP/3R2K1 w KQkq - 0 1 moves 1. h3 (1. h4) Kh8\ngo depth 2\n",
    );
    assert!(output.starts_with("info string the FEN's castling rights KQkq were dropped"), "{output}");
    assert_eq!(best_moves(&output), ["d1d8"]);
}

/// The words after `name` in each line that has it.
fn fields<'a>(output: &'a str, name: &str) -> Vec<Vec<&'a str>> {
    output.lines().filter_map(|line| Some(line.split_once(name)?.1.split_whitespace().collect())).collect()
}

#[test]
fn lines_are_ranked_at_every_level_and_wherever_the_search_stops() {
    for (level, nodes) in [(20, 700), (20, 1_900), (20, 3_100), (20, 4_300), (9, 900), (12, 900)] {
        let options = format!("setoption name MultiPV value 4\nsetoption name Difficulty value {level}");
        let output = answers(format!("{options}\nposition startpos moves e2e3 e7e6\ngo nodes {nodes}\n"));
        let scores: Vec<i32> =
            fields(&output, " score cp ").iter().map(|words| words[0].parse().unwrap()).collect();
        assert!(
            !scores.is_empty() && scores.chunks(4).all(|four| four.is_sorted_by(|a, b| a >= b)),
            "{output}"
        );
    }
}

#[test]
fn a_lone_searchmove_is_searched_for_the_time_given() {
    let output = answers("go movetime 600000 depth 4 searchmoves g1f3\n");
    assert!(output.contains("info depth 4 "), "{output}");
}

#[test]
fn every_mate_comes_with_its_whole_line() {
    let rows = include_str!("../../../tests/rules/data/mates.tsv").lines().skip(1).step_by(9);
    let fens = rows.filter_map(|row| row.split('\t').next());
    let script: String =
        fens.map(|fen| format!("position fen {fen}\ngo nodes 30000\ngo depth 1\n")).collect();
    let output = answers(script);
    let mates = fields(&output, " score mate ");
    for words in &mates {
        let plies = words.iter().rev().take_while(|&&word| word != "pv").count() as i32;
        let moves: i32 = words[0].parse().unwrap();
        assert!(moves > 3 || plies == 2 * moves - 1, "{words:?}");
    }
    assert!(mates.len() > 10, "{output}");
}

#[test]
fn untidy_input_reads_like_the_clean_form() {
    let untidy = answers(b"\xef\xbb\xbfPOSITION  startpos\tmoves E2E4 \r\n\r\n\xff joho go perft 1");
    assert_eq!(untidy, answers("position startpos moves e2e4\ngo perft 1\n"));
}

#[test]
fn any_words_leave_it_answering() {
    const OPENERS: [&str; 8] = [
        "go",
        "go",
        "position",
        "position startpos moves",
        "position fen",
        "setoption name",
        "ponderhit",
        "",
    ];
    const WORDS: &str = "ucinewgame stop searchmoves ponder infinite wtime btime winc movestogo depth nodes mate \
        movetime name value MultiPV Rules Difficulty Seed original moves 0 1 -1 2 18446744073709551616 1e9 e2e4 \
        e7e5 e1g1 a7a8k 0000 4k3/8/8/8/8/8/8/R3K3 w Q - é \u{0} \u{1b}[0m";
    let words: Vec<&str> = WORDS.split(' ').collect();
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut script, mut searches) = (String::new(), 0);
    for _ in 0..1500 {
        let opener = rng.choice(OPENERS).unwrap();
        let rest: Vec<&str> = (0..rng.usize(..6)).map(|_| *rng.choice(&words).unwrap()).collect();
        script += &format!("{opener} {}\nstop\n", rest.join(" "));
        searches += usize::from(opener == "go");
    }
    let output = answers(script + "isready\n");
    assert_eq!(best_moves(&output).len(), searches);
    assert!(
        output
            .lines()
            .all(|line| ["info ", "bestmove ", "readyok"].iter().any(|start| line.starts_with(start)))
    );
    assert!(output.contains("readyok\n"));
}
