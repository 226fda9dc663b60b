//! The commands that change a skill, read its past, or write it to a folder.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use serde_json::json;
use skilltree_bundle::package::{Unpacked, clear_leftovers, unpack};
use skilltree_library::{Caller, Library};
use skilltree_model::{
    Base, Diff, FileChange, FileInfo, History, Intent, Proposed, Published, Result, Skill, SkillId, SkillRef,
    SkillSummary, count_of,
};

use crate::Output;
use crate::check::report::finding;
use crate::render::table;

/// How much of a file is in memory at a time while it is fetched.
pub const FETCHED_BYTES: u64 = 4 << 20;

#[derive(Debug, Subcommand)]
pub enum RevisionCommand {
    /// Make a folder the next revision of a skill, or a new skill
    Publish(FolderArguments),
    /// Offer a folder as the next revision, for the owner to review
    Propose(FolderArguments),
    /// Write a skill to a folder, checking every file
    Fetch {
        /// The skill's id, and a revision other than the current one
        #[arg(value_name = "ID[@REV]")]
        skill: SkillRef,
        /// Becomes the skill's folder; one with other or edited files is not touched
        #[arg(long, value_name = "DIR")]
        to: PathBuf,
        /// Replace the folder if it is an unedited copy of another revision of this skill
        #[arg(long)]
        update: bool,
    },
    /// List a skill's revisions, newest first
    History {
        /// The skill's id
        id: SkillId,
    },
    /// Show what differs between two revisions
    Diff {
        /// The skill's id
        id: SkillId,
        /// [default: the revision before TO]
        from: Option<String>,
        /// [default: the current revision]
        to: Option<String>,
    },
    /// Make an earlier revision current again; nothing is erased
    Restore {
        /// The skill's id
        id: SkillId,
        /// A revision from `history`, or its first four or more digits
        #[arg(value_name = "REV")]
        revision: String,
        #[command(flatten)]
        guard: Guard,
    },
    /// Hide a skill from agents and lists, keeping its history
    Archive {
        /// The skill's id
        id: SkillId,
        #[command(flatten)]
        guard: Guard,
    },
    /// Bring an archived skill back
    Unarchive {
        /// The skill's id
        id: SkillId,
        #[command(flatten)]
        guard: Guard,
    },
    /// Erase a revision that leaked a secret, for good
    Purge {
        /// The skill's id
        id: SkillId,
        /// A revision from `history`, or its first four or more digits
        #[arg(value_name = "REV")]
        revision: String,
    },
}

#[derive(Debug, Args)]
pub struct FolderArguments {
    /// The folder that holds the skill's SKILL.md
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    /// The revision that you started from, or `new`
    #[arg(long, value_name = "REV|new")]
    expect: Base,
    /// The skill [default: the one that its SKILL.md names]
    #[arg(long)]
    id: Option<SkillId>,
    /// What changed, and why
    #[arg(long, short)]
    message: Option<String>,
}

impl FolderArguments {
    pub fn intent(&self) -> Intent {
        Intent { id: self.id.clone(), base: self.expect.clone(), message: self.message.clone().unwrap_or_default() }
    }
}

#[derive(Debug, Args)]
pub struct Guard {
    /// Refuse unless the skill is still at this revision
    #[arg(long, value_name = "REV")]
    pub expect: Option<Base>,
}

pub async fn run(library: &Library, command: RevisionCommand, output: Output) -> Result<()> {
    let owner = &Caller::owner();
    match command {
        RevisionCommand::Publish(given) => {
            show_published(output, &library.publish_folder(owner, given.intent(), &given.folder).await?)
        }
        RevisionCommand::Propose(given) => {
            show_proposed(output, &library.propose_folder(owner, given.intent(), &given.folder).await?)
        }
        RevisionCommand::Fetch { skill, to, update } => {
            let skill = library.hand_off(owner, &skill).await?;
            let history = if update { Some(library.history(owner, &skill.summary.id).await?) } else { None };
            let read = async |file: &FileInfo, offset| {
                library.read_listed_file(owner, file, offset..offset + FETCHED_BYTES).await
            };
            fetch(output, &skill, &to, history, read).await
        }
        RevisionCommand::History { id } => show_history(output, &library.history(owner, &id).await?),
        RevisionCommand::Diff { id, from, to } => {
            show_diff(output, &library.diff(owner, &id, from.as_deref(), to.as_deref()).await?)
        }
        RevisionCommand::Restore { id, revision, guard } => {
            show_published(output, &library.restore(owner, &id, &revision, guard.expect).await?)
        }
        RevisionCommand::Archive { id, guard } => show_state(output, &library.archive(owner, &id, guard.expect).await?),
        RevisionCommand::Unarchive { id, guard } => {
            show_state(output, &library.unarchive(owner, &id, guard.expect).await?)
        }
        RevisionCommand::Purge { id, revision } => {
            output.show(&library.purge(owner, &id, &revision).await?, |purged| purged.lines().join("\n"))?;
            output.remark("Copies that were fetched or backed up still hold the secret, so change it too.");
            Ok(())
        }
    }
}

/// With a `history`, a folder that is exactly one of its revisions is replaced.
pub async fn fetch(
    output: Output,
    skill: &Skill,
    folder: &Path,
    history: Option<History>,
    read: impl AsyncFn(&FileInfo, u64) -> Result<Vec<u8>>,
) -> Result<()> {
    let SkillSummary { id, revision, .. } = &skill.summary;
    let known: Vec<_> = history.into_iter().flat_map(|history| history.entries).map(|entry| entry.revision).collect();
    if let Some(parent) = std::path::absolute(folder).ok().as_deref().and_then(Path::parent) {
        clear_leftovers(parent);
    }
    let is_working_folder = folder.canonicalize().ok() == Path::new(".").canonicalize().ok();
    let changed = unpack(revision, &skill.files, folder, &known, read).await? == Unpacked::Written;
    if changed && is_working_folder {
        output.remark("The working folder was replaced in one step; run `cd .` to see its files.");
    }
    let (path, short) = (folder.display().to_string(), revision.short());
    output.show(&json!({ "id": id, "revision": revision, "path": path, "changed": changed }), |_| match changed {
        true => format!("Fetched {id}@{short} to {path}: {}.", count_of(skill.files.len(), "file")),
        false => format!("{path} holds {id}@{short} already."),
    })
}

pub fn show_published(output: Output, published: &Published) -> Result<()> {
    show_notes(output, &published.notes);
    output.show(published, |Published { id, revision, changed, .. }| match changed {
        true => format!("{id} is now at revision {}.", revision.short()),
        false => format!("Nothing changed: {id} is at revision {} already.", revision.short()),
    })
}

pub fn show_proposed(output: Output, proposed: &Proposed) -> Result<()> {
    show_notes(output, &proposed.notes);
    proposed.proposal.findings.iter().for_each(|it| output.remark(&finding(it)));
    output.show(proposed, |Proposed { proposal, .. }| {
        format!("Proposal {} for {} waits for the owner.", proposal.id, proposal.skill_id)
    })
}

pub fn show_state(output: Output, skill: &SkillSummary) -> Result<()> {
    output.show(skill, |skill| format!("{} is now {}.", skill.id, skill.state))
}

pub fn show_history(output: Output, history: &History) -> Result<()> {
    output.show(&history.entries, |entries| {
        table(entries.iter().map(|entry| {
            let message = format!("{}{}", if entry.purged { "(purged) " } else { "" }, entry.message);
            let (revision, at) = (entry.revision.short().to_owned(), format!("{:.0}", entry.at));
            [entry.number.to_string(), revision, at, entry.author.clone(), message]
        }))
    })
}

pub fn show_diff(output: Output, diff: &Diff) -> Result<()> {
    if diff.files.is_empty() {
        output.remark("The two revisions are the same.");
    }
    output.show(diff, render_diff)
}

/// A unified diff, as `patch -p1` takes it.
pub fn render_diff(diff: &Diff) -> String {
    let files = diff.files.iter().map(|file| {
        let side = |prefix, absent| {
            if file.change == absent { "/dev/null".to_owned() } else { format!("{prefix}/{}", file.path) }
        };
        let notes: String = file.notes.iter().map(|note| format!("{}: {note}\n", file.path)).collect();
        format!("{notes}--- {}\n+++ {}\n{}", side("a", FileChange::Added), side("b", FileChange::Removed), file.patch)
    });
    files.collect()
}

fn show_notes(output: Output, notes: &[String]) {
    notes.iter().for_each(|note| output.remark(&format!("note: {note}")));
}
