//! The extractor for the page's account forms, with the password check and the cookies that identify a
//! browser.

use std::sync::Arc;

use axum::extract::{FromRequest, Request};
use axum::http::{HeaderMap, HeaderName, header};

use super::session::require_page;
use crate::server::auth::{Browser, LoginClient, Password, TokenHash, device_proof};
use crate::server::domain::ApiError;
use crate::server::http::{App, Cookie, Params, Visitor};
use crate::server::storage::accounts;
use crate::wire::UserId;

pub const WRONG_PASSWORD: ApiError = ApiError::Denied("The name or the password is wrong");

/// How many passwords a browser's device cookie remembers. A family or a club may share one browser.
const MAX_DEVICE_PROOFS: usize = 30;

pub struct AccountForm {
    pub app: Arc<App>,
    pub visitor: Visitor,
    pub headers: HeaderMap,
    pub params: Params,
}

impl FromRequest<Arc<App>> for AccountForm {
    type Rejection = ApiError;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self, ApiError> {
        let (visitor, headers) = (request.extensions().get().cloned(), request.headers().clone());
        require_page(&headers)?;
        let params = Params::from_request(request, app).await?;
        Ok(Self { app: app.clone(), visitor: visitor.ok_or(ApiError::Internal)?, headers, params })
    }
}

impl AccountForm {
    /// Checks the `password` parameter under the login rate limits, and returns the stored hash if the
    /// password is right.
    pub async fn check_password(&self, user: UserId) -> Result<String, ApiError> {
        let (app, guess) = (&self.app, Password::entered(self.params.required("password")?));
        let hash = app.read(move |db| accounts::password(db, user)).await?;
        let proof = hash.as_ref().map(|hash| TokenHash::of(&device_proof(hash)));
        let known = self.device_proofs().any(|held| Some(TokenHash::of(held)) == proof);
        let attempt = app
            .login_throttle
            .begin(if known { LoginClient::Device } else { self.unknown_client() }, Some(user))?;
        let hash = hash.ok_or(WRONG_PASSWORD)?;
        let verdict = app.hasher.matches(guess, hash.clone()).await;
        match verdict {
            Ok(true) => app.login_throttle.note_success(attempt, user),
            Ok(false) => {}
            Err(_) => app.login_throttle.refund(attempt),
        }
        if verdict? { Ok(hash) } else { Err(WRONG_PASSWORD) }
    }

    /// Identifies an unknown browser by its [`Cookie::LoginTries`], or by its user agent until a failed login
    /// has set that cookie.
    pub fn unknown_client(&self) -> LoginClient {
        let user_agent = self.headers.get(header::USER_AGENT).map(|agent| agent.as_bytes());
        let label = self.cookie(Cookie::LoginTries).map(str::as_bytes).or(user_agent).unwrap_or_default();
        LoginClient::Unknown(Browser::new(self.visitor.address, label))
    }

    /// The header that gives a browser its random label after a failed login. `None` if the browser has a
    /// label already.
    pub fn tries_cookie(&self) -> Option<(HeaderName, String)> {
        let label = || format!("{:016x}", fastrand::u64(..));
        self.cookie(Cookie::LoginTries)
            .is_none()
            .then(|| self.app.cookies().set(Cookie::LoginTries, &label()))
    }

    /// The header that adds the password with this hash to the browser's device cookie, keeping the earlier
    /// passwords.
    pub fn device_cookie(&self, hash: &str) -> (HeaderName, String) {
        let proof = device_proof(hash);
        let earlier = self.device_proofs().filter(|held| *held != proof && held.len() == proof.len());
        let device_proofs: Vec<&str> =
            [proof.as_str()].into_iter().chain(earlier).take(MAX_DEVICE_PROOFS).collect();
        self.app.cookies().set(Cookie::Device, &device_proofs.join("."))
    }

    fn device_proofs(&self) -> impl Iterator<Item = &str> {
        self.cookie(Cookie::Device).unwrap_or_default().split('.').take(MAX_DEVICE_PROOFS)
    }

    fn cookie(&self, cookie: Cookie) -> Option<&str> {
        self.app.cookies().get(cookie, &self.headers)
    }
}
