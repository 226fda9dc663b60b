//! Claude plugins and marketplaces. Their skills are found like any others; this adds their commands and authors,
//! and names the parts that are not skills.

use std::path::Path;

use serde_json::Value;
use skilltree_model::{BundlePath, limits};

use crate::archive::ArchiveContents;
use crate::discovery::Discovery;
use crate::folder::{SkillFolder, lone_file};
use crate::header::non_empty_line;
use crate::json::parse_json;
use crate::member::Member;
use crate::paths::{COMMANDS_FOLDER, PLUGIN_FOLDER, join, normalize};
use crate::problem::problem;
use crate::remote_plugin::{PluginPlace, RemotePlugin};

const OTHER_PARTS: &[(&str, &str)] = &[("agents", "subagents"), ("hooks", "hooks"), (".mcp.json", "MCP servers")];

/// Files that a plugin can name, alike on disk, in an archive and in a commit.
pub(crate) trait FileTree {
    /// The file at this path, or all of those below it.
    fn files(&self, path: &str) -> Vec<Member>;
    fn origin(&self, path: &str) -> String;
}

/// Reads the manifests of a folder that has a `.claude-plugin`. Outer folders must be read first.
pub(crate) fn read(tree: &dyn FileTree, folder: &str, found: &mut Discovery) {
    let mut reader = Reader { tree, found };
    if let Some(marketplace) = reader.manifest(folder, "marketplace.json") {
        for entry in marketplace["plugins"].as_array().into_iter().flatten() {
            reader.marketplace_entry(folder, &marketplace, entry);
        }
    }
    if let Some(plugin) = reader.manifest(folder, "plugin.json") {
        reader.plugin(folder, &plugin);
    }
}

/// Reads a folder that is known to be the plugin of this name, if no manifest has said so.
pub(crate) fn read_unless_known(tree: &dyn FileTree, name: &str, found: &mut Discovery) {
    if !found.plugin_roots.contains(&tree.origin("")) {
        Reader { tree, found }.plugin("", &serde_json::json!({ "name": name }));
    }
}

struct Reader<'a> {
    tree: &'a dyn FileTree,
    found: &'a mut Discovery,
}

impl Reader<'_> {
    fn manifest(&mut self, folder: &str, name: &str) -> Option<Value> {
        let path = join(folder, &format!("{PLUGIN_FOLDER}/{name}"));
        let content = self.tree.files(&path).pop()?.content.ok()?;
        let bytes = content.read_up_to(limits::MANIFEST_BYTES).map_err(|cause| cause.to_string());
        let parsed = bytes.and_then(|bytes| parse_json(&bytes));
        parsed.inspect_err(|cause| self.report(&path, &format!("not read: {cause}; its commands may be missing"))).ok()
    }

    fn marketplace_entry(&mut self, folder: &str, marketplace: &Value, entry: &Value) {
        let name = text(&entry["name"]).unwrap_or_default();
        let Some(source) = entry["source"].as_str() else {
            return self.remote_entry(folder, name, &entry["source"]);
        };
        let plugin_root = marketplace["metadata"]["pluginRoot"].as_str().filter(|_| !source.starts_with('.'));
        let Some(plugin) = self.inside(folder, &join(normalize(plugin_root.unwrap_or_default()), source)) else {
            return;
        };
        self.plugin(&plugin, entry);
    }

    fn remote_entry(&mut self, folder: &str, name: String, source: &Value) {
        let place = PluginPlace::of(source);
        let advice = match place.as_ref().map(PluginPlace::address) {
            Some(address) => format!("import {address} to get it"),
            None => "install it in Claude, then run `skilltree scan`".to_owned(),
        };
        let problem = problem(
            &self.tree.origin(&join(folder, &format!("{PLUGIN_FOLDER}/marketplace.json"))),
            &format!("the plugin `{name}` is kept elsewhere and was not fetched; {advice}"),
        );
        self.found.problems.push(problem.clone());
        let marketplace = self.tree.origin(folder);
        self.found.remote_plugins.extend(place.map(|place| RemotePlugin { name, marketplace, place, problem }));
    }

    fn plugin(&mut self, folder: &str, manifest: &Value) {
        let skills: Vec<String> = paths(&manifest["skills"]).filter_map(|path| self.inside(folder, path)).collect();
        self.found.plugin_roots.insert(self.tree.origin(folder).trim_end_matches(['/', '\\']).to_owned());
        // Several entries of a marketplace may share a folder, each listing its own skills.
        for place in skills.iter().map(String::as_str).chain([folder]) {
            let origin = self.tree.origin(place).trim_end_matches(['/', '\\']).to_owned();
            let known = self.found.plugins.entry(origin).or_default();
            let said = [&manifest["name"], &manifest["version"], &manifest["author"], &manifest["license"]];
            let fields = [&mut known.name, &mut known.version, &mut known.author, &mut known.license];
            for (field, value) in fields.into_iter().zip(said) {
                *field = text(value).or_else(|| text(&value["name"])).or(field.take());
            }
        }
        let named: Vec<String> = paths(&manifest["commands"]).filter_map(|path| self.inside(folder, path)).collect();
        for path in named.into_iter().chain([join(folder, COMMANDS_FOLDER)]) {
            for file in self.tree.files(&path) {
                self.found.add_command(self.tree.origin(&file.name), &file);
            }
        }
        // Where the plugin is one skill, these are among its files.
        if self.tree.files(&join(folder, "SKILL.md")).is_empty() {
            for (part, noun) in OTHER_PARTS {
                if !self.tree.files(&join(folder, part)).is_empty() {
                    self.report(&join(folder, part), &format!("left out: a plugin's {noun} are not skills"));
                }
            }
        }
    }

    /// The path that a manifest means, unless it leads out of the manifest's folder or to nothing.
    fn inside(&mut self, folder: &str, typed: &str) -> Option<String> {
        let path = join(folder, normalize(typed));
        let fault = match normalize(typed) {
            "" => return Some(path),
            relative if relative.parse::<BundlePath>().is_err() => "leads outside the plugin",
            _ if self.tree.files(&path).is_empty() => "does not exist",
            _ => return Some(path),
        };
        self.report(&join(folder, PLUGIN_FOLDER), &format!("left out: the path `{typed}` {fault}"));
        None
    }

    fn report(&mut self, path: &str, message: &str) {
        self.found.problems.push(problem(&self.tree.origin(path), message));
    }
}

fn text(value: &Value) -> Option<String> {
    non_empty_line(value.as_str()?)
}

/// One path or a list of them.
fn paths(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str)
}

impl FileTree for ArchiveContents {
    fn files(&self, path: &str) -> Vec<Member> {
        self.at(path).to_vec()
    }

    fn origin(&self, path: &str) -> String {
        ArchiveContents::origin(self, path)
    }
}

/// The real path of a folder that has a `.claude-plugin`.
pub(crate) struct OnDisk<'a>(pub(crate) &'a Path);

impl FileTree for OnDisk<'_> {
    fn files(&self, path: &str) -> Vec<Member> {
        let Some(real) = dunce::canonicalize(self.0.join(path)).ok().filter(|real| real.starts_with(self.0)) else {
            return Vec::new();
        };
        let Ok(folder) = SkillFolder::alone(real.clone()) else { return lone_file(path, &real).into_iter().collect() };
        let entries = SkillFolder { import_root: self.0.to_owned(), ..folder }.list().0.entries.into_iter();
        entries
            .map(|entry| Member {
                name: join(path, entry.path.as_str()),
                bytes: entry.bytes,
                executable: entry.executable,
                content: Ok(entry.content),
            })
            .collect()
    }

    fn origin(&self, path: &str) -> String {
        self.0.components().chain(Path::new(path).components()).collect::<std::path::PathBuf>().display().to_string()
    }
}
