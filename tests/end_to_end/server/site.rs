//! A running server, and clients of it.

use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};

use crate::support::{Home, Process, WAIT_TIMEOUT};

pub struct Site {
    pub process: Process,
    pub url: String,
    pub home: Home,
}

impl Site {
    pub fn without_bot(config: &str) -> Self {
        Self::start(config, &["--no-bot"])
    }

    pub fn start(config: &str, flags: &[&str]) -> Self {
        let home = Home::new();
        home.write("trapchess.toml", format!("state_dir = \"state\"\n{config}"));
        let (process, url) = serve(&home, flags);
        Self { process, url, home }
    }

    /// Starts a new process on the same data. The previous process must have ended.
    pub fn restart(&mut self, flags: &[&str]) {
        (self.process, self.url) = serve(&self.home, flags);
    }

    /// Whether any file of the state folder holds this text.
    pub fn has_stored(&self, text: &str) -> bool {
        let paths = self.home.path().join("state").read_dir().unwrap().map(|entry| entry.unwrap().path());
        let mut files = paths.filter(|path| path.is_file()).map(|path| std::fs::read(path).unwrap());
        files.any(|bytes| String::from_utf8_lossy(&bytes).contains(text))
    }

    pub fn token(&self, args: &[&str]) -> String {
        self.home.run(["token"].iter().chain(args)).success().stdout.trim_end().to_owned()
    }

    pub fn anonymous(&self) -> Client {
        #[expect(deprecated, reason = "reqwest needs a provider, and this is the one that the crate has")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let http =
            reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(WAIT_TIMEOUT).build().unwrap();
        Client { http, url: self.url.clone(), headers: Vec::new() }
    }

    pub fn with_token(&self, token: &str) -> Client {
        self.anonymous().with("authorization", &format!("Bearer {token}"))
    }

    /// Creates an account by running `trapchess token` with `args`, and returns a client with its token.
    pub fn new_account(&self, args: &[&str]) -> Client {
        self.with_token(&self.token(args))
    }

    /// A browser with no cookie.
    pub fn page(&self) -> Client {
        self.anonymous().with("x-trapchess", "1")
    }

    pub async fn guest(&self) -> Client {
        self.page().sign_in("guest", json!({})).await
    }
}

fn serve(home: &Home, flags: &[&str]) -> (Process, String) {
    let mut process = Process::spawn(home.command(["serve", "--listen", "127.0.0.1:0"].iter().chain(flags)));
    let line = process.wait_for_stdout("http://");
    (process, line.rsplit(' ').next().unwrap().trim().to_owned())
}

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    pub url: String,
    pub headers: Vec<(&'static str, String)>,
}

impl Client {
    pub fn with(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.push((name, value.to_owned()));
        client
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.url));
        self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value))
    }

    pub async fn get(&self, path: &str) -> ApiResponse {
        ApiResponse::to(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str) -> ApiResponse {
        ApiResponse::to(self.request(Method::POST, path)).await
    }

    pub async fn send(&self, path: &str, body: Value) -> ApiResponse {
        ApiResponse::to(self.request(Method::POST, path).json(&body)).await
    }

    /// Posts to one of the page's sign-in routes, and returns a browser with the cookies that the response
    /// has set.
    pub async fn sign_in(&self, way: &str, body: Value) -> Self {
        let response =
            self.request(Method::POST, &format!("/api/trap/{way}")).json(&body).send().await.unwrap();
        let cookies = response.headers().get_all("set-cookie").iter();
        let cookies: Vec<&str> = cookies.filter_map(|it| it.to_str().unwrap().split(';').next()).collect();
        let mut browser = self.clone();
        browser.headers.retain(|(name, _)| *name != "cookie");
        browser.headers.push(("cookie", cookies.join("; ")));
        assert_eq!(response.status(), 200, "{:?}", response.text().await);
        browser
    }

    pub async fn stream(&self, path: &str) -> NdjsonStream {
        NdjsonStream::of(self.request(Method::GET, path)).await
    }

    /// Starts a game as White, and returns its id.
    pub async fn play(&self, opponent: &Self, mut terms: Value) -> String {
        let name = opponent.get("/api/account").await.ok()["username"].clone();
        terms["color"] = json!("white");
        let challenge = self.send(&format!("/api/challenge/{}", name.as_str().unwrap()), terms).await.ok();
        let id = challenge["id"].as_str().unwrap();
        opponent.post(&format!("/api/challenge/{id}/accept")).await.ok();
        id.to_owned()
    }
}

/// Plays the moves alternately for the two players, starting with the first player.
pub async fn play_moves(players: [&Client; 2], id: &str, moves: &str) {
    for (uci, player) in moves.split_whitespace().zip(players.into_iter().cycle()) {
        player.post(&format!("/api/board/game/{id}/move/{uci}")).await.ok();
    }
}

#[derive(Debug)]
pub struct ApiResponse {
    pub status: u16,
    /// The body as JSON, or as a JSON string if it is not valid JSON.
    pub body: Value,
}

impl ApiResponse {
    pub async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, text) = (response.status().as_u16(), response.text().await.unwrap());
        Self { status, body: serde_json::from_str(&text).unwrap_or(Value::String(text)) }
    }

    #[track_caller]
    pub fn ok(self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        self.body
    }

    #[track_caller]
    pub fn refused(self, status: u16, reason: &str) -> Value {
        let fits = self.body["error"].as_str().is_some_and(|error| error.contains(reason));
        assert!(self.status == status && fits, "expected {status} {reason:?}, got {self:?}");
        self.body
    }
}

/// An NDJSON stream.
pub struct NdjsonStream {
    response: Response,
    buffer: Vec<u8>,
}

impl NdjsonStream {
    pub async fn of(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap().error_for_status().unwrap();
        assert_eq!(response.headers()["content-type"], "application/x-ndjson");
        Self { response, buffer: Vec::new() }
    }

    /// Reads the next line. Returns `Null` for a keep-alive, and `None` at the end of the stream.
    pub async fn line(&mut self) -> Option<Value> {
        while !self.buffer.contains(&b'\n') {
            self.buffer.extend(self.response.chunk().await.unwrap()?);
        }
        let end = self.buffer.iter().position(|&byte| byte == b'\n')?;
        let line: Vec<u8> = self.buffer.drain(..=end).collect();
        Some(if end == 0 { Value::Null } else { serde_json::from_slice(&line).unwrap() })
    }

    pub async fn until(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let line = self.line().await.expect("the stream ended first");
            if wanted(&line) {
                return line;
            }
        }
    }

    pub async fn next(&mut self) -> Value {
        self.until(|line| !line.is_null()).await
    }
}
