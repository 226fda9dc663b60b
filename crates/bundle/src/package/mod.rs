//! A skill as a package: checking one, and writing it to a folder.

mod assemble;
mod occupant;
mod spec;
mod unpack;

pub use assemble::{Package, PackageFile, read_header};
pub use occupant::{Occupant, executables, inspect};
pub use spec::spec_problems;
pub use unpack::{Unpacked, remove, unpack};
