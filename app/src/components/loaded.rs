//! How a page gets its data, and how loading and failure look.

use std::sync::Arc;
use std::time::Duration;

use leptos::prelude::*;
use leptos_meta::Title;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Record, message, optional};
use crate::error::{PageError, PageResult};
use crate::live::{Follow, Live};
use crate::navigation::Navigation;

/// How often a page looks at work that the server is doing for it.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(300);

/// Calls a server function, and again whenever its argument changes or there is news that the page follows.
pub fn load<Argument, T, Answer>(
    follow: Follow,
    argument: impl Fn() -> Argument + Send + Sync + 'static,
    function: impl Fn(Argument) -> Answer + Send + Sync + 'static,
) -> Resource<PageResult<T>>
where
    Argument: Record,
    T: Record + Serialize + DeserializeOwned,
    Answer: Future<Output = PageResult<T>> + Send + 'static,
{
    let (live, navigation) = (Live::get(), Navigation::get());
    Resource::new(
        move || (argument(), live.mark(follow)),
        move |(argument, _)| navigation.while_loading(function(argument)),
    )
}

/// Keeps loading for as long as the answer says that the server is still at work.
pub fn reload_while<T: Record + Serialize + DeserializeOwned>(
    data: Resource<PageResult<T>>,
    is_at_work: fn(&T) -> bool,
) {
    Effect::new(move || {
        if data.with(|answer| matches!(answer, Some(Ok(answer)) if is_at_work(answer))) {
            let timer = set_timeout(move || data.refetch(), PROGRESS_INTERVAL).ok();
            on_cleanup(move || _ = timer.inspect(TimeoutHandle::clear));
        }
    });
}

/// Builds a view once its data is there, and gives it each later answer. While the server is out of reach, the view
/// stays as it is.
#[component]
pub fn Loaded<T: Record + Serialize + DeserializeOwned>(
    data: Resource<PageResult<T>>,
    view: impl Fn(Memo<T>) -> AnyView + Send + Sync + 'static,
) -> impl IntoView {
    answer(data, Arc::new(view))
}

fn answer<T: Record + Serialize + DeserializeOwned>(
    data: Resource<PageResult<T>>,
    view: Arc<dyn Fn(Memo<T>) -> AnyView + Send + Sync>,
) -> AnyView {
    let (shown, live) = (RwSignal::new(None::<PageResult<T>>), Live::get());
    Effect::new(move || {
        let Some(answer) = data.get() else { return };
        if let Some(error) = answer.as_ref().err().filter(|error| error.is_outage()) {
            live.trouble.set(Some(error.clone()));
            if matches!(*shown.read_untracked(), Some(Ok(_))) {
                return;
            }
        }
        shown.set(Some(answer));
    });
    let retry = move |has_recovered: &bool, _: Option<&bool>, _| {
        if *has_recovered && matches!(*shown.read_untracked(), Some(Err(_))) {
            data.refetch();
        }
    };
    let is_answering = Memo::new(move |_| live.trouble.read().is_none());
    Effect::watch(move || is_answering.get(), retry, false);
    // The first answer is awaited and not read. On the server, a resource lets `<Transition>` go on just before it
    // stores its value, so another thread that read it then would render an empty page.
    until_loaded(Suspend::new(async move {
        let first = data.await;
        shown.update_untracked(|shown| _ = shown.get_or_insert(first));
        let failure = move || shown.read().as_ref()?.as_ref().err().cloned().map(|error| view! { <Failure error /> });
        (optional(move || shown.get()?.ok(), move |data| view(data)), failure).into_any()
    }))
}

fn until_loaded(content: Suspend<AnyView>) -> AnyView {
    let fallback = || view! { <p class="loading" aria-busy="true">"Loading…"</p> };
    view! { <Transition fallback>{content}</Transition> }.into_any()
}

#[component]
pub fn Failure(error: PageError) -> impl IntoView {
    #[cfg(feature = "ssr")]
    if let Some(response) = use_context::<leptos_axum::ResponseOptions>() {
        response.set_status(crate::status_of(&error.0));
    }
    view! {
        <Title text="Something went wrong" />
        <div class="message" role="alert">
            <h1>{message(&error.0.to_string())}</h1>
            <p class="quiet">{message(error.0.hint())}</p>
            <a class="button" href="/">"Back to the tree"</a>
        </div>
    }
    .into_any()
}
