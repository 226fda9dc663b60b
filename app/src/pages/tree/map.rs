//! The tree as nested lists, drawn as columns and joined by curves.
//!
//! The content security policy allows no inline style, so an empty picture of the right height pushes each column down.

use leptos::ev::{self, PointerEvent};
use leptos::html::Div;
use leptos::prelude::*;
use skilltree_model::{NodeType, TreeNode};

use super::canvas::Canvas;
use super::data::TreeData;
use super::dragging::Drag;
use super::keyboard::Keyboard;
use super::layout::{self, Card, Column, Edge, LastRow, ROOT_TOP, Row, Tone};
use super::pager::pager;
use crate::components::{keyed, optional};
use crate::dom::{after_animation, after_render, on_window};
use crate::links::TreeAddress;
use crate::visitor::Visitor;

pub fn map(data: Memo<TreeData>) -> AnyView {
    let (root, canvas) = (Memo::new(move |_| data.with(layout::arrange)), Canvas::new());
    let (drag, keyboard) = (Drag::new(canvas.frame), Keyboard::new(canvas, data));
    let address = Memo::new(move |_| data.read().address.clone());
    Effect::new(move || {
        root.track();
        after_render(move || keyboard.keep_one_tab_stop());
    });
    // News leaves the view where the reader has put it.
    Effect::new(move || {
        address.track();
        after_render(move || canvas.show_open_column());
    });
    on_window(ev::resize, move |_| canvas.show_open_column());
    let sheet = move |_| {
        view! {
            <div class="sheet" node_ref=canvas.sheet>
                <div class="column">{spacer(|| ROOT_TOP)} <ul role="tree" aria-label="Skill tree">{row(root, drag)}</ul></div>
                {spacer(move || root.read().bottom())}
            </div>
        }
        .into_any()
    };
    let press = move |event: PointerEvent| {
        drag.press(&event);
        canvas.press(&event);
    };
    let slide = move |event: PointerEvent| {
        drag.slide(&event);
        canvas.slide(&event);
    };
    view! {
        <div class="canvas">
            <div class="map" data-scrolls="" node_ref=canvas.frame on:pointerdown=press on:pointermove=slide
                on:pointerup=move |_| drag.release() on:pointercancel=move |_| drag.cancel()
                on:contextmenu=move |event| drag.suppress(&event) on:wheel=move |event| canvas.wheel(&event)
                on:keydown=move |event| keyboard.press(&event) on:focusin=move |_| keyboard.keep_one_tab_stop()>
                // A new route is a new sheet, so that its path lights up from the start.
                {keyed(move || [address.get().route.unwrap_or_default()], String::clone, sheet)}
            </div>
            {tools(data, canvas)}
            {drag.label()}
        </div>
    }
    .into_any()
}

fn tools(data: Memo<TreeData>, canvas: Canvas) -> AnyView {
    let is_organizing = move || data.read().address.organize.is_some();
    // It names the open branch, since the one that is open by default can change with a new name.
    let organize = move || {
        let TreeData { address, open, .. } = &*data.read();
        let organize = address.organize.is_none().then(|| TreeNode::ROOT.to_owned());
        TreeAddress { organize, open: Some(open.clone()), ..address.clone() }.href()
    };
    let zoom = |(key, label, text): (&'static str, &'static str, &'static str)| {
        view! { <button type="button" aria-label=label title=format!("{label} ({key})") on:click=move |_| canvas.zoom_by_key(key)>{text}</button> }
    };
    let zooms = [("-", "Zoom out", "−"), ("+", "Zoom in", "+"), ("0", "Fit to the screen", "Fit")].map(zoom);
    view! {
        <div class="map-tools">
            <div class="segments">
                <a href=move || data.read().address.opening(TreeNode::ROOT).href() data-noscroll="">"Collapse all"</a>
                {Visitor::get().is_owner().then(|| view! { <a href=organize aria-current=move || is_organizing().then_some("true")>"Organize"</a> })}
            </div>
            <div class="segments zoom needs-script" role="group" aria-label="Zoom">{zooms}</div>
        </div>
    }
    .into_any()
}

fn spacer(height: impl Fn() -> usize + Send + Sync + 'static) -> AnyView {
    view! { <svg class="spacer" height=Signal::derive(height) aria-hidden="true"></svg> }.into_any()
}

fn row(row: Memo<Row>, drag: Drag) -> AnyView {
    let (face, column) = (Memo::new(move |_| row.read().card.clone()), Memo::new(move |_| row.read().column.clone()));
    // A column that was closed stays for as long as it takes to fold.
    let folding = RwSignal::new(None::<Column>);
    let fold = move |now: &Option<Column>, before: Option<&Option<Column>>, _| {
        if let (None, Some(Some(before))) = (now, before) {
            folding.set(Some(before.clone()));
        }
    };
    Effect::watch(move || column.get(), fold, false);
    let id = group_id(&face.read_untracked());
    let open = optional(move || column.get(), move |column| fan(column, Some(id.clone()), NodeRef::new(), drag));
    let picture = move |column| {
        let element = NodeRef::new();
        after_animation(element, move || _ = folding.try_set(None));
        fan(column, None, element, drag)
    };
    let closing = optional(move || folding.get().filter(|_| column.read().is_none()), picture);
    view! { <li role="none">{card(face, drag)} {open} {closing}</li> }.into_any()
}

/// Without an `id`, it is only the picture of a column that is folding.
fn fan(column: Memo<Column>, id: Option<String>, element: NodeRef<Div>, drag: Drag) -> AnyView {
    let (is_folding, bottom) = (id.is_none(), move || column.read().bottom);
    let edge = |edge: Memo<Edge>| {
        view! { <path class=move || edge.read().tone.class() d=move || edge.get().curve /> }.into_any()
    };
    let last = move || {
        let content = match column.read().last.clone()? {
            LastRow::Pages(pages) => pager(pages, true),
            LastRow::Link { text, href } => {
                view! { <a class="node more" role="treeitem" href=href data-noscroll="" draggable="false">{text}</a> }
                    .into_any()
            }
        };
        Some(view! { <li role="none" class="last">{content}</li> })
    };
    let is_fork = move || column.read().edges.iter().any(|edge| edge.tone == Tone::Rival);
    let edges = keyed(move || column.read().edges.clone(), |edge| edge.to.clone(), edge);
    let rows = keyed(move || column.read().rows.clone(), |row| group_id(&row.card), move |it| row(it, drag));
    view! {
        <div class="fan" node_ref=element class:folding=is_folding inert=is_folding aria-hidden=is_folding.then_some("true")>
            <svg class="edges" height=bottom viewBox=move || format!("0 0 100 {}", bottom()) preserveAspectRatio="none" aria-hidden="true">
                {edges}
            </svg>
            <div class="column">
                {spacer(move || column.read().top)}
                <ul role="group" id=id class:tight=move || column.read().is_tight class:fork=is_fork>{rows} {last}</ul>
            </div>
        </div>
    }
    .into_any()
}

fn card(card: Memo<Card>, drag: Drag) -> AnyView {
    let first = card.get_untracked();
    let (kind, is_leaf, group) = (first.kind, first.kind.is_leaf(), group_id(&first));
    let id_if = |is_wanted: bool| is_wanted.then(|| first.id.clone());
    let (category, skill) = (id_if(kind == NodeType::Category), id_if(is_leaf));
    let place = id_if(matches!(kind, NodeType::Category | NodeType::Branch));
    let class = move || {
        let Card { id, tone, .. } = &*card.read();
        let dragging =
            if is_leaf { drag.is_carrying(id).then_some(" carried") } else { drag.is_over(id).then_some(" over") };
        format!("node {kind} {}{}", tone.class(), dragging.unwrap_or_default())
    };
    // Its name would otherwise take in all that it owns.
    let label =
        move || card.with(|it| it.is_open.then(|| format!("{} {}", it.name, it.figure.as_deref().unwrap_or_default())));
    let content = move || {
        let Card { name, summary, figure, .. } = card.get();
        view! {
            <span class="label">
                <span class="name">{name}</span>
                {summary.map(|summary| view! { <span class="summary">{summary}</span> })}
            </span>
            {figure.map(|figure| view! { " " <span class="figure">{figure}</span> })}
        }
    };
    view! {
        <a class=class role="treeitem" href=move || card.get().href title=move || card.get().name draggable="false"
            data-category=category data-place=place data-skill=skill data-noscroll=(!is_leaf).then_some("")
            aria-expanded=move || (!is_leaf).then(|| card.read().is_open.to_string())
            aria-owns=move || card.read().is_open.then(|| group.clone()) aria-label=label
            aria-selected=move || (is_leaf && card.read().tone == Tone::Lit).then_some("true")>
            {content}
        </a>
    }
    .into_any()
}

fn group_id(card: &Card) -> String {
    format!("in-{}-{}", card.kind, card.id)
}
