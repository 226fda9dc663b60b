//! Signing in: the owner's one-time link, or a teammate's key, is traded for a cookie.

use std::net::SocketAddr;

use axum::extract::{ConnectInfo, Query, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use cookie::time::Duration;
use cookie::{Cookie, SameSite};
use serde::Deserialize;
use skilltree_app::{PageError, SignedOut};
use skilltree_library::{Caller, SESSION_LIFETIME};
use skilltree_model::Error;

use super::{Failure, Site, tailscale};

#[derive(Deserialize)]
pub struct Link {
    #[serde(default)]
    token: String,
}

pub async fn sign_in(
    State(site): State<Site>,
    Query(link): Query<Link>,
    request: Request,
) -> Result<Response, Failure> {
    let (is_local, headers) = (is_from_this_machine(&site, &request), request.into_parts().0.headers);
    match site.library.authentication.sign_in(&link.token).await {
        Ok(secret) => Ok(go_home_with_cookie(&site, &headers, secret, Duration::seconds(SESSION_LIFETIME.as_secs()))),
        // The link was opened for the owner, who then clicked it too.
        Err(Error::SignedOut) if visitor(&site, &headers).await?.is_some() => Ok(Redirect::to("/").into_response()),
        Err(Error::SignedOut) => Ok(signed_out_page(&site, SignedOut::SpentLink, is_local)),
        Err(error) => Err(error.into()),
    }
}

#[derive(Deserialize)]
pub struct KeyForm {
    key: String,
}

pub async fn sign_in_with_key(
    State(site): State<Site>,
    headers: HeaderMap,
    Form(form): Form<KeyForm>,
) -> Result<Response, Failure> {
    match site.library.authentication.sign_in_with_key(form.key.trim()).await {
        Ok(secret) => Ok(go_home_with_cookie(&site, &headers, secret, Duration::seconds(SESSION_LIFETIME.as_secs()))),
        Err(Error::KeyRefused) => Ok(signed_out_page(&site, SignedOut::RefusedKey, false)),
        Err(error) => Err(error.into()),
    }
}

pub async fn sign_out(State(site): State<Site>, headers: HeaderMap) -> Result<Response, Failure> {
    if let Some(secret) = secret(&site, &headers) {
        site.library.authentication.sign_out(&secret).await?;
    }
    Ok(go_home_with_cookie(&site, &headers, String::new(), Duration::ZERO))
}

pub async fn sign_out_everywhere(
    State(site): State<Site>,
    Extension(caller): Extension<Caller>,
) -> Result<Redirect, Failure> {
    site.library.owner(&caller)?.access.sign_out_everywhere().await?;
    Ok(Redirect::to("/"))
}

pub async fn require_visitor(State(site): State<Site>, mut request: Request, next: Next) -> Result<Response, Failure> {
    let (signed_in, caller) = match tailscale::is_owner(&site.installation, &request) {
        true => (SignedIn::ByTailscale, Some(Caller::owner_in_browser())),
        false => (SignedIn::BySession, visitor(&site, request.headers()).await?),
    };
    let Some(caller) = caller else {
        let wants_page =
            request.headers().get(header::ACCEPT).is_some_and(|accept| accept.as_bytes().starts_with(b"text/html"));
        return Ok(match request.uri().path().starts_with("/api/") && !wants_page {
            true => (StatusCode::UNAUTHORIZED, axum::Json(PageError(Error::SignedOut))).into_response(),
            false => signed_out_page(&site, SignedOut::NoSession, is_from_this_machine(&site, &request)),
        });
    };
    request.extensions_mut().insert(caller);
    request.extensions_mut().insert(signed_in);
    Ok(next.run(request).await)
}

/// How a request came to count as signed in.
#[derive(Clone, Copy)]
pub enum SignedIn {
    ByTailscale,
    BySession,
}

impl SignedIn {
    /// For a response that lasts, since its session may end meanwhile.
    pub async fn check(self, site: &Site, headers: &HeaderMap) -> Result<(), Error> {
        match self {
            Self::ByTailscale => Ok(()),
            Self::BySession => visitor(site, headers).await?.map(drop).ok_or(Error::SignedOut),
        }
    }
}

async fn visitor(site: &Site, headers: &HeaderMap) -> Result<Option<Caller>, Error> {
    match secret(site, headers) {
        _ if site.installation.is_demo => Ok(Some(Caller::owner_in_browser())),
        Some(secret) => site.library.authentication.resume_session(&secret).await,
        None => Ok(None),
    }
}

/// Browsers share cookies between ports, so each library names its own.
fn cookie_name(site: &Site) -> String {
    format!("skilltree-{}", site.library.id())
}

fn secret(site: &Site, headers: &HeaderMap) -> Option<String> {
    let name = cookie_name(site);
    // Other programs on this host set cookies too, not always in ASCII.
    let lines = headers.get_all(header::COOKIE).into_iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
    cookies.find(|cookie| cookie.name() == name).map(|cookie| cookie.value().to_owned())
}

fn go_home_with_cookie(site: &Site, headers: &HeaderMap, secret: String, lifetime: Duration) -> Response {
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok());
    let secure_host = site.installation.public_origin.as_deref().and_then(|origin| origin.strip_prefix("https://"));
    // Some proxies put our own address in `Host`.
    let came_over_tls = headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https");
    let cookie = Cookie::build((cookie_name(site), secret))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(secure_host.is_some() && (secure_host == host || came_over_tls))
        .max_age(lifetime);
    ([(header::SET_COOKIE, cookie.to_string())], Redirect::to("/")).into_response()
}

/// Behind a proxy, every request comes from this machine.
fn is_from_this_machine(site: &Site, request: &Request) -> bool {
    let peer = request.extensions().get::<ConnectInfo<SocketAddr>>();
    site.installation.public_origin.is_none() && peer.is_some_and(|peer| peer.ip().to_canonical().is_loopback())
}

fn signed_out_page(site: &Site, reason: SignedOut, is_local: bool) -> Response {
    let policy = [(header::CONTENT_SECURITY_POLICY, skilltree_app::content_security_policy(None))];
    let page = Html(skilltree_app::signed_out_page(&site.installation, reason, is_local));
    (StatusCode::UNAUTHORIZED, policy, page).into_response()
}
