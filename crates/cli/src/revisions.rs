//! The commands that change a skill, read its past, or write it to a folder.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use serde_json::json;
use skilltree_bundle::package::{Unpacked, clear_leftovers, unpack};
use skilltree_model::operations::{ArchiveSkill, Cursor, DiffSkill, GetSkillHistory, RestoreSkill};
use skilltree_model::{
    Base, Diff, FileChange, FileInfo, History, Intent, Proposed, Published, Result, SkillId, SkillRef, SkillSummary,
    count_of,
};

use crate::Output;
use crate::backend::Backend;
use crate::flags::{ExpectedRevision, SomeSkills};
use crate::render::{finding, table};

#[derive(Debug, Subcommand)]
pub enum RevisionCommand {
    /// Make a folder the next revision of a skill, or a new skill
    Publish(PublishArguments),
    /// Offer a folder for review, as the next revision of a skill or as a new one
    Propose(PublishArguments),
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
        expected: ExpectedRevision,
    },
    /// Hide skills from agents and lists, keeping their history
    Archive(SomeSkills),
    /// Bring archived skills back
    Unarchive(SomeSkills),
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
pub struct PublishArguments {
    /// The folder that holds the skill's SKILL.md
    #[arg(value_name = "DIR")]
    folder: PathBuf,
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

impl PublishArguments {
    fn intent(&self) -> Intent {
        Intent { id: self.id.clone(), base: self.expect.clone(), message: self.message.clone().unwrap_or_default() }
    }
}

pub async fn run(backend: &impl Backend, command: RevisionCommand, output: Output) -> Result<()> {
    match command {
        RevisionCommand::Publish(given) => {
            show_published(output, &backend.publish_from(&given.folder, given.intent()).await?)
        }
        RevisionCommand::Propose(given) => {
            show_proposed(output, &backend.propose_from(&given.folder, given.intent()).await?)
        }
        RevisionCommand::Fetch { skill, to, update } => fetch(backend, &skill, &to, update, output).await,
        RevisionCommand::History { id } => show_history(output, &history(backend, id).await?),
        RevisionCommand::Diff { id, from, to } => {
            let diff = backend.call(DiffSkill { id, from, to, cursor: Cursor(0) }).await?;
            if diff.files.is_empty() {
                output.remark("The two revisions are the same.");
            }
            output.show(&diff, render_diff)
        }
        RevisionCommand::Restore { id, revision, expected } => show_published(
            output,
            &backend.call(RestoreSkill { id, revision, expected_revision: expected.expect }).await?,
        ),
        RevisionCommand::Archive(skills) => {
            let archive = async |id, expected_revision| backend.call(ArchiveSkill { id, expected_revision }).await;
            skills.change_each(output, archive, render_state).await
        }
        RevisionCommand::Unarchive(skills) => {
            let review = &backend.local()?.owner.review;
            skills.change_each(output, async |id, base| review.unarchive(&id, base).await, render_state).await
        }
        RevisionCommand::Purge { id, revision } => {
            let local = backend.local()?;
            output.show(&local.owner.purging.purge(&id, &revision).await?, |purged| purged.lines().join("\n"))?;
            output.remark("Copies that were fetched or backed up still hold the secret, so change it too.");
            Ok(())
        }
    }
}

pub async fn history(backend: &impl Backend, id: SkillId) -> Result<History> {
    backend.call(GetSkillHistory { id, cursor: Cursor(0) }).await
}

/// With `update`, a folder that is exactly one of the skill's revisions is replaced.
async fn fetch(backend: &impl Backend, wanted: &SkillRef, folder: &Path, update: bool, output: Output) -> Result<()> {
    let skill = backend.load_skill(wanted).await?;
    let (SkillSummary { id, revision, .. }, pinned) = (&skill.summary, skill.summary.pinned());
    let history = if update { Some(history(backend, id.clone()).await?) } else { None };
    let read = async |file: &FileInfo, offset| backend.file_bytes(&pinned, file, offset).await;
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
        format!("Proposal {} for {} waits for review.", proposal.id, proposal.skill_id)
    })
}

fn render_state(skill: &SkillSummary) -> String {
    format!("{} is now {}.", skill.id, skill.state)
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
