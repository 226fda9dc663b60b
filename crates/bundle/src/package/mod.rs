//! A skill as a package: checking one, and writing it to a folder.

mod adapt;
mod assemble;
mod batch;
mod changes;
mod contents;
mod loaded;
mod references;
mod spec;
mod staging;
mod unpack;

pub use adapt::{relink, with_required_fields};
pub use assemble::{Package, PackageFile, read_header};
pub use batch::{Batch, Staged};
pub use contents::{Occupant, differs_only_in_line_ends, executables, inspect};
pub use loaded::LoadedFolders;
pub use references::{Outward, outward_paths, uses_own_folder_as_root};
pub use spec::spec_problems;
pub use staging::clear_leftovers;
pub use unpack::{Unpacked, flush, remove, unpack, unpack_unflushed};
