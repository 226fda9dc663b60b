//! The commands that a key can run against another machine. They print what their local twins do.

use serde_json::{Value, json};
use skilltree_bundle::package::Package;
use skilltree_model::{Base, Error, FileContent, FileInfo, History, Proposed, Published, Result, SkillId, TreeQuery};

use super::Remote;
use crate::commands::show_skills;
use crate::proposals::{self, ProposalCommand};
use crate::revisions::{self, FolderArguments, Guard, RevisionCommand};
use crate::routing::{RoutingCommand, render_recommendations, render_route};
use crate::{LibraryCommand, Output, activity, render, workflows};

impl Remote {
    pub async fn run(&self, command: LibraryCommand, output: Output) -> Result<()> {
        match command {
            LibraryCommand::List { query, filter, category, limit, archived: false } => {
                let most = limit.unwrap_or(usize::MAX);
                let arguments =
                    json!({ "query": query.join(" "), "scope": filter.scope, "category": category, "limit": most });
                show_skills(output, &self.parse(self.gather("list_skills", arguments, "skills", limit).await?)?)
            }
            LibraryCommand::Tree { node, filter, depth } => {
                let query = TreeQuery { scope: filter.scope, node, depth, ..TreeQuery::default() };
                output.show(&self.tree(&query).await?, render::tree)
            }
            LibraryCommand::Show { skill } => output.show(&self.skill(&skill).await?, render::skill),
            LibraryCommand::Routing(RoutingCommand::Route { task, filter }) => {
                let arguments = json!({ "query": task.join(" "), "scope": filter.scope, "detail": "full" });
                output.show(&self.call("route_query", arguments).await?, render_route)
            }
            LibraryCommand::Routing(RoutingCommand::Recommend { task, filter, limit }) => {
                let arguments = json!({ "task": task.join(" "), "scope": filter.scope, "limit": limit });
                output.show(&self.call("recommend_skills", arguments).await?, render_recommendations)
            }
            LibraryCommand::Activity(command) => activity::run_remotely(self, command, output).await,
            LibraryCommand::Revisions(command) => self.run_on_revisions(command, output).await,
            LibraryCommand::Proposal(ProposalCommand::List { all }) => {
                let mut page = self.gather("list_skill_proposals", json!({}), "proposals", None).await?;
                proposals::show_list(output, self.parse(page["proposals"].take())?, all)
            }
            LibraryCommand::Workflow(command) => {
                workflows::run_remotely(self, command, output).await.unwrap_or_else(|| Err(owners_only()))
            }
            _ => Err(owners_only()),
        }
    }

    async fn run_on_revisions(&self, command: RevisionCommand, output: Output) -> Result<()> {
        match command {
            RevisionCommand::Publish(given) => {
                let (arguments, notes) = folder_as_arguments(&given)?;
                let mut published: Published = self.call("publish_skill", arguments).await?;
                add_notes(&mut published.notes, notes);
                revisions::show_published(output, &published)
            }
            RevisionCommand::Propose(given) => {
                let (arguments, notes) = folder_as_arguments(&given)?;
                let mut proposed: Proposed = self.call("propose_skill_update", arguments).await?;
                add_notes(&mut proposed.notes, notes);
                revisions::show_proposed(output, &proposed)
            }
            RevisionCommand::Fetch { skill, to, update } => {
                let skill = self.skill(&skill).await?;
                let history = if update { Some(self.history(&skill.summary.id).await?) } else { None };
                let pinned = skill.summary.pinned();
                let read = async |file: &FileInfo, offset| self.read_file(&pinned, file, offset).await;
                revisions::fetch(output, &skill, &to, history, read).await
            }
            RevisionCommand::History { id } => revisions::show_history(output, &self.history(&id).await?),
            RevisionCommand::Diff { id, from, to } => {
                let diff =
                    self.gather("diff_skill", json!({ "id": id, "from": from, "to": to }), "files", None).await?;
                revisions::show_diff(output, &self.parse(diff)?)
            }
            RevisionCommand::Restore { id, revision, guard } => {
                let arguments =
                    json!({ "id": id, "revision": revision, "expectedRevision": self.base(&id, guard).await? });
                revisions::show_published(output, &self.call("restore_skill", arguments).await?)
            }
            RevisionCommand::Archive { id, guard } => {
                let arguments = json!({ "id": id, "expectedRevision": self.base(&id, guard).await? });
                revisions::show_state(output, &self.call("archive_skill", arguments).await?)
            }
            RevisionCommand::Unarchive { .. } | RevisionCommand::Purge { .. } => Err(owners_only()),
        }
    }

    async fn history(&self, id: &SkillId) -> Result<History> {
        self.parse(self.gather("get_skill_history", json!({ "id": id }), "entries", None).await?)
    }

    /// The tools always want a base, where the commands take the current revision unless told otherwise.
    async fn base(&self, id: &SkillId, guard: Guard) -> Result<Base> {
        match guard.expect {
            Some(base) => Ok(base),
            None => Ok((&self.history(id).await?.revision).into()),
        }
    }
}

/// The folder is read and checked here, so that a secret in it never leaves this machine.
fn folder_as_arguments(given: &FolderArguments) -> Result<(Value, Vec<String>)> {
    let package = Package::from_folder(&given.folder)?;
    let file = |file: &FileInfo| {
        let content = FileContent::base64(&package.bytes(file)?);
        Ok(json!({ "path": file.path, "content": content, "encoding": "base64", "executable": file.executable }))
    };
    let files = package.bundle.files.iter().map(file).collect::<Result<Vec<_>>>()?;
    let intent = given.intent();
    // The server does not know the folder, whose name stands in where the frontmatter has none.
    let declared = package.bundle.files.iter().find(|file| file.path.is_instructions()).map(|file| package.bytes(file));
    let (declared, _) = skilltree_bundle::package::read_header(&declared.transpose()?.unwrap_or_default(), "")?;
    let id = intent.id.or((declared != package.bundle.id).then_some(package.bundle.id));
    let arguments = json!({ "id": id, "expectedRevision": intent.base, "message": intent.message, "files": files, "replace": true });
    Ok((arguments, package.notes))
}

/// Both machines note the same repairs, but only this one knows what it left out.
fn add_notes(notes: &mut Vec<String>, mut local: Vec<String>) {
    local.retain(|note| !notes.contains(note));
    notes.extend(local);
}

fn owners_only() -> Error {
    Error::invalid(
        "no key may do this, so it does not work with `--server`",
        "run it on the machine that holds the library",
    )
}
