//! A proposal changes nothing until the owner accepts it.

use skilltree_library::Caller;
use skilltree_model::{Permission, ProposalStatus};

use crate::support::{AsOwner, Fixture, id};
use crate::writing::{draft, profile};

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
    assert!(it.library.as_owner().review.review_proposal(&wire.id).await.unwrap().1.files[0].patch.contains("+Wire."));

    assert_eq!(it.library.as_owner().review.accept_proposal(&wire.id).await.unwrap().revision, wire.revision);
    assert_eq!(it.library.revisions.history(owner, &id("bonsai")).await.unwrap().entries[0].author, "owner (first)");
    assert!(
        it.library
            .as_owner()
            .review
            .accept_proposal(&wire.id)
            .await
            .unwrap_err()
            .to_string()
            .contains("accepted already")
    );
    let theirs =
        async || <[_; 1]>::try_from(it.library.revisions.proposals(&second).await.unwrap()).unwrap()[0].clone();
    assert_eq!(theirs().await.status, ProposalStatus::Stale);
    assert!(it.library.as_owner().review.accept_proposal(&water.id).await.unwrap_err().to_string().contains("stale"));

    it.library.as_owner().review.reject_proposal(&water.id, "Too wet").await.unwrap();
    assert_eq!((theirs().await.status, &*theirs().await.reply), (ProposalStatus::Rejected, "Too wet"));
    assert_eq!(it.library.as_owner().review.count_undecided_proposals().await, Ok(0));
}
