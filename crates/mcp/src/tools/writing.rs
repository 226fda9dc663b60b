//! The tools that read a skill's history, add to it, or run its scripts.

use std::time::Duration;

use skilltree_library::{Caller, Library};
use skilltree_model::operations::*;
use skilltree_model::{
    BundlePath, Diff, Draft, DraftFile, Error, FileContent, History, Intent, Proposal, Proposed, Published, Result,
    SCRIPT_DEFAULT_SECONDS, ScriptCall, ScriptRun, SkillSummary,
};

use super::handler::Handler;
use crate::paging::{Paged, page_of, to_json};
use crate::replies::ToolReply;
use crate::session::Session;

impl Handler for GetSkillHistory {
    async fn run(self, library: &Library, caller: &Caller) -> Result<History> {
        library.revisions.history(caller, &self.id).await
    }

    async fn reply(self, Session { library, caller, page_bytes, .. }: &Session) -> Result<ToolReply> {
        let (cursor, mut page) = (self.cursor, self.run(library, caller).await?);
        Ok(ToolReply::of(&Paged { next_cursor: page_of(&mut page.entries, cursor, *page_bytes), page }))
    }
}

impl Handler for DiffSkill {
    async fn run(self, library: &Library, caller: &Caller) -> Result<Diff> {
        library.revisions.diff(caller, &self.id, self.from.as_deref(), self.to.as_deref()).await
    }

    async fn reply(self, Session { library, caller, page_bytes, .. }: &Session) -> Result<ToolReply> {
        let (cursor, mut page) = (self.cursor, self.run(library, caller).await?);
        for file in page.files.iter_mut().filter(|file| to_json(file).len() > *page_bytes) {
            file.patch.clear();
            file.notes.push("the patch is too long for a page; read both revisions with get_skill_file".to_owned());
        }
        Ok(ToolReply::of(&Paged { next_cursor: page_of(&mut page.files, cursor, *page_bytes), page }))
    }
}

impl Handler for PublishSkill {
    async fn run(self, library: &Library, caller: &Caller) -> Result<Published> {
        let Self { id, expected_revision: base, files, remove, replace, message } = self;
        library.revisions.publish(caller, draft(Intent { id, base, message }, files, remove, replace)?).await
    }
}

impl Handler for ProposeSkillUpdate {
    async fn run(self, library: &Library, caller: &Caller) -> Result<Proposed> {
        let Self { id, expected_revision: base, files, remove, replace, message } = self;
        library.revisions.propose(caller, draft(Intent { id, base, message }, files, remove, replace)?).await
    }
}

fn draft(intent: Intent, files: Vec<SentFile>, remove: Vec<BundlePath>, is_whole: bool) -> Result<Draft> {
    if files.is_empty() && remove.is_empty() {
        return Err(Error::invalid("`files` is missing or empty", "send each changed file as {path, content}"));
    }
    let file = |SentFile { path, content, encoding, executable }| {
        let content = content.map(|content| FileContent::encoded(content, encoding.as_deref().unwrap_or_default()));
        Ok(DraftFile { path, from: None, content: content.transpose()?, executable })
    };
    Ok(Draft { intent, files: files.into_iter().map(file).collect::<Result<_>>()?, remove, is_whole })
}

impl Handler for RestoreSkill {
    async fn run(self, library: &Library, caller: &Caller) -> Result<Published> {
        library.revisions.restore(caller, &self.id, &self.revision, self.expected_revision).await
    }
}

impl Handler for ArchiveSkill {
    async fn run(self, library: &Library, caller: &Caller) -> Result<SkillSummary> {
        library.revisions.archive(caller, &self.id, self.expected_revision).await
    }
}

impl Handler for ListSkillProposals {
    async fn run(self, library: &Library, caller: &Caller) -> Result<ProposalList> {
        Ok(ProposalList { proposals: library.proposals.proposals(caller).await? })
    }

    async fn reply(self, Session { library, caller, page_bytes, .. }: &Session) -> Result<ToolReply> {
        let (cursor, mut page) = (self.cursor, self.run(library, caller).await?);
        Ok(ToolReply::of(&Paged { next_cursor: page_of(&mut page.proposals, cursor, *page_bytes), page }))
    }
}

impl Handler for WithdrawProposal {
    async fn run(self, library: &Library, caller: &Caller) -> Result<Proposal> {
        library.proposals.withdraw_proposal(caller, &self.id).await
    }
}

impl Handler for RunSkillScript {
    async fn run(self, library: &Library, caller: &Caller) -> Result<ScriptRun> {
        let call = ScriptCall {
            path: library.skills.resolve_path(caller, &self.id.clone().into(), &self.path).await?,
            arguments: self.args,
            input: self.stdin.unwrap_or_default(),
            time_limit: Duration::from_secs(self.timeout_seconds.unwrap_or(SCRIPT_DEFAULT_SECONDS)),
        };
        library.scripts.run_script(caller, &self.id, call).await
    }
}
