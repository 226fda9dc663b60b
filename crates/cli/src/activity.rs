//! `skilltree activity`.

use clap::Subcommand;
use serde_json::json;
use skilltree_library::{Caller, Library};
use skilltree_model::{ActivityPage, ActivityQuery, EventType, Result, SkillId};

use crate::{Output, Remote, render};

#[derive(Debug, Subcommand)]
pub enum ActivityCommand {
    /// List routes, handoffs, reports and imports, newest first
    Activity {
        /// route, recommendation, handoff, agent_report, script, import or change
        #[arg(long = "type", value_name = "TYPE")]
        kind: Option<EventType>,
        /// Only this skill's
        #[arg(long, value_name = "ID")]
        skill: Option<SkillId>,
        /// At most this many, up to 1,000 [default: 30]
        #[arg(long)]
        limit: Option<usize>,
        /// Only events older than the one with this id
        #[arg(long, value_name = "ID")]
        before: Option<String>,
    },
}

pub async fn run(library: &Library, command: ActivityCommand, output: Output) -> Result<()> {
    let owner = &Caller::owner();
    match command {
        ActivityCommand::Activity { kind, skill, limit, before } => {
            show_activity(output, &library.activity(owner, &ActivityQuery { kind, skill, before, limit }).await?)
        }
    }
}

pub async fn run_remotely(remote: &Remote, command: ActivityCommand, output: Output) -> Result<()> {
    let ActivityCommand::Activity { kind, skill, limit, before } = command;
    let arguments = json!({ "type": kind, "skillId": skill, "limit": limit, "cursor": before });
    show_activity(output, &remote.call("get_activity", arguments).await?)
}

fn show_activity(output: Output, page: &ActivityPage) -> Result<()> {
    output.show(page, |page| render::events(&page.events))?;
    match &page.next_cursor {
        Some(cursor) => output.remark(&format!("For older events, add `--before {cursor}`.")),
        None if page.events.is_empty() => output.remark("Nothing has happened yet."),
        None => {}
    }
    Ok(())
}
