//! Explains in English what a good move achieves.

use super::cause::{BadMove, Cause};
use super::gain::MaterialGain;
use super::material::{MaterialCount, capture_of, en_prise};
use super::motif::{self, Motif, flight_squares, mate_threat, uncapturable_checker};
use super::view::{numbered, walk};
use crate::engine::{Control, Score};
use crate::rules::{Forbidden, Move, Piece, PlacedPiece, Position, Square, piece_name};

/// A mating line of more plies than this is not quoted in full: only its length and first move are given.
const MAX_QUOTED_PLIES: usize = 7;

/// Explains the best line of a position in a sentence or two. If `control` is stopped, mate threats are not
/// found.
pub fn purpose(position: &Position, score: Score, line: &[Move], control: &Control) -> String {
    let Some(&first) = line.first() else { return "The game is over.".to_owned() };
    let san = position.san(first);
    match score {
        Score::Mate(length @ 1..) => {
            let text = if length == 1 {
                format!("{san} is mate.")
            } else {
                format!("It is {}.", mate(position, line, length))
            };
            let why = first_uncapturable_check(position, line);
            why.map_or(text.clone(), |(check, why)| {
                format!("{text} After {check} the checking piece cannot be captured, because {why}.")
            })
        }
        _ if position.move_set().len() == 1 => format!("{san} is the only legal move."),
        Score::Mate(_) => format!("{san} holds out longest."),
        Score::Centipawns(_) => match aim(position, line, control) {
            Some(aim) => format!("{san} {aim}."),
            None => format!("{san} is the best move that the engine finds."),
        },
    }
}

/// What the first move of a line achieves, as a phrase to follow the move, such as `saves the knight on c3`.
fn aim(position: &Position, line: &[Move], control: &Control) -> Option<String> {
    let (_, mv) = walk(position, line).next()?;
    let (us, count) = (position.side_to_move(), MaterialCount::of_line(position, line));
    let met_threat = || match mate_threat(position, control)? {
        Motif::MateThreat { first, moves } => {
            Some(format!("meets the threat of {}", mate_plan(&first, moves)))
        }
        _ => None,
    };
    let saved = || {
        let is_saved = |piece: &PlacedPiece| piece.piece != Piece::Pawn && !count.loses(*piece);
        let piece = en_prise(position, us).into_iter().find(is_saved)?;
        is_safe_after(position, mv, piece).then(|| format!("saves {piece}"))
    };
    let own = || strongest(motif::by_moves(position, &line[..line.len().min(2)], us, control));
    (count.gain(us).map(|gain| wins(position, line, gain)).or_else(met_threat).or_else(saved))
        .or_else(|| own().map(|motif| achieves(&motif)))
}

impl BadMove<'_> {
    /// What the best move does about `cause`, or otherwise achieves, as a phrase to follow the move. `None` if
    /// the reason already says it, or there is nothing to say.
    pub fn remedy(&self, cause: &Cause, control: &Control) -> Option<String> {
        let (position, &best) = (self.position, self.best.first()?);
        let (us, after) = (position.side_to_move(), position.after(best));
        let flights = || {
            let earlier = flight_squares(&self.after(), us);
            let new = flight_squares(&after, us).into_iter().find(|square| !earlier.contains(square))?;
            (after.king(us) == self.after().king(us))
                .then(|| format!("leaves the king a flight square on {new}"))
        };
        let prevention = || self.contested_square().map(|square| format!("occupies {square} first"));
        let defence = match cause {
            Cause::MissesMate(_)
            | Cause::MissesGain(_)
            | Cause::MissesQueenTrade(_)
            | Cause::Misses(..)
            | Cause::Delays(_) => return None,
            Cause::Draws(_) if let Score::Mate(moves @ 1..) = self.best_score => {
                Some(format!("mates in {moves}"))
            }
            Cause::YieldsSquare => prevention(),
            Cause::AllowsMate(_) if matches!(self.best_score, Score::Mate(_)) => {
                Some("holds out longer".to_owned())
            }
            Cause::AllowsMate(_) | Cause::Allows(_, Motif::ConfinedKing(..)) => flights(),
            Cause::Loses(gain) if gain.main.promotion.is_none() => self.rescue(best, gain.main.piece),
            _ => None,
        };
        let gain = || {
            let [line, other] = [self.best, self.played].map(|line| MaterialCount::of_line(position, line));
            line.gain_over(&other, us)
                .filter(|gain| !gain.is_late_pawn())
                .map(|gain| wins(position, self.best, gain))
        };
        let own = || {
            let mut motifs = motif::only_in(position, [self.best, self.played], us, control);
            motifs.retain(|&(index, _)| index == 0);
            strongest(motifs).map(|motif| achieves(&motif))
        };
        defence.or_else(gain).or_else(own).or_else(prevention)
    }

    /// How the best move keeps `piece`, which the played move loses.
    fn rescue(&self, best: Move, piece: PlacedPiece) -> Option<String> {
        let (position, name) = (self.position, piece_name(piece.piece));
        if MaterialCount::of_line(position, self.best).loses(piece) || !is_safe_after(position, best, piece) {
            return None;
        }
        let was_trapped = position.trapped().has(piece.square) && piece.piece != Piece::Queen;
        let escape = position.after(best).verdict(piece.square).and_then(|it| it.escapes.first().copied());
        match escape {
            _ if best.from == piece.square && self.played[0].from != piece.square => {
                Some(format!("moves the {name} to safety"))
            }
            Some(escape) if was_trapped && best.from != piece.square => {
                Some(format!("gives the {name} an escape on {}", escape.to))
            }
            _ => None,
        }
    }
}

/// Whether `piece` cannot be taken right after `mv`, other than because `mv` gives check.
fn is_safe_after(position: &Position, mv: Move, piece: PlacedPiece) -> bool {
    let (after, square) = (position.after(mv), if mv.from == piece.square { mv.to } else { piece.square });
    (mv.from == piece.square || !after.is_check()) && capture_of(&after, square).is_none()
}

fn strongest(motifs: Vec<(usize, Motif)>) -> Option<Motif> {
    motifs.into_iter().map(|(_, motif)| motif).max_by_key(Motif::weight)
}

/// The phrase for a line that wins material, such as `traps and wins the knight on c3`.
fn wins(position: &Position, line: &[Move], gain: MaterialGain) -> String {
    let (piece, is_at_once) = (gain.main.piece, gain.main.index == 0);
    let is_trapped_now = || position.after(line[0]).trapped().has(piece.square);
    match gain.main.promotion {
        Some(_) if is_at_once => format!("promotes {piece}"),
        Some(_) => format!("goes on to promote {piece}"),
        None if is_at_once => format!("wins {piece}{}", for_price(gain)),
        None if piece.piece != Piece::Queen && !position.trapped().has(piece.square) && is_trapped_now() => {
            format!("traps and wins {piece}{}", for_price(gain))
        }
        None => format!("goes on to win {piece}{}", for_price(gain)),
    }
}

/// ` for a knight`, if the winning side gives something up.
pub(super) fn for_price(gain: MaterialGain) -> String {
    match gain.price {
        Some(piece) => format!(" for a {}", piece_name(piece)),
        None => String::new(),
    }
}

/// The phrase for a move that brings a motif about, such as `threatens Nd6#`.
pub(super) fn achieves(motif: &Motif) -> String {
    match motif {
        Motif::MateThreat { first, moves } => format!("threatens {}", mate_plan(first, *moves)),
        Motif::UncapturableCheck(why) => {
            format!("gives check with a piece that cannot be captured, because {why}")
        }
        Motif::KingChase(square) => format!("drives the king to {square}"),
        Motif::Outpost(square) => format!("brings a knight to {square}, where it cannot be taken"),
        Motif::PassedPawn(square) => format!("brings a passed pawn to {square}"),
        Motif::Promotion(square) => format!("promotes a pawn on {square}"),
        Motif::Repetition => "repeats the position, and so leads to a draw".to_owned(),
        Motif::CentralKnight => "brings a knight toward the centre".to_owned(),
        Motif::Threat(piece) => format!("threatens to take {piece}"),
        Motif::Cornered(piece, escape) => format!("leaves {piece} with {}", only(*escape, "escape")),
        Motif::ConfinedKing(king, flight) => {
            format!("leaves the king on {king} with {}", only(*flight, "flight square"))
        }
    }
}

fn only(square: Option<Square>, noun: &str) -> String {
    square.map_or_else(|| format!("no {noun}"), |square| format!("only one {noun}, {square}"))
}

fn mate_plan(first: &str, moves: usize) -> String {
    if moves == 1 { first.to_owned() } else { format!("{first} and mate") }
}

/// `mate in 2: 5. Nd6+ Ke7 6. Qh4#`.
pub(super) fn mate(position: &Position, line: &[Move], length: i32) -> String {
    match line.len() {
        ..=MAX_QUOTED_PLIES if line.len() as i32 == 2 * length - 1 => {
            format!("mate in {length}: {}", numbered(position, line))
        }
        _ => format!("mate in {length}, starting with {}", numbered(position, &line[..line.len().min(1)])),
    }
}

/// The first check in `line` by the side to move whose checking piece only the trap rule protects: its SAN, and
/// the reason.
pub(super) fn first_uncapturable_check(position: &Position, line: &[Move]) -> Option<(String, Forbidden)> {
    let mut own_moves = walk(position, line).step_by(2);
    own_moves.find_map(|(before, mv)| Some((before.san(mv), uncapturable_checker(&before.after(mv))?)))
}
