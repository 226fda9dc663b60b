//! Hands requests to Leptos, with who is asking.

use axum::Extension;
use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use leptos::prelude::provide_context;
use skilltree_app::Visit;
use skilltree_library::{Caller, READER_PROFILE};
use skilltree_model::KeyOptions;

use super::{Failure, Site};

pub async fn page(State(site): State<Site>, Extension(caller): Extension<Caller>, request: Request) -> Response {
    render(visit(site, caller), request).await
}

/// The key exists only in this one response, so the form that asks for it is answered with the page itself.
pub async fn page_with_new_key(
    State(site): State<Site>,
    Extension(caller): Extension<Caller>,
    request: Parts,
    form: Bytes,
) -> Result<Response, Failure> {
    let field = |wanted: &str| {
        let found = url::form_urlencoded::parse(&form).find(|(name, value)| name == wanted && !value.is_empty());
        found.map(|(_, value)| value.into_owned())
    };
    let profile = field("profile").as_deref().unwrap_or(READER_PROFILE).parse()?;
    let options = KeyOptions { label: field("label").unwrap_or_default(), expires: field("expires") };
    let new_key = Some(site.library.create_key_with(&caller, &profile, &options).await?);
    Ok(render(Visit { new_key, ..visit(site, caller) }, Request::from_parts(request, Body::empty())).await)
}

pub async fn server_function(
    State(site): State<Site>,
    Extension(caller): Extension<Caller>,
    request: Request,
) -> Response {
    let visit = visit(site, caller);
    leptos_axum::handle_server_fns_with_context(move || provide_context(visit.clone()), request).await.into_response()
}

fn visit(site: Site, caller: Caller) -> Visit {
    Visit { library: site.library, caller, installation: site.installation, new_key: None }
}

/// The whole page is rendered before any of it is sent, so that it works without scripts.
async fn render(visit: Visit, request: Request) -> Response {
    leptos_axum::render_app_async_with_context(move || provide_context(visit.clone()), skilltree_app::shell)(request)
        .await
}
