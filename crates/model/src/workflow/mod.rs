//! Workflows: their file, their rules and their runs.
