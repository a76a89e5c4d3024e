//! The operator's orders on their way to the bot, and its answers on their way back.

use std::collections::HashMap;

use tracing::info;

use super::records::Records;
use crate::bot::{Control, Event, Invitation};
use crate::control::{Answer, Reply, Steering};

/// The orders that the bot has yet to answer.
#[derive(Default)]
pub struct Pending {
    count: u64,
    orders: HashMap<u64, (Steering, Reply)>,
}

impl Pending {
    pub fn submit(&mut self, steering: Steering, reply: Reply) -> Event {
        info!(order = ?steering, "the operator has given an order");
        self.count += 1;
        self.orders.insert(self.count, (steering, reply));
        let control = match steering {
            Steering::Pause => Control::Pause,
            Steering::Resume => Control::Resume,
            Steering::Block(name) => Control::Block(name),
            Steering::Unblock(name) => Control::Unblock(name),
            Steering::End(game) => Control::End(game),
            Steering::Challenge { opponent, time_control, color } => {
                Control::Challenge(Invitation { opponent, time_control, color })
            }
        };
        Event::Control(self.count, control)
    }

    /// What must outlast a restart is confirmed only once it is stored.
    pub fn answer(&mut self, number: u64, outcome: Result<String, String>, records: &mut Records) {
        let Some((steering, reply)) = self.orders.remove(&number) else { return };
        match (outcome, steering) {
            (Ok(done), Steering::Block(_) | Steering::Unblock(_)) => records.then(move |is_stored| {
                reply.send(if is_stored {
                    Answer::Done(done)
                } else {
                    Answer::Refused(
                        "that holds for now, but could not be stored, so a restart may undo it".to_owned(),
                    )
                });
            }),
            (outcome, _) => reply.send(outcome.map_or_else(Answer::Refused, Answer::Done)),
        }
    }
}
