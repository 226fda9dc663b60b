//! `skilltree check`.

use std::path::PathBuf;

use clap::Subcommand;
use skilltree_library::{Caller, Library};
use skilltree_model::{BrokenLink, Error, Result, SkillCheck, SkillRef, count_of, grouped};

use crate::Output;

#[derive(Debug, Subcommand)]
pub enum CheckCommand {
    /// Find invalid skills and broken links, and say why a skill is unfit for the MCP skills extension
    Check {
        /// A skill's id, or a folder of one or more skills [default: the whole library]
        #[arg(value_name = "ID|DIR")]
        target: Option<PathBuf>,
    },
}

pub async fn run(library: &Library, CheckCommand::Check { target }: CheckCommand, output: Output) -> Result<()> {
    let owner = &Caller::owner();
    let checks = match target {
        None => library.check_all(owner).await?,
        Some(target) => match target.to_string_lossy().parse::<SkillRef>() {
            Ok(skill) if !target.is_dir() => vec![library.check(owner, &skill).await?],
            _ => library.check_path(owner, &target).await?,
        },
    };
    output.show(&checks, |checks| render(checks))?;
    match checks.iter().filter(|check| !check.passes()).count() {
        0 => Ok(()),
        failed => Err(Error::invalid(
            format!("{} failed the check", count_of(failed, "skill")),
            "correct what is invalid or broken, and check again",
        )),
    }
}

fn render(checks: &[SkillCheck]) -> String {
    let count = |counts: fn(&SkillCheck) -> bool| grouped(checks.iter().filter(|check| counts(check)).count());
    let summary = format!(
        "Checked {}: {} invalid, {} with broken links, {} unfit for the MCP skills extension.",
        count_of(checks.len(), "skill"),
        count(|check| !check.valid),
        count(|check| !check.broken_links.is_empty()),
        count(|check| !check.unfit.is_empty()),
    );
    checks.iter().filter_map(findings).chain([summary]).collect::<Vec<_>>().join("\n\n")
}

fn findings(check: &SkillCheck) -> Option<String> {
    let broken = |BrokenLink { file, line, target }: &BrokenLink| format!("  broken link: {file}:{line}: {target}");
    let lines: Vec<String> = (check.problems.iter().map(|problem| format!("  problem: {problem}")))
        .chain(check.broken_links.iter().map(broken))
        .chain(check.unfit.iter().map(|reason| format!("  unfit: {reason}")))
        .collect();
    let name = check.path.as_deref().or(check.id.as_ref().map(|id| id.as_str()))?;
    let verdict = if check.valid { "" } else { " (invalid)" };
    (!lines.is_empty()).then(|| format!("{name}{verdict}\n{}", lines.join("\n")))
}
