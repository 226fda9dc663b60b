//! The commands that bring skills in and keep them current.

mod choice;
mod listing;
mod remembered;
mod report;
mod scan;

use std::path::PathBuf;

use clap::{Args, Subcommand};
use skilltree_library::{ImportOptions, ImportRequest};
use skilltree_model::{Result, Scope, Side, SkillId, SkillSummary};

pub use self::choice::SkillChoice;
use self::remembered::SourceChange;
use self::report::ImportFlags;
use crate::Output;
use crate::backend::Local;
use crate::flags::SomeSkills;

#[derive(Debug, Subcommand)]
pub enum SourceCommand {
    /// Bring in skills from folders, archives, git or a manifest; the originals are not touched
    Import(ImportArguments),
    /// List the skills and commands that other agents have on this machine, and offer to import them
    Scan {
        /// Also look in this project [default: the one that holds the working folder]
        #[arg(long, value_name = "DIR")]
        project: Option<PathBuf>,
        /// Import all of them without asking
        #[arg(long, visible_alias = "yes", short_alias = 'y')]
        import: bool,
    },
    /// Read the remembered sources again, and say what changed
    Update {
        /// Only these [default: all]
        #[arg(value_name = "SOURCE")]
        sources: Vec<String>,
        #[command(flatten)]
        flags: ImportFlags,
    },
    /// The same as `update --dry-run`
    #[command(hide = true)]
    Outdated {
        /// Only these [default: all]
        #[arg(value_name = "SOURCE")]
        sources: Vec<String>,
        #[command(flatten)]
        flags: ImportFlags,
    },
    /// List the remembered sources, or change one
    Sources {
        #[command(subcommand)]
        change: Option<SourceChange>,
    },
    /// List the skills that changed both in their source and in Skilltree
    Conflicts,
    /// End conflicts; the other side stays in each skill's history
    Settle {
        /// The skills' ids
        #[arg(value_name = "ID", required = true)]
        ids: Vec<SkillId>,
        /// edit or source
        #[arg(long, value_name = "SIDE")]
        keep: Side,
    },
}

#[derive(Debug, Args)]
pub struct ImportArguments {
    /// A folder, a SKILL.md, a .zip or .skill file, a sources.json, owner/repo, a git URL, or a link to a folder, an archive or a site
    #[arg(required = true, value_name = "SOURCE")]
    pub sources: Vec<PathBuf>,
    #[command(flatten)]
    pub choice: SkillChoice,
    /// work, personal or both [default: as each skill declares, else both]
    #[arg(long)]
    pub scope: Option<Scope>,
    /// Give these skills only to agents that work in this folder
    #[arg(long, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// Update a skill of the same name from another source, instead of keeping both
    #[arg(long)]
    pub replace: bool,
    /// From now on, import each saved change while a server runs
    #[arg(long)]
    pub watch: bool,
    #[command(flatten)]
    pub flags: ImportFlags,
}

pub async fn run(local: &Local, command: SourceCommand, output: Output) -> Result<()> {
    match command {
        SourceCommand::Import(ImportArguments { sources, choice, scope, project, replace, watch, flags }) => {
            let options = ImportOptions { scope, project, replace, watch, ..flags.into() };
            let options = choice.apply(options, !flags.dry_run, output);
            report::import(local, &ImportRequest::Typed(sources), &options, flags, output).await
        }
        SourceCommand::Scan { project, import } => scan::run(local, project, import, output).await,
        SourceCommand::Update { sources, flags } => {
            report::import(local, &ImportRequest::Update(sources), &flags.into(), flags, output).await
        }
        SourceCommand::Outdated { sources, flags } => {
            let flags = ImportFlags { dry_run: true, ..flags };
            report::import(local, &ImportRequest::Update(sources), &flags.into(), flags, output).await
        }
        SourceCommand::Sources { change } => remembered::run(local, change, output).await,
        SourceCommand::Conflicts => remembered::conflicts(local, output).await,
        SourceCommand::Settle { ids, keep } => {
            let settle = async |id, _| local.host.imports.settle_conflict(&id, keep).await;
            let render =
                |it: &SkillSummary| format!("Kept the {keep}: {} is at revision {}.", it.id, it.revision.short());
            SomeSkills::at_any_revision(ids).change_each(output, settle, render).await
        }
    }
}
