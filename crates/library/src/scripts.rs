//! The one operation that runs a skill's code.

use std::path::PathBuf;
use std::sync::Arc;

use skilltree_bundle::package::unpack;
use skilltree_bundle::{SharedFiles, decode, shared_path};
use skilltree_model::{Error, EventDetail, FileInfo, Permission, Result, ScriptCall, ScriptRun, SkillId, shorten};
use skilltree_sandbox::{Policy, Workspace};
use tokio::runtime::Handle;
use tokio::sync::Semaphore;

use crate::config::Scripts;
use crate::core::store::{SkillRecord, Store};
use crate::core::{Caller, Core};
use crate::threads::blocking;

const RUNS_AT_ONCE: usize = 4;
const RECORDED_ARGUMENTS_CHARS: usize = 1_000;

/// Runs skills' scripts, if this process was started with leave to.
#[derive(Clone)]
pub struct ScriptRunner {
    store: Arc<Store>,
    data_dir: PathBuf,
    mirrored: Option<PathBuf>,
    turns: Arc<Semaphore>,
    scripts: Scripts,
}

impl ScriptRunner {
    pub(crate) fn new(core: &Core) -> Self {
        Self {
            store: core.store.clone(),
            data_dir: core.config.data_dir.clone(),
            mirrored: core.config.mirrored.clone(),
            turns: Arc::new(Semaphore::new(RUNS_AT_ONCE)),
            scripts: core.config.scripts,
        }
    }

    pub fn may_run_scripts(&self, caller: &Caller) -> bool {
        self.require_scripts(caller).is_ok()
    }

    /// Runs a script of a skill's current revision, in a temporary copy, and records the run.
    pub async fn run_script(&self, caller: &Caller, id: &SkillId, call: ScriptCall) -> Result<ScriptRun> {
        self.require_scripts(caller)?;
        call.check()?;
        let (runner, caller, id, runtime) = (self.clone(), caller.clone(), id.clone(), Handle::current());
        // On a thread of its own, so that a caller who hangs up cannot keep the run out of the activity.
        blocking(move || runtime.block_on(runner.run_in_turn(&caller, &id, call))).await
    }

    fn require_scripts(&self, caller: &Caller) -> Result<()> {
        if self.scripts == Scripts::Off {
            return Err(Error::invalid("scripts are off", "ask the owner to start Skilltree with `--allow-scripts`"));
        }
        // Where the owner started this process for one agent, or for one token, the flag is the permission.
        let is_sole_caller = caller.profile.is_none() && (caller.is_on_stdio() || self.mirrored.is_some());
        if is_sole_caller { Ok(()) } else { caller.require(Permission::Scripts) }
    }

    async fn run_in_turn(&self, caller: &Caller, id: &SkillId, call: ScriptCall) -> Result<ScriptRun> {
        let _turn = self.turns.acquire().await;
        // The wait may have been long.
        let caller = &self.store.renew(caller).await?;
        self.require_scripts(caller)?;
        let skill = self.store.find(&caller.visibility, id).await?;
        let run = self.copy_for(&skill, &call).await?.run(&call, &self.script_policy())?;
        let event = EventDetail::Script {
            revision: skill.summary.revision.clone(),
            path: call.path,
            arguments: shorten(&serde_json::Value::from(call.arguments).to_string(), RECORDED_ARGUMENTS_CHARS),
            end: run.end.clone(),
        };
        self.store.record(caller, Some(skill.key), event).await?;
        Ok(run)
    }

    async fn copy_for(&self, skill: &SkillRecord, call: &ScriptCall) -> Result<Workspace> {
        let files = self.store.manifest(&skill.summary.revision).await?;
        if !files.iter().any(|file| file.path == call.path) {
            let what = format!("file `{}` in `{}`", call.path, skill.summary.id);
            return Err(Error::not_found(what, "use a path from the skill's list of files"));
        }
        let mut workspace = Workspace::new()?;
        let read = async |file: &FileInfo, offset: u64| Ok(self.store.read_piece(file, offset).await?);
        unpack(&skill.summary.revision, &files, &workspace.skill_folder(), &[], read).await?;
        if let Some(shared) = SharedFiles::of(&files) {
            lay_out_shared(&mut workspace, &skill.summary.id, &files, &shared)?;
        }
        Ok(workspace)
    }

    fn script_policy(&self) -> Policy {
        let private: [Option<PathBuf>; 3] = [Some(self.data_dir.clone()), self.mirrored.clone(), std::env::home_dir()];
        Policy {
            private: private.into_iter().flatten().collect(),
            accepts_no_sandbox: self.scripts == Scripts::EvenWithoutSandbox,
        }
    }
}

/// Puts a skill's shared files where its scripts look for them.
fn lay_out_shared(workspace: &mut Workspace, id: &SkillId, files: &[FileInfo], shared: &SharedFiles) -> Result<()> {
    let instructions = files.iter().find(|file| file.path.is_instructions());
    let instructions =
        instructions.and_then(|file| std::fs::read(workspace.skill_folder().join(file.path.as_str())).ok());
    let parent = shared.skill_parent(&decode(instructions.as_deref().unwrap_or_default()).unwrap_or_default());
    let paths = files.iter().filter_map(|file| {
        let (_, path) = shared_path(&file.path).filter(|(depth, _)| *depth == shared.depth())?;
        Some((&file.path, path.parse().ok()?))
    });
    workspace.place_in_plugin(&format!("{parent}/{id}").trim_start_matches('/').parse()?, &paths.collect::<Vec<_>>())
}
