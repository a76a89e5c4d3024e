//! The dialect of pychess-variants, the server behind pychess.org. `docs/pychess.md` lists the differences.
//!
//! | File | Job |
//! |---|---|
//! | `lines` | Translates one line of a stream into the events that Lichess would send |
//! | `page` | Reads a game's public page, the only place that gives a bot the result |
//! | `game` | Joins the two into a game stream that starts with the true clocks and ends with the result |

mod game;
mod lines;
mod page;

pub(super) use self::game::{GameStreams, save_resignation};
pub(super) use self::lines::parse_event;

/// The event stream is refused without this header, which lists the variants that the bot plays.
pub(super) const VARIANTS_HEADER: (&str, &str) =
    ("X-PyChess-Bot-Capabilities", r#"{"version":1,"variants":["standard"]}"#);
