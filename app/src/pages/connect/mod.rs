//! The Agents page: each agent's state and set-up, the configuration to paste by hand, and the keys that HTTP needs.

mod agents;
mod context;
mod copies;
mod others;
mod plan;

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_query_map;
use serde::{Deserialize, Serialize};
use skilltree_model::{DEMO_PROFILE, NewKey, READER_PROFILE, Recipe};

use self::agents::Agents;
use self::plan::{Wish, plan};
use crate::components::{Loaded, Post, Snippet, hidden, keyed, load, when};
use crate::error::PageResult;
use crate::live::Follow;
use crate::pages::access::{FreshKey, IssuedKey, Keys, how_to_join};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Connection {
    stdio: Vec<Recipe>,
    http: Vec<Recipe>,
    url: String,
    has_token: bool,
    uses_postgres: bool,
    is_demo: bool,
}

#[server(endpoint = "connect_page")]
async fn connect_page() -> PageResult<Connection> {
    let crate::Visit { installation, .. } = crate::Visit::current()?;
    let url = installation.mcp_url();
    Ok(Connection {
        stdio: installation.stdio_command.as_deref().map(skilltree_library::stdio_recipes).unwrap_or_default(),
        http: skilltree_library::http_recipes(&url, None),
        url,
        has_token: installation.has_token,
        uses_postgres: installation.uses_postgres,
        is_demo: installation.is_demo,
    })
}

#[component]
pub fn AgentsPage() -> impl IntoView {
    let query = use_query_map();
    let wish = Memo::new(move |_| Wish::read(&query.read()));
    view! {
        <Title text="Agents" />
        <div class="page">{keyed(move || wish.get(), Wish::key, plan)} {when(move || wish.read().is_none(), overview)}</div>
    }
}

fn overview() -> AnyView {
    let setup = load(Follow::Nothing, || (), |()| connect_page());
    view! {
        <h1>"Agents"</h1>
        <p class="quiet">
            "An agent that is set up asks Skilltree which skill fits before it starts a task. It can read skills, route and \
             report. To give it fewer skills, or let it change them, use a " <a href="/access">"profile"</a> "."
        </p>
        <Agents />
        <Loaded data=setup view=|setup| view! { <ByHand setup=setup.get_untracked() /> <OverHttp setup=setup.get_untracked() /> }.into_any() />
        <Keys />
    }
    .into_any()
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
                <p>"These entries connect an agent, and leave its own skills as they are." {postgres}</p>
                <Recipes group="stdio" recipes=setup.stdio />
            </section>
        }
    })
}

#[component]
fn OverHttp(setup: Connection) -> impl IntoView {
    let (fresh, Connection { http, url, has_token, is_demo, .. }) = (FreshKey::get(), setup);
    let issued = move |issued: Memo<IssuedKey>| {
        let IssuedKey { key: NewKey { id, key, profile }, joining, .. } = issued.get_untracked();
        view! {
            <div class="new-key" role="status">
                <p><strong>{format!("Key {id}, for the profile {profile}, is shown only this once.")}</strong> " It is filled in below. Skilltree keeps only its hash."</p>
                <Snippet text=key />
                <p><button class="link needs-script" on:click=move |_| fresh.0.set(None)>"I have copied it"</button></p>
            </div>
            {(!is_demo).then(|| view! { <div class="joining">{how_to_join(joining)}</div> })}
        }
        .into_any()
    };
    let offer = move || {
        let text = match has_token {
            true => {
                "This server accepts its SKILL_TREE_TOKEN. Set the same variable where the agent runs, or give the agent a key of its own."
            }
            false => {
                "Create a key, and it is filled in below. A key that you already have goes in SKILL_TREE_TOKEN where the agent runs."
            }
        };
        view! {
            <p>{text}</p>
            <Post to=fresh.target()>
                {hidden("profile", if is_demo { DEMO_PROFILE } else { READER_PROFILE })}
                <button class="button" class:primary=!has_token>{if is_demo { "Create a key" } else { "Create a read-only key" }}</button>
            </Post>
        }
        .into_any()
    };
    let recipes = move || fresh.0.get().map_or_else(|| http.clone(), |issued| issued.recipes);
    view! {
        <section id="http">
            <h2>"Over HTTP"</h2>
            <p>"The endpoint is " <code>{url}</code> ". Every request needs a bearer token."</p>
            {keyed(move || fresh.0.get(), |issued| issued.key.id.clone(), issued)}
            {when(move || fresh.0.read().is_none(), offer)}
            {move || view! { <Recipes group="http" recipes=recipes() /> }}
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
