//! What is known about a client from its name. Only the form of a reply depends on it, never a right.

use serde_json::Value;
use skilltree_model::Agent;

use crate::paging::{LARGEST_PAGE_BYTES, PAGE_BYTES, PAGE_BYTES_FIELD};
use crate::session::Context;

/// In a request's `_meta`, where a bridge repeats the name that its client gave when it connected.
pub const CLIENT_FIELD: &str = "skilltree/client";

/// In a request's `_meta`, where a bridge says that the reply shares its page with another library's.
pub const HALF_PAGE_FIELD: &str = "skilltree/halfPage";

/// A part of a client's name, and the page that it shows whole. The first that fits counts.
const PAGES: [(&str, usize); 6] = [
    // It calls itself `cursor-vscode`, and takes 40,000 bytes.
    ("cursor", PAGE_BYTES),
    // VS Code moves a result over 8 KiB to a file.
    ("visual studio code", 7_400),
    ("vscode", 7_400),
    ("code - oss", 7_400),
    // With a model outside its catalog, it cuts the middle out past 12,000 characters, counted after it has quoted them.
    ("codex", 10_000),
    // Copilot CLI moves a result over 20 kB to a file.
    ("copilot", 18_000),
];

/// The agent that is asking, and how many bytes its pages may have.
pub fn describe(context: &Context, name: Option<String>) -> (Option<Agent>, usize) {
    // Stateless HTTP does not remember the name that an older client gave, but most say it in a header too.
    let request = context.extensions.get::<http::request::Parts>();
    let header = request.and_then(|request| request.headers.get(http::header::USER_AGENT)?.to_str().ok());
    let name = name.as_deref().or(header.and_then(|header| header.split('/').next())).unwrap_or_default();
    let lowercase = name.to_lowercase();
    let usual = PAGES.iter().find(|(part, _)| lowercase.contains(part)).map_or(PAGE_BYTES, |(_, bytes)| *bytes);
    let asked = context.meta.get(PAGE_BYTES_FIELD).and_then(Value::as_u64).unwrap_or_default();
    let shares = if context.meta.get(HALF_PAGE_FIELD).is_some() { 2 } else { 1 };
    (Agent::named(name).ok(), (asked as usize).clamp(usual, LARGEST_PAGE_BYTES) / shares)
}
