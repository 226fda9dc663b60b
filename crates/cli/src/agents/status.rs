//! `status`.

use skilltree_library::Machine;
use skilltree_model::{AgentContext, AgentStatus, Result, SetupState, Status, Waiting, count_of, grouped};

use crate::Output;
use crate::backend::Local;
use crate::render::{indented, some_of};

pub async fn run(local: &Local, output: Output) -> Result<()> {
    output.show(&local.host.installs.status(&Machine::from_environment()?).await?, render)
}

fn render(status: &Status) -> String {
    let mut sections: Vec<String> = status.agents.iter().map(render_agent).collect();
    if !status.agents.iter().any(|agent| agent.setup != SetupState::NotSetUp) {
        sections.push("No agent is connected. `skilltree setup` connects those on this machine.".to_owned());
    }
    sections.push(render_waiting(&status.waiting));
    sections.join("\n\n")
}

fn render_agent(status: &AgentStatus) -> String {
    let profile = status.profile.as_ref().map(|profile| format!(", as the profile `{profile}`")).unwrap_or_default();
    let mut lines = Vec::new();
    if let SetupState::Broken { reason } | SetupState::Unreadable { reason } = &status.setup {
        lines.push(format!("Cause: {reason}. To mend it, run `{}`.", status.command));
    }
    lines.push(format!("Skills: {}.", status.skills));
    lines.extend(status.context.map(|context| format!("Context: {}.", render_context(context))));
    lines.extend(status.warnings.iter().map(ToString::to_string));
    format!("{}: {}{profile}\n{}", status.agent.label(), status.setup.label(), indented(&lines.join("\n")))
}

pub fn render_context(context: AgentContext) -> String {
    let [total, own, without] =
        [context.total_bytes(), context.skilltree_bytes, context.without_skilltree_bytes].map(grouped);
    match context.skilltree_bytes {
        0 => format!("about {total} bytes"),
        _ => format!("about {total} bytes, of which Skilltree takes {own}; without Skilltree, {without}"),
    }
}

fn render_waiting(Waiting { held, conflicts, proposals, runs, syncs }: &Waiting) -> String {
    let lines = [
        (!held.is_empty()).then(|| format!("Held for review: {}. Read each with `skilltree check ID`.", some_of(held))),
        (!conflicts.is_empty()).then(|| format!("In conflict: {}. See `skilltree conflicts`.", some_of(conflicts))),
        (*proposals > 0)
            .then(|| format!("{} to decide. See `skilltree proposal list`.", count_of(*proposals, "proposal"))),
        (*runs > 0).then(|| format!("{} to move on. See `skilltree workflow runs`.", count_of(*runs, "workflow run"))),
    ];
    let syncs = syncs.iter().map(|command| format!("Some installed copies are out of sync. See `{command} --check`."));
    match lines.into_iter().flatten().chain(syncs).collect::<Vec<_>>() {
        lines if lines.is_empty() => "Nothing waits for you.".to_owned(),
        lines => format!("Waiting for you\n{}", indented(&lines.join("\n"))),
    }
}
