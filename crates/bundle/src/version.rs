//! The order of versions as people type them.

use std::cmp::Ordering;

use semver::Prerelease;

/// Orders versions as semver does, also accepting `v1`, `1.2` and `3`.
///
/// Any version outranks none. Those without a leading number, such as `draft`, tie below all that have one.
pub fn compare_versions(a: Option<&str>, b: Option<&str>) -> Ordering {
    a.map(rank).cmp(&b.map(rank))
}

fn rank(version: &str) -> Option<(Vec<u64>, Prerelease)> {
    let version = version.trim().trim_start_matches(['v', 'V']);
    let version = version.split_once('+').map_or(version, |(release, _build)| release);
    let suffix = version.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let release = version[..version.len() - suffix.len()].trim_end_matches('.');
    let mut numbers: Vec<u64> = release.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
    while numbers.last() == Some(&0) {
        numbers.pop();
    }
    // A suffix that semver cannot read, as in `1.0 (beta)`, counts as the earliest prerelease.
    let prerelease = Prerelease::new(suffix.trim_start_matches('-')).or_else(|_| Prerelease::new("0")).ok()?;
    Some((numbers, prerelease))
}
