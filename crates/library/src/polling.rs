//! Waiting for files to change.
//!
//! Sizes and times are polled. Unlike the system's notifications, that sees through links, network disks and editors
//! that save by renaming, and it catches up with whatever changed while no server ran.

use std::time::{Duration, Instant};

use skilltree_model::{Error, Result};

/// Large folders are looked at less often, so that polling takes a twentieth of one core at most.
const PAUSE_PER_LOOK: u32 = 20;

pub enum Look<Found> {
    Unchanged,
    /// A save may be half done, so the next look follows soon.
    Changing,
    Changed(Found),
}

/// Looks again and again until `look` has something to return.
///
/// It runs on one thread of its own, so that a look wakes no other. Dropping the future stops that thread.
pub async fn poll<Found: Send + 'static>(
    shortest_pause: Duration,
    mut look: impl FnMut() -> Look<Found> + Send + 'static,
) -> Result<Found> {
    let failure = |cause: &dyn std::fmt::Display| Error::file("the watched folders".as_ref(), cause.to_string());
    let thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().map_err(|cause| failure(&cause))?;
    let (sender, receiver) = tokio::sync::oneshot::channel();
    thread.spawn(move || {
        while !sender.is_closed() {
            let started = Instant::now();
            let pause = match look() {
                Look::Unchanged => started.elapsed() * PAUSE_PER_LOOK,
                Look::Changing => started.elapsed(),
                Look::Changed(found) => return drop(sender.send(found)),
            };
            std::thread::sleep(shortest_pause.max(pause));
        }
    });
    receiver.await.map_err(|cause| failure(&cause))
}
