//! `new`, `edit` and `adopt`: changing a skill in the user's own editor, or in an installed copy.

mod draft;
mod editor;

use clap::Subcommand;
use skilltree_library::{Caller, Machine, spec_problems};
use skilltree_model::{
    Adopted, Base, BundlePath, Error, Intent, MergeOutcome, Published, Result, SkillId, SyncedCopy, count_of,
    skill_template,
};

use self::draft::DraftFolder;
use crate::Output;
use crate::agents::render_copies;
use crate::backend::Local;
use crate::embedding::embed_if_quick;
use crate::question::{can_ask, confirm};
use crate::render::{conflicts, paragraphs};
use crate::revisions::show_published;

#[derive(Debug, Subcommand)]
pub enum EditCommand {
    /// Write a new skill in your editor
    ///
    /// It opens $VISUAL or $EDITOR. Text that cannot be published is kept, and opens again the next time.
    New {
        /// The skill's name, such as plan-trip
        name: SkillId,
    },
    /// Change a skill in your editor, and bring its installed copies up to date
    ///
    /// It opens $VISUAL or $EDITOR. An edit that cannot be published is kept, and opens again the next time. If the
    /// skill has changed meanwhile, the two changes are merged.
    Edit {
        /// The skill's id
        id: SkillId,
        /// The file to open, which may be a new one [default: SKILL.md]
        #[arg(long, value_name = "PATH")]
        file: Option<BundlePath>,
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

pub async fn run(local: &Local, command: EditCommand, output: Output) -> Result<()> {
    match command {
        EditCommand::New { name } => {
            let existing = local.library.skills.show(&Caller::owner(), &name.clone().into()).await;
            // An example makes way for the owner's own skill, and only a skill of the owner's has an origin.
            if existing.is_ok_and(|skill| skill.origin.is_some()) {
                let hint = format!("change it with `skilltree edit {name}`, or choose another name");
                return Err(Error::invalid(format!("there is a skill `{name}` already"), hint));
            }
            let draft = DraftFolder::for_new_skill(local, &name, &skill_template(name.as_str()))?;
            edit(local, draft, None, String::new(), output).await
        }
        EditCommand::Edit { id, file, message } => {
            edit(local, DraftFolder::for_skill(local, &id).await?, file, message.unwrap_or_default(), output).await
        }
        EditCommand::Adopt { ids } => adopt(local, &ids, output).await,
    }
}

async fn edit(
    local: &Local,
    mut draft: DraftFolder,
    file: Option<BundlePath>,
    message: String,
    output: Output,
) -> Result<()> {
    if draft.is_resumed {
        output.remark(&format!("Going on with your earlier edit. To drop it, delete {}.", draft.path.display()));
    }
    let mut file = draft.file(file)?;
    let (started_from, published) = loop {
        let attempt = async {
            editor::open(&file)?;
            publish(local, &mut draft, &message, &mut file).await
        };
        match attempt.await {
            Ok(Some(published)) => break (draft.revisions.clone(), published),
            Ok(None) => {
                output.remark("You left the template as it was, so no skill was created.");
                return draft.delete();
            }
            Err(error) if can_ask(output) && confirm(&format!("{error}\nEdit it again?"))? => {}
            Err(error) => return Err(draft.keep_after(&error)),
        }
    };
    draft.delete()?;
    let copies = match Machine::from_environment() {
        Ok(machine) if published.changed => {
            local.host.installs.refresh_copies(&machine, &published.id, &started_from).await?
        }
        _ => Vec::new(),
    };
    show_published(output, &published)?;
    if !copies.is_empty() {
        output.remark(&render_copies(&copies));
    }
    embed_if_quick(local).await;
    Ok(())
}

/// None if a new skill is still the template. After an overlap, `file` is the one that has the markers.
async fn publish(
    local: &Local,
    draft: &mut DraftFolder,
    message: &str,
    file: &mut std::path::PathBuf,
) -> Result<Option<Published>> {
    let instructions = draft.instructions()?;
    if draft.base() == Base::New && instructions == skill_template(draft.id.as_str()) {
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
        return Err(Error::invalid(format!("SKILL.md is not valid: {}", problems.join("; ")), "mend that"));
    }
    let intent = Intent { id: Some(draft.id.clone()), base: draft.base(), message: message.to_owned() };
    match local.host.folders.publish_folder_merging(intent, &draft.path).await? {
        MergeOutcome::Published(published) => Ok(Some(published)),
        MergeOutcome::Conflicts { current, files } => {
            let cause = format!(
                "the skill is now at revision {}, which changed the same lines\n\n{}\n",
                current.short(),
                conflicts(&files)
            );
            *file = draft.move_to(local, &current, &files).await?;
            Err(Error::invalid(cause, "choose between the sides, which are marked in the file"))
        }
    }
}

async fn adopt(local: &Local, ids: &[SkillId], output: Output) -> Result<()> {
    let adopted = local.host.installs.adopt(&Machine::from_environment()?, ids).await?;
    output.show(&adopted, |adopted| paragraphs(adopted.iter().map(render_adopted)))?;
    if adopted.is_empty() {
        output.remark("No installed copy has been edited.");
    }
    embed_if_quick(local).await;
    match adopted.iter().filter(|it| matches!(it.outcome, MergeOutcome::Conflicts { .. })).count() {
        0 => Ok(()),
        count => Err(Error::invalid(
            format!("{} could not be taken in", count_of(count, "edit")),
            "make those lines the same in the copy and, with `skilltree edit ID`, in the library; then adopt it again",
        )),
    }
}

fn render_adopted(Adopted { id, path, outcome, copies }: &Adopted) -> String {
    match outcome {
        MergeOutcome::Published(Published { revision, notes, .. }) => {
            let notes: String = notes.iter().map(|note| format!("note: {note}\n")).collect();
            let others: Vec<SyncedCopy> =
                copies.iter().filter(|copy| copy.path.as_ref() != Some(path)).cloned().collect();
            let lines = format!(
                "Took the edit in {path}: {id} is now at revision {}.\n{notes}{}",
                revision.short(),
                render_copies(&others)
            );
            lines.trim_end().to_owned()
        }
        MergeOutcome::Conflicts { current, files } => {
            format!("The edit in {path} overlaps with {id}@{}:\n\n{}", current.short(), conflicts(files))
        }
    }
}
