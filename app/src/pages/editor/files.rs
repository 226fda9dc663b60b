//! The list of files: opening, adding, uploading, renaming and deleting them.

use leptos::ev;
use leptos::html::Input;
use leptos::prelude::*;
use leptos::task::spawn_local;
use skilltree_model::{BundlePath, Error, FileContent, Result, limits};
use web_sys::js_sys::Uint8Array;

use super::work::{Body, Work};
use crate::components::{keyed, refusal};

#[component]
pub fn FileList(work: RwSignal<Work>) -> impl IntoView {
    let failure = RwSignal::new(None::<Error>);
    let report = move |result: Result<()>| _ = failure.try_set(result.err());
    let rows = Memo::new(move |_| {
        work.read().files.iter().map(|file| (file.path.clone(), file.is_changed())).collect::<Vec<_>>()
    });
    let open = Memo::new(move |_| work.read().open_file().path.clone());
    let row = move |row: Memo<(BundlePath, bool)>| {
        let path = row.get_untracked().0;
        let (label, is_open) = (path.to_string(), move || *open.read() == row.read().0);
        view! {
            <li>
                <button type="button" class="link" aria-current=move || is_open().then_some("true") on:click=move |_| work.write().open(&path)>{label}</button>
                {move || row.read().1.then(|| view! { <span class="badge unsure">"unsaved"</span> })}
            </li>
        }
        .into_any()
    };
    let (new_path, new_name) = (NodeRef::<Input>::new(), NodeRef::<Input>::new());
    let typed_path = move |field: NodeRef<Input>| {
        work.read_untracked().free_path(&field.get_untracked().map(|input| input.value()).unwrap_or_default())
    };
    let add = move |event: ev::SubmitEvent| {
        event.prevent_default();
        report(typed_path(new_path).map(|path| {
            work.write().put(path, Body::text(String::new()));
            event_target::<web_sys::HtmlFormElement>(&event).reset();
        }));
    };
    let rename = move |event: ev::SubmitEvent| {
        event.prevent_default();
        report(typed_path(new_name).map(|path| work.write().open_file_mut().path = path));
    };
    let upload = move |event: ev::Event| {
        let input = event_target::<web_sys::HtmlInputElement>(&event);
        let chosen: Vec<_> =
            input.files().iter().flat_map(|list| (0..list.length()).filter_map(|at| list.get(at))).collect();
        input.set_value("");
        spawn_local(async move { report(upload_all(work, chosen).await) });
    };
    view! {
        <h3>"Files"</h3>
        <ul class="files">{keyed(move || rows.get(), |row| row.0.to_string(), row)}</ul>
        <form class="inline" on:submit=add>
            <input node_ref=new_path required aria-label="Path of a new file" placeholder="references/guide.md" />
            <button class="button">"Add"</button>
            <label class="button">"Upload" <input type="file" multiple class="visually-hidden" on:change=upload /></label>
        </form>
        <section hidden=move || open.read().is_instructions()>
            <h3>"The open file"</h3>
            <form class="inline" on:submit=rename>
                <input node_ref=new_name required aria-label="Path of the open file" prop:value=move || open.get().to_string() />
                <button class="button">"Rename"</button>
                <button type="button" class="button bad" on:click=move |_| work.write().delete_open_file()>"Delete"</button>
            </form>
            <label class="check">
                <input type="checkbox" prop:checked=move || work.read().open_file().executable
                    on:change=move |event| work.write().open_file_mut().executable = event_target_checked(&event) />
                "Executable"
            </label>
        </section>
        {move || failure.get().map(refusal)}
    }
}

/// The files go beside the open one, and replace those of the same name there.
async fn upload_all(work: RwSignal<Work>, files: Vec<web_sys::File>) -> Result<()> {
    let beside = work.read_untracked().open_file().path.clone();
    for file in files {
        let name = file.name();
        if file.size() > limits::FILE_BYTES as f64 {
            return Err(Error::too_large(format!("`{name}`"), "128 MiB"));
        }
        let path = beside.resolve(&name).map_or_else(|| name.parse(), Ok)?;
        let is_typed =
            |other: &super::work::WorkFile| other.path == path && other.typed().is_some() && other.is_edited();
        if work.read_untracked().files.iter().any(is_typed) {
            return Err(Error::invalid(
                format!("`{path}` has text that is not saved"),
                "save it before you upload over it",
            ));
        }
        let unreadable = |_| Error::invalid(format!("the browser cannot read `{name}`"), "choose it again");
        let bytes = Uint8Array::new(&file.array_buffer().await.map_err(unreadable)?).to_vec();
        // The editor may have been left meanwhile.
        if work.try_update(|work| work.put(path, Body::Uploaded(FileContent::base64(&bytes)))).is_none() {
            break;
        }
    }
    Ok(())
}
