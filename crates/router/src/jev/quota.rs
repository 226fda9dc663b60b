//! Keeps one caller from spending the owner's credit without end.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::Unavailable;

const MINUTE: Duration = Duration::from_secs(60);

/// Who asked in the last minute, oldest first.
#[derive(Default)]
pub struct Quota(Mutex<VecDeque<(String, Instant)>>);

impl Quota {
    pub fn spend(&self, caller: &str, per_minute: usize, now: Instant) -> Result<(), Unavailable> {
        let mut recent = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        recent.retain(|(_, at)| now - *at < MINUTE);
        let mut own = recent.iter().filter(|(who, _)| who == caller);
        if own.clone().count() >= per_minute {
            let wait = own.next().map_or(MINUTE, |(_, oldest)| MINUTE - (now - *oldest));
            return Err(Unavailable::OverQuota { per_minute, wait_seconds: wait.as_secs_f64().ceil() as u64 });
        }
        recent.push_back((caller.to_owned(), now));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_counts_for_one_minute() {
        let (quota, start) = (Quota::default(), Instant::now());
        let spend = |seconds| quota.spend("agent", 2, start + Duration::from_secs(seconds));
        assert_eq!((spend(0), spend(30)), (Ok(()), Ok(())));
        assert_eq!(spend(45), Err(Unavailable::OverQuota { per_minute: 2, wait_seconds: 15 }));
        assert_eq!(spend(60), Ok(()));
    }
}
