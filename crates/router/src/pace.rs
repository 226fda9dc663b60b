//! Work that gives way to requests.

use thread_priority::{ThreadPriority, set_current_thread_priority};

use crate::Pace;

impl Pace {
    /// In the background, the work gets a thread of its own, because a thread cannot raise its priority again.
    pub fn run<T: Send>(self, work: impl FnOnce() -> T + Send) -> T {
        if self == Self::Foreground {
            return work();
        }
        let at_low_priority = || {
            set_current_thread_priority(ThreadPriority::Min).ok();
            work()
        };
        std::thread::scope(|scope| scope.spawn(at_low_priority).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
