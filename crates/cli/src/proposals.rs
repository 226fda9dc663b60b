//! The commands that review proposals.

use clap::Subcommand;
use skilltree_model::operations::ListSkillProposals;
use skilltree_model::{Placement, Proposal, Result, count_of};

use crate::Output;
use crate::backend::Backend;
use crate::render::{conflicts, finding, table};
use crate::revisions::{render_diff, show_published};

#[derive(Debug, Subcommand)]
pub enum ProposalCommand {
    /// List the proposals that wait for the owner
    List {
        /// Also those that were accepted or rejected
        #[arg(long)]
        all: bool,
    },
    /// Print a proposal with its serious findings and its diff
    Show {
        /// The proposal's id, as `proposal list` shows it
        id: String,
    },
    /// Make a proposal the skill's current revision
    Accept {
        /// The proposal's id, as `proposal list` shows it
        id: String,
    },
    /// Close a proposal, leaving the skill as it is
    Reject {
        /// The proposal's id, as `proposal list` shows it
        id: String,
        /// Why, for the proposer
        #[arg(long, short)]
        message: Option<String>,
    },
}

pub async fn run(backend: &impl Backend, command: ProposalCommand, output: Output) -> Result<()> {
    match command {
        ProposalCommand::List { all } => {
            show_list(output, backend.call(ListSkillProposals::default()).await?.proposals, all)
        }
        ProposalCommand::Show { id } => {
            let local = backend.local()?;
            let (proposal, diff) = local.owner.review.review_proposal(&id).await?;
            let mut json = serde_json::json!(proposal);
            json["diff"] = serde_json::json!(diff);
            let findings: String = proposal.findings.iter().map(|it| format!("  {}\n", finding(it))).collect();
            let mut warnings = String::new();
            let overlaps = local.owner.review.proposal_conflicts(&id).await?;
            if !overlaps.is_empty() {
                warnings =
                    format!("It overlaps with newer work, so it cannot be accepted:\n{}\n", conflicts(&overlaps));
                json["conflicts"] = serde_json::json!(overlaps);
            } else if !proposal.status.is_decided() {
                let effects = local.owner.review.proposal_effects(&id).await?;
                warnings
                    .extend(effects.in_words(Placement::branch_id).iter().map(|it| format!("  if accepted, {it}\n")));
                json["effects"] = serde_json::json!(effects);
            }
            output
                .show(&json, |_| format!("{}\n{findings}{warnings}\n{}", row(&proposal).join("  "), render_diff(&diff)))
        }
        ProposalCommand::Accept { id } => {
            let local = backend.local()?;
            show_published(output, &local.owner.review.accept_proposal(&id).await?)
        }
        ProposalCommand::Reject { id, message } => {
            let local = backend.local()?;
            let proposal = local.owner.review.reject_proposal(&id, &message.unwrap_or_default()).await?;
            output.show(&proposal, |_| format!("Rejected proposal {id}."))
        }
    }
}

fn show_list(output: Output, mut proposals: Vec<Proposal>, all: bool) -> Result<()> {
    proposals.retain(|proposal| all || !proposal.status.is_decided());
    if proposals.is_empty() {
        output.remark("No proposal is waiting.");
    }
    output.show(&proposals, |proposals| table(proposals.iter().map(row)))
}

fn row(proposal: &Proposal) -> [String; 5] {
    let Proposal { id, skill_id, revision, status, author, message, reply, .. } = proposal;
    let words = if reply.is_empty() { message.clone() } else { format!("{message} (the owner: {reply})") };
    let status = match proposal.findings.len() {
        0 => status.to_string(),
        count => format!("{status}, {}", count_of(count, "serious finding")),
    };
    [id.clone(), status, format!("{skill_id}@{}", revision.short()), author.clone(), words]
}
