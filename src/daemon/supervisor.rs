//! The event loop: waits for whatever happens next, tells the bot, and does what it asks.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use tokio::sync::{Notify, mpsc};
use tokio::task::JoinSet;
use tracing::{info, warn};

use super::account::{News, Watcher};
use super::monitor::{self, Machine, Monitor, Question};
use super::network::Network;
use super::records::Records;
use super::steering::Pending;
use super::thinking::Thinking;
use super::wall_clock::WallClock;
use super::{Error, Home, Notifier, Order, Process, Settings};
use crate::bot::{Action, Bot, Event, Failure, StreamEvent, Time};
use crate::control::{Answer, Reply};
use crate::lichess::Token;

/// How long a last request, such as a move, may take after the order to stop.
const LAST_REQUESTS: Duration = Duration::from_millis(500);

/// What stopping may take beyond `shutdown.drain`: last words, last requests and the records.
const AFTER_DRAINING: Duration = Duration::from_secs(30);

/// Sleeps are cut to this, since a deadline may lie further off than a timer can.
const LONGEST_SLEEP: Duration = Duration::from_secs(3600);

pub struct Supervisor {
    settings: Settings,
    /// The origin of the bot's [`Time`].
    origin: Instant,
    /// `None` until logged in.
    session: Option<Session>,
    thinking: Thinking,
    records: Records,
    pending: Pending,
    monitor: Monitor,
    notifier: Notifier,
    /// The account's watcher and the status server.
    tasks: JoinSet<()>,
    news: mpsc::Receiver<News>,
    doubt: Arc<Notify>,
    questions: mpsc::Receiver<Question>,
    finished: bool,
}

struct Session {
    bot: Bot,
    network: Network,
    wall_clock: WallClock,
}

impl Supervisor {
    pub async fn start(settings: Settings, token: Token, process: Process) -> Result<Self, Error> {
        let Process { notifier, pool, dropped_lines, site } = process;
        let home = if site.is_some() { Home::BuiltIn } else { Home::Remote };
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
        let (ask, questions) = mpsc::channel(8);
        if let Some(address) = settings.status.listen {
            let listener = monitor::bind(address).await.map_err(|cause| Error::Listen { address, cause })?;
            tasks.spawn(monitor::serve(listener, ask));
        }
        let records = Records::start(&settings.state_dir, &address, home).map_err(Error::Thread)?;
        let monitor =
            Monitor::new(&address, Machine { records: records.condition().clone(), site, dropped_lines });
        let (tell, news) = mpsc::channel(8);
        let doubt = Arc::new(Notify::new());
        let recorder = records.recorder();
        let proxy = settings.lichess.proxy.clone();
        tasks.spawn(Watcher { address, proxy, token, recorder, doubt: Arc::clone(&doubt), news: tell }.run());
        notifier.ready();
        Ok(Self {
            origin: Instant::now(),
            session: None,
            thinking: Thinking::new(pool, &settings),
            settings,
            records,
            pending: Pending::default(),
            monitor,
            notifier,
            tasks,
            news,
            doubt,
            questions,
            finished: false,
        })
    }

    pub async fn run(&mut self, mut orders: mpsc::Receiver<Order>) -> Result<(), Error> {
        while !self.finished {
            let status = self.session.as_ref().map(|session| session.bot.status());
            self.notifier.status(&self.monitor.summary(status.as_ref()));
            let deadline = self.session.as_ref().and_then(|session| session.bot.next_deadline());
            let wait = deadline.map_or(LONGEST_SLEEP, |deadline| (deadline - self.now()).min(LONGEST_SLEEP));
            tokio::select! {
                event = next_from(&mut self.session) => self.handle(event),
                event = self.thinking.next() => self.handle(event),
                event = self.records.next_recalled(), if self.session.is_some() => self.handle(event),
                () = tokio::time::sleep(wait) => self.handle(Event::Tick),
                Some(news) = self.news.recv() => self.hear(news)?,
                order = orders.recv() => self.obey(order.unwrap_or(Order::Stop)),
                Some(question) = self.questions.recv() => self.monitor.answer(question, &self.view()),
                () = self.notifier.feed_watchdog() => {}
            }
        }
        Ok(())
    }

    /// Ends every task and search, and writes out the records.
    pub async fn stop(mut self) {
        self.notifier.stopping();
        drop(self.thinking);
        self.tasks.shutdown().await;
        if let Some(Session { bot, network, .. }) = self.session {
            network.shut_down(LAST_REQUESTS).await;
            match bot.status().games {
                0 => info!("the bot has stopped"),
                games => info!(games, "the bot has stopped; its next start resumes the unfinished games"),
            }
        }
        self.records.close().await;
    }

    fn now(&self) -> Time {
        Time(self.origin.elapsed())
    }

    fn handle(&mut self, event: Event) {
        let now = self.now();
        let Some(Session { bot, network, wall_clock }) = &mut self.session else { return };
        wall_clock.follow(bot, now, unix_time());
        if doubts_the_token(&event) {
            self.doubt.notify_one();
        }
        for action in bot.handle(event, now) {
            match action {
                Action::Open(request_id) => network.open(request_id),
                Action::Close(request_id) => network.close(request_id),
                Action::Send { request_id, request, timeout } => network.send(request_id, request, timeout),
                Action::Think { request_id, request, purpose } => {
                    let opponent = request_id.game.and_then(|id| bot.opponent(id)).unwrap_or_default();
                    self.thinking.start(request_id, *request, purpose, &opponent, now);
                }
                Action::Cancel(request_id) => self.thinking.cancel(request_id),
                Action::LoadOpponent { request_id, opponent } => self.records.recall(request_id, opponent),
                Action::SaveOpponent { opponent, memory } => self.records.remember(opponent, memory),
                Action::Save(record) => self.records.save(record),
                Action::SaveLobby(lobby) => {
                    wall_clock.note(&lobby);
                    self.records.keep(lobby);
                }
                Action::Answer(number, outcome) => self.pending.answer(number, outcome, &mut self.records),
                Action::Measure(metric) => self.monitor.observe(metric),
                Action::Exit => self.finished = true,
            }
        }
    }

    fn hear(&mut self, news: News) -> Result<(), Error> {
        match news {
            News::Offline(problem) => self.monitor.login_problem = Some(problem),
            News::Expiry(expiry) => self.monitor.token_expiry = expiry,
            News::Fatal(error) => return Err(error),
            News::LoggedIn { client, account, server, recollection } => {
                info!(account = %account.username, difficulty = %self.settings.bot.difficulty, "logged in");
                let settings = self.settings.bot.clone();
                let mut bot = Bot::new(
                    &account,
                    server,
                    settings,
                    fastrand::u64(..),
                    recollection.unfinished,
                    self.now(),
                );
                let wall_clock = WallClock::start(&mut bot, recollection.lobby, self.now(), unix_time());
                self.session = Some(Session { bot, network: Network::new(client), wall_clock });
                self.monitor.account = Some(account.username);
                self.handle(Event::Tick);
            }
        }
        Ok(())
    }

    fn obey(&mut self, order: Order) {
        match order {
            Order::Reload(settings, reply) => self.reload(*settings, reply),
            Order::ReloadFailed(failure) => self.monitor.reload_failure = Some(failure),
            Order::Status(reply) => {
                let snapshot = serde_json::to_value(self.monitor.snapshot(&self.view()));
                reply.send(snapshot.map_or_else(|error| Answer::Refused(error.to_string()), Answer::Status));
            }
            Order::Steer(steering, reply) if self.session.is_some() => {
                let event = self.pending.submit(steering, reply);
                self.handle(event);
            }
            Order::Steer(_, reply) => {
                reply.send(Answer::Refused(
                    "the bot has not logged in yet; `trapchess status` says why".to_owned(),
                ));
            }
            Order::Drain if self.session.is_some() => {
                self.notifier.stopping();
                self.notifier.extend_timeout(self.settings.bot.shutdown.drain.saturating_add(AFTER_DRAINING));
                self.handle(Event::Shutdown);
            }
            Order::Drain | Order::Stop => self.finished = true,
        }
    }

    fn reload(&mut self, new: Settings, reply: Reply) {
        let mut done = "reloaded the configuration, for new games".to_owned();
        for warning in self.settings.reload(new) {
            warn!("{warning}");
            done += &format!("\n{warning}");
        }
        self.monitor.reload_failure = None;
        self.thinking.configure(&self.settings);
        self.handle(Event::Reload(Box::new(self.settings.bot.clone())));
        info!(difficulty = %self.settings.bot.difficulty, "reloaded the configuration, for new games");
        reply.send(Answer::Done(done));
    }

    fn view(&self) -> monitor::View<'_> {
        monitor::View {
            bot: self.session.as_ref().map(|session| &session.bot),
            settings: &self.settings,
            now: self.now(),
            wall_clock: SystemTime::now(),
            thinking: self.thinking.totals(),
            records_problem: self.records.problem(),
        }
    }
}

fn unix_time() -> Duration {
    UNIX_EPOCH.elapsed().unwrap_or_default()
}

async fn next_from(session: &mut Option<Session>) -> Event {
    match session {
        Some(session) => session.network.next().await,
        None => std::future::pending().await,
    }
}

fn doubts_the_token(event: &Event) -> bool {
    let (Event::Answered(_, Err(failure)) | Event::Stream(_, StreamEvent::Failed(failure))) = event else {
        return false;
    };
    matches!(failure, Failure::Refused { status: 401 | 403, .. })
}
