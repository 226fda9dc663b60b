//! `new`, `edit` and `adopt`: changing a skill in the user's own editor, or in an installed copy.

mod adopt;
mod draft;
mod editor;

use std::path::PathBuf;

use clap::Subcommand;
use skilltree_library::{Machine, spec_problems};
use skilltree_model::operations::{ReopenProposal, WithdrawProposal};
use skilltree_model::{Base, BundlePath, Error, MergeOutcome, Published, Result, RevisionId, SkillId, skill_template};

use self::draft::DraftFolder;
use crate::Output;
use crate::agents::render_copies;
use crate::backend::Backend;
use crate::embedding::embed_if_quick;
use crate::question::{can_ask, confirm};
use crate::render::conflicts;
use crate::revisions::{show_proposed, show_published};

#[derive(Debug, Subcommand)]
pub enum EditCommand {
    /// Write a new skill in your editor
    ///
    /// It opens $VISUAL or $EDITOR. Text that cannot be published is kept, and opens again the next time.
    New {
        /// The skill's name, such as plan-trip
        name: SkillId,
        /// Why it is needed, for its history or its reviewer
        #[arg(long, short)]
        message: Option<String>,
    },
    /// Change a skill in your editor, and bring its installed copies up to date
    ///
    /// It opens $VISUAL or $EDITOR. An edit that cannot be published is kept, and opens again the next time. If the
    /// skill has changed meanwhile, the two changes are merged. With a key that may only propose, it becomes a proposal.
    Edit {
        /// The skill's id
        id: SkillId,
        /// The file to open, which may be a new one [default: SKILL.md]
        #[arg(long, value_name = "PATH")]
        file: Option<BundlePath>,
        /// Start from this proposal of yours, which the edit then replaces
        #[arg(long, value_name = "ID")]
        proposal: Option<String>,
        /// What changed, and why
        #[arg(long, short)]
        message: Option<String>,
    },
    /// Take the edits that you made in installed copies into the library
    Adopt {
        /// Only these skills [default: all that have an edited copy]
        #[arg(value_name = "ID")]
        ids: Vec<SkillId>,
    },
}

/// What an edit needs besides its folder.
struct Editing<'a> {
    file: Option<BundlePath>,
    message: String,
    /// The command that opens the edit again.
    again: &'a [&'a str],
}

pub async fn run(backend: &impl Backend, command: EditCommand, output: Output) -> Result<()> {
    match command {
        EditCommand::New { name, message } => {
            let existing = backend.view_skill(&name.clone().into()).await;
            // An example makes way for the owner's own skill, and only a skill of the owner's has an origin.
            if existing.is_ok_and(|skill| skill.origin.is_some() || backend.server().is_some()) {
                let hint =
                    format!("change it with `{}`, or choose another name", typed(backend, &["edit", name.as_str()]));
                return Err(Error::invalid(format!("there is a skill `{name}` already"), hint));
            }
            let draft = DraftFolder::for_new_skill(backend, &name, &skill_template(name.as_str()))?;
            let editing = Editing { file: None, message: message.unwrap_or_default(), again: &["new", name.as_str()] };
            edit(backend, draft, editing, output).await.map(drop)
        }
        EditCommand::Edit { id, file, message, proposal: None } => {
            let editing = Editing { file, message: message.unwrap_or_default(), again: &["edit", id.as_str()] };
            edit(backend, DraftFolder::for_skill(backend, &id).await?, editing, output).await.map(drop)
        }
        EditCommand::Edit { id, file, message, proposal: Some(earlier) } => {
            let reopened = backend.call(ReopenProposal { id: earlier.clone() }).await?;
            let proposal = reopened.proposal.clone();
            if proposal.skill_id != id {
                let cause = format!("proposal {earlier} is for `{}`", proposal.skill_id);
                return Err(Error::invalid(cause, "name that skill, or another proposal"));
            }
            let again = &["edit", id.as_str(), "--proposal", &earlier];
            let editing = Editing { file, message: message.unwrap_or(proposal.message), again };
            let is_saved = edit(backend, DraftFolder::for_proposal(backend, reopened).await?, editing, output).await?;
            if is_saved && proposal.is_own && !proposal.status.is_decided() {
                backend.call(WithdrawProposal { id: proposal.id }).await?;
                output.remark(&format!("It replaces proposal {earlier}, which is withdrawn."));
            }
            Ok(())
        }
        EditCommand::Adopt { ids } => adopt::run(backend.own().await?, &ids, output).await,
    }
}

/// Says whether anything was saved.
async fn edit(backend: &impl Backend, mut draft: DraftFolder, editing: Editing<'_>, output: Output) -> Result<bool> {
    if draft.is_resumed {
        output.remark(&format!("Going on with your earlier edit. To drop it, delete {}.", draft.path.display()));
    }
    let mut file = draft.file(editing.file)?;
    let outcome = loop {
        let attempt = async {
            editor::open(&file)?;
            save(backend, &mut draft, &editing.message, &mut file).await
        };
        match attempt.await {
            Ok(outcome) => break outcome,
            Err(error) if can_ask(output) && confirm(&format!("{error}\nEdit it again?"))? => {}
            Err(error) => return Err(draft.keep_after(&error, &typed(backend, editing.again))),
        }
    };
    draft.delete()?;
    match &outcome {
        Some(MergeOutcome::Published(published)) => {
            show_published(output, published)?;
            update_copies(backend, published, &draft.revisions, output).await?;
        }
        Some(MergeOutcome::Proposed(proposed)) => show_proposed(output, proposed)?,
        _ if draft.base() == Base::New => output.remark("You left the template as it was, so no skill was created."),
        _ => output.remark("You changed nothing, so nothing was sent."),
    }
    Ok(outcome.is_some())
}

async fn update_copies(
    backend: &impl Backend,
    published: &Published,
    from: &[RevisionId],
    output: Output,
) -> Result<()> {
    let own = backend.own().await?;
    let copies = match (Machine::from_environment().ok().filter(|_| published.changed), backend.server()) {
        (Some(machine), None) => own.host.installs.refresh_copies(&machine, &published.id, from).await?,
        (Some(machine), Some(_)) => own.host.installs.follow_teams(&machine).await?,
        (None, _) => Vec::new(),
    };
    if !copies.is_empty() {
        output.remark(&render_copies(&copies));
    }
    embed_if_quick(own).await;
    Ok(())
}

/// None if there is nothing to save. After an overlap, `file` is the one that has the markers.
async fn save(
    backend: &impl Backend,
    draft: &mut DraftFolder,
    message: &str,
    file: &mut PathBuf,
) -> Result<Option<MergeOutcome>> {
    let instructions = draft.instructions()?;
    let is_template = draft.base() == Base::New && instructions == skill_template(draft.id.as_str());
    if is_template || (backend.server().is_some() && draft.is_unchanged()) {
        return Ok(None);
    }
    if let Some(marked) = draft.file_with_markers() {
        return Err(Error::invalid(
            format!("{marked} still has the markers of a conflict"),
            "choose between the sides",
        ));
    }
    // A problem that the skill had before must not stand in the way of an edit.
    let before = spec_problems(&draft.original_instructions, Some(&draft.id));
    let problems = spec_problems(&instructions, Some(&draft.id)).into_iter().filter(|it| !before.contains(it));
    let problems: Vec<String> = problems.map(|problem| problem.message).collect();
    if !problems.is_empty() {
        return Err(Error::invalid(format!("SKILL.md is not valid: {}", problems.join("; ")), "fix that"));
    }
    match backend.save_folder(draft.edit(message)).await? {
        MergeOutcome::Conflicts { current, files, .. } => {
            let cause = format!(
                "the skill is now at revision {}, which changed the same lines\n\n{}\n",
                current.short(),
                conflicts(&files)
            );
            *file = draft.move_to(backend, &current, &files).await?;
            Err(Error::invalid(cause, "choose between the sides, which are marked in the file"))
        }
        saved => Ok(Some(saved)),
    }
}

/// A command as the user types it for this library.
fn typed(backend: &impl Backend, arguments: &[&str]) -> String {
    let server = backend.server().into_iter().flat_map(|server| ["--server", server]);
    shell_words::join(["skilltree"].into_iter().chain(server).chain(arguments.iter().copied()))
}
