//! Each command: arguments in, one operation, a result out.

use skilltree_agents::Logins;
use skilltree_library::Config;
use skilltree_model::operations::{GetSkillTree, ListSkills};
use skilltree_model::{Error, Result, count_of};

use crate::arguments::{LibraryCommand, Switch};
use crate::backend::Backend;
use crate::{
    Output, access, activity, agents, check, editing, export, placement, proposals, removing, render, revisions,
    routing, sources, usage, workflows,
};

pub async fn run(backend: &impl Backend, command: LibraryCommand, output: Output) -> Result<()> {
    dispatch(backend, command, output).await.map_err(|error| match (error, backend.server()) {
        (Error::NotFound { what, hint }, None) => Error::NotFound { what, hint: mention_team(hint, backend.config()) },
        (error, _) => error,
    })
}

/// A teammate who leaves `--server` out asks their own library, which may well be empty.
fn mention_team(hint: String, config: &Config) -> String {
    match Logins::read(&config.data_dir).unwrap_or_default().keys.into_keys().next() {
        Some(server) => format!("{hint}; for the team's library, add `--server {server}`"),
        None => hint,
    }
}

async fn dispatch(backend: &impl Backend, command: LibraryCommand, output: Output) -> Result<()> {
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
                let hint = "`skilltree import DIR` adds your own".to_owned();
                output.remark(&match backend.server() {
                    Some(_) => "No skill matches.".to_owned(),
                    None => format!("No skill matches. {}.", mention_team(hint, backend.config())),
                });
            }
            output.show(&page.skills, |skills| render::skills(skills))
        }
        LibraryCommand::Tree { node, filter, depth } => {
            let request = GetSkillTree { scope: filter.scope, node, depth, max_nodes: None, ..Default::default() };
            output.show(&backend.call(request).await?, render::tree)
        }
        LibraryCommand::Show { skill } => output.show(&backend.view_skill(&skill).await?, render::skill),
        LibraryCommand::Editing(command) => editing::run(backend, command, output).await,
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
        LibraryCommand::Agents(command) => agents::run(backend, command, output).await,
        LibraryCommand::Export(arguments) => export::run(backend.local()?, arguments, output).await,
        LibraryCommand::Check(command) => check::run(backend, command, output).await,
        LibraryCommand::Revisions(command) => revisions::run(backend, command, output).await,
        LibraryCommand::Profile(command) => access::profile(backend.local()?, command, output).await,
        LibraryCommand::Bundle(command) => access::bundle(backend.local()?, command, output).await,
        LibraryCommand::Key(command) => access::key(backend.local()?, command, output).await,
        LibraryCommand::Proposal(command) => proposals::run(backend, command, output).await,
    }
}
