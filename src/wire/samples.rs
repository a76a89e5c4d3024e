//! Sample lines of the event stream and of a game stream for tests, and a way to corrupt them.

use serde_json::{Value, json};

pub const SAMPLES: &str = include_str!("samples.ndjson");

/// How many lines at the start of [`SAMPLES`] belong to the event stream. The rest belong to a game stream.
pub const EVENT_SAMPLES: usize = 5;

/// Returns the line with a few values replaced or removed, and sometimes with corrupt bytes.
pub fn corrupt_line(line: &str, random: &mut fastrand::Rng) -> Vec<u8> {
    let mut value: Value = serde_json::from_str(line).unwrap();
    (0..random.u8(1..4)).for_each(|_| corrupt_value(&mut value, random));
    let mut bytes = value.to_string().into_bytes();
    if random.u8(..4) == 0 {
        let place = random.usize(..bytes.len());
        if random.bool() { bytes.truncate(place) } else { bytes[place] = random.u8(..) }
    }
    bytes
}

/// Replaces or removes one value somewhere in the tree.
fn corrupt_value(value: &mut Value, random: &mut fastrand::Rng) {
    match value {
        Value::Object(fields) if !fields.is_empty() && random.u8(..12) > 0 => {
            let key = random.choice(fields.keys()).unwrap().clone();
            if random.u8(..5) == 0 {
                drop(fields.remove(&key))
            } else {
                corrupt_value(&mut fields[&key], random)
            }
        }
        _ => {
            let odd = json!([
                null,
                true,
                -1,
                0.5,
                1e308,
                u64::MAX,
                "",
                "../x",
                "\u{0}\n",
                "é".repeat(500),
                [],
                [[]],
                {}
            ]);
            *value = random.choice(odd.as_array().unwrap()).unwrap().clone();
        }
    }
}
