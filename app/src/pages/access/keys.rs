//! Creating, listing and revoking keys.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use serde::{Deserialize, Serialize};
use skilltree_model::{KeyInfo, Name, NewKey, Recipe};

use crate::clock::{Clock, ago};
use crate::components::{Choice, Loaded, Post, Postable, Select, Snippet, Target, badge, hidden, keyed, load, when};
use crate::error::PageResult;
use crate::live::Follow;
use crate::navigation::Navigation;
use crate::undo::Done;

/// Where a new key is shown, filled into each agent's configuration.
const KEY_ADDRESS: &str = "/connect#http";
const LIFETIMES: [(&str, &str); 5] =
    [("", "Never"), ("1d", "In a day"), ("30d", "In 30 days"), ("90d", "In 90 days"), ("365d", "In a year")];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IssuedKey {
    pub key: NewKey,
    pub recipes: Vec<Recipe>,
    /// What a teammate runs with it.
    pub joining: [String; 2],
}

/// The key that this tab created last. The server cannot show it again, so it outlasts every page, until a reload.
#[derive(Clone, Copy)]
pub struct FreshKey(pub RwSignal<Option<IssuedKey>>);

impl FreshKey {
    pub fn provide() {
        provide_context(Self(RwSignal::new(SharedValue::new(key_of_request).into_inner())));
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// For a form with the fields of [`create_key`].
    pub fn target(self) -> Target {
        let navigation = Navigation::get();
        let create = move |call: CreateKey| async move {
            self.0.set(Some(call.run_on_client().await?));
            navigation.go(KEY_ADDRESS);
            Ok(Done::default())
        };
        Target::new(KEY_ADDRESS, move |call: CreateKey| Arc::new(move || Box::pin(create(call.clone()))))
    }
}

fn key_of_request() -> Option<IssuedKey> {
    #[cfg(feature = "ssr")]
    if let (Some(crate::FirstPage { new_key: Some(key), .. }), Ok(visit)) = (use_context(), crate::Visit::current()) {
        return Some(with_recipes(&visit, key));
    }
    None
}

#[cfg(feature = "ssr")]
fn with_recipes(visit: &crate::Visit, key: NewKey) -> IssuedKey {
    let joining = skilltree_model::joining_commands(visit.installation.address());
    IssuedKey {
        joining,
        recipes: skilltree_library::http_recipes(&visit.installation.mcp_url(), Some(key.key.as_str())),
        key,
    }
}

/// Takes a form's fields as they are. Without a profile, the key may only read.
#[cfg(feature = "ssr")]
pub async fn issue_key(
    visit: &crate::Visit,
    profile: &str,
    label: String,
    expires: String,
) -> skilltree_model::Result<NewKey> {
    let profile = if profile.is_empty() { skilltree_model::READER_PROFILE } else { profile };
    let options = skilltree_model::KeyOptions { label, expires: Some(expires).filter(|span| !span.is_empty()) };
    visit.owner()?.access.create_key(&profile.parse()?, &options).await
}

#[server(endpoint = "create_key")]
async fn create_key(
    profile: String,
    #[server(default)] label: String,
    #[server(default)] expires: String,
) -> PageResult<IssuedKey> {
    let visit = crate::Visit::current()?;
    Ok(with_recipes(&visit, issue_key(&visit, &profile, label, expires).await?))
}

#[server(endpoint = "keys")]
async fn keys() -> PageResult<Vec<KeyInfo>> {
    let visit = crate::Visit::current()?;
    Ok(visit.owner()?.access.keys().await?)
}

#[server(endpoint = "revoke_key")]
async fn revoke_key(id: String) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    visit.owner()?.access.revoke_key(&id).await?;
    Ok(Done::saying(format!("Revoked the key {id}.")))
}

#[component]
pub fn NewKeyForm(#[prop(into)] profiles: Signal<Vec<Name>>) -> impl IntoView {
    let choices =
        Signal::derive(move || profiles.read().iter().map(|name| Choice::new(name, name)).collect::<Vec<_>>());
    let lifetimes = LIFETIMES.map(|(span, label)| view! { <option value=span>{label}</option> }).to_vec();
    view! {
        <section>
            <h2>"New key"</h2>
            <Post to=FreshKey::get().target() class="form new-key-form">
                <label>"Profile" <Select name="profile" choices initial=skilltree_model::READER_PROFILE /></label>
                <label>"Label" <input name="label" maxlength="100" placeholder="Whose key is it?" /></label>
                <label>"Expires" <select name="expires">{lifetimes}</select></label>
                <button class="button primary">"Create key"</button>
            </Post>
        </section>
    }
    .into_any()
}

pub fn how_to_join(commands: [String; 2]) -> AnyView {
    view! {
        <p>"A teammate joins with a key of their own and these two commands. The first asks for the key, which also signs them in to this website."</p>
        <Snippet text=commands.join("\n") />
    }
    .into_any()
}

#[component]
pub fn Keys() -> impl IntoView {
    let data = load(Follow::Activity, || (), |()| keys());
    let section = |keys: Memo<Vec<KeyInfo>>| {
        view! {
            <section>
                <h2>"Keys"</h2>
                <ul class="entries">{keyed(move || keys.get(), |key| key.id.clone(), row)}</ul>
                <p class="quiet">"Revoking a key blocks its next request. It cannot recall files that were already fetched."</p>
            </section>
        }
        .into_any()
    };
    view! { <Loaded data view=move |keys| when(move || !keys.read().is_empty(), move || section(keys)) /> }
}

fn row(key: Memo<KeyInfo>) -> AnyView {
    let (KeyInfo { id, profile, label, created_at, expires_at, .. }, clock) = (key.get_untracked(), Clock::get());
    let expired = move || key.read().has_expired(clock.now.get()).then(|| badge("unsure", "expired"));
    let used = move || key.read().last_used_at.map_or("never used".into_any(), |at| ("last used ", ago(at)).into_any());
    let end = move || expires_at.map(|at| format!(" · valid until {}", clock.day_of(at)));
    let whose = if label.is_empty() { String::new() } else { format!(" (“{label}”)") };
    let confirm = format!("Revoke the key `{id}`{whose}, of the profile {profile}? This cannot be undone.");
    let (field, name) = (hidden("id", &id), format!("Revoke key {id}"));
    view! {
        <li>
            <div>
                <code>{id}</code> " " <strong>{label}</strong>
                <p class="quiet">{format!("{profile} · created ")} {ago(created_at)} " · " {used} {end}</p>
            </div>
            {expired}
            <Post to=RevokeKey::target() confirm>{field} <button class="button" aria-label=name>"Revoke"</button></Post>
        </li>
    }
    .into_any()
}
