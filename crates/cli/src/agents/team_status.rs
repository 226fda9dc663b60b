//! How the user stands with a team's server.

use serde::Serialize;
use skilltree_model::operations::{GetMembership, ListSkillProposals};
use skilltree_model::{Error, Membership, Permission, Proposal, count_of};

use crate::backend::Backend;
use crate::render::indented;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TeamStatus {
    pub server: String,
    #[serde(flatten)]
    membership: Option<Membership>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
    /// The ids of the proposals that wait for this user's review.
    to_review: Vec<String>,
    /// The ids of their own proposals that conflict with newer work.
    returned: Vec<String>,
}

impl TeamStatus {
    pub async fn ask(backend: &impl Backend) -> Self {
        let server = backend.server().unwrap_or_default().to_owned();
        let (membership, list) =
            tokio::join!(backend.call(GetMembership {}), backend.call(ListSkillProposals::default()));
        let membership = match membership {
            Ok(membership) => membership,
            Err(error) => return Self { server, error: Some(error), ..Self::default() },
        };
        // A key that may neither propose nor review is refused the list.
        let proposals = list.map(|list| list.proposals).unwrap_or_default();
        let ids =
            |is_meant: &dyn Fn(&&Proposal) -> bool| proposals.iter().filter(is_meant).map(|it| it.id.clone()).collect();
        let reviews = membership.identity.may(Permission::Review);
        Self {
            server,
            to_review: ids(&|it| reviews && it.waits_for_review() && !it.is_own),
            returned: ids(&|it| it.is_own && it.is_returned()),
            membership: Some(membership),
            error: None,
        }
    }

    pub fn is_quiet(&self) -> bool {
        self.error.is_none() && self.to_review.is_empty() && self.returned.is_empty()
    }

    pub fn render(&self) -> String {
        let Self { server, membership, error, to_review, returned } = self;
        let mut lines: Vec<String> = error.iter().map(|error| format!("Problem: {}.", error.with_hint())).collect();
        lines.extend(membership.iter().map(|Membership { identity, skills, .. }| {
            format!("You are {}. It gives you {}.", identity.in_words(), count_of(*skills, "skill"))
        }));
        lines.extend((!to_review.is_empty()).then(|| {
            format!(
                "{} to review. See `skilltree --server {server} proposal list`.",
                count_of(to_review.len(), "proposal")
            )
        }));
        lines.extend(returned.iter().map(|id| {
            format!(
                "Your proposal {id} conflicts with newer work. See `skilltree --server {server} proposal show {id}`."
            )
        }));
        format!("The team at {server}\n{}", indented(&lines.join("\n")))
    }
}
