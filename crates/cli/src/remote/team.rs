//! A server as the library sees it when it installs the team's skills.

use std::path::Path;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use skilltree_agents::Logins;
use skilltree_library::Team;
use skilltree_model::operations::{GetMembership, GetTeamSkills, ListSkills, SaveEdit};
use skilltree_model::{Draft, FileInfo, MergeOutcome, Name, Result, SkillId, SkillRef, TeamSkill};

use super::connection::Connection;

/// A file that cannot be read gives none. `status` and `--server` say what is wrong with it.
pub fn find_logins(data_dir: &Path) -> Vec<Arc<dyn Team>> {
    let keys = Logins::read(data_dir).unwrap_or_default().keys.into_iter();
    keys.filter_map(|(address, key)| Some(Arc::new(Connection::new(&address, key.into()).ok()?) as _)).collect()
}

impl Team for Connection {
    fn address(&self) -> &str {
        self.address()
    }

    fn grant(&self) -> BoxFuture<'_, Result<(Option<Name>, Vec<SkillId>)>> {
        Box::pin(async {
            let (membership, page) =
                tokio::try_join!(self.request(GetMembership {}), self.request(ListSkills::default()))?;
            let ids = page.skills.into_iter().filter(|skill| !skill.is_workflow).map(|skill| skill.id);
            Ok((membership.identity.profile, ids.collect()))
        })
    }

    fn skills(&self, wanted: Vec<SkillRef>) -> BoxFuture<'_, Result<Vec<Result<TeamSkill>>>> {
        Box::pin(async move {
            let mut found = Vec::new();
            for skills in wanted.chunks(GetTeamSkills::MOST_SKILLS) {
                found.extend(self.request(GetTeamSkills { skills: skills.to_vec() }).await?);
            }
            Ok(found)
        })
    }

    fn read<'a>(&'a self, skill: &'a SkillRef, file: &'a FileInfo, offset: u64) -> BoxFuture<'a, Result<Vec<u8>>> {
        self.file_bytes(skill, file, offset).boxed()
    }

    fn save_edit(&self, draft: Draft) -> BoxFuture<'_, Result<MergeOutcome>> {
        self.request(SaveEdit { draft }).boxed()
    }
}
