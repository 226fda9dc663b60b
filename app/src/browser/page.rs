//! Keeps a served page current, by fetching it again and patching what is shown.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use gloo_net::http::Request;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos_router::NavigateOptions;
use leptos_router::hooks::use_navigate;
use web_sys::wasm_bindgen::JsCast;
use web_sys::{AbortController, Element, HtmlTemplateElement};

use super::{canvas, keyboard, patch, select};
use crate::links;
use crate::live::Live;
use crate::served::FRAME;

/// How long a brief piece of good news stays.
const GLANCE: Duration = Duration::from_secs(6);
const BRIEF_CHARS: usize = 120;
/// So often, "just now" becomes "1 min ago".
const BEATS_PER_MINUTE: u32 = 100;
const SIGNED_OUT: u16 = 401;
const UNAVAILABLE: u16 = 503;

thread_local! {
    /// Stops the latest fetch, so that the server does not finish a page that nobody waits for.
    static STOP: Cell<Option<AbortController>> = const { Cell::new(None) };
}

/// What became of a form.
#[derive(Clone, PartialEq)]
pub struct Notice {
    pub text: String,
    pub is_failure: bool,
}

type Navigator = Arc<dyn Fn(&str, NavigateOptions) + Send + Sync>;

#[derive(Clone, Copy)]
pub struct Page {
    pub title: RwSignal<String>,
    pub notice: RwSignal<Option<Notice>>,
    live: Live,
    navigate: StoredValue<Navigator>,
    state: StoredValue<State>,
}

#[derive(Default)]
struct State {
    wanted: String,
    shown: String,
    /// Counts fetches, so that only the latest one's answer is used.
    fetches: u32,
    is_fetching: bool,
    /// Something happened after the fetch that is under way began.
    is_behind: bool,
    /// How many forms await their answer.
    sending: u32,
}

impl Page {
    pub fn provide() -> Self {
        let title = if is_browser() { document().title() } else { String::new() };
        let page = Self {
            title: RwSignal::new(own_title(&title)),
            notice: RwSignal::new(None),
            live: Live::get(),
            navigate: StoredValue::new(Arc::new(use_navigate())),
            state: StoredValue::default(),
        };
        provide_context(page);
        page.follow_pulse();
        page
    }

    /// Any change to the skills refreshes a page. With `data-live`, it can also ask for each new event (`activity`), for
    /// each pulse (`always`), or for no refresh at all (`never`).
    fn follow_pulse(self) {
        let live = self.live;
        Effect::new(move |before: Option<(i64, i64, bool)>| {
            let (skills, activity, has_trouble) =
                (live.skills.get(), live.activity.get(), live.trouble.read().is_some());
            let has_aged = live.beats.get().is_multiple_of(BEATS_PER_MINUTE);
            let asks = |pace: &str| select(&format!("[data-live={pace}]")).is_some();
            let is_due = before.is_some_and(|(old_skills, old_activity, had_trouble)| {
                let has_news = activity != old_activity || has_aged;
                had_trouble || skills != old_skills || (has_news && asks("activity")) || asks("always")
            });
            if is_due && !has_trouble && !asks("never") {
                self.refresh();
            }
            (skills, activity, has_trouble)
        });
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// Moves to an address, as a link does.
    pub fn go(self, address: &str) {
        self.go_with(address, NavigateOptions::default());
    }

    pub(super) fn go_with(self, address: &str, options: NavigateOptions) {
        // A full load lets the browser ask about unsaved work.
        if links::is_editor(path_of(address)) || location_pathname().is_some_and(|path| links::is_editor(&path)) {
            let _ = location().set_href(address);
        } else if self.state.read_value().wanted == address && location_pathname().as_deref() == Some(path_of(address))
        {
            self.refresh();
        } else {
            self.navigate.get_value()(address, options);
        }
    }

    /// Fills the frame with the page at the address that the router has moved to.
    pub fn show(self, address: String) {
        let is_filled = frame().is_some_and(|frame| frame.has_child_nodes());
        let before = std::mem::replace(&mut self.state.write_value().wanted, address.clone());
        if is_filled && before.is_empty() {
            self.state.write_value().shown = address;
            // Reloading a page that answered a form would otherwise send the form again.
            let _ = window().history().and_then(|history| history.replace_state(&history.state()?, ""));
            settle(true);
        } else if !is_filled || before != address {
            self.notice.set(self.notice.get_untracked().filter(|notice| !notice.is_failure));
            self.fetch();
        }
    }

    pub(super) fn refresh(self) {
        if self.state.with_value(|state| state.is_fetching || state.sending > 0) {
            self.state.write_value().is_behind = true;
        } else {
            self.fetch();
        }
    }

    /// Holds refreshes back while a form is sent, since it may do away with the very thing that the page shows.
    pub(super) async fn while_sending<T>(self, sending: impl Future<Output = T>) -> T {
        self.state.write_value().sending += 1;
        let answer = sending.await;
        self.state.write_value().sending -= 1;
        answer
    }

    pub(super) fn tell(self, text: String, is_failure: bool) {
        let is_passing = !is_failure && text.len() < BRIEF_CHARS;
        let notice = Some(Notice { text, is_failure });
        self.notice.set(notice.clone());
        if is_passing {
            let _ = set_timeout(
                move || self.notice.update(|shown| _ = shown.take_if(|it| Some(&*it) == notice.as_ref())),
                GLANCE,
            );
        }
    }

    fn fetch(self) {
        let Some(frame) = frame() else { return };
        let (number, address) = {
            let mut state = self.state.write_value();
            (state.fetches, state.is_fetching, state.is_behind) = (state.fetches + 1, true, false);
            if state.wanted != state.shown {
                let _ = frame.set_attribute("aria-busy", "true");
            }
            (state.fetches, state.wanted.clone())
        };
        let stop = AbortController::new().ok();
        let signal = stop.as_ref().map(AbortController::signal);
        STOP.replace(stop).inspect(AbortController::abort);
        spawn_local(async move {
            let answer = async {
                let request = Request::get(&address).header("accept", "text/html");
                let response = request.abort_signal(signal.as_ref()).send().await?;
                Ok::<_, gloo_net::Error>((response.status(), response.text().await?))
            };
            let (status, html) = answer.await.unwrap_or((UNAVAILABLE, String::new()));
            if self.state.read_value().fetches != number {
                return;
            }
            self.state.write_value().is_fetching = false;
            let _ = frame.remove_attribute("aria-busy");
            match (self.apply(&html, address), status) {
                (Some(()), _) if self.state.read_value().is_behind => self.refresh(),
                // An editor has no frame, and the router shows it.
                (Some(()), _) | (None, 200) => {}
                // The page stays as it is, and the pulse says why.
                (None, SIGNED_OUT | UNAVAILABLE) => self.live.check(),
                (None, _) => self.tell(format!("The page could not be loaded (status {status}). Try again."), true),
            }
        });
    }

    fn apply(self, html: &str, address: String) -> Option<()> {
        // What is parsed into a template runs nothing and loads nothing.
        let template: HtmlTemplateElement = document().create_element("template").ok()?.unchecked_into();
        template.set_inner_html(html);
        let (frame, fresh) = (frame()?, template.content().get_element_by_id(FRAME)?);
        // Parsed here, its content is live, and would reload the page.
        fresh.query_selector("noscript").ok()?.inspect(|noscript| noscript.remove());
        let title = template.content().query_selector("title").ok()??.text_content()?;
        let before = std::mem::replace(&mut self.state.write_value().shown, address.clone());
        if path_of(&before) != path_of(&address) {
            frame.set_text_content(None);
        }
        patch::children(&frame, &fresh, before != address);
        self.title.set(own_title(&title));
        settle(before != address);
        Some(())
    }
}

fn frame() -> Option<Element> {
    document().get_element_by_id(FRAME)
}

fn path_of(address: &str) -> &str {
    address.split('?').next().unwrap_or(address)
}

fn own_title(title: &str) -> String {
    title.trim_end_matches(crate::TITLE_END).to_owned()
}

/// Does for patched content what a browser does for a page that it has loaded.
fn settle(has_moved: bool) {
    keyboard::keep_one_tab_stop();
    let anchor = location_hash().and_then(|hash| {
        document().get_element_by_id(&percent_encoding::percent_decode_str(&hash).decode_utf8_lossy())
    });
    if let Some(anchor) = &anchor {
        let _ = anchor.set_attribute("data-target", "");
    }
    if has_moved {
        canvas::reveal_open_column();
        anchor.inspect(Element::scroll_into_view);
        let _ = select("#served [autofocus]").map(|field| field.focus());
    }
}
