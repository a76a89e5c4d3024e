//! Sets up a game on the scripted server, inspects it, and acts in it as the bot's opponent.

use std::ops::{Deref, DerefMut};
use std::sync::mpsc::Sender;
use std::time::Duration;

use trapchess::rules::{Color, Position, Rules};

use super::chunk::Chunk;
use crate::lichess::{BOT_NAME, Happening, Table, Verb, player};
use crate::wire::{self, Challenge, Room, TimeControl, Variant};

/// The players, clock and starting position of a test game.
#[derive(Clone)]
pub struct Setup {
    pub bot: Color,
    pub opponent: String,
    /// Each side's time; `None` is an unlimited game.
    pub clock: Option<Duration>,
    pub fen: Option<&'static str>,
    /// Moves in UCI that are played before the bot sees the game.
    pub moves: &'static str,
    /// The opponent answers every move at once.
    pub instant: bool,
}

impl Setup {
    /// Ten minutes each against a person.
    pub fn bot_as(bot: Color) -> Self {
        Self {
            bot,
            opponent: "Alice".to_owned(),
            clock: Some(Duration::from_secs(600)),
            fen: None,
            moves: "",
            instant: false,
        }
    }

    pub fn against(self, opponent: &str) -> Self {
        Self { opponent: opponent.to_owned(), ..self }
    }

    pub fn after(self, moves: &'static str) -> Self {
        Self { moves, ..self }
    }

    pub(super) fn challenge(&self, id: &str) -> Challenge {
        let clock = self.clock.map(|limit| TimeControl::Clock { limit, increment: Duration::ZERO });
        Challenge {
            challenger: Some(player(&self.opponent)),
            dest_user: Some(player(BOT_NAME)),
            final_color: Some(side(!self.bot)),
            variant: if self.fen.is_some() { Variant::FromPosition } else { Variant::Standard },
            initial_fen: self.fen.map(str::to_owned),
            ..Challenge::new(id.parse().unwrap(), clock.unwrap_or(TimeControl::Unlimited))
        }
    }

    /// Plays `moves`, which a challenge cannot express.
    pub(super) fn prepare(&self, table: &mut Table) {
        for uci in self.moves.split_whitespace() {
            table.command(table.to_move(), Verb::play(uci), table.clock_at).unwrap();
        }
    }
}

/// Access to one game while the server's state is locked. The game's clocks are up to date.
pub struct LockedGame<'a> {
    pub(super) table: &'a mut Table,
    pub(super) stream: Option<&'a Sender<Chunk>>,
}

impl Deref for LockedGame<'_> {
    type Target = Table;

    fn deref(&self) -> &Table {
        self.table
    }
}

impl DerefMut for LockedGame<'_> {
    fn deref_mut(&mut self) -> &mut Table {
        self.table
    }
}

impl LockedGame<'_> {
    /// The moves in UCI, spelt as the players sent them.
    pub fn moves(&self) -> Vec<String> {
        self.state.moves.split_whitespace().map(str::to_owned).collect()
    }

    pub fn status(&self) -> &'static str {
        self.state.status.name()
    }

    /// Who is asking for a takeback.
    pub fn takeback(&self) -> Option<Color> {
        Color::ALL.into_iter().find(|&color| self.state.offers_takeback(side(color)))
    }

    pub fn is_bots_turn(&self) -> bool {
        self.to_move() == self.bot
    }

    /// The position as Trap Chess sees it.
    pub fn position(&self) -> Position {
        self.board.position().with_rules(Rules::Final)
    }

    /// The bot's chat lines in the players' room that contain `text`.
    pub fn said(&self, text: &str) -> Vec<String> {
        let lines = self.players_chat().filter(|(_, line)| line.username == BOT_NAME);
        lines.map(|(_, line)| line.text.clone()).filter(|line| line.contains(text)).collect()
    }

    pub fn time_left(&self, color: Color) -> Duration {
        self.state.time(side(color))
    }

    /// What each move of `color` has cost on its clock.
    pub fn charged(&self, color: Color) -> Vec<Duration> {
        let moves = self.history.iter().filter_map(|(time, happening)| match happening {
            Happening::Move { before, .. } => Some((*time, before.side_to_move())),
            _ => None,
        });
        // The clocks start after two plies.
        let moves: Vec<_> = moves.skip(1).collect();
        moves.windows(2).filter(|pair| pair[1].1 == color).map(|pair| pair[1].0 - pair[0].0).collect()
    }

    /// The moves, the takebacks and the players' room, in order.
    pub fn transcript(&self) -> String {
        let mut lines: Vec<String> = Vec::new();
        for (_, happening) in &self.history {
            match happening {
                Happening::Move { before, mv } => {
                    let (number, san) = (before.move_number(), before.san(*mv));
                    let moves = lines.last_mut().filter(|line| line.starts_with(char::is_numeric));
                    match (moves, before.side_to_move()) {
                        (Some(line), Color::Black) => *line += &format!(" {san}"),
                        (Some(line), Color::White) if line.len() < 90 => {
                            *line += &format!(" {number}. {san}")
                        }
                        (_, Color::White) => lines.push(format!("{number}. {san}")),
                        (None, Color::Black) => lines.push(format!("{number}... {san}")),
                    }
                }
                Happening::Takeback => lines.push("(takeback accepted)".to_owned()),
                Happening::Chat(line) if line.room == Room::Player => {
                    lines.push(format!("{}: {}", line.username, line.text));
                }
                Happening::Chat(_) => {}
            }
        }
        format!("{}\n(the game's status: {})", lines.join("\n"), self.status())
    }

    /// Plays a move, and returns whether the server accepted it.
    pub fn play(&mut self, color: Color, uci: &str) -> bool {
        self.act(side(color), Verb::play(uci))
    }

    /// Plays the opponent's first move that Trap Chess allows, or resigns if there is none.
    pub fn play_quietly(&mut self) {
        let position = self.position();
        let first = position.legal_moves().first().map(|&mv| Verb::play(position.uci(mv)));
        assert!(self.act(!self.bot, first.unwrap_or(Verb::Resign)));
    }

    /// With `yes`, proposes a takeback or accepts the other side's proposal. Otherwise declines or withdraws
    /// the open proposal.
    pub fn answer_takeback(&mut self, color: Color, yes: bool) {
        self.act(side(color), Verb::Takeback(yes));
    }

    pub fn resign(&mut self, color: Color) {
        self.act(side(color), Verb::Resign);
    }

    /// Sends a chat line as the opponent.
    pub fn say(&mut self, text: &str) {
        let name = self.opponent.name.clone().unwrap_or_default();
        self.chat(&name, Room::Player, text);
    }

    /// Sends a raw chunk on the game's stream, bypassing the model of Lichess.
    pub fn send(&self, chunk: Chunk) {
        chunk.send_to(self.stream);
    }

    pub(super) fn act(&mut self, color: wire::Color, verb: Verb) -> bool {
        let now = self.clock_at;
        self.command(color, verb, now).is_ok()
    }
}

fn side(color: Color) -> wire::Color {
    if color == Color::White { wire::Color::White } else { wire::Color::Black }
}
