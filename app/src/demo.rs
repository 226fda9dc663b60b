//! Whether this is the demo, whose pages leave out the ways to this machine's files.

use leptos::prelude::*;

#[derive(Clone, Copy)]
pub struct Demo(bool);

impl Demo {
    pub fn provide() {
        provide_context(Self(SharedValue::new(is_request_to_demo).into_inner()));
    }

    pub fn is_on() -> bool {
        expect_context::<Self>().0
    }
}

fn is_request_to_demo() -> bool {
    #[cfg(feature = "ssr")]
    if let Ok(visit) = crate::Visit::current() {
        return visit.installation.is_demo;
    }
    false
}
