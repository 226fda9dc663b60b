//! Runs: grants, pins, races and the size of a brief.

use futures_util::future::join_all;
use skilltree_model::workflow::{Action, Artifact, Decision, Report, RunQuery, RunStatus, StepOutcome, Tool};
use skilltree_model::{BundlePath, Draft, DraftFile, Error, FileContent, Intent};

use super::*;
use crate::support::AsOwner;

fn done(step: &str) -> Report {
    let (step, outcome) = (step.to_owned(), StepOutcome::Completed);
    Report { step, attempt: None, outcome, summary: "Done.\0".into(), artifacts: Vec::new(), branch: None }
}

fn decision(action: Action) -> Decision {
    Decision { action, step: None, note: "Yes".into() }
}

#[tokio::test]
async fn grants_apply_to_each_step_and_only_a_person_releases_one() {
    let fixture = Fixture::new().await;
    let library = &fixture.library;
    fixture.save_flow(two_steps("manual", "codex")).await;
    let writer = &fixture.agent_granted("writer", &["flow", "release-notes"]).await;
    let editor = &fixture.agent_granted("editor", &["flow", "copy-edit"]).await;
    let stranger = &fixture.agent_granted("stranger", &["copy-edit"]).await;

    assert!(library.workflows.start_run(editor, &id("flow"), "", Some(Tool::Claude)).await.is_err());
    let run = &library.workflows.start_run(writer, &id("flow"), "For 2.0", Some(Tool::Claude)).await.unwrap().run;
    assert_eq!(library.workflows.report_step(writer, run, &done("draft")).await.unwrap().status, RunStatus::Waiting);
    for action in [Action::Confirm, Action::Release, Action::Decline] {
        assert!(matches!(
            library.workflows.decide_run(editor, run, &decision(action)).await,
            Err(Error::OwnerOnly { .. })
        ));
    }
    assert_eq!(library.workflows.next_step(editor, run, Tool::Codex, true).await.unwrap().step, None);
    library.workflows.decide_run(&Caller::owner(), run, &decision(Action::Release)).await.unwrap();

    assert!(matches!(
        library.workflows.next_step(stranger, run, Tool::Codex, false).await,
        Err(Error::NotFound { .. })
    ));
    assert_eq!(library.workflows.runs(stranger, &RunQuery::default()).await.unwrap().runs, []);
    assert_eq!(library.workflows.runs(&fixture.agent_in("elsewhere"), &RunQuery::default()).await.unwrap().runs, []);
    assert_eq!(library.workflows.runs(editor, &RunQuery::default()).await.unwrap().runs.len(), 1);
    let refusal = library.workflows.next_step(writer, run, Tool::Codex, false).await.unwrap_err();
    assert_eq!(refusal.to_string(), "step `review` needs `copy-edit`, which this connection may not use");
    let step = library.workflows.next_step(editor, run, Tool::Codex, false).await.unwrap().step.unwrap();
    assert_eq!([&*step.input, &*step.note, &*step.handoff.handoff[0].summary], ["For 2.0", "Yes", "Done.\0"]);
}

#[tokio::test]
async fn a_report_stands_when_the_next_step_is_refused() {
    let fixture = Fixture::new().await;
    fixture.save_flow(two_steps("auto", "claude")).await;
    let writer = &fixture.agent_granted("writer", &["flow", "release-notes"]).await;
    let run = &fixture.library.workflows.start_run(writer, &id("flow"), "", Some(Tool::Claude)).await.unwrap().run;
    let brief = fixture.library.workflows.report_step(writer, run, &done("draft")).await.unwrap();
    assert_eq!((brief.steps_over, brief.step, brief.skill), (1, None, None));
    assert!(brief.next.starts_with("Your report is recorded, but step `review` needs"), "{}", brief.next);
}

#[tokio::test]
async fn a_run_keeps_the_revisions_that_it_started_with_until_one_is_purged() {
    let fixture = Fixture::new().await;
    let (library, owner, agent) = (&fixture.library, &Caller::owner(), &fixture.agent_in("project"));
    let flow = fixture.save_flow(two_steps("ask", "claude")).await.revision;
    let pinned = fixture.show("copy-edit").await;
    let run = &library.workflows.start_run(agent, &id("flow"), "", Some(Tool::Claude)).await.unwrap().run;

    fixture.save_flow(two_steps("auto", "claude")).await;
    let text = FileContent::Text(format!("{}\nAlso shout.\n", pinned.instructions));
    let intent = Intent { base: (&pinned.summary.revision).into(), ..Intent::default() };
    let files = vec![DraftFile::new(BundlePath::instructions(), text)];
    library.revisions.publish(owner, Draft { intent, files, ..Draft::default() }).await.unwrap();
    assert_eq!(library.workflows.report_step(agent, run, &done("draft")).await.unwrap().status, RunStatus::Waiting);
    library.workflows.decide_run(agent, run, &decision(Action::Confirm)).await.unwrap();
    let brief = library.workflows.next_step(agent, run, Tool::Claude, false).await.unwrap();
    assert_eq!(brief.skill.unwrap().instructions, pinned.instructions);

    for (skill, revision) in [("copy-edit", &pinned.summary.revision), ("flow", &flow)] {
        library.as_owner().purging.purge(&id(skill), revision.short()).await.unwrap();
        let error = library.workflows.next_step(agent, run, Tool::Claude, true).await.unwrap_err().with_hint();
        assert!(error.contains(&format!("of `{skill}` any more: the owner purged it; the run is pinned")), "{error}");
    }
    assert!(library.as_owner().designer.delete_run(run).await.is_err());
    library.workflows.decide_run(agent, run, &decision(Action::Cancel)).await.unwrap();
    assert_eq!(
        library.workflows.run_detail(&Caller::owner(), run, None).await.unwrap().summary.status,
        RunStatus::Cancelled
    );
    library.as_owner().designer.delete_run(run).await.unwrap();
    assert_eq!(library.workflows.runs(owner, &RunQuery::default()).await.unwrap().runs, []);
}

#[tokio::test]
async fn of_calls_that_race_across_processes_one_takes_the_step_and_one_report_counts() {
    let fixture = Fixture::new().await;
    fixture.save_flow(two_steps("auto", "claude")).await;
    let (libraries, agent) = ([fixture.library.clone(), fixture.open().await], &fixture.agent_in("project"));
    let racers = || libraries.iter().cycle().take(8);
    let run = &fixture.library.workflows.start_run(&Caller::owner(), &id("flow"), "", None).await.unwrap().run;
    let taken = join_all(racers().map(|library| library.workflows.next_step(agent, run, Tool::Claude, false))).await;
    let report = done("draft");
    let reported = join_all(racers().map(|library| library.workflows.report_step(agent, run, &report))).await;
    for briefs in [taken, reported] {
        assert_eq!(briefs.into_iter().filter_map(|brief| brief.unwrap().step).count(), 1);
    }
    let events = fixture.library.workflows.run_detail(&Caller::owner(), run, None).await.unwrap().events;
    let kinds: Vec<_> = events.iter().map(|event| event.entry.kind.as_str()).collect();
    assert_eq!(kinds, ["started", "taken", "completed", "taken"]);
}

#[tokio::test]
async fn a_brief_does_not_grow_with_the_run() {
    let fixture = Fixture::new().await;
    let (library, agent) = (&fixture.library, &fixture.agent_in("project"));
    let nodes = (10..50).map(|n| json!({ "id": format!("s{n}"), "skill": "copy-edit", "tool": "claude" })).collect();
    let edges = (11..50).map(|n| json!({ "from": format!("s{}", n - 1), "to": format!("s{n}") })).collect();
    fixture.save_flow(workflow(nodes, edges)).await;
    let run = &library.workflows.start_run(agent, &id("flow"), "", Some(Tool::Claude)).await.unwrap().run;
    let mut sizes = Vec::new();
    for n in 10..49 {
        let artifacts = (0..5).map(|k| Artifact { path: format!("{n}-{k}.md"), summary: "y".repeat(500) }).collect();
        let report = Report { summary: "x".repeat(4_000), artifacts, ..done(&format!("s{n}")) };
        let too_long = Report { summary: "x".repeat(4_001), ..report.clone() };
        assert!(matches!(library.workflows.report_step(agent, run, &too_long).await, Err(Error::TooLarge { .. })));
        library.workflows.report_step(agent, run, &report).await.unwrap();
        sizes.push(json!(library.workflows.next_step(agent, run, Tool::Claude, true).await.unwrap()).to_string().len());
    }
    assert!(sizes.iter().all(|size| *size <= sizes[2] + 1 && *size < 8_000), "{sizes:?}");
    assert_eq!(library.workflows.step_report(agent, run, "s10").await.unwrap().artifacts[4].summary.len(), 500);
}

#[tokio::test]
async fn a_move_is_saved_with_its_events_or_not_at_all() {
    let (fixture, owner) = (Fixture::new().await, &Caller::owner());
    let (library, agent) = (&fixture.library, &fixture.agent_in("project"));
    fixture.save_flow(two_steps("auto", "claude")).await;
    let run = &library.workflows.start_run(agent, &id("flow"), "", Some(Tool::Claude)).await.unwrap().run;
    let over = &library.workflows.start_run(owner, &id("flow"), "", None).await.unwrap().run;
    library.workflows.decide_run(owner, over, &decision(Action::Cancel)).await.unwrap();
    let before = library.workflows.run_detail(&Caller::owner(), run, None).await.unwrap();

    fixture.execute("ALTER TABLE events RENAME TO aside").await;
    assert!(library.workflows.report_step(agent, run, &done("draft")).await.is_err());
    assert!(library.workflows.start_run(agent, &id("flow"), "", None).await.is_err());
    assert!(library.as_owner().designer.delete_run(over).await.is_err());
    assert_eq!(library.workflows.run_detail(&Caller::owner(), run, None).await.unwrap(), before);
    assert_eq!(library.workflows.runs(owner, &RunQuery::default()).await.unwrap().runs.len(), 2);
}

#[tokio::test]
async fn a_workflow_that_is_granted_by_name_does_not_show_where_a_hidden_step_is_filed() {
    let fixture = Fixture::new().await;
    let (library, flow) = (&fixture.library, &id("flow").into());
    library.as_owner().organizer.move_skill(&id("release-notes"), "Divorce", Some("Custody")).await.unwrap();
    fixture.save_flow(two_steps("auto", "claude")).await;
    for (name, skills) in [("all", &["flow", "copy-edit", "release-notes"][..]), ("some", &["flow", "copy-edit"])] {
        let agent = &fixture.agent_granted(name, skills).await;
        let answers = [
            format!("{:?}", library.skills.tree(agent, &Default::default()).await.unwrap()),
            format!("{:?}", library.skills.leaves(agent, &Default::default()).await.unwrap()),
            format!("{:?}", library.workflows.workflows(agent).await.unwrap()),
            format!("{:?}", library.workflows.workflow(agent, flow).await.unwrap()),
            format!("{:?}", library.skills.show(agent, flow).await.unwrap()),
            format!("{:?}", crate::support::route(library, agent, "flow").await),
        ];
        for answer in answers {
            assert!(answer.contains("flow") && answer.contains("divorce") == (name == "all"), "{name}: {answer}");
        }
    }
}

#[tokio::test]
async fn a_run_that_agents_are_refused_waits_for_the_owner() {
    let fixture = Fixture::new().await;
    let (library, owner, agent) = (&fixture.library, &Caller::owner(), &fixture.agent_in("project"));
    fixture.save_flow(two_steps("auto", "claude")).await;
    let run = &library.workflows.start_run(owner, &id("flow"), "", None).await.unwrap().run;
    let listed = async |caller| library.workflows.runs(caller, &RunQuery::default()).await.unwrap().runs.remove(0);
    let broken = async || library.as_owner().designer.broken_workflows().await.unwrap();

    for name in ["release-notes", "flow"] {
        library.revisions.archive(owner, &id(name), None).await.unwrap();
        assert!(library.workflows.next_step(agent, run, Tool::Claude, false).await.is_err());
        let summary = listed(owner).await;
        assert_eq!(summary.status, RunStatus::Waiting);
        assert_eq!(summary.progress(), format!("0 of 2 steps done · draft: {name} is archived"));
        assert_eq!(library.workflows.run_detail(&Caller::owner(), run, None).await.unwrap().summary, summary);
        if name == "release-notes" {
            assert_eq!(listed(agent).await.inactive, []);
            assert_eq!(broken().await[0].1[0].message, "`release-notes` is archived");
        }
        library.as_owner().review.unarchive(&id(name), None).await.unwrap();
        assert_eq!((listed(owner).await.status, broken().await), (RunStatus::Ready, Vec::new()));
    }
}
