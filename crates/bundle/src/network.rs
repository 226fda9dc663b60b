//! What reading a source may do on the network.

use std::io::Read;
use std::sync::Arc;

use rayon::prelude::*;
use skilltree_model::{Error, Result};
use url::{Host, Url};

const CONNECTIONS: usize = 8;

/// Starts to download an address. It gives nothing if the server has no such file.
pub type Download = Arc<dyn Fn(&Url) -> Result<Option<Box<dyn Read>>> + Send + Sync>;

/// By default, only a git address that was given is fetched, and git asks for no password.
#[derive(Clone, Default)]
pub struct Network {
    /// Lets git ask for a password in the terminal.
    pub may_prompt: bool,
    /// With this, web addresses are read, and so are the plugins that a marketplace keeps elsewhere.
    pub download: Option<Download>,
}

impl Network {
    pub(crate) fn get(&self, url: &Url) -> Result<Option<Box<dyn Read>>> {
        let download = self.download.as_ref();
        download.ok_or_else(|| Error::invalid("web addresses are not read here", "use `skilltree import`"))?(url)
    }
}

/// Fetches several things at once, on threads of their own, so that a slow server holds up no other work.
pub fn fetch_each<T: Sync, R: Send>(items: &[T], fetch: impl Fn(&T) -> R + Sync) -> Vec<R> {
    match rayon::ThreadPoolBuilder::new().num_threads(items.len().clamp(1, CONNECTIONS)).build() {
        Ok(pool) => pool.install(|| items.par_iter().map(&fetch).collect()),
        Err(_) => items.iter().map(fetch).collect(),
    }
}

/// Whether a stranger's file or redirect may send us to an address: to its own site, or by https to a named host.
///
/// That keeps it from the services of this machine and its network, which have no certificate for such a name.
pub fn may_lead_to(from: Option<&Url>, to: &Url) -> bool {
    let is_named = matches!(to.host(), Some(Host::Domain(name)) if name.contains('.') && !name.ends_with(".localhost"));
    from.is_some_and(|from| from.origin() == to.origin()) || (to.scheme() == "https" && is_named)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stranger_leads_only_to_its_own_site_or_to_https() {
        let from = Url::parse("http://127.0.0.1:4000/index.json").unwrap();
        for (to, is_allowed) in [
            ("http://127.0.0.1:4000/a.zip", true),
            ("https://files.example.invalid/a.zip", true),
            ("http://127.0.0.1:4001/a.zip", false),
            ("http://files.example.invalid/a.zip", false),
            ("https://192.0.2.1/a.zip", false),
            ("https://localhost/a.zip", false),
            ("file:///a.zip", false),
        ] {
            assert_eq!(may_lead_to(Some(&from), &Url::parse(to).unwrap()), is_allowed, "{to}");
        }
    }
}
