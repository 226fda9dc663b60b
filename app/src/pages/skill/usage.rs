//! A skill's use: on each recent day, by each agent, and as agents reported it for each revision.

use leptos::prelude::*;
use skilltree_model::{AgentUse, DayOfUse, RevisionReports, SkillId, UseOfSkill, count_of, grouped};

use crate::clock::ago;
use crate::links;

const HEIGHT: usize = 44;
const DAY_WIDTH: usize = 10;
const AGENTS_SHOWN: usize = 8;
const REVISIONS_SHOWN: usize = 8;

pub fn chart(UseOfSkill { usage, days, revisions }: &UseOfSkill) -> AnyView {
    view! {
        <section>
            <h3>{format!("Use in {}", count_of(days.len(), "day"))}</h3>
            {bars(days)}
            {(!usage.agents.is_empty()).then(|| by_agent(&usage.agents))}
        </section>
        {(!revisions.is_empty()).then(|| by_revision(&usage.id, revisions))}
    }
    .into_any()
}

fn bars(days: &[DayOfUse]) -> AnyView {
    let in_words = |routes, loads| format!("{} and {}", count_of(routes, "route"), count_of(loads, "use"));
    let total = in_words(days.iter().map(|day| day.routes).sum(), days.iter().map(loads).sum());
    let most = days.iter().map(|day| day.routes + loads(day)).max().unwrap_or(0);
    if most == 0 {
        return view! { <p class="quiet">"No task was routed here, and no agent is known to have loaded it."</p> }
            .into_any();
    }
    let bar = |(place, day): (usize, &DayOfUse)| {
        let scaled = |count: usize| (count * (HEIGHT - 2)).div_ceil(most);
        let part = |class: &'static str, height: usize| {
            view! { <rect class=class x=place * DAY_WIDTH y=HEIGHT - height width=DAY_WIDTH - 2 height=height /> }
        };
        view! {
            <g>
                <title>{format!("{} (UTC): {}", day.start.strftime("%-d %b"), in_words(day.routes, loads(day)))}</title>
                {[part("routes", scaled(day.routes + loads(day)) + 1), part("handoffs", scaled(loads(day)))]}
            </g>
        }
    };
    view! {
        <svg class="usage" role="img" aria-label=format!("Use on each day, at most {most}") viewBox=format!("0 0 {} {HEIGHT}", days.len() * DAY_WIDTH - 2) preserveAspectRatio="none">
            {days.iter().enumerate().map(bar).collect_view()}
        </svg>
        <p class="usage-axis quiet"><span>{days.first().map(|day| day.start.strftime("%-d %b").to_string())}</span> <span>{total}</span> <span>"Today"</span></p>
    }
    .into_any()
}

fn loads(day: &DayOfUse) -> usize {
    day.handoffs + day.native
}

fn by_agent(agents: &[AgentUse]) -> AnyView {
    let row = |it: &AgentUse| {
        let split = format!("{} and {}", count_of(it.native, "native use"), count_of(it.handoffs, "handoff"));
        view! { <tr><th scope="row">{it.label().to_owned()}</th> <td title=split>{grouped(it.uses())}</td> <td>{it.last_used.map(ago)}</td></tr> }
    };
    let rows = agents.iter().take(AGENTS_SHOWN).map(row).collect_view();
    table("Use by agent", &["Agent", "All uses", "Last used"], rows.into_any())
}

fn by_revision(id: &SkillId, revisions: &[RevisionReports]) -> AnyView {
    let row = |it: &RevisionReports| {
        let name = format!("#{}{}", it.number, if it.is_current { ", current" } else { "" });
        let completed = format!("{} ({}%)", grouped(it.completed), it.percent_completed());
        view! {
            <tr>
                <th scope="row"><a href=links::history(id, Some(&it.revision))>{name}</a></th>
                <td>{completed}</td>
                <td>{grouped(it.failed)}</td>
            </tr>
        }
    };
    let rows = revisions.iter().take(REVISIONS_SHOWN).map(row).collect_view();
    view! {
        <section>
            <h3>"Reports by revision"</h3>
            {table("Reports by revision", &["Revision", "Completed", "Failed"], rows.into_any())}
            <p class="quiet">"Agents' own word, not verified."</p>
        </section>
    }
    .into_any()
}

fn table(label: &'static str, columns: &[&'static str], rows: AnyView) -> AnyView {
    let headings = columns.iter().map(|name| view! { <th scope="col">{*name}</th> }).collect_view();
    view! { <table class="use-table" aria-label=label><thead><tr>{headings}</tr></thead> <tbody>{rows}</tbody></table> }
        .into_any()
}
