//! The header, and the banner that says when the server is out of reach.

use leptos::prelude::*;
use leptos_router::hooks::use_location;
use skilltree_model::{Error, count_of};

use super::palette::Palette;
use super::{Menu, sentence, with_code};
use crate::demo::Demo;
use crate::links;
use crate::live::Live;
use crate::visitor::Visitor;

const MORE: [(&str, &str, Option<&str>); 5] = [
    (links::NEW_SKILL, "New skill", None),
    ("/proposals", "Proposals", None),
    ("/access", "Access", None),
    ("/archived", "Archived skills", None),
    ("/settings", "Settings", Some("on-phone")),
];

/// `proposals` is how many wait for the visitor.
#[component]
pub fn Header(proposals: Signal<usize>) -> impl IntoView {
    let (path, visitor) = (use_location().pathname, Visitor::get());
    // `below` is where the other pages of the same subject are.
    let tab = move |href: &'static str, name: &'static str, below: &'static [&'static str]| {
        let is_current = move || path.with(|path| path == href || below.iter().any(|start| path.starts_with(start)));
        let link = || view! { <a href=href aria-current=move || is_current().then_some("page")>{name}</a> }.into_any();
        visitor.may_open(href).then(link)
    };
    let tabs = vec![
        tab("/", "Tree", &["/skills/"]),
        tab("/skills", "Skills", &[]),
        tab("/activity", "Activity", &[]),
        tab("/workflows", "Workflows", &["/workflows/", "/new-workflow", "/runs/"]),
        tab("/health", "Health", &["/health/"]),
        tab(links::AGENTS, "Agents", &[]),
        tab("/settings", "Settings", &[]),
    ];
    let more = MORE.iter().filter(|(href, ..)| visitor.may_open(href));
    let more: Vec<_> = more.map(|&(href, name, class)| view! { <a href=href class=class>{name}</a> }).collect();
    let menu = (!more.is_empty()).then(|| view! { <Menu label="More" class="button"><div>{more}</div></Menu> });
    let waiting = move || {
        let count = Some(proposals.get()).filter(|count| *count > 0)?;
        Some(view! { <a class="badge good" href="/proposals">{count_of(count, "proposal")}</a> })
    };
    let trouble = Live::get().trouble;
    let banner = move || {
        let text = match trouble.get()?.0 {
            Error::Unreachable { .. } => "Skilltree is not answering, so this page may be out of date. Start it with \
                                          `skilltree serve`, and the page carries on by itself."
                .to_owned(),
            error => sentence(&error.with_hint()),
        };
        Some(view! { <p class="banner" role="alert">{with_code(&text)}</p> })
    };
    view! {
        <header class="site-header">
            <a class="skip" href="#main" rel="external">"Skip to the content"</a>
            <a class="brand" href="/">"Skilltree"</a>
            <nav aria-label="Pages">{tabs}</nav>
            <div class="tools">
                {waiting}
                <Palette />
                {(visitor.is_owner() && !Demo::is_on()).then(|| view! { <a class="button" href="/add">"Add skills"</a> })}
                {menu}
            </div>
        </header>
        {banner}
    }
    .into_any()
}
