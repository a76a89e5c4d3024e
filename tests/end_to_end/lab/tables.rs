//! `lab tables`, and the commands that use what it makes.

use serde_json::{Value, json};

use crate::support::{Home, run_with_input};

fn home() -> Home {
    let home = Home::new();
    home.write("trapchess.toml", "state_dir = \"state\"");
    home
}

#[test]
fn a_run_keeps_what_is_whole_and_makes_the_rest() {
    let home = home();
    home.write("state/tables/orthodox/KRK.table", "TRAPEND1KRK orth");
    let tables = || home.run(["lab", "tables", "--rules", "orthodox", "krk", "-j", "2"]).success();
    let first = tables();
    assert!(first.stderr.contains("KRK.table, because it is cut short"), "{}", first.stderr);
    assert!(
        first.stdout.contains("White in 16") && first.stdout.contains("Made 1 and kept 0"),
        "{}",
        first.stdout
    );
    assert!(tables().stdout.contains("Made 0 and kept 1"));
    assert!(home.run(["lab", "tables", "KQRKR"]).exits_with(2).stderr.contains("three or four pieces"));
    assert!(home.run(["lab", "tables", "-j", "0"]).exits_with(2).stderr.contains("from 1 to 1024"));
}

#[cfg(unix)]
#[test]
fn a_service_can_read_the_tables_whatever_the_umask_of_their_maker() {
    use std::os::unix::fs::MetadataExt;

    let home = home();
    let command = home.command(["lab", "tables", "--rules", "orthodox", "KNK"]);
    run_with_input(crate::support::after("umask 077", &command), "").success();
    let paths = ["state", "state/tables", "state/tables/orthodox", "state/tables/orthodox/KNK.table"];
    let modes = paths.map(|path| home.path().join(path).metadata().unwrap().mode() & 0o777);
    assert_eq!(modes, [0o700, 0o755, 0o755, 0o644]);
}

#[test]
fn explain_gives_the_result_with_best_play() {
    let home = home();
    for (fen, words) in [
        ("8/8/8/4k3/8/8/8/KNN5 w", "With best play it is a draw.\n"),
        ("k7/8/1K6/8/8/8/8/7R w", "White mates in 1 move.\n\nBest moves:\n  Rh8#\n"),
        ("8/8/8/8/8/2k5/1R6/K7 w - - 70 80", "fifty-move rule, without which White would mate in 16 moves"),
        ("8/8/8/6k1/8/8/1P4K1/8 w - - 60 80", "White wins, by a capture or pawn move in time"),
        ("8/8/8/4k3/8/8/8/KBN5 w", "`trapchess lab tables --rules final KBNK`"),
    ] {
        let text = home.run(["explain", "--fen", fen]).success().stdout;
        assert!(text.contains(words), "{text}");
    }
    let printed = home.run(["explain", "--json", "--fen", "k7/8/1K6/8/8/8/8/7R b"]).success().stdout;
    let ending = &serde_json::from_str::<Value>(&printed).unwrap()["ending"];
    assert_eq!(
        (&ending["result"], &ending["mate"], &ending["best"]),
        (&json!("loss"), &json!(-1), &json!(["a8b8"]))
    );
}

#[test]
fn a_damaged_table_is_named_and_done_without() {
    let (home, fen) = (home(), "8/8/8/4k3/8/8/8/KBN5 w");
    home.write("state/tables/final/KBNK.table", "not a table");
    let refusal = "KBNK.table is refused, because it is no table";
    assert!(home.run(["explain", "--fen", fen]).success().stderr.contains(refusal));
    let review = run_with_input(home.command(["analyse", "--nodes", "10", "--fen", fen]), "").success();
    assert_eq!(review.stderr.matches(refusal).count(), 1, "{}", review.stderr);
    let script = format!("position fen {fen}\ngo depth 2\n");
    let output = run_with_input(home.command(["uci"]), &script).success().stdout;
    assert!(output.contains(refusal) && !output.contains("bestmove 0000"), "{output}");
}
