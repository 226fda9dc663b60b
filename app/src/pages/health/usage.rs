//! Gaps and use, in charts.

use leptos::prelude::*;
use skilltree_model::health::{ContextCost, Failing, Gap, LibraryUse, SkillUse};
use skilltree_model::{SkillId, count_of, grouped, shorten};

use super::data::{Address, Paged};
use super::parts::{Bar, bars, pager, why_href};
use crate::components::{empty, skill_link, with_code};

const FAILING_SHOWN: usize = 20;

pub fn charts(address: &Address, usage: LibraryUse, unused: Paged<SkillId>) -> AnyView {
    let gap = |Gap { task, count, variants }| {
        let variants =
            variants.iter().map(|variant| format!("“{}”", shorten(variant, 80))).collect::<Vec<_>>().join(" · ");
        let label = view! { <a href=why_href(&task, None)><q>{shorten(&task, 140)}</q></a> <small>{variants}</small> };
        Bar { label: label.into_any(), value: count as f64, figure: count_of(count, "time"), tone: "unsure" }
    };
    let failing = |Failing { id, failed, completed, last_failure }| Bar {
        label: view! { {skill_link(&id)} <small>{last_failure}</small> }.into_any(),
        value: failed as f64,
        figure: format!("{} of {}", grouped(failed), grouped(failed + completed)),
        tone: "bad",
    };
    let used = |SkillUse { id, uses, .. }| Bar {
        label: skill_link(&id),
        value: uses as f64,
        figure: grouped(uses),
        tone: "good",
    };
    let more_failing = usage.failing.len().checked_sub(FAILING_SHOWN).filter(|more| *more > 0);
    let more_failing =
        more_failing.map(|more| format!(" {} more failed less often.", grouped(more))).unwrap_or_default();
    let share = |label: &'static str, skills: usize, tone| Bar {
        label: label.into_any(),
        value: skills as f64,
        figure: grouped(skills),
        tone,
    };
    let shares = vec![share("Used", usage.active_skills - unused.total, "good"), share("Never used", unused.total, "")];
    let unused_about = match usage.reads_transcripts {
        true => "No handoff or report in the activity that is kept, and no use in the agents' transcripts. ",
        false => {
            "No handoff or report in the activity that is kept, and no use that Claude Code has counted. Other agents' use of installed skills shows only in their transcripts. "
        }
    };
    let ids = unused.entries.iter().map(|id| view! { <li>{skill_link(id)}</li> }).collect_view();
    view! {
        {chart(
            "Tasks that nothing fits",
            format!("Asked more than once, among the last {} routes without a match. Each may be a skill to write.", grouped(LibraryUse::ROUTES_READ)),
            usage.gaps.into_iter().map(gap).collect(),
            "No task keeps going unanswered.",
        )}
        {chart(
            "Reported as failing",
            format!("Agents' own word, not verified, in their last {} reports.{more_failing}", grouped(LibraryUse::REPORTS_READ)),
            usage.failing.into_iter().take(FAILING_SHOWN).map(failing).collect(),
            "No agent has reported a failure.",
        )}
        {chart(
            "Used most",
            "Handoffs to agents, and what they loaded by themselves.".to_owned(),
            usage.most_used.into_iter().map(used).collect(),
            "No agent has loaded a skill yet.",
        )}
        <section>
            <h2>"Never used"</h2>
            <p class="quiet">{unused_about} <a href="/health/real-use">"See real use"</a></p>
            <div class="health-card">
                {bars("Skills used and never used", usage.active_skills as f64, shares)}
                {(unused.total > 0).then(|| view! { <ul class="unused" aria-label="Never used">{ids}</ul> })}
            </div>
            {pager(address, &unused)}
        </section>
        {context_chart(usage.context)}
    }
    .into_any()
}

/// What each agent really carries. Where no agent is at hand, only what a list of the library would cost is known.
pub fn context_chart(ContextCost { listing_bytes, skilltree_bytes, agents }: ContextCost) -> AnyView {
    let bar = |label: String, detail: String, bytes: usize, tone| Bar {
        label: view! { {label} <small>{detail}</small> }.into_any(),
        value: bytes as f64,
        figure: format!("≈ {}", count_of(ContextCost::tokens(bytes), "token")),
        tone,
    };
    let in_bytes = |bytes| count_of(bytes, "byte");
    let mut bars = Vec::new();
    for (status, context) in agents.iter().filter_map(|status| Some((status, status.context?))) {
        let (name, now, without) = (status.agent.label(), context.total_bytes(), context.without_skilltree_bytes);
        let tone = if now < without {
            "good"
        } else if now > without {
            "unsure"
        } else {
            ""
        };
        bars.push(bar(
            format!("{name}: {}", status.setup.label()),
            format!("{}; {}", in_bytes(now), status.skills),
            now,
            tone,
        ));
        if now != without {
            bars.push(bar(format!("{name} without Skilltree"), in_bytes(without), without, ""));
        }
    }
    let about = if agents.is_empty() {
        bars.push(bar("Every name and description".to_owned(), in_bytes(listing_bytes), listing_bytes, ""));
        bars.push(bar("Skilltree's tools and instructions".to_owned(), in_bytes(skilltree_bytes), skilltree_bytes, ""));
        "No agent was found here, so this only compares a list of the library with Skilltree's own cost."
    } else {
        "What skills and Skilltree add to each agent's first request, estimated from its folders and settings."
    };
    let warnings = agents.iter().flat_map(|status| &status.warnings);
    view! {
        {chart("Context in every conversation", format!("{about} Tokens are estimated at four bytes each."), bars, "")}
        {warnings.map(|warning| view! { <p class="notice">{with_code(&warning.to_string())}</p> }).collect_view()}
    }
    .into_any()
}

fn chart(title: &'static str, about: String, rows: Vec<Bar>, if_empty: &'static str) -> AnyView {
    let body = match rows.iter().map(|bar| bar.value).reduce(f64::max) {
        Some(longest) => view! { <div class="health-card">{bars(title, longest, rows)}</div> }.into_any(),
        None => empty(if_empty),
    };
    view! { <section><h2>{title}</h2> <p class="quiet">{about}</p> {body}</section> }.into_any()
}
