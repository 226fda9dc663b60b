//! Where `skills`, `gh skill` and apm got the skills that they installed. Their lock files are never written.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde_json::{Map, Value};
use skilltree_bundle::{GitAddress, Source, WebAddress, decode, frontmatter_json, is_clutter_path, yaml_json};
use skilltree_model::{Problem, SkillId};

use crate::folders::AgentFolder;
use crate::machine::Machine;

const SHARED_FOLDER: &str = ".agents/skills";
/// An installer writes all of a skill's files within this time of making its folder.
const TIME_TO_INSTALL: Duration = Duration::from_secs(2);
/// It writes its lock file within this time of writing a skill.
const TIME_TO_RECORD: Duration = Duration::from_secs(600);

#[derive(Clone, Debug)]
pub struct Upstream {
    pub source: Source,
    /// The skill's folder in a repository.
    pub path: Option<String>,
}

impl Upstream {
    fn shares_repository(&self, other: &Self) -> bool {
        matches!((&self.source, &other.source), (Source::Git(one), Source::Git(other)) if one.repository() == other.repository())
    }
}

/// What the lock files say of the skills in one agent's folder.
#[derive(Debug, Default)]
pub struct Upstreams {
    /// The lock files that could not be read.
    pub problems: Vec<Problem>,
    /// The home or the project.
    root: PathBuf,
    is_agent_folder: bool,
    by_name: Vec<(SkillId, Upstream, Recorded)>,
    by_written_path: Vec<(PathBuf, Upstream)>,
}

/// When an installer first and last wrote a skill, as far as its lock file says.
#[derive(Debug)]
struct Recorded {
    first: Option<SystemTime>,
    last: Option<SystemTime>,
}

impl Upstreams {
    /// Knows nothing unless the folder, given by its real path, is one that an agent reads.
    pub fn read(machine: &Machine, folder: &Path, project: Option<&Path>) -> Self {
        let is_this = |path: &Path| dunce::canonicalize(path).is_ok_and(|real| real == folder);
        let found = machine.folders(project).into_iter().find(|it| is_this(&it.path));
        found.map_or_else(Self::default, |found| Self::in_agent_folder(machine, &found))
    }

    pub(crate) fn in_agent_folder(machine: &Machine, folder: &AgentFolder) -> Self {
        let root = folder.project.clone().unwrap_or_else(|| machine.home.clone());
        let mut upstreams = Self { root: root.clone(), is_agent_folder: true, ..Self::default() };
        let (locks, apm_lock) = match folder.project {
            Some(_) => (vec![root.join("skills-lock.json")], root.join("apm.lock.yaml")),
            None => {
                let locks = ["~/.agents/.skill-lock.json", "$XDG_STATE_HOME/skills/.skill-lock.json"];
                (locks.iter().filter_map(|path| machine.expand(path)).collect(), root.join(".apm/apm.lock.yaml"))
            }
        };
        for path in locks {
            let lock = upstreams.parse(&path, |text| serde_json::from_str(text).map_err(|cause| cause.to_string()));
            let entries = lock.get("skills").and_then(Value::as_object).into_iter().flatten();
            let named = entries.filter_map(|(name, entry)| {
                Some((SkillId::from_name(name)?, of_entry(entry, &root)?, Recorded::in_entry(entry)))
            });
            upstreams.by_name.extend(named);
        }
        let lock = upstreams.parse(&apm_lock, yaml_json);
        for package in lock.get("dependencies").and_then(Value::as_array).into_iter().flatten() {
            let Some(upstream) = of_package(package) else { continue };
            let written = package["deployed_files"].as_array().into_iter().flatten().filter_map(Value::as_str);
            let real = written.filter_map(|path| dunce::canonicalize(root.join(path)).ok());
            upstreams.by_written_path.extend(real.map(|path| (path, upstream.clone())));
        }
        upstreams
    }

    /// Where the skill in this folder came from.
    pub fn of(&self, skill: &Path) -> Option<Upstream> {
        let name = skill.file_name().filter(|_| self.is_agent_folder)?;
        let instructions = fs::read(skill.join("SKILL.md")).ok()?;
        // A lock file has only the name, which a skill of the user's own in another agent's folder may have too.
        let shared = fs::read(self.root.join(SHARED_FOLDER).join(name).join("SKILL.md")).ok();
        let id = SkillId::from_name(name.to_str()?).filter(|_| shared.as_ref().is_none_or(|it| *it == instructions));
        let written = self.by_written_path.iter().find(|(path, _)| path.starts_with(skill)).map(|(_, it)| it);
        // `gh skill` records what it installs in a project here too, and a namesake's pin takes the place of this one's.
        // A home that was copied to a new machine has new folders too, but also what `skills` put in the shared one.
        let fits = |recorded: &Recorded| !recorded.is_after(skill) && (shared.is_some() || !recorded.is_before(skill));
        let named = self.by_name.iter().find(|(name, _, recorded)| Some(name) == id.as_ref() && fits(recorded));
        match (written, named, of_frontmatter(&instructions)) {
            (Some(written), ..) => Some(written.clone()),
            (None, Some((_, named, _)), own) => own.filter(|own| own.shares_repository(named)).or(Some(named.clone())),
            (None, None, own) => own,
        }
    }

    /// Whether a file in a skill's folder was written after it was installed, or after Skilltree first read it.
    pub fn is_edited(skill: &Path, first_read: SystemTime) -> bool {
        let installed = skill.metadata().and_then(|folder| folder.created());
        let limit = match installed {
            Ok(installed) if installed < first_read => first_read.min(installed + TIME_TO_INSTALL),
            Ok(installed) => installed + TIME_TO_INSTALL,
            Err(_) => first_read,
        };
        let is_kept = |path: &Path| !is_clutter_path(&path.strip_prefix(skill).unwrap_or(path).to_string_lossy());
        let files = walkdir::WalkDir::new(skill).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        let mut times = files.filter(|file| is_kept(file.path())).filter_map(|it| it.metadata().ok()?.modified().ok());
        times.any(|modified| modified > limit)
    }

    fn parse(&mut self, path: &Path, parse: impl Fn(&str) -> Result<Map<String, Value>, String>) -> Map<String, Value> {
        let Ok(bytes) = fs::read(path) else { return Map::new() };
        let parsed =
            decode(&bytes).map_err(|cause| cause.to_string()).and_then(|it| parse(it.trim_start_matches('\u{feff}')));
        parsed.unwrap_or_else(|cause| {
            self.problems.push(Problem::new(path, format!("not read, so its skills have no upstream: {cause}")));
            Map::new()
        })
    }
}

impl Recorded {
    fn in_entry(entry: &Value) -> Self {
        let time = |name: &str| {
            let time: SystemTime = entry[name].as_str()?.parse::<jiff::Timestamp>().ok()?.try_into().ok()?;
            // A time in the future says nothing, since some clock is wrong.
            (time <= SystemTime::now()).then_some(time)
        };
        Self { first: time("installedAt"), last: time("installedAt").max(time("updatedAt")) }
    }

    /// Whether a skill was there, as it is, well before the installer ran. It is then not the one that was installed.
    fn is_after(&self, skill: &Path) -> bool {
        let changed = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
        let changed = changed(skill).max(changed(&skill.join("SKILL.md")));
        changed.zip(self.first).is_some_and(|(changed, first)| changed + TIME_TO_RECORD < first)
    }

    /// Whether a skill's folder was made well after the installer last ran.
    fn is_before(&self, skill: &Path) -> bool {
        let made = skill.metadata().and_then(|folder| folder.created().or_else(|_| folder.modified())).ok();
        made.zip(self.last).is_some_and(|(made, last)| last + TIME_TO_RECORD < made)
    }
}

/// An entry that `skills` or `gh skill` wrote.
fn of_entry(entry: &Value, root: &Path) -> Option<Upstream> {
    let text = |names: &[&str]| names.iter().find_map(|name| entry[name].as_str().filter(|text| !text.is_empty()));
    match entry["sourceType"].as_str()? {
        "well-known" => {
            let address = WebAddress::parse(text(&["sourceBaseUrl", "sourceUrl"])?).ok()?;
            Some(Upstream { source: Source::Web(address), path: None })
        }
        "local" => Some(Upstream { source: Source::Path(root.join(text(&["source"])?)), path: None }),
        "node_modules" => None,
        _ => in_git(text(&["sourceUrl", "source"])?, text(&["pinnedRef", "ref"]), text(&["skillPath"])),
    }
}

/// A package that apm installed.
fn of_package(package: &Value) -> Option<Upstream> {
    let repository = package["repo_url"].as_str().filter(|_| package["source"] != "local")?;
    let address = match (package["host"].as_str(), package["port"].as_u64()) {
        (Some(host), _) if repository.contains("://") || repository.starts_with(host) => repository.to_owned(),
        (Some(host), Some(port)) => format!("https://{host}:{port}/{repository}"),
        (Some(host), None) => format!("https://{host}/{repository}"),
        (None, _) => repository.to_owned(),
    };
    in_git(&address, package["resolved_ref"].as_str(), package["virtual_path"].as_str())
}

/// What `gh skill` adds to a skill. Any author can write the same, so only GitHub is believed.
fn of_frontmatter(instructions: &[u8]) -> Option<Upstream> {
    let metadata = frontmatter_json(&decode(instructions).ok()?).ok()?.remove("metadata")?;
    let repository = metadata["github-repo"].as_str().filter(|address| address.starts_with("https://github.com/"))?;
    // Unless it is pinned, the tag was only the newest at the time.
    let branch = metadata["github-ref"].as_str().and_then(|name| name.strip_prefix("refs/heads/"));
    in_git(repository, metadata["github-pinned"].as_str().or(branch), metadata["github-path"].as_str())
}

fn in_git(repository: &str, reference: Option<&str>, path: Option<&str>) -> Option<Upstream> {
    let address = GitAddress::parse(&format!("{repository}#{}", reference.unwrap_or_default())).ok()?;
    let path = path.map(|path| path.trim_end_matches("SKILL.md").trim_matches('/').to_owned());
    Some(Upstream { source: Source::Git(address), path })
}
