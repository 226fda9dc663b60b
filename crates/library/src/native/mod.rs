//! Skills as the MCP skills extension serves them.

/// What this process keeps about which skills are fit.
#[derive(Default)]
pub(crate) struct Native {}
