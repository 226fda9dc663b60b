//! The forms for a typed source and for an archive.

use gloo_net::http::Request;
use leptos::ev::SubmitEvent;
use leptos::form::form_data_from_event;
use leptos::html::Form;
use leptos::prelude::*;
use leptos::task::spawn_local;
use skilltree_model::{ImportJob, Scope};
use web_sys::FormData;

use super::data::PreviewSource;
use crate::components::{Actions, Post, Postable};
use crate::error::{PageError, PageResult};
use crate::navigation::Navigation;

const UPLOAD_PATH: &str = "/add/upload";

#[component]
pub fn SourceForm() -> impl IntoView {
    view! {
        <Post to=PreviewSource::target() class="way" label="From a path or an address">
            <h2>"From a path or an address"</h2>
            <p class="quiet">
                "A folder, " <code>"SKILL.md"</code> ", archive or " <code>"sources.json"</code> " on this machine, or "
                <code>"owner/repo"</code> ", a git URL, or a link to a folder, an archive or a site."
            </p>
            <div class="field-row">
                <input name="source" aria-label="Path or address" placeholder="~/skills or owner/repo" autocomplete="off" spellcheck="false" required />
                <button class="button primary">"Preview"</button>
            </div>
            <Options can_watch=true />
        </Post>
    }
    .into_any()
}

/// The file input fills the whole zone, so dropping needs no script. With one, choosing a file also sends it.
#[component]
pub fn ArchiveForm() -> impl IntoView {
    let (form, actions, navigation) = (NodeRef::<Form>::new(), Actions::get(), Navigation::get());
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let Ok(fields) = form_data_from_event(&event) else { return };
        actions.tell(None);
        spawn_local(async move {
            let answer = upload(fields).await;
            // The reader may have gone to another page meanwhile.
            let Some(form) = form.try_get_untracked().flatten() else { return };
            form.reset();
            match answer {
                Ok(job) => navigation.go(&ImportJob::page(&job)),
                Err(error) => actions.tell(Some(Err(error))),
            }
        });
    };
    view! {
        <form class="way" aria-label="From an archive" method="post" action=UPLOAD_PATH enctype="multipart/form-data" node_ref=form on:submit=submit>
            <h2>"From an archive"</h2>
            <label class="drop">
                <span>"Drop a .zip or .skill file, or choose one"</span>
                <span class="sending">"Uploading…"</span>
                <input type="file" name="archive" accept=".zip,.skill" required on:change=move |_| _ = form.get_untracked().map(|form| form.request_submit()) />
            </label>
            <button class="button without-script">"Preview the archive"</button>
            <Options can_watch=false />
        </form>
    }
    .into_any()
}

/// Gives the id of the preview. It is no server function, so that the server can write the archive to disk as it arrives.
async fn upload(fields: FormData) -> PageResult<String> {
    let sending = async {
        let response = Request::post(UPLOAD_PATH).header("accept", "application/json").body(fields)?.send().await?;
        response.text().await
    };
    let answer = sending.await.ok().and_then(|text| serde_json::from_str(&text).ok());
    answer.unwrap_or_else(|| Err(PageError::unreachable()))
}

#[component]
fn Options(can_watch: bool) -> impl IntoView {
    let scope = |scope: &Scope| view! { <option value=scope.as_str()>{scope.label()}</option> };
    let tick = |name: &'static str, text: &'static str| view! { <label class="tick"><input type="checkbox" name=name /> {text}</label> };
    view! {
        <details class="options">
            <summary>"Options"</summary>
            <label>
                "Scope"
                <select name="options[scope]">
                    <option value="">"As each skill declares"</option>
                    {Scope::ALL.iter().map(scope).collect_view()}
                </select>
            </label>
            <label>"Project" <input name="options[project]" placeholder="Every folder" autocomplete="off" /></label>
            {can_watch.then(|| tick("options[watch]", "Watch it, and import each saved change"))}
            {tick("options[replace]", "Replace skills of the same name")}
            {tick("options[strict]", "Import nothing if there is any problem")}
        </details>
    }
    .into_any()
}
