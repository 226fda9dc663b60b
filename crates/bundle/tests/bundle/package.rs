//! Checking a package, and writing it to a folder.
