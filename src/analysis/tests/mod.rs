//! Tests that review short games with known mistakes.

mod reasons;

use std::ops::ControlFlow;
use std::sync::Arc;

use super::assessment::{Judgement, MateFlag};
use super::position_eval::PositionEval;
use super::reason::ReasonKind;
use super::{
    Assessment, Lesson, Lessons, MomentCause, PlayerSummary, Review, SearchRequest, annotate, chance,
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
    let rows =
        include_str!("../../../tests/rules/data/mates.tsv").lines().filter(|row| row.contains("\t3\t"));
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
