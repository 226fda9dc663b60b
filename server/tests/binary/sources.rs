//! The commands that bring skills in.
