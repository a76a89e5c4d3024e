//! `trapchess explain`: shows a position, and explains which pieces are trapped and which captures are
//! forbidden.

mod ending;

use std::fmt::{self, Write as _};
use std::io::{self, Write as _};

use serde_json::{Value, json};

use self::ending::TablebaseResult;
use super::GlobalArgs;
use super::position::MovesArgs;
use crate::rules::{Color, File, Game, Outcome, Position, Rank, Square, Verdict, color_name};

/// Show a position: which pieces are trapped, which captures are forbidden, and why
///
/// With four pieces or fewer, counting kings and pawns, it also gives the result with best play, from the
/// endgame tables.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  trapchess explain 1. Nc3 Nf6 2. Ne4")]
pub struct Args {
    #[command(flatten)]
    line: MovesArgs,
    /// Print JSON, with `status`, `legal`, `trapped`, `forbidden`, `pieces` and `ending`
    #[arg(long)]
    json: bool,
}

pub(super) fn run(mut args: Args, global: &GlobalArgs) -> anyhow::Result<()> {
    args.line.default_rules(|| global.rules())?;
    let game = args.line.game()?;
    let tablebase = TablebaseResult::of(&game, global);
    let text = if args.json {
        format!("{:#}\n", as_json(&game, tablebase))
    } else {
        Explanation { game: &game, tablebase }.to_string()
    };
    Ok(io::stdout().write_all(text.as_bytes())?)
}

fn verdicts(position: &Position) -> impl Iterator<Item = Verdict> {
    let by_name = File::ALL.into_iter().flat_map(|file| Rank::ALL.map(|rank| Square::new(file, rank)));
    by_name.filter_map(|square| position.verdict(square))
}

fn as_json(game: &Game, tablebase: Option<TablebaseResult<'_>>) -> Value {
    let position = game.position();
    let status = match game.outcome() {
        Some(Outcome::Checkmate { .. }) => "checkmate",
        Some(Outcome::Stalemate) => "stalemate",
        Some(_) => "draw",
        None if position.is_check() => "check",
        None => "playing",
    };
    let mut legal: Vec<String> = position.move_set().iter().map(|mv| position.uci(mv)).collect();
    legal.sort();
    let trapped = verdicts(position).filter(Verdict::is_trapped);
    let forbidden = position.forbidden_captures().into_iter().map(
        |(mv, reason)| json!({ "uci": position.uci(mv), "san": position.san(mv), "reason": reason.to_string() }),
    );
    let pieces = verdicts(position).map(|verdict| {
        json!({
            "square": verdict.subject.square.to_string(),
            "escapes": verdict.escapes.iter().map(|escape| escape.to.to_string()).collect::<Value>(),
            "reason": verdict.to_string(),
        })
    });
    json!({
        "fen": position.fen(),
        "rules": position.rules().name(),
        "status": status,
        "outcome": game.outcome().map(|outcome| outcome.to_string()),
        "legal": legal,
        "trapped": trapped.map(|verdict| verdict.subject.square.to_string()).collect::<Value>(),
        "forbidden": forbidden.collect::<Value>(),
        "pieces": pieces.collect::<Value>(),
        "ending": tablebase.map(|tablebase| tablebase.as_json()),
    })
}

/// The human-readable output of `explain`.
struct Explanation<'a> {
    game: &'a Game,
    tablebase: Option<TablebaseResult<'a>>,
}

impl fmt::Display for Explanation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let position = self.game.position();
        draw_board(f, position)?;
        writeln!(f, "\n{}", position.fen())?;
        let rules = position.rules();
        let mover = color_name(position.side_to_move());
        match self.game.outcome() {
            Some(outcome) => writeln!(f, "Under the {rules} rules: {outcome}.")?,
            None if position.is_check() => writeln!(f, "Under the {rules} rules: {mover} is in check.")?,
            None => writeln!(f, "Under the {rules} rules: {mover} to move.")?,
        }
        if let Some(tablebase) = &self.tablebase {
            writeln!(f, "{tablebase}")?;
            if let best @ [_, ..] = &tablebase.best(Position::san)[..] {
                section(f, "Best moves", best.chunks(14).map(|moves| moves.join(" ")))?;
            }
        }
        for color in Color::ALL {
            let trapped = verdicts(position).filter(|it| it.is_trapped() && it.subject.color == color);
            section(f, &format!("Trapped, {}", color_name(color)), trapped.flat_map(with_dead_ends))?;
        }
        let forbidden = position.forbidden_captures().into_iter();
        section(f, "Forbidden captures", forbidden.map(|(mv, why)| format!("{}: {why}", position.san(mv))))?;
        let mut legal: Vec<String> = position.move_set().iter().map(|mv| position.san(mv)).collect();
        legal.sort();
        section(f, "Legal moves", legal.chunks(14).map(|moves| moves.join(" ")))
    }
}

fn draw_board(f: &mut fmt::Formatter<'_>, position: &Position) -> fmt::Result {
    let trapped = position.trapped();
    for rank in Rank::ALL.into_iter().rev() {
        let mut row = format!("{rank} ");
        for square in File::ALL.map(|file| Square::new(file, rank)) {
            let letter = position.placed(square).map_or('.', |placed| match placed.color {
                Color::White => char::from(placed.piece).to_ascii_uppercase(),
                Color::Black => char::from(placed.piece),
            });
            if trapped.has(square) { write!(row, "[{letter}]")? } else { write!(row, " {letter} ")? }
        }
        writeln!(f, "{}", row.trim_end())?;
    }
    writeln!(f, "   a  b  c  d  e  f  g  h    White in capitals, [trapped] in brackets")
}

/// The verdict as a sentence. If the piece has several unsafe moves, an indented line for each move follows.
fn with_dead_ends(verdict: Verdict) -> Vec<String> {
    let mut lines = vec![verdict.to_string()];
    if verdict.dead_ends.len() > 1 {
        lines.extend(verdict.dead_ends.iter().map(|dead_end| format!("  {dead_end}")));
    }
    lines
}

fn section(f: &mut fmt::Formatter<'_>, title: &str, lines: impl Iterator<Item = String>) -> fmt::Result {
    let mut lines = lines.peekable();
    writeln!(f, "\n{title}:{}", if lines.peek().is_some() { "" } else { " none" })?;
    lines.try_for_each(|line| writeln!(f, "  {line}"))
}
