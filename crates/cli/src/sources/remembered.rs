//! `sources` and `conflicts`.

use clap::Subcommand;
use serde_json::json;
use skilltree_model::{Conflict, Result, SourceInfo, count_of};

use crate::Output;
use crate::backend::Local;
use crate::render::{self, indented, table};

#[derive(Debug, Subcommand)]
pub enum SourceChange {
    /// Stop updating from a source; its skills stay
    Forget {
        /// Its path or address, as `sources` lists it
        source: String,
    },
    /// Import each saved change while a server runs
    Watch {
        /// Its path or address, as `sources` lists it
        source: String,
    },
    /// Stop watching; `update` still reads it
    Unwatch {
        /// Its path or address, as `sources` lists it
        source: String,
    },
}

pub async fn run(local: &Local, change: Option<SourceChange>, output: Output) -> Result<()> {
    let (verb, address) = match change {
        Some(SourceChange::Forget { source }) => ("Forgot", local.host.imports.forget_source(&source).await?),
        Some(SourceChange::Watch { source }) => ("Watching", local.host.imports.watch_source(&source, true).await?),
        Some(SourceChange::Unwatch { source }) => {
            ("Not watching", local.host.imports.watch_source(&source, false).await?)
        }
        None => {
            let sources = local.host.imports.sources().await?;
            if sources.is_empty() {
                output.remark("No source is remembered. `skilltree import SOURCE` adds one.");
            }
            let row = |source: &SourceInfo| {
                [source.address.clone(), count_of(source.skills, "skill"), source.notes().join(", ")]
            };
            return output.show(&sources, |sources| table(sources.iter().map(row)));
        }
    };
    output.show(&json!({ "address": address }), |_| format!("{verb} {address}."))
}

pub async fn conflicts(local: &Local, output: Output) -> Result<()> {
    let conflicts = local.host.imports.conflicts().await?;
    let row = |Conflict { id, edited_revision, source_revision }: &Conflict| {
        [
            format!("edit (current): {id}@{}", edited_revision.short()),
            format!("source: {id}@{}", source_revision.short()),
        ]
    };
    let mut sections = Vec::new();
    for conflict in &conflicts {
        let lines = render::conflicts(&local.host.imports.conflict_lines(&conflict.id).await?);
        sections.push(format!("{}\n{}", row(conflict).join("  "), indented(&lines)).trim_end().to_owned());
    }
    output.show(&conflicts, |_| sections.join("\n\n"))?;
    output.remark(match conflicts.is_empty() {
        true => "No skill is in conflict with its source.",
        false => {
            "Read a side with `skilltree show ID@REV`, then run `skilltree settle ID --keep edit` or `--keep source`."
        }
    });
    Ok(())
}
