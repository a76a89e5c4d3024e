//! The daemon's event loop: waits for the next event, passes it to the bot, and performs the bot's actions.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use tokio::sync::{Notify, mpsc};
use tokio::task::JoinSet;
use tracing::{info, warn};

use super::account::{AccountEvent, AccountWatcher, expiry_warning};
use super::commands::PendingCommands;
use super::monitor::{self, HostHealth, Monitor, StatusRequest};
use super::network::Network;
use super::notify::{Conditions, Notifications};
use super::records::Records;
use super::searches::Searches;
use super::wall_clock::WallClockSync;
use super::{DaemonCommand, Error, Notifier, ProcessResources, ReloadReport, ServerKind, Settings};
use crate::bot::{Action, Bot, Event, Status, StreamEvent, Time};
use crate::control::Answer;
use crate::lichess::Token;

/// At shutdown, how long to wait for requests in flight, such as a move.
const SHUTDOWN_GRACE: Duration = Duration::from_millis(500);

/// The time that systemd must allow beyond `shutdown.drain`, for the last chat lines, requests and saves.
const EXTRA_STOP_TIME: Duration = Duration::from_secs(30);

/// The longest sleep. The bot's next deadline may be further off than a timer can represent.
const MAX_SLEEP: Duration = Duration::from_secs(3600);

pub struct Supervisor {
    settings: Settings,
    /// The instant from which the bot's [`Time`] is counted.
    origin: Instant,
    /// `None` until logged in.
    session: Option<Session>,
    searches: Searches,
    records: Records,
    pending: PendingCommands,
    monitor: Monitor,
    notifier: Notifier,
    /// `None` without a webhook.
    notifications: Option<Notifications>,
    /// The tasks of the account watcher and of the status server.
    tasks: JoinSet<()>,
    account_events: mpsc::Receiver<AccountEvent>,
    auth_failed: Arc<Notify>,
    status_requests: mpsc::Receiver<StatusRequest>,
    finished: bool,
}

/// The parts of the daemon that exist only after a successful login.
struct Session {
    bot: Bot,
    network: Network,
    wall_clock: WallClockSync,
}

impl Supervisor {
    pub async fn start(settings: Settings, token: Token, process: ProcessResources) -> Result<Self, Error> {
        let ProcessResources { notifier, pool, dropped_lines, site: server_db } = process;
        let home = if server_db.is_some() { ServerKind::BuiltIn } else { ServerKind::Remote };
        let address = settings.lichess.url.clone();
        info!(
            server = %address,
            threads = settings.engine.threads,
            hash_mb = settings.engine.hash_mb,
            state_dir = %settings.state_dir.display(),
            "trapchess {} is starting its bot",
            env!("CARGO_PKG_VERSION"),
        );
        if !address.is_encrypted() && !address.is_loopback() {
            warn!("lichess.url is plain http, so the token crosses the network unencrypted");
        }
        let mut tasks = JoinSet::new();
        let (status_sender, status_requests) = mpsc::channel(8);
        if let Some(address) = settings.status.listen {
            let listener = monitor::bind(address).await.map_err(|cause| Error::Listen { address, cause })?;
            tasks.spawn(monitor::serve(listener, status_sender));
        }
        let records = Records::start(&settings.state_dir, &address, home).map_err(Error::Thread)?;
        let monitor = Monitor::new(
            &address,
            HostHealth { records: records.health().clone(), server_db, dropped_lines },
        );
        let (account_sender, account_events) = mpsc::channel(8);
        let auth_failed = Arc::new(Notify::new());
        let writer_handle = records.writer_handle();
        let proxy = settings.lichess.proxy.clone();
        tasks.spawn(
            AccountWatcher {
                address,
                proxy,
                token,
                writer_handle,
                auth_failed: Arc::clone(&auth_failed),
                events: account_sender,
            }
            .run(),
        );
        notifier.ready();
        Ok(Self {
            origin: Instant::now(),
            session: None,
            searches: Searches::new(pool, &settings),
            notifications: Notifications::start(&settings),
            settings,
            records,
            pending: PendingCommands::default(),
            monitor,
            notifier,
            tasks,
            account_events,
            auth_failed,
            status_requests,
            finished: false,
        })
    }

    pub async fn run(&mut self, mut commands: mpsc::Receiver<DaemonCommand>) -> Result<(), Error> {
        while !self.finished {
            let status = self.session.as_ref().map(|session| session.bot.status());
            self.notifier.status(&self.monitor.summary(status.as_ref()));
            self.update_notifications(status.as_ref());
            let deadline = self.session.as_ref().and_then(|session| session.bot.next_deadline());
            let wait = deadline.map_or(MAX_SLEEP, |deadline| (deadline - self.now()).min(MAX_SLEEP));
            tokio::select! {
                event = next_network_event(&mut self.session) => self.handle(event),
                event = self.searches.next() => self.handle(event),
                event = self.records.next_loaded(), if self.session.is_some() => self.handle(event),
                () = tokio::time::sleep(wait) => self.handle(Event::Tick),
                Some(event) = self.account_events.recv() => self.handle_account_event(event)?,
                command = commands.recv() => self.handle_command(command.unwrap_or(DaemonCommand::Stop)),
                Some(request) = self.status_requests.recv() => self.monitor.answer(request, &self.view()),
                () = self.notifier.feed_watchdog() => {}
                () = advance_notifications(&mut self.notifications, self.origin) => {}
            }
        }
        Ok(())
    }

    /// Ends every task and search, and writes out the records. Tells the operator of an `error` that has
    /// stopped the daemon.
    pub async fn stop(mut self, error: Option<&Error>) {
        self.notifier.stopping();
        drop(self.searches);
        self.tasks.shutdown().await;
        if let Some(Session { bot, network, .. }) = self.session {
            network.shut_down(SHUTDOWN_GRACE).await;
            match bot.status().games {
                0 => info!("the bot has stopped"),
                games => info!(games, "the bot has stopped; its next start resumes the unfinished games"),
            }
        }
        self.records.close().await;
        if let (Some(notifications), Some(error)) = (self.notifications, error) {
            notifications.report_exit(self.monitor.account.as_deref(), error).await;
        }
    }

    fn update_notifications(&mut self, status: Option<&Status>) {
        let now = self.now();
        let Some(notifications) = &mut self.notifications else { return };
        let conditions = Conditions {
            is_connected: status.is_some_and(|status| status.connected),
            is_stopping: status.is_some_and(|status| status.draining),
            connection_problem: status.map_or(&self.monitor.login_problem, |status| &status.problem).clone(),
            token_warning: expiry_warning(self.monitor.token_expiry, SystemTime::now()),
            storage_problem: self.monitor.host.server_db_problem().or_else(|| self.records.problem()),
            storage_incident: self.monitor.host.latest_incident(),
            reload_failure: self.monitor.reload_failure.clone(),
        };
        notifications.update(&conditions, self.monitor.account.as_deref(), now.0);
        self.monitor.webhook_problem = notifications.problem().map(str::to_owned);
    }

    fn now(&self) -> Time {
        Time(self.origin.elapsed())
    }

    fn handle(&mut self, event: Event) {
        let now = self.now();
        let Some(Session { bot, network, wall_clock }) = &mut self.session else { return };
        wall_clock.sync(bot, now, unix_time());
        if is_auth_failure(&event) {
            self.auth_failed.notify_one();
        }
        for action in bot.handle(event, now) {
            match action {
                Action::Open(request_id) => network.open(request_id),
                Action::Close(request_id) => network.close(request_id),
                Action::Send { request_id, request, timeout } => network.send(request_id, request, timeout),
                Action::Think { request_id, request, kind, due } => {
                    let opponent = request_id.game.and_then(|id| bot.opponent(id)).unwrap_or_default();
                    self.searches.start(request_id, *request, kind, &opponent, due - now);
                }
                Action::Review { request_id, record } => self.searches.review(request_id, record),
                Action::Cancel(request_id) => self.searches.cancel(request_id),
                Action::LoadOpponent { request_id, opponent, is_person } => {
                    self.records.load_opponent(request_id, opponent, is_person)
                }
                Action::SaveOpponent { opponent, profile } => self.records.save_opponent(opponent, profile),
                Action::Save(record) => self.records.save(record),
                Action::SaveLobby(lobby) => {
                    wall_clock.set_lobby(&lobby);
                    self.records.save_lobby(lobby);
                }
                Action::CountDecline { reason, cause } => {
                    self.records.count_decline(reason, cause, unix_time())
                }
                Action::Answer(number, outcome) => self.pending.answer(number, outcome, &mut self.records),
                Action::Measure(metric) => self.monitor.observe(metric),
                Action::Exit => self.finished = true,
            }
        }
    }

    fn handle_account_event(&mut self, event: AccountEvent) -> Result<(), Error> {
        match event {
            AccountEvent::Offline(problem) => self.monitor.login_problem = Some(problem),
            AccountEvent::Expiry(expiry) => self.monitor.token_expiry = expiry,
            AccountEvent::Fatal(error) => return Err(error),
            AccountEvent::LoggedIn { client, account, server, restored } => {
                info!(account = %account.username, difficulty = %self.settings.bot.difficulty, "logged in");
                let settings = self.settings.bot.clone();
                let mut bot =
                    Bot::new(&account, server, settings, fastrand::u64(..), restored.unfinished, self.now());
                let wall_clock = WallClockSync::start(&mut bot, restored.lobby, self.now(), unix_time());
                self.session = Some(Session { bot, network: Network::new(client), wall_clock });
                self.monitor.account = Some(account.username);
                self.handle(Event::Tick);
            }
        }
        Ok(())
    }

    fn handle_command(&mut self, command: DaemonCommand) {
        match command {
            DaemonCommand::Reload(settings, report) => self.reload(*settings, *report),
            DaemonCommand::ReloadFailed(failure) => self.monitor.reload_failure = Some(failure),
            DaemonCommand::Status(reply) => {
                let snapshot = serde_json::to_value(self.monitor.snapshot(&self.view()));
                reply.send(snapshot.map_or_else(|error| Answer::Refused(error.to_string()), Answer::Status));
            }
            DaemonCommand::Bot(bot_command, reply) if self.session.is_some() => {
                let event = self.pending.submit(bot_command, reply);
                self.handle(event);
            }
            DaemonCommand::Bot(_, reply) => {
                reply.send(Answer::Refused(
                    "the bot has not logged in yet; `trapchess status` says why".to_owned(),
                ));
            }
            DaemonCommand::Drain if self.session.is_some() => {
                self.notifier.stopping();
                self.notifier
                    .extend_timeout(self.settings.bot.shutdown.drain.saturating_add(EXTRA_STOP_TIME));
                self.handle(Event::Shutdown);
            }
            DaemonCommand::Drain | DaemonCommand::Stop => self.finished = true,
        }
    }

    fn reload(&mut self, new: Settings, report: ReloadReport) {
        let is_another_webhook = new.webhook != self.settings.webhook;
        self.settings.reload(new);
        self.settings.warnings.extend_from_slice(&report.deferred);
        if is_another_webhook {
            self.notifications = Notifications::start(&self.settings);
            self.monitor.webhook_problem = None;
        }
        self.monitor.reload_failure = None;
        self.searches.configure(&self.settings);
        self.handle(Event::Reload(Box::new(self.settings.bot.clone())));
        report.deliver();
    }

    fn view(&self) -> monitor::DaemonView<'_> {
        monitor::DaemonView {
            bot: self.session.as_ref().map(|session| &session.bot),
            settings: &self.settings,
            now: self.now(),
            wall_clock: SystemTime::now(),
            pool_stats: self.searches.totals(),
            records_problem: self.records.problem(),
        }
    }
}

fn unix_time() -> Duration {
    UNIX_EPOCH.elapsed().unwrap_or_default()
}

async fn next_network_event(session: &mut Option<Session>) -> Event {
    match session {
        Some(session) => session.network.next().await,
        None => std::future::pending().await,
    }
}

async fn advance_notifications(notifications: &mut Option<Notifications>, origin: Instant) {
    match notifications {
        Some(notifications) => notifications.advance(origin).await,
        None => std::future::pending().await,
    }
}

fn is_auth_failure(event: &Event) -> bool {
    let (Event::Answered(_, Err(failure)) | Event::Stream(_, StreamEvent::Failed(failure))) = event else {
        return false;
    };
    failure.is_unauthorized()
}
