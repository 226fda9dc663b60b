//! Importing an export: its workflows, the revisions that they pin, and the recovery of a library from its own.

use skilltree_library::{Caller, ImportOptions, restore_backup};
use skilltree_model::workflow::{Save, Workflow};
use skilltree_model::{Base, Filing, Side, SkillState};

use super::{assert_reports, description, update};
use crate::support::{AsOwner, Fixture, id, names};
use crate::writing::draft;

fn replacing() -> ImportOptions {
    ImportOptions { replace: true, ..ImportOptions::default() }
}

impl Fixture {
    /// Saves `tend`, whose one step is a skill at a revision, or at none.
    async fn save_tend(&self, skill: &str, revision: &str) {
        let (owner, node) = (
            &Caller::owner(),
            serde_json::json!({ "id": "a", "skill": skill, "revision": revision, "tool": "claude" }),
        );
        let json = serde_json::json!({ "version": 1, "name": "tend", "description": "Tend it", "nodes": [node] });
        let old = self.library.workflows.workflow(owner, &id("tend").into()).await;
        let base = old.map_or(Base::New, |old| (&old.summary.revision).into());
        let save = Save { workflow: Workflow::parse(&json.to_string()).unwrap(), base, ..Save::default() };
        self.library.as_owner().designer.save_workflow(save).await.unwrap();
    }

    /// Returns the export's path.
    async fn export_anew(&self) -> String {
        std::fs::remove_dir_all(self.path("shared")).ok();
        assert_eq!(
            self.library.as_host().exports.export(&self.path("shared/out"), &|_| {}).await.unwrap().problems,
            []
        );
        self.path("shared/out").display().to_string()
    }

    async fn users_of(&self, skill: &str) -> usize {
        self.library.workflows.workflows_using(&Caller::owner(), &id(skill)).await.unwrap().len()
    }
}

async fn garden() -> Fixture {
    let it = Fixture::new().await;
    it.skill("skills/bonsai", "Prune", "");
    it.skill("skills/ferns", "Mist", "");
    it.import("skills").await;
    it.save_tend("bonsai", "").await;
    it
}

#[tokio::test]
async fn workflows_are_part_of_a_dry_run_and_of_a_strict_import() {
    let (it, other) = (garden().await, Fixture::new().await);
    let (out, before) = (it.export_anew().await, other.ids().await);
    let planned = other.import_with(&out, ImportOptions { dry_run: true, ..Default::default() }).await;
    assert_eq!(names(&planned.added), ["bonsai", "ferns", "tend"]);

    it.write("shared/out/workflows/tend.json", r#"{"version": 1,"#);
    let strict = other.import_with(&out, ImportOptions { strict: true, ..Default::default() }).await;
    assert_reports(&strict, "tend.json", "not imported");
    assert_eq!((strict.applied, other.ids().await), (false, before));

    it.export_anew().await;
    assert_eq!(other.import(&out).await.added, planned.added);
    assert_eq!(other.users_of("bonsai").await, 1);
}

#[tokio::test]
async fn an_update_follows_a_workflow_and_keeps_an_edit_of_it() {
    let (it, other, owner) = (garden().await, Fixture::new().await, &Caller::owner());
    other.import(&it.export_anew().await).await;
    it.save_tend("ferns", "").await;
    it.export_anew().await;
    assert_eq!(names(&update(&other).await.updated), ["tend"]);
    assert_eq!((other.users_of("bonsai").await, other.users_of("ferns").await), (0, 1));

    other.save_tend("plan-trip", "").await;
    it.save_tend("bonsai", "").await;
    it.export_anew().await;
    assert_eq!(names(&update(&other).await.conflicts), ["tend"]);
    assert_eq!(other.users_of("plan-trip").await, 1);
    other.library.as_host().imports.settle_conflict(&id("tend"), Side::Source, None).await.unwrap();
    assert_eq!(other.users_of("bonsai").await, 1);

    it.library.revisions.archive(owner, &id("tend"), None).await.unwrap();
    it.export_anew().await;
    assert_eq!(names(&update(&other).await.missing), ["tend"]);
}

#[tokio::test]
async fn a_pinned_revision_travels_with_its_workflow() {
    let (it, owner) = (garden().await, &Caller::owner());
    let first = it.show("bonsai").await.summary.revision;
    let second = it.publish(draft("bonsai", Some(&first), "Wire.")).await.revision;
    let (fresh, follower) = (Fixture::new().await, Fixture::new().await);
    follower.import(&it.export_anew().await).await;
    it.save_tend("bonsai", first.short()).await;
    let out = it.export_anew().await;

    for other in [&fresh, &fresh, &follower] {
        assert_eq!(other.import(&out).await.problems, []);
        assert_eq!(other.library.as_owner().designer.workflow_problems(&id("tend")).await.unwrap(), []);
        let history = other.library.revisions.history(owner, &id("bonsai")).await.unwrap().entries;
        assert_eq!((&history[0].revision, &history[1].revision), (&second, &first));
    }
    let around = Fixture::new().await.import(it.path("shared").to_str().unwrap()).await;
    assert_eq!(names(&around.added), ["bonsai", "ferns"], "the pinned revision is no skill of its own");
}

#[tokio::test]
async fn a_recovery_keeps_sources_places_and_holds() {
    let it = garden().await;
    let written = it.publish(draft("notes", None, "One")).await.revision;
    it.library.as_host().backups.create_backup(&it.path("old.backup")).await.unwrap();
    it.skill("skills/ferns", "Mist daily", "");
    it.skill("later/moss", "Shade", "");
    update(&it).await;
    it.import("later").await;
    let edited = it.publish(draft("notes", Some(&written), "Two")).await.revision;
    it.library.as_owner().organizer.move_skill(&id("ferns"), "Garden", None).await.unwrap();
    it.library.as_owner().review.hold(&id("bonsai"), None).await.unwrap();
    it.save_tend("moss", "").await;
    let (out, sources) = (it.export_anew().await, it.library.as_host().imports.sources().await.unwrap());

    let Fixture { home, library } = it;
    library.close().await;
    drop(library);
    restore_backup(&home.config, &home.path("old.backup"), true).await.unwrap();
    let it = Fixture { library: home.open().await, home };
    let report = it.import_with(&out, replacing()).await;
    assert_eq!((report.problems, it.show("bonsai").await.summary.state), (vec![], SkillState::Held));
    assert_eq!(it.library.as_host().imports.sources().await.unwrap(), sources);
    assert_eq!((it.show("notes").await.summary.revision, it.users_of("moss").await), (edited, 1));
    let ferns = it.show("ferns").await.summary;
    assert_eq!((&*ferns.description, &*ferns.category, ferns.filing), ("Mist daily", "garden", Filing::Owner));

    for folder in ["skills/bonsai", "skills/ferns", "later/moss"] {
        it.skill(folder, "A later edit", "");
    }
    let report = update(&it).await;
    assert_eq!((names(&report.updated), report.skill_count()), (vec!["bonsai", "ferns", "moss"], 3));
    assert_eq!(it.show("bonsai").await.summary.state, SkillState::Held);
}

#[tokio::test]
async fn an_export_takes_no_skill_away_from_its_own_source() {
    for options in [ImportOptions::default(), replacing()] {
        let it = garden().await;
        let out = it.export_anew().await;
        // As in an export of an earlier version.
        std::fs::remove_file(it.path("shared/out/recovery.json")).unwrap();
        it.import_with(&out, options).await;
        for edit in ["Later", "Later still"] {
            it.skill("skills/bonsai", edit, "");
            assert_eq!(update(&it).await.added, []);
            assert_eq!(description(&it, "bonsai").await, edit);
        }
    }
}
