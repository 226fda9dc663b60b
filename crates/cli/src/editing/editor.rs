//! Opens a file in the user's editor, and waits for it.

use std::path::Path;
use std::process::Command;

use skilltree_model::{Error, Result};

const HINT: &str = "set VISUAL or EDITOR to a command that waits until you close the file, such as `code --wait`";

pub fn open(file: &Path) -> Result<()> {
    let chosen =
        ["VISUAL", "EDITOR"].iter().filter_map(|name| std::env::var(name).ok()).find(|it| !it.trim().is_empty());
    let editor = chosen.unwrap_or_else(|| if cfg!(windows) { "notepad" } else { "vi" }.to_owned());
    // The variable is either a program's whole path, which may have spaces, or a command with arguments.
    let words = if Path::new(&editor).is_file() { Ok(vec![editor.clone()]) } else { shell_words::split(&editor) };
    let words =
        words.map_err(|cause| Error::invalid(format!("the editor `{editor}` cannot be read: {cause}"), HINT))?;
    let (program, arguments) = words.split_first().ok_or_else(|| Error::invalid("no editor is named", HINT))?;
    match Command::new(program).args(arguments).arg(file).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => {
            Err(Error::invalid(format!("the editor `{editor}` ended with {status}"), "save and close it as usual"))
        }
        Err(cause) => Err(Error::invalid(format!("the editor `{editor}` cannot be started: {cause}"), HINT)),
    }
}
