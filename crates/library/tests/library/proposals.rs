//! A proposal changes nothing until the owner accepts it.

use skilltree_library::{Caller, ModelSource};
use skilltree_model::{Draft, Permission, Placement, Profile, ProposalStatus, Saving, ScopeFilter};

use crate::support::{AsOwner, Fixture, id, model_cache};
use crate::writing::{draft, file, profile};

#[tokio::test]
async fn accepting_one_proposal_makes_its_rival_stale() {
    let (it, owner) = (Fixture::new().await, &Caller::owner());
    let base = it.publish(draft("bonsai", None, "Prune.")).await.revision;
    let [first, second] = ["first", "second"].map(|name| profile(name, &["bonsai"], &[Permission::Propose]));
    let (first, second) = (it.agent_of(first).await.named("owner"), it.agent_of(second).await);
    let wire = it.library.revisions.propose(&first, draft("bonsai", Some(&base), "Wire.")).await.unwrap().proposal;
    let water = it.library.revisions.propose(&second, draft("bonsai", Some(&base), "Water.")).await.unwrap().proposal;
    assert!(it.library.revisions.propose(&first, draft("bonsai", Some(&base), "Prune.")).await.is_err());
    assert_eq!(it.show("bonsai").await.summary.revision, base);
    assert!(it.library.skills.show(&first, &format!("bonsai@{}", wire.revision).parse().unwrap()).await.is_err());
    assert!(
        it.library.proposals.review_proposal(owner, &wire.id).await.unwrap().diff.files[0].patch.contains("+Wire.")
    );

    assert_eq!(it.library.proposals.accept_proposal(owner, &wire.id).await.unwrap().revision, wire.revision);
    assert_eq!(it.library.revisions.history(owner, &id("bonsai")).await.unwrap().entries[0].author, "owner (first)");
    assert!(
        it.library
            .proposals
            .accept_proposal(owner, &wire.id)
            .await
            .unwrap_err()
            .to_string()
            .contains("accepted already")
    );
    let theirs =
        async || <[_; 1]>::try_from(it.library.proposals.proposals(&second).await.unwrap()).unwrap()[0].clone();
    assert_eq!(theirs().await.status, ProposalStatus::Stale);
    assert!(it.library.proposals.accept_proposal(owner, &water.id).await.unwrap_err().to_string().contains("stale"));

    it.library.proposals.reject_proposal(owner, &water.id, "Too wet").await.unwrap();
    assert_eq!((theirs().await.status, &*theirs().await.reply), (ProposalStatus::Rejected, "Too wet"));
    assert_eq!(it.library.proposals.count_waiting(owner).await, Ok(0));
}

#[tokio::test]
async fn the_effects_of_a_proposal_are_those_that_accepting_it_has() {
    for model in [ModelSource::Off, model_cache()] {
        let it = Fixture::with(|config| config.model = model).await;
        let owner = it.library.as_owner();
        it.skill("skills/bonsai", "Prune and wire a bonsai, such as a maple or a juniper", "");
        it.skill("skills/compost", "Turn kitchen scraps into compost", "scope: personal\ncategory: Home\nbranch: Yard");
        it.import("skills").await;
        owner.embedding.embed(&|_| {}).await.unwrap();
        for (skill, task) in [("bonsai", "prune my juniper bonsai"), ("bonsai", "wire a maple bonsai")] {
            assert!(!owner.triggers.add_trigger_test(&id(skill), task, true).await.unwrap().has_failed());
        }
        let office = Profile { scope: Some(ScopeFilter::Work), ..profile("office", &[], &[]) };
        owner.access.save_profile(office, Saving::New).await.unwrap();
        let agent = it
            .agent_of(Profile { categories: vec!["home".into()], ..profile("home", &[], &[Permission::Propose]) })
            .await;
        let text = "---\nname: compost\ndescription: Prune my juniper bonsai\nscope: work\ncategory: Shop\nbranch: Tools\n---\nPrune my juniper bonsai.\n";
        let base = it.show("compost").await.summary.revision;
        let draft = Draft { files: vec![file("SKILL.md", text)], ..draft("compost", Some(&base), "") };
        let proposal = it.library.revisions.propose(&agent, draft).await.unwrap().proposal.id;

        let effects = it.library.proposals.review_proposal(&Caller::owner(), &proposal).await.unwrap().effects.unwrap();
        assert_eq!(
            effects.in_words(Placement::branch_id)[..4],
            [
                "the skill moves from home/yard to shop/tools",
                "its scope changes from personal to work",
                "the profile `office` would get the skill",
                "the profile `home` would lose the skill",
            ]
        );
        let failing = async || {
            let results = owner.triggers.trigger_results(None).await.unwrap();
            results.into_iter().filter(|result| result.has_failed()).collect::<Vec<_>>()
        };
        assert_eq!((failing().await, &effects.broken_tests[0].taken_by), (Vec::new(), &Some(id("compost"))));

        it.library.proposals.accept_proposal(&Caller::owner(), &proposal).await.unwrap();
        owner.embedding.embed(&|_| {}).await.unwrap();
        assert_eq!(effects.broken_tests, failing().await);
        assert_eq!(it.show("compost").await.summary.placement(), effects.placement.unwrap()[1]);
    }
}
