//! How routing is set up, what it was taught, how long the activity is kept, and who is signed in.

use leptos::prelude::*;
use leptos_meta::Title;
use serde::{Deserialize, Serialize};
use skilltree_model::{ExampleTask, JevReport, JevSetup, Lesson, MeaningSetup, Retention, count_of, grouped};

use crate::components::{
    Choice, Confirm, ExampleTasks, Lessons, Loaded, Post, Postable, Select, badge, load, optional, when, with_code,
};
use crate::demo::Demo;
use crate::error::PageResult;
use crate::live::Follow;
use crate::undo::Done;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SettingsData {
    meaning: MeaningSetup,
    jev: JevSetup,
    examples: Vec<ExampleTask>,
    lessons: Vec<Lesson>,
    retention: Retention,
}

#[server(endpoint = "settings_page")]
async fn settings_page() -> PageResult<SettingsData> {
    let visit = crate::Visit::current()?;
    let teaching = visit.owner()?.tuning.teaching(None).await?;
    Ok(SettingsData {
        meaning: visit.owner()?.embedding.meaning_setup().await?,
        jev: visit.owner()?.providers.jev_setup().await?,
        examples: teaching.example_tasks,
        lessons: teaching.lessons,
        retention: visit.owner()?.activity_log.retention().await?,
    })
}

/// With no days, for ever.
#[server(endpoint = "set_retention")]
async fn set_retention(#[server(default)] days: String) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    let retention = if days.trim().is_empty() { Retention::default() } else { days.parse()? };
    let expired = visit.owner()?.activity_log.set_retention(retention).await?;
    Ok(Done::saying(format!("Activity is kept {retention}. {} expired.", count_of(expired, "event"))))
}

#[server(endpoint = "clear_all_task_text")]
async fn clear_all_task_text() -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    let cleared = visit.owner()?.activity_log.clear_task_text(skilltree_library::Clearing::Everything).await?;
    Ok(Done::saying(cleared.to_string()))
}

#[server(endpoint = "save_provider")]
async fn save_provider(provider: String, #[server(default)] key: String) -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    visit.owner()?.providers.save_provider(&provider, key.into()).await?;
    Ok(Done::saying(format!("Saved the {provider} settings.")))
}

#[server(endpoint = "test_provider")]
async fn test_provider() -> PageResult<Done> {
    let model = crate::Visit::current()?.owner()?.providers.test_provider().await?;
    Ok(Done::saying(format!("Jev works: {model} answered.")))
}

#[server(endpoint = "forget_provider")]
async fn forget_provider() -> PageResult<Done> {
    let visit = crate::Visit::current()?;
    visit.owner()?.providers.forget_provider().await?;
    Ok(Done::saying("Removed the saved Jev settings."))
}

#[component]
pub fn SettingsPage() -> impl IntoView {
    view! { <Loaded data=load(Follow::Activity, || (), |()| settings_page()) view=page /> }
}

fn page(data: Memo<SettingsData>) -> AnyView {
    let examples = Memo::new(move |_| data.read().examples.clone());
    let sign_in = (!Demo::is_on()).then(|| {
            view! {
                <section>
                    <h2>"Sign-in"</h2>
                    <p>"Ends every browser's session and voids unused links. Agents' keys and a saved Jev key keep working."</p>
                    <form method="post" action="/sign-out-everywhere">
                        <button class="button">"End all sessions"</button>
                    </form>
                </section>
            }
        });
    let none_yet = move || examples.read().is_empty().then_some(" There are none yet.");
    view! {
        <Title text="Settings" />
            <div class="page settings">
                <h1>"Settings"</h1>
                <p class="quiet">"To choose which skills each agent gets and what it may do, see " <a href="/access">"profiles and keys"</a> "."</p>
                {move || view! { <LocalRouter setup=data.read().meaning.clone() /> }}
                <Jev setup=Memo::new(move |_| data.read().jev.clone()) />
                <section>
                    <h2>"Example tasks"</h2>
                    <p>"“Wrong?” on a route adds one. The same task, and tasks like it, then go to that skill." {none_yet}</p>
                    <ExampleTasks examples name_skills=true />
                </section>
                <Lessons lessons=Memo::new(move |_| data.read().lessons.clone()) />
                <ActivitySettings retention=Memo::new(move |_| data.read().retention) />
                {sign_in}
            </div>
        }
        .into_any()
}

#[component]
fn ActivitySettings(retention: Memo<Retention>) -> impl IntoView {
    let question = |days: &str| {
        let age = count_of(days.trim().parse().ok()?, "day");
        Some(format!("Delete every event that is more than {age} old, now and from now on? This cannot be undone."))
    };
    view! {
        <section id="activity">
            <h2>"Activity " <span class="badge">{move || format!("Kept {}", retention.get())}</span></h2>
            <p>"Events older than this are deleted for good, at once and from then on. Leave it empty to keep them all."</p>
            <Post to=SetRetention::target() confirm=Confirm::by_field("days", question).always() class="inline-form">
                <label>"Days to keep" <input type="number" name="days" min="1" max="36500" placeholder="For ever" value=move || retention.get().days /></label>
                <button class="button">"Set expiry"</button>
            </Post>
            <details class="danger">
                <summary>"Clear all task text"</summary>
                <Post to=ClearAllTaskText::target()>
                    <p>"This erases every recorded task, agent's summary and script argument. The events and their decisions stay. Example tasks and trigger tests with the same text are removed, and so are the lessons from use and the input of runs. Automatic backups that hold the text are replaced, and those that you made yourself keep it."</p>
                    <button class="button bad">"Clear it for good"</button>
                </Post>
            </details>
        </section>
    }
}

#[component]
fn LocalRouter(setup: MeaningSetup) -> impl IntoView {
    let (tone, state, detail) = match setup.obstacle {
        Some(obstacle) => ("badge unsure", "Words alone", format!("Meaning is not used, because {obstacle}.")),
        None => {
            let counts = format!("{} of {}", grouped(setup.embedded), count_of(setup.skills, "skill"));
            (
                "badge good",
                "Words and meaning",
                format!("The embedding model runs on this machine, and has read {counts} whole."),
            )
        }
    };
    view! {
        <section>
            <h2>"Local router " <span class=tone>{state}</span></h2>
            <p>{with_code(&detail)}</p>
        </section>
    }
}

#[component]
fn Jev(setup: Memo<JevSetup>) -> impl IntoView {
    let state = move || match &*setup.read() {
        JevSetup { state: Err(_), .. } => badge("", "Off"),
        JevSetup { failure: Some(_), .. } => badge("bad", "Failing"),
        _ => badge("good", "On"),
    };
    let failure = move || {
        let text = format!("The latest request failed, so the local router decides: {}.", setup.get().failure?);
        Some(view! { <p class="callout unsure">{with_code(&text)}</p> })
    };
    let environment = move || {
        let names: Vec<_> = setup.read().from_environment.iter().map(|name| format!("`{name}`")).collect();
        let text =
            format!("The server's environment sets {}, and that outranks what is saved here.", names.join(" and "));
        (!names.is_empty()).then(|| view! { <p class="callout">{with_code(&text)}</p> })
    };
    let test =
        || view! { <Post to=TestProvider::target()><button class="button">"Test Jev"</button></Post> }.into_any();
    let detail = move || match &setup.read().state {
        Ok(target) => with_code(&format!("Tasks and skills' descriptions are sent to {target}.")),
        Err(reason) if reason == JevReport::NOT_SET_UP => with_code("It is not set up."),
        Err(reason) => with_code(&format!("Jev is unavailable: {reason}.")),
    };
    let saved = move || setup.read().saved_provider.clone();
    let form = move || {
        let choices: Vec<Choice> =
            setup.read_untracked().providers.iter().map(|name| Choice::new(name, name)).collect();
        view! {
            <Post to=SaveProvider::target() class="provider">
                <label>"Provider" <Select name="provider" choices initial=Signal::derive(move || saved().unwrap_or_default()) /></label>
                <label>"Key" <input type="password" name="key" autocomplete="off" /></label>
                <button class="button primary">"Save"</button>
            </Post>
            <p class="quiet">"The key is stored encrypted and never shown again. A local server needs none."</p>
        }
        .into_any()
    };
    let remove = |provider: Memo<String>| {
        view! {
            <Post to=ForgetProvider::target() confirm="Remove the saved Jev settings? The key cannot be brought back.".to_owned()>
                <button class="button">{move || format!("Remove the saved {} settings", provider.get())}</button>
            </Post>
        }
        .into_any()
    };
    view! {
        <section>
            <h2>"Jev " {state}</h2>
            <p>"TypeSafe's decision model can make the choice at each level in place of the local router. " {detail}</p>
            {failure}
            {environment}
            {when(move || !setup.read().providers.is_empty(), form)}
            <div class="actions">{when(move || setup.read().state.is_ok(), test)} {optional(saved, remove)}</div>
        </section>
    }
}
