//! A serde `Deserializer` that turns the tree of config values into the settings structs.
//!
//! It is lenient about spelling (`"4"` is 4, `Final` is `final`, `a, b` is a list) and strict about meaning.
//! The `config` crate's own deserialiser does the opposite: it accepts 2.6 as 3, and 7 as true.

use std::fmt;

use config::{Value, ValueKind};
use serde::de::{self, Deserializer, Error as _, IntoDeserializer, Visitor};

use super::hints;
use super::merge::normalise_key;

/// An invalid config value or unknown key. `key` is the dotted key, once known.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(super) struct ValueError {
    pub key: Option<String>,
    message: String,
}

impl de::Error for ValueError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self { key: None, message: message.to_string() }
    }
}

/// Deserialises one config value, and keeps its dotted key for error messages.
pub(super) struct ValueDeserializer {
    key: String,
    value: Value,
}

impl ValueDeserializer {
    pub(super) fn root(value: Value) -> Self {
        Self { key: String::new(), value }
    }

    fn expected(&self, what: &str) -> ValueError {
        let found = match &self.value.kind {
            ValueKind::Table(_) => "a table".to_owned(),
            ValueKind::Array(_) => "a list".to_owned(),
            plain => format!("`{plain}`"),
        };
        ValueError::custom(format!("expected {what}, found {found}"))
    }

    /// A scalar value as text. For a table or list, the error says that `what` was expected.
    fn text(&self, what: &str) -> Result<String, ValueError> {
        match &self.value.kind {
            ValueKind::Table(_) | ValueKind::Array(_) => Err(self.expected(what)),
            plain => Ok(plain.to_string()),
        }
    }

    fn number<T: std::str::FromStr>(&self, what: &str) -> Result<T, ValueError> {
        self.text(what)?.trim().parse().map_err(|_| self.expected(what))
    }

    /// Attaches this value's key to the error, unless a nested value has already attached its own.
    fn attach_key(&self, mut error: ValueError) -> ValueError {
        if error.key.is_none() && !self.key.is_empty() {
            error.key = Some(self.key.clone());
        }
        error
    }
}

/// Serde's access to the entries of a table. Keys are attached to errors here, so that errors from a type's
/// own validation get a key too.
struct TableAccess {
    rest: std::vec::IntoIter<(String, ValueDeserializer)>,
    current: Option<ValueDeserializer>,
}

impl<'de> de::MapAccess<'de> for TableAccess {
    type Error = ValueError;

    fn next_key_seed<K: de::DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, ValueError> {
        let Some((name, deserializer)) = self.rest.next() else { return Ok(None) };
        self.current = Some(deserializer);
        seed.deserialize(name.into_deserializer()).map(Some)
    }

    fn next_value_seed<V: de::DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, ValueError> {
        let deserializer = self.current.take().ok_or_else(|| ValueError::custom("a value without a key"))?;
        seed.deserialize(&deserializer).map_err(|error| deserializer.attach_key(error))
    }
}

/// Serde's access to the items of a list. The items are numbered so that an error can say which one is
/// invalid.
struct ListAccess<I>(I);

impl<'de, I: Iterator<Item = (usize, Value)>> de::SeqAccess<'de> for ListAccess<I> {
    type Error = ValueError;

    fn next_element_seed<T: de::DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, ValueError> {
        let Some((number, value)) = self.0.next() else { return Ok(None) };
        let item = ValueDeserializer::root(value);
        seed.deserialize(&item).map(Some).map_err(|error| {
            let text = item.text("").map(|text| format!(", {text:?}")).unwrap_or_default();
            ValueError::custom(format!("entry {number}{text}: {error}"))
        })
    }
}

macro_rules! whole_numbers {
    ($($method:ident $visit:ident $type:ty),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
            let what = match <$type>::MIN {
                0 if <$type>::BITS < 32 => format!("a whole number from 0 to {}", <$type>::MAX),
                0 => "a whole number, not negative".to_owned(),
                _ => "a whole number".to_owned(),
            };
            visitor.$visit(self.number::<$type>(&what)?)
        }
    )*};
}

impl<'de> Deserializer<'de> for &ValueDeserializer {
    type Error = ValueError;

    whole_numbers! {
        deserialize_u8 visit_u8 u8, deserialize_u16 visit_u16 u16, deserialize_u32 visit_u32 u32,
        deserialize_u64 visit_u64 u64, deserialize_i8 visit_i8 i8, deserialize_i16 visit_i16 i16,
        deserialize_i32 visit_i32 i32, deserialize_i64 visit_i64 i64
    }

    serde::forward_to_deserialize_any! {
        f32 f64 char bytes byte_buf unit unit_struct tuple tuple_struct map identifier ignored_any
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        match &self.value.kind {
            ValueKind::Boolean(value) => visitor.visit_bool(*value),
            ValueKind::I64(value) => visitor.visit_i64(*value),
            ValueKind::Float(value) => visitor.visit_f64(*value),
            ValueKind::Array(_) => self.deserialize_seq(visitor),
            _ => visitor.visit_str(self.text("a plain value")?.trim()),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        match normalise_key(&self.text("true or false")?).as_str() {
            "true" | "yes" | "on" | "1" => visitor.visit_bool(true),
            "false" | "no" | "off" | "0" => visitor.visit_bool(false),
            _ => Err(self.expected("true or false")),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        visitor.visit_str(self.text("text")?.trim())
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        match &self.value.kind {
            ValueKind::String(text) if text.trim().is_empty() => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        let values = match &self.value.kind {
            ValueKind::Array(values) => values.clone(),
            _ => {
                let text = self.text("a list")?;
                let items = text.split(',').map(|item| item.trim_matches([' ', '[', ']', '"', '\'']));
                items.filter(|item| !item.is_empty()).map(Value::from).collect()
            }
        };
        visitor.visit_seq(ListAccess((1..).zip(values)))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        let ValueKind::Table(table) = &self.value.kind else {
            return Err(self.expected(&format!("a table with the keys {}", fields.join(", "))));
        };
        let mut entries = Vec::new();
        for (name, value) in table {
            let key = if self.key.is_empty() { name.clone() } else { format!("{}.{name}", self.key) };
            entries.push((name.clone(), ValueDeserializer { key, value: value.clone() }));
        }
        // The table is a hash map, so sort the keys to make the same file always give the same error.
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        if let Some((name, deserializer)) = entries.iter().find(|(name, _)| !fields.contains(&name.as_str()))
        {
            let hint = hints::for_unknown_key(name, fields);
            return Err(deserializer.attach_key(ValueError::custom(format!("unknown key; {hint}"))));
        }
        visitor.visit_map(TableAccess { rest: entries.into_iter(), current: None })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        let choices = format!("one of {}", variants.join(", "));
        let word = normalise_key(&self.text(&choices)?);
        let variant = variants.iter().find(|variant| normalise_key(variant) == word);
        visitor.visit_enum(variant.ok_or_else(|| self.expected(&choices))?.into_deserializer())
    }
}
