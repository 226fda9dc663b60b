//! Overlap, gaps and use.

use skilltree_library::{Caller, ImportOptions};
use skilltree_model::health::{Failing, OverlapKind};
use skilltree_model::{AgentReport, Outcome};

use crate::support::{AsOwner, Fixture, id, names, route};

fn steps(name: &str, description: &str, ending: &str) -> String {
    let steps: String = (0..40).map(|step| format!("Step {step} follows step {}.\n", step + 100)).collect();
    format!("---\nname: {name}\ndescription: {description}\n---\n{steps}{ending}\n")
}

#[tokio::test]
async fn duplicates_and_rivals_are_paired_until_they_are_resolved() {
    let (it, owner) = (Fixture::new().await, &Caller::owner());
    it.write("skills/bonsai/SKILL.md", steps("bonsai", "Prune a bonsai", "Water it."));
    it.write("skills/tiny-trees/SKILL.md", steps("tiny-trees", "Shape small trees", "Then rest."));
    it.skill("skills/compost", "Turn kitchen scraps and garden leaves into compost in a bin", "");
    it.skill("skills/rot", "In a compost bin, turn garden leaves or kitchen scraps", "");
    it.import("skills").await;
    let overlap = it.checked("bonsai").await.overlaps.remove(0);
    assert_eq!((overlap.kind, names(&overlap.skills)), (OverlapKind::Duplicate, vec!["bonsai", "tiny-trees"]));
    assert_eq!(it.checked("rot").await.overlaps[0].kind, OverlapKind::Alike);
    assert_eq!(it.library.as_owner().health.similar_skills(&id("rot")).await.unwrap()[0].id, id("compost"));
    assert_eq!(it.library.as_owner().health.overlaps_of(&id("bonsai")).await.unwrap(), std::slice::from_ref(&overlap));
    let in_folder = it.library.as_host().folders.check_path(&it.path("skills")).await.unwrap();
    assert_eq!(in_folder[0].overlaps, [overlap]);

    let pair = [id("tiny-trees"), id("bonsai")];
    it.library.as_owner().health.keep_both(&pair, true).await.unwrap();
    it.library.revisions.archive(owner, &id("compost"), None).await.unwrap();
    assert!(it.library.as_owner().health.check_all().await.unwrap().iter().all(|check| check.overlaps.is_empty()));
    it.library.as_owner().health.keep_both(&pair, false).await.unwrap();
    assert_eq!(it.checked("bonsai").await.overlaps.len(), 1);
}

#[tokio::test]
async fn skills_of_separate_projects_do_not_overlap() {
    let it = Fixture::new().await;
    for name in ["east", "west"] {
        it.write(&format!("{name}/{name}/SKILL.md"), steps(name, "Prune a bonsai", ""));
        it.import_with(name, ImportOptions { project: Some(it.path(name)), ..Default::default() }).await;
    }
    assert_eq!(it.checked("east").await.overlaps, []);
}

#[tokio::test]
async fn use_shows_gaps_until_they_are_filled_and_what_is_unused_or_failing() {
    let it = Fixture::new().await;
    it.skill("skills/bonsai", "Prune a bonsai", "");
    it.skill("skills/compost", "Make compost", "");
    it.import("skills").await;
    let agent = it.agent_in("work");
    for task in ["file my tax return", "book a dentist", "help filing the tax returns", "file my tax return"] {
        route(&it.library, &agent, task).await;
    }
    it.library.skills.hand_off(&agent, &id("bonsai").into()).await.unwrap();
    for (outcome, summary) in [(Outcome::Failed, "Old"), (Outcome::Completed, "Fine"), (Outcome::Failed, "It wilted")] {
        let report = AgentReport { skill: id("bonsai"), outcome, summary: summary.into(), agent: "test".into() };
        it.library.activity.report(&agent, report).await.unwrap();
    }

    let usage = it.library.as_owner().health.library_use(7, &Default::default()).await.unwrap();
    let gaps: Vec<_> = usage.gaps.iter().map(|gap| (&*gap.task, gap.count, gap.variants.len())).collect();
    assert_eq!(gaps, [("file my tax return", 3, 1)]);
    assert_eq!((names(&usage.never_used), usage.most_used[0].handoffs), (vec!["compost"], 1));
    assert_eq!(
        usage.failing,
        [Failing { id: id("bonsai"), failed: 2, completed: 1, last_failure: "It wilted".into() }]
    );
    assert_eq!(usage.context.listing_bytes, "bonsaiPrune a bonsaicompostMake compost".len());

    it.skill("skills/tax-return", "File a tax return", "");
    it.import("skills").await;
    assert_eq!(it.library.as_owner().health.library_use(7, &Default::default()).await.unwrap().gaps, []);
}
