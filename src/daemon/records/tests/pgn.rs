//! Stored games as PGN.

use super::*;

#[test]
fn pgn_puts_a_win_from_the_tables_in_words() {
    let [mut record, ..] = sample_games();
    record.plies[1].eval = Some(Eval::Centipawns(-24_990));
    let pgn = StoredGame { server: SERVER.into(), account: "TrapBot".into(), record }.pgn();
    assert!(pgn.replace('\n', " ").contains("{ White has a forced win. [%clk 0:03:00] }"), "{pgn}");
}

#[test]
fn pgn_gives_nobody_the_win_in_an_abandoned_game() {
    let [mut record, ..] = sample_games();
    (record.status, record.notes.left) = (Status::Resign, Some(ResignReason::Idle));
    let pgn = StoredGame { server: SERVER.into(), account: "TrapBot".into(), record }.pgn();
    assert!(pgn.contains("[Result \"*\"]") && pgn.contains("[Termination \"abandoned\"]"), "{pgn}");
}

#[test]
fn pgn_has_both_results_clocks_and_scores_from_whites_side() {
    let [mate, orthodox, unfinished] = sample_games()
        .map(|record| StoredGame { server: SERVER.into(), account: "TrapBot".into(), record }.pgn());
    for (pgn, text) in [
        (&mate, "[White \"Wren\"]\n[Black \"TrapBot\"]\n[Result \"1-0\"]"),
        (&mate, "[TimeControl \"180+2\"]"),
        (&mate, "Nf6 { [%eval -0.25] [%clk 0:03:00] }"),
        (&mate, "{ [%eval #1] [%clk 0:01:05] } 3. Nd6# 1-0"),
        (&orthodox, r#"[Black "\"] {x} \\ [Result \"0-1"]"#),
        (&orthodox, "[TrapResult \"*\"]"),
        (&orthodox, "Ordinary chess from here. }"),
        (&unfinished, "30. O-O O-O-O *"),
    ] {
        assert!(pgn.replace('\n', " ").contains(&text.replace('\n', " ")), "{text} in {pgn}");
    }
}
