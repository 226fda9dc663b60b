//! The table itself.

use leptos::ev::MouseEvent;
use leptos::prelude::*;
use skilltree_model::{
    Agent, Availability, Scope, SkillHealth, SkillRow, SkillTable, TableColumn, TableQuery, file_size, grouped, shorten,
};

use super::address::href;
use super::selection::Selection;
use crate::components::{badge, keyed};
use crate::links;

const SOURCE_CHARS: usize = 24;

pub fn table(table: Memo<SkillTable>, query: Memo<TableQuery>, selection: Selection) -> AnyView {
    let agents = Memo::new(move |_| table.read().agents.clone());
    let ticked = Memo::new(move |_| (selection.count_among(&table.read().rows), table.read().rows.len()));
    let agent_headings =
        move || agents.get().into_iter().map(|it| view! { <th scope="col">{it.label()}</th> }).collect_view();
    let row = move |row: Memo<SkillRow>| {
        let id = row.read_untracked().id.clone();
        let (name, label) = (format!("ticked[{id}]"), format!("Select {id}"));
        let is_ticked = Memo::new(move |_| selection.has(&row.read().id));
        let click = move |click: MouseEvent| {
            selection.click(&table.read_untracked().rows, &id, event_target_checked(&click), click.shift_key());
        };
        view! {
            <tr class:ticked=is_ticked>
                <td class="tick"><label><input type="checkbox" name=name aria-label=label prop:checked=is_ticked on:click=click /></label></td>
                {move || cells(&row.read(), &agents.read())}
            </tr>
        }
        .into_any()
    };
    view! {
        <table class="skill-table" aria-label="Skills" hidden=move || table.read().total == 0>
            <thead>
                <tr>
                    <td class="tick">
                        <label class="needs-script">
                            <input type="checkbox" aria-label="Select this page"
                                prop:checked=move || ticked.with(|(ticked, all)| ticked == all)
                                prop:indeterminate=move || ticked.with(|(ticked, all)| (1..*all).contains(ticked))
                                on:click=move |click| selection.set(&table.read_untracked().rows, event_target_checked(&click)) />
                        </label>
                    </td>
                    {TableColumn::ALL.iter().map(|&column| heading(column, query)).collect_view()}
                    {agent_headings}
                </tr>
            </thead>
            <tbody>{keyed(move || table.get().rows, |row| row.id.to_string(), row)}</tbody>
        </table>
    }
    .into_any()
}

fn heading(column: TableColumn, query: Memo<TableQuery>) -> AnyView {
    let (label, hint) = match column {
        TableColumn::Name => ("Skill", None),
        TableColumn::Place => ("Place", None),
        TableColumn::Use => ("Use", Some("How often Skilltree handed it to an agent")),
        TableColumn::Size => ("Size", Some("All of its files")),
        TableColumn::Source => ("Source", None),
        TableColumn::Health => ("Health", None),
    };
    let is_number = matches!(column, TableColumn::Use | TableColumn::Size);
    let order = move || {
        query.with(|it| (it.sort == column).then_some(if it.is_descending { "descending" } else { "ascending" }))
    };
    let address = move || {
        let query = query.get();
        let is_descending = if query.sort == column { !query.is_descending } else { is_number };
        href(&TableQuery { sort: column, is_descending, offset: 0, ..query })
    };
    view! { <th scope="col" class:number=is_number aria-sort=order><a href=address title=hint data-noscroll="">{label}</a></th> }
        .into_any()
}

fn cells(row: &SkillRow, agents: &[Agent]) -> AnyView {
    let scope = (row.scope != Scope::Both).then(|| badge("", row.scope));
    let tone = match row.health {
        SkillHealth::Serious | SkillHealth::Invalid => "bad",
        health if health.is_problem() => "unsure",
        _ => "",
    };
    let health = if row.health.is_problem() { badge(tone, row.health) } else { row.health.as_str().into_any() };
    let availability = |(agent, state): (&Agent, &Option<Availability>)| {
        let state = match state {
            Some(state @ Availability::Installed) => badge("good", state),
            Some(state) => state.as_str().into_any(),
            None => "not given".into_any(),
        };
        view! { <td class="state" data-label=agent.label()>{state}</td> }
    };
    view! {
        <th scope="row">
            <a href=links::skill(row.id.as_str())>{row.id.to_string()}</a> " " {scope}
            <p class="quiet">{row.summary.clone()}</p>
        </th>
        <td class="place" data-category=row.category.clone()>{row.place.clone()}</td>
        <td class="number" data-label="Use">{grouped(row.uses)}</td>
        <td class="number" data-label="Size">{file_size(row.bytes)}</td>
        <td class="source" data-label="Source" title=row.source.clone()>{shorten(short_source(&row.source), SOURCE_CHARS)}</td>
        <td class="state" data-label="Health">{health}</td>
        {agents.iter().zip(&row.agents).map(availability).collect_view()}
    }
    .into_any()
}

/// The last two parts of a path or an address, such as `.claude/skills` or `owner/repository`.
fn short_source(source: &str) -> &str {
    let source = source.trim_end_matches(['/', '\\']).trim_end_matches(".git");
    match source.rmatch_indices(['/', '\\']).nth(1) {
        Some((slash, _)) => &source[slash + 1..],
        None if source.is_empty() => "Written here",
        None => source,
    }
}
