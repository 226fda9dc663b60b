//! Past prompts for which an agent never loaded a fitting skill.

use leptos::prelude::*;
use skilltree_model::{MissedPrompt, MissedPrompts, ProgressStage, count_of, grouped, percent, shorten};

use super::data::{Search, SearchPrompts, TeachPrompt, TestPrompt};
use super::progress;
use crate::clock::ago;
use crate::components::{Post, Postable, hidden, keyed, refusal, skill_link, when};

const PROMPTS_SHOWN: usize = 30;
/// A longer prompt is folded.
const PROMPT_CHARS: usize = 240;

pub fn section(search: Memo<Search>) -> AnyView {
    let prompts = Memo::new(move |_| match search.get() {
        Search::Done(Ok(missed)) => missed.prompts.into_iter().take(PROMPTS_SHOWN).collect(),
        _ => Vec::new(),
    });
    let start = move || {
        let label = move || if *search.read() == Search::NotStarted { "Search my prompts" } else { "Search again" };
        view! { <Post to=SearchPrompts::target()><button class="button">{label}</button></Post> }.into_any()
    };
    let list = move || {
        let rows = keyed(move || prompts.get(), |it: &MissedPrompt| format!("{} {}", it.id, it.skill_id), row);
        view! { <ul class="health-card use-rows" aria-label="Missed prompts">{rows}</ul> }.into_any()
    };
    let about = format!(
        "Your last {} prompts are put to the local router. A prompt is saved only if you pick it.",
        grouped(MissedPrompts::MOST_SEARCHED)
    );
    view! {
        <section>
            <h2>"Prompts that missed a skill"</h2>
            <p class="quiet">{about}</p>
            {move || state(&search.read())}
            {when(move || !prompts.read().is_empty(), list)}
            {when(move || !matches!(*search.read(), Search::Running(_)), start)}
        </section>
    }
    .into_any()
}

fn state(search: &Search) -> AnyView {
    match search {
        Search::NotStarted => ().into_any(),
        Search::Running(it) if it.stage == ProgressStage::Routing.as_str() => progress("Routing prompts", it, ""),
        Search::Running(it) if it.stage == ProgressStage::Searching.as_str() => progress("Finding prompts", it, ""),
        Search::Running(it) => progress("Reading transcripts", it, " MB"),
        Search::Done(Err(error)) => refusal(error.clone()),
        Search::Done(Ok(missed)) => {
            let cut = (missed.prompts.len() > PROMPTS_SHOWN).then(|| format!(" These are the newest {PROMPTS_SHOWN}."));
            view! { <p role="status">{missed.summary()} {cut}</p> }.into_any()
        }
    }
}

fn row(missed: Memo<MissedPrompt>) -> AnyView {
    let MissedPrompt { id, prompt, skill_id, .. } = missed.get_untracked();
    let start = shorten(&prompt, PROMPT_CHARS);
    let text = match start == prompt {
        true => view! { <p><q>{prompt}</q></p> }.into_any(),
        false => view! { <details><summary><q>{start}</q></summary> <p>{prompt}</p></details> }.into_any(),
    };
    let facts = move || {
        let MissedPrompt { agent, at, times, skill_id, confidence, .. } = &*missed.read();
        let times = if *times > 1 { format!(", {}", count_of(*times, "time")) } else { String::new() };
        view! { {skill_link(skill_id)} {format!(" fits ({}) · {}{times} · ", percent(*confidence), agent.label())} {ago(*at)} }
    };
    let fields = || vec![hidden("prompt", &id), hidden("skill", &skill_id)];
    let test = |should: bool, label: &'static str, title: &'static str| {
        let fields = fields();
        view! { <Post to=TestPrompt::target()>{fields} {hidden("should", should)} <button class="button" title=title>{label}</button></Post> }.into_any()
    };
    let tests = [
        test(true, "Trigger test", "Keep checking that this prompt goes to this skill"),
        test(false, "Wrong skill", "Add a trigger test that this prompt should not go to this skill"),
    ];
    let fields = fields();
    view! {
        <li>
            <div>{text} <p class="quiet">{facts}</p></div>
            <Post to=TeachPrompt::target()>{fields} <button class="button" title="Send this prompt, and prompts like it, to this skill">"Example task"</button></Post>
            {tests}
        </li>
    }
    .into_any()
}
