//! Writes a review into its game tree as standard PGN annotations: scores, glyphs, comments and variations.

use std::ops::Range;

use super::assessment::{Assessment, Judgement};
use super::purpose::purpose;
use super::review::Review;
use super::view::{Eval, LineMove, numbered};
use crate::engine::{Control, Score};
use crate::rules::{Game, GameTree, Position};

/// Each judgement with the first word of its comment, and its glyph. A review's comment starts with that word
/// and ends with the sentence that has `CLOSING`, so that a later review can find and replace it.
const VERDICTS: [(Judgement, &str, u8); 3] = [
    (Judgement::Inaccuracy, "Inaccuracy.", 6),
    (Judgement::Mistake, "Mistake.", 2),
    (Judgement::Blunder, "Blunder.", 4),
];
const CLOSING: &str = " was best";
/// The start and end of a review's comment on a game with no moves.
const BEST_PLAY: [&str; 2] = ["Best play: ", ".)"];
const ANNOTATOR: &str = "trapchess";

/// Adds a score to each move of the main line, and a glyph, reason and better line to each bad move. A game
/// with no moves gets the best play from its position. The author's own comments are kept.
pub fn annotate(tree: &mut GameTree, review: &Review, plies: &[Assessment]) {
    let was_reviewed = tree.tag("Annotator").is_some_and(|names| names.contains(ANNOTATOR));
    if !was_reviewed {
        let names =
            tree.tag("Annotator").map_or(ANNOTATOR.to_owned(), |names| format!("{names}, {ANNOTATOR}"));
        tree.set_tag("Annotator", names);
    }
    if let Some(eval) = review.last_eval().filter(|_| plies.is_empty()) {
        let (position, old) = (review.game().position(), &tree.nodes()[0]);
        let mut ours = purpose(position, eval.score, &eval.line, &Control::new());
        if !eval.line.is_empty() {
            ours = format!("{}{} ({ours})", BEST_PLAY[0], numbered(position, &eval.line));
        }
        let mut kept = without_score(&old.comment);
        let same = kept.rfind(&ours).map(|start| start..start + ours.len());
        if was_reviewed && let Some(span) = same.or_else(|| old_best_play(position, &kept)) {
            kept.replace_range(span, "");
        }
        let words = [score(Eval::new(eval.score, position.side_to_move())), kept, ours];
        tree.annotate(0, String::new(), Vec::new());
        tree.add_comment(0, &words.join(" "));
    }
    let main_line: Vec<usize> = tree.main_line().collect();
    for (node, ply) in main_line.into_iter().zip(plies) {
        let old = &tree.nodes()[node];
        let (mut kept, mut glyphs) = (without_score(&old.comment), old.glyphs.clone());
        if was_reviewed && let Some((span, glyph)) = old_verdict(tree, node, &kept) {
            kept = format!("{} {}", kept[..span.start].trim(), kept[span.end..].trim());
            glyphs.retain(|&other| other != glyph);
        }
        let mut words = vec![score(ply.after), kept.trim().to_owned()];
        if let Some((_, opening, glyph)) =
            VERDICTS.into_iter().find(|verdict| Some(verdict.0) == ply.judgement)
        {
            // A move may have only one of the glyphs 1 to 6, from `!` to `?!`.
            glyphs.retain(|other| !(1..=6).contains(other));
            glyphs.insert(0, glyph);
            words.push(opening.to_owned());
        }
        let is_said = ply.judgement.is_none() && kept.to_lowercase().contains("forbidden");
        words.extend(ply.reason.as_ref().filter(|_| !is_said).map(|reason| reason.text.clone()));
        words.extend(ply.line.first().map(|best| {
            let does = ply.reason.as_ref().and_then(|reason| reason.better.as_ref()?.strip_prefix(&best.san));
            format!("{}{CLOSING}{}", best.san, does.map_or(".".to_owned(), |does| format!(": it{does}")))
        }));
        words.retain(|word| !word.is_empty());
        let parent = old.origin.map_or(0, |(parent, _)| parent);
        tree.annotate(node, words.join(" "), glyphs);
        add_variation(tree, parent, &ply.line);
    }
}

/// The span of an earlier review's text in a move's comment, and the glyph that came with it. An author could
/// write similar text, so it counts only if the move has that glyph and the named better move is in the tree.
fn old_verdict(tree: &GameTree, node: usize, comment: &str) -> Option<(Range<usize>, u8)> {
    let (here, end) = (&tree.nodes()[node], comment.rfind(CLOSING)?);
    let &(_, opening, glyph) = VERDICTS.iter().find(|verdict| here.glyphs.contains(&verdict.2))?;
    let parent = &tree.nodes()[here.origin?.0];
    let best = parent.position.parse_move(comment[..end].rsplit(' ').next()?).ok()?;
    let is_offered =
        parent.children.iter().any(|&child| tree.nodes()[child].origin.is_some_and(|it| it.1 == best));
    is_offered.then_some((comment[..end].rfind(opening)?..end + comment[end..].find('.')? + 1, glyph))
}

/// The span of an earlier review's text in the comment on a starting position. An author could write similar
/// text, so it counts only if it holds a legal line in exactly our format.
fn old_best_play(position: &Position, comment: &str) -> Option<Range<usize>> {
    let [opening, closing] = BEST_PLAY;
    comment.rmatch_indices(opening).find_map(|(start, _)| {
        let end = start + comment[start..].find(closing)?;
        let (line, _) = comment[start + opening.len()..end].split_once(" (")?;
        let mut game = Game::new(position.clone());
        for word in line.split(' ').filter(|word| !word.ends_with('.')) {
            game.push(game.position().parse_move(word).ok()?).ok()?;
        }
        (numbered(position, game.moves()) == line).then_some(start..end + closing.len())
    })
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

/// Adds `line` as a variation at `node`, unless the game already has one with the same first move.
fn add_variation(tree: &mut GameTree, mut node: usize, line: &[LineMove]) {
    for (index, step) in line.iter().enumerate() {
        let here = &tree.nodes()[node];
        let Ok(mv) = here.position.parse_uci(&step.uci) else { return };
        let is_known =
            index == 0 && here.children.iter().any(|&child| tree.nodes()[child].origin == Some((node, mv)));
        if is_known {
            return;
        }
        let Ok(next) = tree.add_move(node, mv) else { return };
        node = next;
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
