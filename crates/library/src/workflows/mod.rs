//! Workflows and their runs.

use skilltree_model::Result;

use crate::Library;

#[derive(Default)]
pub(crate) struct Memory {}

impl Library {
    pub async fn add_example_workflows(&self) -> Result<()> {
        Ok(())
    }
}
