//! A skill as a package: checking one, and writing it to a folder.

mod assemble;
mod occupant;
mod spec;
mod staging;
mod unpack;

pub use assemble::{Package, PackageFile, read_header};
pub use occupant::{Occupant, executables, inspect};
pub use spec::spec_problems;
pub use staging::clear_leftovers;
pub use unpack::{Unpacked, remove, unpack};
