//! The open file: its text, its preview, and the problems of the instructions.

use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use skilltree_model::{FileInfo, SkillId, SkillRef, SpecProblem};

use super::data::{check_instructions, file_text, preview, review_texts};
use super::work::{Body, Work};
use crate::components::{finding, message, refusal};
use crate::error::{PageError, PageResult};

/// A pause in typing.
const PAUSE: Duration = Duration::from_millis(250);

/// `skill` and `stored` are the base revision and its files.
#[component]
pub fn Pane(work: RwSignal<Work>, skill: Option<SkillRef>, stored: Vec<FileInfo>) -> impl IntoView {
    let (skill, stored) = (StoredValue::new(skill), StoredValue::new(stored));
    let path = Memo::new(move |_| work.read().open_file().path.clone());
    let (html, failure) = (RwSignal::new(None::<String>), RwSignal::new(None::<PageError>));

    Effect::new(move || {
        path.track();
        html.set(None);
        let file = work.read_untracked().open_file().clone();
        let (Body::Unread, Some(original), Some(skill)) = (file.body, file.stored, skill.get_value()) else { return };
        spawn_local(async move {
            let text = file_text(skill, original.path.clone()).await;
            failure.try_set(text.clone().err());
            work.try_update(|work| {
                let mut unread = work.files.iter_mut().filter(|file| file.body == Body::Unread);
                if let (Some(file), Ok(text)) = (unread.find(|file| file.stored.as_ref() == Some(&original)), text) {
                    file.body = text.map_or(Body::Opaque, Body::text);
                }
            });
        });
    });
    let typed = move || work.read().open_file().typed().unwrap_or_default().to_owned();
    let show_preview = move |_| {
        let (text, shown) = (untrack(typed), path.get_untracked());
        let skill = skill.get_value().map(|skill| skill.to_string()).unwrap_or_default();
        spawn_local(async move {
            let rendered = preview(text, shown.clone(), skill, stored.get_value()).await;
            failure.try_set(rendered.clone().err());
            html.try_set(rendered.ok().filter(|_| path.try_get_untracked() == Some(shown)));
        });
    };
    let on_input = move |event| {
        if let Body::Text { typed, .. } = &mut work.write().open_file_mut().body {
            *typed = event_target_value(&event);
        }
    };
    let stand_in = Memo::new(move |_| match work.read().open_file().body {
        Body::Text { .. } => None,
        Body::Unread => Some("Loading…"),
        Body::Opaque => {
            Some("This file is not text, or is too long to edit here. Upload one of the same name to replace it.")
        }
        Body::Uploaded(_) => Some("Uploaded. It is stored byte for byte when you save."),
    });
    let is_previewing = move || html.read().is_some();
    view! {
        <article class="file">
            <header>
                <code>{move || path.get().to_string()}</code>
                <div class="segments" role="group" aria-label="View" hidden=move || !path.read().is_markdown() || stand_in.get().is_some()>
                    <button type="button" aria-pressed=move || (!is_previewing()).to_string() on:click=move |_| html.set(None)>"Write"</button>
                    <button type="button" aria-pressed=move || is_previewing().to_string() on:click=show_preview>"Preview"</button>
                </div>
            </header>
            <textarea aria-label="Text of the file" spellcheck="false" hidden=move || is_previewing() || stand_in.get().is_some()
                prop:value=typed on:input=on_input></textarea>
            {move || html.get().map(|html| view! { <div class="prose" inner_html=html></div> })}
            {move || stand_in.get().map(|text| view! { <p class="message quiet">{text}</p> })}
        </article>
        {move || failure.get().map(refusal)}
    }
}

#[component]
pub fn Problems(work: RwSignal<Work>, id: Option<SkillId>) -> impl IntoView {
    let instructions = Memo::new(move |_| work.read().files[0].typed().map(str::to_owned));
    let (problems, id) = (RwSignal::new(None::<PageResult<Vec<SpecProblem>>>), StoredValue::new(id));
    Effect::new(move || {
        let Some(text) = instructions.get() else { return problems.set(None) };
        let check = async move {
            // A later keystroke has a check of its own, and a slow answer must not replace that one's.
            let is_latest = || instructions.try_with_untracked(|latest| latest.as_ref() == Some(&text)) == Some(true);
            if is_latest() {
                let answer = check_instructions(text.clone(), id.get_value()).await;
                if is_latest() {
                    problems.set(Some(answer));
                }
            }
        };
        let _ = set_timeout(move || spawn_local(check), PAUSE);
    });
    let problem = |problem: SpecProblem| {
        view! { <li class:bad=problem.is_fatal>{message(&problem.message)}</li> }
    };
    let list = move || {
        problems.get().map(|answer| match answer {
            Ok(problems) if problems.is_empty() => {
                view! { <p class="fine">"SKILL.md meets the specification."</p> }.into_any()
            }
            Ok(problems) => {
                view! { <ul class="spec-problems">{problems.into_iter().map(problem).collect_view()}</ul> }.into_any()
            }
            Err(error) => view! { <p class="quiet">{message(&format!("not checked: {error}"))}</p> }.into_any(),
        })
    };
    view! { <section aria-label="Problems" aria-live="polite"><h3>"Problems"</h3> {list}</section> }
}

/// What is serious in any file that has been opened, such as a token that was pasted.
pub fn findings(work: RwSignal<Work>) -> AnyView {
    let texts = Memo::new(move |_| {
        work.read()
            .files
            .iter()
            .filter_map(|file| Some((file.path.clone(), file.typed()?.to_owned())))
            .collect::<Vec<_>>()
    });
    let found = RwSignal::new(Vec::new());
    Effect::new(move || {
        let asked = texts.get();
        // The list of problems says so if the server does not answer.
        let review = async move {
            if let Ok(findings) = review_texts(asked.clone()).await
                && texts.try_get_untracked() == Some(asked)
            {
                found.set(findings);
            }
        };
        let pause = set_timeout(move || spawn_local(review), PAUSE).ok();
        on_cleanup(move || _ = pause.inspect(TimeoutHandle::clear));
    });
    let lines = move || found.read().iter().map(|it| finding(it, None)).collect_view();
    view! {
        <section class="health-card held" aria-label="Serious findings" hidden=move || found.read().is_empty()>
            <ul class="health-lines" aria-live="polite">{lines}</ul>
        </section>
    }
    .into_any()
}
