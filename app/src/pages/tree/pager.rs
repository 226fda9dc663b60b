//! Links to the pages before and after the skills that are shown.

use leptos::prelude::*;
use skilltree_model::grouped;

use crate::links::TreeAddress;

#[derive(Clone, PartialEq)]
pub struct Pages {
    previous: Option<String>,
    range: String,
    next: Option<String>,
}

impl Pages {
    pub fn of(address: &TreeAddress, page_size: usize, shown: usize, total: usize) -> Self {
        let (from, end) = (address.from, address.from + shown);
        let href = |from| TreeAddress { from, ..address.clone() }.href();
        Self {
            previous: (from > 0).then(|| href(from.saturating_sub(page_size))),
            range: format!("{}–{} of {}", grouped(from + 1), grouped(end), grouped(total)),
            next: (end < total).then(|| href(end)),
        }
    }
}

/// In the map, the links are items of the tree.
pub fn pager(pages: Pages, in_map: bool) -> AnyView {
    let link = |href: Option<String>, label: &'static str| match href {
        None => view! { <span></span> }.into_any(),
        Some(href) => {
            view! { <a href=href role=in_map.then_some("treeitem") data-noscroll=in_map.then_some("")>{label}</a> }
                .into_any()
        }
    };
    view! {
        <div class="pager">
            {link(pages.previous, "Previous")}
            <span class="quiet" aria-hidden=in_map.then_some("true")>{pages.range}</span>
            {link(pages.next, "Next")}
        </div>
    }
    .into_any()
}
