//! The commands that route.

use clap::Subcommand;
use skilltree_library::{Caller, Library};
use skilltree_model::{Result, Route, RouteRequest, RouteStatus, percent};

use crate::Output;
use crate::arguments::ScopeArgument;
use crate::render::{summary, table};

#[derive(Debug, Subcommand)]
pub enum RoutingCommand {
    /// Find the skill for a task
    Route {
        /// The task, in your own words
        #[arg(required = true)]
        task: Vec<String>,
        #[command(flatten)]
        filter: ScopeArgument,
    },
}

pub async fn run(library: &Library, command: RoutingCommand, output: Output) -> Result<()> {
    match command {
        RoutingCommand::Route { task, filter } => {
            let request = RouteRequest { query: task.join(" "), scope: filter.scope };
            output.show(&library.route(&Caller::owner(), &request).await?, render_route)
        }
    }
}

pub fn render_route(route: &Route) -> String {
    let verdict = match (&route.selected_skill, route.status) {
        (Some(id), _) => format!("{id} ({})", percent(route.confidence)),
        (None, RouteStatus::NoMatch) => "No skill fits.".to_owned(),
        (None, _) => route.question().to_owned(),
    };
    let path: Vec<String> =
        route.trace.iter().map(|step| format!("{} {}", step.id, percent(step.confidence))).collect();
    let facts = [("path", path.join(" > ")), ("words", route.words.join(", ")), ("decided by", route.decided_by())];
    let facts =
        table(facts.into_iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| [name.to_owned(), value]));
    let candidates = table(route.candidates.iter().map(|candidate| {
        [format!("{:>4}", percent(candidate.probability)), candidate.id.to_string(), summary(&candidate.description)]
    }));
    [verdict, candidates, facts].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}
