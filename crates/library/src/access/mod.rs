//! Who may use the library: proving it, and granting it.

mod authentication;
mod keys;
mod profiles;

use std::sync::Arc;

pub use self::authentication::{Authentication, SESSION_LIFETIME};
use crate::core::store::Store;
use crate::core::{Core, LiveCatalog, Permit};

/// The owner's profiles, bundles, keys and sign-in links.
#[derive(Clone)]
pub struct Access {
    owner: Permit,
    store: Arc<Store>,
    catalog: LiveCatalog,
}

impl Access {
    pub(crate) fn new(core: &Core, owner: &Permit) -> Self {
        Self { owner: owner.clone(), store: core.store.clone(), catalog: core.catalog.clone() }
    }
}
