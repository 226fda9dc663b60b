//! The main screen: the route box, the tree as a map or a list, and the panel beside it.

mod canvas;
mod correction;
mod data;
mod dragging;
mod following;
mod keyboard;
mod layout;
mod list;
#[cfg(feature = "ssr")]
mod load;
mod map;
mod organize;
mod pager;
mod panel;
mod welcome;

use leptos::ev;
use leptos::html::Input;
use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_query_map;
use skilltree_model::{ScopeFilter, count_of, shorten};

pub use self::data::RouteTask;
use self::data::{TreeData, tree_page};
use crate::components::{Loaded, Post, Postable, Search, Segment, Segments, load, when, with_code};
use crate::dom::{closest, on_window};
use crate::links::{TreeAddress, parameter};
use crate::live::Follow;
use crate::visitor::Visitor;

const SCOPES: [(ScopeFilter, &str); 3] =
    [(ScopeFilter::All, "All"), (ScopeFilter::Work, "Work"), (ScopeFilter::Personal, "Personal")];

#[component]
pub fn TreePage() -> impl IntoView {
    let query = use_query_map();
    let address = Memo::new(move |_| TreeAddress::read(&query.read()));
    let offered = Memo::new(move |_| parameter(&query.read(), "task"));
    let data = load(Follow::Activity, move || address.get(), tree_page);
    view! { <Loaded data view=move |data| page(data, address, offered) /> }
}

/// `address` is ahead of the data's own while the next answer is on its way.
fn page(data: Memo<TreeData>, address: Memo<TreeAddress>, offered: Memo<Option<String>>) -> AnyView {
    following::follow_agents(data);
    let is_owner = Visitor::get().is_owner();
    let (is_empty, is_list) = (move || data.read().outline.children().is_empty(), move || data.read().list.is_some());
    view! {
        <Title text="Tree" />
        <div class="tree-page" class:routed=move || data.with(|it| it.route.is_some() || it.address.organize.is_some())>
            <div class="tree-main">
                <h1 class="visually-hidden">"Skill tree"</h1>
                {route_box(data, address, offered)}
                {toolbar(data, address)}
                {move || is_empty().then(|| nothing(&data.read().address, is_owner))}
                {when(move || !is_empty() && is_list(), move || list::list(data))}
                {when(move || !is_empty() && !is_list(), move || map::map(data))}
            </div>
            {panel::panel(data)}
        </div>
    }
    .into_any()
}

/// `offered` is a task that the address suggests. Only the form routes it, since following a link must record nothing.
fn route_box(data: Memo<TreeData>, address: Memo<TreeAddress>, offered: Memo<Option<String>>) -> AnyView {
    // As an attribute, it gives way to whatever the reader has typed.
    let task = move || offered.get().or_else(|| data.read().route.as_ref().map(|shown| shown.task.clone()));
    view! {
        <Post to=RouteTask::target() class="route-box">
            <input type="hidden" name="scope" value=move || address.read().scope.as_str() />
            <input type="text" name="task" aria-label="Task" placeholder="What needs doing? Say it as you would to an agent"
                autocomplete="off" required autofocus=move || offered.read().is_some() value=task />
            <button class="button primary">"Find the skill"</button>
        </Post>
    }
    .into_any()
}

fn toolbar(data: Memo<TreeData>, address: Memo<TreeAddress>) -> AnyView {
    let segment = move |label, change: &dyn Fn(&mut TreeAddress)| {
        let (mut changed, address) = (address.get(), address.get());
        change(&mut changed);
        Segment { label, is_current: changed == address, href: TreeAddress { from: 0, ..changed }.href() }
    };
    let scopes = Signal::derive(move || SCOPES.map(|(scope, label)| segment(label, &|it| it.scope = scope)).to_vec());
    let views = Signal::derive(move || {
        vec![segment("Map", &|it| it.is_list = false), segment("List", &|it| it.is_list = true)]
    });
    let tally = move || {
        let outline = &data.read().outline;
        let skills = count_of(outline.count.unwrap_or_default(), "skill");
        let workflows =
            outline.workflows.map(|count| format!(" and {}", count_of(count, "workflow"))).unwrap_or_default();
        format!("{skills}{workflows} in {}", count_of(outline.children().len(), "category"))
    };
    let search = NodeRef::<Input>::new();
    on_window(ev::keydown, move |event| {
        let is_plain = !(event.ctrl_key() || event.meta_key() || event.alt_key());
        if event.key() == "/" && is_plain && closest(&event, "input, textarea, select").is_none() {
            event.prevent_default();
            let _ = search.get_untracked().map(|search| search.focus());
        }
    });
    let scope = move || Some(address.read().scope).filter(|scope| *scope != ScopeFilter::All).map(ScopeFilter::as_str);
    view! {
        <div class="toolbar">
            <Segments label="Scope" segments=scopes />
            <p class="quiet" role="status">{tally}</p>
            <Search action="/" role="search" instant="q">
                <input type="hidden" name="scope" value=scope />
                <input type="hidden" name="view" value=move || address.read().is_list.then_some("list") />
                <input type="search" name="q" aria-label="Search skills" placeholder="Search" aria-keyshortcuts="/"
                    autocomplete="off" value=move || address.get().words node_ref=search />
            </Search>
            <Segments label="View" segments=views />
        </div>
    }
    .into_any()
}

fn nothing(address: &TreeAddress, is_owner: bool) -> AnyView {
    let (heading, text, href, action) = match (&address.words, address.scope) {
        (Some(words), _) => (
            format!("No skill has “{}”", shorten(words.trim(), 60)),
            "Search looks for words. To find a skill by what it is for, describe the task in the box above.",
            TreeAddress { words: None, ..address.clone() }.href(),
            "Clear the search",
        ),
        (None, ScopeFilter::All) if !is_owner => (
            "No skills yet".to_owned(),
            "Your profile grants no skill. The library's owner can change that.",
            "/".to_owned(),
            "Look again",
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
