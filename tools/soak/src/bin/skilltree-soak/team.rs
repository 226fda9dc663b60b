//! A teammate's day, for the load: an agent with the team's skills, prompts, installs and proposals.

use anyhow::{Result, ensure};
use fastrand::Rng;
use skilltree_soak::{Home, Server, StdioMcp};

use crate::Options;
use crate::skills::{self, text};

/// A machine of its own, logged in to the owner's server.
pub struct Teammate {
    home: Home,
    url: String,
}

impl Teammate {
    pub fn join(options: &Options, owner: &Home, server: &Server) -> Result<Self> {
        owner.json(&["profile", "create", "team", "--scope", "all", "--allow", "propose"])?;
        let (mut home, url) = (options.home()?, text(&server.started["url"]));
        home.set("SKILL_TREE_TOKEN", text(&owner.json(&["key", "create", "team"])?["key"]));
        home.json(&["login", &url])?;
        home.set("SKILL_TREE_TOKEN", "");
        Ok(Self { home, url })
    }

    pub fn agent(&self) -> Result<StdioMcp> {
        self.home.start(&["--stdio", "--server", &self.url]).map(StdioMcp)
    }

    /// Proposes a skill, which the owner accepts. Then uses it, until the owner removes it.
    pub fn work(&self, owner: &Home, rng: &mut Rng) -> Result<()> {
        let Self { home, url } = self;
        let (id, description) = (format!("proposed-{}", rng.u64(..)), skills::prose(rng, 12));
        home.write("draft/SKILL.md", skills::instructions(&id, &description, &skills::prose(rng, 200)))?;
        let proposal = home.json(&["--server", url, "propose", "draft", "--expect", "new", "-m", "Add it"])?;
        owner.json(&["proposal", "accept", &text(&proposal["id"])])?;

        home.json(&["install", &id, "--agent", "codex", "--yes"])?;
        ensure!(home.path(&format!(".agents/skills/{id}/SKILL.md")).is_file(), "{id} was not installed");
        home.prompt_hook(&["--server", url], &description)?;
        home.json(&["uninstall", &id, "--agent", "codex", "--yes"])?;
        owner.json(&["remove", &id, "--yes"]).map(drop)
    }
}
