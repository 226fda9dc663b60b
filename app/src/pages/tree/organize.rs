//! The forms that add, rename and remove categories and branches, and move a skill.

use leptos::prelude::*;
use skilltree_model::{NodeType, SkillId, TreeNode, taxonomy};

use super::data::TreeData;
use crate::components::{Choice, Post, Postable, Select, hidden, keyed, place_choices, when};
use crate::error::PageResult;
use crate::links::TreeAddress;
use crate::undo::Done;

/// Dragging a skill calls it too.
#[server(endpoint = "refile_skill")]
pub async fn refile_skill(id: SkillId, place: String) -> PageResult<Done> {
    let (category, branch) = place.split_once('/').map_or((place.as_str(), None), |(it, branch)| (it, Some(branch)));
    crate::Visit::current()?.refile(id, category, branch).await
}

/// A branch of `category`; or, without one, a category.
#[server(endpoint = "add_subject")]
async fn add_subject(category: Option<String>, name: String) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    let added = match &category {
        Some(category) => visit.owner()?.organizer.add_subject(category, Some(&name)).await?,
        None => visit.owner()?.organizer.add_subject(&name, None).await?,
    };
    let address = TreeAddress { open: Some(added.id), organize: Some(TreeNode::ROOT.to_owned()), ..Default::default() };
    leptos_axum::redirect(&address.href(), false);
    Ok(Done::default())
}

#[server(endpoint = "rename_subject")]
async fn rename_subject(place: String, name: String) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    let renamed = visit.owner()?.organizer.rename_subject(&place, &name).await?;
    Ok(Done::saying(format!("Renamed `{}` to {}.", renamed.id, renamed.name)))
}

#[server(endpoint = "remove_subject")]
async fn remove_subject(place: String) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    Ok(Done::saying(format!("Removed {}.", visit.owner()?.organizer.remove_subject(&place).await?.name)))
}

pub fn forms(data: Memo<TreeData>) -> AnyView {
    let focus = Memo::new(move |_| data.read().address.organize.clone().unwrap_or_default());
    let path = move || data.read().open_path().into_iter().cloned().collect::<Vec<_>>();
    let filled_branch = move || path().into_iter().nth(1).filter(|branch| !branch.children().is_empty());
    view! {
        <div class="organize">
            <header>
                <h2>"Organize"</h2>
                <a class="button" href=move || TreeAddress { organize: None, ..data.read().address.clone() }.href()>"Done"</a>
            </header>
            <p class="quiet">"Drag a skill onto a branch to refile it. A new name changes no id, so every profile grants what it did."</p>
            <section>{adding(None)}</section>
            {keyed(path, |node| node.id.clone(), move |node| subject(node, focus))}
            {keyed(filled_branch, |branch| branch.id.clone(), move |branch| moving(branch, data, focus))}
        </div>
    }
    .into_any()
}

fn adding(category: Option<String>) -> AnyView {
    let kind = if category.is_some() { "branch" } else { "category" };
    view! {
        <Post to=AddSubject::target() class="inline-form">
            {category.map(|id| hidden("category", id))}
            <label>{format!("New {kind}")} <input name="name" required maxlength="64" autocomplete="off" /></label>
            <button class="button" aria-label=format!("Add {kind}")>"Add"</button>
        </Post>
    }
    .into_any()
}

fn subject(node: Memo<TreeNode>, focus: Memo<String>) -> AnyView {
    let TreeNode { id, kind, .. } = node.get_untracked();
    let removing = move || {
        let TreeNode { id, name, .. } = node.get_untracked();
        view! {
            <Post to=RemoveSubject::target() confirm=format!("Remove the empty {kind} “{name}”?")>
                <button class="link" name="place" value=id>{format!("Remove this empty {kind}")}</button>
            </Post>
        }
        .into_any()
    };
    let branching = (kind == NodeType::Category && id != taxonomy::UNFILED).then(|| adding(Some(id.clone())));
    view! {
        <section>
            <Post to=RenameSubject::target() class="inline-form">
                {hidden("place", id)}
                <label>
                    {format!("Name of this {kind}")}
                    <input name="name" required maxlength="64" autocomplete="off" autofocus=move || node.read().id == *focus.read()
                        value=move || node.read().name.clone() />
                </label>
                <button class="button" aria-label=format!("Rename {kind}")>"Rename"</button>
            </Post>
            {branching}
            {when(move || node.read().leaves() == 0, removing)}
        </section>
    }
    .into_any()
}

fn moving(branch: Memo<TreeNode>, data: Memo<TreeData>, focus: Memo<String>) -> AnyView {
    let chosen = Memo::new(move |_| focus.read().strip_prefix("skill:").unwrap_or_default().to_owned());
    let skills =
        Memo::new(move |_| branch.read().children().iter().map(|it| Choice::new(&it.id, &it.id)).collect::<Vec<_>>());
    let (places, here) = (Memo::new(move |_| place_choices(&data.read().places)), branch.read_untracked().id.clone());
    view! {
        <section>
            <Post to=RefileSkill::target() class="inline-form">
                <label class="wide">"Skill to move" <Select name="id" choices=skills initial=chosen /></label>
                <label>
                    "Its new place"
                    <Select name="place" choices=places initial=here autofocus=Signal::derive(move || !chosen.read().is_empty()) />
                </label>
                <button class="button">"Move"</button>
            </Post>
        </section>
    }
    .into_any()
}
