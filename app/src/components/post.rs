//! The form that calls a server function, with or without scripts.

use std::sync::Arc;

use leptos::ev::{MouseEvent, SubmitEvent};
use leptos::form::{FromFormData, form_data_from_event};
use leptos::html::Form;
use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use serde::de::DeserializeOwned;
use skilltree_model::Error;
use web_sys::{FormData, UrlSearchParams};

use super::actions::{Actions, Question, Request, request};
use crate::dom::closest;
use crate::error::{PageError, PageResult};
use crate::undo::Done;

/// Stands in for the question where there are no scripts.
const CONFIRMING_BOX: &str = r#"<label class="check"><input type="checkbox" required> I am sure</label>"#;

type FromFields<T> = Arc<dyn Fn(&FormData) -> T + Send + Sync>;

/// Where a form goes.
#[derive(Clone)]
pub struct Target {
    /// For a browser without scripts.
    path: &'static str,
    prepare: FromFields<PageResult<Request>>,
}

impl Target {
    /// `prepare` is given the form's fields as the arguments of a server function.
    pub fn new<Call: DeserializeOwned>(
        path: &'static str,
        prepare: impl Fn(Call) -> Request + Send + Sync + 'static,
    ) -> Self {
        let invalid = |cause: String| Error::invalid(cause, "check the form and try again");
        let parse = move |fields: &FormData| Call::from_form_data(fields).map_err(|cause| invalid(cause.to_string()));
        Self { path, prepare: Arc::new(move |fields| Ok(prepare(parse(fields)?))) }
    }
}

/// A server function that a form can call.
pub trait Postable: ServerFn<Output = Done, Error = PageError> + DeserializeOwned + Clone + Sync + 'static {
    fn target() -> Target {
        Target::new(Self::PATH, request::<Self>)
    }
}

impl<T: ServerFn<Output = Done, Error = PageError> + DeserializeOwned + Clone + Sync + 'static> Postable for T {}

/// What to ask before an action that cannot be undone.
#[derive(Clone)]
pub struct Confirm {
    question: FromFields<Option<String>>,
    is_always_asked: bool,
}

impl Confirm {
    /// The question depends on one field's value, and some values need none. It is not asked without scripts.
    pub fn by_field(name: &'static str, question: impl Fn(&str) -> Option<String> + Send + Sync + 'static) -> Self {
        let question = Arc::new(move |fields: &FormData| question(&fields.get(name).as_string().unwrap_or_default()));
        Self { question, is_always_asked: false }
    }

    /// Asks a browser without scripts too, whatever the field's value.
    pub fn always(self) -> Self {
        Self { is_always_asked: true, ..self }
    }
}

impl From<String> for Confirm {
    fn from(question: String) -> Self {
        Self { question: Arc::new(move |_| Some(question.clone())), is_always_asked: true }
    }
}

/// A guarded action. It acts on the fields as they were at the click, and it acts once however often it is clicked.
#[component]
pub fn Post(
    to: Target,
    #[prop(optional)] class: &'static str,
    #[prop(optional, into)] label: Option<&'static str>,
    #[prop(optional, into)] confirm: Option<Confirm>,
    #[prop(optional)] on_done: Option<Callback<()>>,
    children: Children,
) -> impl IntoView {
    let (actions, form, is_pending) = (Actions::get(), NodeRef::<Form>::new(), ArcRwSignal::new(false));
    let (path, is_busy) = (to.path, is_pending.clone());
    let without_scripts = confirm
        .as_ref()
        .is_some_and(|confirm| confirm.is_always_asked)
        .then(|| view! { <noscript inner_html=CONFIRMING_BOX></noscript> });
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let Some(fields) = form_data_from_event(&event).ok().filter(|_| !is_pending.get_untracked()) else { return };
        let request = match (to.prepare)(&fields) {
            Ok(request) => request,
            Err(error) => return actions.tell(Some(Err(error))),
        };
        let is_pending = is_pending.clone();
        let proceed = move || send(actions, &request, form, is_pending.clone(), on_done);
        match confirm.as_ref().and_then(|confirm| (confirm.question)(&fields)) {
            None => proceed(),
            Some(text) => {
                let answer = event.submitter().and_then(|button| button.text_content());
                actions.ask(Question { text, answer: answer.unwrap_or("Continue".into()), proceed: Arc::new(proceed) });
            }
        }
    };
    let click = move |click: MouseEvent| {
        if closest(&click, "button").is_some() && actions.is_second_click(&click) {
            click.prevent_default();
        }
    };
    view! {
        <form method="post" action=path class=class aria-label=label node_ref=form on:submit=submit on:click=click
            aria-busy=move || is_busy.get().then_some("true") aria-disabled=move || actions.is_guarded().then_some("true")>
            {without_scripts}
            {children()}
        </form>
    }
    .into_any()
}

fn send(
    actions: Actions,
    request: &Request,
    form: NodeRef<Form>,
    is_pending: ArcRwSignal<bool>,
    on_done: Option<Callback<()>>,
) {
    let form = form.try_get_untracked().flatten();
    let sent = form.as_ref().and_then(encoded_fields);
    is_pending.set(true);
    actions.run(request, move |has_succeeded| {
        is_pending.set(false);
        // Whatever was typed while the answer was on its way stays.
        if let Some(form) = form.filter(|form| has_succeeded && encoded_fields(form) == sent) {
            form.reset();
            on_done.and_then(|on_done| on_done.try_run(()));
        }
    });
}

/// A form's fields as the query of an address.
pub(super) fn encoded_fields(form: &web_sys::HtmlFormElement) -> Option<String> {
    let fields = FormData::new_with_form(form).ok()?;
    Some(UrlSearchParams::new_with_str_sequence_sequence(&fields).ok()?.to_string().into())
}

pub fn hidden(name: &'static str, value: impl ToString) -> AnyView {
    view! { <input type="hidden" name=name value=value.to_string() /> }.into_any()
}

/// A hidden field that follows its record.
pub fn hidden_with(name: &'static str, value: impl Fn() -> String + Send + Sync + 'static) -> AnyView {
    view! { <input type="hidden" name=name value=Signal::derive(value) /> }.into_any()
}
