//! Finds the skills in a git repository.

mod address;
mod repository;
mod tree;

use std::sync::Arc;

use skilltree_model::{Error, Result};

pub use self::address::GitAddress;
pub(crate) use self::address::{is_address, without_credentials};
use self::repository::Repository;
use crate::archive::{Contents, without_clutter};
use crate::discovery::Discovery;

pub(crate) fn discover(address: &GitAddress, may_prompt: bool) -> Result<Discovery> {
    let scratch = tempfile::Builder::new().prefix("skilltree-git-").tempdir();
    let scratch = scratch.map_err(|cause| Error::file(&std::env::temp_dir(), cause))?;
    let repository = Repository { address, scratch: scratch.path(), may_prompt };
    let fetched = repository.fetch()?;
    let members = without_clutter(tree::members(&repository, &fetched)?)?;

    let place = address.repository();
    let reference = fetched.reference.map(|name| format!("#{name}")).unwrap_or_default();
    let (name, folder) = match fetched.folder.as_str() {
        "" => (place.as_str(), String::new()),
        folder => (folder, format!("{folder}/")),
    };
    let name = name.rsplit(['/', ':']).next().unwrap_or(name).to_owned();
    let mut found = Discovery::of(address.to_string());
    Contents::new(format!("{place}{reference}!/{folder}"), name, members).search("", &mut found);
    (found.commit, found.scratch) = (Some(fetched.commit), Some(Arc::new(scratch)));
    Ok(found.finished())
}
