//! Finds the Lichess token. It is never a config key, so that a config file is safe to show and to commit.

use super::{Error, Settings};
use crate::lichess::{InvalidToken, PLAY_SCOPE, Token};

pub(super) const VARIABLE: &str = "LICHESS_BOT_TOKEN";
/// The name of the systemd credential, and of the file beside the config.
pub const TOKEN_FILE_NAME: &str = "token";

impl Settings {
    /// Reads the token from the first of these that is set: `LICHESS_BOT_TOKEN`, `lichess.token_file`, the
    /// systemd credential, the file `token` beside the config file.
    pub fn token(&self) -> Result<Token, Error> {
        let bad_token = |origin: String, problem: InvalidToken| Error::BadToken {
            origin,
            problem,
            advice: self.token_advice(),
        };
        if let Some(value) = self.environment.variable(VARIABLE) {
            return parse(value).map_err(|problem| bad_token(VARIABLE.into(), problem));
        }
        let Some((file, text)) = self.read_secret(self.lichess.token_file.as_deref(), TOKEN_FILE_NAME)?
        else {
            return Err(Error::NoToken {
                path: self.beside_config(TOKEN_FILE_NAME),
                advice: self.token_advice(),
            });
        };
        parse(&text).map_err(|problem| bad_token(file.describe("token"), problem))
    }

    /// How to create a token. Only Lichess gets a link, because the URLs of other servers are unknown.
    fn token_advice(&self) -> String {
        let server = &self.lichess.url;
        if server.is_lichess() {
            format!("to create a token, sign in as the bot and open {}", server.token_link())
        } else {
            format!("create the token on {server}, with the scope {PLAY_SCOPE}")
        }
    }

    /// Whether a usable token is set.
    pub fn has_token(&self) -> bool {
        self.token().is_ok()
    }
}

/// Parses a token, ignoring what people often save with it: comments, quotes, an `Authorization:` header name
/// or a shell assignment.
fn parse(text: &str) -> Result<Token, InvalidToken> {
    let is_gap = |c: char| c.is_whitespace() || "\"'`=:\u{200b}“”‘’".contains(c);
    let labels = ["export", VARIABLE, "token", "authorization"];
    let words = text
        .lines()
        .flat_map(|line| line.split(is_gap).take_while(|word| !word.starts_with('#')))
        .skip_while(|word| word.is_empty() || labels.iter().any(|label| word.eq_ignore_ascii_case(label)));
    words.collect::<Vec<_>>().join(" ").parse()
}
