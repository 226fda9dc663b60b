//! Flags that several commands share.

use clap::Args;
use serde::Serialize;
use skilltree_library::Scripts;
use skilltree_model::{Base, Error, Result, ScopeFilter, SkillId};

use crate::output::Output;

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

#[derive(Debug, Args)]
pub struct SomeSkills {
    /// The skills' ids
    #[arg(value_name = "ID", required = true)]
    pub ids: Vec<SkillId>,
    #[command(flatten)]
    expected: ExpectedRevision,
}

impl SomeSkills {
    pub fn at_any_revision(ids: Vec<SkillId>) -> Self {
        Self { ids, expected: ExpectedRevision { expect: None } }
    }

    /// Acts on each skill in turn, and shows what became of it. A failure stops at that skill, and says what was done.
    pub async fn change_each<T: Serialize>(
        self,
        output: Output,
        change: impl AsyncFn(SkillId, Option<Base>) -> Result<T>,
        render: impl Fn(&T) -> String,
    ) -> Result<()> {
        if self.ids.len() > 1 && self.expected.expect.is_some() {
            return Err(Error::invalid(
                "`--expect` is the revision of one skill",
                "leave it out, or name a single skill",
            ));
        }
        let mut results = Vec::new();
        for id in self.ids {
            match change(id, self.expected.expect.clone()).await {
                Ok(result) => results.push(result),
                Err(error) if results.is_empty() => return Err(error),
                Err(error) => return output.show_each(&results, render).and(Err(error)),
            }
        }
        output.show_each(&results, render)
    }
}
