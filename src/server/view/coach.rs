//! Reviews, the engine's lines, imported games and puzzles as the API shows them.

use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use crate::analysis::puzzle::{Puzzle, PuzzleRating};
use crate::analysis::{Assessment, Eval, LineMove, PlayerSummary};
use crate::convert::{sentence, wire_color};
use crate::engine::book::BookMove;
use crate::engine::{Report, Score};
use crate::rules::{Game, GameTree, Move, Node, Position};

/// The maximum number of plies shown of an engine line.
const LINE_PLIES: usize = 16;

/// Who played a game that is reviewed, and how it ended.
pub struct ReviewHeader {
    pub white: Option<String>,
    pub black: Option<String>,
    pub result: String,
}

pub fn review_start(
    game: &Game,
    ReviewHeader { white, black, result }: &ReviewHeader,
    notes: &[String],
) -> Value {
    let moves: Vec<LineMove> = game.plies().map(|ply| LineMove::new(ply.before, ply.mv)).collect();
    json!({
        "type": "start",
        "fen": game.start().fen(),
        "rules": game.agreed_rules().name(),
        "white": white,
        "black": black,
        "result": result,
        "moves": moves,
        "notes": sentences(notes),
    })
}

pub fn review_ply(assessment: &Assessment, progress: f64) -> Value {
    let mut line = json!(assessment);
    line["type"] = "ply".into();
    line["progress"] = ((progress * 100.0).floor() / 100.0).into();
    line
}

pub fn review_done(plies: &[Assessment]) -> Value {
    let [white, black] = PlayerSummary::of(plies);
    json!({"type": "done", "white": white, "black": black})
}

pub fn sentences(notes: &[impl std::fmt::Display]) -> Vec<String> {
    notes.iter().map(sentence).collect()
}

pub fn steps(position: &Position, moves: &[Move]) -> Vec<LineMove> {
    LineMove::line(position, &moves[..moves.len().min(LINE_PLIES)])
}

pub fn lines(position: &Position, report: &Report) -> Value {
    let pvs = report.lines.iter().map(|line| {
        let mut pv = json!(Eval::new(line.score, position.side_to_move()));
        pv["line"] = json!(steps(position, &line.moves));
        pv
    });
    json!({"type": "lines", "depth": report.depth, "knodes": report.nodes / 1000, "pvs": pvs.collect::<Value>()})
}

pub fn book(position: &Position, moves: &[BookMove]) -> Vec<Value> {
    let row = |scored: &BookMove| {
        let LineMove { uci, san, fen } = LineMove::new(position, scored.mv);
        let Eval { cp, chance, .. } =
            Eval::new(Score::Centipawns(scored.centipawns), position.side_to_move());
        json!({"uci": uci, "san": san, "fen": fen, "cp": cp, "chance": chance})
    };
    moves.iter().map(row).collect()
}

/// The response of the cloud evaluation. In this route, Lichess writes castling as the king taking its rook.
pub fn cloud_eval(position: &Position, report: &Report) -> Value {
    let pvs = report.lines.iter().map(|line| {
        let Eval { cp, mate, .. } = Eval::new(line.score, position.side_to_move());
        let moves: Vec<String> = line.moves.iter().take(LINE_PLIES).map(Move::to_string).collect();
        super::without_nulls(json!({"moves": moves.join(" "), "cp": cp, "mate": mate}))
    });
    json!({"fen": position.fen(), "knodes": report.nodes / 1000, "depth": report.depth, "pvs": pvs.collect::<Value>()})
}

pub fn tree(number: usize, tree: &GameTree) -> impl Serialize {
    #[derive(Serialize)]
    struct Tree<'a> {
        number: usize,
        tags: Map<String, Value>,
        rules: &'static str,
        fen: String,
        notes: Vec<String>,
        unplayed: String,
        #[serde(serialize_with = "serialize_nodes")]
        nodes: &'a [Node],
    }

    let nodes = tree.nodes();
    Tree {
        number,
        tags: tree.tags().iter().map(|(name, value)| (name.clone(), json!(value))).collect(),
        rules: nodes[0].position.rules().name(),
        fen: nodes[0].position.fen(),
        notes: sentences(&tree.notes),
        unplayed: tree.unplayed.join(" "),
        nodes,
    }
}

/// Serialises one node at a time, since a `Value` of the whole tree would take ten times the memory of its
/// text.
fn serialize_nodes<S: Serializer>(nodes: &[Node], serializer: S) -> Result<S::Ok, S::Error> {
    let describe = |Node { origin, position, children, comment, glyphs, .. }: &Node| {
        let before = origin.map(|(parent, mv)| (&nodes[parent].position, mv));
        json!({
            "parent": origin.map(|(parent, _)| parent),
            "children": children,
            "uci": before.map(|(before, mv)| before.uci(mv)),
            "san": before.map(|(before, mv)| before.san(mv)),
            "fen": position.fen(),
            "check": position.is_check().then(|| position.king(position.side_to_move()).to_string()),
            "rules": position.rules().name(),
            "comment": comment,
            "nags": glyphs,
        })
    };
    serializer.collect_seq(nodes.iter().map(describe))
}

/// A puzzle's JSON. Puzzles come from the engine's self-play, so the players and clock are placeholders for
/// Lichess's clients.
pub fn puzzle(puzzle: &Puzzle, standing: PuzzleRating) -> Value {
    let (id, position) = (puzzle.id(), puzzle.position());
    let line = LineMove::line(position, &puzzle.solution);
    let sans: Vec<String> = puzzle.game.plies().map(|ply| ply.before.san(ply.mv)).collect();
    let last =
        puzzle.solution.iter().rev().skip(1).rev().fold(position.clone(), |position, &mv| position.after(mv));
    let player = |color| json!({"color": color, "id": "trapchess", "name": "trapchess", "rating": 1500});
    json!({
        "game": {
            "id": format!("pzl{id}"),
            "clock": "-",
            "perf": {"key": "correspondence", "name": "Correspondence"},
            "rated": false,
            "players": [player("white"), player("black")],
            "pgn": sans.join(" "),
        },
        "puzzle": {
            "id": id,
            "fen": position.fen(),
            "lastMove": puzzle.game.plies().next_back().map(|ply| ply.before.uci(ply.mv)),
            "initialPly": puzzle.game.len().saturating_sub(1),
            "rating": standing.points(),
            "plays": standing.plays,
            "themes": puzzle.theme.names(),
            "solution": line.iter().map(|step| step.uci.as_str()).collect::<Value>(),
            "alternatives": puzzle.alternatives.iter().map(|&mv| last.uci(mv)).collect::<Value>(),
            "line": line,
            "color": wire_color(position.side_to_move()),
            "trapRules": position.rules().name(),
            "goal": puzzle.goal(),
            "explanation": puzzle.explanation(),
        },
    })
}

pub fn solver(standing: PuzzleRating) -> Value {
    json!({"rating": standing.points(), "played": standing.plays, "provisional": standing.is_provisional()})
}
