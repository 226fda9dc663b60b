//! Makes the small library, lock file and backup that every later build must open.
//!
//! Beside them goes what the build that made them answered to a list of commands.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use skilltree_model::file_name;

/// A library records where its skills came from, so this must name no machine and no user.
const HOME: &str = "/tmp/skilltree-fixture";
const FIXTURES: &str = "server/tests/fixtures";

/// The binary, with none of the user's settings.
pub fn isolated(binary: &Path, home: &Path) -> Command {
    let mut command = Command::new(binary);
    command.env_clear().envs(["SystemRoot"].iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    command.env("HOME", home).env("SKILL_TREE_MODEL", "off").env("SKILL_TREE_DATA_DIR", home.join("data"));
    command
}

pub fn make(binary: &Path) -> Result<()> {
    fs::create_dir(HOME)
        .with_context(|| format!("cannot make {HOME}; if it is left from an earlier run, remove it"))?;
    let made = Maker { binary, home: Path::new(HOME) }.make();
    fs::remove_dir_all(HOME)?;
    println!("{}", made?.display());
    Ok(())
}

struct Maker<'a> {
    binary: &'a Path,
    home: &'a Path,
}

impl Maker<'_> {
    fn make(&self) -> Result<PathBuf> {
        let mut questions = self.add_skills()?;
        let mut files = vec![("data/library.sqlite", "library.sqlite"), ("project/skilltree.lock", "skilltree.lock")];
        // Format 1 had neither workflows nor backups.
        let has_backups = self.command(&["backup", "--help"]).output()?.status.success();
        if has_backups {
            questions.extend(self.add_workflow()?);
        }
        let mut answers = Vec::new();
        for question in questions {
            let arguments: Vec<&str> = question.split(' ').collect();
            answers.push(json!({ "arguments": arguments, "answer": self.run(&arguments)? }).to_string());
        }
        let mut format = json!(1);
        if has_backups {
            format = self.run(&["backup", "create", "library.backup"])?["format"].take();
            files.push(("library.backup", "library.backup"));
        }

        let folder = Path::new(FIXTURES).join(format!("format-{format}"));
        fs::create_dir_all(&folder)?;
        for (made, name) in files {
            fs::write(folder.join(name), fs::read(self.home.join(made))?)?;
        }
        fs::write(folder.join("answers.jsonl"), answers.join("\n") + "\n")?;
        Ok(folder)
    }

    /// Returns the commands that read back what it added.
    fn add_skills(&self) -> Result<Vec<String>> {
        self.skill("skills/brew-tea", "Brew loose tea. 泡茶", "Warm the pot.\r\n")?;
        self.write("skills/brew-tea/assets/label.bin", &(0..=255).collect::<Vec<u8>>())?;
        self.write("skills/brew-tea/assets/empty.txt", b"")?;
        self.write("skills/brew-tea/scripts/timer.sh", b"#!/bin/sh\nsleep 180\n")?;
        #[cfg(unix)]
        fs::set_permissions(
            self.home.join("skills/brew-tea/scripts/timer.sh"),
            std::os::unix::fs::PermissionsExt::from_mode(0o755),
        )?;
        self.skill("skills/prune-roses", "Prune roses in late winter", "Cut above a bud.\n")?;
        self.skill("skills/oil-hinges", "Oil a squeaking hinge", "One drop is enough.\n")?;
        self.skill("local/label-jars", "Label the jars of this kitchen", "Write the date.\n")?;
        fs::create_dir(self.home.join("project"))?;
        self.run(&["import", "skills"])?;
        self.run(&["import", "local", "--project", "project", "--scope", "work"])?;

        let first = self.run(&["show", "prune-roses"])?["revision"].as_str().context("no revision")?.to_owned();
        self.skill("edit/prune-roses", "Prune roses in late winter", "Cut above a bud that faces out.\n")?;
        let second = self.run(&["publish", "edit/prune-roses", "--expect", &first, "-m", "Say which bud"])?;
        self.skill("edit/prune-roses", "Prune roses in late winter", "Clean the blades first.\n")?;
        let second = second["revision"].as_str().context("no revision")?;
        for command in [
            &["propose", "edit/prune-roses", "--expect", second, "-m", "Hygiene"][..],
            &["archive", "oil-hinges"],
            &["move", "brew-tea", "Home lab/Hot drinks"],
            &["teach", "notes", "brew-tea", "Also for infusions"],
            &["teach", "task", "brew-tea", "something warm to drink"],
            &["bundle", "create", "garden", "prune-roses"],
            &["profile", "create", "helper", "--bundle", "garden", "--skill", "brew-tea", "--allow", "propose"],
            &["key", "create", "helper", "--label", "laptop"],
            &["route", "prune the roses"],
            &["sync", "--agent", "claude-code", "--project", "project", "--skill", "brew-tea"],
        ] {
            self.run(command)?;
        }
        let questions = "list,list --archived,tree,show brew-tea,show prune-roses,show oil-hinges,show label-jars,\
            history prune-roses,proposal list,teach list,bundle list,profile list,key list,activity";
        Ok(questions.split(',').map(str::to_owned).chain([format!("show prune-roses@{first}")]).collect())
    }

    fn add_workflow(&self) -> Result<Vec<String>> {
        let workflow = json!({
            "version": 1,
            "name": "winter-morning",
            "description": "Prune the roses, then warm up",
            "nodes": [
                { "id": "prune", "skill": "prune-roses", "tool": "claude" },
                { "id": "tea", "skill": "brew-tea", "tool": "codex", "constraints": "No sugar" },
            ],
            "edges": [{ "from": "prune", "to": "tea", "mode": "manual" }],
        });
        self.write("workflow.json", workflow.to_string().as_bytes())?;
        self.run(&["workflow", "import", "workflow.json"])?;
        let started = self.run(&["workflow", "start", "winter-morning", "--input", "The front garden"])?;
        let run = format!("workflow run {}", started["run"].as_str().context("no run")?);
        Ok(["workflow list", "workflow show winter-morning", "workflow runs", &run].map(str::to_owned).into())
    }

    fn skill(&self, folder: &str, description: &str, body: &str) -> Result<()> {
        let name = file_name(folder);
        let text =
            format!("---\nname: {name}\ndescription: {description}\nmetadata:\n  version: \"1.10\"\n---\n{body}");
        self.write(&format!("{folder}/SKILL.md"), text.as_bytes())
    }

    fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        fs::create_dir_all(self.home.join(path).with_file_name(""))?;
        Ok(fs::write(self.home.join(path), bytes)?)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = isolated(self.binary, self.home);
        command.args(arguments).current_dir(self.home);
        command
    }

    fn run(&self, arguments: &[&str]) -> Result<Value> {
        Ok(serde_json::from_slice(&crate::output_of(self.command(arguments).arg("--json"))?)?)
    }
}
