//! The agents that Skilltree can only install skills for, and naming any other folder.

use leptos::prelude::*;
use skilltree_model::{Agent, AgentFolders, AgentOverview};

use super::copies::synced;
use crate::components::{Post, Postable, hidden, keyed};
use crate::error::PageResult;
use crate::undo::Done;

#[server(endpoint = "add_agent")]
async fn add_agent(name: String, folder: String) -> PageResult<Done> {
    let (installs, agent) = (crate::Visit::current()?.host()?.installs, Agent::any(name.trim())?);
    installs.add_agent(&skilltree_library::Machine::from_environment()?, agent, folder.trim().as_ref(), None)?;
    Ok(Done::saying(format!("Added {agent}. Install skills for it from the table of skills.")))
}

#[server(endpoint = "forget_agent")]
async fn forget_agent(name: Agent) -> PageResult<Done> {
    crate::Visit::current()?.host()?.installs.remove_agent(&skilltree_library::Machine::from_environment()?, name)?;
    Ok(Done::saying(format!("Forgot {name}. Its folder stays as it is.")))
}

pub fn others(overview: Memo<AgentOverview>) -> AnyView {
    let row = move |folders: Memo<AgentFolders>| {
        let AgentFolders { agent, label, global, is_own, .. } = folders.get_untracked();
        let forget = is_own.then(|| {
            let confirm = format!("Forget `{agent}`? Its folder stays as it is.");
            view! { <Post to=ForgetAgent::target() confirm>{hidden("name", agent)} <button class="button">"Forget"</button></Post> }
        });
        view! {
            <li>
                <div>
                    <strong>{label}</strong> " " <code class="quiet">{global.map(|folder| folder.display().to_string())}</code>
                    {synced(agent, overview)}
                </div>
                {forget}
            </li>
        }
        .into_any()
    };
    view! {
        <section>
            <h2>"Other agents"</h2>
            <p class="quiet">"Skilltree knows the folders of over seventy more agents, and installs skills for those that are here."</p>
            <ul class="entries" aria-label="Other agents">{keyed(move || overview.get().others, |it| it.agent.to_string(), row)}</ul>
            <details>
                <summary>"Name another folder"</summary>
                <Post to=AddAgent::target() class="inline-form">
                    <label>"Name" <input name="name" required placeholder="my-agent" /></label>
                    <label>"Its folder of skills" <input name="folder" required placeholder="~/.my-agent/skills" /></label>
                    <button class="button">"Add"</button>
                </Post>
            </details>
        </section>
    }
    .into_any()
}
