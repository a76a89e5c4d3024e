//! Playing through a SOCKS proxy, which the test runs on loopback.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use trapchess::rules::Color::White;

use super::Daemon;
use super::scripted::{Lichess, Setup, TOKEN};
use crate::support::{Home, run};

/// The server's host name. It cannot be `localhost`, for which the proxy environment variables are ignored.
const HOST: &str = "lichess.localhost";
const PASSWORD: &str = "s3cret@pass";
const ESCAPED: &str = "s3cret%40pass";

/// A SOCKS5 proxy that wants a password, and leads every connection to the scripted server.
struct SocksProxy {
    address: String,
    /// The host that each connection asked for.
    hosts: Arc<Mutex<Vec<String>>>,
}

impl SocksProxy {
    fn before(lichess: &Lichess) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let socks = Self { address: listener.local_addr().unwrap().to_string(), hosts: Arc::default() };
        let (target, hosts) = (lichess.url().replace("http://", ""), Arc::clone(&socks.hosts));
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (target, hosts) = (target.clone(), Arc::clone(&hosts));
                thread::spawn(move || relay(client, &target, &hosts));
            }
        });
        socks
    }

    fn url(&self, password: &str) -> String {
        format!("socks5h://operator:{password}@{}", self.address)
    }
}

/// Skips `header` bytes, and reads a field that begins with its length.
fn field(client: &mut TcpStream, header: usize) -> io::Result<String> {
    let mut start = vec![0; header + 1];
    client.read_exact(&mut start)?;
    let mut bytes = vec![0; start[header].into()];
    client.read_exact(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn relay(mut client: TcpStream, target: &str, hosts: &Mutex<Vec<String>>) -> io::Result<()> {
    field(&mut client, 1)?;
    client.write_all(&[5, 2])?;
    if (field(&mut client, 1)?.as_str(), field(&mut client, 0)?.as_str()) != ("operator", PASSWORD) {
        return client.write_all(&[1, 1]);
    }
    client.write_all(&[1, 0])?;
    let host = field(&mut client, 4)?;
    hosts.lock().unwrap().push(host);
    client.read_exact(&mut [0; 2])?;
    let mut server = TcpStream::connect(target)?;
    client.write_all(&[5, 0, 0, 1, 127, 0, 0, 1, 0, 0])?;
    let (mut from_server, mut to_client) = (server.try_clone()?, client.try_clone()?);
    thread::spawn(move || io::copy(&mut from_server, &mut to_client).and(to_client.shutdown(Shutdown::Both)));
    io::copy(&mut client, &mut server).and(server.shutdown(Shutdown::Both))
}

fn url_of(lichess: &Lichess) -> String {
    lichess.url().replace("127.0.0.1", HOST)
}

#[test]
fn plays_through_the_proxy_that_a_variable_or_the_config_names() {
    for configured in [false, true] {
        let lichess = Lichess::new();
        let socks = SocksProxy::before(&lichess);
        let config =
            if configured { format!("lichess.proxy = '{}'", socks.url(ESCAPED)) } else { String::new() };
        // The config overrides the variable, so with a configured proxy the variable gets a wrong password.
        let variable = socks.url(if configured { "wrong" } else { ESCAPED });
        let mut daemon = Daemon::start_in(Home::new(), &lichess, &config, |command| {
            command.env("TRAPCHESS_LICHESS__URL", url_of(&lichess)).env("ALL_PROXY", &variable);
        });
        let table = lichess.challenge("game0001", Setup { instant: true, ..Setup::bot_as(White) });
        assert_ne!(table.wait_for_end(), "outoftime");
        daemon.process.wait_for_log("game over");
        let hosts = socks.hosts.lock().unwrap().clone();
        assert!(hosts.len() >= 3 && hosts.iter().all(|host| host == HOST), "{hosts:?}");
        assert!(!daemon.process.log().contains("s3cret") && !daemon.get("/status").1.contains("s3cret"));
    }
}

#[test]
fn check_names_the_proxy_and_never_its_password() {
    let lichess = Lichess::new();
    let socks = SocksProxy::before(&lichess);
    let (shown, home) = (format!("socks5h://{}", socks.address), Home::new());
    let cases = [
        (format!("proxy = '{}'", socks.url(ESCAPED)), 0, format!("answers through {shown}")),
        (format!("proxy = '{}'", socks.url("s3cret")), 1, format!("through the proxy {shown}")),
        (format!("proxy = '{}'", socks.url("s3cret/pass")), 78, "lichess.proxy".to_owned()),
        (format!("proxy = '{}'", socks.url(ESCAPED).replace("socks5h", "ftp")), 78, "its scheme".to_owned()),
        (format!("proxy = {}", socks.url(ESCAPED)), 78, "line 3".to_owned()),
        (format!("proxy = '{}", socks.url(ESCAPED)), 78, "line 3".to_owned()),
        (format!("proxi = '{}'", socks.url(ESCAPED)), 78, "proxy".to_owned()),
        (format!("proxy = ['{}']", socks.url(ESCAPED)), 78, "lichess.proxy".to_owned()),
        (format!("requests_per_minute = '{}'", socks.url(ESCAPED)), 78, "requests_per_minute".to_owned()),
    ];
    for (line, code, words) in cases {
        home.write("trapchess.toml", format!("[lichess]\nurl = '{}'\n{line}\n", url_of(&lichess)));
        let output =
            format!("{:?}", run(home.command(["check"]).env("LICHESS_BOT_TOKEN", TOKEN)).exits_with(code));
        assert!(output.contains(&words) && !output.contains("s3cret"), "{line}: {output}");
    }
}
