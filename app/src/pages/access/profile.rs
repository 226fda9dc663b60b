//! The form of one profile.

use std::collections::BTreeMap;

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_meta::Title;
use leptos_router::hooks::use_query_map;
use serde::{Deserialize, Serialize};
use skilltree_model::{Name, Permission, Profile, Saving, ScopeFilter, TreeNode};

use super::granted::{Draft, Granted};
use super::picker::{SkillPicker, name_field};
use crate::components::{Choice, Loaded, Post, Postable, Snippet, VersionedForm, hidden, keyed, load, when};
use crate::dom::on_window;
use crate::error::PageResult;
use crate::links::parameter;
use crate::live::Follow;
use crate::undo::Done;

const SCOPES: [(ScopeFilter, &str); 3] = [
    (ScopeFilter::Work, "Also every skill for work"),
    (ScopeFilter::Personal, "Also every skill for personal use"),
    (ScopeFilter::All, "Every skill"),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProfileData {
    profile: Option<Profile>,
    granted: Granted,
    /// The command that serves the profile over stdio.
    command: Option<String>,
    /// Each with its number of skills.
    bundles: Vec<(Name, usize)>,
    outline: TreeNode,
    /// How many skills each of [`SCOPES`] takes in.
    in_scopes: Vec<usize>,
}

/// The ticked boxes of each group, under keys that only tell them apart.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ticked {
    bundles: BTreeMap<String, String>,
    categories: BTreeMap<String, String>,
    permissions: BTreeMap<String, String>,
}

#[server(endpoint = "profile_page", input = Json)]
async fn profile_page(name: Option<String>) -> PageResult<ProfileData> {
    let visit = crate::Visit::current()?;
    let (mut profile, mut granted, mut command) = (None, Granted::default(), None);
    if let Some(name) = name.map(|name| name.parse::<Name>()).transpose()? {
        granted = Granted::by(&visit, profile.insert(visit.owner()?.access.profile(&name).await?)).await?;
        let words = visit.installation.stdio_command.as_deref();
        command = words.map(|words| format!("{} --profile {name}", shell_words::join(words)));
    }
    let bundles =
        visit.owner()?.access.bundles().await?.into_iter().map(|bundle| (bundle.name, bundle.skills.len())).collect();
    let mut in_scopes = Vec::new();
    for (scope, _) in SCOPES {
        in_scopes.push(visit.outline(skilltree_model::TreeQuery { scope, ..Default::default() }).await?.leaves());
    }
    Ok(ProfileData { profile, granted, command, bundles, outline: visit.outline(Default::default()).await?, in_scopes })
}

#[cfg(feature = "ssr")]
pub fn from_form(name: &str, skills: &str, scope: &str, ticked: Ticked) -> skilltree_model::Result<Profile> {
    Ok(Profile {
        name: name.trim().parse()?,
        skills: super::picker::parse_ids(skills)?,
        bundles: ticked.bundles.values().map(|name| name.parse()).collect::<Result<_, _>>()?,
        categories: ticked.categories.into_values().collect(),
        scope: (!scope.is_empty()).then(|| scope.parse()).transpose()?,
        permissions: ticked.permissions.values().map(|name| name.parse()).collect::<Result<_, _>>()?,
    })
}

#[server(endpoint = "save_profile")]
async fn save_profile(
    name: String,
    saving: Saving,
    version: String,
    skills: String,
    scope: String,
    #[server(default)] ticked: Ticked,
) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    let profile = from_form(&name, &skills, &scope, ticked)?;
    let saving = if saving == Saving::New { saving } else { Saving::Over(version.parse()?) };
    let saved = visit.owner()?.access.save_profile(profile, saving).await?;
    leptos_axum::redirect("/access", false);
    Ok(Done::saying(format!("Saved the profile {}.", saved.name)))
}

#[server(endpoint = "delete_profile")]
async fn delete_profile(name: Name) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    visit.owner()?.access.delete_profile(&name).await?;
    leptos_axum::redirect("/access", false);
    Ok(Done::saying(format!("Deleted the profile {name}.")))
}

#[component]
pub fn ProfilePage() -> impl IntoView {
    let query = use_query_map();
    let data = load(Follow::Library, move || parameter(&query.read(), "name"), profile_page);
    let name = |data: &ProfileData| data.profile.as_ref().map(|profile| profile.name.to_string()).unwrap_or_default();
    view! { <Loaded data view=move |data| keyed(move || [data.get()], name, page) /> }
}

fn page(data: Memo<ProfileData>) -> AnyView {
    let record = Memo::new(move |_| data.read().profile.clone());
    let name = record.get_untracked().map(|profile| profile.name);
    let heading = name.as_ref().map_or("New profile".to_owned(), |name| format!("Profile {name}"));
    let describe = |profile: &Option<Profile>| profile.as_ref().map(super::summary).unwrap_or_default();
    view! {
        <Title text=heading.clone() />
        <div class="page">
            <p class="quiet"><a href="/access">"Access"</a></p>
            <h1>{heading}</h1>
            <p class="quiet">"Its agents get a skill if any of these choices matches it, from their next request on."</p>
            <VersionedForm to=SaveProfile::target() class="form" record describe fields=move |profile| fields(profile, data) />
            {name.map(|name| existing(name, data.read_untracked().command.clone()))}
        </div>
    }
    .into_any()
}

fn fields(profile: Option<Profile>, data: Memo<ProfileData>) -> AnyView {
    let name = profile.as_ref().map(|profile| profile.name.clone());
    let (skills, bundled, granted, scope, held) =
        profile.map(|it| (it.skills, it.bundles, it.categories, it.scope, it.permissions)).unwrap_or_default();
    let counted = |value: &str, name: &str, skills: usize| Choice::new(value, format!("{name} ({skills})"));
    let bundles =
        move || data.read().bundles.iter().map(|(name, size)| counted(name.as_str(), name.as_str(), *size)).collect();
    let categories =
        move || data.read().outline.children().iter().map(|it| counted(&it.id, &it.name, it.leaves())).collect();
    let branches = move || {
        let of = |category: &TreeNode| -> Vec<Choice> {
            let choice = |it: &TreeNode| counted(&it.id, &format!("{} / {}", category.name, it.name), it.leaves());
            category.children().iter().map(choice).collect()
        };
        data.read().outline.children().iter().flat_map(of).collect()
    };
    let permission = |permission: &Permission| match permission {
        Permission::Scripts => {
            Choice::new(permission, format!("{}, on a server started with --allow-scripts", permission.action()))
        }
        _ => Choice::new(permission, permission.action()),
    };
    let option = |(place, (value, label)): (usize, (ScopeFilter, &'static str))| {
        let label = move || format!("{label} ({})", data.read().in_scopes[place]);
        view! { <option value=value.as_str() selected=Some(value) == scope>{label}</option> }
    };
    let (granted_branches, granted_categories): (Vec<_>, Vec<_>) = granted.into_iter().partition(|id| id.contains('/'));
    let has_branches = !granted_branches.is_empty();
    let draft = Draft::default();
    on_window(leptos::ev::input, move |event| draft.follow(&event));
    view! {
        {name_field(name)}
        <SkillPicker skills />
        {boxes("Bundles", "bundles", Signal::derive(bundles), bundled.iter().map(Name::to_string).collect())}
        {boxes("Categories", "categories", Signal::derive(categories), granted_categories)}
        <details open=has_branches>
            <summary>"Single branches"</summary>
            {boxes("Branches", "categories", Signal::derive(branches), granted_branches)}
        </details>
        <label>
            "Scope"
            <select name="scope"><option value="">"Only what is chosen here"</option> {SCOPES.into_iter().enumerate().map(option).collect_view()}</select>
        </label>
        {draft.view(Signal::derive(move || data.read().granted.clone()))}
        {boxes("Beyond reading, its agents may", "permissions", Signal::stored(Permission::ALL.iter().map(permission).collect()), held.iter().map(Permission::to_string).collect())}
        <button class="button primary">"Save profile"</button>
    }
    .into_any()
}

fn boxes(legend: &'static str, group: &'static str, choices: Signal<Vec<Choice>>, ticked: Vec<String>) -> AnyView {
    let ticked = StoredValue::new(ticked);
    // A grant of something that is empty for now must survive a save.
    let listed = Memo::new(move |_| {
        let mut listed = choices.get();
        listed.extend(ticked.read_value().iter().map(|value| Choice::new(value, value)));
        listed
    });
    let checkbox = move |choice: Memo<Choice>| {
        let value = choice.get_untracked().value;
        let (name, is_ticked) = (format!("ticked[{group}][box-{value}]"), ticked.read_value().contains(&value));
        view! { <label class="check"><input type="checkbox" name=name value=value checked=is_ticked /> {move || choice.get().label}</label> }
            .into_any()
    };
    let fieldset = move || {
        view! { <fieldset><legend>{legend}</legend> {keyed(move || listed.get(), |choice| choice.value.clone(), checkbox)}</fieldset> }
            .into_any()
    };
    when(move || !listed.read().is_empty(), fieldset)
}

fn existing(name: Name, command: Option<String>) -> AnyView {
    view! {
        {command.map(|text| view! { <p class="quiet">"An agent on this machine needs no key. Let it start:"</p> <Snippet text /> })}
        <details class="danger">
            <summary>"Delete this profile"</summary>
            <Post to=DeleteProfile::target()>
                {hidden("name", name)}
                <p>"Its keys are revoked, and its agents stop at their next request."</p>
                <button class="button bad">"Delete profile"</button>
            </Post>
        </details>
    }
    .into_any()
}
