//! Overlapping skills side by side, with the ways to resolve them.

use leptos::prelude::*;
use skilltree_model::health::{Overlap, OverlapKind};
use skilltree_model::{Diff, SkillId, SkillState, count_of, shorten};

use super::actions::{AddExampleTask, KeepBothSkills, SaveRoutingNotes};
use super::data::{Address, Paged, Side};
use super::parts::{badge, empty, hidden, pager, skill_link, why_href};
use crate::components::{DiffView, sentence};
use crate::links;
use crate::pages::archive::ArchiveButton;

const DESCRIPTION_CHARS: usize = 420;

pub fn pairs(address: &Address, page: Paged<(Overlap, [Side; 2])>, kept: Vec<[SkillId; 2]>) -> AnyView {
    let pager = pager(address, &page);
    let kept = (!kept.is_empty()).then(|| {
        let summary = format!("{} that you chose to keep", count_of(kept.len(), "pair"));
        let row = |pair: &[SkillId; 2]| {
            view! { <li><div>{skill_link(&pair[0])} " and " {skill_link(&pair[1])}</div> {keep_both(pair, false)}</li> }
        };
        view! { <details class="kept"><summary>{summary}</summary> <ul class="entries">{kept.iter().map(row).collect_view()}</ul></details> }
    });
    view! {
        <p class="quiet">"When two skills claim a task, agents get a question instead of an answer. Archive one, tell them apart, or keep both."</p>
        {(page.total == 0).then(|| empty("No two skills overlap."))}
        {page.entries.into_iter().map(pair).collect_view()}
        {pager}
        {kept}
    }
    .into_any()
}

pub fn comparison(sides: Box<[Side; 2]>, diff: Diff) -> AnyView {
    let [first, second] = [0, 1].map(|side| sides[side].skill.id.clone());
    view! {
        <article class="health-card">
            <header><h2>{format!("{first} and {second}")}</h2> <a class="button" href="/health/overlap">"All pairs"</a></header>
            <div class="side-by-side">{(*sides).map(|it| side(it, None)).collect_view()}</div>
        </article>
        <section>
            <h2>"What differs"</h2>
            <p class="quiet">{format!("Lines with − are only in {first}, and lines with + only in {second}.")}</p>
            <DiffView files=diff.files />
        </section>
    }
    .into_any()
}

pub fn comparison_href(first: &SkillId, second: &SkillId) -> String {
    links::address("/health/overlap", &[("skill", Some(first.as_str())), ("with", Some(second.as_str()))])
}

fn pair((overlap, sides): (Overlap, [Side; 2])) -> AnyView {
    let [first, second] = &overlap.skills;
    let tone = if overlap.kind == OverlapKind::Alike { "" } else { "unsure" };
    let task =
        |task: &String| view! { <li><q>{shorten(task, 200)}</q> " " <a href=why_href(task, None)>"Why?"</a></li> };
    let tasks = (!overlap.tasks.is_empty())
        .then(|| view! { <ul class="contested" aria-label="Contested tasks">{overlap.tasks.iter().map(task).collect_view()}</ul> });
    view! {
        <article class="health-card" aria-label=format!("{first} and {second}")>
            <header>
                <h2>{badge(tone, overlap.kind.label())}</h2>
                <span class="quiet origin">{sentence(&overlap.in_words())}</span>
                <a class="button" href=comparison_href(first, second)>"Compare files"</a>
                {keep_both(&overlap.skills, true)}
            </header>
            {tasks}
            <div class="side-by-side">{sides.map(|it| side(it, overlap.tasks.first())).collect_view()}</div>
        </article>
    }
    .into_any()
}

fn side(Side { skill, origin, updated_at, files, lines, notes }: Side, contested: Option<&String>) -> AnyView {
    let facts = [
        skill.version.as_ref().map(|version| format!("Version {version}")),
        Some(count_of(lines, "line")),
        Some(count_of(files, "file")),
        Some(format!("changed {:.10}", updated_at.to_string())),
    ];
    let id = skill.id.clone();
    let (for_notes, for_task, task) = (hidden("id", &id), hidden("id", &id), contested.cloned());
    let (notes_label, task_label) = (format!("Routing notes of {id}"), format!("A task for {id}"));
    let shown_notes = (!notes.is_empty()).then(|| view! { <p class="notes">{notes.clone()}</p> });
    view! {
        <div role="group" aria-label=id.to_string()>
            <h3>{skill_link(&id)} " " {(skill.state != SkillState::Active).then(|| badge("unsure", skill.state))}</h3>
            <p>{shorten(&skill.description, DESCRIPTION_CHARS)}</p>
            {shown_notes}
            <p class="quiet particulars">{facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")} <br /> {origin}</p>
            <div class="remedies">
                <ArchiveButton skill action={ServerAction::new()} />
                <details>
                    <summary class="button">"Tell it apart"</summary>
                    <ActionForm action={ServerAction::<SaveRoutingNotes>::new()}>
                        {for_notes}
                        <textarea name="notes" rows="2" aria-label=notes_label placeholder="When to use this one">{notes}</textarea>
                        <button class="button">"Save notes"</button>
                    </ActionForm>
                    <ActionForm action={ServerAction::<AddExampleTask>::new()}>
                        {for_task}
                        <input name="task" value=task aria-label=task_label placeholder="A task that belongs to this one" required />
                        <button class="button">"Teach task"</button>
                    </ActionForm>
                </details>
            </div>
        </div>
    }
    .into_any()
}

fn keep_both([first, second]: &[SkillId; 2], kept: bool) -> AnyView {
    let fields = [hidden("first", first), hidden("second", second), hidden("kept", kept)].collect_view();
    view! {
        <ActionForm action={ServerAction::<KeepBothSkills>::new()}>
            {fields} <button class="button">{if kept { "Keep both" } else { "List again" }}</button>
        </ActionForm>
    }
    .into_any()
}
