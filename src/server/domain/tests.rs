use std::time::Duration;

use super::ending::EndCause;
use super::rating::UnratedReason;
use super::{
    Account, AccountKind, Action, ActionResult, ApiError, ByColor, EndReason, GameTerms, HostedGame, Name,
    Rating, Timestamp,
};
use crate::rules::{Position, Rules};
use crate::server::view::game::state;
use crate::wire::Color::{Black, White};
use crate::wire::{Color, Status, TimeControl};

pub const BLITZ: TimeControl = TimeControl::Clock { limit: seconds(180), increment: seconds(2) };

/// Mate in Trap Chess only: the knight on d6 cannot be taken.
pub const KNIGHT_MATE: &str = "b1c3 g8f6 c3e4 a7a6 e4d6";

pub const fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

pub fn terms(time_control: TimeControl) -> GameTerms {
    GameTerms { start: Position::start(Rules::Final), time_control, rated: false, level: None }
}

pub fn play(uci: &str) -> Action {
    Action::Move { uci: uci.to_owned(), offering_draw: false, ply: None }
}

/// A game under test, with a fake clock.
struct TestGame {
    game: HostedGame,
    now: Timestamp,
}

impl TestGame {
    fn new(terms: GameTerms, moves: &str) -> Self {
        let [white, black] =
            ["Ann", "Bob"].map(|name| Account::new(&name.parse().unwrap(), AccountKind::Person));
        let now = seconds(1000);
        let mut board = Self {
            game: HostedGame::new("game".parse().unwrap(), terms, ByColor { white, black }, now),
            now,
        };
        board.play(moves);
        board
    }

    fn blitz(moves: &str) -> Self {
        Self::new(terms(BLITZ), moves)
    }

    fn at(fen: &str, moves: &str) -> Self {
        Self::new(GameTerms { start: Position::from_fen(fen, Rules::Final).unwrap(), ..terms(BLITZ) }, moves)
    }

    /// Plays the moves, taking ten seconds for each.
    fn play(&mut self, moves: &str) {
        for uci in moves.split_whitespace() {
            self.now += seconds(10);
            assert_eq!(self.request(self.game.turn(), play(uci)), Ok(ActionResult::Changed), "{uci}");
        }
    }

    fn request(&mut self, side: Color, command: Action) -> Result<ActionResult, ApiError> {
        self.game.apply(side, &command, None, self.now)
    }

    fn ignores(&mut self, side: Color, command: Action) -> bool {
        matches!(self.request(side, command).unwrap(), ActionResult::Ignored(_))
    }

    fn clocks(&self) -> (u64, u64) {
        let state = state(&self.game, self.now);
        (state.wtime.as_secs(), state.btime.as_secs())
    }

    fn result(&self) -> (Status, Option<Color>) {
        (self.game.status(), self.game.winner())
    }

    fn end_on_timeout(&mut self) -> (Status, Option<Color>) {
        self.now = self.game.deadline();
        self.game.end_on_timeout(self.now);
        self.result()
    }
}

#[test]
fn clocks_start_after_both_first_moves_and_add_the_increment() {
    let mut board = TestGame::blitz("e2e4 e7e5");
    assert_eq!(board.clocks(), (180, 180));
    board.play("g1f3");
    board.now += seconds(30);
    assert_eq!(board.clocks(), (172, 150));
    board.request(White, Action::GiveTime(seconds(15))).unwrap();
    assert_eq!(board.clocks(), (172, 165));
}

#[test]
fn a_move_after_the_flag_loses_instead_of_being_played() {
    let mut board = TestGame::blitz("e2e4 e7e5");
    board.now += seconds(180);
    board.request(White, play("g1f3")).unwrap();
    assert_eq!(
        (board.result(), board.game.ply(), board.clocks()),
        ((Status::OutOfTime, Some(Black)), 2, (0, 180))
    );
}

#[test]
fn only_a_bare_king_or_an_open_draw_offer_saves_a_fallen_flag() {
    assert_eq!(
        TestGame::at("7k/8/8/8/8/8/Q7/K7 w - - 0 1", "a2b3 h8g7").end_on_timeout(),
        (Status::OutOfTime, None)
    );
    assert_eq!(
        TestGame::at("6nk/8/8/8/8/8/Q7/K7 w - - 0 1", "a2b3 h8g7").end_on_timeout(),
        (Status::OutOfTime, Some(Black))
    );
    let mut board = TestGame::blitz("e2e4 e7e5");
    board.request(Black, Action::Draw(true)).unwrap();
    assert_eq!(board.end_on_timeout(), (Status::OutOfTime, None));
}

#[test]
fn games_without_a_running_clock_do_not_last_for_ever() {
    let days = |board: &TestGame| (board.game.deadline() - board.now).as_secs() / 86_400;
    let mut unstarted = TestGame::blitz("e2e4");
    assert_eq!((days(&unstarted), unstarted.end_on_timeout()), (1, (Status::Aborted, None)));
    let mut unlimited = TestGame::new(terms(TimeControl::Unlimited), "e2e4 e7e5");
    assert_eq!((days(&unlimited), unlimited.end_on_timeout()), (21, (Status::Timeout, Some(Black))));
    let mut postal =
        TestGame::new(terms(TimeControl::Correspondence { days_per_turn: 3 }), "e2e4 e7e5 g1f3 g8f6");
    assert_eq!((days(&postal), postal.end_on_timeout()), (3, (Status::OutOfTime, Some(Black))));
}

#[test]
fn a_forbidden_capture_is_refused_with_its_escapes() {
    let mut board = TestGame::blitz("g1f3 e7e5");
    let Err(ApiError::ForbiddenCapture(capture)) = board.request(White, play("f3e5")) else {
        panic!("not refused")
    };
    assert_eq!((capture.victim.as_str(), &capture.escapes[..]), ("e5", &["e4".to_owned()][..]));
    assert!(capture.text.starts_with("The pawn on e5 isn't trapped"), "{}", capture.text);
    assert_eq!(board.game.history.uci(), "g1f3 e7e5");
}

#[test]
fn bad_moves_are_refused_and_change_nothing() {
    let mut board = TestGame::blitz("e2e4");
    for (side, uci) in [(White, "d2d4"), (Black, "e7e4"), (Black, "é7é5"), (Black, ""), (Black, "d2d4")] {
        assert!(matches!(board.request(side, play(uci)), Err(ApiError::Invalid(_))), "{uci}");
    }
    assert_eq!(board.game.history.uci(), "e2e4");
}

#[test]
fn castling_is_read_both_ways_and_a_bare_promotion_makes_a_queen() {
    let board = TestGame::at("r3k3/7P/8/8/8/8/8/4K2R w Kq - 0 1", "e1h1 e8c8 h7h8");
    assert_eq!(board.game.history.uci(), "e1g1 e8c8 h7h8q");
}

#[test]
fn the_board_ends_the_game() {
    let mut mate = TestGame::blitz(KNIGHT_MATE);
    assert_eq!(mate.result(), (Status::Mate, Some(White)));
    assert!(mate.request(Black, play("c7d6")).is_err());
    assert_eq!(TestGame::at("7k/8/8/6Q1/8/8/8/K7 w - - 0 1", "g5g6").result(), (Status::Stalemate, None));
    assert_eq!(TestGame::blitz(&"g1f3 g8f6 f3g1 f6g8 ".repeat(2)).result(), (Status::Draw, None));
}

#[test]
fn resigning_early_aborts_and_aborting_late_is_refused() {
    let mut early = TestGame::blitz("e2e4");
    early.request(Black, Action::Resign).unwrap();
    assert_eq!(early.result(), (Status::Aborted, None));

    let mut late = TestGame::blitz("e2e4 e7e5");
    assert!(late.request(Black, Action::Abort).is_err());
    late.request(Black, Action::Resign).unwrap();
    assert_eq!(late.result(), (Status::Resign, Some(White)));
}

#[test]
fn a_draw_offer_outlasts_its_makers_move_but_not_the_reply() {
    let mut board = TestGame::blitz("e2e4 e7e5");
    board.request(White, Action::Move { uci: "g1f3".to_owned(), offering_draw: true, ply: None }).unwrap();
    assert!(state(&board.game, board.now).wdraw);
    assert!(board.ignores(White, Action::Draw(false)));
    board.play("g8f6");
    assert!(!state(&board.game, board.now).wdraw);
    assert!(board.ignores(White, Action::Draw(true)), "too soon after the last");

    board.request(Black, Action::Draw(true)).unwrap();
    board.request(White, Action::Move { uci: "d2d3".to_owned(), offering_draw: true, ply: None }).unwrap();
    assert_eq!((board.result(), board.game.ply()), ((Status::Draw, None), 4));
}

#[test]
fn a_takeback_returns_to_before_the_proposers_move_with_the_clocks_of_that_time() {
    for (proposer, later, plies, clocks) in
        [(Black, "", 3, (172, 180)), (White, "", 2, (180, 180)), (White, "d2d3", 2, (180, 180))]
    {
        let mut board = TestGame::blitz("e2e4 e7e5 g1f3 g8f6");
        board.request(proposer, Action::Takeback(true)).unwrap();
        assert!(board.ignores(proposer, Action::Takeback(true)), "nobody accepts their own proposal");
        board.play(later);
        board.request(!proposer, Action::Takeback(true)).unwrap();
        assert_eq!((board.game.ply(), board.game.turn(), board.clocks()), (plies, proposer, clocks));
    }
}

#[test]
fn declined_takebacks_cool_down_for_longer_each_time() {
    let mut board = TestGame::blitz("e2e4 e7e5");
    for wait in [10, 40] {
        assert!(!board.ignores(White, Action::Takeback(true)));
        board.request(Black, Action::Takeback(false)).unwrap();
        board.now += seconds(wait - 1);
        assert!(board.ignores(White, Action::Takeback(true)));
        board.now += seconds(1);
    }
}

fn cause(board: &TestGame) -> EndCause {
    board.game.ending.unwrap().cause
}

#[test]
fn every_ending_names_its_cause_and_its_limit() {
    let flagged = |mut board: TestGame| (board.end_on_timeout(), cause(&board)).1;
    assert_eq!(flagged(TestGame::blitz("e2e4 e7e5")), EndReason::Flag.by(White));
    assert_eq!(
        flagged(TestGame::at("7k/8/8/8/8/8/Q7/K7 w - - 0 1", "a2b3 h8g7")),
        EndReason::FlagNoMate.by(White)
    );
    let mut offered = TestGame::blitz("e2e4 e7e5");
    offered.request(Black, Action::Draw(true)).unwrap();
    assert_eq!(flagged(offered), EndReason::FlagDrawOffered.by(White));
    assert_eq!(flagged(TestGame::blitz("e2e4")), EndReason::NoStart.after(Black, seconds(86_400)));
    let unlimited = |moves| TestGame::new(terms(TimeControl::Unlimited), moves);
    assert_eq!(flagged(unlimited("")), EndReason::NoStart.after(White, seconds(3 * 86_400)));
    assert_eq!(flagged(unlimited("e2e4 e7e5")), EndReason::Idle.after(White, seconds(21 * 86_400)));

    assert_eq!(cause(&TestGame::blitz(&"g1f3 g8f6 f3g1 f6g8 ".repeat(2))), EndReason::Repetition.alone());
    assert_eq!(cause(&TestGame::at("7k/8/8/8/8/8/R7/K7 w - - 99 80", "a2b2")), EndReason::FiftyMoves.alone());
    let mut left = TestGame::blitz("e2e4 e7e5");
    left.game.apply(Black, &Action::Claim { victory: false }, Some(seconds(40)), left.now).unwrap();
    assert_eq!(cause(&left), EndReason::ClaimedDraw.after(White, seconds(40)));
}

#[test]
fn a_move_that_names_its_ply_can_be_sent_again_and_is_never_played_elsewhere() {
    let at = |uci: &str, ply| Action::Move { uci: uci.to_owned(), offering_draw: false, ply: Some(ply) };
    let mut board = TestGame::blitz("g1f3 g8f6 f3g1 f6g8");
    assert_eq!(board.request(White, at("g1f3", 0)), Ok(ActionResult::Unchanged));
    assert!(board.request(Black, at("g1f3", 0)).is_err() && board.request(White, at("e2e4", 2)).is_err());
    assert_eq!((board.game.ply(), board.request(White, at("g1f3", 4))), (4, Ok(ActionResult::Changed)));
    assert_eq!(TestGame::blitz(KNIGHT_MATE).request(White, at("e4d6", 4)), Ok(ActionResult::Unchanged));
}

#[test]
fn a_hint_a_takeback_or_another_level_unrates_a_game() {
    let level = |level| (Black, Action::SetLevel { level, adaptive: false });
    let unrated = |asked, early: &[(Color, Action)], late: &[(Color, Action)]| {
        let mut board = TestGame::new(GameTerms { rated: true, level: asked, ..terms(BLITZ) }, "");
        board.game.players.black = Account::new(&Name::of_the_bot(), AccountKind::Bot);
        for (acts, moves) in [(early, "e2e4 e7e5"), (late, ""), (&[(White, Action::Resign)], "")] {
            for (side, action) in acts {
                board.request(*side, action.clone()).unwrap();
            }
            board.play(moves);
        }
        assert_eq!(board.game.is_rated(), board.game.unrated.is_none());
        board.game.unrated
    };
    assert_eq!(unrated(Some(5), &[level(7)], &[level(7)]), None);
    assert_eq!(unrated(None, &[], &[level(7)]), None, "a first report may come late");
    assert_eq!(unrated(Some(5), &[], &[level(7), level(5)]), Some(UnratedReason::Level));
    assert_eq!([unrated(Some(20), &[], &[]), unrated(None, &[], &[])], [Some(UnratedReason::Level); 2]);
    assert_eq!(unrated(Some(5), &[(White, Action::TakeHint)], &[]), Some(UnratedReason::Hint));
    let takeback = [(White, Action::Takeback(true)), (Black, Action::Takeback(true))];
    assert_eq!(unrated(Some(5), &[], &takeback), Some(UnratedReason::Takeback));
    assert_eq!(unrated(Some(5), &[], &takeback[..1]), None);

    let mut people = TestGame::blitz("e2e4");
    assert!(people.request(Black, Action::TakeHint).is_err() && people.request(Black, level(3).1).is_err());
}

#[test]
fn a_lone_players_rating_finds_the_level_that_they_hold() {
    let (level, mut rating) = (Rating::fixed_rating(4).unwrap(), Rating::NEW);
    for game in 0..60 {
        rating = rating.after(&level, Some(game % 2 == 0), seconds(game * 600));
    }
    assert!((rating.value - level.value).abs() < 100.0 && !rating.is_provisional(), "{rating:?}");

    let gain =
        |days: u64| rating.after(&level, Some(true), rating.at + seconds(days * 86_400)).value - rating.value;
    assert!(gain(365) > 1.5 * gain(0), "an old rating moves more");
    assert_eq!([0, 1, 19, 20].map(|level| Rating::fixed_rating(level).is_some()), [false, true, true, false]);
}

#[test]
fn a_visitor_cannot_pass_for_the_bot_a_guest_or_the_site() {
    for name in
        ["TrapBot", "trap_bot2", "TrapB0t", "Guest-12", "guest_4821", "Guest", "Admin", "lichess", "a b"]
    {
        assert!(Name::chosen(name).is_err(), "{name}");
    }
    for name in [" Ann ", "Guesthouse", "Trapper", "Otto0"] {
        assert_eq!(Name::chosen(name).unwrap().as_str(), name.trim());
    }
}
