//! Pages that are rendered on the server alone, so that none of their code or data is sent to the browser.
//!
//! The client hydrates only the frame around such a page, and [`Page`](crate::browser::Page) keeps the inside current.
//! Links and forms work there; signals and event handlers do not.

use leptos::prelude::*;

/// The view of a route whose page is served.
#[cfg(feature = "ssr")]
macro_rules! served {
    ($page:expr) => {
        || $crate::served::frame_around(|| ($page)().into_any())
    };
}

#[cfg(not(feature = "ssr"))]
macro_rules! served {
    ($page:expr) => {
        $crate::served::frame
    };
}

pub const FRAME: &str = "served";

/// Has no children of its own, so hydration leaves alone what the server put there.
#[cfg_attr(feature = "ssr", expect(dead_code, reason = "only the client uses it"))]
pub fn frame() -> AnyView {
    let (page, location) = (crate::browser::Page::get(), leptos_router::hooks::use_location());
    Effect::new(move || match (location.pathname.get(), location.search.get()) {
        (path, search) if search.is_empty() => page.show(path),
        (path, search) => page.show(format!("{path}?{search}")),
    });
    view! { <div id=FRAME></div> }.into_any()
}

#[cfg(feature = "ssr")]
pub fn frame_around(page: fn() -> AnyView) -> AnyView {
    use leptos::server::ServerActionError;
    use leptos::server_fn::error::ServerFnUrlError;

    use crate::components::{sentence, with_code};

    // Nothing that hydrates comes after the page, so its resources need not be written into the document.
    if let Some(context) = Owner::current_shared_context() {
        context.set_is_hydrating(false);
    }
    // Without scripts, a refused form comes back with its error in the address. It is shown here, and only here.
    let refusal = use_context::<ServerActionError>().map(|refusal| {
        provide_context(ServerActionError::new("", ""));
        let error = ServerFnUrlError::<crate::PageError>::decode_err(refusal.err());
        view! { <p class="toast bad" role="alert"><span>{with_code(&sentence(&error.to_string()))}</span></p> }
    });
    view! { <div id=FRAME>{page()} {refusal}</div> }.into_any()
}

/// A view that waits for the library, or says why the library refused.
pub fn awaited(view: impl Future<Output = crate::error::PageResult<AnyView>> + Send + 'static) -> AnyView {
    use crate::components::Failure;

    Suspend::new(async move { view.await.unwrap_or_else(|error| view! { <Failure error /> }.into_any()) }).into_any()
}
