//! A request's parameters, whether they come in the query, a form or a JSON object.

use std::collections::HashMap;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use axum::body::Bytes;
use axum::extract::{FromRequest, Request};
use serde_json::Value;

use super::meter::MAX_BODY_BYTES;
use super::queues::run_blocking;
use crate::server::domain::ApiError;

const NOT_FIELDS: &str = "The body must be a form or a JSON object. A PGN goes in one of its fields.";

/// The maximum number of fields in a form, or of values in a JSON body. Each takes far more memory once
/// parsed than as text.
const MAX_VALUES: usize = 4096;

/// The request's parameters, with every value as text. Null and empty values are left out.
#[derive(Debug)]
pub struct Params(HashMap<String, String>);

impl<S: Send + Sync> FromRequest<S> for Params {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Result<Self, ApiError> {
        let mut params = form(request.uri().query().unwrap_or_default().as_bytes())?;
        let body = Bytes::from_request(request, state).await.map_err(ApiError::invalid)?;
        let is_large = body.len() > MAX_BODY_BYTES;
        let parse = move || parse_body(&body);
        params.extend(if is_large { run_blocking(parse).await?? } else { parse()? });
        params.retain(|_, value| !value.is_empty());
        Ok(Self(params))
    }
}

/// Detects JSON by the first byte and not by `Content-Type`, since `curl -d` labels every body as a form.
fn parse_body(body: &[u8]) -> Result<HashMap<String, String>, ApiError> {
    match body.trim_ascii_start().first() {
        Some(b'{') => json(body),
        Some(b'[') => Err(ApiError::invalid(NOT_FIELDS)),
        _ => form(body),
    }
}

fn check_count(values: usize) -> Result<(), ApiError> {
    if values > MAX_VALUES {
        return Err(ApiError::invalid(format!("A request may have at most {MAX_VALUES} fields and values")));
    }
    Ok(())
}

/// Counts the members of all objects and arrays without building them. An empty object or array counts as
/// one.
fn count_json_values(text: &[u8]) -> usize {
    let (mut count, mut in_string) = (0, false);
    let mut bytes = text.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' if in_string => drop(bytes.next()),
            b'{' | b'[' | b',' if !in_string => count += 1,
            _ => {}
        }
    }
    count
}

fn form(text: &[u8]) -> Result<HashMap<String, String>, ApiError> {
    check_count(text.split(|&byte| byte == b'&').count())?;
    serde_urlencoded::from_bytes(text)
        .map_err(|error| ApiError::invalid(format!("The form cannot be read: {error}")))
}

fn json(text: &[u8]) -> Result<HashMap<String, String>, ApiError> {
    check_count(count_json_values(text))?;
    let object: HashMap<String, Value> = serde_json::from_slice(text)
        .map_err(|error| ApiError::invalid(format!("The body is not a JSON object: {error}")))?;
    Ok(object.into_iter().map(|(key, value)| (key, as_text(value))).collect())
}

fn as_text(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text,
        Value::Array(items) => items.into_iter().map(as_text).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}

/// Whether a parameter's value means true. Any unrecognised word means false, as on Lichess.
pub fn is_yes(word: &str) -> bool {
    ["yes", "true", "1", "on"].iter().any(|yes| yes.eq_ignore_ascii_case(word))
}

impl Params {
    pub fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    pub fn flag(&self, key: &str) -> bool {
        self.text(key).is_some_and(is_yes)
    }

    /// `None` if the flag is not given.
    pub fn switch(&self, key: &str) -> Option<bool> {
        self.text(key).map(is_yes)
    }

    pub fn required(&self, key: &str) -> Result<&str, ApiError> {
        self.text(key).ok_or_else(|| ApiError::invalid(format!("The {key} is missing")))
    }

    pub fn number<T: FromStr + PartialOrd + Display>(
        &self,
        key: &str,
        range: RangeInclusive<T>,
    ) -> Result<Option<T>, ApiError> {
        let error =
            || ApiError::invalid(format!("{key} must be a number from {} to {}", range.start(), range.end()));
        let parse =
            |text: &str| text.trim().parse().ok().filter(|number| range.contains(number)).ok_or_else(error);
        self.text(key).map(parse).transpose()
    }

    /// Reads a parameter that must be one of the words in `choices`, in any letter case.
    pub fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Result<Option<T>, ApiError> {
        let choose = |text: &str| {
            let chosen = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(text.trim()));
            chosen.map(|&(_, value)| value).ok_or_else(|| {
                let words: Vec<&str> = choices.iter().map(|&(word, _)| word).collect();
                ApiError::invalid(format!("{key} must be one of: {}", words.join(", ")))
            })
        };
        self.text(key).map(choose).transpose()
    }
}
