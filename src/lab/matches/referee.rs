//! Referees one game of a match: runs the clocks, enforces the rules and records the result.

use std::fmt;
use std::time::{Duration, Instant};

use fastrand::Rng;

use super::answer::{ChosenMove, ForfeitReason};
use super::{GameResult, Player, StartError, TimeControl};
use crate::engine::{Clock, Score};
use crate::rules::{Color, Game, Outcome, Pgn, color_name};

/// A win is adjudicated once both players' scores show the winning lead for this many plies in a row.
const DECIDING_PLIES: usize = 6;
/// A draw is adjudicated after `DRAWN_AFTER_PLIES` plies, once this many scores in a row are within
/// `DRAWN_WITHIN` centipawns of zero.
const DRAWING_PLIES: usize = 16;
const DRAWN_AFTER_PLIES: usize = 80;
const DRAWN_WITHIN: i32 = 10;

/// Ends games early based on the players' own scores. A game with a player that reports no scores is always
/// played out.
#[derive(Debug, Clone, Copy)]
pub struct Adjudication {
    /// The lead that wins, in centipawns.
    pub winning_lead: i32,
}

/// How a match game ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum GameEnding {
    OnTheBoard(Outcome),
    Adjudicated { winner: Option<Color> },
    Forfeit { by: Color, fault: ForfeitReason, winner: Option<Color> },
}

/// The score, nodes and time of a move that a player chose. Opening moves have none.
#[derive(Debug, Clone, Copy)]
pub struct MoveStats {
    pub by: Color,
    pub score: Option<Score>,
    pub nodes: u64,
    pub time: Duration,
}

#[derive(Debug)]
pub struct GameRecord {
    /// The names of White and Black.
    pub names: [String; 2],
    pub game: Game,
    /// One entry for each move after the opening.
    pub move_stats: Vec<MoveStats>,
    pub ending: GameEnding,
}

/// Plays `game` to its end. The players are White and Black.
pub fn play(
    mut game: Game,
    mut players: [&mut Player<'_>; 2],
    adjudication: Option<Adjudication>,
    rng: &mut Rng,
) -> Result<GameRecord, StartError> {
    for player in &mut players {
        player.new_game(game.agreed_rules(), rng.u64(..))?;
    }
    let full =
        |TimeControl { initial, increment }| Clock { remaining: initial, increment, moves_to_go: None };
    let mut clocks = players.each_ref().map(|player| player.contestant.limits.clock.map(full));
    let mut move_stats = Vec::new();
    let ending = loop {
        if let Some(ending) =
            game.outcome().map(GameEnding::OnTheBoard).or_else(|| adjudication?.judge(&move_stats))
        {
            break ending;
        }
        let by = game.position().side_to_move();
        match take_turn(&mut game, players[by as usize], &mut clocks) {
            Ok(stats) => move_stats.push(stats),
            Err(fault) => {
                let wins = fault != ForfeitReason::Flagged || game.position().wins_on_time(!by);
                break GameEnding::Forfeit { by, fault, winner: wins.then_some(!by) };
            }
        }
    };
    Ok(GameRecord { names: players.map(|player| player.contestant.name.clone()), game, move_stats, ending })
}

fn take_turn(
    game: &mut Game,
    player: &mut Player<'_>,
    clocks: &mut [Option<Clock>; 2],
) -> Result<MoveStats, ForfeitReason> {
    let by = game.position().side_to_move();
    let started = Instant::now();
    let ChosenMove { mv, score, nodes } = player.choose(game, *clocks)?;
    let time = started.elapsed();
    if let Some(clock) = &mut clocks[by as usize] {
        clock.remaining = clock.remaining.checked_sub(time).ok_or(ForfeitReason::Flagged)? + clock.increment;
    }
    if let Some(reason) = game.position().forbidden(mv) {
        return Err(ForfeitReason::Illegal(format!("{}, though {reason}", game.position().san(mv))));
    }
    game.push(mv).map_err(|error| ForfeitReason::Illegal(error.to_string()))?;
    Ok(MoveStats { by, score, nodes, time })
}

impl MoveStats {
    /// The score from White's side.
    pub fn for_white(&self) -> Option<Score> {
        self.score.map(|score| if self.by == Color::White { score } else { -score })
    }
}

impl Adjudication {
    pub(super) fn judge(self, move_stats: &[MoveStats]) -> Option<GameEnding> {
        let last = |plies: usize, test: &dyn Fn(i32) -> bool| {
            let holds = |stats: &&MoveStats| stats.for_white().is_some_and(|score| test(score.centipawns()));
            move_stats.iter().rev().take(plies).filter(holds).count() == plies
        };
        let winner = if last(DECIDING_PLIES, &|score| score >= self.winning_lead) {
            Some(Color::White)
        } else if last(DECIDING_PLIES, &|score| -score >= self.winning_lead) {
            Some(Color::Black)
        } else if move_stats.len() >= DRAWN_AFTER_PLIES
            && last(DRAWING_PLIES, &|score| score.abs() <= DRAWN_WITHIN)
        {
            None
        } else {
            return None;
        };
        Some(GameEnding::Adjudicated { winner })
    }
}

impl GameEnding {
    pub fn winner(&self) -> Option<Color> {
        match *self {
            Self::OnTheBoard(outcome) => outcome.winner(),
            Self::Adjudicated { winner } | Self::Forfeit { winner, .. } => winner,
        }
    }
}

impl fmt::Display for GameEnding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OnTheBoard(outcome) => outcome.fmt(f),
            Self::Adjudicated { .. } => f.write_str("adjudicated"),
            Self::Forfeit { by, fault, .. } => write!(f, "{} {fault}", color_name(*by)),
        }
    }
}

impl GameRecord {
    pub fn points(&self, color: Color) -> GameResult {
        self.ending.winner().map_or(GameResult::Draw, |winner| {
            if winner == color { GameResult::Win } else { GameResult::Loss }
        })
    }

    /// The game as PGN. Each move's comment has the player's score, from its own side, and the time taken.
    pub fn pgn(&self, event: &str, round: u32) -> String {
        let result = ["0-1", "1/2-1/2", "1-0"][self.points(Color::White) as usize];
        let pgn = Pgn::new(&self.game).tag("Event", event).tag("Round", round).tag("Result", result);
        let mut pgn =
            pgn.tag("White", &self.names[0]).tag("Black", &self.names[1]).tag("Termination", &self.ending);
        for (index, stats) in (self.game.len() - self.move_stats.len()..).zip(&self.move_stats) {
            let score = stats.score.map(|score| format!("{score} ")).unwrap_or_default();
            pgn = pgn.comment(index, format_args!("{score}{:.3}s", stats.time.as_secs_f64()));
        }
        pgn.to_string()
    }
}
