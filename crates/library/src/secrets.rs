//! Making random secrets, and hashing them.

use skilltree_model::{ContentHash, Error, Result};

/// A fresh bearer token. The prefix lets people and scanners recognise one.
pub fn new_token() -> Result<String> {
    Ok(format!("skt_{}", random_hex::<24>()?))
}

/// Our secrets are long and random, so a fast hash is enough.
pub fn hash(secret: &str) -> ContentHash {
    skilltree_bundle::hash_bytes(secret.as_bytes())
}

pub fn random_hex<const BYTES: usize>() -> Result<String> {
    random_bytes::<BYTES>().map(hex::encode)
}

pub fn random_bytes<const BYTES: usize>() -> Result<[u8; BYTES]> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).map_err(|cause| Error::file("the system's randomness".as_ref(), cause.to_string()))?;
    Ok(bytes)
}
