//! The skills that a profile's form grants, as it is being filled in.

use leptos::ev::Event;
use leptos::form::FromFormData;
use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use leptos::task::spawn_local;
use serde::{Deserialize, Serialize};
use skilltree_model::{SkillId, count_of, grouped};
use wasm_bindgen::JsCast;
use web_sys::FormData;

use super::profile::Ticked;
use crate::components::message;
use crate::dom::closest;
use crate::error::PageResult;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Granted {
    total: usize,
    first: Vec<SkillId>,
}

#[cfg(feature = "ssr")]
impl Granted {
    pub async fn by(visit: &crate::Visit, profile: &skilltree_model::Profile) -> PageResult<Self> {
        const LISTED: usize = 200;

        let skills = visit.owner()?.access.granted_by(profile).await?;
        Ok(Self { total: skills.len(), first: skills.into_iter().take(LISTED).collect() })
    }
}

#[server(endpoint = "preview_profile")]
async fn preview_profile(skills: String, scope: String, #[server(default)] ticked: Ticked) -> PageResult<Preview> {
    let visit = crate::Visit::current()?;
    Ok(async { Granted::by(&visit, &super::profile::from_form("draft", &skills, &scope, ticked)?).await }.await)
}

/// A half-typed id is an error, but no failure of the request.
type Preview = PageResult<Granted>;

#[derive(Clone, Copy, Default)]
pub struct Draft {
    /// Only the answer to the latest question counts.
    questions: StoredValue<u32>,
    preview: RwSignal<Option<Preview>>,
}

impl Draft {
    /// For each `input` event of the form.
    pub fn follow(self, event: &Event) {
        let fields = closest(event, "form").and_then(|form| FormData::new_with_form(form.unchecked_ref()).ok());
        let Some(call) = fields.and_then(|fields| PreviewProfile::from_form_data(&fields).ok()) else { return };
        let question = self.questions.get_value() + 1;
        self.questions.set_value(question);
        spawn_local(async move {
            let preview = call.run_on_client().await.and_then(|preview| preview);
            if self.questions.try_get_value() == Some(question) {
                self.preview.set(Some(preview));
            }
        });
    }

    /// `saved` is shown until the form has been touched.
    pub fn view(self, saved: Signal<Granted>) -> AnyView {
        let granted = Memo::new(move |_| self.preview.get().unwrap_or_else(|| Ok(saved.get())));
        let summary = move || match granted.get() {
            Ok(granted) => format!("These choices grant {}", count_of(granted.total, "skill")).into_any(),
            Err(error) => message(&error.0.to_string()).into_any(),
        };
        let skills = move || {
            let Granted { total, first } = granted.get().unwrap_or_default();
            let rest = (total > first.len())
                .then(|| view! { <li>{format!("and {} more", grouped(total - first.len()))}</li> });
            (first.iter().map(|id| view! { <li>{id.to_string()}</li> }).collect_view(), rest)
        };
        view! {
            <details class="granted">
                <summary><span aria-live="polite">{summary}</span></summary>
                <ul aria-label="Granted skills">{skills}</ul>
            </details>
        }
        .into_any()
    }
}
