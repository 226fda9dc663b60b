//! Skills as the MCP skills extension serves them.
