//! Whom a request is answered for.

use skilltree_library::{Caller, Library};
use skilltree_model::Agent;

use crate::paging::PAGE_BYTES;

pub type Context = rmcp::service::RequestContext<rmcp::RoleServer>;
pub type PageRequest = Option<rmcp::model::PaginatedRequestParams>;

#[derive(Clone)]
pub struct Session {
    pub library: Library,
    pub caller: Caller,
    pub page_bytes: usize,
    /// The agent that the client says it is.
    pub agent: Option<Agent>,
    pub delivery: FileDelivery,
}

impl Session {
    /// For a client of which nothing is known.
    pub fn new(library: Library, caller: Caller) -> Self {
        Self { library, caller, page_bytes: PAGE_BYTES, agent: None, delivery: FileDelivery::Disk }
    }
}

/// How a skill's files can get to the agent.
#[derive(Clone)]
pub enum FileDelivery {
    /// It runs on this machine.
    Disk,
    /// A bridge on its machine will write them.
    Bridge,
    /// It can download them.
    Archive(Option<SiteOrigin>),
}

/// Where the agent reached this server. The HTTP layer puts it in each request.
#[derive(Clone)]
pub struct SiteOrigin(pub String);
