//! Tests that the Lichess model shows, hides and refuses the same things as Lichess.

use super::lichess::{Answer, BOT_NAME, Call, Challengers, Invitation, Server, User, Verb};
use crate::bot::tests::prelude::*;

const NOW: Duration = Duration::ZERO;

fn under_way() -> Server {
    let mut server = Server::default();
    server.start(challenge(GAME, "Alice"), NOW);
    let table = server.table(id(GAME)).unwrap();
    for uci in ["e2e4", "d7d5", "e4d5"] {
        table.command(table.to_move(), Verb::play(uci), NOW).unwrap();
    }
    server
}

fn status(server: &mut Server, call: Call, now: Duration) -> u16 {
    server.answer(call, now).map_or_else(|refused| refused.status, |_| 200)
}

fn invite(name: &str) -> Call {
    let to = name.parse().unwrap();
    Call::Challenge(Invitation { to, time_control: clock(300, 0), color: None, rated: false })
}

#[test]
fn early_chat_is_echoed_but_not_shown_and_a_link_is_neither() {
    let mut server = under_way();
    for (text, at) in [("early", 1), ("late", 3), ("see example.org", 4)] {
        let call = Call::Chat(id(GAME), Room::Player, text.to_owned());
        assert_eq!(status(&mut server, call, seconds(at)), 200);
    }
    let table = server.table(id(GAME)).unwrap();
    let is_echo = |line: &&GameEvent| matches!(line, GameEvent::ChatLine(line) if line.username == BOT_NAME);
    assert_eq!((table.visible_chat(), table.lines.iter().filter(is_echo).count()), (vec!["late"], 2));
}

#[test]
fn a_takeback_needs_both_preferences_and_refunds_the_wait() {
    for (ours, theirs, shown) in [(1, true, false), (2, false, false), (2, true, true)] {
        let mut server = under_way();
        (server.account.takeback, server.table(id(GAME)).unwrap().allows_takebacks) = (ours, theirs);
        assert_eq!(status(&mut server, Call::Play(id(GAME), Verb::Takeback(true)), NOW), 200);
        let table = server.table(id(GAME)).unwrap();
        assert_eq!(table.state.btakeback, shown);
        table.command(Color::White, Verb::Takeback(true), seconds(50)).unwrap();
        assert_eq!((table.board.len(), table.state.btime.as_secs()), if shown { (1, 300) } else { (3, 250) });
    }
}

#[test]
fn an_address_has_180_requests_a_minute_for_streams_and_moves_alike() {
    let mut server = under_way();
    assert!((0..180).all(|_| server.open(Some(id(GAME)), NOW).is_ok()));
    let reply = || Call::Play(id(GAME), Verb::play("a7a6"));
    assert_eq!([59, 60].map(|at| status(&mut server, reply(), seconds(at))), [429, 200]);
}

#[test]
fn a_new_account_hears_no_anonymous_challenge() {
    let mut server = Server::default();
    server.account.challenge = Challengers::Registered;
    server.challenge(Challenge { challenger: None, ..challenge("guest", "Nobody") });
    server.challenge(challenge(GAME, "Alice"));
    assert_eq!((server.challenges.len(), server.news().len()), (1, 1));
}

#[test]
fn the_list_of_games_stops_at_fifty_and_that_of_challenges_needs_its_scope() {
    let mut server = Server::default();
    (0..60).for_each(|number| server.start(challenge(&format!("game{number}"), "Alice"), NOW));
    assert!(
        matches!(server.answer(Call::ListGames(100), NOW), Ok(Answer::Games(games)) if games.len() == 50)
    );
    assert_eq!(status(&mut server, Call::ListChallenges, NOW), 403);
    server.account.scopes = "bot:play,challenge:read";
    assert_eq!(status(&mut server, Call::ListChallenges, NOW), 200);
}

#[test]
fn challenges_cost_credits_refused_or_not_and_lapse_in_silence() {
    let mut server = Server::default();
    server.register(User { takes_challenges: false, ..player("Alice").into() });
    server.register(bot_player("Robot"));
    let answers: Vec<u16> = (0..6).map(|_| status(&mut server, invite("Alice"), NOW)).collect();
    assert_eq!(answers, [400, 400, 400, 400, 400, 429]);
    assert_eq!(status(&mut server, invite("Robot"), seconds(60)), 200);
    let made = server.outgoing[0].1.id;
    server.news();
    assert!(!server.accept(made, seconds(60 + 3 * 3600)) && server.news().is_empty());
    assert_eq!(status(&mut server, invite("Robot"), seconds(20_000)), 200);
    assert!(server.accept(server.outgoing[0].1.id, seconds(20_000 + 3600)));
}

#[test]
fn a_second_challenge_cancels_the_first_in_silence_and_a_rematch_offer_is_not_replayed() {
    let mut server = Server::default();
    server.challenge(challenge("old", "Alice"));
    server.challenge(challenge("new", "Alice"));
    server.challenge(Challenge { rematch_of: Some(id(GAME)), ..challenge("rematch", "Bob") });
    assert_eq!((server.news().len(), server.backlog().len()), (3, 1));
    let answers = ["old", "new", "rematch"].map(|name| status(&mut server, Call::Accept(id(name)), NOW));
    assert_eq!(answers, [404, 200, 200]);
}

#[test]
fn a_draw_offer_counts_once_in_twenty_plies_and_outlives_its_refusal_on_the_stream() {
    let mut server = under_way();
    let table = server.table(id(GAME)).unwrap();
    table.command(Color::White, Verb::Draw(true), NOW).unwrap();
    table.command(Color::Black, Verb::play("a7a6"), NOW).unwrap();
    assert!(matches!(table.lines.last(), Some(GameEvent::GameState(state)) if state.wdraw));
    table.command(Color::White, Verb::Draw(true), NOW).unwrap();
    assert!(!table.state.wdraw);
}

#[test]
fn only_a_bot_with_a_biography_is_listed_but_any_has_a_status() {
    let mut server = Server::default();
    server.register(bot_player("Robot"));
    assert!(matches!(server.answer(Call::OnlineBots, NOW), Ok(Answer::Bots(bots)) if bots.is_empty()));
    let statuses = server.answer(Call::Statuses(vec!["robot".parse().unwrap()]), NOW);
    assert!(matches!(statuses, Ok(Answer::Statuses(users)) if users == [(bot_player("Robot"), true)]));
}

#[test]
fn the_daily_cap_holds_for_bots_alone() {
    let mut server = Server::default();
    let from_bot =
        |game: &str| Challenge { challenger: Some(bot_player("Robot")), ..challenge(game, "Robot") };
    (0..100).for_each(|number| server.start(from_bot(&format!("game{number}")), NOW));
    server.challenge(from_bot("another"));
    server.challenge(challenge(GAME, "Alice"));
    let refused = server.answer(Call::Accept(id("another")), seconds(400)).unwrap_err();
    assert_eq!((refused.status, refused.capped_for), (429, Some(seconds(86_000))));
    assert_eq!(status(&mut server, Call::Accept(id(GAME)), seconds(400)), 200);
}
