//! Backups, exports and the state of an installation.
