//! The command line, each command with its start.

use std::fs::File;
use std::io::Seek;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::client::peak_mebibytes;
use crate::figures::{Figures, milliseconds};
use crate::targets::{COMMANDS, IMPORT, IMPORT_AGAIN, IMPORT_WORDS};
use crate::tools::time_each;
use crate::trial::Trial;

const MEMORY: &str = "Commands' peak memory, MiB";
const REPEATS: usize = 15;

pub struct Ran {
    pub took: Duration,
    peak_mebibytes: f64,
    output: File,
}

impl Ran {
    pub fn json(mut self) -> Result<Value> {
        self.output.rewind()?;
        Ok(serde_json::from_reader(std::io::BufReader::new(self.output))?)
    }
}

pub fn run(trial: &Trial<'_>, arguments: &[&str]) -> Result<Ran> {
    let (output, errors) = (tempfile::tempfile()?, trial.path("stderr"));
    let mut command = trial.skilltree();
    command.args(arguments).arg("--json").stdout(output.try_clone()?).stderr(File::create(&errors)?);
    let started = Instant::now();
    let mut child = command.spawn()?;
    let process = child.id();
    let watcher = std::thread::spawn(move || {
        let samples =
            std::iter::from_fn(|| peak_mebibytes(process).inspect(|_| std::thread::sleep(Duration::from_millis(5))));
        samples.last().unwrap_or_default()
    });
    let (status, took) = (child.wait()?, started.elapsed());
    // Real skills have faults, and finding them is what `check` is for.
    let found_faults = arguments[0] == "check" && output.metadata()?.len() > 0;
    ensure!(status.success() || found_faults, "{arguments:?} failed: {}", std::fs::read_to_string(errors)?);
    Ok(Ran { took, peak_mebibytes: watcher.join().unwrap_or_default(), output })
}

/// Runs a long command once, for its time and its memory.
pub fn once(trial: &Trial<'_>, figures: &mut Figures, size: usize, measure: &str, arguments: &[&str]) -> Result<()> {
    let ran = run(trial, arguments)?;
    figures.note(size, COMMANDS, measure, milliseconds(ran.took));
    figures.note(size, MEMORY, measure, ran.peak_mebibytes);
    Ok(())
}

pub fn import(trial: &Trial<'_>, figures: &mut Figures) -> Result<()> {
    let (size, skills) = (trial.size(), trial.skills().display().to_string());
    once(trial, figures, size, IMPORT_WORDS, &["import", &skills, "--no-embed"])?;
    if trial.uses_model {
        // A download is not part of an import.
        run(trial, &["embed", "--data-dir", "examples"])?;
        std::fs::remove_dir_all(trial.path("data"))?;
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
            Ok(run(trial, &shape.split(' ').map(fill).collect::<Vec<_>>())?.took)
        })?;
        figures.note(trial.size(), COMMANDS, &format!("`{shape}`"), times.median());
    }
    Ok(())
}

/// The commands whose job is the whole library.
pub fn whole_library(trial: &Trial<'_>, figures: &mut Figures) -> Result<()> {
    std::fs::create_dir(trial.path("project"))?;
    for (measure, command) in [
        ("`list`", "list"),
        ("`check`", "check"),
        ("`doctor`", "doctor"),
        ("`export`", "export exported"),
        ("`backup create`", "backup create backup"),
        ("`backup restore`", "backup restore backup --data-dir restored"),
        ("`sync`", "sync --project project --agent claude-code --profile reader"),
        ("`sync --check`", "sync --project project --check"),
    ] {
        once(trial, figures, trial.size(), measure, &command.split(' ').collect::<Vec<_>>())?;
    }
    Ok(())
}
