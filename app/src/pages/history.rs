//! A skill's revisions: comparing any two, restoring one, and purging one.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_meta::Title;
use leptos_router::hooks::{use_params_map, use_query_map};
use serde::{Deserialize, Serialize};
use skilltree_model::{Base, History, HistoryEntry, Permission, RevisionId, SkillId};

use crate::clock::ago;
use crate::components::{
    Changes, ChangesView, Choice, Loaded, Post, Postable, Search, Select, badge, hidden, hidden_with, keyed, load,
    skill_link,
};
use crate::error::PageResult;
use crate::links::{self, parameter};
use crate::live::Follow;
use crate::pages::purge::PurgeForm;
use crate::undo::Done;
use crate::visitor::Visitor;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Address {
    id: String,
    from: Option<String>,
    to: Option<String>,
    /// The number of the entry that `to` means.
    entry: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HistoryData {
    history: History,
    from: Option<RevisionId>,
    to: RevisionId,
    /// The number of the entry that is shown.
    entry: Option<i64>,
    changes: Changes,
}

#[server(endpoint = "history_page", input = Json)]
async fn history_page(address: Address) -> PageResult<HistoryData> {
    let visit = crate::Visit::current()?;
    let history = visit.library.revisions.history(&visit.caller, &address.id.parse()?).await?;
    // The address may still name the revision that was just purged.
    let is_gone = |digits: &str| {
        let newest = history.entries.iter().find(|entry| entry.revision.starts_with(digits));
        newest.is_some_and(|entry| entry.purged)
    };
    let [from, to] = [address.from, address.to].map(|digits| digits.filter(|digits| !is_gone(digits)));
    let named = history.entries.iter().position(|entry| Some(entry.number) == address.entry && to.is_some());
    let diff = match (named, from) {
        (Some(place), None) => {
            visit.library.revisions.diff_entry(&visit.caller, &history.id, history.entries[place].number).await?
        }
        (_, from) => visit.library.revisions.diff(&visit.caller, &history.id, from.as_deref(), to.as_deref()).await?,
    };
    let place = named.or_else(|| history.entries.iter().position(|entry| entry.revision == diff.to));
    Ok(HistoryData {
        from: diff.from.clone(),
        to: diff.to.clone(),
        entry: place.map(|place| history.entries[place].number),
        changes: visit.changes(diff).await?,
        history,
    })
}

#[server(endpoint = "restore_revision")]
async fn restore_revision(id: SkillId, revision: String, base: Base) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    let restored = visit.library.revisions.restore(&visit.caller, &id, &revision, Some(base)).await?;
    leptos_axum::redirect(&links::history(&id, None), false);
    Ok(Done::saying(format!("Restored revision {} of {id}.", restored.revision.short())))
}

#[component]
pub fn HistoryPage() -> impl IntoView {
    let (path, query) = (use_params_map(), use_query_map());
    let address = move || {
        let (id, query) = (path.read().get("id").unwrap_or_default(), query.read());
        Address { id, from: parameter(&query, "from"), to: parameter(&query, "to"), entry: parameter(&query, "entry") }
    };
    let data = load(Follow::Library, address, history_page);
    view! { <Loaded data view=|data| keyed(move || [data.get()], |data| data.history.id.to_string(), page) /> }
}

fn page(data: Memo<HistoryData>) -> AnyView {
    let id = data.read_untracked().history.id.clone();
    let older = move || data.with(|data| (data.to != data.history.revision).then(|| data.to.clone()));
    let changes = Memo::new(move |_| data.read().changes.clone());
    view! {
        <Title text=format!("History of {id}") />
        <div class="skill-page">
            <div class="skill-main">
                <p class="quiet">{skill_link(&id)}</p>
                <h1>"History"</h1>
                {compare(&id, data)}
                {keyed(older, RevisionId::to_string, move |revision| remedies(data, revision.get_untracked()))}
                {move || view! { <ChangesView changes=changes.get() /> }}
            </div>
            <aside class="panel" aria-label="Revisions">
                <h2 class="visually-hidden">"Choose a revision"</h2>
                <h3>"Revisions"</h3>
                <ol class="choices">
                    {keyed(move || data.read().history.entries.clone(), |it| it.number.to_string(), move |it| entry(data, it))}
                </ol>
            </aside>
        </div>
    }
    .into_any()
}

fn compare(id: &SkillId, data: Memo<HistoryData>) -> AnyView {
    let revisions = Memo::new(move |_| {
        let choice = |it: &HistoryEntry| Choice::new(&it.revision, format!("#{} · {}", it.number, it.revision.short()));
        data.read().history.entries.iter().filter(|entry| !entry.purged).map(choice).collect::<Vec<_>>()
    });
    let older = Signal::derive(move || {
        let nothing = data.read().from.is_none().then(|| Choice::new("", "Nothing"));
        nothing.into_iter().chain(revisions.get()).collect::<Vec<_>>()
    });
    let from = Signal::derive(move || data.read().from.as_ref().map(RevisionId::to_string).unwrap_or_default());
    let to = Signal::derive(move || data.read().to.to_string());
    view! {
        <Search action=links::history(id, None) class="compare">
            <label>"From" <Select name="from" choices=older initial=from /></label>
            <label>"To" <Select name="to" choices=revisions initial=to /></label>
            <button class="button">"Compare"</button>
        </Search>
    }
    .into_any()
}

/// These act on the revision in the address and not on a row, since new entries push the rows down.
fn remedies(data: Memo<HistoryData>, revision: RevisionId) -> AnyView {
    let id = data.read_untracked().history.id.clone();
    let (fields, label) = ((hidden("id", &id), hidden("revision", &revision)), format!("Restore {}", revision.short()));
    let restoring = view! {
        <Post to=RestoreRevision::target()>
            {fields}
            {hidden_with("base", move || data.read().history.revision.to_string())}
            <button class="button primary">{label}</button>
        </Post>
    };
    view! {
        <div class="actions">
            {Visitor::get().may(Permission::Update).then_some(restoring)}
            <a class="button" href=links::skill(&format!("{id}@{}", revision.short()))>"Browse its files"</a>
        </div>
        {Visitor::get().is_owner().then(|| view! { <PurgeForm id revision /> })}
    }
    .into_any()
}

fn entry(data: Memo<HistoryData>, entry: Memo<HistoryEntry>) -> AnyView {
    let HistoryEntry { number, revision, author, at, .. } = entry.get_untracked();
    let href =
        move || entry.with(|entry| (!entry.purged).then(|| links::history_entry(&data.read().history.id, entry)));
    let state = move || match data.read().history.entries.first() {
        Some(newest) if newest.number == number => Some(badge("good", "current")),
        _ => entry.read().purged.then(|| badge("bad", "purged")),
    };
    view! {
        <li>
            <a href=href aria-current=move || (data.read().entry == Some(number)).then_some("true")>
                <strong>{move || entry.get().message}</strong>
                {state}
                <span class="quiet">{format!("#{number} · {} · {author} · ", revision.short())} {ago(at)}</span>
            </a>
        </li>
    }
    .into_any()
}
