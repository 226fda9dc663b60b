//! Each command: arguments in, one operation, a result out.

use skilltree_library::{Caller, Library};
use skilltree_model::{Result, SkillPage, SkillQuery, TreeQuery, count_of};

use crate::arguments::{LibraryCommand, Switch};
use crate::{
    Output, access, activity, agents, check, export, placement, proposals, render, revisions, routing, sources,
    workflows,
};

/// Runs a command as the owner.
pub async fn run(library: &Library, command: LibraryCommand, output: Output) -> Result<()> {
    let owner = &Caller::owner();
    match command {
        LibraryCommand::Sources(command) => sources::run(library, command, output).await,
        LibraryCommand::Routing(command) => routing::run(library, command, output).await,
        LibraryCommand::List { archived: true, .. } => {
            output.show(&library.archived(owner).await?, |skills| render::skills(skills))
        }
        LibraryCommand::List { query, filter, category, limit, .. } => {
            let query = SkillQuery { words: Some(query.join(" ")), scope: filter.scope, category, offset: 0, limit };
            show_skills(output, &library.list(owner, &query).await?)
        }
        LibraryCommand::Tree { node, filter, depth } => {
            let query = TreeQuery { scope: filter.scope, node, depth, ..TreeQuery::default() };
            output.show(&library.tree(owner, &query).await?, render::tree)
        }
        LibraryCommand::Show { skill } => output.show(&library.show(owner, &skill).await?, render::skill),
        LibraryCommand::Activity(command) => activity::run(library, command, output).await,
        LibraryCommand::Placement(command) => placement::run(library, command, output).await,
        LibraryCommand::Workflow(command) => workflows::run(library, command, output).await,
        LibraryCommand::Examples { switch } => {
            let ids = library.set_examples(owner, switch == Switch::On).await?;
            let verb = if switch == Switch::On { "Showing" } else { "Archived" };
            output.show(&ids, |ids| format!("{verb} {}.", count_of(ids.len(), "example")))
        }
        LibraryCommand::Agents(command) => agents::run(library, command, output).await,
        LibraryCommand::Export { folder } => export::run(library, &folder, output).await,
        LibraryCommand::Check(command) => check::run(library, command, output).await,
        LibraryCommand::Revisions(command) => revisions::run(library, command, output).await,
        LibraryCommand::Profile(command) => access::profile(library, command, output).await,
        LibraryCommand::Bundle(command) => access::bundle(library, command, output).await,
        LibraryCommand::Key(command) => access::key(library, command, output).await,
        LibraryCommand::Proposal(command) => proposals::run(library, command, output).await,
    }
}

pub fn show_skills(output: Output, page: &SkillPage) -> Result<()> {
    if page.total == 0 {
        output.remark("No skill matches. `skilltree import DIR` adds your own.");
    }
    output.show(&page.skills, |skills| render::skills(skills))
}
