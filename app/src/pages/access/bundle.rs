//! The form of one bundle.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_meta::Title;
use leptos_router::hooks::use_query_map;
use skilltree_model::{Name, Saving, SkillBundle};

use super::picker::{NameField, SkillPicker};
use crate::components::Loaded;
use crate::error::PageResult;
use crate::links::parameter;

#[server(endpoint = "bundle_page", input = Json)]
async fn bundle_page(name: Option<String>) -> PageResult<Option<SkillBundle>> {
    let visit = crate::Visit::current()?;
    let Some(name) = name else { return Ok(None) };
    Ok(Some(visit.library.bundle(&visit.caller, &name.parse()?).await?))
}

#[server(endpoint = "save_bundle")]
async fn save_bundle(name: String, saving: Saving, skills: String) -> PageResult<()> {
    let visit = crate::Visit::current()?;
    let bundle = SkillBundle { name: name.trim().parse()?, skills: super::picker::parse_ids(&skills)? };
    visit.library.save_bundle(&visit.caller, bundle, saving).await?;
    leptos_axum::redirect("/access", false);
    Ok(())
}

#[server(endpoint = "delete_bundle")]
async fn delete_bundle(name: Name) -> PageResult<()> {
    let visit = crate::Visit::current()?;
    visit.library.delete_bundle(&visit.caller, &name).await?;
    leptos_axum::redirect("/access", false);
    Ok(())
}

#[component]
pub fn BundlePage() -> impl IntoView {
    let query = use_query_map();
    let (save, delete) = (ServerAction::<SaveBundle>::new(), ServerAction::<DeleteBundle>::new());
    let data = Resource::new(move || parameter(&query.read(), "name"), bundle_page);
    let page = move |bundle: Option<SkillBundle>| {
        let (name, skills) = bundle.map(|bundle| (bundle.name, bundle.skills)).unzip();
        let heading = name.as_ref().map_or("New bundle".to_owned(), |name| format!("Bundle {name}"));
        let deleting = name.clone().map(|name| {
            view! {
                <details class="danger">
                    <summary>"Delete this bundle"</summary>
                    <ActionForm action=delete>
                        <input type="hidden" name="name" value=name.to_string() />
                        <p>"Its skills stay in the library."</p>
                        <button class="button bad">"Delete bundle"</button>
                    </ActionForm>
                </details>
            }
        });
        view! {
            <Title text=heading.clone() />
            <div class="page">
                <p class="quiet"><a href="/access">"Access"</a></p>
                <h1>{heading}</h1>
                <p class="quiet">"Every profile that grants this bundle follows its changes."</p>
                <ActionForm action=save attr:class="form">
                    <NameField name />
                    <SkillPicker skills=skills.unwrap_or_default() />
                    <button class="button primary">"Save bundle"</button>
                </ActionForm>
                {deleting}
            </div>
        }
        .into_any()
    };
    view! { <Loaded data view=page /> }
}
