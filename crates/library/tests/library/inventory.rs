//! The table of all skills, and changes to many at once.

use skilltree_library::{Caller, Machine, Place};
use skilltree_model::*;

use crate::support::{AsOwner, Fixture, id};

async fn garden() -> Fixture {
    let it = Fixture::new().await;
    it.skill("skills/bonsai", "Prune a Bonsai tree", "scope: personal\ncategory: life/garden");
    it.skill("skills/compost", "Turn the heap. See [the guide](missing.md)", "category: life/garden");
    it.skill("skills/invoices", "Send the invoices", "scope: work\ncategory: business/finance");
    it.write("skills/invoices/template.txt", "x".repeat(5_000));
    it.import("skills").await;
    it
}

async fn ids(it: &Fixture, query: TableQuery) -> Vec<String> {
    let table = it.library.as_owner().inventory.table(&query, &[], &Default::default()).await.unwrap();
    table.rows.into_iter().map(|row| row.id.to_string()).collect()
}

#[tokio::test]
async fn the_table_is_filtered_and_sorted_by_what_it_shows() {
    let it = garden().await;
    it.library.skills.hand_off(&it.agent_in("work"), &id("compost").into()).await.unwrap();
    it.library.as_owner().health.whole_survey(&|_| {}).await.unwrap();
    let sorted = |sort, is_descending| TableQuery { sort, is_descending, ..TableQuery::default() };
    let only = |filter| TableQuery { only: Some(filter), ..TableQuery::default() };

    for (query, expected) in [
        (TableQuery::default(), &["bonsai", "compost", "invoices"][..]),
        (sorted(TableColumn::Name, true), &["invoices", "compost", "bonsai"]),
        (sorted(TableColumn::Use, true), &["compost", "bonsai", "invoices"]),
        (sorted(TableColumn::Size, true), &["invoices", "compost", "bonsai"]),
        (sorted(TableColumn::Health, false), &["compost", "bonsai", "invoices"]),
        (sorted(TableColumn::Place, false), &["invoices", "bonsai", "compost"]),
        (only(TableFilter::Problems), &["compost"]),
        (only(TableFilter::Unused), &["bonsai", "invoices"]),
        (TableQuery { words: "PRUN bons".into(), ..TableQuery::default() }, &["bonsai"]),
        (TableQuery { scope: ScopeFilter::Work, category: Some("life".into()), ..TableQuery::default() }, &["compost"]),
        (TableQuery { offset: 500, ..TableQuery::default() }, &["bonsai", "compost", "invoices"]),
    ] {
        assert_eq!(ids(&it, query.clone()).await, expected, "{query:?}");
    }

    it.write("skills/bonsai/shapes.txt", "x".repeat(9_000));
    it.import("skills").await;
    assert_eq!(ids(&it, sorted(TableColumn::Size, true)).await, ["bonsai", "invoices", "compost"]);
}

#[tokio::test]
async fn an_install_shows_in_the_table_at_once() {
    let it = garden().await;
    it.write("home/.codex/config.toml", "");
    let (machine, installs) = (Machine::at(&it.path("home")), it.library.as_host().installs);
    let states = async || {
        let agents = installs.agent_skills(&machine).await.unwrap();
        let table =
            it.library.as_owner().inventory.table(&TableQuery::default(), &agents, &Default::default()).await.unwrap();
        assert_eq!(table.agents, [Agent::Codex]);
        table.rows.iter().map(|row| row.agents[0]).collect::<Vec<_>>()
    };
    assert_eq!(states().await, [None; 3]);

    let request = InstallRequest { skills: vec![id("compost").into()], agents: vec![Agent::Codex], dry_run: false };
    installs.move_skills(&Place::global(&machine), &request, Availability::Installed).await.unwrap();
    assert_eq!(states().await, [None, Some(Availability::Installed), None]);
}

#[tokio::test]
async fn a_change_to_many_skills_is_taken_back_exactly() {
    let it = garden().await;
    let (owner, all) = (it.library.as_owner(), [id("bonsai"), id("compost"), id("invoices")]);
    owner.review.hold(&id("compost"), None).await.unwrap();
    let summaries =
        async || [it.show("bonsai").await, it.show("compost").await, it.show("invoices").await].map(|it| it.summary);
    let before = summaries().await;

    let moving = BulkChange::Move { category: "Chores".into(), branch: Some("Weekly".into()) };
    for change in [moving, BulkChange::SetScope(Scope::Work), BulkChange::Archive] {
        let replaced = owner.organizer.change_skills(&all, &change).await.unwrap();
        let has_changed = |skill: &SkillSummary| match change {
            BulkChange::Move { .. } => skill.placement().branch_id() == "chores/weekly",
            BulkChange::SetScope(_) => skill.scope == Scope::Work,
            _ => skill.state == SkillState::Archived,
        };
        assert!(summaries().await.iter().all(has_changed), "{change:?}");
        owner.organizer.put_back(replaced).await.unwrap();
        assert_eq!(summaries().await, before, "{change:?}");
    }
}

#[tokio::test]
async fn one_unknown_skill_stops_the_whole_change() {
    let it = garden().await;
    let (owner, ids) = (it.library.as_owner(), [id("bonsai"), id("gone")]);

    assert!(owner.organizer.change_skills(&ids, &BulkChange::Archive).await.is_err());
    assert!(owner.access.add_to_bundle(&"garden".parse().unwrap(), &ids).await.is_err());

    assert_eq!(it.library.skills.list(&Caller::owner(), &SkillQuery::default()).await.unwrap().total, 3);
    assert_eq!(owner.access.bundles().await.unwrap(), []);
}

#[tokio::test]
async fn a_scope_that_the_owner_set_outlasts_an_import() {
    let it = garden().await;
    it.library.as_owner().organizer.change_skills(&[id("bonsai")], &BulkChange::SetScope(Scope::Both)).await.unwrap();
    it.skill("skills/bonsai", "Prune and wire a bonsai tree", "scope: work");
    it.import("skills").await;
    assert_eq!(it.show("bonsai").await.summary.scope, Scope::Both);
}
