//! Keeps pages current: the browser asks whether anything has happened, and pages load again when it has.

use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::error::{PageError, PageResult};

/// Leaves time to load the page again within a second.
const INTERVAL: Duration = Duration::from_millis(600);

#[derive(Clone, Copy)]
pub struct Live {
    /// Moves when skills do.
    pub skills: RwSignal<i64>,
    /// Moves when the activity does.
    pub activity: RwSignal<i64>,
    /// Counts the answers.
    pub beats: RwSignal<u32>,
    /// Why the server is not answering.
    pub trouble: RwSignal<Option<PageError>>,
}

impl Live {
    pub fn get() -> Self {
        expect_context()
    }

    /// Looks now, after this page has changed something.
    pub fn check(self) {
        spawn_local(self.look());
    }

    async fn look(self) {
        let answer = pulse().await;
        set_if_changed(self.trouble, answer.clone().err());
        if let Ok((skills, activity)) = answer {
            set_if_changed(self.skills, skills);
            set_if_changed(self.activity, activity);
            self.beats.update(|beats| *beats += 1);
        }
    }

    /// Looks each time that an action has finished.
    pub fn check_after(self, finished: impl Fn() -> usize + 'static) {
        Effect::watch(finished, move |_, _, _| self.check(), false);
    }

    /// Tracks both skills and activity.
    pub fn anything(self) -> (i64, i64) {
        (self.skills.get(), self.activity.get())
    }
}

pub fn provide() {
    let live = Live {
        skills: RwSignal::new(0),
        activity: RwSignal::new(0),
        beats: RwSignal::new(0),
        trouble: RwSignal::new(None),
    };
    provide_context(live);
    // One question at a time, so that they do not pile up before a slow server.
    let is_asking = StoredValue::new(false);
    let check = move || {
        if !document().hidden() && !is_asking.get_value() {
            is_asking.set_value(true);
            spawn_local(async move {
                live.look().await;
                is_asking.set_value(false);
            });
        }
    };
    Effect::new(move || drop(set_interval(check, INTERVAL)));
}

fn set_if_changed<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    if *signal.read_untracked() != value {
        signal.set(value);
    }
}

#[server(endpoint = "pulse")]
async fn pulse() -> PageResult<(i64, i64)> {
    let visit = crate::Visit::current()?;
    Ok(visit.library.pulse(&visit.caller).await?)
}
