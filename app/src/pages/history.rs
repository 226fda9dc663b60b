//! A skill's revisions: comparing any two, restoring one, and purging one.

use jiff::Timestamp;
use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use leptos_meta::Title;
use leptos_router::hooks::{use_params_map, use_query_map};
use skilltree_model::{Base, History, HistoryEntry, RevisionId, SkillId};

use crate::components::{DiffView, Post, ago};
use crate::error::PageResult;
use crate::links::{self, parameter};
use crate::pages::purge::PurgeForm;
use crate::served::awaited;

#[server(endpoint = "restore_revision")]
async fn restore_revision(id: SkillId, revision: String, base: Base) -> PageResult<()> {
    let visit = crate::Visit::current()?;
    visit.library.restore(&visit.caller, &id, &revision, Some(base)).await?;
    leptos_axum::redirect(&links::history(&id, None), false);
    Ok(())
}

#[component]
pub fn HistoryPage() -> impl IntoView {
    let (path, query) = (use_params_map().get_untracked(), use_query_map().get_untracked());
    awaited(async move {
        let crate::Visit { library, caller, .. } = crate::Visit::current()?;
        let history = library.history(&caller, &path.get("id").unwrap_or_default().parse()?).await?;
        // The address may still name the revision that was just purged.
        let is_gone = |digits: &str| {
            let newest = history.entries.iter().find(|entry| entry.revision.starts_with(digits));
            newest.is_some_and(|entry| entry.purged)
        };
        let [from, to] = ["from", "to"].map(|end| parameter::<String>(&query, end).filter(|digits| !is_gone(digits)));
        let diff = library.diff(&caller, &history.id, from.as_deref(), to.as_deref()).await?;
        let now = Timestamp::now();
        let (id, is_current) = (history.id.clone(), diff.to == history.revision);
        let changes = (!is_current).then(|| view! { <Changes history=history.clone() revision=diff.to.clone() /> });
        Ok(view! {
            <Title text=format!("History of {id}") />
            <div class="skill-page">
                <div class="skill-main">
                    <p class="quiet"><a href=links::skill(id.as_str())>{id.to_string()}</a></p>
                    <h1>"History"</h1>
                    <Compare entries=history.entries.clone() from=diff.from to=diff.to.clone() />
                    {changes}
                    <DiffView files=diff.files />
                </div>
                <Entries history shown=diff.to now />
            </div>
        }
        .into_any())
    })
}

#[component]
fn Compare(entries: Vec<HistoryEntry>, from: Option<RevisionId>, to: RevisionId) -> impl IntoView {
    let options = |chosen: Option<&RevisionId>| {
        let place = entries.iter().position(|entry| Some(&entry.revision) == chosen);
        let option = |(at, entry): (usize, &HistoryEntry)| {
            let (is_chosen, label) = (Some(at) == place, format!("#{} · {}", entry.number, entry.revision.short()));
            view! { <option value=entry.revision.to_string() selected=is_chosen disabled=entry.purged>{label}</option> }
        };
        entries.iter().enumerate().map(option).collect::<Vec<_>>()
    };
    let (older, newer) = (options(from.as_ref()), options(Some(&to)));
    let nothing = from.is_none().then(|| view! { <option value="">"Nothing"</option> });
    view! {
        <form class="compare">
            <label>"From" <select name="from">{nothing} {older}</select></label>
            <label>"To" <select name="to">{newer}</select></label>
            <button class="button">"Compare"</button>
        </form>
    }
}

/// These act on the revision in the address and not on a row, since new entries push the rows down.
#[component]
fn Changes(history: History, revision: RevisionId) -> impl IntoView {
    let (id, restored) = (history.id.to_string(), revision.clone());
    let files = links::skill(&format!("{id}@{}", revision.short()));
    view! {
        <div class="actions">
            <Post to=RestoreRevision::PATH>
                <input type="hidden" name="id" value=id />
                <input type="hidden" name="revision" value=restored.to_string() />
                <input type="hidden" name="base" value=history.revision.to_string() />
                <button class="button primary">{format!("Restore {}", restored.short())}</button>
            </Post>
            <a class="button" href=files>"Browse its files"</a>
        </div>
        <PurgeForm id=history.id revision />
    }
}

#[component]
fn Entries(history: History, shown: RevisionId, now: Timestamp) -> impl IntoView {
    let shown = history.entries.iter().position(|entry| entry.revision == shown);
    let entry = |(place, entry): (usize, HistoryEntry)| {
        let href = (!entry.purged).then(|| links::history(&history.id, Some(&entry.revision)));
        let badge =
            (place == 0).then_some(("badge good", "current")).or(entry.purged.then_some(("badge bad", "purged")));
        view! {
            <li>
                <a href=href aria-current=(Some(place) == shown).then_some("true")>
                    <strong>{entry.message}</strong>
                    {badge.map(|(class, text)| view! { <span class=class>{text}</span> })}
                    <span class="quiet" title=format!("{:.0}", entry.at)>
                        {format!("#{} · {} · {} · {}", entry.number, entry.revision.short(), entry.author, ago(entry.at, now))}
                    </span>
                </a>
            </li>
        }
    };
    view! {
        <aside class="panel" aria-label="Revisions">
            <h3>"Revisions"</h3>
            <ol class="choices">{history.entries.clone().into_iter().enumerate().map(entry).collect_view()}</ol>
        </aside>
    }
}
