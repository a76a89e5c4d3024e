//! The operator's side of a running `run` or `serve`: signals and the control socket, as one sequence.

use tokio::sync::mpsc;
use tracing::{error, warn};

use super::Global;
use super::signals::{Signal, Signals};
use crate::control::{Answer, Identity, Listener, Reply, Request};
use crate::daemon::Order;
use crate::settings::{Environment, Role, Settings};

/// How many orders may wait for the bot.
pub(super) const BACKLOG: usize = 32;

/// What only the command itself can see to.
pub(super) enum Demand {
    /// Finish the work in hand, then exit.
    Finish,
    /// Exit now.
    Quit,
    /// Use these settings, and say so.
    Reload(Box<Settings>, Reply),
}

pub(super) struct Console<'a> {
    global: &'a Global,
    role: Role,
    identity: Identity,
    signals: Signals,
    listener: Listener,
    /// `None` if there is no bot.
    orders: Option<mpsc::Sender<Order>>,
}

impl<'a> Console<'a> {
    pub(super) fn open(
        global: &'a Global,
        role: Role,
        settings: &Settings,
        signals: Signals,
        orders: Option<mpsc::Sender<Order>>,
    ) -> Self {
        if let Some(warning) = Environment::of_this_process().ignored_variables_warning() {
            warn!("{warning}");
        }
        let config = settings.file.as_ref().map(|file| file.canonicalize().unwrap_or_else(|_| file.clone()));
        let identity = Identity { config, serves: role == Role::Server, has_bot: orders.is_some() };
        Self { global, role, identity, signals, listener: Listener::start(&settings.state_dir), orders }
    }

    /// Waits for the next demand, and meanwhile passes on what is for the bot. Cancelling loses nothing.
    pub(super) async fn next(&mut self) -> Demand {
        loop {
            let (request, reply) = tokio::select! {
                signal = self.signals.next() => match signal {
                    Signal::Finish => return Demand::Finish,
                    Signal::Quit => return Demand::Quit,
                    Signal::Reload => (Request::Reload, Reply::default()),
                },
                asked = self.listener.next() => asked,
            };
            match request {
                Request::Identify => reply.send(Answer::Identity(self.identity.clone())),
                Request::Reload => match self.global.load(self.role) {
                    Ok(settings) => return Demand::Reload(Box::new(settings), reply),
                    Err(cause) => {
                        let failure = format!("the old configuration stays in force: {cause:#}");
                        error!("{failure}");
                        self.pass_on(Order::ReloadFailed(failure.clone()));
                        reply.send(Answer::Refused(failure));
                    }
                },
                Request::Status | Request::Steer(_) if self.orders.is_none() => {
                    reply.send(Answer::Refused(
                        "the server was started with --no-bot, so it has no bot".to_owned(),
                    ));
                }
                Request::Status => self.pass_on(Order::Status(reply)),
                Request::Steer(steering) => self.pass_on(Order::Steer(steering, reply)),
            }
        }
    }

    /// Waits for room, so that the order is not lost. A bot that takes no more is writing its last records.
    pub(super) async fn order(&self, order: Order) {
        if let Some(orders) = &self.orders {
            let _ = orders.send(order).await;
        }
    }

    /// A reply that is dropped tells the asker that the bot is busy.
    fn pass_on(&self, order: Order) {
        if let Some(orders) = &self.orders {
            let _ = orders.try_send(order);
        }
    }
}
