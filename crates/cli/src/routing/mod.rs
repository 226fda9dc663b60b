//! The commands that route, and that improve and measure routing.

mod evaluation;
mod teach;

use std::path::PathBuf;

use clap::Subcommand;
use serde_json::json;
use skilltree_library::Caller;
use skilltree_model::operations::{GetMembership, RouteQuery};
use skilltree_model::{
    Membership, RecommendRequest, Recommendations, Result, Route, RouteStatus, SkillId, count_of, grouped, percent,
};

use self::teach::TeachCommand;
use crate::Output;
use crate::backend::Backend;
use crate::embedding::embed;
use crate::flags::ScopeArgument;
use crate::joint::JointRoute;
use crate::remote::Remote;
use crate::render::{paragraphs, summary, table};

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
    /// Find several skills for one task
    Recommend {
        /// The task, in your own words
        #[arg(required = true)]
        task: Vec<String>,
        #[command(flatten)]
        filter: ScopeArgument,
        /// At most this many, up to 20 [default: 5]
        #[arg(long)]
        limit: Option<usize>,
    },
    /// Tell the router which tasks belong to a skill, without touching its files
    #[command(subcommand)]
    Teach(TeachCommand),
    /// Score the router on tasks whose right skills are known
    Eval {
        /// One {"query": "…", "expected": ["id"]} on each line; an empty list means that no skill fits
        file: PathBuf,
        #[command(flatten)]
        filter: ScopeArgument,
        /// Score Jev instead of the local router; every task is a request to your provider
        #[arg(long)]
        jev: bool,
    },
    /// Download the embedding model if it is missing, then embed and file the skills that need it
    Embed,
}

pub async fn run(backend: &impl Backend, command: RoutingCommand, output: Output) -> Result<()> {
    match command {
        RoutingCommand::Route { task, filter } => {
            let request = RouteQuery { query: task.join(" "), scope: filter.scope, ..Default::default() };
            route(backend, request, output).await
        }
        RoutingCommand::Recommend { task, filter, limit } => {
            prepare(backend).await?;
            let request = RecommendRequest { task: task.join(" "), scope: filter.scope, limit };
            output.show(&backend.call(request).await?, render_recommendations)
        }
        RoutingCommand::Teach(command) => teach::run(backend.local()?, command, output).await,
        RoutingCommand::Eval { file, filter, jev } => {
            evaluation::run(backend.local()?, &file, filter.scope, jev, output).await
        }
        RoutingCommand::Embed => {
            let local = backend.local()?;
            embed(local).await?;
            output.show(&local.owner.embedding.meaning_setup().await?, |setup| match &setup.obstacle {
                Some(obstacle) => format!("Routing uses words alone: {obstacle}."),
                None => format!("Embedded {} of {}.", grouped(setup.embedded), count_of(setup.skills, "skill")),
            })
        }
    }
}

/// Among the user's own skills and the team's, if they have logged in to one team or name it.
async fn route(backend: &impl Backend, request: RouteQuery, output: Output) -> Result<()> {
    let mut teams = Remote::logins(backend.config())?;
    teams.retain(|team| backend.server().is_none_or(|server| team.server() == Some(server)));
    let [team] = teams.as_slice() else { return output.show(&route_alone(backend, request).await?, render_route) };
    let own = async {
        let own = backend.own().await?;
        own.owner.embedding.embed_if_quick().await?;
        with_size(own, &request).await
    };
    let (theirs, own) = tokio::join!(with_size(team, &request), own);
    // Whoever names the server wants to know if it fails.
    let theirs = if backend.server().is_some() { Ok(theirs?) } else { theirs };
    let joint = JointRoute::new(own?, theirs);
    let mut result = json!(joint.route);
    joint.label(&mut result, &[]);
    if let Some(error) = &joint.team_error {
        output.remark(&format!("The team's skills were left out: {}.", error.with_hint()));
    }
    let whose = |id: &SkillId| if joint.from_team.contains(id) { " [team]" } else { " [yours]" };
    output.show(&result, |_| render_labelled(&joint.route, whose))
}

async fn route_alone(backend: &impl Backend, request: RouteQuery) -> Result<Route> {
    let Ok(local) = backend.local() else { return backend.call(request).await };
    local.library.routing.route_after(&Caller::owner(), &request.into(), prepare(backend)).await
}

async fn with_size(library: &impl Backend, request: &RouteQuery) -> Result<(Route, Membership)> {
    tokio::try_join!(library.call(request.clone()), library.call(GetMembership {}))
}

/// A server embeds new skills in the background. A command on this machine has to do it first.
async fn prepare(backend: &impl Backend) -> Result<()> {
    let Ok(local) = backend.local() else { return Ok(()) };
    local.owner.embedding.embed_if_quick().await
}

pub fn render_route(route: &Route) -> String {
    render_labelled(route, |_| "")
}

fn render_labelled(route: &Route, whose: impl Fn(&SkillId) -> &'static str) -> String {
    let verdict = match (&route.selected_skill, route.status) {
        (Some(id), _) => format!("{id} ({}){}", percent(route.confidence), whose(id)),
        (None, RouteStatus::NoMatch) => "No skill fits.".to_owned(),
        (None, _) => route.question().to_owned(),
    };
    let path: Vec<String> =
        route.trace.iter().map(|step| format!("{} {}", step.id, percent(step.confidence))).collect();
    let facts = [
        ("path", path.join(" > ")),
        ("words", route.words.join(", ")),
        ("decided by", route.provider.name().to_owned()),
    ];
    let facts = facts
        .into_iter()
        .chain(route.remarks().into_iter().map(|remark| ("", remark)))
        .chain([("route", route.id.clone())]);
    let facts = table(facts.filter(|(_, value)| !value.is_empty()).map(|(name, value)| [name.to_owned(), value]));
    let candidates = table(route.candidates.iter().map(|candidate| {
        [
            format!("{:>4}", percent(candidate.probability)),
            format!("{}{}", candidate.id, whose(&candidate.id)),
            summary(&candidate.description),
        ]
    }));
    paragraphs([verdict, candidates, facts])
}

fn render_recommendations(result: &Recommendations) -> String {
    let skills = table(result.skills.iter().map(|skill| {
        let rating = skill.relevance.map(|relevance| format!("{relevance:.1} of 4"));
        [skill.id.to_string(), summary(&skill.description), rating.unwrap_or_default()]
    }));
    let reason = result.fallback_reason.as_ref().filter(|reason| *reason != skilltree_model::JevReport::NOT_SET_UP);
    let fallback = reason.map(|reason| format!("\nJev is unavailable: {reason}."));
    paragraphs([skills, format!("{}{}", result.message, fallback.unwrap_or_default())])
}
