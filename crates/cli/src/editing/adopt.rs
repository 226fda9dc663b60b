//! `adopt`.

use skilltree_library::Machine;
use skilltree_model::{Adopted, Error, MergeOutcome, Published, Result, SkillId, SyncedCopy, count_of};

use crate::Output;
use crate::agents::render_copies;
use crate::backend::Local;
use crate::embedding::embed_if_quick;
use crate::render::{conflicts, paragraphs};

pub async fn run(local: &Local, ids: &[SkillId], output: Output) -> Result<()> {
    let machine = Machine::from_environment()?;
    let adopted = local.host.installs.adopt(&machine, ids).await?;
    local.host.installs.follow_teams(&machine).await?;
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
        MergeOutcome::Proposed(proposed) => {
            format!("The edit in {path} is now proposal {}, which waits for review.", proposed.proposal.id)
        }
        MergeOutcome::Conflicts { current, files, .. } => {
            format!("The edit in {path} overlaps with {id}@{}:\n\n{}", current.short(), conflicts(files))
        }
    }
}
