//! The commands that review proposals.

use clap::Subcommand;
use skilltree_model::operations::{
    AcceptProposal, ListSkillProposals, RejectProposal, ReviewProposal, WithdrawProposal,
};
use skilltree_model::{Placement, Proposal, ProposalReview, Result, count_of};
use skilltree_review::with_invisible_shown;

use crate::Output;
use crate::backend::Backend;
use crate::render::{conflicts, finding, table};
use crate::revisions::{render_diff, show_published};

#[derive(Debug, Subcommand)]
pub enum ProposalCommand {
    /// List the proposals that have not been decided
    List {
        /// Also those that were accepted, rejected or withdrawn
        #[arg(long)]
        all: bool,
    },
    /// Print a proposal with its serious findings, what accepting it would do, and its diff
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
    /// Take back a proposal of your own
    Withdraw {
        /// The proposal's id, as `proposal list` shows it
        id: String,
    },
}

pub async fn run(backend: &impl Backend, command: ProposalCommand, output: Output) -> Result<()> {
    match command {
        ProposalCommand::List { all } => {
            show_list(output, backend.call(ListSkillProposals::default()).await?.proposals, all)
        }
        ProposalCommand::Show { id } => {
            output.show(&backend.call(ReviewProposal { id }).await?, |review| render(review, backend.server()))
        }
        ProposalCommand::Accept { id } => show_published(output, &backend.call(AcceptProposal { id }).await?),
        ProposalCommand::Reject { id, message } => {
            let proposal = backend.call(RejectProposal { id, reply: message.unwrap_or_default() }).await?;
            output.show(&proposal, |proposal| format!("Rejected proposal {}.", proposal.id))
        }
        ProposalCommand::Withdraw { id } => {
            output.show(&backend.call(WithdrawProposal { id }).await?, |it| format!("Withdrew proposal {}.", it.id))
        }
    }
}

fn render(ProposalReview { proposal, diff, effects }: &ProposalReview, server: Option<&str>) -> String {
    let mut lines = vec![row(proposal).join("  ")];
    lines.extend(proposal.findings.iter().map(|it| format!("  {}", finding(it))));
    let effects = effects.iter().flat_map(|effects| effects.in_words(Placement::branch_id));
    lines.extend(effects.map(|it| format!("  if accepted, {it}")));
    if proposal.is_returned() {
        let overlaps = conflicts(&proposal.conflicts);
        lines.push(format!("It overlaps with newer work, so it cannot be accepted:\n{overlaps}"));
        let server = server.map(|server| format!(" --server {server}")).unwrap_or_default();
        let edit = format!("skilltree{server} edit {} --proposal {}", proposal.skill_id, proposal.id);
        lines.push(format!("Its author can fix it with `{edit}`."));
    }
    format!("{}\n\n{}", lines.join("\n"), with_invisible_shown(&render_diff(diff)))
}

fn show_list(output: Output, mut proposals: Vec<Proposal>, all: bool) -> Result<()> {
    proposals.retain(|proposal| all || !proposal.status.is_decided());
    if proposals.is_empty() {
        output.remark("No proposal is waiting.");
    }
    output.show(&proposals, |proposals| table(proposals.iter().map(row)))
}

fn row(proposal: &Proposal) -> [String; 5] {
    let Proposal { id, skill_id, revision, author, message, decided_by, reply, .. } = proposal;
    let decider = if decided_by.is_empty() { "the owner" } else { decided_by };
    let words = if reply.is_empty() { message.clone() } else { format!("{message} ({decider}: {reply})") };
    let is_new = proposal.base.is_none() && !proposal.status.is_decided();
    let status = format!("{}{}", proposal.status_in_words(), if is_new { ", new skill" } else { "" });
    let status = match proposal.findings.len() {
        0 => status,
        count => format!("{status}, {}", count_of(count, "serious finding")),
    };
    [id.clone(), status, format!("{skill_id}@{}", revision.short()), author.clone(), words]
}
