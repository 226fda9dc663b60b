//! `cargo xtask soak`: bounded, seeded trials of the built binary, on loopback and in folders of their own.

mod damage;
mod disk;
mod kills;
mod limits;
mod load;
mod outage;
mod requests;
mod skills;
mod team;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use fastrand::Rng;
use skilltree_soak::{Home, Ran};

/// Puts Skilltree through faults, prints what it measured, and exits 1 if anything failed
#[derive(Parser)]
struct Options {
    /// The trials to run [default: all]
    trials: Vec<Trial>,
    /// The `skilltree` to try
    #[arg(long, value_name = "PATH")]
    binary: PathBuf,
    /// Decides the contents and the moments of the kills
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many processes to kill
    #[arg(long, default_value_t = 200)]
    kills: usize,
    /// How long the load lasts
    #[arg(long, default_value_t = 60)]
    seconds: u64,
    /// A folder with the embedding model, for `load` and `damage` [default: route by words]
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
    /// The folder that holds `initdb` and `pg_ctl`
    #[arg(long, value_name = "DIR", env = "SKILL_TREE_TEST_POSTGRES_PROGRAMS")]
    postgres: Option<PathBuf>,
    /// Set when this process has its own table of mounts
    #[arg(long, hide = true)]
    may_mount: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Trial {
    /// Kills during import, publish, sync, backup and restore
    Kills,
    /// A full disk, and one that is mounted read-only (Linux)
    Disk,
    /// A read-only folder, a damaged index, model and database, and a port in use
    Damage,
    /// 64 HTTP clients, 8 stdio processes and imports, together
    Load,
    /// Oversized, nested, slow and malformed requests
    Requests,
    /// Each limit on what can be imported
    Limits,
    /// Two servers whose PostgreSQL stops, and then hangs
    Outage,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let trials = if options.trials.is_empty() { Trial::value_variants() } else { &options.trials };
    let mut code = ExitCode::SUCCESS;
    for trial in trials {
        let (started, rng) = (Instant::now(), &mut Rng::with_seed(options.seed));
        if !options.may_mount {
            println!("{trial:?}, seed {}", options.seed);
        }
        let outcome = match trial {
            Trial::Kills => kills::run(&options, rng),
            Trial::Disk => disk::run(&options, rng),
            Trial::Damage => damage::run(&options, rng),
            Trial::Load => load::run(&options, rng),
            Trial::Requests => requests::run(&options),
            Trial::Limits => limits::run(&options),
            Trial::Outage => outage::run(&options),
        };
        match outcome {
            Ok(()) if options.may_mount => {}
            Ok(()) => println!("  passed in {:.0?}", started.elapsed()),
            Err(error) => {
                println!("  FAILED: {error:#}");
                code = ExitCode::FAILURE;
            }
        }
    }
    code
}

impl Options {
    fn home(&self) -> Result<Home> {
        Home::new(&self.binary)
    }
}

/// A refusal takes no longer than this.
const QUICK: Duration = Duration::from_secs(5);

/// Checks that a command failed quickly and in order, with one of these words for the cause, and a next step.
fn refused(ran: &Ran, causes: &[&str]) -> Result<()> {
    let said = format!("{}{}", ran.stderr, ran.stdout);
    let is_clear = causes.iter().any(|cause| said.contains(cause)) && said.contains("hint: ");
    ensure!(ran.status.code() == Some(1) && is_clear, "expected {causes:?}, but got {}: {said:.600}", ran.status);
    ensure!(ran.elapsed < QUICK, "the refusal took {:.1?}", ran.elapsed);
    Ok(())
}

fn mebibytes(bytes: u64) -> String {
    format!("{} MiB", bytes >> 20)
}
