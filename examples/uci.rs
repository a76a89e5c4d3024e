//! The UCI engine without the bot or the server, for work on the search. It rebuilds in seconds:
//!
//! ```sh
//! cargo build --profile quick --no-default-features --example uci
//! ```

use std::io;

fn main() -> io::Result<()> {
    trapchess::engine::uci::run(io::stdin().lock(), io::stdout(), None)
}
