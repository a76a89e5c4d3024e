//! Makes the allocator return freed memory to the system, so that one burst of requests does not add to the next.

/// Tunes glibc's `malloc`. By default, once a large block has been freed, glibc keeps later blocks of that size
/// in its arenas. Every thread that had ever hashed a password would then hold 19 MB permanently. The arenas
/// are limited to eight, since with fewer the threads wait for each other's locks.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "the allocator has no safe interface")]
pub(super) fn return_freed_memory() {
    let settings =
        [(libc::M_MMAP_THRESHOLD, 256 << 10), (libc::M_TRIM_THRESHOLD, 1 << 20), (libc::M_ARENA_MAX, 8)];
    for (parameter, value) in settings {
        // SAFETY: the call takes two integers, and only changes the allocator's settings under its own lock.
        unsafe { libc::mallopt(parameter, value) };
    }
    // By itself glibc returns only the end of a heap, so one small block can pin all that a burst has freed.
    let trim_regularly = || {
        loop {
            std::thread::sleep(std::time::Duration::from_secs(1));
            // SAFETY: the call takes an integer, and only releases pages that hold no allocation.
            unsafe { libc::malloc_trim(0) };
        }
    };
    // Without the thread the server only keeps more memory.
    let _ = std::thread::Builder::new().name("trim".to_owned()).spawn(trim_regularly);
}

/// Tunes mimalloc, which the static binary uses. By default it keeps freed pages for a second, in which a flood
/// can free a hundred megabytes.
#[cfg(target_env = "musl")]
#[allow(unsafe_code, reason = "the allocator's options have no safe interface")]
pub(super) fn return_freed_memory() {
    /// `mi_option_purge_delay`, which the bindings do not name.
    const PURGE_DELAY: libmimalloc_sys::mi_option_t = 15;
    // SAFETY: the call stores an integer. It is made before the server starts any thread.
    unsafe { libmimalloc_sys::mi_option_set(PURGE_DELAY, 0) };
}

#[cfg(not(any(all(target_os = "linux", target_env = "gnu"), target_env = "musl")))]
pub(super) fn return_freed_memory() {}
