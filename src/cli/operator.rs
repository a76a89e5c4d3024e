//! Merges the operator's input to `run` or `serve`, Unix signals and control socket requests, into one
//! stream.

use tokio::sync::mpsc;
use tracing::{error, warn};

use super::GlobalArgs;
use super::signals::{Signal, Signals};
use crate::control::{Answer, Identity, Listener, Request, Responder};
use crate::daemon::{DaemonCommand, ReloadReport};
use crate::settings::{Environment, Listing, Role, Settings};

/// Capacity of the channel that carries the operator's commands to the bot.
pub(super) const COMMAND_QUEUE_SIZE: usize = 32;

/// An operator's request that `run` or `serve` must handle itself, because it cannot just be forwarded to the
/// bot.
pub(super) enum OperatorRequest {
    /// Shut down gracefully.
    Finish,
    /// Exit now.
    Quit,
    /// Apply these newly loaded settings, and then deliver the report.
    Reload(Box<Settings>, Box<ReloadReport>),
}

/// Lists the settings as the command applies them, with its flags and the process's limits.
pub(super) type ListSettings<'a> = &'a dyn Fn(&Settings) -> Listing;

/// Listens for signals and for requests on the control socket.
pub(super) struct OperatorInput<'a> {
    global: &'a GlobalArgs,
    role: Role,
    identity: Identity,
    list: ListSettings<'a>,
    in_force: Listing,
    signals: Signals,
    listener: Listener,
    /// The channel to the bot. `None` under `serve --no-bot`.
    orders: Option<mpsc::Sender<DaemonCommand>>,
}

impl<'a> OperatorInput<'a> {
    pub(super) fn open(
        global: &'a GlobalArgs,
        role: Role,
        settings: &Settings,
        list: ListSettings<'a>,
        signals: Signals,
        orders: Option<mpsc::Sender<DaemonCommand>>,
    ) -> Self {
        if let Some(warning) = Environment::of_this_process().ignored_variables_warning() {
            warn!("{warning}");
        }
        let config = settings.file.as_ref().map(|file| file.canonicalize().unwrap_or_else(|_| file.clone()));
        let identity = Identity { config, serves: role == Role::Server, has_bot: orders.is_some() };
        let listener = Listener::start(&settings.state_dir);
        Self { global, role, identity, list, in_force: list(settings), signals, listener, orders }
    }

    /// Waits for the next request that the caller must handle, and meanwhile forwards the bot's requests to
    /// the bot. Cancel safe: dropping the future loses no request.
    pub(super) async fn next(&mut self) -> OperatorRequest {
        loop {
            let (request, reply) = tokio::select! {
                signal = self.signals.next() => match signal {
                    Signal::Finish => return OperatorRequest::Finish,
                    Signal::Quit => return OperatorRequest::Quit,
                    Signal::Reload => (Request::Reload, Responder::default()),
                },
                asked = self.listener.next() => asked,
            };
            match request {
                Request::Identify => reply.send(Answer::Identity(self.identity.clone())),
                Request::Config => reply.send(Answer::Config(serde_json::json!(self.in_force))),
                Request::Reload => match self.global.load(self.role).and_then(Settings::with_webhook) {
                    Ok(settings) => {
                        let report = ReloadReport { reply, ..self.in_force.reload((self.list)(&settings)) };
                        return OperatorRequest::Reload(Box::new(settings), Box::new(report));
                    }
                    Err(cause) => {
                        let failure = format!("the old configuration stays in force: {cause:#}");
                        error!("{failure}");
                        self.pass_on(DaemonCommand::ReloadFailed(failure.clone()));
                        reply.send(Answer::Refused(failure));
                    }
                },
                Request::Status | Request::Steer(_) if self.orders.is_none() => {
                    reply.send(Answer::Refused(
                        "the server was started with --no-bot, so it has no bot".to_owned(),
                    ));
                }
                Request::Status => self.pass_on(DaemonCommand::Status(reply)),
                Request::Steer(command) => self.pass_on(DaemonCommand::Bot(command, reply)),
            }
        }
    }

    /// Sends a command to the bot, waiting if the channel is full. A closed channel is ignored: it means that
    /// the bot is already shutting down.
    pub(super) async fn order(&self, order: DaemonCommand) {
        if let Some(orders) = &self.orders {
            let _ = orders.send(order).await;
        }
    }

    /// Sends a command to the bot without waiting. If the channel is full, the command's `Reply` is dropped,
    /// which tells the client that the bot is busy.
    fn pass_on(&self, order: DaemonCommand) {
        if let Some(orders) = &self.orders {
            let _ = orders.try_send(order);
        }
    }
}
