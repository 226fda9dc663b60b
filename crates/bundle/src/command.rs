//! Claude command files. Each becomes a skill that is named after the file, whose bytes are its `SKILL.md`.

use skilltree_model::Result;

use crate::listing::Listing;
use crate::member::Member;

#[derive(Debug)]
pub(crate) struct Command {
    pub(crate) origin: String,
    pub(crate) name: String,
    pub(crate) file: Member,
}

impl Command {
    pub(crate) fn list(&self) -> (Listing, Result<()>) {
        let mut listing = Listing::new(self.origin.clone(), self.name.clone());
        listing.is_one_file = true;
        // Claude ignores a command's `name`.
        listing.overrides.title = Some(self.name.clone());
        let listed = listing.add_member("SKILL.md", &self.file);
        (listing, listed)
    }
}
