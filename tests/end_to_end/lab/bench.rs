//! `lab bench`.

use crate::support::Home;

/// Only a change that is meant to alter play may change this node count.
#[test]
fn the_node_count_is_the_engines_signature() {
    let printed = Home::new().run(["lab", "bench", "--depth", "7"]).success().stdout;
    assert!(printed.starts_with("21992 nodes "), "{printed}");
}
