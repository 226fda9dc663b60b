//! A skill as a package: checking one, and writing it to a folder.
