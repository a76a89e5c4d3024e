//! Parses durations, for both the configuration and the command line.

use std::time::Duration;

/// Reads `90s`, `2m`, `1h 30m` and the like, or a bare number of seconds. Letter case does not matter, so
/// `10M` is ten minutes.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let duration = match text.trim().parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        // humantime would read a capital M as months.
        Err(_) => humantime::parse_duration(&text.trim().to_lowercase()).ok(),
    };
    let advice = r#"write it like "500ms", "30s", "2m" or "7d""#;
    duration.ok_or_else(|| format!("{text:?} is not a length of time; {advice}"))
}
