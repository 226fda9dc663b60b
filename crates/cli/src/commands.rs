//! Each command: arguments in, one operation, a result out.

use skilltree_model::operations::{GetSkillTree, ListSkills};
use skilltree_model::{Result, count_of};

use crate::arguments::{LibraryCommand, Switch};
use crate::backend::Backend;
use crate::{
    Output, access, activity, agents, check, editing, export, placement, proposals, removing, render, revisions,
    routing, sources, usage, workflows,
};

pub async fn run(backend: &impl Backend, command: LibraryCommand, output: Output) -> Result<()> {
    match command {
        LibraryCommand::Sources(command) => sources::run(backend.local()?, command, output).await,
        LibraryCommand::Routing(command) => routing::run(backend, command, output).await,
        LibraryCommand::List { archived: true, .. } => {
            let local = backend.local()?;
            output.show(&local.owner.review.archived().await?, |skills| render::skills(skills))
        }
        LibraryCommand::List { query, filter, category, limit, .. } => {
            let (query, scope) = (Some(query.join(" ")), filter.scope);
            let page = backend.call(ListSkills { query, scope, category, limit, ..Default::default() }).await?;
            if page.total == 0 {
                output.remark("No skill matches. `skilltree import DIR` adds your own.");
            }
            output.show(&page.skills, |skills| render::skills(skills))
        }
        LibraryCommand::Tree { node, filter, depth } => {
            let request = GetSkillTree { scope: filter.scope, node, depth, max_nodes: None, ..Default::default() };
            output.show(&backend.call(request).await?, render::tree)
        }
        LibraryCommand::Show { skill } => output.show(&backend.view_skill(&skill).await?, render::skill),
        LibraryCommand::Editing(command) => editing::run(backend.local()?, command, output).await,
        LibraryCommand::Remove(arguments) => removing::run(backend.local()?, arguments, output).await,
        LibraryCommand::Activity(command) => activity::run(backend, command, output).await,
        LibraryCommand::Usage(arguments) => usage::run(backend.local()?, arguments, output).await,
        LibraryCommand::Placement(command) => placement::run(backend.local()?, command, output).await,
        LibraryCommand::Workflow(command) => workflows::run(backend, command, output).await,
        LibraryCommand::Examples { switch } => {
            let local = backend.local()?;
            let ids = local.owner.examples.set_examples(switch == Switch::On).await?;
            let verb = if switch == Switch::On { "Showing" } else { "Archived" };
            output.show(&ids, |ids| format!("{verb} {}.", count_of(ids.len(), "example")))
        }
        LibraryCommand::Agents(command) => agents::run(backend.local()?, command, output).await,
        LibraryCommand::Export { folder } => export::run(backend.local()?, &folder, output).await,
        LibraryCommand::Check(command) => check::run(backend.local()?, command, output).await,
        LibraryCommand::Revisions(command) => revisions::run(backend, command, output).await,
        LibraryCommand::Profile(command) => access::profile(backend.local()?, command, output).await,
        LibraryCommand::Bundle(command) => access::bundle(backend.local()?, command, output).await,
        LibraryCommand::Key(command) => access::key(backend.local()?, command, output).await,
        LibraryCommand::Proposal(command) => proposals::run(backend, command, output).await,
    }
}
