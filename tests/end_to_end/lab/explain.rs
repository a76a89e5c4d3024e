//! `explain`, `lab perft` and `uci`: the commands that answer questions about a position.

use serde_json::{Value, json};

use crate::support::{Home, run_with_input};

#[test]
fn explain_draws_the_board_and_gives_the_reasons() {
    let text = Home::new().run(["explain", "1.", "Nc3", "Nf6", "2.Ne4"]).success().stdout;
    for part in [
        "4  .  .  .  .  N  .  .  .\n",
        "8 [r] n [b][q] k [b] .  r\n",
        "Black to move",
        "the rook on a8 is trapped: it has no move",
        "Nxe4: the knight on e4 isn't trapped: it can go to",
    ] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn explain_gives_status_moves_and_trapped_pieces_as_json() {
    let explain = |arguments: &[&str]| -> Value {
        serde_json::from_str(&Home::new().run([&["explain", "--json"], arguments].concat()).success().stdout)
            .unwrap()
    };
    let check = explain(&["1. Nc3 Nf6 2. Ne4 d5", "e4d6"]);
    assert_eq!((&check["status"], &check["legal"]), (&json!("check"), &json!(["e8d7"])));
    assert_eq!(check["forbidden"].as_array().unwrap().len(), 3);
    assert_eq!(explain(&["Nc3 Nf6 Ne4 a6 Nd6"])["status"], "checkmate");
    assert_eq!(explain(&["--rules", "Orthodox", "Nc3 Nf6 Ne4 a6 Nd6"])["status"], "check");
    assert_eq!(explain(&["--fen", "3R4/8/8/3p4/8/7k/8/K7 w"])["trapped"], json!(["d5"]));
    assert_eq!(explain(&["--fen", "8/8/8/8/8/7k/8/K7 w"])["status"], "draw");
}

#[test]
fn explain_follows_the_configured_rules_unless_told_others() {
    let home = Home::new();
    home.write("trapchess.toml", "rules = \"original\"");
    assert!(home.run(["explain"]).success().stdout.contains("Under the original rules"));
    assert!(home.run(["explain", "--rules", "final"]).success().stdout.contains("Under the final rules"));
}

#[test]
fn explain_names_what_is_wrong_with_its_input() {
    for (arguments, code, cause) in [
        (&["Nc3 Nf6 Ne4 Nxe4"][..], 1, "ply 4: Nxe4 is forbidden, because the knight on e4"),
        (&["e4", "e4"], 1, "ply 2"),
        (&["--fen", "8/8/8 w"], 1, "3 ranks"),
        (&["--rules", "atomic"], 2, "use final"),
    ] {
        let failed = Home::new().run([&["explain"], arguments].concat()).exits_with(code);
        assert!(failed.stderr.contains(cause) && failed.stdout.is_empty(), "{}", failed.stderr);
    }
}

#[test]
fn perft_prints_the_count() {
    let home = Home::new();
    assert_eq!(home.run(["lab", "perft", "3"]).success().stdout, "8868\n");
    let divided = home.run(["lab", "perft", "3", "--rules", "orthodox", "--divide"]).success().stdout;
    assert!(divided.contains("e2e4: 600\n") && divided.ends_with("\n8902\n"), "{divided}");
}

#[test]
fn uci_finishes_a_search_that_was_piped_in() {
    let script = "uci\nposition startpos moves b1c3 g8f6 c3e4 a7a6\ngo depth 2\n";
    let output = run_with_input(Home::new().command(["uci"]), script).success().stdout;
    assert!(output.contains("uciok\n") && output.ends_with("bestmove e4d6\n"), "{output}");
}

/// Each character of these texts could become a token, and a token takes many times the memory of a character.
#[cfg(target_os = "linux")]
#[test]
fn a_huge_text_within_the_size_limit_is_refused_in_little_memory() {
    let home = Home::new();
    for (start, filler, mebibytes, error) in [
        ("1. e4", "!", 6, "is not a move"),
        ("1. e4 ", "! ", 60, "it is too long"),
        ("a", "/", 16, "is not a move"),
    ] {
        home.write("huge.pgn", start.to_owned() + &filler.repeat((mebibytes << 20) / filler.len()));
        let command = crate::support::limited("-v 262144", &home.command(["explain", "huge.pgn"]));
        let stderr = crate::support::run(command).exits_with(1).stderr;
        assert!(stderr.contains(error) && stderr.len() < 200, "{start}{filler}: {stderr:.200}");
    }
}
