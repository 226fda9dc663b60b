//! A run: its graph as it stands, its events, and a person's part in it.

mod data;
mod graph;
mod prompts;

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_params_map;
use skilltree_model::workflow::{Action, RunEvent, RunId, RunSummary, Step};

use self::data::{DeleteRun, RunData, run_page};
use self::graph::graph;
use self::prompts::{decision, prompt};
use super::list::status_badge;
use super::runs_link;
use crate::clock::ago;
use crate::components::{Loaded, Post, Postable, hidden, keyed, load, when};
use crate::live::Follow;
use crate::visitor::Visitor;

#[component]
pub fn RunPage() -> impl IntoView {
    let path = use_params_map();
    let data = load(Follow::Activity, move || path.read().get("id").unwrap_or_default(), run_page);
    view! { <Loaded data view=|data| keyed(move || [data.get()], |data| data.summary.id.to_string(), page) /> }
}

fn page(data: Memo<RunData>) -> AnyView {
    let RunSummary { id, workflow: name, .. } = data.read_untracked().summary.clone();
    let purged = "The revision of the workflow that this run started from was purged, so it cannot go on.";
    let drawing = move || {
        data.with(|data| match &data.drawing {
            Some((workflow, points)) => graph(data, workflow, points),
            None => view! { <p class="callout unsure">{purged}</p> }.into_any(),
        })
    };
    view! {
        <Title text=format!("Run of {name}") />
        <div class="run-page">
            <div class="run-main">
                <p class="quiet"><a href="/workflows">"Workflows"</a> " / " <a href=runs_link(&name)>{name.to_string()}</a></p>
                <header><h1>{format!("Run {id}")}</h1> <span role="status">{move || status_badge(data.read().summary.status)}</span></header>
                <p class="quiet">{move || data.read().summary.tally()}</p>
                {drawing}
            </div>
            {panel(id.clone(), data)}
        </div>
    }
    .into_any()
}

fn panel(id: RunId, data: Memo<RunData>) -> AnyView {
    let (is_over, command) = (move || data.read().summary.status.is_over(), format!("skilltree workflow run {id}"));
    let open_steps = move || {
        let RunData { steps, drawing, .. } = &*data.read();
        let is_open = |(_, step): &(usize, Step)| step.status.is_open() && drawing.is_some() && !is_over();
        steps.iter().cloned().enumerate().filter(is_open).collect::<Vec<_>>()
    };
    let id = StoredValue::new(id);
    let prompt = move |open: Memo<(usize, Step)>| {
        let (place, step) = open.get_untracked();
        prompt(data, place, step)
    };
    let cancelling = move || {
        let form = decision(&id.get_value(), None, &[(Action::Cancel, "Cancel this run")]);
        view! { <details class="danger"><summary>"Cancel"</summary> <p>"A cancelled run cannot be taken up again."</p> {form}</details> }.into_any()
    };
    let deleting = move || {
        view! {
            <details class="danger">
                <summary>"Delete"</summary>
                <p>"This erases the run for good, with all that was reported in it."</p>
                <Post to=DeleteRun::target()>{hidden("run", id.get_value())} <button class="button bad">"Delete this run"</button></Post>
            </details>
        }
        .into_any()
    };
    let events = keyed(
        move || data.get().events.into_iter().rev(),
        |it| it.number.to_string(),
        |it| (move || event(it.get())).into_any(),
    );
    let is_whole = move || data.read().events.first().is_none_or(|event| event.number <= 1);
    view! {
        <aside class="panel" aria-label="What is next, and what happened">
            {keyed(open_steps, |(_, step)| format!("{} {} {}", step.id, step.status, step.attempt), prompt)}
            {when(move || !is_over(), cancelling)}
            {Visitor::get().is_owner().then(|| when(is_over, deleting))}
            <section>
                <h2>"Events"</h2>
                <ol class="run-events" aria-label="Events">{events}</ol>
                <p class="quiet" hidden=is_whole><code>{command}</code> " prints them all."</p>
            </section>
        </aside>
    }
    .into_any()
}

fn event(RunEvent { at, actor, entry, .. }: RunEvent) -> AnyView {
    let artifacts = entry.artifacts.into_iter().map(|it| view! { <p><code>{it.path}</code> " " {it.summary}</p> });
    view! {
        <li>
            <strong>{entry.kind.verb()}</strong> " " {entry.step.unwrap_or_else(|| "the run".to_owned())}
            <p class="quiet">{format!("{actor} · ")} {ago(at)}</p>
            {(!entry.text.is_empty()).then(|| view! { <p class="said">{entry.text}</p> })}
            {artifacts.collect_view()}
        </li>
    }
    .into_any()
}
