//! What profiles and keys grant.

use skilltree_library::{Caller, ImportOptions, Library, READER_PROFILE};
use skilltree_model::{
    ActivityQuery, AgentReport, Draft, Error, KeyOptions, Outcome, Permission, Profile, RecommendRequest, Result,
    RevisionId, Saving, ScopeFilter, SkillBundle, SkillQuery, TreeQuery,
};

use crate::support::{AsOwner, Fixture, id, listed, route};
use crate::writing::{draft, profile};

fn told<T: std::fmt::Debug>(result: Result<T>) -> Result<String> {
    result.map(|value| format!("{value:?}"))
}

/// What each operation answers about `ledger`, which has had the revisions `old` and `current`.
async fn answers(
    library: &Library,
    caller: &Caller,
    old: &RevisionId,
    current: &RevisionId,
) -> Vec<(&'static str, Result<String>)> {
    let (ledger, pinned) = (id("ledger"), format!("ledger@{old}").parse().unwrap());
    let search = SkillQuery { words: Some("ledger".into()), ..Default::default() };
    let category = SkillQuery { category: Some("accounts".into()), ..Default::default() };
    let branch = TreeQuery { node: Some("accounts".into()), ..Default::default() };
    let events = ActivityQuery { skill: Some(ledger.clone()), ..Default::default() };
    let report =
        AgentReport { skill: ledger.clone(), outcome: Outcome::Started, summary: "x".into(), agent: "x".into() };
    let routed = route(library, caller, "reconcile the ledger").await;
    let several = RecommendRequest { task: "reconcile the ledger".into(), ..Default::default() };
    let path = "SKILL.md".parse().unwrap();
    // A stale base tells as much about the skill as a fresh one, and leaves it as it is for the next caller.
    let stale = || Some(old.into());
    vec![
        ("list", told(library.skills.list(caller, &SkillQuery::default()).await)),
        ("search", told(library.skills.list(caller, &search).await)),
        ("list a category", told(library.skills.list(caller, &category).await)),
        ("tree", told(library.skills.tree(caller, &TreeQuery::default()).await)),
        ("open a branch", told(library.skills.tree(caller, &branch).await)),
        ("route", told(Ok((routed.candidates, routed.trace, routed.words, routed.none_fits)))),
        ("recommend", told(library.routing.recommend(caller, &several).await)),
        ("show", told(library.skills.show(caller, &ledger.clone().into()).await)),
        ("hand off an old revision", told(library.skills.hand_off(caller, &pinned).await)),
        ("read an old file", told(library.skills.read_file(caller, &pinned, &path, 0..10).await)),
        ("list natively", told(library.extension.native_skills(caller, None).await)),
        ("get natively", told(library.extension.native_skill(caller, &ledger).await)),
        ("read natively", told(library.extension.native_file(caller, &ledger, &path).await)),
        ("list as resources", told(library.extension.resource_skills(caller).await)),
        ("list prompts", told(library.extension.prompt_skills(caller).await)),
        ("complete an id", told(library.skills.complete_id(caller, "led", 10).await)),
        ("history", told(library.revisions.history(caller, &ledger).await)),
        ("diff", told(library.revisions.diff(caller, &ledger, None, None).await)),
        ("compare a draft", told(library.revisions.diff_draft(caller, &ledger, Draft::default()).await)),
        ("report", told(library.activity.report(caller, report).await)),
        ("activity", told(library.activity.activity(caller, &events).await)),
        ("update", told(library.revisions.publish(caller, draft("ledger", Some(old), "x")).await)),
        ("restore", told(library.revisions.restore(caller, &ledger, old.short(), stale()).await)),
        ("archive", told(library.revisions.archive(caller, &ledger, stale()).await)),
        ("propose", told(library.revisions.propose(caller, draft("ledger", Some(current), "x")).await)),
        ("list proposals", told(library.proposals.proposals(caller).await)),
    ]
}

async fn import_ledger(it: &Fixture, description: &str) -> RevisionId {
    it.skill("private/ledger", description, "category: accounts/books\nscope: personal");
    it.import("private").await;
    it.show("ledger").await.summary.revision
}

#[tokio::test]
async fn a_skill_outside_the_grant_looks_exactly_like_one_that_does_not_exist() {
    let (it, elsewhere, owner) = (Fixture::new().await, Fixture::new().await, &Caller::owner());
    let old = import_ledger(&elsewhere, "Reconcile the ledger").await;
    let current = import_ledger(&elsewhere, "Reconcile the ledger monthly").await;
    it.skill("shared/notes", "Reconcile meeting notes", "category: content/writing\nscope: work");
    it.import("shared").await;
    let bundle = |name: &str, skill| SkillBundle { name: name.parse().unwrap(), skills: vec![id(skill)] };
    it.library.as_owner().access.save_bundle(bundle("office", "notes"), Saving::New).await.unwrap();
    let grants = |skill: &str, bundle: &str, category: &str, branch: &str, scope| {
        let named = |kind: &str| profile(&format!("{kind}-{skill}"), &[], Permission::ALL);
        vec![
            Profile { skills: vec![id(skill)], ..named("skill") },
            Profile { bundles: vec![bundle.parse().unwrap()], ..named("bundle") },
            Profile { categories: vec![category.into()], ..named("category") },
            Profile { categories: vec![format!("{category}/{branch}")], ..named("branch") },
            Profile { scope: Some(scope), ..named("scope") },
        ]
    };
    let agents = async |profiles: Vec<Profile>| {
        let mut agents = Vec::new();
        for profile in profiles {
            let name = profile.name.clone();
            agents.push(it.agent_of(profile).await);
            agents.push(it.library.authentication.restrict(&it.agent_in("work"), &name).await.unwrap());
        }
        agents
    };
    let mut profiles = grants("notes", "office", "content", "writing", ScopeFilter::Work);
    profiles.extend([profile("nothing", &[], Permission::ALL), profile("read-only", &["notes"], &[])]);
    let outsiders = agents(profiles).await;
    let mut before = Vec::new();
    for outsider in &outsiders {
        before.push(answers(&it.library, outsider, &old, &current).await);
    }

    import_ledger(&it, "Reconcile the ledger").await;
    import_ledger(&it, "Reconcile the ledger monthly").await;
    it.library.as_owner().access.save_bundle(bundle("money", "ledger"), Saving::New).await.unwrap();
    let mut insiders = agents(grants("ledger", "money", "accounts", "books", ScopeFilter::Personal)).await;
    let reader = it.library.reader_key().await.key;
    insiders.extend([it.library.authentication.authenticate(&reader).await.unwrap().unwrap(), it.agent_in("work")]);
    insiders.extend([owner.agent_in_browser(), owner.clone()]);
    for insider in &insiders {
        for ((operation, answer), (_, absent)) in
            answers(&it.library, insider, &old, &current).await.iter().zip(&before[0])
        {
            let is_expected = match (answer, insider.may(Permission::Update)) {
                (Ok(_), _) => answer != absent,
                (Err(Error::Stale { .. }), true) | (Err(Error::NotPermitted { .. }), false) => true,
                (Err(_), _) => false,
            };
            assert!(is_expected, "{operation} by {insider:?}: {answer:?}");
        }
    }
    for (outsider, before) in outsiders.iter().zip(before) {
        let outsider = it.library.authentication.renew(outsider).await.unwrap();
        assert_eq!(answers(&it.library, &outsider, &old, &current).await, before, "{outsider:?}");
    }
}

#[tokio::test]
async fn an_agent_gets_what_it_creates_and_cannot_take_a_hidden_skills_id() {
    let it = Fixture::new().await;
    let hidden = it.publish(draft("ledger", None, "Mine")).await.revision;
    let agent = it.agent_of(profile("clerk", &[], &[Permission::Create, Permission::Update])).await;
    let created = it.library.revisions.publish(&agent, draft("ledger", None, "Theirs")).await.unwrap();
    let agent = it.library.authentication.renew(&agent).await.unwrap();
    assert_eq!(listed(&it.library, &agent).await, ["ledger-clerk"]);
    let again = it.library.revisions.publish(&agent, draft("ledger", None, "Theirs")).await;
    assert!(matches!(again, Err(Error::Exists { skill, .. }) if skill == created.id));
    assert_eq!(
        it.library.revisions.publish(&agent, draft("ledger", Some(&created.revision), "More")).await.unwrap().id,
        created.id
    );
    assert_eq!(it.show("ledger").await.summary.revision, hidden);
}

#[tokio::test]
async fn while_an_import_is_indexed_lists_and_rights_are_current_and_nobody_waits() {
    let (it, owner) = (Fixture::new().await, &Caller::owner());
    it.library.as_owner().examples.set_examples(true).await.unwrap();
    let agent = it.agent_of(profile("agent", &["plan-trip", "copy-edit"], &[Permission::Propose])).await;
    let trip = it.library.skills.hand_off(&agent, &id("plan-trip").into()).await.unwrap().summary.revision;
    it.library.revisions.propose(&agent, draft("plan-trip", Some(&trip), "Walk.")).await.unwrap();
    route(&it.library, &agent, "plan a trip").await;
    it.library.skills.hand_off(&agent, &id("copy-edit").into()).await.unwrap();

    let other = it.open().await;
    (0..40).for_each(|number| it.skill(&format!("many/filler-{number}"), "Filler", ""));
    other.as_host().imports.import(&[it.path("many")], &ImportOptions::default(), &|_| {}).await.unwrap();
    let indexing = std::fs::File::open(it.config.data_dir.join("index-import.lock")).unwrap();
    indexing.lock().unwrap();
    other
        .as_owner()
        .access
        .save_profile(profile("agent", &["copy-edit"], &[Permission::Propose]), Saving::Existing)
        .await
        .unwrap();
    assert_eq!(it.ids().await.len(), 64);
    let fillers = SkillQuery { words: Some("filler".into()), ..Default::default() };
    assert_eq!(it.library.skills.list(owner, &fillers).await.unwrap().total, 0, "only the word index trails");
    drop(indexing);
    assert_eq!(it.library.skills.list(owner, &fillers).await.unwrap().total, 40);

    let agent = it.library.authentication.renew(&agent).await.unwrap();
    assert_eq!(listed(&it.library, &agent).await, ["copy-edit"]);
    let events = it.library.activity.activity(&agent, &Default::default()).await.unwrap().events;
    assert_eq!(events.iter().map(|event| event.skill_id.clone()).collect::<Vec<_>>(), [Some(id("copy-edit"))]);
    assert_eq!(it.library.proposals.proposals(&agent).await.unwrap(), []);
}

#[tokio::test]
async fn a_write_checks_the_rights_of_the_moment_at_which_it_commits() {
    let it = Fixture::new().await;
    let agent = it.agent_of(profile("writer", &[], &[Permission::Create])).await;
    it.library.as_owner().access.save_profile(profile("writer", &[], &[]), Saving::Existing).await.unwrap();
    assert!(matches!(
        it.library.revisions.publish(&agent, draft("late", None, "x")).await,
        Err(Error::NotPermitted { .. })
    ));
    assert_eq!(it.library.as_owner().access.delete_profile(&"writer".parse().unwrap()).await, Ok(1));
    assert_eq!(it.library.revisions.publish(&agent, draft("late", None, "x")).await, Err(Error::KeyRefused));
}

#[tokio::test]
async fn a_grant_follows_its_skill_and_not_the_id() {
    let it = Fixture::new().await;
    let agent = it.agent_of(profile("travel", &["plan-trip"], &[])).await;
    it.publish(draft("plan-trip", None, "Private")).await;
    assert_eq!(
        listed(&it.library, &it.library.authentication.renew(&agent).await.unwrap()).await,
        ["plan-trip-example"]
    );

    it.skill("in/mine", "My own", "");
    assert_eq!(it.import("in").await.archived_examples.len(), 23);
    assert_eq!(listed(&it.library, &agent).await, ["plan-trip-example"]);
}

#[tokio::test]
async fn a_profile_that_cannot_be_meant_is_refused() {
    let it = Fixture::new().await;
    it.agent_of(profile("taken", &[], &[])).await;
    let cases = [
        (profile("reader", &[], &[]), "built in"),
        (profile("taken", &[], &[]), "already"),
        (profile("new", &["nothing"], &[]), "no skill `nothing`"),
        (Profile { bundles: vec!["nothing".parse().unwrap()], ..profile("new", &[], &[]) }, "no bundle `nothing`"),
        (Profile { categories: vec!["biuld".into()], ..profile("new", &[], &[]) }, "no category"),
    ];
    for (profile, cause) in cases {
        let error = it.library.as_owner().access.save_profile(profile, Saving::New).await.unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[tokio::test]
async fn a_key_shows_its_last_use_and_expires() {
    let (it, reader) = (Fixture::new().await, &READER_PROFILE.parse().unwrap());
    let until = |when: &str| KeyOptions { expires: Some(when.to_owned()), ..KeyOptions::default() };
    for (when, is_valid) in [("2999-01-01", true), ("2w", true), ("2001-01-01", false), ("0s", false), ("soon", false)]
    {
        assert_eq!(it.library.as_owner().access.create_key(reader, &until(when)).await.is_ok(), is_valid, "{when}");
    }
    let key = it.library.as_owner().access.create_key(reader, &until("1h")).await.unwrap();
    assert!(it.library.authentication.authenticate(&key.key).await.unwrap().is_some());
    assert!(
        it.library
            .as_owner()
            .access
            .keys()
            .await
            .unwrap()
            .iter()
            .all(|info| info.last_used_at.is_some() == (info.id == key.id))
    );
    it.execute("UPDATE keys SET expires_at = expires_at - 3600000").await;
    assert!(it.library.authentication.authenticate(&key.key).await.unwrap().is_none());
}
