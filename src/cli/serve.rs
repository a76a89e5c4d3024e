//! `trapchess serve`: runs the built-in server and a bot that connects to it over HTTP.

use std::future::pending;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use anyhow::{Context, anyhow};
use secrecy::ExposeSecret;
use tokio::sync::mpsc;
use tracing::{info, warn};

use super::limits::ResourceLimits;
use super::operator::{self, OperatorInput, OperatorRequest};
use super::signals::Signals;
use super::{GlobalArgs, allocator, logging, ownership};
use crate::bot::Difficulty;
use crate::daemon::{self, DaemonCommand, Notifier, ProcessResources, ReloadReport, ServerKind};
use crate::engine::Level;
use crate::pool::Pool;
use crate::server::{self, BOT_NAME, BotLimits, BotSlots, LevelName, Levels, Listen, Server};
use crate::settings::{Listing, Role, Settings};

/// How often the server's activity is polled for systemd's status line, once startup is complete.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// Serve a board in the browser, with the bot as opponent
///
/// The built-in server needs no account and no configuration, and ignores the [lichess] settings. Games are
/// stored, so after Ctrl-C or SIGTERM they resume at the next start. SIGHUP reloads the config file, which
/// then applies to new games.
#[derive(Debug, Default, PartialEq, clap::Args)]
pub struct Args {
    /// The address to listen on [default: serve.listen, else 127.0.0.1:8642 or a free port]
    #[arg(long, value_name = "ADDR")]
    listen: Option<Listen>,

    /// Do not start the built-in bot, so that a separate `trapchess run` or another program can play as
    /// TrapBot
    #[arg(long)]
    no_bot: bool,
}

pub(super) fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<()> {
    allocator::return_freed_memory();
    let settings = global.load(Role::Server)?.with_webhook()?;
    let dropped_lines = logging::start(&settings.log)?;
    let limits = ResourceLimits::raise();
    ownership::make_databases_private(&settings.state_dir);
    tokio::runtime::Runtime::new()?.block_on(async {
        let signals = Signals::listen()?;
        let pool = Pool::new(settings.engine.pool_size()).with_endings(&settings.state_dir);
        let config = args.config(&settings, limits);
        let server = Server::start(config, &settings.state_dir, pool.clone(), daemon::erase_games).await?;
        let (orders, received) = mpsc::channel(operator::COMMAND_QUEUE_SIZE);
        let list = |settings: &Settings| args.list(settings, limits);
        let operator = OperatorInput::open(
            global,
            Role::Server,
            &settings,
            &list,
            signals,
            (!args.no_bot).then_some(orders),
        );
        let running = RunningServer { args: &args, server: &server, pool, limits };
        let mut bot = pin!(running.bot(&settings, dropped_lines, received));
        let result = tokio::select! {
            ended = &mut bot => ended.and(Err(anyhow!("the bot has stopped unexpectedly"))),
            watched = running.supervise(&settings, operator) => match watched {
                // Stop the bot before the server, so that the bot does not mistake the shutdown for an
                // outage.
                Ok(()) if !args.no_bot => bot.await,
                watched => watched,
            },
        };
        server.shut_down().await;
        result
    })
}

impl Args {
    fn config(&self, settings: &Settings, limits: ResourceLimits) -> server::Config {
        let (min_level, max_level) = match (settings.lock_difficulty, settings.difficulty) {
            (false, _) => (settings.challenges.min_level.number(), settings.challenges.max_level.number()),
            (true, Difficulty::Fixed(level)) => (level.number(), level.number()),
            (true, Difficulty::Adaptive) => (1, 0),
        };
        let mut serve = settings.serve.clone();
        serve.listen = self.listen.or(serve.listen);
        let (real_time, correspondence) = limits.bot_slots(&settings.challenges, ServerKind::BuiltIn);
        serve.limits.bot_slots = BotSlots { real_time, correspondence };
        serve.limits.bot_limits = Some(BotLimits {
            takebacks: settings.referee.takebacks,
            abort_after: settings.clock.abort_after,
            abort_if_present: settings.clock.abort_if_present,
            max_idle: settings.clock.max_idle,
        });
        server::Config {
            settings: serve,
            rules: settings.rules,
            levels: Levels {
                level: match settings.difficulty {
                    Difficulty::Fixed(level) => Some(level.number()),
                    Difficulty::Adaptive => None,
                },
                min_level,
                max_level,
                level_names: Level::NAMES
                    .map(|(name, level)| LevelName { level: level.number(), name })
                    .into(),
            },
        }
    }

    fn list(&self, settings: &Settings, limits: ResourceLimits) -> Listing {
        let mut listing = limits.list(settings, ServerKind::BuiltIn);
        if let Some(listen) = self.listen {
            listing.override_with("serve.listen", listen, "--listen");
        }
        listing
    }

    fn print_startup_message(&self, settings: &Settings, address: SocketAddr) {
        let mut lines = vec![format!("Trap Chess is ready: open http://{address}")];
        lines.extend(settings.serve.public_url.iter().map(|url| format!("Public:  {}", url.origin)));
        lines.push(match &settings.file {
            Some(file) => format!("Config:  {}", file.display()),
            None => "Config:  none, so the defaults apply (`trapchess init` writes one)".to_owned(),
        });
        lines.push(if self.no_bot {
            format!("Bot:     none (`trapchess token {BOT_NAME} --bot` makes a token for one)")
        } else if settings.lock_difficulty {
            format!("Level:   {} (locked by `lock_difficulty`)", settings.difficulty)
        } else {
            format!("Level:   {} (set `difficulty`, or choose on the page)", settings.difficulty)
        });
        lines.push(format!("Data:    {}", settings.state_dir.display()));
        if settings.has_token() {
            lines.push(
                "A Lichess token is set, but `serve` does not use it. `trapchess run` plays there."
                    .to_owned(),
            );
        }
        // Print everything in one write, because a script may read the first line and then close the pipe.
        print!("{}", lines.join("\n") + "\n");
    }
}

/// The running server, and the resources that it shares with its bot.
struct RunningServer<'a> {
    args: &'a Args,
    server: &'a Server,
    pool: Pool,
    limits: ResourceLimits,
}

impl RunningServer<'_> {
    /// Runs the bot until its command channel is closed. With `--no-bot`, never returns.
    async fn bot(
        &self,
        settings: &Settings,
        dropped_lines: Arc<AtomicU64>,
        orders: mpsc::Receiver<DaemonCommand>,
    ) -> anyhow::Result<()> {
        if self.args.no_bot {
            self.limits.server_warnings().iter().for_each(|warning| warn!("{warning}"));
            return pending().await;
        }
        let token = self.server.bot_token().expose_secret().parse()?;
        let site = Some(self.server.condition());
        let process =
            ProcessResources { notifier: Notifier::default(), pool: self.pool.clone(), dropped_lines, site };
        daemon::run(self.bot_settings(settings), token, process, orders)
            .await
            .context("the bot cannot continue")
    }

    /// Prints the startup message once the server is ready. Then handles the operator's requests and notifies
    /// systemd, until told to stop.
    async fn supervise(&self, settings: &Settings, mut operator: OperatorInput<'_>) -> anyhow::Result<()> {
        let mut notifier = Notifier::from_environment();
        let address = self.server.address();
        let condition = self.server.condition();
        let mut announced = false;
        loop {
            // This call waits for the hub's thread. If that thread hangs, the watchdog is no longer fed, and
            // systemd restarts the service.
            let activity = self.server.activity().await?;
            if !announced && (activity.bot_online || self.args.no_bot) {
                announced = true;
                self.args.print_startup_message(settings, address);
                notifier.ready();
            }
            let trouble = condition.problem().map(|problem| format!("; {problem}")).unwrap_or_default();
            notifier.status(&format!("Serving on {address}; games running: {}{trouble}", activity.games));
            let request = tokio::select! {
                request = operator.next() => request,
                () = notifier.feed_watchdog() => continue,
                () = tokio::time::sleep(if announced { POLL_INTERVAL } else { POLL_INTERVAL / 100 }) => continue,
            };
            let OperatorRequest::Reload(settings, report) = request else {
                notifier.stopping();
                info!(games = activity.games, "stopping; running games go on at the next start");
                return Ok(());
            };
            self.reload(&settings, report, &operator).await?;
        }
    }

    async fn reload(
        &self,
        settings: &Settings,
        report: Box<ReloadReport>,
        operator: &OperatorInput<'_>,
    ) -> anyhow::Result<()> {
        self.server.reconfigure(self.args.config(settings, self.limits)).await?;
        if self.args.no_bot {
            self.pool.resize(settings.engine.pool_size());
            report.deliver();
        } else {
            operator.order(DaemonCommand::Reload(Box::new(self.bot_settings(settings)), report)).await;
        }
        Ok(())
    }

    fn bot_settings(&self, settings: &Settings) -> daemon::Settings {
        let mut bot = self.limits.fit(settings.daemon(), ServerKind::BuiltIn);
        bot.lichess.url = self.server.address().into();
        bot.bot.site = settings.serve.site(self.server.address());
        bot.bot.requests_per_minute = None;
        bot
    }
}
