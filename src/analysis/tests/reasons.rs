//! Tests of the explanations of bad and good moves, on given lines and without a search.

use super::tree;
use crate::analysis::cause::BadMove;
use crate::analysis::purpose;
use crate::analysis::reason::{Reason, ReasonKind};
use crate::engine::{Control, Score};
use crate::rules::{Game, Position, Rules};

/// The reason given for the first move of `played`. The rest of `played` is its refutation.
fn reason(fen: &str, played: &str, better: &str) -> Reason {
    let [played, better] = [played, better].map(|line| tree(&format!("{fen} {line}")).game());
    assert!([&played, &better].iter().all(|game| game.forbidden_capture().is_none()), "{fen}");
    let score = Score::Centipawns(0);
    let bad_move = BadMove {
        position: played.start(),
        played: played.moves(),
        score,
        best: better.moves(),
        best_score: score,
    };
    bad_move.reason(&bad_move.cause(&Control::new()), &Control::new())
}

#[test]
fn lines_that_stop_in_the_middle_of_an_exchange_get_a_reason() {
    let (mut rng, stopped) = (fastrand::Rng::with_seed(1), Control::new());
    stopped.stop();
    // Captures are preferred, so that most lines have some.
    let mut line = |start: &Position, plies: usize| {
        let mut game = Game::new(start.clone());
        while game.len() < plies && game.outcome().is_none() {
            let moves = game.position().legal_moves();
            let capture =
                (0..12).filter_map(|_| rng.choice(&moves)).find(|&&mv| game.position().is_noisy(mv));
            game.push(*capture.or(rng.choice(&moves)).unwrap()).unwrap();
        }
        game
    };
    let mut kinds = Vec::new();
    for case in 0..1_500 {
        let position = line(&Position::start(Rules::Final), 10 + case % 30).position().clone();
        let (played, best) = (line(&position, 2 + case % 3), line(&position, 1 + case % 4));
        if played.is_empty() {
            continue;
        }
        let score = Score::Centipawns(0);
        let bad_move = BadMove {
            position: &position,
            played: played.moves(),
            score,
            best: best.moves(),
            best_score: score,
        };
        kinds.push(bad_move.reason(&bad_move.cause(&stopped), &stopped).kind);
    }
    for kind in
        [ReasonKind::LosesPiece, ReasonKind::MissesCapture, ReasonKind::BadTrade, ReasonKind::LosesMaterial]
    {
        assert!(kinds.contains(&kind), "{kind:?}");
    }
}

#[test]
fn an_exchange_is_not_called_a_loss() {
    let queens = "3qk3/8/8/8/8/8/P7/3QK3 w";
    // The line ends before the king takes back.
    assert_eq!(reason(queens, "a3 Qxd1+", "Qe2+").kind, ReasonKind::Other);
    assert_eq!(reason(queens, "Kf2 Qxd1", "Qe2+").kind, ReasonKind::LosesPiece);
    let and_a_pawn = reason("3qk3/3b4/8/p7/P7/8/8/3QK3 w", "Qd2 Bxa4 Qxd8+ Kxd8 Kd2", "Qe2+");
    assert!(and_a_pawn.text.contains("pawn") && !and_a_pawn.text.contains("queen"), "{and_a_pawn:?}");

    let game =
        tree("[TrapRules \"orthodox\"] 1. Nc3 e6 2. Nb5 Nf6 3. d4 Nc6 4. Bg5 a6 5. Nxc7+ Qxc7 6. Bxf6 gxf6")
            .game();
    let text = purpose(&game.positions()[9], Score::Centipawns(0), &game.moves()[9..], &Control::new());
    assert_eq!(text, "Qxc7 wins the knight on c7.");
}

#[test]
fn reasons_speak_of_escapes_traps_and_checks() {
    for (fen, played, better, kind, words) in [
        (
            "7k/1b6/8/8/8/6P1/8/4K2N w",
            "Kf2 Bxh1",
            "Nf2",
            ReasonKind::LastEscape,
            "knight's last escape: from h1 it could go to f2",
        ),
        (
            "7k/1b6/8/8/8/6P1/5P2/4K2N w",
            "Kd2 Bxh1",
            "f3",
            ReasonKind::LosesPiece,
            "leaves the knight on h1 trapped",
        ),
        (
            "7k/8/8/2p5/8/8/8/3QK3 w",
            "Qd4+ cxd4",
            "Kf2",
            ReasonKind::LosesPiece,
            "a queen can be taken even when she isn't trapped",
        ),
        ("2b4k/8/8/8/8/6P1/P4P2/4K2N b", "Bb7 a3 Bxh1", "Kg7", ReasonKind::Other, "show no single cause"),
        (
            "7k/1b6/8/8/8/6P1/5P2/4K2N b",
            "Kg7 f3",
            "Bxh1",
            ReasonKind::MissesCapture,
            "wins the knight on h1: it is trapped",
        ),
        ("7k/8/8/2n5/8/8/2P5/4K3 w", "c3 Nd3+", "Kf1", ReasonKind::AllowsOutpost, "brings a knight to d3"),
        (
            "7k/8/8/2n5/8/8/P1P5/4K3 w",
            "a3 Nd3+",
            "Kf1",
            ReasonKind::UncapturableCheck,
            "the knight on d3 isn't trapped",
        ),
        ("7k/8/6K1/8/8/8/8/5Q2 w", "Qf7", "Kh6", ReasonKind::Stalemate, "draws by stalemate"),
    ] {
        let reason = reason(fen, played, better);
        assert!(reason.kind == kind && reason.text.contains(words), "{played}: {reason:?}");
    }
}

#[test]
fn the_largest_difference_between_the_lines_is_named() {
    let fen = "1r2k3/pppb1pp1/5q2/3p3r/PB2BN2/1PPnP3/3R2pP/1K1R4 w";
    let promotes = reason(fen, "Be7 g1=R Bg2 Re1 Bxf6 Rxd1+ Kc2 Rc1+ Kxd3", "Bxg2 b5 e4 Rb6 e5 Qh6 Ne6 Rd6");
    assert_eq!(
        promotes.text,
        "This allows 1... g1=R, which promotes a pawn on g1. In pieces, White gets a knight and a queen for two \
         rooks after this move, and stays even in the best line."
    );

    // Both lines take the knight, so that is not what the move misses.
    let both = reason("7k/1b6/8/8/8/6P1/P4P2/4K2N b", "Kg7 a3 Bxh1", "Bxh1");
    assert!(!both.text.contains("knight"), "{both:?}");
}

#[test]
fn what_the_other_line_has_too_is_not_given_as_the_reason() {
    for (fen, played, better, unsaid) in [
        (
            "8/1b6/1kp1N3/1p3p2/1RnP4/1R6/4K3/q7 b",
            "Qa2+ Rb2 Qa8 Rxb5+ Ka7",
            "c5 Rxb5+ Kc6",
            "cannot be captured",
        ),
        (
            "5r2/1ppk4/3pbB1p/rn1N3P/2Bb2p1/6P1/5P1K/q1R1R3 b",
            "Qb2 Re2 Qa3",
            "Ra2 Rxa1",
            "threatens to take the queen",
        ),
        (
            "r1bq1rk1/pppp3p/2n2n2/4pB2/Pb1P1Np1/2N1P3/1PP2PPP/R1BQ1RK1 b",
            "d5 Bxc8 Nxd4 Bxg4 Ne4",
            "Nxd4 Be6+ Kh8 Ne4 d5 Bxc8 Qxc8 g3",
            "wins the pawn",
        ),
        (
            "r1Bqk2r/ppp2pp1/2n4p/3pp1P1/3Pn2P/2b2N2/PPP1PP2/R1BQ1K1R b kq",
            "Bxd4 Nxe5 hxg5 Bd7+ Kf8 Be3 Nd2+ Kg2 Bxe3",
            "Ng3+ Kg1 Nf5 Bd7+ Kxd7 e4 Ncxd4 Qd3",
            "wins the bishop",
        ),
        (
            "3k1r2/pp4rR/3bb3/2pnN2Q/3n2P1/2BP1N2/PP1KPPP1/R4B2 b",
            "Nf6 Ba5+ Kc8",
            "Rh8 Rc1 Rhxh7 Qxh7 Rxh7 g3",
            "for a rook",
        ),
        (
            "8/7R/8/4k3/3b4/r2p4/3K4/8 w",
            "Rh5+ Ke4 Rh4+ Kd5 Rh1",
            "Rh3 Ke4 Re3+ Kf4 Rxd3 Ra2+ Ke1",
            "gives check",
        ),
        (
            "1r1q1k1r/pp3ppp/2Bbp3/5b2/1P2n3/P1N1PN2/R1PP1PPP/2BQK2R w K",
            "Bd5 h5 h4 Rc8 Ne5 Ng5",
            "Ne5 h5 h4 Bc5 Rh3",
            "toward the centre",
        ),
    ] {
        let reason = reason(fen, played, better);
        assert!(!format!("{reason:?}").contains(unsaid), "{reason:?}");
    }
    // A sacrifice just beyond the moves that are shown does not hide the knight that is won before it.
    let fen = "3q1rk1/1p2pp1p/4N3/r1Bpn3/4nRb1/2PBP3/P1QP2PP/R5K1 b";
    let missed = reason(fen, "Nf6 Rf5 Nf3+ Kh1 Ne4 g3", "Nf3+ Kf1 fxe6 Rf6 Nd4 Kg1 Kg7 Rg6+ Kxg6 Bxe4+ Kg7");
    assert!(missed.text.contains("the knight on e6"), "{missed:?}");

    // Both lines take the bishop, but the played one gives a rook for it.
    let fen = "r7/1ppk1r2/1b1pbB1p/pP1N3P/3P2p1/RB1PRnP1/5PK1/8 b";
    let paid = reason(fen, "Nxd4 Re4 Ne2 Bd4 Rxf2+ Kxf2 Nxd4 Nf6+", "Rxf6 Re5 Ne1+ Kg1");
    assert!(paid.text.contains("1... Rxf6 won it. In pieces, Black"), "{paid:?}");
}

#[test]
fn material_is_named_as_the_lines_show_it() {
    for (fen, played, better, words) in [
        // The rook is traded for the bishop, and it is the knight that is lost.
        (
            "4kr2/6R1/5n2/P1BpKB2/1n6/8/3P4/5r2 b",
            "Nc6+ Kd6 Rg8 Kxc6 Rc1 a6 Rxc5+ Kxc5 Nd7+",
            "Nd7+ Kd6 Rf6+ Kc7",
            "This loses the knight on c6",
        ),
        // Both lines lose the queen, but only the best one gets a knight for her.
        (
            "r2q2k1/1pp1ppbp/p6Q/3p1bP1/3nnP2/2NBP3/PPP4P/R1B2RK1 w",
            "Qh4 Nf3+ Kh1 Nxh4 h3 Be5",
            "exd4 Bxh6 Rf3 Bxg5 Rg3",
            "In pieces, White loses a queen after this move, and gets a knight for a queen in the best line.",
        ),
        // The queen is traded for the bishop, so the knight is the loss.
        (
            "r2qkb1r/ppp1pppp/2n1bn2/1B1p4/4P3/P1N2N1P/1PPP1PP1/R1BQK2R b KQkq",
            "dxe4 Bxc6+ Qd7 Bxd7+ Kxd7 Ne5+ Kc8 Nxe4 Bc4",
            "Bd7 exd5 e6 d4",
            "This leaves the knight on c6 trapped",
        ),
        // Both lines give the queen for the knight, and only one wins White's queen.
        (
            "4k2r/2p2pp1/p1Nb4/1r3bqp/1P1PnN2/P2QP2P/2PB1PP1/R4RK1 b k",
            "O-O Bc3 Bxh3 Ne5 Bg4 d5 Qxf4 exf4 Rd8",
            "Nc3 Ne5 Qxf4 exf4 Bxd3 Rae1 Be4 d5",
            "Black gets a knight for a queen after this move, and gains a knight in the best line.",
        ),
        (
            "r2k3B/p3pp1p/p2pbn1b/2P5/3nP1pP/3P1N2/P1P2PP1/1R1QKB1R b K",
            "Nd7 Rb8+ Kc7 Rxa8 Nxc5 Be2 Nxe4 Qb1 Nxc2+",
            "Nxe4 Ng5 Rb8 Qd2",
            "This allows Rb8+, which wins the rook on a8",
        ),
        ("R7/4P3/2K5/8/8/2k1r3/8/8 w", "e8=Q Rxe8 Kd5", "Kd7 Rd3+ Kc7", "This loses the queen on e8"),
        (
            "r3kb1r/pbpp1ppp/1p6/1P1n3q/3NnPRQ/P1N1P3/4K1P1/R1B2B2 b kq",
            "Qxh4 Rxh4 h5 a4",
            "Qxg4+ Qxg4 h5 Qh4",
            "Black stays even after this move, and gets a rook for a queen in the best line.",
        ),
        // The pin wins the queen, and the later check by the knight has no part in that.
        (
            "r1bqkb1r/p1pppppp/np6/4P3/3PnP2/2N5/PPP3PP/R1BQKBNR b KQkq",
            "d5 Bb5+ Qd7 Nxe4 Nc5 Nf6+ Kd8 Bxd7 h5",
            "Nd6 Nd5 e6",
            "a queen can be taken even when she isn't trapped. In pieces, Black loses a knight and a queen after this move",
        ),
        (
            "r1b1k2r/ppp1ppbp/5qp1/1P1pn3/P2P4/BBP1nN2/3Q1PPP/RN2K2R b KQkq",
            "N5c4 Bd6 Nc2+ Kd1 Nxd4 a5 Bg4 Bxc4 Bxf3+ Kc1 Nb3+ Kc2 Nxd2",
            "Nd3+ Ke2 Nc1+ Ke1 Nxb3 c4 Qf4 Nc3",
            "This misses a chance to trap the bishop on b3",
        ),
        (
            "r1bqkb1r/pp2pppp/2n2n2/3p4/Q4P2/2N5/PPP1P1PP/R1B1KBNR w KQkq",
            "Nf3 Bd7",
            "Qxc6+ bxc6 e4",
            "This misses 1. Qxc6+ bxc6, which gives up the queen for a knight.",
        ),
        (
            "r1b2k2/2p1q3/1p2B3/p1B2rN1/4N3/P1n5/1P3P2/R4K2 w",
            "Bxe7+ Kxe7 f4 Bb7",
            "Rd1 Nd5 Bd7",
            "wins the queen on e7 for a bishop, by 1. Bxe7+, but the engine prefers",
        ),
        (
            "8/p7/1p3k2/2b5/1n6/3p2RP/PP1P3K/1RB3r1 w",
            "Rf3+ Kg5 b3 Be3 h4+ Kg4 Rg3+ Kxh4 Rg8",
            "b3 Kf5",
            "This loses the pawn on h3",
        ),
    ] {
        let reason = reason(fen, played, better);
        assert!(reason.text.contains(words), "{played}: {reason:?}");
    }
}

#[test]
fn a_threat_that_arises_by_chance_or_is_ignored_is_not_the_reason() {
    for (fen, played, better) in [
        ("r5k1/2p3p1/1p5p/p3r3/1b1PNn2/4RB2/5K1P/1R6 b", "Rf5 Rc3 Bc5", "a4 Nf6+ Kf7 Ne4 a3"),
        ("r1bqkbnr/pppppppp/n7/8/4P3/8/PPPP1PPP/RNBQKBNR w KQkq", "Qh5 Nb4 d4 Nf6 Bd3 b6", "Bb5 e5 Nc3 Nb4"),
    ] {
        let reason = reason(fen, played, better);
        assert!(!reason.text.contains("threatens to take"), "{played}: {reason:?}");
    }
}

#[test]
fn a_reply_is_not_blamed_for_squares_that_the_king_already_lacked() {
    assert_eq!(reason("", "a3 e5 h3", "e3 d5").text, "This leaves the king on e1 with no flight square.");
}

#[test]
fn a_repetition_and_a_wasted_move_are_named() {
    let checks = "r1bqkbnr/pppp1p1p/8/4p1p1/7P/BPN1P3/P1nPKPP1/R2Q1BNR b kq";
    let missed = reason(checks, "Nb4 d4 Nf6", "Nd4+ Ke1 Nc2+ Ke2");
    assert!(
        missed.text.ends_with("3. Ke2, which repeats the position, and so leads to a draw."),
        "{missed:?}"
    );

    // A perpetual check matters more than the rook that the best line wins.
    let fen = "3r2k1/1bR2ppp/3Bpn2/4N3/2P1N3/1rnB4/3P1PPP/5RK1 w";
    assert_eq!(reason(fen, "Rxf7 Ne2+ Kh1 Ng3+ Kg1 Ne2+", "Be2 h5 Rc8 g6 Rxd8+ Kg7").kind, ReasonKind::Draw);

    let delay = reason("", "a3 e5 h3 d5", "h3 d5 a3");
    assert_eq!(delay.text, "This delays h3, which gives Black time for 1... e5.");
    let square = reason("r2qkb1r/ppp1pp2/2n2n1p/3p2p1/3P2bP/2NBP3/PPP2P2/R1BQK1NR w", "Nf3 Ne4", "Ne4 Nxd4");
    assert_eq!(square.better.as_deref(), Some("Ne4 occupies e4 first."));
    let back = reason("", "Nh3 e5 Ng1 d5", "h3 d5");
    assert_eq!(back.text, "This loses time, because the knight goes straight back to g1: 1... e5 2. Ng1.");
}

#[test]
fn a_piece_that_is_safe_anyway_is_not_said_to_be_saved() {
    let text = |fen: &str| {
        let game = tree(&format!("{fen} f3")).game();
        purpose(game.start(), Score::Centipawns(0), game.moves(), &Control::new())
    };
    assert_eq!(text("7k/1b6/8/8/8/6P1/5P2/4K2N w"), "f3 saves the knight on h1.");
    // Here the king would take the bishop back.
    assert!(!text("7k/1b6/8/8/8/6P1/5P2/6KN w").contains("saves"));
}

#[test]
fn quiet_causes_are_named_with_what_the_better_move_does() {
    for (fen, played, better, kind, words, remedy) in [
        (
            "",
            "c3 Nc6",
            "Nc3 e5",
            ReasonKind::MissesChance,
            "Nc3, which brings a knight toward the centre",
            None,
        ),
        (
            "7k/8/8/2n5/8/3P4/P7/4K3 w",
            "a3 Ne4",
            "Kd1 Kg7",
            ReasonKind::AllowsOutpost,
            "brings a knight to e4, where it cannot be taken",
            None,
        ),
        (
            "7k/8/8/8/8/1p6/7P/4K3 w",
            "h3 b2",
            "Kd2 Kg7",
            ReasonKind::PassedPawn,
            "brings a passed pawn to b2",
            None,
        ),
        (
            "7k/8/8/8/8/1p6/7P/4K3 w",
            "h3 b2 h4 b1=Q+",
            "Kd2 Kg7",
            ReasonKind::AllowsPromotion,
            "the pawn on b3 cannot be stopped",
            None,
        ),
        (
            "rnbqk1nr/ppppppbp/6p1/1N6/8/2P5/PP1PPPPP/R1BQKBNR b KQkq",
            "Nf6 Nd6+ Kf8",
            "d5 Nf3 Nf6 Nd6+ Kf8",
            ReasonKind::ExposesKing,
            "only one flight square, f8",
            Some("d5 leaves the king a flight square on d7."),
        ),
        (
            "r4r2/p2p1p1k/1p2q1p1/2p1N2p/2b1nQBP/2P4R/PP6/R5K1 b",
            "Qd5 Rd3",
            "f5 Rd1",
            ReasonKind::AllowsThreat,
            "threatens to take the queen on d5",
            None,
        ),
        (
            "5r1k/2pq1p2/B1n3p1/3Nbn1p/3NPB2/Q1PP2P1/Pr3P1P/R4RK1 b",
            "Rfb8 Nb6 Rb3",
            "Nh4 Nf5 Bd6",
            ReasonKind::CornersPiece,
            "leaves the rook on b2 with no escape",
            None,
        ),
        (
            "r1bqkbnr/pppppppp/8/4n3/8/2N1P3/PPPP1PPP/R1BQKBNR w KQkq -",
            "a3 Nd3+ Ke2",
            "Be2 a6",
            ReasonKind::UncapturableCheck,
            "The king is driven to e2 and cannot castle",
            None,
        ),
    ] {
        let reason = reason(fen, played, better);
        assert!(reason.kind == kind && reason.text.contains(words), "{played}: {reason:?}");
        assert!(remedy.is_none_or(|remedy| reason.better.as_deref() == Some(remedy)), "{reason:?}");
    }
}

#[test]
fn the_search_for_a_threat_ends_with_its_control() {
    let game = tree("1. Nc3 Nf6").game();
    let (control, line) = (Control::new(), ["c3e4".parse().unwrap()]);
    let text = || purpose(game.position(), Score::Centipawns(0), &line, &control);
    assert_eq!(text(), "Ne4 threatens Nd6#.");
    control.stop();
    assert_eq!(text(), "Ne4 brings a knight toward the centre.");
}
