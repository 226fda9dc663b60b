//! `skilltree why`.

use std::path::PathBuf;

use clap::Args;
use skilltree_model::health::{Explanation, Standing, WhyRequest};
use skilltree_model::{Error, Name, Result, SkillId, grouped};

use crate::Output;
use crate::backend::Local;
use crate::flags::ScopeArgument;
use crate::render::table;
use crate::routing::render_route;

#[derive(Debug, Args)]
pub struct WhyArguments {
    /// The task, as it was asked
    #[arg(required = true)]
    task: Vec<String>,
    /// The skill that you expected [default: only the leading one is explained]
    #[arg(long, value_name = "ID")]
    skill: Option<SkillId>,
    #[command(flatten)]
    filter: ScopeArgument,
    /// Route as an agent that works in this folder
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Route as an agent with this profile
    #[arg(long, value_name = "NAME")]
    profile: Option<Name>,
}

pub async fn run(local: &Local, arguments: WhyArguments, output: Output) -> Result<()> {
    let WhyArguments { task, skill, filter, project, profile } = arguments;
    let real = |folder: PathBuf| folder.canonicalize().map_err(|cause| Error::file(&folder, cause));
    let project = project.map(real).transpose()?.map(|folder| folder.display().to_string());
    local.owner.embedding.embed_if_quick().await?;
    let request = WhyRequest { task: task.join(" "), skill, scope: filter.scope, project, profile };
    output.show(&local.owner.tuning.why(&request).await?, render)
}

fn render(Explanation { route, pool, skill, leader }: &Explanation) -> String {
    let standing = |standing: &Standing| {
        let rank =
            standing.rank.map_or("not ranked".to_owned(), |rank| format!("{} of {}", grouped(rank), grouped(*pool)));
        let words = [
            ("in its description", &standing.words_in_description),
            ("in its instructions", &standing.words_in_instructions),
            ("missing", &standing.words_missing),
        ];
        let words = words.into_iter().filter(|(_, words)| !words.is_empty());
        let words = table(words.map(|(place, words)| [format!("  {place}"), words.join(", ")]));
        format!("{} ({rank})\n  {}\n{words}", standing.id, standing.reasons.join("\n  "))
    };
    skill.iter().chain(leader).map(standing).chain([render_route(route)]).collect::<Vec<_>>().join("\n\n")
}
