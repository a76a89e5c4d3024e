//! How soon `adaptive` finds an opponent's level, in real games of the engine. `.ci/long adaptive` runs it.

use std::sync::Arc;

use crate::bot::Score;
use crate::bot::adaptive::{self, AdaptiveResult, JUDGE, JUDGED_PLIES, MoveQuality};
use crate::convert::wire_color;
use crate::engine::{Control, Engine, Level, Report, Request, Table};
use crate::rules::{Color, Game, Move, Position, Rules};

/// The node limit that stands in for level 20's time on the clock.
const MOST_NODES: u64 = 100_000;

fn think(engine: &mut Engine, game: &Game, adjust: impl FnOnce(&mut Request)) -> Report {
    let mut request = Request::new(game.clone());
    adjust(&mut request);
    engine.think(&request, &Control::new(), |_| {})
}

fn judge(engine: &mut Engine, game: &Game, played: Move) -> Option<u16> {
    let mut search = |nodes, among| {
        think(engine, game, |r| (r.level, r.nodes, r.search_moves) = (JUDGE.0, Some(nodes), among))
    };
    let first = search(JUDGE.1, Vec::new());
    let best = first.score().filter(|&best| adaptive::is_open(best))?;
    let score =
        if first.best_move() == Some(played) { best } else { search(JUDGE.1 / 2, vec![played]).score()? };
    Some(adaptive::error(best, score))
}

fn play(engine: &mut Engine, bot: Level, opponent: Level, random: &mut fastrand::Rng) -> AdaptiveResult {
    let (theirs, seeds) = (Color::ALL[random.usize(..2)], [random.u64(..), random.u64(..)]);
    let (mut game, mut quality) = (Game::new(Position::start(Rules::Final)), MoveQuality::default());
    while game.outcome().is_none() {
        let mover = game.position().side_to_move();
        let player =
            (if mover == theirs { opponent } else { bot }, Some(seeds[mover as usize]), Some(MOST_NODES));
        let mv = think(engine, &game, |r| (r.level, r.seed, r.nodes) = player).best_move().unwrap();
        let is_judged =
            mover == theirs && JUDGED_PLIES.contains(&game.len()) && game.position().move_set().len() > 1;
        if is_judged && let Some(error) = judge(engine, &game, mv) {
            quality.add(error);
        }
        game.push(mv).unwrap();
    }
    let score = match game.outcome().unwrap().winner() {
        None => Score::Draw,
        Some(winner) if winner == theirs => Score::Loss,
        Some(_) => Score::Win,
    };
    AdaptiveResult { level: bot.number(), score, quality, color: Some(!wire_color(theirs)) }
}

#[test]
#[ignore = "plays 1,200 games"]
fn three_games_bring_it_within_two_levels_in_nine_runs_of_ten() {
    const RUNS: u64 = 100;
    let close_runs = [3, 7, 11, 16].map(|strength| {
        let (mut engine, mut close, mut all) = (Engine::new(Arc::new(Table::new(16))), [0; 3], (0.0, 0.0));
        for seed in 0..RUNS {
            let (mut games, mut random) = (Vec::new(), fastrand::Rng::with_seed(seed));
            for count in &mut close {
                let played = play(&mut engine, adaptive::next_level(&games), Level::new(strength).unwrap(), &mut random);
                all = (all.0 + f64::from(played.quality.errors), all.1 + f64::from(played.quality.moves));
                games.push(played);
                *count += u64::from(adaptive::next_level(&games).number().abs_diff(strength) <= 2);
            }
        }
        let error = all.0 / all.1;
        println!("level {strength}, mean error {error:.1}: within two levels after 1, 2 and 3 games in {close:?} of {RUNS} runs");
        close[2]
    });
    assert!(close_runs.iter().all(|close| close * 10 >= RUNS * 9), "{close_runs:?}");
}
