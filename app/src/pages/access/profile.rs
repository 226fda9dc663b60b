//! The form of one profile.

use std::collections::BTreeMap;

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_meta::Title;
use leptos_router::hooks::use_query_map;
use serde::{Deserialize, Serialize};
use skilltree_model::{Name, Permission, Profile, Saving, ScopeFilter};

use super::picker::{NameField, SkillPicker};
use crate::components::{FormError, Loaded};
use crate::error::PageResult;
use crate::links::parameter;

const SCOPES: [(Option<ScopeFilter>, &str); 4] = [
    (None, "Only what is chosen here"),
    (Some(ScopeFilter::Work), "Also every skill for work"),
    (Some(ScopeFilter::Personal), "Also every personal skill"),
    (Some(ScopeFilter::All), "Every skill"),
];

/// One checkbox.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    value: String,
    label: String,
    is_chosen: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProfileData {
    profile: Option<Profile>,
    bundles: Vec<Choice>,
    categories: Vec<Choice>,
}

/// The ticked boxes of one group, under keys that only tell them apart.
type Ticked = BTreeMap<String, String>;

#[server(endpoint = "profile_page", input = Json)]
async fn profile_page(name: Option<String>) -> PageResult<ProfileData> {
    let visit = crate::Visit::current()?;
    let profile = match name {
        Some(name) => Some(visit.library.profile(&visit.caller, &name.parse()?).await?),
        None => None,
    };
    let (bundled, granted) = profile.clone().map(|profile| (profile.bundles, profile.categories)).unwrap_or_default();
    let bundles = visit.library.bundles(&visit.caller).await?.into_iter().map(|bundle| Choice {
        value: bundle.name.to_string(),
        label: bundle.name.to_string(),
        is_chosen: bundled.contains(&bundle.name),
    });
    let outline = visit.outline(Default::default()).await?;
    let shown = outline.children().iter().map(|category| (category.id.clone(), category.name.clone()));
    // A granted branch, or a category that is empty for now, must survive a save.
    let others = granted.iter().filter(|id| outline.children().iter().all(|category| category.id != **id));
    let categories = shown.chain(others.map(|id| (id.clone(), id.clone())));
    let categories = categories.map(|(value, label)| Choice { is_chosen: granted.contains(&value), value, label });
    Ok(ProfileData { profile, bundles: bundles.collect(), categories: categories.collect() })
}

#[server(endpoint = "save_profile")]
async fn save_profile(
    name: String,
    saving: Saving,
    skills: String,
    scope: String,
    #[server(default)] bundles: Ticked,
    #[server(default)] categories: Ticked,
    #[server(default)] permissions: Ticked,
) -> PageResult<()> {
    let visit = crate::Visit::current()?;
    let profile = Profile {
        name: name.trim().parse()?,
        skills: super::picker::parse_ids(&skills)?,
        bundles: bundles.values().map(|name| name.parse()).collect::<Result<_, _>>()?,
        categories: categories.into_values().collect(),
        scope: (!scope.is_empty()).then(|| scope.parse()).transpose()?,
        permissions: permissions.values().map(|name| name.parse()).collect::<Result<_, _>>()?,
    };
    visit.library.save_profile(&visit.caller, profile, saving).await?;
    leptos_axum::redirect("/access", false);
    Ok(())
}

#[server(endpoint = "delete_profile")]
async fn delete_profile(name: Name) -> PageResult<()> {
    let visit = crate::Visit::current()?;
    visit.library.delete_profile(&visit.caller, &name).await?;
    leptos_axum::redirect("/access", false);
    Ok(())
}

#[component]
pub fn ProfilePage() -> impl IntoView {
    let query = use_query_map();
    let (save, delete) = (ServerAction::<SaveProfile>::new(), ServerAction::<DeleteProfile>::new());
    // Not loaded again when the library changes, which would reset the form.
    let data = Resource::new(move || parameter(&query.read(), "name"), profile_page);
    let page = move |ProfileData { profile, bundles, categories }| {
        let name = profile.as_ref().map(|profile| profile.name.clone());
        let (skills, scope, held) = profile.map(|it| (it.skills, it.scope, it.permissions)).unwrap_or_default();
        let heading = name.as_ref().map_or("New profile".to_owned(), |name| format!("Profile {name}"));
        let scopes = SCOPES.map(|(value, label)| {
            view! { <option value=value.map_or("", ScopeFilter::as_str) selected=value == scope>{label}</option> }
        });
        let permissions = Permission::ALL.iter().map(|permission| Choice {
            value: permission.to_string(),
            label: match permission {
                Permission::Scripts => format!("{}, on a server started with --allow-scripts", permission.action()),
                _ => permission.action().to_owned(),
            },
            is_chosen: held.contains(permission),
        });
        let permissions: Vec<Choice> = permissions.collect();
        let existing = name.clone().map(|name| view! { <Existing name delete /> });
        view! {
            <Title text=heading.clone() />
            <div class="page">
                <p class="quiet"><a href="/access">"Access"</a></p>
                <h1>{heading}</h1>
                <p class="quiet">"Its agents get each skill that any of these choices takes in, from their next request on."</p>
                <ActionForm action=save attr:class="form">
                    <NameField name />
                    <SkillPicker skills />
                    <Boxes legend="Bundles" group="bundles" choices=bundles />
                    <Boxes legend="Categories" group="categories" choices=categories />
                    <label>"Scope" <select name="scope">{scopes.into_iter().collect_view()}</select></label>
                    <Boxes legend="Beyond reading, its agents may" group="permissions" choices=permissions />
                    <FormError result=save.value() />
                    <button class="button primary">"Save profile"</button>
                </ActionForm>
                {existing}
            </div>
        }
        .into_any()
    };
    view! { <Loaded data view=page /> }
}

#[component]
fn Boxes(legend: &'static str, group: &'static str, choices: Vec<Choice>) -> impl IntoView {
    let checkbox = move |(place, Choice { value, label, is_chosen })| {
        view! { <label class="check"><input type="checkbox" name=format!("{group}[box{place}]") value=value checked=is_chosen /> {label}</label> }
    };
    (!choices.is_empty()).then(|| {
        view! { <fieldset><legend>{legend}</legend> {choices.into_iter().enumerate().map(checkbox).collect_view()}</fieldset> }
    })
}

#[component]
fn Existing(name: Name, delete: ServerAction<DeleteProfile>) -> impl IntoView {
    let command = format!("skilltree --stdio --profile {name}");
    view! {
        <p class="quiet">"An agent on this machine needs no key: let it start " <code>{command}</code> "."</p>
        <details class="danger">
            <summary>"Delete this profile"</summary>
            <ActionForm action=delete>
                <input type="hidden" name="name" value=name.to_string() />
                <p>"Its keys are revoked, and its agents stop at their next request."</p>
                <button class="button bad">"Delete profile"</button>
            </ActionForm>
            <FormError result=delete.value() />
        </details>
    }
}
