//! How routing is set up, what it was taught, and who is signed in.

use leptos::prelude::*;
use leptos_meta::Title;
use serde::{Deserialize, Serialize};
use skilltree_model::{ExampleTask, JevSetup, MeaningSetup, count_of, grouped};

use crate::components::{ExampleTasks, FormError, Loaded};
use crate::error::PageResult;
use crate::live::Live;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SettingsData {
    meaning: MeaningSetup,
    jev: JevSetup,
    examples: Vec<ExampleTask>,
    is_demo: bool,
}

#[server(endpoint = "settings_page")]
async fn settings_page() -> PageResult<SettingsData> {
    let crate::Visit { library, caller, installation, .. } = crate::Visit::current()?;
    Ok(SettingsData {
        meaning: library.meaning_setup(&caller).await?,
        jev: library.jev_setup(&caller).await?,
        examples: library.teaching(&caller, None).await?.example_tasks,
        is_demo: installation.is_demo,
    })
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
    let live = Live::get();
    let (save, forget) = (ServerAction::<SaveProvider>::new(), ServerAction::<ForgetProvider>::new());
    live.check_after(move || save.version().get() + forget.version().get());
    let data = Resource::new(move || live.skills.get(), |_| settings_page());
    let page = move |SettingsData { meaning, jev, examples, is_demo }| {
        let sign_in = (!is_demo).then(|| {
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
        view! {
            <div class="page">
                <h1>"Settings"</h1>
                <LocalRouter setup=meaning />
                <Jev setup=jev save forget />
                <section>
                    <h2>"Example tasks"</h2>
                    <p>"“Wrong?” on a route adds one. The same task, and tasks like it, then go to that skill." {none_yet}</p>
                    <ExampleTasks examples name_skills=true />
                </section>
                {sign_in}
            </div>
        }
        .into_any()
    };
    view! {
        <Title text="Settings" />
        <Loaded data view=page />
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
fn Jev(setup: JevSetup, save: ServerAction<SaveProvider>, forget: ServerAction<ForgetProvider>) -> impl IntoView {
    let key_input = NodeRef::<leptos::html::Input>::new();
    Effect::new(move || {
        if let (Some(Ok(())), Some(input)) = (save.value().get(), key_input.get()) {
            input.set_value("");
        }
    });
    let (tone, state, detail) = match setup.state {
        Ok(target) => ("badge good", "On", format!("Tasks and skills' descriptions are sent to {target}.")),
        Err(reason) => ("badge", "Off", format!("Jev is unavailable: {reason}.")),
    };
    let saved = setup.saved_provider;
    let option = |name: &String| view! { <option selected=Some(name) == saved.as_ref()>{name.clone()}</option> };
    let options = setup.providers.iter().map(option).collect_view();
    let form = (!setup.providers.is_empty()).then(|| {
        view! {
            <ActionForm action=save attr:class="provider">
                <label>"Provider" <select name="provider">{options}</select></label>
                <label>"Key" <input type="password" name="key" autocomplete="off" node_ref=key_input /></label>
                <button class="button primary">"Save"</button>
            </ActionForm>
            <FormError result=save.value() />
            <p class="quiet">"The key is stored encrypted and never shown again. A local server needs none. The environment's settings outrank these."</p>
        }
    });
    let remove = saved.map(|provider| {
        view! {
            <ActionForm action=forget>
                <button class="button">{format!("Remove the saved {provider} settings")}</button>
            </ActionForm>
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
