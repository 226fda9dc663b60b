//! Every change that a page asks for passes through here: the guard against a second click, the question before what
//! cannot be undone, and the notice afterwards.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use leptos::ev::MouseEvent;
use leptos::html::Dialog;
use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use leptos::server_fn::error::ServerFnUrlError;
use leptos::task::spawn_local;
use leptos_router::hooks::use_location;

use super::{sentence, with_code};
use crate::dom::after_render;
use crate::error::{PageError, PageResult};
use crate::live::Live;
use crate::undo::{Done, TakeBack};

/// The longest gap in a double click. By then the next row may have slid under the pointer.
const SECOND_CLICK: Duration = Duration::from_millis(500);
/// How long a brief piece of good news stays, without and with a way to undo it.
const GLANCE: Duration = Duration::from_secs(6);
const TIME_TO_UNDO: Duration = Duration::from_secs(20);
const BRIEF_BYTES: usize = 120;

/// A call of a server function, whose arguments are fixed already.
pub type Request = Arc<dyn Fn() -> Pin<Box<dyn Future<Output = PageResult<Done>> + Send>> + Send + Sync>;

pub fn request<Call>(call: Call) -> Request
where
    Call: ServerFn<Output = Done, Error = PageError> + Clone + Sync + 'static,
{
    Arc::new(move || Box::pin(call.clone().run_on_client()))
}

#[derive(Clone)]
pub struct Question {
    pub text: String,
    /// The label of the button that goes ahead.
    pub answer: String,
    pub proceed: Arc<dyn Fn() + Send + Sync>,
}

#[derive(Clone, Copy)]
pub struct Actions {
    live: Live,
    guards: RwSignal<usize>,
    question: RwSignal<Option<Question>>,
    notice: RwSignal<Option<PageResult<Done>>>,
    notice_timer: StoredValue<Option<TimeoutHandle>>,
}

impl Actions {
    pub fn provide() {
        let location = use_location();
        // Without scripts, a refused form comes back with its error in the address.
        let refusal = location.query.read_untracked().get_str("__err").map(ServerFnUrlError::<PageError>::decode_err);
        let (guards, question, notice_timer) = Default::default();
        let notice = RwSignal::new(refusal.map(Err));
        provide_context(Self { live: Live::get(), guards, question, notice, notice_timer });
        let forget_failure =
            move |_: &String, _: Option<&String>, _| notice.update(|it| _ = it.take_if(|it| it.is_err()));
        Effect::watch(move || location.pathname.get(), forget_failure, false);
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// While this holds, no click starts an action. The keyboard still does, since its focus stays with a record.
    pub fn is_guarded(self) -> bool {
        self.guards.get() > 0
    }

    pub fn is_second_click(self, click: &MouseEvent) -> bool {
        click.detail() > 1 || (click.detail() == 1 && self.guards.get_untracked() > 0)
    }

    pub fn ask(self, question: Question) {
        self.guard();
        self.lift_guard_soon();
        self.question.set(Some(question));
    }

    /// `then` is told whether it succeeded.
    pub fn run(self, request: &Request, then: impl FnOnce(bool) + 'static) {
        let answer = request();
        self.guard();
        self.tell(None);
        // The action may do away with the very thing that the page shows, and then lead to another page.
        self.live.pause();
        spawn_local(async move {
            let answer = answer.await;
            then(answer.is_ok());
            self.tell(Some(answer));
            self.lift_guard_soon();
            // Also after a refusal, which often means that the page was out of date.
            after_render(move || {
                self.live.refresh();
                self.live.resume();
            });
        });
    }

    fn guard(self) {
        self.guards.update(|guards| *guards += 1);
    }

    fn lift_guard_soon(self) {
        let _ = set_timeout(move || self.guards.update(|guards| *guards -= 1), SECOND_CLICK);
    }

    pub fn tell(self, notice: Option<PageResult<Done>>) {
        let lifetime = match &notice {
            Some(Ok(Done { message: Some(text), undo })) if text.len() < BRIEF_BYTES => {
                Some(if undo.is_some() { TIME_TO_UNDO } else { GLANCE })
            }
            _ => None,
        };
        self.notice_timer.get_value().inspect(TimeoutHandle::clear);
        self.notice_timer.set_value(lifetime.and_then(|time| set_timeout(move || self.notice.set(None), time).ok()));
        self.notice.set(notice);
    }
}

/// The question and the notice, which lie above whatever page is shown.
#[component]
pub fn Feedback() -> impl IntoView {
    let actions = Actions::get();
    let notice = move || {
        let (text, undo, is_failure) = match actions.notice.get()? {
            Ok(Done { message, undo }) => (message?, undo, false),
            Err(error) => (sentence(&error.to_string()), None, true),
        };
        let undo = undo.map(|undo| {
            let request = request(TakeBack { undo });
            guarded_button(actions, "undo", "Undo".to_owned(), Arc::new(move || actions.run(&request, drop)))
        });
        Some(view! {
            <div class="toast" class:bad=is_failure>
                <p role=if is_failure { "alert" } else { "status" }>{with_code(&text)}</p>
                {undo}
                <button class="needs-script" aria-label="Dismiss" on:click=move |_| actions.tell(None)>"×"</button>
            </div>
        })
    };
    view! { <div aria-live="polite">{notice}</div> {confirmation(actions)} }.into_any()
}

fn confirmation(actions: Actions) -> AnyView {
    let dialog = NodeRef::<Dialog>::new();
    let close = move || _ = dialog.get_untracked().map(|dialog| dialog.close());
    Effect::new(move || {
        if actions.question.read().is_some() {
            after_render(move || _ = dialog.get_untracked().map(|dialog| dialog.show_modal()));
        }
    });
    let forget = move |_: leptos::ev::Event| {
        if dialog.get_untracked().is_some_and(|dialog| !dialog.open()) {
            actions.question.set(None);
        }
    };
    let content = move || {
        let Question { text, answer, proceed } = actions.question.get()?;
        let proceed = move || {
            close();
            proceed();
        };
        Some(view! {
            <p id="question">{with_code(&text)}</p>
            <div class="actions">
                {guarded_button(actions, "button", "Cancel".to_owned(), Arc::new(close))}
                {guarded_button(actions, "button primary", answer, Arc::new(proceed))}
            </div>
        })
    };
    view! { <dialog class="confirmation" role="alertdialog" aria-labelledby="question" node_ref=dialog on:close=forget>{content}</dialog> }
        .into_any()
}

fn guarded_button(actions: Actions, class: &'static str, label: String, act: Arc<dyn Fn() + Send + Sync>) -> AnyView {
    let click = move |click: MouseEvent| {
        if !actions.is_second_click(&click) {
            act();
        }
    };
    view! { <button class=class aria-disabled=move || actions.is_guarded().then_some("true") on:click=click>{label}</button> }
        .into_any()
}
