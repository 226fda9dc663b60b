//! The form around the table, and its bar of actions for the ticked skills.

use leptos::prelude::*;
use leptos::task::spawn_local;
use skilltree_model::{Scope, SkillId, SkillTable, TableFilter, TableQuery, count_of, grouped};

use super::data::{ChangeSkills, Choices, matching_skills};
use super::selection::Selection;
use crate::components::{Actions, Choice, Confirm, Post, Postable, Select, hidden_with, place_choices, when};

/// It leads to a page that asks.
const REMOVE: (&str, &str) = ("remove", "Remove for good…");
const CHANGES: [(&str, &str); 7] = [
    ("install", "Install"),
    ("on-demand", "Put on demand"),
    ("move", "Move"),
    ("scope", "Set the scope"),
    ("bundle", "Add to a bundle"),
    ("archive", "Archive"),
    REMOVE,
];

pub fn form(
    list: AnyView,
    table: Memo<SkillTable>,
    query: Memo<TableQuery>,
    choices: Memo<Choices>,
    selection: Selection,
) -> AnyView {
    let unseen = move || selection.count() - selection.count_among(&table.read().rows);
    let question = move |change: &str| {
        let (count, unseen) = untrack(|| (selection.count(), unseen()));
        let verb = if unseen == 1 { "is" } else { "are" };
        (unseen > 0 && change != REMOVE.0).then(|| {
            format!("Change {}? {} of them {verb} not on this page.", count_of(count, "skill"), grouped(unseen))
        })
    };
    let tally = move || match unseen() {
        0 => format!("{} selected", grouped(selection.count())),
        unseen => format!("{} selected, {} not on this page", grouped(selection.count()), grouped(unseen)),
    };
    let selected = move || selection.ids.read().iter().map(SkillId::as_str).collect::<Vec<_>>().join(" ");
    let notices = Actions::get();
    let select_all = move |_| {
        let query = query.get_untracked();
        spawn_local(async move {
            match matching_skills(query).await {
                Ok(ids) => _ = selection.ids.try_update(|selected| selected.extend(ids)),
                Err(error) => notices.tell(Some(Err(error))),
            }
        });
    };
    let all = move || {
        let label = move || format!("Select all {}", grouped(table.read().total));
        view! { <button type="button" class="link" on:click=select_all>{label}</button> }.into_any()
    };
    view! {
        <Post to=ChangeSkills::target() class="bulk" confirm=Confirm::by_field("change", question) on_done=Callback::new(move |()| selection.clear())>
            {list}
            <div class="bulk-bar" class:idle=move || selection.count() == 0 role="group" aria-label="Selected skills">
                {hidden_with("selected", selected)}
                <p class="needs-script">
                    <strong>{tally}</strong>
                    {when(move || table.with(|it| it.total > it.rows.len()), all)}
                    <button type="button" class="link" on:click=move |_| selection.clear()>"Clear"</button>
                </p>
                {fields(query, choices)}
            </div>
        </Post>
    }
    .into_any()
}

/// The style sheet shows only the field that the chosen action needs.
fn fields(query: Memo<TableQuery>, choices: Memo<Choices>) -> AnyView {
    let changes = Signal::derive(move || {
        let listed: &[_] = match (query.read().only, choices.read().agents.is_empty()) {
            (Some(TableFilter::Archived), _) => &[("unarchive", "Unarchive"), REMOVE],
            (_, true) => &CHANGES[2..],
            (_, false) => &CHANGES,
        };
        [("", "Choose…")].iter().chain(listed).map(|(value, label)| Choice::new(value, label)).collect()
    });
    let agents = Signal::derive(move || {
        let named = choices.get().agents.into_iter().map(|agent| Choice::new(agent, agent.label()));
        [Choice::new("", "Every agent")].into_iter().chain(named).collect()
    });
    let places = Signal::derive(move || place_choices(&choices.read().places));
    let scopes: Vec<_> = Scope::ALL.iter().map(|scope| Choice::new(scope, scope.label())).collect();
    let bundles = move || {
        choices.get().bundles.into_iter().map(|name| view! { <option value=name.to_string() /> }).collect_view()
    };
    view! {
        <div class="inline-form">
            <label>"Action" <Select name="change" choices=changes /></label>
            <label class="for-agent">"Agent" <Select name="agent" choices=agents /></label>
            <label class="for-move">"Place" <Select name="place" choices=places /></label>
            <label class="for-scope">"New scope" <Select name="scope" choices=scopes /></label>
            <label class="for-bundle">"Bundle" <input name="bundle" list="bundles" placeholder="Its name, or a new one" autocomplete="off" /></label>
            <datalist id="bundles">{bundles}</datalist>
            <button class="button primary">"Apply"</button>
        </div>
    }
    .into_any()
}
