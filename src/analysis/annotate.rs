//! Writes a review into its game, in the marks that PGN readers know.

use super::assessment::{Assessment, Judgement};
use super::reason::purpose;
use super::review::Review;
use super::view::{Eval, Step, numbered};
use crate::engine::{Control, Score};
use crate::rules::GameTree;

/// Opens the words that a review adds, so that the next review can replace them.
const VERDICTS: [(Judgement, &str, u8); 3] = [
    (Judgement::Inaccuracy, "Inaccuracy.", 6),
    (Judgement::Mistake, "Mistake.", 2),
    (Judgement::Blunder, "Blunder.", 4),
];
const ANNOTATOR: &str = "trapchess";

/// Gives each move of the main line its score, and each judged one its glyph, reason and better line.
/// A game with no moves gets the best play from its position. What the game's author wrote stays.
pub fn annotate(tree: &mut GameTree, review: &Review, plies: &[Assessment]) {
    let was_reviewed = tree.tag("Annotator").is_some_and(|names| names.contains(ANNOTATOR));
    if !was_reviewed {
        let names =
            tree.tag("Annotator").map_or(ANNOTATOR.to_owned(), |names| format!("{names}, {ANNOTATOR}"));
        tree.set_tag("Annotator", names);
    }
    if let Some(look) = review.last_look().filter(|_| plies.is_empty()) {
        let (position, old) = (review.game().position(), &tree.nodes()[0]);
        let line = if look.line.is_empty() {
            String::new()
        } else {
            format!("Best play: {}", numbered(position, &look.line))
        };
        let kept = if was_reviewed { String::new() } else { without_score(&old.comment) };
        let words = [
            score(Eval::new(look.score, position.side_to_move())),
            kept,
            purpose(position, look.score, &look.line, &Control::new()),
            line,
        ];
        tree.annotate(0, String::new(), Vec::new());
        tree.add_comment(0, &words.join(" "));
    }
    let main_line: Vec<usize> = tree.main_line().collect();
    for (node, ply) in main_line.into_iter().zip(plies) {
        let old = &tree.nodes()[node];
        let (mut kept, mut glyphs) = (without_score(&old.comment), old.glyphs.clone());
        for (_, opening, glyph) in VERDICTS.into_iter().filter(|_| was_reviewed) {
            if let Some(at) = kept.find(opening) {
                kept.truncate(at);
                glyphs.retain(|&other| other != glyph);
            }
        }
        let mut words = vec![score(ply.after), kept.trim().to_owned()];
        if let Some((_, opening, glyph)) =
            VERDICTS.into_iter().find(|verdict| Some(verdict.0) == ply.judgement)
        {
            // A move has one mark from `!` to `?!`.
            glyphs.retain(|other| !(1..=6).contains(other));
            glyphs.insert(0, glyph);
            words.push(opening.to_owned());
        }
        let is_said = ply.judgement.is_none() && kept.to_lowercase().contains("forbidden");
        words.extend(ply.reason.as_ref().filter(|_| !is_said).map(|reason| reason.text.clone()));
        let is_named = ply.reason.as_ref().is_some_and(|reason| reason.text.starts_with("This misses"));
        words.extend(ply.line.first().filter(|_| !is_named).map(|best| format!("{} was best.", best.san)));
        words.retain(|word| !word.is_empty());
        let parent = old.origin.map_or(0, |(parent, _)| parent);
        tree.annotate(node, words.join(" "), glyphs);
        add_variation(tree, parent, &ply.line);
    }
}

fn score(eval: Eval) -> String {
    match (eval.cp, eval.mate) {
        (Some(cp), _) => Score::Centipawns(cp).pgn_comment(),
        (_, Some(moves)) if moves != 0 => Score::Mate(moves).pgn_comment(),
        _ => String::new(),
    }
}

fn without_score(comment: &str) -> String {
    match comment.split_once("[%eval ").and_then(|(before, rest)| Some((before, rest.split_once(']')?.1))) {
        Some((before, after)) => format!("{before}{}", after.trim_start()),
        None => {
            let rest = Score::FORCED_WINS.iter().find_map(|words| comment.strip_prefix(words));
            rest.map_or(comment, str::trim_start).to_owned()
        }
    }
}

/// Unless the game has a variation with the same first move.
fn add_variation(tree: &mut GameTree, mut node: usize, line: &[Step]) {
    for (index, step) in line.iter().enumerate() {
        let here = &tree.nodes()[node];
        let Ok(mv) = here.position.parse_uci(&step.uci) else { return };
        let is_known =
            index == 0 && here.children.iter().any(|&child| tree.nodes()[child].origin == Some((node, mv)));
        match (!is_known).then(|| tree.add_move(node, mv)) {
            Some(Ok(next)) => node = next,
            _ => return,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::Color;

    #[test]
    fn a_win_from_the_tables_is_put_in_words_that_the_next_review_replaces() {
        let words = score(Eval::new(Score::Centipawns(24_990), Color::Black));
        assert_eq!(words, "Black has a forced win.");
        assert_eq!(without_score(&format!("{words} Mine.")), "Mine.");
    }
}
