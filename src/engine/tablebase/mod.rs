//! Endgame tablebases: the exact result of every position with up to four pieces, for level 20.
//!
//! A table holds two distances for each position: to mate (DTM), and to the next capture or pawn move (DTZ),
//! which is what the fifty-move rule counts. The three-piece endings and two knights against a king are built
//! in. The rest are files that `lab tables` makes, and are read one block at a time.

mod built_in;
mod ending;
mod entry;
mod file;
mod index;
mod loader;
mod probe_result;
mod prober;
mod root;
#[cfg(test)]
mod tests;

pub use built_in::built_in;
pub use ending::Ending;
pub use entry::{FIFTY_MOVES, TablebaseEntry};
pub use file::{TableError, TableFile, encode, folder_in, path_of};
pub use index::{IndexLayout, PieceList, Symmetry};
pub use loader::Tablebases;
pub use probe_result::ProbeResult;
pub use prober::Prober;
pub use root::solution;
pub(super) use root::{answer, play_out};
