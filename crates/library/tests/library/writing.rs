//! Drafts, profiles and their agents, as the tests of writing need them.

use skilltree_library::Caller;
use skilltree_model::{
    Base, Draft, DraftFile, FileContent, Intent, Permission, Profile, Published, RevisionId, Saving,
};

use crate::support::{AsOwner, Fixture, id};

pub fn instructions(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: About {name}\n---\n{body}\n")
}

pub fn file(path: &str, text: &str) -> DraftFile {
    DraftFile::new(path.parse().unwrap(), FileContent::Text(text.to_owned()))
}

/// A draft of a skill's `SKILL.md`; of a new skill, without a `base`.
pub fn draft(name: &str, base: Option<&RevisionId>, body: &str) -> Draft {
    let intent = Intent { id: None, base: base.map_or(Base::New, Base::from), message: "Why".to_owned() };
    Draft { intent, files: vec![file("SKILL.md", &instructions(name, body))], ..Draft::default() }
}

pub fn profile(name: &str, skills: &[&str], permissions: &[Permission]) -> Profile {
    let skills = skills.iter().map(|skill| id(skill)).collect();
    Profile { skills, permissions: permissions.to_vec(), ..Profile::named(name.parse().unwrap()) }
}

impl Fixture {
    pub async fn publish(&self, draft: Draft) -> Published {
        self.library.revisions.publish(&Caller::owner(), draft).await.unwrap()
    }

    /// Creates the profile, and an agent with a key of it.
    pub async fn agent_of(&self, profile: Profile) -> Caller {
        let name = self.library.as_owner().access.save_profile(profile, Saving::New).await.unwrap().name;
        let key = self.library.as_owner().access.create_key(&name, &Default::default()).await.unwrap();
        self.library.authentication.authenticate(&key.key).await.unwrap().unwrap()
    }

    pub async fn bytes(&self, skill: &str, path: &str) -> Vec<u8> {
        let (owner, skill, path) = (Caller::owner(), skill.parse().unwrap(), path.parse().unwrap());
        self.library.skills.read_file(&owner, &skill, &path, 0..u64::MAX).await.unwrap().1
    }
}
