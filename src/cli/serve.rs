//! `trapchess serve`: the built-in server and, as its client, the bot.

use std::future::pending;
use std::net::SocketAddr;
use std::pin::pin;
use std::time::Duration;

use anyhow::{Context, anyhow};
use secrecy::ExposeSecret;
use tokio::sync::mpsc;
use tracing::{error, info};

use super::signals::{Signal, Signals};
use super::{Global, logging};
use crate::bot::Difficulty;
use crate::daemon::{self, Home, Notifier, Order};
use crate::engine::Level;
use crate::pool::Pool;
use crate::server::{self, BOT_NAME, LevelName, Levels, Listen, Server};
use crate::settings::Settings;

/// How often the server is asked how it is, once all is up.
const PULSE: Duration = Duration::from_secs(1);

/// Serve a board in the browser, with the bot as opponent
///
/// Needs no account and no configuration, and ignores [lichess]. Games are stored, so after Ctrl-C or
/// SIGTERM they go on at the next start. SIGHUP applies the config file to new games.
#[derive(Debug, Default, PartialEq, clap::Args)]
pub struct Args {
    /// The address to listen on [default: serve.listen, else 127.0.0.1:8642 or a free port]
    #[arg(long, value_name = "ADDR")]
    listen: Option<Listen>,

    /// Start no bot, so that a separate `trapchess run` or another program can play as TrapBot
    #[arg(long)]
    no_bot: bool,
}

pub(super) fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let settings = global.server_settings()?;
    logging::start(&settings.log);
    server::raise_open_file_limit();
    tokio::runtime::Runtime::new()?.block_on(async {
        let signals = Signals::listen()?;
        let pool = Pool::new(settings.engine.pool_size());
        let server = Server::start(args.config(&settings), &settings.state_dir).await?;
        let (orders, received) = mpsc::channel(4);
        let mut bot = pin!(args.bot(&settings, &server, &pool, received));
        let result = tokio::select! {
            ended = &mut bot => ended.and(Err(anyhow!("the bot has stopped unexpectedly"))),
            watched = args.watch(&settings, global, &server, &pool, signals, orders) => match watched {
                // The bot goes first, so that it does not take the server's end for an outage.
                Ok(()) if !args.no_bot => bot.await,
                watched => watched,
            },
        };
        server.shut_down().await;
        result
    })
}

impl Args {
    fn config(&self, settings: &Settings) -> server::Config {
        let (lowest, highest) = (settings.challenges.min_level, settings.challenges.max_level);
        server::Config {
            settings: server::Settings {
                listen: self.listen.or(settings.serve.listen),
                ..settings.serve.clone()
            },
            rules: settings.rules,
            levels: Levels {
                level: match settings.difficulty {
                    Difficulty::Fixed(level) => Some(level.number()),
                    Difficulty::Adaptive => None,
                },
                min_level: lowest.number(),
                max_level: highest.number(),
                level_names: Level::NAMES
                    .map(|(name, level)| LevelName { level: level.number(), name })
                    .into(),
            },
        }
    }

    /// Plays until `orders` is closed.
    async fn bot(
        &self,
        settings: &Settings,
        server: &Server,
        pool: &Pool,
        orders: mpsc::Receiver<Order>,
    ) -> anyhow::Result<()> {
        if self.no_bot {
            return pending().await;
        }
        let token = server.bot_token().expose_secret().parse()?;
        let bot = daemon::run(
            bot_settings(settings, server.address()),
            token,
            Home::BuiltIn,
            Notifier::default(),
            pool.clone(),
            orders,
        );
        bot.await.context("the bot cannot go on")
    }

    /// Announces the server, and then minds signals and systemd until told to stop.
    async fn watch(
        &self,
        settings: &Settings,
        global: &Global,
        server: &Server,
        pool: &Pool,
        mut signals: Signals,
        orders: mpsc::Sender<Order>,
    ) -> anyhow::Result<()> {
        let mut notifier = Notifier::from_environment();
        let mut announced = false;
        loop {
            // This waits for the server's own thread, so the watchdog starves if that hangs.
            let activity = server.activity().await?;
            if !announced && (activity.bot_online || self.no_bot) {
                announced = true;
                self.announce(settings, server.address());
                notifier.ready();
            }
            let serving = format!("Serving on {}; games running: {}", server.address(), activity.games);
            notifier.status(&server.condition().problem().unwrap_or(serving));
            let signal = tokio::select! {
                signal = signals.next() => signal,
                () = notifier.feed_watchdog() => continue,
                () = tokio::time::sleep(if announced { PULSE } else { PULSE / 100 }) => continue,
            };
            if signal != Signal::Reload {
                notifier.stopping();
                info!(games = activity.games, "stopping; running games go on at the next start");
                return Ok(());
            }
            match global.server_settings() {
                Ok(settings) => {
                    server.reconfigure(self.config(&settings)).await?;
                    if self.no_bot {
                        pool.resize(settings.engine.pool_size());
                        info!("reloaded the configuration");
                    } else {
                        orders
                            .send(Order::Reload(Box::new(bot_settings(&settings, server.address()))))
                            .await?;
                    }
                }
                Err(cause) => error!("the old configuration stays in force: {cause:#}"),
            }
        }
    }

    fn announce(&self, settings: &Settings, address: SocketAddr) {
        let mut lines = vec![format!("Trap Chess is ready: open http://{address}")];
        lines.extend(settings.serve.public_url.iter().map(|url| format!("Public:  {}", url.origin)));
        lines.push(match &settings.file {
            Some(file) => format!("Config:  {}", file.display()),
            None => "Config:  none, so the defaults apply (`trapchess init` writes one)".to_owned(),
        });
        lines.push(if self.no_bot {
            format!("Bot:     none (`trapchess token {BOT_NAME} --bot` makes a token for one)")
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
        // In one write, for a reader who takes the address and closes the pipe.
        print!("{}", lines.join("\n") + "\n");
    }
}

fn bot_settings(settings: &Settings, address: SocketAddr) -> daemon::Settings {
    let mut bot = settings.daemon();
    bot.lichess.url = address.into();
    bot
}
