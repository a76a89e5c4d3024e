//! Tests the coach's warnings on games of ordinary chess, both made up and played by real people.

use super::*;
use crate::bot::Record;
use crate::bot::game::fixture::Fixture;
use crate::convert::wire_color;
use crate::rules::{Color, Forbidden, Game};

/// Replays a game of ordinary chess up to the first forbidden capture by `color`. Returns whether the coach had
/// warned about that piece (`None` without such a capture), and the number of warnings given.
fn replay(game: &Game, color: Color) -> (Option<bool>, usize) {
    let mut fixture = Fixture::new();
    let (mut coach, mut warnings) = (Coach::new(&fixture.view()), Vec::new());
    for (index, ply) in game.plies().enumerate().filter(|(_, ply)| ply.before.side_to_move() == color) {
        // The other player breaks the rule too, so each position is judged afresh.
        let board = Game::new(ply.before.with_rules(Rules::Final));
        let said = fixture.ask(|view| {
            let record = Record { color: wire_color(!color), ..view.record.clone() };
            coach.examine(&GameView { board: &board, record: &record, ..*view })
        });
        warnings.extend(
            said.said.into_iter().filter(|line| line.contains("can't be taken")).map(|line| (index, line)),
        );
        if let Some(Forbidden { victim, .. }) = board.position().forbidden(ply.mv) {
            let stood_since = |since: usize| {
                game.positions()[since..=index]
                    .iter()
                    .all(|position| position.placed(victim.square) == Some(victim))
            };
            let name = victim.to_string().replacen("the", "My", 1);
            return (
                Some(warnings.iter().any(|(since, line)| line.starts_with(&name) && stood_since(*since))),
                warnings.len(),
            );
        }
    }
    (None, warnings.len())
}

fn game(line: &str) -> Game {
    let mut game = Game::new(Position::start(Rules::Orthodox));
    game.push_line(line).unwrap();
    game
}

#[test]
fn only_an_inviting_capture_is_warned_of_and_only_once() {
    assert_eq!(replay(&game("e4 d5 a3 a6 exd5"), Color::White), (Some(true), 1));
    // The pawn is defended, and worth less than the knight.
    assert_eq!(replay(&game("Nc3 d5 Nxd5"), Color::White), (Some(false), 0));
}

#[test]
#[ignore = "needs games in $PEOPLES_GAMES, a line of SAN each; .ci/long warnings runs it"]
fn most_first_offences_of_real_players_are_warned_of() {
    let text = std::fs::read_to_string(std::env::var("PEOPLES_GAMES").unwrap()).unwrap();
    let players: Vec<_> =
        text.lines().map(game).flat_map(|game| Color::ALL.map(|color| replay(&game, color))).collect();
    let offenders = players.iter().filter(|(warned, _)| warned.is_some()).count();
    let warned = players.iter().filter(|(warned, _)| *warned == Some(true)).count();
    let most = players.iter().map(|&(_, warnings)| warnings).max().unwrap();
    let mean = players.iter().map(|&(_, warnings)| warnings).sum::<usize>() as f64 / players.len() as f64;
    let share = 100.0 * warned as f64 / offenders as f64;
    println!("{warned} of {offenders} first forbidden captures were warned of ({share:.1}%)");
    println!("warnings for each of {} players: {mean:.1} on average, {most} at most", players.len());
    assert!(share >= 90.0 && most <= 4);
}
