//! `lab ladder`, `caution`, `book`, `survey`, `solve` and `puzzles`, at the smallest sizes that show them working.

use std::fs;

use crate::support::{Finished, Home};

fn lab(home: &Home, arguments: &str) -> Finished {
    home.run(std::iter::once("lab").chain(arguments.split(' ')))
}

#[test]
fn a_resumed_ladder_equals_an_unbroken_one() {
    let home = Home::new();
    lab(&home, "ladder --levels 1-2 --games 2 --trials 0 --results ladder.json").success();
    let resumed =
        lab(&home, "ladder --levels 1,2 --games 4 --trials 1 --results ladder.json --chart ladder.svg");
    let unbroken = lab(&home, "ladder --levels 1-2 --games 4 --trials 1 -j 2").success();
    assert_eq!(resumed.success().stdout, unbroken.stdout);
    assert!(unbroken.stdout.contains("| 1, beginner | 4 |") && unbroken.stdout.contains("| 2 | 1 |"));
    assert_eq!(fs::read_to_string(home.path().join("ladder.svg")).unwrap().matches("<circle").count(), 2);

    let short =
        lab(&home, "ladder --levels 1 --games 0 --trials 0 --results ladder.json --check").exits_with(1);
    assert!(short.stderr.contains("level 1 has played under 200 games"), "{}", short.stderr);
}

#[test]
fn the_ladder_leaves_alone_a_file_that_is_not_of_this_run() {
    let home = Home::new();
    lab(&home, "ladder --levels 1 --games 2 --trials 0 --results ladder.json").success();
    home.write("notes.txt", "mine");
    for (file, cause) in
        [("ladder.json", "was measured with --seed 1"), ("notes.txt", "holds no ladder results")]
    {
        let before = fs::read(home.path().join(file)).unwrap();
        let refused = lab(&home, &format!("ladder --levels 1 --seed 2 --results {file}")).exits_with(1);
        assert!(refused.stderr.contains(cause), "{}", refused.stderr);
        assert_eq!(fs::read(home.path().join(file)).unwrap(), before);
    }
}

#[test]
fn caution_accounts_for_every_game() {
    let table = lab(&Home::new(), "caution --levels 7 --games 4").success().stdout;
    for caution in ["off", "on"] {
        let row = table.lines().find_map(|line| line.strip_prefix(&format!("| 7 | {caution} |"))).unwrap();
        let counts: Vec<u32> = row.split('|').filter_map(|cell| cell.trim().parse().ok()).collect();
        assert!(counts[0] + counts[1] == 4 && counts[1] > 0 && counts[2] <= counts[1], "{table}");
    }
}

#[test]
fn a_book_answers_every_first_move_whatever_the_threads() {
    let book = |options| lab(&Home::new(), options).success().stdout;
    let made = book("book --positions 22 --nodes 20");
    assert!(made.contains(" Nc3: ") && made.lines().count() == 22, "{made}");
    assert_eq!(book("book --positions 22 --nodes 20 -j 3"), made);
}

#[test]
fn tuned_numbers_are_the_same_whatever_the_threads_and_a_match_takes_them() {
    let tune = |options| lab(&Home::new(), options).success().stdout;
    let tuned = tune("tune --games 4 --nodes 20");
    assert_eq!(tune("tune --games 4 --nodes 20 -j 2"), tuned);
    let setting = tuned.lines().find(|line| line.starts_with("razor_margin=")).unwrap();
    lab(&Home::new(), &format!("match level:20 random --games 2 --nodes 20 --first-option {setting}"))
        .success();
}

#[test]
fn a_survey_reports_on_the_games_that_it_saves() {
    let home = Home::new();
    let tables = lab(&home, "survey --rules final --games 2 --odds-games 2 --nodes 10 --pgn games.pgn")
        .success()
        .stdout;
    let pgn = fs::read_to_string(home.path().join("games.pgn")).unwrap();
    let wins = format!("| White wins | {}.0% |", 50 * pgn.matches("[Result \"1-0\"]").count());
    assert_eq!(pgn.matches("[Event ").count(), 2);
    assert!(["| Games | 2 |", &wins, "| queen |"].iter().all(|row| tables.contains(row)), "{tables}");
}

#[test]
fn solve_proves_a_mate_or_says_that_it_could_not() {
    let home = Home::new();
    let proved = lab(&home, "solve --rules original --within 3 --proof proof.tsv 1.e4 e5").success().stdout;
    assert!(
        proved.starts_with("Proved: White mates in at most ") && proved.contains("Main line: 2. "),
        "{proved}"
    );
    let proof = fs::read_to_string(home.path().join("proof.tsv")).unwrap();
    assert!(proof.contains("rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w"), "{proof}");
    let unproved = lab(&home, "solve --winner black --nodes 1000").exits_with(1);
    assert!(unproved.stderr.contains("no proof that Black mates"), "{}", unproved.stderr);
}

#[test]
fn puzzles_are_proved_from_a_file_that_windows_has_saved() {
    let home = Home::new();
    let mut lines = include_str!("../../../src/analysis/puzzle/puzzles.txt").lines();
    let mate_in_one = lines.find(|line| line.split(' ').nth(2) == Some("1")).unwrap();
    home.write("puzzles.txt", format!("\u{feff}# Mine\r\n{mate_in_one}\r\n"));
    assert!(home.run(["lab", "puzzles", "--prove", "puzzles.txt"]).success().stdout.starts_with("Proved"));
}
