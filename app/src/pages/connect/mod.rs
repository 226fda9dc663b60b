//! Configuration that connects an agent to this installation, and the keys that HTTP needs.

mod agents;

use leptos::prelude::*;
use leptos_meta::Title;
use serde::{Deserialize, Serialize};
use skilltree_model::{NewKey, Recipe};

use self::agents::Agents;
use crate::components::{Loaded, Snippet};
use crate::error::PageResult;
use crate::pages::access::Keys;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Connection {
    stdio: Vec<Recipe>,
    http: Vec<Recipe>,
    url: String,
    has_token: bool,
    uses_postgres: bool,
    new_key: Option<NewKey>,
}

#[server(endpoint = "connect_page")]
async fn connect_page() -> PageResult<Connection> {
    let crate::Visit { installation, new_key, .. } = crate::Visit::current()?;
    let url = format!("{}/mcp", installation.public_origin.as_ref().unwrap_or(&installation.origin));
    Ok(Connection {
        stdio: installation.stdio_command.as_deref().map(skilltree_library::stdio_recipes).unwrap_or_default(),
        http: skilltree_library::http_recipes(&url, new_key.as_ref().map(|new| new.key.as_str())),
        url,
        has_token: installation.has_token,
        uses_postgres: installation.uses_postgres,
        new_key,
    })
}

#[component]
pub fn ConnectPage() -> impl IntoView {
    let setup = Resource::new(|| (), |()| connect_page());
    view! {
        <Title text="Connect an agent" />
        <div class="page" data-live="activity">
            <h1>"Connect an agent"</h1>
            <p class="quiet">
                "A connected agent asks Skilltree which skill fits before it starts a task. It can read skills, route and \
                 report. To give it fewer skills, or let it change them, use a " <a href="/access">"profile"</a> "."
            </p>
            <Agents />
            <Loaded data=setup view=|setup| view! { <ByHand setup=setup.clone() /> <OverHttp setup /> }.into_any() />
            <Keys />
        </div>
    }
}

#[component]
fn ByHand(setup: Connection) -> impl IntoView {
    let postgres = setup
        .uses_postgres
        .then_some(" Either way, keep SKILL_TREE_DATABASE_URL in the data folder's .env, where the agent finds it.");
    (!setup.stdio.is_empty()).then(|| {
        view! {
            <section>
                <h2>"By hand"</h2>
                <p>"These are the entries that the command writes." {postgres}</p>
                <Recipes group="stdio" recipes=setup.stdio />
            </section>
        }
    })
}

#[component]
fn OverHttp(setup: Connection) -> impl IntoView {
    let key = match setup.new_key {
        Some(NewKey { id, key, profile }) => view! {
            // The key is in this answer only, so the page must not be loaded again.
            <div class="new-key" role="status" data-live="never">
                <p><strong>{format!("Key {id}, for the profile {profile}, is shown only this once.")}</strong> " It is filled in below. Skilltree keeps only its hash."</p>
                <Snippet text=key />
            </div>
        }
        .into_any(),
        None => {
            let text = match setup.has_token {
                true => "This server accepts its SKILL_TREE_TOKEN. Set the same variable where the agent runs, or give the agent a key of its own.",
                false => "Create a key, and it is filled in below. A key that you already have goes in SKILL_TREE_TOKEN where the agent runs.",
            };
            view! {
                <p>{text}</p>
                <form method="post" action="/connect#http">
                    <button class="button" class:primary=!setup.has_token>"Create a read-only key"</button>
                </form>
            }
            .into_any()
        }
    };
    view! {
        <section id="http">
            <h2>"Over HTTP"</h2>
            <p>"The endpoint is " <code>{setup.url}</code> ". Every request needs a bearer token."</p>
            {key}
            <Recipes group="http" recipes=setup.http />
        </section>
    }
}

#[component]
fn Recipes(group: &'static str, recipes: Vec<Recipe>) -> impl IntoView {
    let recipe = |(place, recipe): (usize, Recipe)| {
        view! {
            <details name=group open={place == 0 && group == "http"}>
                <summary>{recipe.agent.label()}</summary>
                <p class="quiet">{recipe.place}</p>
                <Snippet text=recipe.text />
            </details>
        }
    };
    view! { <div class="recipes">{recipes.into_iter().enumerate().map(recipe).collect_view()}</div> }
}
