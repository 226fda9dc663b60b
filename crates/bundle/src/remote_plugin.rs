//! A plugin that a marketplace lists, and keeps in another repository or in an archive.

use serde_json::Value;
use skilltree_model::Problem;

use crate::git::{GitAddress, without_credentials};
use crate::header::non_empty_line;
use crate::paths::normalize;

#[derive(Clone, Debug)]
pub(crate) struct RemotePlugin {
    pub(crate) name: String,
    /// The origin of the marketplace's folder.
    pub(crate) marketplace: String,
    pub(crate) place: PluginPlace,
    /// What is reported while it is not fetched.
    pub(crate) problem: Problem,
}

#[derive(Clone, Debug)]
pub(crate) enum PluginPlace {
    Git(GitAddress),
    Archive { url: url::Url, digest: Option<String> },
}

impl PluginPlace {
    /// What the `source` of a marketplace's entry means, at its pin.
    pub(crate) fn of(source: &Value) -> Option<Self> {
        let url = source["repo"].as_str().or(source["url"].as_str())?;
        if source["source"] == "archive" {
            return Some(Self::Archive {
                url: url.parse().ok()?,
                digest: source["sha256"].as_str().map(str::to_owned),
            });
        }
        let pin = [&source["sha"], &source["ref"]].into_iter().find_map(|pin| non_empty_line(pin.as_str()?));
        let folder = normalize(source["path"].as_str().unwrap_or_default()).replace('%', "%25");
        let (url, own_pin) = url.split_once('#').unwrap_or((url, ""));
        GitAddress::parse(&format!("{url}#{}:{folder}", pin.as_deref().unwrap_or(own_pin))).ok().map(Self::Git)
    }

    /// As `import` takes it.
    pub(crate) fn address(&self) -> String {
        match self {
            Self::Git(address) => address.to_string(),
            Self::Archive { url, .. } => without_credentials(url.as_str()),
        }
    }
}
