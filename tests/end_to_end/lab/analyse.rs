//! `analyse`, and how the commands take pasted games.

use serde_json::Value;

use crate::support::{Home, run_with_input};

const GAMES: &str = "[White \"Zoë\"]\r\n[Black \"Bob\"]\r\n\r\n1. Nc3 Nf6 (1... e6) 2. Ne4 a6 3. Nd6# 1-0\r\n\r\n\
    [White \"Cy\"]\r\n[Black \"Di\"]\r\n\r\n1. e4 Ke6 *\r\n\r\n\
    [FEN \"6k1/5ppp/8/8/8/8/5PPP/3R2K1 w KQkq - 0 1\"]\r\n\r\n1. Rd8# 1-0\r\n";

#[test]
fn each_game_gets_a_line_of_json_and_a_bad_one_is_named() {
    let home = Home::new();
    home.write("latin.pgn", GAMES.chars().map(|letter| letter as u8).collect::<Vec<_>>());
    let output = home.run(["analyze", "latin.pgn", "--json", "--nodes", "50"]).exits_with(1);
    let games: Vec<Value> = output.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!([&games[0]["tags"]["White"], &games[0]["plies"][3]["judgement"]], ["Zoë", "blunder"]);
    assert_eq!([&games[1]["plies"][0]["uci"], &games[1]["plies"][0]["best"]], ["d1d8", "d1d8"]);
    for told in ["game 2 (Cy - Di), line 9: move 1...", "note: game 3: the FEN's castling", "1 of 3 games"] {
        assert!(output.stderr.contains(told), "{}", output.stderr);
    }
}

#[test]
fn annotated_pgn_comes_from_stdin_or_a_position_and_is_read_again() {
    let home = Home::new();
    let analyse = |flags: &[&str], input: &str| {
        run_with_input(home.command([&["analyse", "--nodes", "50"], flags].concat()), input)
    };
    let pgn = analyse(&[], "1. Nc3 Nf6 2. Ne4 a6 3. Nd6").success().stdout;
    assert!(pgn.contains("a6 $4") && pgn.contains("cannot be captured"), "{pgn}");
    assert!(home.run(["explain", &pgn]).success().stdout.contains("White wins by checkmate"));
    assert!(analyse(&["--fen", "6k1/5ppp/8/8/8/8/8/3R2K1 w"], "").success().stdout.contains("Rd8# is mate"));
    assert!(analyse(&[], "").exits_with(1).stderr.contains("no game"));
}

#[test]
fn explain_takes_a_file_and_one_of_its_games() {
    let home = Home::new();
    home.write("games.pgn", GAMES);
    assert!(home.run(["explain", "games.pgn"]).success().stderr.contains("first of several"));
    assert!(home.run(["explain", "games.pgn", "--game", "3"]).success().stdout.contains("3R2k1/5ppp"));
    assert!(home.run(["explain", "--game", "2"]).exits_with(1).stderr.contains("no game 2"));
    assert!(home.run(["explain", "missing.pgn"]).exits_with(1).stderr.contains("cannot read missing.pgn"));
}

#[test]
fn a_review_says_that_it_stops_at_a_null_move_and_keeps_the_rest_of_the_game() {
    let home = Home::new();
    home.write("null.pgn", "1. e4 e5 2. Qh5 Z0 3. Qxe5+ 1-0 {Black lost on time}\n");
    let note = "the game stops at the null move 2... Z0";
    let output = home.run(["analyse", "null.pgn", "--nodes", "50"]).success();
    let end = "2... -- { The review stops at this null move. } 3. Qxe5+ { Black lost on time } 1-0";
    assert!(output.stdout.trim_end().replace('\n', " ").ends_with(end), "{}", output.stdout);
    assert!(output.stderr.contains(note), "{}", output.stderr);
    home.write("reviewed.pgn", &output.stdout);
    assert_eq!(home.run(["analyse", "reviewed.pgn", "--nodes", "50"]).success().stdout, output.stdout);

    let json = home.run(["analyse", "null.pgn", "--nodes", "50", "--json"]).success().stdout;
    let game: Value = serde_json::from_str(&json).unwrap();
    assert_eq!((game["plies"].as_array().unwrap().len(), &game["tags"]["Result"]), (3, &Value::from("1-0")));
    assert!(game["notes"][0].as_str().unwrap().starts_with(note), "{game}");
    let explained = home.run(["explain", "null.pgn"]).success();
    assert!(explained.stderr.contains(note) && explained.stdout.contains("Black to move"));
}

#[test]
fn every_command_that_takes_a_position_takes_epd() {
    let (home, epd) = (Home::new(), "6k1/5ppp/8/8/8/8/8/3R2K1 w - - wdl 2; hmvc 7; fmvn 30;");
    home.write("suite.epd", epd);
    let fen = "6k1/5ppp/8/8/8/8/8/3R2K1 w - - 7 30";
    for (args, expected) in [
        (&["explain", epd][..], fen),
        (&["explain", "--fen", epd], fen),
        (&["analyse", "--nodes", "10", "suite.epd"], fen),
        (&["lab", "perft", "1", "--fen", epd], "17\n"),
        (&["lab", "solve", "suite.epd"], "Rd8#"),
    ] {
        let output = home.run(args).success();
        assert!(output.stdout.contains(expected), "{args:?}: {}", output.stdout);
    }
}

#[cfg(unix)]
#[test]
fn under_the_name_trapchess_uci_the_binary_is_the_engine() {
    let home = Home::new();
    let link = home.path().join("trapchess-uci");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_trapchess"), &link).unwrap();
    assert!(run_with_input(std::process::Command::new(link), "uci\n").success().stdout.ends_with("uciok\n"));
}
