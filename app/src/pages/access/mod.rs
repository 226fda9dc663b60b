//! Who gets which skills: profiles, bundles and keys.

mod bundle;
mod keys;
mod picker;
mod profile;

use leptos::prelude::*;
use leptos_meta::Title;
use serde::{Deserialize, Serialize};
use skilltree_model::{Name, Profile, SkillBundle, SkillId, count_of, shorten};

pub use self::bundle::BundlePage;
pub use self::keys::Keys;
use self::keys::NewKeyForm;
pub use self::profile::ProfilePage;
use crate::components::Loaded;
use crate::error::PageResult;
use crate::links;

const SUMMARY_CHARS: usize = 160;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AccessData {
    /// Each with the number of skills that it grants at present.
    profiles: Vec<(Profile, usize)>,
    bundles: Vec<SkillBundle>,
}

#[server(endpoint = "access_page")]
async fn access_page() -> PageResult<AccessData> {
    let crate::Visit { library, caller, .. } = crate::Visit::current()?;
    let mut profiles = Vec::new();
    for profile in library.profiles(&caller).await? {
        let granted = library.count_granted(&caller, &profile.name).await?;
        profiles.push((profile, granted));
    }
    Ok(AccessData { profiles, bundles: library.bundles(&caller).await? })
}

#[component]
pub fn AccessPage() -> impl IntoView {
    let data = Resource::new(|| (), |()| access_page());
    let page = |AccessData { profiles, bundles }| {
        let names: Vec<Name> = profiles.iter().map(|(profile, _)| profile.name.clone()).collect();
        let profile = |(profile, granted): (Profile, usize)| {
            let summary = format!("{} · may {}", shorten(&profile.grants(), SUMMARY_CHARS), profile.rights());
            row((!profile.is_built_in()).then_some("profile"), &profile.name, summary, granted)
        };
        let bundle = |bundle: SkillBundle| {
            row(Some("bundle"), &bundle.name, shorten(&listed(&bundle.skills), SUMMARY_CHARS), bundle.skills.len())
        };
        let bundles = match bundles.is_empty() {
            true => view! { <p class="empty">"A bundle names a group of skills, so that several profiles can share it."</p> }.into_any(),
            false => view! { <ul class="entries">{bundles.into_iter().map(bundle).collect_view()}</ul> }.into_any(),
        };
        view! {
            <section>
                <header><h2>"Profiles"</h2> <a class="button" href="/access/profile">"New profile"</a></header>
                <ul class="entries">{profiles.into_iter().map(profile).collect_view()}</ul>
            </section>
            <section>
                <header><h2>"Bundles"</h2> <a class="button" href="/access/bundle">"New bundle"</a></header>
                {bundles}
            </section>
            <NewKeyForm profiles=names />
        }
        .into_any()
    };
    view! {
        <Title text="Access" />
        <div class="page" data-live="activity">
            <h1>"Access"</h1>
            <p class="quiet">"A profile says which skills an agent gets and what it may do. To that agent, no other skill exists."</p>
            <Loaded data view=page />
            <Keys />
        </div>
    }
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
