//! Hands requests to Leptos, with who is asking.

use std::future::poll_fn;
use std::sync::{Arc, OnceLock};

use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use leptos::prelude::{Owner, provide_context};
use skilltree_app::{FirstPage, PageError, Visit};
use skilltree_library::Caller;
use skilltree_model::{Error, NewKey};

use super::{Failure, Site};

pub async fn page(State(site): State<Site>, Extension(caller): Extension<Caller>, request: Request) -> Response {
    render(site.visit(caller), None, request).await
}

/// For a browser without scripts. The key exists only in this one response, so the form is answered with the page.
pub async fn page_with_new_key(
    State(site): State<Site>,
    Extension(caller): Extension<Caller>,
    request: Parts,
    form: Bytes,
) -> Result<Response, Failure> {
    let field = |wanted: &str| {
        let found = url::form_urlencoded::parse(&form).find(|(name, _)| name == wanted);
        found.map(|(_, value)| value.into_owned()).unwrap_or_default()
    };
    let visit = site.visit(caller);
    let new_key = skilltree_app::issue_key(&visit, &field("profile"), field("label"), field("expires")).await?;
    Ok(render(visit, Some(new_key), Request::from_parts(request, Body::empty())).await)
}

pub async fn server_function(
    State(site): State<Site>,
    Extension(caller): Extension<Caller>,
    request: Request,
) -> Response {
    if !caller.is_owner() && !skilltree_app::is_open_to_teammates(request.uri().path()) {
        let refusal = PageError(Error::OwnerOnly { action: "do this".into() });
        return (StatusCode::FORBIDDEN, Json(refusal)).into_response();
    }
    let visit = site.visit(caller);
    leptos_axum::handle_server_fns_with_context(move || provide_context(visit.clone()), request).await.into_response()
}

/// The whole page is rendered before any of it is sent, so that it works without scripts.
async fn render(visit: Visit, new_key: Option<NewKey>, request: Request) -> Response {
    // If the library cannot answer this, it cannot answer the page either, which then says why.
    let first_page = FirstPage { pulse: visit.pulse().await.unwrap_or_default(), new_key };
    let provide = move || {
        provide_context(visit.clone());
        provide_context(first_page.clone());
    };
    render_with_context(provide, request).await
}

async fn render_with_context(provide: impl Fn() + Clone + Send + Sync + 'static, request: Request) -> Response {
    let owner = Arc::new(OnceLock::new());
    let provide = {
        let owner = owner.clone();
        move || {
            provide();
            let _ = Owner::current().map(|current| owner.set(current));
        }
    };
    // Leptos reads the page's title after a pause, with the signals of whichever request its thread served last. The
    // answer would be lost, so every step of the rendering is put back among this request's signals.
    let mut rendering = leptos_axum::render_app_async_with_context(provide, skilltree_app::shell)(request);
    let rendering = poll_fn(move |context| match owner.get() {
        Some(owner) => owner.with(|| rendering.as_mut().poll(context)),
        None => rendering.as_mut().poll(context),
    });
    // Leptos frees a page's data only with its response, so a task finishes the page even if the visitor has left.
    tokio::spawn(rendering).await.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

#[cfg(test)]
mod tests {
    use std::pin::pin;
    use std::sync::Mutex;
    use std::task::Poll;
    use std::time::Duration;

    use skilltree_library::{Config, Library};

    use super::*;

    /// Drops a request when it has to wait once more than its visitor will.
    async fn leave_after(mut waits: usize, request: impl Future) {
        let mut request = pin!(request);
        poll_fn(|context| match request.as_mut().poll(context) {
            Poll::Pending if waits > 0 => {
                waits -= 1;
                Poll::Pending
            }
            _ => Poll::Ready(()),
        })
        .await;
    }

    #[tokio::test]
    async fn a_page_is_freed_whenever_its_visitor_leaves() {
        any_spawner::Executor::init_tokio().ok();
        let folder = tempfile::tempdir().unwrap();
        let library = Library::open(&Config::in_folder(folder.path())).await.unwrap();
        let visit = Visit { library, caller: Caller::owner(), installation: Arc::default() };
        // Every part of a page holds its shared context, so that lasts as long as any part does.
        let pages = Arc::new(Mutex::new(Vec::new()));
        let noted = pages.clone();
        let provide = move || {
            provide_context(visit.clone());
            provide_context(FirstPage { pulse: Default::default(), new_key: None });
            noted.lock().unwrap().push(Arc::downgrade(&Owner::current_shared_context().unwrap()));
        };

        for waits in 0..30 {
            leave_after(waits, render_with_context(provide.clone(), Request::default())).await;
        }

        let freed = async {
            while pages.lock().unwrap().iter().filter(|page| page.strong_count() == 0).count() < 30 {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        };
        assert!(tokio::time::timeout(Duration::from_secs(30), freed).await.is_ok());
    }
}
