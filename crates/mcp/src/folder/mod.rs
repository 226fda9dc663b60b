//! Folder mode: a tool for each skill.
