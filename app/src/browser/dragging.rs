//! Refiles a skill that is dragged onto a branch or category.

use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::{DragEvent, HtmlElement, UrlSearchParams};

use super::{Page, forms, on, select_all, within};

const SKILL: &str = "application/x-skilltree-skill";
/// How long a skill must hover over a closed category to open it.
const HOVER: Duration = Duration::from_millis(550);
const MARK: &str = "data-over";

pub fn listen(page: Page) {
    on("dragstart", |event: DragEvent| {
        let id = within(&event, "[data-skill]").and_then(|node| node.get_attribute("data-skill"));
        if let (Some(id), Some(transfer)) = (id, event.data_transfer()) {
            let _ = transfer.set_data(SKILL, &id);
            transfer.set_effect_allowed("all");
        }
    });
    for name in ["dragenter", "dragover"] {
        on(name, |event: DragEvent| {
            let Some(transfer) = event.data_transfer().filter(|it| it.types().includes(&SKILL.into(), 0)) else {
                return;
            };
            // Also beside a target, where a browser might otherwise follow the dragged link.
            event.prevent_default();
            let target = within(&event, "[data-place], .node.more");
            transfer.set_drop_effect(if target.is_some() { "move" } else { "none" });
            mark(target);
        });
    }
    on("dragend", |_: DragEvent| mark(None));
    on("drop", move |event: DragEvent| _ = refile(page, &event));
}

fn mark(target: Option<HtmlElement>) {
    for other in select_all(&format!("[{MARK}]")).iter().filter(|other| Some(*other) != target.as_ref()) {
        let _ = other.remove_attribute(MARK);
    }
    let Some(target) = target.filter(|target| !target.has_attribute(MARK)) else { return };
    let _ = target.set_attribute(MARK, "");
    let open = move || {
        if target.matches(&format!("[{MARK}]:is(.more, .category[aria-expanded=false])")) == Ok(true) {
            target.click();
        }
    };
    let _ = set_timeout(open, HOVER);
}

fn refile(page: Page, event: &DragEvent) -> Option<()> {
    let id = event.data_transfer()?.get_data(SKILL).ok().filter(|id| !id.is_empty())?;
    event.prevent_default();
    mark(None);
    let fields = UrlSearchParams::new().ok()?;
    fields.append("id", &id);
    fields.append("place", &within(event, "[data-place]")?.get_attribute("data-place")?);
    spawn_local(async move { _ = forms::post(page, "/api/refile_skill", &fields).await });
    Some(())
}
