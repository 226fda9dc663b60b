//! Which program runs a script.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::Command;

use skilltree_model::{BundlePath, Error, Result};

const FIRST_LINE_BYTES: u64 = 256;

/// The `#!` line is read here and not by the system, since archives lose the executable bit.
pub fn command_for(folder: &Path, path: &BundlePath) -> Result<Command> {
    let script = folder.join(path.as_str());
    let mut line = Vec::new();
    File::open(&script)
        .and_then(|file| BufReader::new(file.take(FIRST_LINE_BYTES)).read_until(b'\n', &mut line))
        .map_err(|cause| Error::file(Path::new(path.as_str()), cause))?;
    let line = String::from_utf8_lossy(&line);
    let declared = line.strip_prefix("#!").map(str::trim).filter(|line| cfg!(unix) && line.starts_with('/'));
    let interpreter = declared.or_else(|| by_extension(&script)).ok_or_else(|| {
        let hint = "name a file that starts with `#!`, or ends in .py, .sh, .js, .mjs, .cjs, .rb or .pl";
        Error::invalid(format!("`{path}` is not a script"), hint)
    })?;
    let (program, option) = interpreter.split_once([' ', '\t']).unwrap_or((interpreter, ""));
    let mut command = Command::new(program);
    command.args(Some(option.trim()).filter(|option| !option.is_empty())).arg(script);
    Ok(command)
}

fn by_extension(script: &Path) -> Option<&'static str> {
    Some(match script.extension()?.to_str()? {
        "py" if cfg!(windows) => "python",
        "py" => "python3",
        "sh" => "bash",
        "js" | "mjs" | "cjs" => "node",
        "rb" => "ruby",
        "pl" => "perl",
        _ => return None,
    })
}
