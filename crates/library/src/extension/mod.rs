//! Skills as the MCP skills extension and prompts serve them.

mod fitness;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use skilltree_bundle::frontmatter_json;
use skilltree_model::{
    BundlePath, Error, EventDetail, NativePage, NativeSkill, Result, RevisionId, SkillId, SkillState, SkillSummary,
};

pub(crate) use self::fitness::judge;
use crate::core::store::{SkillRecord, Store};
use crate::core::{Caller, Core, LiveCatalog};

/// A page looks at this many skills, fit or not, so its cost does not depend on the library's size.
const PAGE_SKILLS: usize = 100;
/// A page ends early once it lists this many files.
const PAGE_FILES: usize = 2_000;
/// Clients fetch every page of prompts and resources for their menus, so a larger library lists no skill there.
const MENU_SKILLS: usize = 50;
const REMEMBERED_SKILLS: usize = 512;

type Verdicts = HashMap<(SkillId, RevisionId), Option<Arc<NativeSkill>>>;

/// Serves the skills that are fit for the MCP skills extension.
#[derive(Clone)]
pub struct Extension {
    store: Arc<Store>,
    catalog: LiveCatalog,
    verdicts: Arc<Mutex<Verdicts>>,
}

impl Extension {
    pub(crate) fn new(core: &Core) -> Self {
        Self { store: core.store.clone(), catalog: core.catalog.clone(), verdicts: Arc::default() }
    }

    /// The fit skills that follow an id. A page may be empty and still have a next.
    pub async fn native_skills(&self, caller: &Caller, after: Option<&SkillId>) -> Result<NativePage> {
        let view = self.catalog.browsing(&caller.visibility).await?;
        let mut rest = &view.skills()[view.skills().partition_point(|skill| Some(&skill.summary.id) <= after)..];
        let (mut page, mut files) = (NativePage::default(), 0);
        for record in rest.iter().take(PAGE_SKILLS) {
            if let Some(skill) = self.if_fit(record).await? {
                files += skill.files.len();
                page.skills.push(NativeSkill::clone(&skill));
            }
            rest = &rest[1..];
            page.next = (!rest.is_empty()).then(|| record.summary.id.clone());
            if files >= PAGE_FILES {
                break;
            }
        }
        Ok(page)
    }

    /// One fit skill. Nothing is recorded.
    pub async fn native_skill(&self, caller: &Caller, id: &SkillId) -> Result<Arc<NativeSkill>> {
        self.require_fit(&self.store.find(&caller.visibility, id).await?).await
    }

    /// A file of a fit skill, byte for byte. Reading the instructions records a handoff.
    pub async fn native_file(&self, caller: &Caller, id: &SkillId, path: &BundlePath) -> Result<Vec<u8>> {
        let record = self.store.find(&caller.visibility, id).await?;
        let skill = self.require_fit(&record).await?;
        let file = skill.files.iter().find(|file| file.path == *path).ok_or_else(|| {
            Error::not_found(format!("file `{path}` in `{id}`"), "use a URI from the skill's `resources`")
        })?;
        let bytes = self.store.read_file(file, 0..file.bytes).await?;
        if path.is_instructions() {
            let handoff = EventDetail::Handoff { revision: record.summary.revision };
            self.store.record(caller, Some(record.key), handoff).await?;
        }
        Ok(bytes)
    }

    /// The fit skills, or none if there are too many for a menu.
    pub async fn resource_skills(&self, caller: &Caller) -> Result<Vec<NativeSkill>> {
        let view = self.catalog.browsing(&caller.visibility).await?;
        let mut offered = Vec::new();
        if view.len() <= MENU_SKILLS {
            for record in view.skills() {
                offered.extend(self.if_fit(record).await?.as_deref().cloned());
            }
        }
        Ok(offered)
    }

    /// The skills to offer as commands: those that a person may start, or none if there are too many for a menu.
    pub async fn prompt_skills(&self, caller: &Caller) -> Result<Vec<SkillSummary>> {
        let view = self.catalog.browsing(&caller.visibility).await?;
        let mut offered = Vec::new();
        if view.len() > MENU_SKILLS {
            return Ok(offered);
        }
        for SkillRecord { summary, .. } in view.skills().iter().map(|skill| &**skill) {
            let fields = frontmatter_json(&self.store.revision(&summary.revision).await?.instructions);
            if !fields.is_ok_and(|fields| fields.get("user-invocable").is_some_and(|value| *value == false)) {
                offered.push(summary.clone());
            }
        }
        Ok(offered)
    }

    fn verdicts(&self) -> MutexGuard<'_, Verdicts> {
        self.verdicts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn require_fit(&self, record: &SkillRecord) -> Result<Arc<NativeSkill>> {
        let id = &record.summary.id;
        if record.summary.is_workflow {
            return Err(Error::invalid(format!("`{id}` is a workflow"), "start it with the start_run tool"));
        }
        self.if_fit(record).await?.ok_or_else(|| {
            let hint = format!("load it with the get_skill tool; `skilltree check {id}` says why it is unfit");
            Error::invalid(format!("`{id}` is unfit for the skills extension"), hint)
        })
    }

    async fn if_fit(&self, SkillRecord { summary, .. }: &SkillRecord) -> Result<Option<Arc<NativeSkill>>> {
        // A host would follow a workflow's package without the skills that it needs, and past the server's gates.
        if summary.state != SkillState::Active || summary.is_workflow {
            return Ok(None);
        }
        let key = (summary.id.clone(), summary.revision.clone());
        if let Some(verdict) = self.verdicts().get(&key) {
            return Ok(verdict.clone());
        }
        let revision = self.store.revision(&summary.revision).await?;
        let verdict = fitness::judge(&summary.id, &revision.instructions, &revision.files).ok().map(Arc::new);
        let mut verdicts = self.verdicts();
        if verdicts.len() >= REMEMBERED_SKILLS {
            verdicts.clear();
        }
        verdicts.insert(key, verdict.clone());
        Ok(verdict)
    }
}
