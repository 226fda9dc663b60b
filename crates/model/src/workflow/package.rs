//! The package that agents get: a `SKILL.md` that is generated from the `workflow.json` beside it.
//!
//! Claude Code runs commands that it finds in a skill's body, so no free text goes there: only checked ids.

use serde::{Deserialize, Serialize};

use super::document::check_size;
use super::validation::DESCRIPTION_CHARS;
use super::{Graph, References, Workflow, validate};
use crate::{Result, shorten, slug};

const RULES: &str = include_str!("rules.md");
const DRAFT: &str = "This workflow is an unfinished draft. Do not run it; tell the user so.\n";
/// A longer list would only repeat the JSON at the cost of the agent's context.
const LISTED_STEPS: usize = 30;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PackageText {
    #[serde(rename = "SKILL.md")]
    pub instructions: String,
    #[serde(rename = "workflow.json")]
    pub json: String,
}

impl Workflow {
    /// The same workflow always gives the same bytes.
    pub fn package(&self) -> Result<PackageText> {
        let name = self.check_form()?;
        let json = self.to_json();
        check_size(&json)?;
        let (fields, body) = match validate(self, None, &References::new()).is_empty() {
            true => {
                ("", format!("{}\n{}", self.outline(), RULES.replace("\r\n", "\n").replace("{name}", name.as_str())))
            }
            // No task is routed to it.
            false => ("disable-model-invocation: true\n", DRAFT.to_owned()),
        };
        let description = yaml_text(&self.description).unwrap_or_else(|| "A draft of a workflow.".to_owned());
        let instructions =
            format!("---\nname: \"{name}\"\ndescription: {description}\n{fields}---\n\n# {name}\n\n{body}");
        Ok(PackageText { instructions, json })
    }

    fn outline(&self) -> String {
        let graph = Graph::new(self);
        let mut text = format!("A workflow that starts at `{}`.\n\n", self.nodes[graph.start].id);
        for &place in graph.order.iter().take(LISTED_STEPS) {
            let node = &self.nodes[place];
            let kind = if node.skill.is_empty() { "command" } else { "skill" };
            let resource = node.resource().map(|id| format!(", {kind} `{}`", slug(id))).unwrap_or_default();
            text += &format!("- `{}`: {}{resource}", node.id, node.tool);
            for edge in graph.outgoing[place].iter().map(|(edge, _)| &self.edges[*edge]).take(LISTED_STEPS) {
                let condition = if edge.is_conditional() { ", conditional" } else { "" };
                text += &format!("; to `{}` ({}{condition})", edge.to, edge.mode);
            }
            text.push('\n');
        }
        if self.nodes.len() > LISTED_STEPS {
            text += "- The other steps are in `workflow.json`.\n";
        }
        text
    }
}

/// One quoted line. The reference validator ends the frontmatter at any `---`, even inside quotes.
fn yaml_text(text: &str) -> Option<String> {
    let is_gap = |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    let line = text.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    let quoted = serde_json::Value::from(shorten(&line, DESCRIPTION_CHARS)).to_string();
    (!line.is_empty()).then(|| quoted.replace("--", "-\\u002d").replace("!`", "!\\u0060").replace("`!", "\\u0060!"))
}
