//! The main screen: the route box, the tree as a map or a list, and the route's panel.

mod correction;
mod data;
mod list;
mod map;
mod panel;

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_query_map;
use skilltree_model::{ScopeFilter, count_of};

use self::correction::CorrectionState;
use self::data::{RouteTask, TreeData, tree_page};
use self::list::SkillList;
use self::map::Map;
use self::panel::Panel;
use crate::components::{FormError, Loaded, Segment, Segments};
use crate::links::TreeAddress;
use crate::live::Live;

#[component]
pub fn TreePage() -> impl IntoView {
    let (query, live) = (use_query_map(), Live::get());
    let data =
        Resource::new(move || (TreeAddress::read(&query.read()), live.anything()), |(address, _)| tree_page(address));
    let route_task = ServerAction::<RouteTask>::new();
    let correction = CorrectionState::default();
    let page = move |data: TreeData| {
        let task = data.route.as_ref().map(|(task, _)| task.clone());
        let body = match (data.outline.count, data.list.clone()) {
            (Some(0), _) => view! { <EmptyLibrary scope=data.address.scope /> }.into_any(),
            (_, Some(page)) => view! { <SkillList page data=data.clone() /> }.into_any(),
            (_, None) => view! { <Map data=data.clone() /> }.into_any(),
        };
        view! {
            <div class="tree-page">
                <div class="tree-main">
                    <h1 class="visually-hidden">"Skill tree"</h1>
                    <RouteBox action=route_task task scope=data.address.scope />
                    <Toolbar data=data.clone() />
                    {body}
                </div>
                <Panel data correction />
            </div>
        }
        .into_any()
    };
    view! {
        <Title text="Tree" />
        <Loaded data view=page />
    }
}

#[component]
fn RouteBox(action: ServerAction<RouteTask>, task: Option<String>, scope: ScopeFilter) -> impl IntoView {
    view! {
        <ActionForm action attr:class="route-box" attr:role="search">
            <input type="hidden" name="scope" value=scope.as_str() />
            <input
                type="text"
                name="task"
                aria-label="Task"
                placeholder="What needs doing? Say it as you would to an agent"
                autocomplete="off"
                required
                value=task
            />
            <button class="button primary">"Find the skill"</button>
        </ActionForm>
        <FormError result=action.value() />
    }
}

#[component]
fn Toolbar(data: TreeData) -> impl IntoView {
    let address = data.address;
    let scope = |(scope, label)| Segment {
        label,
        href: TreeAddress { scope, from: 0, ..address.clone() }.href(),
        is_current: address.scope == scope,
    };
    let view = |(is_list, label)| Segment {
        label,
        href: TreeAddress { is_list, from: 0, words: None, ..address.clone() }.href(),
        is_current: address.is_list == is_list,
    };
    let scopes = [(ScopeFilter::All, "All"), (ScopeFilter::Work, "Work"), (ScopeFilter::Personal, "Personal")];
    let skills = count_of(data.outline.count.unwrap_or_default(), "skill");
    view! {
        <div class="toolbar">
            <Segments label="Scope" segments=scopes.map(scope).into() />
            <p class="quiet" role="status">{format!("{skills} in {}", count_of(data.outline.children().len(), "category"))}</p>
            <Segments label="View" segments=[(false, "Map"), (true, "List")].map(view).into() />
        </div>
    }
}

#[component]
fn EmptyLibrary(scope: ScopeFilter) -> impl IntoView {
    let heading = if scope == ScopeFilter::All { "No skills yet".to_owned() } else { format!("No {scope} skills") };
    view! {
        <div class="message">
            <h2>{heading}</h2>
            <p>
                "Bring yours in with " <code>"skilltree import DIR"</code> ", or show the examples with "
                <code>"skilltree examples on"</code> "."
            </p>
        </div>
    }
}

/// Links to the pages before and after the `shown` skills of `total`.
#[component]
fn Pager(address: TreeAddress, page_size: usize, shown: usize, total: usize) -> impl IntoView {
    let from = address.from;
    let link = |from: Option<usize>, label: &'static str| {
        let href = from.map(|from| TreeAddress { from, ..address.clone() }.href());
        view! { <a href=href data-noscroll=(!address.is_list).then_some("")>{label}</a> }
    };
    let end = from.saturating_add(shown);
    view! {
        <nav class="pager" aria-label="More skills">
            {link((from > 0).then(|| from.min(total).saturating_sub(page_size)), "Previous")}
            <span class="quiet">{format!("{}–{end} of {total}", from.saturating_add(1).min(end))}</span>
            {link((end < total).then_some(end), "Next")}
        </nav>
    }
}
