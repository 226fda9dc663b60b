//! The command line, each command with its start.

use std::process::Command;

use anyhow::{Result, ensure};
use skilltree_soak::Ran;

use crate::figures::{Figures, mebibytes, milliseconds};
use crate::targets::{COMMANDS, IMPORT, IMPORT_AGAIN, IMPORT_WORDS};
use crate::tools::time_each;
use crate::trial::Trial;

const MEMORY: &str = "Commands' peak memory, MiB";
const REPEATS: usize = 15;

pub fn run(trial: &Trial<'_>, arguments: &[&str]) -> Result<Ran> {
    let ran = trial.home.run(&[arguments, &["--json"]].concat())?;
    // Real skills have faults, and finding them is what `check` is for.
    let found_faults = arguments[0] == "check" && !ran.stdout.is_empty();
    ensure!(ran.status.success() || found_faults, "{arguments:?} failed: {}{:.2000}", ran.stderr, ran.stdout);
    Ok(ran)
}

/// Runs a long command once, for its time and its memory.
pub fn once(trial: &Trial<'_>, figures: &mut Figures, size: usize, measure: &str, arguments: &[&str]) -> Result<()> {
    let ran = run(trial, arguments)?;
    figures.note(size, COMMANDS, measure, milliseconds(ran.elapsed));
    figures.note(size, MEMORY, measure, mebibytes(ran.peak_memory));
    Ok(())
}

pub fn import(trial: &Trial<'_>, figures: &mut Figures) -> Result<()> {
    let (size, skills) = (trial.size(), trial.skills().display().to_string());
    once(trial, figures, size, IMPORT_WORDS, &["import", &skills, "--no-embed"])?;
    if trial.uses_model {
        // A download is not part of an import.
        run(trial, &["embed", "--data-dir", "examples"])?;
        std::fs::remove_dir_all(trial.home.path("data"))?;
        once(trial, figures, size, IMPORT, &["import", &skills])?;
    }
    (0..3).try_for_each(|_| once(trial, figures, size, IMPORT_AGAIN, &["import", &skills]))
}

pub fn everyday(trial: &Trial<'_>, figures: &mut Figures) -> Result<()> {
    for shape in [
        "route TASK",
        "list WORDS --limit 10",
        "tree --depth 2",
        "show ID",
        "history ID",
        "fetch ID --to DIR",
        "check ID",
    ] {
        let inputs = trial.sample().zip(&trial.corpus.short_tasks).zip(trial.keywords()).take(REPEATS);
        let times = time_each(inputs, |((id, task), words)| {
            let folder = format!("fetched-{id}");
            let fill = |word| match word {
                "TASK" => task,
                "WORDS" => &words,
                "DIR" => &folder,
                "ID" => id,
                word => word,
            };
            Ok(run(trial, &shape.split(' ').map(fill).collect::<Vec<_>>())?.elapsed)
        })?;
        figures.note(trial.size(), COMMANDS, &format!("`{shape}`"), times.median());
    }
    Ok(())
}

/// The commands whose job is the whole library.
pub fn whole_library(trial: &Trial<'_>, figures: &mut Figures) -> Result<()> {
    std::fs::create_dir(trial.home.path("project"))?;
    figures.note(trial.size(), COMMANDS, "`cp -r` of the skills and one flush, for comparison", copy_and_flush(trial)?);
    for (measure, command) in [
        ("`list`", "list"),
        ("`check`", "check"),
        ("`doctor`", "doctor"),
        ("`export`", "export exported"),
        ("`export --marketplace`", "export --marketplace marketplace"),
        ("The same marketplace again", "export --marketplace marketplace"),
        ("`backup create`", "backup create backup"),
        ("`backup restore`", "backup restore backup --data-dir restored"),
        ("`sync`", "sync --project project --agent claude-code --profile reader"),
        ("`sync --check`", "sync --project project --check"),
    ] {
        flush()?;
        once(trial, figures, trial.size(), measure, &command.split(' ').collect::<Vec<_>>())?;
    }
    Ok(())
}

fn copy_and_flush(trial: &Trial<'_>) -> Result<f64> {
    flush()?;
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"cp -r "$0" "$1" && sync -f "$1""#]).arg(trial.skills()).arg(trial.home.path("copied"));
    let ran = skilltree_soak::run(&mut shell)?;
    ensure!(ran.status.success(), "the copy failed: {}", ran.stderr);
    Ok(milliseconds(ran.elapsed))
}

/// Keeps one command from waiting for what an earlier one wrote.
fn flush() -> Result<()> {
    ensure!(Command::new("sync").status()?.success(), "the disk could not be flushed");
    Ok(())
}
