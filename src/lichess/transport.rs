//! Sends HTTP requests and reads the responses: connections, proxy, timeouts and size limits.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use reqwest::{Method, RequestBuilder, Response, redirect};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tracing::info;

use super::error::{from_response, from_transport, html_page, root_cause};
use super::{Address, Proxy, Stream, Token};
use crate::wire::RequestError;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(8);

/// The timeout for a whole request, or for a stream's response headers.
pub const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);

/// How long an idle connection is kept. Servers keep theirs longer, so we seldom write to a connection that
/// is closing.
const IDLE_TIMEOUT: Duration = Duration::from_secs(25);

/// The least interval between replacements of the connection pool, since many games notice the same outage at
/// once.
const RENEWAL_INTERVAL: Duration = Duration::from_secs(1);

const BODY_LIMIT: usize = 1024 * 1024;

/// The size limit for a web page. A pychess page is large: it defines every variant that users have
/// published.
const PAGE_LIMIT: usize = 16 * 1024 * 1024;

/// How many different unknown event types are logged.
const MAX_UNKNOWN_TYPES: usize = 32;

pub struct Transport {
    pub address: Address,
    pub token: Token,
    proxy: Option<Proxy>,
    /// The connection pool, and when it was made.
    pool: Mutex<(reqwest::Client, Instant)>,
    /// The unknown event types that have been logged.
    unknown_types: Mutex<HashSet<String>>,
}

impl Transport {
    pub fn new(address: &Address, proxy: Option<&Proxy>, token: Token) -> Result<Self, RequestError> {
        let pool = Mutex::new((build(address, proxy)?, Instant::now()));
        Ok(Self {
            address: address.clone(),
            token,
            proxy: proxy.cloned(),
            pool,
            unknown_types: Mutex::default(),
        })
    }

    pub fn renew_connections(&self) {
        let mut pool = self.pool.lock().unwrap_or_else(PoisonError::into_inner);
        if pool.1.elapsed() >= RENEWAL_INTERVAL
            && let Ok(new) = build(&self.address, self.proxy.as_ref())
        {
            *pool = (new, Instant::now());
        }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let pool = self.pool.lock().unwrap_or_else(PoisonError::into_inner);
        pool.0.request(method, format!("{}{path}", self.address)).bearer_auth(self.token.expose())
    }

    /// Sends a request for which only the response's status matters.
    pub async fn submit(&self, request: RequestBuilder) -> Result<(), RequestError> {
        let response = self.send(request).await?;
        // The body is read only so that the connection can be used again.
        let _ = self.body(response, BODY_LIMIT).await;
        Ok(())
    }

    pub async fn fetch<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, RequestError> {
        let body = self.body(self.send(request.timeout(REQUEST_TIMEOUT)).await?, BODY_LIMIT).await?;
        serde_json::from_slice(&body)
            .map_err(|error| RequestError::Malformed(self.token.redact(&error.to_string())))
    }

    pub async fn stream<T: DeserializeOwned>(
        &self,
        request: RequestBuilder,
    ) -> Result<Stream<T>, RequestError> {
        // A request's own time-out would cover the body, and so end a healthy stream.
        match tokio::time::timeout(REQUEST_TIMEOUT, self.send(request)).await {
            Ok(response) => Ok(Stream::new(response?.bytes_stream())),
            Err(_) => {
                self.renew_connections();
                Err(RequestError::Interrupted("the server did not answer in time".to_owned()))
            }
        }
    }

    /// Fetches a web page.
    pub async fn page(&self, request: RequestBuilder) -> Result<String, RequestError> {
        let body = self.body(self.send_for_any_type(request).await?, PAGE_LIMIT).await?;
        Ok(String::from_utf8_lossy(&body).into_owned())
    }

    /// Logs the type of an event that we do not know, the first time that it comes.
    pub fn log_unknown_event(&self, line: &[u8]) {
        let event: Value = serde_json::from_slice(line).unwrap_or_default();
        let name = self.token.redact(event["type"].as_str().unwrap_or_default());
        let mut logged = self.unknown_types.lock().unwrap_or_else(PoisonError::into_inner);
        if logged.len() < MAX_UNKNOWN_TYPES && logged.insert(name.clone()) {
            info!("ignoring events of the unknown type \"{name}\"");
        }
    }

    /// Sends a request to the API, whose answer is never a web page.
    async fn send(&self, request: RequestBuilder) -> Result<Response, RequestError> {
        let response = self.send_for_any_type(request).await?;
        let content_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        if content_type.is_some_and(|name| name.to_ascii_lowercase().contains("html")) {
            return Err(html_page());
        }
        Ok(response)
    }

    async fn send_for_any_type(&self, request: RequestBuilder) -> Result<Response, RequestError> {
        let response = request.send().await.map_err(|error| self.failure(error))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let wait = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        let body = self.body(response, BODY_LIMIT).await.unwrap_or_default();
        Err(from_response(status, wait, &body, &self.token))
    }

    async fn body(&self, mut response: Response, limit: usize) -> Result<Vec<u8>, RequestError> {
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.failure(error))? {
            body.extend_from_slice(&chunk);
            if body.len() > limit {
                return Err(RequestError::Malformed(format!("it is longer than {limit} bytes")));
            }
        }
        Ok(body)
    }

    fn failure(&self, error: reqwest::Error) -> RequestError {
        if error.is_timeout() {
            self.renew_connections();
        }
        match (from_transport(error, &self.token), Proxy::describe_for(&self.address, self.proxy.as_ref())) {
            (RequestError::NotSent(cause), Some(proxy)) => {
                RequestError::NotSent(format!("{cause} (through the proxy {proxy})"))
            }
            (error, _) => error,
        }
    }
}

/// A plain HTTP client, set up for this address.
pub fn http_client(address: &Address) -> Result<reqwest::Client, RequestError> {
    build(address, None)
}

fn build(address: &Address, proxy: Option<&Proxy>) -> Result<reqwest::Client, RequestError> {
    // This fails only when a provider is installed already.
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is far quicker to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = reqwest::Client::builder()
        .user_agent(concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .retry(reqwest::retry::never())
        .connect_timeout(CONNECT_TIMEOUT)
        .pool_idle_timeout(IDLE_TIMEOUT);
    if let Some(proxy) = proxy {
        // reqwest's own error message would include the proxy's password.
        let unusable = |_| RequestError::NotSent(format!("the proxy {proxy} cannot be used"));
        builder = builder.proxy(reqwest::Proxy::all(proxy.expose()).map_err(unusable)?);
    } else if address.is_loopback() {
        builder = builder.no_proxy();
    }
    let proxy_is_encrypted =
        Proxy::describe_for(address, proxy).is_some_and(|proxy| proxy.starts_with("https:"));
    if !address.is_encrypted() && !proxy_is_encrypted {
        // Local play must work on a system without certificates.
        builder = builder.tls_certs_only([]);
    }
    builder.build().map_err(|error| {
        RequestError::NotSent(format!("{}; install the ca-certificates package", root_cause(&error)))
    })
}
