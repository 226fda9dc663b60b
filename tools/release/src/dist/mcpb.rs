//! An MCP bundle, which Claude Desktop installs when it is opened.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::json;

use super::{Contents, DESCRIPTION, VERSION, run, write_all};

pub fn pack(contents: &Contents<'_>, to: &Path) -> Result<()> {
    let folder = contents.lay_out("server", "")?;
    let program = format!("server/{}", contents.platform.program());
    let manifest = json!({
        "manifest_version": "0.3",
        "name": "skilltree",
        "display_name": "Skilltree",
        "version": VERSION,
        "description": DESCRIPTION,
        "author": { "name": "The Skilltree project" },
        "license": "MIT",
        "server": {
            "type": "binary",
            "entry_point": program,
            "mcp_config": { "command": format!("${{__dirname}}/{program}"), "args": ["--stdio"] },
        },
        "tools_generated": true,
        "prompts_generated": true,
        "compatibility": { "platforms": [contents.platform.node_os()] },
    });
    write_all(folder.path(), &[("manifest.json", format!("{manifest:#}\n"))])?;
    // The packager checks the manifest too.
    run(Command::new("mcpb").arg("pack").arg(folder.path()).arg(to.join(format!("{}.mcpb", contents.name()))))
}
