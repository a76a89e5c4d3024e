//! The `trapchess` command.

/// musl's allocator takes one lock for every thread. This one serves SQLite's `malloc` too.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    trapchess::main()
}
