//! Findings to review, and problems to mend.

use leptos::prelude::*;
use skilltree_model::health::REVIEW_AID;
use skilltree_model::{BrokenLink, SkillCheck, SkillId, grouped};

use super::actions::{ApproveSkill, HoldSkill};
use super::data::{Address, Counts, Paged, Reviewed};
use super::parts::{line_href, pager};
use crate::components::{Post, Postable, badge, empty, finding, hidden, keyed, message, skill_link};
use crate::links;
use crate::pages::archive::SetArchived;

/// A skill's own page lists the rest.
const LINES_IN_LIST: usize = 5;

pub fn review(address: Memo<Address>, page: Memo<Paged<Reviewed>>) -> AnyView {
    let card = |skill: Memo<Reviewed>| {
        let (id, is_held) = (skill.read_untracked().id.clone(), move || skill.read().check.held);
        let lines = move || {
            let Reviewed { id, check, .. } = &*skill.read();
            // Nobody should approve what they were not shown.
            if check.held { findings(id, check) } else { first_few(id, findings(id, check)) }
        };
        view! {
            <article class="health-card" class:held=is_held aria-label=id.to_string()>
                <header>
                    <h2>{skill_link(&id)}</h2>
                    {move || is_held().then(|| badge("bad", "Held"))}
                    <span class="quiet origin">{move || skill.read().origin.clone()}</span>
                </header>
                <ul class="health-lines">{lines}</ul>
                {approval(skill)}
            </article>
        }
        .into_any()
    };
    view! {
        <p class="quiet">{REVIEW_AID} " A serious finding in a skill from git, an archive or an agent holds it here until you approve it."</p>
        {move || (page.read().total == 0).then(|| empty("Nothing was found: no hidden text, hooks, downloads that run, or secrets."))}
        {keyed(move || page.get().entries, |skill| skill.id.to_string(), card)}
        {move || pager(&address.read(), &page.read())}
    }
    .into_any()
}

pub fn problems(address: Memo<Address>, found: Memo<(Paged<SkillCheck>, Counts)>) -> AnyView {
    let filter = move |(only, label, count): (Option<&str>, &'static str, Option<usize>)| {
        let href = links::address("/health/problems", &[("only", only)]);
        let (count, is_current) =
            (count.map(|count| format!(" {}", grouped(count))), address.read().only.as_deref() == only);
        view! { <a href=href aria-current=is_current.then_some("true")>{label} {count}</a> }
    };
    let filters = move || {
        let counts = found.read().1;
        let filters = [
            (None, "All", None),
            (Some("invalid"), "Invalid", Some(counts.invalid)),
            (Some("links"), "Broken links", Some(counts.broken)),
            (Some("unfit"), "Unfit for MCP", Some(counts.unfit)),
            (Some("advice"), "Portability", Some(counts.advised)),
        ];
        filters.map(filter).collect_view()
    };
    let card = |check: &SkillCheck| {
        let id = check.id.as_ref()?;
        Some(view! {
            <article class="health-card" aria-label=id.to_string()>
                <header>
                    <h2>{skill_link(id)}</h2>
                    {(!check.valid).then(|| badge("bad", "Invalid"))}
                    <a class="button" href=links::editor(id)>"Edit"</a>
                </header>
                <ul class="health-lines">{first_few(id, faults(id, check))}</ul>
            </article>
        })
    };
    let id = |check: &SkillCheck| check.id.as_ref().map(SkillId::to_string).unwrap_or_default();
    view! {
        <p class="quiet">
            "Skilltree routes to all of the skills below. Stricter tools may refuse them, and the MCP skills extension leaves out the unfit."
        </p>
        <nav class="segments" aria-label="Kind of problem">{filters}</nav>
        {move || (found.read().0.total == 0).then(|| empty("No skill has such a problem."))}
        {keyed(move || found.get().0.entries, id, move |check| (move || check.with(card)).into_any())}
        {move || pager(&address.read(), &found.read().0)}
    }
    .into_any()
}

/// The owner's decision about one revision: to approve a held skill, or to hold one that agents get.
pub fn approval(skill: Memo<Reviewed>) -> AnyView {
    let key = |skill: &Reviewed| format!("{} {}", skill.revision, skill.check.held);
    keyed(move || [skill.get()], key, |skill| skill.with_untracked(decision))
}

fn decision(skill: &Reviewed) -> AnyView {
    let [to_decide, to_archive] = [(); 2].map(|()| (hidden("id", &skill.id), hidden("base", &skill.revision)));
    if !skill.check.held {
        return view! {
            <footer class="approval">
                <p class="quiet">"Holding takes this skill away from agents until you approve it."</p>
                <Post to=HoldSkill::target()>{to_decide} <button class="button">"Hold"</button></Post>
            </footer>
        }
        .into_any();
    }
    view! {
        <footer class="approval">
            <p>{format!("Agents do not get this skill until you approve revision {}.", skill.revision.short())}</p>
            <Post to=ApproveSkill::target()>{to_decide} <button class="button primary">"Approve"</button></Post>
            <Post to=SetArchived::target()>
                {to_archive} {hidden("archived", true)} <button class="button">"Reject and archive"</button>
            </Post>
        </footer>
    }
    .into_any()
}

pub fn findings(id: &SkillId, check: &SkillCheck) -> Vec<AnyView> {
    check.findings.iter().map(|it| finding(it, Some(line_href(id, &it.file, it.line)))).collect()
}

/// Broken links, unfitness and advice.
pub fn faults(id: &SkillId, check: &SkillCheck) -> Vec<AnyView> {
    let broken = |BrokenLink { file, line: number, target }: &BrokenLink| {
        let link = view! { <a href=line_href(id, file, *number)><code>{format!("{file}:{number}")}</code></a> };
        let text = view! { <p>{link} " links to " <code>{target.clone()}</code> ", which the skill lacks."</p> };
        line("bad", "Broken link", text.into_any())
    };
    let said = |tone, label| move |text: &String| line(tone, label, view! { <p>{message(text)}</p> }.into_any());
    (check.broken_links.iter().map(broken))
        .chain(check.unfit.iter().map(said(if check.valid { "unsure" } else { "bad" }, "Unfit for MCP")))
        .chain(check.problems.iter().map(said("", "Portability")))
        .collect()
}

fn line(tone: &'static str, label: &'static str, text: AnyView) -> AnyView {
    view! { <li>{badge(tone, label)} <div>{text}</div></li> }.into_any()
}

fn first_few(id: &SkillId, mut lines: Vec<AnyView>) -> Vec<AnyView> {
    if lines.len() > LINES_IN_LIST + 1 {
        let more = format!("{} more on its page", grouped(lines.split_off(LINES_IN_LIST).len()));
        let href = format!("{}#health", links::skill(id.as_str()));
        lines.push(view! { <li><span></span> <a class="quiet" href=href>{more}</a></li> }.into_any());
    }
    lines
}
