//! What ties a library's skills to their sources, so that importing its export after a restore cuts none of them off.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, ErrorKind};
use std::path::Path;

use serde::{Deserialize, Serialize};
use skilltree_model::{Error, Result, SkillId};

use super::layout::RECOVERY;
use super::{Exports, write_new};
use crate::core::RefusedPlacements;
use crate::core::store::sources::{Lineage, SourceRecord};
use crate::core::store::{Reader, SkillRecord};
use crate::threads::blocking;

#[derive(Serialize, Deserialize)]
pub(crate) struct Recovery {
    /// When the library got its first revision. Unlike its id, that outlasts a restore.
    library: Option<i64>,
    pub sources: Vec<SourceRecord>,
    pub skills: BTreeMap<SkillId, SkillOrigin>,
}

/// What a library knows of a skill beyond its entry in the manifest.
#[derive(Serialize, Deserialize)]
pub(crate) struct SkillOrigin {
    pub name: SkillId,
    pub source: String,
    pub origin: String,
    pub owner_set_scope: bool,
    pub refused: Option<Box<RefusedPlacements>>,
    pub lineage: Option<Lineage>,
}

impl Exports {
    pub(super) async fn export_recovery(&self, skills: Vec<&SkillRecord>, folder: &Path) -> Result<()> {
        let mut lineages = self.store.lineages().await?;
        let tie = |skill: &SkillRecord| {
            let SkillRecord { key, summary, name, source, origin, owner_set_scope, refused, .. } = skill.clone();
            // The other side of a conflict is not exported. The next update brings it again.
            let lineage = lineages.remove(&key).map(|it| Lineage {
                imported: it.base(&summary.revision).clone(),
                pending: None,
                ..it
            });
            (summary.id, SkillOrigin { name, source, origin, owner_set_scope, refused, lineage })
        };
        let recovery = Recovery {
            skills: skills.into_iter().map(tie).collect(),
            library: self.store.first_revision_at().await?,
            sources: self.store.sources().await?,
        };
        write_new(&folder.join(RECOVERY), &serde_json::to_vec(&recovery).map_err(Error::database)?)
    }
}

/// Absent unless the manifest is of an export that this very library made.
pub(crate) async fn own_recovery(reader: &Reader, manifest: &Path) -> Result<Option<Recovery>> {
    let path = manifest.with_file_name(RECOVERY);
    let read = move || match File::open(&path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        file => {
            let read = file.and_then(|file| Ok(serde_json::from_reader(BufReader::new(file))?));
            read.map(Some).map_err(|cause| Error::file(&path, cause))
        }
    };
    let recovery: Option<Recovery> = blocking(read).await?;
    let library = reader.first_revision_at().await?;
    Ok(recovery.filter(|recovery| library.is_some() && recovery.library == library))
}
