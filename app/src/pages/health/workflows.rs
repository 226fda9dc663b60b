//! The workflows that cannot run.

use leptos::prelude::*;
use skilltree_model::{count_of, grouped};

use super::data::BrokenWorkflow;
use crate::components::{keyed, message};
use crate::links;

pub fn broken_workflows(workflows: Memo<Vec<BrokenWorkflow>>) -> AnyView {
    let row = |workflow: Memo<BrokenWorkflow>| {
        let name = workflow.read_untracked().name.to_string();
        let href = links::leaf(&name, true);
        let others = move || Some(workflow.read().problem_count - 1).filter(|others| *others > 0);
        view! {
            <li>
                <a href=href><strong>{name}</strong></a>
                <p>
                    {move || message(&workflow.read().problem)}
                    <span class="quiet">{move || others().map(|others| format!(" And {} more.", grouped(others)))}</span>
                </p>
            </li>
        }
        .into_any()
    };
    view! {
        <section class="health-card held broken-workflows" aria-label="Broken workflows">
            <header><h2>{move || format!("{} cannot run", count_of(workflows.read().len(), "workflow"))}</h2></header>
            <ul>{keyed(move || workflows.get(), |workflow| workflow.name.to_string(), row)}</ul>
        </section>
    }
    .into_any()
}
