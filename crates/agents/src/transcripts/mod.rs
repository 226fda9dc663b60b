//! Reads which skills Claude Code, Codex and Gemini CLI used, and for which prompts, from their transcripts.
//!
//! The formats are the agents' own and change between releases, so whatever is not understood is skipped.

mod claude;
mod codex;
mod counters;
mod entry;
mod files;
mod gemini;
mod log;
mod prompts;
mod reader;
mod shell;
#[cfg(test)]
mod tests;

pub use self::counters::{Counter, claude_counters, claude_counters_file};
pub use self::entry::UsedSkill;
pub use self::log::{Coverage, UseLog};
pub use self::prompts::{Prompt, recent_prompts};
