//! Keeps a process that runs for days from holding on to memory that it has freed.

/// By default, glibc gives nearly every thread an arena, and each stays as large as it ever was. Work moves among the
/// database's and the model's threads, so memory would creep up until every arena had met the largest job.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn limit_arenas(busy_threads: usize) {
    let arenas = busy_threads.max(2).try_into().unwrap_or(libc::c_int::MAX);
    // SAFETY: it only sets a number, and no other thread runs yet.
    #[expect(unsafe_code, reason = "the standard library cannot tune the allocator")]
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, arenas)
    };
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn limit_arenas(_busy_threads: usize) {}
