//! The file, validation, layout, editing and the generated package.

use proptest::prelude::*;

use super::*;
use crate::{SkillState, limits};

#[test]
fn a_file_has_one_form_however_it_was_saved() {
    let workflow = Workflow::parse(EXAMPLE).unwrap();
    assert_eq!(problems(&workflow), [""; 0]);
    assert_eq!(Workflow::parse(&format!("\u{feff}{}", workflow.to_json().replace('\n', "\r\n"))), Ok(workflow.clone()));
    let json = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    assert_eq!(json(&workflow.to_json()), json(EXAMPLE));
}

#[test]
fn a_file_that_cannot_be_kept_says_why() {
    for (from, to, reason) in [
        (r#""version":1"#, r#""version":2,"loops":[]"#, "has version 2"),
        (r#""constraints""#, r#""constraint""#, "unknown field `constraint`"),
        (r#""codex""#, r#""gemini""#, "expected one of `claude`, `codex`, `cursor`, `manual` at line 3"),
        (r#""mode":"manual""#, r#""mode":"manual","mode":"auto""#, "duplicate field `mode`"),
        ("ship-notes", "../notes", "cannot name a workflow"),
        ("}]}", "}]", "EOF while parsing"),
    ] {
        let error = Workflow::parse(&EXAMPLE.replace(from, to)).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn a_chain_may_be_as_long_as_the_limit() {
    let chain = |count: usize| {
        let nodes: String = (0..count).map(|place| format!("n{place} ")).collect();
        sketch(&nodes, &(1..count).map(|place| format!("n{}>n{place} ", place - 1)).collect::<String>())
    };
    let longest = chain(limits::WORKFLOW_STEPS);
    assert_eq!(problems(&longest), [""; 0]);
    assert!(longest.package().unwrap().instructions.lines().count() < 100);
    let error = Workflow::parse(&chain(limits::WORKFLOW_STEPS + 1).to_json()).unwrap_err();
    assert_eq!(error.to_string(), "a workflow of 501 steps is over the limit of 500 steps");
}

#[test]
fn each_fault_of_shape_is_found_where_it_is() {
    for (nodes, edges, expected) in [
        ("a b c d", "a>b:auto:x a>c:auto:y b>d c>d", &[][..]),
        ("a b c", "a>b:ask a>c:manual", &[]),
        ("b a", "a>b", &[]),
        ("", "", &["incomplete at workflow"]),
        ("a b c", "a>b b>c c>b", &["cycle at edge c → b"]),
        ("a b", "a>b b>a", &["cycle at edge b → a"]),
        ("a", "a>a", &["cycle at edge a → a"]),
        ("lost a b", "a>b", &["unreachable at node lost"]),
        ("a b c", "a>b a>c", &["ambiguous_fork at node a"]),
        ("a b c", "a>b:auto:x a>c:ask:X", &["ambiguous_fork at node a"]),
        ("a b a", "a>b", &["duplicate_id at node a"]),
        ("a b", "a>b a>b:ask", &["duplicate_edge at edge a → b"]),
        ("a", "a>z", &["unknown_node at edge a → z"]),
        ("a b:codex", "a>b:ask", &["crosses_tools at edge a → b"]),
        ("../a", "", &["bad_id at node ../a"]),
    ] {
        assert_eq!(problems(&sketch(nodes, edges)), expected, "{nodes} / {edges}");
    }
}

#[test]
fn references_are_checked_for_state_revision_and_scope() {
    let kinds = |reference: Option<Reference>, project| {
        let references = References::from([("copy-edit@".to_owned(), reference)]);
        validate(&sketch("a", ""), project, &references).iter().map(|it| it.kind.as_str()).collect::<Vec<_>>()
    };
    let revision = Some("a".repeat(64).parse().unwrap());
    let fine = Reference { state: SkillState::Active, project: None, is_workflow: false, revision };
    let local = Some(Reference { project: Some("/code/app".into()), ..fine.clone() });
    assert_eq!(kinds(None, None), ["missing_skill"]);
    assert_eq!(kinds(Some(Reference { state: SkillState::Archived, ..fine.clone() }), None), ["inactive_skill"]);
    assert_eq!(kinds(Some(Reference { revision: None, ..fine.clone() }), None), ["unknown_revision"]);
    assert_eq!(kinds(Some(Reference { is_workflow: true, ..fine }), None), ["bad_node"]);
    assert_eq!(kinds(local.clone(), None), ["scope"]);
    assert_eq!(kinds(local.clone(), Some("/code/apple")), ["scope"]);
    assert_eq!(kinds(local, Some("/code/app/web")), [""; 0]);
}

#[test]
fn edits_keep_edges_with_their_steps_and_lock_crossings() {
    let mut draft = Draft::default();
    for _ in 0..3 {
        draft.add("copy-edit", false, None).unwrap();
    }
    draft.connect(0, 1).unwrap();
    assert_eq!((draft.connect(1, 2), draft.connect(1, 2)), (Ok(Spot::Edge(1)), Ok(Spot::Edge(1))));
    draft.rename(1, "second").unwrap();
    assert!(draft.rename(2, "second").is_err());
    draft.set_tool(2, Tool::Codex);
    assert_eq!(draft.workflow.edges, sketch("", "copy-edit>second second>copy-edit-3:manual").edges);
    draft.remove(Spot::Node(1));
    assert_eq!((draft.workflow.edges.len(), draft.points.len()), (0, 2));
}

#[test]
fn no_free_text_reaches_the_body_or_ends_the_frontmatter() {
    let mut workflow = sketch("a b", "a>b:auto:!`date`");
    workflow.description = "One\n---\nhooks: \"x\" !`date`\0".into();
    workflow.nodes[0].constraints = "!`date`".into();
    let instructions = workflow.package().unwrap().instructions;
    assert_eq!((instructions.matches("---").count(), instructions.matches("!`").count()), (2, 0));
    let description = instructions.lines().nth(2).unwrap().strip_prefix("description: ").unwrap();
    assert_eq!(serde_json::from_str::<String>(description).unwrap(), "One --- hooks: \"x\" !`date`");
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn any_draft_can_be_checked_packaged_and_laid_out(nodes in "([a-f] ){0,8}", edges in "([a-g]>[a-g] ){0,14}") {
        let workflow = sketch(&nodes, &edges);
        let package = workflow.package().unwrap();
        prop_assert_eq!(package.instructions.contains("unfinished draft"), !problems(&workflow).is_empty());
        prop_assert_eq!(&Workflow::parse(&package.json).unwrap(), &workflow);
        let points = arrange(&workflow, &Layout::new());
        for (place, a) in points.iter().enumerate() {
            prop_assert!(points[..place].iter().all(|b| a.1 != b.1 || (a.0 - b.0).abs() >= 240));
        }
    }
}
