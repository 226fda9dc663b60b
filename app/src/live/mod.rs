//! Keeps pages current: the server says when anything has happened, and pages then load their data again.

mod stream;

use leptos::prelude::*;

use crate::error::{PageError, PageResult};

/// Two numbers: the first moves when the library changes, and the second when the activity does.
pub type Pulse = (i64, i64);

/// What makes a page load its data again.
#[derive(Clone, Copy, PartialEq)]
pub enum Follow {
    /// For a page that holds unsaved work.
    Nothing,
    Library,
    /// The library, and also each new event.
    Activity,
}

#[derive(Clone, Copy)]
pub struct Live {
    pulse: RwSignal<Pulse>,
    /// Counts the times that this tab has asked for everything to be loaded again.
    refreshes: RwSignal<u32>,
    pauses: RwSignal<usize>,
    /// The pulse and the refreshes, as they were before any pause.
    news: Memo<(Pulse, u32)>,
    /// Why the server is not answering.
    pub trouble: RwSignal<Option<PageError>>,
}

impl Live {
    pub fn provide() {
        // The first page comes with the pulse from before it was rendered, so no change can slip in between.
        let pulse = RwSignal::new(SharedValue::new(pulse_of_request).into_inner());
        let (refreshes, pauses) = (RwSignal::new(0), RwSignal::new(0));
        let news = Memo::new(move |before| match before {
            Some(&before) if pauses.get() > 0 => before,
            _ => (pulse.get(), refreshes.get()),
        });
        let live = Self { pulse, refreshes, pauses, news, trouble: RwSignal::new(None) };
        provide_context(live);
        Effect::new(move || stream::follow(live));
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// A value that changes when there is such news.
    pub fn mark(self, follow: Follow) -> (Pulse, u32) {
        match (follow, self.news.get()) {
            (Follow::Nothing, _) => Default::default(),
            (Follow::Library, ((library, _), refreshes)) => ((library, 0), refreshes),
            (Follow::Activity, news) => news,
        }
    }

    /// The same for an effect, which then runs only when the library has changed.
    pub fn library(self) -> Memo<(Pulse, u32)> {
        let library = Memo::new(move |_| self.mark(Follow::Library));
        // A memo follows nothing until it has been read, and tracking it does not read it.
        library.with_untracked(|_| ());
        library
    }

    pub fn refresh(self) {
        self.refreshes.update(|count| *count += 1);
    }

    /// Holds news back until [`Self::resume`].
    pub fn pause(self) {
        self.pauses.update(|count| *count += 1);
    }

    pub fn resume(self) {
        self.pauses.update(|count| *count -= 1);
    }

    fn hear(self, news: PageResult<Pulse>) {
        match news {
            Err(error) => self.trouble.set(Some(error)),
            Ok(pulse) => {
                self.pulse.set(pulse);
                if self.trouble.read_untracked().is_some() {
                    self.trouble.set(None);
                    self.refresh();
                }
            }
        }
    }
}

fn pulse_of_request() -> Pulse {
    #[cfg(feature = "ssr")]
    if let Some(crate::FirstPage { pulse, .. }) = use_context() {
        return pulse;
    }
    Pulse::default()
}

/// A browser does not say why a stream failed, so the page then asks this.
#[server(endpoint = "pulse")]
async fn ask_pulse() -> PageResult<Pulse> {
    Ok(crate::Visit::current()?.pulse().await?)
}
