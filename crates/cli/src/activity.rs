//! `skilltree activity`.

use clap::{Args, Subcommand};
use serde_json::json;
use skilltree_library::{Caller, Clearing, Library};
use skilltree_model::{
    ActivityPage, ActivityQuery, ActivitySearch, Error, EventType, Period, Result, Retention, SkillId, count_of,
};

use crate::{Output, Remote, render};

#[derive(Debug, Subcommand)]
pub enum ActivityCommand {
    /// List routes, handoffs, reports and imports, newest first
    Activity {
        #[command(flatten)]
        filters: Filters,
        #[command(subcommand)]
        upkeep: Option<Upkeep>,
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
pub enum Upkeep {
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

pub async fn run(library: &Library, command: ActivityCommand, output: Output) -> Result<()> {
    let (owner, ActivityCommand::Activity { filters, upkeep }) = (&Caller::owner(), command);
    match upkeep {
        None => {
            let Filters { kind, skill, agent, since, until, limit, before } = filters;
            let search = ActivitySearch { query: ActivityQuery { kind, skill, before, limit }, agent, since, until };
            show_activity(output, &library.search_activity(owner, &search).await?)
        }
        Some(_) if filters != Filters::default() => {
            Err(Error::invalid("filters do not narrow `clear-text` or `keep`", "leave them out; nothing was changed"))
        }
        Some(Upkeep::ClearText { events, all }) => {
            let clearing = if all { Clearing::Everything } else { Clearing::Events(events) };
            output.show(&library.clear_task_text(owner, clearing).await?, ToString::to_string)
        }
        Some(Upkeep::Keep { retention: None }) => {
            output.show(&library.retention(owner).await?, |retention| format!("Activity is kept {retention}."))
        }
        Some(Upkeep::Keep { retention: Some(retention) }) => {
            let expired = library.set_retention(owner, retention).await?;
            let words = format!("Activity is kept {retention}. {} expired.", count_of(expired, "event"));
            output.show(&json!({ "days": retention.days, "expired": expired }), |_| words)
        }
    }
}

pub async fn run_remotely(remote: &Remote, command: ActivityCommand, output: Output) -> Result<()> {
    let ActivityCommand::Activity {
        filters: Filters { kind, skill, limit, before, agent: None, since: None, until: None },
        upkeep: None,
    } = command
    else {
        let cause = "with `--server`, the activity can only be listed, by type and skill";
        return Err(Error::invalid(cause, "run this on the machine that holds the library"));
    };
    let arguments = json!({ "type": kind, "skillId": skill, "limit": limit, "cursor": before });
    show_activity(output, &remote.call("get_activity", arguments).await?)
}

fn show_activity(output: Output, page: &ActivityPage) -> Result<()> {
    output.show(page, |page| render::events(&page.events))?;
    match &page.next_cursor {
        Some(cursor) => output.remark(&format!("For older events, add `--before {cursor}`.")),
        None if page.events.is_empty() => output.remark("There are no such events."),
        None => {}
    }
    Ok(())
}
