//! Recent replies, by the hash of the very bytes that were sent.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::wire::Reply;

const LIFETIME: Duration = Duration::from_secs(5 * 60);
const MOST_ENTRIES: usize = 512;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Key {
    pub epoch: u64,
    pub body_hash: [u8; 32],
}

/// Oldest first. So few that a scan costs nothing beside a call.
#[derive(Default)]
pub struct Cache(Mutex<VecDeque<(Key, Instant, Reply)>>);

impl Cache {
    /// Also drops what is too old or of another epoch.
    pub fn get(&self, key: Key, now: Instant) -> Option<Reply> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        entries.retain(|(kept, since, _)| kept.epoch == key.epoch && now - *since < LIFETIME);
        entries.iter().find(|(kept, ..)| *kept == key).map(|(.., reply)| reply.clone())
    }

    pub fn put(&self, key: Key, now: Instant, reply: Reply) {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if entries.len() == MOST_ENTRIES {
            entries.pop_front();
        }
        entries.push_back((key, now, reply));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(number: usize) -> Key {
        let mut body_hash = [0; 32];
        body_hash[..8].copy_from_slice(&(number as u64).to_le_bytes());
        Key { epoch: 1, body_hash }
    }

    #[test]
    fn entries_leave_when_old_or_crowded_out() {
        let (cache, start) = (Cache::default(), Instant::now());
        for number in 0..=MOST_ENTRIES {
            cache.put(key(number), start, Reply { model: String::new(), answers: Vec::new() });
        }
        assert!(cache.get(key(0), start).is_none());
        assert!(cache.get(key(1), start + Duration::from_secs(299)).is_some());
        assert!(cache.get(key(1), start + Duration::from_secs(300)).is_none());
    }
}
