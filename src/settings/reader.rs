//! Reads the tree of values into the structs that modules declare.
//!
//! It is lenient about spelling (`"4"` is 4, `Final` is `final`, `a, b` is a list) and strict about
//! meaning. The `config` crate's own reader is the reverse: it takes 2.6 for 3 and 7 for true.

use std::fmt;

use config::{Value, ValueKind};
use serde::de::{self, Deserializer, Error as _, IntoDeserializer, Visitor};

use super::advice;
use super::layers::normal_spelling;

/// A value that does not fit, with its dotted key.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(super) struct Mismatch {
    pub key: Option<String>,
    message: String,
}

impl de::Error for Mismatch {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self { key: None, message: message.to_string() }
    }
}

/// A value and its dotted key.
pub(super) struct Reader {
    key: String,
    value: Value,
}

impl Reader {
    pub(super) fn root(value: Value) -> Self {
        Self { key: String::new(), value }
    }

    fn expected(&self, what: &str) -> Mismatch {
        let found = match &self.value.kind {
            ValueKind::Table(_) => "a table".to_owned(),
            ValueKind::Array(_) => "a list".to_owned(),
            plain => format!("`{plain}`"),
        };
        Mismatch::custom(format!("expected {what}, found {found}"))
    }

    /// A plain value as it was written.
    fn text(&self, what: &str) -> Result<String, Mismatch> {
        match &self.value.kind {
            ValueKind::Table(_) | ValueKind::Array(_) => Err(self.expected(what)),
            plain => Ok(plain.to_string()),
        }
    }

    fn number<T: std::str::FromStr>(&self, what: &str) -> Result<T, Mismatch> {
        self.text(what)?.trim().parse().map_err(|_| self.expected(what))
    }

    /// Names this value as the error's place, unless a value inside it is named already.
    fn locate(&self, mut error: Mismatch) -> Mismatch {
        if error.key.is_none() && !self.key.is_empty() {
            error.key = Some(self.key.clone());
        }
        error
    }
}

/// The entries of a table. Errors get their place here, so that those of validating types get one too.
struct Entries {
    rest: std::vec::IntoIter<(String, Reader)>,
    current: Option<Reader>,
}

impl<'de> de::MapAccess<'de> for Entries {
    type Error = Mismatch;

    fn next_key_seed<K: de::DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Mismatch> {
        let Some((name, reader)) = self.rest.next() else { return Ok(None) };
        self.current = Some(reader);
        seed.deserialize(name.into_deserializer()).map(Some)
    }

    fn next_value_seed<V: de::DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Mismatch> {
        let reader = self.current.take().ok_or_else(|| Mismatch::custom("a value without a key"))?;
        seed.deserialize(&reader).map_err(|error| reader.locate(error))
    }
}

/// The entries of a list, numbered, so that an error can name the one at fault.
struct Items<I>(I);

impl<'de, I: Iterator<Item = (usize, Value)>> de::SeqAccess<'de> for Items<I> {
    type Error = Mismatch;

    fn next_element_seed<T: de::DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Mismatch> {
        let Some((number, value)) = self.0.next() else { return Ok(None) };
        let item = Reader::root(value);
        seed.deserialize(&item).map(Some).map_err(|error| {
            let text = item.text("").map(|text| format!(", {text:?}")).unwrap_or_default();
            Mismatch::custom(format!("entry {number}{text}: {error}"))
        })
    }
}

macro_rules! whole_numbers {
    ($($method:ident $visit:ident $type:ty),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
            let what = match <$type>::MIN {
                0 if <$type>::BITS < 32 => format!("a whole number from 0 to {}", <$type>::MAX),
                0 => "a whole number, not negative".to_owned(),
                _ => "a whole number".to_owned(),
            };
            visitor.$visit(self.number::<$type>(&what)?)
        }
    )*};
}

impl<'de> Deserializer<'de> for &Reader {
    type Error = Mismatch;

    whole_numbers! {
        deserialize_u8 visit_u8 u8, deserialize_u16 visit_u16 u16, deserialize_u32 visit_u32 u32,
        deserialize_u64 visit_u64 u64, deserialize_i8 visit_i8 i8, deserialize_i16 visit_i16 i16,
        deserialize_i32 visit_i32 i32, deserialize_i64 visit_i64 i64
    }

    serde::forward_to_deserialize_any! {
        f32 f64 char bytes byte_buf unit unit_struct tuple tuple_struct map identifier ignored_any
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match &self.value.kind {
            ValueKind::Boolean(value) => visitor.visit_bool(*value),
            ValueKind::I64(value) => visitor.visit_i64(*value),
            ValueKind::Float(value) => visitor.visit_f64(*value),
            ValueKind::Array(_) => self.deserialize_seq(visitor),
            _ => visitor.visit_str(self.text("a plain value")?.trim()),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match normal_spelling(&self.text("true or false")?).as_str() {
            "true" | "yes" | "on" | "1" => visitor.visit_bool(true),
            "false" | "no" | "off" | "0" => visitor.visit_bool(false),
            _ => Err(self.expected("true or false")),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_str(self.text("text")?.trim())
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match &self.value.kind {
            ValueKind::String(text) if text.trim().is_empty() => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        let values = match &self.value.kind {
            ValueKind::Array(values) => values.clone(),
            _ => {
                let text = self.text("a list")?;
                let items = text.split(',').map(|item| item.trim_matches([' ', '[', ']', '"', '\'']));
                items.filter(|item| !item.is_empty()).map(Value::from).collect()
            }
        };
        visitor.visit_seq(Items((1..).zip(values)))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        let ValueKind::Table(table) = &self.value.kind else {
            return Err(self.expected(&format!("a table with the keys {}", fields.join(", "))));
        };
        let mut entries = Vec::new();
        for (name, value) in table {
            let key = if self.key.is_empty() { name.clone() } else { format!("{}.{name}", self.key) };
            entries.push((name.clone(), Reader { key, value: value.clone() }));
        }
        // The table has no order of its own, and the same file should always give the same message.
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        if let Some((name, reader)) = entries.iter().find(|(name, _)| !fields.contains(&name.as_str())) {
            let advice = advice::for_unknown_key(name, fields);
            return Err(reader.locate(Mismatch::custom(format!("unknown key; {advice}"))));
        }
        visitor.visit_map(Entries { rest: entries.into_iter(), current: None })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        let choices = format!("one of {}", variants.join(", "));
        let word = normal_spelling(&self.text(&choices)?);
        let variant = variants.iter().find(|variant| normal_spelling(variant) == word);
        visitor.visit_enum(variant.ok_or_else(|| self.expected(&choices))?.into_deserializer())
    }
}
