//! The time as pages show it. It moves on by itself, without asking the server.

use std::time::Duration;

use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use leptos::prelude::*;
use skilltree_model::count_of;
use web_sys::js_sys;

const TICK: Duration = Duration::from_secs(20);

#[derive(Clone, Copy)]
pub struct Clock {
    /// The server's time, since the reader's clock may be wrong.
    pub now: RwSignal<Timestamp>,
    /// False until the page has hydrated: the server does not know the reader's zone, and uses UTC.
    pub is_local: RwSignal<bool>,
}

impl Clock {
    pub fn provide() {
        let start = SharedValue::new(server_time).into_inner();
        let clock = Self { now: RwSignal::new(start), is_local: RwSignal::new(false) };
        provide_context(clock);
        Effect::new(move || {
            clock.is_local.set(true);
            let started = js_sys::Date::now();
            let elapsed = move || SignedDuration::from_millis((js_sys::Date::now() - started) as i64);
            let _ = set_interval(move || clock.now.set(start.checked_add(elapsed()).unwrap_or(start)), TICK);
        });
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// The day that a moment falls on for the reader.
    pub fn day_of(self, at: Timestamp) -> Date {
        self.offset(at).to_datetime(at).date()
    }

    /// When a day begins for the reader.
    pub fn start_of(self, day: Date) -> Option<Timestamp> {
        let near = self.offset(Offset::UTC.to_timestamp(day.into()).ok()?).to_timestamp(day.into()).ok()?;
        self.offset(near).to_timestamp(day.into()).ok()
    }

    fn offset(self, at: Timestamp) -> Offset {
        if !self.is_local.get() {
            return Offset::UTC;
        }
        let minutes = js_sys::Date::new(&(at.as_millisecond() as f64).into()).get_timezone_offset();
        Offset::from_seconds(-(minutes * 60.0) as i32).unwrap_or(Offset::UTC)
    }
}

fn server_time() -> Timestamp {
    if cfg!(feature = "ssr") { Timestamp::now() } else { Timestamp::UNIX_EPOCH }
}

/// How long ago something happened, as in "5 min ago".
pub fn ago(then: Timestamp) -> AnyView {
    let now = Clock::get().now;
    let text = move || match (now.get().as_second() - then.as_second()).max(0) as usize {
        0..60 => "just now".to_owned(),
        seconds @ ..3_600 => format!("{} min ago", seconds / 60),
        seconds @ ..86_400 => format!("{} ago", count_of(seconds / 3_600, "hour")),
        seconds => format!("{} ago", count_of(seconds / 86_400, "day")),
    };
    view! { <time datetime=then.to_string() title=format!("{then:.0}")>{text}</time> }.into_any()
}
