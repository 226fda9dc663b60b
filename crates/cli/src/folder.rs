//! The flags of `folder`, and what it prints.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use skilltree_library::Mirrored;
use skilltree_model::{Problem, Result};

use crate::{Output, ScriptArguments};

#[derive(Debug, Args)]
pub struct FolderArguments {
    /// The folder that holds the skills, at any depth
    #[arg(default_value = "~/.skillz")]
    pub root: PathBuf,
    /// How clients connect; http and sse need the bearer token in SKILL_TREE_TOKEN, or the one printed at start
    #[arg(long, value_enum, default_value_t = Transport::Stdio)]
    pub transport: Transport,
    /// With http or sse: the address to listen on
    #[arg(long, default_value = "127.0.0.1")]
    pub host: String,
    /// With http or sse: the port to listen on; 0 picks a free one
    #[arg(long, default_value_t = 8000)]
    pub port: u16,
    /// With http or sse: the path that clients connect to [default: /mcp or /sse]
    #[arg(long, value_parser = url_path)]
    pub path: Option<String>,
    /// Which tools clients get
    #[arg(long, value_enum, default_value_t = FolderTools::Skills)]
    pub tools: FolderTools,
    /// Validate and list the skills, without serving them
    #[arg(long)]
    pub list_skills: bool,
    /// Log each skill that is found or used, on stderr
    #[arg(long)]
    pub verbose: bool,
    #[command(flatten)]
    pub scripts: ScriptArguments,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Transport {
    Stdio,
    Http,
    Sse,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum FolderTools {
    /// One tool for each skill
    Skills,
    /// The routing tools, which stay small however many skills there are
    Router,
}

fn url_path(typed: &str) -> Result<String, &'static str> {
    let is_plain = typed.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '/' | '-' | '_' | '.'));
    let path = format!("/{}", typed.trim_start_matches('/'));
    is_plain.then_some(path).ok_or("use letters, digits and `/-_.`, as in /mcp")
}

/// Prints the lines that Skillz prints.
pub fn list_folder(mirrored: &Mirrored, output: Output) -> Result<()> {
    warn_of(&mirrored.problems, output);
    output.show(mirrored, |mirrored| {
        mirrored
            .skills
            .iter()
            .map(|skill| format!("- {} (slug: {}) -> {}\n", skill.name, skill.slug, skill.path))
            .collect()
    })
}

pub fn warn_of(problems: &[Problem], output: Output) {
    for problem in problems {
        output.remark(&format!("warning: {problem}"));
    }
}
