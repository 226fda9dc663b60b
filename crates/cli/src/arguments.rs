//! Every command and flag.

use std::path::PathBuf;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;
use skilltree_model::{Name, SkillRef};

use crate::access::{BundleCommand, KeyCommand, ProfileCommand};
use crate::activity::ActivityCommand;
use crate::agents::{AgentCommand, SetupArguments, answer_prompt_hook};
use crate::backup::BackupCommand;
use crate::check::CheckCommand;
use crate::editing::EditCommand;
use crate::export::ExportArguments;
use crate::flags::{ScopeArgument, ScriptArguments};
use crate::folder::FolderArguments;
use crate::help::with_grouped_commands;
use crate::placement::PlacementCommand;
use crate::proposals::ProposalCommand;
use crate::removing::RemoveArguments;
use crate::revisions::RevisionCommand;
use crate::routing::RoutingCommand;
use crate::sources::SourceCommand;
use crate::usage::UsageArguments;
use crate::workflows::WorkflowCommand;

/// Keeps your Agent Skills, routes a task to the right one, and hands it to any agent.
///
/// With no command, serves the website and MCP on 127.0.0.1:4783.
#[derive(Debug, Parser)]
#[command(name = "skilltree", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,

    /// Speak MCP on standard input and output, for an agent that starts Skilltree itself
    #[arg(long, conflicts_with = "ServeArguments")]
    pub stdio: bool,

    /// With --stdio: the folder whose project's skills the agent gets [default: the working folder]
    #[arg(long, value_name = "DIR", requires = "stdio")]
    pub project: Option<PathBuf>,

    /// With --stdio: the agent gets this profile's skills and permissions [default: read every skill]
    #[arg(long, value_name = "NAME", requires = "stdio")]
    pub profile: Option<Name>,

    #[command(flatten)]
    pub serve: ServeArguments,

    #[command(flatten)]
    pub scripts: ScriptArguments,

    /// The library's folder [env: SKILL_TREE_DATA_DIR]
    #[arg(long, value_name = "DIR", global = true, help_heading = "Global options")]
    pub data_dir: Option<PathBuf>,

    /// Use the Skilltree at this address, with the key from `login` or else SKILL_TREE_TOKEN
    #[arg(long, value_name = "URL", global = true, help_heading = "Global options")]
    pub server: Option<String>,

    /// Print the result as JSON
    #[arg(long, global = true, help_heading = "Global options")]
    pub json: bool,
}

impl Cli {
    /// Parses this process's arguments, and exits with status 2 on misuse.
    pub fn from_process() -> Self {
        let matches = with_grouped_commands(Self::command()).get_matches();
        let cli = Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        if cli.command.is_some() && (cli.stdio || cli.serve != ServeArguments::default()) {
            let message = "--stdio takes no command, and --host, --port and --no-open go after one";
            Self::command().error(clap::error::ErrorKind::ArgumentConflict, message).exit();
        }
        if cli.scripts.allow_scripts && (cli.command.is_some() || cli.server.is_some()) {
            let message = "--allow-scripts goes after `serve` or `folder`, or with --stdio on this machine's library";
            Self::command().error(clap::error::ErrorKind::ArgumentConflict, message).exit();
        }
        let uses_library = cli.stdio || matches!(cli.command, Some(Command::Library(_) | Command::Setup(_)));
        if cli.server.is_some() && (!uses_library || cli.profile.is_some() || cli.project.is_some()) {
            let message =
                "--server goes with a command such as `list`, or with --stdio alone; the key decides the profile";
            Self::command().error(clap::error::ErrorKind::ArgumentConflict, message).exit();
        }
        cli
    }

    /// If the command is the prompt hook, answers it and returns true. The process must then exit with success.
    pub fn answer_prompt_hook(&self) -> bool {
        let Some(Command::Library(LibraryCommand::Agents(AgentCommand::PromptHook(arguments)))) = &self.command else {
            return false;
        };
        answer_prompt_hook(self.data_dir.clone(), self.server.clone(), arguments.clone());
        true
    }

    pub fn completions(shell: Shell) -> String {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Self::command(), "skilltree", &mut script);
        String::from_utf8_lossy(&script).into_owned()
    }
}

impl Command {
    /// Whether it makes an agent start Skilltree, which then has no key but the one that `login` keeps.
    pub fn connects_agents(&self) -> bool {
        match self {
            Self::Setup(arguments) => arguments.connects(),
            Self::Library(LibraryCommand::Agents(AgentCommand::Connect(arguments))) => arguments.connects(),
            _ => false,
        }
    }
}

impl LibraryCommand {
    pub fn is_route(&self) -> bool {
        matches!(self, Self::Routing(RoutingCommand::Route { .. }))
    }
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Import your agents' skills, connect the agents, and put the skills on demand
    ///
    /// It shows its plan first, and never moves or edits a skill. `--undo` takes it back, even if the library is gone.
    Setup(SetupArguments),
    /// Keep your key for a team's server
    ///
    /// It asks for the key, or takes it from SKILL_TREE_TOKEN or standard input. The key is kept in a file that only
    /// you can read, and is sent to this address alone.
    Login {
        /// The server's address, such as https://skills.example.com
        #[arg(value_name = "URL")]
        address: String,
    },
    /// Forget your key for a team's server, and disconnect your agents from it
    Logout {
        /// The server's address [default: the only one that you are logged in to]
        #[arg(value_name = "URL")]
        address: Option<String>,
    },
    /// Serve the website, /mcp and /healthz
    Serve {
        #[command(flatten)]
        serve: ServeArguments,
        #[command(flatten)]
        scripts: ScriptArguments,
    },
    /// Serve a folder of skills in place, with a tool for each, as Skillz does
    Folder(FolderArguments),
    /// Try the examples in a temporary library, without touching your own
    Demo(DemoArguments),
    /// Open the running website, signed in
    Open {
        /// Only print the one-time link
        #[arg(long)]
        no_open: bool,
    },
    #[command(flatten)]
    Library(LibraryCommand),
    /// Keep the whole library in one file, and bring it back
    #[command(subcommand)]
    Backup(BackupCommand),
    /// Check the database, the files' hashes, the index, the model, the agents and the backups
    ///
    /// A damaged index is rebuilt. Exits with 1 if there is a fault; a warning alone is none.
    Doctor,
    /// Print the completions for a shell
    Completions {
        /// Save the output where this shell looks for completions
        shell: Shell,
    },
}

#[derive(Debug, Default, PartialEq, Args)]
pub struct ServeArguments {
    /// The address to listen on [default: 127.0.0.1]
    #[arg(long)]
    pub host: Option<String>,
    /// The port to listen on; 0 picks a free one [default: 4783]
    #[arg(long)]
    pub port: Option<u16>,
    /// Do not open a browser
    #[arg(long)]
    pub no_open: bool,
}

#[derive(Debug, Args)]
pub struct DemoArguments {
    /// The port to listen on; 0 picks a free one
    #[arg(long, default_value_t = 4784)]
    pub port: u16,
    /// Do not open a browser
    #[arg(long)]
    pub no_open: bool,
}

#[derive(Debug, Subcommand)]
pub enum LibraryCommand {
    #[command(flatten)]
    Sources(SourceCommand),
    /// List skills, or search them by keywords
    #[command(alias = "search", alias = "find", alias = "ls")]
    List {
        /// Keywords; the best matches come first
        query: Vec<String>,
        #[command(flatten)]
        filter: ScopeArgument,
        /// Only this category
        #[arg(long)]
        category: Option<String>,
        /// At most this many
        #[arg(long)]
        limit: Option<usize>,
        /// List the archived skills instead
        #[arg(long, conflicts_with_all = ["query", "scope", "category", "limit"])]
        archived: bool,
    },
    /// Draw the library as category, branch and skill
    Tree {
        /// A category or branch, such as build/testing
        node: Option<String>,
        #[command(flatten)]
        filter: ScopeArgument,
        /// How many levels to draw
        #[arg(long)]
        depth: Option<usize>,
    },
    /// Print a skill's details, files and instructions
    Show {
        /// A skill's id, with the first digits of a revision if not the current one
        #[arg(value_name = "ID[@REV]")]
        skill: SkillRef,
    },
    #[command(flatten)]
    Editing(EditCommand),
    /// Delete skills for good, with their history and their installed copies
    ///
    /// It first says which workflows, grants and copies that affects. Their sources do not bring them back. To keep a
    /// skill's history, use `archive`.
    #[command(alias = "rm")]
    Remove(RemoveArguments),
    #[command(flatten)]
    Routing(RoutingCommand),
    #[command(flatten)]
    Activity(ActivityCommand),
    /// Show which skills each agent used, how often and when
    ///
    /// Transcripts are read only after --transcripts. Skilltree keeps which skill was used when. It keeps no prompt
    /// unless you pick it, and sends none anywhere.
    Usage(UsageArguments),
    #[command(flatten)]
    Revisions(RevisionCommand),
    #[command(flatten)]
    Agents(AgentCommand),
    #[command(flatten)]
    Check(CheckCommand),
    #[command(flatten)]
    Placement(PlacementCommand),
    /// Design, generate and run chains of skills
    #[command(subcommand)]
    Workflow(WorkflowCommand),
    /// Show or archive the built-in examples
    Examples {
        /// Whether they are shown
        switch: Switch,
    },
    /// Decide which skills agents get, and what they may do
    #[command(subcommand)]
    Profile(ProfileCommand),
    /// Manage named groups of skills, for profiles to grant
    #[command(subcommand)]
    Bundle(BundleCommand),
    /// Review or withdraw proposed changes
    #[command(subcommand)]
    Proposal(ProposalCommand),
    /// Manage the keys of teammates, and of agents that connect over HTTP
    #[command(subcommand)]
    Key(KeyCommand),
    /// Write the skills as plain folders that import back to the same tree, or as a plugin marketplace
    Export(ExportArguments),
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Switch {
    On,
    Off,
}
