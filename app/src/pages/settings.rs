//! How routing is set up, what it was taught, how long the activity is kept, and who is signed in.

use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use leptos_meta::Title;
use skilltree_model::{JevSetup, MeaningSetup, Retention, count_of, grouped};

use crate::components::{ExampleTasks, Post};
use crate::error::PageResult;
use crate::served::awaited;

/// With no days, for ever.
#[server(endpoint = "set_retention")]
async fn set_retention(#[server(default)] days: String) -> PageResult<String> {
    let visit = crate::Visit::current()?;
    let retention = if days.trim().is_empty() { Retention::default() } else { days.parse()? };
    let expired = visit.library.set_retention(&visit.caller, retention).await?;
    Ok(format!("Activity is kept {retention}. {} expired.", count_of(expired, "event")))
}

#[server(endpoint = "clear_all_task_text")]
async fn clear_all_task_text() -> PageResult<String> {
    let visit = crate::Visit::current()?;
    let cleared = visit.library.clear_task_text(&visit.caller, skilltree_library::Clearing::Everything).await?;
    Ok(cleared.to_string())
}

#[server(endpoint = "save_provider")]
async fn save_provider(provider: String, #[server(default)] key: String) -> PageResult<()> {
    let visit = crate::Visit::current()?;
    Ok(visit.library.save_provider(&visit.caller, &provider, key.into()).await?)
}

#[server(endpoint = "forget_provider")]
async fn forget_provider() -> PageResult<()> {
    let visit = crate::Visit::current()?;
    Ok(visit.library.forget_provider(&visit.caller).await?)
}

#[component]
pub fn SettingsPage() -> impl IntoView {
    awaited(async {
        let crate::Visit { library, caller, installation, .. } = crate::Visit::current()?;
        let (meaning, jev) = (library.meaning_setup(&caller).await?, library.jev_setup(&caller).await?);
        let examples = library.teaching(&caller, None).await?.example_tasks;
        let retention = library.retention(&caller).await?;
        let sign_in = (!installation.is_demo).then(|| {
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
        let none_yet = examples.is_empty().then_some(" There are none yet.");
        Ok(view! {
            <Title text="Settings" />
            <div class="page settings">
                <h1>"Settings"</h1>
                <p class="quiet">"To choose which skills each agent gets and what it may do, see " <a href="/access">"profiles and keys"</a> "."</p>
                <LocalRouter setup=meaning />
                <Jev setup=jev />
                <section>
                    <h2>"Example tasks"</h2>
                    <p>"“Wrong?” on a route adds one. The same task, and tasks like it, then go to that skill." {none_yet}</p>
                    <ExampleTasks examples name_skills=true />
                </section>
                <ActivitySettings retention />
                {sign_in}
            </div>
        }
        .into_any())
    })
}

#[component]
fn ActivitySettings(retention: Retention) -> impl IntoView {
    view! {
        <section id="activity">
            <h2>"Activity " <span class="badge">{format!("Kept {retention}")}</span></h2>
            <p>"Events older than this are deleted for good, at once and from then on. Leave it empty to keep them all."</p>
            <Post to=SetRetention::PATH class="inline-form">
                <label>"Days to keep" <input type="number" name="days" min="1" max="36500" placeholder="For ever" value=retention.days /></label>
                <button class="button">"Set expiry"</button>
            </Post>
            <details class="danger">
                <summary>"Clear all task text"</summary>
                <Post to=ClearAllTaskText::PATH>
                    <p>"This erases every recorded task, agent's summary and script argument. The events and their decisions stay. Example tasks and trigger tests with the same text are removed, and so is the input of runs. Automatic backups that hold the text are replaced, and those that you made yourself keep it."</p>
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
            <p>{detail}</p>
        </section>
    }
}

#[component]
fn Jev(setup: JevSetup) -> impl IntoView {
    let (tone, state, detail) = match setup.state {
        Ok(target) => ("badge good", "On", format!("Tasks and skills' descriptions are sent to {target}.")),
        Err(reason) => ("badge", "Off", format!("Jev is unavailable: {reason}.")),
    };
    let saved = setup.saved_provider;
    let option = |name: &String| view! { <option selected=Some(name) == saved.as_ref()>{name.clone()}</option> };
    let options = setup.providers.iter().map(option).collect_view();
    let form = (!setup.providers.is_empty()).then(|| {
        view! {
            <Post to=SaveProvider::PATH class="provider">
                <label>"Provider" <select name="provider">{options}</select></label>
                <label>"Key" <input type="password" name="key" autocomplete="off" /></label>
                <button class="button primary">"Save"</button>
            </Post>
            <p class="quiet">"The key is stored encrypted and never shown again. A local server needs none. The environment's settings outrank these."</p>
        }
    });
    let remove = saved.map(|provider| {
        view! {
            <Post to=ForgetProvider::PATH>
                <button class="button">{format!("Remove the saved {provider} settings")}</button>
            </Post>
        }
    });
    view! {
        <section>
            <h2>"Jev " <span class=tone>{state}</span></h2>
            <p>"TypeSafe's decision model can make the choice at each level in place of the local router. " {detail}</p>
            {form}
            {remove}
        </section>
    }
}
