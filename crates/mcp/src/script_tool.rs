//! `run_skill_script`.

use std::time::Duration;

use rmcp::model::{Tool, ToolAnnotations};
use serde_json::json;
use skilltree_model::{Arguments, Result, SCRIPT_DEFAULT_SECONDS, SCRIPT_MOST_SECONDS, ScriptCall, SkillId};

use crate::paging::to_json;
use crate::tool_list::{text, tool};
use crate::tools::Tools;

impl Tools<'_> {
    /// The tool, if this caller can use it.
    pub fn script_tool(&self) -> Option<Tool> {
        self.library.may_run_scripts(&self.caller).then(|| {
            let tool = tool(
                "run_skill_script",
                "Run one of a skill's own scripts in a temporary copy of the skill. Expect no network and none of the \
                 user's files: pass data in `args` or `stdin`, and read the output. Files that it writes are discarded.",
                json!({
                    "id": text("The skill's id"),
                    "path": text("Relative to the skill, such as scripts/check.py"),
                    "args": { "type": "array", "items": { "type": "string" }, "description": "No shell reads them" },
                    "stdin": { "type": "string" },
                    "timeoutSeconds": { "type": "integer", "minimum": 1, "maximum": SCRIPT_MOST_SECONDS },
                }),
                &["id", "path"],
            );
            // The owner may have accepted runs with no sandbox, so the hints promise nothing.
            tool.annotate(ToolAnnotations::new().read_only(false).destructive(true).open_world(true))
        })
    }

    pub async fn run_skill_script(&self, arguments: &Arguments) -> Result<String> {
        let id: SkillId = arguments.required("id")?;
        let path: String = arguments.required("path")?;
        let call = ScriptCall {
            path: self.library.resolve_path(&self.caller, &id.clone().into(), &path).await?,
            arguments: arguments.structured("args")?,
            input: arguments.or_default("stdin")?,
            time_limit: Duration::from_secs(arguments.optional("timeoutSeconds")?.unwrap_or(SCRIPT_DEFAULT_SECONDS)),
        };
        Ok(to_json(&self.library.run_script(&self.caller, &id, call).await?))
    }
}
