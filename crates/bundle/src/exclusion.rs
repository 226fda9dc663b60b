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
const SAMPLE_WORDS: &[&str] = &["dist", "example", "sample", "template"];

/// Whether a file or folder is left behind by version control, a file manager or a package installer.
pub(crate) fn is_clutter(name: &str) -> bool {
    CLUTTER.contains(&name) || name.starts_with("._") || name.ends_with(".pyc")
}

/// Why a file of this name is a secret, if it is one.
pub fn secret_by_name(name: &str) -> Option<&'static str> {
    let name = name.to_ascii_lowercase();
    let is_settings = name.starts_with(".env.") || name.ends_with(".env") || name == ".envrc";
    if is_settings && !name.split(['.', '-', '_']).any(|word| SAMPLE_WORDS.contains(&word)) {
        return Some("a .env file holds private settings; name it `.env.example` if it is a sample");
    }
    let is_key = matches!(&*name, "id_dsa" | "id_ecdsa" | "id_ed25519" | "id_rsa")
        || matches!(extension(&name), "p12" | "pfx" | "ppk");
    is_key.then_some(PRIVATE_KEY)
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
