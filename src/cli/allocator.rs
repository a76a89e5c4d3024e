//! Makes the C library's allocator return freed memory to the system.

/// Tunes glibc's `malloc`. By default glibc has one arena per thread, and once a large block has been freed,
/// it keeps later blocks of that size in the arenas. Every thread that had ever hashed a password would then
/// hold 19 MB permanently.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "the allocator has no safe interface")]
pub(super) fn return_freed_memory() {
    let settings =
        [(libc::M_MMAP_THRESHOLD, 256 << 10), (libc::M_TRIM_THRESHOLD, 1 << 20), (libc::M_ARENA_MAX, 2)];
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

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(super) fn return_freed_memory() {}
