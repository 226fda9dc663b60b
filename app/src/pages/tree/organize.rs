//! The forms that add, rename and remove categories and branches, and move a skill.

use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use skilltree_model::{NamedSubject, NodeType, SkillId, TreeNode, taxonomy};

use super::data::TreeData;
use crate::Visit;
use crate::components::{Post, SubjectNames};
use crate::error::PageResult;
use crate::links::TreeAddress;

/// Dragging a skill calls it too.
#[server(endpoint = "refile_skill")]
async fn refile_skill(id: SkillId, place: String) -> PageResult<String> {
    let visit = Visit::current()?;
    let (category, branch) = place.split_once('/').map_or((place.as_str(), None), |(it, branch)| (it, Some(branch)));
    let skill = visit.library.move_skill(&visit.caller, &id, category, branch).await?;
    let names = SubjectNames::of(&visit.outline(Default::default()).await?);
    Ok(format!("Moved {id} to {}.", names.path(&skill.placement())))
}

/// A branch of `category`; or, without one, a category.
#[server(endpoint = "add_subject")]
async fn add_subject(category: Option<String>, name: String) -> PageResult<()> {
    let Visit { library, caller, .. } = Visit::current()?;
    let added = match &category {
        Some(category) => library.add_subject(&caller, category, Some(&name)).await?,
        None => library.add_subject(&caller, &name, None).await?,
    };
    let address = TreeAddress { open: Some(added.id), organize: Some(TreeNode::ROOT.to_owned()), ..Default::default() };
    leptos_axum::redirect(&address.href(), false);
    Ok(())
}

#[server(endpoint = "rename_subject")]
async fn rename_subject(place: String, name: String) -> PageResult<()> {
    let visit = Visit::current()?;
    Ok(visit.library.rename_subject(&visit.caller, &place, &name).await.map(drop)?)
}

#[server(endpoint = "remove_subject")]
async fn remove_subject(place: String) -> PageResult<String> {
    let visit = Visit::current()?;
    Ok(format!("Removed {}.", visit.library.remove_subject(&visit.caller, &place).await?.name))
}

pub fn forms(data: &TreeData, focus: &str) -> AnyView {
    let path = data.open_path();
    let moving = path.get(1).filter(|branch| !branch.children().is_empty()).map(|branch| moving(branch, data, focus));
    view! {
        <div class="organize">
            <header>
                <h2>"Organize"</h2>
                <a class="button" href=TreeAddress { organize: None, ..data.address.clone() }.href()>"Done"</a>
            </header>
            <p class="quiet">"Drag a skill onto a branch to refile it. A new name changes no id, so every profile grants what it did."</p>
            // The fields start empty again when the tree has grown.
            <section data-key=data.places.len()>{adding(None)}</section>
            {path.iter().map(|node| subject(node, focus)).collect_view()}
            {moving}
        </div>
    }
    .into_any()
}

fn adding(category: Option<String>) -> AnyView {
    let kind = if category.is_some() { "branch" } else { "category" };
    view! {
        <Post to=AddSubject::PATH class="inline-form">
            {category.map(|id| view! { <input type="hidden" name="category" value=id /> })}
            <label>{format!("New {kind}")} <input name="name" required maxlength="64" autocomplete="off" /></label>
            <button class="button" aria-label=format!("Add {kind}")>"Add"</button>
        </Post>
    }
    .into_any()
}

fn subject(node: &TreeNode, focus: &str) -> AnyView {
    let (id, name, kind, has_focus) = (node.id.clone(), node.name.clone(), node.kind, node.id == focus);
    let removing = (node.leaves() == 0).then(|| node.id.clone()).map(|id| {
        view! { <Post to=RemoveSubject::PATH><button class="link" name="place" value=id>{format!("Remove this empty {kind}")}</button></Post> }
    });
    let branching = (kind == NodeType::Category && id != taxonomy::UNFILED).then(|| adding(Some(id.clone())));
    let key = format!("{id} {}", node.children().len());
    view! {
        <section data-key=key>
            <Post to=RenameSubject::PATH class="inline-form">
                <input type="hidden" name="place" value=id />
                <label>{format!("Name of this {kind}")} <input name="name" required maxlength="64" autocomplete="off" autofocus=has_focus value=name /></label>
                <button class="button" aria-label=format!("Rename {kind}")>"Rename"</button>
            </Post>
            {branching}
            {removing}
        </section>
    }
    .into_any()
}

fn moving(branch: &TreeNode, data: &TreeData, focus: &str) -> AnyView {
    let chosen = focus.strip_prefix("skill:");
    let skill = |it: &TreeNode| view! { <option selected=chosen == Some(it.id.as_str())>{it.id.clone()}</option> };
    let skills = branch.children().iter().map(skill).collect_view();
    let group = |category: &NamedSubject| {
        let prefix = format!("{}/", category.id);
        let mut branches: Vec<_> = data.places.iter().filter(|place| place.id.starts_with(&prefix)).collect();
        branches.sort_by_key(|branch| branch.name.to_lowercase());
        let option = |it: &NamedSubject| view! { <option value=it.id.clone() selected=it.id == branch.id>{it.name.clone()}</option> };
        let only = branches.is_empty().then(|| option(category));
        view! { <optgroup label=category.name.clone()>{only} {branches.into_iter().map(option).collect_view()}</optgroup> }
    };
    let places = data.places.iter().filter(|place| !place.id.contains('/')).map(group).collect_view();
    let has_focus = chosen.is_some();
    view! {
        <section>
            <Post to=RefileSkill::PATH class="inline-form">
                <label class="wide">"Skill to move" <select name="id">{skills}</select></label>
                <label>"Its new place" <select name="place" autofocus=has_focus>{places}</select></label>
                <button class="button">"Move"</button>
            </Post>
        </section>
    }
    .into_any()
}
