//! `skilltree activity`.

use clap::{Args, Subcommand};
use serde_json::json;
use skilltree_library::{Caller, Clearing};
use skilltree_model::{ActivityQuery, ActivitySearch, Error, EventType, Period, Result, Retention, SkillId, count_of};

use crate::backend::{Backend, Local};
use crate::{Output, render};

#[derive(Debug, Subcommand)]
pub enum ActivityCommand {
    /// List routes, handoffs, reports and imports, newest first
    Activity {
        #[command(flatten)]
        filters: Filters,
        #[command(subcommand)]
        cleanup: Option<CleanupCommand>,
    },
}

#[derive(Debug, Default, PartialEq, Args)]
pub struct Filters {
    /// route, recommendation, handoff, agent_report, script, import or change
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<EventType>,
    /// Only this skill's
    #[arg(long, value_name = "ID")]
    skill: Option<SkillId>,
    /// Only this agent's, by the name that it gives itself; or `owner`
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// From this day in UTC, such as 2027-01-31, or from this moment, such as 2027-01-31T09:00:00+01:00
    #[arg(long, value_name = "DATE")]
    since: Option<Period>,
    /// Up to and including this day or moment
    #[arg(long, value_name = "DATE")]
    until: Option<Period>,
    /// At most this many, up to 1,000 [default: 30]
    #[arg(long)]
    limit: Option<usize>,
    /// Only events older than the one with this id
    #[arg(long, value_name = "ID")]
    before: Option<String>,
}

#[derive(Debug, Subcommand)]
pub enum CleanupCommand {
    /// Erase tasks, agents' summaries and scripts' arguments for good; the events and their decisions stay
    ///
    /// It also clears the rest of each event's thread, and other events and runs with the same task. Example tasks and
    /// trigger tests with that text are removed.
    ClearText {
        /// The events' ids, as `activity --json` shows them
        #[arg(value_name = "ID", required_unless_present = "all")]
        events: Vec<String>,
        /// Of every event
        #[arg(long, conflicts_with = "events")]
        all: bool,
    },
    /// Show or set how long events are kept; older ones are deleted at once, and from then on
    Keep {
        /// A number of days, or `forever`, which is the default
        #[arg(value_name = "DAYS|forever")]
        retention: Option<Retention>,
    },
}

pub async fn run(backend: &impl Backend, command: ActivityCommand, output: Output) -> Result<()> {
    let ActivityCommand::Activity { filters, cleanup } = command;
    let local = || {
        let cause = "with `--server`, the activity can only be listed, by type and skill";
        backend.local().map_err(|_| Error::invalid(cause, "run this on the machine that holds the library"))
    };
    if let Some(cleanup) = cleanup {
        return clean_up(local()?, &filters, cleanup, output).await;
    }
    let Filters { kind, skill, agent, since, until, limit, before } = filters;
    let page = match (ActivitySearch { query: ActivityQuery { kind, skill, before, limit }, agent, since, until }) {
        ActivitySearch { query, agent: None, since: None, until: None } => backend.call(query).await?,
        search => local()?.library.activity.search_activity(&Caller::owner(), &search).await?,
    };
    output.show(&page, |page| render::events(&page.events))?;
    match &page.next_cursor {
        Some(cursor) => output.remark(&format!("For older events, add `--before {cursor}`.")),
        None if page.events.is_empty() => output.remark("There are no such events."),
        None => {}
    }
    Ok(())
}

async fn clean_up(local: &Local, filters: &Filters, cleanup: CleanupCommand, output: Output) -> Result<()> {
    match cleanup {
        _ if *filters != Filters::default() => {
            Err(Error::invalid("filters do not narrow `clear-text` or `keep`", "leave them out; nothing was changed"))
        }
        CleanupCommand::ClearText { events, all } => {
            let clearing = if all { Clearing::Everything } else { Clearing::Events(events) };
            output.show(&local.owner.activity_log.clear_task_text(clearing).await?, ToString::to_string)
        }
        CleanupCommand::Keep { retention: None } => output
            .show(&local.owner.activity_log.retention().await?, |retention| format!("Activity is kept {retention}.")),
        CleanupCommand::Keep { retention: Some(retention) } => {
            let expired = local.owner.activity_log.set_retention(retention).await?;
            let words = format!("Activity is kept {retention}. {} expired.", count_of(expired, "event"));
            output.show(&json!({ "days": retention.days, "expired": expired }), |_| words)
        }
    }
}
