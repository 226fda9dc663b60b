//! Claude Code's folder of plugins, which also keeps those that are not in use.
//!
//! Each installed version is in `cache/MARKETPLACE/PLUGIN/VERSION`, beside `installed_plugins.json`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::Value;
use skilltree_model::limits;

use crate::json::parse_json;
use crate::member::Content;
use crate::paths::name_of;

const REGISTRY: &str = "installed_plugins.json";
const ORPHAN_MARKER: &str = ".orphaned_at";

pub(crate) enum Cached {
    InUse { plugin: String },
    Unused { reason: &'static str },
}

/// Remembers the files that it has read.
#[derive(Default)]
pub(crate) struct PluginCache(HashMap<PathBuf, Value>);

impl PluginCache {
    /// Nothing for a folder that is not one of Claude Code's plugins.
    pub(crate) fn classify(&mut self, folder: &Path) -> Option<Cached> {
        if folder.ends_with("marketplaces") && folder.with_file_name(REGISTRY).is_file() {
            return Some(Cached::Unused {
                reason: "it holds all that Claude Code's marketplaces offer, installed or not",
            });
        }
        let cache = folder.ancestors().nth(3).filter(|cache| cache.ends_with("cache"))?;
        let plugins =
            cache.parent().filter(|plugins| plugins.ends_with("plugins") || plugins.join(REGISTRY).is_file())?;
        let plugin = name_of(folder.parent()?);
        Some(match self.why_unused(plugins, folder, &format!("{plugin}@{}", name_of(folder.ancestors().nth(2)?))) {
            Some(reason) => Cached::Unused { reason },
            None => Cached::InUse { plugin },
        })
    }

    fn why_unused(&mut self, plugins: &Path, folder: &Path, usual_key: &str) -> Option<&'static str> {
        let settings = settings_file(plugins);
        let Some(registry) = self.read(&plugins.join(REGISTRY))["plugins"].as_object().cloned() else {
            let is_orphan = folder.join(ORPHAN_MARKER).exists();
            return is_orphan
                .then_some(UNINSTALLED)
                .or_else(|| self.is_disabled(usual_key, &[settings]).then_some(DISABLED));
        };
        let installs = registry.iter().flat_map(|(key, installs)| {
            // The first format had one install for each plugin.
            let installs = installs.as_array().map_or(std::slice::from_ref(installs), Vec::as_slice);
            installs.iter().map(move |install| (key, install))
        });
        let installs: Vec<_> = installs.filter(|(_, install)| is_at(install, folder)).collect();
        if installs.is_empty() || folder.join(ORPHAN_MARKER).exists() {
            return Some(if registry.contains_key(usual_key) && installs.is_empty() {
                SUPERSEDED
            } else {
                UNINSTALLED
            });
        }
        let is_disabled = installs.into_iter().all(|(key, install)| {
            let project = install["projectPath"].as_str().map(|project| Path::new(project).join(".claude"));
            let in_project =
                project.iter().flat_map(|it| ["settings.local.json", "settings.json"].map(|name| it.join(name)));
            self.is_disabled(key, &in_project.chain([settings.clone()]).collect::<Vec<_>>())
        });
        is_disabled.then_some(DISABLED)
    }

    /// The first of the files that mentions the plugin decides.
    fn is_disabled(&mut self, key: &str, settings: &[PathBuf]) -> bool {
        settings.iter().find_map(|file| self.read(file)["enabledPlugins"][key].as_bool()) == Some(false)
    }

    /// A file that is missing or damaged says nothing.
    fn read(&mut self, file: &Path) -> &Value {
        self.0.entry(file.to_owned()).or_insert_with(|| {
            let bytes = file.is_file().then(|| Content::Disk(file.to_owned()).read_up_to(limits::MANIFEST_BYTES).ok());
            bytes.flatten().and_then(|bytes| parse_json(&bytes).ok()).unwrap_or_default()
        })
    }
}

const DISABLED: &str = "the plugin is disabled in Claude Code";
const SUPERSEDED: &str = "Claude Code has another version of the plugin installed";
const UNINSTALLED: &str = "the plugin was uninstalled from Claude Code";

/// Compares the last three names, which stay the same when the home folder is moved or reached through a link.
fn is_at(install: &Value, folder: &Path) -> bool {
    let names = install["installPath"].as_str().unwrap_or_default().rsplit(['/', '\\']).filter(|name| !name.is_empty());
    names.take(3).eq(folder.iter().rev().take(3).map(|name| name.to_str().unwrap_or_default()))
}

/// The user's settings are beside the folder of plugins, unless `CLAUDE_CODE_PLUGIN_CACHE_DIR` has moved that.
fn settings_file(plugins: &Path) -> PathBuf {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let moved_to = variable("CLAUDE_CODE_PLUGIN_CACHE_DIR").and_then(|moved| dunce::canonicalize(moved).ok());
    let beside = plugins.with_file_name("settings.json");
    let is_in_place = plugins.ends_with("plugins") && (beside.is_file() || beside.ends_with(".claude/settings.json"));
    let config = variable("CLAUDE_CONFIG_DIR").or_else(|| Some(std::env::home_dir()?.join(".claude")));
    match config {
        Some(config) if !is_in_place || moved_to.as_deref() == Some(plugins) => config.join("settings.json"),
        _ => beside,
    }
}
