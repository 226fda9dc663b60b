//! `cargo xtask bench`: times each feature through each interface, beside the peers, and prints Markdown tables.

mod commands;
mod corpus;
mod costs;
mod events;
mod figures;
mod peers;
mod servers;
mod stdio;
mod targets;
mod tools;
mod transcripts;
mod trial;
mod workflows;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::Parser;
use skilltree_router::{Model, Task};

use crate::corpus::Corpus;
use crate::figures::{Figures, Times};
use crate::peers::Peer;
use crate::trial::Trial;

/// Times Skilltree through stdio, HTTP, the command line and the website. Linux only.
#[derive(Parser)]
struct Arguments {
    /// A release build of skilltree
    #[arg(long, value_name = "PATH")]
    binary: PathBuf,
    /// A folder of skill folders; they are repeated with changed words to reach each size
    #[arg(long, value_name = "DIR", required_unless_present = "transcripts")]
    skills: Option<PathBuf>,
    /// Time the reading of this many megabytes of made-up transcripts; without --skills, only that
    #[arg(long, value_name = "MB")]
    transcripts: Option<u64>,
    /// One {"query": "…"} on each line [default: tasks cut from the skills' descriptions]
    #[arg(long, value_name = "FILE")]
    tasks: Vec<PathBuf>,
    /// agent-skill-search, skillport-mcp, skillz or skill-search-mcp, and how to start it
    #[arg(long = "peer", value_name = "NAME=COMMAND")]
    peers: Vec<Peer>,
    /// The numbers of skills at which to measure with the model, and beside the peers
    #[arg(long, value_delimiter = ',', default_value = "100,1000,10000", num_args = 0..)]
    sizes: Vec<usize>,
    /// The numbers of skills at which to measure by words alone
    #[arg(long, value_delimiter = ',', default_value = "10000,100000", num_args = 0..)]
    word_sizes: Vec<usize>,
    /// The numbers of events at which to measure what reads the activity
    #[arg(long, value_delimiter = ',', default_value = "100000,1000000", num_args = 0..)]
    events: Vec<usize>,
    /// Where the model is kept, or is to be downloaded
    #[arg(long, value_name = "DIR", env = "SKILL_TREE_CACHE_DIR", default_value = "target/tmp/bench")]
    cache: PathBuf,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let (binary, cache) = (arguments.binary.canonicalize()?, std::path::absolute(&arguments.cache)?);
    if let Some(megabytes) = arguments.transcripts {
        transcripts::measure(&skilltree_soak::Home::new(&binary)?, megabytes)?;
    }
    let Some(skills) = &arguments.skills else { return Ok(()) };
    let corpus = Corpus::read(skills, &arguments.tasks)?;
    let trial = |size, uses_model| Trial::prepare(&binary, &cache, &corpus, size, uses_model);

    let mut figures = Figures::new("skills");
    for &size in &arguments.sizes {
        let trial = trial(size, true)?;
        measure(&trial, &arguments.peers, &mut figures)?;
        let folder = Model::cached(&cache).context("the model was not downloaded")?;
        figures.note(size, targets::MODEL, targets::SHORT_TASK, model_alone(&Model::load(&folder)?, &corpus));
    }
    let installed_bytes = binary.metadata()?.len() + Model::DOWNLOAD_BYTES;
    println!(
        "Times are in milliseconds.\n\n# With the model\n\n{figures}\n{}",
        targets::verdicts(&figures, installed_bytes)
    );

    let mut figures = Figures::new("skills");
    for &size in &arguments.word_sizes {
        measure(&trial(size, false)?, &[], &mut figures)?;
    }
    println!("# By words alone\n\n{figures}");

    let mut figures = Figures::new("events");
    events::measure(&trial(100, false)?, &arguments.events, &mut figures)?;
    println!("# Among many events\n\n{figures}");
    Ok(())
}

fn measure(trial: &Trial<'_>, peers: &[Peer], figures: &mut Figures) -> Result<()> {
    commands::import(trial, figures)?;
    // Taking turns spreads the machine's moods over all of them.
    for _ in 0..servers::ROUNDS {
        servers::stdio(trial, figures)?;
        peers.iter().try_for_each(|peer| peer.measure(trial, figures))?;
    }
    costs::measure(trial, figures)?;
    servers::edit_until_routed(trial, figures)?;
    workflows::measure(trial, figures)?;
    commands::everyday(trial, figures)?;
    commands::whole_library(trial, figures)?;
    servers::http(trial, figures)
}

fn model_alone(model: &Model, corpus: &Corpus) -> f64 {
    let time = |task: &String| {
        let started = Instant::now();
        std::hint::black_box(Task::new(task, Some(model)));
        started.elapsed()
    };
    Times(corpus.short_tasks.iter().map(time).collect()).median()
}
