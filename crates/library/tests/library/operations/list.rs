//! Every public operation of `Library`, with who may call it. A new one needs a row here.

use std::time::Duration;

use skilltree_library::{Caller, Clearing, GenerateRequest, ImportOptions, ImportRequest, Place, Survey};
use skilltree_model::Permission::{Archive, Create, Propose, Run, Scripts, Update};
use skilltree_model::health::WhyRequest;
use skilltree_model::workflow::{Action, Decision, Report, RunQuery, Save, StepOutcome, Tool, Whereabouts};
use skilltree_model::*;

use super::Rule::{Anyone, Needs, Owner};
use super::{Operation, Scene, machine};
use crate::support::id;
use crate::writing::{draft, profile};

/// These take no caller: they open the library, prove who is calling, or are a process's own upkeep.
pub const WITHOUT_CALLER: &str = "
    open close closing changes subscribe id check_health check_recording outage warm_up mirror_change add_example_workflows
    authenticate sign_in resume_session sign_out
    follow_archive_link embed embed_if_quick is_embedded keep_picking_up
    keep_embedding keep_expiring_activity keep_following_purges keep_health_current watch_sources";

/// These cannot refuse, so a test of their own checks what they tell an agent.
pub const WITHOUT_REFUSAL: &str = "may_run_scripts tests_broken_by archive_link keep_tidying_folders";

/// `skill` and `flow` are the skill and the workflow that each operation is asked about.
pub fn operations<'a>(it: &'a Scene, caller: &'a Caller, skill: &'a SkillId, flow: &'a SkillId) -> Vec<Operation<'a>> {
    let (run, task, name) = (&it.run, "reconcile the accounts", || "team".parse::<Name>().unwrap());
    let (wanted, pair) = (|| SkillRef::from(skill.clone()), || [skill.clone(), id("notes")]);
    let (edit, path) = (|| draft(skill.as_str(), Some(&it.revision), "More"), BundlePath::instructions);
    let (folder, place) = (|| it.path("empty"), || Place::global(&machine(it)));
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
    let connecting = || ConnectRequest {
        agent: Agent::ALL[0],
        profile: ProfileChoice::Keep,
        hook: false,
        undo: false,
        dry_run: true,
    };
    let given =
        || Skill { summary: SkillSummary { id: skill.clone(), ..it.notes.summary.clone() }, ..it.notes.clone() };
    let generating = || GenerateRequest { name: flow.clone(), tools: vec![Tool::Claude], base: None, dry_run: true };
    let (importing, options) = (move || ImportRequest::Typed(vec![folder()]), ImportOptions::default);

    rows! { it.library, caller;
        // Skills
        Anyone: list(&SkillQuery::default());
        Anyone: leaves(&SkillQuery { words: Some("reconcile".into()), ..Default::default() });
        Anyone: tree(&TreeQuery::default());
        Anyone: show(&wanted());
        Anyone: hand_off(&wanted());
        Anyone: read_file(&wanted(), &path(), 0..200);
        Anyone: read_file_or_near_miss(&wanted(), &"skill.txt".parse().unwrap(), 0..200);
        Anyone: resolve_path(&wanted(), "SKILL.md");
        Anyone: mirrored_folder(skill);
        Anyone: native_skills(None);
        Anyone: native_skill(skill);
        Anyone: native_file(skill, &path());
        Anyone: resource_skills();
        Anyone: prompt_skills();
        Anyone: complete_id("", 100);
        Anyone: watch() => |watch| format!("{:?}", watch.caller());
        Needs(Scripts): run_script(skill, script());
        Owner: read_listed_file(&it.notes.files[0], 0..1);
        Owner: mirror();
        Owner: set_examples(false);

        // Revisions and proposals
        Anyone: history(skill);
        Anyone: diff(skill, None, None);
        Anyone: diff_draft(skill, Draft::default());
        Needs(Create): publish(draft("fresh", None, "One"));
        Needs(Update): publish(edit());
        Needs(Update): restore(skill, it.revision.short(), None);
        Needs(Archive): archive(skill, Some((&it.revision).into()));
        Needs(Propose): propose(edit());
        Needs(Propose): proposals();
        Owner: publish_folder(Intent::default(), &folder());
        Owner: propose_folder(Intent::default(), &folder());
        Owner: count_undecided_proposals();
        Owner: review_proposal("any");
        Owner: accept_proposal("any");
        Owner: reject_proposal("any", "");
        Owner: unarchive(skill, None);
        Owner: archived();
        Owner: purge(skill, "0000");
        Owner: allow_purged("0000");

        // Routing
        Anyone: route(&RouteRequest { query: task.into(), ..Default::default() });
        Anyone: recommend(&RecommendRequest { task: task.into(), ..Default::default() });
        Anyone: suggestions(&format!("{task} with ${skill}"));
        Owner: why(&WhyRequest { task: task.into(), ..Default::default() });
        Owner: evaluate(Vec::new(), ScopeFilter::All, false, &|_| {});
        Owner: teaching(None);
        Owner: set_routing_notes(skill, "Notes");
        Owner: add_example_task(skill, task);
        Owner: correct_route("1", skill);
        Owner: remove_example_task("any");
        Owner: meaning_setup();
        Owner: jev_setup();
        Owner: save_provider("typesafe", "key".into());
        Owner: forget_provider();

        // The tree
        Owner: move_skill(skill, "build", None);
        Owner: subjects();
        Owner: add_subject("garden", None);
        Owner: rename_subject("garden", "Yard");
        Owner: remove_subject("garden");

        // Health
        Anyone: check(&wanted());
        Anyone: check_all();
        Owner: similar_skills(skill);
        Owner: check_path(&folder());
        Owner: survey();
        Owner: whole_survey(&|_| {});
        Owner: overlaps(&Survey::default());
        Owner: overlaps_of(skill);
        Owner: keep_both(&pair(), true);
        Owner: kept_pairs();
        Owner: diff_skills(&pair());
        Owner: held();
        Owner: hold(skill, Some((&it.revision).into()));
        Owner: approve(skill, None);
        Owner: add_trigger_test(skill, task, true);
        Owner: remove_trigger_test("any");
        Owner: trigger_results(None);
        Owner: library_use(0);

        // Imports, exports and backups
        Owner: import(&[folder()], &options(), &|_| {});
        Owner: run_import(&importing(), &options(), &|_| {});
        Owner: start_import(importing(), options());
        Owner: confirm_import("any");
        Owner: import_job("any");
        Owner: conflicts();
        Owner: settle_conflict(skill, Side::ALL[0]);
        Owner: sources();
        Owner: forget_source("any");
        Owner: watch_source("any", true);
        Owner: scan(&machine(it), None);
        Owner: export(&it.path("exported"), &|_| {});
        Owner: create_backup(&it.path("library.backup"));

        // Agents on this machine
        Anyone: note_client();
        Owner: connect(&machine(it), &connecting());
        Owner: agent_overview(&machine(it));
        Owner: agent_statuses(&machine(it));
        Owner: status(&machine(it));
        Owner: set_up(&machine(it), &SetupRequest { dry_run: true, ..Default::default() }, &|_| {});
        Owner: stop_watching_agents(&machine(it));
        Owner: move_skills(&place(), &InstallRequest::default(), Availability::Installed);
        Anyone: skill_written_as(&format!("plugin:{skill}"));
        Anyone: file_written_as(&id("notes").into(), &format!("../{skill}/SKILL.md"));
        Anyone: layout(&given());
        Anyone: write_folder(&given());
        Anyone: instructions_for_archive(&given());
        Anyone: unserved(vec![wanted()]) => |unserved| unserved.len().to_string();
        Owner: sync(&place(), &SyncRequest::default());
        Owner: generate_workflow(&place(), &generating());

        // Workflows and runs
        Anyone: workflows();
        Anyone: workflows_using(skill);
        Anyone: workflow(&flow.clone().into());
        Anyone: workflow_package(flow);
        Needs(Run): start_run(flow, "", Some(Tool::Claude));
        Needs(Run): runs(&RunQuery::default());
        Needs(Run): next_step(run, Tool::Claude, false);
        Needs(Run): report_step(run, &done());
        Needs(Run): step_report(run, "a");
        Needs(Run): decide_run(run, &Decision { action: Action::Retry, step: None, note: String::new() });
        Owner: run(run, None);
        Owner: delete_run(run);
        Owner: save_workflow(Save::default());
        Owner: import_workflow(&folder(), Whereabouts::AsBefore, None);
        Owner: workflow_problems(flow);
        Owner: workflow_references([skill.to_string()].into());
        Owner: step_candidates(&SkillQuery::default());

        // Activity
        Anyone: report(report());
        Anyone: activity(&ActivityQuery::default());
        Anyone: search_activity(&ActivitySearch { agent: Some("owner".into()), ..Default::default() });
        Anyone: threads(&ActivitySearch::default());
        Anyone: event("1");
        Owner: pulse();
        Owner: usage(skill);
        Owner: actors();
        Owner: first_steps();
        Owner: retention();
        Owner: set_retention(Retention::default());
        Owner: clear_task_text(Clearing::Everything);

        // Access
        Anyone: renew();
        Anyone: restrict(&READER_PROFILE.parse().unwrap()) => |_| String::new();
        Owner: profiles();
        Owner: profile(&name());
        Owner: count_granted(&name());
        Owner: save_profile(profile("team", &[], Permission::ALL), Saving::New);
        Owner: delete_profile(&name());
        Owner: bundles();
        Owner: bundle(&name());
        Owner: save_bundle(SkillBundle { name: name(), skills: Vec::new() }, Saving::New);
        Owner: delete_bundle(&name());
        Owner: keys();
        Owner: create_key(READER_PROFILE);
        Owner: create_key_with(&name(), &KeyOptions::default());
        Owner: revoke_key("any");
        Owner: create_sign_in();
        Owner: sign_out_everywhere();
    }
}
