//! The forms for a typed source and for an archive.

use leptos::prelude::*;
use skilltree_model::Scope;

use super::data::PreviewSource;

#[component]
pub fn SourceForm() -> impl IntoView {
    let action = ServerAction::<PreviewSource>::new();
    view! {
        <ActionForm action attr:class="way" attr:aria-label="From a path or git">
            <h2>"From a path or git"</h2>
            <p class="quiet">
                "A folder, " <code>"SKILL.md"</code> ", archive or " <code>"sources.json"</code> " on this machine, or "
                <code>"owner/repo"</code> ", a git URL or a GitHub link."
            </p>
            <div class="field-row">
                <input name="source" aria-label="Path or git address" placeholder="~/skills or owner/repo" autocomplete="off" spellcheck="false" required />
                <button class="button primary">"Preview"</button>
            </div>
            <Options can_watch=true />
        </ActionForm>
    }
    .into_any()
}

/// The file input fills the whole zone, so dropping needs no script. With one, choosing a file also sends it.
#[component]
pub fn ArchiveForm() -> impl IntoView {
    view! {
        <form class="way" aria-label="From an archive" method="post" action="/add/upload" enctype="multipart/form-data">
            <h2>"From an archive"</h2>
            <label class="drop">
                <span>"Drop a .zip or .skill file, or choose one"</span>
                <span class="sending">"Uploading…"</span>
                <input type="file" name="archive" accept=".zip,.skill" required />
            </label>
            <button class="button without-script">"Preview the archive"</button>
            <Options can_watch=false />
        </form>
    }
    .into_any()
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
