//! Overlapping skills side by side, with the ways to resolve them.

use leptos::prelude::*;
use skilltree_model::health::{Overlap, OverlapKind};
use skilltree_model::{SkillId, SkillState, count_of, shorten};

use super::actions::KeepBothSkills;
use super::data::{Address, Paged, Side};
use super::parts::{pager, why_href};
use crate::components::{Changes, ChangesView, Post, Postable, badge, empty, hidden, keyed, message, skill_link, when};
use crate::links;
use crate::pages::archive::ArchiveButton;
use crate::pages::teaching::{ExampleForm, NotesForm};

const DESCRIPTION_CHARS: usize = 420;

type Pair = (Overlap, [Side; 2]);

/// `found` also has the pairs of which both were kept.
pub fn pairs(address: Memo<Address>, found: Memo<(Paged<Pair>, Vec<[SkillId; 2]>)>) -> AnyView {
    let kept = move || {
        let row = |pair: Memo<[SkillId; 2]>| {
            let pair = pair.get_untracked();
            view! { <li><div>{skill_link(&pair[0])} " and " {skill_link(&pair[1])}</div> {keep_both(&pair, false)}</li> }.into_any()
        };
        view! {
            <details class="kept">
                <summary>{move || format!("{} that you chose to keep", count_of(found.read().1.len(), "pair"))}</summary>
                <ul class="entries">{keyed(move || found.read().1.clone(), name_of, row)}</ul>
            </details>
        }
        .into_any()
    };
    view! {
        <p class="quiet">"When two skills claim a task, agents get a question instead of an answer. Archive one, tell them apart, or keep both."</p>
        {move || (found.read().0.total == 0).then(|| empty("No two skills overlap."))}
        {keyed(move || found.get().0.entries, |pair| name_of(&pair.0.skills), pair)}
        {move || pager(&address.read(), &found.read().0)}
        {when(move || !found.read().1.is_empty(), kept)}
    }
    .into_any()
}

pub fn comparison(compared: Memo<([Side; 2], Changes)>) -> AnyView {
    let ids = move || compared.read().0.each_ref().map(|side| side.skill.id.clone());
    let legend = move || {
        let [first, second] = ids();
        format!("Lines with − are only in {first}, and lines with + only in {second}.")
    };
    view! {
        <article class="health-card">
            <header><h2>{move || name_of(&ids())}</h2> <a class="button" href="/health/overlap">"All pairs"</a></header>
            {sides(Signal::derive(move || compared.read().0.clone()), None)}
        </article>
        <section>
            <h2>"What differs"</h2>
            <p class="quiet">{legend}</p>
            {move || view! { <ChangesView changes=compared.read().1.clone() /> }}
        </section>
    }
    .into_any()
}

pub fn comparison_href(first: &SkillId, second: &SkillId) -> String {
    links::address("/health/overlap", &[("skill", Some(first.as_str())), ("with", Some(second.as_str()))])
}

fn name_of([first, second]: &[SkillId; 2]) -> String {
    format!("{first} and {second}")
}

fn pair(pair: Memo<Pair>) -> AnyView {
    let Overlap { skills, tasks, .. } = pair.get_untracked().0;
    let kind = move || {
        let kind = pair.read().0.kind;
        badge(if kind == OverlapKind::Alike { "" } else { "unsure" }, kind.label())
    };
    let contested = move || {
        let task =
            |task: &String| view! { <li><q>{shorten(task, 200)}</q> " " <a href=why_href(task, None)>"Why?"</a></li> };
        let tasks: Vec<_> = pair.read().0.tasks.iter().map(task).collect();
        (!tasks.is_empty()).then(|| view! { <ul class="contested" aria-label="Contested tasks">{tasks}</ul> })
    };
    view! {
        <article class="health-card" aria-label=name_of(&skills)>
            <header>
                <h2>{kind}</h2>
                <span class="quiet origin">{move || message(&pair.read().0.in_words())}</span>
                <a class="button" href=comparison_href(&skills[0], &skills[1])>"Compare files"</a>
                {keep_both(&skills, true)}
            </header>
            {contested}
            {sides(Signal::derive(move || pair.read().1.clone()), tasks.into_iter().next())}
        </article>
    }
    .into_any()
}

/// `contested` is a task that both claim.
fn sides(sides: Signal<[Side; 2]>, contested: Option<String>) -> AnyView {
    let side = move |side: Memo<Side>| {
        let id = side.read_untracked().skill.id.clone();
        let (skill, notes) = (Memo::new(move |_| side.get().skill), Memo::new(move |_| side.get().notes));
        view! {
            <div role="group" aria-label=id.to_string()>
                {move || particulars(side.get())}
                <div class="remedies">
                    <ArchiveButton skill workflows=Signal::derive(move || side.get().workflows) />
                    <details>
                        <summary class="button">"Tell it apart"</summary>
                        <NotesForm id=id.clone() notes />
                        <ExampleForm id=id.clone() task=contested.clone() />
                    </details>
                </div>
            </div>
        }
        .into_any()
    };
    view! { <div class="side-by-side">{keyed(move || sides.get(), |side| side.skill.id.to_string(), side)}</div> }
        .into_any()
}

fn particulars(Side { skill, origin, updated_at, files, lines, notes, .. }: Side) -> AnyView {
    let facts = [
        skill.version.as_ref().map(|version| format!("Version {version}")),
        Some(count_of(lines, "line")),
        Some(count_of(files, "file")),
        Some(format!("changed {}", crate::clock::Clock::get().day_of(updated_at))),
    ];
    view! {
        <h3>{skill_link(&skill.id)} " " {(skill.state != SkillState::Active).then(|| badge("unsure", skill.state))}</h3>
        <p>{shorten(&skill.description, DESCRIPTION_CHARS)}</p>
        {(!notes.is_empty()).then(|| view! { <p class="notes">{notes}</p> })}
        <p class="quiet particulars">{facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")} <br /> {origin}</p>
    }
    .into_any()
}

fn keep_both([first, second]: &[SkillId; 2], kept: bool) -> AnyView {
    let fields = [hidden("first", first), hidden("second", second), hidden("kept", kept)];
    view! {
        <Post to=KeepBothSkills::target()>{fields} <button class="button">{if kept { "Keep both" } else { "List again" }}</button></Post>
    }
    .into_any()
}
