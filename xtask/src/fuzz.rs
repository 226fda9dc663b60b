//! Runs the targets in `tools/fuzz` under cargo-fuzz.

use std::fs;

use anyhow::Result;

use crate::process::{in_workspace, run};
use crate::{provide, workspace};

const FOLDER: &str = "tools/fuzz";
/// For libFuzzer. An input that takes five seconds counts as a fault.
const DEFAULTS: [&str; 4] = ["-max_total_time=60", "-max_len=8192", "-timeout=5", "-dict=tools/fuzz/words.dict"];

pub fn fuzz(arguments: &[&str]) -> Result<()> {
    provide::cpp_compiler()?;
    let cargo_fuzz = provide::cargo_plugin(provide::CARGO_FUZZ)?;
    let (options, named): (Vec<&str>, Vec<&str>) = arguments.iter().partition(|argument| argument.starts_with('-'));
    let mut targets: Vec<String> = named.into_iter().map(str::to_owned).collect();
    if targets.is_empty() {
        for seeds in fs::read_dir(workspace().join(FOLDER).join("seeds"))? {
            targets.push(seeds?.file_name().to_string_lossy().into_owned());
        }
        targets.sort();
    }
    for target in targets {
        // libFuzzer adds what it finds to the first folder, so the next run goes on from there.
        let folders = ["corpus", "seeds"].map(|kind| format!("{FOLDER}/{kind}/{target}"));
        fs::create_dir_all(workspace().join(&folders[0]))?;
        // The sanitizers need a nightly compiler, and the parsers have no unsafe code for them to watch.
        run(in_workspace(&cargo_fuzz)
            .args(["run", "--fuzz-dir", FOLDER, "--sanitizer", "none", "--features", "libfuzzer", &target])
            .args(folders)
            .arg("--")
            .args(DEFAULTS)
            .args(&options)
            .env("CARGO_PROFILE_RELEASE_STRIP", "false"))?;
    }
    Ok(())
}
