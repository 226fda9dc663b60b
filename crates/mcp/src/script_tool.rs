//! `run_skill_script`.

use rmcp::model::Tool;
use skilltree_model::{Arguments, Result};

use crate::tools::Tools;

impl Tools<'_> {
    /// The tool, if this caller can use it.
    pub fn script_tool(&self) -> Option<Tool> {
        None
    }

    pub async fn run_skill_script(&self, _arguments: &Arguments) -> Result<String> {
        Ok(String::new())
    }
}
