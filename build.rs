//! Rebuilds the crate when a file is added to a folder that it embeds, which cargo would not notice.

fn main() {
    println!("cargo::rerun-if-changed=src/bot/phrases/locales");
    println!("cargo::rerun-if-changed=src/server/web");
}
