//! The extractor for the page's account forms, with the password check and the cookies that identify a
//! browser.

use std::sync::Arc;

use axum::extract::{FromRequest, Request};
use axum::http::{HeaderMap, HeaderName, header};

use super::session::require_page;
use crate::server::auth::{Browser, Guesser, Password, TokenHash, device_mark};
use crate::server::domain::Refusal;
use crate::server::http::{App, Cookie, Fields, Visitor};
use crate::server::storage::accounts;
use crate::wire::UserId;

pub const WRONG: Refusal = Refusal::Denied("The name or the password is wrong");

/// How many passwords a browser's device cookie remembers. A family or a club may share one browser.
const MOST_MARKS: usize = 30;

pub struct Form {
    pub app: Arc<App>,
    pub visitor: Visitor,
    pub headers: HeaderMap,
    pub fields: Fields,
}

impl FromRequest<Arc<App>> for Form {
    type Rejection = Refusal;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self, Refusal> {
        let (visitor, headers) = (request.extensions().get().cloned(), request.headers().clone());
        require_page(&headers)?;
        let fields = Fields::from_request(request, app).await?;
        Ok(Self { app: app.clone(), visitor: visitor.ok_or(Refusal::Failed)?, headers, fields })
    }
}

impl Form {
    /// Checks the `password` parameter under the login rate limits, and returns the stored hash if the
    /// password is right.
    pub async fn check_password(&self, user: UserId) -> Result<String, Refusal> {
        let (app, guess) = (&self.app, Password::guessed(self.fields.required("password")?));
        let hash = app.read(move |db| accounts::password(db, user)).await?;
        let mark = hash.as_ref().map(|hash| TokenHash::of(&device_mark(hash)));
        let known = self.marks().any(|held| Some(TokenHash::of(held)) == mark);
        let attempt = app.guesses.begin(if known { Guesser::Device } else { self.stranger() }, Some(user))?;
        let hash = hash.ok_or(WRONG)?;
        let verdict = app.hasher.matches(guess, hash.clone()).await;
        match verdict {
            Ok(true) => app.guesses.pass(attempt, user),
            Ok(false) => {}
            Err(_) => app.guesses.forgive(attempt),
        }
        verdict?.then_some(hash).ok_or(WRONG)
    }

    /// Identifies an unknown browser by its [`Cookie::LoginTries`], or by its user agent until a failed login
    /// has set that cookie.
    pub fn stranger(&self) -> Guesser {
        let make = self.headers.get(header::USER_AGENT).map(|agent| agent.as_bytes());
        let label = self.cookie(Cookie::Tries).map(str::as_bytes).or(make).unwrap_or_default();
        Guesser::Stranger(Browser::new(self.visitor.address, label))
    }

    /// The header that gives a browser its random label after a failed login. `None` if the browser has a
    /// label already.
    pub fn tries_cookie(&self) -> Option<(HeaderName, String)> {
        let label = || format!("{:016x}", fastrand::u64(..));
        self.cookie(Cookie::Tries).is_none().then(|| self.app.cookies().set(Cookie::Tries, &label()))
    }

    /// The header that adds the password with this hash to the browser's device cookie, keeping the earlier
    /// passwords.
    pub fn device_cookie(&self, hash: &str) -> (HeaderName, String) {
        let mark = device_mark(hash);
        let earlier = self.marks().filter(|held| *held != mark && held.len() == mark.len());
        let marks: Vec<&str> = [mark.as_str()].into_iter().chain(earlier).take(MOST_MARKS).collect();
        self.app.cookies().set(Cookie::Device, &marks.join("."))
    }

    fn marks(&self) -> impl Iterator<Item = &str> {
        self.cookie(Cookie::Device).unwrap_or_default().split('.').take(MOST_MARKS)
    }

    fn cookie(&self, cookie: Cookie) -> Option<&str> {
        self.app.cookies().get(cookie, &self.headers)
    }
}
