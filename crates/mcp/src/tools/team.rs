//! The operations of a teammate's commands, hook and bridge.

use skilltree_library::{Caller, Library};
use skilltree_model::operations::*;
use skilltree_model::{
    Candidate, Draft, Error, Layout, Membership, MergeOutcome, Proposal, ProposalReview, Published, ReopenedProposal,
    Result, SkillCheck, SkillQuery, TeamSkill,
};

use super::handler::Handler;

impl Handler for GetMembership {
    async fn run(self, library: &Library, caller: &Caller) -> Result<Membership> {
        let skills = library.skills.list(caller, &SkillQuery { limit: Some(1), ..Default::default() }).await?.total;
        Ok(Membership { identity: caller.identity(), library_id: library.id().to_owned(), skills })
    }
}

impl Handler for SuggestSkills {
    async fn run(self, library: &Library, caller: &Caller) -> Result<Vec<Candidate>> {
        library.routing.suggestions(caller, &self.prompt).await
    }
}

impl Handler for GetLayout {
    async fn run(self, library: &Library, caller: &Caller) -> Result<Layout> {
        library.loading.layout(caller, &library.skills.show(caller, &self.id.into()).await?).await
    }
}

impl Handler for GetTeamSkills {
    async fn run(self, library: &Library, caller: &Caller) -> Result<Vec<Result<TeamSkill>>> {
        if self.skills.len() > Self::MOST_SKILLS {
            return Err(Error::too_large("the list of skills", Self::MOST_SKILLS.to_string()));
        }
        let mut skills = Vec::new();
        for wanted in &self.skills {
            skills.push(library.loading.team_skill(caller, wanted).await);
        }
        Ok(skills)
    }
}

impl Handler for CheckSkills {
    async fn run(self, library: &Library, caller: &Caller) -> Result<Vec<SkillCheck>> {
        library.checks.check_skills(caller, self.skill.as_ref()).await
    }
}

impl Handler for SaveEdit {
    async fn run(self, library: &Library, caller: &Caller) -> Result<MergeOutcome> {
        library.revisions.save_edit(caller, self.draft).await
    }
}

impl Handler for CatchUpEdit {
    async fn run(self, library: &Library, caller: &Caller) -> Result<Draft> {
        library.revisions.catch_up(caller, self.draft, &self.current).await
    }
}

impl Handler for ReviewProposal {
    async fn run(self, library: &Library, caller: &Caller) -> Result<ProposalReview> {
        library.proposals.review_proposal(caller, &self.id).await
    }
}

impl Handler for AcceptProposal {
    async fn run(self, library: &Library, caller: &Caller) -> Result<Published> {
        library.proposals.accept_proposal(caller, &self.id).await
    }
}

impl Handler for RejectProposal {
    async fn run(self, library: &Library, caller: &Caller) -> Result<Proposal> {
        library.proposals.reject_proposal(caller, &self.id, &self.reply).await
    }
}

impl Handler for ReopenProposal {
    async fn run(self, library: &Library, caller: &Caller) -> Result<ReopenedProposal> {
        library.proposals.reopen_proposal(caller, &self.id).await
    }
}
