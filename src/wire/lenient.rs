//! Serde field adapters that tolerate unexpected values, so that one bad field does not make a whole message
//! unreadable.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

/// Names are cut to this many characters. No real account has a longer name.
const NAME_LIMIT: usize = 40;

/// Times are capped at about thirty years, so that adding one to an `Instant` cannot overflow.
const MAX_DURATION: Duration = Duration::from_secs(1_000_000_000);

/// Reads a field, or gives its default if it is `null` or has another shape.
pub fn or_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: DeserializeOwned + Default,
{
    Ok(T::deserialize(Value::deserialize(deserializer)?).unwrap_or_default())
}

/// Reads a list, skipping the items that cannot be parsed.
pub fn items<'de, D: Deserializer<'de>, T: DeserializeOwned>(deserializer: D) -> Result<Vec<T>, D::Error> {
    let values = Vec::<Value>::deserialize(deserializer)?;
    Ok(values.into_iter().filter_map(|value| T::deserialize(value).ok()).collect())
}

/// Reads a display name, cut to a sane length and without control characters.
pub fn name<'de, D: Deserializer<'de>, T: From<String> + Default>(deserializer: D) -> Result<T, D::Error> {
    let name: Option<String> = or_default(deserializer)?;
    let clean = |name: String| name.chars().filter(|c| !c.is_control()).take(NAME_LIMIT).collect::<String>();
    Ok(name.map(clean).map(T::from).unwrap_or_default())
}

pub fn is_false(flag: &bool) -> bool {
    !flag
}

/// Converts any number of milliseconds to a duration. A negative number, as for a clock that has run out,
/// gives zero.
fn duration(milliseconds: f64) -> Duration {
    Duration::from_millis(milliseconds as u64).min(MAX_DURATION)
}

/// A `Duration` written as milliseconds.
pub mod millis {
    use super::{Deserializer, Duration, Serialize, Serializer, duration, or_default};

    pub fn serialize<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
        u64::try_from(time.as_millis()).unwrap_or(u64::MAX).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
        or_default(deserializer).map(duration)
    }
}

/// A `Duration` written as whole seconds.
pub mod seconds {
    use super::{Deserializer, Duration, Serialize, Serializer, duration, or_default};

    pub fn serialize<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
        time.as_secs().serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
        or_default(deserializer).map(|seconds: f64| duration(seconds * 1000.0))
    }
}
