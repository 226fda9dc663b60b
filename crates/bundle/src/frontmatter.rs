//! The whole frontmatter as data, for hosts that parse it themselves.

use serde_json::{Map, Value};
use skilltree_model::{Error, Result};

use crate::split_frontmatter;

/// The frontmatter as YAML 1.2 reads it. Unlike an import, this repairs nothing.
pub fn frontmatter_json(instructions: &str) -> Result<Map<String, Value>> {
    let refuse =
        |cause: String| Error::invalid(cause, "put a valid YAML mapping between `---` lines at the top of SKILL.md");
    let yaml = split_frontmatter(instructions).0.ok_or_else(|| refuse("there is no frontmatter".to_owned()))?;
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    serde_saphyr::from_str_with_options(yaml, options)
        .map_err(|cause| refuse(format!("the frontmatter is not valid YAML: {cause}")))
}
