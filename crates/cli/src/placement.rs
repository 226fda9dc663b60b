//! Filing skills, and naming categories and branches.

use clap::Subcommand;
use skilltree_library::{Caller, Library};
use skilltree_model::{Result, SkillId};

use crate::Output;

#[derive(Debug, Subcommand)]
pub enum PlacementCommand {
    /// File a skill in the tree; a new category or branch is added
    Move {
        id: SkillId,
        /// Such as build/testing, or "Home lab/Backups"
        #[arg(value_name = "CATEGORY[/BRANCH]")]
        place: String,
    },
}

pub async fn run(library: &Library, command: PlacementCommand, output: Output) -> Result<()> {
    let owner = &Caller::owner();
    match command {
        PlacementCommand::Move { id, place } => {
            let (category, branch) =
                place.split_once('/').map_or((place.as_str(), None), |(left, right)| (left, Some(right)));
            let skill = library.move_skill(owner, &id, category, branch).await?;
            output.show(&skill, |skill| format!("Moved {} to {}.", skill.id, skill.placement().branch_id()))
        }
    }
}
