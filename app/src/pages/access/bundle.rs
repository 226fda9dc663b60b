//! The form of one bundle.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_meta::Title;
use leptos_router::hooks::use_query_map;
use skilltree_model::{Name, Saving, SkillBundle};

use super::picker::{SkillPicker, name_field};
use crate::components::{Loaded, Post, Postable, VersionedForm, hidden, keyed, load};
use crate::error::PageResult;
use crate::links::parameter;
use crate::live::Follow;
use crate::undo::Done;

#[server(endpoint = "bundle_page", input = Json)]
async fn bundle_page(name: Option<String>) -> PageResult<Option<SkillBundle>> {
    let visit = crate::Visit::current()?;
    let Some(name) = name else { return Ok(None) };
    Ok(Some(visit.owner()?.access.bundle(&name.parse()?).await?))
}

#[server(endpoint = "save_bundle")]
async fn save_bundle(name: String, saving: Saving, version: String, skills: String) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    let bundle = SkillBundle { name: name.trim().parse()?, skills: super::picker::parse_ids(&skills)? };
    let saving = if saving == Saving::New { saving } else { Saving::Over(version.parse()?) };
    let saved = visit.owner()?.access.save_bundle(bundle, saving).await?;
    leptos_axum::redirect("/access", false);
    Ok(Done::saying(format!("Saved the bundle {}.", saved.name)))
}

#[server(endpoint = "delete_bundle")]
async fn delete_bundle(name: Name) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    visit.owner()?.access.delete_bundle(&name).await?;
    leptos_axum::redirect("/access", false);
    Ok(Done::saying(format!("Deleted the bundle {name}.")))
}

#[component]
pub fn BundlePage() -> impl IntoView {
    let query = use_query_map();
    let data = load(Follow::Library, move || parameter(&query.read(), "name"), bundle_page);
    let name = |bundle: &Option<SkillBundle>| bundle.as_ref().map(|bundle| bundle.name.to_string()).unwrap_or_default();
    view! { <Loaded data view=move |bundle| keyed(move || [bundle.get()], name, page) /> }
}

fn page(bundle: Memo<Option<SkillBundle>>) -> AnyView {
    let name = bundle.get_untracked().map(|bundle| bundle.name);
    let heading = name.as_ref().map_or("New bundle".to_owned(), |name| format!("Bundle {name}"));
    let fields = |bundle: Option<SkillBundle>| {
        let (name, skills) = bundle.map(|bundle| (bundle.name, bundle.skills)).unzip();
        view! {
            {name_field(name)}
            <SkillPicker skills=skills.unwrap_or_default() />
            <button class="button primary">"Save bundle"</button>
        }
        .into_any()
    };
    let describe =
        |bundle: &Option<SkillBundle>| bundle.as_ref().map(|it| super::listed(&it.skills)).unwrap_or_default();
    let deleting = name.map(|name| {
        view! {
            <details class="danger">
                <summary>"Delete this bundle"</summary>
                <Post to=DeleteBundle::target()>
                    {hidden("name", name)}
                    <p>"Its skills stay in the library."</p>
                    <button class="button bad">"Delete bundle"</button>
                </Post>
            </details>
        }
    });
    view! {
        <Title text=heading.clone() />
        <div class="page">
            <p class="quiet"><a href="/access">"Access"</a></p>
            <h1>{heading}</h1>
            <p class="quiet">"Every profile that grants this bundle follows its changes."</p>
            <VersionedForm to=SaveBundle::target() class="form" record=bundle describe fields />
            {deleting}
        </div>
    }
    .into_any()
}
