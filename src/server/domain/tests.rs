use std::time::Duration;

use super::ending::Cause;
use super::rating::Unrated;
use super::{Account, Act, Effect, Kind, Match, Moment, Name, Rating, Reason, Refusal, Sides, Terms};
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

pub fn terms(time_control: TimeControl) -> Terms {
    Terms { start: Position::start(Rules::Final), time_control, rated: false, level: None }
}

pub fn play(uci: &str) -> Act {
    Act::Move { uci: uci.to_owned(), offering_draw: false, ply: None }
}

/// A game under test, with a fake clock.
struct Board {
    game: Match,
    now: Moment,
}

impl Board {
    fn new(terms: Terms, moves: &str) -> Self {
        let [white, black] = ["Ann", "Bob"].map(|name| Account::new(&name.parse().unwrap(), Kind::Person));
        let now = seconds(1000);
        let mut board =
            Self { game: Match::new("game".parse().unwrap(), terms, Sides { white, black }, now), now };
        board.play(moves);
        board
    }

    fn blitz(moves: &str) -> Self {
        Self::new(terms(BLITZ), moves)
    }

    fn at(fen: &str, moves: &str) -> Self {
        Self::new(Terms { start: Position::from_fen(fen, Rules::Final).unwrap(), ..terms(BLITZ) }, moves)
    }

    /// Plays the moves, taking ten seconds for each.
    fn play(&mut self, moves: &str) {
        for uci in moves.split_whitespace() {
            self.now += seconds(10);
            assert_eq!(self.ask(self.game.turn(), play(uci)), Ok(Effect::Changed), "{uci}");
        }
    }

    fn ask(&mut self, side: Color, command: Act) -> Result<Effect, Refusal> {
        self.game.obey(side, &command, None, self.now)
    }

    fn ignores(&mut self, side: Color, command: Act) -> bool {
        matches!(self.ask(side, command).unwrap(), Effect::Ignored(_))
    }

    fn clocks(&self) -> (u64, u64) {
        let state = state(&self.game, self.now);
        (state.wtime.as_secs(), state.btime.as_secs())
    }

    fn result(&self) -> (Status, Option<Color>) {
        (self.game.status(), self.game.winner())
    }

    fn run_out(&mut self) -> (Status, Option<Color>) {
        self.now = self.game.deadline();
        self.game.run_out(self.now);
        self.result()
    }
}

#[test]
fn clocks_start_after_both_first_moves_and_add_the_increment() {
    let mut board = Board::blitz("e2e4 e7e5");
    assert_eq!(board.clocks(), (180, 180));
    board.play("g1f3");
    board.now += seconds(30);
    assert_eq!(board.clocks(), (172, 150));
    board.ask(White, Act::GiveTime(seconds(15))).unwrap();
    assert_eq!(board.clocks(), (172, 165));
}

#[test]
fn a_move_after_the_flag_loses_instead_of_being_played() {
    let mut board = Board::blitz("e2e4 e7e5");
    board.now += seconds(180);
    board.ask(White, play("g1f3")).unwrap();
    assert_eq!(
        (board.result(), board.game.ply(), board.clocks()),
        ((Status::OutOfTime, Some(Black)), 2, (0, 180))
    );
}

#[test]
fn only_a_bare_king_or_an_open_draw_offer_saves_a_fallen_flag() {
    assert_eq!(Board::at("7k/8/8/8/8/8/Q7/K7 w - - 0 1", "a2b3 h8g7").run_out(), (Status::OutOfTime, None));
    assert_eq!(
        Board::at("6nk/8/8/8/8/8/Q7/K7 w - - 0 1", "a2b3 h8g7").run_out(),
        (Status::OutOfTime, Some(Black))
    );
    let mut board = Board::blitz("e2e4 e7e5");
    board.ask(Black, Act::Draw(true)).unwrap();
    assert_eq!(board.run_out(), (Status::OutOfTime, None));
}

#[test]
fn games_without_a_running_clock_do_not_last_for_ever() {
    let days = |board: &Board| (board.game.deadline() - board.now).as_secs() / 86_400;
    let mut unstarted = Board::blitz("e2e4");
    assert_eq!((days(&unstarted), unstarted.run_out()), (1, (Status::Aborted, None)));
    let mut unlimited = Board::new(terms(TimeControl::Unlimited), "e2e4 e7e5");
    assert_eq!((days(&unlimited), unlimited.run_out()), (21, (Status::Timeout, Some(Black))));
    let mut postal =
        Board::new(terms(TimeControl::Correspondence { days_per_turn: 3 }), "e2e4 e7e5 g1f3 g8f6");
    assert_eq!((days(&postal), postal.run_out()), (3, (Status::OutOfTime, Some(Black))));
}

#[test]
fn a_forbidden_capture_is_refused_with_its_escapes() {
    let mut board = Board::blitz("g1f3 e7e5");
    let Err(Refusal::Forbidden(capture)) = board.ask(White, play("f3e5")) else { panic!("not refused") };
    assert_eq!((capture.victim.as_str(), &capture.escapes[..]), ("e5", &["e4".to_owned()][..]));
    assert!(capture.text.starts_with("The pawn on e5 isn't trapped"), "{}", capture.text);
    assert_eq!(board.game.history.uci(), "g1f3 e7e5");
}

#[test]
fn bad_moves_are_refused_and_change_nothing() {
    let mut board = Board::blitz("e2e4");
    for (side, uci) in [(White, "d2d4"), (Black, "e7e4"), (Black, "é7é5"), (Black, ""), (Black, "d2d4")] {
        assert!(matches!(board.ask(side, play(uci)), Err(Refusal::Invalid(_))), "{uci}");
    }
    assert_eq!(board.game.history.uci(), "e2e4");
}

#[test]
fn castling_is_read_both_ways_and_a_bare_promotion_makes_a_queen() {
    let board = Board::at("r3k3/7P/8/8/8/8/8/4K2R w Kq - 0 1", "e1h1 e8c8 h7h8");
    assert_eq!(board.game.history.uci(), "e1g1 e8c8 h7h8q");
}

#[test]
fn the_board_ends_the_game() {
    let mut mate = Board::blitz(KNIGHT_MATE);
    assert_eq!(mate.result(), (Status::Mate, Some(White)));
    assert!(mate.ask(Black, play("c7d6")).is_err());
    assert_eq!(Board::at("7k/8/8/6Q1/8/8/8/K7 w - - 0 1", "g5g6").result(), (Status::Stalemate, None));
    assert_eq!(Board::blitz(&"g1f3 g8f6 f3g1 f6g8 ".repeat(2)).result(), (Status::Draw, None));
}

#[test]
fn resigning_early_aborts_and_aborting_late_is_refused() {
    let mut early = Board::blitz("e2e4");
    early.ask(Black, Act::Resign).unwrap();
    assert_eq!(early.result(), (Status::Aborted, None));

    let mut late = Board::blitz("e2e4 e7e5");
    assert!(late.ask(Black, Act::Abort).is_err());
    late.ask(Black, Act::Resign).unwrap();
    assert_eq!(late.result(), (Status::Resign, Some(White)));
}

#[test]
fn a_draw_offer_outlasts_its_makers_move_but_not_the_reply() {
    let mut board = Board::blitz("e2e4 e7e5");
    board.ask(White, Act::Move { uci: "g1f3".to_owned(), offering_draw: true, ply: None }).unwrap();
    assert!(state(&board.game, board.now).wdraw);
    assert!(board.ignores(White, Act::Draw(false)));
    board.play("g8f6");
    assert!(!state(&board.game, board.now).wdraw);
    assert!(board.ignores(White, Act::Draw(true)), "too soon after the last");

    board.ask(Black, Act::Draw(true)).unwrap();
    board.ask(White, Act::Move { uci: "d2d3".to_owned(), offering_draw: true, ply: None }).unwrap();
    assert_eq!((board.result(), board.game.ply()), ((Status::Draw, None), 4));
}

#[test]
fn a_takeback_returns_to_before_the_proposers_move_with_the_clocks_of_that_time() {
    for (proposer, later, plies, clocks) in
        [(Black, "", 3, (172, 180)), (White, "", 2, (180, 180)), (White, "d2d3", 2, (180, 180))]
    {
        let mut board = Board::blitz("e2e4 e7e5 g1f3 g8f6");
        board.ask(proposer, Act::Takeback(true)).unwrap();
        assert!(board.ignores(proposer, Act::Takeback(true)), "nobody accepts their own proposal");
        board.play(later);
        board.ask(!proposer, Act::Takeback(true)).unwrap();
        assert_eq!((board.game.ply(), board.game.turn(), board.clocks()), (plies, proposer, clocks));
    }
}

#[test]
fn declined_takebacks_cool_down_for_longer_each_time() {
    let mut board = Board::blitz("e2e4 e7e5");
    for wait in [10, 40] {
        assert!(!board.ignores(White, Act::Takeback(true)));
        board.ask(Black, Act::Takeback(false)).unwrap();
        board.now += seconds(wait - 1);
        assert!(board.ignores(White, Act::Takeback(true)));
        board.now += seconds(1);
    }
}

fn cause(board: &Board) -> Cause {
    board.game.ending.unwrap().cause
}

#[test]
fn every_ending_names_its_cause_and_its_limit() {
    let flagged = |mut board: Board| (board.run_out(), cause(&board)).1;
    assert_eq!(flagged(Board::blitz("e2e4 e7e5")), Reason::Flag.by(White));
    assert_eq!(flagged(Board::at("7k/8/8/8/8/8/Q7/K7 w - - 0 1", "a2b3 h8g7")), Reason::FlagNoMate.by(White));
    let mut offered = Board::blitz("e2e4 e7e5");
    offered.ask(Black, Act::Draw(true)).unwrap();
    assert_eq!(flagged(offered), Reason::FlagDrawOffered.by(White));
    assert_eq!(flagged(Board::blitz("e2e4")), Reason::NoStart.after(Black, seconds(86_400)));
    let unlimited = |moves| Board::new(terms(TimeControl::Unlimited), moves);
    assert_eq!(flagged(unlimited("")), Reason::NoStart.after(White, seconds(3 * 86_400)));
    assert_eq!(flagged(unlimited("e2e4 e7e5")), Reason::Idle.after(White, seconds(21 * 86_400)));

    assert_eq!(cause(&Board::blitz(&"g1f3 g8f6 f3g1 f6g8 ".repeat(2))), Reason::Repetition.alone());
    assert_eq!(cause(&Board::at("7k/8/8/8/8/8/R7/K7 w - - 99 80", "a2b2")), Reason::FiftyMoves.alone());
    let mut left = Board::blitz("e2e4 e7e5");
    left.game.obey(Black, &Act::Claim { victory: false }, Some(seconds(40)), left.now).unwrap();
    assert_eq!(cause(&left), Reason::ClaimedDraw.after(White, seconds(40)));
}

#[test]
fn a_move_that_names_its_ply_can_be_sent_again_and_is_never_played_elsewhere() {
    let at = |uci: &str, ply| Act::Move { uci: uci.to_owned(), offering_draw: false, ply: Some(ply) };
    let mut board = Board::blitz("g1f3 g8f6 f3g1 f6g8");
    assert_eq!(board.ask(White, at("g1f3", 0)), Ok(Effect::Granted));
    assert!(board.ask(Black, at("g1f3", 0)).is_err() && board.ask(White, at("e2e4", 2)).is_err());
    assert_eq!((board.game.ply(), board.ask(White, at("g1f3", 4))), (4, Ok(Effect::Changed)));
    assert_eq!(Board::blitz(KNIGHT_MATE).ask(White, at("e4d6", 4)), Ok(Effect::Granted));
}

#[test]
fn a_hint_a_takeback_or_another_level_unrates_a_game() {
    let level = |level| (Black, Act::SetLevel { level, adaptive: false });
    let unrated = |asked, early: &[(Color, Act)], late: &[(Color, Act)]| {
        let mut board = Board::new(Terms { rated: true, level: asked, ..terms(BLITZ) }, "");
        board.game.players.black = Account::new(&Name::of_the_bot(), Kind::Bot);
        for (acts, moves) in [(early, "e2e4 e7e5"), (late, ""), (&[(White, Act::Resign)], "")] {
            for (side, act) in acts {
                board.ask(*side, act.clone()).unwrap();
            }
            board.play(moves);
        }
        assert_eq!(board.game.is_rated(), board.game.unrated.is_none());
        board.game.unrated
    };
    assert_eq!(unrated(Some(5), &[level(7)], &[level(7)]), None);
    assert_eq!(unrated(None, &[], &[level(7)]), None, "a first report may come late");
    assert_eq!(unrated(Some(5), &[], &[level(7), level(5)]), Some(Unrated::Level));
    assert_eq!([unrated(Some(20), &[], &[]), unrated(None, &[], &[])], [Some(Unrated::Level); 2]);
    assert_eq!(unrated(Some(5), &[(White, Act::TakeHint)], &[]), Some(Unrated::Hint));
    let takeback = [(White, Act::Takeback(true)), (Black, Act::Takeback(true))];
    assert_eq!(unrated(Some(5), &[], &takeback), Some(Unrated::Takeback));
    assert_eq!(unrated(Some(5), &[], &takeback[..1]), None);

    let mut people = Board::blitz("e2e4");
    assert!(people.ask(Black, Act::TakeHint).is_err() && people.ask(Black, level(3).1).is_err());
}

#[test]
fn a_lone_players_rating_finds_the_level_that_they_hold() {
    let (level, mut rating) = (Rating::anchor(4).unwrap(), Rating::NEW);
    for game in 0..60 {
        rating = rating.after(&level, Some(game % 2 == 0), seconds(game * 600));
    }
    assert!((rating.value - level.value).abs() < 100.0 && !rating.is_provisional(), "{rating:?}");

    let gain =
        |days: u64| rating.after(&level, Some(true), rating.at + seconds(days * 86_400)).value - rating.value;
    assert!(gain(365) > 1.5 * gain(0), "an old rating moves more");
    assert_eq!([0, 1, 19, 20].map(|level| Rating::anchor(level).is_some()), [false, true, true, false]);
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
