//! What the site adds to Leptos's router: it asks before unsaved work is left, and keeps the reader's place.

mod place;

use std::sync::Arc;

use leptos::ev;
use leptos::prelude::*;
use leptos_router::NavigateOptions;
use leptos_router::hooks::{use_location, use_navigate};
use wasm_bindgen::JsValue;

use crate::dom::{after_render, closest};

type Navigator = Arc<dyn Fn(&str, NavigateOptions) + Send + Sync>;

#[derive(Clone, Copy)]
pub struct Navigation {
    navigate: StoredValue<Option<Navigator>>,
    /// The address of what is shown. After Back, the browser's own has moved on before the page has.
    here: StoredValue<String>,
    has_unsaved_work: StoredValue<Option<Signal<bool>>>,
    /// How many of the page's loads are under way.
    loads: RwSignal<usize>,
}

impl Navigation {
    /// Must come before the router, so that its listeners can stop the router's.
    pub fn provide() {
        let (navigate, here, has_unsaved_work, loads) = Default::default();
        let navigation = Self { navigate, here, has_unsaved_work, loads };
        provide_context(navigation);
        if is_browser() {
            let _ = leptos::server_fn::redirect::set_redirect_hook(move |address| navigation.go(address));
            navigation.listen();
        }
    }

    /// Must come inside the router.
    pub fn connect(self) {
        self.navigate.set_value(Some(Arc::new(use_navigate())));
        let location = use_location();
        let address = Memo::new(move |_| match location.search.get() {
            search if search.is_empty() => location.pathname.get() + &location.hash.get(),
            search => format!("{}?{search}{}", location.pathname.get(), location.hash.get()),
        });
        Effect::new(move |before: Option<()>| {
            self.here.set_value(address.get());
            match before {
                Some(()) => place::expect_arrival(),
                // Reloading a page that answered a form would otherwise send the form again.
                None => _ = window().history().and_then(|history| history.replace_state(&JsValue::NULL, "")),
            }
        });
        Effect::new(move || {
            address.track();
            self.loads.track();
            after_render(move || {
                if self.loads.get_untracked() == 0 {
                    place::settle(&self.here.get_value());
                }
            });
        });
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// Moves to an address, as a link does.
    pub fn go(self, address: &str) {
        self.move_to(address, false);
    }

    /// The same, without a new step in the history.
    pub fn replace(self, address: &str) {
        self.move_to(address, true);
    }

    /// Gives the page a new address without loading it again, as when a new workflow has got its name.
    pub fn rename(self, address: String) {
        let _ = window().history().and_then(|it| it.replace_state_with_url(&JsValue::NULL, "", Some(&address)));
        self.here.set_value(address);
    }

    /// For as long as the calling component is shown, leaving it asks first whenever the signal is true.
    pub fn protect(self, has_unsaved_work: Signal<bool>) {
        self.has_unsaved_work.set_value(Some(has_unsaved_work));
    }

    pub fn is_loading(self) -> bool {
        self.loads.get() > 0
    }

    pub async fn while_loading<T>(self, load: impl Future<Output = T>) -> T {
        // A load is dropped halfway when its page is left.
        struct Count(RwSignal<usize>);
        impl Drop for Count {
            fn drop(&mut self) {
                self.0.update(|loads| *loads -= 1);
            }
        }
        let _count = is_browser().then(|| {
            self.loads.update(|loads| *loads += 1);
            Count(self.loads)
        });
        load.await
    }

    fn move_to(self, address: &str, replace: bool) {
        let scroll = self.is_another_page(address);
        if let Some(navigate) = self.navigate.get_value().filter(|_| self.leave_for(address)) {
            untrack(|| navigate(address, NavigateOptions { replace, scroll, ..NavigateOptions::default() }));
        }
    }

    fn listen(self) {
        place::follow_focus();
        window_event_listener(ev::click, move |click| {
            let is_plain = !(click.default_prevented() || click.ctrl_key() || click.meta_key() || click.shift_key());
            let link = closest(&click, "a[href^='/']:not([target], [download], [rel=external])").filter(|_| is_plain);
            match link {
                Some(link) if self.leave_for(&link.get_attribute("href").unwrap_or_default()) => place::hold(link),
                Some(_) => click.prevent_default(),
                None => {}
            }
        });
        window_event_listener(ev::popstate, move |event| {
            if self.leave_for(&location_pathname().unwrap_or_default()) {
                return place::expect_return();
            }
            // Back cannot be cancelled, so the router is kept from hearing of it, and the address is put back.
            event.stop_immediate_propagation();
            let here = self.here.get_value();
            let _ = window().history().and_then(|it| it.push_state_with_url(&JsValue::NULL, "", Some(&here)));
        });
        window_event_listener(ev::beforeunload, move |event| {
            if self.has_unsaved_work() {
                event.prevent_default();
            }
        });
    }

    /// False if the reader would rather stay.
    fn leave_for(self, address: &str) -> bool {
        place::remember(self.here.get_value());
        !(self.is_another_page(address) && self.has_unsaved_work())
            || window().confirm_with_message("Leave this page? Your changes are not saved.") == Ok(true)
    }

    fn is_another_page(self, address: &str) -> bool {
        self.here.with_value(|here| here.split(['?', '#']).next() != address.split(['?', '#']).next())
    }

    fn has_unsaved_work(self) -> bool {
        self.has_unsaved_work.get_value().and_then(|signal| signal.try_get_untracked()) == Some(true)
    }
}
