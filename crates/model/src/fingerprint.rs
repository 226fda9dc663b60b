//! Tells whether a record that has no revisions is still as someone saw it.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint(u64);

impl Fingerprint {
    /// FNV-1a, since the server and the client must agree, and the standard library's hashes may differ between compilers.
    pub fn of(record: &impl Serialize) -> Self {
        let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        Self(serde_json::to_vec(record).unwrap_or_default().into_iter().fold(0xcbf2_9ce4_8422_2325, step))
    }

    /// Refuses an edit that started from another version of the record.
    pub fn check(self, current: &impl Serialize) -> Result<()> {
        if self == Self::of(current) {
            return Ok(());
        }
        let cause = "nothing was saved, because this was changed elsewhere after you opened it";
        Err(Error::invalid(cause, "look at the newer version first"))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:x}", self.0)
    }
}

impl FromStr for Fingerprint {
    type Err = Error;

    fn from_str(digits: &str) -> Result<Self> {
        let refusal = |_| Error::invalid("the form does not say which version it showed", "reload the page");
        u64::from_str_radix(digits, 16).map(Self).map_err(refusal)
    }
}
