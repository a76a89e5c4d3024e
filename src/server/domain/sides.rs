//! Two small shared types: timestamps, and a pair of values indexed by colour.

use std::ops::{Index, IndexMut};
use std::time::Duration;

use crate::wire::Color;

/// A point in time, as the time since 1970.
pub type Timestamp = Duration;

/// A value for each colour.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct ByColor<T> {
    pub white: T,
    pub black: T,
}

impl<T> ByColor<T> {
    /// Builds a pair with `first` for `color`, and `second` for the other colour.
    pub fn from(color: Color, first: T, second: T) -> Self {
        match color {
            Color::White => Self { white: first, black: second },
            Color::Black => Self { white: second, black: first },
        }
    }

    pub fn each(mut value: impl FnMut(Color) -> T) -> Self {
        Self { white: value(Color::White), black: value(Color::Black) }
    }
}

impl<T: Copy> ByColor<T> {
    pub fn both(value: T) -> Self {
        Self { white: value, black: value }
    }
}

impl<T> Index<Color> for ByColor<T> {
    type Output = T;

    fn index(&self, color: Color) -> &T {
        match color {
            Color::White => &self.white,
            Color::Black => &self.black,
        }
    }
}

impl<T> IndexMut<Color> for ByColor<T> {
    fn index_mut(&mut self, color: Color) -> &mut T {
        match color {
            Color::White => &mut self.white,
            Color::Black => &mut self.black,
        }
    }
}

pub const COLORS: [Color; 2] = [Color::White, Color::Black];
