//! Workflows and their runs, on the real store.

mod keeping;
mod running;

use serde_json::{Value, json};
use skilltree_library::Caller;
use skilltree_model::workflow::{Save, Workflow};
use skilltree_model::{Permission, Profile, Published, Saving};

use crate::support::{AsOwner, Fixture, id};

fn workflow(nodes: Value, edges: Value) -> Workflow {
    let file = json!({ "version": 1, "name": "flow", "description": "Ships notes.", "nodes": nodes, "edges": edges });
    Workflow::parse(&file.to_string()).unwrap()
}

/// Claude drafts, and after `mode` the `tool` reviews.
fn two_steps(mode: &str, tool: &str) -> Workflow {
    workflow(
        json!([{ "id": "draft", "skill": "release-notes", "tool": "claude" }, { "id": "review", "skill": "copy-edit", "tool": tool }]),
        json!([{ "from": "draft", "to": "review", "mode": mode }]),
    )
}

impl Fixture {
    async fn save_flow(&self, workflow: Workflow) -> Published {
        let current = self.library.workflows.workflow(&Caller::owner(), &id("flow").into()).await;
        let base = current.map(|stored| (&stored.summary.revision).into()).unwrap_or_default();
        self.library.as_owner().designer.save_workflow(Save { workflow, base, ..Save::default() }).await.unwrap()
    }

    /// An agent with every permission, and only these skills.
    async fn agent_granted(&self, name: &str, skills: &[&str]) -> Caller {
        let (skills, permissions) = (skills.iter().map(|skill| id(skill)).collect(), Permission::ALL.to_vec());
        let profile = Profile { skills, permissions, ..Profile::named(name.parse().unwrap()) };
        let name = self.library.as_owner().access.save_profile(profile, Saving::New).await.unwrap().name;
        self.library.authentication.restrict(&self.agent_in("project"), &name).await.unwrap()
    }
}
