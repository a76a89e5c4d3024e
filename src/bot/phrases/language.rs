//! The languages that the bot speaks: one for each Fluent file in `locales`.

use std::fmt;
use std::str::FromStr;
use std::sync::{LazyLock, OnceLock};

use fluent_bundle::FluentResource;
use fluent_bundle::concurrent::FluentBundle;
use include_dir::{Dir, include_dir};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/bot/phrases/locales");

/// Every language's file, in the order of their codes.
static LOCALES: LazyLock<Vec<Locale>> = LazyLock::new(|| {
    let locale = |file: &'static include_dir::File<'static>| {
        let code = file.path().to_str()?.strip_suffix(".ftl")?;
        Some(Locale { code, source: file.contents_utf8()?, bundle: OnceLock::new() })
    };
    let mut locales: Vec<Locale> = FILES.files().filter_map(locale).collect();
    locales.sort_by_key(|locale| locale.code);
    locales
});

/// A language's messages, which are parsed when they are first needed.
struct Locale {
    code: &'static str,
    source: &'static str,
    bundle: OnceLock<FluentBundle<FluentResource>>,
}

/// One of the bot's languages. It is written as its code, such as `en`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Language(&'static str);

impl Language {
    pub const ENGLISH: Self = Self("en");

    pub fn all() -> impl Iterator<Item = Self> {
        LOCALES.iter().map(|locale| Self(locale.code))
    }

    /// The codes of all languages, as in `de, en, es`.
    pub fn codes() -> String {
        Self::all().map(|language| language.0).collect::<Vec<_>>().join(", ")
    }

    /// What the language calls itself.
    pub fn name(self) -> String {
        super::Phrases::new(self, false).say("language-name")
    }

    pub(super) fn source(self) -> &'static str {
        self.locale().source
    }

    pub(super) fn bundle(self) -> &'static FluentBundle<FluentResource> {
        self.locale().bundle.get_or_init(|| {
            let mut bundle = FluentBundle::new_concurrent(self.0.parse().into_iter().collect());
            // Isolation marks would count toward the length of a line, and some pages show them as boxes.
            bundle.set_use_isolating(false);
            // A test shows that every file parses.
            let resource = FluentResource::try_new(self.source().to_owned()).unwrap_or_else(|(rest, _)| rest);
            bundle.add_resource_overriding(resource);
            bundle
        })
    }

    fn locale(self) -> &'static Locale {
        LOCALES.iter().find(|locale| locale.code == self.0).expect("a language is made from its file")
    }
}

impl FromStr for Language {
    type Err = String;

    /// Reads a code in either case, a locale such as `de-AT` or `fr_FR`, or a language's own name.
    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_lowercase();
        let without_region = text.split(['-', '_']).next().unwrap_or_default();
        let by_code = |code: &str| Self::all().find(|language| language.0.eq_ignore_ascii_case(code));
        (by_code(&text).or_else(|| by_code(without_region)))
            .or_else(|| Self::all().find(|language| language.name().to_lowercase() == text))
            .ok_or_else(|| format!("the bot's languages are {}", Self::codes()))
    }
}

impl fmt::Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0)
    }
}

impl Serialize for Language {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0)
    }
}

impl<'de> Deserialize<'de> for Language {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(Error::custom)
    }
}
