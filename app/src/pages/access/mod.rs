//! Who gets which skills: profiles, bundles and keys.

mod bundle;
mod granted;
mod keys;
mod picker;
mod profile;

use leptos::prelude::*;
use leptos_meta::Title;
use serde::{Deserialize, Serialize};
use skilltree_model::{Name, Profile, SkillBundle, SkillId, count_of, shorten};

pub use self::bundle::BundlePage;
use self::keys::NewKeyForm;
#[cfg(feature = "ssr")]
pub use self::keys::issue_key;
pub use self::keys::{FreshKey, IssuedKey, Keys, how_to_join};
pub use self::profile::ProfilePage;
use crate::components::{Loaded, empty, keyed, load, when};
use crate::error::PageResult;
use crate::links;
use crate::live::Follow;

const SUMMARY_CHARS: usize = 160;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AccessData {
    /// Each with the number of skills that it grants at present.
    profiles: Vec<(Profile, usize)>,
    bundles: Vec<SkillBundle>,
    /// What a teammate runs.
    joining: [String; 2],
}

#[server(endpoint = "access_page")]
async fn access_page() -> PageResult<AccessData> {
    let visit = crate::Visit::current()?;
    let mut profiles = Vec::new();
    for profile in visit.owner()?.access.profiles().await? {
        let granted = visit.owner()?.access.count_granted(&profile.name).await?;
        profiles.push((profile, granted));
    }
    let joining = skilltree_model::joining_commands(visit.installation.address());
    Ok(AccessData { profiles, joining, bundles: visit.owner()?.access.bundles().await? })
}

#[component]
pub fn AccessPage() -> impl IntoView {
    let data = load(Follow::Library, || (), |()| access_page());
    view! {
        <Title text="Access" />
        <div class="page">
            <h1>"Access"</h1>
            <p class="quiet">"A profile says which skills an agent gets and what it may do. To that agent, no other skill exists."</p>
            <Loaded data view=sections />
            <Keys />
        </div>
    }
}

fn sections(data: Memo<AccessData>) -> AnyView {
    let profile = |(profile, granted): (Profile, usize)| {
        row((!profile.is_built_in()).then_some("profile"), &profile.name, summary(&profile), granted)
    };
    let bundle = |bundle: SkillBundle| {
        row(Some("bundle"), &bundle.name, shorten(&listed(&bundle.skills), SUMMARY_CHARS), bundle.skills.len())
    };
    let profiles = keyed(
        move || data.get().profiles,
        |it| it.0.name.to_string(),
        move |it| (move || profile(it.get())).into_any(),
    );
    let bundles =
        keyed(move || data.get().bundles, |it| it.name.to_string(), move |it| (move || bundle(it.get())).into_any());
    let no_bundle = || empty("A bundle names a group of skills, so that several profiles can share it.");
    let names = Signal::derive(move || data.get().profiles.into_iter().map(|it| it.0.name).collect::<Vec<_>>());
    view! {
        <section>
            <header><h2>"Profiles"</h2> <a class="button" href="/access/profile">"New profile"</a></header>
            <ul class="entries">{profiles}</ul>
        </section>
        <section>
            <header><h2>"Bundles"</h2> <a class="button" href="/access/bundle">"New bundle"</a></header>
            {when(move || data.read().bundles.is_empty(), no_bundle)}
            <ul class="entries">{bundles}</ul>
        </section>
        <NewKeyForm profiles=names />
        <section class="joining"><h2>"For a teammate"</h2> {how_to_join(data.read_untracked().joining.clone())}</section>
    }
    .into_any()
}

fn summary(profile: &Profile) -> String {
    format!("{} · may {}", shorten(&profile.grants(), SUMMARY_CHARS), profile.rights())
}

/// `form` is the page that edits it, unless it is built in.
fn row(form: Option<&str>, name: &Name, summary: String, skills: usize) -> impl IntoView + use<> {
    let href = form.map(|form| links::address(&format!("/access/{form}"), &[("name", Some(name.as_str()))]));
    let built_in = href.is_none().then(|| view! { " " <span class="badge">"built in"</span> });
    view! {
        <li>
            <div><a href=href><strong>{name.to_string()}</strong></a> {built_in} <p class="quiet">{summary}</p></div>
            <span class="quiet count">{count_of(skills, "skill")}</span>
        </li>
    }
}

fn listed(skills: &[SkillId]) -> String {
    skills.iter().map(SkillId::as_str).collect::<Vec<_>>().join(", ")
}
