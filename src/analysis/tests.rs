//! Tests that review short games with known mistakes.

use std::sync::Arc;

use super::assessment::{Judgement, MateFlag};
use super::position_eval::PositionEval;
use super::reason::{BadMove, Reason, ReasonKind};
use super::{Assessment, PlayerSummary, Review, SearchRequest, annotate, chance, purpose};
use crate::engine::{Control, Engine, Request, Score, Table};
use crate::lab::selfplay::file;
use crate::rules::{GameTree, PgnReader, Position, Rules};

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
        reason.text.contains("Nd6# cannot be captured, because the knight on d6 isn't trapped"),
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
    let (score, line) = (Score::Centipawns(0), better.moves().to_vec());
    let before = PositionEval { score, line, ..PositionEval::blank() };
    let (mv, refutation) = (played.moves()[0], &played.moves()[1..]);
    BadMove { position: played.start(), mv, before: &before, refutation, score }.reason(&Control::new())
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
            "a queen can be taken even when she is free",
        ),
        ("2b4k/8/8/8/8/6P1/P4P2/4K2N b", "Bb7 a3 Bxh1", "Kg7", ReasonKind::Other, "Nothing is lost at once"),
        (
            "7k/1b6/8/8/8/6P1/5P2/4K2N b",
            "Kg7 f3",
            "Bxh1",
            ReasonKind::MissesCapture,
            "wins the knight on h1: it is trapped",
        ),
        ("7k/8/8/2n5/8/8/2P5/4K3 w", "c3 Nd3+", "Kf1", ReasonKind::Other, "gains ground after 1... Nd3+"),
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

    let edited = once
        .replace('\n', " ")
        .replace("was best.", "was best. I was tired.")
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
    assert_eq!(text(), "Ne4 is the best move that the engine finds.");
}
