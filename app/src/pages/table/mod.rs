//! Every skill in one table, to sort, filter and change many at once.

mod address;
mod bulk;
mod data;
mod rows;
mod selection;
#[cfg(feature = "ssr")]
mod server;

use leptos::ev::Event;
use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_query_map;
use skilltree_model::{ScopeFilter, SkillTable, TableFilter, TableQuery, count_of, grouped};
use wasm_bindgen::JsCast;
use web_sys::HtmlSelectElement;

use self::address::{PATH, href, read_query, sort_fields};
pub use self::data::ChangeSkills;
use self::data::{Choices, load_table, table_choices};
use self::selection::Selection;
#[cfg(feature = "ssr")]
pub use self::server::agent_skills;
use crate::components::{Choice, Loaded, Search, Select, empty, hidden_with, load, reload_while, when};
use crate::live::Follow;

#[component]
pub fn TablePage() -> impl IntoView {
    let parameters = use_query_map();
    let query = Memo::new(move |_| read_query(&parameters.read()));
    let table = load(Follow::Library, move || query.get(), load_table);
    reload_while(table, |table| table.is_checking);
    let (choices, selection) = (load(Follow::Library, || (), |()| table_choices()), Selection::default());
    let content = move |choices: Memo<Choices>| {
        view! {
            {filters(query, choices)}
            <Loaded data=table view=move |table| results(table, query, choices, selection) />
        }
        .into_any()
    };
    view! {
        <Title text="Skills" />
        <div class="page table-page">
            <h1>"Skills"</h1>
            <Loaded data=choices view=content />
        </div>
    }
}

fn filters(query: Memo<TableQuery>, choices: Memo<Choices>) -> AnyView {
    let select = move |name,
                       label: &'static str,
                       all: &'static str,
                       others: Signal<Vec<Choice>>,
                       value: fn(&TableQuery) -> Option<String>| {
        let choices = Signal::derive(move || [vec![Choice::new("", all)], others.get()].concat());
        let initial = Signal::derive(move || value(&query.read()).unwrap_or_default());
        view! { <label>{label} <Select name choices initial /></label> }.into_any()
    };
    let only = vec![
        Choice::new(TableFilter::Problems, "With a problem"),
        Choice::new(TableFilter::Unused, "No known use"),
        Choice::new(TableFilter::Archived, "Archived"),
    ];
    let scopes = vec![Choice::new(ScopeFilter::Work, "Work"), Choice::new(ScopeFilter::Personal, "Personal")];
    let categories = Signal::derive(move || {
        let places = &choices.read().places;
        places.iter().filter(|it| !it.id.contains('/')).map(|it| Choice::new(&it.id, &it.name)).collect()
    });
    let installed = move || {
        let agents =
            Signal::derive(move || choices.read().agents.iter().map(|it| Choice::new(it, it.label())).collect());
        select("installed", "Installed in", "Any or none", agents, |it| it.installed_in.map(|it| it.to_string()))
    };
    let apply = |event: Event| {
        let select = event.target().and_then(|target| target.dyn_into::<HtmlSelectElement>().ok());
        let _ = select.and_then(|select| select.form()).map(|form| form.request_submit());
    };
    view! {
        <Search action=PATH role="search" instant="q">
            <div class="inline-form table-filters" on:change=apply>
                <label class="words">
                    "Search"
                    <input type="search" name="q" placeholder="Name, description or source" value=move || query.get().words />
                </label>
                {select("only", "Show", "All skills", only.into(), |it| it.only.map(|it| it.to_string()))}
                {select("category", "Category", "Any", categories, |it| it.category.clone())}
                {select("scope", "Scope", "Any", scopes.into(), |it| (it.scope != ScopeFilter::All).then(|| it.scope.to_string()))}
                {when(move || !choices.read().agents.is_empty(), installed)}
                {hidden_with("sort", move || sort_fields(&query.read()).0.unwrap_or_default().to_owned())}
                {hidden_with("order", move || sort_fields(&query.read()).1.unwrap_or_default().to_owned())}
                <button class="button without-script">"Filter"</button>
            </div>
        </Search>
    }
    .into_any()
}

fn results(table: Memo<SkillTable>, query: Memo<TableQuery>, choices: Memo<Choices>, selection: Selection) -> AnyView {
    let tally = move || {
        let SkillTable { offset, total, rows, is_checking, .. } = &*table.read();
        let checking = if *is_checking { " They are being checked." } else { "" };
        match *total > SkillTable::PAGE {
            true => format!(
                "{}–{} of {} skills.{checking}",
                grouped(offset + 1),
                grouped(offset + rows.len()),
                grouped(*total)
            ),
            false => format!("{}.{checking}", count_of(*total, "skill")),
        }
    };
    let page_link = move |label: &'static str, offset: fn(&SkillTable) -> Option<usize>| {
        let address = Memo::new(move |_| Some(href(&TableQuery { offset: offset(&table.read())?, ..query.get() })));
        when(move || address.read().is_some(), move || view! { <a class="button" href=address>{label}</a> }.into_any())
    };
    let nothing = move || match *query.read() == TableQuery::default() {
        true => {
            view! { <p class="empty">"The library has no skills yet. " <a href="/add">"Add some."</a></p> }.into_any()
        }
        false => empty("No skill matches."),
    };
    let list = view! {
        {rows::table(table, query, selection)}
        {move || (table.read().total == 0).then(nothing)}
        <div class="table-foot">
            <p class="quiet" role="status">{tally}</p>
            {page_link("Previous", |it| it.offset.checked_sub(SkillTable::PAGE))}
            {page_link("Next", |it| Some(it.offset + SkillTable::PAGE).filter(|next| *next < it.total))}
        </div>
    };
    bulk::form(list.into_any(), table, query, choices, selection)
}
