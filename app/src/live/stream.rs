//! The server's stream of news, shared between tabs.
//!
//! A browser opens at most six connections to a server, and a stream keeps one for good. So only the visible tab that
//! holds a lock listens, and it passes on what it hears. Where there are no locks, each visible tab listens.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use web_sys::js_sys::{Function, Promise, Reflect};
use web_sys::{EventSource, MessageEvent};

use super::{Live, ask_pulse};
use crate::error::PageError;

/// Of the lock, and of the channel between tabs.
const NAME: &str = "skilltree-news";
/// Asks the tab that listens for the last thing that it heard.
const REPEAT: &str = "repeat";
const RETRY: Duration = Duration::from_secs(1);
/// The server says something every five seconds.
const LONGEST_SILENCE: Duration = Duration::from_secs(12);

#[wasm_bindgen]
extern "C" {
    type BroadcastChannel;
    #[wasm_bindgen(constructor)]
    fn new(name: &str) -> BroadcastChannel;
    #[wasm_bindgen(method, js_name = postMessage)]
    fn post(this: &BroadcastChannel, message: &str);
    #[wasm_bindgen(method, setter)]
    fn set_onmessage(this: &BroadcastChannel, handler: &Function);

    type LockManager;
    #[wasm_bindgen(method)]
    fn request(this: &LockManager, name: &str, granted: &JsValue);
}

pub fn follow(live: Live) {
    let tab = Rc::new(Tab {
        live,
        channel: BroadcastChannel::new(NAME),
        role: RefCell::new(Role::Idle),
        source: RefCell::default(),
        latest: RefCell::default(),
        watchdog: Cell::default(),
    });
    tab.channel.set_onmessage(&tab.handler(|tab, message| match message.as_str() {
        REPEAT => tab.latest.borrow().iter().for_each(|latest| tab.channel.post(latest)),
        news => tab.hear(news),
    }));
    document().set_onvisibilitychange(Some(&tab.handler(|tab, _| tab.follow_visibility())));
    tab.follow_visibility();
}

struct Tab {
    live: Live,
    channel: BroadcastChannel,
    role: RefCell<Role>,
    source: RefCell<Option<EventSource>>,
    /// Only while this tab is the one that listens.
    latest: RefCell<Option<String>>,
    watchdog: Cell<Option<TimeoutHandle>>,
}

enum Role {
    Idle,
    Queueing,
    /// With the function that gives the lock back.
    Listening(Function),
}

impl Tab {
    /// The handler is given the event's message, if it has one.
    fn handler(self: &Rc<Self>, handle: fn(&Rc<Self>, String)) -> Function {
        let tab = self.clone();
        let handle = move |event: MessageEvent| handle(&tab, event.data().as_string().unwrap_or_default());
        Closure::<dyn Fn(MessageEvent)>::new(handle).into_js_value().unchecked_into()
    }

    fn follow_visibility(self: &Rc<Self>) {
        if document().hidden() {
            return self.step_down();
        }
        self.expect_news();
        self.channel.post(REPEAT);
        if matches!(*self.role.borrow(), Role::Idle) {
            self.queue();
        }
    }

    fn queue(self: &Rc<Self>) {
        self.role.replace(Role::Queueing);
        let tab = self.clone();
        let granted = move || {
            Promise::new(&mut |release, _| {
                tab.role.replace(Role::Listening(release));
                if document().hidden() { tab.step_down() } else { tab.listen() }
            })
        };
        match Reflect::get(&window().navigator(), &"locks".into()).ok().filter(JsValue::is_object) {
            Some(locks) => locks.unchecked_ref::<LockManager>().request(NAME, &Closure::once_into_js(granted)),
            None => drop(granted()),
        }
    }

    fn step_down(&self) {
        self.close();
        self.latest.take();
        match self.role.replace(Role::Idle) {
            Role::Listening(release) => drop(release.call0(&JsValue::NULL)),
            role => drop(self.role.replace(role)),
        }
    }

    /// Opens the stream anew, if that is this tab's job.
    fn listen(self: &Rc<Self>) {
        self.close();
        if matches!(*self.role.borrow(), Role::Listening(_))
            && let Ok(source) = EventSource::new(crate::NEWS_PATH)
        {
            source.set_onmessage(Some(&self.handler(Self::share)));
            source.set_onerror(Some(&self.handler(|tab, _| tab.recover())));
            self.source.replace(Some(source));
        }
    }

    fn close(&self) {
        self.source.take().inspect(EventSource::close);
    }

    fn recover(self: &Rc<Self>) {
        self.close();
        let tab = self.clone();
        spawn_local(async move {
            let answer = ask_pulse().await;
            if matches!(*tab.role.borrow(), Role::Listening(_)) {
                tab.share(serde_json::to_string(&answer).unwrap_or_default());
                let _ = set_timeout(move || tab.listen(), RETRY);
            }
        });
    }

    fn share(self: &Rc<Self>, news: String) {
        self.channel.post(&news);
        self.hear(&news);
        self.latest.replace(Some(news));
    }

    /// A hidden tab loads nothing, and catches up when it is shown.
    fn hear(self: &Rc<Self>, news: &str) {
        if let Some(news) = serde_json::from_str(news).ok().filter(|_| !document().hidden()) {
            self.expect_news();
            self.live.hear(news);
        }
    }

    /// A server that is frozen, or a connection that died while the computer slept, causes no error.
    fn expect_news(self: &Rc<Self>) {
        let tab = self.clone();
        let give_up = move || {
            if !document().hidden() {
                tab.live.hear(Err(PageError::unreachable()));
                tab.listen();
                tab.expect_news();
            }
        };
        self.watchdog.replace(set_timeout(give_up, LONGEST_SILENCE).ok()).inspect(TimeoutHandle::clear);
    }
}
