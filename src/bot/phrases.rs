//! Everything that the bot says, written for somebody who has never heard of the game.
//!
//! Lichess refuses a line of more than 140 characters and silently drops one with a link, so every
//! line fits and has none, whatever is filled in.

use std::time::Duration;

use super::{Eval, Refusal, ResignReason};
use crate::engine::{Level, Score};
use crate::rules::{Escape, Forbidden, Piece, PlacedPiece, Rules, Square};
use crate::wire::{CHAT_LIMIT, Capabilities};

/// What the server is called at the start of a sentence.
fn site(server: Capabilities) -> &'static str {
    if server.is_lichess { "Lichess" } else { "This site" }
}

/// For the account's biography, which takes 400 characters.
pub fn profile(server: Capabilities) -> String {
    format!(
        "I play Trap Chess: chess in which you may capture a piece only if it is trapped, with no safe square to \
         move to. A queen can always be taken, and a king may take any undefended piece. Casual games only. {} \
         doesn't know this rule, so if you capture a piece that could escape, I ask for a takeback: please \
         accept it and play another move. Type !help in the chat for more.",
        site(server)
    )
}

pub(super) const GREETING: &str =
    "Hi {opponent}! This is Trap Chess: chess with one extra rule. I'm playing at level {level} of 20.";
pub(super) const CHESS_GREETING: &str =
    "Hi {opponent}! This game is ordinary chess. I'm playing at level {level} of 20.";
pub(super) const GOODBYE: &str = "Thanks for the game, {opponent}!";

pub(super) const RULE: &str = "The rule: you may capture a piece only if it is trapped. If it can move to a square that you don't attack, you may not take it.";
pub(super) const EXCEPTIONS: &str =
    "Two exceptions: a queen can always be captured, and a king may capture any undefended piece.";
pub(super) const CHECKS: &str = "Checks work as usual, but a checking piece that isn't trapped can't simply be taken, so mate comes suddenly.";
pub(super) const HELP_OR_CHESS: &str = "Type !help for more, or !chess to play ordinary chess instead.";
pub(super) const REFUSED_BEFORE: &str = "You turned that rule down in an earlier game, so if you break it I won't ask for a takeback. \
    Type !trap if you'd like me to ask.";
pub(super) const FOR_SPECTATORS: &str = "This is Trap Chess: a piece may be captured only if it is trapped, with no \
    safe square to move to. Type !rules for more.";
pub(super) const ASK_FOR_HELP: &str = "Type !help to see what you can ask me.";

pub(super) const REMINDER: &str = "Trap Chess has one extra rule: you may capture a piece only if it is trapped, with no safe square to move to.";
pub(super) const PLEASE_ACCEPT: &str = "Please accept my takeback request: press the back arrow next to the moves, or in the app the highlighted one in the bottom bar.";
pub(super) const PLEASE_TAKE_BACK: &str =
    "Please take that capture back: press your takeback button, the back arrow next to the moves.";
pub(super) const SEE_TRAPPED: &str = "Type !trapped to see which pieces are trapped.";
pub(super) const OWN_FORBIDDEN_CAPTURE: &str =
    "Sorry, my move arrived late and broke the trap rule. Let's play ordinary chess from here.";

pub(super) const STALEMATE: &str = "That's stalemate in Trap Chess: the only moves left capture pieces that aren't \
    trapped.";
pub(super) const RESIGNED_UNSEEN: &str =
    "I have resigned, so the win is yours. If your page says otherwise, reload it.";

pub(super) const NO_DRAW: &str = "Thanks, but I'd like to play on.";
pub(super) const NO_SHOW: &str = "You hadn't moved, so the game was aborted. Challenge me again any time!";
pub(super) const IDLE: &str =
    "This game has stood still for a long time, so I'm giving it up. Challenge me again any time!";
pub(super) const TOO_MANY_GAMES: &str = "Sorry, I have too many games open, so I'm closing this one, which has stood still for a while. Challenge me again any time!";

pub(super) const GOING_OFFLINE: &str =
    "Sorry, I have to go offline now. If I'm back in time, I'll pick this game up where we left it.";

pub(super) const COACH_ON: &str =
    "I'll warn you when an inviting capture is forbidden. Type !coach again to stop that.";
pub(super) const COACH_OFF: &str = "No more tips. Type !coach to have them again.";
pub(super) const STOP_TIPS: &str = "Type !coach off to stop these tips.";

pub(super) const GAME_OVER: &str = "This game is over. Start another, and ask me there.";
pub(super) const NOTHING_FORBIDDEN: &str = "No capture has been ruled out in this game. Name a square, as in !why e4, and I'll say whether the piece there is trapped.";
pub(super) const NOTHING_TO_EXPLAIN: &str = "No forbidden capture so far. Name a square, as in !why e4, and I'll say whether the piece there is trapped.";
pub(super) const NOT_A_SQUARE: &str = "Name a square, as in !why e4.";
pub(super) const KING_IS_NEVER_TAKEN: &str =
    "Kings are never captured, so they don't count as trapped or free.";
pub(super) const ALREADY_ORTHODOX: &str = "We're playing ordinary chess now, so any piece may be captured.";
pub(super) const ENFORCED: &str = "This server keeps the trap rule itself, so this game stays Trap Chess.";
pub(super) const WILL_REFEREE: &str =
    "Trap Chess it is! I'll ask for a takeback if you capture a piece that could escape.";
pub(super) const STAYS_CHESS: &str = "This game was set up as ordinary chess, and stays so.";
pub(super) const BOTS_ARE_NOT_ASKED: &str =
    "Trap Chess it is, for as long as we both keep the rule: I don't ask bots for takebacks.";
pub(super) const NOBODY_IS_ASKED: &str =
    "Trap Chess it is, for as long as we both keep the rule: I'm set up not to ask for takebacks.";
pub(super) const WILL_REFEREE_NEXT_TIME: &str =
    "The rule is off for the rest of this game, but the next will be Trap Chess again.";
pub(super) const PLAYERS_ONLY: &str = "Only my opponent can ask for that.";
pub(super) const CASUAL_ONLY: &str = "That's for casual games only.";
pub(super) const SWITCHED_OFF: &str = "My operator has switched that off.";
pub(super) const NOT_YOUR_MOVE: &str = "Ask me when it's your move.";
pub(super) const NO_MOVE: &str = "You have no move that Trap Chess allows.";
pub(super) const TOO_BUSY: &str = "Sorry, I'm too busy for a hint just now.";
pub(super) const NO_OPINION: &str = "It's too early to say.";
pub(super) const UNKNOWN_COMMAND: &str = "I don't know that command. Type !help for the list.";

/// Names in a greeting are cut to this many characters.
const NAME_LIMIT: usize = 30;

/// The rule in full, a line at a time.
pub(super) fn rule(rules: Rules) -> &'static [&'static str] {
    match rules {
        Rules::Final => &[RULE, EXCEPTIONS],
        Rules::Original => &[RULE],
        Rules::Orthodox => &[ALREADY_ORTHODOX],
    }
}

pub(super) fn takebacks(server: Capabilities) -> String {
    format!(
        "{} doesn't know this rule, so if you take a piece that could escape, I'll ask for a takeback and you can \
         play another move.",
        site(server)
    )
}

pub(super) fn no_takebacks(server: Capabilities) -> String {
    format!(
        "{} doesn't know this rule, and my own takebacks are switched off, so I can't undo a capture that breaks it.",
        site(server)
    )
}

pub(super) fn well_played(server: Capabilities) -> String {
    format!("{} can't see this mate, so I resign. Well played!", site(server))
}

pub(super) fn please_resign(server: Capabilities) -> String {
    format!("{} can't see this mate, so please resign to end the game.", site(server))
}

pub(super) fn please_accept_draw(server: Capabilities) -> String {
    format!("{} can't see this stalemate, so please accept my draw offer.", site(server))
}

pub(super) fn please_offer_draw(server: Capabilities) -> String {
    format!(
        "{} can't see this stalemate, and won't let me offer a draw now. Please offer one, and I'll accept.",
        site(server)
    )
}

/// Why the game cannot go on as Trap Chess, and what follows.
pub(super) fn refusal(refusal: Refusal, resigning: bool, server: Capabilities) -> String {
    let site = site(server);
    let cause = match refusal {
        Refusal::Requested => "As you wish.",
        Refusal::Declined => "No takeback, so the capture stands.",
        Refusal::Ignored => "No answer to my takeback request, so the capture stands.",
        Refusal::NotAsked => "I'll let the capture stand.",
        Refusal::Blocked => &format!("{site} won't let me ask for a takeback, so the capture stands."),
        Refusal::Repeated => "You want that capture, so it stands.",
        Refusal::TooMany => "That was the tenth such capture, so it stands.",
        Refusal::LeftMate => "That capture isn't allowed, so the Trap Chess game was mine.",
        Refusal::LeftStalemate if !server.draw_offers => &format!("{site} doesn't let a bot agree a draw."),
        Refusal::LeftStalemate => "No draw, then.",
        Refusal::TakebacksOff => "My own takebacks are switched off, so the capture stands.",
        Refusal::Unexplained => "A capture broke the trap rule, but I couldn't tell you in time.",
        Refusal::EarlyMate => "You win at Trap Chess! But I may not resign a rated game this early.",
    };
    let effect = if resigning {
        "I only play Trap Chess, so I resign."
    } else {
        "From here we both play ordinary chess: any piece can be captured."
    };
    format!("{cause} {effect}")
}

pub(super) fn offence(why: &str) -> String {
    format!("That capture isn't allowed in Trap Chess, because {why}.")
}

pub(super) fn unless_taken_back(resigning: bool, server: Capabilities) -> String {
    let otherwise = if resigning { "the game ends" } else { "we carry on as ordinary chess" };
    let refuse = if server.takeback_offers { "don't accept" } else { "don't take it back" };
    format!("Then play another move. If you {refuse}, {otherwise}.")
}

/// `the knight on f6` as `My knight on f6`.
fn mine(piece: PlacedPiece) -> String {
    piece.to_string().replacen("the", "My", 1)
}

pub(super) fn warning(capture: &Forbidden) -> String {
    let escape = match capture.escapes.first() {
        Some(Escape { takes: Some(_), to }) => format!(" by capturing on {to}"),
        Some(Escape { takes: None, to }) => format!(" to {to}"),
        None => String::new(),
    };
    format!("{} can still escape{escape}, so it can't be taken.", mine(capture.victim))
}

/// Why `victim` may be captured. If it is not `trapped`, it is a queen or the king can take it.
pub(super) fn fair_game(victim: PlacedPiece, trapped: bool) -> String {
    let reason = match victim.piece {
        _ if trapped => "is trapped, with no safe move",
        Piece::Queen => "is an exception, as every queen is",
        _ => "is undefended and next to your king",
    };
    format!("{} {reason}, so the rule lets you take it.", mine(victim))
}

pub(super) fn departure(reason: ResignReason) -> &'static str {
    match reason {
        ResignReason::Operator => "Sorry, my operator has asked me to end this game.",
        ResignReason::Idle => IDLE,
        ResignReason::Declined => "Sorry, I can't play this game, so I'm ending it.",
        ResignReason::MovesRefused => {
            "Sorry, the server won't take any of my moves, so I have to give this game up."
        }
    }
}

/// Announces that the bot will play on for `left` before it shuts down.
pub(super) fn shutting_down(left: Duration) -> String {
    let (count, unit) = match left.as_secs() {
        seconds @ ..120 => (seconds.max(1), "second"),
        seconds => (seconds / 60, "minute"),
    };
    let plural = if count == 1 { "" } else { "s" };
    format!(
        "I'm being shut down, but I'll play on for up to {count} {unit}{plural}. After that this game has to wait until I'm back."
    )
}

pub(super) fn taken_back(replayed: bool) -> &'static str {
    if replayed {
        "Thanks! That undid my last move too, so I'm repeating it. Then it's your turn."
    } else {
        "Thanks! Your move again."
    }
}

/// Announces a Trap Chess mate. `why` explains why the capture that would stop the check in chess is forbidden.
pub(super) fn mate(why: &str) -> String {
    format!("That's checkmate in Trap Chess! Only a capture would help, but {why}.")
}

pub(super) fn ended_by_offence(why: &str) -> String {
    format!("That wouldn't count in Trap Chess, because {why}.")
}

pub(super) fn takeback_granted(left: u32) -> String {
    match left {
        0 => "All right. That was your last takeback in this game.".to_owned(),
        _ => format!("All right. You have {left} more in this game."),
    }
}

pub(super) fn no_takeback(quota: u32) -> &'static str {
    if quota == 0 { "Sorry, no takebacks in this game." } else { "Sorry, you've used all your takebacks." }
}

pub(super) fn level(level: Level) -> String {
    format!("I'm playing at level {} of {}.", level.number(), Level::MAX.number())
}

pub(super) fn played_at(level: Level) -> String {
    format!("I played at level {} of {}.", level.number(), Level::MAX.number())
}

pub(super) fn level_choices(current: Level, least: Level, most: Level) -> String {
    format!(
        "{} Type !level and a number from {} to {} to change it.",
        level(current),
        least.number(),
        most.number()
    )
}

pub(super) fn next_level(level: Level) -> String {
    format!("Next time I'll play at level {}, unless you ask for another with !level.", level.number())
}

pub(super) fn free_queen(square: Square) -> String {
    format!("The queen on {square} isn't trapped, but a queen can always be captured.")
}

pub(super) fn empty_square(square: Square) -> String {
    format!("There's no piece on {square}.")
}

/// Pieces as in `Nd6 e5`, which is short enough for all thirty to fit in a line.
pub(super) fn pieces<'a>(pieces: impl Iterator<Item = &'a PlacedPiece>) -> String {
    let name = |placed: &PlacedPiece| match placed.piece {
        Piece::Pawn => placed.square.to_string(),
        piece => format!("{}{}", char::from(piece).to_ascii_uppercase(), placed.square),
    };
    let names: Vec<String> = pieces.map(name).collect();
    if names.is_empty() { "none".to_owned() } else { names.join(" ") }
}

pub(super) fn hint(san: &str) -> String {
    format!("I'd play {san}.")
}

pub(super) fn eval(eval: Eval, to_opponent: bool) -> String {
    let (they, they_were) =
        if to_opponent { ("you", "you were") } else { ("my opponent", "my opponent was") };
    let opinion = match eval {
        Eval::Mate(moves @ 1..) => format!("I had a mate in {moves}"),
        Eval::Mate(moves) => format!("{they} had a mate in {}", moves.unsigned_abs()),
        Eval::Centipawns(-24..=24) => "the game was about even".to_owned(),
        Eval::Centipawns(score) if Score::Centipawns(score).is_decided() => {
            format!("{} had a forced win", if score > 0 { "I" } else { they })
        }
        Eval::Centipawns(score) => {
            let side = if score > 0 { "I was" } else { they_were };
            format!("{side} about {:.1} pawns ahead", f64::from(score).abs() / 100.0)
        }
    };
    format!("By my latest count, {opinion}.")
}

/// Fills in the placeholders of an operator's template. Names lose any character that could form a link or a
/// placeholder.
pub(super) fn fill(template: &str, opponent: Option<&str>, me: &str, level: Level) -> String {
    let plain = |name: &str| -> String {
        let allowed = |letter: &char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-' | ' ');
        name.chars().filter(allowed).take(NAME_LIMIT).collect()
    };
    let opponent = opponent.map(plain).filter(|name| !name.trim().is_empty());
    template
        .replace("{opponent}", opponent.as_deref().unwrap_or("friend"))
        .replace("{me}", &plain(me))
        .replace("{level}", &level.number().to_string())
}

/// Checks that the server will accept an operator's template, whatever is filled in. An error is the rest of a
/// sentence that begins with the setting's key.
pub(super) fn check_template(template: &str) -> Result<(), String> {
    let name = "x".repeat(NAME_LIMIT);
    let line = fill(template, Some(&name), &name, Level::MAX);
    let length = line.chars().count();
    if length > CHAT_LIMIT {
        let counting = if line == template { "" } else { " with the longest names filled in" };
        Err(format!("is {length} characters long{counting}; shorten it to the chat's limit of {CHAT_LIMIT}"))
    } else if has_link(&line) {
        Err("looks like it has a link, and servers drop such lines from bots; remove it".to_owned())
    } else if line.contains(['{', '}']) {
        Err("has an unknown placeholder; use {opponent}, {me} or {level}".to_owned())
    } else if line.contains(char::is_control) {
        Err("must be a single line".to_owned())
    } else {
        Ok(())
    }
}

/// Whether a line may contain a link: `://`, or a full stop between a word and two more letters. False alarms
/// are accepted.
pub(super) fn has_link(line: &str) -> bool {
    let is_domain = |text: &[u8]| {
        text[0].is_ascii_alphanumeric() && text[1] == b'.' && text[2..].iter().all(u8::is_ascii_alphabetic)
    };
    line.contains("://") || line.as_bytes().windows(4).any(is_domain)
}
