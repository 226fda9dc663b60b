//! Every operation that an agent can reach, with who may call it. A new one needs a row here.

use std::time::Duration;

use skilltree_library::Caller;
use skilltree_model::Permission::{Archive, Create, Propose, Review, Run, Scripts, Update};
use skilltree_model::workflow::{Action, Decision, Report, RunQuery, StepOutcome, Tool};
use skilltree_model::*;

use super::Rule::{Anyone, Needs, NeedsOr};
use super::{Operation, Scene};
use crate::support::id;
use crate::writing::draft;

/// These take no caller, since they prove who is calling.
pub const WITHOUT_CALLER: &str = "authenticate sign_in sign_in_with_key resume_session sign_out follow_archive_link";

/// These cannot refuse, so they have tests of their own.
pub const WITHOUT_REFUSAL: &str = "may_run_scripts archive_link";

/// `skill` and `flow` are the skill and the workflow that each operation is asked about.
pub fn operations<'a>(it: &'a Scene, caller: &'a Caller, skill: &'a SkillId, flow: &'a SkillId) -> Vec<Operation<'a>> {
    let (run, task) = (&it.run, "reconcile the accounts");
    let wanted = || SkillRef::from(skill.clone());
    let (edit, path) = (|| draft(skill.as_str(), Some(&it.revision), "More"), BundlePath::instructions);
    let report =
        || AgentReport { skill: skill.clone(), outcome: Outcome::Started, summary: "x".into(), agent: "x".into() };
    let done = || Report {
        step: "a".into(),
        attempt: None,
        outcome: StepOutcome::Failed,
        summary: "x".into(),
        artifacts: Vec::new(),
        branch: None,
    };
    let script = || ScriptCall {
        path: "none.sh".parse().unwrap(),
        arguments: Vec::new(),
        input: String::new(),
        time_limit: Duration::from_secs(1),
    };
    let given =
        || Skill { summary: SkillSummary { id: skill.clone(), ..it.notes.summary.clone() }, ..it.notes.clone() };

    rows! { it.library, caller;
        // Skills
        Anyone: skills.list(&SkillQuery::default());
        Anyone: skills.leaves(&SkillQuery { words: Some("reconcile".into()), ..Default::default() });
        Anyone: skills.tree(&TreeQuery::default());
        Anyone: skills.show(&wanted());
        Anyone: skills.hand_off(&wanted());
        Anyone: skills.hand_off_to(&wanted(), std::future::ready);
        Anyone: skills.read_file(&wanted(), &path(), 0..200);
        Anyone: loading.read_file_or_near_miss(&wanted(), &"skill.txt".parse().unwrap(), 0..200);
        Anyone: skills.resolve_path(&wanted(), "SKILL.md");
        Anyone: loading.mirrored_folder(skill);
        Anyone: extension.native_skills(None);
        Anyone: extension.native_skill(skill);
        Anyone: extension.native_file(skill, &path());
        Anyone: extension.resource_skills();
        Anyone: extension.prompt_skills();
        Anyone: skills.complete_id("", 100);
        Anyone: skills.watch() => |watch| format!("{:?}", watch.caller());
        Needs(Scripts): scripts.run_script(skill, script());

        // Revisions and proposals
        Anyone: revisions.history(skill);
        Anyone: revisions.diff(skill, None, None);
        Anyone: revisions.diff_draft(skill, Draft::default());
        Needs(Create): revisions.publish(draft("fresh", None, "One"));
        Needs(Update): revisions.publish(edit());
        Needs(Update): revisions.restore(skill, it.revision.short(), None);
        Needs(Archive): revisions.archive(skill, Some((&it.revision).into()));
        Needs(Propose): revisions.propose(edit());
        NeedsOr([Update, Propose]): revisions.save_edit(edit());
        Anyone: revisions.catch_up(edit(), &it.revision);
        Anyone: revisions.rebase_draft(skill, edit(), &it.revision);
        Anyone: revisions.diff_entry(skill, 1);
        NeedsOr([Propose, Review]): proposals.proposals();
        NeedsOr([Propose, Review]): proposals.review_proposal(&it.proposal_for(skill));
        Anyone: proposals.count_waiting();
        Needs(Propose): proposals.reopen_proposal(&it.proposal_for(skill));
        Needs(Propose): proposals.withdraw_proposal(&it.proposal_for(skill));
        Needs(Review): proposals.accept_proposal(&it.proposal_for(skill));
        Needs(Review): proposals.reject_proposal(&it.proposal_for(skill), "");
        Anyone: checks.check_skills(None);
        Anyone: checks.check_skills(Some(&wanted()));

        // Routing
        Anyone: routing.route(&RouteRequest { query: task.into(), ..Default::default() });
        Anyone: routing.route_after(&RouteRequest { query: task.into(), ..Default::default() }, async { Ok(()) });
        Anyone: routing.recommend(&RecommendRequest { task: task.into(), ..Default::default() });
        Anyone: routing.suggestions(&format!("{task} with ${skill}"));

        // Loading
        Anyone: activity.note_client();
        Anyone: loading.skill_written_as(&format!("plugin:{skill}"));
        Anyone: loading.file_written_as(&id("notes").into(), &format!("../{skill}/SKILL.md"));
        Anyone: loading.team_skill(&wanted());
        Anyone: loading.layout(&given());
        Anyone: loading.write_folder(&given());
        Anyone: loading.instructions_for_archive(&given());
        Anyone: loading.unserved(vec![wanted()]) => |unserved| unserved.len().to_string();

        // Workflows and runs
        Anyone: workflows.workflows();
        Anyone: workflows.workflows_using(skill);
        Anyone: workflows.workflow(&flow.clone().into());
        Anyone: workflows.workflow_package(flow);
        Needs(Run): workflows.start_run(flow, "", Some(Tool::Claude));
        Needs(Run): workflows.runs(&RunQuery::default());
        Needs(Run): workflows.run_detail(run, None);
        Needs(Run): workflows.next_step(run, Tool::Claude, false);
        Needs(Run): workflows.report_step(run, &done());
        Needs(Run): workflows.step_report(run, "a");
        Needs(Run): workflows.decide_run(run, &Decision { action: Action::Retry, step: None, note: String::new() });

        // Activity
        Anyone: activity.report(report());
        Anyone: activity.activity(&ActivityQuery::default());
        Anyone: activity.search_activity(&ActivitySearch { agent: Some("owner".into()), ..Default::default() });
        Anyone: activity.threads(&ActivitySearch::default());
        Anyone: activity.event("1");

        // Access
        Anyone: authentication.renew();
        Anyone: authentication.restrict(&READER_PROFILE.parse().unwrap()) => |_| String::new();
    }
}
