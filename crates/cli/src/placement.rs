//! Filing skills, and naming categories and branches.

use clap::Subcommand;
use skilltree_model::{Result, SkillId};

use crate::Output;
use crate::backend::Local;

#[derive(Debug, Subcommand)]
pub enum PlacementCommand {
    /// File skills in the tree; a new category or branch is added
    Move {
        /// The skills' ids
        #[arg(value_name = "ID", required = true)]
        ids: Vec<SkillId>,
        /// Such as build/testing, or "Home lab/Backups"
        #[arg(value_name = "CATEGORY[/BRANCH]")]
        place: String,
    },
    /// Add, rename and remove the tree's categories and branches
    #[command(subcommand)]
    Category(CategoryCommand),
}

#[derive(Debug, Subcommand)]
pub enum CategoryCommand {
    /// Add a category, or a branch to one; agents see it once it holds a skill
    Add {
        /// Such as "Home lab", or "Home lab/Backups"
        #[arg(value_name = "CATEGORY[/BRANCH]")]
        place: String,
    },
    /// Change what a category or branch is called; its id, and so every grant, stays
    Rename {
        /// Its id or its name, such as build/testing
        #[arg(value_name = "CATEGORY[/BRANCH]")]
        place: String,
        /// The new name
        name: String,
    },
    /// Remove a category or branch that holds no skill
    Remove {
        /// Its id or its name
        #[arg(value_name = "CATEGORY[/BRANCH]")]
        place: String,
    },
}

pub async fn run(local: &Local, command: PlacementCommand, output: Output) -> Result<()> {
    match command {
        PlacementCommand::Move { ids, place } => {
            let (category, branch) = split(&place);
            let skills = local.owner.organizer.move_skills(&ids, category, branch).await?;
            output.show_each(&skills, |skill| format!("Moved {} to {}.", skill.id, skill.placement().branch_id()))
        }
        PlacementCommand::Category(CategoryCommand::Add { place }) => {
            let (category, branch) = split(&place);
            let added = local.owner.organizer.add_subject(category, branch).await?;
            output.show(&added, |added| format!("Added {} as {}.", added.name, added.id))
        }
        PlacementCommand::Category(CategoryCommand::Rename { place, name }) => {
            let renamed = local.owner.organizer.rename_subject(&place, &name).await?;
            output.show(&renamed, |renamed| format!("{} is now called {}.", renamed.id, renamed.name))
        }
        PlacementCommand::Category(CategoryCommand::Remove { place }) => output
            .show(&local.owner.organizer.remove_subject(&place).await?, |removed| format!("Removed {}.", removed.id)),
    }
}

fn split(place: &str) -> (&str, Option<&str>) {
    place.split_once('/').map_or((place, None), |(category, branch)| (category, Some(branch)))
}
