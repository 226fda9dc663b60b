//! What other agents have on this machine, to tick.

use leptos::html::Ul;
use leptos::prelude::*;
use skilltree_model::{Error, Scan, ScannedSkill, count_of, first_sentence};
use wasm_bindgen::JsCast;

use super::data::PreviewScanned;
use super::report::Problems;
use super::ticks::tick_all;
use crate::components::{Post, Postable, Search, keyed, optional, refusal};
use crate::dom::descendants;
use crate::links;

pub fn scan_section(scan: Memo<Result<Scan, Error>>, project: Memo<Option<String>>) -> AnyView {
    let skills = move || scan.get().ok().map(|scan| scan.skills).filter(|skills| !skills.is_empty());
    let remark = move || {
        match &*scan.read() {
        Ok(scan) if scan.skills.is_empty() => {
            view! { <p class="quiet">"No skills were found in the folders of Claude, Codex, Cursor or the other agents."</p> }
                .into_any()
        }
        Ok(_) => ().into_any(),
        Err(error) => refusal(error.clone()),
    }
    };
    let problems = Memo::new(move |_| scan.read().as_ref().map(|scan| scan.problems.clone()).unwrap_or_default());
    view! {
        <section aria-label="On this machine">
            <h2>"On this machine"</h2>
            <Search action="/add" class="field-row">
                <input name="project" aria-label="Project folder" placeholder="A project's folder, to look there too" value=project />
                <button class="button">"Scan"</button>
            </Search>
            {remark}
            {optional(skills, move |skills| found(skills, project))}
            {move || view! { <Problems title="Could not be read" problems=problems.get() /> }}
        </section>
    }
    .into_any()
}

fn found(skills: Memo<Vec<ScannedSkill>>, project: Memo<Option<String>>) -> AnyView {
    let (list, new) =
        (NodeRef::<Ul>::new(), move || skills.read().iter().filter(|it| it.imported_as.is_none()).count());
    let tally = move || format!("{} found, {} not yet in the library", count_of(skills.read().len(), "skill"), new());
    let folders = move || skills.read().chunk_by(|a, b| a.folder == b.folder).map(<[_]>::to_vec).collect::<Vec<_>>();
    view! {
        <Post to=PreviewScanned::target() class="scan">
            <input type="hidden" name="project" value=project />
            <ul class="rows" tabindex="0" aria-label="Skills found" node_ref=list>{keyed(folders, |it| it[0].folder.clone(), folder)}</ul>
            <div class="field-row">
                <span class="quiet">{tally}</span>
                <button type="button" class="link needs-script" hidden=move || new() == 0 on:click=move |_| tick_all(list)>"Tick all or none"</button>
                <button class="button primary" hidden=move || new() == 0>"Preview ticked"</button>
            </div>
        </Post>
    }
    .into_any()
}

fn folder(skills: Memo<Vec<ScannedSkill>>) -> AnyView {
    let ScannedSkill { folder, agents, project, .. } = skills.read_untracked()[0].clone();
    let project = project.map(|_| view! { <span class="badge">"Only in this project"</span> });
    let key = |skill: &ScannedSkill| format!("{} {}", skill.key, skill.imported_as.is_some());
    view! {
        <li class="folder"><strong>{agents.into_iter().next()}</strong> <code class="quiet">{folder}</code> {project}</li>
        {keyed(move || skills.get(), key, |skill| row(skill.get_untracked()))}
    }
    .into_any()
}

fn row(skill: ScannedSkill) -> AnyView {
    let name = format!("{}{}", if skill.is_command { "/" } else { "" }, skill.name);
    let (is_new, summary) = (skill.imported_as.is_none(), first_sentence(&skill.description).to_owned());
    let imported =
        skill.imported_as.map(|id| view! { <a class="badge good" href=links::skill(id.as_str())>"In the library"</a> });
    view! {
        <li>
            <label class="tick" title=skill.path>
                <input type="checkbox" name=format!("ticked[{}]", skill.key) disabled=!is_new checked=is_new />
                <strong>{name}</strong>
                <span class="quiet">{summary}</span>
            </label>
            {skill.upstream.map(|address| view! { <span class="badge" title=address>"Updates from its upstream"</span> })}
            {imported}
        </li>
    }
    .into_any()
}
