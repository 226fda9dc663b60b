//! Flags that several commands share.

use clap::Args;
use skilltree_library::Scripts;
use skilltree_model::{Base, ScopeFilter};

#[derive(Debug, Args)]
pub struct ScopeArgument {
    /// all, work or personal
    #[arg(long, default_value_t)]
    pub scope: ScopeFilter,
}

#[derive(Clone, Copy, Debug, Args)]
pub struct ScriptArguments {
    /// Let agents run skills' scripts in a sandbox; a key or profile also needs the `scripts` permission
    #[arg(long)]
    pub allow_scripts: bool,
    /// Where there is no sandbox, run scripts anyway, with all your rights
    #[arg(long, requires = "allow_scripts")]
    pub accept_no_sandbox: bool,
}

impl From<ScriptArguments> for Scripts {
    fn from(flags: ScriptArguments) -> Self {
        match (flags.allow_scripts, flags.accept_no_sandbox) {
            (false, _) => Self::Off,
            (true, false) => Self::SandboxedOnly,
            (true, true) => Self::EvenWithoutSandbox,
        }
    }
}

#[derive(Debug, Args)]
pub struct ExpectedRevision {
    /// Refuse unless the skill is still at this revision
    #[arg(long, value_name = "REV")]
    pub expect: Option<Base>,
}
