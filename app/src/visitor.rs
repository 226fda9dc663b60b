//! Who is looking at the page: the owner, or a teammate who signed in with a key.

use leptos::prelude::*;
use skilltree_model::{Error, Identity, Permission};

use crate::components::Failure;

/// The server functions that a teammate's pages call. The library still checks each against the key's profile.
const TEAMMATES_ENDPOINTS: &str = "pulse destinations suggest_skills page_tools page_tool tree_page route_task skill_page \
    set_archived history_page restore_revision editor_page editor/text editor/check editor/review editor/preview \
    editor/save proposals_page count_proposals accept_proposal reject_proposal withdraw_proposal activity_page \
    workflows_page start_run archive_workflow run_page decide_run finish_step";

/// Every other server function is the owner's alone, so a new one is closed until it is listed.
pub fn is_open_to_teammates(path: &str) -> bool {
    TEAMMATES_ENDPOINTS.split_whitespace().any(|endpoint| path.strip_prefix("/api/") == Some(endpoint))
}

#[derive(Clone, Copy)]
pub struct Visitor(StoredValue<Identity>);

impl Visitor {
    pub fn provide() {
        provide_context(Self(StoredValue::new(SharedValue::new(identity_of_request).into_inner())));
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn is_owner(self) -> bool {
        self.0.read_value().is_owner
    }

    pub fn may(self, permission: Permission) -> bool {
        self.0.read_value().may(permission)
    }

    pub fn only_proposes(self, publishing: Permission) -> bool {
        self.0.read_value().only_proposes(publishing)
    }

    pub fn may_open(self, address: &str) -> bool {
        may_open(&self.0.read_value(), address)
    }
}

/// For the fixed addresses that menus offer.
pub fn may_open(identity: &Identity, address: &str) -> bool {
    match address {
        "/" | "/activity" => true,
        "/workflows" => identity.may(Permission::Run),
        "/proposals" => identity.may(Permission::Propose) || identity.may(Permission::Review),
        crate::links::NEW_SKILL => identity.may(Permission::Create) || identity.may(Permission::Propose),
        _ => identity.is_owner,
    }
}

/// The page for the owner, and a refusal for anyone else.
pub fn owners<Page: IntoView + 'static>(page: fn() -> Page) -> impl Fn() -> AnyView + Clone + Send + 'static {
    move || if Visitor::get().is_owner() { page().into_any() } else { refusal() }
}

fn refusal() -> AnyView {
    view! { <Failure error=Error::OwnerOnly { action: "open this page".into() }.into() /> }.into_any()
}

fn identity_of_request() -> Identity {
    #[cfg(feature = "ssr")]
    if let Ok(visit) = crate::Visit::current() {
        return visit.caller.identity();
    }
    Identity::default()
}
