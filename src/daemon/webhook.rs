//! A webhook's URL, and the request that each service expects. Whoever has the URL can post to it, so neither
//! the URL nor a response, which might repeat it, is ever printed.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use reqwest::{RequestBuilder, StatusCode, Url};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde_json::json;
use tokio::task::{JoinError, spawn_blocking};

use crate::lichess::{self, Address};

const TIMEOUT: Duration = Duration::from_secs(10);

/// The least and the most time to wait before a failed post is repeated.
const MIN_RETRY_WAIT: Duration = Duration::from_secs(15);
const MAX_RETRY_WAIT: Duration = Duration::from_secs(3600);

/// The longest message, in characters. With every character escaped, it is still within Discord's 2,000
/// characters and ntfy's 4,096 bytes.
const MAX_CHARS: usize = 600;

/// Discord's message flag that turns off the previews of links.
const SUPPRESS_EMBEDS: u32 = 1 << 2;

/// The URL of a webhook. It has no `Display`, and its `Debug` output hides the URL.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Webhook {
    url: SecretString,
    origin: Address,
    format: Format,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Format {
    Slack,
    Discord,
    /// The message is the request's body, as ntfy expects.
    PlainText,
}

/// Why some text is not a webhook's URL. The text is left out, since it is a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}; give the whole URL of a Slack or Discord webhook, or of an ntfy topic")]
pub struct InvalidWebhook(&'static str);

#[derive(Debug, thiserror::Error)]
pub enum PostError {
    #[error("{0}")]
    NoAnswer(String),
    #[error("it answers {status}{}", remedy(*.status))]
    Refused { status: StatusCode, retry_after: Option<Duration> },
}

impl Webhook {
    /// The form in which messages are sent, for the operator.
    pub fn format_name(&self) -> &'static str {
        match self.format {
            Format::Slack => "in Slack's format",
            Format::Discord => "in Discord's format",
            Format::PlainText => "as plain text, as ntfy takes it",
        }
    }

    /// Whether the URL crosses a network unencrypted.
    pub fn is_exposed(&self) -> bool {
        !self.origin.is_encrypted() && !self.origin.is_loopback()
    }

    /// Posts one line of text, once.
    pub async fn post(&self, text: &str) -> Result<(), PostError> {
        // A client that is made for each message costs no memory in between. Making one reads the system's
        // certificates, which would hold up the event loop.
        let origin = self.origin.clone();
        let client = spawn_blocking(move || lichess::http_client(&origin)).await?;
        let client = client.map_err(|error| PostError::NoAnswer(error.to_string()))?;
        let request = self.format.with_message(client.post(self.url.expose_secret()), text);
        let response = request.timeout(TIMEOUT).send().await.map_err(|error| self.describe(error))?;
        let status = response.status();
        if status.is_success() {
            return Ok(());
        }
        let seconds = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        let retry_after = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        Err(PostError::Refused { status, retry_after })
    }

    fn describe(&self, error: reqwest::Error) -> PostError {
        if error.is_timeout() {
            return PostError::NoAnswer("it does not answer in time".to_owned());
        }
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
        let mut cause = causes.last().map(ToString::to_string).unwrap_or_default();
        // A certificate error names the host, and some services put the secret there.
        if let Some(host) = Url::parse(self.url.expose_secret()).ok().as_ref().and_then(Url::domain) {
            cause = cause.replace(host, "<hidden>");
        }
        PostError::NoAnswer(format!("it cannot be reached: {}", one_line(&cause)))
    }
}

impl Format {
    /// Slack and Discord are also recognised by their paths, so that they can be reached through a relay.
    fn of(url: &Url) -> Self {
        let segments: Vec<&str> = url.path().split('/').skip(1).collect();
        match segments[..] {
            ["api", "webhooks", _, _, ..] | ["api", _, "webhooks", _, _, ..] => Self::Discord,
            ["services", _, ..] => Self::Slack,
            _ if url.domain() == Some("hooks.slack.com") => Self::Slack,
            _ => Self::PlainText,
        }
    }

    /// Adds the message to the request. A message may quote a server or a config file, so nothing in it may
    /// act as markup or as a mention.
    fn with_message(self, request: RequestBuilder, text: &str) -> RequestBuilder {
        let text = one_line(text);
        // A zero-width space keeps `@channel` and `@everyone` from being read as mentions.
        let without_mentions = text.replace('@', "@\u{200b}");
        match self {
            Self::Slack => {
                let text = html_escape::encode_text(&without_mentions);
                request.json(&json!({"text": text, "mrkdwn": false, "unfurl_links": false}))
            }
            Self::Discord => request.json(&json!({
                "content": escape_markdown(&without_mentions),
                "allowed_mentions": {"parse": []},
                "flags": SUPPRESS_EMBEDS,
            })),
            Self::PlainText => request.header(CONTENT_TYPE, "text/plain; charset=utf-8").body(text),
        }
    }
}

fn one_line(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { ' ' } else { c }).take(MAX_CHARS).collect()
}

fn escape_markdown(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if r"\*_~`|<>[]:".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

fn remedy(status: StatusCode) -> &'static str {
    match status.as_u16() {
        300..400 => "; redirects are not followed, so give the URL that it leads to",
        400 | 401 | 403 | 404 | 410 => "; check that the URL is whole, and that the webhook still exists",
        _ => "",
    }
}

impl PostError {
    /// When to try again. `None` if the same message would only be refused again.
    pub(super) fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::NoAnswer(_) => Some(MIN_RETRY_WAIT),
            Self::Refused { status, retry_after } => {
                let may_pass = status.is_server_error() || matches!(status.as_u16(), 408 | 429);
                may_pass.then(|| retry_after.unwrap_or_default().clamp(MIN_RETRY_WAIT, MAX_RETRY_WAIT))
            }
        }
    }
}

impl From<JoinError> for PostError {
    fn from(error: JoinError) -> Self {
        Self::NoAnswer(error.to_string())
    }
}

impl FromStr for Webhook {
    type Err = InvalidWebhook;

    fn from_str(text: &str) -> Result<Self, InvalidWebhook> {
        let text = text.trim().trim_matches(['"', '\'', '<', '>']);
        if text.contains(char::is_whitespace) {
            return Err(InvalidWebhook("it has several words or lines"));
        }
        let not_http = InvalidWebhook("it is not a URL that starts with https:// or http://");
        let mut url =
            Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or(not_http)?;
        let origin = url.origin().ascii_serialization().parse().map_err(|_| not_http)?;
        let format = Format::of(&url);
        if format == Format::Discord {
            // Discord's Slack-compatible endpoint cannot turn mentions off.
            let path = url.path().trim_end_matches('/').trim_end_matches("/slack").to_owned();
            url.set_path(&path);
            // Unless asked to wait, Discord answers with success even if it then drops the message.
            if url.query_pairs().all(|(name, _)| name != "wait") {
                url.query_pairs_mut().append_pair("wait", "true");
            }
        }
        Ok(Self { url: url.as_str().into(), origin, format })
    }
}

impl TryFrom<String> for Webhook {
    type Error = InvalidWebhook;

    fn try_from(text: String) -> Result<Self, InvalidWebhook> {
        text.parse()
    }
}

impl PartialEq for Webhook {
    fn eq(&self, other: &Self) -> bool {
        self.url.expose_secret() == other.url.expose_secret()
    }
}

impl fmt::Debug for Webhook {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Webhook").field("format", &self.format).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The body of the request for `text`. Nothing is sent.
    fn body(format: Format, text: &str) -> String {
        let client = lichess::http_client(&"127.0.0.1:1".parse().unwrap()).unwrap();
        let request = format.with_message(client.post("http://127.0.0.1:1"), text).build().unwrap();
        String::from_utf8(request.body().unwrap().as_bytes().unwrap().to_vec()).unwrap()
    }

    fn field(format: Format, name: &str, text: &str) -> String {
        serde_json::from_str::<serde_json::Value>(&body(format, text)).unwrap()[name]
            .as_str()
            .unwrap()
            .to_owned()
    }

    #[test]
    fn the_service_is_recognised_by_its_url() {
        for (url, format) in [
            ("https://hooks.slack.com/services/T0/B0/secret", Format::Slack),
            (" <https://hooks.slack.com/triggers/T0/1/secret>\n", Format::Slack),
            ("https://discord.com/api/webhooks/1/secret", Format::Discord),
            ("https://discordapp.com/api/v10/webhooks/1/secret?thread_id=2", Format::Discord),
            ("https://ntfy.sh/services", Format::PlainText),
            ("https://me:secret@ntfy.example.org/topic", Format::PlainText),
        ] {
            let webhook: Webhook = url.parse().unwrap();
            assert_eq!(webhook.format, format, "{url}");
            assert!(!format!("{webhook:?}").contains("secret"));
        }
        let compatible: Webhook =
            "https://discord.com/api/webhooks/1/secret/slack?thread_id=2".parse().unwrap();
        assert_eq!(
            compatible.url.expose_secret(),
            "https://discord.com/api/webhooks/1/secret?thread_id=2&wait=true"
        );
    }

    #[test]
    fn quoted_text_is_neither_markup_nor_a_mention() {
        let text = "<!channel> & @everyone\n<@1> *a* _b_ [c](d) `e` :f:";
        assert_eq!(
            field(Format::Slack, "text", text),
            "&lt;!channel&gt; &amp; @\u{200b}everyone &lt;@\u{200b}1&gt; *a* _b_ [c](d) `e` :f:"
        );
        assert_eq!(
            field(Format::Discord, "content", text).replace('\u{200b}', "^"),
            r"\<!channel\> & @^everyone \<@^1\> \*a\* \_b\_ \[c\](d) \`e\` \:f\:"
        );
        assert_eq!(body(Format::PlainText, text), text.replace('\n', " "));
    }

    #[test]
    fn a_long_message_is_cut_to_what_every_service_takes() {
        for letter in ["*", "@", "𝄞"] {
            let text = letter.repeat(5000);
            assert!(field(Format::Discord, "content", &text).encode_utf16().count() <= 2000);
            assert!(body(Format::PlainText, &text).len() <= 4096);
        }
    }

    #[test]
    fn only_a_failure_that_may_pass_is_retried() {
        let wait = |status, seconds: Option<u64>| {
            let (status, retry_after) =
                (StatusCode::from_u16(status).unwrap(), seconds.map(Duration::from_secs));
            PostError::Refused { status, retry_after }.retry_after().map(|wait| wait.as_secs())
        };
        assert_eq!([wait(404, None), wait(301, None), wait(503, None)], [None, None, Some(15)]);
        assert_eq!([wait(429, Some(90)), wait(429, Some(u64::MAX))], [Some(90), Some(3600)]);
    }
}
