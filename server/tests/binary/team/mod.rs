//! A lead's server and their teammates' machines.

mod agents;
mod installs;
mod joining;
#[cfg(unix)]
mod proposals;
mod website;

use serde_json::Value;

use crate::support::{Home, Process, Server};

const DEPLOY: &str = "---\nname: deploy\ndescription: Deploy the shop service to the staging cluster\n---\nFirst.\n\nSecond.\n\nThird.\n";

/// The profile `team` has `deploy` and `triage`, and may propose. `salaries` is the lead's alone.
struct Team {
    lead: Home,
    server: Option<Server>,
    url: String,
}

impl Team {
    fn new() -> Self {
        Self::in_home(Home::new())
    }

    fn in_home(lead: Home) -> Self {
        lead.write("skills/deploy/SKILL.md", DEPLOY);
        lead.write("skills/deploy/references/hosts.md", "Two hosts.\n");
        lead.skill("triage", "Triage a customer bug report and set its priority");
        lead.skill("salaries", "Work out the yearly salary rises");
        lead.succeed(&["import", "skills"]);
        lead.succeed(&["profile", "create", "team", "--skill", "deploy,triage", "--allow", "propose"]);
        let server = lead.serve();
        Self { url: server.url(""), server: Some(server), lead }
    }

    fn key(&self, profile: &str, label: &str) -> String {
        self.lead.json(&["key", "create", profile, "--label", label])["key"].as_str().unwrap().to_owned()
    }

    /// A machine with Claude Code, whose user has logged in.
    fn join(&self, profile: &str, label: &str) -> Home {
        let home = Home::new();
        home.write(".claude/settings.json", "{}\n");
        let login =
            home.command(&["login", &self.url]).env("SKILL_TREE_TOKEN", self.key(profile, label)).output().unwrap();
        assert!(login.status.success(), "{login:?}");
        home
    }

    fn with_server<'a>(&'a self, command: &[&'a str]) -> Vec<&'a str> {
        [&["--server", &self.url], command].concat()
    }

    fn stop(&mut self) {
        self.server = None;
    }

    fn start_again(&mut self) {
        let port = self.url.rsplit(':').next().unwrap();
        let mut command = self.lead.command(&["serve", "--port", port, "--no-open", "--json"]);
        self.server = Some(Server::ready(Process::start(&mut command)));
    }

    fn deploy(&self) -> Value {
        self.lead.json(&["show", "deploy"])
    }

    /// The lead publishes a change to `deploy`.
    fn change(&self, old: &str, new: &str) {
        let skill = self.deploy();
        self.lead.write("skills/deploy/SKILL.md", skill["instructions"].as_str().unwrap().replace(old, new));
        self.lead.succeed(&["publish", "skills/deploy", "--expect", skill["revision"].as_str().unwrap()]);
    }
}

/// What the hook prints for an event.
fn hook(home: &Home, team: &Team, event: &Value) -> String {
    home.write("event.json", event.to_string());
    let mut command = home.command(&team.with_server(&["prompt-hook", "--agent", "claude-code"]));
    let output = command.stdin(std::fs::File::open(home.path("event.json")).unwrap()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}
