//! Tests that review short games with known mistakes.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::assessment::{Judgement, MateFlag};
use super::cause::BadMove;
use super::position_eval::PositionEval;
use super::reason::{Reason, ReasonKind};
use super::{
    Assessment, Lesson, Lessons, MomentCause, PlayerSummary, Review, SearchRequest, annotate, chance, purpose,
};
use crate::engine::{Control, Engine, Level, Request, Score, Table};
use crate::lab::selfplay::file;
use crate::rules::{Color, Game, GameTree, PgnReader, Position, Rules};
use crate::workers;

fn tree(text: &str) -> GameTree {
    PgnReader::new(text, Position::start(Rules::Final)).next().unwrap().unwrap()
}

fn review(text: &str, nodes: u64) -> Review {
    let (mut review, mut engine) =
        (Review::new(tree(text).game(), nodes), Engine::new(Arc::new(Table::new(1))));
    while let Some(search) = review.next_request() {
        review.record(search.answer(&mut engine, &Control::new()));
    }
    review
}

fn last(text: &str, nodes: u64) -> Assessment {
    review(text, nodes).assessments(&Control::new()).pop().unwrap()
}

#[test]
fn the_move_that_allows_betzas_mate_is_a_blunder_with_its_reason() {
    let plies = review("1. Nc3 Nf6 2. Ne4 a6 3. Nd6", 200).assessments(&Control::new());
    let (blunder, reason) = (&plies[3], plies[3].reason.as_ref().unwrap());
    assert_eq!((blunder.judgement, blunder.mate), (Some(Judgement::Blunder), Some(MateFlag::Allowed)));
    assert_eq!((blunder.after.mate, blunder.refutation[0].san.as_str()), (Some(1), "Nd6#"));
    assert!(blunder.best.as_ref().is_some_and(|best| *best != blunder.uci && *best == blunder.line[0].uci));
    assert!(
        reason
            .text
            .contains("Nd6# the checking piece cannot be captured, because the knight on d6 isn't trapped"),
        "{reason:?}"
    );
    assert_eq!((plies[4].judgement, plies[4].after.chance), (None, 100.0));
    assert!(PlayerSummary::of(&plies)[1].blunders >= 1);
}

#[test]
fn a_mate_in_three_is_never_overlooked_however_short_the_search() {
    let rows = include_str!("../../tests/rules/data/mates.tsv").lines().filter(|row| row.contains("\t3\t"));
    for row in rows.step_by(10) {
        let [fen, _, mating] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let position = Position::from_fen(fen, Rules::Final).unwrap();
        let other =
            position.legal_moves().into_iter().map(|mv| position.uci(mv)).find(|uci| !mating.contains(uci));
        let kept = last(&format!("{fen} {}", &mating[..mating.find(' ').unwrap_or(mating.len())]), 1);
        assert_eq!((kept.judgement, kept.mate), (None, None), "{fen}");
        let Some(other) = other else { continue };
        let missed = last(&format!("{fen} {other}"), 1);
        assert!(missed.mate == Some(MateFlag::Missed) && missed.judgement.is_some(), "{fen}");
        assert!(mating.contains(missed.best.as_ref().unwrap()) && missed.line.len() == 5, "{fen}");
    }
}

#[test]
fn a_move_is_not_blamed_for_a_mate_that_none_could_stop() {
    let doomed = last("k7/2K5/8/7p/8/8/8/1R6 b - - 0 1 h4", 200);
    assert_eq!((doomed.judgement, doomed.mate, doomed.before.mate), (None, None, Some(1)));
}

#[test]
fn a_reply_that_draws_counts_in_full() {
    let seen = review("7k/8/8/8/8/8/r7/4K3 b - - 0 1 Ra1+ Kd2 Rd1+ Kxd1", 200);
    // Change the evaluation after Rd1+ as if the search had overlooked the capture.
    let mut evals: Vec<PositionEval> = serde_json::from_str(&seen.stored()).unwrap();
    evals[3] = PositionEval {
        score: Score::Centipawns(-900),
        line: vec!["d2e3".parse().unwrap()],
        ..evals[3].clone()
    };
    let overlooked = Review::restore(seen.game().clone(), &serde_json::to_string(&evals).unwrap()).unwrap();
    for plies in [seen, overlooked].map(|review| review.assessments(&Control::new())) {
        assert_eq!((plies[2].judgement, plies[2].after.cp), (Some(Judgement::Blunder), Some(0)));
    }
}

#[test]
fn a_hint_has_the_score_of_its_search() {
    let game = tree("r1bqkb1r/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1").game();
    let mut engine = Engine::new(Arc::new(Table::new(1)));
    let eval = SearchRequest::new(game.clone(), None, 8_000).answer(&mut engine, &Control::new());
    let mut request = Request::new(game);
    request.nodes = Some(8_000);
    engine.restart(8_000);
    assert_eq!(Some(eval.score), engine.think(&request, &Control::new(), |_| {}).score());
}

#[test]
fn each_move_is_judged_by_the_rules_in_force() {
    let broken = review("1. Nc3 Nf6 2. Ne4 Nxe4 3. Nf3 a6 4. Ng5 h6", 300).assessments(&Control::new());
    assert_eq!((broken[3].judgement, broken[3].reason.as_ref().unwrap().kind), (None, ReasonKind::Forbidden));
    assert_eq!((broken[3].rules, broken[4].rules), ("final", "orthodox"));
    assert!(matches!(broken[7].best_san.as_deref(), Some("Nxg5")), "{:?}", broken[7]);

    // The blunder was made in Trap Chess, although nothing came of it in chess.
    let agreed = review("1. Nc3 Nf6 2. Ne4 a6 {Ordinary chess from here.} 3. Nd6+ exd6", 300)
        .assessments(&Control::new());
    assert_eq!((agreed[3].mate, agreed[4].mate), (Some(MateFlag::Allowed), None));
    assert_eq!(agreed[4].judgement, Some(Judgement::Blunder));

    // A server that knows only chess lets the mated side take the knight.
    let played_on = review("1. Nc3 Nf6 2. Ne4 a6 3. Nd6# exd6 4. e4", 100).assessments(&Control::new());
    assert_eq!((played_on.len(), played_on[4].judgement, &played_on[5].best), (7, None, &None));
}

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
fn a_lesson_names_the_losers_mistake_and_the_winners_move() {
    let review = review("6k1/5ppp/8/8/8/8/r4PPP/3R2K1 b - - 0 1 Ra3 Rd8", 200);
    let [winner, loser] = Color::ALL.map(|side| Lessons::of(&review, side, &Control::new()));
    let Some(Lesson::Mistake(moment)) = loser.lesson(false) else { panic!("{loser:?}") };
    assert_eq!(
        (moment.played.as_str(), moment.cause, moment.is_turning_point),
        ("1... Ra3", MomentCause::AllowsMate(1), true)
    );
    let expected = Lesson::WinningMove { played: "2. Rd8#".to_owned(), after: Some("1... Ra3".to_owned()) };
    assert_eq!((winner.lesson(true), winner.lesson(false)), (Some(expected), None));
}

/// Of 100 games that level 6 loses to level 9, at least 80 get a lesson, and 85% of those hold in a search of the
/// named move with twenty times the nodes.
#[test]
#[ignore = "takes minutes in an optimised build"]
fn lessons_are_frequent_and_hold_in_a_deeper_search() {
    let finish = |mut review: Review, engine: &mut Engine| {
        while let Some(search) = review.next_request() {
            review.record(search.answer(engine, &Control::new()));
        }
        review
    };
    let lost_game = |seed: u64| {
        let (mut engine, loser) = (Engine::new(Arc::new(Table::new(1))), Color::ALL[seed as usize % 2]);
        let mut request = Request::new(Game::new(Position::start(Rules::Final)));
        request.seed = Some(seed);
        while request.game.outcome().is_none() {
            request.level = Level::new(if request.game.position().side_to_move() == loser { 6 } else { 9 })?;
            request.game.push(engine.think(&request, &Control::new(), |_| {}).best_move()?).ok()?;
        }
        (request.game.outcome()?.winner() == Some(!loser)).then_some((request.game, loser))
    };
    let games: Vec<(Game, Color)> = (0..).filter_map(lost_game).take(100).collect();
    let new_worker = || {
        let mut engine = Engine::for_analysis();
        let games = &games;
        move |job: u32| {
            let (mut game, loser) = games[job as usize].clone();
            let nodes = Lessons::nodes(&game);
            let review = finish(Lessons::review(game.clone()), &mut engine);
            let Lesson::Mistake(moment) = Lessons::of(&review, loser, &Control::new()).lesson(false)? else {
                return None;
            };
            game.truncate(moment.ply);
            let deep = finish(Review::of_last_move(game, 20 * nodes), &mut engine);
            Some(deep.assessments(&Control::new())[0].judgement >= Some(Judgement::Mistake))
        }
    };
    let mut verdicts = Vec::new();
    workers::run(
        0..100,
        std::thread::available_parallelism().unwrap(),
        new_worker,
        |verdict: Option<bool>| {
            verdicts.extend(verdict);
            ControlFlow::Continue(())
        },
    );
    let (given, held) = (verdicts.len(), verdicts.iter().filter(|&&holds| holds).count());
    println!("{given} of 100 games get a lesson, and {held} of those hold");
    assert!(given >= 80 && 100 * held >= 85 * given);
}

#[test]
fn a_stored_review_says_the_same_and_fits_no_other_game() {
    let first = review("1. Nc3 Nf6 2. Ne4 a6 3. Nd6", 100);
    let again = Review::restore(first.game().clone(), &first.stored()).unwrap();
    assert!(
        again.next_request().is_none()
            && again.assessments(&Control::new()) == first.assessments(&Control::new())
    );
    assert!(Review::restore(tree("1. e4").game(), &first.stored()).is_none());
}

#[test]
fn annotations_keep_the_authors_and_do_not_pile_up() {
    let annotated = |text: &str| {
        let (mut tree, review) = (tree(text), review(text, 100));
        annotate(&mut tree, &review, &review.assessments(&Control::new()));
        tree.to_string()
    };
    let once = annotated("1. Nc3 {Mine.} Nf6 (1... e5) 2. Ne4 a6! 3. Nd6 1-0");
    for part in ["Mine. }", "( 1... e5", "a6 $4", "{ [%eval #1] Blunder. This allows mate in 1"] {
        assert!(once.replace('\n', " ").contains(part), "{part}: {once}");
    }
    assert_eq!(annotated(&once), once);

    let (start, end) = (once.rfind("best").unwrap(), once.rfind('}').unwrap());
    let without_purpose = format!("{}best. {}", &once[..start], &once[end..]);
    assert_eq!(annotated(&without_purpose), once);

    let edited = once
        .replace('\n', " ")
        .replace(". } ( 2...", ". I was tired. } ( 2...")
        .replace("Mine.", "Mistake. Mine.");
    let twice = annotated(&edited).replace('\n', " ");
    assert!(
        twice.contains("Mistake. Mine.") && twice.contains("I was tired. Blunder. This allows"),
        "{twice}"
    );
    assert_eq!(twice.matches("Blunder.").count(), once.matches("Blunder.").count());

    let alike = annotated(
        "1. Nc3 Nf6? {Mistake. I think e5 was best.} 2. Ne4 a6 {Blunder. Maybe d6 was best.} 3. Nd6",
    );
    assert_eq!(annotated(&alike), alike);

    let position = annotated("[FEN \"6k1/5ppp/8/8/8/8/8/3R2K1 w\"] {White to play.} *");
    assert!(position.contains("White to play. Best play: 1. Rd8# (Rd8# is mate.)"), "{position}");
    assert_eq!(annotated(&position), position);
    let outdated = position.replace("1. Rd8# (Rd8# is mate.)", "1. Kf2 h6 (Kf2 saves time.) Really?");
    assert_eq!(annotated(&outdated), annotated(&position.replace("to play.", "to play. Really?")));
    for words in ["Best play: find it! (I missed it.)", "Best play: 1. Rd8# Mine (it is pretty.)"] {
        let without_ours = annotated(&position.replace("Best play: 1. Rd8# (Rd8# is mate.)", words));
        assert!(without_ours.replace('\n', " ").contains(words), "{without_ours}");
        assert_eq!(annotated(&without_ours), without_ours);
    }
}

/// Prints the scale that best predicts the results of self-play, and how the shipped one does.
#[test]
#[ignore = "needs a file of `lab selfplay` in SELFPLAY_GAMES"]
fn fit_the_winning_chances() {
    let path = std::env::var("SELFPLAY_GAMES").unwrap();
    let games = file::games(path.as_ref()).unwrap().map(Result::unwrap);
    // For each score, rounded to 10 centipawns: the number of positions, and the points that the side to move
    // went on to score.
    let (mut bins, mut count) = (std::collections::BTreeMap::<i32, (f64, f64)>::new(), 0);
    for played in games.filter(|played| played.game.agreed_rules() == Rules::Final).take(10_000) {
        count += 1;
        for (_, ply, score) in played.chosen().filter(|&(_, _, score)| score.abs() < 2_000) {
            let points = played.winner.map_or(0.5, |winner| f64::from(winner == ply.before.side_to_move()));
            let bin = bins.entry((f64::from(score) / 10.0).round() as i32 * 10).or_default();
            *bin = (bin.0 + 1.0, bin.1 + points);
        }
    }
    let surprise = |scale: &i32| {
        let cost = |(&score, &(positions, points)): (&i32, &(f64, f64))| {
            let expected = 1.0 / (1.0 + (-f64::from(score) / f64::from(*scale)).exp());
            -points * expected.ln() - (positions - points) * (1.0 - expected).ln()
        };
        bins.iter().map(cost).sum::<f64>() as i64
    };
    println!("{count} games: the best scale is {}", (100..900).min_by_key(surprise).unwrap());
    for score in [50, 100, 200, 300, 500, 800] {
        let near = bins.range(score - 20..=score + 20).map(|(_, &bin)| bin);
        let (positions, points) = near.fold((0.0, 0.0), |sum, bin| (sum.0 + bin.0, sum.1 + bin.1));
        println!(
            "{score}: made {:.1}, expected {:.1}",
            100.0 * points / positions,
            chance(Score::Centipawns(score))
        );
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
