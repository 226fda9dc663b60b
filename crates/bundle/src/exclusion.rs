//! What is never part of a skill: clutter, which goes unmentioned, and secrets, which are reported.

/// Marks a Python environment, whatever its folder is called.
pub(crate) const ENVIRONMENT_MARKER: &str = "pyvenv.cfg";
pub(crate) const PRIVATE_KEY: &str = "it is a private key";

const CLUTTER: &[&str] = &[
    ".DS_Store",
    ".git",
    ".hg",
    ".jj",
    ".mypy_cache",
    ".pytest_cache",
    ".ruff_cache",
    ".svn",
    ".venv",
    "Icon\r",
    "Thumbs.db",
    "__MACOSX",
    "__pycache__",
    "desktop.ini",
    "node_modules",
    "site-packages",
];
/// `.history` holds a copy of every file that VS Code has saved.
const DEBRIS: &[&str] = &[".history", ".idea", ".netrwhist"];
const DEBRIS_STARTS: &[&str] = &[".#", ".fuse_hidden", ".goutputstream-", ".nfs0", ".subl", ".~lock.", "~$"];
const DEBRIS_ENDS: &[&str] = &[".crswap", ".kate-swp", ".vsctmp", "___jb_bak___", "___jb_old___", "___jb_tmp___", "~"];
const BACKUP_ENDINGS: &[&str] = &["autosave", "backup", "bak", "bck", "bkp", "old", "orig", "rej", "save", "tmp"];

const SETTINGS: &[&str] = &[".dev.vars", ".env", ".envrc", ".flaskenv"];
const SSH_KEYS: &[&str] = &["id_dsa", "id_ecdsa", "id_ed25519", "id_rsa"];
const COPY_WORDS: &[&str] = &["conflict", "conflicted", "copy", "local", "new", "swo", "swp", "txt"];
const SAMPLE_WORDS: &[&str] = &["dist", "example", "sample", "template"];

/// Whether any part of a path was left behind by a tool: an editor, version control, a file manager or an installer.
pub fn is_clutter_path(path: &str) -> bool {
    path.split('/').any(|name| is_clutter(name) || is_editor_debris(name))
}

/// Whether a file or folder is left behind by version control, a file manager or a package installer.
pub(crate) fn is_clutter(name: &str) -> bool {
    CLUTTER.contains(&name) || name.starts_with("._") || name.ends_with(".pyc")
}

/// Whether this is an editor's swap, backup, autosave or lock file, or a save that is under way.
pub(crate) fn is_editor_debris(name: &str) -> bool {
    let is_hidden = name.starts_with('.');
    let is_swap = matches!(extension(name), "swp" | "swo")
        || (is_hidden && matches!(extension(name).as_bytes(), [b's', b'w', b'a'..=b'p' | b'x']));
    // `notes.md.bak` and `notes.md.tmp.412` are copies of a file, but `shop.bak` may be what the skill is about.
    let (original, ending) = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').rsplit_once('.').unzip();
    let is_backup = ending.is_some_and(|ending| BACKUP_ENDINGS.contains(&&*ending.to_ascii_lowercase()))
        && original.is_some_and(|original| original.contains(['.', '~']));
    is_swap
        || is_backup
        || (name.len() > 2 && name.starts_with('#') && name.ends_with('#'))
        || DEBRIS.contains(&name)
        || DEBRIS_STARTS.iter().any(|start| name.starts_with(start))
        || DEBRIS_ENDS.iter().any(|end| name.ends_with(end))
}

/// Whether any part of a path is clutter or a secret. No link or reference may lead there.
pub(crate) fn is_never_imported(path: &str) -> bool {
    is_clutter_path(path) || path.split('/').any(|name| secret_by_name(name).is_some())
}

/// Why a file of this name is a secret, if it is one. A copy of a secret is one too.
pub fn secret_by_name(name: &str) -> Option<&'static str> {
    let name = name.to_ascii_lowercase();
    let name = name.trim_start_matches(['#', '~', '$']).trim_start_matches("copy of ");
    // The name holds this, followed by nothing but what marks a copy.
    let ends_in = |part: &str| name.rfind(part).is_some_and(|at| marks_a_copy(&name[at + part.len()..]));
    let is_variant = |rest: &str| !rest.trim_start_matches("rc").starts_with(char::is_alphabetic);
    let is_settings = name.strip_prefix(".env").is_some_and(is_variant) || SETTINGS.iter().copied().any(ends_in);
    if is_settings && !name.split(|c: char| !c.is_alphabetic()).any(|word| SAMPLE_WORDS.contains(&word)) {
        return Some("a .env file holds private settings; name it `.env.example` if it is a sample");
    }
    let is_key = SSH_KEYS.iter().any(|key| name.strip_prefix(key).is_some_and(marks_a_copy))
        || [".p12", ".pfx", ".ppk"].into_iter().any(ends_in);
    is_key.then_some(PRIVATE_KEY)
}

/// Whether the end of a name is empty, or like `~`, `.bak`, ` copy 2` or `.2026-01-31`.
fn marks_a_copy(end: &str) -> bool {
    let is_mark = |word: &str| word.is_empty() || BACKUP_ENDINGS.contains(&word) || COPY_WORDS.contains(&word);
    !end.starts_with(char::is_alphabetic) && end.split(|c: char| !c.is_alphabetic()).all(is_mark)
}

/// Whether a file that starts with these bytes is a private key. Prose and code that only mention one are not.
pub(crate) fn is_private_key(path: &str, start: &[u8]) -> bool {
    let holds = |text: &str| start.windows(text.len()).any(|window| window == text.as_bytes());
    let may_be_key = start.trim_ascii_start().starts_with(b"-----BEGIN ")
        || matches!(extension(path), "pem" | "key")
        || (extension(path) == "json" && holds("\"private_key\""));
    may_be_key && (holds("PRIVATE KEY-----") || holds("PRIVATE KEY BLOCK-----"))
}

fn extension(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |(_, extension)| extension)
}
