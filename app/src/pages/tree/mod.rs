//! The main screen: the route box, the tree as a map or a list, and the panel beside it.

mod correction;
mod data;
mod list;
mod map;
mod organize;
mod panel;

use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use leptos_meta::Title;
use leptos_router::hooks::use_query_map;
use skilltree_model::{ScopeFilter, count_of, grouped, shorten};

use self::data::{RouteTask, TreeData};
use crate::components::{Segment, Segments, with_code};
use crate::links::{TreeAddress, parameter};
use crate::served::awaited;

#[component]
pub fn TreePage() -> impl IntoView {
    let query = use_query_map().get_untracked();
    awaited(async move {
        let data = TreeData::load(&crate::Visit::current()?, TreeAddress::read(&query)).await?;
        let body = match &data.list {
            _ if data.outline.children().is_empty() => nothing(&data.address),
            Some(page) => list::list(page, &data),
            None => map::map(&data),
        };
        Ok(view! {
            <Title text="Tree" />
            <div class="tree-page" class:routed=data.route.is_some() || data.address.organize.is_some()>
                <div class="tree-main">
                    <h1 class="visually-hidden">"Skill tree"</h1>
                    {route_box(&data, parameter(&query, "task"))}
                    {toolbar(&data)}
                    {body}
                </div>
                {panel::panel(&data)}
            </div>
        }
        .into_any())
    })
}

/// `offered` is a task that the address suggests. Only the form routes it, since following a link must record nothing.
fn route_box(data: &TreeData, offered: Option<String>) -> AnyView {
    let is_offered = offered.is_some();
    let task = offered.or_else(|| data.route.as_ref().map(|(task, _)| task.clone()));
    view! {
        <form class="route-box" method="post" action=RouteTask::PATH>
            <input type="hidden" name="scope" value=data.address.scope.as_str() />
            <input type="text" name="task" aria-label="Task" placeholder="What needs doing? Say it as you would to an agent"
                autocomplete="off" required autofocus=is_offered value=task />
            <button class="button primary">"Find the skill"</button>
        </form>
    }
    .into_any()
}

fn toolbar(data: &TreeData) -> AnyView {
    let (address, outline) = (&data.address, &data.outline);
    let scope = |(scope, label)| Segment {
        label,
        href: TreeAddress { scope, from: 0, ..address.clone() }.href(),
        is_current: address.scope == scope,
    };
    let view = |(is_list, label)| Segment {
        label,
        href: TreeAddress { is_list, from: 0, ..address.clone() }.href(),
        is_current: address.is_list == is_list,
    };
    let scopes: Vec<_> =
        [(ScopeFilter::All, "All"), (ScopeFilter::Work, "Work"), (ScopeFilter::Personal, "Personal")].map(scope).into();
    let views: Vec<_> = [(false, "Map"), (true, "List")].map(view).into();
    let skills = count_of(outline.count.unwrap_or_default(), "skill");
    let workflows = outline.workflows.map(|count| format!(" and {}", count_of(count, "workflow"))).unwrap_or_default();
    view! {
        <div class="toolbar">
            <Segments label="Scope" segments=scopes />
            <p class="quiet" role="status">{format!("{skills}{workflows} in {}", count_of(outline.children().len(), "category"))}</p>
            <form action="/" role="search">
                <input type="hidden" name="scope" value=(address.scope != ScopeFilter::All).then_some(address.scope.as_str()) />
                <input type="hidden" name="view" value=address.is_list.then_some("list") />
                <input type="search" name="q" aria-label="Search skills" placeholder="Search" aria-keyshortcuts="/"
                    autocomplete="off" data-instant="" value=address.words.clone() />
            </form>
            <Segments label="View" segments=views />
        </div>
    }
    .into_any()
}

fn nothing(address: &TreeAddress) -> AnyView {
    let (heading, text, href, action) = match (&address.words, address.scope) {
        (Some(words), _) => (
            format!("No skill has “{}”", shorten(words.trim(), 60)),
            "Search looks for words. To find a skill by what it is for, describe the task in the box above.",
            TreeAddress { words: None, ..address.clone() }.href(),
            "Clear the search",
        ),
        (None, ScopeFilter::All) => (
            "No skills yet".to_owned(),
            "Bring yours in from a folder, an archive or git. `skilltree examples on` shows the examples again.",
            "/add".to_owned(),
            "Add your skills",
        ),
        (None, scope) => (
            format!("No {scope} skills"),
            "Each skill's scope is set when it is imported.",
            "/".to_owned(),
            "Show all skills",
        ),
    };
    view! { <div class="message"><h2>{heading}</h2> <p class="quiet">{with_code(text)}</p> <a class="button" href=href>{action}</a></div> }
        .into_any()
}

/// Links to the pages before and after the `shown` skills of `total`. In the map they are items of the tree.
fn pager(address: &TreeAddress, page_size: usize, shown: usize, total: usize) -> AnyView {
    let (from, in_map) = (address.from, !address.is_list);
    let link = |from: Option<usize>, label: &'static str| {
        match from {
        None => view! { <span></span> }.into_any(),
        Some(from) => view! {
            <a href=TreeAddress { from, ..address.clone() }.href() data-key=label role=in_map.then_some("treeitem") data-noscroll=in_map.then_some("")>{label}</a>
        }
        .into_any(),
    }
    };
    let end = from.saturating_add(shown);
    let range = format!("{}–{} of {}", grouped(from.saturating_add(1).min(end)), grouped(end), grouped(total));
    view! {
        <div class="pager">
            {link((from > 0).then(|| from.min(total).saturating_sub(page_size)), "Previous")}
            <span class="quiet" aria-hidden=in_map.then_some("true")>{range}</span>
            {link((end < total).then_some(end), "Next")}
        </div>
    }
    .into_any()
}
