//! Which skills each agent really used, and what follows from that.

mod data;
mod prompts;

use leptos::prelude::*;
use skilltree_model::{
    Availability, SkillUsage, TRANSCRIPT_TERMS, TranscriptsRead, UnknownSkill, UseAdvice, count_of, grouped,
};

pub use self::data::RealUse;
#[cfg(feature = "ssr")]
pub use self::data::load;
use self::data::{AllowTranscripts, ForgetTranscripts};
use super::data::{Address, Progress};
use super::parts::{Bar, bars, pager};
use crate::clock::ago;
use crate::components::{Post, Postable, empty, hidden, keyed, optional, skill_link, when};
use crate::demo::Demo;
use crate::pages::table::ChangeSkills;

const ADVICE_SHOWN: usize = 20;
const UNKNOWN_SHOWN: usize = 10;
const FORGETTING: &str = "Erase all that was read from transcripts? Counts from transcripts that the agents have deleted cannot be read again.";

pub fn section(address: Memo<Address>, data: Memo<RealUse>) -> AnyView {
    let (transcripts, is_demo) = (move || data.read().usage.transcripts.clone(), Demo::is_on());
    let advice = move || Some(data.read().usage.advice.clone()).filter(|advice| !advice.is_empty());
    let search = move || data.with(|data| data.usage.transcripts.as_ref().map(|_| data.search.clone()));
    view! {
        {when(move || transcripts().is_none(), move || consent(is_demo))}
        {move || data.read().reading.as_ref().map(|it| progress("Reading transcripts", it, " MB"))}
        {move || used(&address.read(), &data.read())}
        {optional(search, prompts::section)}
        {optional(advice, advice_list)}
        {optional(transcripts, sources)}
    }
    .into_any()
}

fn consent(is_demo: bool) -> AnyView {
    let action = match is_demo {
        true => view! { <p class="quiet">"The demo reads none of this machine's files."</p> }.into_any(),
        false => view! { <Post to=AllowTranscripts::target()><button class="button primary">"Read transcripts"</button></Post> }.into_any(),
    };
    view! {
        <article class="health-card" aria-label="Consent">
            <h2>"See what your agents really use"</h2>
            <p>"Agents load installed skills without Skilltree, and only their transcripts tell of it."</p>
            <p>"If you allow it, " {TRANSCRIPT_TERMS} " You can take this back at any time."</p>
            {action}
        </article>
    }
    .into_any()
}

fn progress(doing: &str, Progress { done, total, .. }: &Progress, unit: &str) -> AnyView {
    let text = match total {
        0 => format!("{doing}…"),
        _ => format!("{doing}: {} of {}{unit}", grouped(*done), grouped(*total)),
    };
    view! {
        <div class="surveying">
            <p>{text} <span class="lacks-script">" Reload to look again."</span></p>
            <progress aria-label="Progress" max=*total.max(&1) value=(*total > 0).then_some(*done)></progress>
        </div>
    }
    .into_any()
}

fn used(address: &Address, RealUse { usage, used, unused, .. }: &RealUse) -> AnyView {
    let bar = |skill: &SkillUsage| {
        let agents: Vec<_> = skill.agents.iter().map(|it| format!("{} {}", it.label(), grouped(it.uses()))).collect();
        let last = skill.last_used.map(|at| (" · last used ", ago(at)));
        let label = view! { {skill_link(&skill.id)} <small>{agents.join(", ")} {last}</small> }.into_any();
        Bar { label, value: skill.uses as f64, figure: grouped(skill.uses), tone: "good" }
    };
    let about = match usage.transcripts {
        Some(_) => "What agents loaded by themselves, and what Skilltree handed over.",
        None => "What Skilltree handed over, and what Claude Code's own counters say.",
    };
    let body = match used.entries.first() {
        None => empty("No use of any skill is known yet."),
        Some(most) => {
            let chart = bars("Skills used", most.uses as f64, used.entries.iter().map(bar).collect());
            view! { <div class="health-card">{chart}</div> }.into_any()
        }
    };
    let unused = (*unused > 0).then(|| {
        view! { " " <a href="/skills?only=unused">{format!("{} with no known use", count_of(*unused, "skill"))}</a> }
    });
    view! {
        <section>
            <h2>"Skills used"</h2>
            <p class="quiet">{about} {unused}</p>
            {body}
            {pager(address, used)}
            {unknown(&usage.not_in_library)}
        </section>
    }
    .into_any()
}

fn unknown(skills: &[UnknownSkill]) -> Option<AnyView> {
    let mut named: Vec<_> = skills.iter().take(UNKNOWN_SHOWN).map(|it| format!("{} ({})", it.name, it.uses)).collect();
    named.extend((skills.len() > UNKNOWN_SHOWN).then(|| format!("and {} more", grouped(skills.len() - UNKNOWN_SHOWN))));
    let text = format!("Used, but not in the library: {}. ", named.join(", "));
    (!skills.is_empty()).then(|| view! { <p class="quiet">{text} <a href="/add">"Add skills"</a></p> }.into_any())
}

fn advice_list(advice: Memo<Vec<UseAdvice>>) -> AnyView {
    let row = |advice: Memo<UseAdvice>| {
        let UseAdvice { id, agent, make, .. } = advice.get_untracked();
        let (change, verb, state) = match make {
            Availability::Installed => ("install", "Install", "on demand"),
            Availability::OnDemand => ("on-demand", "Put on demand", "installed"),
        };
        let name = format!("{verb}: {id} for {}", agent.label());
        view! {
            <li>
                <div>
                    <p>{skill_link(&id)}</p>
                    <p class="quiet">{move || format!("It is {state} for {}, and was {}.", agent.label(), advice.read().reason)}</p>
                </div>
                <Post to=ChangeSkills::target()>
                    {[hidden("change", change), hidden("selected", id), hidden("agent", agent)]}
                    <button class="button" aria-label=name>{verb}</button>
                </Post>
            </li>
        }
        .into_any()
    };
    let shown = move || advice.get().into_iter().take(ADVICE_SHOWN);
    let more = move || advice.read().len().checked_sub(ADVICE_SHOWN).filter(|more| *more > 0);
    view! {
        <section>
            <h2>"Install, or put on demand"</h2>
            <p class="quiet">
                "An installed skill is always in the agent's list, and costs context in every conversation."
                {move || more().map(|more| format!(" {} more follow these.", grouped(more)))}
            </p>
            <ul class="health-card use-rows" aria-label="Advice">{keyed(shown, |it| format!("{} {} {}", it.id, it.agent, it.make), row)}</ul>
        </section>
    }
    .into_any()
}

fn sources(transcripts: Memo<Vec<TranscriptsRead>>) -> AnyView {
    let source = |read: TranscriptsRead| {
        let since = read.since.map(|since| format!(", since {}", since.strftime("%-d %b %Y"))).unwrap_or_default();
        let unreadable = (read.unreadable > 0).then(|| format!("; {} could not be read", grouped(read.unreadable)));
        let text = format!("{}{since}{}", count_of(read.files, "file"), unreadable.unwrap_or_default());
        view! { <dt>{read.agent.label()}</dt> <dd>{text}</dd> }
    };
    view! {
        <section>
            <h2>"Transcripts"</h2>
            <p class="quiet">{TRANSCRIPT_TERMS}</p>
            <div class="health-card">
                <dl class="facts transcripts">{move || transcripts.get().into_iter().map(source).collect_view()}</dl>
                <Post to=ForgetTranscripts::target() confirm=FORGETTING.to_owned()>
                    <button class="button">"Stop reading and forget"</button>
                </Post>
            </div>
        </section>
    }
    .into_any()
}
