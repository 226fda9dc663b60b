//! The document around the app, and the page for a visitor who is not signed in.

use http::{HeaderValue, header};
use leptos::nonce::use_nonce;
use leptos::prelude::*;
use leptos_axum::ResponseOptions;
use leptos_meta::MetaTags;
use skilltree_model::Identity;

use super::{Installation, Visit};
use crate::App;

pub const MISSING_CLIENT: &str = "This build has no interactive client, so pages reload on each click and WebMCP is off. \
    To get it, run `rustup target add wasm32-unknown-unknown` and build again.";

/// Nothing loads from another origin, and the only scripts are those that carry this response's nonce or are ours.
pub fn content_security_policy(nonce: Option<&str>) -> String {
    let scripts = nonce.map_or("'none'".to_owned(), |nonce| format!("'self' 'nonce-{nonce}' 'wasm-unsafe-eval'"));
    format!(
        "default-src 'none'; script-src {scripts}; style-src 'self'; img-src 'self'; font-src 'self'; \
         connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    )
}

pub fn shell() -> impl IntoView {
    let Visit { installation, caller, .. } = expect_context();
    let nonce = use_nonce();
    if let Ok(policy) = HeaderValue::from_str(&content_security_policy(nonce.as_deref())) {
        expect_context::<ResponseOptions>().insert_header(header::CONTENT_SECURITY_POLICY, policy);
    }
    let assets = &installation.assets;
    let client = installation.has_client.then(|| {
        view! {
            <link rel="modulepreload" href=format!("{assets}/client.js") />
            <link rel="preload" href=format!("{assets}/client_bg.wasm") r#as="fetch" crossorigin="" />
            <script type="module" nonce=nonce>
                {format!("import init, {{ hydrate }} from '{assets}/client.js'; await init(); hydrate();")}
            </script>
        }
    });
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>{head(&installation)} {client} <MetaTags /></head>
            <body>
                <App />
                {footer(&installation, &caller.identity())}
            </body>
        </html>
    }
}

fn head(installation: &Installation) -> impl IntoView + use<> {
    let assets = &installation.assets;
    view! {
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <link rel="icon" type="image/svg+xml" href=format!("{assets}/icon.svg") />
        <link rel="stylesheet" href=format!("{assets}/site.css") />
    }
}

fn footer(installation: &Installation, visitor: &Identity) -> impl IntoView + use<> {
    let sign_out = || {
        view! {
            <form method="post" action="/sign-out">
                <button class="link">"Sign out"</button>
            </form>
        }
    };
    let demo = || view! { <span>"Demo: a temporary library of the examples. Nothing here is kept."</span> };
    view! {
        <footer class="site-footer">
            <span>{concat!("Skilltree ", env!("CARGO_PKG_VERSION"))}</span>
            {installation.is_demo.then(demo)}
            {(!installation.has_client).then(|| view! { <span class="warning">{MISSING_CLIENT}</span> })}
            {(!visitor.is_owner).then(|| view! { <span>{format!("Signed in as {}", visitor.in_words().replace('`', ""))}</span> })}
            {(!installation.is_demo).then(sign_out)}
        </footer>
    }
}

#[derive(Clone, Copy)]
pub enum SignedOut {
    NoSession,
    SpentLink,
    RefusedKey,
}

/// Only a visitor on this machine is told where the library is.
pub fn signed_out_page(installation: &Installation, reason: SignedOut, is_on_this_machine: bool) -> String {
    let command = installation.open_command.clone().filter(|_| is_on_this_machine);
    let advice = command.is_none().then(|| {
        view! { <p class="quiet">"If you started Skilltree with " <code>"--data-dir"</code> ", give the same folder here."</p> }
    });
    let heading = match reason {
        SignedOut::NoSession => "You are signed out",
        SignedOut::SpentLink => "This link was used, or has expired",
        SignedOut::RefusedKey => "This key is unknown, revoked or expired",
    };
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>{head(installation)} <title>"Sign in · Skilltree"</title></head>
            <body>
                <main class="message">
                    <p class="brand">"Skilltree"</p>
                    <h1>{heading}</h1>
                    <p>"If this is your library, run this in a terminal on the machine where Skilltree runs:"</p>
                    <pre><code>{command.unwrap_or_else(|| "skilltree open".to_owned())}</code></pre>
                    {advice}
                    <p class="quiet">"It opens a link that works once, for ten minutes."</p>
                    <form method="post" action="/sign-in" class="key-sign-in">
                        <label for="key">"If it is your team's, sign in with your key:"</label>
                        <input id="key" type="password" name="key" autocomplete="current-password" required />
                        <button class="button primary">"Sign in"</button>
                    </form>
                </main>
            </body>
        </html>
    }
    .to_html()
}
