//! Feeds mutated inputs to the parsers that we wrote. None may panic, stall or break its promises.

mod mutation;
mod targets;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};
use fastrand::Rng;
use skilltree_soak::Home;

use self::targets::{TARGETS, Target};
use crate::Options;

const LONGEST: Duration = Duration::from_secs(5);
/// Accepted inputs become seeds, so that mutations pile up.
const MOST_SEEDS: usize = 200;

pub fn run(options: &Options, rng: &mut Rng) -> Result<()> {
    let home = options.home()?;
    targets::prepare(&home)?;
    for target in TARGETS {
        let mut seeds = (target.seeds)(&home)?;
        let (mut accepted, given) = (0, seeds.len());
        for _ in 0..options.inputs {
            let choices = if rng.bool() { given } else { seeds.len() };
            let input = mutation::mutate(&seeds[rng.usize(..choices)], target.words, rng);
            match attempt(target, &home, &input) {
                Ok(false) => continue,
                Ok(true) => accepted += 1,
                Err(failure) => {
                    let input = shrink(input, |input| attempt(target, &home, input).is_err());
                    let failure = attempt(target, &home, &input).err().unwrap_or(failure);
                    bail!("{}: {failure:#}\n  for b\"{}\"", target.name, input.escape_ascii());
                }
            }
            match seeds.len() < MOST_SEEDS {
                true => seeds.push(input),
                false => seeds[rng.usize(given..MOST_SEEDS)] = input,
            }
        }
        println!("  {}: {} inputs, {accepted} of them accepted", target.name, options.inputs);
        ensure!(accepted > 0, "the inputs never got past the parser");
    }
    Ok(())
}

/// Whether the input was accepted.
fn attempt(target: &Target, home: &Home, input: &[u8]) -> Result<bool> {
    let started = Instant::now();
    let accepted = catch_unwind(AssertUnwindSafe(|| (target.check)(home, input))).map_err(|_| anyhow!("it panics"))?;
    ensure!(started.elapsed() < LONGEST, "it takes {:.1?}", started.elapsed());
    accepted
}

/// Cuts out whatever the failure does not need, for half a minute at most.
fn shrink(mut input: Vec<u8>, fails: impl Fn(&[u8]) -> bool) -> Vec<u8> {
    let deadline = Instant::now() + Duration::from_secs(30);
    for length in [256, 32, 8, 3, 2, 1] {
        let mut start = 0;
        while start + length <= input.len() && Instant::now() < deadline {
            let shorter = [&input[..start], &input[start + length..]].concat();
            if fails(&shorter) { input = shorter } else { start += length }
        }
    }
    input
}
