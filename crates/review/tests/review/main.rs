//! Whatever looks like a secret is put together at run time, so that no scanner flags this repository.

mod findings;
mod secrets;

/// Letters and digits that look generated.
fn random(length: usize) -> String {
    "q7Zk2Vw9Rb4Tn8Lc3Hd6Jf5Mg1Ps".chars().cycle().take(length).collect()
}
