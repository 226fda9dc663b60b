//! Which skills the extension serves, and who hears of a change.

use skilltree_library::Caller;
use skilltree_model::{ActivityQuery, Changes, Error, EventType, Permission, Saving};

use crate::support::{AsOwner, Fixture, id};
use crate::writing::{draft, profile};

#[tokio::test]
async fn an_unfit_skill_is_left_out_with_a_reason_and_stays_reachable() {
    let it = Fixture::new().await;
    it.skill("in/fit", "Fine", "license: MIT");
    it.skill("in/colon", "Use when: asked", "");
    it.skill("in/Capital", "Shouts", "");
    it.skill("in/wordy", &"word ".repeat(300), "");
    it.skill("in/nested", "Has a list", "metadata:\n  tags: [a]");
    it.skill("in/wrapped", "'Two\n  lines'", "");
    it.skill("in/crowded", "Many files", "");
    (0..512).for_each(|number| it.write(&format!("in/crowded/{number}.txt"), "x"));
    it.write("in/banner/SKILL.md", "<!-- hi -->\n---\nname: banner\ndescription: Late\n---\nSteps.");
    it.write("in/dots/SKILL.md", "---\nname: dots\ndescription: Odd end\n...\nSteps.");
    let wide = "\u{feff}---\nname: wide\ndescription: Two bytes\n---\nSteps.".encode_utf16();
    it.write("in/wide/SKILL.md", wide.flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    it.import("in").await;

    let agent = &it.agent_in("work");
    let page = it.library.extension.native_skills(agent, None).await.unwrap();
    assert_eq!(page.skills.iter().map(|skill| skill.id.as_str()).collect::<Vec<_>>(), ["fit"]);
    let unfit = [
        ("colon", "not valid YAML", false),
        ("capital", "`name` must", false),
        ("wordy", "1,024 characters", false),
        ("banner", "first line", false),
        ("dots", "two lines of `---`", false),
        ("wide", "not UTF-8", false),
        ("nested", "`metadata.tags` must be text", true),
        ("wrapped", "quotes that span lines", true),
        ("crowded", "513 files", true),
    ];
    for (skill, reason, is_valid) in unfit {
        let check = it.library.as_owner().health.check(&id(skill).into()).await.unwrap();
        assert!(check.unfit[0].contains(reason) && check.valid == is_valid, "{check:?}");
        assert!(it.library.extension.native_skill(agent, &id(skill)).await.is_err());
        assert!(it.library.skills.hand_off(agent, &id(skill).into()).await.is_ok());
    }
}

#[tokio::test]
async fn pages_miss_nothing_when_a_skill_goes_between_them() {
    let (it, owner) = (Fixture::new().await, &Caller::owner());
    (100..230).for_each(|number| it.skill(&format!("in/s{number}"), "Filler", ""));
    it.import("in").await;
    let first = it.library.extension.native_skills(owner, None).await.unwrap();
    it.library.revisions.archive(owner, &id("s199"), None).await.unwrap();
    let second = it.library.extension.native_skills(owner, first.next.as_ref()).await.unwrap();
    assert_eq!((first.skills.len(), second.skills.len(), second.next), (100, 30, None));
    assert!(it.library.extension.native_skill(owner, &id("s199")).await.is_err());
    assert_eq!(it.library.extension.prompt_skills(owner).await.unwrap(), []);
    assert_eq!(it.library.skills.complete_id(owner, "s22", 2).await.unwrap(), [id("s220"), id("s221")]);
}

#[tokio::test]
async fn only_reading_the_instructions_is_a_handoff() {
    let it = Fixture::new().await;
    let (agent, skill) = (&it.agent_in("work"), &id("release-notes"));
    let handoffs = ActivityQuery { kind: Some(EventType::Handoff), ..Default::default() };
    for (path, count) in [("assets/template.md", 0), ("SKILL.md", 1)] {
        it.library.extension.native_file(agent, skill, &path.parse().unwrap()).await.unwrap();
        assert_eq!(it.library.activity.activity(agent, &handoffs).await.unwrap().events.len(), count);
    }
}

#[tokio::test]
async fn a_watch_tells_only_what_its_caller_may_see_and_ends_with_its_key() {
    let (it, owner) = (Fixture::new().await, &Caller::owner());
    let first = it.publish(draft("mine", None, "One")).await.revision;
    let agent = it.agent_of(profile("agent", &["mine"], &[])).await;
    let mut watch = it.library.skills.watch(&agent).await.unwrap();
    let other = it.open().await;

    other.revisions.publish(owner, draft("hidden", None, "One")).await.unwrap();
    assert_eq!(watch.look().await.unwrap(), Changes::default());
    other.revisions.publish(owner, draft("mine", Some(&first), "Two")).await.unwrap();
    assert_eq!(watch.look().await.unwrap(), Changes { skills: [id("mine")].into(), catalog: true, permissions: false });
    other
        .as_owner()
        .access
        .save_profile(profile("agent", &["hidden"], &[Permission::Propose]), Saving::Existing)
        .await
        .unwrap();
    let swapped = [id("hidden"), id("mine")].into();
    assert_eq!(watch.look().await.unwrap(), Changes { skills: swapped, catalog: true, permissions: true });
    other.as_owner().access.revoke_key(&other.as_owner().access.keys().await.unwrap()[0].id).await.unwrap();
    assert_eq!(watch.look().await, Err(Error::KeyRefused));
}
