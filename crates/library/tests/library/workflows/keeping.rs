//! Saving workflows, and every other path that could change one.

use skilltree_library::ImportOptions;
use skilltree_model::workflow::{Arrangement, Layout, Whereabouts};
use skilltree_model::{Base, Draft, DraftFile, Error, FileContent, Intent};

use super::*;
use crate::support::{AsOwner, names, route};

#[tokio::test]
async fn a_workflow_has_a_history_with_conflict_checks_and_a_layout_beside_it() {
    let fixture = Fixture::new().await;
    let (library, owner) = (&fixture.library, &Caller::owner());
    let first = fixture.save_flow(two_steps("ask", "claude")).await;
    let layout = Layout::from([("draft".to_owned(), (10, 20))]);
    let from_first = Save { workflow: two_steps("ask", "claude"), base: (&first.revision).into(), ..Save::default() };
    let moved = library
        .as_owner()
        .designer
        .save_workflow(Save { layout: Some(layout.clone()), ..from_first.clone() })
        .await
        .unwrap();
    assert!(!moved.changed);

    let mut other = two_steps("auto", "claude");
    other.nodes[1].skill = "write-readme".into();
    fixture.save_flow(other).await;
    assert!(matches!(library.as_owner().designer.save_workflow(from_first).await, Err(Error::Stale { .. })));
    assert!(library.workflows.workflows_using(owner, &id("copy-edit")).await.unwrap().is_empty());

    library.revisions.restore(owner, &id("flow"), first.revision.short(), None).await.unwrap();
    let stored = library.workflows.workflow(owner, &id("flow").into()).await.unwrap();
    assert_eq!((stored.workflow, stored.layout), (two_steps("ask", "claude"), layout));
    assert_eq!(library.workflows.workflows_using(owner, &id("copy-edit")).await.unwrap().len(), 1);
    assert_eq!(library.revisions.history(owner, &id("flow")).await.unwrap().entries.len(), 3);
}

#[tokio::test]
async fn a_newer_layout_or_project_is_a_conflict_but_a_repeated_save_is_none() {
    let fixture = Fixture::new().await;
    let designer = fixture.library.as_owner().designer;
    let base = Base::from(&fixture.save_flow(two_steps("ask", "claude")).await.revision);
    let opened = |layout: &Layout| Save {
        workflow: two_steps("ask", "claude"),
        base: base.clone(),
        base_arrangement: Some(Arrangement { layout: layout.clone(), project: None }),
        layout: Some(layout.clone()),
        ..Save::default()
    };
    let edit = |layout| Save { workflow: two_steps("auto", "claude"), ..opened(layout) };
    let (untouched, moved) = (Layout::new(), Layout::from([("draft".to_owned(), (10, 20))]));

    designer.save_workflow(Save { layout: Some(moved.clone()), ..opened(&untouched) }).await.unwrap();
    assert!(matches!(designer.save_workflow(edit(&untouched)).await, Err(Error::Stale { .. })));
    let whereabouts = Whereabouts::Project(fixture.path("").display().to_string());
    designer.save_workflow(Save { whereabouts, ..opened(&moved) }).await.unwrap();
    assert!(matches!(designer.save_workflow(edit(&moved)).await, Err(Error::Stale { .. })));

    let insisting = Save { base_arrangement: None, ..edit(&moved) };
    assert!(designer.save_workflow(insisting.clone()).await.unwrap().changed);
    assert!(!designer.save_workflow(insisting).await.unwrap().changed);
}

#[tokio::test]
async fn no_write_of_files_and_no_agent_changes_a_workflow() {
    let fixture = Fixture::new().await;
    let (library, owner) = (&fixture.library, Caller::owner());
    let loose = fixture.save_flow(two_steps("auto", "claude")).await.revision;
    let gated = fixture.save_flow(two_steps("manual", "claude")).await.revision;
    let agent = fixture.agent_granted("writer", &["flow"]).await;
    let package = two_steps("auto", "claude").package().unwrap();
    let intent = Intent { id: Some(id("flow")), base: (&gated).into(), message: "Loosen".into() };
    let files = vec![DraftFile::new("workflow.json".parse().unwrap(), FileContent::Text(package.json.clone()))];
    let draft = Draft { intent: intent.clone(), files, ..Draft::default() };
    fixture.write("found/flow/SKILL.md", &package.instructions);
    fixture.write("found/flow/workflow.json", &package.json);

    for caller in [&agent, &owner] {
        assert_eq!(
            library.revisions.publish(caller, draft.clone()).await.unwrap_err().to_string(),
            "`flow` is a workflow"
        );
        assert_eq!(
            library.revisions.propose(caller, draft.clone()).await.unwrap_err().to_string(),
            "`flow` is a workflow"
        );
    }
    assert!(library.as_host().folders.publish_folder(intent, &fixture.path("found/flow")).await.is_err());
    assert!(matches!(
        library.revisions.restore(&agent, &id("flow"), loose.short(), None).await,
        Err(Error::OwnerOnly { .. })
    ));

    let report = fixture.import_with("found", ImportOptions { replace: true, ..ImportOptions::default() }).await;
    assert_eq!(names(&report.added), ["flow-found"]);
    assert!(!fixture.show("flow-found").await.summary.is_workflow);
    assert_eq!(fixture.show("flow").await.summary.revision, gated);
    // The first import archives the examples, but not those that a workflow needs.
    assert_eq!(fixture.ids().await, ["copy-edit", "flow-found", "release-notes"]);
}

#[tokio::test]
async fn a_file_follows_an_earlier_import_but_never_replaces_an_edit() {
    let fixture = Fixture::new().await;
    let import = async |workflow: Workflow, base: Option<Base>| {
        let utf16 =
            format!("\u{feff}{}", workflow.to_json()).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
        fixture.write("flow.json", utf16);
        fixture.library.as_host().folders.import_workflow(&fixture.path("flow.json"), Whereabouts::AsBefore, base).await
    };
    import(two_steps("auto", "codex"), None).await.unwrap();
    assert!(import(two_steps("manual", "codex"), None).await.unwrap().changed);
    let edited = fixture.save_flow(two_steps("manual", "cursor")).await.revision;
    assert!(import(two_steps("manual", "codex"), None).await.unwrap_err().hint().contains(edited.short()));
    assert!(import(two_steps("manual", "codex"), Some((&edited).into())).await.unwrap().changed);

    let taken = import(Workflow { name: "copy-edit".into(), ..two_steps("auto", "claude") }, None).await;
    assert_eq!(taken.unwrap_err().to_string(), "a skill is called `copy-edit` already");
}

#[tokio::test]
async fn the_examples_are_valid_filed_and_routed_to_but_are_not_listed_as_skills() {
    let fixture = Fixture::new().await;
    let (library, owner) = (&fixture.library, &Caller::owner());
    assert!(library.workflows.workflows(owner).await.unwrap().is_empty());
    library.as_owner().designer.add_example_workflows().await.unwrap();
    let workflows = library.workflows.workflows(owner).await.unwrap();
    assert_eq!(workflows.iter().map(|it| it.category.as_str()).collect::<Vec<_>>(), ["build", "research", "content"]);
    for workflow in workflows {
        assert_eq!(library.as_owner().designer.workflow_problems(&workflow.id).await.unwrap(), []);
    }
    assert_eq!(fixture.ids().await.len(), 24);
    assert_eq!(library.extension.native_skills(owner, None).await.unwrap().skills.len(), 24);
    let route = route(library, &fixture.agent_in("project"), "prepare a session for my journal club").await;
    assert_eq!(route.selected_skill, Some(id("paper-to-talk")));
}

#[tokio::test]
async fn a_projects_command_needs_a_workflow_of_that_project() {
    let fixture = Fixture::new().await;
    let (library, owner, project) = (&fixture.library, &Caller::owner(), fixture.path("project"));
    fixture.write("project/.claude/commands/deploy.md", "Deploy to $ARGUMENTS.\n");
    let options = ImportOptions { project: Some(project.clone()), ..ImportOptions::default() };
    fixture.import_with("project/.claude/commands", options).await;
    let flow =
        workflow(json!([{ "id": "go", "command": "deploy", "arguments": "staging", "tool": "claude" }]), json!([]));
    let base = (&fixture.save_flow(flow.clone()).await.revision).into();
    assert_eq!(library.as_owner().designer.workflow_problems(&id("flow")).await.unwrap()[0].kind.as_str(), "scope");
    assert!(library.workflows.start_run(owner, &id("flow"), "", None).await.is_err());

    let whereabouts = Whereabouts::Project(project.display().to_string());
    library
        .as_owner()
        .designer
        .save_workflow(Save { workflow: flow, base, whereabouts, ..Save::default() })
        .await
        .unwrap();
    assert!(library.workflows.workflows(&fixture.agent_in("elsewhere")).await.unwrap().is_empty());
    let brief = library
        .workflows
        .start_run(&fixture.agent_in("project"), &id("flow"), "", Some("claude".parse().unwrap()))
        .await;
    assert_eq!(brief.unwrap().step.unwrap().arguments, "staging");
}
