//! An operator who sends random commands at random times, and the players whom the bot then challenges.

use fastrand::Rng;

use crate::bot::tests::model::World;
use crate::bot::tests::prelude::*;
use crate::bot::{BotCommand, Invitation};
use crate::wire::{ColorChoice, GameId};

/// The bot on the operator's list, and the person whom the operator has it challenge.
pub const TWIN: &str = "twin";
const OWNER: &str = "owner";
/// A person who is on the matchmaking list by mistake.
pub const PERSON: &str = "carol";
const BLOCKED: &str = "bob";
const ANSWER_TIME: Duration = seconds(30);

#[derive(Default)]
pub struct Operator {
    /// The commands since the last restart, each with the time when it was sent.
    orders: Vec<(Time, BotCommand)>,
    /// The id of the first of those commands.
    first: u64,
}

impl Operator {
    pub fn register_accounts(world: &mut World) {
        for account in [bot_player(TWIN), bot_player("robot"), player(OWNER), player(PERSON)] {
            world.server.register(account);
        }
    }

    /// Randomly sends a command, and randomly has one of the bot's challenges accepted or declined.
    pub fn act(&mut self, world: &mut World, running: &[GameId], wants_games: bool, random: &mut Rng) {
        let (now, blocked) = (world.now, BLOCKED.parse().unwrap());
        if let Some(game) = world.server.outgoing.first().map(|(_, challenge)| challenge.id) {
            match random.u8(..12) {
                0..3 if wants_games => drop(world.server.accept(game, now)),
                3 => world.server.decline(game, DeclineReason::Later),
                _ => {}
            }
        }
        let control = match random.u8(..200) {
            0 => BotCommand::Pause,
            1..10 => BotCommand::Resume,
            10 => BotCommand::Block(blocked),
            11 => BotCommand::Unblock(blocked),
            12 => BotCommand::End(random.choice(running).copied().unwrap_or(id("nothing"))),
            13..18 => BotCommand::Challenge(Invitation {
                opponent: random.choice([TWIN, OWNER, "nobody"]).unwrap().parse().unwrap(),
                time_control: random.bool().then_some(clock(120, 1)),
                color: ColorChoice::Random,
            }),
            _ => return,
        };
        self.order(world, control);
    }

    /// Forgets the commands, since a restart loses those that were not yet answered.
    pub fn restarted(&mut self) {
        self.first += self.orders.len() as u64;
        self.orders.clear();
    }

    /// Resumes the bot and lifts its blocks, so that challenges are accepted again.
    pub fn allow_challenges(&mut self, world: &mut World) {
        self.order(world, BotCommand::Resume);
        self.order(world, BotCommand::Unblock(BLOCKED.parse().unwrap()));
    }

    /// Checks the bot's answers, and returns how many commands it got and how many challenges it sent.
    pub fn check(&self, world: &World) -> (usize, usize) {
        for (number, (given, control)) in (self.first..).zip(&self.orders) {
            let answers = world.log.iter().filter_map(|(moment, action)| match action {
                Action::Answer(order, answer) if *order == number => Some((*moment, answer)),
                _ => None,
            });
            let [(answered, answer)] = answers.collect::<Vec<_>>()[..] else {
                panic!("{control:?} was not answered exactly once");
            };
            assert!(answered - *given <= ANSWER_TIME, "{control:?} was answered late");
            if let (BotCommand::End(game), Ok(sentence)) = (control, answer) {
                assert!(
                    sentence.ends_with(&world.server.tables[game].state.status.to_string()),
                    "{sentence}"
                );
            }
        }
        let challenged = world.log.iter().filter_map(|(_, action)| match action {
            Action::Send { request: Request::Challenge { opponent, .. }, .. } => Some(opponent.as_str()),
            _ => None,
        });
        let challenged: Vec<&str> = challenged.collect();
        assert!(
            !challenged.contains(&PERSON) && !challenged.contains(&"robot"),
            "somebody was challenged unasked"
        );
        assert!(world.server.limits.credits_a_minute.peak <= 25, "more credits were spent than there are");
        (self.first as usize + self.orders.len(), challenged.len())
    }

    fn order(&mut self, world: &mut World, control: BotCommand) {
        let number = self.first + self.orders.len() as u64;
        self.orders.push((world.now, control));
        world.tell_bot(Event::Control(number, control));
    }
}
