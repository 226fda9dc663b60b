//! The example workflows. Only the demo has them, so that nobody's agents are offered run tools unasked.

use skilltree_model::Result;
use skilltree_model::workflow::{Save, Workflow};

use super::saving::Designer;

const EXAMPLES: [&str; 3] = [
    include_str!("../../../../examples/workflows/ship-notes.json"),
    include_str!("../../../../examples/workflows/mend-the-build.json"),
    include_str!("../../../../examples/workflows/paper-to-talk.json"),
];

impl Designer {
    pub async fn add_example_workflows(&self) -> Result<()> {
        for text in EXAMPLES {
            self.save_workflow(Save { workflow: Workflow::parse(text)?, ..Save::default() }).await?;
        }
        Ok(())
    }
}
