//! PGN: reading whatever people paste, and writing what ordinary chess software reads.

mod build;
mod descriptive;
mod error;
mod layout;
mod notation;
mod prose;
mod read;
mod tree;
mod write;

pub use error::{PgnError, PgnFault};
pub use read::PgnReader;
pub use tree::{GameTree, Node, ORTHODOX_FROM_HERE};
pub use write::Pgn;
