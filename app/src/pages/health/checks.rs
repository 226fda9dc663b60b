//! Findings to review, and problems to mend.

use leptos::prelude::*;
use skilltree_model::health::{Finding, REVIEW_AID};
use skilltree_model::{BrokenLink, SkillCheck, SkillId, grouped};

use super::actions::{ApproveSkill, HoldSkill};
use super::data::{Address, Counts, Paged, Reviewed};
use super::parts::{badge, empty, hidden, line_link, pager, skill_link, with_code};
use crate::components::sentence;
use crate::links;
use crate::pages::archive::SetArchived;

/// A skill's own page lists the rest.
const LINES_IN_LIST: usize = 5;

pub fn review(address: &Address, page: Paged<Reviewed>) -> AnyView {
    let pager = pager(address, &page);
    let card = |skill: Reviewed| {
        let lines = skill.check.findings.iter().map(|it| finding(&skill.id, it)).collect();
        // Nobody should approve what they were not shown.
        let lines = if skill.check.held { lines } else { first_few(&skill.id, lines) };
        view! {
            <article class="health-card" class:held=skill.check.held aria-label=skill.id.to_string()>
                <header>
                    <h2>{skill_link(&skill.id)}</h2>
                    {skill.check.held.then(|| badge("bad", "Held"))}
                    <span class="quiet origin">{skill.origin.clone()}</span>
                </header>
                <ul class="health-lines">{lines}</ul>
                {approval(&skill)}
            </article>
        }
    };
    view! {
        <p class="quiet">{REVIEW_AID} " A serious finding in a skill from git, an archive or an agent holds it here until you approve it."</p>
        {(page.total == 0).then(|| empty("Nothing was found: no hidden text, hooks, downloads that run, or secrets."))}
        {page.entries.into_iter().map(card).collect_view()}
        {pager}
    }
    .into_any()
}

pub fn problems(address: &Address, page: Paged<SkillCheck>, counts: Counts) -> AnyView {
    let pager = pager(address, &page);
    let filter = |(only, label, count): (Option<&str>, &'static str, Option<usize>)| {
        let href = links::address("/health/problems", &[("only", only)]);
        let count = count.map(|count| format!(" {}", grouped(count)));
        view! { <a href=href aria-current=(address.only.as_deref() == only).then_some("true")>{label} {count}</a> }
    };
    let filters = [
        (None, "All", None),
        (Some("invalid"), "Invalid", Some(counts.invalid)),
        (Some("links"), "Broken links", Some(counts.broken)),
        (Some("unfit"), "Unfit for MCP", Some(counts.unfit)),
        (Some("advice"), "Portability", Some(counts.advised)),
    ];
    let card = |check: SkillCheck| {
        let id = check.id.as_ref()?;
        Some(view! {
            <article class="health-card" aria-label=id.to_string()>
                <header>
                    <h2>{skill_link(id)}</h2>
                    {(!check.valid).then(|| badge("bad", "Invalid"))}
                    <a class="button" href=links::editor(id) rel="external">"Edit"</a>
                </header>
                <ul class="health-lines">{first_few(id, faults(id, &check))}</ul>
            </article>
        })
    };
    view! {
        <p class="quiet">
            "Skilltree routes to all of these. Stricter tools may refuse them, and the MCP skills extension leaves out the unfit."
        </p>
        <nav class="segments" aria-label="Kind of problem">{filters.map(filter).collect_view()}</nav>
        {(page.total == 0).then(|| empty("No skill has such a problem."))}
        {page.entries.into_iter().filter_map(card).collect_view()}
        {pager}
    }
    .into_any()
}

/// The owner's decision: to approve a held skill, or to hold one that agents get.
pub fn approval(skill: &Reviewed) -> AnyView {
    let fields = || [hidden("id", &skill.id), hidden("base", &skill.revision)].collect_view();
    let (to_decide, to_archive) = (fields(), fields());
    if !skill.check.held {
        return view! {
            <footer class="approval">
                <p class="quiet">"Holding takes this skill away from agents until you approve it."</p>
                <ActionForm action={ServerAction::<HoldSkill>::new()}>
                    {to_decide} <button class="button">"Hold"</button>
                </ActionForm>
            </footer>
        }
        .into_any();
    }
    view! {
        <footer class="approval">
            <p>{format!("Agents do not get this skill until you approve revision {}.", skill.revision.short())}</p>
            <ActionForm action={ServerAction::<ApproveSkill>::new()}>
                {to_decide} <button class="button primary">"Approve"</button>
            </ActionForm>
            <ActionForm action={ServerAction::<SetArchived>::new()}>
                {to_archive} {hidden("archived", true)} <button class="button">"Reject and archive"</button>
            </ActionForm>
        </footer>
    }
    .into_any()
}

pub fn finding(id: &SkillId, finding: &Finding) -> AnyView {
    let (tone, severity) = if finding.is_serious() { ("bad", "Serious") } else { ("unsure", "Minor") };
    let text = view! {
        <p><strong>{finding.kind.label()}</strong> " " {line_link(id, &finding.file, finding.line)}</p>
        <p>{sentence(&finding.message)}</p>
        <pre><code>{finding.excerpt.clone()}</code></pre>
    };
    line(tone, severity, text.into_any())
}

/// Broken links, unfitness and advice.
pub fn faults(id: &SkillId, check: &SkillCheck) -> Vec<AnyView> {
    let broken = |BrokenLink { file, line: number, target }: &BrokenLink| {
        let text = view! { <p>{line_link(id, file, *number)} " links to " <code>{target.clone()}</code> ", which the skill lacks."</p> };
        line("bad", "Broken link", text.into_any())
    };
    let said = |tone, label| {
        move |text: &String| line(tone, label, view! { <p class="sentence">{with_code(text)}</p> }.into_any())
    };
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
