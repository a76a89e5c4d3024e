//! Challenges, games and clocks, as pure state: the time is an argument, and nothing here does I/O.

mod challenge;
mod clock;
mod game;
mod offers;
mod presence;
mod refusal;
mod view;

#[cfg(test)]
pub mod tests;

use std::ops::{Index, IndexMut};
use std::time::Duration;

pub use challenge::{Challenge, Terms};
pub use clock::Clock;
pub use game::{Command, Effect, Ending, Game, MOST_PLIES};
pub use presence::Presence;
pub use refusal::Refusal;
pub use view::ForbiddenCapture;

use crate::wire::Color;

/// A point in time, as the time since 1970.
pub type Moment = Duration;

/// A value for each colour.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Sides<T> {
    pub white: T,
    pub black: T,
}

impl<T> Sides<T> {
    /// `first` for `color`, and `second` for the other side.
    pub fn from(color: Color, first: T, second: T) -> Self {
        match color {
            Color::White => Self { white: first, black: second },
            Color::Black => Self { white: second, black: first },
        }
    }
}

impl<T: Copy> Sides<T> {
    pub fn both(value: T) -> Self {
        Self { white: value, black: value }
    }
}

impl<T> Index<Color> for Sides<T> {
    type Output = T;

    fn index(&self, color: Color) -> &T {
        match color {
            Color::White => &self.white,
            Color::Black => &self.black,
        }
    }
}

impl<T> IndexMut<Color> for Sides<T> {
    fn index_mut(&mut self, color: Color) -> &mut T {
        match color {
            Color::White => &mut self.white,
            Color::Black => &mut self.black,
        }
    }
}

pub const COLORS: [Color; 2] = [Color::White, Color::Black];
