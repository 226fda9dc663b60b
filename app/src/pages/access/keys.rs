//! Creating, listing and revoking keys.

use jiff::Timestamp;
use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use skilltree_model::{KeyInfo, Name};

use crate::components::{Loaded, Post, ago};
use crate::error::PageResult;

const LIFETIMES: [(&str, &str); 5] =
    [("", "Never"), ("1d", "In a day"), ("30d", "In 30 days"), ("90d", "In 90 days"), ("365d", "In a year")];

#[server(endpoint = "keys")]
async fn keys() -> PageResult<(Vec<KeyInfo>, Timestamp)> {
    let visit = crate::Visit::current()?;
    Ok((visit.library.keys(&visit.caller).await?, Timestamp::now()))
}

#[server(endpoint = "revoke_key")]
async fn revoke_key(id: String) -> PageResult<()> {
    let visit = crate::Visit::current()?;
    Ok(visit.library.revoke_key(&visit.caller, &id).await?)
}

/// The Connect page answers it, with the key filled into each agent's configuration.
#[component]
pub fn NewKeyForm(profiles: Vec<Name>) -> impl IntoView {
    let profiles = profiles.into_iter().map(|name| view! { <option>{name.to_string()}</option> }).collect_view();
    let lifetimes =
        LIFETIMES.map(|(span, label)| view! { <option value=span>{label}</option> }).into_iter().collect_view();
    view! {
        <section>
            <h2>"New key"</h2>
            <form class="form new-key-form" method="post" action="/connect#http">
                <label>"Profile" <select name="profile">{profiles}</select></label>
                <label>"Label" <input name="label" maxlength="100" placeholder="Whose key is it?" /></label>
                <label>"Expires" <select name="expires">{lifetimes}</select></label>
                <button class="button primary">"Create key"</button>
            </form>
        </section>
    }
}

#[component]
pub fn Keys() -> impl IntoView {
    let data = Resource::new(|| (), |()| keys());
    let list = move |(keys, now): (Vec<KeyInfo>, Timestamp)| {
        let section = (!keys.is_empty()).then(|| {
            view! {
                <section>
                    <h2>"Keys"</h2>
                    <ul class="entries">{keys.into_iter().map(|key| row(key, now)).collect_view()}</ul>
                    <p class="quiet">"Revoking a key blocks its next request. It cannot recall files that were already fetched."</p>
                </section>
            }
        });
        section.into_any()
    };
    view! { <Loaded data view=list /> }
}

fn row(key: KeyInfo, now: Timestamp) -> impl IntoView {
    let expired = key.has_expired(now).then(|| view! { <span class="badge unsure">"expired"</span> });
    let used = key.last_used_at.map_or("never used".to_owned(), |at| format!("last used {}", ago(at, now)));
    let end = key.expires_at.map(|at| format!(" · valid until {:.10}", at.to_string())).unwrap_or_default();
    let facts = format!("{} · created {} · {used}{end}", key.profile, ago(key.created_at, now));
    let (id, label) = (key.id.clone(), format!("Revoke key {}", key.id));
    view! {
        <li data-key=key.id.clone()>
            <div><code>{key.id.clone()}</code> " " <strong>{key.label}</strong> <p class="quiet">{facts}</p></div>
            {expired}
            <Post to=RevokeKey::PATH>
                <input type="hidden" name="id" value=id />
                <button class="button" aria-label=label>"Revoke"</button>
            </Post>
        </li>
    }
}
