//! What the router has learned from agents' use, and the buttons that make it forget.

use leptos::prelude::*;
use skilltree_model::{Lesson, count_of, shorten};

use super::{Post, Postable, hidden, keyed, skill_link, when};
use crate::error::PageResult;
use crate::undo::Done;

/// The list stays short enough to draw; `skilltree teach list` has them all.
const MOST_SHOWN: usize = 100;

#[server(endpoint = "forget_lesson")]
async fn forget_lesson(id: String) -> PageResult<Done> {
    crate::Visit::current()?.owner()?.tuning.forget_lessons(Some(&id)).await?;
    Ok(Done::saying("Forgot that lesson."))
}

#[server(endpoint = "forget_all_lessons")]
async fn forget_all_lessons() -> PageResult<Done> {
    let count = crate::Visit::current()?.owner()?.tuning.forget_lessons(None).await?;
    Ok(Done::saying(format!("Forgot {}.", count_of(count, "lesson"))))
}

#[component]
pub fn Lessons(lessons: Memo<Vec<Lesson>>) -> impl IntoView {
    let row = |lesson: Memo<Lesson>| {
        let Lesson { id, skill_id, task, agent, .. } = lesson.get_untracked();
        let task = shorten(&task, 200);
        let label = format!("Forget “{task}”");
        view! {
            <li>
                <span><q>{task}</q> " → " {skill_link(&skill_id)} <span class="quiet">{format!(" for {agent}")}</span></span>
                <Post to=ForgetLesson::target()>{hidden("id", id)} <button class="link" aria-label=label>"Forget"</button></Post>
            </li>
        }
        .into_any()
    };
    let rows = keyed(move || lessons.get().into_iter().rev().take(MOST_SHOWN), |lesson| lesson.id.clone(), row);
    let count = move || match lessons.read().len() {
        0 => " There are none yet.".to_owned(),
        1..=MOST_SHOWN => String::new(),
        count => format!(" These are the newest {MOST_SHOWN} of {}.", count_of(count, "lesson")),
    };
    let forget_all = || {
        view! {
            <Post to=ForgetAllLessons::target() confirm="Forget every lesson? This cannot be undone.".to_owned()>
                <button class="button">"Forget all lessons"</button>
            </Post>
        }
        .into_any()
    };
    view! {
        <section id="lessons">
            <h2>"Lessons from use"</h2>
            <p>"When a route is unsure, and the agent loads a candidate and reports success, similar tasks lean towards that skill. A lesson counts only for the same key or folder, and never overturns a match." {count}</p>
            <ul class="example-tasks" aria-label="Lessons">{rows}</ul>
            {when(move || !lessons.read().is_empty(), forget_all)}
        </section>
    }
    .into_any()
}
